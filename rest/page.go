package rest

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/reply"
)

// maxPerPage is the most that WordPress gives in one page.
const maxPerPage = 100

// Page is one page of a collection. It can be short or empty and yet not be the
// last, because WordPress drops the items that the caller may not read after paging.
type Page[T any] struct {
	Items []T `json:"items"`
	// Total counts the items on all pages. It is -1 when the site does not say.
	Total int `json:"total"`
	// TotalPages is -1 when the site does not say.
	TotalPages int `json:"total_pages"`
}

// fetchedPage is a page with what a walk needs to know of it.
type fetchedPage[T any] struct {
	Page[T]
	ids  []string  // aligned with Items; "" for an item without one
	resp *Response // nil only if err is set
	err  error
}

func fetchPage[T any](ctx context.Context, client Doer, req *Request, wantIDs bool) (page fetchedPage[T]) {
	if req.Refused == nil {
		req.Refused = lacksItems
	}
	if page.resp, page.err = client.Do(ctx, req); page.err != nil {
		return page
	}
	page.err = page.resp.decode(func(data []byte) (problems []phpjson.Problem, err error) {
		if reply.IsNotice(data) {
			return nil, reply.ErrNotice
		}
		page.Items, page.ids, problems, err = phpjson.UnmarshalList[T](data, wantIDs)
		return problems, err
	})
	page.Total = countIn(page.resp.Header, "X-Wp-Total")
	page.TotalPages = countIn(page.resp.Header, "X-Wp-Totalpages")
	return page
}

func countIn(header http.Header, name string) int {
	// A proxy may have folded a repeated header into "12, 12".
	first, _, _ := strings.Cut(header.Get(name), ",")
	n, err := strconv.Atoi(strings.TrimSpace(first))
	if err != nil || n < 0 {
		return -1
	}
	return n
}

package rest

import (
	"context"
	"net/http"
	"reflect"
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
	// early reports that it was asked for beside the pages before it.
	early bool
}

// isWhole reports that the site says there is nothing beyond this first page.
func (p fetchedPage[T]) isWhole() bool {
	if p.Total < 0 {
		return p.TotalPages == 0 && len(p.Items) == 0 || p.TotalPages == 1
	}
	return p.Total == len(p.Items)
}

// fetchPage is how every list is read. A page whose filters were ignored has both items and an error.
func fetchPage[T any](ctx context.Context, client Doer, req *Request, wantIDs bool) fetchedPage[T] {
	if err := checkSearch(req); err != nil {
		return fetchedPage[T]{err: err}
	}
	req = withoutExcluded(req)
	page := readPage[T](ctx, client, req, wantIDs || req.Query.Has("include") || req.Query.Has("include[]"))
	if page.err == nil {
		page.err = listing{req: req, resp: page.resp, items: len(page.Items), ids: page.ids}.checkApplied(ctx, client)
	}
	return page
}

func readPage[T any](ctx context.Context, client Doer, req *Request, wantIDs bool) (page fetchedPage[T]) {
	if req.Refused == nil {
		req.Refused = lacksItems
	}
	if page.resp, page.err = client.Do(ctx, narrowed(req, reflect.TypeFor[T](), listRoute)); page.err != nil {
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

package rest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

const (
	// defaultPerPage is WordPress's page size, which every paged route can be expected to allow.
	defaultPerPage = 10
	// patience is how many pages in a row may bring nothing new before a walk stops trusting that more will come.
	patience = 3
	// maxEmptyPages is how many empty pages in a row a walk reads on the word of the site's totals.
	maxEmptyPages = 1000
)

var errEndlessEmpties = fmt.Errorf("the list may be incomplete: %d pages in a row were empty, though the site states that there are more; "+
	"its totals are wrong, or count items that this caller may not read", maxEmptyPages)

// A window is a run of rows. As a rule page and per_page can name it: start is a multiple of size.
// Varying the size makes pages overlap without offset, which categories and many plugins ignore.
type window struct{ start, size int }

func (w window) end() int { return w.start + w.size }

func (w window) pageNumber() int { return w.start/w.size + 1 }

// pageOver returns the page of at most maxSize rows that holds row and reaches farthest.
func pageOver(row, maxSize int) (best window) {
	for size := maxSize; size > 0; size-- {
		if w := (window{start: row - row%size, size: size}); w.end() > best.end() {
			best = w
		}
	}
	return best
}

// A pager reads windows of one list.
type pager[T any] struct {
	client Doer
	base   *Request
	// following foresees the window after one, for Parallel.
	following func(window) window
	// maxSize is the most that per_page is set to. With 0 that parameter is left as it is.
	maxSize  int
	byOffset bool

	uncounted bool // the site has stated a total of 0 beside items, as where a plugin turns counting off

	pages   *prefetcher[T]
	planned []window // those of the pages under way
	ahead   window   // the next to start
}

// fetch returns the page at a window. Under Parallel it also starts those that follow and begin before row known.
func (p *pager[T]) fetch(ctx context.Context, at window, known int) fetchedPage[T] {
	if len(p.planned) == 0 || p.planned[0] != at {
		p.stop()
		p.ahead = at
		p.pages = newPrefetcher[T](ctx, p.client, p.base, func(req *Request, _ int) {
			p.aim(req, p.ahead)
			p.planned, p.ahead = append(p.planned, p.ahead), p.following(p.ahead)
		})
	}
	page := p.pages.next(p.pages.started + pagesFor(max(known-p.ahead.start, 0), max(at.size, p.ahead.size)))
	p.planned = p.planned[1:]
	return p.withTrueTotals(page)
}

// reread returns the page at a window as it is now.
func (p *pager[T]) reread(ctx context.Context, at window) fetchedPage[T] {
	return p.withTrueTotals(fetchPage[T](ctx, p.client, p.request(at, NoCache()), true))
}

func (p *pager[T]) withTrueTotals(page fetchedPage[T]) fetchedPage[T] {
	if p.uncounted = p.uncounted || page.Total == 0 && len(page.Items) > 0; p.uncounted {
		page.Total, page.TotalPages = -1, -1
	}
	return page
}

// request returns the request for a window, to be made beside those of fetch.
func (p *pager[T]) request(at window, opts ...Option) *Request {
	req := p.base.With(opts...)
	p.aim(req, at)
	return req
}

func (p *pager[T]) aim(req *Request, at window) {
	if p.byOffset {
		req.Query.Del("page")
		req.Query.Set("offset", strconv.Itoa(at.start))
	} else {
		req.Query.Del("offset")
		req.Query.Set("page", strconv.Itoa(at.pageNumber()))
	}
	if p.maxSize > 0 {
		req.Query.Set("per_page", strconv.Itoa(min(at.size, p.maxSize)))
	}
}

// stop drops the pages under way.
func (p *pager[T]) stop() {
	if p.pages != nil {
		p.pages.stop()
	}
	p.planned = nil
}

func pagesFor(rows, size int) int { return rows/size + min(rows%size, 1) }

func refusesParam(err error, name string) bool {
	refusal, refused := errors.AsType[*Error](err)
	if !refused || refusal.Code != "rest_invalid_param" {
		return false
	}
	_, named := refusal.Data.Params[name]
	return named
}

func refusesPageNumber(err error) bool {
	refusal, refused := errors.AsType[*Error](err)
	return refused && strings.HasSuffix(refusal.Code, "_invalid_page_number")
}

// tooLarge reports a failure that a smaller page may avoid: a reply past the client's limits, or PHP
// running out of memory or time, which WordPress reports as it does any other fatal error.
func (p fetchedPage[T]) tooLarge() bool {
	if p.resp == nil || p.err == nil {
		return errors.Is(p.err, ErrTooLarge)
	}
	refusal, refused := errors.AsType[*Error](p.err)
	return errors.Is(p.err, ErrTooLarge) || refused && (bytes.Contains(p.resp.Body, []byte("Allowed memory size of")) ||
		refusal.StatusCode == http.StatusInternalServerError && refusal.Code == "internal_server_error")
}

// onlyIDs makes a list cheap to read.
func onlyIDs() Option {
	return Option{func(r *Request) {
		setParam(r.Query, "_embed", nil)
		setParam(r.Query, "_fields", []string{"id"})
	}}
}

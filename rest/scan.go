package rest

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/internal/sitepin"
)

// Scan yields the items that match q by ascending id, in constant memory and past every cache.
// An item that matches throughout the walk is yielded exactly once, whatever others create, edit
// and delete meanwhile; any other at most once. An error is yielded last, with a nil item.
//
// The order, page and offset in q are ignored, and its page size is a guide. A route that
// cannot be paged by id is an error, unless it fits in one reply; All can read it.
//
// Pages overlap, and a shared item proves that nothing slipped between two of them. Where over a
// quarter of a page is hidden from the caller there may be none to share, and Scan goes by the
// site's total. There it can miss an item if a quarter of a page is deleted, and as much added,
// between two requests. With no total it stops after 300 hidden rows in a row.
func (c *Collection[T, Q, I]) Scan(ctx context.Context, q Q, opts ...Option) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		base, matchesNothing, err := c.listRequest(q, opts)
		if err == nil && !matchesNothing {
			err = newScan[T](c.client, base).run(sitepin.Hold(ctx), func(item *T) bool { return yield(item, nil) })
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// defaultPerPage is WordPress's page size, which every paged route can be expected to allow.
const defaultPerPage = 10

type scan[T any] struct {
	client Doer
	base   *Request
	cursor scanCursor

	uncounted bool // the site has stated a total of 0 beside items, as where a plugin turns counting off

	pages   *prefetcher[T]
	planned []window // those of the pages under way
	ahead   window   // the next to start
}

func newScan[T any](client Doer, base *Request) *scan[T] {
	size, err := strconv.Atoi(base.Query.Get("per_page"))
	if err != nil || size < 1 || size > maxPerPage {
		size = maxPerPage
	}
	base = base.With(NoCache(), Header("Cache-Control", "no-cache"), Param("orderby", "id"), Param("order", string(OrderAsc)), Param("offset"))
	requireFields(base.Query, "id")
	return &scan[T]{client: client, base: base, cursor: newScanCursor(size)}
}

func (s *scan[T]) run(ctx context.Context, yield func(*T) bool) error {
	defer s.stop()
	page, err := s.open(ctx)
	if err != nil {
		return err
	}
	at := window{size: s.cursor.size}
	for opening := true; ; opening = false {
		seen, err := s.read(page, at)
		if err != nil {
			return err
		}
		if opening && s.isWholeList(page) {
			yieldByID(page.Items, seen.ids, yield)
			return nil
		}
		fresh, done, err := s.cursor.advance(seen)
		if err != nil {
			return s.cannot(err)
		}
		for i := fresh; i < len(seen.ids); i++ {
			if !yield(&page.Items[i]) {
				return nil
			}
		}
		if done {
			return nil
		}
		at = s.cursor.next
		page = s.fetch(ctx, at)
	}
}

// open fetches the first page, and learns on the way what a plugin's route allows.
func (s *scan[T]) open(ctx context.Context) (fetchedPage[T], error) {
	for {
		size := s.cursor.size
		page := s.fetch(ctx, window{size: size})
		switch {
		case refusesParam(page.err, "per_page") && size > defaultPerPage:
			s.cursor = newScanCursor(max(size/2, defaultPerPage))
		case refusesParam(page.err, "orderby") && s.base.Query.Has("orderby"):
			s.base.Query.Del("orderby") // its own order may be by id
		case page.err != nil:
			return page, page.err
		default:
			limit, err := s.silentLimit(ctx, page)
			if err != nil || limit >= size {
				return page, err
			}
			s.cursor = newScanCursor(limit)
			return s.fetch(ctx, window{size: limit}), nil
		}
	}
}

// silentLimit is the page size of a route that gives less than it was asked for without saying so.
func (s *scan[T]) silentLimit(ctx context.Context, first fetchedPage[T]) (int, error) {
	size, got := s.cursor.size, len(first.Items)
	switch {
	case got >= size || s.isWholeList(first):
	case first.Total > 0 && first.TotalPages > 0:
		if first.TotalPages > pagesFor(first.Total, size) {
			return max(got, pagesFor(first.Total, first.TotalPages)), nil
		}
	case got > 0 && size > defaultPerPage:
		// A limit looks like hidden rows here, but smaller pages are right for both.
		second := s.fetch(ctx, window{start: size, size: size})
		if second.err != nil && !isBeyondTheEnd(second.err) {
			return 0, second.err
		}
		if len(second.Items) > 0 {
			return max(got, defaultPerPage), nil
		}
	}
	return size, nil
}

func pagesFor(rows, size int) int { return (rows + size - 1) / size }

func refusesParam(err error, name string) bool {
	refusal, refused := errors.AsType[*Error](err)
	if !refused || refusal.Code != "rest_invalid_param" {
		return false
	}
	_, named := refusal.Data.Params[name]
	return named
}

func isBeyondTheEnd(err error) bool {
	refusal, refused := errors.AsType[*Error](err)
	return refused && strings.HasSuffix(refusal.Code, "_invalid_page_number") || errors.Is(err, ErrNotFound)
}

// isWholeList reports a first page that needs no second, and so no particular order.
func (s *scan[T]) isWholeList(first fetchedPage[T]) bool {
	got := len(first.Items)
	if first.Total < 0 {
		return got > maxPerPage || first.TotalPages == 1 && got < s.cursor.size // a longer one is not paged
	}
	// Core counts terms and comments in a later query, so the total beside a full page proves nothing.
	return got == first.Total && got != s.cursor.size
}

func yieldByID[T any](items []T, ids []int64, yield func(*T) bool) {
	order := make([]int, len(ids))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(ids[a], ids[b]) })
	for _, i := range slices.CompactFunc(order, func(a, b int) bool { return ids[a] == ids[b] }) {
		if !yield(&items[i]) {
			return
		}
	}
}

func (s *scan[T]) read(page fetchedPage[T], at window) (sighting, error) {
	seen := sighting{window: at, total: page.Total}
	if page.err != nil {
		if at.start == 0 || !isBeyondTheEnd(page.err) {
			return seen, page.err
		}
		seen.beyond = true
		return seen, nil
	}
	if seen.total < 0 && page.TotalPages > 0 {
		seen.total = min(page.TotalPages, math.MaxInt32/maxPerPage)*at.size - 1
		seen.rough = true
	}
	for _, text := range page.ids {
		id, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return seen, s.cannot(errors.New("an item has no numeric id"))
		}
		seen.ids = append(seen.ids, id)
	}
	return seen, nil
}

func (s *scan[T]) cannot(cause error) error {
	return fmt.Errorf("wordpress: cannot scan %s: %w", s.base.Route, cause)
}

// fetch returns the page at a window. Under Parallel it also starts those that will follow if nothing shifts.
func (s *scan[T]) fetch(ctx context.Context, at window) fetchedPage[T] {
	if len(s.planned) == 0 || s.planned[0] != at {
		s.stop()
		s.planned, s.ahead = nil, at
		s.pages = newPrefetcher[T](ctx, s.client, s.base, s.aim)
	}
	known := s.pages.started
	if s.cursor.steady() && s.ahead.start < s.cursor.latest.total {
		known += pagesFor(s.cursor.latest.total-s.ahead.start, s.cursor.size)
	}
	page := s.pages.next(known)
	s.planned = s.planned[1:]
	if s.uncounted = s.uncounted || page.Total == 0 && len(page.Items) > 0; s.uncounted {
		page.Total, page.TotalPages = -1, -1
	}
	return page
}

func (s *scan[T]) aim(req *Request, _ int) {
	if s.cursor.byOffset {
		req.Query.Del("page")
		req.Query.Set("offset", strconv.Itoa(s.ahead.start))
	} else {
		req.Query.Set("page", strconv.Itoa(s.ahead.start/s.ahead.size+1))
	}
	req.Query.Set("per_page", strconv.Itoa(min(s.ahead.size, maxPerPage)))
	req.Query.Set("_", rand.Text()) // no cache in front of the site has seen this URL
	s.planned = append(s.planned, s.ahead)
	s.ahead = s.cursor.windowPast(s.ahead.end(), s.cursor.overlap)
}

func (s *scan[T]) stop() {
	if s.pages != nil {
		s.pages.stop()
	}
}

package rest

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/wordpress/wordpress/internal/sitepin"
)

// Scan yields the items that match q by ascending id, past every cache and in about a byte of memory for each.
// An item that matches throughout the walk is yielded exactly once, whatever others create, edit
// and delete meanwhile; any other at most once. An error is yielded last, with a nil item.
//
// The order, page and offset in q are ignored, and its page size is a guide: pages shrink when one is
// too large. Where a plugin imposes its own order, Scan lists the ids and then asks for the items by id.
// If that order shows only after the first page, or the route ignores include, some ids come out of order.
//
// Pages overlap, and a shared item proves that nothing slipped between two of them. Where over a
// quarter of a page is hidden from the caller there may be none to share, and Scan goes by the
// site's total. There it can miss an item if a quarter of a page is deleted, and as much added,
// between two requests. With no total it stops after 300 hidden rows in a row.
func (c *Collection[T, Q, I]) Scan(ctx context.Context, q Q, opts ...Option) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		base, matchesNothing, err := c.listRequest(q, opts)
		if err == nil && !matchesNothing {
			err = newScan[T](c.client, base).complete(sitepin.Hold(ctx), func(_ string, item *T) bool { return yield(item, nil) })
		}
		if err != nil && !errors.Is(err, errLeft) {
			yield(nil, err)
		}
	}
}

type scan[T any] struct {
	pager[T]
	cursor  scanCursor
	yielded idTrail
}

func newScan[T any](client Doer, base *Request) *scan[T] {
	size, err := strconv.Atoi(base.Query.Get("per_page"))
	if err != nil || size < 1 || size > maxPerPage {
		size = maxPerPage
	}
	base = base.With(NoCache(), Header("Cache-Control", "no-cache"), Param("orderby", "id"), Param("order", string(OrderAsc)), Param("ignore_sticky"))
	requireFields(base.Query, "id")
	s := &scan[T]{pager: pager[T]{client: client, base: base, maxSize: maxPerPage}, cursor: newScanCursor(size)}
	s.following = func(at window) window { return s.cursor.windowPast(at.end(), s.cursor.overlap) }
	return s
}

// complete is run, and a sweep for the rest where the route does not let the cursor go on.
func (s *scan[T]) complete(ctx context.Context, visit visitor[T]) error {
	err := s.run(ctx, visit)
	if !errors.Is(err, errNotByID) && !errors.Is(err, errSizeIgnored) && !errors.Is(err, errNoRoomToOverlap) {
		return err
	}
	yielded := s.yielded.ids()
	return sweep(ctx, s.client, s.base, func(text string) bool {
		id, _ := strconv.ParseInt(text, 10, 64) // a sweep has only numbers
		_, found := slices.BinarySearch(yielded, id)
		return found
	}, visit)
}

var errNoRoomToOverlap = errors.New("the pages are too small to overlap")

func (s *scan[T]) run(ctx context.Context, visit visitor[T]) error {
	defer s.stop()
	page, err := s.open(ctx)
	if err != nil {
		return err
	}
	at := window{size: s.cursor.size}
	for opening, empties := true, 0; ; opening = false {
		seen, err := s.read(page, at)
		if err != nil {
			return err
		}
		if opening && s.isWholeList(page) {
			return visitByID(page, seen.ids, visit)
		}
		fresh, done, err := s.cursor.advance(seen)
		if err != nil {
			return s.cannot(err)
		}
		for i := fresh; i < len(seen.ids); i++ {
			if s.yielded.add(seen.ids[i]); !visit(page.ids[i], &page.Items[i]) {
				return errLeft
			}
		}
		if done {
			return nil
		}
		if empties++; len(seen.ids) > 0 {
			empties = 0
		} else if empties >= maxEmptyPages {
			return s.cannot(errEndlessEmpties)
		}
		for page = s.fetchNext(ctx); page.tooLarge(); page = s.fetchNext(ctx) {
			if s.cursor.size <= defaultPerPage {
				return errNoRoomToOverlap
			}
			s.cursor.shrink()
		}
		at = s.cursor.next
	}
}

// fetchNext returns the page that the cursor asks for, and starts those that will follow if nothing shifts.
func (s *scan[T]) fetchNext(ctx context.Context) fetchedPage[T] {
	known := 0
	if s.byOffset = s.cursor.byOffset; s.cursor.steady() {
		known = s.cursor.latest.total
	}
	return s.fetch(ctx, s.cursor.next, known)
}

// open fetches the first page, and learns on the way what a plugin's route allows.
func (s *scan[T]) open(ctx context.Context) (fetchedPage[T], error) {
	for {
		size := s.cursor.size
		page := s.fetch(ctx, window{size: size}, 0)
		switch {
		case refusesParam(page.err, "per_page") && size > defaultPerPage:
			s.cursor = newScanCursor(max(size/2, defaultPerPage))
		case page.tooLarge() && size <= defaultPerPage:
			return page, errNoRoomToOverlap
		case page.tooLarge():
			s.cursor = newScanCursor(size / 2)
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
			return s.fetch(ctx, window{size: limit}, 0), nil
		}
	}
}

// silentLimit is the page size of a route that gives less than it was asked for without saying so.
func (s *scan[T]) silentLimit(ctx context.Context, first fetchedPage[T]) (int, error) {
	size, got := s.cursor.size, len(first.Items)
	switch {
	case got >= size || s.isWholeList(first):
	case first.Total > 0 && first.TotalPages > pagesFor(first.Total, size):
		return max(got, pagesFor(first.Total, first.TotalPages)), nil
	case got > 0 && first.Total > got:
		// A limit looks like hidden rows here, but only a limit leaves items past the last page.
		past := s.fetch(ctx, window{start: pagesFor(first.Total, size) * size, size: size}, 0)
		if past.err != nil && !isBeyondTheEnd(past.err) {
			return 0, past.err
		}
		if len(past.Items) > 0 && past.Total <= pagesFor(first.Total, size)*size {
			return max(got, len(past.Items)), nil
		}
	case got > 0 && first.Total < 0:
		// Smaller pages are right for a limit and for hidden rows alike.
		second := s.fetch(ctx, window{start: size, size: size}, 0)
		if second.err != nil && !isBeyondTheEnd(second.err) {
			return 0, second.err
		}
		if len(second.Items) == 0 {
			break
		}
		if got >= defaultPerPage {
			return got, nil
		}
		// Under a limit, asking for that size gives the second page again.
		again := s.fetch(ctx, window{start: got, size: got}, 0)
		if sharesAny(again.ids, second.ids) {
			return 0, errNoRoomToOverlap
		}
		if again.err != nil && !isBeyondTheEnd(again.err) {
			return 0, again.err
		}
		return defaultPerPage, nil
	}
	return size, nil
}

func isBeyondTheEnd(err error) bool { return errors.Is(err, ErrNotFound) }

// isWholeList reports a first page that needs no second, and so no particular order.
func (s *scan[T]) isWholeList(first fetchedPage[T]) bool {
	got := len(first.Items)
	if first.Total < 0 {
		return got > maxPerPage || first.TotalPages == 1 && got < s.cursor.size // a longer one is not paged
	}
	// Core counts terms and comments in a later query, so the total beside a full page proves nothing.
	return got == first.Total && got != s.cursor.size
}

func visitByID[T any](page fetchedPage[T], ids []int64, visit visitor[T]) error {
	order := make([]int, len(ids))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(ids[a], ids[b]) })
	for _, i := range slices.CompactFunc(order, func(a, b int) bool { return ids[a] == ids[b] }) {
		if !visit(page.ids[i], &page.Items[i]) {
			return errLeft
		}
	}
	return nil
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

// An idTrail holds ascending ids as the steps between them.
type idTrail struct {
	steps []byte
	last  int64
}

func (t *idTrail) add(id int64) { t.steps, t.last = binary.AppendVarint(t.steps, id-t.last), id }

func (t *idTrail) ids() (ids []int64) {
	for steps, id := t.steps, int64(0); len(steps) > 0; {
		step, size := binary.Varint(steps)
		id, steps = id+step, steps[size:]
		ids = append(ids, id)
	}
	return ids
}

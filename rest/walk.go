package rest

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"net/http"
	"slices"
	"strconv"

	"github.com/wordpress/wordpress/internal/sitepin"
)

// All yields every item that matches q, fetching pages as the loop needs them. An item that matches
// throughout the walk and keeps its place in the order is yielded exactly once, whatever others
// create and delete meanwhile; any other at most once. An error is yielded last, with a nil item.
// Leaving the loop stops all requests.
//
// Unless q states an order it sorts by id. WordPress breaks ties in other orders differently
// from page to page; the items that this hides are fetched at the end, so they come out of order.
// The page size in q is an upper bound: pages overlap, and shrink when one is too large.
func (c *Collection[T, Q, I]) All(ctx context.Context, q Q, opts ...Option) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		base, matchesNothing, err := c.listRequest(q, opts)
		if err == nil {
			err = checkOffset(base)
		}
		if err == nil && !matchesNothing {
			err = newWalk[T](c.client, base).complete(sitepin.Hold(ctx), func(_ string, item *T) bool { return yield(item, nil) })
		}
		if err != nil && !errors.Is(err, errLeft) {
			yield(nil, err)
		}
	}
}

// A visitor takes an item and its id, which is "" if it has none, and reports whether to go on.
type visitor[T any] func(id string, item *T) bool

var (
	errLeft          = errors.New("the caller has left the loop")
	errPagingIgnored = errors.New("the list may be incomplete: the site or a cache in front of it ignores the page parameter")
)

// A walk reads a list in any order. A page that begins with an item already seen leaves no gap before it.
// For any other page the walk reads back until it finds one: deletions only move rows that way.
type walk[T any] struct {
	pager[T]
	ledger
	defaulted []string // parameters that are ours, not the caller's

	origin int  // the row to begin at
	size   int  // rows in a page
	sized  bool // the site has given a full page, so rows are where per_page puts them and pages can overlap
	fixed  bool // the site has given more than a full page, so only page numbers mean anything

	longest    int    // the most items on a page
	reach      int    // the end of the latest page
	known      int    // the rows that the site says it has
	belied     bool   // there were items past the stated last page
	empties    int    // empty pages in a row
	firstEmpty window // the first of them
}

func newWalk[T any](client Doer, base *Request) *walk[T] {
	w := &walk[T]{pager: pager[T]{client: client, base: base.Clone()}}
	w.following = w.after
	requireFields(w.base.Query, "id")
	if w.setDefault("orderby", "id") {
		w.setDefault("order", string(OrderAsc))
	}
	w.setDefault("per_page", strconv.Itoa(maxPerPage))
	w.ledger = newLedger(w.base.Query.Get("orderby") == "id")
	w.plan()
	return w
}

func (w *walk[T]) setDefault(name, value string) bool {
	if w.base.Query.Get(name) != "" {
		return false
	}
	w.base.Query.Set(name, value)
	w.defaulted = append(w.defaulted, name)
	return true
}

// plan reads the page size and the first row from the query.
func (w *walk[T]) plan() {
	number := func(param string) int {
		n, _ := strconv.Atoi(w.base.Query.Get(param)) // the site reports a size that is not a number
		return min(max(n, 0), math.MaxInt32)
	}
	w.maxSize, w.byOffset = number("per_page"), number("offset") > 0
	if w.size = w.maxSize; w.size == 0 {
		w.size = defaultPerPage
	}
	if w.origin = number("offset"); !w.byOffset {
		w.origin = max(number("page")-1, 0) * w.size
	}
}

// complete is run, followed by a sweep for the items that an unsteady order may have hidden.
func (w *walk[T]) complete(ctx context.Context, visit visitor[T]) error {
	if err := w.run(ctx, visit); err != nil || !w.mayHaveLost(w.origin) {
		return err
	}
	if w.origin == 0 {
		return sweep(ctx, w.client, w.base, w.has, visit)
	}
	if w.fallsShort(w.origin) {
		return w.cannot(errUnsteadyOrder)
	}
	return nil
}

func (w *walk[T]) run(ctx context.Context, visit visitor[T]) error {
	defer w.stop()
	for at, first := w.pageAt(w.origin), true; ; first = false {
		var page fetchedPage[T]
		if first && w.base.Parallel > 1 && w.byID && w.maxSize >= defaultPerPage {
			page = w.fetchHoping(ctx, at)
		} else {
			page = w.fetch(ctx, at, w.foreseen())
		}
		if w.mayBeOutdated(at, page) {
			page = w.reread(ctx, at)
		}
		if instead, again := w.adapt(at, page); again {
			w.stop()
			at = instead
			continue
		}
		last := page.err != nil
		if last && !w.isPastTheEnd(at, page.err) {
			return page.err
		}
		if w.repeats(page.ids, page.Total, page.resp) {
			if w.byOffset && w.admitted <= w.size {
				return &ignoredFilter{route: w.base.Route, name: "offset"}
			}
			return w.unlessAllSeen(page)
		}
		if !last {
			at = w.measure(at, page)
			last = w.endsAt(at, page)
		}
		if err := w.deliver(ctx, at, page, last, visit); err != nil || last {
			return err
		}
		switch {
		case w.empties >= maxEmptyPages:
			return w.cannot(errEndlessEmpties)
		case w.goesInCircles():
			return w.unlessAllSeen(page)
		}
		at = w.after(at)
	}
}

// fetchHoping starts the pages after the first beside it, as they would be if that turns out full. If not, they are dropped.
// It is for the order by id, in which a new item comes last, and so seldom outdates a page that was served early.
func (w *walk[T]) fetchHoping(ctx context.Context, first window) fetchedPage[T] {
	w.sized = true
	defer func() { w.sized = false }()
	return w.fetch(ctx, first, first.start+min(w.base.Parallel, maxPerPage)*w.size)
}

// mayBeOutdated reports a page that does not join the one before it, and may be the older of the two. An item that has
// entered the list in between, as a draft does when it is published, has then pushed rows on to it that reading back cannot find.
func (w *walk[T]) mayBeOutdated(at window, page fetchedPage[T]) bool {
	if !page.early && (page.resp == nil || !page.resp.FromCache) || w.reach == 0 || w.nameless {
		return false
	}
	if page.err != nil || len(page.ids) == 0 {
		return at.start < w.known && (page.err == nil || refusesPageNumber(page.err))
	}
	return !w.continuesWith(page.ids) && (at.start < w.reach || page.Total != w.latestTotal)
}

// adapt learns from a page that is of no use what the route allows, and returns the window to read instead.
func (w *walk[T]) adapt(at window, page fetchedPage[T]) (instead window, again bool) {
	switch {
	case w.reach == 0 && w.dropRefusedDefaults(page.err):
		w.plan()
		return w.pageAt(w.origin), true
	case page.tooLarge() && w.maxSize > 0 && w.size > 1 && !w.nameless:
		for w.size /= 2; !w.byOffset && w.origin%w.size != 0; {
			w.size--
		}
		w.longest, w.known = min(w.longest, w.size), 0
		w.forgetPages()
		return w.pageAt(min(at.start, w.origin+len(w.seen))), true
	case page.err == nil && len(page.Items) > at.size && w.maxSize > 0 && !w.byOffset:
		misplaced := w.sized
		w.sized, w.fixed = false, true
		return w.pageAt(w.origin + w.size), misplaced
	}
	return at, false
}

// dropRefusedDefaults serves plugin routes that cannot sort by id or give 100 a page.
func (w *walk[T]) dropRefusedDefaults(err error) bool {
	before := len(w.defaulted)
	w.defaulted = slices.DeleteFunc(w.defaulted, func(name string) bool {
		refused := refusesParam(err, name)
		if refused {
			w.base.Query.Del(name)
		}
		return refused
	})
	w.byID = w.byID && w.base.Query.Has("orderby")
	return len(w.defaulted) < before
}

func (w *walk[T]) isPastTheEnd(at window, err error) bool {
	refusal, refused := errors.AsType[*Error](err)
	if !refused || at.start == 0 && w.reach == 0 {
		return false
	}
	expected := w.known == 0 && w.empties > 0 || w.known > 0 && at.start >= w.known
	return refusesPageNumber(err) || expected && refusal.StatusCode == http.StatusNotFound
}

// measure learns from a page how the site pages, and returns the rows that it is sure to have covered.
func (w *walk[T]) measure(at window, page fetchedPage[T]) window {
	got := len(page.Items)
	if w.byOffset && got > 0 && got < w.size && !w.sized {
		w.size, at.size = got, got // the site may cap its pages, and an offset must not step over the rest
	}
	w.sized = w.sized || got == w.size && w.maxSize > 0 && !w.fixed && !slices.Contains(page.ids, "")
	if at.start == 0 {
		got = min(got, at.size) // sticky posts overfill the first page
	}
	w.longest = max(w.longest, got)
	w.belied = w.belied || got > 0 && !w.byOffset && page.TotalPages >= 0 && at.pageNumber() > page.TotalPages
	if w.known = page.Total; !w.sized && page.TotalPages >= 0 || page.Total < 0 {
		w.known = max(min(page.TotalPages, math.MaxInt32), 0) * at.size
	}
	if w.empties++; got > 0 {
		w.empties = 0
	} else if w.empties == 1 {
		w.firstEmpty = at
	}
	return at
}

// endsAt reports whether nothing follows a page. A short page does not show that, since it may hide rows
// or be capped, and nor does the page count alone, which plugins work out from a size that they did not keep to.
func (w *walk[T]) endsAt(at window, page fetchedPage[T]) bool {
	got, covered := len(page.Items), at.end()
	if !w.sized && !w.byOffset {
		covered = max(at.pageNumber()*w.longest, got)
	}
	switch {
	case got == at.size && w.maxSize > 0 && !w.byOffset:
		return false // totals can be too low, as under hide_empty
	case page.Total >= 0 && covered >= page.Total:
		return true
	case page.Total < 0 && page.TotalPages < 0:
		return w.empties >= patience
	case at.end() < w.known:
		return false
	case w.belied:
		return w.empties >= patience
	}
	return got == 0 || page.Total < 0
}

// deliver visits the new items of a page, after those that have slipped in front of it.
func (w *walk[T]) deliver(ctx context.Context, at window, page fetchedPage[T], last bool, visit visitor[T]) error {
	overlap, upper := max(w.reach-at.start, 0), at
	w.reach = at.end()
	w.inspect(page.ids, page.Total, overlap)
	if len(page.Items) == 0 && !last {
		return nil // the next page with items looks back over this one
	}
	if len(page.Items) == 0 && w.empties > 0 && w.total >= 0 && !w.changing {
		upper = w.firstEmpty
	}
	pages, err := w.readBack(ctx, upper, page)
	if err != nil {
		return err
	}
	for _, page := range slices.Backward(pages) {
		for i, id := range page.ids {
			if w.admit(id) && !visit(id, &page.Items[i]) {
				return errLeft
			}
		}
	}
	return nil
}

// readBack returns page and, latest first, the pages before it as far as one that leaves no gap.
func (w *walk[T]) readBack(ctx context.Context, at window, page fetchedPage[T]) ([]fetchedPage[T], error) {
	pages := []fetchedPage[T]{page}
	for at.start > w.origin && !w.nameless && !w.continuesWith(page.ids) {
		above := at
		at = w.before(at)
		straddles := at.end() > above.start
		if !straddles {
			// Pages that do not overlap never show that they join, so as a rule nothing has slipped.
			glance := fetchPage[struct{}](ctx, w.client, w.request(at, NoCache(), onlyIDs()), true)
			if glance.err != nil && !w.isPastTheEnd(at, glance.err) {
				return nil, glance.err
			}
			if len(glance.ids) == 0 {
				continue
			}
			if !slices.ContainsFunc(glance.ids, func(id string) bool { return !w.has(id) }) {
				break
			}
		}
		lower := fetchPage[T](ctx, w.client, w.request(at, NoCache()), true)
		if lower.err != nil && !w.isPastTheEnd(at, lower.err) {
			return nil, lower.err
		}
		if straddles && len(lower.ids) == at.size && len(page.ids) > 0 && !sharesAny(lower.ids, page.ids) {
			// If it ends just where the walk stands, nothing has moved: the site keeps to a size of its own.
			w.torn = w.torn || !w.isLatest(lower.ids[at.size-1])
		}
		page, pages = lower, append(pages, lower)
	}
	return pages, nil
}

func sharesAny(a, b []string) bool {
	return slices.ContainsFunc(a, func(id string) bool { return slices.Contains(b, id) })
}

// overlap is how many rows pages share, where they can.
func (w *walk[T]) overlap() int {
	if !w.sized || w.size < defaultPerPage {
		return 0
	}
	return max(w.size/20, 1)
}

// foreseen is how far pages may be fetched ahead. Those that do not overlap are read in turn: were the
// later one served first, a new item at the top could push another onto it unseen. By id, new items come last.
func (w *walk[T]) foreseen() int {
	if w.overlap() == 0 && !w.nameless && !w.byID {
		return 0
	}
	return w.known
}

// pageAt returns the whole page that holds row.
func (w *walk[T]) pageAt(row int) window {
	if w.byOffset {
		return window{start: row, size: w.size}
	}
	return window{start: row - row%w.size, size: w.size}
}

func (w *walk[T]) after(at window) window {
	if w.byOffset {
		return w.pageAt(at.end() - w.overlap())
	}
	for shared := w.overlap(); shared > 0; shared-- {
		if next := pageOver(at.end()-shared, w.size); next.end() > at.end() && next.start >= w.origin {
			return next
		}
	}
	return w.pageAt(at.end())
}

func (w *walk[T]) before(at window) window {
	if w.byOffset {
		return w.pageAt(max(at.start+w.overlap()-w.size, w.origin))
	}
	best := at
	for size, row := w.size, at.start+w.overlap()-1; size > 0 && w.overlap() > 0; size-- {
		if start := row - row%size; start < best.start && start >= w.origin {
			best = window{start: start, size: size}
		}
	}
	if best == at {
		return w.pageAt(at.start - 1)
	}
	return best
}

// unlessAllSeen is the error for pages that repeat, which do no harm once the site's total has been reached.
func (w *walk[T]) unlessAllSeen(page fetchedPage[T]) error {
	if page.Total >= 0 && w.origin == 0 && w.admitted == page.Total {
		return nil
	}
	return w.cannot(errPagingIgnored)
}

func (w *walk[T]) cannot(cause error) error {
	return fmt.Errorf("wordpress: GET %s: %w", w.base.Route, cause)
}

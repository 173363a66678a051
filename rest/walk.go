package rest

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/internal/sitepin"
)

// All yields every item that matches q, once each, fetching pages as the loop needs them.
// An error is yielded last, with a nil item. Leaving the loop stops all requests.
//
// Unless q states an order it sorts by id, because other orders lose rows on ties. Items can
// still be missed when others delete during the walk; Scan is exact.
func (c *Collection[T, Q, I]) All(ctx context.Context, q Q, opts ...Option) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		base, matchesNothing, err := c.listRequest(q, opts)
		if err == nil && !matchesNothing {
			err = newWalk[T](base).run(sitepin.Hold(ctx), c.client, func(item *T) bool { return yield(item, nil) })
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// patience is how many pages in a row may bring nothing new before a walk stops trusting that more will come.
const patience = 3

type walk[T any] struct {
	base      *Request
	defaulted []string // parameters that are ours, not the caller's
	firstPage int

	seen      map[string]struct{}
	seed      maphash.Seed
	earlier   []pageMark // the first page and the latest
	empties   int
	fruitless int
}

// pageMark identifies a page's contents, whatever their order.
type pageMark struct {
	contents uint64
	total    int
}

func newWalk[T any](base *Request) *walk[T] {
	w := &walk[T]{base: base, seen: map[string]struct{}{}, seed: maphash.MakeSeed()}
	w.firstPage = max(w.number("page"), 1)
	requireFields(base.Query, "id")
	if w.setDefault("orderby", "id") {
		w.setDefault("order", string(OrderAsc))
	}
	w.setDefault("per_page", strconv.Itoa(maxPerPage))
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

func (w *walk[T]) number(param string) int {
	n, _ := strconv.Atoi(w.base.Query.Get(param)) // the site reports one that is not a number
	return n
}

func (w *walk[T]) run(ctx context.Context, client Doer, yield func(*T) bool) error {
	pages := newPrefetcher[T](ctx, client, w.base, w.turnTo)
	defer pages.stop()
	for index, known := 0, 0; ; index++ {
		page := pages.next(known)
		for index == 0 && w.dropRefusedDefaults(page.err) {
			pages.started = 0
			page = pages.next(0)
		}
		if page.err != nil {
			if w.isPastTheEnd(page.err, index) {
				return nil
			}
			return page.err
		}
		if w.repeats(page) {
			return w.errPageIgnored(index)
		}
		fresh := 0
		for i, id := range page.ids {
			if _, repeated := w.seen[id]; repeated {
				continue
			}
			if id != "" {
				w.seen[id] = struct{}{}
			}
			if fresh++; !yield(&page.Items[i]) {
				return nil
			}
		}
		if w.tally(len(page.Items), fresh); w.fruitless >= patience {
			return w.errPageIgnored(index)
		}
		if last, stated := w.lastPage(page); stated {
			known = last - w.firstPage + 1
			if index+1 >= known && !w.mayOutrunTotal(page) {
				return nil
			}
		} else if w.empties >= patience {
			return nil
		}
	}
}

func (w *walk[T]) turnTo(req *Request, index int) {
	req.Query.Set("page", strconv.Itoa(w.firstPage+index))
	if offset := w.number("offset"); offset > 0 {
		// An offset overrides page on most routes.
		req.Query.Set("offset", strconv.Itoa(offset+index*w.number("per_page")))
	}
}

// dropRefusedDefaults serves plugin routes that cannot sort by id or give 100 a page.
func (w *walk[T]) dropRefusedDefaults(err error) (dropped bool) {
	refusal, refused := errors.AsType[*Error](err)
	if !refused || refusal.Code != "rest_invalid_param" {
		return false
	}
	w.defaulted = slices.DeleteFunc(w.defaulted, func(name string) bool {
		_, named := refusal.Data.Params[name]
		if named {
			w.base.Query.Del(name)
			dropped = true
		}
		return named
	})
	return dropped
}

func (w *walk[T]) isPastTheEnd(err error, index int) bool {
	refusal, refused := errors.AsType[*Error](err)
	if !refused || w.firstPage+index == 1 {
		return false
	}
	return strings.HasSuffix(refusal.Code, "_invalid_page_number") ||
		w.empties > 0 && refusal.StatusCode == http.StatusNotFound && w.earlierTotalUnknown()
}

func (w *walk[T]) earlierTotalUnknown() bool {
	return !slices.ContainsFunc(w.earlier, func(mark pageMark) bool { return mark.total >= 0 })
}

// lastPage is the number of the last page, if the site states it and the page in hand does not belie it.
func (w *walk[T]) lastPage(page fetchedPage[T]) (last int, stated bool) {
	last = page.TotalPages
	if perPage := w.number("per_page"); last < 0 && page.Total >= 0 && perPage > 0 && len(page.Items) >= min(perPage, page.Total) {
		last = (page.Total + perPage - 1) / perPage
	}
	return last, last > 0 || last == 0 && len(page.Items) == 0
}

// mayOutrunTotal reports a full page under hide_empty, which lists the empty parent of a term in use without counting it.
func (w *walk[T]) mayOutrunTotal(page fetchedPage[T]) bool {
	return w.base.Query.Has("hide_empty") && len(page.Items) > 0 && len(page.Items) == w.number("per_page")
}

func (w *walk[T]) tally(items, fresh int) {
	switch {
	case items == 0:
		w.empties++
	case fresh == 0:
		w.empties, w.fruitless = 0, w.fruitless+1
	default:
		w.empties, w.fruitless = 0, 0
	}
}

// repeats reports a page that is the first or the previous one over again.
func (w *walk[T]) repeats(page fetchedPage[T]) bool {
	mark := pageMark{total: page.Total}
	if slices.Contains(page.ids, "") {
		payload, _ := page.resp.JSON() // it has just been decoded
		mark.contents = maphash.Bytes(w.seed, payload)
	} else {
		for _, id := range page.ids {
			mark.contents += maphash.String(w.seed, id)
		}
	}
	repeated := len(page.Items) > 0 && slices.Contains(w.earlier, mark)
	w.earlier = append(w.earlier[:min(len(w.earlier), 1)], mark)
	return repeated
}

func (w *walk[T]) errPageIgnored(index int) error {
	return fmt.Errorf("wordpress: GET %s: page %d only repeats earlier items, so the list may be incomplete: the site or a cache in front of it ignores the page parameter",
		w.base.Route, w.firstPage+index)
}

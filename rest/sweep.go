package rest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

var errUnsteadyOrder = errors.New("the list may be incomplete: the site's order changes from page to page, as one with ties does")

// sweep visits the items of a list that have not been visited. It lists their ids and then asks for
// them by id, which does not depend on the site's order.
func sweep[T any](ctx context.Context, client Doer, base *Request, visited func(id string) bool, visit visitor[T]) error {
	base = base.With(NoCache(), Param("page"), Param("offset"), Param("per_page"), Param("orderby"), Param("order"), Param("ignore_sticky"))
	ids, err := listIDs(ctx, client, base)
	if err != nil {
		return err
	}
	ids = slices.DeleteFunc(ids, func(id int64) bool { return visited(strconv.FormatInt(id, 10)) })
	// Beside include, hide_empty drops the empty parents that it has just listed.
	return fetchByID(ctx, client, base.With(Param("hide_empty")), ids, visit)
}

// maxPasses is how often listIDs reads a list whose pages keep losing rows.
const maxPasses = 10

// listIDs returns the ids of a whole list, ascending. Where pages lose rows it asks for the list without
// those it has, and moves the edges of the pages in case the route cannot leave ids out.
func listIDs(ctx context.Context, client Doer, base *Request) ([]int64, error) {
	found, remainder := map[int64]bool{}, base.With(onlyIDs())
	for pass := 1; ; pass++ {
		w, before, repeated := newWalk[struct{}](client, remainder), len(found), false
		err := w.run(ctx, func(text string, _ *struct{}) bool {
			id, err := strconv.ParseInt(text, 10, 64)
			repeated, found[id] = repeated || found[id], true
			return err == nil
		})
		if errors.Is(err, errLeft) {
			return nil, w.cannot(fmt.Errorf("%w, and its items have no numeric ids to ask for", errUnsteadyOrder))
		}
		ids, settled := slices.Sorted(maps.Keys(found)), len(found) == before
		if w.fallsShort(0) {
			settled = repeated && len(found) >= w.total
		}
		if err != nil || settled || !w.mayHaveLost(0) {
			return ids, err
		}
		if pass == maxPasses {
			return nil, w.cannot(errUnsteadyOrder)
		}
		remainder = remainder.With(Param("per_page", strconv.Itoa(max(w.size*4/5, 1))))
		// WordPress ignores exclude beside include.
		if included, selects := idsIn(base.Query, "include"); selects {
			if included = slices.DeleteFunc(included, func(id int64) bool { return found[id] }); len(included) == 0 {
				return ids, nil
			}
			remainder = remainder.With(Param("include", joinIDs(included)))
		} else {
			excluded, _ := idsIn(base.Query, "exclude")
			remainder = remainder.With(Param("exclude", joinIDs(append(excluded, ids...))))
		}
	}
}

// fetchByID visits those of ids, which are ascending, that the route lists. It keeps their order, unless the route ignores include.
func fetchByID[T any](ctx context.Context, client Doer, base *Request, ids []int64, visit visitor[T]) error {
	chunks := slices.Collect(slices.Chunk(ids, maxPerPage))
	pages := newPrefetcher[T](ctx, client, base, func(req *Request, chunk int) {
		setParam(req.Query, "include", []string{joinIDs(chunks[chunk])})
		req.Query.Set("per_page", strconv.Itoa(maxPerPage))
	})
	defer pages.stop()
	for i, chunk := range chunks {
		found, err := completeChunk(ctx, client, base, chunk, pages.next(len(chunks)))
		if ignores(err, "include") {
			pages.stop()
			return pickFromList(ctx, client, base, ids[i*maxPerPage:], visit)
		}
		if err != nil {
			return err
		}
		for _, id := range chunk {
			if text := strconv.FormatInt(id, 10); found[text] != nil && !visit(text, found[text]) {
				return errLeft
			}
		}
	}
	return nil
}

// completeChunk returns the items of chunk by id. Where one page could not hold them it walks the rest.
func completeChunk[T any](ctx context.Context, client Doer, base *Request, chunk []int64, page fetchedPage[T]) (map[string]*T, error) {
	size := maxPerPage
	switch {
	case page.tooLarge() && len(chunk) > 1:
		size = len(chunk) / 2
	case refusesParam(page.err, "per_page"):
		size = defaultPerPage
	case page.err != nil:
		return nil, page.err
	}
	found := make(map[string]*T, len(chunk))
	for i, id := range page.ids {
		if id == "" {
			return nil, page.resp.unreadable(errors.New("an item has no id, so it cannot be matched to the ids asked for"))
		}
		found[id] = &page.Items[i]
	}
	missing := slices.DeleteFunc(slices.Clone(chunk), func(id int64) bool { return found[strconv.FormatInt(id, 10)] != nil })
	if len(missing) == 0 || page.err == nil && page.isWhole() {
		return found, nil
	}
	w := newWalk[T](client, base.With(Param("include", joinIDs(missing)), Param("per_page", strconv.Itoa(size))))
	err := w.run(ctx, func(id string, item *T) bool {
		found[id] = item
		return len(found) < len(chunk)
	})
	switch {
	case errors.Is(err, errLeft):
		return found, nil
	case err == nil && w.fallsShort(0):
		return nil, w.cannot(errUnsteadyOrder)
	}
	return found, err
}

// pickFromList is fetchByID for a route that ignores include.
func pickFromList[T any](ctx context.Context, client Doer, base *Request, ids []int64, visit visitor[T]) error {
	w, due, left := newWalk[T](client, base), len(ids), false
	err := w.run(ctx, func(text string, item *T) bool {
		id, _ := strconv.ParseInt(text, 10, 64)
		if _, wanted := slices.BinarySearch(ids, id); wanted {
			due, left = due-1, !visit(text, item)
		}
		return due > 0 && !left
	})
	switch {
	case due == 0 && !left:
		return nil
	case errors.Is(err, errPagingIgnored) && isCore(base.Route) && w.total < 0:
		return nil // WordPress states a total wherever it pages
	case err == nil && w.mayHaveLost(0):
		return w.cannot(errUnsteadyOrder)
	}
	return err
}

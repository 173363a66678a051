package mirror

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/wordpress/wordpress/rest"
)

// findGone returns those of the unlisted items that the site confirms to be gone.
func (r *run[T]) findGone(ctx context.Context) (gone []int64, err error) {
	ids := r.unlisted()
	if len(ids) == 0 {
		return nil, nil
	}
	// This comes before the second look, so that a list that has only just recovered does not vouch for it.
	listWorks, err := r.src.listsAnything(ctx)
	if err != nil {
		return nil, err
	}
	answered, err := r.lookAgain(ctx, ids)
	if err != nil {
		return nil, err
	}
	if ids = r.unlisted(); len(ids) > manyRemovals && answered {
		var sample []int64
		for run := range slices.Chunk(ids, sampleEvery) {
			sample = append(sample, run[len(run)-1])
		}
		if gone, err := r.confirmGone(ctx, sample, listWorks); err != nil || len(gone) == len(sample) {
			return ids, err
		}
	}
	return r.confirmGone(ctx, ids, listWorks)
}

// Beyond manyRemovals, the items' own routes are asked about one in sampleEvery, and about all only if one of those is still there.
// What misleads a list, such as a failed query or a plugin's filter, takes runs of items with it.
const (
	manyRemovals = 200
	sampleEvery  = 25
)

// lookAgain asks the list for ids. Each request for many also names an item that is listed, and
// answered reports that this always came, so that no answer was empty because the query failed.
func (r *run[T]) lookAgain(ctx context.Context, ids []int64) (answered bool, err error) {
	witness := int64(-1)
	for id, was := range r.known {
		if was.listed {
			witness = max(witness, id)
		}
	}
	if len(ids) <= manyRemovals || witness < 0 {
		return false, r.compare(ctx, r.src.lookUp(ctx, r.src.whole(), ids))
	}
	answered = true
	for chunk := range slices.Chunk(ids, idsPerRequest-1) {
		came := false
		asked := slices.Sorted(slices.Values(append(slices.Clip(chunk), witness)))
		if err := r.compare(ctx, func(yield func(item, error) bool) {
			for it, err := range r.src.lookUp(ctx, r.src.whole(), asked) {
				if came = came || it.ID == witness; (it.ID != witness || err != nil) && !yield(it, err) {
					return
				}
			}
		}); err != nil {
			return false, err
		}
		answered = answered && came
	}
	return answered, nil
}

// confirmGone returns those of ids whose own routes bear the list out.
func (r *run[T]) confirmGone(ctx context.Context, ids []int64, listWorks bool) (gone []int64, err error) {
	confirmed := make([]bool, len(ids))
	group, asking := errgroup.WithContext(ctx)
	group.SetLimit(max(r.src.parallel, 1))
	for i := 0; i < len(ids) && asking.Err() == nil; i++ {
		group.Go(func() (err error) {
			defer func() {
				if value := recover(); value != nil {
					err = panicked{value}
				}
			}()
			confirmed[i], err = r.isGone(asking, ids[i], listWorks)
			return err
		})
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		if raised, ok := errors.AsType[panicked](err); ok {
			panic(raised.value)
		}
		return nil, err
	}
	for i, id := range ids {
		if confirmed[i] {
			gone = append(gone, id)
		}
	}
	return gone, nil
}

// panicked carries a panic in the caller's middleware or hooks to the caller's goroutine.
type panicked struct{ value any }

func (p panicked) Error() string { return fmt.Sprint("panic: ", p.value) }

// listsAnything asks for the list without the caller's filters, since a failed database query gives an empty one.
func (s *source) listsAnything(ctx context.Context) (bool, error) {
	query := keeping(s.asked, "context", "status")
	query.Set("_fields", "id")
	query.Set("per_page", "1")
	resp, err := s.get(ctx, s.route, query)
	if err != nil {
		return false, err
	}
	var items []json.RawMessage
	if err := resp.Decode(&items); err != nil {
		if resp.StatusCode == http.StatusBadRequest {
			return true, nil // the route insists on a filter, so there is no telling
		}
		return false, fmt.Errorf("wordpress: mirror: cannot confirm removals: %w", err)
	}
	total, _ := strconv.Atoi(resp.Header.Get("X-WP-Total")) // it counts rows that are hidden from the caller
	return len(items) > 0 || total > 0, nil
}

// isGone asks the item's own route about one that the list has twice left out.
func (r *run[T]) isGone(ctx context.Context, id int64, listWorks bool) (bool, error) {
	resp, err := r.src.get(ctx, r.src.route+"/"+strconv.FormatInt(id, 10), keeping(r.src.whole(), "context", "_fields", "_embed"))
	if err != nil {
		return false, err
	}
	var raw json.RawMessage
	err = resp.Decode(&raw)
	if err == nil {
		it, err := readItem(r.src.route, raw)
		// An item that is just as it was, and that no filter can have dropped, shows that the list is wrong.
		mayHaveLeft := it.digest(r.src.route) != r.known[id].digest || filtersUnseen(r.src.asked)
		return err == nil && mayHaveLeft && (listWorks || excludesStatus(r.src.asked, it.Status)), err
	}
	if errors.Is(err, rest.ErrNoRoute) {
		return true, nil // there is only the list to go by
	}
	if refusal, refused := errors.AsType[*rest.Error](err); refused && refusal.Code != "" {
		status := refusal.StatusCode
		missing := status == http.StatusNotFound || status == http.StatusGone || strings.HasSuffix(refusal.Code, "_invalid_id")
		// For anyone but a visitor, 401 means that the credentials were lost.
		hidden := status == http.StatusForbidden || status == http.StatusUnauthorized && r.start.user == anonymous
		if missing || hidden {
			return true, nil
		}
	}
	return false, fmt.Errorf("wordpress: mirror: cannot confirm that item %d is removed: %w", id, err)
}

// keeping returns the named parameters of query.
func keeping(query url.Values, names ...string) url.Values {
	kept := url.Values{}
	maps.Copy(kept, query)
	maps.DeleteFunc(kept, func(name string, _ []string) bool { return !slices.Contains(names, strings.TrimSuffix(name, "[]")) })
	return kept
}

// filtersUnseen reports whether an item could stop matching query and yet look the same.
func filtersUnseen(query url.Values) bool {
	for name := range meaningOf(query) {
		if !slices.Contains([]string{"context", "_fields", "_embed", "status", "include", "exclude"}, name) {
			return true
		}
	}
	return query.Get("context") == "embed" // which has no status
}

// excludesStatus reports whether an item's status is reason enough for query to leave it out.
func excludesStatus(query url.Values, status string) bool {
	asked := meaningOf(query)["status"]
	if len(asked) == 0 {
		asked = []string{"publish", "inherit", "approve"} // the defaults for posts, media and comments
	}
	switch {
	case status == "", slices.Contains(asked, status), status == "approved" && slices.Contains(asked, "approve"):
		return false
	case slices.Contains(asked, "any"), slices.Contains(asked, "all"):
		return status == "trash" || status == "spam"
	}
	return true
}

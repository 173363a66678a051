// Package claim lets any number of runs, on any machines, create one post for a key and publish it once.
// WordPress has no conditional write, so the runs take turns through drafts, called claims:
//
//  1. A run that finds neither the post nor a live claim creates a claim with all of its input.
//  2. It looks again, for claims first and then for the post, so that it cannot miss a claim turning into the post.
//  3. It withdraws if it sees a live claim with a lower id, and waits while it sees one with a higher id. Ids can
//     become visible out of order, but of two runs that each create and then look, at least one sees the other.
//  4. With the only live claim, it publishes: one update of one row gives it its slug, status and date.
//
// A claim is no longer live once it is older than the run's patience. The run whose turn it is then publishes the
// lowest such claim in place of its own, so an owner that was merely slow ends up with the same post.
// Whoever finds the post deletes the claims that are left. Nobody deletes one that an editor has saved.
//
// A [Key] only decides. Its caller looks for the post and sends the writes, singly or in batches.
package claim

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// DefaultPatience is how long a claim stays live on a site that answers quickly.
const DefaultPatience = 12 * time.Second

// A Run is one call's work on the keys of a collection. It is not safe for concurrent use.
type Run struct {
	rows *rest.Collection[Row, url.Values, struct{}]
	opts []rest.Option

	patience time.Duration
	skew     time.Duration // the site's clock less ours
	days     int           // tells this run's claims from others of the same second
	resaves  bool          // a plugin saves each new post again at once
	rivalled bool
}

// NewRun begins a run. Its lookups are made with opts.
func NewRun(client rest.Doer, route string, patience time.Duration, opts []rest.Option) *Run {
	return &Run{
		rows: rest.NewCollection[Row, url.Values, struct{}](client, route),
		// The edit context would leave out the posts of other authors.
		opts:     append(service.Lookup(opts, RowFields...), rest.Param("context")),
		patience: patience,
		days:     1 + rand.IntN(mostDays),
	}
}

// Took notes how long a write took. A rival's take about as long, so a slow site calls for more patience.
func (r *Run) Took(d time.Duration) { r.patience = max(r.patience, 4*d) }

// Rivalled reports that the run has seen another's claims.
func (r *Run) Rivalled() bool { return r.rivalled }

func (r *Run) siteTime() time.Time { return time.Now().Add(r.skew).UTC() }

// List makes a lookup that may return claims, and takes the site's time from it.
func List[T, Q, I any](ctx context.Context, r *Run, items *rest.Collection[T, Q, I], q Q, opts []rest.Option) (page *rest.Page[T], err error) {
	// WordPress selects ids before it reads their rows, so a claim that is published in between comes with a slug that was not asked for.
	const tries = 5
	var resp *rest.Response
	for range tries {
		if page, err = items.List(ctx, q, append(slices.Clip(opts), rest.Capture(&resp))...); !errors.Is(err, rest.ErrFilterIgnored) {
			break
		}
	}
	if err != nil {
		return nil, service.ExplainStatusRefusal(err)
	}
	if resp != nil { // a Doer of the user's own may not capture
		if now, err := http.ParseTime(resp.Header.Get("Date")); err == nil {
			r.skew = time.Until(now)
		}
	}
	return page, nil
}

// Look reads the claims of keys. Look for their posts after it, not before.
func (r *Run) Look(ctx context.Context, keys []*Key) error {
	const keysPerLookup = 50
	for group := range slices.Chunk(keys, keysPerLookup) {
		if err := r.look(ctx, group); err != nil {
			return err
		}
	}
	return nil
}

// look reads one page only, since rows that are deleted between two pages would hide others.
func (r *Run) look(ctx context.Context, keys []*Key) error {
	marks := make([]string, len(keys))
	for i, k := range keys {
		marks[i] = k.Mark
	}
	query := url.Values{"slug": {strings.Join(marks, ",")}, "status": {"any"}, "orderby": {"id"}, "order": {"asc"}, "per_page": {"100"}}
	page, err := List(ctx, r, r.rows, query, r.opts)
	if err != nil {
		return err
	}
	hidden := page.Total > len(page.Items)
	if half := len(keys) / 2; hidden && half > 0 {
		if err := r.look(ctx, keys[:half]); err != nil {
			return err
		}
		return r.look(ctx, keys[half:])
	}
	for _, k := range keys {
		k.see(page.Items, hidden)
	}
	return nil
}

// Pause waits before the next look, for longer the more looks have been in vain, and out of step with other runs.
func Pause(ctx context.Context, inVain int) error {
	longest := 100 * time.Millisecond << min(inVain, 4)
	select {
	case <-time.After(longest/2 + rand.N(longest/2)):
		return nil
	case <-ctx.Done():
		return fmt.Errorf("wordpress: waiting for another write of the same item: %w", ctx.Err())
	}
}

package mirror

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
)

// Spans of the site's time, in seconds.
const (
	// settling is how long an item can go on changing under one modified date: dates are in
	// whole seconds, and WordPress saves terms and meta after the post.
	settling = 5
	// mediaSettling is longer because image sizes are added after the upload.
	mediaSettling = 120
	// clockSlack is how far apart two machines' clocks may be.
	clockSlack = 3600
)

// A run is one pass over a feed.
type run[T any] struct {
	src    *source
	start  outset
	since  Checkpoint
	handle func(Change[T]) error

	known  map[int64]tracked
	cursor string // for the next checkpoint
}

type tracked struct {
	digest    digest
	outline   outline
	listed    bool // the site has shown it in this run
	delivered bool // in this run
}

func newRun[T any](src *source, start outset, since Checkpoint, handle func(Change[T]) error) *run[T] {
	r := &run[T]{src: src, start: start, since: since, handle: handle}
	r.known = make(map[int64]tracked, len(since.entries))
	for _, e := range since.entries {
		r.known[e.id] = tracked{digest: e.digest, outline: e.outline}
	}
	return r
}

func (r *run[T]) run(ctx context.Context, full bool) (err error) {
	// The log is read first, so that the next run hears of whatever changes during this one.
	var logged news
	if r.start.hasLog {
		if !full {
			r.cursor = r.since.cursor
		}
		if logged, err = r.readLog(ctx, r.cursor); err != nil {
			return err
		}
	}
	if !logged.complete {
		r.cursor = ""
	} else if len(logged.ids) == 0 {
		r.cursor = logged.cursor
		return nil
	}
	if err := r.src.checkMIMEType(ctx); err != nil {
		return err
	}
	if isShop(r.src.route) { // before any item, or one could have a term's old name and an outline with its new one
		if err := r.src.learnOutline(ctx); err != nil {
			return err
		}
	}
	items, err := r.suspects(ctx, full, logged)
	if err != nil {
		return err
	}
	if err := r.compare(ctx, items); err != nil {
		return err
	}
	gone, err := r.findGone(ctx)
	if err != nil {
		return err
	}
	if user, err := r.src.identify(ctx); err != nil {
		return fmt.Errorf("wordpress: mirror: cannot verify the credentials after the run: %w", err)
	} else if user != r.start.user {
		return fmt.Errorf("wordpress: mirror: %w: the user changed during the run", ErrMismatch)
	}
	for _, id := range gone {
		if err := r.deliver(ctx, Change[T]{Kind: Removed, ID: id}); err != nil {
			return err
		}
		delete(r.known, id)
	}
	if len(r.unlisted()) == 0 { // or else a removal is in doubt, and the next run must look at it again
		r.cursor = logged.cursor
	}
	return nil
}

// suspects yields the items that may be new or changed.
func (r *run[T]) suspects(ctx context.Context, full bool, logged news) (iter.Seq2[item, error], error) {
	switch {
	case logged.complete:
		for id, was := range r.known {
			_, changed := slices.BinarySearch(logged.ids, id)
			was.listed = !changed
			r.known[id] = was
		}
		return r.src.lookUp(ctx, r.src.whole(), logged.ids), nil
	// A new cursor vouches for all that came before it, which outlines do not show.
	case full || logged.cursor != "" || !slices.ContainsFunc(r.since.entries, func(e entry) bool { return e.outline != outline{} }):
		return r.src.scan(ctx, r.src.whole()), nil
	}
	stale, err := r.findStale(ctx)
	return r.src.lookUp(ctx, r.src.whole(), stale), err
}

// findStale returns the ids of the listed items that are new or may have changed, without downloading any.
func (r *run[T]) findStale(ctx context.Context) (stale []int64, err error) {
	if err := r.src.learnOutline(ctx); err != nil {
		return nil, err
	}
	for it, err := range r.src.scan(ctx, r.src.only(r.src.outlineFields...)) {
		if err != nil {
			return nil, err
		}
		was, known := r.known[it.ID]
		if known {
			was.listed = true
			r.known[it.ID] = was
		}
		if was.outline != r.src.outline(it) {
			stale = append(stale, it.ID)
		}
	}
	slices.Sort(stale)
	return stale, nil
}

// compare delivers those of items that are new or different.
func (r *run[T]) compare(ctx context.Context, items iter.Seq2[item, error]) error {
	for it, err := range items {
		if err != nil {
			return err
		}
		now := tracked{digest: it.digest(r.src.route), listed: true}
		if r.isSettled(it) {
			if err := r.src.learnOutline(ctx); err != nil {
				return err
			}
			now.outline = r.src.outline(it)
		}
		was, known := r.known[it.ID]
		differs := !known || was.digest != now.digest
		if differs {
			change := Change[T]{Kind: Added, ID: it.ID, Item: new(T)}
			if known {
				change.Kind = Changed
			}
			if err := r.src.latest.DecodePart(strconv.FormatInt(it.ID, 10), it.raw, change.Item); err != nil {
				return err
			}
			if err := r.deliver(ctx, change); err != nil {
				return err
			}
		}
		now.delivered = differs
		r.known[it.ID] = now
	}
	return nil
}

func (r *run[T]) deliver(ctx context.Context, change Change[T]) error {
	if err := ctx.Err(); err != nil {
		return fmt.Errorf("wordpress: mirror: %w", err)
	}
	return r.handle(change)
}

// isSettled reports whether the next edit of an item would move its modified date.
func (r *run[T]) isSettled(it item) bool {
	modified, dated := it.modifiedAt()
	wait := int64(settling)
	if it.Status == "inherit" {
		wait = mediaSettling
	}
	// A post created as scheduled is dated ahead, until an edit.
	return dated && (modified <= r.start.now-wait || modified > r.start.now+2*clockSlack)
}

func (r *run[T]) unlisted() (ids []int64) {
	for id, was := range r.known {
		if !was.listed {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func (r *run[T]) checkpoint(complete bool) Checkpoint {
	if !complete && r.since.IsZero() && len(r.known) == 0 {
		return Checkpoint{}
	}
	next := Checkpoint{binding: r.start.binding, compared: r.since.compared, cursor: r.cursor}
	next.entries = make([]entry, 0, len(r.known))
	for _, id := range slices.Sorted(maps.Keys(r.known)) {
		was := r.known[id]
		// A failed run may have shown a visitor's view of an item.
		if !complete && was.delivered {
			was.outline = outline{}
		}
		next.entries = append(next.entries, entry{id: id, digest: was.digest, outline: was.outline})
	}
	return next
}

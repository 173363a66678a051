package mirror

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"time"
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
	// widestZoneShift is the span of the world's time zones.
	widestZoneShift = 26 * 3600
)

// A run is one pass over a feed.
type run[T any] struct {
	src    *source
	start  outset
	since  Checkpoint
	handle func(Change[T]) error

	known   map[int64]tracked
	byDate  bool  // only the items that findStale names are compared
	newest  int64 // the latest modified date, not in the future, in a list that would have shown every earlier edit
	undated bool  // an item had no modified date
}

type tracked struct {
	digest    digest
	state     state
	listed    bool // the site has shown it in this run
	delivered bool // in this run
}

func newRun[T any](src *source, start outset, since Checkpoint, handle func(Change[T]) error) *run[T] {
	r := &run[T]{src: src, start: start, since: since, handle: handle, newest: since.watermark}
	r.known = make(map[int64]tracked, len(since.entries))
	for _, e := range since.entries {
		r.known[e.id] = tracked{digest: e.digest, state: e.state}
	}
	return r
}

func (r *run[T]) run(ctx context.Context, full bool) error {
	items := r.src.scan(ctx, r.src.whole())
	if r.byDate = !full && r.since.watermark > 0; r.byDate {
		stale, err := r.findStale(ctx)
		if err != nil {
			return err
		}
		items = r.src.lookUp(ctx, r.src.whole(), stale)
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
	return nil
}

// findStale returns the ids of the listed items that are new or may have changed, without downloading any.
func (r *run[T]) findStale(ctx context.Context) ([]int64, error) {
	var stale, waiting []int64
	for it, err := range r.src.scan(ctx, r.src.only("id")) {
		if err != nil {
			return nil, err
		}
		was, known := r.known[it.ID]
		if !known || was.state == doubtful {
			stale = append(stale, it.ID)
			continue
		}
		if was.state == scheduled {
			waiting = append(waiting, it.ID)
		}
		was.listed = true
		r.known[it.ID] = was
	}
	for it, err := range r.src.lookUp(ctx, r.src.only("id", "status"), waiting) {
		if err != nil {
			return nil, err
		}
		if !it.isScheduled() {
			stale = append(stale, it.ID)
		}
	}
	recent := r.src.only(stampFields...)
	recent.Set("modified_after", r.lookBackTo().Format(time.RFC3339))
	for it, err := range r.src.scan(ctx, recent) {
		if err != nil {
			return nil, err
		}
		r.noteDate(it)
		if was := r.known[it.ID]; was.listed && r.isEdited(it, was) {
			stale = append(stale, it.ID)
		}
	}
	for _, id := range stale {
		if was, known := r.known[id]; known {
			// If the download does not bring it, it may be gone; and the watermark will pass it either way.
			r.known[id] = tracked{digest: was.digest, state: doubtful}
		}
	}
	slices.Sort(stale)
	return slices.Compact(stale), nil
}

// lookBackTo allows for modified_after comparing local times, which go back when the site's clocks do.
func (r *run[T]) lookBackTo() time.Time {
	from := r.since.watermark
	if r.start.zone == unknownZone || r.start.zone != r.since.zone {
		from -= widestZoneShift
	}
	return time.Unix(from, 0).UTC()
}

func (r *run[T]) isEdited(it item, was tracked) bool {
	modified, dated := it.modifiedAt()
	if was.state == scheduled && modified > r.start.now+clockSlack {
		return false // a post created as scheduled is dated ahead, until an edit
	}
	return !dated || modified > r.since.watermark
}

// compare delivers those of items that are new or different.
func (r *run[T]) compare(ctx context.Context, items iter.Seq2[item, error]) error {
	for it, err := range items {
		if err != nil {
			return err
		}
		was, known := r.known[it.ID]
		differs := !known || was.digest != it.digest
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
		r.known[it.ID] = tracked{digest: it.digest, state: r.observe(it), listed: true, delivered: differs}
	}
	return nil
}

func (r *run[T]) deliver(ctx context.Context, change Change[T]) error {
	if err := ctx.Err(); err != nil {
		return fmt.Errorf("wordpress: mirror: %w", err)
	}
	return r.handle(change)
}

// observe takes note of an item's date and returns its state.
func (r *run[T]) observe(it item) state {
	modified, dated := it.modifiedAt()
	r.undated = r.undated || !dated
	if !r.byDate {
		r.noteDate(it)
	}
	switch {
	case it.isScheduled():
		return scheduled
	case it.Status == "inherit" && modified > r.start.now-mediaSettling:
		return doubtful
	}
	return settled
}

func (r *run[T]) noteDate(it item) {
	if modified, dated := it.modifiedAt(); dated && modified <= r.start.now {
		r.newest = max(r.newest, modified)
	}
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
	next := Checkpoint{binding: r.start.binding, watermark: r.since.watermark, zone: r.since.zone}
	if complete {
		// Taking the date from the items keeps it right when PHP's clock is behind the Date header.
		next.watermark, next.zone = max(min(r.newest, r.start.now-settling), 0), r.start.zone
		if r.undated {
			next.watermark = 0
		}
	} else if r.since.IsZero() && len(r.known) == 0 {
		return Checkpoint{}
	}
	next.entries = make([]entry, 0, len(r.known))
	for _, id := range slices.Sorted(maps.Keys(r.known)) {
		was := r.known[id]
		// A failed run may have shown a visitor's view of an item, and the watermark may pass an unlisted one.
		if !complete && was.delivered || complete && !was.listed {
			was.state = doubtful
		}
		next.entries = append(next.entries, entry{id: id, digest: was.digest, state: was.state})
	}
	return next
}

package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// WatchOptions says how [Feed.Watch] polls.
type WatchOptions struct {
	// Interval is the pause between the end of one run and the start of the next. Zero means a minute.
	Interval time.Duration
	// FullInterval is how often a run is a [Feed.FullSync]. Zero means an hour.
	// The checkpoint keeps the time of the latest, so a restart does not put the next off.
	FullInterval time.Duration
	// Wake, unless nil, ends a pause early with each value that it gives, such as those of [companion.Webhook].
	Wake <-chan struct{}
	// Save, unless nil, is called after every run that moved the checkpoint, a failed or cancelled
	// one included. Its error ends the watch.
	Save func(Checkpoint) error
	// OnError is told why a run failed. If it returns nil the watch goes on after the interval.
	// Without it, the first failure ends the watch. The handler's errors and [ErrMismatch] always do.
	OnError func(error) error
}

// Watch runs [Feed.Sync] at once and then on an interval, until ctx ends or an error stops it.
// It returns the latest checkpoint and that reason, which is never nil.
func (f *Feed[T]) Watch(ctx context.Context, since Checkpoint, opts WatchOptions, handle func(Change[T]) error) (Checkpoint, error) {
	if handle == nil {
		return since, errNoHandler
	}
	if opts.Interval < 0 || opts.FullInterval < 0 {
		return since, fmt.Errorf("wordpress: mirror: an interval is negative (Interval %v, FullInterval %v)", opts.Interval, opts.FullInterval)
	}
	for {
		age := time.Since(time.Unix(since.compared, 0))
		full := age >= cmp.Or(opts.FullInterval, time.Hour) || age < 0 // or the clock has been set back
		var refused error
		next, err := f.sync(ctx, since, full, func(change Change[T]) error {
			refused = handle(change)
			return refused
		})
		if opts.Save != nil && !next.Equal(since) {
			if failed := opts.Save(next); failed != nil {
				return next, errors.Join(fmt.Errorf("wordpress: mirror: cannot save the checkpoint: %w", failed), err)
			}
		}
		since = next
		if err != nil && refused == nil && ctx.Err() == nil && opts.OnError != nil && !errors.Is(err, ErrMismatch) {
			err = opts.OnError(err)
		}
		if err != nil {
			return since, err
		}
		select {
		case <-ctx.Done():
			return since, ctx.Err()
		case _, open := <-opts.Wake:
			if !open {
				opts.Wake = nil
			}
		case <-time.After(cmp.Or(opts.Interval, time.Minute)):
		}
	}
}

package mirror_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/wptest"
)

func TestWatchPollsSavesAndRidesOutFailures(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		site := newFixture(t, 2)
		ctx, cancel := context.WithTimeout(t.Context(), 330*time.Second)
		defer cancel()
		go func() {
			time.Sleep(90 * time.Second)
			site.DeletePost(1)
			site.changeQuietly(2, func(p *wptest.Post) { p.Title = "Quietly" })
			site.Inject(wptest.Fault{Route: postsRoute, Status: 503})
		}()
		var log []string
		began := time.Now()
		note := func(event ...any) error {
			log = append(log, fmt.Sprintf("%v %v", time.Since(began), event))
			return nil
		}
		last, err := site.follow(posts.Query{}).feed.Watch(ctx, mirror.Checkpoint{}, mirror.WatchOptions{
			FullInterval: 4 * time.Minute,
			Save:         func(c mirror.Checkpoint) error { return note("save", c.Len()) },
			OnError:      func(error) error { return note("failed") },
		}, func(c mirror.Change[posts.Post]) error { return note(c.Kind, c.ID) })

		want := []string{
			"0s [added 1]", "0s [added 2]", "0s [save 2]", "2m0s [failed]",
			"3m0s [removed 1]", "3m0s [save 1]", "4m0s [changed 2]", "4m0s [save 1]",
		}
		if diff := cmp.Diff(want, log); diff != "" || !errors.Is(err, context.DeadlineExceeded) || last.Len() != 1 {
			t.Errorf("error %v, %d items, events (-want +got):\n%s", err, last.Len(), diff)
		}
	})
}

func TestWatchEndsOnErrorsThatWaitingCannotMend(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		site := newFixture(t, 2)
		feed := site.follow(posts.Query{}).feed
		foreign := expect.Must(mirror.ParseCheckpoint(site.follow(everyStatus).catchUp(t).stored))(t)
		broken := errors.New("broken")
		accept := func(mirror.Change[posts.Post]) error { return nil }
		patient := mirror.WatchOptions{OnError: func(error) error { return nil }}
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
		defer cancel()

		if _, err := feed.Watch(ctx, mirror.Checkpoint{}, patient, func(mirror.Change[posts.Post]) error { return broken }); !errors.Is(err, broken) {
			t.Errorf("the handler failed: error %v", err)
		}
		if _, err := feed.Watch(ctx, foreign, patient, accept); !errors.Is(err, mirror.ErrMismatch) {
			t.Errorf("a foreign checkpoint: error %v", err)
		}
		patient.Save = func(mirror.Checkpoint) error { return broken }
		if last, err := feed.Watch(ctx, mirror.Checkpoint{}, patient, accept); !errors.Is(err, broken) || last.Len() != 2 {
			t.Errorf("saving failed: %d items, error %v", last.Len(), err)
		}
		site.Inject(wptest.Fault{Route: postsRoute, Status: 503})
		if _, err := feed.Watch(ctx, mirror.Checkpoint{}, mirror.WatchOptions{}, accept); !strings.Contains(fmt.Sprint(err), "503") {
			t.Errorf("no OnError: error %v", err)
		}
		if _, err := feed.Watch(ctx, mirror.Checkpoint{}, mirror.WatchOptions{Interval: -1}, accept); !strings.Contains(fmt.Sprint(err), "negative") {
			t.Errorf("a negative interval: error %v", err)
		}
	})
}

func TestWatchComparesEverythingHourlyAcrossRestarts(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		site := newFixture(t, 1)
		copied := site.follow(posts.Query{}).catchUp(t)
		site.changeQuietly(1, func(p *wptest.Post) { p.Title = "Quietly" })
		var found []time.Duration
		for began := time.Now(); time.Since(began) < 90*time.Minute; {
			ctx, cancel := context.WithTimeout(t.Context(), 7*time.Minute-time.Second)
			last, _ := copied.feed.Watch(ctx, expect.Must(mirror.ParseCheckpoint(copied.stored))(t), mirror.WatchOptions{}, func(mirror.Change[posts.Post]) error {
				found = append(found, time.Since(began))
				return nil
			})
			cancel()
			copied.stored = last.String()
			time.Sleep(time.Second)
		}
		expect.Equal(t, "found after", found, []time.Duration{time.Hour})
	})
}

func TestWakeEndsAPauseEarly(t *testing.T) {
	t.Parallel()
	site, wake := newFixture(t, 1), make(chan struct{}, 1)
	done := errors.New("done")
	_, err := site.follow(posts.Query{}).feed.Watch(t.Context(), mirror.Checkpoint{}, mirror.WatchOptions{Interval: time.Hour, Wake: wake}, func(c mirror.Change[posts.Post]) error {
		if c.Kind == mirror.Changed {
			return done
		}
		site.retitle(1, "New")
		wake <- struct{}{}
		return nil
	})
	if !errors.Is(err, done) {
		t.Error(err)
	}
}

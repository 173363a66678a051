package concurrency_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/concurrency"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/middleware"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

type (
	request = fakesite.Request
	reply   = fakesite.Reply
)

// queue starts n calls named by their order, each once the one before is blocked.
func queue(t *testing.T, client rest.Doer, n int) *sync.WaitGroup {
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() { fakesite.Call(t, client, fmt.Sprint("GET /", i)) })
		synctest.Wait()
	}
	return &calls
}

func TestRequestsAreAdmittedInOrderAndARetryKeepsItsSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.Script(fakesite.Page(503), reply{Delay: time.Second})
		var queued atomic.Int64
		client := fakesite.Build(t, site.Bootstrap().WithMaxConcurrentRequests(1).WithRetryPolicy(&retry.Policy{BaseDelay: time.Second, Jitter: retry.NoJitter}).
			WithHooks(middleware.Hooks{AfterCall: func(_ context.Context, _ middleware.Call, r middleware.CallResult) { queued.Add(int64(r.QueueWait)) }}))
		queue(t, client, 4).Wait()
		site.WantLines(t, "GET api:/0", "GET api:/0", "GET api:/1", "GET api:/2", "GET api:/3")
		expect.Equal(t, "time in the queue", time.Duration(queued.Load()), (2+3+4)*time.Second)
	})
}

func TestCancelledWaiterLeaksNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.Script(reply{Delay: time.Second})
		client := fakesite.Build(t, site.Bootstrap().WithMaxConcurrentRequests(2))
		running := queue(t, client, 2)
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		_, err := fakesite.Try(ctx, client, "POST /a")
		if !errors.Is(err, context.DeadlineExceeded) || errors.Is(err, rest.ErrOutcomeUnknown) {
			t.Errorf("a write that never left the queue gave %v", err)
		}
		running.Wait()
		site.Peak()
		queue(t, client, 5).Wait()
		expect.Equal(t, "in flight", site.Peak(), 2)
		site.WantCount(t, 7)
	})
}

func TestResizingNeverAdmitsOldPlusNew(t *testing.T) {
	for _, test := range []struct{ from, to, peak int }{{4, 2, 2}, {2, 4, 4}, {3, 3, 3}, {1, 0, 19}} {
		synctest.Test(t, func(t *testing.T) {
			site := fakesite.Script(reply{Delay: time.Second})
			client := fakesite.Build(t, site.Bootstrap().WithMaxConcurrentRequests(test.from))
			old := queue(t, client, 10)
			fakesite.Reconfigure(t, client, func(b *wordpress.Bootstrapper) {
				if b.WithMaxConcurrentRequests(test.to); test.to == 0 {
					b.WithoutMaxConcurrentRequests()
				}
			})
			later := queue(t, client, 9)
			if first := site.Peak(); test.to > 0 && first != max(test.from, test.to) || test.to == 0 && first != test.peak {
				t.Errorf("from %d to %d: %d were in flight at the change", test.from, test.to, first)
			}
			time.Sleep(1500 * time.Millisecond)
			site.Peak()
			old.Wait()
			later.Wait()
			if test.to > 0 {
				expect.Equal(t, fmt.Sprint("in flight after ", test), site.Peak(), test.peak)
			}
		})
	}
}

func TestNewLimitCountsRequestsAlreadyInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.Script(reply{Delay: time.Second})
		client := fakesite.Build(t, site.Bootstrap())
		running := queue(t, client, 3)
		fakesite.Reconfigure(t, client, func(b *wordpress.Bootstrapper) { b.WithMaxConcurrentRequests(2) })
		expect.Equal(t, "duration", fakesite.Call(t, client, "GET /a").Duration, 2*time.Second)
		running.Wait()
	})
}

func TestLimiterEndsWithItsLimitAfterRandomChanges(t *testing.T) {
	for seed := range uint64(20) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			site := fakesite.Script(reply{Delay: 3 * time.Millisecond})
			limiter := concurrency.NewLimiter(4)
			client := limiter.Wrap(fakesite.Build(t, site.Bootstrap()))
			var calls sync.WaitGroup
			for range 200 {
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(random.IntN(10))*time.Millisecond)
				calls.Go(func() { defer cancel(); _, _ = fakesite.Try(ctx, client, "GET /a") })
				limiter.SetLimit(1 + random.IntN(4))
				time.Sleep(time.Duration(random.IntN(2)) * time.Millisecond)
			}
			calls.Wait()
			if peak := site.Peak(); peak > 4 {
				t.Errorf("seed %d: %d were in flight", seed, peak)
			}
			limiter.SetLimit(3)
			queue(t, client, 9).Wait()
			expect.Equal(t, "in flight", site.Peak(), 3)
		})
	}
}

func TestClientsShareALimiterAndABreakerAsMiddleware(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.Script(reply{Status: 502, Delay: time.Second})
		limiter := concurrency.NewLimiter(2)
		breaker, err := concurrency.NewBreaker(concurrency.BreakerOptions{Failures: 6})
		expect.Equal(t, "error", err, nil)
		settings := site.Bootstrap().WithMiddleware(breaker.Wrap, limiter.Wrap)
		first, second := fakesite.Build(t, settings), fakesite.Build(t, settings)
		others := queue(t, second, 3)
		queue(t, first, 3).Wait()
		others.Wait()
		expect.Equal(t, "in flight", site.Peak(), 2)
		_, err = fakesite.Try(t.Context(), first, "GET /a")
		fakesite.WantError(t, err, rest.ErrCircuitOpen)
	})
}

func TestOneSlotServesParallelPagesAndCallsInTheLoop(t *testing.T) {
	const total = 450
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.New(func(r request) reply {
			page, _ := strconv.Atoi(r.URL.Query().Get("page"))
			size, _ := strconv.Atoi(r.URL.Query().Get("per_page"))
			var items []string
			for id := (page-1)*size + 1; id <= min(page*size, total); id++ {
				items = append(items, fmt.Sprintf(`{"id":%d}`, id))
			}
			return reply{Header: map[string]string{"X-WP-Total": fmt.Sprint(total)}, Body: "[" + strings.Join(items, ",") + "]", Delay: time.Second}
		})
		client := fakesite.Build(t, site.Bootstrap().WithMaxConcurrentRequests(1))
		walked := 0
		for _, err := range client.Posts.All(t.Context(), posts.Query{}, rest.Parallel(4)) {
			walked++
			expect.Equal(t, "error", err, nil)
			fakesite.Call(t, client, "GET /inside")
		}
		expect.Equal(t, "posts", walked, total)
		expect.Equal(t, "in flight", site.Peak(), 1)
	})
}

func TestBreakerOpensOnOutagesAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.Script(fakesite.Page(502), reply{Err: io.EOF}, fakesite.Refusal(503, "wp_die"), reply{})
		client := fakesite.Build(t, site.Bootstrap().WithCircuitBreaker(concurrency.BreakerOptions{Failures: 2, Cooldown: time.Minute}))
		var refused []bool
		call := func() {
			_, err := fakesite.Try(t.Context(), client, "GET /a")
			refused = append(refused, errors.Is(err, rest.ErrCircuitOpen))
		}
		call()
		call()
		fakesite.Reconfigure(t, client, func(b *wordpress.Bootstrapper) { b.WithUserAgent("changed") })
		for range 2 {
			call()
			time.Sleep(61 * time.Second)
			call()
		}
		call()
		expect.Equal(t, "refused", refused, []bool{false, false, true, false, true, false, false})
		site.WantCount(t, 5)
	})
}

func TestWhatCountsAsAnOutage(t *testing.T) {
	for name, test := range map[string]struct {
		reply  reply
		cancel bool
		opens  bool
	}{
		"refusal sent as 500": {fakesite.Refusal(500, "existing_user_login"), false, false},
		"not found":           {fakesite.Refusal(404, "rest_post_invalid_id"), false, false},
		"cancelled":           {reply{Delay: time.Hour}, true, false},
		"hangs":               {reply{Delay: time.Hour}, false, true},
		"PHP fatal":           {fakesite.Refusal(500, "internal_server_error"), false, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			client := fakesite.Build(t, fakesite.Script(test.reply).Bootstrap().WithRequestDeduplication().WithTimeout(2*time.Second).
				WithCircuitBreaker(concurrency.BreakerOptions{Failures: 1}))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if test.cancel {
				time.AfterFunc(time.Second, cancel)
			}
			_, _ = fakesite.Try(ctx, client, "GET /a")
			synctest.Wait()
			_, err := fakesite.Try(t.Context(), client, "GET /a")
			expect.Equal(t, name, errors.Is(err, rest.ErrCircuitOpen), test.opens)
		})
	}
}

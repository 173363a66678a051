package soak

import (
	"math"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/concurrency"
	"github.com/wordpress/wordpress/retry"
)

const (
	noLimit    = math.MaxInt
	cacheBytes = 64 << 10
)

var reconfigured = newEvent("Reconfigure")

// An era is one configuration, as far as the checks depend on it. Eras are linked from old to new,
// so a call can find all that it may have met, and those that no call remembers are freed.
type era struct {
	limit int
	user  *user // of calls without credentials of their own
	next  atomic.Pointer[era]
}

// eraKey holds, in a call's context, the era that was in force before it began.
type eraKey struct{}

func (e *era) highestLimitSince() (limit int) {
	for ; e != nil; e = e.next.Load() {
		limit = max(limit, e.limit)
	}
	return limit
}

func (e *era) hadUserSince(name string) bool {
	return e != nil && (e.user.name == name || e.next.Load().hadUserSince(name))
}

// settings changes the client's configuration.
type settings struct {
	client *wordpress.WordpressClient
	users  []*user
	store  cache.Store // outlives configurations, as Redis would
	other  *http.Client

	era atomic.Pointer[era]
	// writePercent varies, because constant writes would leave the cache nothing to serve.
	writePercent atomic.Int64

	mu sync.Mutex
}

// apply links the new era before it can take effect, and makes it current only once it surely has.
func (s *settings) apply(next *era, change func(*wordpress.Bootstrapper)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if previous := s.era.Load(); previous != nil {
		previous.next.Store(next)
	}
	err := s.client.Reconfigure(func(b *wordpress.Bootstrapper) {
		b.WithAuth(*next.user.current.Load()).WithMaxConcurrentRequests(next.limit)
		if next.limit == noLimit {
			b.WithoutMaxConcurrentRequests()
		}
		change(b)
	})
	if err != nil {
		panic(err)
	}
	s.era.Store(next)
}

func oneOf[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }

// shuffle picks new settings for every stage.
func (s *settings) shuffle(dice *rand.Rand) {
	reconfigured.note()
	s.writePercent.Store(oneOf[int64](dice, 0, 2, 10, 40))
	s.apply(&era{limit: oneOf(dice, 2, 4, 8, 8, 16, 16, 32, noLimit), user: oneOf(dice, s.users...)}, func(b *wordpress.Bootstrapper) {
		oneIn := func(n int) bool { return dice.IntN(n) == 0 }
		withoutStages(b).WithAttemptTimeout(oneOf(dice, 50*time.Millisecond, 100*time.Millisecond, 300*time.Millisecond))
		if !oneIn(4) {
			b.WithRetryPolicy(&retry.Policy{BaseDelay: time.Millisecond, MaxAttempts: oneOf(dice, 2, 4)})
		}
		if !oneIn(4) {
			b.WithRequestDeduplication()
		}
		if !oneIn(4) {
			b.WithCache(s.cacheOptions(dice))
		}
		if oneIn(3) {
			b.WithGetMerging()
		}
		if oneIn(4) {
			b.WithTimeout(callTimeout / 4)
		}
		if oneIn(8) {
			b.WithRateLimit(2000, 8)
		}
		if oneIn(4) {
			b.WithCircuitBreaker(concurrency.BreakerOptions{Failures: oneOf(dice, 1, 3), Cooldown: time.Millisecond})
		}
		if oneIn(8) {
			b.WithHTTPClient(s.other)
		}
	})
}

func (s *settings) cacheOptions(dice *rand.Rand) cache.Options {
	opts := oneOf(dice, cache.Options{MaxBytes: cacheBytes}, cache.Options{Store: s.store}, cache.Options{Store: s.store})
	opts.TTL = oneOf(dice, time.Millisecond, time.Minute)
	opts.StaleWhileRevalidate = oneOf(dice, 0, time.Minute)
	opts.StaleIfError = oneOf(dice, 0, time.Minute)
	opts.PerResource = oneOf(dice, false, true)
	return opts
}

func withoutStages(b *wordpress.Bootstrapper) *wordpress.Bootstrapper {
	return b.WithoutRetryPolicy().WithoutRequestDeduplication().WithoutGetMerging().WithoutCache().WithoutRateLimit().
		WithoutCircuitBreaker().WithoutHTTPClient().WithTimeout(0).WithAttemptTimeout(0)
}

// Package concurrency holds the stages that keep a client from overwhelming a site:
// the limit on requests in flight and the circuit breaker.
//
// Turn them on with the bootstrapper's WithMaxConcurrentRequests and WithCircuitBreaker. To hold several
// clients to one limit or breaker, as for sites on one server, give each the same Wrap as middleware.
package concurrency

import (
	"context"
	"math"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/rest"
)

// capacity stands for no limit. A semaphore cannot be resized, so a Limiter holds back the surplus of a huge one.
const capacity = math.MaxInt32

// Limiter admits a bounded number of requests at a time, in order of arrival. It is safe for concurrent use.
type Limiter struct {
	slots *semaphore.Weighted

	mu      sync.Mutex
	limit   int64
	running int64
	debt    int64 // slots in use that are to be held back when they are released
}

// NewLimiter returns a Limiter for n requests. With n below 1 it admits any number.
func NewLimiter(n int) *Limiter {
	l := &Limiter{slots: semaphore.NewWeighted(capacity), limit: capacity}
	l.SetLimit(n)
	return l
}

// SetLimit applies at once. Requests in flight finish and count against it, and the queue keeps its order.
func (l *Limiter) SetLimit(n int) {
	limit := int64(capacity)
	if n >= 1 {
		limit = min(int64(n), capacity)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	change := limit - l.limit
	l.limit = limit
	if change > 0 {
		forgiven := min(change, l.debt)
		l.debt -= forgiven
		l.slots.Release(change - forgiven)
		return
	}
	l.debt -= change
	l.collect()
}

// collect holds back as many free slots as are owed.
func (l *Limiter) collect() {
	for n := l.debt; n > 0 && l.debt > 0; {
		if n = min(n, l.debt); l.slots.TryAcquire(n) {
			l.debt -= n
		} else {
			n /= 2
		}
	}
}

// Wrap makes each call of next hold a slot, through all its tries and waits.
func (l *Limiter) Wrap(next rest.Doer) rest.Doer { return pipeline.AsMiddleware(l.Stage, next) }

// Stage is Wrap for the client's own chain.
func (l *Limiter) Stage(next pipeline.Handler) pipeline.Handler {
	return func(ctx context.Context, call pipeline.Call) (pipeline.Reply, error) {
		if err := l.acquire(ctx, call.Tally); err != nil {
			return pipeline.Reply{}, err
		}
		defer l.release()
		return next(ctx, call)
	}
}

func (l *Limiter) acquire(ctx context.Context, tally *pipeline.Tally) error {
	if !l.slots.TryAcquire(1) {
		began := time.Now()
		defer func() { tally.Add(0, time.Since(began)) }()
		if err := l.slots.Acquire(ctx, 1); err != nil {
			return err
		}
	}
	for !l.admit() {
		if err := l.slots.Acquire(ctx, 1); err != nil {
			return err
		}
	}
	return nil
}

// admit starts a request on a slot just acquired, unless that slot is owed: the limit shrank
// at that moment, or the semaphore handed on the slot of a waiter that was cancelled as it got it.
func (l *Limiter) admit() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.debt > 0 && l.running >= l.limit {
		l.debt--
		return false
	}
	l.running++
	return true
}

func (l *Limiter) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.running--
	if l.debt > 0 {
		l.debt--
	} else {
		l.slots.Release(1)
	}
}

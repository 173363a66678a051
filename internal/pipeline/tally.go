package pipeline

import (
	"context"
	"sync/atomic"
	"time"
)

// Tally holds a call's running totals, which only grow. A nil Tally counts nothing.
type Tally struct {
	// Whole, unless nil, counts all that this one does. The user's middleware may make several passes in one call.
	Whole *Tally

	tries, queued                 atomic.Int64
	uncertain, written, cacheMiss atomic.Bool
}

// Add counts tries that were started, and time spent waiting for a slot or for the rate limit.
func (t *Tally) Add(tries int, queued time.Duration) {
	for ; t != nil; t = t.Whole {
		t.tries.Add(int64(tries))
		t.queued.Add(int64(queued))
	}
}

// SetUncertain notes that a write may have run without saying so.
func (t *Tally) SetUncertain() {
	for ; t != nil; t = t.Whole {
		t.uncertain.Store(true)
	}
}

// SetWritten notes that the user's middleware was given the reply to a write that the site did not turn away.
func (t *Tally) SetWritten() {
	for ; t != nil; t = t.Whole {
		t.written.Store(true)
	}
}

// SetCacheMiss notes that the cache was asked and had no fresh answer.
func (t *Tally) SetCacheMiss() {
	for ; t != nil; t = t.Whole {
		t.cacheMiss.Store(true)
	}
}

// Totals is a [Tally] at one moment.
type Totals struct {
	Tries                         int
	Queued                        time.Duration
	Uncertain, Written, CacheMiss bool
}

// Now returns the totals so far.
func (t *Tally) Now() Totals {
	if t == nil {
		return Totals{}
	}
	return Totals{int(t.tries.Load()), time.Duration(t.queued.Load()), t.uncertain.Load(), t.written.Load(), t.cacheMiss.Load()}
}

type tallyKey struct{}

// WithTally carries t across the user's middleware, which sees only a context and a request.
func WithTally(ctx context.Context, t *Tally) context.Context {
	return context.WithValue(ctx, tallyKey{}, t)
}

// TallyIn returns what [WithTally] put in ctx, or nil.
func TallyIn(ctx context.Context) *Tally {
	t, _ := ctx.Value(tallyKey{}).(*Tally)
	return t
}

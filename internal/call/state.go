// Package call holds what the stages of one call share and a rest.Request should not carry.
package call

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/wordpress/wordpress/rest"
)

// State is a call's context and its running totals, which the methods also add to those of its parent.
// The other fields belong to one pass through the chain: stages set them on the way down.
type State struct {
	context.Context
	parent *State

	// Life ends when the client is closed.
	Life context.Context
	// Prepared is the client's own copy of the request, which the next stage may change instead of cloning.
	Prepared *rest.Request
	// Secret reports that the request holds credentials, in its headers or as a login's body.
	Secret bool
	// Generation is the cache's at the time of the lookup. Only calls that agree on it may share a reply.
	Generation string
	// CachedByOther reports a shared reply that another of its callers will store.
	CachedByOther bool
	// OnWait, unless nil, hears of each pause between tries, and of the outcome before it.
	OnWait func(resp *rest.Response, err error, pause time.Duration)

	tries     atomic.Int64
	queued    atomic.Int64
	uncertain atomic.Bool
	cacheMiss atomic.Bool
}

type stateKey struct{}

// New begins a call.
func New(ctx, life context.Context) *State { return &State{Context: ctx, Life: life} }

// From returns the state in ctx. Without one, as when a stage is used alone, it returns a blank.
func From(ctx context.Context) *State {
	if s, ok := ctx.Value(stateKey{}).(*State); ok {
		return s
	}
	return New(ctx, context.Background())
}

// Pass begins one of the passes that the user's middleware may make, even side by side.
func Pass(ctx, life context.Context) *State {
	return &State{Context: ctx, Life: life, parent: From(ctx)}
}

// Aside begins work on ctx that is done for s but not counted as part of it.
func (s *State) Aside(ctx context.Context) *State {
	return &State{Context: ctx, Life: s.Life, Secret: s.Secret, Generation: s.Generation}
}

// Value makes the state findable through the contexts derived from it.
func (s *State) Value(key any) any {
	if key == (stateKey{}) {
		return s
	}
	return s.Context.Value(key)
}

// AddTries counts tries that were started.
func (s *State) AddTries(n int) {
	for ; s != nil; s = s.parent {
		s.tries.Add(int64(n))
	}
}

// Tries returns the count so far.
func (s *State) Tries() int { return int(s.tries.Load()) }

// AddQueued counts time spent waiting for a slot or for the rate limit.
func (s *State) AddQueued(d time.Duration) {
	for ; s != nil; s = s.parent {
		s.queued.Add(int64(d))
	}
}

// Queued returns the time so far.
func (s *State) Queued() time.Duration { return time.Duration(s.queued.Load()) }

// SetUncertain notes that a write may have run without saying so.
func (s *State) SetUncertain() {
	for ; s != nil; s = s.parent {
		s.uncertain.Store(true)
	}
}

// Uncertain reports whether any try was noted so.
func (s *State) Uncertain() bool { return s.uncertain.Load() }

// SetCacheMiss notes that the cache was asked and had no fresh answer.
func (s *State) SetCacheMiss() {
	for ; s != nil; s = s.parent {
		s.cacheMiss.Store(true)
	}
}

// CacheMiss reports whether that was noted.
func (s *State) CacheMiss() bool { return s.cacheMiss.Load() }

// WithinLife returns a context that also ends, with [rest.ErrClosed] as its cause, when life does.
func WithinLife(ctx, life context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(life, func() { cancel(rest.ErrClosed) })
	return ctx, func() { stop(); cancel(nil) }
}

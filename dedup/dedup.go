// Package dedup is the stage that lets identical GETs in flight share one request.
//
// Turn it on with the bootstrapper's WithRequestDeduplication.
package dedup

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/wordpress/wordpress/internal/call"
	"github.com/wordpress/wordpress/rest"
)

// Group keeps reads from sharing a request across a write. The zero value is ready for concurrent use.
type Group struct{ writes atomic.Uint64 }

// Wrap shares the GETs of next that have the same target, query, headers, RequireAuth and retry policy.
// Doers from separate calls of Wrap share no requests, but a write through one separates the reads of all.
// It belongs below the auth stage, where the client puts it.
func (g *Group) Wrap(next rest.Doer) rest.Doer {
	return &stage{group: g, next: next, flights: map[string]*flight{}}
}

// Separate tells of a write that did not pass through the group: later reads do not join earlier ones.
func (g *Group) Separate() { g.writes.Add(1) }

var errExited = errors.New("the shared request called runtime.Goexit")

type stage struct {
	group *Group
	next  rest.Doer

	// mu makes joining, leaving and retiring atomic, so that nobody joins a cancelled or finished flight.
	mu      sync.Mutex
	flights map[string]*flight
	shared  singleflight.Group
}

// flight is one request and those who wait for it.
type flight struct {
	key    string
	state  *call.State
	cancel context.CancelCauseFunc
	exited chan struct{} // closed if the request called runtime.Goexit, of which singleflight says nothing

	// Guarded by the stage's mutex.
	joined, waiting int
	pause           *pause
	paused          chan struct{} // closed when pause changes
	claimed         bool          // a caller has the job of caching the reply

	// Set before singleflight delivers.
	outcome
	panicked any
}

type outcome struct {
	resp *rest.Response
	err  error
}

// pause is a wait between two tries.
type pause struct {
	last  outcome
	until time.Time
}

func (s *stage) Do(ctx context.Context, req *rest.Request) (*rest.Response, error) {
	if req.IsWrite() {
		s.group.Separate()
		defer s.group.Separate()
	}
	if !call.IsShareable(req) {
		return s.next.Do(ctx, req)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	caller := call.From(ctx)
	f, landed := s.join(ctx, req, flightKey(req, s.group.writes.Load(), caller.Generation))
	result, complete := s.await(ctx, f, landed)

	shared, stores := s.leave(ctx, f, complete)
	caller.AddTries(f.state.Tries())
	caller.AddQueued(f.state.Queued())
	caller.CachedByOther = !stores
	if complete && f.panicked != nil {
		panic(f.panicked)
	}
	if result.resp != nil && (shared || !complete) {
		result.resp = result.resp.Clone()
		result.resp.Shared = shared
	}
	return result.resp, result.err
}

func (s *stage) join(ctx context.Context, req *rest.Request, key string) (*flight, <-chan singleflight.Result) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.flights[key]
	if f == nil {
		f = &flight{key: key, exited: make(chan struct{})}
		var detached context.Context
		detached, f.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
		f.state = call.From(ctx).Aside(detached)
		f.state.OnWait = func(resp *rest.Response, err error, d time.Duration) {
			s.announce(f, &pause{outcome{resp, err}, time.Now().Add(d)})
		}
		s.flights[key] = f
	}
	f.joined++
	f.waiting++
	return f, s.shared.DoChan(key, func() (any, error) {
		s.fly(f, req)
		return nil, nil
	})
}

func (s *stage) fly(f *flight, req *rest.Request) {
	growStack(0)
	returned := false
	defer func() {
		// A panic under DoChan would end the process, whatever the callers recover.
		f.panicked = recover()
		s.mu.Lock()
		s.retire(f)
		s.mu.Unlock()
		if !returned && f.panicked == nil {
			close(f.exited)
		}
	}()
	f.resp, f.err = s.next.Do(f.state, req)
	returned = true
}

// await reports complete if the outcome is the flight's final one.
func (s *stage) await(ctx context.Context, f *flight, landed <-chan singleflight.Result) (result outcome, complete bool) {
	deadline, hasDeadline := ctx.Deadline()
	for {
		var paused <-chan struct{}
		if hasDeadline {
			var current *pause
			if current, paused = s.watch(f); current != nil && !current.until.Before(deadline) {
				return current.last, false
			}
		}
		select {
		case <-landed:
			return f.outcome, true
		case <-f.exited:
			return outcome{err: errExited}, false
		case <-ctx.Done():
			return outcome{err: ctx.Err()}, false
		case <-paused:
		}
	}
}

func (s *stage) watch(f *flight) (*pause, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f.paused == nil {
		f.paused = make(chan struct{})
	}
	return f.pause, f.paused
}

func (s *stage) announce(f *flight, p *pause) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f.pause = p
	if f.paused != nil {
		close(f.paused)
		f.paused = nil
	}
}

// leave reports whether others joined too, and whether this caller is the one to cache the reply.
func (s *stage) leave(ctx context.Context, f *flight, complete bool) (shared, stores bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f.waiting--; f.waiting == 0 {
		s.retire(f)
		f.cancel(ctx.Err())
	}
	stores = complete && !f.claimed
	f.claimed = f.claimed || complete
	return f.joined > 1, stores
}

func (s *stage) retire(f *flight) {
	if s.flights[f.key] == f {
		delete(s.flights, f.key)
		s.shared.Forget(f.key)
	}
}

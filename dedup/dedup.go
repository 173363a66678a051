// Package dedup holds the stage that lets identical GETs in flight share one request, and the one that merges reads of single items.
//
// Turn them on with the bootstrapper's WithRequestDeduplication and WithGetMerging.
package dedup

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/rest"
)

// Stage shares the GETs that have the same target, query, headers, RequireAuth and retry policy, and
// began at the same count of writes. It is for the client's own chain.
func Stage(writes *atomic.Uint64) pipeline.Stage {
	return func(next pipeline.Handler) pipeline.Handler {
		return (&stage{writes: writes, next: next, flights: map[string]*flight{}}).handle
	}
}

type stage struct {
	writes *atomic.Uint64
	next   pipeline.Handler

	// mu makes joining, leaving and retiring atomic, so that nobody joins a cancelled or finished flight.
	mu      sync.Mutex
	flights map[string]*flight
	shared  singleflight.Group
}

// flight is one request and those who wait for it.
type flight struct {
	stage  *stage
	key    string
	ctx    context.Context // outlives any one caller
	call   pipeline.Call
	tally  pipeline.Tally
	cancel context.CancelCauseFunc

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
	resp    *rest.Response
	err     error
	private bool
}

// pause is a wait between two tries.
type pause struct {
	last  outcome
	until time.Time
}

func (s *stage) handle(ctx context.Context, call pipeline.Call) (pipeline.Reply, error) {
	if !pipeline.IsShareable(call.Request) {
		return s.next(ctx, call)
	}
	if err := ctx.Err(); err != nil {
		return pipeline.Reply{}, err
	}
	f, first, landed := s.join(ctx, call, flightKey(call.Request, s.writes.Load(), call.Generation))
	result, complete := s.await(ctx, f, landed)

	shared, stores := s.leave(ctx, f, complete)
	totals := f.tally.Now()
	call.Tally.Add(totals.Tries, totals.Queued)
	if complete && f.panicked != nil {
		panic(f.panicked)
	}
	if result.private && !first {
		return s.next(ctx, call) // the reply is for the user whom the first caller's context named
	}
	if shared = shared && !result.private; result.resp != nil && (shared || !complete) {
		result.resp = result.resp.Clone()
		result.resp.Shared = shared
	}
	return pipeline.Reply{Response: result.resp, Borrowed: !stores, Private: result.private}, result.err
}

func (s *stage) join(ctx context.Context, call pipeline.Call, key string) (f *flight, first bool, landed <-chan singleflight.Result) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f = s.flights[key]
	if f == nil {
		f = &flight{stage: s, key: key, call: call}
		f.ctx, f.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
		f.call.Tally, f.call.Waiter = &f.tally, f
		s.flights[key] = f
	}
	f.joined++
	f.waiting++
	return f, f.joined == 1, s.shared.DoChan(key, func() (any, error) {
		s.fly(f)
		return nil, nil
	})
}

func (s *stage) fly(f *flight) {
	returned := false
	defer func() {
		// A panic under DoChan would end the process, whatever the callers recover.
		f.panicked = recover()
		s.mu.Lock()
		s.retire(f)
		s.mu.Unlock()
		if !returned && f.panicked == nil {
			f.cancel(errors.New("the shared request called runtime.Goexit")) // of which singleflight says nothing
		}
	}()
	got, err := s.next(f.ctx, f.call)
	f.outcome, returned = outcome{got.Response, err, got.Private}, true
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
		case <-f.ctx.Done():
			return outcome{err: context.Cause(f.ctx)}, false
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

// OnWait tells those with a deadline of a pause between tries.
func (f *flight) OnWait(resp *rest.Response, err error, d time.Duration) {
	if resp != nil {
		resp = resp.Clone() // the request may yet end with it, and stages write to it
	}
	f.stage.mu.Lock()
	defer f.stage.mu.Unlock()
	f.pause = &pause{outcome{resp: resp, err: err}, time.Now().Add(d)}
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

package rediscache

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

var errClosed = errors.New("the Redis store is closed")

// probeScope belongs to no site. Invalidating it shows that Redis takes writes again.
const probeScope = "probe"

// guard keeps callers from waiting for a Redis that is failing. Unlike a circuit breaker, it tests
// Redis in the background rather than with a call, and delivers the invalidations that were missed.
type guard struct {
	timeout, cooldown time.Duration
	deliver           func(ctx context.Context, scopes []string) error
	closed            chan struct{}
	recovery          sync.WaitGroup

	mu         sync.Mutex
	refusal    error // why Redis is not being asked, or nil
	owed       map[string]struct{}
	recovering bool
}

func newGuard(timeout, cooldown time.Duration, deliver func(context.Context, []string) error) *guard {
	return &guard{timeout: timeout, cooldown: cooldown, deliver: deliver, closed: make(chan struct{}), owed: map[string]struct{}{}}
}

// do runs op unless Redis is failing. After an error op may still be running.
func (g *guard) do(ctx context.Context, op func(context.Context) error) error {
	g.mu.Lock()
	refusal := g.refusal
	g.mu.Unlock()
	if refusal != nil {
		return refusal
	}
	outcome := make(chan error, 1)
	// The verdict is reached even if the caller leaves, or short deadlines would hide a stall for ever.
	g.start(ctx, op, func(err error) {
		if err != nil && !redis.IsOOMError(err) { // a full Redis still serves what it has
			g.fail(err, nil)
		}
		outcome <- err
	})
	select {
	case err := <-outcome:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// start calls finish once, with op's error or at the timeout. A context cannot do that: go-redis
// ignores deadlines by default. op is left to end by itself, so a slow first connection is not wasted.
func (g *guard) start(ctx context.Context, op func(context.Context) error, finish func(error)) {
	late := time.AfterFunc(g.timeout, func() { finish(fmt.Errorf("no answer from Redis within %v", g.timeout)) })
	go func() {
		if err := op(context.WithoutCancel(ctx)); late.Stop() {
			finish(err)
		}
	}()
}

func (g *guard) invalidate(ctx context.Context, scopes []string) error {
	scopes = slices.Clone(scopes) // the command can outlive this call
	err := g.do(ctx, func(ctx context.Context) error { return g.deliver(ctx, scopes) })
	switch {
	case err == nil:
	case ctx.Err() != nil:
		g.fail(nil, scopes)
	default:
		g.fail(err, scopes)
	}
	return err
}

// fail notes scopes that Redis may not have heard of, and stops asking it unless cause is nil.
func (g *guard) fail(cause error, scopes []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, scope := range scopes {
		g.owed[scope] = struct{}{}
	}
	if g.refusal == nil && cause != nil {
		g.refusal = fmt.Errorf("bypassing Redis until it recovers: %w", cause)
	}
	if !g.recovering && !errors.Is(g.refusal, errClosed) {
		g.recovering = true
		g.recovery.Go(g.awaitRecovery)
	}
}

func (g *guard) awaitRecovery() {
	for {
		select {
		case <-g.closed:
			return
		case <-time.After(g.cooldown):
		}
		err := g.settle()
		if errors.Is(err, redis.ErrClosed) || err == nil && g.resume() {
			return
		}
	}
}

// settle sends the invalidations that are owed, and keeps them if that fails.
func (g *guard) settle() error {
	g.mu.Lock()
	scopes := slices.Collect(maps.Keys(g.owed))
	clear(g.owed)
	g.mu.Unlock()

	sent, outcome := slices.Concat(scopes, []string{probeScope}), make(chan error, 1)
	g.start(context.Background(), func(ctx context.Context) error { return g.deliver(ctx, sent) }, func(err error) { outcome <- err })
	err := <-outcome
	if err != nil {
		g.fail(err, scopes)
	}
	return err
}

// resume lets calls ask Redis again, and reports whether nothing more is owed.
func (g *guard) resume() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !errors.Is(g.refusal, errClosed) {
		g.refusal = nil
	}
	g.recovering = len(g.owed) > 0
	return !g.recovering
}

func (g *guard) close() error {
	g.mu.Lock()
	if !errors.Is(g.refusal, errClosed) {
		g.refusal = errClosed
		close(g.closed)
	}
	g.mu.Unlock()
	g.recovery.Wait()

	g.mu.Lock()
	settled := len(g.owed) == 0
	g.mu.Unlock()
	if settled {
		return nil
	}
	return g.settle()
}

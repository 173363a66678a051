package soak

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"

	"github.com/wordpress/wordpress/middleware"
	"github.com/wordpress/wordpress/rest"
)

var (
	limitReached  = newEvent("try that filled the limit")
	retried       = newEvent("retry")
	tryTimedOut   = newEvent("try ended by a timeout")
	queued        = newEvent("call that queued")
	shared        = newEvent("reply shared with another call")
	cacheHit      = newEvent("cache hit")
	cacheStale    = newEvent("stale reply from the cache")
	circuitOpen   = newEvent("call refused by the circuit breaker")
	loginFailed   = newEvent("failed login")
	replayed      = newEvent("create replayed with a new token")
	cancelledIdle = newEvent("call cancelled before any try")
	cancelledBusy = newEvent("call cancelled during or between tries")
)

// hooks counts tries in flight at the client. The proxy cannot: it learns
// of a cancelled request only after the next one has rightly taken its slot.
func hooks(found *findings) middleware.Hooks {
	var inFlight atomic.Int64
	return middleware.Hooks{
		BeforeTry: func(ctx context.Context, try middleware.Try) context.Context {
			// The last of these to be admitted found the others holding slots, and that was after this call began.
			n := int(inFlight.Add(1))
			limit := ctx.Value(eraKey{}).(*era).highestLimitSince()
			if n > limit {
				found.add(checkLimit, "%s %s made %d tries in flight, under a limit of at most %d", try.Method, try.URL, n, limit)
			}
			limitReached.noteIf(n == limit)
			return ctx
		},
		AfterTry: func(_ context.Context, _ middleware.Try, result middleware.TryResult) {
			inFlight.Add(-1)
			tryTimedOut.noteIf(errors.Is(result.Err, context.DeadlineExceeded))
		},
		OnRetry: func(context.Context, middleware.Try, middleware.Retry) { retried.note() },
		AfterCall: func(_ context.Context, call middleware.Call, result middleware.CallResult) {
			queued.noteIf(result.QueueWait > 0)
			shared.noteIf(result.Shared)
			cacheHit.noteIf(result.Cache == middleware.CacheHit)
			cacheStale.noteIf(result.Cache == middleware.CacheStale)
			circuitOpen.noteIf(errors.Is(result.Err, rest.ErrCircuitOpen))
			loginFailed.noteIf(call.Route == loginRoute && result.Err != nil)
			replayed.noteIf(result.StatusCode == http.StatusCreated && result.Attempts == 2)
			cancelled := errors.Is(result.Err, context.Canceled)
			cancelledIdle.noteIf(cancelled && result.Attempts == 0)
			cancelledBusy.noteIf(cancelled && result.Attempts > 0)
		},
	}
}

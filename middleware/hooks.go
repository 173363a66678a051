package middleware

import (
	"context"
	"time"

	"github.com/wordpress/wordpress/rest"
)

// Hooks observe a client's calls, logins included. Any field may be nil. They run concurrently and
// are told no secrets: no headers, queries or bodies. The hooks for tries and retries run while the
// call holds its slot, so they must not call the client.
type Hooks struct {
	// BeforeCall may return a derived context, which the call and its other hooks then use.
	BeforeCall func(context.Context, Call) context.Context
	AfterCall  func(context.Context, Call, CallResult)
	// BeforeTry may return a derived context, which the HTTP request and AfterTry then use.
	// A shared request is reported once, in the context of the caller who began it.
	BeforeTry func(context.Context, Try) context.Context
	AfterTry  func(context.Context, Try, TryResult)
	// OnRetry is told of the try that failed, before the wait.
	OnRetry func(context.Context, Try, Retry)
	// OnWarning is told of each fault in a reply that was worked around. Most are found after AfterCall.
	OnWarning func(context.Context, Call, rest.Warning)
}

// Call identifies a call.
type Call struct {
	Site   string
	Method string
	// Route is the request's route, or its URL without the query.
	Route string
	// Template is Route without what varies, such as "/wp/v2/posts/{id}". It suits metric labels.
	Template string
}

// CallResult is how a call ended.
type CallResult struct {
	// StatusCode is 0 if there was no response.
	StatusCode int
	// Err is the call's error or, for a response that is a failure, its [*rest.Error].
	Err error
	// Code is WordPress's error code, if it sent one.
	Code     string
	Attempts int
	Duration time.Duration
	// QueueWait is the part of Duration spent waiting for the concurrency and rate limits.
	QueueWait time.Duration
	Cache     CacheResult
	// Shared reports that one request answered this caller and others.
	Shared bool
}

// CacheResult is what the cache did for a call.
type CacheResult string

// The results of a cache.
const (
	CacheBypass      CacheResult = "bypass" // there is no cache, or the call is not one that it serves
	CacheMiss        CacheResult = "miss"
	CacheHit         CacheResult = "hit"
	CacheRevalidated CacheResult = "revalidated" // the site confirmed an expired entry by its ETag
	CacheStale       CacheResult = "stale"
)

// Try identifies one HTTP request.
type Try struct {
	// Method is the intended method, even when the request travels as a POST.
	Method string
	// URL has no query.
	URL string
	// Number is 1 for a call's first try, and goes on across redirects and a re-login.
	Number int
}

// TryResult is how a try ended: with a status, or with an error.
type TryResult struct {
	StatusCode int
	Err        error
	Duration   time.Duration
}

// Retry is a decision to try again.
type Retry struct {
	// Last is the outcome that led to it.
	Last TryResult
	Wait time.Duration
}

// JoinHooks combines hooks into one set. They begin in order and end in reverse,
// and each must return a context derived from the one it was given.
func JoinHooks(all ...Hooks) Hooks {
	var joined Hooks
	for _, h := range all {
		joined.BeforeCall = thread(joined.BeforeCall, h.BeforeCall)
		joined.AfterCall = both(h.AfterCall, joined.AfterCall)
		joined.BeforeTry = thread(joined.BeforeTry, h.BeforeTry)
		joined.AfterTry = both(h.AfterTry, joined.AfterTry)
		joined.OnRetry = both(joined.OnRetry, h.OnRetry)
		joined.OnWarning = both(joined.OnWarning, h.OnWarning)
	}
	return joined
}

// thread passes the context through both functions, and takes nil for no change.
func thread[E any](first, second func(context.Context, E) context.Context) func(context.Context, E) context.Context {
	if second == nil {
		return first
	}
	return func(ctx context.Context, event E) context.Context {
		if first != nil {
			ctx = first(ctx, event)
		}
		if derived := second(ctx, event); derived != nil {
			return derived
		}
		return ctx
	}
}

func both[A, B any](first, second func(context.Context, A, B)) func(context.Context, A, B) {
	switch {
	case first == nil:
		return second
	case second == nil:
		return first
	}
	return func(ctx context.Context, a A, b B) {
		first(ctx, a, b)
		second(ctx, a, b)
	}
}

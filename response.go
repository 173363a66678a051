package wordpress

import (
	"context"
	"errors"
	"time"

	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/middleware"
	"github.com/wordpress/wordpress/rest"
)

type (
	// Response is a complete reply.
	Response = rest.Response
	// Error is a response that is a failure.
	Error = rest.Error
)

// note puts what is known of a call on its response, or on its error if there is one.
func (c *configuration) note(call pipeline.Call, resp *rest.Response, err error) error {
	totals := call.Tally.Now()
	if err != nil && (totals.Uncertain || totals.Written && call.Request.IsWrite()) {
		return reply.Doubt(err)
	} else if err != nil {
		return err
	}
	notes := reply.NotesOf(resp)
	if notes.Method == "" {
		notes.Method, notes.Route = nameOf(call.Request)
		notes.Site, notes.Write, notes.Strict = c.site.String(), call.Request.IsWrite(), c.settings.strict
	}
	resp.Attempts, notes.Uncertain = totals.Tries, notes.Uncertain || totals.Uncertain
	return nil
}

// conclude gives a call its response or its [*rest.CallError], and tells the hooks.
func (c *configuration) conclude(ctx context.Context, event middleware.Call, call pipeline.Call, took time.Duration, resp *rest.Response, err error) (*rest.Response, error) {
	if resp == nil && err == nil {
		err = errors.New("a middleware returned neither a response nor an error")
	}
	totals := call.Tally.Now()
	if err = c.note(call, resp, err); err != nil {
		resp, err = nil, &rest.CallError{Method: event.Method, Route: event.Route, Attempts: totals.Tries, Duration: took, Err: err}
	} else {
		resp.Duration = took
		if hook := c.hooks.OnWarning; hook != nil {
			reply.NotesOf(resp).OnWarning = func(path, message string) { hook(ctx, event, rest.Warning{Path: path, Message: message}) }
		}
	}
	if c.hooks.AfterCall != nil {
		c.hooks.AfterCall(ctx, event, resultOf(totals, resp, err, took))
	}
	return resp, err
}

func resultOf(totals pipeline.Totals, resp *rest.Response, err error, took time.Duration) middleware.CallResult {
	result := middleware.CallResult{Err: err, Attempts: totals.Tries, Duration: took, QueueWait: totals.Queued, Cache: middleware.CacheBypass}
	if totals.CacheMiss {
		result.Cache = middleware.CacheMiss
	}
	if resp == nil {
		return result
	}
	result.StatusCode, result.Shared, result.Err = resp.StatusCode, resp.Shared, resp.Err()
	if refusal, ok := errors.AsType[*rest.Error](result.Err); ok {
		result.Code = refusal.Code
	}
	switch {
	case resp.Stale:
		result.Cache = middleware.CacheStale
	case resp.FromCache && totals.CacheMiss:
		result.Cache = middleware.CacheRevalidated
	case resp.FromCache:
		result.Cache = middleware.CacheHit
	}
	return result
}

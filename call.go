package wordpress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/wordpress/wordpress/internal/call"
	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/internal/route"
	"github.com/wordpress/wordpress/middleware"
	"github.com/wordpress/wordpress/rest"
)

var (
	errNilRequest = errors.New("the request is nil")
	errNoOutcome  = errors.New("a middleware returned neither a response nor an error")
)

// run is the outermost stage: it times a call, bounds it, and reports it to the hooks.
func (c *configuration) run(ctx context.Context, req *rest.Request, chain rest.Doer) (*rest.Response, error) {
	began := time.Now()
	method, target := nameOf(req)
	var event middleware.Call
	if c.observed {
		event = middleware.Call{Site: c.site.String(), Method: method, Route: target, Template: route.Template(req)}
		if c.hooks.BeforeCall != nil {
			ctx = c.hooks.BeforeCall(ctx, event)
		}
	}
	bounded := ctx
	if c.settings.timeout > 0 {
		var cancel context.CancelFunc
		bounded, cancel = context.WithTimeout(ctx, c.settings.timeout)
		defer cancel()
	}
	state := call.New(bounded, c.life)

	resp, err := chain.Do(state, req)
	if resp == nil && err == nil {
		err = errNoOutcome
	}
	if err != nil {
		resp, err = nil, &rest.CallError{
			Method: method, Route: target, Attempts: state.Tries(), Duration: time.Since(began),
			Err: markUncertain(state, c.explain(ctx, bounded, err)),
		}
	} else {
		if resp.Call.Method == "" {
			c.describe(resp, req) // a middleware made it up
		}
		resp.Attempts, resp.Duration, resp.Call.Uncertain = state.Tries(), time.Since(began), resp.Call.Uncertain || state.Uncertain()
		if hook := c.hooks.OnWarning; hook != nil {
			ctx, event := ctx, event // only calls with this hook pay for the closure
			resp.Call.OnWarning = func(w rest.Warning) { hook(ctx, event, w) }
		}
	}
	if c.hooks.AfterCall != nil {
		c.hooks.AfterCall(ctx, event, resultOf(state, resp, err, time.Since(began)))
	}
	return resp, err
}

// explain names what ended a call when the context's error alone would not.
func (c *configuration) explain(given, bounded context.Context, err error) error {
	switch cause := context.Cause(given); {
	case cause != nil && errors.Is(err, given.Err()) && !errors.Is(err, cause):
		return fmt.Errorf("%w: %w", err, cause)
	case cause == nil && bounded.Err() != nil && errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("the call's timeout of %v passed (see WithTimeout): %w", c.settings.timeout, err)
	}
	return err
}

func markUncertain(state *call.State, err error) error {
	if state.Uncertain() && !errors.Is(err, rest.ErrOutcomeUnknown) {
		return fmt.Errorf("%w; %w", err, rest.ErrOutcomeUnknown)
	}
	return err
}

func nameOf(req *rest.Request) (method, target string) {
	return strings.ToUpper(cmp.Or(req.Method, http.MethodGet)), redact.URL(cmp.Or(req.URL, req.Route, "/"))
}

func (c *configuration) describe(resp *rest.Response, req *rest.Request) {
	resp.Call = rest.Call{Site: c.site.String(), Write: req.IsWrite(), Strict: c.settings.strict}
	resp.Call.Method, resp.Call.Route = nameOf(req)
}

func resultOf(state *call.State, resp *rest.Response, err error, took time.Duration) middleware.CallResult {
	result := middleware.CallResult{Err: err, Attempts: state.Tries(), Duration: took, QueueWait: state.Queued(), Cache: middleware.CacheBypass}
	if state.CacheMiss() {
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
	case resp.FromCache && state.CacheMiss():
		result.Cache = middleware.CacheRevalidated
	case resp.FromCache:
		result.Cache = middleware.CacheHit
	}
	return result
}

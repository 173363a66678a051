package wordpress

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/middleware"
	"github.com/wordpress/wordpress/rest"
)

// Request describes one call.
type Request = rest.Request

var errNilRequest = errors.New("the request is nil")

// Raw sends req through the whole chain. Any status is a response: see [rest.Response.Err]
// and [rest.Response.Decode]. An error means that there is no response, and is a [*rest.CallError].
func (c *WordpressClient) Raw(ctx context.Context, req Request, opts ...rest.Option) (*Response, error) {
	if len(opts) > 0 {
		return c.Do(ctx, req.With(opts...))
	}
	return c.Do(ctx, &req)
}

// Do is [WordpressClient.Raw] in the form that makes the client a [rest.Doer].
func (c *WordpressClient) Do(ctx context.Context, req *rest.Request) (*rest.Response, error) {
	if req == nil {
		return nil, &rest.CallError{Err: errNilRequest}
	}
	config := c.config.Load()
	resp, err := config.run(ctx, pipeline.Call{Request: req}, config.calls)
	if req.Capture != nil {
		*req.Capture = resp
	}
	return resp, err
}

// run times a call and bounds it.
func (c *configuration) run(ctx context.Context, call pipeline.Call, handle pipeline.Handler) (*rest.Response, error) {
	began := time.Now()
	var event middleware.Call
	event.Method, event.Route = pipeline.NameOf(call.Request)
	if c.observed {
		event.Site, event.Template = c.site.String(), routeTemplate(call.Request)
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
	call.Life, call.Tally = c.life, new(pipeline.Tally)
	got, err := handle(bounded, call)
	if err != nil {
		err = c.explain(ctx, bounded, err)
	}
	return c.conclude(ctx, event, call, time.Since(began), got.Response, err)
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

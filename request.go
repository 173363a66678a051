package wordpress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/sitepin"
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

// userOf is the key under which a job is held to a client's credentials.
type userOf struct{ client *WordpressClient }

var errUserChanged = fmt.Errorf("%w: it was given other credentials, which may see other items", rest.ErrSiteChanged)

// Do is [WordpressClient.Raw] in the form that makes the client a [rest.Doer].
func (c *WordpressClient) Do(ctx context.Context, req *rest.Request) (*rest.Response, error) {
	if req == nil {
		return nil, &rest.CallError{Err: errNilRequest}
	}
	config := c.config.Load()
	resp, err := config.run(ctx, pipeline.Call{Request: req}, func(ctx context.Context, call pipeline.Call) (pipeline.Reply, error) {
		switch {
		case c.life.Err() != nil && req.Value(reply.TidyKey{}) == nil:
			return pipeline.Reply{}, rest.ErrClosed
		case ctx.Err() != nil:
			return pipeline.Reply{}, ctx.Err()
		case !sitepin.Allows(ctx, c, config.identity):
			return pipeline.Reply{}, rest.ErrSiteChanged
		case req.Auth == nil && !req.Anonymous && !sitepin.Allows(ctx, userOf{c}, config.user):
			return pipeline.Reply{}, errUserChanged
		}
		return config.calls(ctx, call)
	})
	if req.Capture != nil {
		*req.Capture = resp
	}
	return resp, err
}

// run times a call and bounds it.
func (c *configuration) run(ctx context.Context, call pipeline.Call, handle pipeline.Handler) (*rest.Response, error) {
	began := time.Now()
	var event middleware.Call
	event.Method, event.Route = nameOf(call.Request)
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

func nameOf(req *rest.Request) (method, target string) {
	return strings.ToUpper(cmp.Or(req.Method, http.MethodGet)), redact.URL(cmp.Or(req.URL, req.Route, "/"))
}

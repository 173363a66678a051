package wordpress

import (
	"context"

	"github.com/wordpress/wordpress/rest"
)

type (
	// Request describes one call.
	Request = rest.Request
	// Response is a complete reply.
	Response = rest.Response
	// Error is a response that is a failure.
	Error = rest.Error
)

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
	resp, err := config.run(ctx, req, config.calls)
	if req.Capture != nil {
		*req.Capture = resp
	}
	return resp, err
}

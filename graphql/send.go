package graphql

import (
	"context"
	"errors"
	"maps"
	"net/http"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// maxQueryString leaves room for the path within the 8 KB request line that Apache and nginx allow.
const maxQueryString = 7000

var errURLTooLong = errors.New("the operation does not fit in a URL")

func (c *call) post(ctx context.Context, msg message) (*answer, error) {
	got, err := c.exchange(ctx, c.postRequest(msg, msg.write))
	if err != nil {
		return nil, err
	}
	return got.single()
}

func (c *call) postRequest(body any, write bool) *rest.Request {
	req := c.template.With(service.Once())
	req.Method, req.Body, req.ReadOnly = http.MethodPost, body, !write
	return req
}

func (c *call) get(ctx context.Context, msg message) (*answer, error) {
	req := c.template.Clone()
	req.Method = http.MethodGet
	maps.Copy(req.Query, msg.params())
	if len(req.Query.Encode()) > maxQueryString {
		return nil, errURLTooLong
	}
	got, err := c.exchange(ctx, req)
	if err != nil {
		return nil, err
	}
	if status := got.resp.StatusCode; status == http.StatusRequestURITooLong || status == http.StatusRequestHeaderFieldsTooLarge {
		return nil, errURLTooLong
	}
	return got.single()
}

func (c *call) getOrPost(ctx context.Context, msg message) (*answer, error) {
	got, err := c.get(ctx, msg)
	if errors.Is(err, errURLTooLong) {
		return c.post(ctx, msg)
	}
	return got, err
}

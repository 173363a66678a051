package editor

import (
	"context"
	"fmt"
	"strings"

	"github.com/wordpress/wordpress/rest"
)

// namespacedPath appends a block or icon name. As in block markup, a bare name belongs to core.
func namespacedPath(route, name string) (string, error) {
	namespace, local, found := strings.Cut(name, "/")
	if !found {
		namespace, local = "core", name
	}
	return rest.Path(route, namespace, local)
}

// write sends the input in, whose Extra is extra. It refuses an id there or in the query, which WordPress prefers to the route's.
func write[T any](ctx context.Context, client rest.Doer, method, route string, in any, extra map[string]any, opts []rest.Option) (*T, error) {
	req := (&rest.Request{Method: method, Route: route, Body: in}).With(opts...)
	if extra["id"] != nil || req.Query.Has("id") {
		return nil, fmt.Errorf("wordpress: %s: the input has an id, which WordPress would edit instead; leave the id out", req)
	}
	return rest.Send[T](ctx, client, *req)
}

// detectShadow serves routes that old versions lack, and whose paths a greedier route answers instead.
// It turns the replies that answeredByOther recognises into [rest.ErrNoRoute].
func detectShadow(client rest.Doer, answeredByOther func(*rest.Response) bool) rest.Doer {
	return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		resp, err := client.Do(ctx, req)
		if err == nil && answeredByOther(resp) {
			return nil, fmt.Errorf("wordpress: %s: this version of WordPress is too old: %w", req, rest.ErrNoRoute)
		}
		return resp, err
	})
}

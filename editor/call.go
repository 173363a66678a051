package editor

import (
	"context"
	"fmt"
	"strings"

	"github.com/wordpress/wordpress/internal/phpform"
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

// write sends an input that must not name an id.
func write[T any](ctx context.Context, client rest.Doer, method, route string, in any, opts []rest.Option) (*T, error) {
	req := (&rest.Request{Method: method, Route: route, Body: in}).With(opts...)
	if err := phpform.CheckID("", req.Query, in); err != nil {
		return nil, fmt.Errorf("wordpress: %s: %w", req, err)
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

package wordpress

import (
	"context"

	"github.com/wordpress/wordpress/permalink"
	"github.com/wordpress/wordpress/rest"
)

// Resolve says what a path or URL of the site shows to a visitor, and where it has moved.
// One that shows nothing is [rest.ErrNotFound].
//
// The address may come from a visitor: no request leaves the site, and no draft is revealed without [permalink.Previews].
func (c *WordpressClient) Resolve(ctx context.Context, pathOrURL string, opts ...rest.Option) (*permalink.Target, error) {
	return permalink.Resolve(ctx, c, pathOrURL, opts...)
}

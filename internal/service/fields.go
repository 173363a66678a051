package service

import (
	"context"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/rest"
)

// WholeFields returns a client that asks for the whole field wherever a request names a part of one.
// Some routes do not understand nested names: asked for content.rendered, they leave content out.
func WholeFields(client rest.Doer) rest.Doer {
	return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		names := phpform.Names(req.Query, "_fields")
		if !strings.Contains(strings.Join(names, ""), ".") {
			return client.Do(ctx, req)
		}
		for i, name := range names {
			names[i], _, _ = strings.Cut(name, ".")
		}
		return client.Do(ctx, req.With(rest.Param("_fields"), rest.Fields(names...)))
	})
}

// RequireFields returns opts such that the reply holds the named fields, even if opts limit it to others.
func RequireFields(opts []rest.Option, names ...string) []rest.Option {
	if len(phpform.Names(new(rest.Request).With(opts...).Query, "_fields")) == 0 {
		return opts
	}
	return append(slices.Clip(opts), rest.Fields(names...))
}

// Lookup returns opts for a read that a call makes for its own use: fresh, limited
// to the named fields, and hidden from the caller's Capture and OnProgress.
func Lookup(opts []rest.Option, names ...string) []rest.Option {
	return append(slices.Clip(opts), rest.Param("_embed"), rest.Param("_fields"), rest.Fields(names...),
		rest.NoCache(), rest.Capture(nil), rest.OnProgress(nil))
}

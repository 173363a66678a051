package service

import (
	"context"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/rest"
)

// WholeFields returns a client that asks for the whole field wherever a request names a part of one.
// Some routes do not understand nested names: asked for content.rendered, they leave content out.
func WholeFields(client rest.Doer) rest.Doer {
	return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		names := asked(req)
		if !strings.Contains(names, ".") {
			return client.Do(ctx, req)
		}
		var whole []string
		for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == ',' || r == ' ' }) {
			field, _, _ := strings.Cut(name, ".")
			whole = append(whole, field)
		}
		return client.Do(ctx, req.With(rest.Param("_fields"), rest.Fields(whole...)))
	})
}

// RequireFields returns opts such that the reply holds the named fields, even if opts limit it to others.
func RequireFields(opts []rest.Option, names ...string) []rest.Option {
	if asked(new(rest.Request).With(opts...)) == "" {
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

func asked(req *rest.Request) string {
	return strings.Join(slices.Concat(req.Query["_fields"], req.Query["_fields[]"]), ",")
}

package service

import (
	"context"
	"time"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// Tidying returns the context and options for taking back what a call has created. That
// goes on for a short while after the call was cancelled or its client closed.
func Tidying(ctx context.Context, opts []rest.Option, fields ...string) (context.Context, []rest.Option, context.CancelFunc) {
	const timeout = 10 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	return ctx, append(Lookup(opts, fields...), rest.Value(reply.TidyKey{}, true)), cancel
}

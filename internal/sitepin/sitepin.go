// Package sitepin keeps a job of many calls at one site, and with one user, while its client is reconfigured.
package sitepin

import (
	"context"
	"sync"
)

type key struct{}

type pin struct {
	mu    sync.Mutex
	first map[any]any // by client, because middleware may pass the context to another one
}

// Hold returns a context whose calls must all be made as the first of them was.
// A context that is already held stays as it is.
func Hold(ctx context.Context) context.Context {
	if ctx.Value(key{}) != nil {
		return ctx
	}
	return context.WithValue(ctx, key{}, &pin{first: map[any]any{}})
}

// Allows reports whether client may make a call under ctx as identity.
func Allows[I comparable](ctx context.Context, client any, identity I) bool {
	p, held := ctx.Value(key{}).(*pin)
	if !held {
		return true
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	first, known := p.first[client]
	if !known {
		p.first[client] = identity
	}
	return !known || first == identity
}

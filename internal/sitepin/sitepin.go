// Package sitepin keeps a job of many calls at one site while its client is reconfigured.
package sitepin

import (
	"context"
	"sync"
)

type key struct{}

type pin struct {
	mu    sync.Mutex
	sites map[any]string // by client, because middleware may pass the context to another one
}

// Hold returns a context whose calls must all go to the site that the first of them went to.
// A context that is already held stays as it is.
func Hold(ctx context.Context) context.Context {
	if ctx.Value(key{}) != nil {
		return ctx
	}
	return context.WithValue(ctx, key{}, &pin{sites: map[any]string{}})
}

// Allows reports whether client may call site under ctx.
func Allows(ctx context.Context, client any, site string) bool {
	p, held := ctx.Value(key{}).(*pin)
	if !held {
		return true
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	first, known := p.sites[client]
	if !known {
		p.sites[client] = site
	}
	return !known || first == site
}

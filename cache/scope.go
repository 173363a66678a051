package cache

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/rest"
)

// Stage is the cache of one site, for the client's own chain. It is safe for concurrent use.
type Stage struct {
	opts Options
	*shelf
}

// shelf is what a Stage shares with the one that it was reconfigured from.
type shelf struct {
	site  string
	store Store
	// whole is invalidated by every write, unless PerResource narrows it to spanning and one resource.
	whole, spanning string
	defaultScopes   []string

	// While missed exceeds repaired, an invalidation is owed and the store is bypassed.
	missed, repaired atomic.Uint64
	repairing        sync.Mutex
	doubt            doubt
	renewing         sync.Map // the keys being fetched in the background
}

// NewStage returns an empty cache, or one over opts.Store, for the site at the given address. opts must be valid.
func NewStage(site string, opts Options) *Stage {
	sum := sha256.Sum256([]byte(site))
	whole := hex.EncodeToString(sum[:16])
	s := &shelf{site: site, store: opts.Store, whole: whole, spanning: whole + ":*"}
	s.defaultScopes = []string{s.whole, s.spanning}
	if s.store == nil {
		s.store = NewMemoryStore(opts.MaxBytes)
	}
	c := &Stage{opts: opts, shelf: s}
	c.opts.RouteTTL = make(map[string]time.Duration, len(opts.RouteTTL))
	for route, ttl := range opts.RouteTTL {
		c.opts.RouteTTL[strings.Trim(route, "/")] = ttl
	}
	return c
}

// Inherit makes a Stage that is not yet in use carry on from previous, if both are for the same site and
// store. Otherwise a Store of the user's is invalidated before its first use, since it may have missed writes.
// previous may be nil.
func (c *Stage) Inherit(previous *Stage) {
	switch {
	case previous != nil && previous.site == c.site && previous.opts.MaxBytes == c.opts.MaxBytes && pipeline.Identical(previous.opts.Store, c.opts.Store):
		c.shelf = previous.shelf
	case c.opts.Store != nil:
		c.missed.Add(1)
	}
}

// Invalidate ends the entries that writes to routes would end, or all the site's if there are no routes.
// After an error the store is bypassed until an invalidation succeeds.
func (c *Stage) Invalidate(ctx context.Context, routes ...string) error {
	scopes := []string{c.spanning}
	for _, route := range routes {
		scopes = append(scopes, c.scopeOf(route))
	}
	if len(routes) == 0 || !c.opts.PerResource {
		scopes = []string{c.whole}
	}
	if err := c.store.Invalidate(context.WithoutCancel(ctx), scopes); err != nil {
		c.missed.Add(1)
		return c.report("invalidate", err)
	}
	return nil
}

// usable reports whether the store has heard of every write, after trying to tell it if not.
func (c *Stage) usable(ctx context.Context) bool {
	if c.missed.Load() == c.repaired.Load() {
		return true
	}
	if !c.repairing.TryLock() {
		return false
	}
	defer c.repairing.Unlock()
	missed := c.missed.Load()
	if err := c.store.Invalidate(ctx, []string{c.whole}); err != nil {
		_ = c.report("invalidate", err)
		return false
	}
	c.repaired.Store(missed)
	return c.missed.Load() == missed
}

func (c *Stage) report(operation string, err error) error {
	err = fmt.Errorf("wordpress: cache: %s: %w", operation, err)
	if c.opts.OnError != nil {
		c.opts.OnError(err)
	}
	return err
}

// scopeOf returns the scope of a route's resource, or that of the whole site if it reaches further.
func (c *Stage) scopeOf(route string) string {
	// WordPress matches routes in any case.
	parts := strings.SplitN(strings.ToLower(strings.Trim(route, "/")), "/", 4)
	if len(parts) < 3 || parts[0] == "wp-abilities" {
		return c.whole
	}
	switch resource := strings.Join(parts[:3], "/"); {
	case resource == "wp/v2/settings", resource == "wp/v2/plugins", resource == "wp/v2/users", resource == "wp/v2/search",
		parts[0] == "oembed", strings.Contains(resource, "%"):
		return c.whole
	default:
		return c.whole + ":" + resource
	}
}

// scopesOf returns the scopes whose invalidation ends the reply to a read.
func (c *Stage) scopesOf(req *rest.Request) []string {
	if !c.opts.PerResource || req.Query.Has("_embed") || req.Query.Has("_embed[]") {
		return c.defaultScopes
	}
	if scope := c.scopeOf(req.Route); scope != c.whole {
		return []string{c.whole, scope}
	}
	return c.defaultScopes
}

package cachestage

import (
	"cmp"
	"strings"
	"time"

	"github.com/wordpress/wordpress/cache"
)

const defaultTTL = time.Minute

// normalized returns a copy with the default TTL and one spelling for routes.
func normalized(o cache.Options) cache.Options {
	o.TTL = cmp.Or(o.TTL, defaultTTL)
	routes := make(map[string]time.Duration, len(o.RouteTTL))
	for route, ttl := range o.RouteTTL {
		routes[strings.Trim(route, "/")] = ttl
	}
	o.RouteTTL = routes
	return o
}

func (c *Cache) ttlOf(route string) time.Duration {
	o := &c.opts
	for route = strings.Trim(route, "/"); len(o.RouteTTL) > 0; route = route[:max(strings.LastIndexByte(route, '/'), 0)] {
		if ttl, set := o.RouteTTL[route]; set {
			return ttl
		}
		if route == "" {
			break
		}
	}
	return o.TTL
}

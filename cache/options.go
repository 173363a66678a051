// Package cache configures how a client answers GETs from earlier replies, and where it keeps them.
//
// Turn it on with the bootstrapper's WithCache. Entries are keyed by a hash of the URL, headers and
// credentials that were sent, so one user never gets another's reply. Every write through the
// client invalidates the site's entries; changes made elsewhere show when the TTL runs out.
package cache

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// Options configures a cache. The zero value keeps replies in memory for a minute.
type Options struct {
	// TTL is how long a reply is served without asking the site. The default is one minute.
	TTL time.Duration
	// RouteTTL replaces TTL for a route, such as "/wp/v2/categories", and those under it.
	// The longest match wins, and zero turns caching off for that route.
	RouteTTL map[string]time.Duration

	// MaxBytes bounds the memory store. The default is 64 MiB.
	MaxBytes int64
	// Store replaces the memory store. Clients can share one.
	Store Store
	// Partition separates this client's entries in a shared Store. When the http.Client adds credentials of
	// its own, their replies are cached and shared only if it is set, as your word that they are one user's.
	Partition string

	// StaleWhileRevalidate is how long past its TTL an entry is still served while it is renewed in the background.
	StaleWhileRevalidate time.Duration
	// StaleIfError is how long past its TTL an entry is served when the site gives no reply,
	// a 5xx, a 408 or a 429. An entry that was invalidated is never served.
	StaleIfError time.Duration

	// PerResource makes a write invalidate only its own resource, such as all under /wp/v2/posts, and the
	// reads that span resources: embeds, search and GraphQL. Side effects elsewhere, such as a
	// category's count, then stay stale until the TTL. Batches, GraphQL, abilities, and writes to
	// settings, plugins and users still invalidate everything.
	PerResource bool

	// OnError, unless nil, is told when the Store fails. The call goes on to the site.
	OnError func(error)
}

// Validate reports every nonsense value by its field's name.
func (o Options) Validate() error {
	var mistakes []error
	refuseNegative := func(name string, d time.Duration) {
		if d < 0 {
			mistakes = append(mistakes, fmt.Errorf("%s is negative: %v", name, d))
		}
	}
	refuseNegative("TTL", o.TTL)
	refuseNegative("StaleWhileRevalidate", o.StaleWhileRevalidate)
	refuseNegative("StaleIfError", o.StaleIfError)
	for _, route := range slices.Sorted(maps.Keys(o.RouteTTL)) {
		refuseNegative(fmt.Sprintf("RouteTTL[%q]", route), o.RouteTTL[route])
	}
	if o.MaxBytes < 0 {
		mistakes = append(mistakes, fmt.Errorf("MaxBytes is negative: %d", o.MaxBytes))
	}
	if o.MaxBytes > 0 && o.Store != nil {
		mistakes = append(mistakes, errors.New("MaxBytes bounds the memory store, so it cannot be set with Store"))
	}
	return errors.Join(mistakes...)
}

// ttlOf needs the routes of RouteTTL without their outer slashes.
func (o *Options) ttlOf(route string) time.Duration {
	for route = strings.Trim(route, "/"); len(o.RouteTTL) > 0; route = route[:max(strings.LastIndexByte(route, '/'), 0)] {
		if ttl, set := o.RouteTTL[route]; set {
			return ttl
		}
		if route == "" {
			break
		}
	}
	return cmp.Or(o.TTL, time.Minute)
}

package service

import (
	"sync"
	"time"

	"github.com/wordpress/wordpress/rest"
)

// lifetime lets a long-lived client notice a plugin that was installed or a limit that was raised.
const lifetime = time.Hour

// PerSite holds what a service has learned about a site, for an hour or until its client is pointed at another.
// The zero value is ready for concurrent use.
type PerSite[V any] struct {
	mu      sync.Mutex
	site    string
	expires time.Time
	value   *V
}

// For returns the V of the site that client is pointed at, which starts as the zero V.
// A client that does not state its site is taken to have only one.
func (v *PerSite[V]) For(client rest.Doer) *V {
	var site string
	if located, ok := client.(interface{ SiteURL() string }); ok {
		site = located.SiteURL()
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if now := time.Now(); v.site != site || now.After(v.expires) {
		v.site, v.expires, v.value = site, now.Add(lifetime), new(V)
	}
	return v.value
}

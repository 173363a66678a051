// Package persite holds what a service has learned about a site, until its client is pointed at another.
package persite

import (
	"sync"

	"github.com/wordpress/wordpress/rest"
)

// Value holds one V for the current site. The zero Value is ready for concurrent use.
type Value[V any] struct {
	mu    sync.Mutex
	site  string
	value *V
}

// For returns the V of the site that client is pointed at, which starts as the zero V.
// A client that does not state its site is taken to have only one.
func (v *Value[V]) For(client rest.Doer) *V {
	var site string
	if located, ok := client.(interface{ SiteURL() string }); ok {
		site = located.SiteURL()
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.value == nil || v.site != site {
		v.site, v.value = site, new(V)
	}
	return v.value
}

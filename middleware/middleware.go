// Package middleware has the two ways to extend a client: a [Middleware] changes calls,
// and [Hooks] observe them. [Log] is the hooks behind the bootstrapper's WithLogger.
package middleware

import (
	"github.com/wordpress/wordpress/rest"
)

// Middleware wraps every call once, outside credentials, cache and retries. It must clone a request
// before changing it. Logins and the search for the API root are the client's own and do not pass through it.
type Middleware = func(next rest.Doer) rest.Doer

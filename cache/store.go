package cache

import (
	"context"
	"net/http"
	"time"
)

// Store keeps entries, and a generation for each scope: a value that changes when the scope is invalidated.
// An entry counts only while the generation that it was fetched under is still current, so a slow
// read cannot put stale data back.
//
// A Store is used from many goroutines. It should bound its own waits: Invalidate gets a context
// that never ends, since it must run even after a cancelled write. Keys and scopes hold no secrets.
type Store interface {
	// Get returns the entry at a key, if there is one, and the current generation of the scopes.
	Get(ctx context.Context, lookup Lookup) (Found, error)
	// Set stores an entry, which nobody changes afterwards. A store may drop any entry at any time.
	Set(ctx context.Context, key string, entry *Entry) error
	// Invalidate gives each scope a generation that it never had before.
	Invalidate(ctx context.Context, scopes []string) error
}

// Lookup asks a [Store] for one entry.
type Lookup struct {
	Key string
	// Scopes are those whose invalidation ends the entry. The store must not change the slice.
	Scopes []string
}

// Found is the answer to a [Lookup].
type Found struct {
	// Entry is nil if there is none. The cache does not change it.
	Entry *Entry
	// Generation is text that stands for the generations of all the scopes. It is never empty, and it
	// never returns to an earlier value, not even after the store has lost its data.
	Generation string
}

// Entry is a stored reply.
type Entry struct {
	StatusCode int
	// Header has no cookies, nonces or tokens.
	Header   http.Header
	Body     []byte
	StoredAt time.Time
	// KeepFor is how long the entry can be of use.
	KeepFor time.Duration
	// Generation is the one that was found before the reply was fetched.
	Generation string
}

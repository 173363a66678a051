package reply

import "sync/atomic"

// Once marks a write that must not be sent again after a try that may have run. It is a request's value under [OnceKey].
type Once struct {
	// Withheld reports that the retry policy wanted such a try.
	Withheld atomic.Bool
	// NeedsKey allows no retry at all unless the companion plugin has a key for the write.
	NeedsKey bool
	// HoldsKeys reports a batch whose operations have keys of their own, so that it must not run without the plugin.
	HoldsKeys bool
}

// OnceKey is the key of a *[Once].
type OnceKey struct{}

// TidyKey is the key of a request's value that lets a call in flight clear up after itself on a closed client.
type TidyKey struct{}

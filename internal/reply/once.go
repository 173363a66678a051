package reply

import "sync/atomic"

// Once marks a write that must not be sent again after a try that may have run. It is a request's value under [OnceKey].
type Once struct {
	// Withheld reports that the retry policy wanted such a try.
	Withheld atomic.Bool
}

// OnceKey is the key of a *[Once].
type OnceKey struct{}

// TidyKey is the key of a request's value that lets a call in flight clear up after itself on a closed client.
type TidyKey struct{}

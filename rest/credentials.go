package rest

import (
	"context"
	"net/http"
)

// Credentials prove who is calling. Package auth makes them, and has adapters for schemes of your own.
type Credentials interface {
	// Grant returns what to send with one request to site, logging in first if need be.
	// It is called from many goroutines, and may be called for several sites.
	Grant(ctx context.Context, site Site) (Grant, error)
}

// Site is the site that [Credentials] are asked about.
type Site struct {
	// URL is the site's address, without a trailing slash.
	URL string
	// Client makes login calls. They skip credentials, cache and dedup, and stay on the site's origin.
	Client Doer
}

// Grant is the proof to send with one request.
type Grant struct {
	// Header is added to the request. The client does not change it.
	Header http.Header
	// Check, unless nil, sees the response. After a verdict other than [GrantAccepted],
	// the next call of Credentials.Grant returns fresh proof, if there is any to be had.
	Check func(*Request, *Response) GrantVerdict
}

// String hides the proof.
func (Grant) String() string { return "rest.Grant{redacted}" }

// GoString hides the proof.
func (g Grant) GoString() string { return g.String() }

// GrantVerdict is what a response says about the [Grant] that was sent.
type GrantVerdict int

const (
	// GrantAccepted means that the response does not show the grant to be stale.
	GrantAccepted GrantVerdict = iota
	// GrantStale means that the grant was refused and the request is safe to send again with a new one.
	GrantStale
	// GrantStaleNoReplay means that the grant needs renewing, but the request may have run.
	GrantStaleNoReplay
)

package rest

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/wordpress/wordpress/internal/guard"
	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/internal/reply"
)

// Conditions to test for with errors.Is. One error can match several.
var (
	// ErrNotFound means that WordPress says the item, or that page of a list, does not exist. A missing route
	// and a web server's 404 page do not match, so that they cannot pass for deleted items.
	ErrNotFound = errors.New("not found")
	// ErrNoRoute means that WordPress has no such route: it is too old, or a plugin or post type is missing.
	ErrNoRoute = errors.New("no such route")
	// ErrUnauthorized means that the site does not know the caller: it refused or ignored the
	// credentials, or there were none where some are required.
	ErrUnauthorized = errors.New("not logged in")
	// ErrForbidden means status 403.
	ErrForbidden = errors.New("forbidden")
	// ErrRateLimited means status 429.
	ErrRateLimited = errors.New("rate limited")
	// ErrConflict means status 409, as for an [IdempotencyKey] that another request has used, or that an item changed after it was read.
	ErrConflict = errors.New("conflict")
	// ErrTooLarge means a reply past the client's limits, or a request past the site's.
	ErrTooLarge = errors.New("too large")
	// ErrFilterIgnored means that the site did not apply a query, or would not, so its list holds the wrong items.
	ErrFilterIgnored = errors.New("the filter was not applied")
	// ErrNotWordPress means that something other than the API answered, usually with an HTML page.
	ErrNotWordPress = errors.New("not a reply from the WordPress API")
	// ErrOutcomeUnknown means that a write may have run. Look before sending it again.
	ErrOutcomeUnknown = reply.ErrOutcomeUnknown
	// ErrNoCompanion means that a write needs the companion plugin, which is missing, inactive or broken on the site.
	// The write did not run, unless the error also matches [ErrOutcomeUnknown] because an earlier try may have.
	ErrNoCompanion = errors.New("the site has no working companion plugin")
	// ErrOtherOrigin means that the call would have taken credentials or a write away from the site's origin.
	ErrOtherOrigin = errors.New("refused to leave the site's origin")
	// ErrPrivateAddress means that the call would have reached a loopback, private or link-local
	// address that is not the site's own. WithAllowedPrivateHosts makes exceptions.
	ErrPrivateAddress = guard.ErrPrivate
	// ErrSiteChanged means that the client was given another address or other credentials in the middle of a walk, batch or mirror run.
	ErrSiteChanged = errors.New("the client's site or user changed in the middle of this job")
	// ErrCircuitOpen means that the circuit breaker is holding calls back from a failing site.
	ErrCircuitOpen = errors.New("the circuit breaker is open")
	// ErrClosed means that the client has been closed.
	ErrClosed = errors.New("the client is closed")
)

// CallError reports a call that ended without a response.
type CallError struct {
	Method string
	// Route is the request's route, or its URL without the query.
	Route string
	// Attempts counts the tries that were started.
	Attempts int
	// Duration is the caller's whole wait.
	Duration time.Duration
	// Err is the cause.
	Err error
}

func (e *CallError) Error() string {
	text := fmt.Sprintf("wordpress: %s %s: %v", e.Method, e.Route, e.Err)
	if e.Attempts > 1 {
		text += fmt.Sprintf(" (%d tries)", e.Attempts)
	}
	return redact.Line(text) // the cause can quote the site, as the names in its certificate do
}

// GoString is Error, so that %#v shows no more of the cause.
func (e *CallError) GoString() string { return e.Error() }

// LogValue is Error.
func (e *CallError) LogValue() slog.Value { return slog.StringValue(e.Error()) }

// MarshalJSON writes the cause as its text.
func (e *CallError) MarshalJSON() ([]byte, error) {
	type fields CallError
	return json.Marshal(struct {
		*fields
		Err string
	}{(*fields)(e), redact.Line(fmt.Sprint(e.Err))})
}

// Unwrap returns the cause.
func (e *CallError) Unwrap() error { return e.Err }

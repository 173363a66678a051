package rest

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/retry"
)

// Advice is what a worker should do about a failed job.
type Advice string

// The kinds of advice.
const (
	// TryAgain means that the failure may pass, and that the call changed nothing. Repeat it after a pause.
	TryAgain Advice = "try again"
	// Reconnect means that the site no longer knows the account. Ask its owner for new credentials.
	Reconnect Advice = "reconnect"
	// LookFirst means that the site may not be as the job expects: a write may have run, ran in part, or met another's edit.
	LookFirst Advice = "look first"
	// GiveUp means that the same call would fail in the same way.
	GiveUp Advice = "give up"
)

// Advise says what to do about an error from any of the SDK's calls. For nil it returns "".
// An error that sums up many parts, as a batch's does, may have left others done: ask about each part's own.
func Advise(err error) Advice {
	is := func(targets ...error) bool {
		for _, target := range targets {
			if errors.Is(err, target) {
				return true
			}
		}
		return false
	}
	_, partly := errors.AsType[*NotKeptError](err)
	refusal, refused := errors.AsType[*Error](err)
	transport, _ := errors.AsType[*url.Error](err) // a failed login shows its cause only in this way
	switch {
	case err == nil:
		return ""
	case partly, is(ErrOutcomeUnknown, ErrConflict):
		return LookFirst
	case is(ErrUnauthorized):
		return Reconnect
	case refused && refusal.mayPass():
		return TryAgain
	case refused, is(ErrTooLarge, ErrOtherOrigin):
		return GiveUp
	case is(ErrCircuitOpen, ErrClosed, ErrSiteChanged, reply.ErrNotRun, context.Canceled, context.DeadlineExceeded),
		retry.IsNetworkFailure(err), transport != nil && retry.IsNetworkFailure(transport):
		return TryAgain
	}
	return GiveUp
}

// mayPass tells an outage from the refusals that WordPress also sends as 500, such as of a name that is taken.
func (e *Error) mayPass() bool {
	switch e.StatusCode {
	case http.StatusRequestTimeout, http.StatusTooManyRequests:
		return true
	case http.StatusInternalServerError:
		return e.Code == "internal_server_error" || e.Code == "wp_die" || e.Code == "" && e.kind != reply.Data
	}
	return e.StatusCode > http.StatusNotImplemented || e.kind == reply.Broken || e.kind == reply.Empty && reply.IsSuccess(e.StatusCode)
}

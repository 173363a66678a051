package outbox

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

// An outcome is what an attempt means for its write and its site.
type outcome struct {
	state  State
	err    error
	result result
	wait   time.Duration // before the write's next attempt

	outage     bool // the site may be failing
	retryAfter time.Duration
	pause      bool
}

// A verdict is an error that has already been judged.
type verdict struct {
	state State
	error
}

func (v verdict) Unwrap() error { return v.error }

// lookAgain is no failure: the request that is in doubt may yet land.
type lookAgain struct {
	error
	after time.Duration
}

// ownTrouble is a failure on this side, which says nothing about the write.
type ownTrouble struct{ error }

// mostStrikes is how often a write may fail, in a way that could have been the site's fault, while the site is well.
const mostStrikes = 5

func (a *attempt) judge(err error) {
	a.state, a.err = Pending, err
	_, partly := errors.AsType[*rest.NotKeptError](err)
	if again, waiting := errors.AsType[lookAgain](err); waiting {
		a.wait = again.after
		return
	}
	if err == nil || partly {
		if a.state = Done; partly {
			a.state = Partial
		}
		return
	}

	a.result, a.wait = result{}, backoff(a.Failures, 5*time.Minute)
	a.Failures++
	a.outage, a.retryAfter = !isRefusal(err), retryAfter(err)
	judged, isJudged := errors.AsType[verdict](err)
	switch {
	case isJudged:
		a.state = judged.state
	case errors.Is(err, rest.ErrUnauthorized):
		if a.survey != nil && !a.surveyed {
			return // the next attempt asks who the site takes us for
		}
		if a.pause = a.survey == nil || a.survey.user == 0; a.pause {
			a.Failures, a.wait = 0, 0
		} else {
			a.giveUp()
		}
	case a.survey == nil, isOutage(err):
	case isRefusal(err):
		a.giveUp()
	case a.surveyed:
		if a.Strikes++; a.Strikes >= mostStrikes {
			a.giveUp()
		}
	}
}

// giveUp calls a write refused only if no request of it may have run. A draft does not count, since nobody sees it.
func (a *attempt) giveUp() {
	if a.state = Parked; a.Sent == "" || a.Sent == stepDraft {
		a.state = Refused
	}
}

// isRefusal reports WordPress's own last word on a request.
func isRefusal(err error) bool {
	e, answered := errors.AsType[*rest.Error](err)
	return answered && e.Code != "" && (e.StatusCode/100 == 4 || e.StatusCode == http.StatusNotImplemented) && !isOutage(err)
}

// isOutage reports a failure that says nothing about the request, and is waited out for as long as it takes.
func isOutage(err error) bool {
	if e, answered := errors.AsType[*rest.Error](err); answered {
		return e.StatusCode > http.StatusNotImplemented || e.StatusCode == http.StatusRequestTimeout || e.StatusCode == http.StatusTooManyRequests
	}
	_, ours := errors.AsType[ownTrouble](err)
	// Advise would put the doubt about a write before its cause.
	return ours || retry.IsNetworkFailure(err) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) || rest.Advise(err) == rest.TryAgain
}

// retryAfter is bounded, so that a wrong header cannot silence a site for good.
func retryAfter(err error) time.Duration {
	e, answered := errors.AsType[*rest.Error](err)
	if !answered || e.Response == nil {
		return 0
	}
	wait, _ := retry.ParseRetryAfter(e.Response.Header.Get("Retry-After"), time.Now())
	return min(wait, 24*time.Hour)
}

// report logs what needs the user.
func (a *attempt) report(ctx context.Context) {
	switch {
	case a.pause:
		slog.WarnContext(ctx, "outbox: a site is paused, since it refuses its credentials", "site", a.site, "error", a.err)
	case a.state != Pending && a.state != Done:
		slog.WarnContext(ctx, "outbox: a write is "+string(a.state), "site", a.site, "key", a.key, "error", a.err)
	}
}

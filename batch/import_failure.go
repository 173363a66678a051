package batch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

// isTransient reports whether a failed request is worth following with another.
func isTransient(failure error) bool {
	if refusal, refused := errors.AsType[*rest.Error](failure); refused {
		if status := refusal.StatusCode; status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status > http.StatusNotImplemented {
			return true
		}
	}
	return errors.Is(failure, rest.ErrOutcomeUnknown) || errors.Is(failure, rest.ErrCircuitOpen) || retry.IsNetworkFailure(failure)
}

// mayBlameItem reports the failures that one item can cause: a crash in a plugin, or a firewall that dislikes its content.
func mayBlameItem(failure error) bool {
	refusal, refused := errors.AsType[*rest.Error](failure)
	if !refused {
		return false
	}
	switch refusal.StatusCode {
	case http.StatusInternalServerError:
		return true
	case http.StatusForbidden, http.StatusNotAcceptable:
		return refusal.Code == "" || refusal.Code == "wp_die"
	}
	return refusal.Code == "wp_die" && refusal.StatusCode != http.StatusServiceUnavailable
}

// backOff waits before the request that follows a failure, or returns why there should be none.
// Fruitless counts those in a row that brought no progress.
func (im *importer) backOff(ctx context.Context, failure error, fruitless int) error {
	if fruitless >= im.job.MaxFailures {
		return fmt.Errorf("wordpress: the import stopped after %d failures in a row: %w", fruitless, failure)
	}
	var pause time.Duration
	if fruitless > 0 && !mayBlameItem(failure) {
		pause = min(im.pause<<min(fruitless-1, 10), longestPause)
	}
	if refusal, refused := errors.AsType[*rest.Error](failure); refused && refusal.Response != nil {
		asked, _ := retry.ParseRetryAfter(refusal.Response.Header.Get("Retry-After"), time.Now())
		if asked > longestPause {
			return fmt.Errorf("wordpress: the import stopped because the site asks for a pause of %v: %w", asked, failure)
		}
		pause = max(pause, asked)
	}
	return sleep(ctx, pause)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return fmt.Errorf("wordpress: import: %w", ctx.Err())
	}
}

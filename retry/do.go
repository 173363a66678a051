package retry

import (
	"context"
	"errors"
	"math"
	"net/http"
	"net/url"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// Call is one request to run under a policy.
type Call struct {
	// Request is what the policy judges: the intended method, URL and headers.
	// Its context is the call's clock. It is never sent, nor its body touched.
	Request *http.Request
	// Try makes one whole try. Its context derives from Request's, and makes a
	// [Transport] further down send a single try.
	Try func(ctx context.Context) (*http.Response, error)
	// CanRepeat, if set, is asked when the policy wants another try, and
	// outranks it. It is where a spent stream says no.
	CanRepeat func() bool
	// OnWait, if set, is called just before each wait, with the try that failed.
	// That try's response body is still open.
	OnWait func(Attempt, time.Duration)
}

// Do runs c until p, or the context's deadline, allows no further try, and
// returns exactly what the last try returned. A wait that is cut short returns
// the context's error, or Sleep's. The bodies of dropped responses are closed.
//
// A nil p makes one try; an invalid p makes none and returns Validate's error.
func (p *Policy) Do(c Call) (*http.Response, error) {
	if c.Request == nil || c.Try == nil {
		return nil, errors.New("retry: a Call needs Request and Try")
	}
	if err := p.Validate(); err != nil {
		return nil, err
	}
	r := run{policy: p, call: c, tryCtx: markRetried(c.Request.Context())}
	r.try()
	if !r.again {
		return r.resp, r.err
	}
	// Most calls end above. Only this copy goes to the heap.
	return new(r).loop()
}

type retriedKey struct{}

// markRetried notes in ctx that a policy already owns the call's tries.
func markRetried(ctx context.Context) context.Context {
	if isRetried(ctx) {
		return ctx
	}
	return context.WithValue(ctx, retriedKey{}, struct{}{})
}

func isRetried(ctx context.Context) bool { return ctx.Value(retriedKey{}) != nil }

// run is a call's latest try and the verdict on it.
type run struct {
	policy *Policy
	call   Call
	tryCtx context.Context

	tries int
	resp  *http.Response
	err   error
	again bool
	wait  time.Duration
}

func (r *run) try() {
	r.tries++
	r.resp, r.err = r.call.Try(r.tryCtx)
	if r.resp == nil && r.err == nil {
		r.err = errors.New("retry: a try returned neither a response nor an error")
	}
	r.wait, r.again = r.policy.next(r.attempt())
	r.again = r.again && r.waitFits() && (r.call.CanRepeat == nil || r.call.CanRepeat())
}

func (r *run) attempt() Attempt {
	a := Attempt{Request: r.call.Request, Number: r.tries, Err: r.err}
	if r.err == nil {
		a.Response = r.resp
	}
	return a
}

func (r *run) waitFits() bool {
	deadline, ok := r.tryCtx.Deadline()
	return !ok || r.wait < time.Until(deadline)
}

// loop makes the remaining tries. go-retryablehttp drives it but sees only
// placeholders, so it cannot buffer a body, log a URL, drop the last response or
// close the caller's idle connections.
func (r *run) loop() (*http.Response, error) {
	client := retryablehttp.Client{
		HTTPClient:   &http.Client{Transport: r},
		RetryMax:     math.MaxInt,
		CheckRetry:   func(context.Context, *http.Response, error) (bool, error) { return r.again, nil },
		Backoff:      func(_, _ time.Duration, _ int, _ *http.Response) time.Duration { return r.beginWait() },
		PrepareRetry: func(*http.Request) error { return r.endWait() },
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
	}
	placeholder := (&http.Request{URL: &url.URL{}, Header: http.Header{}}).WithContext(r.tryCtx)
	if _, err := client.Do(&retryablehttp.Request{Request: placeholder}); err != nil {
		return nil, err
	}
	return r.resp, r.err
}

// RoundTrip is one turn of the loop. The first turn finds its try already made.
func (r *run) RoundTrip(*http.Request) (*http.Response, error) {
	if r.resp == nil && r.err == nil {
		r.try()
	}
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

// beginWait drops the failed try and returns the time for the loop's own timer.
func (r *run) beginWait() time.Duration {
	if r.call.OnWait != nil {
		r.call.OnWait(r.attempt(), r.wait)
	}
	if r.resp != nil && r.resp.Body != nil {
		_ = r.resp.Body.Close()
	}
	r.resp, r.err = nil, nil
	if r.policy.Sleep != nil {
		return 0
	}
	return r.wait
}

// endWait runs a custom Sleep, here because only this hook can stop the loop.
func (r *run) endWait() error {
	ctx := r.call.Request.Context()
	if r.policy.Sleep != nil {
		if err := r.policy.Sleep(ctx, r.wait); err != nil {
			return err
		}
	}
	return ctx.Err() // the timer can win the race against a finished context
}

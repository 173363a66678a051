package retry_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/wordpress/wordpress/retry"
)

const ms = time.Millisecond

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

type trackedBody struct {
	io.Reader
	closed bool
}

func (b *trackedBody) Close() error { b.closed = true; return nil }

// outcome is what a scripted try returns.
type outcome struct {
	status     int
	retryAfter string
	err        error
}

func (o outcome) result() (*http.Response, error) {
	if o.err != nil {
		return nil, o.err
	}
	resp := &http.Response{StatusCode: o.status, Header: http.Header{}, Body: &trackedBody{Reader: strings.NewReader("body")}}
	if o.retryAfter != "" {
		resp.Header.Set("Retry-After", o.retryAfter)
	}
	return resp, nil
}

// record is what became of a scripted call.
type record struct {
	responses []*http.Response // one per try, nil where it failed
	waits     []time.Duration  // time that passed between tries
	resp      *http.Response
	err       error
}

func (r record) tries() int { return len(r.responses) }

// play runs call against outcomes, the last of which repeats.
func play(p *retry.Policy, call retry.Call, outcomes ...outcome) (r record) {
	var last time.Time
	call.Try = func(context.Context) (*http.Response, error) {
		if r.tries() > 0 {
			r.waits = append(r.waits, time.Since(last))
		}
		last = time.Now()
		resp, err := outcomes[min(r.tries(), len(outcomes)-1)].result()
		r.responses = append(r.responses, resp)
		return resp, err
	}
	r.resp, r.err = p.Do(call)
	return r
}

// simulate is play in virtual time, which starts at midnight UTC on 1 January 2000.
func simulate(t *testing.T, p *retry.Policy, req *http.Request, outcomes ...outcome) (r record) {
	t.Helper()
	synctest.Test(t, func(*testing.T) { r = play(p, retry.Call{Request: req}, outcomes...) })
	return r
}

// request takes header names and values in turn.
func request(method string, header ...string) *http.Request {
	req, err := http.NewRequest(method, "https://site.test/wp-json/", nil)
	if err != nil {
		panic(err)
	}
	for i := 0; i < len(header); i += 2 {
		req.Header[header[i]] = []string{header[i+1]}
	}
	return req
}

func get() *http.Request { return request(http.MethodGet) }

// eager retries anything it is allowed to, for 5 tries in all.
func eager() *retry.Policy {
	return &retry.Policy{Strategy: retry.StrategyFunc(func(a retry.Attempt) (time.Duration, bool) { return 0, a.Number < 5 })}
}

func mentions(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("error = %v, want it to mention %q", err, word)
		}
	}
}

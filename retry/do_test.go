package retry_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/retry"
)

func isClosed(resp *http.Response) bool { return resp.Body.(*trackedBody).closed }

func TestLastResultIsReturnedAndDroppedBodiesAreClosed(t *testing.T) {
	for _, last := range []int{200, 504} {
		r := simulate(t, retry.Standard(), get(), outcome{status: 503}, outcome{status: 502}, outcome{status: last})
		if r.err != nil || r.resp != r.responses[2] {
			t.Fatalf("got %v, %v, want the third response", r.resp, r.err)
		}
		expect.Equal(t, "closed", []bool{isClosed(r.responses[0]), isClosed(r.responses[1]), isClosed(r.resp)}, []bool{true, true, false})
	}

	r := simulate(t, retry.Standard(), get(), outcome{status: 503}, outcome{err: io.EOF}, outcome{err: io.ErrUnexpectedEOF})
	if r.resp != nil || r.err != io.ErrUnexpectedEOF { //nolint:errorlint // it must not be wrapped
		t.Errorf("got %v, %v, want the last error itself", r.resp, r.err)
	}
}

func TestWaitThatCannotFitReturnsTheLastResult(t *testing.T) {
	slow := retry.StrategyFunc(func(a retry.Attempt) (time.Duration, bool) { return time.Duration(a.Number) * 500 * ms, true })
	for _, p := range []*retry.Policy{{Jitter: retry.NoJitter}, {Strategy: slow}} {
		for _, failure := range []outcome{{status: 503}, {err: io.EOF}} {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), 1500*ms)
				defer cancel()
				start := time.Now()
				r := play(p, retry.Call{Request: get().WithContext(ctx)}, failure)
				expect.Equal(t, "elapsed", time.Since(start), 500*ms)
				if r.resp != r.responses[1] || !errors.Is(r.err, failure.err) || r.resp != nil && isClosed(r.resp) {
					t.Errorf("got %v, %v, want the second try's result", r.resp, r.err)
				}
			})
		}
	}
}

func TestCancellingDuringAWaitReturnsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(10*ms, cancel)
		start := time.Now()
		r := play(retry.Standard(), retry.Call{Request: get().WithContext(ctx)}, outcome{status: 503})
		expect.Equal(t, "elapsed", time.Since(start), 10*ms)
		if r.resp != nil || !errors.Is(r.err, context.Canceled) || r.tries() != 1 || !isClosed(r.responses[0]) {
			t.Errorf("got %+v, want one closed response and the context's error", r)
		}
	})
}

func TestNoTryBeginsAfterCancellation(t *testing.T) {
	for range 200 { // a zero timer races the context
		ctx, cancel := context.WithCancel(t.Context())
		call := retry.Call{Request: get().WithContext(ctx), OnWait: func(retry.Attempt, time.Duration) { cancel() }}
		if r := play(eager(), call, outcome{status: 503}); r.tries() != 1 || !errors.Is(r.err, context.Canceled) {
			t.Fatalf("got %d tries and %v", r.tries(), r.err)
		}
	}
}

func TestCancelledCallKeepsItsResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r := play(eager(), retry.Call{Request: get().WithContext(ctx)}, outcome{status: 503})
	if r.tries() != 1 || r.resp != r.responses[0] {
		t.Errorf("got %+v, want the only response", r)
	}
}

func TestSleepReplacesTheTimerAndCanEndTheCall(t *testing.T) {
	errTired := errors.New("tired")
	var asked []time.Duration
	p := &retry.Policy{Jitter: retry.NoJitter, Sleep: func(_ context.Context, d time.Duration) error {
		if asked = append(asked, d); len(asked) == 2 {
			return errTired
		}
		return nil
	}}
	r := simulate(t, p, get(), outcome{status: 503})
	expect.Equal(t, "asked", asked, []time.Duration{500 * ms, time.Second})
	expect.Equal(t, "waited", r.waits, []time.Duration{0})
	if r.resp != nil || !errors.Is(r.err, errTired) {
		t.Errorf("got %v, %v, want Sleep's error", r.resp, r.err)
	}
}

func TestVetoesOutrankAStrategy(t *testing.T) {
	asked := 0
	call := retry.Call{Request: get(), CanRepeat: func() bool { asked++; return asked < 2 }}
	expect.Equal(t, "tries until CanRepeat refuses", play(eager(), call, outcome{status: 503}).tries(), 2)

	upload := request("PUT", "Content-Type", "Multipart/Form-Data; boundary=x")
	expect.Equal(t, "tries of a multipart body", simulate(t, eager(), upload, outcome{status: 503}).tries(), 1)
}

func TestOnWaitSeesEachFailedTryBeforeItsWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type event struct {
			Number   int
			At, Wait time.Duration
			Closed   bool
		}
		var events []event
		start := time.Now()
		play(&retry.Policy{Jitter: retry.NoJitter}, retry.Call{Request: get(), OnWait: func(a retry.Attempt, d time.Duration) {
			events = append(events, event{a.Number, time.Since(start), d, isClosed(a.Response)})
		}}, outcome{status: 503})
		expect.Equal(t, "events", events, []event{{1, 0, 500 * ms, false}, {2, 500 * ms, time.Second, false}})
	})
}

func TestIncompleteCallsAreErrors(t *testing.T) {
	_, err := retry.Standard().Do(retry.Call{})
	mentions(t, err, "Request", "Try")
	_, err = eager().Do(retry.Call{Request: get(), Try: func(context.Context) (*http.Response, error) { return nil, nil }})
	mentions(t, err, "neither a response nor an error")
}

func BenchmarkFirstTrySucceeds(b *testing.B) {
	resp := &http.Response{StatusCode: http.StatusOK}
	call := retry.Call{Request: get(), Try: func(context.Context) (*http.Response, error) { return resp, nil }}
	for name, p := range map[string]*retry.Policy{"nil": nil, "Standard": retry.Standard(), "Broad": retry.Broad()} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := p.Do(call); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

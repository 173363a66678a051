// Package wire is the end of the chain: it runs a request's tries through an http.Client.
package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/wordpress/wordpress/internal/call"
	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/middleware"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

// Sender sends prepared requests whose URL is complete, query included.
type Sender struct {
	Client           *http.Client  // from [Contained]
	AttemptTimeout   time.Duration // 0 for none
	MaxResponseBytes int64
	Rate             *rate.Limiter // nil for none
	Hooks            middleware.Hooks
}

// Contained returns a copy of client that follows no redirect and keeps no cookie. net/http would turn a
// redirected write into a GET and take credentials to other hosts, and a jar would mix users' sessions.
func Contained(client *http.Client) *http.Client {
	contained := *client
	contained.Jar = nil
	contained.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &contained
}

// exchange is one request and the outcome of its latest try.
type exchange struct {
	*Sender
	state *call.State
	req   *rest.Request
	// intended is what the retry policy judges, and what each try is copied from.
	intended *http.Request
	shownURL string

	try    middleware.Try
	result middleware.TryResult
	raw    *http.Response
	resp   *rest.Response
	err    error
	final  bool // no further try may be made
}

// Do makes the tries that the request's retry policy allows.
func (s *Sender) Do(ctx context.Context, req *rest.Request) (*rest.Response, error) {
	intended, err := http.NewRequestWithContext(ctx, req.Method, req.URL, nil)
	if err != nil {
		return nil, withoutQuery(err)
	}
	intended.Header = req.Header
	if host := req.Header["Host"]; len(host) > 0 {
		intended.Host = host[0]
	}
	x := &exchange{Sender: s, state: call.From(ctx), req: req, intended: intended, shownURL: redact.URL(req.URL), final: call.IsOneShot(req)}
	if req.RetryPolicy == nil {
		_, err = x.next(ctx)
	} else {
		_, err = req.RetryPolicy.Do(retry.Call{Request: intended, Try: x.next, CanRepeat: x.canRepeat, OnWait: x.onWait})
	}
	if err != nil {
		return nil, err
	}
	return x.resp, nil
}

// next makes a try, in the shape that package retry wants.
func (x *exchange) next(ctx context.Context) (*http.Response, error) {
	if err := x.awaitTurn(ctx); err != nil {
		x.final = true
		if x.try.Number == 0 || ctx.Err() != nil {
			return nil, err
		}
		return x.raw, x.err // the last real outcome says more than a wait that did not fit
	}
	x.state.AddTries(1)
	x.try = middleware.Try{Method: x.req.Method, URL: x.shownURL, Number: x.state.Tries()}
	if x.Hooks.BeforeTry != nil {
		ctx = x.Hooks.BeforeTry(ctx, x.try)
	}
	began := time.Now()
	x.raw, x.resp, x.err = x.send(ctx)
	x.result = middleware.TryResult{Err: x.err, Duration: time.Since(began)}
	if x.err == nil {
		x.result.StatusCode = x.resp.StatusCode
		x.raw.Body = http.NoBody
		if p := x.req.RetryPolicy; p != nil && (p.Transient != nil || p.Strategy != nil) {
			x.raw.Body = io.NopCloser(bytes.NewReader(x.resp.Body))
		}
	}
	if x.Hooks.AfterTry != nil {
		x.Hooks.AfterTry(ctx, x.try, x.result)
	}
	return x.raw, x.err
}

func (x *exchange) awaitTurn(ctx context.Context) error {
	if err := ctx.Err(); err != nil || x.Rate == nil {
		return err
	}
	began := time.Now()
	err := x.Rate.Wait(ctx)
	x.state.AddQueued(time.Since(began))
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("the client's rate limit allows no request before the deadline: %w", context.DeadlineExceeded)
	}
	return err
}

func (x *exchange) canRepeat() bool {
	return !x.final && !errors.Is(x.err, rest.ErrTooLarge) &&
		(x.resp == nil || x.req.Refused == nil || !x.req.Refused(x.resp))
}

func (x *exchange) onWait(_ retry.Attempt, wait time.Duration) {
	if x.Hooks.OnRetry != nil {
		x.Hooks.OnRetry(x.intended.Context(), x.try, middleware.Retry{Last: x.result, Wait: wait})
	}
	if x.state.OnWait != nil {
		x.state.OnWait(x.resp, x.err, wait)
	}
}

// outgoing returns the request for one try, without its body.
func (x *exchange) outgoing(ctx context.Context) *http.Request {
	out := x.intended.WithContext(ctx)
	if x.req.Query.Has(call.MethodParam) {
		out.Method = http.MethodPost
	}
	if retry.IsSafe(out.Method) {
		return out
	}
	// net/http silently resends a write that has one of these under its canonical name.
	for _, name := range [...]string{"Idempotency-Key", "X-Idempotency-Key"} {
		if key, set := out.Header[name]; set {
			out.Header = out.Header.Clone()
			delete(out.Header, name)
			out.Header[strings.ToLower(name)] = key
		}
	}
	return out
}

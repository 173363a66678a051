// Package wire is the end of the chain: it runs a request's tries through an http.Client.
package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"github.com/wordpress/wordpress/internal/guard"
	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/middleware"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

// Options bound and observe the tries.
type Options struct {
	AttemptTimeout   time.Duration // 0 for none
	MaxResponseBytes int64
	Rate             *rate.Limiter // nil for none
	Hooks            middleware.Hooks
	Guard            *guard.Guard // nil for none
	Pool             *Pool
	Companion        *pipeline.Companion
}

type sender struct {
	Options
	client http.Client
	pooled bool // client is the Pool's
}

// Send returns the handler that makes the tries of a request whose URL is complete, query included.
//
// It uses the pool, or unless it is nil a copy of client that follows no redirect and keeps no cookie. net/http
// would turn a redirected write into a GET and take credentials to other hosts, and a jar would mix users' sessions.
func Send(client *http.Client, opts Options) pipeline.Handler {
	s := &sender{Options: opts, client: http.Client{Transport: opts.Pool.transport}, pooled: client == nil}
	if client != nil {
		s.client = *client
	}
	s.client.Jar = nil
	s.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return s.handle
}

// exchange is one request and the outcome of its latest try.
type exchange struct {
	*sender
	call pipeline.Call
	req  *rest.Request
	// intended is what each try is copied from, and judged what the retry policy is shown.
	intended, judged *http.Request
	once             *reply.Once     // nil unless it is a typed write
	terms            *pipeline.Terms // nil unless it is a write for the companion plugin
	shownURL         string
	stream           *stream // nil unless the body is one

	try    middleware.Try
	result middleware.TryResult
	raw    *http.Response
	resp   *rest.Response
	err    error
	final  bool // no further try may be made
	doubt  bool // some try may have written without saying so
}

func (s *sender) handle(ctx context.Context, call pipeline.Call) (pipeline.Reply, error) {
	req := call.Request
	intended, err := http.NewRequestWithContext(ctx, req.Method, req.URL, nil)
	if err != nil {
		return pipeline.Reply{}, withoutQuery(err)
	}
	intended.Header = req.Header
	if host := req.Header["Host"]; len(host) > 0 {
		intended.Host = host[0]
	}
	x := &exchange{sender: s, call: call, req: req, intended: intended, shownURL: redact.URL(req.URL)}
	x.once, _ = req.Value(reply.OnceKey{}).(*reply.Once)
	if parts, streamed := req.Body.(pipeline.Streams); streamed {
		x.stream = new(stream)
		defer x.stream.close()
		if err := x.stream.measure(ctx, parts, s.AttemptTimeout); err != nil {
			return pipeline.Reply{}, err
		}
	}
	if x.takeTerms(); req.RetryPolicy == nil {
		_, err = x.nextOnTerms(ctx)
	} else {
		_, err = req.RetryPolicy.Do(retry.Call{Request: x.judged, Try: x.nextOnTerms, CanRepeat: x.canRepeat, OnWait: x.onWait})
	}
	if err = x.conclude(err); err != nil {
		return pipeline.Reply{}, err
	}
	return pipeline.Reply{Response: x.resp}, nil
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
	x.call.Tally.Add(1, 0)
	x.try = middleware.Try{Method: x.req.Method, URL: x.shownURL, Number: x.call.Tally.Now().Tries}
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
	x.call.Tally.Add(0, time.Since(began))
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("the client's rate limit allows no request before the deadline: %w", context.DeadlineExceeded)
	}
	return err
}

func (x *exchange) canRepeat() bool {
	if x.isKeyed() && (x.lacksCompanion() || x.code() == reply.CodeOutcomeUnknown) || !x.isKeyed() && (x.stream != nil || x.once != nil && x.once.NeedsKey) {
		return false
	}
	return x.canResend() && !errors.Is(x.err, rest.ErrTooLarge) && !errors.Is(x.err, rest.ErrPrivateAddress) &&
		(x.resp == nil || x.req.Refused == nil || !x.req.Refused(x.resp)) && !x.withholds()
}

// withholds keeps a typed write from running twice, or from undoing what others did after its first try.
func (x *exchange) withholds() bool {
	keyed := x.isKeyed() || x.req.RetryPolicy.TrustIdempotencyKey && x.req.Header.Get("Idempotency-Key") != ""
	if x.once == nil || keyed || !x.isInDoubt() {
		return false
	}
	x.lookBack()
	return true
}

func (x *exchange) onWait(_ retry.Attempt, wait time.Duration) {
	if x.Hooks.OnRetry != nil {
		x.Hooks.OnRetry(x.intended.Context(), x.try, middleware.Retry{Last: x.result, Wait: wait})
	}
	if x.call.Waiter != nil {
		x.call.Waiter.OnWait(x.resp, x.err, wait)
	}
}

// outgoing returns the request for one try, without its body.
func (x *exchange) outgoing(ctx context.Context) *http.Request {
	out := x.intended.WithContext(ctx)
	if x.req.Query.Has(pipeline.MethodParam) {
		out.Method = http.MethodPost
	}
	if x.terms != nil {
		x.stateTerms(out)
	}
	if x.req.Output != nil {
		out.Header = out.Header.Clone()
		out.Header.Set("Accept-Encoding", "identity") // or net/http would unpack a stored .gz
	}
	return out
}

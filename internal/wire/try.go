package wire

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/wordpress/wordpress/internal/noreplay"
	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

// send makes one try and reads the reply to its end.
func (x *exchange) send(callCtx context.Context) (*http.Response, *rest.Response, error) {
	x.Pool.Hold()
	defer x.Pool.Release()
	ctx, cancel := context.WithCancelCause(callCtx)
	defer cancel(nil)
	watch := watch(x.AttemptTimeout, x.req.OnProgress, cancel)
	defer watch.stop()

	var body []byte
	raw, mayHaveRun, err := x.do(ctx, watch)
	if err == nil {
		body, err = x.receive(raw, watch)
	}
	if err != nil {
		x.doubt = x.doubt || mayHaveRun && x.req.IsWrite()
		return nil, nil, withoutQuery(causeOf(callCtx, ctx, err))
	}
	if raw.Header == nil {
		raw.Header = http.Header{}
	}
	resp, depth := &rest.Response{StatusCode: raw.StatusCode, Header: raw.Header, Body: body, URL: x.shownURL}, reply.Glance
	reply.NotesOf(resp).Sent = (*sentRequest)(x.req)
	if x.req.IsWrite() {
		depth = reply.Whole
	}
	x.doubt = pipeline.Classify(resp, depth).Effect > reply.Claimed && x.req.IsWrite() || x.doubt && !x.isSettled(resp)
	x.Companion.Notice(resp.Header)
	return raw, resp, nil
}

// do sends the request and returns the start of its reply.
func (x *exchange) do(ctx context.Context, watch *watcher) (raw *http.Response, mayHaveRun bool, err error) {
	out := x.outgoing(ctx)
	if x.Guard != nil {
		if ctx, err = x.Guard.Admit(out, x.client.Transport, watch.cancel); err != nil {
			return nil, false, err
		}
		out = out.WithContext(ctx)
	}
	rewind, err := x.attachBody(out, watch)
	if err != nil {
		return nil, false, err
	}
	switch {
	case !retry.IsSafe(out.Method):
		return noreplay.Sender{Do: x.client.Do, Trusted: x.pooled, Rewind: rewind}.Send(out)
	case x.pooled:
		// The pool's client has no timeout, jar or redirects, so all that it would add is a copy of the headers.
		if raw, err = x.client.Transport.RoundTrip(out); err != nil {
			err = x.asFromClient(err)
		}
	default:
		raw, err = x.client.Do(out)
	}
	return raw, false, err
}

// asFromClient gives a transport's error the form that http.Client does.
func (x *exchange) asFromClient(err error) error {
	if record, ok := errors.AsType[tls.RecordHeaderError](err); ok && string(record.RecordHeader[:]) == "HTTP/" {
		err = http.ErrSchemeMismatch
	}
	return &url.Error{Op: x.req.Method[:1] + strings.ToLower(x.req.Method[1:]), URL: x.shownURL, Err: err}
}

// causeOf prefers what ended a try to the error that this led to.
func causeOf(callCtx, tryCtx context.Context, err error) error {
	switch {
	case callCtx.Err() != nil:
		return callCtx.Err()
	case tryCtx.Err() != nil:
		return context.Cause(tryCtx)
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok && errors.Is(failure.Err, rest.ErrPrivateAddress) {
		return failure.Err // as a failure to dial, it would be retried
	}
	return err
}

// withoutQuery keeps a password in a parameter out of net/http's error text.
func withoutQuery(err error) error {
	if failure, ok := err.(*url.Error); ok { //nolint:errorlint // only the outermost can be rebuilt
		return &url.Error{Op: failure.Op, URL: redact.URL(failure.URL), Err: withoutQuery(failure.Err)}
	}
	if strings.HasPrefix(err.Error(), "failed to parse Location header") {
		return errors.New("the redirect's Location is not a URL")
	}
	return err
}

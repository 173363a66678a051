package wire

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// send makes one try and reads the reply to its end.
func (x *exchange) send(callCtx context.Context) (*http.Response, *rest.Response, error) {
	ctx, cancel := context.WithCancelCause(callCtx)
	defer cancel(nil)
	watch := &watcher{timeout: x.AttemptTimeout, report: x.req.OnProgress}
	if x.AttemptTimeout > 0 {
		watch.timer = time.AfterFunc(x.AttemptTimeout, func() { cancel(timeoutError(x.AttemptTimeout)) })
	}
	defer watch.stop()

	var connection *connectionTrace
	if x.req.IsWrite() {
		connection = new(connectionTrace)
		ctx = connection.attach(ctx)
	}
	out := x.outgoing(ctx)
	attachBody(out, x.req.Body, watch)

	var body []byte
	raw, err := x.client.Do(out)
	if err == nil {
		body, err = x.receive(raw, watch)
	}
	if err != nil {
		if connection != nil && (raw != nil || connection.mayHaveSent(err)) {
			x.call.Tally.SetUncertain()
		}
		switch {
		case callCtx.Err() != nil:
			err = callCtx.Err()
		case ctx.Err() != nil:
			err = context.Cause(ctx)
		}
		return nil, nil, withoutQuery(err)
	}
	if raw.Header == nil {
		raw.Header = http.Header{}
	}
	resp, depth := &rest.Response{StatusCode: raw.StatusCode, Header: raw.Header, Body: body, URL: x.shownURL}, reply.Glance
	reply.NotesOf(resp).Sent = (*sentRequest)(x.req)
	if x.req.IsWrite() {
		depth = reply.Whole
	}
	if pipeline.Classify(resp, depth).Effect > reply.Claimed && x.req.IsWrite() {
		x.call.Tally.SetUncertain()
	}
	return raw, resp, nil
}

// timeoutError ends a try that took longer than this.
type timeoutError time.Duration

func (e timeoutError) Error() string {
	return fmt.Sprintf("timeout: no complete reply within %v (see WithAttemptTimeout)", time.Duration(e))
}
func (timeoutError) Timeout() bool { return true }
func (timeoutError) Unwrap() error { return context.DeadlineExceeded }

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

// connectionTrace tells a write that never left from one whose reply was lost.
type connectionTrace struct{ sought, got atomic.Bool }

func (c *connectionTrace) attach(ctx context.Context) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { c.sought.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { c.got.Store(true) },
	})
}

func (c *connectionTrace) mayHaveSent(err error) bool {
	if c.sought.Load() || c.got.Load() {
		return c.got.Load()
	}
	// The transport is not net/http's, so only the error can tell.
	failure, isNetwork := errors.AsType[*net.OpError](err)
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, rejected := errors.AsType[*tls.CertificateVerificationError](err)
	return !unresolved && !rejected && (!isNetwork || failure.Op != "dial")
}

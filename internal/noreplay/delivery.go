package noreplay

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// verdict is what became of a delivery that failed.
type verdict int

const (
	doubtful   verdict = iota // the write may have run
	unsent                    // it did not, and the next delivery would fare no better
	turnedAway                // it did not, and another connection may take it
	skipped                   // it was kept off a connection that had been idle for too long
)

// maxIdle keeps writes off HTTP/1 connections that Apache and LiteSpeed are about to close, as they do after
// 5 s. A write that crosses the close on its way looks exactly like one whose reply was lost.
const maxIdle = 4 * time.Second

var (
	errIdle = errors.New("the connection has been idle for too long to take a write")
	// errReplay counts as a lost connection, so that a retry policy can repeat what is safe to repeat.
	errReplay = &net.OpError{Op: "read", Net: "http2", Err: errors.New("the server reset the request or closed the connection before it replied")}
)

// withheld marks the cause that was given to [Withhold].
type withheld struct{ error }

func (w withheld) Unwrap() error { return w.error }

type deliveryKey struct{}

// delivery follows one request through net/http.
type delivery struct {
	trusted  bool
	expects  bool // the body waits for 100 Continue
	oneShot  bool // the body cannot be had anew, and its reading is not seen
	cancel   context.CancelCauseFunc
	bodyRead atomic.Bool

	mu      sync.Mutex
	sought  bool // the transport is net/http's
	earlier bool // the request may have run on an earlier connection
	current use
}

// use is what has happened on the request's latest connection.
type use struct {
	conn        net.Conn
	got, reused bool
	wrote       bool // the headers, at least into a buffer
	broke       bool // writing failed
	settled     bool // a reply began, or a retry policy has decided on another try
}

func newDelivery(req *http.Request, trusted bool) (*delivery, context.Context) {
	d := &delivery{trusted: trusted, expects: req.Header.Get("Expect") != ""}
	var ctx context.Context
	ctx, d.cancel = context.WithCancelCause(context.WithValue(req.Context(), deliveryKey{}, d))
	return d, httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn:              d.seek,
		GotConn:              d.take,
		WroteHeaders:         func() { d.mark(&d.current.wrote, true) },
		WroteRequest:         func(info httptrace.WroteRequestInfo) { d.mark(&d.current.broke, info.Err != nil) },
		GotFirstResponseByte: d.allowAnother,
	})
}

func (d *delivery) mark(flag *bool, value bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	*flag = value
}

func (d *delivery) allowAnother() { d.mark(&d.current.settled, true) }

func (d *delivery) seek(string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sought = true
	if d.trusted {
		d.current = use{}
	}
}

// take is told of each connection before anything is written to it.
func (d *delivery) take(info httptrace.GotConnInfo) {
	d.mu.Lock()
	defer d.mu.Unlock()
	last := d.current
	d.sought, d.current = true, use{conn: info.Conn, got: true, reused: info.Reused}
	sent := last.wrote && !d.trusted
	d.earlier = d.earlier || sent
	switch {
	case sent && !last.settled && isHTTP2(last.conn) && last.conn != info.Conn:
		// net/http replays a request without a body after PROTOCOL_ERROR, which promises nothing, as it does after
		// GOAWAY, and does not say which it was. Only after REFUSED_STREAM does it stay on the connection.
		Withhold(info.Conn, d.cancel, errReplay)
	case info.IdleTime > maxIdle && !isHTTP2(info.Conn) && !d.earlier && !d.oneShot:
		Withhold(info.Conn, d.cancel, errIdle)
	}
}

// Withhold keeps a request off the connection that httptrace's GotConn has just reported, by cancelling its context.
func Withhold(conn net.Conn, cancel context.CancelCauseFunc, cause error) {
	cancel(withheld{cause})
	// HTTP/2 looks at the context before it writes, and shares the connection. HTTP/1 does neither.
	if conn != nil && !isHTTP2(conn) {
		_ = conn.Close()
	}
}

func isHTTP2(conn net.Conn) bool {
	secure, ok := conn.(interface{ ConnectionState() tls.ConnectionState })
	return ok && secure.ConnectionState().NegotiatedProtocol == "h2"
}

// judge returns what became of a delivery that ended in err, and the error to report.
func (d *delivery) judge(ctx context.Context, err error) (verdict, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	last := d.current
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errIdle):
		return skipped, cause
	case errors.Is(cause, errReplay):
		return doubtful, cause
	case d.earlier, !d.sought && !failedToConnect(err):
		return doubtful, err
	case !last.got, errors.As(cause, new(withheld)):
		return unsent, err
	case cause != nil || last.conn == nil: // net/http may still be writing
		return doubtful, err
	case wasRefused(err):
		return turnedAway, err
	// Over HTTP/1 the headers are flushed before the body is read.
	case !last.wrote, last.broke && !isHTTP2(last.conn) && !d.bodyRead.Load() && !d.expects && !d.oneShot:
		if last.reused || isHTTP2(last.conn) {
			return turnedAway, err
		}
		return unsent, err
	}
	return doubtful, err
}

// failedToConnect is for a transport other than net/http's, where only the error can tell.
func failedToConnect(err error) bool {
	failure, isNetwork := errors.AsType[*net.OpError](err)
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, rejected := errors.AsType[*tls.CertificateVerificationError](err)
	return unresolved || rejected || isNetwork && failure.Op == "dial"
}

// wasRefused knows the errors that promise that a request was not processed (RFC 9113, section 8.7), and the one
// for a connection that was closed before it was used. net/http exports no types for them.
func wasRefused(err error) bool {
	for errors.Unwrap(err) != nil { // a wrapper's text holds the user's URL
		err = errors.Unwrap(err)
	}
	text := strings.TrimPrefix(err.Error(), "http2: Transport: cannot retry err [")
	return strings.HasPrefix(text, "http2: Transport received Server's graceful shutdown GOAWAY") ||
		strings.HasPrefix(text, "http2: Transport received GOAWAY from server") ||
		strings.HasPrefix(text, "stream error: ") && strings.Contains(text, "; REFUSED_STREAM") ||
		text == "http: server closed idle connection"
}

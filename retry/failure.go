package retry

import (
	"compress/flate"
	"compress/gzip"
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/textproto"
	"net/url"
	"slices"
	"strings"
	"syscall"
)

// failure is what an error says about trying again. Of an error's causes, the
// greatest wins.
type failure int

const (
	unrecognized failure = iota // retried only on the word of a predicate or Strategy
	network                     // a timeout or connection failure
	permanent                   // never retried
)

// net/http exports no types for these, so they are known by how their text starts.
var (
	networkPrefixes = []string{
		"http: server closed idle connection",
		"http: unexpected EOF reading trailer",
		"http2: client connection lost",
		"http2: client conn is closed",
		"http2: client conn not usable",
		"http2: client conn could not be established",
		"http2: server sent GOAWAY",
		"http2: Transport received GOAWAY",
		"http2: Transport received Server's graceful shutdown GOAWAY",
		"http2: Transport: cannot retry err",
		"stream error: ",
	}
	permanentPrefixes = []string{
		"unsupported protocol scheme",
		"http: no Host in request URL",
		"http: nil Request.URL",
		"net/http: invalid ",
		"net/http: can't write control character in Request.URL",
		"malformed ", // HTTP response, status code, version, MIME header, chunked encoding
		"bad Content-Length",
		"invalid byte in chunk length",
		"empty hex number for chunk length",
		"http chunk length too large",
		"chunked line ends with bare LF",
		"invalid CR in chunked line",
		"connection error: PROTOCOL_ERROR",
	}
)

// IsNetworkFailure reports whether err is a timeout or a connection failure: DNS,
// refused, reset, an interrupted TLS handshake or a body cut short. It is the
// test that a [Policy] applies to errors, for use in predicates and strategies.
func IsNetworkFailure(err error) bool { return classify(err) == network }

// classify judges err and each of its causes. Wrappers say little themselves:
// every *url.Error is a net.Error, even around a rejected certificate.
func classify(err error) failure {
	if err == nil {
		return unrecognized
	}
	// Before the causes, since a timeout may be carried out by cancelling the try.
	if e, ok := err.(interface{ Timeout() bool }); ok && e.Timeout() {
		return network
	}
	verdict := classifyByType(err)
	switch wrapper := err.(type) { //nolint:errorlint // this is the walk that errors.As would make
	case interface{ Unwrap() error }:
		verdict = max(verdict, classify(wrapper.Unwrap()))
		// With no network failure under it, this wraps a reply that did not parse.
		if verdict == unrecognized && strings.HasPrefix(err.Error(), "net/http: HTTP/1.x transport connection broken") {
			return permanent
		}
	case interface{ Unwrap() []error }:
		for _, cause := range wrapper.Unwrap() {
			verdict = max(verdict, classify(cause))
		}
	default:
		// Only the innermost text is read: a wrapper's holds the user's URL.
		verdict = max(verdict, classifyByText(err.Error()))
	}
	return verdict
}

//nolint:errorlint // classify does the unwrapping
func classifyByType(err error) failure {
	switch e := err.(type) {
	case *tls.CertificateVerificationError, x509.UnknownAuthorityError, x509.HostnameError,
		x509.CertificateInvalidError, x509.SystemRootsError,
		url.InvalidHostError, url.EscapeError, *net.AddrError, *net.ParseError,
		tls.RecordHeaderError, textproto.ProtocolError, flate.CorruptInputError:
		return permanent
	case *url.Error:
		if e.Op == "parse" {
			return permanent
		}
	case *net.DNSError:
		return network
	case *net.OpError:
		if e.Op == "dial" || e.Op == "read" || e.Op == "write" {
			return network
		}
		if e.Op == "remote error" && strings.Contains(e.Err.Error(), "certificate") {
			return permanent // a TLS alert: the server rejected ours
		}
	}
	switch err {
	case context.Canceled, http.ErrSchemeMismatch, http.ErrLineTooLong, gzip.ErrHeader, gzip.ErrChecksum:
		return permanent
	case io.EOF, io.ErrUnexpectedEOF, syscall.ECONNREFUSED, syscall.ECONNRESET, syscall.ECONNABORTED,
		syscall.EPIPE, syscall.EHOSTUNREACH, syscall.ENETUNREACH:
		return network
	}
	return unrecognized
}

func classifyByText(text string) failure {
	startsText := func(prefix string) bool { return strings.HasPrefix(text, prefix) }
	// An HTTP/2 stream that our side reset over a protocol error held a malformed response.
	resetByUs := startsText("stream error: ") && strings.Contains(text, "PROTOCOL_ERROR") &&
		!strings.HasSuffix(text, "received from peer")
	switch {
	case resetByUs || slices.ContainsFunc(permanentPrefixes, startsText):
		return permanent
	case slices.ContainsFunc(networkPrefixes, startsText):
		return network
	}
	return unrecognized
}

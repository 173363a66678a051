package retry_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/retry"
)

// Tries made on an error by Standard, and by a Strategy that wants five.
var (
	transient    = [2]int{3, 5}
	unrecognized = [2]int{1, 5}
	neverRetried = [2]int{1, 1}
)

func checkTries(t *testing.T, err error, want [2]int) {
	t.Helper()
	if err == nil {
		t.Fatal("the request succeeded")
	}
	failure := outcome{err: err}
	got := [2]int{simulate(t, retry.Standard(), get(), failure).tries(), simulate(t, eager(), get(), failure).tries()}
	expect.Equal(t, "tries on "+err.Error(), got, want)
	expect.Equal(t, "IsNetworkFailure of "+err.Error(), retry.IsNetworkFailure(err), want == transient)
}

func fetch(client *http.Client, address string) error {
	defer client.CloseIdleConnections()
	resp, err := client.Get(address)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	_, err = io.ReadAll(resp.Body)
	return err
}

func plainClient() *http.Client { return &http.Client{Transport: &http.Transport{}} }

// rawServer reads the start of each connection, then lets reply answer it.
func rawServer(t *testing.T, reply func(*net.TCPConn)) (address string) {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			_, _ = conn.Read(make([]byte, 1<<16))
			reply(conn)
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

func writes(reply string) func(*net.TCPConn) {
	return func(conn *net.TCPConn) { _, _ = io.WriteString(conn, reply) }
}

func tlsServer(t *testing.T, config *tls.Config, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2, server.TLS, server.Config.ErrorLog = true, config, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func TestBrokenConnectionsAreRetriedAndMalformedRepliesAreNot(t *testing.T) {
	const ok = "HTTP/1.1 200 OK\r\n"
	const chunked = ok + "Transfer-Encoding: chunked\r\n\r\n"
	reset := func(conn *net.TCPConn) { _ = conn.SetLinger(0) }
	for name, tc := range map[string]struct {
		scheme string
		reply  func(*net.TCPConn)
		want   [2]int
	}{
		"hang-up":            {"http", writes(""), transient},
		"reset":              {"http", reset, transient},
		"handshake hang-up":  {"https", writes(""), transient},
		"handshake reset":    {"https", reset, transient},
		"headers cut":        {"http", writes(ok + "Server: x\r\n"), transient},
		"body cut":           {"http", writes(ok + "Content-Length: 9\r\n\r\nabc"), transient},
		"chunk cut":          {"http", writes(chunked + "9\r\nabc"), transient},
		"trailer cut":        {"http", writes(chunked + "1\r\na\r\n0\r\n"), transient},
		"not HTTP":           {"http", writes("hello\r\n\r\n"), neverRetried},
		"bad status":         {"http", writes("HTTP/1.1 abc OK\r\n\r\n"), neverRetried},
		"bad header":         {"http", writes(ok + "no colon\r\n\r\n"), neverRetried},
		"two lengths":        {"http", writes(ok + "Content-Length: 1\r\nContent-Length: 2\r\n\r\nab"), neverRetried},
		"bad chunk":          {"http", writes(chunked + "zz\r\nabc\r\n"), neverRetried},
		"bad gzip":           {"http", writes(ok + "Content-Encoding: gzip\r\n\r\nthis is plain text"), neverRetried},
		"HTTP on a TLS port": {"https", writes(ok + "\r\n"), neverRetried},
	} {
		t.Run(name, func(t *testing.T) {
			checkTries(t, fetch(plainClient(), tc.scheme+"://"+rawServer(t, tc.reply)), tc.want)
		})
	}
}

func TestHTTP2StreamResetIsRetried(t *testing.T) {
	server := tlsServer(t, nil, func(w http.ResponseWriter, _ *http.Request) {
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	})
	err := fetch(server.Client(), server.URL)
	mentions(t, err, "stream error")
	checkTries(t, err, transient)
}

func TestClientTimeoutIsRetried(t *testing.T) {
	client := plainClient()
	client.Timeout = 5 * ms
	silent := rawServer(t, func(conn *net.TCPConn) { _, _ = io.Copy(io.Discard, conn) })
	checkTries(t, fetch(client, "http://"+silent), transient)
}

func TestRejectedCertificateIsNeverRetried(t *testing.T) {
	server := tlsServer(t, nil, http.NotFound)
	checkTries(t, fetch(plainClient(), server.URL), neverRetried)
}

func TestBadURLIsNeverRetried(t *testing.T) {
	client := &http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("must not dial")
	}}}
	for _, address := range []string{"ftp://site.test", "site.test/wp-json", "http://", "http://a b/", "http://site.test/%zz", "::"} {
		checkTries(t, fetch(client, address), neverRetried)
	}
}

// cancellingTimeout is a per-try timeout that worked by cancelling the try.
type cancellingTimeout struct{}

func (cancellingTimeout) Error() string { return "try timed out" }
func (cancellingTimeout) Timeout() bool { return true }
func (cancellingTimeout) Unwrap() error { return context.Canceled }

func TestErrorsAreJudgedByTheirCause(t *testing.T) {
	for want, causes := range map[[2]int][]error{
		transient: {
			&net.OpError{Op: "dial", Err: &net.DNSError{Err: "no such host", IsNotFound: true}},
			&net.OpError{Op: "proxyconnect", Err: &net.OpError{Op: "dial", Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)}},
			&net.DNSError{Err: "server misbehaving"}, syscall.ECONNRESET, context.DeadlineExceeded, cancellingTimeout{},
			errors.Join(errors.New("other"), io.ErrUnexpectedEOF),
			errors.New(`http2: server sent GOAWAY and closed the connection; LastStreamID=1, ErrCode=NO_ERROR, debug=""`),
			errors.New("stream error: stream ID 1; PROTOCOL_ERROR; received from peer"),
		},
		unrecognized: {errors.New("out of ink"), errors.New("log says: stream error: "), os.ErrPermission},
		neverRetried: {
			context.Canceled,
			&net.OpError{Op: "dial", Err: context.Canceled},
			&net.OpError{Op: "dial", Err: &net.AddrError{Err: "invalid port", Addr: "99999"}},
			&net.OpError{Op: "remote error", Err: errors.New("tls: certificate required")},
			errors.New("stream error: stream ID 1; PROTOCOL_ERROR; malformed response from server: missing status pseudo header"),
		},
	} {
		for _, cause := range causes {
			checkTries(t, cause, want)
			// The user's own words must not sway the verdict.
			search := strings.Join([]string{"malformed HTTP response", "stream error: ", "certificate"}, ",")
			checkTries(t, fmt.Errorf("listing: %w", &url.Error{Op: "Get", URL: "/?search=" + search, Err: cause}), want)
		}
	}
}

package wire

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

// mishap is what a server does with a request instead of answering it.
type mishap func(f *http2.Framer, stream uint32)

func reset(code http2.ErrCode) mishap {
	return func(f *http2.Framer, stream uint32) { _ = f.WriteRSTStream(stream, code) }
}

func goAway(f *http2.Framer, _ uint32) { _ = f.WriteGoAway(0, http2.ErrCodeNo, nil) }

// framed is an HTTP/2 server that reads each request to its end, and meets the first ones with mishaps.
type framed struct {
	*httptest.Server
	mu      sync.Mutex
	mishaps []mishap
	bodies  []string
}

func newFramed(t *testing.T, mishaps ...mishap) *framed {
	s := &framed{Server: httptest.NewUnstartedServer(nil), mishaps: mishaps}
	s.EnableHTTP2 = true
	s.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) { s.serve(conn) }}
	s.StartTLS()
	t.Cleanup(func() { s.CloseClientConnections(); s.Close() })
	return s
}

func (s *framed) serve(conn net.Conn) {
	_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
	f := http2.NewFramer(conn, conn)
	_ = f.WriteSettings(http2.Setting{ID: http2.SettingInitialWindowSize, Val: 1 << 30})
	_ = f.WriteWindowUpdate(0, 1<<30)
	var body strings.Builder
	for {
		frame, err := f.ReadFrame()
		if err != nil {
			return
		}
		if data, ok := frame.(*http2.DataFrame); ok {
			body.Write(data.Data())
		}
		if end, ok := frame.(interface{ StreamEnded() bool }); ok && end.StreamEnded() {
			s.answer(f, frame.Header().StreamID, body.String())
			body.Reset()
		}
	}
}

func (s *framed) answer(f *http2.Framer, stream uint32, body string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bodies = append(s.bodies, body); len(s.bodies) <= len(s.mishaps) {
		s.mishaps[len(s.bodies)-1](f, stream)
		return
	}
	var block bytes.Buffer
	_ = hpack.NewEncoder(&block).WriteField(hpack.HeaderField{Name: ":status", Value: "204"})
	_ = f.WriteHeaders(http2.HeadersFrameParam{StreamID: stream, BlockFragment: block.Bytes(), EndHeaders: true, EndStream: true})
}

// received counts the requests, each of which must have had this body.
func (s *framed) received(t *testing.T, want string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, body := range s.bodies {
		if body != want {
			t.Errorf("got a body of %d bytes that are not the %d sent", len(body), len(want))
		}
	}
	return len(s.bodies)
}

// trusting returns a pool that trusts the server's certificate.
func trusting(t *testing.T, server *httptest.Server) *Pool {
	pool := NewPool()
	pool.transport.TLSClientConfig.RootCAs = server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
	pool.Hold()
	t.Cleanup(pool.Release)
	return pool
}

type outcome struct{ Succeeded, Uncertain bool }

func write(ctx context.Context, pool *Pool, client *http.Client, method, address string, body any) outcome {
	call := pipeline.Call{Request: &rest.Request{Method: method, URL: address, Header: http.Header{}, Body: body}, Tally: new(pipeline.Tally)}
	_, err := Send(client, Options{Pool: pool, MaxResponseBytes: 1 << 20, Companion: new(pipeline.Companion)})(ctx, call)
	return outcome{err == nil, call.Tally.Now().Uncertain}
}

func opaque(text string) io.Reader { return io.MultiReader(strings.NewReader(text)) }

func TestWriteIsResentOnlyIfHTTP2TurnedItAway(t *testing.T) {
	long := strings.Repeat("0123456789abcde\n", 80<<10)
	bodies := map[string]struct {
		text string
		make func(string) any
	}{
		"none":    {"", func(string) any { return nil }},
		"bytes":   {"text", func(s string) any { return rest.Bytes{Data: []byte(s)} }},
		"file":    {"text", func(s string) any { return pipeline.Streams{{Reader: strings.NewReader(s)}} }},
		"spooled": {long, func(s string) any { return pipeline.Streams{{Reader: opaque(s)}} }},
		"passing": {long, func(s string) any {
			return pipeline.Streams{{Reader: opaque(s), Size: int64(len(s))}, {Reader: opaque("")}}
		}},
	}
	for name, tc := range map[string]struct {
		mishap mishap
		resent bool
	}{
		"PROTOCOL_ERROR": {reset(http2.ErrCodeProtocol), false},
		"INTERNAL_ERROR": {reset(http2.ErrCodeInternal), false},
		"REFUSED_STREAM": {reset(http2.ErrCodeRefusedStream), true},
		"GOAWAY":         {goAway, true},
	} {
		for kind, body := range bodies {
			for _, through := range []string{"pool", "own client"} {
				t.Run(name+"/"+kind+"/"+through, func(t *testing.T) {
					server, resent := newFramed(t, tc.mishap), tc.resent
					var client *http.Client
					if through == "own client" {
						client = server.Client()
						resent = resent && (name != "GOAWAY" || kind != "none") // net/http hides which of two it was
					}
					got := write(t.Context(), trusting(t, server.Server), client, http.MethodDelete, server.URL, body.make(body.text))
					expect.Equal(t, "outcome", got, outcome{resent, !resent})
					expect.Equal(t, "requests", server.received(t, body.text), map[bool]int{false: 1, true: 2}[resent])
				})
			}
		}
	}
}

func TestTurnedAwayUploadThatCannotBeResentIsNotInDoubt(t *testing.T) {
	server, text := newFramed(t, goAway), strings.Repeat("x", 3<<20)
	body := pipeline.Streams{{Reader: opaque(text), Size: int64(len(text))}, {Reader: opaque("")}}
	expect.Equal(t, "outcome", write(t.Context(), trusting(t, server.Server), nil, http.MethodPost, server.URL, body), outcome{})
	expect.Equal(t, "requests", server.received(t, text), 1)
}

func TestRetryTransportReplaysOnlyWhatItsPolicyAllows(t *testing.T) {
	for _, text := range []string{"", "text"} {
		for _, tc := range []struct {
			method string
			mishap mishap
			want   int
		}{
			{http.MethodPost, reset(http2.ErrCodeProtocol), 1},
			{http.MethodPut, reset(http2.ErrCodeInternal), 2},
			{http.MethodPost, reset(http2.ErrCodeRefusedStream), 2},
		} {
			for _, alone := range []bool{true, false} {
				server := newFramed(t, tc.mishap)
				client := &http.Client{Transport: retry.NewTransport(server.Client().Transport, &retry.Policy{BaseDelay: retry.NoDelay})}
				if !alone {
					write(t.Context(), NewPool(), client, tc.method, server.URL, rest.Bytes{Data: []byte(text)})
				} else if resp, err := client.Do(expect.Must(http.NewRequestWithContext(t.Context(), tc.method, server.URL, strings.NewReader(text)))(t)); err == nil {
					_ = resp.Body.Close()
				}
				if got := server.received(t, text); got != tc.want {
					t.Errorf("%s %q, alone %v: %d requests, want %d", tc.method, text, alone, got, tc.want)
				}
			}
		}
	}
}

// piped serves HTTP/1 over pipes, which a synctest bubble can wait on.
type piped struct {
	net.Listener
	conns            chan net.Conn
	dials, requests  atomic.Int64
	failsTheNextSend atomic.Bool
}

func newPiped(t *testing.T) (*piped, *http.Client) {
	p := &piped{conns: make(chan net.Conn)}
	server := &http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		p.requests.Add(1)
	})}
	go func() { _ = server.Serve(p) }()
	t.Cleanup(func() { _ = server.Close() })
	return p, &http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		p.dials.Add(1)
		p.conns <- far
		return flaky{near, p}, nil
	}}}
}

func (p *piped) Accept() (net.Conn, error) {
	if conn, open := <-p.conns; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p *piped) Close() error { close(p.conns); return nil }

type flaky struct {
	net.Conn
	site *piped
}

func (f flaky) Write(p []byte) (int, error) {
	if f.site.failsTheNextSend.Swap(false) {
		return 0, io.ErrClosedPipe
	}
	return f.Conn.Write(p)
}

func TestWriteAvoidsAnHTTP1ConnectionThatIsDyingOrDead(t *testing.T) {
	for name, body := range map[string]func() any{
		"none":   func() any { return nil },
		"bytes":  func() any { return rest.Bytes{Data: []byte("text")} },
		"stream": func() any { return pipeline.Streams{{Reader: opaque("text")}} },
	} {
		synctest.Test(t, func(t *testing.T) {
			site, client := newPiped(t)
			var dials []int64
			for _, before := range []func(){
				func() {},
				func() { time.Sleep(3900 * time.Millisecond) },
				func() { time.Sleep(4100 * time.Millisecond) },
				func() { site.failsTheNextSend.Store(true) },
			} {
				synctest.Wait()
				before()
				expect.Equal(t, name, write(t.Context(), NewPool(), client, http.MethodPost, "http://example.test", body()), outcome{Succeeded: true})
				dials = append(dials, site.dials.Load())
			}
			expect.Equal(t, name+": dials and requests", append(dials, site.requests.Load()), []int64{1, 1, 2, 3, 4})
		})
	}
}

func TestResendingEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var requests int
		refusing := roundTripper(func(req *http.Request) (*http.Response, error) {
			requests++
			conn, _ := net.Pipe()
			httptrace.ContextClientTrace(req.Context()).GotConn(httptrace.GotConnInfo{Conn: conn})
			return nil, http2.StreamError{Code: http2.ErrCodeRefusedStream}
		})
		expect.Equal(t, "outcome", write(t.Context(), NewPool(), &http.Client{Transport: refusing}, http.MethodPost, "https://example.test", nil), outcome{})
		expect.Equal(t, "requests", requests, 7)
	})
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

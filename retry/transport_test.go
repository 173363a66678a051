package retry_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/retry"
)

func instant() *retry.Policy { return &retry.Policy{BaseDelay: retry.NoDelay} }

// unavailable answers 503 and keeps the bodies it was sent.
type unavailable struct {
	bodies     []string
	idleClosed int
}

func (u *unavailable) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	if r.Body != nil {
		body, _ = io.ReadAll(r.Body)
		r.Body.Close()
	}
	u.bodies = append(u.bodies, string(body))
	return outcome{status: 503}.result()
}

func (u *unavailable) CloseIdleConnections() { u.idleClosed++ }

func put(body io.Reader) *http.Request {
	req, _ := http.NewRequest(http.MethodPut, "https://site.test/", body)
	return req
}

func send(t *testing.T, transport http.RoundTripper, req *http.Request) *http.Response {
	t.Helper()
	resp, err := transport.RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { resp.Body.Close() })
	return resp
}

func TestTransportResendsTheWholeBodyAndKeepsThePool(t *testing.T) {
	base := &unavailable{}
	transport := retry.NewTransport(base, instant())
	body, _ := io.ReadAll(send(t, transport, put(strings.NewReader("post"))).Body)
	expect.Equal(t, "sent", base.bodies, []string{"post", "post", "post"})
	expect.Equal(t, "last reply", string(body), "body")
	expect.Equal(t, "pool closed by failing", base.idleClosed, 0)
	(&http.Client{Transport: transport}).CloseIdleConnections()
	expect.Equal(t, "pool closed on request", base.idleClosed, 1)
}

func TestTransportSendsStreamsAndMultipartOnce(t *testing.T) {
	files := []*strings.Reader{strings.NewReader("file"), strings.NewReader("file")}
	stream, multipart := put(&trackedBody{Reader: files[0]}), put(files[1])
	multipart.Header.Set("Content-Type", "multipart/form-data; boundary=x")
	for i, req := range []*http.Request{stream, multipart} {
		base := &unavailable{}
		send(t, retry.NewTransport(roundTripFunc(func(r *http.Request) (*http.Response, error) {
			if files[i].Len() != len("file") {
				t.Error("the body was copied")
			}
			return base.RoundTrip(r)
		}), eager()), req)
		expect.Equal(t, "sent", base.bodies, []string{"file"})
	}
}

func TestTransportReportsABodyItCannotReopen(t *testing.T) {
	req := put(strings.NewReader("post"))
	req.GetBody = func() (io.ReadCloser, error) { return nil, errors.New("file is gone") }
	_, err := retry.NewTransport(&unavailable{}, instant()).RoundTrip(req)
	mentions(t, err, "request body", "file is gone")
}

func TestTransportStacksWithoutChangingTheRequest(t *testing.T) {
	var signatures [][]string
	signer := roundTripFunc(func(r *http.Request) (*http.Response, error) {
		r.Header.Add("Signature", "s")
		signatures = append(signatures, r.Header["Signature"])
		return outcome{status: 503}.result()
	})
	req := request("PUT", "Idempotency-Key", "k")
	send(t, retry.NewTransport(signer, instant()), req)
	expect.Equal(t, "signatures", signatures, [][]string{{"s"}, {"s"}, {"s"}})
	expect.Equal(t, "caller's header", req.Header, http.Header{"Idempotency-Key": {"k"}})
}

func TestOutermostPolicyDecides(t *testing.T) {
	for want, outer := range map[int]*retry.Policy{3: instant(), 1: nil} {
		base := &unavailable{}
		inner := retry.NewTransport(base, eager())
		send(t, retry.NewTransport(inner, outer), get())
		expect.Equal(t, "tries inside a Transport", len(base.bodies), want)

		base.bodies = nil
		_, err := outer.Do(retry.Call{Request: get(), Try: func(ctx context.Context) (*http.Response, error) {
			return (&http.Client{Transport: inner}).Do(get().WithContext(ctx))
		}})
		expect.Equal(t, "error", err, nil)
		expect.Equal(t, "tries inside Do", len(base.bodies), want)
	}
}

func TestTransportCopiesAndChecksItsPolicy(t *testing.T) {
	base, p := &unavailable{}, instant()
	transport := retry.NewTransport(base, p)
	p.MaxAttempts = -1
	send(t, transport, get())

	body := &trackedBody{}
	_, err := retry.NewTransport(base, p).RoundTrip(put(body))
	mentions(t, err, "MaxAttempts")
	expect.Equal(t, "request body closed", body.closed, true)
	expect.Equal(t, "tries", len(base.bodies), 3)
}

func TestKeyedWriteIsNotReplayedByNetHTTP(t *testing.T) {
	for _, key := range []string{"Idempotency-Key", "X-Idempotency-Key"} {
		for _, body := range []string{"", "post"} {
			var received atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
				if r.Header.Get(key) == "k" {
					_, _ = io.Copy(io.Discard, r.Body)
					received.Add(1)
					panic(http.ErrAbortHandler)
				}
			}))
			defer server.Close()
			// Only a connection that was used before is replayed.
			writesThrough := func(transport http.RoundTripper) int32 {
				warm, _ := http.NewRequest(http.MethodGet, server.URL, nil)
				send(t, transport, warm)
				req, _ := http.NewRequest(http.MethodPost, server.URL, strings.NewReader(body))
				req.Header.Set(key, "k")
				if _, err := transport.RoundTrip(req); err == nil {
					t.Error("the write succeeded")
				}
				return received.Swap(0)
			}
			bare := server.Client().Transport
			expect.Equal(t, "writes through net/http alone", writesThrough(bare), 2)
			expect.Equal(t, "writes through a Transport", writesThrough(retry.NewTransport(bare, instant())), 1)
			expect.Equal(t, "writes with no policy", writesThrough(retry.NewTransport(bare, nil)), 1)
		}
	}
}

func TestTransportRetriesAReplyCutShort(t *testing.T) {
	for _, cut := range []string{
		"Content-Length: 9\r\n\r\n[1",
		"Content-Type: application/json; charset=UTF-8\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n[1\r\n",
	} {
		var tries atomic.Int32
		address := rawServer(t, func(conn *net.TCPConn) {
			reply := cut
			if tries.Add(1) == 2 {
				reply = "Connection: close\r\nContent-Length: 5\r\n\r\n[1,2]"
			}
			writes("HTTP/1.1 200 OK\r\n" + reply)(conn)
		})
		transport := retry.NewTransport(&http.Transport{}, instant())
		req, _ := http.NewRequest(http.MethodGet, "http://"+address, nil)
		body, _ := io.ReadAll(send(t, transport, req).Body)
		expect.Equal(t, "body", string(body), "[1,2]")

		if _, err := transport.RoundTrip(req); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("error = %v when every reply is cut", err)
		}
		expect.Equal(t, "tries", tries.Load(), 2+3)
	}
}

func replyWith(status int, contentType string, length int64, body io.Reader) http.RoundTripper {
	return roundTripFunc(func(*http.Request) (*http.Response, error) {
		header := http.Header{"Content-Type": {contentType}}
		return &http.Response{StatusCode: status, Header: header, ContentLength: length, Body: io.NopCloser(body)}, nil
	})
}

func TestTransportLeavesDownloadsAndStreamsUnread(t *testing.T) {
	const size = 3 << 20
	for name, tc := range map[string]struct {
		method, contentType string
		length              int64
		readAhead           int
	}{
		"event stream":     {"GET", "text/event-stream", -1, 0},
		"large file":       {"GET", "application/json", size, 0},
		"reply to a write": {"POST", "application/json", -1, 0},
		"endless JSON":     {"GET", "application/json", -1, 1<<20 + 1},
	} {
		source := strings.NewReader(strings.Repeat("x", size))
		resp := send(t, retry.NewTransport(replyWith(200, tc.contentType, tc.length, source), instant()), request(tc.method))
		expect.Equal(t, name+": read ahead", size-source.Len(), tc.readAhead)
		delivered, _ := io.Copy(io.Discard, resp.Body)
		expect.Equal(t, name+": delivered", delivered, size)
	}
}

func TestRefusalCutShortKeepsItsStatusAndItsError(t *testing.T) {
	cut := io.MultiReader(strings.NewReader("no"), iotest.ErrReader(io.ErrUnexpectedEOF))
	resp := send(t, retry.NewTransport(replyWith(403, "text/html", 9, cut), instant()), get())
	body, err := io.ReadAll(resp.Body)
	expect.Equal(t, "reply", fmt.Sprintf("%d %s %v", resp.StatusCode, body, err), "403 no unexpected EOF")
}

func TestConcurrentCallsCountTheirOwnTries(t *testing.T) {
	var tries atomic.Int32
	transport := retry.NewTransport(roundTripFunc(func(*http.Request) (*http.Response, error) {
		tries.Add(1)
		return outcome{status: 503}.result()
	}), instant())
	var calls sync.WaitGroup
	for range 50 {
		calls.Go(func() { _, _ = transport.RoundTrip(get()) })
	}
	calls.Wait()
	expect.Equal(t, "tries", tries.Load(), 150)
}

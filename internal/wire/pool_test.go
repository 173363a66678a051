package wire

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress/internal/testing/expect"
)

// forgettable is a connection whose bytes can start to go nowhere.
type forgettable struct {
	net.Conn
	forgotten *atomic.Bool
}

func (c forgettable) Write(p []byte) (int, error) {
	if c.forgotten.Load() {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

func TestDeadHTTP2ConnectionIsReplaced(t *testing.T) {
	certified := httptest.NewTLSServer(nil)
	defer certified.Close()
	synctest.Test(t, func(t *testing.T) {
		listener := &piped{conns: make(chan net.Conn)}
		server := &http.Server{Handler: http.NotFoundHandler(), TLSConfig: &tls.Config{Certificates: certified.TLS.Certificates, SessionTicketsDisabled: true}}
		go func() { _ = server.ServeTLS(listener, "", "") }()
		defer server.Close()
		pool := trusting(t, certified)
		pool.transport.TLSClientConfig.InsecureSkipVerify = true // the bubble's clock is in the year 2000
		var latest *atomic.Bool
		pool.transport.Proxy, pool.transport.DialContext = nil, func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			latest = new(atomic.Bool)
			listener.conns <- far
			return forgettable{near, latest}, nil
		}
		succeeds := func() bool {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			return write(ctx, pool, nil, http.MethodGet, "https://example.test", nil).Succeeded
		}
		healthy := succeeds()
		first := latest
		time.Sleep(time.Minute)
		expect.Equal(t, "a healthy connection stays", healthy && succeeds() && latest == first, true)

		latest.Store(true)
		expect.Equal(t, "at first", succeeds(), false)
		time.Sleep(2 * pingAfter)
		expect.Equal(t, "after the ping", succeeds(), true)
		pool.CloseIdle()
	})
}

func TestLastReleaseLeavesNoConnection(t *testing.T) {
	for _, multiplexed := range []bool{false, true} {
		for _, cancelled := range []bool{false, true} {
			arrived, finish, closed := make(chan struct{}), make(chan struct{}), make(chan struct{})
			server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				close(arrived)
				select {
				case <-finish:
				case <-r.Context().Done():
				}
				_, _ = io.WriteString(w, "{}")
			}))
			server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
				if state == http.StateClosed {
					close(closed)
				}
			}
			server.EnableHTTP2 = multiplexed
			server.StartTLS()
			pool := trusting(t, server)
			ctx, cancel := context.WithCancel(t.Context())
			go func() {
				<-arrived
				if pool.Release(); cancelled {
					cancel()
				} else {
					close(finish)
				}
			}()
			expect.Equal(t, "succeeded", write(ctx, pool, nil, http.MethodGet, server.URL, nil).Succeeded, !cancelled)
			select {
			case <-closed:
			case <-time.After(10 * time.Second):
				t.Errorf("HTTP/2 %v, cancelled %v: the connection is still open", multiplexed, cancelled)
			}
			cancel()
			server.Close()
		}
	}
}

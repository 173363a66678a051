package livewp

import (
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"
	"time"
)

// Fault is what a proxy does to one request. The zero value passes it on.
type Fault struct {
	// Delay holds the request back before anything else happens.
	Delay time.Duration
	// DropRequest closes the connection without telling the site.
	DropRequest bool
	// DropReply lets the site handle the request in full, then closes the connection.
	DropReply bool
	// Status, if not zero, is sent with a page of HTML instead of asking the
	// site. With DropReply it replaces the site's reply, as when a gateway times out.
	Status int
}

// Traffic counts what has reached a proxy. Bytes are those of bodies that it passed on.
type Traffic struct {
	Requests      int64
	RequestBytes  int64
	ResponseBytes int64
}

// ProxiedSite is a site at a proxy's address. The links, headers and redirects
// that WordPress builds for a proxied request name the proxy too.
type ProxiedSite struct {
	*Site

	forward                               *httputil.ReverseProxy
	decide                                func(*http.Request) Fault
	requests, requestBytes, responseBytes atomic.Int64
}

// Proxy puts a loopback reverse proxy in front of site until the test ends.
// decide, which may be nil, is called for each request, concurrently, and must
// leave the body readable.
func Proxy(t testing.TB, site *Site, decide func(*http.Request) Fault) *ProxiedSite {
	t.Helper()
	upstream := site.home(t)
	p := &ProxiedSite{decide: decide, forward: &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: upstream.Scheme, Host: upstream.Host})
			r.Out.URL.RawQuery = r.In.URL.RawQuery // even what net/url cannot parse
			r.Out.Header.Set("X-Livewp-Origin", "http://"+r.In.Host)
			r.Out.Header.Set("Via", "1.1 livewp") // nginx then leaves replies uncompressed, so that Traffic is as on php -S
		},
		Transport: &http.Transport{DisableKeepAlives: true, DisableCompression: true},
		ErrorLog:  log.New(t.Output(), "livewp: ", 0),
	}}
	server := httptest.NewServer(http.HandlerFunc(p.serve))
	t.Cleanup(server.Close)
	p.Site = site.movedTo(t, server.URL)
	return p
}

// Traffic returns the totals so far.
func (p *ProxiedSite) Traffic() Traffic {
	return Traffic{p.requests.Load(), p.requestBytes.Load(), p.responseBytes.Load()}
}

func (p *ProxiedSite) serve(w http.ResponseWriter, r *http.Request) {
	p.requests.Add(1)
	var fault Fault
	if p.decide != nil {
		fault = p.decide(r)
	}
	select {
	case <-time.After(fault.Delay):
	case <-r.Context().Done():
		return
	}

	r = r.Clone(r.Context())
	r.Body = countedBody{r.Body, &p.requestBytes}
	switch {
	case fault.DropRequest:
		panic(http.ErrAbortHandler)
	case fault.DropReply:
		p.forward.ServeHTTP(httptest.NewRecorder(), r.WithContext(context.WithoutCancel(r.Context())))
		if fault.Status == 0 {
			panic(http.ErrAbortHandler)
		}
		fallthrough
	case fault.Status != 0:
		w.WriteHeader(fault.Status)
		_, _ = io.WriteString(w, "<html><body>"+http.StatusText(fault.Status)+"</body></html>")
	default:
		p.forward.ServeHTTP(countedWriter{w, &p.responseBytes}, r)
	}
}

func (s *Site) movedTo(t testing.TB, origin string) *Site {
	moved := *s
	moved.URL = origin + s.home(t).Path
	moved.Members = nil
	for _, member := range s.Members {
		moved.Members = append(moved.Members, member.movedTo(t, origin))
	}
	return &moved
}

type countedBody struct {
	io.ReadCloser
	total *atomic.Int64
}

func (b countedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.total.Add(int64(n))
	return n, err
}

type countedWriter struct {
	http.ResponseWriter
	total *atomic.Int64
}

func (w countedWriter) Write(p []byte) (int, error) {
	w.total.Add(int64(len(p))) // first, so that a client that has the reply sees it counted
	return w.ResponseWriter.Write(p)
}

// Unwrap lets the reverse proxy flush.
func (w countedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

//go:build unix

package crash

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/wordpress/wordpress/internal/testing/expect"
)

type fault string

const (
	lostReply      fault = "lost reply"
	lostRequest    fault = "lost request"
	gatewayTimeout fault = "504 after running"
	rateLimit      fault = "429"
	stall          fault = "stall"
	late           fault = "late"
	overtaken      fault = "later than its successor"
)

// Every faultEvery-th request that changes the site meets the next of the faults.
const faultEvery = 8

var faults = []fault{overtaken, lostReply, late, lostRequest, stall, gatewayTimeout, rateLimit, lostReply, lostReply}

// A proxy stands between the workers and WordPress, and brings about the faults, kills and freeze.
type proxy struct {
	*trial
	forward *httputil.ReverseProxy

	mu       sync.Mutex
	requests int
	met      map[fault]int
	underWay map[string]int // by the key of the write, or "" if the request names none
}

func newProxy(tr *trial) (p *proxy, address string) {
	home := expect.Must(url.Parse(tr.site.URL))(tr.t)
	p = &proxy{trial: tr, met: map[fault]int{}, underWay: map[string]int{}, forward: &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: home.Scheme, Host: home.Host})
			r.Out.Header.Set("X-Livewp-Origin", "http://"+r.In.Host)
		},
		Transport: &http.Transport{DisableKeepAlives: true},
	}}
	server := httptest.NewServer(p)
	tr.t.Cleanup(server.Close)
	return p, server.URL + home.Path
}

// begin numbers a request that changes the site, and picks its fault.
func (p *proxy) begin(key string) (number int, f fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.underWay[key]++
	if p.requests++; p.requests%faultEvery == 0 {
		f = faults[p.requests/faultEvery%len(faults)]
		p.met[f]++
	}
	return p.requests, f
}

func (p *proxy) end(key string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.underWay[key]--; p.underWay[key] == 0 {
		delete(p.underWay, key)
	}
}

// holds reports whether a request for a write may yet land, or any request at all if there is no key.
func (p *proxy) holds(key string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.underWay[key] > 0 || key == "" && len(p.underWay) > 0
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	pid, _ := strconv.Atoi(r.Header.Get(workerHeader)) // 0 is nobody's
	site := r.Header.Get(siteHeader)
	p.crew.heard(pid, site)
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r = r.Clone(context.Background()) // PHP runs on when its caller dies
	r.Body = io.NopCloser(bytes.NewReader(body))
	ask := func() *httptest.ResponseRecorder {
		reply := httptest.NewRecorder()
		p.forward.ServeHTTP(reply, r)
		return reply
	}
	if r.Method == http.MethodGet {
		pass(w, ask())
		return
	}

	key := string(keyPattern.Find(body))
	number, f := p.begin(key)
	if f == late || f == overtaken {
		go func() {
			defer p.end(key)
			if time.Sleep(2 * time.Second); f == overtaken && key != "" {
				p.awaitSuccessor(key)
			}
			ask()
		}()
		w.WriteHeader(http.StatusGatewayTimeout)
		return
	}
	defer p.end(key)

	// Kills are spread over the run. They come before WordPress has the request, while it works, and before the reply.
	kill := func() bool { return p.crew.kill(pid, site, min(*kills, number*(*kills+2) / *writes)) }
	switch {
	case f == lostRequest:
		panic(http.ErrAbortHandler)
	case f == rateLimit:
		w.Header().Set("Retry-After", "1")
		w.WriteHeader(http.StatusTooManyRequests)
		return
	case f == stall:
		time.Sleep(3 * time.Second)
	case number > *writes/10 && p.crew.freeze(pid, site):
		for !p.crew.isAwake() && p.t.Context().Err() == nil {
			time.Sleep(100 * time.Millisecond)
		}
	case number%3 == 0 && kill():
		return
	case number%3 == 1:
		defer time.AfterFunc(10*time.Millisecond, func() { kill() }).Stop()
	}
	switch reply := ask(); {
	case f == lostReply:
		panic(http.ErrAbortHandler)
	case f == gatewayTimeout:
		w.WriteHeader(http.StatusGatewayTimeout)
	case number%3 == 2 && kill():
	default:
		pass(w, reply)
	}
}

func pass(w http.ResponseWriter, reply *httptest.ResponseRecorder) {
	for name, values := range reply.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w) // the worker may be dead
}

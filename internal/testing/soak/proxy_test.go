package soak

import (
	"context"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wordpress/wordpress/rest"
)

// A fault is what the proxy does with a request.
type fault struct {
	*event
	perMille int
	// reachesSite lets the site run the request before deliver does.
	reachesSite bool
	deliver     func(*exchange)
}

var faults = []fault{
	{newEvent("reset before the site ran the request"), 10, false, (*exchange).reset},
	{newEvent("reset after the site ran it"), 15, true, (*exchange).reset},
	{newEvent("body cut short"), 15, true, (*exchange).sendHalf},
	{newEvent("stall before the site ran the request"), 3, false, (*exchange).stall},
	{newEvent("stall in the middle of the body"), 3, true, func(x *exchange) { x.sendHalf(); x.stall() }},
	{newEvent("429 with Retry-After: 0"), 15, false, func(x *exchange) { x.throttle("0") }},
	{newEvent("429 with Retry-After: 1"), 3, false, func(x *exchange) { x.throttle("1") }},
	{newEvent("503 before the site ran the request"), 15, false, (*exchange).unavailable},
	failedAfter, lateRequest, lateReply,
}

// Callers also order these by name, since a stale read needs one at just the right place.
var (
	failedAfter = fault{newEvent("503 after the site ran it"), 15, true, (*exchange).unavailable}
	lateRequest = fault{newEvent("request held back"), 20, false, func(x *exchange) { time.Sleep(holdBack); x.runAtSite(); x.send() }}
	lateReply   = fault{newEvent("reply held back"), 20, true, func(x *exchange) { time.Sleep(holdBack); x.send() }}
)

var noFault = fault{newEvent("request left alone"), 0, true, (*exchange).send}

const (
	holdBack    = 20 * time.Millisecond
	faultHeader = "X-Fault"
)

func (f fault) order() rest.Option { return rest.Header(faultHeader, f.name) }

// The proxy answers these itself, without faults.
const (
	stalledRoute = "/soak/v1/stalled"
	gatedRoute   = "/soak/v1/gated"
)

// gate holds requests until it is opened.
type gate struct {
	arrived atomic.Int64
	open    chan struct{}
}

// proxy is the loopback server between the client and the site.
type proxy struct {
	life    context.Context
	site    http.Handler
	creates *ledger
	gate    atomic.Pointer[gate]

	mu   sync.Mutex
	dice *rand.Rand
}

func (p *proxy) pick(ordered string) fault {
	if i := slices.IndexFunc(faults, func(f fault) bool { return f.name == ordered }); i >= 0 {
		return faults[i]
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	roll := p.dice.IntN(1000)
	for _, f := range faults {
		if roll -= f.perMille; roll < 0 {
			return f
		}
	}
	return noFault
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := &exchange{proxy: p, w: w, r: r}
	switch r.URL.Path {
	case "/wp-json" + stalledRoute:
		x.stall()
	case "/wp-json" + gatedRoute:
		g := p.gate.Load()
		g.arrived.Add(1)
		<-g.open
		answer(w, http.StatusOK, true)
	default:
		p.forward(x)
	}
}

func (p *proxy) forward(x *exchange) {
	x.recordCreate(func(c *create) { c.arrived++ })
	f := p.pick(x.r.Header.Get(faultHeader))
	f.note()
	if f.reachesSite {
		x.runAtSite()
	}
	f.deliver(x)
}

type exchange struct {
	*proxy
	w     http.ResponseWriter
	r     *http.Request
	reply *httptest.ResponseRecorder
}

func (x *exchange) recordCreate(change func(*create)) {
	if slug := x.r.Header.Get(createHeader); slug != "" {
		x.creates.update(slug, change)
	}
}

func (x *exchange) runAtSite() {
	x.reply = httptest.NewRecorder()
	x.site.ServeHTTP(x.reply, x.r)
	maps.Copy(x.w.Header(), x.reply.Header())
	if x.reply.Code == http.StatusForbidden {
		x.recordCreate(func(c *create) { c.expired++ })
	}
}

func (x *exchange) send() { x.sendFirst(x.reply.Body.Len()) }

// sendHalf makes net/http close the connection when the handler returns.
func (x *exchange) sendHalf() { x.sendFirst(x.reply.Body.Len() / 2) }

func (x *exchange) sendFirst(n int) {
	x.w.Header().Set("Content-Length", strconv.Itoa(x.reply.Body.Len()))
	x.w.WriteHeader(x.reply.Code)
	_, _ = x.w.Write(x.reply.Body.Bytes()[:n])
	_ = http.NewResponseController(x.w).Flush()
}

func (x *exchange) reset() {
	if conn, _, err := http.NewResponseController(x.w).Hijack(); err == nil {
		_ = conn.(*net.TCPConn).SetLinger(0)
		_ = conn.Close()
	}
}

// stall lasts until the client hangs up, which net/http notices only once the body is read.
func (x *exchange) stall() {
	_, _ = io.Copy(io.Discard, x.r.Body)
	select {
	case <-x.r.Context().Done():
	case <-x.life.Done():
	}
}

func (x *exchange) throttle(seconds string) {
	x.w.Header().Set("Retry-After", seconds)
	http.Error(x.w, "slow down", http.StatusTooManyRequests)
}

func (x *exchange) unavailable() { http.Error(x.w, "no upstream", http.StatusServiceUnavailable) }

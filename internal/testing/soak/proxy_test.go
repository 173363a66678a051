package soak

import (
	"context"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/http2"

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
	resetAfter,
	{newHTTP2Event("PROTOCOL_ERROR before the site ran the request"), 2, false, (*exchange).protocolError},
	protocolErrorAfter, refusedStream, reload,
	{newHTTP2Event("connection lost with all its streams"), 1, true, func(x *exchange) { linkOf(x.r).reset() }},
	{newEvent("connection closed after a reply, without notice"), 2, true, func(x *exchange) { x.send(); _ = linkOf(x.r).conn.Close() }},
	{newEvent("connection left dead after a reply"), 2, true, func(x *exchange) { linkOf(x.r).dead.Store(true); x.send() }},
	{newEvent("body cut short"), 15, true, (*exchange).sendHalf},
	{newEvent("stall before the site ran the request"), 3, false, (*exchange).stall},
	{newEvent("stall in the middle of the body"), 3, true, func(x *exchange) { x.sendHalf(); x.stall() }},
	{newEvent("429 with Retry-After: 0"), 15, false, func(x *exchange) { x.throttle("0") }},
	{newEvent("429 with Retry-After: 1"), 3, false, func(x *exchange) { x.throttle("1") }},
	{newEvent("503 before the site ran the request"), 15, false, (*exchange).unavailable},
	failedAfter, lateRequest, lateReply,
}

// Callers also order these by name, since a stale read or a doubled write needs one at just the right place.
var (
	resetAfter         = fault{newEvent("reset after the site ran it"), 15, true, (*exchange).reset}
	protocolErrorAfter = fault{newHTTP2Event("PROTOCOL_ERROR after the site ran it"), 2, true, (*exchange).protocolError}
	refusedStream      = fault{newHTTP2Event("REFUSED_STREAM"), 5, false, (*exchange).refuseStream}
	reload             = fault{newEvent("reload"), 2, false, (*exchange).reload}
	failedAfter        = fault{newEvent("503 after the site ran it"), 15, true, (*exchange).unavailable}
	lateRequest        = fault{newEvent("request held back"), 20, false, func(x *exchange) { time.Sleep(holdBack); x.runAtSite(); x.send() }}
	lateReply          = fault{newEvent("reply held back"), 20, true, func(x *exchange) { time.Sleep(holdBack); x.send() }}
)

// questionFailed comes often, since few requests ask whom the site takes the caller for.
var questionFailed = fault{newEvent("503 for the question of who the caller is"), 250, false, (*exchange).unavailable}

var noFault = fault{newEvent("request left alone"), 0, true, (*exchange).send}

var (
	deadLinkUsed = newEvent("request on a dead connection")
	goneAway     = newHTTP2Event("request turned away by GOAWAY")
)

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
	life     context.Context
	protocol protocol
	site     http.Handler
	sessions sessionLog
	cache    pageCache
	writes   *ledger
	gate     atomic.Pointer[gate]

	mu   sync.Mutex
	dice *rand.Rand
}

// pick obeys an order for every read, but for a write only once, so that a repeat gets through.
func (p *proxy) pick(r *http.Request) fault {
	ordered := r.Header.Get(faultHeader)
	if r.Header.Get(writeHeader) != "" {
		first := false
		p.writes.record(r, func(w *write) { w.arrived++; first = w.arrived == 1 })
		if !first {
			ordered = ""
		}
	}
	if i := slices.IndexFunc(faults, func(f fault) bool { return f.name == ordered }); i >= 0 && faults[i].occursIn(p.protocol) {
		return faults[i]
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if path := r.URL.Path; (path == "/wp-json"+meRoute || path == "/wp-json"+settingsRoute) && p.dice.IntN(1000) < questionFailed.perMille {
		return questionFailed
	}
	roll := p.dice.IntN(1000)
	for _, f := range faults {
		if !f.occursIn(p.protocol) {
			continue
		}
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
	if link := linkOf(x.r); link.dead.Load() {
		deadLinkUsed.note()
		link.reset()
		return
	}
	f := p.pick(x.r)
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

func (x *exchange) runAtSite() {
	x.reply = x.cache.fetch(x.site, x.r)
	maps.Copy(x.w.Header(), x.reply.Header())
}

func (x *exchange) send() { x.sendFirst(x.reply.Body.Len()) }

// sendHalf ends the stream, or over HTTP/1 the connection, when the handler returns.
func (x *exchange) sendHalf() { x.sendFirst(x.reply.Body.Len() / 2) }

func (x *exchange) sendFirst(n int) {
	x.w.Header().Set("Content-Length", strconv.Itoa(x.reply.Body.Len()))
	x.w.WriteHeader(x.reply.Code)
	_, _ = x.w.Write(x.reply.Body.Bytes()[:n])
	_ = http.NewResponseController(x.w).Flush()
}

// reset ends the stream, or over HTTP/1 the connection.
func (x *exchange) reset() {
	if st, ok := x.w.(*stream); ok {
		st.reset(http2.ErrCodeInternal)
	} else {
		linkOf(x.r).reset()
	}
}

// protocolError promises nothing, but net/http takes it as leave to resend any request.
func (x *exchange) protocolError() { x.w.(*stream).reset(http2.ErrCodeProtocol) }

func (x *exchange) refuseStream() {
	x.writes.record(x.r, func(w *write) { w.turnedAway++ })
	x.w.(*stream).reset(http2.ErrCodeRefusedStream)
}

// reload lets the connection finish what it has begun, and take no more.
func (x *exchange) reload() {
	if st, ok := x.w.(*stream); !ok {
		x.w.Header().Set("Connection", "close")
	} else if st.goAway() {
		goneAway.note()
		x.writes.record(x.r, func(w *write) { w.turnedAway++ })
		return
	}
	x.runAtSite()
	x.send()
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

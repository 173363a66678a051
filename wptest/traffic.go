package wptest

import (
	"context"
	"math"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Request is a request that the site received.
type Request struct {
	// Method is the method the site acted on, after any override by _method or a header.
	Method string
	// Route is the REST route, such as "/wp/v2/posts", however it was addressed.
	// It is "/graphql" for GraphQL and empty for the site's pages.
	Route string
	// Query is the query string, without rest_route and the random _fresh that takes a request past page caches.
	Query  url.Values
	Header http.Header
	Body   []byte
	// Username is whom the site took the caller for; empty means anonymous.
	Username string
	// Status is the status of the reply, or 0 if none has been sent.
	Status int
}

// Always is the [Fault.Times] that keeps a fault in force until [Server.ClearFaults].
const Always = -1

// Fault is a failure for [Server.Inject]. Its effects combine. A batch counts as one request.
type Fault struct {
	// Method and Route choose the requests to hit, compared with those of [Request]. Empty means any.
	// Route is a [path.Match] pattern, such as "/wp/v2/posts/*".
	Method, Route string
	// Skip is the number of such requests to let through first.
	Skip int
	// Times is the number of requests to hit: 0 means one, and [Always] all of them.
	Times int

	// Delay holds the request back. If the caller gives up meanwhile, the request goes no further.
	Delay time.Duration
	// Status answers with this status instead of carrying the request out.
	Status int
	// Code is the error code sent with Status, in WordPress's JSON form.
	// Without one the body is an HTML page, as from a proxy.
	Code string
	// RetryAfter is sent with Status, rounded up to seconds.
	RetryAfter time.Duration
	// AfterWrite carries the request out before Delay and Status take effect,
	// as when a gateway times out while PHP runs on.
	AfterWrite bool
	// Late answers with Status at once, and keeps the request until [Server.LandLate] carries it out,
	// as when a gateway gives up on a request that still waits for PHP.
	Late bool
	// DropReply carries the request out and then cuts the connection. Over a socket that has been
	// used before, net/http itself sends a GET again, so hit a read twice or use [InProcess].
	DropReply bool
	// Warning is printed before the body as a PHP warning, as on a site with display_errors on.
	Warning string
	// ExpireTokens calls [Server.ExpireTokens] just before the request is looked at.
	ExpireTokens bool
}

// traffic has its own lock, so that logging never waits for a long query.
type traffic struct {
	trafficMu sync.Mutex
	log       []*Request
	faults    []*Fault
	late      []func()
}

// Inject adds a fault. Each request is offered to the first fault that matches it and is not used up,
// so several faults for one route play out in order.
func (s *Server) Inject(f Fault) {
	if _, err := path.Match(f.Route, ""); err != nil {
		s.misuse("fault route %q: %v", f.Route, err)
	}
	if f.Status != 0 && (f.Status < 200 || f.Status > 599) {
		s.misuse("fault status %d is not between 200 and 599", f.Status)
	}
	if f.Status == 0 && (f.Code != "" || f.RetryAfter != 0) {
		s.misuse("a fault with Code or RetryAfter needs a Status")
	}
	if f.Late && (f.Status == 0 || f.AfterWrite || f.DropReply) {
		s.misuse("a Late fault needs a Status, and cannot have AfterWrite or DropReply, which carry the request out at once")
	}
	if f.Route != "" {
		f.Route = cleanRoute(s.setupRoute(f.Route))
	}
	s.trafficMu.Lock()
	defer s.trafficMu.Unlock()
	s.faults = append(s.faults, &f)
}

// ClearFaults removes the faults that are not used up.
func (s *Server) ClearFaults() {
	s.trafficMu.Lock()
	defer s.trafficMu.Unlock()
	s.faults = nil
}

// LandLate carries out the requests that faults with Late have kept, in order of arrival, and returns their number.
func (s *Server) LandLate() int {
	var late []func()
	s.amend(func() { late, s.late = s.late, nil })
	for _, land := range late {
		land()
	}
	return len(late)
}

// Requests returns the requests received so far, in order of arrival.
func (s *Server) Requests() []Request {
	s.trafficMu.Lock()
	defer s.trafficMu.Unlock()
	requests := make([]Request, len(s.log))
	for i, r := range s.log {
		requests[i] = *r
	}
	return requests
}

// ClearRequests forgets the requests received so far.
func (s *Server) ClearRequests() {
	s.trafficMu.Lock()
	defer s.trafficMu.Unlock()
	s.log = nil
}

// arrive logs a request and returns the fault that hits it, which is zero if none does.
func (s *Server) arrive(r *Request) Fault {
	s.trafficMu.Lock()
	defer s.trafficMu.Unlock()
	if !s.noLog {
		s.log = append(s.log, r)
	}
	for i, f := range s.faults {
		if !f.matches(r) {
			continue
		}
		switch {
		case f.Skip > 0:
			f.Skip--
			return Fault{}
		case f.Times > 1:
			f.Times--
		case f.Times >= 0:
			s.faults = slices.Delete(s.faults, i, i+1)
		}
		return *f
	}
	return Fault{}
}

func (s *Server) amend(change func()) {
	s.trafficMu.Lock()
	defer s.trafficMu.Unlock()
	change()
}

func (f *Fault) matches(r *Request) bool {
	matched, _ := path.Match(f.Route, r.Route)
	return (f.Route == "" || matched) && (f.Method == "" || strings.EqualFold(f.Method, r.Method))
}

func (f *Fault) reply() *reply {
	r := htmlPage(f.Status, http.StatusText(f.Status))
	if f.Code != "" {
		r = fail(f.Status, f.Code, http.StatusText(f.Status))
	}
	if f.RetryAfter > 0 {
		r.set("Retry-After", strconv.Itoa(int(math.Ceil(f.RetryAfter.Seconds()))))
	}
	return r
}

// pause waits for d, and drops the connection if the caller or the site goes away first.
func (s *Server) pause(ctx context.Context, d time.Duration) {
	if d <= 0 {
		return
	}
	select {
	case <-time.After(d):
		return
	case <-ctx.Done():
	case <-s.open.Done():
	}
	panic(http.ErrAbortHandler)
}

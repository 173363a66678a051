package address

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

const maxRedirects = 10

// trip is how a request ended, after the redirects that it could follow.
type trip struct {
	resp *rest.Response
	err  error
	hops int
	last *url.URL // where the last redirect led, or nil
	// strayed reports a write that was redirected to some other page, as a form is after it has run.
	strayed bool
}

func (t trip) settle(call pipeline.Call) (pipeline.Reply, error) {
	if t.strayed && call.Request.IsWrite() {
		call.Tally.SetUncertain()
	}
	return pipeline.Reply{Response: t.resp}, t.err
}

// follow sends a call to address, which is on the origin of at.
func (s *stage) follow(ctx context.Context, call pipeline.Call, at *url.URL, address string) (t trip) {
	req := call.Request
	var visited []string
	diverted, sent := false, time.Now()
	for {
		next, hop, err := s.admit(call, at)
		if err != nil {
			t.resp, t.err = nil, err
			return t
		}
		passesCaches := mustPassCaches(call) && (s.site.Trusts(at) || req.URL == "" && !diverted) // elsewhere it could break a signed address
		if passesCaches {
			address = unique(address)
		}
		hop.Route, hop.URL = "", address
		got, err := next(ctx, call.With(hop))
		if err == nil && passesCaches {
			err = checkFresh(got.Response, sent)
		}
		if err != nil {
			t.resp, t.err = nil, err
			return t
		}
		t.resp = got.Response
		if t.resp.Diverted = diverted; req.NoFollow || !isRedirect(t.resp) {
			return t
		}

		visited = append(visited, withoutUnique(address))
		from, _ := url.Parse(address) // it has just been requested
		to, err := from.Parse(t.resp.Header.Get("Location"))
		if err == nil {
			to, err = checked(to)
		}
		if err != nil {
			t.strayed = true
			return t
		}
		sameRoute := s.namesSameRoute(req, from, to)
		if sameRoute && s.site.Trusts(to) {
			keepQuery(from, to)
		}
		at, address, t.last = to, to.String(), to
		t.hops++
		diverted = req.URL == "" && req.Route != "/" && !namesRoute(to, routeOf(req))

		hasEffect := !isPlainRead(req)
		t.strayed = hasEffect && (!sameRoute || t.resp.StatusCode == http.StatusSeeOther || slices.Contains(visited, withoutUnique(address)))
		switch {
		case t.strayed && s.site.Trusts(to):
			return t
		case t.strayed:
			t.resp, t.err = nil, otherOrigin(to)
			return t
		case t.hops > maxRedirects:
			t.resp, t.err = nil, fmt.Errorf("stopped after %d redirects, probably a redirect loop, at %s", maxRedirects, redact.URL(address))
			return t
		case pipeline.IsOneShot(req) && s.site.Trusts(to):
			return t
		}
	}
}

func isPlainRead(req *rest.Request) bool { return retry.IsSafe(req.Method) && req.Body == nil }

func isRedirect(resp *rest.Response) bool {
	switch resp.StatusCode {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return resp.Header.Get("Location") != ""
	}
	return false
}

// harmlessHeaders may go to any origin, unless they are among the client's defaults.
var harmlessHeaders = [...]string{"Accept", "Accept-Language", "Cache-Control", "Range", "If-Range", "If-None-Match", "If-Modified-Since"}

// admit returns the copy of the request that may go to the origin of target, and what to send it with.
func (s *stage) admit(call pipeline.Call, target *url.URL) (pipeline.Handler, *rest.Request, error) {
	req := call.Request
	secret := call.HasCredentials()
	hop := new(*req)
	if s.site.Trusts(target) {
		if secret && !s.InsecureHTTP {
			return s.next, hop, CheckTransport(target)
		}
		return s.next, hop, nil
	}
	if secret || !isPlainRead(req) {
		return nil, nil, otherOrigin(target)
	}
	hop.Header = http.Header{"User-Agent": s.Defaults.UserAgent}
	for _, name := range harmlessHeaders {
		if values := req.Header[name]; values != nil && s.Defaults.Header[name] == nil {
			hop.Header[name] = values
		}
	}
	return s.Elsewhere, hop, nil
}

func otherOrigin(target *url.URL) error {
	if root := newRoot(target); target.Host == wordpressComAPI && root.wordpressCom != "" {
		return fmt.Errorf("%w for WordPress.com's API, where only anonymous reads may go; if the site is hosted there, use WithAPIRoot(%q)",
			rest.ErrOtherOrigin, redact.URL(root.String()))
	}
	address := origin(target)
	if site, _, found := strings.Cut(target.EscapedPath(), "/wp-json"); found {
		address += site
	}
	return fmt.Errorf("%w for %s, where only anonymous reads may go; if the site lives there, configure %s as its address",
		rest.ErrOtherOrigin, redact.URL(target.String()), address)
}

// namesSameRoute allows for another prefix, another style of permalinks and a trailing slash.
func (s *stage) namesSameRoute(req *rest.Request, from, to *url.URL) bool {
	route := routeOf(req)
	ours, theirs := from.Query(), to.Query()
	switch {
	case ours.Has("rest_route"):
		route = ours.Get("rest_route")
	case req.URL != "":
		route = strings.TrimPrefix(from.Path, s.site.url.Path)
		// In an address such as /index.php?graphql, the bare parameter is the route.
		if first, _, _ := strings.Cut(from.RawQuery, "&"); first != "" && !strings.Contains(first, "=") {
			return theirs.Has(first)
		}
	}
	return namesRoute(to, route) ||
		!ours.Has("rest_route") && !theirs.Has("rest_route") && strings.TrimRight(to.Path, "/") == strings.TrimRight(from.Path, "/")
}

func routeOf(req *rest.Request) string {
	route, _ := url.PathUnescape(req.Route) // checked when the request was prepared
	return route
}

func namesRoute(address *url.URL, route string) bool {
	route = strings.TrimRight(route, "/")
	if query := address.Query(); query.Has("rest_route") {
		return strings.TrimRight(query.Get("rest_route"), "/") == route
	}
	return route != "" && strings.HasSuffix(strings.TrimRight(address.Path, "/"), route)
}

// keepQuery restores the parameters that a sloppy redirect rule drops. Without
// them a filter would be ignored, or a delete sent as a POST would become an update.
func keepQuery(from, to *url.URL) {
	if from.RawQuery == "" || from.RawQuery == to.RawQuery {
		return
	}
	var route, others []string
	sort := func(rawQuery string, keep func(name string) bool) {
		for pair := range strings.SplitSeq(rawQuery, "&") {
			escaped, _, _ := strings.Cut(pair, "=")
			name, _ := url.QueryUnescape(escaped) // one that is malformed has no name and is dropped
			if name == "" || !keep(name) {
				continue
			}
			if name == "rest_route" {
				route = append(route, strings.ReplaceAll(pair, "%2F", "/"))
			} else {
				others = append(others, pair)
			}
		}
	}
	// The site may respell a list as a[0], so its additions go by the name before the bracket.
	stems := map[string]bool{}
	for name := range from.Query() {
		stems[phpform.VariableName(name)] = true
	}
	sort(from.RawQuery, func(name string) bool { return name != "rest_route" })
	sort(to.RawQuery, func(name string) bool { return name == "rest_route" || !stems[phpform.VariableName(name)] })
	to.RawQuery = strings.Join(append(route, others...), "&")
}

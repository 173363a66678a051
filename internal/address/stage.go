package address

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/wordpress/wordpress/internal/call"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// Site is a site's address and what has been learned about it. It outlives the configurations that keep the address.
type Site struct {
	url    *url.URL
	text   string
	pinned *Root // nil unless the user gave the root

	root      atomic.Pointer[Root]
	confirmed atomic.Pointer[Root] // the root that last answered as the API, without a redirect
	override  atomic.Bool          // the web server blocks PUT, PATCH and DELETE

	searching chan struct{} // a lock that can be waited for under a context
	searched  time.Time
}

const usualRoot = "/wp-json/"

// NewSite returns a site of which nothing is known yet. pinned may be nil.
func NewSite(address *url.URL, pinned *Root) *Site {
	s := &Site{url: address, text: address.String(), pinned: pinned, searching: make(chan struct{}, 1)}
	if pinned == nil {
		pinned = s.rootAt(usualRoot)
	}
	s.root.Store(pinned)
	return s
}

// String returns the site's address, without a trailing slash.
func (s *Site) String() string { return s.text }

// URL returns the parsed address, for reading only.
func (s *Site) URL() *url.URL { return s.url }

// Pinned returns the root that the user gave, or nil.
func (s *Site) Pinned() *Root { return s.pinned }

// Root returns the root in use.
func (s *Site) Root() *Root { return s.root.Load() }

// Trusts reports whether credentials meant for the site may go to target.
func (s *Site) Trusts(target *url.URL) bool {
	return staysOn(s.url, target) || s.pinned != nil && staysOn(s.pinned.url, target)
}

func (s *Site) rootAt(suffix string) *Root {
	u, _ := url.Parse(s.text + suffix) // the address came from a URL
	return newRoot(u)
}

// Stage is the addressing stage. It takes prepared requests, and passes them on with a complete URL.
type Stage struct {
	Site           *Site
	DefaultHeader  http.Header // the client's, which stay on the site's origin
	UserAgent      []string
	InsecureHTTP   bool
	MethodOverride bool
	// Next sends to the site, and Elsewhere to other origins.
	Next, Elsewhere rest.Doer
}

// Do sends req to its route or URL.
func (s *Stage) Do(ctx context.Context, req *rest.Request) (*rest.Response, error) {
	if req.URL != "" {
		return s.sendToURL(ctx, req)
	}
	root := s.Site.Root()
	if !s.Site.Trusts(root.url) && time.Since(root.found) >= searchInterval {
		// Most calls may not go to a root on another origin, so they would never learn that it has moved back.
		s.Site.root.CompareAndSwap(root, s.Site.rootAt(usualRoot))
		root = s.Site.Root()
	}
	hasWorked := s.Site.confirmed.Load() == root
	if call.IsOneShot(req) && s.Site.pinned == nil && !hasWorked {
		// A stream cannot be sent again, so the root has to be right the first time.
		root = s.search(ctx, root, req)
	}
	result := s.sendToRoute(ctx, root, req)
	if s.Site.pinned == nil && s.mayResend(ctx, req, result) {
		if found := s.search(ctx, root, req); found != root && (!req.IsWrite() || !hasWorked && s.isDeadEnd(ctx, root, req)) {
			result = s.sendToRoute(ctx, found, req)
		} else if err := ctx.Err(); err != nil && !req.IsWrite() {
			return nil, err
		}
	}
	return result.settle(ctx, req)
}

// mayResend reports a result that suggests the wrong root, for a request that can go again.
func (s *Stage) mayResend(ctx context.Context, req *rest.Request, result trip) bool {
	if result.err != nil || call.IsOneShot(req) || req.NoFollow || call.From(ctx).Uncertain() {
		return false
	}
	return result.strayed || isAbsent(result.resp) ||
		req.Method == http.MethodHead && reply.IsSuccess(result.resp.StatusCode) && reply.Labelled(result.resp.Header, "html") ||
		// A web server's answer to a POST where it has only files.
		result.resp.StatusCode == http.StatusMethodNotAllowed && req.IsWrite() && !glance(result.resp).FromAPI()
}

// isAbsent reports a reply that comes from where the API is not: a page, or the web server's 404.
// An outage, a block or a rate limit says nothing about that.
func isAbsent(resp *rest.Response) bool {
	switch {
	case reply.IsSuccess(resp.StatusCode):
		return glance(resp).Kind == reply.HTML
	case resp.StatusCode == http.StatusNotFound, resp.StatusCode == http.StatusGone:
		return !glance(resp).FromAPI() && !reply.Labelled(resp.Header, "json") // a HEAD has only the label
	}
	return false
}

func glance(resp *rest.Response) reply.Reading {
	return reply.Glance(resp.StatusCode, resp.Header, resp.Body)
}

func (s *Stage) sendToRoute(ctx context.Context, root *Root, req *rest.Request) trip {
	send := func(req *rest.Request) trip {
		result := s.follow(ctx, req, root.url, root.locate(req.Route, req.Query))
		if result.err == nil && result.hops == 0 && s.Site.confirmed.Load() != root && glance(result.resp).FromAPI() {
			s.Site.confirmed.Store(root)
		}
		return result
	}
	blockable := (req.Method == http.MethodPut || req.Method == http.MethodPatch || req.Method == http.MethodDelete) &&
		!req.Query.Has(call.MethodParam)
	if blockable && (s.MethodOverride || s.Site.override.Load()) {
		return send(req.With(rest.Param(call.MethodParam, req.Method)))
	}
	result := send(req)
	if !blockable || result.err != nil || !isMethodBlocked(result.resp) || call.IsOneShot(req) {
		return result
	}
	result = send(req.With(rest.Param(call.MethodParam, req.Method)))
	if result.err == nil && !isMethodBlocked(result.resp) && (glance(result.resp).FromAPI() || result.resp.StatusCode == http.StatusNoContent) {
		s.Site.override.Store(true)
	}
	return result
}

func isMethodBlocked(resp *rest.Response) bool {
	switch resp.StatusCode {
	case http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusNotImplemented:
		return glance(resp).Kind != reply.Refusal
	}
	return false
}

func (s *Stage) sendToURL(ctx context.Context, req *rest.Request) (*rest.Response, error) {
	target, err := s.resolve(req.URL)
	if err != nil {
		return nil, err
	}
	address := string(appendQuery([]byte(target.String()), target.RawQuery != "" || target.ForceQuery, "", req.Query))
	return s.follow(ctx, req, target, address).settle(ctx, req)
}

// resolve puts an address without a host under the site's, subdirectory included.
func (s *Stage) resolve(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err == nil && u.Scheme == "" && u.Host == "" {
		u, err = url.Parse(s.Site.text + "/" + strings.TrimLeft(strings.TrimSpace(address), "/"))
	}
	if err != nil {
		return nil, errors.New("the URL cannot be parsed")
	}
	return checked(s.Site.url.ResolveReference(u))
}

// checked accepts a URL that came from a request or a reply.
func checked(u *url.URL) (*url.URL, error) {
	if u.User != nil {
		return nil, errors.New("a URL cannot hold a user name or password")
	}
	if err := normalize(u); err != nil {
		return nil, fmt.Errorf("the URL cannot be used: %w", err)
	}
	return u, nil
}

// HasOriginsOf reports whether other sends credentials only where s does.
func (s *Site) HasOriginsOf(other *Site) bool {
	if !SameOrigin(s.url, other.url) {
		return false
	}
	return other.pinned == nil || SameOrigin(s.url, other.pinned.url) || s.pinned != nil && SameOrigin(s.pinned.url, other.pinned.url)
}

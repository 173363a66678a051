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

	"github.com/wordpress/wordpress/internal/pipeline"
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

// Pinned returns the root that the user gave, or nil.
func (s *Site) Pinned() *Root { return s.pinned }

// URL returns the parsed address, for reading only.
func (s *Site) URL() *url.URL { return s.url }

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

// Options are the client's settings that bear on addressing.
type Options struct {
	Defaults                     pipeline.Defaults // whose headers stay on the site's origin
	InsecureHTTP, MethodOverride bool
	Elsewhere                    pipeline.Handler // sends to other origins
}

// Stage passes prepared requests on with a complete URL.
func Stage(site *Site, opts Options) pipeline.Stage {
	return func(next pipeline.Handler) pipeline.Handler {
		return (&stage{Options: opts, site: site, next: passGate(next, opts)}).handle
	}
}

type stage struct {
	Options
	site *Site
	next pipeline.Handler
}

func (s *stage) handle(ctx context.Context, call pipeline.Call) (pipeline.Reply, error) {
	req := call.Request
	if req.URL != "" {
		return s.sendToURL(ctx, call)
	}
	root := s.site.Root()
	if !s.site.Trusts(root.url) && time.Since(root.found) >= searchInterval {
		// Most calls may not go to a root on another origin, so they would never learn that it has moved back.
		s.site.root.CompareAndSwap(root, s.site.rootAt(usualRoot))
		root = s.site.Root()
	}
	hasWorked := s.site.confirmed.Load() == root
	if pipeline.IsOneShot(req) && s.site.pinned == nil && !hasWorked {
		// A stream cannot be sent again, so the root has to be right the first time.
		root = s.search(ctx, root, call)
	}
	result := s.sendToRoute(ctx, root, call)
	if s.site.pinned == nil && mayResend(call, result) {
		if found := s.search(ctx, root, call); found != root && (!req.IsWrite() || !hasWorked && s.isDeadEnd(ctx, root, call)) {
			result = s.sendToRoute(ctx, found, call)
		} else if err := ctx.Err(); err != nil && !req.IsWrite() {
			return pipeline.Reply{}, err
		}
	}
	return result.settle(call)
}

// mayResend reports a result that suggests the wrong root, for a request that can go again.
func mayResend(call pipeline.Call, result trip) bool {
	req := call.Request
	if result.err != nil || pipeline.IsOneShot(req) || req.NoFollow || call.Tally.Now().Uncertain {
		return false
	}
	return result.strayed || isAbsent(result.resp) ||
		req.Method == http.MethodHead && reply.IsSuccess(result.resp.StatusCode) && reply.Labelled(result.resp.Header, "html") ||
		// A web server's answer to a POST where it has only files.
		result.resp.StatusCode == http.StatusMethodNotAllowed && req.IsWrite() && !isFromAPI(result.resp)
}

// isAbsent reports a reply that comes from where the API is not: a page, or the web server's 404.
// An outage, a block or a rate limit says nothing about that.
func isAbsent(resp *rest.Response) bool {
	switch {
	case reply.IsSuccess(resp.StatusCode):
		return glance(resp).Kind == reply.HTML
	case resp.StatusCode == http.StatusNotFound, resp.StatusCode == http.StatusGone:
		return !isFromAPI(resp) && !reply.Labelled(resp.Header, "json") // a HEAD has only the label
	}
	return false
}

func isFromAPI(resp *rest.Response) bool { return glance(resp).FromAPI() }

func glance(resp *rest.Response) reply.Reading { return pipeline.Classify(resp, reply.Glance) }

func (s *stage) sendToRoute(ctx context.Context, root *Root, call pipeline.Call) trip {
	req := call.Request
	if post := withQueryInBody(req); post != nil {
		// Where only a GET may go, that is still worth a try.
		result := s.sendAsItIs(ctx, root, call.With(post))
		if !errors.Is(result.err, rest.ErrOtherOrigin) && (result.err != nil || !result.strayed && !isMethodBlocked(result.resp) && !isAbsent(result.resp)) {
			return result
		}
	}
	if (req.Method == http.MethodPut || req.Method == http.MethodPatch || req.Method == http.MethodDelete) && !req.Query.Has(pipeline.MethodParam) {
		return s.sendBlockable(ctx, root, call)
	}
	return s.sendAsItIs(ctx, root, call)
}

// sendBlockable falls back to a POST where the web server refuses the method.
func (s *stage) sendBlockable(ctx context.Context, root *Root, call pipeline.Call) trip {
	req, known := call.Request, s.MethodOverride || s.site.override.Load()
	if !known {
		if result := s.sendAsItIs(ctx, root, call); result.err != nil || !isMethodBlocked(result.resp) || pipeline.IsOneShot(req) {
			return result
		}
	}
	result := s.sendAsItIs(ctx, root, call.With(req.With(rest.Param(pipeline.MethodParam, req.Method))))
	if !known && result.err == nil && !isMethodBlocked(result.resp) && (isFromAPI(result.resp) || result.resp.StatusCode == http.StatusNoContent) {
		s.site.override.Store(true)
	}
	return result
}

func (s *stage) sendAsItIs(ctx context.Context, root *Root, call pipeline.Call) trip {
	address := root.locate(call.Request.Route, call.Request.Query)
	if len(address) > longAddress {
		return trip{err: fmt.Errorf("the address is %w: %d bytes, and web servers take %d; ask for less at a time", rest.ErrTooLarge, len(address), longAddress)}
	}
	result := s.follow(ctx, call, root.url, address)
	if result.err == nil && result.hops == 0 && s.site.confirmed.Load() != root && isFromAPI(result.resp) {
		s.site.confirmed.Store(root)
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

func (s *stage) sendToURL(ctx context.Context, call pipeline.Call) (pipeline.Reply, error) {
	target, err := s.resolve(call.Request.URL)
	if err != nil {
		return pipeline.Reply{}, err
	}
	address := string(appendQuery([]byte(target.String()), target.RawQuery != "" || target.ForceQuery, "", call.Request.Query))
	if s.site.Trusts(target) {
		address = withoutUnique(address) // WordPress repeats it in its links, and a cache may know it by now
	}
	return s.follow(ctx, call, target, address).settle(call)
}

// resolve puts an address without a host under the site's, subdirectory included.
func (s *stage) resolve(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err == nil && u.Scheme == "" && u.Host == "" {
		u, err = url.Parse(s.site.text + "/" + strings.TrimLeft(strings.TrimSpace(address), "/"))
	}
	if err != nil {
		return nil, errors.New("the URL cannot be parsed")
	}
	return checked(s.site.url.ResolveReference(u))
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

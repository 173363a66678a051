package wptest

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/wptest/internal/php"
	"github.com/wordpress/wordpress/wptest/internal/schema"
)

const idPattern = `/(?P<id>[\d]+)`

var (
	reading  = []string{http.MethodGet}
	creating = []string{http.MethodPost}
	updating = []string{http.MethodPost, http.MethodPut, http.MethodPatch}
	deleting = []string{http.MethodDelete}
)

type args map[string]schema.Schema

// check replaces the schema's own check of one argument.
type check func(c *call, arg schema.Schema, name string, value any) (any, *schema.Violation)

type endpoint struct {
	methods []string
	args    args
	checks  map[string]check
	permit  func(*call) *reply // nil lets everyone in; also run to work out the Allow header
	handle  func(*call) *reply
	// unlocked handlers run users' code or other calls, and take the lock themselves.
	unlocked bool
}

// itemSchema describes what a route returns.
type itemSchema interface {
	title() string
	properties() php.Object
}

type route struct {
	namespace string
	pattern   string // as the index lists it
	endpoints []*endpoint
	item      itemSchema
	batch     bool

	prefix string         // the literal start of pattern
	regexp *regexp.Regexp // nil if that is all of it
}

// addRoute adds a route, or replaces the one with its pattern.
func (s *Server) addRoute(r route) {
	var variable bool
	if r.prefix, _, variable = strings.Cut(r.pattern, "("); variable {
		r.regexp = regexp.MustCompile("^" + r.pattern + "$")
	}
	if i := slices.IndexFunc(s.routes, func(old *route) bool { return old.pattern == r.pattern }); i >= 0 {
		s.routes[i] = &r
		return
	}
	s.routes = append(s.routes, &r)
	if r.namespace != "" && r.pattern != "/"+r.namespace {
		s.routeNamespace(r.namespace)
	}
}

// match returns the parameters in path, if it is this route's.
func (r *route) match(path string) (map[string]any, bool) {
	if r.regexp == nil || !strings.HasPrefix(path, r.prefix) {
		return nil, path == r.pattern
	}
	groups := r.regexp.FindStringSubmatch(path)
	if groups == nil {
		return nil, false
	}
	params := map[string]any{}
	for i, name := range r.regexp.SubexpNames()[1:] {
		params[name] = groups[i+1]
	}
	return params, true
}

// unmodelledRoutes are the routes of a stock WordPress that the site lacks. Any other unknown route
// gets the rest_no_route that WordPress would send.
var unmodelledRoutes = regexp.MustCompile(`^/(?:oembed/1\.0|wp-site-health/v1|wp-block-editor/v1|wp/v2/(?:` +
	`[^/]+/\d+/(?:revisions|autosaves)|media/\d+/(?:edit|post-process|sideload|finalize)|users/[^/]+/application-passwords|` +
	`blocks|navigation|wp_pattern_category|menus|menu-items|menu-locations|templates|template-parts|global-styles|` +
	`font-families|font-collections|block-types|block-renderer|block-patterns|block-directory|pattern-directory|` +
	`sidebars|widgets|widget-types|themes|plugins|icons|icon-collections|view-config))(?:/|$)`)

// resolve finds the call's endpoint and binds its parameters, or returns the reply that ends the call.
// The caller holds the lock.
func (c *call) resolve() (*route, *endpoint, *reply) {
	method, known := c.method, false
	if method == http.MethodHead {
		method = http.MethodGet
	}
	for _, r := range c.routes {
		path, ok := r.match(c.route)
		if !ok {
			continue
		}
		known = true
		if method == http.MethodOptions {
			c.params = path
			return r, nil, success(c.describeRoute(r, true))
		}
		if e := find(r.endpoints, func(e *endpoint) bool { return slices.Contains(e.methods, method) }); e != nil {
			if c.batched && !r.batch {
				return r, e, fail(http.StatusBadRequest, "rest_batch_not_allowed", "This route cannot be part of a batch.")
			}
			return r, e, c.bind(r, e, path)
		}
	}
	if !known && unmodelledRoutes.MatchString(c.route) {
		return nil, nil, c.notModelled("the route %s %s; supply it with Server.Handle", c.method, c.route)
	}
	if method == http.MethodOptions {
		return nil, nil, success(php.Object{})
	}
	return nil, nil, fail(http.StatusNotFound, "rest_no_route", "No route matches this URL and method.")
}

// dispatch runs the call against the site's own routes.
func (c *call) dispatch() *reply {
	answer, later := c.dispatchLocked()
	if later != nil {
		allowed := answer.header.Get("Allow")
		if answer = later(c); allowed != "" {
			answer.set("Allow", allowed)
		}
	}
	if c.fields != nil && !answer.failed() {
		answer.body = c.fields.filterBody(answer.body)
	}
	return answer
}

func (c *call) dispatchLocked() (answer *reply, later func(*call) *reply) {
	if c.method == http.MethodGet || c.method == http.MethodHead {
		c.mu.RLock()
		defer c.mu.RUnlock()
	} else {
		c.mu.Lock()
		defer c.mu.Unlock()
	}
	r, e, answer := c.resolve()
	if answer == nil && e.permit != nil {
		answer = e.permit(c)
	}
	switch {
	case answer != nil:
	case e.unlocked:
		answer, later = &reply{}, e.handle
	default:
		answer = e.handle(c)
	}
	if r != nil {
		var allowed []string
		for _, e := range r.endpoints {
			if e.permit == nil || e.permit(c) == nil {
				allowed = append(allowed, e.methods...)
			}
		}
		if allowed != nil {
			answer.set("Allow", strings.Join(allowed, ", "))
		}
	}
	return answer, later
}

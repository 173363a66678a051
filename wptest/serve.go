package wptest

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
)

const (
	graphQLRoute = "/graphql"
	jsonType     = "application/json; charset=UTF-8"
)

// ServeHTTP serves the site, for tests that put their own proxy or server in front of it.
// The links in its replies still begin with s.URL.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	s.serve(w, r, body)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request, body []byte) {
	defer s.reportPanic()
	query := r.URL.Query()
	logged := &Request{Method: cmp.Or(r.Method, http.MethodGet), Route: s.routeOf(r.URL.Path, query), Query: query, Header: r.Header.Clone(), Body: body}
	query.Del("rest_route")
	query.Del("_fresh")
	logged.Method = strings.ToUpper(cmp.Or(query.Get("_method"), r.Header.Get("X-HTTP-Method-Override"), logged.Method))

	fault := s.arrive(logged)
	if fault.ExpireTokens {
		s.ExpireTokens()
	}
	if !fault.AfterWrite {
		s.pause(r.Context(), fault.Delay)
	}
	if fault.Late {
		kept := r.Clone(context.WithoutCancel(r.Context()))
		land := func() {
			s.newCall(kept.Context(), logged.Method, logged.Route, kept.URL.RawQuery, kept.Header, body).answer(kept)
		}
		s.amend(func() { s.late = append(s.late, land) })
	}
	var answer *reply
	if fault.Status == 0 || fault.AfterWrite || fault.DropReply {
		c := s.newCall(r.Context(), logged.Method, logged.Route, r.URL.RawQuery, r.Header, body)
		answer = c.answer(r)
		if c.user != nil {
			if answer.header.Get("Cache-Control") == "" {
				answer.set("Cache-Control", "no-cache, must-revalidate, max-age=0, no-store, private")
			}
			answer.set("Expires", "Wed, 11 Jan 1984 05:00:00 GMT")
			s.amend(func() { logged.Username = c.user.Username })
		}
	}
	if fault.AfterWrite {
		s.pause(r.Context(), fault.Delay)
	}
	if fault.DropReply {
		panic(http.ErrAbortHandler)
	}
	if fault.Status != 0 {
		answer = fault.reply()
	}
	s.amend(func() { logged.Status = answer.status })
	answer.write(w, fault.Warning)
}

// routeOf finds the route that a URL addresses, or "" for a page of the site.
func (s *Server) routeOf(path string, query url.Values) string {
	if route := query.Get("rest_route"); route != "" {
		return cleanRoute(route)
	}
	path = strings.TrimPrefix(path, "/index.php")
	if strings.Trim(path, "/") == "" && query.Has("graphql") || cleanRoute(path) == graphQLRoute && !s.plainPermalinks {
		return graphQLRoute
	}
	if route, ok := strings.CutPrefix(path+"/", "/wp-json/"); ok && !s.plainPermalinks {
		return cleanRoute(route)
	}
	return ""
}

func cleanRoute(route string) string { return "/" + strings.Trim(route, "/") }

// setupRoute reads a route given to Handle or Inject. One that no request could have would leave the
// test passing without it.
func (s *Server) setupRoute(route string) string {
	if strings.Contains(route, "://") || strings.Contains(route, "?") {
		s.misuse("%q is not a route such as /wp/v2/posts: leave out the site's address and the query", route)
	}
	route = "/" + strings.TrimLeft(route, "/")
	if below, ok := strings.CutPrefix(route, "/wp-json"); ok && (below == "" || below[0] == '/') {
		return cmp.Or(below, "/")
	}
	return route
}

// restURL is the address of a route, which may end in a query.
func (s *Server) restURL(route string) string {
	if s.plainPermalinks {
		return s.URL + "/index.php?rest_route=" + strings.Replace(route, "?", "&", 1)
	}
	return s.URL + "/wp-json" + route
}

// permalink is the address of a page of the site.
func (s *Server) permalink(pretty, plain string) string {
	if s.plainPermalinks {
		return s.URL + "/?" + plain
	}
	return s.URL + "/" + pretty + "/"
}

func (s *Server) apiLink() string { return "<" + s.restURL("/") + `>; rel="https://api.w.org/"` }

// answer carries out a request that came over HTTP.
func (c *call) answer(r *http.Request) *reply {
	c.publishDue()
	switch c.route {
	case "":
		return c.page(r.URL)
	case graphQLRoute:
		return c.serveGraphQL(r.URL.Path)
	}
	answer := c.authenticate()
	if answer == nil {
		answer = c.custom(r)
	}
	if answer == nil {
		answer = c.dispatch()
	}
	if answer.raw != nil {
		return answer
	}
	answer.body = c.embed(answer.body)
	if _, ok := c.query["_envelope"]; ok {
		answer = success(answer.envelope())
	}
	if answer.header.Get("Link") == "" {
		answer.set("Link", c.apiLink())
	}
	return answer.set("Vary", "Origin").set("X-Content-Type-Options", "nosniff").set("X-Robots-Tag", "noindex").
		set("Date", c.clock().UTC().Format(http.TimeFormat))
}

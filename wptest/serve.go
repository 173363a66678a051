package wptest

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/wptest/internal/php"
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
	query := r.URL.Query()
	logged := &Request{Method: cmp.Or(r.Method, http.MethodGet), Route: s.routeOf(r.URL.Path, query), Query: query, Header: r.Header.Clone(), Body: body}
	query.Del("rest_route")
	logged.Method = strings.ToUpper(cmp.Or(query.Get("_method"), r.Header.Get("X-HTTP-Method-Override"), logged.Method))

	fault := s.arrive(logged)
	if fault.ExpireTokens {
		s.ExpireTokens()
	}
	if !fault.AfterWrite {
		s.pause(r.Context(), fault.Delay)
	}
	var answer *reply
	if fault.Status == 0 || fault.AfterWrite || fault.DropReply {
		c := s.newCall(r.Context(), logged.Method, logged.Route, r.URL.RawQuery, r.Header, body)
		answer = c.answer(r)
		if c.user != nil {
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
		return c.page(r.URL.Path)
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
	if c.user != nil {
		answer.set("Cache-Control", "no-cache, must-revalidate, max-age=0, no-store, private")
		answer.set("Expires", "Wed, 11 Jan 1984 05:00:00 GMT")
	}
	return answer.set("Vary", "Origin").set("X-Content-Type-Options", "nosniff").set("X-Robots-Tag", "noindex").
		set("Date", c.clock().UTC().Format(http.TimeFormat))
}

// page serves what lies outside the API.
func (c *call) page(path string) *reply {
	switch {
	case strings.HasPrefix(path, uploadsPath):
		return c.download(strings.TrimPrefix(path, uploadsPath))
	case path == "/wp-login.php", path == "/xmlrpc.php", strings.HasPrefix(path, "/wp-admin/"):
		return c.notModelled("%s", path)
	case path == "", path == "/", path == "/index.php", c.plainPermalinks:
		return htmlPage(http.StatusOK, `<link rel="https://api.w.org/" href="`+c.restURL("/")+`" />`).set("Link", c.apiLink())
	}
	return htmlPage(http.StatusNotFound, "Page not found").set("Link", c.apiLink())
}

// reply is a response, an error or not. A nil *reply from a check means that it passed.
type reply struct {
	status int
	header http.Header
	body   any    // sent as JSON; nil sends nothing
	raw    []byte // sent instead of body
}

func success(body any) *reply { return &reply{status: http.StatusOK, body: body} }

// fail builds a WordPress error. Further names and values go in its data, after the status.
func fail(status int, code, message string, data ...any) *reply {
	return failWith(status, code, message, append(php.Obj("status", status), php.Obj(data...)...))
}

// failWith builds a WordPress error with exactly this data.
func failWith(status int, code, message string, data any) *reply {
	return &reply{status: status, body: php.Obj("code", code, "message", message, "data", data)}
}

func htmlPage(status int, content string) *reply {
	r := &reply{status: status, raw: []byte("<!DOCTYPE html>\n<html>" + content + "</html>\n")}
	return r.set("Content-Type", "text/html; charset=UTF-8")
}

func (r *reply) set(name, value string) *reply {
	if r.header == nil {
		r.header = http.Header{}
	}
	r.header.Set(name, value)
	return r
}

func (r *reply) failed() bool { return r.status >= http.StatusBadRequest }

// message is the text of an error.
func (r *reply) message() any { return r.body.(php.Object).Get("message") }

// envelope is the reply as _envelope and batches carry it.
func (r *reply) envelope() php.Object {
	var headers php.Object
	for _, name := range slices.Sorted(maps.Keys(r.header)) {
		switch value := r.header.Get(name); name {
		case "X-Wp-Total":
			headers = headers.With("X-WP-Total", jsonNumber(value))
		case "X-Wp-Totalpages":
			headers = headers.With("X-WP-TotalPages", jsonNumber(value))
		default:
			headers = headers.With(name, value)
		}
	}
	return php.Obj("body", r.body, "status", r.status, "headers", headers)
}

func jsonNumber(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func (r *reply) write(w http.ResponseWriter, warning string) {
	var out []byte
	if warning != "" {
		out = fmt.Appendf(out, "<br />\n<b>Warning</b>:  %s in <b>/var/www/html/wp-content/plugins/example.php</b> on line <b>1</b><br />\n", html.EscapeString(warning))
	}
	if r.raw == nil {
		w.Header().Set("Content-Type", jsonType)
	}
	if out = append(out, r.raw...); r.body != nil {
		out = php.Encode(out, r.body)
	}
	maps.Copy(w.Header(), r.header)
	w.Header().Set("Content-Length", strconv.Itoa(len(out)))
	w.WriteHeader(r.status)
	_, _ = w.Write(out) // a caller that has left is not the site's failure
}

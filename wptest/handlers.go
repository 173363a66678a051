package wptest

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"regexp"
	"strings"
)

// Error is a WordPress error. An ability's Run returns it, and a handler sends it with ServeHTTP.
type Error struct {
	// Status is 500 by default, as for a WP_Error that has none.
	Status        int
	Code, Message string
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// ServeHTTP writes the error as WordPress would.
func (e *Error) ServeHTTP(w http.ResponseWriter, _ *http.Request) { e.reply().write(w, "") }

func (e *Error) reply() *reply {
	if e.Status == 0 {
		return failWith(http.StatusInternalServerError, e.Code, e.Message, nil)
	}
	return fail(e.Status, e.Code, e.Message)
}

type callerKey struct{}

// Caller returns the user on whose behalf a handler, ability or GraphQL handler is running.
// It reports false for an anonymous request.
func Caller(ctx context.Context) (User, bool) {
	u, ok := ctx.Value(callerKey{}).(User)
	return u, ok
}

func (c *call) handlerContext() context.Context {
	if c.user == nil {
		return c.ctx
	}
	return context.WithValue(c.ctx, callerKey{}, c.copyUser(c.user))
}

var namespaceOfPattern = regexp.MustCompile(`/([\w-]+/v\d+)/`)

// Handle adds a REST route, or overrides one of the site's. The pattern is an [http.ServeMux] pattern
// that starts at the API root, such as "GET /wc/v3/orders/{id}", and works with any permalinks.
//
// The handler runs after authentication and faults, with r.URL.Path set to the route, and may call
// the Server. Its reply is sent as it is, as JSON unless it sets a Content-Type. The index lists its
// namespace but not the route, and a batch that includes it fails the test.
func (s *Server) Handle(pattern string, handler http.HandlerFunc) {
	pattern = strings.TrimSpace(pattern)
	routeAt := strings.LastIndexAny(pattern, " \t") + 1
	pattern = pattern[:routeAt] + s.setupRoute(pattern[routeAt:])
	s.mux.Handle(pattern, handler)
	if m := namespaceOfPattern.FindStringSubmatch(pattern); m != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.routeNamespace(m[1])
	}
}

// handledPath returns the path by which a route from Handle takes this call, or "" if none does.
// WordPress ignores a trailing slash, where the mux would redirect to it.
func (c *call) handledPath() string {
	for _, p := range []string{path.Clean(c.route), path.Clean(c.route) + "/"} {
		handler, pattern := c.mux.Handler(&http.Request{Method: c.method, URL: &url.URL{Path: p}})
		if _, usersOwn := handler.(http.HandlerFunc); usersOwn && pattern != "" {
			return p
		}
	}
	return ""
}

// custom runs the handler that the user added for this call, and returns nil if there is none.
func (c *call) custom(original *http.Request) *reply {
	handled := c.handledPath()
	if handled == "" {
		return nil
	}
	r := original.WithContext(c.handlerContext())
	address := *r.URL
	address.Path, address.RawPath = handled, ""
	r.Method, r.URL, r.Body = c.method, &address, io.NopCloser(bytes.NewReader(c.body))
	recorder := httptest.NewRecorder()
	recorder.Header().Set("Content-Type", jsonType)
	c.mux.ServeHTTP(recorder, r)
	return &reply{status: recorder.Code, header: recorder.Header(), raw: append([]byte{}, recorder.Body.Bytes()...)}
}

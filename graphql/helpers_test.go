package graphql_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/graphql"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

const (
	titleQuery     = "{generalSettings{title}}"
	createMutation = "mutation($t:String!){createPost(input:{title:$t}){post{databaseId status}}}"
	titleReply     = `{"data":{"generalSettings":{"title":"Test Site"}}}`
	htmlPage       = "<!DOCTYPE html><html><body>Hello</body></html>"
	plainPath      = "/index.php?graphql"
)

var hello = map[string]any{"t": "Hello"}

type titleData struct{ GeneralSettings struct{ Title string } }

// An exchange is a request that is due, and its reply. An empty part of the request is not checked.
type exchange struct {
	Request  struct{ Method, Path, Body string }
	Response struct {
		Status  int // 0 drops the connection
		Headers map[string]string
		Body    string
	}
}

// recorded reads an exchange with the real plugins.
func recorded(t *testing.T, name string) exchange {
	t.Helper()
	if !strings.Contains(name, "/") {
		name = "wpgraphql/" + name
	}
	data, err := os.ReadFile("testdata/" + name + ".json")
	expect.NoError(t, err)
	var e exchange
	expect.NoError(t, json.Unmarshal(data, &e))
	return e
}

func replying(status int, body string) exchange {
	var e exchange
	e.Response.Status, e.Response.Body = status, body
	e.Response.Headers = map[string]string{"Content-Type": "application/json"}
	if strings.HasPrefix(body, "<!") {
		e.Response.Headers["Content-Type"] = "text/html"
	}
	return e
}

func (e exchange) to(method, path, body string) exchange {
	e.Request.Method, e.Request.Path, e.Request.Body = method, path, body
	return e
}

// op is the operation that a recorded POST holds.
func (e exchange) op(t *testing.T) graphql.Op {
	t.Helper()
	var sent struct {
		Query, OperationName string
		Variables            map[string]any
	}
	expect.NoError(t, json.Unmarshal([]byte(e.Request.Body), &sent))
	return graphql.Op{Document: sent.Query, Name: sent.OperationName, Variables: sent.Variables}
}

func getPath(query string) string { return "/graphql?query=" + url.QueryEscape(query) }

// serve starts a site that expects exactly these exchanges, in order.
func serve(t *testing.T, script ...exchange) string {
	t.Helper()
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, _ := io.ReadAll(r.Body)
		if len(script) == 0 {
			t.Errorf("unexpected request: %s %s %s", r.Method, r.URL, body)
			w.WriteHeader(http.StatusTeapot)
			return
		}
		due, target := script[0], fakesite.Plain(r.RequestURI)
		script = script[1:]
		want := normalized(cmp.Or(due.Request.Method, r.Method), cmp.Or(due.Request.Path, target), cmp.Or(due.Request.Body, string(body)))
		if diff := gocmp.Diff(want, normalized(r.Method, target, string(body))); diff != "" {
			t.Errorf("request (-want +got):\n%s", diff)
		}
		if r.Method == http.MethodPost && !strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
			t.Errorf("Content-Type = %q, which WPGraphQL refuses", r.Header.Get("Content-Type"))
		}
		if due.Response.Status == 0 {
			panic(http.ErrAbortHandler)
		}
		for name, value := range due.Response.Headers {
			w.Header().Set(name, value)
		}
		w.WriteHeader(due.Response.Status)
		_, _ = io.WriteString(w, due.Response.Body)
	}))
	t.Cleanup(func() {
		server.Close()
		if len(script) > 0 {
			t.Errorf("%d requests never came, the first being %+v", len(script), script[0].Request)
		}
	})
	return server.URL
}

// normalized ignores the order of parameters and members.
func normalized(method, target, body string) []any {
	path, query, _ := strings.Cut(target, "?")
	params, _ := url.ParseQuery(query)
	var decoded any = body
	_ = json.Unmarshal([]byte(body), &decoded)
	return []any{method, path, params, decoded}
}

// connect turns on retries and the cache, so that every test shows when they stay out of the way.
func connect(t *testing.T, site string, options graphql.Options) *wordpress.WordpressClient {
	t.Helper()
	client, err := wordpress.Bootstrap(site).WithGraphQLOptions(options).
		WithRetryPolicy(instantRetries()).WithCache(cache.Options{TTL: time.Hour}).Build()
	expect.NoError(t, err)
	t.Cleanup(func() { client.Close() })
	return client
}

func instantRetries(methods ...string) *retry.Policy {
	return &retry.Policy{Methods: methods, Sleep: func(context.Context, time.Duration) error { return nil }}
}

func scripted(t *testing.T, script ...exchange) *graphql.Service {
	t.Helper()
	return connect(t, serve(t, script...), graphql.Options{}).GraphQL
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	expect.Equal(t, "value", got, want)
}

func matches(t *testing.T, err, target error, want bool) {
	t.Helper()
	if err == nil || errors.Is(err, target) != want {
		t.Errorf("error = %v; want one for which errors.Is(%q) is %t", err, target, want)
	}
}

func mentions(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.HasPrefix(err.Error(), "wordpress: ") || !strings.Contains(err.Error(), part) {
			t.Errorf("error = %v; want it to mention %q", err, part)
		}
	}
}

func responseError(t *testing.T, err error) *graphql.Error {
	t.Helper()
	e, ok := errors.AsType[*graphql.Error](err)
	if !ok {
		t.Fatalf("error = %v; want a *graphql.Error", err)
	}
	return e
}

// wantTitle runs a query for the site's title.
func wantTitle(t *testing.T, s *graphql.Service, document string, opts ...rest.Option) {
	t.Helper()
	var out titleData
	expect.NoError(t, s.Query(t.Context(), document, nil, &out, opts...))
	equal(t, out.GeneralSettings.Title, "Test Site")
}

package wptest_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/build"
	"io"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/net/http/httpproxy"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/wptest"
)

func TestWhatIsNotModelledFailsTheTest(t *testing.T) {
	for _, c := range []struct{ line, body, named string }{
		{"GET /wp/v2/widgets", "", "GET /wp/v2/widgets"},
		{"GET /wp/v2/posts/1/revisions", "", "/wp/v2/posts/1/revisions"},
		{"GET /wp/v2/posts?perpage=5", "", `"perpage"`},
		{"GET /wp/v2/posts?ignore_sticky=false", "", "ignore_sticky"},
		{"POST /wp/v2/posts", `{"title":"x","acf":{}}`, `"acf"`},
		{"POST /wp/v2/media", `{"url":"x"}`, `"url"`},
		{"POST /wp/v2/comments", `{"post":1,"content":"x","type":"note"}`, "notes"},
		{"PUT /wp/v2/users/2", `{"roles":[]}`, "no role"},
		{"GET /wp/v2/media?mime_type=image", "", "mime_type=image"},
		{"GET /wp-abilities/v1/abilities/core/get-site-info/run", "", "core/get-site-info"},
		{"POST /wp-abilities/v1/abilities/shop/tag/run", `{"input":{"tags":["a","a"]}}`, "uniqueItems in the input schema"},
		{"POST /wp-abilities/v1/abilities/shop/tag/run", `{"input":{}}`, "format uuid in the output schema"},
		{"POST /graphql", `{"query":"query Other { x }"}`, `"Other"`},
	} {
		watched := &watchedTest{TB: t}
		site := wptest.NewServer(watched)
		site.AddPost(wptest.Post{Title: "x"})
		site.HandleGraphQL("Known", func(context.Context, wptest.GraphQLRequest) wptest.GraphQLReply { return wptest.GraphQLReply{} })
		site.RegisterAbility(wptest.Ability{
			Name:         "shop/tag",
			InputSchema:  json.RawMessage(`{"type":"object","properties":{"tags":{"type":"array","uniqueItems":true}}}`),
			OutputSchema: json.RawMessage(`{"type":"string","format":"uuid"}`),
			Run:          func(context.Context, json.RawMessage) (any, error) { return "x", nil },
		})
		expectReply(t, site, c.line, c.body, "", "501 "+wptest.CodeNotModelled)
		if !strings.Contains(watched.reported(), c.named) {
			t.Errorf("%s reported %q, want it to name %s", c.line, watched.reported(), c.named)
		}
		wantPosts(t, site, 1)
	}
}

func TestAFileTypeThatWordPressAllowsIsNeverRefusedInItsName(t *testing.T) {
	watched := &watchedTest{TB: t}
	site := wptest.NewServer(watched)
	req := adminRequest(t, site, "POST /wp/v2/media", "slides")
	req.Header = http.Header{"Authorization": req.Header["Authorization"], "Content-Type": {"application/octet-stream"}, "Content-Disposition": {`attachment; filename="Talk.PPTX"`}}
	if expectOf(t, site, req, "", "501 "+wptest.CodeNotModelled); !strings.Contains(watched.reported(), ".pptx") {
		t.Errorf("reported %q", watched.reported())
	}
}

func TestBatchNeverBypassesAnAddedRoute(t *testing.T) {
	watched := &watchedTest{TB: t}
	site := wptest.NewServer(watched)
	site.Handle("POST /wp/v2/posts", http.NotFound)
	expectReply(t, site, "POST /batch/v1", `{"requests":[{"path":"/wp/v2/posts","body":{"title":"x"}}]}`, "responses.*.status", "207 [501]")
	if wantPosts(t, site, 0); !strings.Contains(watched.reported(), "in a batch") {
		t.Errorf("reported %q", watched.reported())
	}
}

func TestAddedRoutes(t *testing.T) {
	eachKindOfSite(t, func(t *testing.T, site *wptest.Server) {
		site.Handle("PUT /wc/v3/orders/{id}", func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			caller, _ := wptest.Caller(r.Context())
			site.AddPost(wptest.Post{Title: "From a handler"})
			fmt.Fprintf(w, `[%s,%q,%q,%s]`, r.PathValue("id"), r.URL.Query().Get("any"), caller.Username, body)
		})
		site.Handle("GET /wp/v2/posts", (&wptest.Error{Status: 403, Code: "blocked"}).ServeHTTP)

		expectReply(t, site, "POST /wc/v3/orders/7?_method=PUT&any=thing", `{"a":1}`, ". @Content-Type", `200 [7,"thing","admin",{"a":1}] "application/json; charset=UTF-8"`)
		wantPosts(t, site, 1)
		expectReply(t, site, "GET /wc/v3/orders/7", "", "", "404 rest_no_route")
		expectReply(t, site, "GET /wc/v3", "", "namespace", `200 "wc/v3"`)
		expectReply(t, site, "GET /wp/v2/posts", "", "data.status", "403 blocked 403")
		expectReply(t, site, createPost, titled, "", "201")
	})
}

func TestHandlerThatStopsItsTestDropsTheConnection(t *testing.T) {
	eachKindOfSite(t, func(t *testing.T, site *wptest.Server) {
		site.Handle("/shop/v1/x", func(http.ResponseWriter, *http.Request) { runtime.Goexit() })
		if got, err := send(site, adminRequest(t, site, "POST /shop/v1/x", "")); err == nil {
			t.Errorf("got a %d reply, want an error", got.status)
		}
	})
}

func TestRoutesAsPeopleTypeThem(t *testing.T) {
	for _, route := range []string{"/shop/v1/orders", "shop/v1/orders", "/shop/v1/orders/", "/wp-json/shop/v1/orders"} {
		t.Run(route, func(t *testing.T) {
			site := wptest.NewServer(t)
			site.Handle("GET "+route, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "7") })
			site.Inject(wptest.Fault{Route: route, Status: 503})
			expectReply(t, site, "GET /shop/v1/orders", "", "", "503")
			expectReply(t, site, "GET /shop/v1/orders", "", ".", "200 7")
			expectReply(t, site, "GET /shop/v1", "", "namespace", `200 "shop/v1"`)
		})
	}
}

func TestHandlerThatPanicsFailsTheTest(t *testing.T) {
	for _, opts := range [][]wptest.Option{nil, {wptest.InProcess()}} {
		watched := &watchedTest{TB: t}
		site := wptest.NewServer(watched, opts...)
		site.Handle("/shop/v1/x", func(http.ResponseWriter, *http.Request) { panic("boom") })
		if _, err := send(site, adminRequest(t, site, "POST /shop/v1/x", "")); err == nil || !strings.Contains(watched.reported(), "panicked: boom") {
			t.Errorf("got %v, and the site reported %q", err, watched.reported())
		}
	}
}

func TestCloseCancelsARunningHandler(t *testing.T) {
	eachKindOfSite(t, func(t *testing.T, site *wptest.Server) {
		running, ended := make(chan struct{}), make(chan error, 1)
		site.Handle("/shop/v1/x", func(_ http.ResponseWriter, r *http.Request) {
			close(running)
			<-r.Context().Done()
			ended <- r.Context().Err()
		})
		req := adminRequest(t, site, "POST /shop/v1/x", "")
		go send(site, req) //nolint:errcheck // the reply races with Close
		<-running
		site.Close()
		expect.Equal(t, "the handler ended before Close returned", len(ended), 1)
	})
}

func TestGraphQLReplies(t *testing.T) {
	site := wptest.NewServer(t)
	expectReply(t, site, "POST /graphql", `{"query":"{ x }"}`, "", "404")

	site.HandleGraphQL("Echo", func(ctx context.Context, r wptest.GraphQLRequest) wptest.GraphQLReply {
		caller, _ := wptest.Caller(ctx)
		return wptest.GraphQLReply{Data: map[string]any{"id": r.Variables["id"], "by": caller.Username}}
	})
	site.HandleGraphQL("", func(context.Context, wptest.GraphQLRequest) wptest.GraphQLReply {
		return wptest.GraphQLReply{Errors: []wptest.GraphQLError{{Message: "No", Path: []any{"x", 0}}}}
	})
	const echo = `{"query":"query Echo($id: ID) { x }","variables":{"id":9007199254740993}}`
	expectReply(t, site, "POST /graphql", echo, ".", `200 {"data":{"by":"admin","id":9007199254740993}}`)
	expectReply(t, site, "POST /graphql", `[{"query":"{ x }"},`+echo+`]`, "0 1.data.by", `200 {"errors":[{"message":"No","path":["x",0]}]} "admin"`)
	expectReply(t, site, "GET /graphql?query=query+Echo+%7Bx%7D&variables=%7B%22id%22:1%7D", "", "data.id", "200 1")
	expectReply(t, site, "GET /graphql?query=mutation+Echo+%7Bx%7D", "", "#keys", `200 "errors"`)
}

func TestRequestLog(t *testing.T) {
	eachKindOfSite(t, func(t *testing.T, site *wptest.Server) {
		expectReply(t, site, "POST /wp/v2/users/2?_method=PUT", `{"name":"Ed"}`, "", "200")
		anonymous := adminRequest(t, site, "GET /?rest_route=/wp/v2/settings", "")
		anonymous.Header = http.Header{"X-Trace": {"7"}}
		expectOf(t, site, anonymous, "", "401 rest_forbidden")

		got := site.Requests()
		want := []wptest.Request{
			{Method: "PUT", Route: "/wp/v2/users/2", Query: url.Values{"_method": {"PUT"}}, Body: []byte(`{"name":"Ed"}`), Username: "admin", Status: 200},
			{Method: "GET", Route: "/wp/v2/settings", Status: 401},
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(wptest.Request{}, "Header")); diff != "" {
			t.Fatal(diff)
		}
		if got[1].Header.Get("X-Trace") != "7" {
			t.Errorf("logged the headers %v", got[1].Header)
		}
		if site.ClearRequests(); len(site.Requests()) != 0 {
			t.Error("ClearRequests left requests behind")
		}
	})
	silent := wptest.NewServer(t, wptest.WithoutRequestLog())
	if expectReply(t, silent, "GET /wp/v2/posts", "", "", "200"); len(silent.Requests()) != 0 {
		t.Error("a request was logged despite WithoutRequestLog")
	}
}

func TestForgettingTheSitesClientStaysOnTheMachine(t *testing.T) {
	site := wptest.New()
	defer site.Close()
	proxyFor := (&httpproxy.Config{HTTPProxy: "proxy.invalid:1", HTTPSProxy: "proxy.invalid:1"}).ProxyFunc()
	var dialled string
	client := &http.Client{Transport: &http.Transport{
		Proxy: func(r *http.Request) (*url.URL, error) { return proxyFor(r.URL) },
		DialContext: func(_ context.Context, _, address string) (net.Conn, error) {
			dialled = address
			return nil, errors.New("not dialled")
		},
	}}
	if _, err := exchange(client, adminRequest(t, site, "GET /", "")); err == nil || dialled != "127.0.0.1:1" {
		t.Errorf("would have dialled %q (%v), want the loopback address", dialled, err)
	}
}

func TestTransportRefusesOtherSites(t *testing.T) {
	site, other := wptest.NewServer(t), wptest.NewServer(t)
	_, err := exchange(site.HTTPClient(), adminRequest(t, other, "GET /", ""))
	if err == nil || len(site.Requests())+len(other.Requests()) != 0 {
		t.Errorf("got %v, and the sites saw %v and %v", err, site.Requests(), other.Requests())
	}
}

func TestImportsOnlyTheStandardLibrary(t *testing.T) {
	internal, err := filepath.Glob("internal/*")
	if err != nil {
		t.Fatal(err)
	}
	for _, dir := range append(internal, ".") {
		pkg, err := build.ImportDir(dir, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range pkg.Imports {
			if host, _, _ := strings.Cut(path, "/"); strings.Contains(host, ".") && !strings.Contains(path, "/wptest/internal/") {
				t.Errorf("%s imports %s", dir, path)
			}
		}
	}
}

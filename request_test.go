package wordpress_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/middleware"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

func TestRawReturnsAnyStatusAndLeavesTheRequestAlone(t *testing.T) {
	site := fakesite.Script(fakesite.Refusal(799, "odd"))
	client := fakesite.Build(t, site.Bootstrap().WithAuth(auth.Bearer("token")).WithHeader("X-A", "default").WithHeader("X-B", "default"))
	req := &wordpress.Request{Route: "wp/v2/posts", Header: http.Header{"x-a": {"own"}, "Accept-Encoding": {"br"}}}
	resp, err := client.Do(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	expect.Equal(t, "status", resp.StatusCode, 799)
	expect.Equal(t, "the caller's header", req.Header, http.Header{"x-a": {"own"}, "Accept-Encoding": {"br"}})
	site.WantLines(t, "GET api:/wp/v2/posts")
	sent := site.Requests()[0].Header
	sent.Del("User-Agent")
	expect.Equal(t, "sent", sent, http.Header{"X-A": {"own"}, "X-B": {"default"}, "Accept": {"application/json"}, "Authorization": {"Bearer token"}})
}

func TestWhoseCredentialsAreSent(t *testing.T) {
	site := fakesite.Script(reply{})
	client := fakesite.Build(t, site.Bootstrap().WithAuth(auth.Bearer("client")).WithHeader("Cookie", "default"))
	var sent []string
	for i, opt := range []rest.Option{{}, rest.As(auth.Bearer("own")), rest.Header("Authorization", "Custom x"), rest.Anonymous()} {
		fakesite.Call(t, client, "GET /a", opt)
		sent = append(sent, site.Requests()[i].Header.Get("Authorization")+"|"+site.Requests()[i].Header.Get("Cookie"))
	}
	expect.Equal(t, "sent", sent, []string{"Bearer client|default", "Bearer own|", "Custom x|default", "|"})

	_, err := fakesite.Try(t.Context(), client, "GET /a", rest.Anonymous(), rest.RequireAuth())
	fakesite.WantError(t, err, rest.ErrUnauthorized)
	site.WantCount(t, 4)
}

func TestBadRequestsFailBeforeTheNetwork(t *testing.T) {
	site := fakesite.Script(reply{})
	client := fakesite.Build(t, site.Bootstrap())
	for cause, req := range map[string]wordpress.Request{
		"method":                 {Method: "GET /x"},
		"not both":               {Route: "/a", URL: "/b"},
		"put parameters in":      {Route: "/a?password=hunter2"},
		"whole address":          {Route: "https://other.test/a"},
		"not an escape":          {Route: "/100%"},
		".. segments":            {Route: "/wp/v2/%2e%2e/x"},
		"control characters":     {Route: "/a%0d%0aX: y"},
		"rest_route":             {Route: "/a", Query: url.Values{"rest.route": {"/b"}}},
		"_method":                {Route: "/a", Query: url.Values{"_method": {"DELETE"}}},
		"X-HTTP-Method-Override": {Route: "/a", Header: http.Header{"X-HTTP-Method-Override": {"DELETE"}}},
		"line break":             {Route: "/a", Header: http.Header{"X-A": {"hunter2\r\nX-B: c"}}},
		"header name":            {Route: "/a", Header: http.Header{"X-A: hunter2": {""}}},
		"PHP silently drops":     {Route: "/a", Query: url.Values{"id": make([]string, 1000)}},
		"cannot encode":          {Method: "POST", Route: "/a", Body: func() {}},
		"no Reader":              {Method: "POST", Route: "/a", Body: rest.Stream{}},
		"MaxAttempts":            {Route: "/a", RetryPolicy: &retry.Policy{MaxAttempts: -1}},
		"user name or password":  {URL: "https://admin:hunter2@example.test/a"},
		"scheme":                 {URL: "file:///etc/hostname"},
	} {
		_, err := client.Raw(t.Context(), req)
		fakesite.WantError(t, err, nil, cause)
		failed, ok := errors.AsType[*rest.CallError](err)
		if !ok || failed.Attempts != 0 || errors.Is(err, rest.ErrOutcomeUnknown) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %#v", cause, err)
		}
	}
	_, err := client.Do(t.Context(), nil)
	fakesite.WantError(t, err, nil, "nil")
	site.WantCount(t, 0)
}

func TestQueriesAreWrittenForPHP(t *testing.T) {
	site := fakesite.Script(reply{})
	client := fakesite.Build(t, site.Bootstrap())
	fakesite.Call(t, client, "GET /a", rest.Param("id", "1", "2"), rest.Param("tag[]", "a", "b"), rest.Param("search", "x&per_page=1#"),
		rest.Param("n[10]", "k"), rest.Param("n[2]", "c"), rest.Param("n[1]", "b"))
	query, _ := url.QueryUnescape(strings.ReplaceAll(site.Requests()[0].URL.RawQuery, "&", " "))
	expect.Equal(t, "query", query, "id[]=1 id[]=2 n[1]=b n[2]=c n[10]=k search=x&per_page=1# tag[]=a tag[]=b")
}

func TestBodies(t *testing.T) {
	for _, test := range []struct {
		body               any
		contentType, bytes string
		length             int64
	}{
		{map[string]int{"a": 1}, "application/json", `{"a":1}`, 7},
		{json.RawMessage(`[1]`), "application/json", `[1]`, 3},
		{[]byte(`{}`), "application/json", `{}`, 2},
		{&rest.Bytes{ContentType: "text/csv", Data: []byte("a,b")}, "text/csv", "a,b", 3},
		{rest.Form{"a": {"1", "2"}}, "application/x-www-form-urlencoded", "a%5B%5D=1&a%5B%5D=2", 19},
		{rest.Stream{Reader: io.NewSectionReader(strings.NewReader("abcdef"), 1, 4)}, "application/octet-stream", "bcde", 4},
		{rest.Stream{Reader: iotest.OneByteReader(strings.NewReader("abc"))}, "application/octet-stream", "abc", 3},
	} {
		site := fakesite.Script(reply{})
		client := fakesite.Build(t, site.Bootstrap().WithAPIRoot(fakesite.API))
		if _, err := client.Raw(t.Context(), wordpress.Request{Method: "post", Route: "/a", Body: test.body}); err != nil {
			t.Fatal(err)
		}
		got := site.Requests()[0]
		expect.Equal(t, fmt.Sprintf("%T", test.body), []any{got.Method, got.Header.Get("Content-Type"), got.Body, got.ContentLength},
			[]any{"POST", test.contentType, test.bytes, test.length})
	}
}

func TestMultipartKeepsNamesAsTextAndStatesItsLength(t *testing.T) {
	site := fakesite.Script(reply{})
	client := fakesite.Build(t, site.Bootstrap().WithAPIRoot(fakesite.API))
	_, err := client.Raw(t.Context(), wordpress.Request{Method: "POST", Route: "/a", Body: rest.Multipart{
		Fields: url.Values{"title": {"a\r\n--b"}},
		Files:  []rest.File{{Field: "file", Name: "é;\"\r\nX: y.png", Stream: rest.Stream{Reader: strings.NewReader("pixels")}}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	got := site.Requests()[0]
	_, params, _ := mime.ParseMediaType(got.Header.Get("Content-Type"))
	form, err := multipart.NewReader(strings.NewReader(got.Body), params["boundary"]).ReadForm(1 << 20)
	if err != nil {
		t.Fatal(err)
	}
	file := form.File["file"][0]
	expect.Equal(t, "form", []any{form.Value["title"][0], file.Filename, file.Size, len(file.Header), got.ContentLength},
		[]any{"a\r\n--b", `é;"%0D%0AX: y.png`, int64(6), 2, int64(len(got.Body))})
}

func TestMiddlewareRunsOncePerCallInOrder(t *testing.T) {
	var order []string
	named := func(name string) middleware.Middleware {
		return func(next rest.Doer) rest.Doer {
			return rest.DoerFunc(func(ctx context.Context, r *rest.Request) (*rest.Response, error) {
				order = append(order, name+" "+r.Method+" "+r.Header.Get("Authorization"))
				return next.Do(ctx, r.With(rest.Header("X-Last", name)))
			})
		}
	}
	site := fakesite.Script(fakesite.Page(503), reply{Body: `{"id":1}`})
	client := fakesite.Build(t, site.Bootstrap().WithAuth(auth.Bearer("token")).WithCache(cache.Options{}).
		WithRetryPolicy(&retry.Policy{BaseDelay: retry.NoDelay}).WithMiddleware(named("a"), named("b")).WithMiddleware(named("c")))
	var resp *rest.Response
	if _, err := client.Posts.Get(t.Context(), 1, rest.Capture(&resp)); err != nil {
		t.Fatal(err)
	}
	expect.Equal(t, "attempts", resp.Attempts, 2)
	expect.Equal(t, "Raw finds the service's entry", fakesite.Call(t, client, "GET /wp/v2/posts/1").FromCache, true)
	expect.Equal(t, "order", order, []string{"a GET ", "b GET ", "c GET ", "a GET ", "b GET ", "c GET "})
	expect.Equal(t, "header", site.Requests()[1].Header.Get("X-Last"), "c")
}

func TestHooksGetTheFactsOfACall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type key struct{}
		var events []string
		note := func(format string, args ...any) { events = append(events, fmt.Sprintf(format, args...)) }
		site := fakesite.Script(reply{Status: 503, Header: map[string]string{"Retry-After": "2"}, Delay: time.Second},
			reply{Body: `{"id":7,"author":{"name":"x"}}`}, fakesite.Refusal(404, "rest_post_invalid_id"))
		client := fakesite.Build(t, site.Bootstrap().WithRetryPolicy(retry.Standard()).WithCache(cache.Options{}).WithHooks(middleware.Hooks{
			BeforeCall: func(ctx context.Context, c middleware.Call) context.Context {
				return context.WithValue(ctx, key{}, c.Template)
			},
			AfterTry: func(ctx context.Context, try middleware.Try, r middleware.TryResult) {
				note("try %d of %v: %d in %v", try.Number, ctx.Value(key{}), r.StatusCode, r.Duration)
			},
			OnRetry: func(_ context.Context, _ middleware.Try, r middleware.Retry) { note("wait %v", r.Wait) },
			AfterCall: func(_ context.Context, c middleware.Call, r middleware.CallResult) {
				note("%s: %d %q, %d tries, %v, %s", c.Route, r.StatusCode, r.Code, r.Attempts, r.Duration, r.Cache)
			},
			OnWarning: func(_ context.Context, _ middleware.Call, w rest.Warning) { note("warning at %s", w.Path) },
		}))
		for _, id := range []int64{7, 7, 8} {
			_, _ = client.Posts.Get(t.Context(), id)
		}
		expect.Equal(t, "events", events, []string{
			"try 1 of /wp/v2/posts/{id}: 503 in 1s", "wait 2s", "try 2 of /wp/v2/posts/{id}: 200 in 0s",
			`/wp/v2/posts/7: 200 "", 2 tries, 3s, miss`, "warning at author",
			`/wp/v2/posts/7: 200 "", 0 tries, 0s, hit`, "warning at author",
			"try 1 of /wp/v2/posts/{id}: 404 in 0s", `/wp/v2/posts/8: 404 "rest_post_invalid_id", 1 tries, 0s, miss`,
		})
	})
}

func TestUnreadableFieldIsLoggedOrUnderStrictDecodingAnError(t *testing.T) {
	var logged bytes.Buffer
	site := fakesite.Script(reply{Body: `{"id":7,"author":{"name":"x"},"slug":"kept"}`})
	client := fakesite.Build(t, site.Bootstrap().WithLogger(slog.New(slog.NewTextHandler(&logged, nil))))
	var resp *rest.Response
	post, err := client.Posts.Get(t.Context(), 7, rest.Capture(&resp))
	if err != nil || post.Slug != "kept" || len(resp.Warnings) != 1 || !strings.Contains(logged.String(), "path=author") {
		t.Fatalf("got %v, %v, warnings %v and log %q", post, err, resp.Warnings, &logged)
	}
	fakesite.Reconfigure(t, client, func(b *builder) { b.WithStrictDecoding() })
	_, err = client.Posts.Get(t.Context(), 7)
	fakesite.WantError(t, err, nil, "author")
}

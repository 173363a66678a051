package address_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

func TestRedirectedWriteKeepsMethodBodyQueryAndCredentials(t *testing.T) {
	for location, want := range map[string]string{
		"/blog/wp-json/wp/v2/posts/7":                 "/blog/wp-json/wp/v2/posts/7?force=true",
		"7/?force=true&lang=de":                       "/wp-json/wp/v2/posts/7/?force=true&lang=de",
		"/index.php?a=b&rest_route=%2Fwp/v2/posts/7":  "/index.php?rest_route=/wp/v2/posts/7&force=true&a=b",
		"https://example.test/wp-json/wp/v2/posts/7":  "/wp-json/wp/v2/posts/7?force=true",
		"HTTPS://EXAMPLE.test:443/api/wp/v2/posts/7/": "/api/wp/v2/posts/7/?force=true",
	} {
		for _, status := range []int{301, 302, 307, 308} {
			site := fakesite.Script(fakesite.Redirect(status, location), reply{})
			client := fakesite.Build(t, site.Bootstrap().WithSite("http://example.test").WithInsecureHTTP().WithAuth(auth.Bearer("token")))
			resp, err := client.Raw(t.Context(), rest.Request{Method: "DELETE", Route: "/wp/v2/posts/7", Body: 1}, rest.Param("force", "true"))
			if err := fakesite.Failure(resp, err); err != nil {
				t.Fatalf("%s: %v", location, err)
			}
			got := site.Requests()[1]
			expect.Equal(t, location, []any{got.Method, got.URL.RequestURI(), got.Body, got.Header.Get("Authorization"), resp.Attempts},
				[]any{"DELETE", want, "1", "Bearer token", 2})
		}
	}
}

func TestWriteFollowsNoOtherRedirect(t *testing.T) {
	for _, redirect := range []reply{
		fakesite.Redirect(303, "/blog/wp-json/wp/v2/posts"),
		fakesite.Redirect(307, "/wp-json/wp/v2/pages"),
		fakesite.Redirect(302, "/wp-json/wp/v2/posts/7"),
		fakesite.Redirect(302, "/wp-json/wp/v2/posts"),
		fakesite.Redirect(302, "/wp-login.php?redirect_to=/wp-json/wp/v2/posts"),
		fakesite.Redirect(302, "/wp-json/wp/v2/posts?rest_route=/wp/v2/pages"),
	} {
		site := fakesite.Script(redirect, reply{Body: `{"id":1}`})
		_, err := fakesite.Build(t, site.Bootstrap().WithAPIRoot(fakesite.API)).Posts.Create(t.Context(), posts.Input{})
		fakesite.WantError(t, err, rest.ErrOutcomeUnknown, "redirect")
		site.WantCount(t, 1)
	}
}

func TestReadRedirectedToOtherJSONIsNotTheItem(t *testing.T) {
	const profile = `{"id":"https://example.test/?author=0","name":"A blog","type":"Group"}`
	site := fakesite.New(func(r request) reply {
		switch r.URL.Path {
		case "/":
			return reply{Body: profile}
		case "/moved":
			return reply{Body: `{"id":8}`}
		case "/wp-json/wp/v2/users/8":
			return fakesite.Redirect(302, "/moved")
		}
		return fakesite.Redirect(302, "/")
	})
	client := fakesite.Build(t, site.Bootstrap().WithCache(cache.Options{}))

	raw := fakesite.Call(t, client, "GET /wp/v2/users/7")
	expect.Equal(t, "raw", []any{raw.Diverted, string(raw.Body)}, []any{true, profile})
	_, err := client.Users.Get(t.Context(), 7)
	fakesite.WantError(t, err, nil, "redirected to other JSON")
	_, err = client.Settings.Get(t.Context(), rest.As(auth.Bearer("token")))
	fakesite.WantError(t, err, nil, "redirected to other JSON")

	if user, err := client.Users.Get(t.Context(), 8); err != nil || user.ID != 8 {
		t.Errorf("an item at another address: got %v, %v", user, err)
	}
}

func TestOnlyAnonymousReadsLeaveTheOrigin(t *testing.T) {
	for _, elsewhere := range []string{"https://www.example.test", "https://example.test:8443", "http://example.test", "https://other.test"} {
		target := elsewhere + "/wp-json/a"
		site := fakesite.New(func(r request) reply {
			if r.URL.Scheme+"://"+r.URL.Host == fakesite.URL {
				return fakesite.Redirect(307, target)
			}
			return reply{}
		})
		client := fakesite.Build(t, site.Bootstrap().WithAuth(auth.Bearer("token")).WithHeader("X-Key", "secret").WithHeader("Accept-Language", "de").WithUserAgent("ua"))
		for _, req := range []rest.Request{
			{Route: "/a"}, {URL: target}, {Method: "POST", Route: "/a", Anonymous: true},
			{Method: "POST", Route: "/a", Anonymous: true, ReadOnly: true, Body: "query"},
		} {
			_, err := client.Raw(t.Context(), req)
			fakesite.WantError(t, err, rest.ErrOtherOrigin, "configure "+elsewhere+" ")
		}
		site.WantCount(t, 3)

		fakesite.Call(t, client, "GET /a", rest.Anonymous(), rest.Header("X-Own", "secret"), rest.Param("password", "secret"))
		left := site.Requests()[4]
		expect.Equal(t, "what left", []any{left.URL.String(), left.Header}, []any{target, http.Header{"Accept": {"application/json"}, "User-Agent": {"ua"}}})
	}
}

func TestRedirectLoopEnds(t *testing.T) {
	site := fakesite.Script(fakesite.Redirect(302, "/loop?password=hunter2"))
	_, err := fakesite.Try(t.Context(), fakesite.Build(t, site.Bootstrap().WithRetryPolicy(retry.Standard())), "GET /a")
	fakesite.WantError(t, err, nil, "10 redirects")
	if strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the error quotes the query: %v", err)
	}
	site.WantCount(t, 11)
}

func TestURLIsRelativeToTheSiteAndNoFollowKeepsTheRedirect(t *testing.T) {
	site := fakesite.Script(fakesite.Redirect(302, "/wp-admin/"))
	client := fakesite.Build(t, site.Bootstrap().WithSite(fakesite.URL+"/blog"))
	resp, err := client.Raw(t.Context(), rest.Request{Method: "POST", URL: "/index.php?graphql", NoFollow: true}, rest.Param("a", "b"))
	if err != nil || resp.StatusCode != http.StatusFound {
		t.Errorf("got %v, %v", resp, err)
	}
	site.WantLines(t, "POST /blog/index.php?graphql&a=b")
}

func TestHomePageIsNotTheSameRouteUnderPlainPermalinks(t *testing.T) {
	for _, req := range []rest.Request{{Method: "POST", Route: "/wp/v2/posts"}, {Method: "POST", URL: "/?graphql"}} {
		site := fakesite.Script(fakesite.Redirect(302, "/?saved=1"), reply{})
		client := fakesite.Build(t, site.Bootstrap().WithAPIRoot(fakesite.URL+"/?rest_route=/"))
		fakesite.WantError(t, fakesite.Failure(client.Raw(t.Context(), req)), rest.ErrOutcomeUnknown)
		site.WantCount(t, 1)
	}
}

func TestRedirectToTheASCIISpellingStaysOnTheOrigin(t *testing.T) {
	site := fakesite.Script(fakesite.Redirect(301, "https://xn--bcher-kva.test/blog/wp-json/a"), reply{})
	client := fakesite.Build(t, site.Bootstrap().WithSite("Bücher.test").WithAuth(auth.Bearer("token")))
	expect.Equal(t, "error", fakesite.Call(t, client, "GET /a").Err(), nil)
}

func TestMalformedLocationIsNotQuoted(t *testing.T) {
	_, err := fakesite.Try(t.Context(), fakesite.Build(t, fakesite.Script(fakesite.Redirect(302, "/%zz?password=hunter2")).Bootstrap()), "GET /a")
	if err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

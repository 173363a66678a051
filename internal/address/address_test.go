package address_test

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/address"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

type (
	request = fakesite.Request
	reply   = fakesite.Reply
)

const probe = "GET api:/?_fields=namespaces"

func advertising(root string) reply {
	page := fakesite.Page(200)
	page.Header["Link"] = `<https://example.test/?p=1>; rel=shortlink, <` + root + `>; rel="https://api.w.org/"`
	return page
}

// apiAt answers as the API wherever the URL starts with prefix, and with the home page elsewhere.
func apiAt(prefix string, home reply) *fakesite.Site {
	return fakesite.New(func(r request) reply {
		if strings.HasPrefix(r.URL.String(), prefix) {
			return reply{Body: `{"id":7}`, Delay: time.Millisecond}
		}
		return home
	})
}

func TestRootIsFoundOnceAndTheWriteResent(t *testing.T) {
	inPage := fakesite.Page(200)
	inPage.Body = `<html><head><link href='/api/' rel='https://api.w.org/'></head><body></body></html>`
	for name, test := range map[string]struct {
		site *fakesite.Site
		want string
	}{
		"Link header":          {apiAt(fakesite.URL+"/index.php/wp-json/", advertising(fakesite.URL+"/index.php/wp-json/")), "POST /index.php/wp-json/wp/v2/posts?a=b"},
		"link element":         {apiAt(fakesite.URL+"/api/", inPage), "POST /api/wp/v2/posts?a=b"},
		"advertised over http": {apiAt(fakesite.URL+"/api/", advertising("http://example.test/api/")), "POST /api/wp/v2/posts?a=b"},
		"nothing advertised":   {apiAt(fakesite.URL+"/?rest_route=/", fakesite.Page(404)), "POST /?rest_route=/wp/v2/posts&a=b"},
		"no rewrite rules":     {apiAt(fakesite.URL+"/?rest_route=/", advertising(fakesite.API+"/")), "POST /?rest_route=/wp/v2/posts&a=b"},
		"static home page":     {apiAt(fakesite.URL+"/index.php?rest_route=/", fakesite.Page(200)), "POST /index.php?rest_route=/wp/v2/posts&a=b"},
	} {
		client := fakesite.Build(t, test.site.Bootstrap().WithAuth(auth.Bearer("token")).WithHeader("Cookie", "c"))
		resp := fakesite.Call(t, client, "POST /wp/v2/posts", rest.Param("a", "b"))
		expect.Equal(t, name, []any{resp.Err(), resp.Attempts}, []any{nil, 2})
		expect.Equal(t, name+": attempts of the next call", fakesite.Call(t, client, "POST /wp/v2/posts", rest.Param("a", "b")).Attempts, 1)
		requests := test.site.Requests()
		expect.Equal(t, name, requests[len(requests)-1].Line(), test.want)
		for _, r := range requests {
			if r.Method == http.MethodGet && r.Header.Get("Authorization")+r.Header.Get("Cookie") != "" {
				t.Errorf("%s: %s was not anonymous", name, r.Line())
			}
		}
	}
}

func TestManyCallersSearchOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := apiAt(fakesite.URL+"/api/", advertising(fakesite.URL+"/api/"))
		client := fakesite.Build(t, site.Bootstrap().WithMaxConcurrentRequests(1))
		var calls sync.WaitGroup
		for range 20 {
			calls.Go(func() { expect.Equal(t, "error", fakesite.Call(t, client, "GET /a").Err(), nil) })
		}
		calls.Wait()
		homes := slices.DeleteFunc(site.Requests(), func(r request) bool { return r.Line() != "GET /" })
		expect.Equal(t, "reads of the home page", len(homes), 1)
	})
}

func TestSiteWithoutAnAPIIsNotSearchedOnEveryCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.Script(fakesite.Page(200))
		client := fakesite.Build(t, site.Bootstrap())
		for range 3 {
			fakesite.WantError(t, fakesite.Call(t, client, "GET /a").Err(), rest.ErrNotWordPress)
		}
		site.WantCount(t, 3+4)
		time.Sleep(time.Minute)
		fakesite.Call(t, client, "GET /a")
		site.WantCount(t, 4+8)
	})
}

func TestWriteIsNotResentWhenItMayHaveRun(t *testing.T) {
	for name, test := range map[string]struct{ write, index, route reply }{
		"the old root is the API": {fakesite.Page(200), reply{}, fakesite.Page(200)},
		"only its index is gone":  {fakesite.Page(200), fakesite.Page(404), fakesite.Refusal(401, "rest_forbidden")},
		"the read proves nothing": {fakesite.Page(200), fakesite.Page(503), fakesite.Page(503)},
		"a 5xx":                   {fakesite.Page(500), fakesite.Page(404), fakesite.Page(404)},
		"a form's redirect":       {fakesite.Redirect(302, "/thanks"), reply{}, reply{}},
	} {
		site := fakesite.New(func(r request) reply {
			switch {
			case r.URL.Query().Has("rest_route"):
				return reply{Body: `{"id":7}`}
			case r.Method == http.MethodPost:
				return test.write
			case r.Line() == probe:
				return test.index
			}
			return test.route
		})
		_, err := fakesite.Build(t, site.Bootstrap()).Posts.Create(t.Context(), posts.Input{})
		fakesite.WantError(t, err, rest.ErrOutcomeUnknown)
		writes := slices.DeleteFunc(site.Requests(), func(r request) bool { return r.Method != http.MethodPost })
		expect.Equal(t, name, len(writes), 1)
	}
}

func TestRootIsNotTakenFromAParentSitesErrorPage(t *testing.T) {
	notFound := advertising(fakesite.API + "/")
	notFound.Status = 404
	client := fakesite.Build(t, apiAt(fakesite.API, notFound).Bootstrap().WithSite(fakesite.URL+"/typo"))
	fakesite.WantError(t, fakesite.Call(t, client, "POST /a").Err(), rest.ErrNotWordPress)
}

func TestStreamFindsTheRootFirst(t *testing.T) {
	site := fakesite.New(func(r request) reply {
		if strings.HasPrefix(r.URL.Path, "/blog/") {
			return reply{}
		}
		return fakesite.Redirect(301, "/blog"+r.URL.RequestURI())
	})
	client := fakesite.Build(t, site.Bootstrap())
	for range 2 {
		if err := fakesite.Failure(client.Raw(t.Context(), rest.Request{Method: "POST", Route: "/a", Body: strings.NewReader("x")})); err != nil {
			t.Error(err)
		}
	}
	site.WantLines(t, probe, "GET /blog/wp-json/?_fields=namespaces", "POST /blog/wp-json/a", "POST /blog/wp-json/a")
}

func TestPinnedRoots(t *testing.T) {
	for root, want := range map[string]string{
		"example.test/api":                                        "GET /api/wp/v2/posts/7?a=b",
		"example.test/wp-json/wp/v2/":                             "GET api:/wp/v2/posts/7?a=b",
		"example.test?lang=de&rest_route=%2F":                     "GET /?rest_route=/wp/v2/posts/7&lang=de&a=b",
		"https://public-api.wordpress.com/wp/v2/sites/my.example": "GET https://public-api.wordpress.com/wp/v2/sites/my.example/posts/7?a=b",
	} {
		site := fakesite.Script(fakesite.Page(404))
		fakesite.Call(t, fakesite.Build(t, site.Bootstrap().WithAPIRoot(root).WithAuth(auth.Bearer("token"))), "GET /wp/v2/posts/7", rest.Param("a", "b"))
		site.WantLines(t, want)
		expect.Equal(t, "credentials", site.Requests()[0].Header.Get("Authorization"), "Bearer token")
	}
}

func TestRootOnAnotherOriginServesOnlyAnonymousReads(t *testing.T) {
	site := apiAt("https://cms.test/", advertising("https://cms.test/wp-json/"))
	client := fakesite.Build(t, site.Bootstrap().WithHeader("X-Key", "secret"))
	expect.Equal(t, "read", fakesite.Call(t, client, "GET /a").Err(), nil)
	_, err := fakesite.Try(t.Context(), client, "POST /a")
	fakesite.WantError(t, err, rest.ErrOtherOrigin, "configure https://cms.test ")
	_, err = fakesite.Try(t.Context(), client, "GET /a", rest.As(auth.Bearer("token")))
	fakesite.WantError(t, err, rest.ErrOtherOrigin)
	for _, r := range site.Requests() {
		if r.URL.Host == "cms.test" && (r.Method != http.MethodGet || r.Header.Get("X-Key")+r.Header.Get("Authorization") != "") {
			t.Errorf("%s went out with %v", r.Line(), r.Header)
		}
	}
}

func TestBlockedMethodGoesAsAPostFromThenOn(t *testing.T) {
	for _, status := range []int{403, 405, 501} {
		site := fakesite.Script(fakesite.Page(status), reply{}, fakesite.Page(503), reply{})
		client := fakesite.Build(t, site.Bootstrap().WithRetryPolicy(&retry.Policy{BaseDelay: retry.NoDelay}))
		fakesite.Call(t, client, "DELETE /a", rest.Param("force", "true"))
		fakesite.Call(t, client, "PUT /a")
		site.WantLines(t, "DELETE api:/a?force=true", "POST api:/a?_method=DELETE&force=true", "POST api:/a?_method=PUT", "POST api:/a?_method=PUT")
	}
}

func TestMethodOverrideIsForWebServersOnlyUnlessForced(t *testing.T) {
	site := fakesite.Script(fakesite.Refusal(501, "rest_trash_not_supported"), fakesite.Page(403), fakesite.Page(403), reply{})
	client := fakesite.Build(t, site.Bootstrap())
	for range 3 {
		fakesite.Call(t, client, "DELETE /a")
	}
	fakesite.Reconfigure(t, client, func(b *wordpress.Bootstrapper) { b.WithMethodOverride() })
	fakesite.Call(t, client, "PATCH /a")
	site.WantLines(t, "DELETE api:/a", "DELETE api:/a", "POST api:/a?_method=DELETE", "DELETE api:/a", "POST api:/a?_method=PATCH")
}

// checkTextStaysText sends text as a path segment and as a parameter, under both styles of root.
func checkTextStaysText(t *testing.T, text string) {
	route, err := rest.Path("/ns/v1/items", text)
	if err != nil {
		route = "/ns/v1/items"
	}
	wantRoute, _ := url.PathUnescape(route)
	for _, root := range []string{fakesite.API, fakesite.URL + "/?rest_route=/"} {
		site := fakesite.Script(reply{})
		_, err := fakesite.Try(t.Context(), fakesite.Build(t, site.Bootstrap().WithAPIRoot(root)), "GET "+route, rest.Param("search", text))
		if err != nil {
			if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' }) {
				t.Errorf("%q: %v", text, err)
			}
			continue
		}
		got, _ := url.Parse(site.Requests()[0].URL.String())
		query := got.Query()
		gotRoute := cmp.Or(query.Get("rest_route"), strings.TrimPrefix(got.Path, "/wp-json"))
		query.Del("rest_route")
		expect.Equal(t, text, []any{got.Host, gotRoute, query}, []any{"example.test", wantRoute, url.Values{"search": {text}}})
	}
}

func TestTextStaysTextInURLs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"/", "?", "#", "&", "=", "%", "%2F", "..", "+", " ", "é", "\\", "\r\n", "[]", ";", "@", "://", "a", "\xff", "_method"}
	for range 500 {
		var text string
		for range random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		checkTextStaysText(t, text)
	}
}

func FuzzURLBuilding(f *testing.F) {
	f.Add("a&b=c#d")
	f.Add("%2e%2e")
	f.Fuzz(checkTextStaysText)
}

func FuzzParseSite(f *testing.F) {
	f.Add(" Example.com/blog/wp-json ")
	f.Add("http://[::1]:80/a%20b//c")
	f.Fuzz(func(t *testing.T, typed string) {
		site, err := address.ParseSite(typed)
		if err != nil {
			return
		}
		again, err := address.ParseSite(site.String())
		if err != nil || again.String() != site.String() || !strings.HasPrefix(address.NewSite(site, nil).Root().String(), site.String()+"/") {
			t.Errorf("%q became %q, and then %v, %v", typed, site, again, err)
		}
	})
}

func TestAPIHiddenFromVisitorsGetsNoSecondWrite(t *testing.T) {
	for name, visitorGets := range map[string]reply{"a login page": fakesite.Redirect(302, "/wp-login.php"), "a 404, after a call worked": fakesite.Page(404)} {
		site := fakesite.New(func(r request) reply {
			switch {
			case r.URL.Query().Has("rest_route"):
				return fakesite.Refusal(401, "rest_not_logged_in")
			case r.Method == http.MethodPost || !strings.HasPrefix(r.URL.Path, "/wp-json"):
				return fakesite.Page(200)
			case r.Header.Get("Authorization") == "":
				return visitorGets
			}
			return reply{}
		})
		client := fakesite.Build(t, site.Bootstrap().WithAuth(auth.Bearer("token")))
		if visitorGets.Status == http.StatusNotFound {
			fakesite.Call(t, client, "GET /a")
		}
		resp := fakesite.Call(t, client, "POST /a")
		expect.Equal(t, name, []any{resp.Attempts, errors.Is(resp.Err(), rest.ErrOutcomeUnknown)}, []any{1, true})
	}
}

func TestRootThatWorksOutlivesAStray404(t *testing.T) {
	site := fakesite.New(func(r request) reply {
		switch r.Line() {
		case "GET api:/a":
			return reply{}
		case "GET /":
			return advertising("https://www.example.test/wp-json/")
		}
		return fakesite.Page(404)
	})
	client := fakesite.Build(t, site.Bootstrap().WithAuth(auth.Bearer("token")))
	for _, want := range []int{200, 404, 200} {
		expect.Equal(t, "status", fakesite.Call(t, client, map[int]string{200: "GET /a", 404: "GET /blocked"}[want]).StatusCode, want)
	}
}

func TestHeadFindsTheRootAndAGatewaysJSONBlocksAMethod(t *testing.T) {
	home := fakesite.Page(200)
	site := fakesite.New(func(r request) reply {
		switch {
		case !r.URL.Query().Has("rest_route") && r.Method == http.MethodHead:
			return reply{Header: home.Header, Stream: http.NoBody}
		case !r.URL.Query().Has("rest_route"):
			return home
		case r.Method == http.MethodDelete:
			return reply{Status: 405, Body: `{"message":"Method Not Allowed"}`}
		}
		return reply{}
	})
	client := fakesite.Build(t, site.Bootstrap())
	expect.Equal(t, "attempts", []int{fakesite.Call(t, client, "HEAD /a").Attempts, fakesite.Call(t, client, "DELETE /a").Attempts}, []int{2, 2})
}

func TestWordPressComRootAsTheAddress(t *testing.T) {
	const root = "https://public-api.wordpress.com/wp/v2/sites/my.example"
	site := fakesite.Script(reply{})
	fakesite.Call(t, fakesite.Build(t, site.Bootstrap().WithSite(root)), "GET /wp/v2/posts")
	site.WantLines(t, "GET "+root+"/posts")
}

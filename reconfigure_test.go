package wordpress_test

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

func TestCallsInFlightKeepTheirSettingsAndServicesFollow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.Script(fakesite.Refusal(503, "down"))
		client := fakesite.Build(t, site.Bootstrap().WithRetryPolicy(retry.Standard()).WithHeader("X-Version", "old"))
		service := client.Posts
		var inFlight sync.WaitGroup
		inFlight.Go(func() { fakesite.Call(t, client, "GET /slow") })
		synctest.Wait()

		fakesite.Reconfigure(t, client, func(b *builder) { b.WithoutRetryPolicy().WithHeader("X-Version", "new") })
		_, err := service.Get(t.Context(), 1)
		fakesite.WantError(t, err, nil, "down")
		inFlight.Wait()
		var versions []string
		for _, r := range site.Requests() {
			versions = append(versions, r.Header.Get("X-Version"))
		}
		expect.Equal(t, "versions", versions, []string{"old", "new", "old", "old"})
	})
}

func TestInvalidChangeAltersNothing(t *testing.T) {
	site := fakesite.Script(reply{})
	client := fakesite.Build(t, site.Bootstrap().WithHeader("X-Version", "old").WithCache(cache.Options{}))
	fakesite.Call(t, client, "GET /a")
	err := client.Reconfigure(func(b *builder) { b.WithHeader("X-Version", "new").WithoutCache().WithMaxConcurrentRequests(-1) })
	fakesite.WantError(t, err, nil, "WithMaxConcurrentRequests")
	fakesite.WantError(t, client.Reconfigure(nil), nil, "nil")

	expect.Equal(t, "cached", fakesite.Call(t, client, "GET /a").FromCache, true)
	fakesite.Call(t, client, "GET /b")
	expect.Equal(t, "header", site.Requests()[1].Header.Get("X-Version"), "old")
}

func TestConcurrentChangesAllApply(t *testing.T) {
	site := fakesite.Script(reply{})
	client := fakesite.Build(t, site.Bootstrap())
	var changes sync.WaitGroup
	for i := range 20 {
		changes.Go(func() {
			if err := client.Reconfigure(func(b *builder) { b.WithHeader(fmt.Sprint("X-", i), "set") }); err != nil {
				t.Error(err)
			}
			fakesite.Call(t, client, "GET /a")
		})
	}
	changes.Wait()
	fakesite.Call(t, client, "GET /a")
	for i := range 20 {
		expect.Equal(t, "header", site.Requests()[20].Header.Get(fmt.Sprint("X-", i)), "set")
	}
}

// countingServer counts the connections made to it.
func countingServer(t *testing.T, handler http.HandlerFunc) (*httptest.Server, *atomic.Int64) {
	var opened atomic.Int64
	server := httptest.NewUnstartedServer(handler)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	return server, &opened
}

func TestPoolSurvivesChangesFailuresAndDeriving(t *testing.T) {
	server, opened := countingServer(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "down", http.StatusServiceUnavailable) })
	client := fakesite.Build(t, wordpress.Bootstrap(server.URL))
	fakesite.Call(t, client, "GET /a")
	fakesite.Reconfigure(t, client, func(b *builder) { b.WithRetryPolicy(&retry.Policy{BaseDelay: retry.NoDelay}) })
	fakesite.Call(t, client, "GET /a")
	member := fakesite.Build(t, client.Derive(server.URL+"/member"))
	expect.Equal(t, "the member's attempts", fakesite.Call(t, member, "GET /a").Attempts, 3)
	_ = member.Close()
	fakesite.Call(t, client, "GET /a")
	expect.Equal(t, "connections", opened.Load(), 1)
}

func TestNewAddressDropsWhatBelongedToTheOld(t *testing.T) {
	for name, test := range map[string]struct {
		change            func(*builder)
		url, token, extra string
	}{
		"same address": {func(b *builder) { b.WithSite("EXAMPLE.test/") }, fakesite.URL + "/api/a", "Bearer old", "old"},
		"same origin":  {func(b *builder) { b.WithSite("example.test/blog") }, fakesite.URL + "/blog/wp-json/a", "Bearer old", "old"},
		"other origin": {func(b *builder) { b.WithSite("other.test") }, "https://other.test/wp-json/a", "", ""},
		"other port":   {func(b *builder) { b.WithSite("example.test:8443") }, "https://example.test:8443/wp-json/a", "", ""},
		"root moved":   {func(b *builder) { b.WithAPIRoot("other.test/api") }, "https://other.test/api/a", "", ""},
		"set anew": {func(b *builder) { b.WithAuth(auth.Bearer("new")).WithHeader("x-extra", "new").WithSite("other.test") },
			"https://other.test/wp-json/a", "Bearer new", "new"},
		"another header set": {func(b *builder) { b.WithSite("other.test").WithHeader("X-Other", "new") }, "https://other.test/wp-json/a", "", ""},
	} {
		site := fakesite.Script(reply{})
		client := fakesite.Build(t, site.Bootstrap().WithAPIRoot(fakesite.URL+"/api").WithAuth(auth.Bearer("old")).WithHeader("X-Extra", "old"))
		fakesite.Reconfigure(t, client, test.change)
		fakesite.Call(t, client, "GET /a")
		got := site.Requests()[0]
		expect.Equal(t, name, []string{got.URL.String(), got.Header.Get("Authorization"), got.Header.Get("X-Extra")},
			[]string{test.url, test.token, test.extra})
	}
}

func TestWhatWasLearnedLastsUntilTheAddressChanges(t *testing.T) {
	site := fakesite.New(func(r request) reply {
		if r.URL.Host == "example.test" && (r.Method == http.MethodDelete || !r.URL.Query().Has("rest_route")) {
			return fakesite.Page(map[bool]int{true: 405, false: 404}[r.Method == http.MethodDelete])
		}
		return reply{}
	})
	client := fakesite.Build(t, site.Bootstrap())
	fakesite.Call(t, client, "DELETE /a")
	last := func() string { return site.Requests()[len(site.Requests())-1].Line() }

	fakesite.Reconfigure(t, client, func(b *builder) { b.WithUserAgent("changed") })
	before := len(site.Requests())
	fakesite.Call(t, client, "DELETE /a")
	site.WantCount(t, before+1)
	expect.Equal(t, "same address", last(), "POST /?rest_route=/a&_method=DELETE")

	fakesite.Reconfigure(t, client, func(b *builder) { b.WithSite("other.test") })
	fakesite.Call(t, client, "DELETE /a")
	expect.Equal(t, "new address", last(), "DELETE https://other.test/wp-json/a")
}

func TestWalkFailsRatherThanCarryOnAtAnotherSite(t *testing.T) {
	site := fakesite.New(func(r request) reply {
		return reply{Header: map[string]string{"X-WP-TotalPages": "3"}, Body: fmt.Sprintf(`[{"id":%d}]`, r.Number)}
	})
	client := fakesite.Build(t, site.Bootstrap())
	var err error
	for _, err = range client.Posts.All(t.Context(), posts.Query{}) {
		fakesite.Reconfigure(t, client, func(b *builder) { b.WithSite("other.test") })
	}
	fakesite.WantError(t, err, rest.ErrSiteChanged)
	site.WantCount(t, 1)
}

func TestWalkFailsRatherThanCarryOnAsAnotherUser(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(*builder)
		option rest.Option
		fails  bool
	}{
		"another password":       {change: func(b *builder) { b.WithAuth(auth.AppPassword("editor", "other")) }, fails: true},
		"none":                   {change: func(b *builder) { b.WithoutAuth() }, fails: true},
		"a cookie":               {change: func(b *builder) { b.WithHeader("Cookie", "c") }, fails: true},
		"the same again":         {change: func(b *builder) { b.WithAuth(auth.AppPassword("admin", "secret")) }},
		"other settings":         {change: func(b *builder) { b.WithUserAgent("other").WithHeader("Accept-Language", "de") }},
		"credentials of its own": {change: func(b *builder) { b.WithoutAuth() }, option: rest.As(auth.Bearer("token"))},
	} {
		site := fakesite.New(func(r request) reply {
			return reply{Header: map[string]string{"X-WP-TotalPages": "3"}, Body: fmt.Sprintf(`[{"id":%s}]`, cmp.Or(r.URL.Query().Get("page"), "1"))}
		})
		client := fakesite.Build(t, site.Bootstrap().WithAuth(auth.AppPassword("admin", "secret")))
		var err error
		for _, err = range client.Posts.All(t.Context(), posts.Query{}, tc.option) {
			fakesite.Reconfigure(t, client, tc.change)
		}
		if tc.fails {
			fakesite.WantError(t, err, rest.ErrSiteChanged, "other credentials")
		} else {
			expect.Equal(t, name, err, nil)
		}
	}
}

func TestDerivedClientSharesNoCredentialsLimitOrEntries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.Script(reply{Delay: time.Second})
		parent := fakesite.Build(t, site.Bootstrap().WithAuth(auth.Bearer("token")).WithHeader("Cookie", "c").WithHeader("X-Key", "k").
			WithUserAgent("fleet").WithCache(cache.Options{}).WithMaxConcurrentRequests(1))
		var calls sync.WaitGroup
		for _, client := range []rest.Doer{parent, fakesite.Build(t, parent.Derive("example.test/member")), fakesite.Build(t, parent.Derive("other.test"))} {
			calls.Go(func() { fakesite.Call(t, client, "GET /a") })
			synctest.Wait()
		}
		calls.Wait()
		expect.Equal(t, "in flight", site.Peak(), 3)
		var sent []string
		for _, r := range site.Requests() {
			sent = append(sent, strings.Join([]string{r.Header.Get("Authorization"), r.Header.Get("Cookie"), r.Header.Get("X-Key"), r.UserAgent()}, ","))
		}
		expect.Equal(t, "headers", sent, []string{"Bearer token,c,k,fleet", ",,k,fleet", ",,,fleet"})

		fakesite.Call(t, parent, "GET /public", rest.Anonymous())
		twin := fakesite.Build(t, parent.Derive(fakesite.URL))
		expect.Equal(t, "the twin's first read is cached", fakesite.Call(t, twin, "GET /public").FromCache, false)
		expect.Equal(t, "its second is", fakesite.Call(t, twin, "GET /public").FromCache, true)
	})
}

func TestCloseLetsCallsFinishAndRefusesNewOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := fakesite.Build(t, fakesite.Script(reply{Delay: time.Second}).Bootstrap().WithRequestDeduplication())
		var inFlight sync.WaitGroup
		inFlight.Go(func() { fakesite.Call(t, client, "GET /a") })
		synctest.Wait()
		_ = client.Close()
		_, err := fakesite.Try(t.Context(), client, "GET /a")
		fakesite.WantError(t, err, rest.ErrClosed)
		fakesite.WantError(t, client.Reconfigure(func(*builder) {}), rest.ErrClosed)
		inFlight.Wait()
	})
}

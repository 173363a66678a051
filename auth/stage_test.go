package auth_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/graphql"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
	"github.com/wordpress/wordpress/wptest"
)

func inProcess(t *testing.T) (*wptest.Server, *wordpress.Bootstrapper) {
	site := wptest.NewServer(t, wptest.InProcess())
	return site, wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient())
}

func countLogins(site *wptest.Server) (n int) {
	for _, r := range site.Requests() {
		if r.Route == "/jwt-auth/v1/token" {
			n++
		}
	}
	return n
}

func TestStaleTokenIsReplayedOnceWhateverThePolicyAndMethod(t *testing.T) {
	for _, policy := range []*retry.Policy{retry.None(), retry.Standard(), retry.Broad()} {
		for _, method := range []string{"POST", "PUT", "PATCH", "DELETE"} {
			site := scripted(t, notLoggedIn, notLoggedIn)
			client := build(t, site.bootstrap(new(counter).credentials()).WithRetryPolicy(policy))
			resp := expect.Must(client.Raw(t.Context(), rest.Request{Method: method, Route: "/a/v1/b", Body: []int{1}}))(t)
			expect.Equal(t, "status and attempts", []int{resp.StatusCode, resp.Attempts}, []int{401, 2})
			expect.Equal(t, "requests", site.requests(), []exchange{
				{Target: method + " /wp-json/a/v1/b", Authorization: "Bearer t1", Body: "[1]"},
				{Target: method + " /wp-json/a/v1/b", Authorization: "Bearer t2", Body: "[1]"},
			})
		}
	}
}

func TestAttemptsAreCountedAcrossTheLogin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		busy, login := refused(503, "busy"), recorded(t, "jwt-tmeister/login")
		site := scripted(t, login, busy, notLoggedIn, login, busy, ok)
		client := build(t, site.bootstrap(auth.JWT("ann", "pw")).WithRetryPolicy(retry.Standard()))
		resp := expect.Must(client.Raw(t.Context(), me))(t)
		expect.Equal(t, "status and attempts", []int{resp.StatusCode, resp.Attempts}, []int{200, 4})
	})
}

func TestAWriteStaysUncertainAcrossTheLogin(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := scripted(t, page(504, "<html>Gateway timeout</html>"), notLoggedIn, refused(404, "rest_post_invalid_id"))
		client := build(t, site.bootstrap(new(counter).credentials()).WithRetryPolicy(retry.Standard()))
		expect.NoError(t, client.Posts.Delete(t.Context(), 1))
	})
}

func TestAWriteStaysUncertainWhenTheLoginFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := scripted(t, recorded(t, "jwt-tmeister/login"), page(504, "<html>Gateway timeout</html>"), notLoggedIn, refused(403, "no"))
		client := build(t, site.bootstrap(auth.JWT("ann", "pw")).WithRetryPolicy(retry.Standard()))
		if err := client.Posts.Delete(t.Context(), 1); !errors.Is(err, rest.ErrOutcomeUnknown) {
			t.Errorf("got %v, want ErrOutcomeUnknown", err)
		}
	})
}

func TestSpentStreamIsNotReplayedButTheNextCallLogsIn(t *testing.T) {
	stream := func() rest.Stream { return rest.Stream{ContentType: "text/plain", Reader: strings.NewReader("data")} }
	for _, body := range []any{
		stream(), io.MultiReader(strings.NewReader("data")),
		rest.Multipart{Files: []rest.File{{Field: "file", Name: "a.txt", Stream: stream()}}},
	} {
		site := refusing("t1")
		client := build(t, site.bootstrap(new(counter).credentials()).WithAPIRoot(siteURL+"/wp-json"))
		resp := expect.Must(client.Raw(t.Context(), rest.Request{Method: http.MethodPost, Route: "/wp/v2/media", Body: body}))(t)
		expect.Equal(t, "status and attempts", []int{resp.StatusCode, resp.Attempts}, []int{401, 1})
		expect.Equal(t, "attempts of the next call", expect.Must(client.Raw(t.Context(), me))(t).Attempts, 1)
		expect.Equal(t, "its token", site.requests()[1].Authorization, "Bearer t2")
	}
}

func TestDownloadGetsOnlyTheReplay(t *testing.T) {
	var got bytes.Buffer
	expect.NoError(t, call(t.Context(), build(t, refusing("t1").bootstrap(new(counter).credentials())), rest.Request{Route: "/a/v1/b", Output: &got}))
	expect.Equal(t, "output", got.String(), ok.Body)
}

func TestFixedCredentialsAreNotReplayed(t *testing.T) {
	for _, credentials := range []rest.Credentials{auth.Bearer("t"), auth.AppPassword("ann", "pw")} {
		err := call(t.Context(), build(t, scripted(t, notLoggedIn).bootstrap(credentials)), me)
		wantError(t, err, "they are wrong", "strips the Authorization header")
	}
}

func TestRequireAuthFailsBeforeTheNetwork(t *testing.T) {
	for _, err := range []error{
		call(t.Context(), build(t, scripted(t).bootstrap(nil)), *me.With(rest.RequireAuth())),
		call(t.Context(), build(t, scripted(t).bootstrap(auth.Bearer("t"))), *me.With(rest.RequireAuth(), rest.Anonymous())),
	} {
		if !errors.Is(err, rest.ErrUnauthorized) {
			t.Errorf("got %v, want ErrUnauthorized", err)
		}
	}
}

func TestOneCallCanUseOtherCredentialsOrNone(t *testing.T) {
	site, tokens := always(ok), new(counter)
	client := build(t, site.bootstrap(tokens.credentials()))
	for i, opt := range []rest.Option{rest.Anonymous(), rest.As(auth.Bearer("other")), rest.Header("Authorization", "Own")} {
		expect.NoError(t, call(t.Context(), client, *me.With(opt)))
		expect.Equal(t, "header", site.requests()[i].Authorization, []string{"", "Bearer other", "Own"}[i])
	}
	expect.Equal(t, "logins", tokens.logins.Load(), 0)
}

func TestManyCallersWithAStaleTokenCauseOneLogin(t *testing.T) {
	for name, configure := range map[string]func(*wordpress.Bootstrapper){
		"no limit":   func(*wordpress.Bootstrapper) {},
		"limit of 1": func(b *wordpress.Bootstrapper) { b.WithMaxConcurrentRequests(1) },
		"every stage": func(b *wordpress.Bootstrapper) {
			b.WithMaxConcurrentRequests(1).WithRequestDeduplication().WithCache(cache.Options{}).WithRetryPolicy(retry.Standard())
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				site, b := inProcess(t)
				configure(b)
				client := build(t, b.WithAuth(auth.JWT(site.Editor.Username, site.Editor.Password)))
				site.ExpireTokens()
				site.ClearRequests()
				site.Inject(wptest.Fault{Delay: 10 * time.Millisecond, Times: wptest.Always})

				var callers sync.WaitGroup
				for range 200 {
					callers.Go(func() {
						if err := call(t.Context(), client, me); err != nil {
							t.Error(err)
						}
					})
				}
				callers.Wait()
				expect.Equal(t, "logins", countLogins(site), 1)
			})
		})
	}
}

func TestStaleReplyWithStatus200IsNotCached(t *testing.T) {
	login, expired := recorded(t, "wpgraphql-jwt/login"), recorded(t, "wpgraphql-jwt/expired-token")
	refresh := recorded(t, "wpgraphql-jwt/refresh")
	// The same token comes back twice, so a cached refusal would be found again.
	site := scripted(t, login, expired, refresh, expired, refresh, viewer)
	client := build(t, site.bootstrap(auth.GraphQLJWT("ann", "pw")).WithCache(cache.Options{}))
	ask := func() error {
		return client.GraphQL.Query(t.Context(), "{viewer{databaseId}}", nil, new(any), graphql.ByGET(), rest.CacheFor(time.Minute))
	}
	wantError(t, ask(), "Internal server error")
	expect.NoError(t, ask())
	expect.NoError(t, ask()) // from the cache
}

func TestVerifyTellsAWrongApplicationPassword(t *testing.T) {
	site, b := inProcess(t)
	client := build(t, b.WithAuth(auth.AppPassword(site.Editor.Username, site.Editor.AppPassword)).WithCache(cache.Options{}))
	expect.Equal(t, "user", expect.Must(client.Verify(t.Context()))(t).ID, site.Editor.ID)

	site.RevokeAppPassword(site.Editor.Username)
	if _, err := client.Verify(t.Context()); !errors.Is(err, rest.ErrUnauthorized) {
		t.Errorf("got %v, want ErrUnauthorized", err)
	}
}

func TestWordPressComRootCarriesTheToken(t *testing.T) {
	site := always(jsonReply(200, `{"id":7}`))
	client := build(t, wordpress.Bootstrap("example.wordpress.com").
		WithAPIRoot("https://public-api.wordpress.com/wp/v2/sites/example.wordpress.com").
		WithAuth(auth.Bearer("t")).WithHTTPClient(&http.Client{Transport: site}))
	expect.Must(client.Posts.Get(t.Context(), 7))(t)
	expect.Equal(t, "requests", site.requests(), []exchange{{Target: "GET /wp/v2/sites/example.wordpress.com/posts/7", Authorization: "Bearer t"}})
}

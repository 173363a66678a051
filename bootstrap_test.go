package wordpress_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/concurrency"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

type (
	request = fakesite.Request
	reply   = fakesite.Reply
	builder = wordpress.Bootstrapper
)

func TestBuildReportsEveryMistakeAtOnce(t *testing.T) {
	_, err := wordpress.Bootstrap("ftp://example.com").
		WithAPIRoot(" ").WithAuth(nil).WithHeader("X-Key", "hunter2\r\nEvil: 1").WithUserAgent("a\nb").
		WithRetryPolicy(&retry.Policy{MaxAttempts: -1}).WithCache(cache.Options{TTL: -1}).
		WithMaxConcurrentRequests(0).WithRateLimit(math.NaN(), 0).WithCircuitBreaker(concurrency.BreakerOptions{Failures: -1}).
		WithTimeout(-1).WithAttemptTimeout(-1).WithMaxResponseBytes(0).WithHTTPClient(nil).WithMiddleware(nil).Build()
	fakesite.WantError(t, err, nil, "ftp", "WithAPIRoot", "WithAuth", "X-Key", "WithUserAgent", "MaxAttempts", "TTL",
		"WithMaxConcurrentRequests", "rate must", "burst must", "WithCircuitBreaker", "WithTimeout", "WithAttemptTimeout",
		"WithMaxResponseBytes", "WithHTTPClient", "WithMiddleware")
	if strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the error quotes a header's value: %v", err)
	}
}

func TestAMistakeThatIsCorrectedIsForgotten(t *testing.T) {
	fakesite.Build(t, wordpress.Bootstrap("").WithSite("example.com").
		WithAuth(nil).WithoutAuth().WithHTTPClient(nil).WithoutHTTPClient().
		WithMaxConcurrentRequests(0).WithoutMaxConcurrentRequests().WithMiddleware(nil).WithoutMiddleware().
		WithAPIRoot("").WithoutAPIRoot().WithRateLimit(0, 0).WithoutRateLimit().WithHeader("a b", "").WithoutHeader("a b"))
}

func TestBuildRefusesMiddlewareThatReturnsNothing(t *testing.T) {
	_, err := wordpress.Bootstrap("example.com").WithMiddleware(func(rest.Doer) rest.Doer { return nil }).Build()
	fakesite.WantError(t, err, nil, "nil Doer")
}

func TestSiteAsPeopleTypeIt(t *testing.T) {
	for typed, want := range map[string]string{
		"example.com":                               "https://example.com",
		"  example.com/ \n":                         "https://example.com",
		"\ufeffexample.com\u00a0":                   "https://example.com",
		"HTTPS://Example.COM:443/":                  "https://example.com",
		"//example.com":                             "https://example.com",
		"example.com:8443":                          "https://example.com:8443",
		"http://[::1]:8080/":                        "http://[::1]:8080",
		"example.com/Blog/":                         "https://example.com/Blog",
		"example.com/my blog":                       "https://example.com/my%20blog",
		"example.com/wp-json":                       "https://example.com",
		"example.com/blog/wp-json/wp/v2/":           "https://example.com/blog",
		"example.com/wp-admin/":                     "https://example.com",
		"example.com/wp-admin/post.php?post=1#top":  "https://example.com",
		"example.com/index.php?rest_route=/":        "https://example.com",
		"example.com/wp-login.php?to=https://b.com": "https://example.com",
		"example.com/wp-json-guide":                 "https://example.com/wp-json-guide",
	} {
		client := fakesite.Build(t, wordpress.Bootstrap(typed))
		expect.Equal(t, typed, []string{client.SiteURL(), client.APIRoot()}, []string{want, want + "/wp-json/"})
	}
}

func TestUnusableSitesAreRefusedWithoutQuotingPasswords(t *testing.T) {
	for _, typed := range []string{"", "  ", "https://", "http:/example.com", "exa mple.com", "example.com:99999",
		"https://admin:hunter2@example.com", "admin:hunter2@example.com", "https://admin:hunter2/x@example.com"} {
		b := wordpress.Bootstrap(typed)
		_, err := b.Build()
		if err == nil || strings.Contains(fmt.Sprint(err, b), "hunter2") {
			t.Errorf("Bootstrap(%q) gave %v", typed, err)
		}
	}
}

func TestCredentialsOverPlainHTTPNeedASetting(t *testing.T) {
	token := auth.Bearer("token")
	_, err := wordpress.Bootstrap("http://example.com").WithAuth(token).Build()
	fakesite.WantError(t, err, nil, "WithInsecureHTTP")
	for _, local := range []string{"http://localhost:8080", "http://127.0.0.1", "http://[::1]", "http://site.localhost"} {
		fakesite.Build(t, wordpress.Bootstrap(local).WithAuth(token))
	}

	site := fakesite.Script(reply{})
	client := fakesite.Build(t, site.Bootstrap().WithSite("http://example.test"))
	for _, credentials := range []rest.Option{rest.As(token), rest.Header("Authorization", "x"), rest.Header("Cookie", "x")} {
		_, err = fakesite.Try(t.Context(), client, "GET /", credentials)
		fakesite.WantError(t, err, nil, "WithInsecureHTTP")
	}
	site.WantCount(t, 0)
	fakesite.Reconfigure(t, client, func(b *builder) { b.WithInsecureHTTP() })
	fakesite.Call(t, client, "GET /", rest.As(token))
	site.WantCount(t, 1)
}

func TestBuildCopiesItsSettings(t *testing.T) {
	site := fakesite.Script(fakesite.Refusal(503, "down"))
	policy := &retry.Policy{MaxAttempts: 2, BaseDelay: retry.NoDelay, StatusCodes: []int{503}}
	jar, _ := cookiejar.New(nil)
	httpClient := &http.Client{Transport: site, Jar: jar}
	b := site.Bootstrap().WithHTTPClient(httpClient).WithRetryPolicy(policy).WithHeader("X-Team", "a")
	client := fakesite.Build(t, b)
	if httpClient.CheckRedirect != nil || httpClient.Jar != jar {
		t.Error("Build changed the caller's http.Client")
	}
	policy.StatusCodes[0], httpClient.Transport = 500, nil
	b.WithHeader("X-Team", "b")

	expect.Equal(t, "attempts", fakesite.Call(t, client, "GET /").Attempts, 2)
	expect.Equal(t, "header", site.Requests()[0].Header.Get("X-Team"), "a")
}

func TestFeaturesAreOffUnlessAskedForAndCanBeTurnedOff(t *testing.T) {
	for name, adjust := range map[string]func(*builder){
		"by default": func(*builder) {},
		"turned off": func(b *builder) {
			b.WithRetryPolicy(retry.Standard()).WithCache(cache.Options{}).WithRequestDeduplication().WithMaxConcurrentRequests(1).
				WithRateLimit(0.1, 1).WithCircuitBreaker(concurrency.BreakerOptions{Failures: 1}).WithMethodOverride().WithStrictDecoding().
				WithoutRetryPolicy().WithoutCache().WithoutRequestDeduplication().WithoutMaxConcurrentRequests().
				WithoutRateLimit().WithoutCircuitBreaker().WithoutMethodOverride().WithoutStrictDecoding()
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			site := fakesite.New(func(r request) reply {
				if r.Method == http.MethodPut {
					return fakesite.Page(503)
				}
				return reply{Delay: time.Second}
			})
			b := site.Bootstrap()
			adjust(b)
			client := fakesite.Build(t, b)
			expect.Equal(t, name+": PUT", fakesite.Call(t, client, "PUT /a").StatusCode, 503)
			var calls sync.WaitGroup
			for range 5 {
				calls.Go(func() { fakesite.Call(t, client, "GET /a") })
			}
			calls.Wait()
			expect.Equal(t, name+": strict", fakesite.Call(t, client, "GET /a").DecodePart("", []byte(`{"ID":{}}`), new(struct{ ID int })) != nil, false)
			site.WantCount(t, 7)
			expect.Equal(t, name+": in flight", site.Peak(), 5)
		})
	}
}

func TestClientsFromOneBootstrapperShareNoState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.Script(reply{Delay: time.Second})
		b := site.Bootstrap().WithCache(cache.Options{}).WithRequestDeduplication().WithMaxConcurrentRequests(1)
		var calls sync.WaitGroup
		for range 2 {
			calls.Go(func() { fakesite.Call(t, fakesite.Build(t, b), "GET /a") })
		}
		calls.Wait()
		fakesite.Call(t, fakesite.Build(t, b), "GET /a")
		site.WantCount(t, 3)
		expect.Equal(t, "in flight", site.Peak(), 2)
	})
}

func TestBootstrapFromEnv(t *testing.T) {
	set := func(url, user, password string) {
		t.Setenv("WP_URL", url)
		t.Setenv("WP_USER", user)
		t.Setenv("WP_APP_PASSWORD", password)
	}
	set("", "admin", "")
	_, err := wordpress.BootstrapFromEnv().Build()
	fakesite.WantError(t, err, nil, "WP_URL is not set", "WP_APP_PASSWORD")

	set("example.test\r\n", "admin\r", "abcd efgh\n")
	site := fakesite.Script(reply{})
	fakesite.Call(t, fakesite.Build(t, wordpress.BootstrapFromEnv().WithHTTPClient(&http.Client{Transport: site})), "GET /")
	user, password, _ := site.Requests()[0].BasicAuth()
	expect.Equal(t, "credentials", user+":"+strings.ReplaceAll(password, " ", ""), "admin:abcdefgh")
}

func TestSecretsNeverShow(t *testing.T) {
	var logged bytes.Buffer
	logger := slog.New(slog.NewJSONHandler(&logged, &slog.HandlerOptions{Level: slog.LevelDebug}))
	site := fakesite.New(func(r request) reply {
		if r.Method == http.MethodGet {
			return reply{Err: syscall.ECONNRESET}
		}
		return reply{Status: 401, Header: map[string]string{"Set-Cookie": "s=hunter2"},
			Body: fmt.Sprintf(`{"code":"bad","message":"Not %s"}`, r.Header.Get("Authorization"))}
	})
	b := site.Bootstrap().WithAuth(auth.Bearer("hunter2-token")).WithHeader("X-Key", "hunter2").WithLogger(logger).
		WithRetryPolicy(&retry.Policy{BaseDelay: retry.NoDelay})
	client := fakesite.Build(t, b)
	req := wordpress.Request{Route: "/a", Query: url.Values{"password": {"hunter2"}}, Header: http.Header{"X-Own": {"hunter2"}}}
	_, callErr := client.Raw(t.Context(), req)
	resp := fakesite.Call(t, client, "POST /a")
	fakesite.WantError(t, callErr, syscall.ECONNRESET)
	fakesite.WantError(t, resp.Err(), rest.ErrUnauthorized, "redacted")

	for _, value := range []any{b, client, req, &req, resp, resp.Err(), callErr} {
		fmt.Fprintf(&logged, "%v %+v %#v\n", value, value, value)
		logger.Info("value", "value", value)
	}
	if strings.Contains(logged.String(), "hunter2") || !strings.Contains(logged.String(), "wordpress retry") {
		t.Errorf("a secret shows, or the retry does not:\n%s", &logged)
	}
}

package cache_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"slices"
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
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

type (
	request = fakesite.Request
	reply   = fakesite.Reply
	builder = wordpress.Bootstrapper
)

// numbered answers with the request's number.
func numbered() *fakesite.Site {
	return fakesite.New(func(r request) reply {
		return reply{Body: fmt.Sprintf("[%d]", r.Number), Header: map[string]string{"Cache-Control": "no-store, private"}}
	})
}

func caching(t *testing.T, site *fakesite.Site, opts cache.Options) *wordpress.WordpressClient {
	return fakesite.Build(t, site.Bootstrap().WithAPIRoot(fakesite.API).WithCache(opts))
}

func cached(t *testing.T, client rest.Doer, routes ...string) (hits []bool) {
	t.Helper()
	for _, route := range routes {
		hits = append(hits, fakesite.Call(t, client, "GET "+route).FromCache)
	}
	return hits
}

func TestHitIsACopyThatTakesNoSlotAndNoTry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.Script(reply{Body: "[1]", Header: map[string]string{"X-WP-Total": "1"}}, reply{Delay: time.Second})
		client := fakesite.Build(t, site.Bootstrap().WithCache(cache.Options{}).WithMaxConcurrentRequests(1))
		resp := fakesite.Call(t, client, "GET /a")
		var busy sync.WaitGroup
		busy.Go(func() { fakesite.Call(t, client, "GET /slow") })
		synctest.Wait()
		for range 2 {
			resp.Body[1], resp.Header["X-Wp-Total"][0] = 'x', "changed"
			resp = fakesite.Call(t, client, "GET /a")
			expect.Equal(t, "hit", []any{string(resp.Body), resp.Header.Get("X-WP-Total"), resp.FromCache, resp.Attempts, resp.Duration},
				[]any{"[1]", "1", true, 0, time.Duration(0)})
		}
		busy.Wait()
	})
}

func TestTTLByDefaultByRouteAndByCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := caching(t, numbered(), cache.Options{RouteTTL: map[string]time.Duration{"wp/v2/tags/": time.Hour, "/wp/v2/tags/7": 0}})
		routes := []string{"/wp/v2/posts", "/wp/v2/tags", "/wp/v2/tags/8", "/wp/v2/tags/7", "/wp/v2/tags-more"}
		cached(t, client, routes...)
		time.Sleep(time.Minute - 1)
		expect.Equal(t, "just fresh", cached(t, client, routes...), []bool{true, true, true, false, true})
		time.Sleep(time.Nanosecond)
		expect.Equal(t, "a longer TTL for one call", fakesite.Call(t, client, "GET /wp/v2/posts", rest.CacheFor(time.Hour)).FromCache, true)
		expect.Equal(t, "expired", cached(t, client, routes...), []bool{false, true, true, false, false})
		expect.Equal(t, "NoCache", fakesite.Call(t, client, "GET /wp/v2/tags", rest.NoCache()).FromCache, false)
	})
}

// spy shows what reaches a store, and fails on demand.
type spy struct {
	cache.Store
	seen bytes.Buffer
	down bool
}

var errDown = errors.New("the store is down")

func (s *spy) Get(ctx context.Context, lookup cache.Lookup) (cache.Found, error) {
	if fmt.Fprintln(&s.seen, lookup); s.down {
		return cache.Found{}, errDown
	}
	return s.Store.Get(ctx, lookup)
}

func (s *spy) Set(ctx context.Context, key string, entry *cache.Entry) error {
	fmt.Fprintln(&s.seen, key, entry.Header)
	return s.Store.Set(ctx, key, entry)
}

func (s *spy) Invalidate(ctx context.Context, scopes []string) error {
	if s.down || ctx.Err() != nil {
		return errDown
	}
	return s.Store.Invalidate(ctx, scopes)
}

func TestEntriesAreSeparateAndHoldNoSecrets(t *testing.T) {
	site := fakesite.Script(reply{Header: map[string]string{"Set-Cookie": "hunter2", "X-WP-Nonce": "hunter2", "X-JWT-Refresh": "hunter2", "X-WP-Total": "1"}})
	store := &spy{Store: cache.NewMemoryStore(0)}
	client := caching(t, site, cache.Options{Store: store})
	callers := []rest.Option{
		{}, rest.As(auth.AppPassword("admin", "hunter2")), rest.As(auth.AppPassword("admin", "wrong")), rest.As(auth.Bearer("hunter2")),
		rest.Header("Cookie", "hunter2"), rest.Param("password", "hunter2"),
	}
	for _, hit := range []bool{false, true} {
		for _, caller := range callers {
			expect.Equal(t, "hit", fakesite.Call(t, client, "GET /a", caller).FromCache, hit)
		}
	}
	otherSite := fakesite.Build(t, client.Derive("other.test"))
	partitioned := caching(t, site, cache.Options{Store: store, Partition: "b"})
	expect.Equal(t, "hits of other clients", slices.Concat(cached(t, otherSite, "/a"), cached(t, partitioned, "/a"),
		cached(t, caching(t, site, cache.Options{Store: store}), "/a")), []bool{false, false, true})
	if seen := store.seen.String(); strings.Contains(seen, "hunter2") || !strings.Contains(seen, "X-Wp-Total") {
		t.Errorf("the store saw:\n%s", seen)
	}
}

func TestCookiesAreNeverKeptInAJar(t *testing.T) {
	site := fakesite.Script(reply{Header: map[string]string{"Set-Cookie": "session=a"}})
	jar, _ := cookiejar.New(nil)
	cached(t, fakesite.Build(t, site.Bootstrap().WithHTTPClient(&http.Client{Transport: site, Jar: jar})), "/a", "/b")
	expect.Equal(t, "cookie", site.Requests()[1].Header.Get("Cookie"), "")
}

func TestFailuresAreNotCached(t *testing.T) {
	refusal := fakesite.Refusal(404, "rest_post_invalid_id")
	for _, failure := range []reply{refusal, {Body: refusal.Body}, fakesite.Page(200), {Stream: http.NoBody}, {Body: `[{"id":1},{"id":2}`}, {Status: 206}} {
		expect.Equal(t, fmt.Sprint(failure), cached(t, caching(t, fakesite.Script(failure), cache.Options{}), "/a", "/a"), []bool{false, false})
	}
	site := fakesite.Script(reply{Status: 500}, reply{})
	client := fakesite.Build(t, site.Bootstrap().WithCache(cache.Options{}).WithRetryPolicy(retry.Broad()))
	for range 3 {
		_, _ = client.Raw(t.Context(), rest.Request{Route: "/a", Refused: func(*rest.Response) bool { return true }})
	}
	site.WantCount(t, 3)
}

func TestEveryWriteInvalidates(t *testing.T) {
	for name, outcome := range map[string]reply{"done": {}, "refused": fakesite.Refusal(400, "bad"), "lost": {Err: io.EOF}, "given up": {Delay: time.Hour}} {
		synctest.Test(t, func(t *testing.T) {
			var failures []error
			client := fakesite.Build(t, fakesite.Script(reply{}, reply{}, outcome, reply{}).Bootstrap().WithTimeout(time.Second).
				WithCache(cache.Options{Store: &spy{Store: cache.NewMemoryStore(0)}, OnError: func(err error) { failures = append(failures, err) }}))
			cached(t, client, "/wp/v2/tags")
			_, _ = client.Raw(t.Context(), rest.Request{Method: "POST", URL: "/graphql", ReadOnly: true})
			expect.Equal(t, name+": after a POST that only reads", cached(t, client, "/wp/v2/tags"), []bool{true})
			_, _ = fakesite.Try(t.Context(), client, "DELETE /wp/v2/posts/1")
			expect.Equal(t, name, cached(t, client, "/wp/v2/tags", "/wp/v2/tags"), []bool{false, true})
			expect.Equal(t, "Invalidate", client.Invalidate(t.Context()), nil)
			expect.Equal(t, name+": after Invalidate", cached(t, client, "/wp/v2/tags"), []bool{false})
			expect.Equal(t, "failures", failures, nil)
		})
	}
}

func TestSlowReadCannotPutStaleDataBack(t *testing.T) {
	changes := map[string]func(*builder){
		"no change": nil,
		"kept":      func(b *builder) { b.WithCache(cache.Options{TTL: time.Hour}) },
		"replaced":  func(b *builder) { b.WithCache(cache.Options{MaxBytes: 1 << 20}) },
	}
	for name, change := range changes {
		for _, timing := range []struct{ readStarts, readTakes time.Duration }{{0, 9}, {3, 9}, {3, 1}} {
			synctest.Test(t, func(t *testing.T) {
				var version atomic.Int64
				client := caching(t, fakesite.New(func(r request) reply {
					if r.Method == http.MethodPut {
						time.Sleep(5 * time.Nanosecond)
						version.Add(1)
					}
					return reply{Body: fmt.Sprint(version.Load()), Delay: map[string]time.Duration{"GET": timing.readTakes}[r.Method]}
				}), cache.Options{})
				var calls sync.WaitGroup
				calls.Go(func() { time.Sleep(timing.readStarts); cached(t, client, "/a") })
				calls.Go(func() { time.Sleep(time.Nanosecond); fakesite.Call(t, client, "PUT /a") })
				if time.Sleep(2 * time.Nanosecond); change != nil {
					fakesite.Reconfigure(t, client, change)
				}
				calls.Wait()
				expect.Equal(t, fmt.Sprint(name, timing), string(fakesite.Call(t, client, "GET /a").Body), "1")
			})
		}
	}
}

func TestWhatSurvivesReconfiguring(t *testing.T) {
	site := numbered()
	for name, test := range map[string]struct {
		change func(*builder)
		hit    bool
	}{
		"another setting":   {func(b *builder) { b.WithMaxConcurrentRequests(2) }, true},
		"set again":         {func(b *builder) { b.WithCache(cache.Options{}).WithHTTPClient(&http.Client{Transport: site}) }, true},
		"another site":      {func(b *builder) { b.WithSite("other.test") }, false},
		"another root":      {func(b *builder) { b.WithAPIRoot(fakesite.URL + "/api") }, false},
		"another transport": {func(b *builder) { b.WithHTTPClient(&http.Client{Transport: numbered()}) }, false},
	} {
		client := caching(t, site, cache.Options{})
		cached(t, client, "/a")
		fakesite.Reconfigure(t, client, test.change)
		expect.Equal(t, name, cached(t, client, "/a"), []bool{test.hit})
	}
}

func TestStoreThatMissedWritesIsInvalidatedWhenItComesBack(t *testing.T) {
	opts := cache.Options{Store: cache.NewMemoryStore(0)}
	client := caching(t, numbered(), opts)
	cached(t, client, "/a")
	fakesite.Reconfigure(t, client, func(b *builder) { b.WithoutCache() })
	fakesite.Call(t, client, "PUT /a")
	fakesite.Reconfigure(t, client, func(b *builder) { b.WithCache(opts) })
	expect.Equal(t, "hits", cached(t, client, "/a", "/a"), []bool{false, true})
}

func TestFailedInvalidationIsReportedAndOwed(t *testing.T) {
	store, reported := &spy{Store: cache.NewMemoryStore(0)}, 0
	client := caching(t, numbered(), cache.Options{Store: store, OnError: func(err error) { reported++; fakesite.WantError(t, err, errDown) }})
	cached(t, client, "/a")
	store.down = true
	expect.Equal(t, "a read while the store is down", cached(t, client, "/a"), []bool{false})
	expect.Equal(t, "the write's error", fakesite.Call(t, client, "PUT /a").Err(), nil)
	expect.Equal(t, "reports", reported, 2)
	fakesite.WantError(t, client.Invalidate(t.Context()), errDown)
	fakesite.Reconfigure(t, client, func(*builder) {})
	store.down = false
	expect.Equal(t, "hits once it is back", cached(t, client, "/a", "/a"), []bool{false, true})
}

func TestMemoryIsBounded(t *testing.T) {
	replies := slices.Repeat([]reply{{Body: `"` + strings.Repeat("x", 10_000) + `"`}}, 100)
	client := caching(t, fakesite.Script(append(replies, fakesite.Page(503))...), cache.Options{MaxBytes: 100_000})
	var routes []string
	for i := range 100 {
		routes = append(routes, fmt.Sprint("/", i))
	}
	cached(t, client, routes...)
	if hits := len(slices.DeleteFunc(cached(t, client, routes...), func(hit bool) bool { return !hit })); hits < 5 || hits > 10 {
		t.Errorf("room for under 10 replies gave %d hits", hits)
	}
}

func TestPerResourceInvalidation(t *testing.T) {
	routes := []string{"/wp/v2/posts", "/wp/v2/posts/7/revisions", "/wp/v2/tags", "/wp/v2/search", "/"}
	for write, want := range map[string][]bool{
		"PUT /wp/v2/Posts/7":   {false, false, true, false, false},
		"POST /wp/v2/comments": {true, true, true, false, false},
		"POST /batch/v1":       {false, false, false, false, false},
		"PUT /wp/v2/users/2":   {false, false, false, false, false},
	} {
		client := caching(t, numbered(), cache.Options{PerResource: true})
		cached(t, client, routes...)
		fakesite.Call(t, client, "GET /wp/v2/tags", rest.Embed())
		fakesite.Call(t, client, write)
		expect.Equal(t, write, cached(t, client, routes...), want)
		expect.Equal(t, write+": embedding read", fakesite.Call(t, client, "GET /wp/v2/tags", rest.Embed()).FromCache, false)
	}
}

package dedup_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"slices"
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
)

// slowSite answers after a second with the request's number.
func slowSite() *fakesite.Site {
	return fakesite.New(func(r request) reply { return reply{Body: fmt.Sprintf("[%d]", r.Number), Delay: time.Second} })
}

func sharing(t *testing.T, site *fakesite.Site) *wordpress.WordpressClient {
	return fakesite.Build(t, site.Bootstrap().WithRequestDeduplication())
}

// inOrder starts each function once the ones before it are blocked, and waits for all.
func inOrder(calls ...func()) {
	var all sync.WaitGroup
	for _, call := range calls {
		all.Go(call)
		synctest.Wait()
	}
	all.Wait()
}

func TestIdenticalGETsShareOneRequestAndNothingElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := slowSite()
		client := sharing(t, site)
		inOrder(slices.Repeat([]func(){func() {
			resp := fakesite.Call(t, client, "GET /a", rest.Param("x", "1"), rest.Param("y", "2"), rest.Retry(retry.Standard()))
			expect.Equal(t, "reply", []any{string(resp.Body), resp.Header.Get("X-Mine"), resp.Shared, resp.Attempts}, []any{"[1]", "", true, 1})
			resp.Body[1] = 'x'
			resp.Header.Set("X-Mine", "changed")
		}}, 200)...)
		site.WantCount(t, 1)

		resp := fakesite.Call(t, client, "GET /a", rest.Param("x", "1"), rest.Param("y", "2"), rest.Retry(retry.Standard()))
		expect.Equal(t, "a later call", []any{string(resp.Body), resp.Shared}, []any{"[2]", false})
	})
}

func TestWhatIsNotShared(t *testing.T) {
	base := []rest.Option{rest.As(auth.AppPassword("admin", "right")), rest.Param("id", "1", "2"), rest.Retry(retry.Standard())}
	for name, other := range map[string]rest.Request{
		"route":        {Route: "/b"},
		"method":       {Method: "HEAD", Route: "/a"},
		"header":       {Route: "/a", Header: http.Header{"Accept-Language": {"de"}}},
		"RequireAuth":  {Route: "/a", RequireAuth: true},
		"NoCache":      {Route: "/a", NoCache: true},
		"progress":     {Route: "/a", OnProgress: func(rest.Progress) {}},
		"streamed":     {Route: "/a", Output: io.Discard},
		"body":         {Route: "/a", Body: 1},
		"query":        {Route: "/a"},
		"list order":   {Route: "/a"},
		"password":     {Route: "/a"},
		"retry policy": {Route: "/a"},
	} {
		change := map[string]rest.Option{
			"query": rest.Param("x", "1"), "list order": rest.Param("id", "2", "1"),
			"password": rest.As(auth.AppPassword("admin", "wrong")), "retry policy": rest.Retry(retry.Broad()),
		}[name]
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				site := slowSite()
				client := sharing(t, site)
				inOrder(func() { fakesite.Call(t, client, "GET /a", base...) }, func() { _, _ = client.Do(t.Context(), other.With(base...).With(change)) })
				site.WantCount(t, 2)
			})
		})
	}
}

func TestReadAfterAWriteDoesNotJoinOneFromBefore(t *testing.T) {
	for name, between := range map[string]func(*testing.T, *wordpress.WordpressClient){
		"write":      func(t *testing.T, c *wordpress.WordpressClient) { fakesite.Call(t, c, "POST /b") },
		"Invalidate": func(t *testing.T, c *wordpress.WordpressClient) { _ = c.Invalidate(t.Context()) },
		"Reconfigure": func(t *testing.T, c *wordpress.WordpressClient) {
			fakesite.Reconfigure(t, c, func(*wordpress.Bootstrapper) {})
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			client := sharing(t, fakesite.New(func(r request) reply {
				return reply{Delay: map[string]time.Duration{"GET": time.Second}[r.Method]}
			}))
			read := func() { expect.Equal(t, name+": shared", fakesite.Call(t, client, "GET /a").Shared, false) }
			inOrder(read, func() { between(t, client) }, read)
		})
	}
}

func TestWriteUnderEarlierSettingsSeparatesReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.Script(reply{Delay: time.Second}, reply{Delay: time.Minute})
		client := fakesite.Build(t, site.Bootstrap())
		inOrder(func() {
			fakesite.Call(t, client, "POST /a")
			expect.Equal(t, "shared", fakesite.Call(t, client, "GET /a").Shared, false)
		}, func() {
			fakesite.Reconfigure(t, client, func(b *wordpress.Bootstrapper) { b.WithRequestDeduplication().WithAttemptTimeout(0) })
			fakesite.Call(t, client, "GET /a")
		})
	})
}

func within(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

func TestRequestLastsUntilItsLastCallerLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := slowSite()
		client := sharing(t, site)
		giveUpAfter := func(d time.Duration) func() {
			return func() {
				_, err := fakesite.Try(within(t, d), client, "GET /a")
				fakesite.WantError(t, err, context.DeadlineExceeded)
			}
		}
		inOrder(giveUpAfter(time.Millisecond), func() { expect.Equal(t, "body", string(fakesite.Call(t, client, "GET /a").Body), "[1]") })

		inOrder(giveUpAfter(time.Millisecond), giveUpAfter(2*time.Millisecond))
		synctest.Wait()
		site.WantCount(t, 2)
		fakesite.WantError(t, site.Requests()[1].Context().Err(), context.Canceled)
		expect.Equal(t, "the next call", string(fakesite.Call(t, client, "GET /a").Body), "[3]")
	})
}

func TestCallerThatCannotOutlastTheWaitTakesTheLastResponse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.Script(reply{Status: 503, Header: map[string]string{"Retry-After": "10"}, Delay: time.Second}, reply{})
		client := fakesite.Build(t, site.Bootstrap().WithRequestDeduplication().WithRetryPolicy(retry.Standard()))
		expect := func(patience time.Duration, want ...any) func() {
			return func() {
				resp, err := fakesite.Try(within(t, patience), client, "GET /a")
				if err != nil {
					t.Error(err)
					return
				}
				expect.Equal(t, "reply", []any{resp.StatusCode, resp.Attempts, resp.Duration}, want)
			}
		}
		inOrder(expect(5*time.Second, 503, 1, time.Second), expect(time.Minute, 200, 2, 11*time.Second))
	})
}

func TestPanicAndExitReachTheCallers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := fakesite.Build(t, fakesite.New(func(r request) reply {
			time.Sleep(time.Second)
			if r.Number == 1 {
				panic("boom")
			}
			runtime.Goexit()
			return reply{}
		}).Bootstrap().WithRequestDeduplication().WithMaxConcurrentRequests(1))
		recovering := func() {
			defer func() { expect.Equal(t, "panic", recover(), any("boom")) }()
			fakesite.Call(t, client, "GET /a")
		}
		inOrder(recovering, recovering)
		_, err := fakesite.Try(t.Context(), client, "GET /a")
		fakesite.WantError(t, err, nil, "Goexit")
	})
}

type countingStore struct {
	cache.Store
	sets atomic.Int64
}

func (s *countingStore) Set(ctx context.Context, key string, entry *cache.Entry) error {
	s.sets.Add(1)
	return s.Store.Set(ctx, key, entry)
}

func TestSharedReplyIsCachedOnceEvenIfItsFirstCallerLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &countingStore{Store: cache.NewMemoryStore(0)}
		client := fakesite.Build(t, slowSite().Bootstrap().WithRequestDeduplication().WithCache(cache.Options{Store: store}))
		read := func() { fakesite.Call(t, client, "GET /a") }
		inOrder(func() { _, _ = fakesite.Try(within(t, time.Millisecond), client, "GET /a") }, read, read, read)
		expect.Equal(t, "sets", store.sets.Load(), 1)
		expect.Equal(t, "cached", fakesite.Call(t, client, "GET /a").FromCache, true)
	})
}

func TestAnotherReplicasWriteSeparatesReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.Script(reply{Delay: time.Second}, reply{})
		b := site.Bootstrap().WithRequestDeduplication().WithCache(cache.Options{Store: cache.NewMemoryStore(0)})
		reader, writer := fakesite.Build(t, b), fakesite.Build(t, b)
		read := func() { fakesite.Call(t, reader, "GET /a") }
		inOrder(read, func() { fakesite.Call(t, writer, "POST /a") }, read)
		site.WantCount(t, 3)
	})
}

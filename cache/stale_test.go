package cache_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
)

func TestETagRevalidation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.Script(reply{Body: "[1]", Header: map[string]string{"ETag": `"v1"`}}, reply{Status: 304, Stream: http.NoBody}, reply{Body: "[2]"})
		client := caching(t, site, cache.Options{})
		var got []string
		for _, wait := range []time.Duration{0, time.Minute, time.Second, time.Minute} {
			time.Sleep(wait)
			resp := fakesite.Call(t, client, "GET /a")
			got = append(got, fmt.Sprint(resp.StatusCode, string(resp.Body), resp.FromCache, resp.Attempts))
		}
		expect.Equal(t, "replies", got, []string{"200[1]false 1", "200[1]true 1", "200[1]true 0", "200[2]false 1"})
		expect.Equal(t, "condition", site.Requests()[1].Header.Get("If-None-Match"), `"v1"`)
	})
}

func TestStaleWhileRevalidate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.New(func(r request) reply { return reply{Body: fmt.Sprint(r.Number), Delay: time.Second} })
		client := caching(t, site, cache.Options{StaleWhileRevalidate: time.Minute})
		var got []string
		for _, wait := range []time.Duration{0, time.Minute, 0, 2 * time.Second, 2 * time.Minute} {
			time.Sleep(wait)
			ctx, cancel := context.WithCancel(t.Context())
			resp, _ := fakesite.Try(ctx, client, "GET /a")
			cancel()
			got = append(got, fmt.Sprint(string(resp.Body), " ", resp.Stale, resp.Duration))
		}
		expect.Equal(t, "replies", got, []string{"1 false 1s", "1 true 0s", "1 true 0s", "2 false 0s", "3 false 1s"})

		time.Sleep(time.Minute)
		cached(t, client, "/a")
		synctest.Wait()
		_ = client.Close()
		synctest.Wait()
		fakesite.WantError(t, site.Requests()[3].Context().Err(), context.Canceled)
	})
}

func TestStaleIfError(t *testing.T) {
	for failure, served := range map[*reply]bool{
		new(fakesite.Page(503)): true, new(fakesite.Page(429)): true, {Err: io.EOF}: true, {Delay: time.Hour}: true,
		new(fakesite.Page(401)): false, new(fakesite.Page(403)): false, new(fakesite.Refusal(404, "x")): false, new(fakesite.Refusal(410, "x")): false,
	} {
		synctest.Test(t, func(t *testing.T) {
			client := caching(t, fakesite.Script(reply{Body: "[1]"}, *failure, fakesite.Page(503)), cache.Options{StaleIfError: time.Hour})
			cached(t, client, "/a")
			time.Sleep(time.Minute)
			for range 2 {
				resp := fakesite.Call(t, client, "GET /a")
				expect.Equal(t, fmt.Sprint(*failure), []bool{resp.Stale, string(resp.Body) == "[1]"}, []bool{served, served})
			}
			time.Sleep(time.Hour)
			expect.Equal(t, "too old", fakesite.Call(t, client, "GET /a").StatusCode, 503)
		})
	}
}

func TestInvalidatedEntryIsNeverServedStale(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := caching(t, fakesite.Script(reply{}, reply{Status: 503, Delay: time.Second}), cache.Options{StaleIfError: time.Hour})
		cached(t, client, "/a")
		time.Sleep(time.Minute)
		time.AfterFunc(time.Millisecond, func() { _ = client.Invalidate(t.Context()) })
		for _, when := range []string{"during the read", "before the read"} {
			expect.Equal(t, when, fakesite.Call(t, client, "GET /a").StatusCode, 503)
		}
	})
}

func TestPageOfAListIsNotRevalidated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.New(func(r fakesite.Request) fakesite.Reply {
			if r.Header.Get("If-None-Match") != "" {
				return fakesite.Reply{Status: 304}
			}
			return fakesite.Reply{Body: `[{"id":1}]`, Header: map[string]string{"ETag": `"same"`, "X-WP-Total": strconv.Itoa(100 * r.Number)}}
		})
		client := fakesite.Build(t, site.Bootstrap().WithCache(cache.Options{}))
		fakesite.Call(t, client, "GET /wp/v2/posts")
		time.Sleep(2 * time.Minute)
		expect.Equal(t, "total", fakesite.Call(t, client, "GET /wp/v2/posts").Header.Get("X-WP-Total"), "200")
	})
}

func TestReadThatRacesAWriteOfUnknownOutcomeIsSoonDropped(t *testing.T) {
	for _, landsAfter := range []time.Duration{time.Millisecond, 3 * time.Second, time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			lands := time.Now().Add(landsAfter)
			site := fakesite.New(func(r fakesite.Request) fakesite.Reply {
				if r.Method == http.MethodPut {
					return fakesite.Page(504)
				}
				return fakesite.Reply{Body: fmt.Sprintf(`{"landed":%v}`, !r.At.Before(lands))}
			})
			client := fakesite.Build(t, site.Bootstrap().WithCache(cache.Options{TTL: time.Hour}))
			fakesite.Call(t, client, "PUT /a")
			time.Sleep(landsAfter - time.Millisecond)
			expect.Equal(t, "before it lands", string(fakesite.Call(t, client, "GET /a").Body), `{"landed":false}`)
			time.Sleep(landsAfter + time.Second)
			expect.Equal(t, "after it", string(fakesite.Call(t, client, "GET /a").Body), `{"landed":true}`)

			time.Sleep(3 * time.Minute)
			fakesite.Call(t, client, "GET /a")
			time.Sleep(30 * time.Minute)
			expect.Equal(t, "cached again later", fakesite.Call(t, client, "GET /a").FromCache, true)
		})
	}
}

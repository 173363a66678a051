package wordpress_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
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

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// drip gives a byte a second, n times, or until ctx ends.
func drip(ctx context.Context, n int) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		if n--; n < 0 {
			return 0, io.EOF
		}
		select {
		case <-time.After(time.Second):
			return copy(p, " "), nil
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	})
}

func TestReplyIsLimitedAfterDecompression(t *testing.T) {
	server, _ := countingServer(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		compressed := gzip.NewWriter(w)
		_, _ = compressed.Write(make([]byte, 1<<20))
		_ = compressed.Close()
	})
	client := fakesite.Build(t, wordpress.Bootstrap(server.URL).WithMaxResponseBytes(1<<20-1).WithRetryPolicy(atOnce))
	_, err := fakesite.Try(t.Context(), client, "GET /a")
	fakesite.WantError(t, err, rest.ErrTooLarge, "WithMaxResponseBytes")
	failed, _ := errors.AsType[*rest.CallError](err)
	expect.Equal(t, "attempts", failed.Attempts, 1)

	var file bytes.Buffer
	if _, err := client.Raw(t.Context(), wordpress.Request{Route: "/a", Output: &file}); err != nil || file.Len() != 1<<20 {
		t.Errorf("a download gave %d bytes and %v", file.Len(), err)
	}
	fakesite.Reconfigure(t, client, func(b *builder) { b.WithMaxResponseBytes(1 << 20) })
	expect.Equal(t, "a reply at the limit", len(fakesite.Call(t, client, "GET /a").Body), 1<<20)
}

func TestEndlessRepliesEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := fakesite.Build(t, fakesite.New(func(r request) reply {
			switch r.URL.Path {
			case "/wp-json/drip":
				return reply{Stream: drip(r.Context(), math.MaxInt)}
			case "/wp-json/flood":
				return reply{Stream: readerFunc(func(p []byte) (int, error) { return len(p), nil })}
			}
			return reply{Body: strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000)}
		}).Bootstrap().WithMaxResponseBytes(1<<20))
		_, err := fakesite.Try(t.Context(), client, "GET /drip")
		fakesite.WantError(t, err, context.DeadlineExceeded)
		_, err = fakesite.Try(t.Context(), client, "GET /flood")
		fakesite.WantError(t, err, rest.ErrTooLarge)
		fakesite.WantError(t, fakesite.Call(t, client, "GET /deep").Decode(new(any)), rest.ErrTooLarge, "10000 levels")
	})
}

func TestSmallReplyCannotTakeUnboundedMemory(t *testing.T) {
	type wide struct{ Filler [1 << 16]byte }
	for items, fits := range map[int]bool{100: true, 100_000: false} {
		resp := &rest.Response{StatusCode: http.StatusOK, Body: []byte("[{}" + strings.Repeat(",{}", items-1) + "]")}
		if err := resp.Decode(new([]*wide)); fits && err != nil || !fits && !errors.Is(err, rest.ErrTooLarge) {
			t.Errorf("%d items gave %v", items, err)
		}
	}
}

func TestTransfersLiveAsLongAsTheyMakeProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.New(func(r request) reply { return reply{Stream: drip(r.Context(), 100)} })
		client := fakesite.Build(t, site.Bootstrap().WithAPIRoot(fakesite.API).WithAttemptTimeout(2*time.Second))
		moved := map[bool]int64{}
		resp, err := client.Raw(t.Context(), wordpress.Request{Method: "POST", Route: "/a", Body: rest.Stream{Reader: drip(t.Context(), 50)}, Output: io.Discard},
			rest.OnProgress(func(p rest.Progress) { moved[p.Upload] = p.Bytes }))
		if err != nil {
			t.Fatal(err)
		}
		expect.Equal(t, "duration", resp.Duration, 150*time.Second)
		expect.Equal(t, "progress", moved, map[bool]int64{true: 50, false: 100})

		stalled, feed := io.Pipe()
		defer feed.Close()
		_, err = client.Raw(t.Context(), wordpress.Request{Method: "POST", Route: "/a", Body: rest.Stream{Reader: stalled}})
		fakesite.WantError(t, err, context.DeadlineExceeded)
	})
}

func TestPageIsNotStreamedInPlaceOfAFile(t *testing.T) {
	client := fakesite.Build(t, fakesite.Script(fakesite.Page(200)).Bootstrap())
	var file bytes.Buffer
	req := wordpress.Request{URL: "/photo.jpg", Output: &file}
	fakesite.WantError(t, fakesite.Failure(client.Raw(t.Context(), req)), rest.ErrNotWordPress)
	expect.Equal(t, "written", file.Len(), 0)
	if err := fakesite.Failure(client.Raw(t.Context(), req, rest.Header("Accept", "text/html"))); err != nil || file.Len() == 0 {
		t.Errorf("a page that was asked for gave %d bytes and %v", file.Len(), err)
	}
}

func TestRateLimitCountsEveryTry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := fakesite.Script(fakesite.Page(503))
		client := fakesite.Build(t, site.Bootstrap().WithRetryPolicy(atOnce).WithRateLimit(0.1, 1))
		expect.Equal(t, "three tries", fakesite.Call(t, client, "GET /a").Duration, 20*time.Second)

		fakesite.Reconfigure(t, client, func(b *builder) { b.WithTimeout(15 * time.Second) })
		resp := fakesite.Call(t, client, "GET /a")
		expect.Equal(t, "a retry that cannot fit", []any{resp.StatusCode, resp.Attempts, resp.Duration}, []any{503, 1, 10 * time.Second})

		fakesite.Reconfigure(t, client, func(b *builder) { b.WithTimeout(time.Second) })
		_, err := fakesite.Try(t.Context(), client, "GET /a")
		fakesite.WantError(t, err, context.DeadlineExceeded, "rate limit")
		site.WantCount(t, 4)
	})
}

func TestEveryStageTogether(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var logins, stored atomic.Int64
		site := fakesite.New(func(r request) reply {
			switch {
			case !r.URL.Query().Has("rest_route"):
				return fakesite.Page(404)
			case r.URL.Query().Get("rest_route") == "/login":
				return reply{Body: fmt.Sprint(logins.Add(1)), Delay: time.Second}
			case r.URL.Query().Get("rest_route") == "/":
				return reply{}
			case r.Header.Get("Authorization") != "Bearer 2":
				refusal := fakesite.Refusal(401, "rest_not_logged_in")
				refusal.Delay = time.Second // so that every caller has joined before it lands
				return refusal
			case r.Method == http.MethodPost:
				return reply{Body: fmt.Sprint(stored.Add(1))}
			case r.Number%2 == 0:
				return fakesite.Page(503)
			}
			return reply{Body: fmt.Sprint(stored.Load()), Delay: time.Second}
		})
		credentials := auth.Custom(auth.Scheme{Login: func(ctx context.Context, s rest.Site) (auth.Session, error) {
			resp, err := fakesite.Try(ctx, s.Client, "POST /login")
			if err != nil {
				return auth.Session{}, err
			}
			return auth.Session{Header: http.Header{"Authorization": {"Bearer " + string(resp.Body)}}}, nil
		}})
		client := fakesite.Build(t, site.Bootstrap().WithAuth(credentials).WithCache(cache.Options{}).WithRequestDeduplication().
			WithMaxConcurrentRequests(1).WithRetryPolicy(retry.Standard()).WithCircuitBreaker(concurrency.BreakerOptions{}))
		var calls sync.WaitGroup
		for range 200 {
			calls.Go(func() { expect.Equal(t, "read", string(fakesite.Call(t, client, "GET /a").Body), "0") })
		}
		calls.Wait()
		expect.Equal(t, "cached", fakesite.Call(t, client, "GET /a").FromCache, true)
		fakesite.Call(t, client, "POST /a")
		expect.Equal(t, "read after the write", string(fakesite.Call(t, client, "GET /a").Body), "1")
		expect.Equal(t, "logins and most in flight", []int{int(logins.Load()), site.Peak()}, []int{2, 1})
		site.WantCount(t, 11) // 4 to find the root, 2 logins, a 401, a 503, 2 reads and the write
	})
}

func TestDownloadTellsAnErrorFromAFile(t *testing.T) {
	const warned = "<b>Warning</b>: x<br />\n[1]"
	site := fakesite.Script(reply{Body: fakesite.Refusal(403, "rest_forbidden").Body}, reply{Body: warned, Header: fakesite.Page(200).Header})
	client := fakesite.Build(t, site.Bootstrap())
	var file bytes.Buffer
	fakesite.WantError(t, fakesite.Failure(client.Raw(t.Context(), wordpress.Request{Route: "/a", Output: &file})), rest.ErrForbidden)
	err := fakesite.Failure(client.Raw(t.Context(), wordpress.Request{Route: "/a", Output: &file}))
	expect.Equal(t, "written", []any{file.String(), err}, []any{warned, nil})
}

package rediscache_test

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/cache/rediscache"
	"github.com/wordpress/wordpress/internal/testing/expect"
)

var lookup = cache.Lookup{Key: "key", Scopes: []string{"site"}}

func noDial(context.Context, string, string) (net.Conn, error) { return nil, errors.New("unplugged") }

// stall holds every command until it is released, and ignores contexts as go-redis does.
type stall struct {
	released chan struct{}
	mu       sync.Mutex
	answered []string
}

func (s *stall) DialHook(next redis.DialHook) redis.DialHook { return next }

func (s *stall) ProcessHook(redis.ProcessHook) redis.ProcessHook {
	return func(context.Context, redis.Cmder) error { <-s.released; return nil }
}

func (s *stall) ProcessPipelineHook(redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(_ context.Context, cmds []redis.Cmder) error {
		<-s.released
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, cmd := range cmds {
			s.answered = append(s.answered, cmd.String())
		}
		return nil
	}
}

func withStalledRedis(t *testing.T, test func(t *testing.T, store *rediscache.Store, server *stall, release func())) {
	rdb := redis.NewClient(&redis.Options{Dialer: noDial})
	defer rdb.Close()
	synctest.Test(t, func(t *testing.T) {
		server := &stall{released: make(chan struct{})}
		rdb.AddHook(server)
		store := expect.Must(rediscache.New(rdb, rediscache.Options{}))(t)
		defer store.Close()
		release := sync.OnceFunc(func() { close(server.released) })
		defer release()
		test(t, store, server, release)
	})
}

func TestAStallCostsOneTimeoutHoweverLongItLasts(t *testing.T) {
	withStalledRedis(t, func(t *testing.T, store *rediscache.Store, _ *stall, release func()) {
		entry := &cache.Entry{KeepFor: time.Minute}
		var waited time.Duration
		for range 100 {
			began := time.Now()
			_, err := store.Get(t.Context(), lookup)
			for _, err := range []error{err, store.Set(t.Context(), "key", entry), store.Invalidate(t.Context(), lookup.Scopes)} {
				if err == nil || !strings.Contains(err.Error(), "no answer from Redis within 250ms") {
					t.Fatalf("error %v", err)
				}
			}
			waited += time.Since(began)
			time.Sleep(300 * time.Millisecond)
		}
		if waited != 250*time.Millisecond {
			t.Errorf("callers waited %v in all", waited)
		}
		release()
		time.Sleep(2 * time.Second)
		if err := store.Set(t.Context(), "key", entry); err != nil {
			t.Errorf("after the stall: %v", err)
		}
	})
}

func TestImpatientCallersDoNotHideAStall(t *testing.T) {
	withStalledRedis(t, func(t *testing.T, store *rediscache.Store, _ *stall, _ func()) {
		for i, wantDeadline := range []bool{true, true, false, false} {
			ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
			_, err := store.Get(ctx, lookup)
			cancel()
			if errors.Is(err, context.DeadlineExceeded) != wantDeadline {
				t.Errorf("call %d: %v", i, err)
			}
			time.Sleep(50 * time.Millisecond)
		}
	})
}

func TestCloseDeliversOrReportsMissedInvalidations(t *testing.T) {
	for _, recovered := range []bool{true, false} {
		withStalledRedis(t, func(t *testing.T, store *rediscache.Store, server *stall, release func()) {
			_, _ = store.Get(t.Context(), lookup)
			if store.Invalidate(t.Context(), lookup.Scopes) == nil {
				t.Fatal("a missed invalidation was not reported")
			}
			if recovered {
				release()
			}
			err := store.Close()
			synctest.Wait()
			server.mu.Lock()
			defer server.mu.Unlock()
			if delivered := strings.Contains(strings.Join(server.answered, "\n"), "del "+siteToken); delivered != recovered || (err == nil) != recovered {
				t.Errorf("recovered %t: error %v, commands %q", recovered, err, server.answered)
			}
			if _, err := store.Get(t.Context(), lookup); err == nil || !strings.Contains(err.Error(), "closed") {
				t.Errorf("after Close: %v", err)
			}
		})
	}
}

func TestNewNamesEachMistake(t *testing.T) {
	rdb, ring := redis.NewClient(&redis.Options{Dialer: noDial}), redis.NewRing(&redis.RingOptions{})
	defer rdb.Close()
	defer ring.Close()
	for _, c := range []struct {
		client redis.UniversalClient
		opts   rediscache.Options
		want   string
	}{
		{nil, rediscache.Options{}, "nil"},
		{(*redis.Client)(nil), rediscache.Options{}, "nil"},
		{ring, rediscache.Options{}, "Ring"},
		{new(redis.MultiDBClient), rediscache.Options{}, "MultiDBClient"},
		{rdb, rediscache.Options{Prefix: "app{}"}, "Prefix"},
		{rdb, rediscache.Options{Timeout: -1}, "Timeout (-1ns)"},
		{rdb, rediscache.Options{Cooldown: -1}, "Cooldown (-1ns)"},
		{rdb, rediscache.Options{MaxBodyBytes: -1}, "MaxBodyBytes"},
	} {
		if _, err := rediscache.New(c.client, c.opts); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("error %v, want one about %s", err, c.want)
		}
	}
}

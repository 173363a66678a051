package rediscache_test

import (
	"crypto/rand"
	"encoding/base64"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/cache/rediscache"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

// siteToken is the key that every release, of any entry format, deletes to invalidate the scope "site".
const siteToken = "wordpress:scope:v1:{36}:site"

// patient keeps a busy machine from passing for a slow Redis.
var patient = rediscache.Options{Timeout: 10 * time.Second, Cooldown: 20 * time.Millisecond}

func connect(t *testing.T, opts redis.Options) *redis.Client {
	rdb := redis.NewClient(&opts)
	t.Cleanup(func() { _ = rdb.Close() })
	return rdb
}

func open(t *testing.T, rdb redis.UniversalClient, opts rediscache.Options) *rediscache.Store {
	store := expect.Must(rediscache.New(rdb, opts))(t)
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

// replica is one process of a fleet, with connections of its own.
type replica struct {
	t        *testing.T
	client   *wordpress.WordpressClient
	post     int64
	failures atomic.Int64
}

func newSite(t *testing.T) *wptest.Server {
	site := wptest.NewServer(t)
	site.AddPost(wptest.Post{ID: 1, Title: "old"})
	return site
}

func newReplica(t *testing.T, site *wptest.Server, rdb redis.UniversalClient, opts rediscache.Options) *replica {
	r := &replica{t: t, post: 1}
	r.client = expect.Must(wordpress.Bootstrap(site.URL).WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword)).
		WithCache(r.cacheIn(open(t, rdb, opts))).Build())(t)

	t.Cleanup(func() { _ = r.client.Close() })
	return r
}

func (r *replica) cacheIn(store cache.Store) cache.Options {
	return cache.Options{TTL: time.Hour, Store: store, OnError: func(error) { r.failures.Add(1) }}
}

// read fails the test unless the post has this title, and reports a cache hit.
func (r *replica) read(title string) bool {
	r.t.Helper()
	var resp *rest.Response
	if got := expect.Must(r.client.Posts.Get(r.t.Context(), r.post, rest.Capture(&resp)))(r.t).Title.Text(); got != title {
		r.t.Fatalf("title %q (from the cache: %t), want %q", got, resp.FromCache, title)
	}
	return resp.FromCache
}

func (r *replica) readUntilCached(title string) {
	r.t.Helper()
	eventually(r.t, "the post was cached", func() bool { r.t.Helper(); return r.read(title) })
}

func (r *replica) write(title string) {
	expect.Must(r.client.Posts.Update(r.t.Context(), r.post, posts.Input{Title: &title}))(r.t)
}

func shareAndInvalidate(t *testing.T, a, b *replica) {
	t.Helper()
	if a.read("old") || !b.read("old") {
		t.Error("the second replica did not get the first one's entry")
	}
	a.write("new")
	if b.read("new") || !a.read("new") {
		t.Error("the entry was not renewed for both")
	}
	if n := a.failures.Load() + b.failures.Load(); n > 0 {
		t.Errorf("%d failures were reported", n)
	}
}

func TestLiveReplicasShareEntriesAndInvalidations(t *testing.T) {
	site, server, opts := livewp.Main(t), redis.Options{Addr: livewp.Redis(t)}, patient
	opts.Prefix = rand.Text() + ":"
	admin, rdb := liveclient.Admin(t, site), connect(t, server)
	post := expect.Must(admin.Posts.Create(t.Context(), posts.Input{Title: new("old"), Status: posts.StatusDraft}))(t)
	defer func() { _ = admin.Posts.Delete(t.Context(), post.ID) }()
	join := func(account livewp.Account) *replica {
		r := &replica{t: t, post: post.ID}
		r.client = liveclient.As(t, site, account, func(b *wordpress.Bootstrapper) { b.WithCache(r.cacheIn(open(t, connect(t, server), opts))) })
		return r
	}
	shareAndInvalidate(t, join(site.Admin), join(site.Admin))
	if _, err := join(site.Reader).client.Posts.Get(t.Context(), post.ID); err == nil {
		t.Error("a subscriber got the administrator's draft")
	}

	keys := expect.Must(rdb.Keys(t.Context(), opts.Prefix+"*").Result())(t)
	if len(keys) == 0 {
		t.Fatal("no key has the prefix")
	}
	defer rdb.Del(t.Context(), keys...)
	basic := base64.StdEncoding.EncodeToString([]byte(site.Admin.Login + ":" + site.Admin.AppPassword))
	for _, key := range keys {
		stored := key + expect.Must(rdb.Get(t.Context(), key).Result())(t)
		if strings.Contains(stored, site.Admin.AppPassword) || strings.Contains(stored, basic) || strings.Contains(key, "posts") {
			t.Errorf("%s gives something away", key)
		}
		if !strings.Contains(key, ":v1:") || expect.Must(rdb.TTL(t.Context(), key).Result())(t) <= 0 {
			t.Errorf("%s lacks a version or an expiry", key)
		}
	}
}

func TestLiveOtherReleasesShareEntriesAndInvalidations(t *testing.T) {
	ctx, rdb := t.Context(), connect(t, redis.Options{Addr: livewp.StartRedis(t).Addr})
	store := open(t, rdb, patient)
	expect.Must(rdb.Set(ctx, "wordpress:entry:v1:key", expect.Must(os.ReadFile("testdata/entry-v1.bin"))(t), 0).Result())(t)
	before := expect.Must(store.Get(ctx, lookup))(t)
	if before.Entry == nil || before.Entry.Generation != "[a.b c.d]" {
		t.Errorf("the saved entry was read as %+v", before.Entry)
	}
	if expect.Must(rdb.Del(ctx, siteToken).Result())(t) != 1 || expect.Must(store.Get(ctx, lookup))(t).Generation == before.Generation {
		t.Error("another release's invalidation was not seen")
	}
	if err := store.Invalidate(ctx, lookup.Scopes); err != nil || expect.Must(rdb.Exists(ctx, siteToken).Result())(t) != 0 {
		t.Errorf("another release would not see this one's invalidation: %v", err)
	}
}

func TestLiveDamagedValuesAreMissesAndHeal(t *testing.T) {
	ctx, rdb := t.Context(), connect(t, redis.Options{Addr: livewp.StartRedis(t).Addr})
	r := newReplica(t, newSite(t), rdb, patient)
	r.readUntilCached("old")
	for _, pattern := range []string{"*:entry:*", "*:scope:*"} {
		for name, damage := range map[string]func(key string){
			"other text":   func(key string) { rdb.Set(ctx, key, "\x02 from a later release", 0) },
			"another type": func(key string) { rdb.Del(ctx, key); rdb.LPush(ctx, key, "x") },
		} {
			for _, key := range expect.Must(rdb.Keys(ctx, pattern).Result())(t) {
				damage(key)
			}
			if r.read("old") || !r.read("old") || r.failures.Load() > 0 {
				t.Errorf("%s in %s: want a miss, a hit and no failure", name, pattern)
			}
		}
	}
}

func TestLiveOversizedReplyReplacesTheEntryWithNothing(t *testing.T) {
	opts := patient
	opts.MaxBodyBytes = 4
	store := open(t, connect(t, redis.Options{Addr: livewp.StartRedis(t).Addr}), opts)
	for _, body := range []string{"1234", "12345"} {
		err := store.Set(t.Context(), lookup.Key, &cache.Entry{Body: []byte(body), KeepFor: time.Minute})
		if kept := expect.Must(store.Get(t.Context(), lookup))(t).Entry != nil; err != nil || kept != (len(body) <= opts.MaxBodyBytes) {
			t.Errorf("%s: kept %t, error %v", body, kept, err)
		}
	}
}

func TestLiveClusterAcceptsTheKeys(t *testing.T) {
	bus := livewp.StartRedis(t) // to learn a free port
	bus.Stop()
	host, port, _ := strings.Cut(bus.Addr, ":")
	addr := livewp.StartRedis(t, "--cluster-enabled", "yes", "--cluster-port", port, "--cluster-announce-ip", host).Addr
	node := connect(t, redis.Options{Addr: addr})
	expect.Must(node.Do(t.Context(), "CLUSTER", "ADDSLOTSRANGE", 0, 16383).Result())(t)
	eventually(t, "the cluster formed", func() bool { return strings.Contains(node.ClusterInfo(t.Context()).Val(), "cluster_state:ok") })

	rdb, site := redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{addr}}), newSite(t)
	t.Cleanup(func() { _ = rdb.Close() })
	shareAndInvalidate(t, newReplica(t, site, rdb, patient), newReplica(t, site, rdb, patient))
	if err := open(t, rdb, patient).Invalidate(t.Context(), []string{"site", "site:*", "site:{odd}"}); err != nil {
		t.Error(err)
	}
}

func BenchmarkLiveHit(b *testing.B) {
	rdb := redis.NewClient(&redis.Options{Addr: livewp.StartRedis(b).Addr})
	defer rdb.Close()
	store := expect.Must(rediscache.New(rdb, patient))(b)
	defer store.Close()
	lookup := cache.Lookup{Key: "key", Scopes: []string{"site", "site:*"}} // a client's reads have two scopes
	if err := store.Set(b.Context(), lookup.Key, &cache.Entry{Body: make([]byte, 10<<10), KeepFor: time.Hour}); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if expect.Must(store.Get(b.Context(), lookup))(b).Entry == nil {
			b.Fatal("a miss")
		}
	}
}

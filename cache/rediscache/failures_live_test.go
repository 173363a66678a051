package rediscache_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/cache/rediscache"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/rest"
)

// hosts are the settings of servers that allow INFO and of the two kinds that forbid it.
var hosts = map[string][]string{
	"with INFO":    nil,
	"INFO renamed": {"--rename-command", "INFO", ""},
	"INFO denied":  {"--user", "default", "on", "nopass", "~*", "&*", "+@all", "-info"},
}

func TestLiveRestartRevivesNothing(t *testing.T) {
	for name, settings := range hosts {
		for _, snapshot := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, snapshot %t", name, snapshot), func(t *testing.T) {
				server, site := livewp.StartRedis(t, settings...), newSite(t)
				join := func(database int, prefix string) *replica {
					opts := patient
					opts.Prefix = prefix
					return newReplica(t, site, connect(t, redis.Options{Addr: server.Addr, DB: database}), opts)
				}
				// These fleets share nothing but the server's script cache.
				fleets := []*replica{join(0, ""), join(1, ""), join(0, "other:")}
				for _, r := range fleets {
					r.readUntilCached("old")
				}
				admin := connect(t, redis.Options{Addr: server.Addr})
				if snapshot {
					expect.Must(admin.Save(t.Context()).Result())(t)
				}
				for _, r := range fleets {
					r.write("new")
				}
				server.Restart()
				if restored := expect.Must(admin.DBSize(t.Context()).Result())(t) > 0; restored != snapshot {
					t.Fatalf("restored: %t", restored)
				}
				join(0, "").read("new") // a process that saw nothing of this
				for _, r := range fleets {
					r.readUntilCached("new")
				}
			})
		}
	}
}

// follow returns once follower has the data of leader.
func follow(t *testing.T, follower, leader *redis.Client) {
	t.Helper()
	host, port, _ := strings.Cut(leader.Options().Addr, ":")
	expect.Must(leader.ConfigSet(t.Context(), "repl-diskless-sync-delay", "0").Result())(t)
	expect.Must(follower.Do(t.Context(), "REPLICAOF", host, port).Result())(t)
	eventually(t, "the follower connected", func() bool {
		return strings.Contains(fmt.Sprint(follower.Do(t.Context(), "ROLE").Val()), "connected")
	})
}

func promote(t *testing.T, follower *redis.Client) {
	expect.Must(follower.Do(t.Context(), "REPLICAOF", "NO", "ONE").Result())(t)
}

func TestLiveFailoverRevivesNothing(t *testing.T) {
	for name, settings := range hosts {
		t.Run(name, func(t *testing.T) {
			first := connect(t, redis.Options{Addr: livewp.StartRedis(t, settings...).Addr})
			second := connect(t, redis.Options{Addr: livewp.StartRedis(t, settings...).Addr})
			site := newSite(t)
			follow(t, second, first)
			r := newReplica(t, site, first, patient)
			r.readUntilCached("old")
			eventually(t, "the entry was copied", func() bool { return len(second.Keys(t.Context(), "*:entry:*").Val()) > 0 })
			promote(t, second)
			r.write("new")
			newReplica(t, site, second, patient).readUntilCached("new")
		})
	}
}

func TestLiveFailingBackRevivesNothing(t *testing.T) {
	first := connect(t, redis.Options{Addr: livewp.StartRedis(t).Addr})
	second := connect(t, redis.Options{Addr: livewp.StartRedis(t).Addr})
	site := newSite(t)
	follow(t, second, first)
	r := newReplica(t, site, first, patient)
	r.readUntilCached("old")
	eventually(t, "the entry was copied", func() bool { return len(second.Keys(t.Context(), "*:entry:*").Val()) > 0 })
	promote(t, second)
	r.write("new")

	follow(t, first, second) // the same process, with its scripts, now holds the older data
	if r.read("new") || r.failures.Load() == 0 {
		t.Error("a follower was trusted")
	}
	promote(t, first)
	r.readUntilCached("new")
}

func TestLiveEvictionRevivesNothing(t *testing.T) {
	ctx := t.Context()
	rdb := connect(t, redis.Options{Addr: livewp.StartRedis(t, "--maxmemory", "4mb", "--maxmemory-policy", "volatile-ttl").Addr})
	r := newReplica(t, newSite(t), rdb, patient)
	r.readUntilCached("old")
	r.write("new")
	expect.Must(r.client.Posts.Get(ctx, 1, rest.Embed()))(t) // makes new tokens and leaves the old entry

	// The worst case: Redis evicts every token and no entry.
	for _, key := range expect.Must(rdb.Keys(ctx, "*:entry:*").Result())(t) {
		expect.Must(rdb.Persist(ctx, key).Result())(t)
	}
	filled := 0
	eventually(t, "the tokens were evicted", func() bool {
		filled++
		rdb.Set(ctx, fmt.Sprint("filler", filled), make([]byte, 100<<10), 365*24*time.Hour)
		return len(expect.Must(rdb.Keys(ctx, "*:scope:*").Result())(t)) == 0
	})
	expect.Must(rdb.ConfigSet(ctx, "maxmemory", "0").Result())(t)
	r.readUntilCached("new")
}

func TestLiveFullRedisStillServesAndInvalidates(t *testing.T) {
	rdb := connect(t, redis.Options{Addr: livewp.StartRedis(t).Addr})
	r := newReplica(t, newSite(t), rdb, rediscache.Options{Timeout: patient.Timeout, Cooldown: time.Hour})
	r.readUntilCached("old")
	expect.Must(rdb.ConfigSet(t.Context(), "maxmemory", "1").Result())(t)
	expect.Must(r.client.Posts.Get(t.Context(), 1, rest.Embed()))(t)
	if !r.read("old") || r.failures.Load() != 1 {
		t.Errorf("want a hit after one entry was refused; %d failures", r.failures.Load())
	}
	if err := r.client.Invalidate(t.Context()); err != nil || r.read("old") {
		t.Errorf("the entry outlived its invalidation: %v", err)
	}
	expect.Must(rdb.ConfigSet(t.Context(), "maxmemory", "0").Result())(t)
	r.readUntilCached("old")
}

func TestLiveCallsGoOnWhileRedisIsDown(t *testing.T) {
	server := livewp.StartRedis(t)
	r := newReplica(t, newSite(t), connect(t, redis.Options{Addr: server.Addr}), patient)
	r.readUntilCached("old")
	expect.Must(connect(t, redis.Options{Addr: server.Addr}).Save(t.Context()).Result())(t)
	server.Stop()
	r.write("new")
	if r.failures.Load() != 1 || r.read("new") {
		t.Errorf("want the failed invalidation reported and a miss; %d failures", r.failures.Load())
	}
	server.Start()
	r.readUntilCached("new")
}

func TestLiveCallsGoOnWhileRedisIsStalled(t *testing.T) {
	server := redis.Options{Addr: livewp.StartRedis(t).Addr, ReadTimeout: -1}
	site, admin := newSite(t), connect(t, server)
	r := newReplica(t, site, connect(t, server), rediscache.Options{Cooldown: 100 * time.Millisecond})
	r.readUntilCached("old")
	expect.Must(admin.Do(t.Context(), "CLIENT", "PAUSE", time.Hour.Milliseconds(), "WRITE").Result())(t) // scripts wait too
	if r.read("old") {
		t.Error("a hit from a stalled server")
	}
	r.write("new")
	r.read("new")
	expect.Must(admin.ClientUnpause(t.Context()).Result())(t)
	r.readUntilCached("new")
}

func TestLiveMissedInvalidationReachesOthersFromAnIdleReplica(t *testing.T) {
	addr, site := livewp.StartRedis(t).Addr, newSite(t)
	admin := connect(t, redis.Options{Addr: addr})
	expect.Must(admin.Do(t.Context(), "ACL", "SETUSER", "writer", "on", ">password", "~*", "+@all", "-del").Result())(t)
	reader := newReplica(t, site, admin, patient)
	writer := newReplica(t, site, connect(t, redis.Options{Addr: addr, Username: "writer", Password: "password"}), patient)
	reader.readUntilCached("old")

	writer.write("new")
	if writer.failures.Load() != 1 || writer.read("new") || !reader.read("old") {
		t.Fatal("want the writer alone to report the failure and bypass Redis")
	}
	expect.Must(admin.Do(t.Context(), "ACL", "SETUSER", "writer", "+del").Result())(t)
	eventually(t, "the reader saw the write", func() bool {
		return expect.Must(reader.client.Posts.Get(t.Context(), 1))(t).Title.Text() == "new"
	})
	writer.readUntilCached("new")
}

func TestLiveFirstLookupsOnANewServerDoNotInvalidateEachOther(t *testing.T) {
	rdb := connect(t, redis.Options{Addr: livewp.StartRedis(t).Addr})
	store := open(t, rdb, patient)
	for range 20 {
		expect.Must(rdb.ScriptFlush(t.Context()).Result())(t)
		generations := make([]string, 16)
		var lookups errgroup.Group
		for i := range generations {
			lookups.Go(func() error {
				found, err := store.Get(t.Context(), lookup)
				generations[i] = found.Generation
				return err
			})
		}
		expect.NoError(t, lookups.Wait())
		settled := expect.Must(store.Get(t.Context(), lookup))(t).Generation
		expect.Equal(t, "generations", slices.Compact(generations), []string{settled})
	}
}

// Redis 7.4 and later keep 500 scripts, and drop the rest as a flush does.
func TestLiveLostScriptInvalidatesNothing(t *testing.T) {
	rdb := connect(t, redis.Options{Addr: livewp.StartRedis(t).Addr})
	generations := func() (all []string) {
		for _, prefix := range []string{"a:", "b:"} {
			opts := patient
			opts.Prefix = prefix
			store := open(t, rdb, opts)
			for site := range 20 {
				all = append(all, expect.Must(store.Get(t.Context(), cache.Lookup{Key: "key", Scopes: []string{fmt.Sprint(site)}}))(t).Generation)
			}
		}
		return all
	}
	before := generations()
	expect.Equal(t, "scripts", rdb.InfoMap(t.Context(), "memory").Item("Memory", "number_of_cached_scripts"), "1")
	expect.Must(rdb.ScriptFlush(t.Context()).Result())(t)
	expect.Equal(t, "generations", generations(), before)
}

func TestLiveClusterWithReplicaReadsFollowsAFailover(t *testing.T) {
	ctx := t.Context()
	start := func() (node *redis.Client, bus string) {
		free := livewp.StartRedis(t)
		free.Stop()
		host, bus, _ := strings.Cut(free.Addr, ":")
		server := livewp.StartRedis(t, "--cluster-enabled", "yes", "--cluster-port", bus, "--cluster-announce-ip", host, "--repl-diskless-sync-delay", "0")
		return connect(t, redis.Options{Addr: server.Addr}), bus
	}
	role := func(node *redis.Client) string { return fmt.Sprint(node.Do(ctx, "ROLE").Val()) }
	first, bus := start()
	second, _ := start()
	host, port, _ := strings.Cut(first.Options().Addr, ":")
	expect.Must(first.Do(ctx, "CLUSTER", "ADDSLOTSRANGE", 0, 16383).Result())(t)
	expect.Must(second.Do(ctx, "CLUSTER", "MEET", host, port, bus).Result())(t)
	id := expect.Must(first.ClusterMyID(ctx).Result())(t)
	eventually(t, "the cluster formed", func() bool { return second.ClusterReplicate(ctx, id).Err() == nil })
	eventually(t, "the replica connected", func() bool {
		return strings.Contains(role(second), "connected") && strings.Contains(first.ClusterInfo(ctx).Val(), "cluster_state:ok")
	})

	rdb := redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{first.Options().Addr}, ReadOnly: true})
	t.Cleanup(func() { _ = rdb.Close() })
	opts := patient
	opts.Cooldown = time.Hour // the store's test of Redis is a write, which would reload the slots of a cluster this small
	expect.Must(open(t, rdb, opts).Get(ctx, lookup))(t)
	expect.Must(second.Do(ctx, "CLUSTER", "FAILOVER", "TAKEOVER").Result())(t)
	eventually(t, "the primary stepped down", func() bool { return strings.Contains(role(first), "slave") })
	eventually(t, "a lookup reached the new primary", func() bool {
		_, err := open(t, rdb, opts).Get(ctx, lookup)
		return err == nil
	})
}

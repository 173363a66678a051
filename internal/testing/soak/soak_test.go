package soak

import (
	"context"
	"flag"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/posts"
)

var (
	wantedCalls = flag.Int64("soak.calls", 2*(storm.calls+lull.calls), "the least number of calls to make over each protocol")
	seed        = flag.Uint64("soak.seed", 1, "the seed of the calls, faults and settings")
)

// A phase is a number of calls by some callers, who also reconfigure the client.
type phase struct {
	callers          int
	calls            int64
	reconfigureOneIn int
}

var (
	storm = phase{callers: 64, calls: 1500, reconfigureOneIn: 128}
	// In a storm, the next write usually hides an invalidation that was missed.
	lull = phase{callers: 3, calls: 200, reconfigureOneIn: 6}
)

const (
	// phaseTime ends a phase early, as when the client has seized up.
	phaseTime = 5 * time.Second
	// spareRounds may follow the wanted calls, until every event has occurred.
	spareRounds = 30
	// heapAllowance covers the caches' contents and what the runtime keeps of its busiest moment.
	heapAllowance = 1 << 20
	// sessionAllowance is for each recent HTTP/2 connection. Go's idle timer keeps a lost one in memory until it fires.
	sessionAllowance = 48 << 10
)

type soak struct {
	life     context.Context
	clock    clock
	found    findings
	dice     *rand.Rand
	site     *site
	server   *httptest.Server
	proxy    *proxy
	client   *wordpress.WordpressClient
	posts    *posts.Service[post]
	pages    *posts.Service[post]
	settings *settings

	calls   atomic.Int64
	writes  ledger
	written written
	// harness leaves out the goroutines that were there before the client.
	harness goleak.Option
}

func TestClientKeepsItsPromisesUnderFaults(t *testing.T) {
	for _, over := range []protocol{plainHTTP1, secureHTTP2} {
		t.Run(string(over), func(t *testing.T) { soakOver(t, over) })
	}
}

func soakOver(t *testing.T, over protocol) {
	s := newSoak(t, over)
	defer s.found.report(t)
	t.Logf("seed %d", *seed)

	began := time.Now()
	s.round()
	firstHeap := liveHeap()
	var growth int64
	for spare := spareRounds; s.found.none() && spare > 0; {
		s.round()
		if growth = liveHeap() - firstHeap; growth > heapAllowance+s.proxy.sessions.recent()*sessionAllowance {
			s.found.add(checkHeap, "the live heap has grown by %d KiB since the first round", growth>>10)
		}
		if s.calls.Load() >= *wantedCalls {
			if len(missingEvents(over)) == 0 {
				break
			}
			spare--
		}
	}
	t.Logf("%d calls in %v; the live heap grew by %d KiB from %d KiB%s",
		s.calls.Load(), time.Since(began).Round(time.Millisecond), growth>>10, firstHeap>>10, eventTable(over))
	if !s.found.none() {
		return
	}
	if missing := missingEvents(over); len(missing) > 0 {
		t.Errorf("these never occurred: %q", missing)
	}
	s.blockade() // leaves idle connections for Close to close
	_ = s.client.Close()
	s.awaitNoGoroutines("after Close", func() {})
}

func newSoak(t *testing.T, over protocol) *soak {
	for _, e := range events {
		e.count.Store(0)
	}
	s := &soak{life: t.Context(), found: findings{breaches: map[check]breach{}}, dice: rand.New(rand.NewPCG(*seed, 0))}
	go s.clock.run(s.life)
	s.site = newSite(&s.writes, s.newDice())
	s.proxy = &proxy{life: s.life, protocol: over, site: s.site, cache: pageCache{found: &s.found}, writes: &s.writes, dice: s.newDice()}
	s.server = s.proxy.listen()
	t.Cleanup(s.server.Close)
	s.harness = goleak.IgnoreCurrent()

	var err error
	if s.client, err = wordpress.Bootstrap(s.server.URL).WithHooks(hooks(&s.found)).Build(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.client.Close() })
	s.posts, s.pages = posts.Of[post](s.client, postsRoute), posts.Of[post](s.client, pagesRoute)
	s.settings = &settings{
		client: s.client,
		users:  []*user{newUser("alice", renewedWhenRefused), newUser("bob", renewedAhead), newUser("carol", s.site.withPassword)},
		store:  cache.NewMemoryStore(cacheBytes),
		other:  &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: storm.callers}},
	}
	return s
}

func (s *soak) newDice() *rand.Rand { return rand.New(rand.NewPCG(s.dice.Uint64(), s.dice.Uint64())) }

// round is a storm and a lull, and then the checks that need a client at rest.
func (s *soak) round() {
	if !s.run(storm) || !s.run(lull) {
		s.found.add(checkDeadlines, "callers are still in their calls, %v after the last deadline", patience)
		return
	}
	// Idle connections have goroutines on both sides. Logins and cache renewals end by themselves.
	if s.awaitNoGoroutines("after the calls", s.server.CloseClientConnections) {
		s.writes.audit(&s.found)
		s.blockade()
		s.awaitNoGoroutines("after the blockade", s.server.CloseClientConnections)
	}
}

// run reports whether every caller came back.
func (s *soak) run(p phase) bool {
	s.settings.shuffle(s.dice)
	last, end := s.calls.Load()+p.calls, s.clock.now()+phaseTime
	var running sync.WaitGroup
	for range p.callers {
		dice := s.newDice()
		running.Go(func() {
			for s.calls.Load() < last && s.clock.now() < end {
				if dice.IntN(p.reconfigureOneIn) == 0 {
					s.settings.shuffle(dice)
				}
				s.makeCall(dice, s.calls.Add(1))
			}
		})
	}
	return s.clock.finishes(phaseTime+callTimeout+patience, running.Wait)
}

func (s *soak) awaitNoGoroutines(when string, nudge func()) bool {
	var left error
	gone := s.clock.await(2*patience, func() bool {
		nudge()
		left = goleak.Find(s.harness)
		return left == nil
	})
	if !gone {
		s.found.add(checkGoroutines, "%s: %.2000s", when, left)
	}
	return gone
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // a sync.Pool lets go only at the second
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

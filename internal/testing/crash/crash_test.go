//go:build unix

package crash

import (
	"database/sql"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/outbox"
)

var (
	postgres = flag.String("postgres", "", "the URL of a PostgreSQL server, without a database")
	writes   = flag.Int("writes", 1000, "writes in each trial")
	kills    = flag.Int("kills", 20, "kills in each trial")
)

const resumeWithin, takeOverWithin = 2 * time.Second, time.Minute

func needServers(t *testing.T) {
	if *postgres == "" {
		t.Skip("needs WordPress and PostgreSQL: run scripts/test-crash")
	}
}

func newDatabase(t *testing.T, name string) (source string) {
	server := expect.Must(sql.Open("pgx", *postgres+"/postgres"))(t)
	defer server.Close()
	expect.Must(server.Exec(`CREATE DATABASE ` + name))(t)
	return *postgres + "/" + name
}

// A trial is one outbox, its workers and a site.
type trial struct {
	t      *testing.T
	site   *livewp.Site
	plugin bool
	box    *outbox.Outbox
	crew   *crew
	record record
	ids    map[string]int64 // by item
	parked int
}

func TestCrash(t *testing.T) {
	needServers(t)
	for name, kind := range map[string]livewp.Kind{
		"sqlite_plain": "main", "sqlite_plugin": livewp.Subdirectory, "postgres_plain": livewp.Multisite, "postgres_plugin": livewp.Warnings,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := &trial{t: t, site: livewp.Variant(t, kind), plugin: strings.HasSuffix(name, "plugin"), ids: map[string]int64{}}
			if tr.plugin {
				tr.site.Companion(t)
			}
			if strings.HasPrefix(name, "sqlite") {
				tr.run(filepath.Join(t.TempDir(), "outbox.db"), 1)
			} else {
				tr.run(newDatabase(t, name), 2)
			}
		})
	}
}

func (tr *trial) run(source string, workers int) {
	t, began := tr.t, time.Now()
	oldPosts := max(*writes/20, 10)
	for i, id := range strings.Fields(tr.site.PHP(t, fmt.Sprintf(`foreach (range(1, %d) as $_) echo wp_insert_post(['post_title' => 'Old', 'post_status' => 'publish']), ' ';`, oldPosts))) {
		var n int64
		expect.Must(fmt.Sscan(id, &n))(t)
		tr.ids[fmt.Sprint("old", i)] = n
	}
	tr.record = keepRecord(t, tr.site)
	tr.box = expect.Must(outbox.Open(t.Context(), source))(t)
	t.Cleanup(func() { tr.box.Close() })
	proxy, address := newProxy(tr)
	tr.crew = newCrew(t, "CRASH_WORKER_OF="+source, "WP_URL="+address, "WP_USER="+tr.site.Admin.Login, "WP_APP_PASSWORD="+tr.site.Admin.AppPassword)
	tr.crew.hire(workers)

	planned := plan(*writes, oldPosts)
	unsent, moved, carriedOut := slices.Clone(planned), time.Now(), 0
	for ; ; time.Sleep(250 * time.Millisecond) {
		unsent = slices.DeleteFunc(unsent, tr.enqueue)
		if !tr.attend(proxy) && len(unsent) == 0 && !proxy.holds("") && tr.crew.isAwake() {
			break
		}
		if n := len(tr.record.keys()); n > carriedOut {
			moved, carriedOut = time.Now(), n
		} else if time.Since(moved) > 3*time.Minute {
			t.Error("nothing has reached the site for 3 minutes")
			break
		}
	}

	// The outbox deletes the draft of a late request by and by.
	found := judge(planned, tr.record.keys(), tr.record.rows())
	for deadline := time.Now().Add(3 * time.Minute); found.Doubled != nil && len(tr.record.keys()) == len(planned) && time.Now().Before(deadline); {
		time.Sleep(2 * time.Second)
		found = judge(planned, tr.record.keys(), tr.record.rows())
	}
	t.Logf("%d writes in %.0f s: %d lost, %d doubled, %d out of order; %d parked and settled by looking at the site",
		len(planned), time.Since(began).Seconds(), len(found.Lost), len(found.Doubled), len(found.OutOfOrder), tr.parked)
	expect.Equal(t, "findings", found, findings{})
	tr.checkHardships(proxy, workers)
}

// enqueue gives each write twice, as a job that is run again would.
func (tr *trial) enqueue(key string) bool {
	item, version := splitKey(key)
	if tr.ids[item] == 0 && version > 1 {
		tr.ids[item] = expect.Must(tr.box.Get(tr.t.Context(), siteOf(key), keyOf(item, 1)))(tr.t).ID
	}
	write, ready := writeOf(key, tr.ids)
	if ready {
		tx := expect.Must(tr.box.DB().Begin())(tr.t)
		expect.NoError(tr.t, tr.box.EnqueueTx(tr.t.Context(), tx, siteOf(key), key, write))
		expect.NoError(tr.t, tx.Commit())
		expect.NoError(tr.t, tr.box.Enqueue(tr.t.Context(), siteOf(key), key, write))
	}
	return ready
}

// attend does what a user does with parked writes, and reports whether any write is unfinished.
func (tr *trial) attend(proxy *proxy) (unfinished bool) {
	t := tr.t
	for _, err := range tr.box.List(t.Context(), outbox.Pending, outbox.Parked) {
		expect.NoError(t, err)
		unfinished = true
		break
	}
	for entry, err := range tr.box.List(t.Context(), outbox.Parked, outbox.Refused, outbox.Partial) {
		expect.NoError(t, err)
		if entry.State != outbox.Parked || tr.plugin || createsPost(splitKey(entry.Key)) {
			t.Fatalf("%s is %s: %s", entry.Key, entry.State, entry.Reason)
		}
		if !tr.crew.isAwake() || proxy.holds(entry.Key) {
			continue
		}
		decide := tr.box.Retry
		if tr.parked++; slices.Contains(tr.record.keys(), entry.Key) {
			decide = tr.box.Discard
		}
		expect.NoError(t, decide(t.Context(), entry.Site, entry.Key))
	}
	return unfinished
}

// awaitSuccessor holds a request back until the outbox has moved on from its write, and from the next to its item.
func (tr *trial) awaitSuccessor(key string) {
	item, version := splitKey(key)
	for _, key := range []string{key, keyOf(item, version+1)} {
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(500 * time.Millisecond) {
			entry, err := tr.box.Get(tr.t.Context(), siteOf(key), key)
			if err != nil || entry.State == outbox.Parked {
				return
			} else if entry.State != outbox.Pending {
				break
			}
		}
		time.Sleep(500 * time.Millisecond) // for the update of a new post to be enqueued
	}
}

// checkHardships fails a trial that was too easy, or too slow to recover.
func (tr *trial) checkHardships(proxy *proxy, workers int) {
	t, c := tr.t, tr.crew
	c.mu.Lock()
	defer c.mu.Unlock()
	proxy.mu.Lock()
	defer proxy.mu.Unlock()
	t.Logf("faults: %v", proxy.met)
	if slices.ContainsFunc(faults, func(f fault) bool { return proxy.met[f] == 0 }) || c.kills != *kills || len(c.resumes) == 0 {
		t.Fatalf("some fault never occurred, or there were only %d kills", c.kills)
	}
	slices.Sort(c.resumes)
	// The median, since a busy machine can hold up any one process.
	median := c.resumes[len(c.resumes)/2]
	t.Logf("%d kills: the site's next request came after %.2f s, and %.2f s at worst", c.kills, median.Seconds(), slices.Max(c.resumes).Seconds())
	if workers == 1 && median > resumeWithin || slices.Max(c.resumes) > takeOverWithin {
		t.Errorf("a sole worker must resume within %v, and another take over within %v", resumeWithin, takeOverWithin)
	}
	if workers > 1 {
		t.Logf("a frozen worker's site was taken over after %.1f s", c.takeover.Seconds())
		if c.takeover == 0 || c.takeover > takeOverWithin {
			t.Errorf("another worker must take over within %v", takeOverWithin)
		}
	}
}

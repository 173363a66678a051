//go:build unix

package crash

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/wordpress/wordpress/internal/testing/expect"
)

// A crew is the worker processes of one outbox. It signals none but its own.
type crew struct {
	t   *testing.T
	env []string
	log *os.File

	mu       sync.Mutex
	workers  map[int]*exec.Cmd
	frozen   int
	thawed   time.Time
	gaps     []*gap
	kills    int
	resumes  []time.Duration // from a kill to the next request for its site
	takeover time.Duration   // the same after a freeze
}

// A gap is a site whose worker has been stopped.
type gap struct {
	site   string
	worker int
	since  time.Time
}

func newCrew(t *testing.T, env ...string) *crew {
	c := &crew{t: t, env: env, workers: map[int]*exec.Cmd{}, log: expect.Must(os.Create(filepath.Join(t.TempDir(), "workers.log")))(t)}
	t.Cleanup(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		for pid := range c.workers {
			c.end(pid)
		}
		if c.log.Close(); t.Failed() {
			logged, _ := os.ReadFile(c.log.Name())
			t.Logf("the workers' log ends with:\n%s", logged[max(0, len(logged)-4000):])
		}
	})
	return c
}

func (c *crew) hire(n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for range n {
		c.start()
	}
}

func (c *crew) start() {
	if worker, err := startWorker(c.env, c.log); err != nil {
		c.t.Error(err)
	} else {
		c.workers[worker.Process.Pid] = worker
	}
}

func (c *crew) end(pid int) {
	worker := c.workers[pid]
	_ = worker.Process.Kill() // the state below tells
	_ = worker.Wait()
	if worker.ProcessState.Exited() {
		c.t.Errorf("a worker ended by itself: %v", worker.ProcessState)
	}
	delete(c.workers, pid)
}

// kill replaces a worker, if fewer than due have been.
func (c *crew) kill(pid int, site string, due int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.workers[pid] == nil || pid == c.frozen || c.kills >= due {
		return false
	}
	c.end(pid)
	c.kills++
	c.gaps = append(c.gaps, &gap{site, pid, time.Now()})
	c.start()
	return true
}

// freeze stops a worker, once, until another has had its site for a while. To the others, its machine has vanished.
func (c *crew) freeze(pid int, site string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.workers) < 2 || c.workers[pid] == nil || c.frozen != 0 || c.takeover != 0 {
		return false
	}
	c.frozen, c.gaps = pid, []*gap{{site, pid, time.Now()}}
	c.signal(syscall.SIGSTOP)
	return true
}

func (c *crew) signal(signal syscall.Signal) {
	if worker := c.workers[c.frozen]; worker != nil {
		if err := worker.Process.Signal(signal); err != nil {
			c.t.Error(err)
		}
	}
}

// heard notes a request.
func (c *crew) heard(pid int, site string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var open []*gap
	for _, g := range c.gaps {
		switch {
		case g.site != site || g.worker == pid || c.workers[pid] == nil:
			open = append(open, g)
		case g.worker != c.frozen:
			c.resumes = append(c.resumes, time.Since(g.since))
		default:
			c.takeover = time.Since(g.since)
			time.AfterFunc(2*time.Second, c.thaw)
		}
	}
	c.gaps = open
}

func (c *crew) thaw() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.signal(syscall.SIGCONT)
	c.frozen, c.thawed = 0, time.Now()
}

// isAwake reports that no worker holds a request that it began before a freeze.
func (c *crew) isAwake() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.frozen == 0 && time.Since(c.thawed) > time.Second
}

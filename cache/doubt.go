package cache

import (
	"context"
	"sync"
	"time"
	"weak"
)

// A write of unknown outcome may land after its own invalidation. So that a read made in between does
// not stay for its TTL, the site's entries are invalidated again after pauses that double between these two.
const (
	firstDoubt = 250 * time.Millisecond
	lastDoubt  = 64 * time.Second
)

type doubt struct {
	mu    sync.Mutex
	timer *time.Timer
}

// invalidateLater replaces what is still scheduled for an earlier write. life ends it.
func (c *Stage) invalidateLater(life context.Context, pause time.Duration) {
	c.doubt.mu.Lock()
	defer c.doubt.mu.Unlock()
	if c.doubt.timer != nil && c.doubt.timer.Stop() && pause > firstDoubt {
		pause = firstDoubt // a later write has begun its own series
	}
	// The timer must not keep alive the entries of a cache that has been dropped. Others may still read a Store of the user's.
	opts, find := c.opts, weak.Make(c.shelf).Value
	if shared := c.shelf; opts.Store != nil {
		find = func() *shelf { return shared }
	}
	c.doubt.timer = time.AfterFunc(pause, func() {
		c := &Stage{opts: opts, shelf: find()}
		if c.shelf == nil || life.Err() != nil {
			return
		}
		_ = c.Invalidate(life) // reported through OnError
		if pause < lastDoubt {
			c.invalidateLater(life, 2*pause)
		}
	})
}

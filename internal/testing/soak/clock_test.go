package soak

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	beat = 5 * time.Millisecond
	// patience is how long to wait for something that should happen at once.
	patience = 5 * time.Second
)

// clock counts only the time in which the process gets to run: a pause of any length is one beat.
// It is never ahead of the real clock, so a busy machine cannot make a call look late.
type clock struct{ beats atomic.Int64 }

func (c *clock) run(ctx context.Context) {
	for ctx.Err() == nil {
		time.Sleep(beat)
		c.beats.Add(1)
	}
}

func (c *clock) now() time.Duration { return time.Duration(c.beats.Load()) * beat }

// await reports whether the condition came true within the limit.
func (c *clock) await(limit time.Duration, condition func() bool) bool {
	for end := c.now() + limit; ; time.Sleep(beat) {
		expired := c.now() > end
		if met := condition(); met || expired {
			return met
		}
	}
}

// finishes reports whether work returned within the limit. If not, it is left running.
func (c *clock) finishes(limit time.Duration, work func()) bool {
	var done atomic.Bool
	go func() {
		work()
		done.Store(true)
	}()
	return c.await(limit, done.Load)
}

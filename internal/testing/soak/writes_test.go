package soak

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

var (
	created       = newEvent("create that succeeded")
	trashed       = newEvent("trashing that succeeded")
	updateRefused = newEvent("update that ran but got a 503")
	updateFound   = newEvent("update whose reply was lost, and that a read showed done")
)

// written holds, by post, the highest version that a finished update is known to have made.
type written [postCount + 1]atomic.Int64

func (w *written) raise(id, version int64) {
	for known := w[id].Load(); known < version && !w[id].CompareAndSwap(known, version); {
		known = w[id].Load()
	}
}

// updateBetweenReads offers its last read an outdated cache entry.
func (c *call) updateBetweenReads(ctx context.Context) error {
	id := c.somePost()
	return errors.Join(c.read(ctx, id), c.update(ctx, id, oneOf(c.dice, noFault, failedAfter, lateRequest)), c.read(ctx, id))
}

// updateDuringRead offers its last read an outdated request in flight.
func (c *call) updateDuringRead(ctx context.Context) error {
	id, slow := c.somePost(), *c
	slow.opts = append(slices.Clip(c.opts), lateReply.order())
	earlier, first := make(chan error), slow
	go func() { earlier <- first.read(ctx, id) }()
	time.Sleep(holdBack / 10)
	err := c.update(ctx, id, noFault)
	slow.recallWrites()
	return errors.Join(err, slow.read(ctx, id), <-earlier)
}

// loseUpdate tempts the client and net/http to send an update again, or a trashing, which has no body.
func (c *call) loseUpdate(ctx context.Context) error {
	id, f := c.somePost(), oneOf(c.dice, noFault, resetAfter, resetAfter, c.temptation())
	if c.dice.IntN(2) == 0 {
		return c.update(ctx, id, f)
	}
	name := fmt.Sprint("trash-", c.number)
	_, err := c.posts.Trash(ctx, id, c.writeOptions(name, f)...)
	trashed.noteIf(err == nil)
	c.writes.tell(name, checkUpdates, err)
	return err
}

// temptation is a fault after which net/http would resend a write over HTTP/2.
func (c *call) temptation() fault {
	return oneOf(c.dice, protocolErrorAfter, protocolErrorAfter, refusedStream, reload)
}

// writeOptions make a write meet the given fault, or with noFault a random one.
func (c *call) writeOptions(name string, f fault) []rest.Option {
	opts := append(slices.Clip(c.opts), rest.Header(writeHeader, name), f.order())
	if c.dice.IntN(2) == 0 {
		// The site ignores the key, as WordPress does, but net/http takes it as leave to resend.
		opts = append(opts, rest.Header("Idempotency-Key", name))
	}
	return opts
}

func (c *call) update(ctx context.Context, id int64, f fault) error {
	var resp *rest.Response
	name := fmt.Sprint("update-", c.number)
	got, err := c.posts.Update(ctx, id, posts.Input{Title: &name}, append(c.writeOptions(name, f), rest.Capture(&resp))...)
	if err == nil {
		c.verify(got, id, "")
	}
	c.writes.tell(name, checkUpdates, err)
	// Without a response nothing is promised: the update may land after the call has returned.
	if resp != nil {
		version := number(resp.Header.Get(versionHeader))
		updateRefused.noteIf(err != nil && version > 0)
		updateFound.noteIf(err == nil && version == 0)
		if err == nil {
			version = got.Version
		}
		c.written.raise(id, version)
		c.recallWrites()
	}
	return err
}

func (c *call) create(ctx context.Context) error {
	slug, f := fmt.Sprint("create-", c.number), noFault
	if c.dice.IntN(8) == 0 {
		f = c.temptation()
	}
	got, err := c.posts.Create(ctx, posts.Input{Slug: &slug}, c.writeOptions(slug, f)...)
	if err == nil {
		created.note()
		c.verify(got, postCount+1, slug)
	}
	c.writes.tell(slug, checkCreates, err)
	return err
}

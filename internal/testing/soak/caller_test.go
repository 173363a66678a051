package soak

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// callTimeout is the deadline of a call that is not meant to be cut short.
const callTimeout = time.Second

var (
	succeeded      = newEvent("call that succeeded")
	deadlinePassed = newEvent("call ended by its deadline")
	created        = newEvent("create that succeeded")
	updateRefused  = newEvent("update that ran but got a 503")
	readAfterWrite = newEvent("read of a post after a finished update")
	walkFinished   = newEvent("parallel walk to the end")
	walkLeft       = newEvent("parallel walk left early")
)

// written holds, by post, the highest version that a finished update is known to have made.
type written [postCount + 1]atomic.Int64

func (w *written) raise(id, version int64) {
	for known := w[id].Load(); known < version && !w[id].CompareAndSwap(known, version); {
		known = w[id].Load()
	}
}

// A call is one use of the client, and what was true before it began.
type call struct {
	*soak
	dice   *rand.Rand
	number int64
	era    *era
	as     *user // nil for the client's own credentials
	opts   []rest.Option
	floor  [postCount + 1]int64
}

// makeCall makes one random call and checks its result.
func (s *soak) makeCall(dice *rand.Rand, number int64) {
	c := &call{soak: s, dice: dice, number: number, era: s.settings.era.Load()}
	c.recallWrites()
	var credentials *rest.Credentials
	if dice.IntN(4) > 0 {
		c.as = oneOf(dice, s.settings.users...)
		credentials = c.as.current.Load()
		c.opts = append(c.opts, rest.As(*credentials))
	}

	timeout, soon := callTimeout, 100*time.Microsecond<<dice.IntN(10)
	ending := dice.IntN(100)
	if ending < 5 {
		timeout = soon
	}
	ctx, cancel := context.WithTimeout(context.WithValue(s.life, eraKey{}, c.era), timeout)
	defer cancel()
	if ending >= 90 {
		defer time.AfterFunc(soon, cancel).Stop()
	}

	began := s.clock.now()
	err := c.pick()(ctx)
	if took := s.clock.now() - began; took > timeout+patience {
		s.found.add(checkDeadlines, "a call with a deadline of %v took %v: %v", timeout, took, err)
	}
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		s.found.add(checkReplies, "a call failed with another caller's cancellation: %v", err)
	}
	succeeded.noteIf(err == nil)
	deadlinePassed.noteIf(err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded))

	_, paused := errors.AsType[*auth.LoginError](err)
	if c.as != nil && (paused || errors.Is(err, rest.ErrForbidden)) {
		c.as.replace(credentials)
	}
	if paused || errors.Is(err, rest.ErrCircuitOpen) {
		time.Sleep(5 * time.Millisecond) // or failures that take no time would use up the run
	}
}

func (c *call) recallWrites() {
	for id := range c.floor {
		c.floor[id] = c.written[id].Load()
	}
}

func (c *call) pick() func(context.Context) error {
	if c.dice.Int64N(100) < c.settings.writePercent.Load() {
		return oneOf(c.dice, c.create, c.create, c.updateBetweenReads, c.updateDuringRead)
	}
	return oneOf(c.dice, c.get, c.get, c.get, c.get, c.raw, c.raw, c.search, c.walk)
}

// somePost favours the first posts, so that callers meet.
func (c *call) somePost() int64 { return 1 + c.dice.Int64N(1+c.dice.Int64N(postCount)) }

// verify checks that got answers this caller's question, and is no older than any update that ended before it was asked.
func (c *call) verify(got *post, id int64, asked string) {
	switch {
	case c.as != nil && got.Reader != c.as.name:
		c.found.add(checkReplies, "%s got a reply meant for %q", c.as.name, got.Reader)
	case c.as == nil && !c.era.hadUserSince(got.Reader):
		c.found.add(checkReplies, "a call with the client's credentials, those of %s, got a reply meant for %q", c.era.user.name, got.Reader)
	case got.ID != id || got.Asked != asked:
		c.found.add(checkReplies, "a call for post %d and %q got %+v", id, asked, *got)
	case id <= postCount:
		readAfterWrite.noteIf(c.floor[id] > 0)
		if got.Version < c.floor[id] {
			c.found.add(checkFreshness, "post %d was read at version %d after the update to version %d had returned", id, got.Version, c.floor[id])
		}
	}
}

func (c *call) get(ctx context.Context) error { return c.read(ctx, c.somePost()) }

func (c *call) read(ctx context.Context, id int64) error {
	got, err := c.posts.Get(ctx, id, c.opts...)
	if err == nil {
		c.verify(got, id, "")
	}
	return err
}

// raw overwrites its reply, which must be its own copy.
func (c *call) raw(ctx context.Context) error {
	id := c.somePost()
	resp, err := c.client.Raw(ctx, rest.Request{Route: fmt.Sprint(postsRoute, "/", id)}, c.opts...)
	if err != nil {
		return err
	}
	var got post
	if err = resp.Decode(&got); err == nil {
		c.verify(&got, id, "")
	} else if resp.StatusCode == http.StatusOK {
		c.found.add(checkReplies, "a reply is damaged: %q", resp.Body)
	}
	clear(resp.Body)
	clear(resp.Header)
	return err
}

// search asks what nobody has asked before, so that anything kept by key grows.
func (c *call) search(ctx context.Context) error {
	text := strconv.FormatInt(c.number, 10)
	page, err := c.posts.List(ctx, posts.Query{Search: text, PerPage: perPage}, c.opts...)
	if err == nil {
		for i := range page.Items {
			c.verify(&page.Items[i], int64(i+1), text)
		}
	}
	return err
}

func (c *call) walk(ctx context.Context) error {
	var seen int64
	leaveAt := oneOf[int64](c.dice, perPage+1, postCount+1)
	for got, err := range c.posts.All(ctx, posts.Query{PerPage: perPage}, append(c.opts, rest.Parallel(2))...) {
		if err != nil {
			return err
		}
		seen++
		if c.verify(got, seen, ""); seen == leaveAt {
			walkLeft.note()
			return nil
		}
	}
	if seen != postCount {
		c.found.add(checkReplies, "a walk ended without an error after %d of %d posts", seen, postCount)
	}
	walkFinished.note()
	return nil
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

// update meets the given fault, or with noFault a random one.
func (c *call) update(ctx context.Context, id int64, f fault) error {
	var resp *rest.Response
	got, err := c.posts.Update(ctx, id, posts.Input{Sticky: new(true)}, append(slices.Clip(c.opts), f.order(), rest.Capture(&resp))...)
	if err == nil {
		c.verify(got, id, "")
	}
	// Without a response nothing is promised: the update may land after the call has returned.
	if resp != nil {
		version, _ := strconv.ParseInt(resp.Header.Get(versionHeader), 10, 64)
		c.written.raise(id, version)
		c.recallWrites()
		updateRefused.noteIf(err != nil && version > 0)
	}
	return err
}

func (c *call) create(ctx context.Context) error {
	slug := fmt.Sprint("create-", c.number)
	c.opts = append(c.opts, rest.Header(createHeader, slug))
	if c.dice.IntN(2) == 0 {
		// The site ignores the key, as WordPress does, but net/http takes it as leave to resend.
		c.opts = append(c.opts, rest.Header("Idempotency-Key", slug))
	}
	got, err := c.posts.Create(ctx, posts.Input{Slug: &slug}, c.opts...)
	told := toldNotRun
	if err == nil {
		told = toldCreated
		created.note()
		c.verify(got, postCount+1, slug)
	} else if errors.Is(err, rest.ErrOutcomeUnknown) {
		told = toldUnknown
	}
	c.creates.update(slug, func(entry *create) { entry.told = told })
	return err
}

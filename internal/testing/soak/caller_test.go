package soak

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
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
	readAfterWrite = newEvent("read of a post after a finished update")
	merged         = newEvent("Get answered from a merged list")
	visited        = newEvent("read as a visitor")
	revocationSeen = newEvent("call that failed for a revoked password")
)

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
	refusal, refused := errors.AsType[*rest.Error](err)
	revocationSeen.noteIf(refused && refusal.Code == "rest_not_logged_in")
	if c.as != nil && (paused || errors.Is(err, rest.ErrForbidden) || errors.Is(err, rest.ErrUnauthorized)) {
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
		return oneOf(c.dice, c.create, c.create, c.updateBetweenReads, c.updateDuringRead, c.loseUpdate)
	}
	return oneOf(c.dice, c.get, c.get, c.get, c.get, c.get, c.raw, c.raw, c.search, c.visit, oneOf(c.dice, c.walkPosts, c.walkPages))
}

// somePost favours the first posts, so that callers meet.
func (c *call) somePost() int64 { return 1 + c.dice.Int64N(1+c.dice.Int64N(postCount)) }

// verifyReader checks that the site made got for this caller's user.
func (c *call) verifyReader(got *post) {
	switch {
	case got.Reader == visitor:
		c.found.add(checkVisitors, "a call with credentials got a visitor's reply: %+v", *got)
	case c.as != nil && got.Reader != c.as.name:
		c.found.add(checkReplies, "%s got a reply meant for %q", c.as.name, got.Reader)
	case c.as == nil && !c.era.hadUserSince(got.Reader):
		c.found.add(checkReplies, "a call with the client's credentials, those of %s, got a reply meant for %q", c.era.user.name, got.Reader)
	}
}

// verify checks that got answers this caller's question, and is no older than any update that ended before it was asked.
func (c *call) verify(got *post, id int64, asked string) {
	c.verifyReader(got)
	merged.noteIf(got.Picked)
	switch {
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

// visit may get an old reply from the page cache, unless it asks for a fresh one, but never a user's.
func (c *call) visit(ctx context.Context) error {
	id, fresh, opts := c.somePost(), c.dice.IntN(4) == 0, []rest.Option{rest.Anonymous()}
	if fresh {
		opts = append(opts, rest.NoCache())
	}
	got, err := c.posts.Get(ctx, id, opts...)
	switch {
	case err != nil:
		return err
	case got.Reader != visitor:
		c.found.add(checkPrivacy, "a visitor got a reply meant for %s", got.Reader)
	case got.ID != id:
		c.found.add(checkReplies, "a visitor's call for post %d got %+v", id, *got)
	case fresh && got.Version < c.floor[id]:
		c.found.add(checkFreshness, "NoCache gave post %d at version %d after the update to version %d had returned", id, got.Version, c.floor[id])
	}
	visited.note()
	return nil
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

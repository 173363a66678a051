package soak

import (
	"context"
	"slices"

	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

var (
	walkFinished = newEvent("parallel walk to the end")
	walkLeft     = newEvent("parallel walk left early")
	walkShaken   = newEvent("walk to the end while its items were deleted")
)

// walkPosts reads a list whose rows stay where they are.
func (c *call) walkPosts(ctx context.Context) error {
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
		c.found.add(checkWalks, "a walk ended without an error after %d of %d posts", seen, postCount)
	}
	walkFinished.note()
	return nil
}

// walkPages reads a list that the second writer changes. Pages of 10 overlap, and smaller ones do not.
func (c *call) walkPages(ctx context.Context) error {
	before := c.site.currentPages()
	opts := append(slices.Clip(c.opts), rest.Parallel(oneOf(c.dice, 1, 3)))
	// A cached reply may be older than the pages at the end of the list, but must leave no gap.
	var dueUpTo int64
	if c.dice.IntN(2) == 0 {
		opts, dueUpTo = append(opts, rest.NoCache()), slices.Max(before)
	}
	var seen []int64
	for got, err := range c.pages.All(ctx, posts.Query{PerPage: oneOf(c.dice, 5, 10)}, opts...) {
		if err != nil {
			return err
		}
		if c.verifyReader(got); slices.Contains(seen, got.ID) {
			c.found.add(checkWalks, "a walk gave page %d again after %v", got.ID, seen)
		}
		seen, dueUpTo = append(seen, got.ID), max(dueUpTo, got.ID)
	}
	after := c.site.currentPages()
	for _, id := range after {
		if id <= dueUpTo && !slices.Contains(seen, id) {
			c.found.add(checkWalks, "a walk ended without an error and without page %d: it gave %v while the list went from %v to %v", id, seen, before, after)
		}
	}
	walkShaken.noteIf(!slices.Equal(before, after))
	return nil
}

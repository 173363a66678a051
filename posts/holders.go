package posts

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// A holder is a post that has a slug, as far as an upsert needs to know it whatever T is.
type holder struct {
	ID     int64
	Slug   string
	Status Status
	Parent int64
}

var holderFields = []string{"id", "slug", "status", "parent"}

// The waits for simultaneous upserts to delete their surplus posts double from the first to the last.
const (
	firstWait = 100 * time.Millisecond
	lastWait  = 1600 * time.Millisecond
)

// soleHolder returns the post that has the slug, or else the latest in the trash that had it, or the
// zero holder. Of two posts that share a slug neither may be saved: WordPress would rename that one.
func (u *upsert[T]) soleHolder(ctx context.Context, slug string) (holder, error) {
	for wait := firstWait; ; wait *= 2 {
		all, err := u.holders(ctx, slug)
		if err != nil || len(all) == 0 {
			return holder{}, err
		}
		live := slices.DeleteFunc(slices.Clone(all), func(h holder) bool { return h.Status == StatusTrash })
		switch {
		case len(live) == 0:
			return all[len(all)-1], nil
		case len(live) == 1:
			return live[0], nil
		case wait > lastWait:
			return holder{}, fmt.Errorf("wordpress: cannot upsert %q in %s: items %d and %d both have that slug: %w",
				u.slug, u.service.Route(), live[0].ID, live[1].ID, rest.ErrConflict)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return holder{}, fmt.Errorf("wordpress: upserting %q in %s: %w", u.slug, u.service.Route(), ctx.Err())
		}
	}
}

// holders returns the posts that have the slug, or had it before they were trashed, by id.
func (u *upsert[T]) holders(ctx context.Context, slug string) ([]holder, error) {
	if slug == "" {
		return nil, nil
	}
	route := u.service.Route()
	q := Query{Slug: withTrashedForms(slug), Status: u.statuses, PerPage: 100}
	if u.in.Parent != nil {
		q.Parent = []int64{*u.in.Parent}
	}
	page, err := rest.NewCollection[holder, Query, Input](u.service.client, route).List(ctx, q, u.lookupOptions(holderFields...)...)
	if err != nil {
		return nil, explainStatusRefusal(err)
	}
	holders := slices.DeleteFunc(slices.Clone(page.Items), func(h holder) bool { return h.ID <= 0 || !spells(h.Slug, slug) })
	if len(holders) == 0 {
		switch {
		case len(page.Items) > 0 && plainSlug.MatchString(slug):
			return nil, fmt.Errorf("wordpress: cannot upsert %q: %s answers with other posts, so the site or a cache in front of it ignores the slug filter", u.slug, route)
		case page.Total > len(page.Items):
			return nil, &SlugError{Route: route, Slug: u.slug}
		}
		return nil, nil
	}
	if first := holders[0]; u.in.Parent == nil {
		if holders = slices.DeleteFunc(holders, func(h holder) bool { return h.Parent != 0 }); len(holders) == 0 {
			return nil, fmt.Errorf("wordpress: cannot upsert %q in %s: item %d has that slug under parent %d; set Input.Parent to that, or to 0 for a new one at the top level: %w",
				u.slug, route, first.ID, first.Parent, rest.ErrConflict)
		}
	}
	slices.SortFunc(holders, func(a, b holder) int { return cmp.Compare(a.ID, b.ID) })
	return holders, nil
}

// addHiddenStatuses widens later lookups to the statuses that plugins keep out of "any".
func (u *upsert[T]) addHiddenStatuses(ctx context.Context) {
	listed, err := rest.Send[map[Status]struct{}](ctx, u.service.client, rest.Request{Route: "/wp/v2/statuses"}, u.lookupOptions()...)
	if err == nil { // a site may hide the route; the usual statuses are still worth a look
		u.statuses = slices.AppendSeq(u.statuses, maps.Keys(*listed))
	}
}

// lookupOptions drop the edit context, which would leave out the posts of other authors.
func (u *upsert[T]) lookupOptions(fields ...string) []rest.Option {
	return append(service.Lookup(u.opts, fields...), rest.Param("context"))
}

// explainStatusRefusal gives the 400 that answers a caller who may not list drafts its real meaning.
func explainStatusRefusal(err error) error {
	switch status, _ := statusRefusal(err); status {
	case http.StatusUnauthorized:
		return fmt.Errorf("%w: %w", err, rest.ErrUnauthorized)
	case http.StatusForbidden:
		return fmt.Errorf("%w: %w", err, rest.ErrForbidden)
	}
	return err
}

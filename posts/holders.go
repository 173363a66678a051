package posts

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/wordpress/wordpress/internal/claim"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// A holder is a post that has a slug, as far as an upsert needs to know it whatever T is.
type holder struct {
	claim.Row
	Parent int64
	Lang   any // a multilingual plugin's
}

var holderFields = append([]string{"parent", "lang"}, claim.RowFields...)

// look reads the claims on the slug, and returns the post that has it, or else the latest in the trash that had it, or the zero holder.
func (u *upsert[T]) look(ctx context.Context) (holder, error) {
	slugs := withTrashedForms(u.key.Slug)
	page, err := u.list(ctx, append(slugs, u.key.Mark))
	if err != nil {
		return holder{}, err
	}
	if page.Total <= len(page.Items) {
		rows := make([]claim.Row, len(page.Items))
		for i, item := range page.Items {
			rows[i] = item.Row
		}
		u.key.See(rows)
	} else if err = u.run.Look(ctx, []*claim.Key{u.key}); err == nil { // asking apart shows which kind is hidden
		page, err = u.list(ctx, slugs)
	}
	if err != nil {
		return holder{}, err
	}
	all, err := u.holdersIn(page)
	if err != nil || len(all) == 0 {
		return holder{}, err
	}
	switch live := slices.DeleteFunc(slices.Clone(all), func(h holder) bool { return h.Status == StatusTrash }); len(live) {
	case 0:
		return all[len(all)-1], nil
	case 1:
		return live[0], nil
	default: // neither may be saved: WordPress would rename that one
		return holder{}, u.refuse(fmt.Errorf("items %d and %d both have that slug: %w", live[0].ID, live[1].ID, rest.ErrConflict))
	}
}

func (u *upsert[T]) list(ctx context.Context, slugs []string) (*rest.Page[holder], error) {
	q := Query{Slug: slugs, Status: u.statuses, PerPage: 100}
	if u.parent != nil {
		q.Parent = []int64{*u.parent}
	}
	return claim.List(ctx, u.run, rest.NewCollection[holder, Query, Input](u.service.client, u.service.Route()), q, u.lookupOptions(holderFields...))
}

// holdersIn returns the posts that have the slug, or had it before they were trashed, by id.
func (u *upsert[T]) holdersIn(page *rest.Page[holder]) ([]holder, error) {
	slug, language := u.key.Slug, u.in.Language()
	listed := slices.DeleteFunc(slices.Clone(page.Items), func(h holder) bool {
		theirs, stated := h.Lang.(string)
		return h.Slug == u.key.Mark || stated && theirs != "" && language != "" && theirs != language
	})
	holders := slices.DeleteFunc(slices.Clone(listed), func(h holder) bool { return h.ID <= 0 || !spells(h.Slug, slug) })
	if len(holders) == 0 {
		switch {
		case len(listed) > 0 && plainSlug.MatchString(slug):
			return nil, u.refuse(fmt.Errorf("it answers with other posts, so the site or a cache in front of it ignores the slug filter: %w", rest.ErrFilterIgnored))
		case page.Total > len(page.Items):
			return nil, &SlugError{Route: u.service.Route(), Slug: u.slug}
		}
		return nil, nil
	}
	if first := holders[0]; u.parent == nil {
		if holders = slices.DeleteFunc(holders, func(h holder) bool { return h.Parent != 0 }); len(holders) == 0 {
			return nil, u.refuse(fmt.Errorf("item %d has that slug under parent %d; set Input.Parent to that, or to 0 for a new one at the top level: %w",
				first.ID, first.Parent, rest.ErrConflict))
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

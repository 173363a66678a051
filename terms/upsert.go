package terms

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/kept"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// Upserted is the outcome of [Service.Upsert].
type Upserted[T any] struct {
	Term *T
	// Created reports that no term had the slug.
	Created bool
	// Unchanged reports that the term already held the input, so it was not written.
	Unchanged bool
}

// Upsert updates the term that has the slug, wherever it is in a hierarchy, or else creates it, which needs in.Name.
// An input that the term already holds is not sent. It can be repeated, and run by several callers at once.
//
// If WordPress gives a new term another slug, the term is deleted again and the error is [rest.ErrConflict].
// If the site did not keep all of in, the result comes with a [*rest.NotKeptError].
func (s *Service[T]) Upsert(ctx context.Context, slug string, in Input, opts ...rest.Option) (*Upserted[T], error) {
	if err := service.RefuseKey("Upsert", opts); err != nil {
		return nil, err
	}
	sent := kept.InputOf(in)
	own, stated := sent["slug"]
	switch text, _ := own.(string); {
	case strings.TrimSpace(slug) == "":
		return nil, fmt.Errorf("wordpress: cannot upsert in %s: the slug is empty", s.Route())
	case stated && strings.TrimSpace(text) != strings.TrimSpace(slug):
		return nil, fmt.Errorf("wordpress: cannot upsert %q in %s: the input sets a slug of its own; rename with Update", slug, s.Route())
	}
	slug = strings.TrimSpace(slug)
	delete(sent, "slug")
	if language, _ := sent["lang"].(string); language != "" {
		opts = append(slices.Clip(opts), rest.Param("lang", language))
	}
	ctx = sitepin.Hold(ctx)
	id, err := s.oldestWithSlug(ctx, slug, opts)
	if err != nil {
		return nil, err
	}
	if id == 0 {
		var result *Upserted[T]
		if result, id, err = s.createWithSlug(ctx, slug, in, opts); id == 0 {
			return result, err
		}
	}
	term, held, err := service.ReadHeld[T](ctx, s.client, s.Route(), id, sent, opts)
	if err == nil && !held {
		in.Slug = nil
		term, err = s.Update(ctx, id, in, opts...)
	}
	if term == nil {
		return nil, err
	}
	return &Upserted[T]{Term: term, Unchanged: held}, err
}

// createWithSlug gives the id of a rival, in place of a result, if another caller created the term first.
func (s *Service[T]) createWithSlug(ctx context.Context, slug string, in Input, opts []rest.Option) (_ *Upserted[T], rival int64, err error) {
	var resp *rest.Response
	in.Slug = &slug
	term, err := Of[T](service.KeepingReply(s.client, &resp), s.Route()).Create(ctx, in, service.RequireFields(opts, "id")...)
	if service.HasCode(err, "term_exists") {
		rival, _ = s.oldestWithSlug(ctx, slug, opts) // otherwise the refusal says most
		return nil, rival, err
	}
	if term == nil {
		return nil, 0, err
	}
	var fresh named
	_ = resp.Decode(&fresh) // Create has checked the id
	// WordPress's own check lets simultaneous creates through. Every caller settles on the lowest id.
	rival, failure := s.oldestWithSlug(ctx, slug, opts)
	switch {
	case failure != nil:
		return nil, 0, reply.Doubt(fmt.Errorf("%w (after creating %s/%d)", failure, s.Route(), fresh.ID))
	case rival == fresh.ID:
		return &Upserted[T]{Term: term, Created: true}, 0, err
	}
	if err := undo(ctx, s.items, &fresh, opts); err != nil {
		return nil, 0, err
	}
	return nil, rival, fmt.Errorf("wordpress: cannot upsert %q in %s: WordPress gave the new term another slug: %w", slug, s.Route(), rest.ErrConflict)
}

// oldestWithSlug returns the lowest id of the terms with the slug, or 0.
func (s *Service[T]) oldestWithSlug(ctx context.Context, slug string, opts []rest.Option) (int64, error) {
	term, err := rest.NewCollection[named, Query, Input](s.client, s.Route()).
		BySlug(ctx, slug, append(service.Lookup(opts, "id"), rest.Param("orderby", "id"), rest.Param("order", "asc"))...)
	if errors.Is(err, rest.ErrNotFound) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	return term.ID, nil
}

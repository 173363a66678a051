package posts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// Upserted is the outcome of [Service.Upsert].
type Upserted[T any] struct {
	Post *T
	// Created reports that no post had the slug.
	Created bool
	// Slug is the post's slug now. It differs from the one asked for
	// where WordPress respelled that, as "Café Menu" becomes "cafe-menu".
	Slug string
	// WasTrashed reports that the post was found in the trash. It is still there unless the input set a status.
	WasTrashed bool
}

// SlugError reports that WordPress would not give a new post its slug, and that the post was not kept.
// It matches [rest.ErrConflict].
type SlugError struct {
	Route string
	Slug  string
	// Offered is the slug that WordPress chose instead, if any.
	Offered string
}

func (e *SlugError) Error() string {
	if e.Offered == "" {
		return fmt.Sprintf("wordpress: %s: cannot use the slug %q: a post that the caller may not see has it, or the caller may not set it", e.Route, e.Slug)
	}
	return fmt.Sprintf("wordpress: %s: cannot use the slug %q: it is reserved or taken, and WordPress offers %q instead", e.Route, e.Slug, e.Offered)
}

// Unwrap returns [rest.ErrConflict].
func (e *SlugError) Unwrap() error { return rest.ErrConflict }

// Upsert updates the post that has the slug, in whatever status, the trash included, or else creates it.
// It can be repeated, after [rest.ErrOutcomeUnknown] too, and run by several callers at once.
//
// Among pages, in.Parent is part of the key, and must be set if the slug is in use below the top level.
// Where WordPress would store a new post under a slug that the next call could not find, such as
// "feed-2" for "feed", Upsert deletes that post again and returns a [*SlugError]. A slug that
// several posts share is [rest.ErrConflict] too. A slug may take 185 bytes once percent-encoded.
func (s *Service[T]) Upsert(ctx context.Context, slug string, in Input, opts ...rest.Option) (*Upserted[T], error) {
	slug = strings.TrimSpace(slug)
	if err := checkSlug(slug); err != nil {
		return nil, fmt.Errorf("wordpress: cannot upsert in %s: %w", s.Route(), err)
	}
	if _, inExtra := in.Extra["slug"]; inExtra || in.Slug != nil && strings.TrimSpace(*in.Slug) != slug {
		return nil, fmt.Errorf("wordpress: cannot upsert %q in %s: the input sets a slug of its own; rename with Update", slug, s.Route())
	}
	in.Slug = nil
	ctx = sitepin.Hold(ctx)
	job := &upsert[T]{service: s, slug: slug, in: in, opts: opts, statuses: []Status{StatusAny, StatusTrash}}
	if in.Status != "" {
		job.statuses = append(job.statuses, in.Status)
	}
	existing, err := job.soleHolder(ctx, slug)
	if err != nil {
		return nil, err
	}
	if existing.ID != 0 {
		return job.update(ctx, existing)
	}
	return job.create(ctx)
}

type upsert[T any] struct {
	service  *Service[T]
	slug     string
	in       Input
	opts     []rest.Option
	statuses []Status // where to look
}

func (u *upsert[T]) update(ctx context.Context, existing holder) (*Upserted[T], error) {
	post, stored, err := u.write(ctx, existing.ID, u.in)
	if err != nil {
		return nil, err
	}
	return &Upserted[T]{Post: post, Slug: stored.Slug, WasTrashed: existing.Status == StatusTrash}, nil
}

func (u *upsert[T]) create(ctx context.Context) (*Upserted[T], error) {
	in := u.in
	in.Slug = &u.slug
	// A lookup does not respell a slug as saving does: accents stay, and plugins transliterate only
	// on saving. So the post may exist after all, and this one stays a draft until that is known.
	// It has no meta, because a refusal of that would leave it behind.
	provisional := !plainSlug.MatchString(u.slug)
	if provisional {
		in.Status, in.Meta, in.ACF = StatusDraft, nil, nil
	}
	in.Status = cmp.Or(in.Status, StatusDraft) // WordPress checks that a slug is free only if the status is stated
	post, created, err := u.write(ctx, 0, in)
	if err != nil {
		return nil, err
	}
	result, err := u.settle(ctx, post, created, provisional)
	if err != nil && !errors.Is(err, rest.ErrConflict) {
		// The cause alone would pass for a call that wrote nothing.
		return nil, fmt.Errorf("%w (after creating %s; %w)", err, u.service.itemRoute(created.ID), rest.ErrOutcomeUnknown)
	}
	return result, err
}

// settle keeps a new post, or deletes it in favour of the one that has the better claim to the slug.
func (u *upsert[T]) settle(ctx context.Context, post *T, created holder, provisional bool) (*Upserted[T], error) {
	spelling := withoutCounter(created.Slug, u.slug)
	surplus := created.Slug == "" || created.Slug != spelling
	if surplus {
		u.addHiddenStatuses(ctx)
	} else {
		// Simultaneous creates can all be given the slug. Every caller settles on the lowest id.
		holders, err := u.holders(ctx, spelling)
		if err != nil {
			return nil, err
		}
		surplus = len(holders) > 0 && holders[0].ID < created.ID
	}
	if surplus {
		if err := u.undo(ctx, created); err != nil {
			return nil, err
		}
	} else if !provisional {
		return &Upserted[T]{Post: post, Created: true, Slug: created.Slug}, nil
	}

	winner, err := u.soleHolder(ctx, spelling)
	if err != nil {
		return nil, err
	}
	if winner.ID == 0 {
		return nil, &SlugError{Route: u.service.Route(), Slug: u.slug, Offered: created.Slug}
	}
	result, err := u.update(ctx, winner)
	if err != nil {
		return nil, err
	}
	result.Created = winner.ID == created.ID
	return result, nil
}

// undoTimeout bounds the one request that outlives a cancelled call, because giving up would leave a duplicate.
const undoTimeout = 10 * time.Second

func (u *upsert[T]) undo(ctx context.Context, created holder) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
	defer cancel()
	if err := u.service.Delete(ctx, created.ID, service.Lookup(u.opts)...); err != nil && !errors.Is(err, rest.ErrNotFound) {
		return fmt.Errorf("wordpress: upserting %q left the surplus post %s (%q), which could not be deleted: %w", u.slug, u.service.itemRoute(created.ID), created.Slug, err)
	}
	return nil
}

// write updates a post, or with id 0 creates one. It returns the reply both as
// the caller's type, which may lack an id or slug, and as a holder.
func (u *upsert[T]) write(ctx context.Context, id int64, in Input) (post *T, stored holder, err error) {
	var reply *rest.Response
	service, opts := Of[T](keepingReply(u.service.client, &reply), u.service.Route()), service.RequireFields(u.opts, holderFields...)
	if id == 0 {
		post, err = service.Create(ctx, in, opts...)
	} else {
		post, err = service.Update(ctx, id, in, opts...)
	}
	if err == nil {
		err = reply.Decode(&stored)
	}
	if err == nil && stored.ID == 0 {
		err = fmt.Errorf("wordpress: upserting %q in %s: the reply has no id: %w", u.slug, u.service.Route(), rest.ErrOutcomeUnknown)
	}
	return post, stored, err
}

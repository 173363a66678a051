package posts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/wordpress/wordpress/internal/claim"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// do looks and writes in turn until the post is there or cannot be, and then deletes the claims that are of no more use.
func (u *upsert[T]) do(ctx context.Context) (*Upserted[T], error) {
	result, err := u.settle(ctx)
	surplus, _ := u.key.Leftovers(u.post)
	if u.post == 0 {
		surplus = []int64{u.key.Abandoned()}
	}
	for _, id := range surplus {
		if id != 0 {
			_ = u.remove(ctx, id) // a claim is out of sight, and the next call tries again
		}
	}
	if result == nil && u.key.InDoubt() {
		err = reply.Doubt(err)
	}
	return result, err
}

func (u *upsert[T]) settle(ctx context.Context) (*Upserted[T], error) {
	for looks, inVain := 1, 0; ; looks++ {
		existing, err := u.look(ctx)
		if err != nil {
			return nil, cmp.Or(u.failure, err)
		}
		if w, landed := u.key.Landed(); landed {
			if result, done, err := u.recover(ctx, w); done {
				return result, err
			}
			continue
		}
		if existing.ID != 0 && !u.in.Publishes(existing.Status) {
			u.post = existing.ID
			return u.update(ctx, existing)
		}
		if u.failure != nil && (u.failed.Kind != claim.Create || u.key.Own() == 0) {
			return nil, u.failure
		}
		u.failure = nil
		switch {
		case existing.ID != 0:
		case u.taken != nil:
			return nil, u.taken
		case looks == 1:
			if result := u.heldUnderLikelySpelling(ctx); result != nil {
				return result, nil
			}
		case !u.spelled && u.key.Own() != 0: // the reply that would have told was lost
			own, err := u.drafts().Get(ctx, u.key.Own(), append(u.lookupOptions(draftFields...), rest.Edit())...)
			if err != nil {
				return nil, err
			}
			u.learnSpelling(ctx, own)
			continue
		}

		writes, err := u.key.Next(existing.ID)
		if err != nil {
			return nil, u.refuse(err)
		}
		if writes == nil {
			if err := claim.Pause(ctx, inVain); err != nil {
				return nil, err
			}
			inVain++
		}
		for _, w := range writes {
			if result, done, err := u.send(ctx, w, existing); done {
				return result, err
			}
		}
	}
}

// send carries out one write. Unless the call is done, a look must follow.
func (u *upsert[T]) send(ctx context.Context, w claim.Write, existing holder) (result *Upserted[T], done bool, err error) {
	began := time.Now()
	defer func() { u.run.Took(time.Since(began)) }()
	switch w.Kind {
	case claim.Delete:
		err := u.service.Delete(ctx, w.ID, service.Lookup(u.opts)...)
		_ = u.key.Record(w, claim.Row{}, err) // only a create can be at fault
		if errors.Is(err, rest.ErrOutcomeUnknown) {
			u.failure, u.failed = err, w
		}
	case claim.Create:
		own, err := u.drafts().Create(ctx, w.Body, service.Lookup(u.opts, draftFields...)...)
		if own == nil {
			u.failure, u.failed = err, w
			break
		}
		if u.key.Record(w, own.Row, err) != nil {
			return nil, true, &SlugError{Route: u.service.Route(), Slug: u.slug, Offered: own.Slug}
		}
		u.learnSpelling(ctx, own)
	case claim.Publish:
		stored, err := u.write(ctx, w.ID, w.Body)
		_ = u.key.Record(w, stored.Row, err)
		if stored.post == nil {
			u.failure, u.failed = err, w
			break
		}
		if w.Creates {
			return u.created(ctx, w, stored, err)
		}
		u.post = w.ID
		result, err = u.updated(existing, stored, err)
		return result, true, err
	}
	return nil, false, nil
}

// recover finds out what became of a claim that was published, or deleted, although the request failed.
func (u *upsert[T]) recover(ctx context.Context, w claim.Write) (result *Upserted[T], done bool, err error) {
	failure := u.failure
	u.failure = nil
	if failure == nil {
		return nil, false, nil
	}
	stored, err := u.read(ctx, w.ID)
	switch {
	case errors.Is(err, rest.ErrNotFound):
		return nil, false, nil
	case err != nil:
		return nil, true, reply.Doubt(failure)
	}
	result, done, err = u.created(ctx, w, stored, nil)
	if result != nil && w.Whole && !u.sent.IsHeld(u.service.Route(), stored.json) {
		return nil, true, reply.Doubt(fmt.Errorf("%w (after creating %s)", failure, u.service.itemRoute(w.ID)))
	}
	return result, done, err
}

// created keeps a post that has just been published, unless somebody took its slug at the last moment.
func (u *upsert[T]) created(ctx context.Context, w claim.Write, stored version[T], lost error) (result *Upserted[T], done bool, err error) {
	spelling := withoutCounter(stored.Slug, u.key.Slug)
	if stored.Slug != "" && sameSlug(stored.Slug, spelling) {
		u.post = w.ID
		return &Upserted[T]{Post: stored.post, Created: true, Slug: stored.Slug}, true, u.key.NotKept(w, lost)
	}
	u.taken = &SlugError{Route: u.service.Route(), Slug: u.slug, Offered: stored.Slug}
	if w.Edited {
		return nil, true, fmt.Errorf("%w; item %d has an editor's changes, and stays", u.taken, w.ID)
	}
	err = u.remove(ctx, w.ID)
	if _ = u.key.Record(claim.Write{Kind: claim.Delete, ID: w.ID}, claim.Row{}, err); err != nil {
		return nil, true, reply.Doubt(fmt.Errorf("wordpress: upserting %q left the surplus post %s (%q), which could not be deleted: %w",
			u.slug, u.service.itemRoute(w.ID), stored.Slug, err))
	}
	u.key.Slug = cmp.Or(spelling, u.key.Slug)
	u.addHiddenStatuses(ctx)
	return nil, false, nil
}

func (u *upsert[T]) remove(ctx context.Context, id int64) error {
	ctx, opts, cancel := service.Tidying(ctx, u.opts)
	defer cancel()
	if err := u.service.Delete(ctx, id, opts...); !errors.Is(err, rest.ErrNotFound) {
		return err
	}
	return nil
}

// A draft is one of the call's own claims.
type draft struct {
	claim.Row
	Title     rest.Rendered
	Generated string `json:"generated_slug"`
}

var draftFields = append([]string{"title", "generated_slug"}, claim.RowFields...)

func (u *upsert[T]) drafts() *rest.Collection[draft, Query, claim.Fields] {
	return rest.NewCollection[draft, Query, claim.Fields](u.service.client, u.service.Route())
}

// learnSpelling finds out, before anything is public, how WordPress spells the slug and whether that is free.
// A lookup cannot tell: it keeps accents, and plugins transliterate only on saving. Only public types with titles say.
func (u *upsert[T]) learnSpelling(ctx context.Context, own *draft) {
	u.spelled, u.taken = true, nil
	if own.Generated == "" || own.Title.Raw != u.slug {
		return
	}
	spelling := withoutCounter(own.Generated, u.slug)
	if own.Generated == strconv.FormatInt(own.ID, 10) && own.Generated != u.slug { // nothing was left of the text
		u.taken = &SlugError{Route: u.service.Route(), Slug: u.slug, Offered: own.Generated}
		return
	}
	if u.key.Slug = spelling; own.Generated != spelling {
		u.taken = &SlugError{Route: u.service.Route(), Slug: u.slug, Offered: own.Generated}
		u.addHiddenStatuses(ctx)
	}
}

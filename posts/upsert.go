package posts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/claim"
	"github.com/wordpress/wordpress/internal/kept"
	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// Upserted is the outcome of [Service.Upsert].
type Upserted[T any] struct {
	Post *T
	// Created reports that no post had the slug.
	Created bool
	// Unchanged reports that the post already held the input, so it was not written.
	Unchanged bool
	// Slug is the post's slug now. It differs from the one asked for
	// where WordPress respelled that, as "Café Menu" becomes "cafe-menu".
	Slug string
	// WasTrashed reports that the post was found in the trash. It is still there unless the input set a status.
	WasTrashed bool
}

// SlugError reports that WordPress would not let a post have its slug. A new post was not kept.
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
// An input that the post already holds is not sent. The call can be repeated at once after any failure, and run by
// several callers together: a new post starts as a marked draft, and only one caller gets to publish it.
//
// Among pages, in.Parent is part of the key, and must be set if the slug is in use below the top level. So is a
// language under "lang" in in.Extra. Where WordPress would store the post under another slug, such as "feed-2" for
// "feed", the error is a [*SlugError]. A slug that several posts share is [rest.ErrConflict] too. A slug may take
// 185 bytes once percent-encoded. If the site did not keep all of in, the result comes with a [*rest.NotKeptError].
func (s *Service[T]) Upsert(ctx context.Context, slug string, in Input, opts ...rest.Option) (*Upserted[T], error) {
	if err := service.RefuseKey("Upsert", opts); err != nil {
		return nil, err
	}
	slug = strings.TrimSpace(slug)
	if err := checkSlug(slug); err != nil {
		return nil, fmt.Errorf("wordpress: cannot upsert in %s: %w", s.Route(), err)
	}
	u := &upsert[T]{service: s, slug: slug, opts: opts, statuses: []Status{StatusAny, StatusTrash}}
	if err := u.take(in); err != nil {
		return nil, u.refuse(err)
	}
	if language := u.in.Language(); language != "" {
		u.opts = append(slices.Clip(opts), rest.Param("lang", language))
	}
	u.run = claim.NewRun(s.client, s.Route(), claim.DefaultPatience, u.opts)
	u.key = u.run.Key(slug, u.in)
	u.key.Title = slug // from which WordPress works out the slug that it would give; see learnSpelling
	return u.do(sitepin.Hold(ctx))
}

type upsert[T any] struct {
	service  *Service[T]
	slug     string // as asked for; the key's is WordPress's spelling, once that is known
	parent   *int64
	in       claim.Fields
	sent     kept.Input
	opts     []rest.Option
	statuses []Status // where to look

	run     *claim.Run
	key     *claim.Key
	post    int64       // the post that has the slug, once the claims on it are surplus
	spelled bool        // a claim has shown what WordPress makes of the slug
	taken   *SlugError  // it would not give the slug
	failure error       // of the last write, until a look has shown what that did
	failed  claim.Write // that write
}

// take reads the input as it will be sent, since Extra can hold any member.
func (u *upsert[T]) take(in Input) error {
	body, err := phpjson.Marshal(in)
	if err != nil {
		return fmt.Errorf("cannot encode the input: %w", err)
	}
	var key struct {
		Slug   *string
		Status Status
		Parent *int64
	}
	_, _ = phpjson.Unmarshal(body, &key) // the site judges values of the wrong type
	u.in, u.sent, u.parent = claim.FieldsOf(body), kept.InputOf(body), key.Parent
	switch {
	case key.Slug != nil && strings.TrimSpace(*key.Slug) != u.slug:
		return errors.New("the input sets a slug of its own; rename with Update")
	case u.sent["id"] != nil:
		return errors.New("the input has an id, which WordPress would edit or refuse; leave the id out")
	case key.Status != "":
		u.statuses = append(u.statuses, key.Status)
	}
	delete(u.in, "slug")
	delete(u.sent, "slug")
	return nil
}

func (u *upsert[T]) refuse(err error) error {
	return fmt.Errorf("wordpress: cannot upsert %q in %s: %w", u.slug, u.service.Route(), err)
}

// A version is a post as one reply has it, both as the caller's type, which may lack an id or slug, and as a row.
type version[T any] struct {
	claim.Row
	post *T
	json []byte
}

// exchange reads the post from the reply to one call, even if the site did not keep all of it.
func (u *upsert[T]) exchange(opts []rest.Option, call func(*rest.Collection[T, Query, claim.Fields], []rest.Option) (*T, error)) (v version[T], err error) {
	var reply *rest.Response
	items := rest.NewCollection[T, Query, claim.Fields](service.KeepingReply(u.service.client, &reply), u.service.Route())
	if v.post, err = call(items, service.RequireFields(opts, claim.RowFields...)); v.post != nil {
		v.json, _ = reply.JSON()                 // it has just been decoded
		_, _ = phpjson.Unmarshal(v.json, &v.Row) // a member that is missing or unreadable matches nothing
	}
	return v, err
}

func (u *upsert[T]) read(ctx context.Context, id int64) (version[T], error) {
	opts := service.RequireFields(u.opts, append(u.sent.Fields(u.service.Route()), "_links")...)
	return u.exchange(opts, func(items *rest.Collection[T, Query, claim.Fields], opts []rest.Option) (*T, error) {
		return items.Get(ctx, id, append(slices.Clip(opts), rest.Edit(), rest.NoCache())...)
	})
}

func (u *upsert[T]) write(ctx context.Context, id int64, body claim.Fields) (version[T], error) {
	leave, err := u.service.awaitTurn(ctx, id, updating)
	if err != nil {
		return version[T]{}, err
	}
	defer leave()
	return u.exchange(u.opts, func(items *rest.Collection[T, Query, claim.Fields], opts []rest.Option) (*T, error) {
		return items.Update(ctx, id, body, opts...)
	})
}

// update brings a post up to date, unless it is.
func (u *upsert[T]) update(ctx context.Context, existing holder) (*Upserted[T], error) {
	stored, err := u.read(ctx, existing.ID)
	if err != nil {
		return nil, err
	}
	if u.sent.IsHeld(u.service.Route(), stored.json) {
		return &Upserted[T]{Post: stored.post, Unchanged: true, Slug: stored.Slug, WasTrashed: stored.Status == StatusTrash}, nil
	}
	stored, err = u.write(ctx, existing.ID, u.in)
	return u.updated(existing, stored, err)
}

func (u *upsert[T]) updated(before holder, stored version[T], err error) (*Upserted[T], error) {
	if stored.post == nil {
		return nil, err
	}
	if !sameSlug(stored.Slug, before.Slug) {
		return nil, fmt.Errorf("%w; item %d was updated, and has lost the slug", &SlugError{Route: u.service.Route(), Slug: u.slug, Offered: stored.Slug}, before.ID)
	}
	return &Upserted[T]{Post: stored.post, Slug: stored.Slug, WasTrashed: before.Status == StatusTrash}, err
}

// heldUnderLikelySpelling spares a repeated call the draft that shows for sure how WordPress spells an unusual slug.
func (u *upsert[T]) heldUnderLikelySpelling(ctx context.Context) *Upserted[T] {
	if plainSlug.MatchString(u.slug) || u.in["title"] == nil && u.in["content"] == nil {
		return nil // too little to know the post by
	}
	likely, err := rest.NewCollection[holder, Query, Input](u.service.client, u.service.Route()).
		BySlug(ctx, u.slug, append(u.lookupOptions(holderFields...), rest.Param("status", string(StatusAny)))...)
	if err != nil || u.parent == nil && likely.Parent != 0 {
		return nil
	}
	stored, err := u.read(ctx, likely.ID)
	if err != nil || !u.sent.IsHeld(u.service.Route(), stored.json) {
		return nil
	}
	u.post = likely.ID
	return &Upserted[T]{Post: stored.post, Unchanged: true, Slug: stored.Slug}
}

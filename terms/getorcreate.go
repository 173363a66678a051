package terms

import (
	"context"
	"errors"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// GetOrCreate returns the term with the given name, and creates it from in if there is none.
// An existing term is not changed. It can be repeated, and run by several callers at once.
//
// Names match whatever their case and spacing, and "R&D" matches "R&amp;D". In a taxonomy
// with levels, the term is looked for under in.Parent, or else at the top level.
// If the site did not keep all of in, the new term comes with a [*rest.NotKeptError].
func (s *Service[T]) GetOrCreate(ctx context.Context, name string, in Input, opts ...rest.Option) (term *T, created bool, err error) {
	if err := service.RefuseKey("GetOrCreate", opts); err != nil {
		return nil, false, err
	}
	name = tidy(name)
	if name == "" {
		return nil, false, fmt.Errorf("wordpress: cannot get or create a term in %s: the name is empty", s.Route())
	}
	if _, inExtra := in.Extra["name"]; inExtra || in.Name != nil && !sameName(*in.Name, name) {
		return nil, false, fmt.Errorf("wordpress: cannot get or create %q in %s: the input sets a name of its own; rename with Update", name, s.Route())
	}
	in.Name = &name
	ctx = sitepin.Hold(ctx)
	job := &getOrCreate{items: rest.NewCollection[named, Query, Input](s.client, s.Route()), in: in, opts: service.Lookup(opts, "id", "name", "parent")}
	id, created, err := job.run(ctx, name)
	if err == nil {
		term, err = s.Get(ctx, id, append(slices.Clip(opts), rest.NoCache())...)
	}
	if err != nil && created {
		// The cause alone would pass for a call that wrote nothing.
		return nil, false, fmt.Errorf("%w (after creating %s/%d; %w)", err, s.Route(), id, rest.ErrOutcomeUnknown)
	}
	if created {
		err = job.notKept
	}
	return term, created, err
}

// named is what a lookup by name needs to know of a term, whatever T is.
type named struct {
	ID     int64
	Name   string
	Parent int64
}

type getOrCreate struct {
	items *rest.Collection[named, Query, Input]
	in    Input
	opts  []rest.Option

	notKept error // of the create
}

func (g *getOrCreate) run(ctx context.Context, name string) (id int64, created bool, err error) {
	// Looking comes first, because a caller may have no right to create and a write empties the cache.
	if id, err = g.oldest(ctx, name); id != 0 || err != nil {
		return id, false, err
	}
	fresh, err := g.items.Create(ctx, g.in, g.opts...)
	if refusal, refused := errors.AsType[*rest.Error](err); refused && refusal.Code == "term_exists" && refusal.Data.TermID != 0 {
		// The term named may be a racing caller's surplus one, about to be deleted.
		if id, err = g.oldest(ctx, name); id == 0 {
			id = refusal.Data.TermID
		}
		return id, false, err
	}
	if fresh == nil {
		return 0, false, err
	}
	if partly, ok := errors.AsType[*rest.NotKeptError](err); ok {
		// The name is the key, and the same text finds the term however WordPress has cleaned it.
		if delete(partly.Fields, "name"); len(partly.Fields) > 0 {
			g.notKept = partly
		}
	}
	if fresh.ID == 0 {
		return 0, false, fmt.Errorf("wordpress: POST %s: the reply has no id: %w", g.items.Route(), rest.ErrOutcomeUnknown)
	}
	// WordPress's own check lets simultaneous creates through, and names that it has to clean up.
	// Every caller settles on the lowest id.
	id, err = g.oldest(ctx, fresh.Name)
	if err != nil || id == 0 || id >= fresh.ID {
		return fresh.ID, true, err
	}
	return id, false, undo(ctx, g.items, fresh, g.opts)
}

// oldest returns the lowest id of the terms with the name, or 0.
func (g *getOrCreate) oldest(ctx context.Context, name string) (int64, error) {
	var parent int64
	if g.in.Parent != nil {
		parent = *g.in.Parent
	}
	q := Query{Search: storedForm.Replace(unescape(name)), Parent: g.in.Parent}
	for term, err := range g.items.All(ctx, q, g.opts...) {
		if err != nil {
			return 0, err
		}
		// Where Parent is set, the site has applied it or the taxonomy has no levels.
		if sameName(term.Name, name) && (term.Parent == parent || term.Parent == 0) {
			return term.ID, nil
		}
	}
	return 0, nil
}

// undo deletes a term that the call has just created.
func undo[T any](ctx context.Context, items *rest.Collection[T, Query, Input], surplus *named, opts []rest.Option) error {
	ctx, opts, cancel := service.Tidying(ctx, opts)
	defer cancel()
	if err := items.Delete(ctx, surplus.ID, opts...); err != nil && !errors.Is(err, rest.ErrNotFound) {
		return fmt.Errorf("wordpress: %s/%d duplicates the term %q, and could not be deleted: %w", items.Route(), surplus.ID, surplus.Name, err)
	}
	return nil
}

var entity = regexp.MustCompile(`&#?\w+;`)

// unescape needs an entity's semicolon, as WordPress does and browsers do not: "Q&notes" has none.
func unescape(name string) string { return entity.ReplaceAllStringFunc(name, html.UnescapeString) }

var storedForm = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func sameName(a, b string) bool {
	return strings.EqualFold(unescape(tidy(a)), unescape(tidy(b)))
}

// tidy treats white space as WordPress does in a name.
func tidy(name string) string {
	return strings.Join(strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(" \t\r\n", r) }), " ")
}

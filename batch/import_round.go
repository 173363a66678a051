package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/wordpress/wordpress/internal/claim"
	"github.com/wordpress/wordpress/internal/kept"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// A step is one write for an entry.
type step struct {
	*entry
	write   claim.Write
	byClaim bool // the entry's key asked for it
}

func (s step) op(route string) Op {
	switch s.write.Kind {
	case claim.Create:
		return Create(route, s.write.Body, rest.Fields(append([]string{"name"}, claim.RowFields...)...))
	case claim.Delete:
		return Delete(route, s.write.ID)
	}
	return Update(route, s.write.ID, s.write.Body)
}

// round sends one request and finds out what it did. Failure is why the request failed; err stops the import.
func (im *importer) round(ctx context.Context, chunk []*entry) (failure, err error) {
	// An outdated look is safe before an entry's first write, but wastes a claim if another run is at work.
	outdated := slices.DeleteFunc(slices.Clone(chunk), func(e *entry) bool { return e.looked == im.moment || !e.begun && !im.claims.Rivalled() })
	if err := im.look(ctx, outdated); err != nil {
		return nil, err
	}
	if err := im.skipHeld(ctx, undecided(chunk)); err != nil {
		return nil, err
	}
	steps := im.plan(undecided(chunk))
	im.moment++
	if len(steps) == 0 {
		if len(undecided(chunk)) == 0 {
			return nil, nil
		}
		im.inVain++
		return nil, claim.Pause(ctx, im.inVain-1)
	}
	ops := make([]Op, len(steps))
	for i, s := range steps {
		ops[i] = s.op(im.job.Route)
	}
	began := time.Now()
	results, failure := im.send(ctx, ops, im.opts)
	im.claims.Took(time.Since(began))
	failure, im.inVain = cmp.Or(failure, loginFailure(results)), 0

	var saved []*entry
	for i, s := range steps {
		result := results[i]
		if result.Outcome == NotRun || errors.Is(result.Err, rest.ErrUnauthorized) && failure != nil {
			continue
		}
		if result.Outcome == Done && result.ID == 0 && s.write.Kind == claim.Create {
			result = Result{Outcome: Unknown, Err: reply.Doubt(fmt.Errorf("wordpress: %s: the reply has no id", ops[i]))}
		}
		if result.Outcome == Unknown {
			failure = cmp.Or(failure, result.Err)
		}
		if im.record(s, result) {
			saved = append(saved, s.entry)
		}
	}
	if err := im.confirmSaved(ctx, saved); err != nil {
		return failure, err
	}
	if failure != nil && !isTransient(failure) && !mayBlameItem(failure) {
		return failure, nil
	}
	return failure, im.look(ctx, undecided(chunk))
}

// plan returns the writes that are due. An entry that has none waits for another run.
func (im *importer) plan(entries []*entry) (steps []step) {
	for _, e := range entries {
		e.begun = true
		if e.key == nil || e.ID != 0 && !e.fields.Publishes(e.Status) {
			steps = append(steps, step{entry: e, write: e.plainWrite()})
			continue
		}
		writes, err := e.key.Next(e.ID)
		if err != nil {
			im.fail(e, e.refusal(err))
		}
		for _, w := range writes {
			steps = append(steps, step{e, w, true})
		}
	}
	return steps
}

// record notes the result of a step, and reports whether that saved the item.
func (im *importer) record(s step, result Result) (saved bool) {
	_, partly := errors.AsType[*rest.NotKeptError](result.Err)
	saved = result.Outcome == Done || partly
	if s.byClaim {
		var row claim.Row
		if saved {
			_ = result.Decode(&row) // the write is done whatever else its reply holds
		}
		if err := s.key.Record(s.write, row, result.Err); err != nil {
			im.fail(s.entry, s.refusal(err))
		}
		if s.write.Kind != claim.Publish {
			if s.write.Kind == claim.Create && !saved && result.Outcome != Unknown {
				s.refused = result.Err
			}
			return false
		}
	}
	if !saved {
		// A plugin's field, like meta, can be refused after the item is saved, so only a look tells what a refusal did.
		if s.inDoubt = true; result.Outcome != Unknown {
			s.refused, s.refusedLate = result.Err, true
		}
		if s.ID != 0 && result.Outcome != Unknown {
			s.inDoubt = false
			if result.Outcome == Partial {
				im.decide(s.entry, Partial, result.Err)
			} else {
				im.fail(s.entry, result.Err)
			}
		}
		return false
	}
	item := stored{ID: cmp.Or(s.write.ID, result.ID), Slug: cmp.Or(s.Slug, s.wantedSlug), Status: s.Status}
	_ = result.Decode(&item)
	if s.Err = result.Err; s.byClaim {
		s.Err = s.key.NotKept(s.write, result.Err)
	}
	im.accept(s.entry, item, s.write)
	return true
}

func (im *importer) accept(e *entry, item stored, w claim.Write) {
	e.spared = w.Edited && !im.job.Overwrite
	e.ours, e.inDoubt = e.ours || e.ID == 0 && !e.spared, false
	e.locate(item)
	im.finder.claimed[item.ID] = true
}

// confirmSaved checks that another run would find the items whose slugs were rewritten.
func (im *importer) confirmSaved(ctx context.Context, saved []*entry) error {
	rewritten := slices.DeleteFunc(slices.Clone(saved), func(e *entry) bool { return e.Slug == e.wantedSlug })
	lost, err := im.finder.untraceable(ctx, rewritten)
	for _, e := range saved {
		outcome, problem := Updated, e.Err
		if slices.Contains(lost, e) {
			problem = errors.Join(fmt.Errorf("wordpress: %q became %q, id %d: %w", e.Key, e.Slug, e.ID, ErrUntraceable), problem)
		}
		switch {
		case e.ours && e.key == nil && e.Slug != e.wantedSlug && len(e.Duplicates) > 0 && e.Duplicates[0] < e.ID:
			// WordPress's own check lets simultaneous creates of a term through.
			im.surplus = append(im.surplus, e.ID)
			e.locate(stored{ID: e.Duplicates[0], Slug: e.wantedSlug})
			e.Duplicates, outcome, problem = e.Duplicates[1:], Existing, nil
		case e.Err != nil:
			outcome = Partial
		case e.spared:
			outcome = Existing
		case e.ours:
			outcome = Created
		}
		im.decide(e, outcome, problem)
	}
	return err
}

// look brings entries up to date with the site, and decides those that need no write or can have none.
func (im *importer) look(ctx context.Context, entries []*entry) error {
	var keys []*claim.Key
	for _, e := range entries {
		if e.key != nil {
			keys = append(keys, e.key)
		}
	}
	if err := im.claims.Look(ctx, keys); err != nil {
		return err
	}
	if err := im.recoverLanded(ctx, entries); err != nil {
		return err
	}
	for _, e := range undecided(entries) {
		if e.ID == 0 || e.refused == nil {
			continue
		}
		if e.key.Own() == 0 { // it needs a claim to publish the draft that it found
			im.fail(e, e.refused)
		}
		e.refused = nil
	}
	missing := unlocated(entries)
	if err := im.finder.find(ctx, missing); err != nil {
		return err
	}
	for _, e := range undecided(missing) {
		e.looked = im.moment
		e.ours = e.ID != 0 && e.key == nil && e.inDoubt && !service.HasCode(e.refused, "term_exists")
		e.inDoubt = e.ID == 0 && e.key != nil && e.key.InDoubt()
		hasClaim := e.key != nil && e.key.Own() != 0
		e.claimed = e.claimed || hasClaim
		switch {
		case e.ours && e.refused != nil, e.ID == 0 && e.refused != nil && (e.refusedLate || !hasClaim):
			im.fail(e, e.refused)
		case e.ID == 0 && e.hidden:
			im.fail(e, e.refusal(fmt.Errorf("an item that this user may not see has its slug: %w", rest.ErrConflict)))
		case e.ID != 0 && !e.ours && (!im.job.Overwrite || e.Status == rest.StatusTrash):
			im.decide(e, Existing, nil)
		}
		e.refused = nil // a claim that was saved and then refused is published with the whole input, as a create would be
	}
	return nil
}

// recoverLanded finds the claims that were published although the request failed.
func (im *importer) recoverLanded(ctx context.Context, entries []*entry) error {
	var saved []*entry
	for _, e := range entries {
		if e.key == nil {
			continue
		}
		w, landed := e.key.Landed()
		if !landed {
			continue
		}
		item, err := im.finder.items.Get(ctx, w.ID, append(slices.Clip(im.finder.opts), rest.Param("status"))...)
		if errors.Is(err, rest.ErrNotFound) {
			e.refused, e.refusedLate = nil, false
			continue
		} else if err != nil {
			return cmp.Or(err, im.confirmSaved(ctx, saved))
		}
		switch im.accept(e, *item, w); {
		case e.refused != nil:
			im.fail(e, e.refused)
		case !w.Whole: // otherwise it may be unfinished, and an update completes it or tells what was refused
			e.Err = e.key.NotKept(w, nil)
			saved = append(saved, e)
		}
	}
	return im.confirmSaved(ctx, saved)
}

// skipHeld decides the entries whose items already hold their input, and refreshes the status of the others.
func (im *importer) skipHeld(ctx context.Context, entries []*entry) error {
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return e.ID == 0 })
	items, err := im.finder.whole(ctx, entries)
	var saved []*entry
	for _, e := range entries {
		item, listed := items[e.ID]
		if !listed {
			continue
		}
		switch e.Status = item.Status; {
		case !kept.InputOf(e.fields).IsHeld(im.job.Route, item.json):
		case e.ours, e.inDoubt:
			saved = append(saved, e)
		default:
			im.decide(e, Existing, nil)
		}
	}
	return cmp.Or(err, im.confirmSaved(ctx, saved))
}

// fail gives up on an item.
func (im *importer) fail(e *entry, err error) {
	switch {
	case e.ours:
		im.decide(e, Partial, reply.Doubt(err))
	case e.inDoubt:
		im.decide(e, Unknown, reply.Doubt(err))
	default:
		im.decide(e, Refused, err)
	}
}

func (im *importer) decide(e *entry, outcome Outcome, err error) {
	im.release(e)
	e.Outcome, e.Err, e.fields = outcome, err, nil
	if im.decided++; im.job.OnProgress != nil {
		im.job.OnProgress(Progress{Decided: im.decided, Total: len(im.entries), Index: e.index, Item: e.Imported})
	}
}

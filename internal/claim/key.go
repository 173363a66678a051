package claim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/wordpress/wordpress/rest"
)

// A Key is one post on its way to the site.
type Key struct {
	// Mark is the slug of the key's claims.
	Mark string
	// Slug is the one that the post is published under.
	Slug string
	// Title, unless empty, is the title of this run's claims in place of the input's.
	Title string
	// SpareEdits has a claim that an editor has saved published as it is, not with the input.
	SpareEdits bool

	run   *Run
	input Fields

	claims      []Row // at the last look, by id
	firstSeen   map[int64]time.Time
	hiddenSince time.Time // since when there are claims that the caller may not see

	own      ownClaim
	ids      []int64  // of all this run's claims
	dates    []string // the same, including those whose replies were lost
	doomed   []int64  // a delete was sent, and may yet land
	renewals int
	stuck    int   // deletes that failed
	stuckErr error // why the last one did

	sent      Write     // the last publish, unless it is known not to have run
	doubtFrom time.Time // since when it may be at work
}

// ownClaim is the claim that gives this run its turn.
type ownClaim struct {
	id    int64
	date  string // known before the id is, so that a claim is recognised though its reply was lost
	since time.Time
	spent bool              // it may have become the post: a publish was sent since the last look, or that look did not list it
	whole bool              // the site took the input in full
	lost  map[string]string // what it then did not keep
}

// Key begins the work on the post with a slug. The input has no slug of its own.
func (r *Run) Key(slug string, input Fields) *Key {
	return &Key{Mark: markOf(slug, input.parent(), r.language(input)), Slug: slug, run: r, input: input}
}

func (r *Run) language(input Fields) string {
	return cmp.Or(input.Language(), new(rest.Request).With(r.opts...).Query.Get("lang"))
}

// See takes the key's claims from the caller's own lookup, which must have left out no row.
func (k *Key) See(rows []Row) { k.see(rows, false) }

func (k *Key) see(rows []Row, hidden bool) {
	k.claims = slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return row.Slug != k.Mark || row.ID <= 0 || row.Status == rest.StatusTrash })
	slices.SortFunc(k.claims, func(a, b Row) int { return cmp.Compare(a.ID, b.ID) })
	seen := k.firstSeen
	k.firstSeen = map[int64]time.Time{}
	for _, row := range k.claims {
		k.firstSeen[row.ID] = cmp.Or(seen[row.ID], time.Now())
		switch {
		case k.made(row.ID) || !slices.Contains(k.dates, row.Date):
		case k.own.id == 0 && k.own.date == row.Date:
			k.take(row)
		default:
			k.ids = append(k.ids, row.ID)
		}
		k.run.rivalled = k.run.rivalled || !k.made(row.ID)
		// The reply to a create does not show a save from WordPress's last hooks, or from a job that they start.
		k.run.resaves = k.run.resaves || k.made(row.ID) && row.Modified != row.Date && !row.savedAfter(k.run.patience)
	}
	k.own.spent = k.own.id != 0 && !k.lists(k.own.id)
	if !slices.ContainsFunc(k.doomed, k.lists) {
		k.stuck = 0 // of two deletes at once, one is refused
	}
	if k.hiddenSince = cmp.Or(k.hiddenSince, time.Now()); !hidden {
		k.hiddenSince = time.Time{}
	}
}

func (k *Key) take(row Row) {
	k.own.id, k.ids = row.ID, append(k.ids, row.ID)
	k.run.resaves = k.run.resaves || row.Modified != row.Date
}

// Own returns the id of the claim that this run holds, or 0.
func (k *Key) Own() int64 { return k.own.id }

func (k *Key) made(id int64) bool { return slices.Contains(k.ids, id) }

func (k *Key) lists(id int64) bool {
	return slices.ContainsFunc(k.claims, func(row Row) bool { return row.ID == id })
}

func (k *Key) isLive(row Row) bool {
	if k.made(row.ID) {
		return false
	}
	return max(row.ageAt(k.run.siteTime()), time.Since(k.firstSeen[row.ID])) < k.run.patience
}

// isEdited reports a claim that is no longer provably ours alone.
func (k *Key) isEdited(row Row) bool {
	grace := time.Duration(-1)
	if k.run.resaves {
		grace = k.run.patience
	}
	return row.savedAfter(grace) || row.Status != rest.StatusDraft && !k.made(row.ID)
}

// errHidden is why a key cannot be claimed while the site counts claims that it does not show.
var errHidden = fmt.Errorf("another user's run has left a draft for it, which this user may not see; repeat the call as that user or as an editor: %w", rest.ErrConflict)

// Next returns the writes that are due after a look, or none if the caller should [Pause] and look again.
// Post is 0 unless the key's post exists and the input would publish it; see [Fields.Publishes].
func (k *Key) Next(post int64) ([]Write, error) {
	const mostStuck, mostRenewals = 3, 2
	patience := k.run.patience
	if k.stuck >= mostStuck {
		return nil, fmt.Errorf("a surplus draft with the slug %s cannot be deleted: %w", k.Mark, k.stuckErr)
	}
	if time.Since(k.doubtFrom) < patience {
		return nil, nil
	}
	if doomed := k.deletes(func(row Row) bool { return row.ID != post && slices.Contains(k.doomed, row.ID) }); doomed != nil {
		return doomed, nil
	}
	hidden, rival := !k.hiddenSince.IsZero(), slices.IndexFunc(k.claims, k.isLive)
	switch {
	case k.own.id != 0 && k.lists(k.own.id) && (hidden || rival >= 0 && k.claims[rival].ID < k.own.id):
		return k.deletes(func(row Row) bool { return row.ID == k.own.id }), nil
	case hidden && time.Since(k.hiddenSince) >= patience:
		return nil, errHidden
	case hidden, rival >= 0:
		return nil, nil
	case k.own.id != 0 && !k.lists(k.own.id):
		if time.Since(k.own.since) < patience {
			return nil, nil // a replica of the database may lag
		}
		if k.renewals++; k.renewals > mostRenewals {
			return nil, fmt.Errorf("the site does not list the draft %d that it has just created, so it cannot tell which items exist", k.own.id)
		}
		return []Write{k.create(post != 0)}, nil
	case k.own.id == 0:
		return []Write{k.create(post != 0)}, nil
	}

	target := k.claims[max(slices.IndexFunc(k.claims, k.isEdited), 0)]
	if post != 0 {
		target = Row{ID: post}
	}
	// Their owners may only be slow, and must not be able to publish them later.
	mayBePublished := func(row Row) bool {
		return row.ID != target.ID && (!k.made(row.ID) || row.ID == k.sent.ID) && row.ID != k.own.id && !k.isEdited(row)
	}
	if others := k.deletes(mayBePublished); others != nil {
		return others, nil
	}
	// Others would soon take this claim for dead, and publish at the same time.
	if time.Since(k.own.since) > patience/2 && k.renewals < mostRenewals {
		k.renewals++
		return []Write{k.create(post != 0)}, nil
	}
	k.renewals = 0
	return []Write{k.publish(target, post != 0)}, nil
}

func (k *Key) deletes(due func(Row) bool) (writes []Write) {
	for _, row := range k.claims {
		if due(row) {
			writes = append(writes, Write{Kind: Delete, ID: row.ID})
		}
	}
	return writes
}

// Record notes what came of a write: the item in its reply, if there is one, and its error. It returns an
// error if that was a claim which the site did not store as one. Look again unless it was a publish that succeeded.
func (k *Key) Record(w Write, item Row, err error) error {
	partly, _ := errors.AsType[*rest.NotKeptError](err)
	switch w.Kind {
	case Create:
		if item.ID == 0 {
			return nil
		}
		k.take(item)
		if k.own.whole = true; partly != nil {
			k.own.lost = partly.Fields
		}
		if item.Slug != k.Mark {
			return fmt.Errorf("the site stored a draft with the slug %s as %q", k.Mark, item.Slug)
		}
	case Delete:
		if k.doomed = append(k.doomed, w.ID); w.ID == k.own.id {
			k.own = ownClaim{}
		}
		if err != nil && !errors.Is(err, rest.ErrNotFound) && !errors.Is(err, rest.ErrOutcomeUnknown) {
			k.stuck, k.stuckErr = k.stuck+1, err
		}
	case Publish:
		k.own.spent = w.ID == k.own.id
		if k.sent, k.doubtFrom = w, (time.Time{}); partly == nil && mayBeAtWork(err) {
			k.doubtFrom = time.Now()
		}
	}
	return nil
}

// mayBeAtWork tells a write that may yet land from one that WordPress itself broke off.
func mayBeAtWork(err error) bool {
	refusal, refused := errors.AsType[*rest.Error](err)
	ended := refused && (refusal.StatusCode == http.StatusInternalServerError || refusal.StatusCode < http.StatusInternalServerError && refusal.Code != "")
	return errors.Is(err, rest.ErrOutcomeUnknown) && !ended
}

// Landed returns a publish that failed, if the last look shows that its claim is one no longer.
// The caller reads that post, and goes on if it does not exist.
func (k *Key) Landed() (w Write, landed bool) {
	if w = k.sent; w.ID == 0 || !w.Creates || k.lists(w.ID) || !k.hiddenSince.IsZero() {
		return Write{}, false
	}
	k.sent, k.doubtFrom = Write{}, time.Time{}
	return w, true
}

// InDoubt reports that a publish may yet land.
func (k *Key) InDoubt() bool { return !k.doubtFrom.IsZero() }

// NotKept returns what the site did not keep of the input, given a publish and its error, or nil.
func (k *Key) NotKept(w Write, err error) error {
	lost := map[string]string{}
	for path, what := range k.own.lost {
		if w.Body[path] == nil && !w.Whole && w.ID == k.own.id {
			lost[path] = what
		}
	}
	if partly, ok := errors.AsType[*rest.NotKeptError](err); ok {
		maps.Copy(lost, partly.Fields)
	}
	if len(lost) == 0 {
		return nil
	}
	return &rest.NotKeptError{Route: k.run.rows.Route(), ID: w.ID, Created: w.Creates, Fields: lost}
}

// Leftovers returns the claims to delete now that the key's post is known, and those that an editor has saved.
func (k *Key) Leftovers(post int64) (surplus, edited []int64) {
	for _, row := range k.claims {
		switch {
		case row.ID == post:
		case row.ID == k.own.id && k.run.resaves, !k.isEdited(row):
			surplus = append(surplus, row.ID)
		default:
			edited = append(edited, row.ID)
		}
	}
	return surplus, edited
}

// Abandoned returns the claim to delete when the run gives up, or 0. Delete it at once or not
// at all. It leaves one that may be published, or about to be, by a request in doubt or by another run.
func (k *Key) Abandoned() int64 {
	isFirst := len(k.claims) == 0 || k.own.id <= k.claims[0].ID
	if k.own.spent || k.InDoubt() || isFirst && time.Since(k.own.since) >= k.run.patience {
		return 0
	}
	return k.own.id
}

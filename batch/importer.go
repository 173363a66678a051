package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

const (
	defaultSettle      = 2 * time.Second
	defaultMaxFailures = 5
	// longestPause is the most that an import waits between requests. It stops for a site that asks for more.
	longestPause = 2 * time.Minute
)

type importer struct {
	service *Service
	job     Job
	opts    []rest.Option
	entries []*entry
	finder  *finder

	decided  int
	slugLost bool // the site has rewritten a slug beyond recognition, so absence proves nothing
}

func newImporter(s *Service, job Job, opts []rest.Option) *importer {
	job.Route = cleanRoute(job.Route)
	job.Settle = max(cmp.Or(job.Settle, defaultSettle), 0)
	job.MaxFailures = cmp.Or(max(job.MaxFailures, 0), defaultMaxFailures)
	opts = slices.Concat(opts, []rest.Option{
		rest.Param("_fields", "id,slug,status,parent,title.raw,name"), rest.Param("_embed"), rest.Value(validationKey{}, false),
	})
	patience := &retry.Policy{
		MaxAttempts: job.MaxFailures, BaseDelay: cmp.Or(job.Settle/4, retry.NoDelay), MaxRetryAfter: longestPause,
	}
	return &importer{service: s, job: job, opts: opts, finder: &finder{
		items:   rest.NewCollection[stored, url.Values, struct{}](s.client, job.Route),
		opts:    slices.Concat([]rest.Option{rest.Retry(patience)}, opts, []rest.Option{rest.Edit(), rest.NoCache()}),
		claimed: map[int64]bool{},
	}}
}

// prepare reads the items and reports all that are invalid.
func (im *importer) prepare() error {
	invalid := &service.Failures{Noun: "items", Total: len(im.job.Items)}
	bySlug := map[string][]*entry{}
	for i, item := range im.job.Items {
		e := &entry{index: i, Imported: Imported{Key: item.Key}}
		im.entries = append(im.entries, e)
		err := e.read(item)
		for _, other := range bySlug[e.wantedSlug] {
			if err == nil && e.mayBeSibling(other.parent) {
				err = fmt.Errorf("item %d has the same key, which as a slug is %q", other.index, e.wantedSlug)
			}
		}
		if err != nil {
			e.Outcome, e.Err = Refused, fmt.Errorf("wordpress: cannot import %q: %w", e.Key, err)
			invalid.Add(fmt.Sprintf("item %d", i), e.Err)
			continue
		}
		bySlug[e.wantedSlug] = append(bySlug[e.wantedSlug], e)
	}
	if _, err := Create(im.job.Route, nil).encode(nil); err != nil {
		return fmt.Errorf("wordpress: cannot import into %q: %w", im.job.Route, err)
	}
	return invalid.Err()
}

func (im *importer) run(ctx context.Context) error {
	if len(im.entries) == 0 {
		return nil
	}
	base := new(rest.Request).With(im.opts...)
	im.finder.statuses = everyStatus(im.service.describe(ctx, base, im.job.Route))
	if err := im.finder.find(ctx, im.entries); err != nil {
		return err
	}
	// An earlier run that was just cut off may have left a request at work on any of the missing items.
	if err := im.settle(ctx, unlocated(im.entries), 0); err != nil {
		return err
	}
	var queue []*entry
	for _, e := range im.entries {
		if e.ID != 0 && (!im.job.Overwrite || e.Status == rest.StatusTrash) {
			im.decide(e, Existing, nil)
		} else {
			queue = append(queue, e)
		}
	}
	return im.writeAll(ctx, queue, im.service.chunkSize(ctx, base, len(queue)))
}

// everyStatus adds to "any", which leaves out the trash and plugins' hidden statuses.
func everyStatus(route description) []string {
	statuses := []string{"any", "trash"}
	for _, value := range route.arg(http.MethodGet, "status").Items.Enum {
		status, ok := value.(string)
		if ok && !slices.Contains(statuses, status) && !slices.Contains(needlessStatuses, status) {
			statuses = append(statuses, status)
		}
	}
	return statuses
}

// needlessStatuses are WordPress's own: "any" covers them, or they are not content.
var needlessStatuses = []string{
	"publish", "future", "draft", "pending", "private", "auto-draft", "inherit",
	"request-pending", "request-confirmed", "request-failed", "request-completed",
}

// writeAll halves its requests after a failure, which suits a slow site and closes in on an item that breaks them.
func (im *importer) writeAll(ctx context.Context, queue []*entry, limit int) error {
	for size, fruitless := limit, 0; len(queue) > 0; {
		chunk := queue[:min(size, len(queue))]
		owed := stepsLeft(chunk)
		failure, err := im.write(ctx, chunk)
		if err != nil {
			return err
		}
		if stepsLeft(chunk) < owed {
			fruitless = 0
		}
		switch {
		case failure == nil:
			size = min(2*size, limit)
		case ctx.Err() != nil || !isTransient(failure) && !mayBlameItem(failure):
			return failure
		case mayBlameItem(failure) && len(chunk) > 1:
			size = len(chunk) / 2
		case mayBlameItem(failure):
			if chunk[0].setbacks++; chunk[0].setbacks > 1 && chunk[0].Outcome == "" {
				im.fail(chunk[0], failure)
				fruitless++
			}
		default:
			size = max(len(chunk)/2, 1)
			if stepsLeft(chunk) == owed {
				fruitless++
			}
		}

		again := slices.DeleteFunc(slices.Clone(chunk), func(e *entry) bool { return e.Outcome != "" })
		queue = queue[len(chunk)-len(again):]
		copy(queue, again)
		if failure != nil && len(queue) > 0 {
			if err := im.backOff(ctx, failure, fruitless); err != nil {
				return err
			}
		}
	}
	return nil
}

// stepsLeft falls whenever an entry is found on the site or decided.
func stepsLeft(entries []*entry) (steps int) {
	for _, e := range entries {
		if e.Outcome == "" {
			if steps++; e.ID == 0 {
				steps++
			}
		}
	}
	return steps
}

// write sends one request and finds out what it did. Failure is why the request failed; err stops the import.
func (im *importer) write(ctx context.Context, chunk []*entry) (failure, err error) {
	ops := make([]Op, len(chunk))
	for i, e := range chunk {
		ops[i] = e.op(im.job.Route)
	}
	began := time.Now()
	results, failure := im.service.Run(ctx, ops, im.opts...)
	took := time.Since(began)
	failure = cmp.Or(failure, loginFailure(results))

	var doubtful, refused, saved []*entry
	for i, e := range chunk {
		switch result := results[i]; {
		case result.Outcome == NotRun, errors.Is(result.Err, rest.ErrUnauthorized) && failure != nil:
		case result.Outcome == Unknown, result.Outcome == Done && result.ID == 0 && e.ID == 0:
			failure = cmp.Or(failure, result.Err, reply.Doubt(fmt.Errorf("wordpress: %s: the reply has no id", ops[i])))
			if e.inDoubt = true; e.ID == 0 {
				doubtful = append(doubtful, e)
			}
		case result.Outcome == Done:
			im.accept(e, result)
			saved = append(saved, e)
		case e.ID == 0:
			// A plugin's field, like meta, can be refused after the item is saved.
			e.Err, e.inDoubt = result.Err, true
			refused = append(refused, e)
		case result.Outcome == Partial:
			im.decide(e, Partial, result.Err)
		default:
			im.fail(e, result.Err)
		}
	}
	if err := im.confirmSaved(ctx, saved); err != nil {
		return failure, err
	}
	if err := im.confirmRefused(ctx, refused); err != nil {
		return failure, err
	}
	return failure, im.resolve(ctx, doubtful, took)
}

func (im *importer) accept(e *entry, result Result) {
	item := stored{ID: cmp.Or(e.ID, result.ID), Slug: cmp.Or(e.Slug, e.wantedSlug), Status: e.Status}
	_ = result.Decode(&item) // the write is done whatever else its reply holds
	e.ours, e.inDoubt = e.ours || e.ID == 0, false
	e.locate(item)
	im.finder.claimed[item.ID] = true
}

// confirmSaved checks that another run would find the items whose slugs were rewritten.
func (im *importer) confirmSaved(ctx context.Context, saved []*entry) error {
	rewritten := slices.DeleteFunc(slices.Clone(saved), func(e *entry) bool { return e.Slug == e.wantedSlug })
	lost, err := im.finder.untraceable(ctx, rewritten)
	for _, e := range saved {
		var problem error
		if slices.Contains(lost, e) {
			im.slugLost = true
			problem = fmt.Errorf("wordpress: %q became %q, id %d: %w", e.Key, e.Slug, e.ID, ErrUntraceable)
		}
		if e.ours {
			im.decide(e, Created, problem)
		} else {
			im.decide(e, Updated, problem)
		}
	}
	return err
}

func (im *importer) confirmRefused(ctx context.Context, refused []*entry) error {
	if err := im.finder.find(ctx, refused); err != nil {
		return err
	}
	for _, e := range refused {
		e.ours, e.inDoubt = e.ID != 0, false
		im.fail(e, e.Err)
	}
	return nil
}

// resolve finds out which of the creates in a lost request took effect. Those that did not stay undecided.
func (im *importer) resolve(ctx context.Context, doubtful []*entry, took time.Duration) error {
	if err := im.finder.find(ctx, doubtful); err != nil {
		return err
	}
	if err := im.settle(ctx, doubtful, took); err != nil {
		return err
	}
	for _, e := range doubtful {
		if e.ID == 0 && im.slugLost {
			im.decide(e, Unknown, reply.Doubt(fmt.Errorf("wordpress: cannot tell whether %q was created, because the site rewrites slugs", e.Key)))
			continue
		}
		// One that may be unfinished is left for an update, which completes it or tells what was refused.
		if e.ours, e.inDoubt = e.ID != 0, false; e.ours && !e.mayBeUnfinished() {
			im.decide(e, Created, nil)
		}
	}
	return nil
}

// settle waits and looks until all of entries are there or a wait brings no more of them.
// If a request worked on them for the time took, the wait is at least what two items need at that pace.
func (im *importer) settle(ctx context.Context, entries []*entry, took time.Duration) error {
	if im.job.Settle == 0 {
		return nil
	}
	missing := unlocated(entries)
	quiet := max(im.job.Settle, min(2*took/time.Duration(len(entries)-len(missing)+1), longestPause))
	for before := len(missing) + 1; len(missing) > 0 && len(missing) < before; missing = unlocated(missing) {
		before = len(missing)
		if err := sleep(ctx, quiet); err != nil {
			return err
		}
		if err := im.finder.find(ctx, missing); err != nil {
			return err
		}
	}
	return nil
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
	e.Outcome, e.Err, e.fields = outcome, err, nil
	if im.decided++; im.job.OnProgress != nil {
		im.job.OnProgress(Progress{Decided: im.decided, Total: len(im.entries), Index: e.index, Item: e.Imported})
	}
}

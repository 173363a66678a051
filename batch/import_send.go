package batch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// send carries out ops in a batch, or one by one once a batch has been turned away as such.
func (im *importer) send(ctx context.Context, ops []Op, opts []rest.Option) (Results, error) {
	if im.singly {
		return im.sendSingly(ctx, ops, opts)
	}
	results, failure := im.service.Run(ctx, ops, opts...)
	first := slices.IndexFunc(results, func(r Result) bool {
		return r.Outcome == NotRun && isBlocked(failure) || service.HasCode(r.Err, "rest_batch_not_allowed")
	})
	if im.singly = first >= 0; im.singly {
		var later Results
		later, failure = im.sendSingly(ctx, ops[first:], opts)
		copy(results[first:], later)
	}
	return results, failure
}

// isBlocked recognises a firewall or a plugin that turns a request away. A firewall's
// exceptions for WordPress, such as for block markup, cover the routes of posts but not that of batches.
func isBlocked(failure error) bool {
	refusal, refused := errors.AsType[*rest.Error](failure)
	return refused && slices.Contains([]int{http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotAcceptable}, refusal.StatusCode)
}

func (im *importer) sendSingly(ctx context.Context, ops []Op, opts []rest.Option) (results Results, failure error) {
	for _, op := range ops {
		result := Result{Outcome: NotRun, Err: fmt.Errorf("wordpress: %w", ErrNotRun)}
		if failure == nil {
			result = im.sendOne(ctx, op, opts)
		}
		if failure == nil && (result.Outcome == NotRun || result.Outcome == Unknown) {
			failure = result.Err
		}
		results = append(results, result)
	}
	return results, failure
}

func (im *importer) sendOne(ctx context.Context, op Op, opts []rest.Option) Result {
	var result Result
	req := op.req.With(opts...).With(rest.Capture(&result.Response))
	for name, values := range op.req.Query {
		req.Query[name] = values
	}
	if req.Method == http.MethodDelete {
		result.Err = rest.Delete(ctx, im.service.client, req.Route, opts...)
	} else {
		var item *json.RawMessage
		if item, result.Err = rest.Send[json.RawMessage](ctx, im.service.client, *req); item != nil {
			result.item = func() []byte { return *item }
			result.ID, _ = reply.IDOf(*item)
		}
	}
	_, answered := errors.AsType[*rest.Error](result.Err)
	switch {
	case result.Err == nil:
		result.Outcome = Done
	case result.item != nil:
		result.Outcome = Partial
	case result.Response != nil:
		result.Outcome = refusal(result.Response, result.Err).Outcome
	case errors.Is(result.Err, rest.ErrOutcomeUnknown):
		result.Outcome = Unknown
	default:
		result.Outcome = Refused
	}
	if result.Outcome == Refused && (!answered || isTransient(result.Err) || errors.Is(result.Err, rest.ErrUnauthorized)) {
		result.Outcome = NotRun
	}
	return result
}

// release gives up the claims of an entry that needs no more writes.
func (im *importer) release(e *entry) {
	if e.key == nil {
		return
	}
	if e.ID != 0 && (!im.job.Overwrite || e.Status == rest.StatusTrash || !e.fields.Publishes(e.Status)) {
		surplus, edited := e.key.Leftovers(e.ID)
		im.surplus, e.Duplicates = append(im.surplus, surplus...), append(e.Duplicates, edited...)
	} else if id := e.key.Abandoned(); id != 0 {
		im.abandoned = append(im.abandoned, id)
	}
	e.key = nil
}

// deleteSurplus keeps for later those that it cannot tell to be gone. They are out of sight, and the next run finds them too.
func (im *importer) deleteSurplus(ctx context.Context, opts []rest.Option) {
	var ops []Op
	for _, id := range slices.Concat(im.surplus, im.abandoned) {
		ops = append(ops, Delete(im.job.Route, id))
	}
	if ops == nil || ctx.Err() != nil {
		return
	}
	results, failure := im.send(ctx, ops, opts)
	if errors.Is(failure, rest.ErrClosed) {
		return
	}
	tried := im.surplus
	im.surplus, im.abandoned = nil, nil
	for i, id := range tried {
		if results[i].Outcome == NotRun || results[i].Outcome == Unknown {
			im.surplus = append(im.surplus, id)
		}
	}
}

// tidy ends a run, however that came about.
func (im *importer) tidy(ctx context.Context) {
	for _, e := range im.entries {
		im.release(e)
	}
	im.deleteSurplus(ctx, im.opts)
	ctx, opts, cancel := service.Tidying(ctx, im.opts)
	defer cancel()
	im.deleteSurplus(ctx, opts)
}

package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

const (
	batchRoute = "/batch/v1"
	// stockLimit is how many operations WordPress takes in one request unless a plugin says otherwise.
	stockLimit = 25
)

// Service runs batches. It is safe for concurrent use.
type Service struct {
	client rest.Doer
	limits service.PerSite[atomic.Int64] // 0 until known
}

// New returns the batch service of client's site.
func New(client rest.Doer) *Service { return &Service{client: client} }

type validationKey struct{}

// RequireAllValidate has WordPress check the arguments of all the operations in a request before it
// runs any. If one fails, none of that request runs and [Service.Run] stops.
//
// It is not a transaction. It does not check permissions, meta or that an item exists, it does not
// reach across the requests that a long batch is split into, and nothing is rolled back.
func RequireAllValidate() rest.Option { return rest.Value(validationKey{}, true) }

// ChunkSize sends at most n operations in one request, for sites that are too slow to
// finish a full one in time. It cannot raise the site's limit. Less than 1 means that limit.
func ChunkSize(n int) rest.Option { return rest.Value(service.ChunkSizeKey{}, n) }

// Run carries out ops in order, in as many requests as the site's limit makes necessary, one after another.
//
// There is always a result for each operation. One that is refused does not stop the others, and is
// reported only there: see [Results.Err]. The error is why the run stopped early, such as a request that failed in
// transit; the outcomes then tell which operations are done, which are unknown and which were not run.
//
// The retry policy applies only on a site with the companion plugin, which runs each operation once. Parameters in
// opts, such as [rest.Fields], apply to each operation that does not set them itself.
//
// https://make.wordpress.org/core/2020/11/20/rest-api-batch-framework-in-wordpress-5-6/
func (s *Service) Run(ctx context.Context, ops []Op, opts ...rest.Option) (Results, error) {
	r := &run{service: s, base: new(rest.Request).With(opts...), results: make(Results, len(ops))}
	r.validateAll, _ = r.base.Value(validationKey{}).(bool)
	for i, op := range ops {
		encoded, err := op.encode(r.base.Query)
		if err != nil {
			r.results[i] = Result{Outcome: Refused, Err: fmt.Errorf("wordpress: %s: %w", op, err)}
			continue
		}
		r.pending = append(r.pending, pendingOp{encoded, &r.results[i]})
	}
	var err error
	if r.validateAll {
		err = r.results.Err()
	}
	if err == nil {
		err = r.sendAll(sitepin.Hold(ctx))
	}
	// The cause is not wrapped: it may be rest.ErrOutcomeUnknown, which these are not.
	unsent := fmt.Errorf("wordpress: %w: the batch stopped before this operation was sent", ErrNotRun)
	for _, op := range r.pending {
		*op.result = Result{Outcome: NotRun, Err: unsent}
	}
	return r.results, err
}

type run struct {
	service     *Service
	base        *rest.Request
	validateAll bool
	results     Results
	pending     []pendingOp
	sent        int
}

type pendingOp struct {
	wireOp
	result *Result
}

func (r *run) sendAll(ctx context.Context) error {
	size := r.service.chunkSize(ctx, r.base, len(r.pending))
	for len(r.pending) > 0 {
		if ctx.Err() != nil {
			return fmt.Errorf("wordpress: batch: %w", ctx.Err())
		}
		chunk := r.pending[:min(size, len(r.pending))]
		err := r.send(ctx, chunk)
		if len(chunk) > 1 && chunk[0].result.Outcome == NotRun {
			if limit, tooMany := r.service.lowerLimit(ctx, r.base, len(chunk), err); tooMany {
				size = limit
				continue
			}
			if errors.Is(err, rest.ErrTooLarge) {
				size = len(chunk) / 2
				continue
			}
		}
		r.pending, r.sent = r.pending[len(chunk):], r.sent+len(chunk)
		if errors.Is(err, rest.ErrTooLarge) && chunk[0].result.Outcome == NotRun && !r.validateAll {
			*chunk[0].result = Result{Outcome: Refused, Err: err}
		} else if err != nil {
			return err
		}
		if err := loginFailure(resultsOf(chunk)); err != nil && len(r.pending) > 0 {
			return err
		}
	}
	return nil
}

func resultsOf(chunk []pendingOp) Results {
	results := make(Results, len(chunk))
	for i, op := range chunk {
		results[i] = *op.result
	}
	return results
}

// chunkSize asks the site for its limit only when the answer could save a request.
func (s *Service) chunkSize(ctx context.Context, base *rest.Request, ops int) int {
	if most, _ := base.Value(service.ChunkSizeKey{}).(int); most > 0 {
		ops = min(ops, most)
	}
	known := s.limits.For(s.client)
	if known.Load() == 0 && ops > stockLimit {
		known.Store(int64(s.askLimit(ctx, base)))
	}
	return min(ops, cmp.Or(int(known.Load()), stockLimit))
}

// lowerLimit returns the site's limit, if that is why it turned away a request of sent operations.
func (s *Service) lowerLimit(ctx context.Context, base *rest.Request, sent int, failure error) (limit int, tooMany bool) {
	refusal, refused := errors.AsType[*rest.Error](failure)
	if !refused || refusal.StatusCode != http.StatusBadRequest || refusal.Response == nil || reply.NotesOf(refusal.Response).Route != batchRoute {
		return 0, false
	}
	known := s.limits.For(s.client)
	if limit = s.askLimit(ctx, base); limit == 0 || limit >= sent {
		_, named := refusal.Data.Params["requests"]
		// Not every site details the rule that was broken.
		if rule := refusal.Data.Details["requests"].Code; rule != "rest_too_many_items" && (rule != "" || !named) {
			return 0, false
		}
		limit = sent / 2
	}
	known.Store(int64(limit))
	return limit, true
}

// askLimit returns 0 if the site does not say, as when its host blocks OPTIONS.
func (s *Service) askLimit(ctx context.Context, base *rest.Request) int {
	return max(s.describe(ctx, base, batchRoute).arg(http.MethodPost, "requests").MaxItems, 0)
}

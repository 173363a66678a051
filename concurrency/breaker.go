package concurrency

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"time"

	"github.com/sony/gobreaker/v2"

	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

// BreakerOptions says when a circuit breaker opens and for how long.
type BreakerOptions struct {
	// Failures is how many calls in a row must end in an outage, each after all its tries. The default is 5.
	Failures int
	// Cooldown is how long calls are refused before one is let through to test the site. The default is 30 s.
	Cooldown time.Duration
}

// Validate reports a negative option.
func (o BreakerOptions) Validate() error {
	if o.Failures < 0 || o.Cooldown < 0 {
		return fmt.Errorf("neither Failures (%d) nor Cooldown (%v) can be negative", o.Failures, o.Cooldown)
	}
	return nil
}

// Breaker refuses calls with [rest.ErrCircuitOpen] while a site is down. An outage is a timeout, a
// connection failure, a gateway's 5xx, a PHP fatal error or maintenance mode; a refusal is not one,
// even when WordPress sends it as a 500. A Breaker is safe for concurrent use.
type Breaker struct {
	circuit *gobreaker.TwoStepCircuitBreaker[struct{}]
}

var (
	errOutage    = errors.New("the site is down")
	errNoVerdict = errors.New("the call says nothing about the site")
)

// NewBreaker returns a closed Breaker.
func NewBreaker(opts BreakerOptions) (*Breaker, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	failures := uint32(min(cmp.Or(opts.Failures, 5), math.MaxInt32))
	return &Breaker{gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
		Timeout:     cmp.Or(opts.Cooldown, 30*time.Second),
		ReadyToTrip: func(counts gobreaker.Counts) bool { return counts.ConsecutiveFailures >= failures },
		IsExcluded:  func(err error) bool { return errors.Is(err, errNoVerdict) },
	})}, nil
}

// Wrap guards next.
func (b *Breaker) Wrap(next rest.Doer) rest.Doer { return pipeline.AsMiddleware(b.Stage, next) }

// Stage is Wrap for the client's own chain. A nil Breaker guards nothing.
func (b *Breaker) Stage(next pipeline.Handler) pipeline.Handler {
	if b == nil {
		return next
	}
	return func(ctx context.Context, call pipeline.Call) (pipeline.Reply, error) {
		done, err := b.circuit.Allow()
		if err != nil {
			return pipeline.Reply{}, rest.ErrCircuitOpen
		}
		verdict := errNoVerdict // stands if next panics
		defer func() { done(verdict) }()

		triesBefore := call.Tally.Now().Tries
		got, err := next(ctx, call)
		switch tried := call.Tally.Now().Tries > triesBefore; {
		case err == nil && isOutage(call.Request, got.Response):
			verdict = errOutage
		case err == nil:
			verdict = nil
		case !tried && errors.Is(err, context.DeadlineExceeded):
			// The time ran out in our own queue.
		case retry.IsNetworkFailure(err), tried && errors.Is(context.Cause(ctx), context.DeadlineExceeded):
			verdict = errOutage
		}
		return got, err
	}
}

func isOutage(req *rest.Request, resp *rest.Response) bool {
	if resp.StatusCode < http.StatusInternalServerError || req.Refused != nil && req.Refused(resp) {
		return false
	}
	return resp.StatusCode > http.StatusNotImplemented || pipeline.Classify(resp, reply.Whole).Effect == reply.Unknown
}

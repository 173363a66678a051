package retry

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"
)

// NoDelay stands for zero in a [Policy]'s duration fields, where 0 itself
// takes the value of [Standard].
const NoDelay time.Duration = math.MinInt64

const (
	standardAttempts      = 3
	standardBaseDelay     = 500 * time.Millisecond
	standardMaxDelay      = 20 * time.Second
	standardMultiplier    = 2
	standardMaxRetryAfter = 30 * time.Second
)

var (
	standardMethods = []string{
		http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodPut, http.MethodDelete,
	}
	standardStatusCodes = []int{
		http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	}
)

// Policy says which failures are tried again and how long to wait first. A zero
// field takes the value of [Standard]; a nil *Policy makes one try.
//
// Any number of goroutines may use a Policy as long as none changes it. Its
// functions and Strategy are then called concurrently.
type Policy struct {
	// MaxAttempts counts all tries, the first included.
	MaxAttempts int
	// BaseDelay is the first wait. [NoDelay] retries at once.
	BaseDelay time.Duration
	// MaxDelay caps each wait before jitter. It does not cap Retry-After.
	MaxDelay time.Duration
	// Multiplier, at least 1, scales each wait to give the next.
	Multiplier float64
	// Jitter randomizes each wait, so that callers do not return in step.
	Jitter Jitter

	// StatusCodes are the statuses worth another try. Empty but not nil means none.
	StatusCodes []int
	// Methods may be sent again. Empty but not nil means none.
	Methods []string
	// NoNetworkRetry stops retries after timeouts and connection failures.
	NoNetworkRetry bool

	// IgnoreRetryAfter uses the backoff even when a response names its own wait.
	IgnoreRetryAfter bool
	// MaxRetryAfter is the longest Retry-After worth waiting for. A response
	// that asks for more is returned to the caller.
	MaxRetryAfter time.Duration

	// TrustIdempotencyKey lets a request with an Idempotency-Key header be sent
	// again whatever its method. WordPress core ignores that header: unless a
	// plugin or gateway honors it, a retried POST can create a duplicate.
	TrustIdempotencyKey bool

	// Replayable reports whether a request may be sent again. It replaces
	// Methods and TrustIdempotencyKey.
	Replayable func(*http.Request) bool
	// Transient reports whether an outcome is worth another try. It replaces
	// StatusCodes and NoNetworkRetry, and sees successful responses too.
	Transient func(Attempt) bool
	// Strategy replaces every field above, MaxAttempts included.
	Strategy Strategy

	// Sleep replaces the timer. It must return when the context ends; its error
	// ends the call.
	Sleep func(context.Context, time.Duration) error
	// Now replaces the clock that Retry-After dates are read against. A
	// context's deadline always runs on the real one.
	Now func() time.Time
}

// Attempt is a finished try. Exactly one of Response and Err is set.
type Attempt struct {
	Request  *http.Request  // for reading only, and not its body
	Number   int            // 1 for the first try
	Response *http.Response // its body belongs to the caller
	Err      error
}

// Strategy takes over every decision outside the never-retried list.
type Strategy interface {
	// Next returns the wait before another try, or false to stop. It sees every
	// outcome, successes and POSTs included, and nothing but the context limits
	// the number of tries.
	Next(Attempt) (time.Duration, bool)
}

// StrategyFunc makes a function a [Strategy].
type StrategyFunc func(Attempt) (time.Duration, bool)

// Next calls f.
func (f StrategyFunc) Next(a Attempt) (time.Duration, bool) { return f(a) }

// Standard makes 3 tries of GET, HEAD, OPTIONS, PUT and DELETE on 429, 502, 503,
// 504, timeouts and connection failures. Waits start at 500 ms and double up to
// 20 s, with [HalfJitter]; Retry-After is obeyed up to 30 s.
func Standard() *Policy {
	return &Policy{
		MaxAttempts:   standardAttempts,
		BaseDelay:     standardBaseDelay,
		MaxDelay:      standardMaxDelay,
		Multiplier:    standardMultiplier,
		Jitter:        HalfJitter,
		StatusCodes:   slices.Clone(standardStatusCodes),
		Methods:       slices.Clone(standardMethods),
		MaxRetryAfter: standardMaxRetryAfter,
	}
}

// Broad makes 3 tries of every idempotent method, and of any request with an
// Idempotency-Key, on 408, 429, every 5xx, timeouts and connection failures.
// Waits start at 500 ms and grow by half up to 10 s, give or take 25%.
func Broad() *Policy {
	p := Standard()
	p.MaxDelay = 10 * time.Second
	p.Multiplier = 1.5
	p.Jitter = SpreadJitter(0.25)
	p.Methods = append(p.Methods, http.MethodTrace)
	p.TrustIdempotencyKey = true
	p.StatusCodes = []int{http.StatusRequestTimeout, http.StatusTooManyRequests}
	for code := 500; code <= 599; code++ {
		p.StatusCodes = append(p.StatusCodes, code)
	}
	return p
}

// None makes one try. On a request it overrides a client that retries.
func None() *Policy { return &Policy{MaxAttempts: 1} }

// Clone returns a copy that shares only its functions and Strategy with p.
// The clone of nil is nil.
func (p *Policy) Clone() *Policy {
	if p == nil {
		return nil
	}
	clone := *p
	clone.StatusCodes = slices.Clone(p.StatusCodes)
	clone.Methods = slices.Clone(p.Methods)
	return &clone
}

// Validate reports every nonsense value by its field's name. A nil Policy is valid.
func (p *Policy) Validate() error {
	if p == nil {
		return nil
	}
	var errs []error
	refuse := func(field string, value any, want string) {
		errs = append(errs, fmt.Errorf("retry: %s: got %v, want %s", field, value, want))
	}
	checkDuration := func(field string, d time.Duration) {
		if d < 0 && d != NoDelay {
			refuse(field, d, "a positive duration or retry.NoDelay")
		}
	}
	if p.MaxAttempts < 0 {
		refuse("MaxAttempts", p.MaxAttempts, "at least 1")
	}
	checkDuration("BaseDelay", p.BaseDelay)
	checkDuration("MaxDelay", p.MaxDelay)
	checkDuration("MaxRetryAfter", p.MaxRetryAfter)
	if p.Multiplier != 0 && !validMultiplier(p.Multiplier) {
		refuse("Multiplier", p.Multiplier, "a finite number of at least 1")
	}
	if _, _, ok := p.Jitter.bounds(); !ok {
		refuse("Jitter", p.Jitter, "NoJitter, HalfJitter, FullJitter or a spread from 0 to 1")
	}
	for _, code := range p.StatusCodes {
		if code < 100 || code > 999 {
			refuse("StatusCodes", code, "a status from 100 to 999")
		}
	}
	for _, method := range p.Methods {
		if method == "" || strings.ContainsFunc(method, notInMethod) {
			refuse("Methods", fmt.Sprintf("%q", method), "one HTTP method per entry")
		}
	}
	return errors.Join(errs...)
}

func validMultiplier(m float64) bool { return m >= 1 && !math.IsInf(m, 1) }

// notInMethod reports whether r is outside RFC 9110's token characters.
func notInMethod(r rune) bool {
	return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
}

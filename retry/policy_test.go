package retry_test

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/retry"
)

func TestPoliciesRetryTheirStatuses(t *testing.T) {
	standard := func(code int) bool { return slices.Contains([]int{429, 502, 503, 504}, code) }
	never := func(int) bool { return false }
	for name, tc := range map[string]struct {
		policy  *retry.Policy
		retried func(int) bool
	}{
		"Standard":     {retry.Standard(), standard},
		"zero":         {&retry.Policy{}, standard},
		"Broad":        {retry.Broad(), func(c int) bool { return c == 408 || c == 429 || c/100 == 5 }},
		"unknown code": {&retry.Policy{StatusCodes: []int{799}}, func(c int) bool { return c == 799 }},
		"empty list":   {(&retry.Policy{StatusCodes: []int{}}).Clone(), never},
		"None":         {retry.None(), never},
		"nil":          {nil, never},
	} {
		for code := 100; code <= 999; code++ {
			want := 1
			if tc.retried(code) {
				want = 3
			}
			expect.Equal(t, fmt.Sprint(name, ": tries on ", code), simulate(t, tc.policy, get(), outcome{status: code}).tries(), want)
		}
	}
}

func TestPoliciesRetryTheirMethods(t *testing.T) {
	for name, tc := range map[string]struct {
		policy *retry.Policy
		want   []string
	}{
		"Standard":   {retry.Standard(), []string{"GET", "HEAD", "OPTIONS", "PUT", "DELETE"}},
		"zero":       {&retry.Policy{}, []string{"GET", "HEAD", "OPTIONS", "PUT", "DELETE"}},
		"Broad":      {retry.Broad(), []string{"GET", "HEAD", "OPTIONS", "PUT", "DELETE", "TRACE"}},
		"listed":     {&retry.Policy{Methods: []string{"post", "PATCH"}}, []string{"POST", "PATCH"}},
		"empty list": {(&retry.Policy{Methods: []string{}}).Clone(), nil},
	} {
		for _, failure := range []outcome{{status: 503}, {err: io.EOF}} {
			var got []string
			for _, method := range []string{"GET", "HEAD", "OPTIONS", "PUT", "DELETE", "TRACE", "POST", "PATCH"} {
				if simulate(t, tc.policy, request(method), failure).tries() > 1 {
					got = append(got, method)
				}
			}
			expect.Equal(t, name, got, tc.want)
		}
	}
}

func TestIdempotencyKeyCountsOnlyWhenTrusted(t *testing.T) {
	trusting := &retry.Policy{TrustIdempotencyKey: true}
	for name, tc := range map[string]struct {
		policy *retry.Policy
		req    *http.Request
		tries  int
	}{
		"not trusted": {retry.Standard(), request("POST", "Idempotency-Key", "k"), 1},
		"trusted":     {trusting, request("POST", "Idempotency-Key", "k"), 3},
		"lower case":  {trusting, request("PATCH", "idempotency-key", "k"), 3},
		"Broad":       {retry.Broad(), request("POST", "Idempotency-Key", "k"), 3},
		"no key":      {trusting, request("POST"), 1},
		"blank key":   {trusting, request("POST", "Idempotency-Key", " "), 1},
	} {
		expect.Equal(t, name, simulate(t, tc.policy, tc.req, outcome{status: 503}).tries(), tc.tries)
	}
}

func TestNoNetworkRetryLeavesStatusesAlone(t *testing.T) {
	p := &retry.Policy{NoNetworkRetry: true}
	expect.Equal(t, "tries on an error", simulate(t, p, get(), outcome{err: io.EOF}).tries(), 1)
	expect.Equal(t, "tries on 503", simulate(t, p, get(), outcome{status: 503}).tries(), 3)
}

func TestPredicatesAreReplacedSeparately(t *testing.T) {
	posts := &retry.Policy{Replayable: func(r *http.Request) bool { return r.Method == http.MethodPost }}
	expect.Equal(t, "POST on 503", simulate(t, posts, request("POST"), outcome{status: 503}).tries(), 3)
	expect.Equal(t, "POST on 500", simulate(t, posts, request("POST"), outcome{status: 500}).tries(), 1)
	expect.Equal(t, "GET on 503", simulate(t, posts, get(), outcome{status: 503}).tries(), 1)

	conflicts := &retry.Policy{Transient: func(a retry.Attempt) bool { return a.Response.StatusCode == http.StatusConflict }}
	expect.Equal(t, "GET on 409", simulate(t, conflicts, get(), outcome{status: 409}).tries(), 3)
	expect.Equal(t, "GET on 503", simulate(t, conflicts, get(), outcome{status: 503}).tries(), 1)
	expect.Equal(t, "POST on 409", simulate(t, conflicts, request("POST"), outcome{status: 409}).tries(), 1)
}

func TestStrategyTakesOverEveryDecision(t *testing.T) {
	req := request("POST")
	var seen []string
	p := &retry.Policy{MaxAttempts: 1, MaxDelay: ms, Strategy: retry.StrategyFunc(func(a retry.Attempt) (time.Duration, bool) {
		seen = append(seen, fmt.Sprint(a.Number, a.Request == req, a.Response != nil, a.Err != nil))
		return time.Duration(a.Number-2) * time.Minute, a.Number < 5
	})}
	r := simulate(t, p, req, outcome{status: 400}, outcome{err: io.ErrShortWrite}, outcome{status: 429, retryAfter: "999"},
		outcome{status: 202}, outcome{status: 503})
	expect.Equal(t, "waits", r.waits, []time.Duration{0, 0, time.Minute, 2 * time.Minute})
	expect.Equal(t, "attempts", seen, []string{
		"1 true true false", "2 true false true", "3 true true false", "4 true true false", "5 true true false",
	})
}

func TestSafeAndIdempotentMethods(t *testing.T) {
	for method, want := range map[string][2]bool{
		"GET": {true, true}, "get": {true, true}, "": {true, true}, "HEAD": {true, true}, "OPTIONS": {true, true},
		"TRACE": {true, true}, "PUT": {false, true}, "DELETE": {false, true},
		"POST": {}, "PATCH": {}, "CONNECT": {}, "PURGE": {},
	} {
		expect.Equal(t, method, [2]bool{retry.IsSafe(method), retry.IsIdempotent(method)}, want)
	}
}

func TestValidateNamesEveryNonsenseField(t *testing.T) {
	p := &retry.Policy{
		MaxAttempts: -1, BaseDelay: -1, MaxDelay: -time.Second, MaxRetryAfter: -1, Multiplier: 0.5,
		Jitter: retry.SpreadJitter(1.5), StatusCodes: []int{42}, Methods: []string{"GET, PUT"},
	}
	mentions(t, p.Validate(), "MaxAttempts", "BaseDelay", "MaxDelay", "MaxRetryAfter", "Multiplier", "Jitter", "StatusCodes", "Methods")
	for _, n := range []float64{math.NaN(), math.Inf(1), -1} {
		mentions(t, (&retry.Policy{Multiplier: n, Jitter: retry.SpreadJitter(n)}).Validate(), "Multiplier", "Jitter")
	}

	r := simulate(t, p, get(), outcome{status: 200})
	mentions(t, r.err, "MaxAttempts")
	expect.Equal(t, "tries under an invalid policy", r.tries(), 0)
}

func TestClonesAndPresetsShareNothing(t *testing.T) {
	p := retry.Standard()
	clone := p.Clone()
	p.Methods[0], p.StatusCodes[0] = "POST", 200
	expect.Equal(t, "clone", clone, retry.Standard())
	expect.Equal(t, "tries", simulate(t, &retry.Policy{}, get(), outcome{status: 429}).tries(), 3)
	expect.Equal(t, "clone of nil", (*retry.Policy)(nil).Clone(), nil)
}

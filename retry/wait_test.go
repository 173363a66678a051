package retry_test

import (
	"context"
	"flag"
	"math"
	"math/big"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/retry"
)

// A fixed seed keeps the properties repeatable; -rapid.seed overrides it.
func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

var dateForms = []string{http.TimeFormat, "Monday, 02-Jan-06 15:04:05 GMT", time.ANSIC}

// sleeps returns the waits that p asks for when every try fails.
func sleeps(p *retry.Policy) (waits []time.Duration) {
	p = p.Clone()
	p.Sleep = func(_ context.Context, d time.Duration) error { waits = append(waits, d); return nil }
	play(p, retry.Call{Request: get()}, outcome{status: 503})
	return waits
}

func TestWaitsGrowUpToTheCap(t *testing.T) {
	broad := retry.Broad()
	broad.MaxAttempts, broad.Jitter = 4, retry.NoJitter
	for name, tc := range map[string]struct {
		policy *retry.Policy
		want   []time.Duration
	}{
		"Standard's": {&retry.Policy{MaxAttempts: 9, Jitter: retry.NoJitter},
			[]time.Duration{500 * ms, 1000 * ms, 2000 * ms, 4000 * ms, 8000 * ms, 16000 * ms, 20000 * ms, 20000 * ms}},
		"Broad's":       {broad, []time.Duration{500 * ms, 750 * ms, 1125 * ms}},
		"constant":      {&retry.Policy{BaseDelay: 7 * ms, Multiplier: 1, Jitter: retry.SpreadJitter(0)}, []time.Duration{7 * ms, 7 * ms}},
		"cap under all": {&retry.Policy{MaxDelay: ms, Jitter: retry.NoJitter}, []time.Duration{ms, ms}},
		"NoDelay":       {&retry.Policy{BaseDelay: retry.NoDelay, Multiplier: 1e300, MaxAttempts: 4}, []time.Duration{0, 0, 0}},
	} {
		expect.Equal(t, name, simulate(t, tc.policy, get(), outcome{status: 503}).waits, tc.want)
	}
}

func TestJitterFillsItsRangeAroundTheCappedWait(t *testing.T) {
	for name, tc := range map[string]struct {
		policy    *retry.Policy
		low, high time.Duration
	}{
		"Standard": {retry.Standard(), 10 * time.Second, 20 * time.Second},
		"zero":     {&retry.Policy{}, 10 * time.Second, 20 * time.Second},
		"full":     {&retry.Policy{Jitter: retry.FullJitter}, 0, 20 * time.Second},
		"Broad":    {retry.Broad(), 7500 * ms, 12500 * ms},
	} {
		tc.policy.MaxAttempts = 2000 // enough for the growth to overflow
		waits := sleeps(tc.policy)[10:]
		low, high, slack := slices.Min(waits), slices.Max(waits), (tc.high-tc.low)/20
		if low < tc.low || low > tc.low+slack || high > tc.high || high < tc.high-slack {
			t.Errorf("%s: waits span %v to %v, want %v to %v", name, low, high, tc.low, tc.high)
		}
	}
}

func TestHugeWaitsSaturate(t *testing.T) {
	p := &retry.Policy{MaxAttempts: 100, BaseDelay: math.MaxInt64, MaxDelay: math.MaxInt64, Jitter: retry.SpreadJitter(0.25)}
	if shortest := slices.Min(sleeps(p)); shortest < math.MaxInt64/2 {
		t.Errorf("a wait overflowed to %v", shortest)
	}
}

func TestRetryAfterIsUsedAsItIs(t *testing.T) {
	jittered := &retry.Policy{MaxDelay: ms, Jitter: retry.FullJitter}
	for value, want := range map[string][]time.Duration{
		"7":                                {7 * time.Second},
		" 007 ":                            {7 * time.Second},
		"0":                                {0},
		"30":                               {30 * time.Second},
		"Sat, 01 Jan 2000 00:00:25 GMT":    {25 * time.Second},
		"Saturday, 01-Jan-00 00:00:25 GMT": {25 * time.Second},
		"Sat Jan  1 00:00:25 2000":         {25 * time.Second},
		"Fri, 31 Dec 1999 23:59:59 GMT":    {0},
		"31":                               nil,
		"9999999999":                       nil,
		"99999999999999999999999":          nil,
		"Fri, 31 Dec 9999 23:59:59 GMT":    nil,
	} {
		r := simulate(t, jittered, get(), outcome{status: 502, retryAfter: value}, outcome{status: 200})
		expect.Equal(t, value, r.waits, want)
		if r.err != nil || r.resp != r.responses[len(want)] {
			t.Errorf("%s: got %v, %v, want the last response", value, r.resp, r.err)
		}
	}
}

func TestMalformedRetryAfterFallsBackToTheBackoff(t *testing.T) {
	for _, value := range []string{"soon", "-5", "+5", "1.5", "5s", "1e3", "5 5", "2000-01-01T00:00:25Z"} {
		r := simulate(t, &retry.Policy{Jitter: retry.NoJitter}, get(), outcome{status: 429, retryAfter: value})
		expect.Equal(t, value, r.waits, []time.Duration{500 * ms, time.Second})
	}
}

func TestRetryAfterSettings(t *testing.T) {
	wait := func(p *retry.Policy, status int, value string) []time.Duration {
		return simulate(t, p, get(), outcome{status: status, retryAfter: value}, outcome{status: 200}).waits
	}
	expect.Equal(t, "ignored", wait(&retry.Policy{IgnoreRetryAfter: true, Jitter: retry.NoJitter}, 429, "999"), []time.Duration{500 * ms})
	expect.Equal(t, "higher limit", wait(&retry.Policy{MaxRetryAfter: time.Hour}, 429, "60"), []time.Duration{time.Minute})
	expect.Equal(t, "no patience", wait(&retry.Policy{MaxRetryAfter: retry.NoDelay}, 429, "1"), nil)
	expect.Equal(t, "status not retried", wait(retry.Standard(), 403, "1"), nil)
	now := func() time.Time { return time.Date(2015, 10, 21, 7, 28, 0, 0, time.UTC) }
	expect.Equal(t, "own clock", wait(&retry.Policy{Now: now}, 503, "Wed, 21 Oct 2015 07:28:09 GMT"), []time.Duration{9 * time.Second})
}

var digits = regexp.MustCompile(`^[0-9]+$`)

// checkRetryAfter holds the parser against arithmetic that cannot overflow.
func checkRetryAfter(t rapid.TB, value string) {
	now := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	got, ok := retry.ParseRetryAfter(value, now)
	if got < 0 || !ok && got != 0 {
		t.Fatalf("%q gave %v, %v", value, got, ok)
	}
	clean := strings.TrimSpace(value)
	if !digits.MatchString(clean) {
		if ok && strings.Count(clean, ":") != 2 {
			t.Fatalf("%q is neither seconds nor a date, but gave %v", value, got)
		}
		return
	}
	nanos, _ := new(big.Int).SetString(clean+"000000000", 10)
	want := time.Duration(math.MaxInt64)
	if nanos.IsInt64() {
		want = time.Duration(nanos.Int64())
	}
	if !ok || got != want {
		t.Fatalf("%q gave %v, %v, want %v", value, got, ok, want)
	}
}

func TestRetryAfterNeverOverflowsOrInventsAWait(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		checkRetryAfter(t, rapid.StringMatching(` ?[0-9]{1,25} ?`).Draw(t, "seconds"))
		checkRetryAfter(t, rapid.StringMatching(`[-+0-9.e_ x]{0,6}`).Draw(t, "almost"))
		checkRetryAfter(t, rapid.String().Draw(t, "anything"))
	})
}

func TestRetryAfterDateFormsAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone := time.FixedZone("", rapid.IntRange(-12, 14).Draw(t, "zone")*3600)
		now := time.Unix(rapid.Int64Range(1e9, 2e9).Draw(t, "now"), 0).In(zone)
		ahead := time.Duration(rapid.Int64Range(-1e8, 1e8).Draw(t, "ahead")) * time.Second
		for _, form := range dateForms {
			value := now.Add(ahead).UTC().Format(form)
			if got, ok := retry.ParseRetryAfter(value, now); !ok || got != max(ahead, 0) {
				t.Fatalf("%q at %v gave %v, %v", value, now, got, ok)
			}
		}
	})
}

func FuzzRetryAfter(f *testing.F) {
	for _, seed := range []string{"", "0", "120", "-1", "9223372036", "9223372037", "18446744073709551616"} {
		f.Add(seed)
	}
	for _, form := range dateForms {
		f.Add(time.Date(2021, 3, 4, 5, 6, 7, 0, time.UTC).Format(form))
	}
	f.Fuzz(func(t *testing.T, value string) { checkRetryAfter(t, value) })
}

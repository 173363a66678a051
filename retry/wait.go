package retry

import (
	"cmp"
	"math"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const longestWait time.Duration = math.MaxInt64

// Jitter is the range, relative to the backoff, from which a wait is drawn.
// The zero value is that of [Standard].
type Jitter string

// The fixed kinds of [Jitter]. See also [SpreadJitter].
const (
	NoJitter   Jitter = "none" // exactly the backoff
	HalfJitter Jitter = "half" // 50 to 100% of it
	FullJitter Jitter = "full" // 0 to 100% of it
)

// SpreadJitter varies the backoff by up to fraction, from 0 to 1, either way:
// 0.25 waits 75 to 125% of it.
func SpreadJitter(fraction float64) Jitter {
	if fraction == 0 {
		return NoJitter
	}
	return Jitter(strconv.FormatFloat(fraction, 'g', -1, 64))
}

func (j Jitter) bounds() (low, high float64, ok bool) {
	switch j {
	case NoJitter:
		return 1, 1, true
	case "", HalfJitter:
		return 0.5, 1, true
	case FullJitter:
		return 0, 1, true
	}
	spread, err := strconv.ParseFloat(string(j), 64)
	return 1 - spread, 1 + spread, err == nil && spread >= 0 && spread <= 1
}

// backoff is the wait after the given try.
func (p *Policy) backoff(attempt int) time.Duration {
	base := durationOr(p.BaseDelay, standardBaseDelay)
	if base == 0 {
		return 0 // and not 0 × ∞ once the growth overflows
	}
	growth := math.Pow(cmp.Or(p.Multiplier, standardMultiplier), float64(attempt-1))
	wait := min(float64(base)*growth, float64(durationOr(p.MaxDelay, standardMaxDelay)))
	low, high, _ := p.Jitter.bounds()
	wait *= low + (high-low)*rand.Float64()
	if wait >= float64(longestWait) {
		return longestWait
	}
	return time.Duration(wait)
}

// durationOr resolves a Policy's duration field.
func durationOr(field, standard time.Duration) time.Duration {
	return max(cmp.Or(field, standard), 0)
}

func (p *Policy) retryAfter(resp *http.Response) (time.Duration, bool) {
	if resp == nil || p.IgnoreRetryAfter {
		return 0, false
	}
	now := time.Now
	if p.Now != nil {
		now = p.Now
	}
	return ParseRetryAfter(resp.Header.Get("Retry-After"), now())
}

// ParseRetryAfter reads a Retry-After value, in seconds or any of HTTP's three
// date forms, and reports whether it is well formed. A past date gives 0, and a
// wait too long for a Duration gives the longest one.
func ParseRetryAfter(value string, now time.Time) (time.Duration, bool) {
	value = strings.TrimSpace(value)
	if value == "" {
		return 0, false
	}
	if strings.Trim(value, "0123456789") == "" {
		seconds, err := strconv.ParseInt(value, 10, 64)
		if err != nil || seconds > int64(longestWait/time.Second) {
			return longestWait, true
		}
		return time.Duration(seconds) * time.Second, true
	}
	date, err := http.ParseTime(value)
	if err != nil {
		return 0, false
	}
	return max(date.Sub(now), 0), true
}

package retry

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
)

const idempotencyKey = "Idempotency-Key"

// IsSafe reports whether RFC 9110 defines method as read-only: GET, HEAD,
// OPTIONS or TRACE, in any case. As in net/http, "" means GET.
func IsSafe(method string) bool {
	switch strings.ToUpper(method) {
	case "", http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace:
		return true
	}
	return false
}

// IsIdempotent reports whether RFC 9110 lets method be repeated with the effect
// of sending it once: the safe methods, PUT and DELETE.
func IsIdempotent(method string) bool {
	return IsSafe(method) || strings.EqualFold(method, http.MethodPut) || strings.EqualFold(method, http.MethodDelete)
}

// next is the policy's verdict on a finished try: the wait before another, or false.
func (p *Policy) next(a Attempt) (time.Duration, bool) {
	if p == nil || a.Request.Context().Err() != nil || isMultipart(a.Request) || classify(a.Err) == permanent {
		return 0, false
	}
	if p.Strategy != nil {
		wait, again := p.Strategy.Next(a)
		return max(wait, 0), again
	}
	if a.Number >= p.attempts() || !p.transient(a) || !p.replayable(a.Request) {
		return 0, false
	}
	if wait, ok := p.retryAfter(a.Response); ok {
		return wait, wait <= durationOr(p.MaxRetryAfter, standardMaxRetryAfter)
	}
	return p.backoff(a.Number), true
}

// mayRetry reports whether any outcome at all could lead to a second try of req.
func (p *Policy) mayRetry(req *http.Request) bool {
	if p == nil || isMultipart(req) {
		return false
	}
	return p.Strategy != nil || p.attempts() > 1 && p.replayable(req)
}

func (p *Policy) attempts() int { return cmp.Or(p.MaxAttempts, standardAttempts) }

func (p *Policy) transient(a Attempt) bool {
	switch {
	case p.Transient != nil:
		return p.Transient(a)
	case a.Response == nil:
		return !p.NoNetworkRetry && IsNetworkFailure(a.Err)
	case p.StatusCodes == nil:
		return slices.Contains(standardStatusCodes, a.Response.StatusCode)
	default:
		return slices.Contains(p.StatusCodes, a.Response.StatusCode)
	}
}

func (p *Policy) replayable(req *http.Request) bool {
	if p.Replayable != nil {
		return p.Replayable(req)
	}
	methods := p.Methods
	if methods == nil {
		methods = standardMethods
	}
	method := cmp.Or(req.Method, http.MethodGet)
	if slices.ContainsFunc(methods, func(m string) bool { return strings.EqualFold(m, method) }) {
		return true
	}
	return p.TrustIdempotencyKey && headerValue(req.Header, idempotencyKey) != ""
}

func isMultipart(req *http.Request) bool {
	const prefix = "multipart/"
	contentType := headerValue(req.Header, "Content-Type")
	return len(contentType) >= len(prefix) && strings.EqualFold(contentType[:len(prefix)], prefix)
}

// headerValue is Header.Get for maps whose keys may not be canonical, as those
// of a literal or of a write on its way out are not.
func headerValue(h http.Header, name string) string {
	for key, values := range h {
		if len(values) > 0 && strings.EqualFold(key, name) {
			return strings.TrimSpace(values[0])
		}
	}
	return ""
}

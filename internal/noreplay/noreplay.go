// Package noreplay sends a write so that it reaches the application at most once. It keeps net/http from
// replaying one that may have run, and itself resends one that the server provably turned away.
package noreplay

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	maxResends = 6
	// firstPause comes before the second resend, and doubles. The first follows at once.
	firstPause = 100 * time.Millisecond
)

// Sender sends writes.
type Sender struct {
	// Do hands a request to net/http.
	Do func(*http.Request) (*http.Response, error)
	// Trusted says that Do itself replays only what the server turned away.
	Trusted bool
	// Rewind, unless nil, gives the body anew, for a request that has no GetBody because nothing else may repeat it.
	Rewind func() (io.ReadCloser, error)
}

// Send sends req, which it does not change. With an error, mayHaveRun is false only if the server cannot have acted.
func (s Sender) Send(req *http.Request) (resp *http.Response, mayHaveRun bool, err error) {
	if outer, nested := req.Context().Value(deliveryKey{}).(*delivery); nested {
		outer.allowAnother()
		resp, err = s.Do(withHiddenKeys(req))
		return resp, true, err
	}
	if req.GetBody != nil {
		s.Rewind = req.GetBody
	}
	content, hasBody := req.Body, req.Body != nil && req.Body != http.NoBody
	for resends := 0; ; {
		resp, verdict, err := s.deliver(req, content)
		if err == nil || verdict == doubtful || verdict == unsent || hasBody && s.Rewind == nil || resends == maxResends {
			return resp, verdict == doubtful, err
		}
		if verdict == turnedAway {
			pause(req.Context(), resends)
			resends++
		}
		if req.Context().Err() != nil {
			return nil, false, context.Cause(req.Context())
		}
		if hasBody {
			var spent error
			if content, spent = s.Rewind(); spent != nil {
				return nil, false, errors.Join(err, spent)
			}
		}
	}
}

func pause(ctx context.Context, resends int) {
	if resends > 0 {
		select {
		case <-time.After(firstPause << (resends - 1)):
		case <-ctx.Done():
		}
	}
}

// deliver makes one call of Do.
func (s Sender) deliver(req *http.Request, content io.ReadCloser) (*http.Response, verdict, error) {
	d, ctx := newDelivery(req, s.Trusted)
	out := withHiddenKeys(req.WithContext(ctx))
	switch {
	case content == nil || content == http.NoBody:
	case s.Rewind == nil:
		d.oneShot = true
	default:
		// Without GetBody, net/http returns the reason for which it would have replayed the request.
		out.Body, out.GetBody = &body{content: content, delivery: d, rewind: s.Rewind, repeatable: req.GetBody != nil}, nil
	}
	resp, err := s.Do(out)
	if err != nil {
		verdict, err := d.judge(ctx, err)
		d.cancel(nil)
		return nil, verdict, err
	}
	if resp == nil || resp.Body == nil || resp.Body == http.NoBody || resp.StatusCode == http.StatusSwitchingProtocols {
		d.cancel(nil)
	} else {
		resp.Body = &releasing{resp.Body, d}
	}
	return resp, doubtful, nil
}

// withHiddenKeys moves idempotency keys to lower-case names. net/http resends a
// request that has one under the canonical name; to the server the two are the same.
func withHiddenKeys(req *http.Request) *http.Request {
	for _, name := range [...]string{"Idempotency-Key", "X-Idempotency-Key"} {
		if values, ok := req.Header[name]; ok {
			req = req.Clone(req.Context())
			delete(req.Header, name)
			lower := strings.ToLower(name)
			req.Header[lower] = append(req.Header[lower], values...)
		}
	}
	return req
}

package retry

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"

	"github.com/wordpress/wordpress/internal/noreplay"
)

// readAheadLimit is how much of a reply a Transport holds to see it arrive whole.
const readAheadLimit = 1 << 20

// Transport is an [http.RoundTripper] that retries under a [Policy]. It is safe
// for concurrent use.
//
// Under a WordPress client that has a policy, [Policy.Do] or another Transport it
// makes a single try: the outermost policy decides. Under a client without one it
// retries, and the client sees and counts only the last try.
//
// A write that the server provably turned away is resent within the same try,
// whatever the policy, and net/http is kept from replaying any other.
//
// A request body is sent again only through [http.Request.GetBody], and never
// when it is multipart. To retry a reply that is cut short, a Transport reads up
// to 1 MiB of it before returning, if the request may be retried and the reply
// declares a length within that or is JSON of unknown length.
type Transport struct {
	base   http.RoundTripper
	policy *Policy
}

// NewTransport returns a Transport that sends through base, or through
// [http.DefaultTransport] if that is nil, under a copy of policy. A nil policy
// makes one try; an invalid one fails every request with Validate's error.
func NewTransport(base http.RoundTripper, policy *Policy) *Transport {
	return &Transport{base: base, policy: policy.Clone()}
}

// RoundTrip sends req, which it does not change, and returns the last try's result.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	policy := t.policy
	getBody := noreplay.GetBody(req)
	streamed := hasBody(req) && getBody == nil
	if err := policy.Validate(); err != nil {
		if req.Body != nil {
			_ = req.Body.Close()
		}
		return nil, err
	}
	if streamed || isRetried(req.Context()) || !policy.mayRetry(req) {
		policy = nil
	}

	bodySpent := false
	return policy.Do(Call{Request: req, Try: func(ctx context.Context) (*http.Response, error) {
		out := req.WithContext(ctx)
		out.Header = req.Header.Clone() // a RoundTripper below may add to it on every try
		if bodySpent {
			var err error
			if out.Body, err = getBody(); err != nil {
				return nil, fmt.Errorf("retry: reopening the request body: %w", err)
			}
		}
		bodySpent = hasBody(req)

		resp, err := t.try(out)
		if err != nil || policy == nil || !worthReadingAhead(resp) {
			return resp, err
		}
		return readAhead(resp)
	}})
}

func (t *Transport) try(req *http.Request) (*http.Response, error) {
	if IsSafe(req.Method) {
		return t.next().RoundTrip(req)
	}
	resp, _, err := noreplay.Sender{Do: t.next().RoundTrip}.Send(req)
	return resp, err
}

// CloseIdleConnections passes [http.Client.CloseIdleConnections] on to the base.
func (t *Transport) CloseIdleConnections() {
	if base, ok := t.next().(interface{ CloseIdleConnections() }); ok {
		base.CloseIdleConnections()
	}
}

func (t *Transport) next() http.RoundTripper {
	if t.base == nil {
		return http.DefaultTransport
	}
	return t.base
}

func hasBody(req *http.Request) bool { return req.Body != nil && req.Body != http.NoBody }

// worthReadingAhead tells a document, which is of no use until it ends, from a
// download or event stream, which its reader wants as it comes.
func worthReadingAhead(resp *http.Response) bool {
	if resp == nil || resp.Body == nil || resp.Body == http.NoBody || resp.StatusCode == http.StatusSwitchingProtocols {
		return false
	}
	if resp.ContentLength >= 0 {
		return resp.ContentLength > 0 && resp.ContentLength <= readAheadLimit
	}
	mediaType, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	return mediaType == "application/json" || strings.HasSuffix(mediaType, "+json")
}

// readAhead turns a body that is cut short into the try's error. A refusal stays
// a response, so that its status and Retry-After still decide.
func readAhead(resp *http.Response) (*http.Response, error) {
	body := resp.Body
	head, err := io.ReadAll(io.LimitReader(body, readAheadLimit+1))
	if err != nil && resp.StatusCode < http.StatusBadRequest {
		_ = body.Close()
		return nil, err
	}
	var tail io.Reader = body
	if err != nil {
		tail = failingReader{err}
	}
	resp.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(head), tail), body}
	return resp, nil
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

package auth

import (
	"bytes"
	"context"
	"encoding/base64"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// Stages returns the two parts of signing in, for the client's own chain. attach goes above the cache: it sends
// the grant of each request's credentials, and replays the request once if the reply shows that the grant
// was stale. confirm goes below dedup, and checks whom the site took the caller for.
//
// transport is the user's own, or nil. vouched reports that a cache's Partition stands for any credentials that it adds.
func Stages(site rest.Site, transport http.RoundTripper, vouched bool) (attach, confirm pipeline.Stage) {
	var above, below pipeline.Stage
	if _, plain := transport.(*http.Transport); !plain && transport != nil {
		watch := &transportWatch{vouched: vouched}
		above, below = watch.above, watch.below
	}
	attach = func(next pipeline.Handler) pipeline.Handler {
		return (&stage{site: site, next: pipeline.Chain(next, above)}).handle
	}
	confirm = func(next pipeline.Handler) pipeline.Handler {
		return (&confirmer{next: pipeline.Chain(next, below)}).handle
	}
	return attach, confirm
}

type stage struct {
	site rest.Site
	next pipeline.Handler
}

func (s *stage) handle(ctx context.Context, call pipeline.Call) (pipeline.Reply, error) {
	req := call.Request
	if req.Auth == nil {
		got, err := s.next(ctx, call)
		if proof := req.Header["Authorization"]; err == nil && proof != nil && got.Err() != nil {
			got.Body = withoutEchoes(got.Body, http.Header{"Authorization": proof})
		}
		return got, err
	}
	call.Secret = true
	got, verdict, err := s.sendGranted(ctx, call)
	if err != nil || verdict != rest.GrantStale {
		return got, err
	}
	if spent := pipeline.IsOneShot(req) || req.Output != nil && reply.IsSuccess(got.StatusCode); spent {
		return got, nil
	}
	got, _, err = s.sendGranted(ctx, call)
	return got, err
}

func (s *stage) sendGranted(ctx context.Context, call pipeline.Call) (got pipeline.Reply, verdict rest.GrantVerdict, err error) {
	req := call.Request
	grant, err := req.Auth.Grant(ctx, s.site)
	if err != nil {
		return got, verdict, err
	}
	call.Proof, call.SignsIn = grant.Header, signsIn(req.Auth)
	granted := req // the stage above has just made it, so only a replay needs it as it was
	if grant.Check != nil {
		granted = new(*req)
		granted.Header = maps.Clone(req.Header)
	}
	granted.Auth = nil
	for name, values := range grant.Header {
		if err := pipeline.CheckHeader(name, values...); err != nil {
			return got, verdict, err
		}
		granted.Header[http.CanonicalHeaderKey(name)] = slices.Clip(values)
	}
	if got, err = s.next(ctx, call.With(granted)); err != nil {
		return got, verdict, err
	}
	if grant.Check != nil {
		verdict = grant.Check(req, got.Response)
	}
	if got.Err() != nil {
		got.Body = withoutEchoes(got.Body, grant.Header)
	}
	return got, verdict, nil
}

// withoutEchoes blanks the proof where a refusal quotes it, since refusals end up in errors and logs.
func withoutEchoes(body []byte, proof http.Header) []byte {
	const shortestSecret = 8 // shorter text is a scheme's name, or could be an innocent word
	for _, values := range proof {
		secrets := strings.FieldsFunc(strings.Join(values, " "), func(r rune) bool { return r == ' ' || r == ';' })
		if len(secrets) == 2 && secrets[0] == "Basic" {
			pair, _ := base64.StdEncoding.DecodeString(secrets[1]) // what is not base64 holds no password
			_, password, _ := strings.Cut(string(pair), ":")
			secrets = append(secrets, password)
		}
		for _, secret := range secrets {
			for _, spelling := range [...]string{secret, strings.ReplaceAll(secret, "/", `\/`)} {
				if len(secret) >= shortestSecret && bytes.Contains(body, []byte(spelling)) {
					body = bytes.ReplaceAll(body, []byte(spelling), []byte("redacted"))
				}
			}
		}
	}
	return body
}

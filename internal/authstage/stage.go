// Package authstage attaches credentials to requests, and replays a request whose grant was stale.
package authstage

import (
	"bytes"
	"context"
	"encoding/base64"
	"maps"
	"net/http"
	"strings"

	"github.com/wordpress/wordpress/internal/call"
	"github.com/wordpress/wordpress/internal/prepare"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// Wrap sends the grant of each request's Auth, and replays the request once if the reply shows that the grant was stale.
func Wrap(site rest.Site, next rest.Doer) rest.Doer { return &stage{site: site, next: next} }

type stage struct {
	site rest.Site
	next rest.Doer
}

func (s *stage) Do(ctx context.Context, req *rest.Request) (*rest.Response, error) {
	if req.Auth == nil {
		resp, err := s.next.Do(ctx, req)
		if proof := req.Header["Authorization"]; err == nil && proof != nil && resp.Err() != nil {
			resp.Body = withoutEchoes(resp.Body, http.Header{"Authorization": proof})
		}
		return resp, err
	}
	call.From(ctx).Secret = true
	resp, verdict, err := s.sendGranted(ctx, req)
	if err != nil || verdict != rest.GrantStale {
		return resp, err
	}
	if spent := call.IsOneShot(req) || req.Output != nil && reply.IsSuccess(resp.StatusCode); spent {
		return resp, nil
	}
	resp, _, err = s.sendGranted(ctx, req)
	return resp, err
}

func (s *stage) sendGranted(ctx context.Context, req *rest.Request) (*rest.Response, rest.GrantVerdict, error) {
	grant, err := req.Auth.Grant(ctx, s.site)
	if err != nil {
		return nil, rest.GrantAccepted, err
	}
	granted := req
	if grant.Check != nil || call.From(ctx).Prepared != req { // a replay needs the request as it was
		granted = new(*req)
		granted.Header = make(http.Header, len(req.Header)+len(grant.Header))
		maps.Copy(granted.Header, req.Header)
	}
	granted.Auth = nil
	for name, values := range grant.Header {
		if err := prepare.CheckHeader(name, values...); err != nil {
			return nil, rest.GrantAccepted, err
		}
		granted.Header[http.CanonicalHeaderKey(name)] = values[:len(values):len(values)]
	}
	resp, err := s.next.Do(ctx, granted)
	if err != nil {
		return nil, rest.GrantAccepted, err
	}
	verdict := rest.GrantAccepted
	if grant.Check != nil {
		verdict = grant.Check(req, resp)
	}
	if resp.Err() != nil {
		resp.Body = withoutEchoes(resp.Body, grant.Header)
	}
	return resp, verdict, nil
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

package auth

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

const (
	// confirmFor is how long the site's word stands in for the sign that a host has removed.
	confirmFor = time.Minute
	// askAgainAfter is how much longer that word stands after the site failed to repeat it.
	askAgainAfter = 5 * time.Second
	// maxStandings bounds the memory of a client that calls as many users.
	maxStandings = 1024
)

// A confirmer notices credentials that the site ignored. WordPress serves a wrong, revoked or stripped
// password as a visitor, with status 200. It marks a user's reply, so only one without the mark costs a question.
type confirmer struct {
	next    pipeline.Handler
	sawUser atomic.Bool

	mu        sync.Mutex
	standings map[[sha256.Size]byte]*standing
}

// standing is what the site last said of some credentials in one part of its API.
type standing struct {
	asking   chan struct{} // a lock that can be waited for under a context
	ignored  bool
	accepted bool  // the latest answer was not "a visitor"
	failure  error // why the latest question got no answer
	answered time.Time
	holdsFor time.Duration
}

func (s *standing) record(ignored bool, failure error) {
	s.ignored, s.failure, s.answered = ignored, failure, time.Now()
	if failure == nil {
		s.accepted = !ignored
	}
	switch {
	case !s.accepted:
		s.holdsFor = 0 // a call fails only on fresh evidence
	case failure != nil:
		s.holdsFor = askAgainAfter
	default:
		s.holdsFor = confirmFor
	}
}

// handle answers with a 401 in place of a visitor's reply, so that the stages above cache nothing and log in again.
func (c *confirmer) handle(ctx context.Context, call pipeline.Call) (pipeline.Reply, error) {
	began := time.Now()
	got, err := c.next(ctx, call)
	if err != nil || call.Proof == nil && call.Request.Header["Authorization"] == nil {
		return got, err
	} else if reply.IsLoggedIn(got.Header) {
		c.sawUser.Store(true)
		return got, nil
	}
	// A token that has never named a user may be a plugin's own key, which its public routes overlook.
	area := areaOf(call.Request, got.Response)
	if area == "" || carriesShopKey(call.Proof) || strings.HasPrefix(area, "/") && !call.SignsIn && !c.sawUser.Load() {
		return got, nil
	}
	known := c.standingOf(call, area)
	select {
	case known.asking <- struct{}{}:
		defer func() { <-known.asking }()
	case <-ctx.Done():
		return pipeline.Reply{}, ctx.Err()
	}
	if known.answered.Before(began) && time.Since(known.answered) >= known.holdsFor {
		ignored, err := c.isIgnored(ctx, call, got.Response, area)
		if ctx.Err() != nil {
			return pipeline.Reply{}, ctx.Err()
		}
		known.record(ignored, err)
	}
	switch {
	case known.failure != nil && !known.accepted && !call.Request.IsWrite() && !showsStale(got.Response):
		return pipeline.Reply{}, fmt.Errorf("the reply may be a visitor's, and asking the site whom it took the caller for failed: %w", known.failure)
	case !known.ignored:
		return got, nil
	case call.Request.Output != nil:
		return pipeline.Reply{}, fmt.Errorf("%w: the site ignored the credentials, so what was written is a visitor's reply", rest.ErrUnauthorized)
	}
	return pipeline.Reply{Response: &rest.Response{
		StatusCode: http.StatusUnauthorized, Header: http.Header{"Content-Type": {"application/json"}}, URL: got.URL,
		Body: []byte(`{"code":"rest_not_logged_in","message":"The site ignored the credentials and answered as to a visitor.","data":{"status":401}}`),
	}}, nil
}

const (
	areaCore    = "core"
	areaGraphQL = "graphql"
)

// areaOf names the part of the API that answered, since a plugin's credentials may hold in its own part only.
// It is empty where a visitor's reply could not mislead, or cannot be taken back.
func areaOf(req *rest.Request, resp *rest.Response) string {
	status := resp.StatusCode
	switch {
	case status == http.StatusUnauthorized, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError, pipeline.IsOneShot(req):
		return ""
	case resp.Header.Get("X-Graphql-Url") != "":
		if req.IsWrite() && !deniesAll(resp) {
			return ""
		}
		return areaGraphQL
	case req.IsWrite(), req.URL != "" && !isRESTAddress(req.URL):
		return ""
	case status != http.StatusNotModified && !pipeline.Classify(resp, reply.Glance).FromAPI() && !reply.Labelled(resp.Header, "json"):
		return ""
	}
	switch vendor, _, _ := strings.Cut(strings.ToLower(strings.TrimPrefix(req.Route, "/")), "/"); {
	case req.URL != "":
		return "url"
	case vendor == "", vendor == "wp", vendor == "oembed", vendor == "batch", vendor == "wp-abilities":
		return areaCore
	default:
		return "/" + vendor
	}
}

// isRESTAddress recognises the links that replies hold.
func isRESTAddress(address string) bool {
	return strings.Contains(address, "/wp-json/") || strings.Contains(address, "rest_route=")
}

// deniesAll reports a GraphQL reply in which no mutation ran or crashed.
func deniesAll(resp *rest.Response) bool {
	results := graphQLResults(resp)
	return results != nil && !slices.ContainsFunc(results, func(r graphQLResult) bool {
		return r.resolvedAField() || slices.ContainsFunc(r.Errors, func(e graphQLError) bool { return e.Message == maskedError || len(e.Path) > 1 })
	})
}

func (c *confirmer) standingOf(call pipeline.Call, area string) *standing {
	proof := call.Proof
	if proof == nil {
		proof = http.Header{"Authorization": call.Request.Header["Authorization"]}
	}
	key := sha256.Sum256(pipeline.AppendIdentity(nil, &rest.Request{Route: area, Header: proof}))
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.standings[key] == nil {
		if c.standings == nil || len(c.standings) >= maxStandings {
			c.standings = map[[sha256.Size]byte]*standing{}
		}
		c.standings[key] = &standing{asking: make(chan struct{}, 1)}
	}
	return c.standings[key]
}

// isIgnored reports evidence that the credentials counted for nothing in got. An error means that the site failed to say.
func (c *confirmer) isIgnored(ctx context.Context, call pipeline.Call, got *rest.Response, area string) (bool, error) {
	call.Tally, call.Waiter = new(pipeline.Tally), nil
	isVisitor := c.isRESTVisitor
	if area == areaGraphQL {
		isVisitor = c.isGraphQLVisitor
	}
	visitor, err := isVisitor(ctx, call)
	usersOnly := area == areaCore || area == areaGraphQL
	if !visitor || usersOnly && call.SignsIn {
		return visitor, err
	}
	// A token can open a gateway or a plugin's route without naming a user. Then the reply differs without it.
	bare := call.Request.Clone()
	bare.Header.Del("Authorization")
	for name := range call.Proof {
		bare.Header.Del(name)
	}
	if bare.IsWrite() { // only to see whether a gateway turns it away
		bare = question(bare, viewerQuery(bare))
	}
	bare.Output, bare.OnProgress, bare.NoCache = nil, nil, true
	call.Bare = call.Proof == nil // beside other credentials, that header is the web server's
	control, err := c.ask(ctx, call, bare)
	return err == nil && control.StatusCode == got.StatusCode && (usersOnly || bytes.Equal(control.Body, got.Body)), err
}

// isRESTVisitor also asks for the settings, because security plugins hide or break the users. A user without the right gets 403 there.
func (c *confirmer) isRESTVisitor(ctx context.Context, call pipeline.Call) (visitor bool, failure error) {
	for _, probe := range [...]struct{ route, code string }{{"/wp/v2/users/me", "rest_not_logged_in"}, {"/wp/v2/settings", "rest_forbidden"}} {
		resp, err := c.ask(ctx, call, question(call.Request, &rest.Request{Route: probe.route, Query: url.Values{"_fields": {"id"}}}))
		if err != nil {
			failure = err
			continue
		}
		refusal, refused := errors.AsType[*rest.Error](resp.Err())
		if !refused || reply.IsLoggedIn(resp.Header) {
			return false, nil
		} else if refusal.Code == probe.code {
			return refusal.StatusCode == http.StatusUnauthorized, nil
		}
	}
	return false, failure
}

func (c *confirmer) isGraphQLVisitor(ctx context.Context, call pipeline.Call) (bool, error) {
	resp, err := c.ask(ctx, call, question(call.Request, viewerQuery(call.Request)))
	var result struct {
		Data   map[string]json.RawMessage
		Errors json.RawMessage
	}
	return err == nil && peek(resp, &result) && result.Errors == nil && string(result.Data["viewer"]) == "null", err
}

func viewerQuery(to *rest.Request) *rest.Request {
	return &rest.Request{Method: http.MethodPost, URL: to.URL, Route: to.Route, ReadOnly: true, Body: rest.Bytes{Data: []byte(`{"query":"{viewer{id}}"}`)}}
}

// question gives req the headers and the retry policy of the caller's request.
func question(callers, req *rest.Request) *rest.Request {
	req.Method, req.RetryPolicy, req.Header = cmp.Or(req.Method, http.MethodGet), callers.RetryPolicy, callers.Header.Clone()
	for _, name := range [...]string{"If-None-Match", "If-Modified-Since", "Range", "Content-Type", "Idempotency-Key", "X-Http-Method-Override"} {
		delete(req.Header, name)
	}
	if req.Header.Set("Accept", "application/json"); req.Body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	return req
}

func (c *confirmer) ask(ctx context.Context, call pipeline.Call, req *rest.Request) (*rest.Response, error) {
	got, err := c.next(ctx, call.With(req))
	if err == nil && (got.StatusCode >= http.StatusInternalServerError || got.StatusCode == http.StatusTooManyRequests) {
		err = got.Err()
	}
	return got.Response, err
}

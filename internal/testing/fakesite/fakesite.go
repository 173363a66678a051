// Package fakesite is a scripted transport for testing the client's own logic, also under testing/synctest.
package fakesite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/rest"
)

// URL is the site's address, and API its usual root.
const (
	URL = "https://example.test"
	API = URL + "/wp-json"
)

// Request is a request as it arrived.
type Request struct {
	*http.Request
	Number int // 1 for the first
	Body   string
	At     time.Time
	// Unique is the parameter that takes a request past page caches, or "". URL is without it.
	Unique string
}

var uniquePart = regexp.MustCompile(`[?&]` + phpform.UniqueParam + `=[0-9a-f]{24}`)

// Plain drops the parameter that takes a request past page caches.
func Plain(address string) string { return uniquePart.ReplaceAllString(address, "") }

// LoggedIn is the Cache-Control of WordPress's reply to a user.
const LoggedIn = "no-cache, must-revalidate, max-age=0, no-store, private"

// Line is the method and the URL, shortened by [API] or [URL].
func (r Request) Line() string {
	address := r.URL.String()
	if route, found := strings.CutPrefix(address, API); found {
		return r.Method + " api:" + route
	}
	return r.Method + " " + strings.TrimPrefix(address, URL)
}

// Reply is what the site does with a request. The zero value is 200 and {}.
type Reply struct {
	Status int
	Header map[string]string
	Body   string
	Stream io.Reader // replaces Body
	Delay  time.Duration
	Err    error
	// Unmarked leaves out the header by which a reply to an Authorization header shows a logged-in user.
	Unmarked bool
}

// Page is an HTML page.
func Page(status int) Reply {
	return Reply{Status: status, Header: map[string]string{"Content-Type": "text/html"}, Body: "<!DOCTYPE html><html><body>A page</body></html>"}
}

// Refusal is a WordPress error.
func Refusal(status int, code string) Reply {
	return Reply{Status: status, Body: fmt.Sprintf(`{"code":%q,"message":"No.","data":{"status":%d}}`, code, status)}
}

// Redirect points to location.
func Redirect(status int, location string) Reply {
	return Reply{Status: status, Header: map[string]string{"Location": location}, Stream: http.NoBody}
}

// Site answers requests and remembers them.
type Site struct {
	answer func(Request) Reply

	mu             sync.Mutex
	requests       []Request
	inFlight, peak int
}

// New returns a site that calls answer, concurrently, for each request.
func New(answer func(Request) Reply) *Site { return &Site{answer: answer} }

// Script returns a site that gives replies in turn and repeats the last.
func Script(replies ...Reply) *Site {
	return New(func(r Request) Reply { return replies[min(r.Number, len(replies))-1] })
}

// Bootstrap begins a client for the site.
func (s *Site) Bootstrap() *wordpress.Bootstrapper {
	return wordpress.Bootstrap(URL).WithHTTPClient(&http.Client{Transport: s})
}

// RoundTrip answers for any host.
func (s *Site) RoundTrip(req *http.Request) (*http.Response, error) {
	var body []byte
	if req.Body != nil {
		defer req.Body.Close()
		var err error
		if body, err = io.ReadAll(req.Body); err != nil {
			return nil, err
		}
	}
	plain := req.Clone(req.Context())
	plain.URL.RawQuery = strings.TrimLeft(Plain("?"+req.URL.RawQuery), "?&")
	s.mu.Lock()
	arrived := Request{Request: plain, Unique: req.URL.Query().Get(phpform.UniqueParam), Number: len(s.requests) + 1, Body: string(body), At: time.Now()}
	s.requests = append(s.requests, arrived)
	s.inFlight++
	s.peak = max(s.peak, s.inFlight)
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.inFlight--
	}()

	reply := s.answer(arrived)
	if reply.Delay > 0 {
		select {
		case <-time.After(reply.Delay):
		case <-req.Context().Done():
			return nil, req.Context().Err()
		}
	}
	if reply.Err != nil {
		return nil, reply.Err
	}
	header := http.Header{"Content-Type": {"application/json"}}
	if req.Header.Get("Authorization") != "" && !reply.Unmarked {
		header.Set("Cache-Control", LoggedIn)
	}
	for name, value := range reply.Header {
		header.Set(name, value)
	}
	content := reply.Stream
	if content == nil {
		content = strings.NewReader(cmp.Or(reply.Body, "{}"))
	}
	return &http.Response{StatusCode: cmp.Or(reply.Status, http.StatusOK), Header: header, Body: io.NopCloser(content), ContentLength: -1, Request: req}, nil
}

// Requests returns all that have arrived.
func (s *Site) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Peak is the most requests that were in flight at once since the last call.
func (s *Site) Peak() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	peak := s.peak
	s.peak = s.inFlight
	return peak
}

// WantCount fails the test unless n requests have arrived.
func (s *Site) WantCount(t testing.TB, n int) {
	t.Helper()
	if got := s.lines(); len(got) != n {
		t.Errorf("the site got %d requests, want %d: %q", len(got), n, got[:min(len(got), 12)])
	}
}

// WantLines fails the test unless exactly these requests have arrived, in this order.
func (s *Site) WantLines(t testing.TB, want ...string) {
	t.Helper()
	if diff := gocmp.Diff(want, s.lines()); diff != "" {
		t.Errorf("requests (-want +got):\n%s", diff)
	}
}

func (s *Site) lines() (lines []string) {
	for _, r := range s.Requests() {
		lines = append(lines, r.Line())
	}
	return lines
}

// Build returns the client, which is closed when the test ends.
func Build(t testing.TB, b *wordpress.Bootstrapper) *wordpress.WordpressClient {
	t.Helper()
	client, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return client
}

// Reconfigure fails the test if the change is refused.
func Reconfigure(t testing.TB, client *wordpress.WordpressClient, change func(*wordpress.Bootstrapper)) {
	t.Helper()
	if err := client.Reconfigure(change); err != nil {
		t.Fatal(err)
	}
}

// Call makes a call such as "GET /wp/v2/posts" that must get a response. It may be used from any goroutine.
func Call(t testing.TB, client rest.Doer, line string, opts ...rest.Option) *rest.Response {
	t.Helper()
	resp, err := Try(t.Context(), client, line, opts...)
	if err != nil {
		t.Errorf("%s: %v", line, err)
		return &rest.Response{}
	}
	return resp
}

// Try is [Call] for one that may fail.
func Try(ctx context.Context, client rest.Doer, line string, opts ...rest.Option) (*rest.Response, error) {
	method, route, _ := strings.Cut(line, " ")
	return client.Do(ctx, (&rest.Request{Method: method, Route: route}).With(opts...))
}

// Failure is the error of a call or, if it got a response, of that.
func Failure(resp *rest.Response, err error) error {
	if err != nil {
		return err
	}
	return resp.Err()
}

// WantError fails the test unless err matches target, which may be nil for any, and mentions each of words.
func WantError(t testing.TB, err, target error, words ...string) {
	t.Helper()
	if err == nil || target != nil && !errors.Is(err, target) {
		t.Errorf("got error %v, want %v mentioning %q", err, target, words)
		return
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("error %q does not mention %q", err, word)
		}
	}
}

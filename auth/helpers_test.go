package auth_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/rest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const siteURL = "https://wordpress.test"

// exchange is a request as the site saw it.
type exchange struct {
	Target, Authorization, Cookie, Nonce, Body string
}

// fakeSite answers in process, so that it works on virtual time.
type fakeSite struct {
	answer func(exchange) reply

	mu   sync.Mutex
	seen []exchange
}

type reply struct {
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers"`
	Body    string            `json:"body"`
}

func jsonReply(status int, body string) reply {
	return reply{status, map[string]string{"Content-Type": "application/json"}, body}
}

func refused(status int, code string) reply {
	return jsonReply(status, fmt.Sprintf(`{"code":%q,"message":"No.","data":{"status":%d}}`, code, status))
}

var (
	ok          = jsonReply(200, `{"id":1}`)
	notLoggedIn = refused(401, "rest_not_logged_in")
)

func (s *fakeSite) RoundTrip(r *http.Request) (*http.Response, error) {
	var body []byte
	if r.Body != nil {
		defer r.Body.Close()
		var err error
		if body, err = io.ReadAll(r.Body); err != nil {
			return nil, err
		}
	}
	e := exchange{r.Method + " " + fakesite.Plain(r.URL.RequestURI()), r.Header.Get("Authorization"), r.Header.Get("Cookie"), r.Header.Get("X-WP-Nonce"), string(body)}
	s.mu.Lock()
	s.seen = append(s.seen, e)
	s.mu.Unlock()

	answer, w := s.answer(e), httptest.NewRecorder()
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	if e.Authorization != "" || e.Nonce != "" {
		w.Header().Set("Cache-Control", fakesite.LoggedIn)
	}
	for name, lines := range answer.Headers {
		for line := range strings.SplitSeq(lines, "\n") {
			w.Header().Add(name, line)
		}
	}
	w.WriteHeader(answer.Status)
	w.Body.WriteString(answer.Body)
	resp := w.Result()
	resp.Request = r
	return resp, nil
}

func (s *fakeSite) requests() []exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	return append([]exchange(nil), s.seen...)
}

func (s *fakeSite) bootstrap(credentials rest.Credentials) *wordpress.Bootstrapper {
	b := wordpress.Bootstrap(siteURL).WithHTTPClient(&http.Client{Transport: s})
	if credentials != nil {
		b.WithAuth(credentials)
	}
	return b
}

// scripted gives its replies in order, and expects them all to be asked for.
func scripted(t *testing.T, replies ...reply) *fakeSite {
	var next atomic.Int64
	t.Cleanup(func() {
		if n := int(next.Load()); n != len(replies) {
			t.Errorf("the site got %d requests, want %d", n, len(replies))
		}
	})
	return &fakeSite{answer: func(exchange) reply {
		if n := int(next.Add(1)); n <= len(replies) {
			return replies[n-1]
		}
		return refused(http.StatusTeapot, "unexpected")
	}}
}

func always(answer reply) *fakeSite { return &fakeSite{answer: func(exchange) reply { return answer }} }

// refusing turns down one token and accepts all others.
func refusing(token string) *fakeSite {
	return &fakeSite{answer: func(e exchange) reply {
		if e.Authorization == "Bearer "+token {
			return notLoggedIn
		}
		return ok
	}}
}

func recorded(t *testing.T, name string) reply {
	t.Helper()
	var recording struct{ Response reply }
	expect.NoError(t, json.Unmarshal(expect.Must(os.ReadFile("testdata/"+name+".json"))(t), &recording))
	return recording.Response
}

// counter hands out the tokens t1, t2 and so on.
type counter struct {
	logins atomic.Int64
	life   time.Duration
	before func(ctx context.Context, login int64) error
}

func (c *counter) credentials() rest.Credentials {
	return auth.TokenFunc(func(ctx context.Context) (string, time.Time, error) {
		n := c.logins.Add(1)
		if c.before != nil {
			if err := c.before(ctx, n); err != nil {
				return "", time.Time{}, err
			}
		}
		var expiry time.Time
		if c.life != 0 {
			expiry = time.Now().Add(c.life)
		}
		return fmt.Sprint("t", n), expiry, nil
	})
}

func build(t *testing.T, b *wordpress.Bootstrapper) *wordpress.WordpressClient {
	t.Helper()
	client := expect.Must(b.Build())(t)
	t.Cleanup(func() { client.Close() })
	return client
}

var me = rest.Request{Route: "/wp/v2/users/me"}

// call returns the error of a call, a refusal included.
func call(ctx context.Context, client rest.Doer, req rest.Request) error {
	resp, err := client.Do(ctx, &req)
	if err != nil {
		return err
	}
	return resp.Err()
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one that says %q", err, part)
		}
	}
}

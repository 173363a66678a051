package outbox_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/outbox"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

func TestSameKeyIsOneWrite(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.add("k", outbox.Create(tagsRoute, []byte(`{"name":"Go","slug":"go"}`)))
		r.add("k", outbox.Create("wp/v2/tags/", []byte(`{"slug": "go", "name": "Go"}`)))
		fakesite.WantError(t, r.Enqueue(t.Context(), blog, "k", tag("Rust")), rest.ErrConflict, "another write")
		r.run()
		r.await("k", outbox.Done)
		r.add("k", outbox.Create(tagsRoute, map[string]string{"name": "Go", "slug": "go"}))
		time.Sleep(2 * time.Second)
		expect.Equal(t, "writes", r.writes(), []string{"POST " + tagsRoute})

		expect.Equal(t, "forgotten too early", expect.Must(r.Forget(t.Context(), time.Now().Add(-time.Hour)))(t), 0)
		r.add("refused", retitle(99, "x"))
		r.await("refused", outbox.Refused)
		expect.Equal(t, "forgotten", expect.Must(r.Forget(t.Context(), time.Now().Add(time.Hour)))(t), 1)
		_, err := r.Get(t.Context(), blog, "k")
		fakesite.WantError(t, err, rest.ErrNotFound)
	})
}

func TestEnqueueTxFollowsTheTransaction(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		for key, commit := range map[string]bool{"kept": true, "dropped": false} {
			tx := expect.Must(r.DB().Begin())(t)
			expect.NoError(t, r.EnqueueTx(t.Context(), tx, blog, key, tag(key)))
			_, err := r.Get(t.Context(), blog, key) // a read does not wait for the transaction
			fakesite.WantError(t, err, rest.ErrNotFound)
			if commit {
				expect.NoError(t, tx.Commit())
			} else {
				expect.NoError(t, tx.Rollback())
			}
		}
		r.run()
		r.await("kept", outbox.Done)
		expect.Equal(t, "writes", r.writes(), []string{"POST " + tagsRoute})
	})
}

func TestEnqueueRefusesWhatCannotBeSent(t *testing.T) {
	r := newRig(t)
	post := func(route string, body any, opts ...rest.Option) outbox.Write {
		return outbox.Request(rest.Request{Method: http.MethodPost, Route: route, Body: body}, opts...)
	}
	for words, write := range map[string]outbox.Write{
		"make the write with":   {},
		"not the id":            retitle(0, "x"),
		"needs a route":         outbox.Create(" ", nil),
		"cannot hold ?":         outbox.Create("/wp/v2/posts?status=publish", nil),
		"is not a write":        outbox.Request(rest.Request{Route: postsRoute}),
		"cannot encode":         outbox.Create(postsRoute, make(chan int)),
		"id":                    outbox.Update(postsRoute, 1, map[string]int{"id": 2}),
		"stream":                post("/wp/v2/media", strings.NewReader("x")),
		"no idempotency key":    post(tagsRoute, nil, rest.IdempotencyKey("k")),
		"no credentials of its": post(tagsRoute, nil, rest.As(auth.AppPassword("a", "hunter2"))),
		`"Authorization"`:       post(tagsRoute, nil, rest.Header("authorization", "Bearer hunter2")),
		`"consumer_secret"`:     post("/wc/v3/orders", nil, rest.Param("consumer_secret", "hunter2")),
		`"password"`:            outbox.Create("/wp/v2/users", map[string]string{"password": "hunter2"}),
		`"pwd"`:                 post("/shop/v1/join", rest.Form{"pwd": {"hunter2"}}),
		"the new password":      outbox.Create("/wp/v2/users/1/application-passwords", map[string]string{"name": "x"}),
	} {
		if err := r.Enqueue(t.Context(), blog, "k", write); err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want an error with %s", err, words)
		}
	}
	for _, names := range [][2]string{{"", "k"}, {blog, " "}, {blog, "a\x00"}, {blog, "\xff"}, {blog, strings.Repeat("k", 513)}, {"https://a:hunter2@example.com", "k"}} {
		if err := r.Enqueue(t.Context(), names[0], names[1], tag("x")); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("site %q, key %.20q: got %v", names[0], names[1], err)
		}
	}
	for entry, err := range r.List(t.Context()) {
		t.Errorf("stored: %+v, %v", entry, err)
	}
	r.add("a post's password is content", outbox.Create(postsRoute, posts.Input{Password: new("open sesame")}))
}

func TestNothingStoredHoldsACredential(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		password := r.site.Admin.AppPassword
		r.site.Handle("POST /shop/v1/keys", func(w http.ResponseWriter, req *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"id":7,"keys":[{"consumer_secret":"cs_minted_just_now"}],"debug":%q}`, req.Header.Get("Authorization")+" "+password)
		})
		r.site.Handle("POST /shop/v1/echo", func(w http.ResponseWriter, req *http.Request) {
			(&wptest.Error{Status: 400, Code: "shop_no", Message: "you sent " + password}).ServeHTTP(w, req)
		})
		r.clients.Store("vaulted", errors.New("cannot reach vault with token s.vault-token"))
		expect.NoError(t, r.Enqueue(t.Context(), "vaulted", "k", tag("x")))
		r.add("reply", outbox.Request(rest.Request{Method: http.MethodPost, Route: "/shop/v1/keys"}))
		r.add("error", outbox.Request(rest.Request{Method: http.MethodPost, Route: "/shop/v1/echo"}))
		r.run()
		expect.Equal(t, "id", r.await("reply", outbox.Done).ID, 7)
		r.await("error", outbox.Refused, "you sent")
		if waiting := expect.Must(r.Get(t.Context(), "vaulted", "k"))(t); waiting.State != outbox.Pending || !strings.Contains(waiting.Reason, "no client") {
			t.Errorf("without a client: %+v", waiting)
		}

		_, basic, _ := strings.Cut(r.site.Requests()[0].Header.Get("Authorization"), " ")
		for _, name := range expect.Must(filepath.Glob(r.path + "*"))(t) {
			stored := string(expect.Must(os.ReadFile(name))(t))
			for _, secret := range []string{password, basic, "cs_minted", "s.vault-token"} {
				if strings.Contains(stored, secret) {
					t.Errorf("%s holds %q", filepath.Base(name), secret)
				}
			}
		}
	})
}

func TestListPagesWhileItsLoopDecides(t *testing.T) {
	r := newRig(t)
	tx := expect.Must(r.DB().Begin())(t)
	var want, got []string
	for i := range 101 {
		want = append(want, fmt.Sprint(i))
		expect.NoError(t, r.EnqueueTx(t.Context(), tx, blog, want[i], tag("x")))
	}
	expect.NoError(t, tx.Commit())
	for entry, err := range r.List(t.Context(), outbox.Pending, outbox.Parked) {
		expect.NoError(t, err)
		if got = append(got, entry.Key); len(got) < 3 {
			expect.NoError(t, r.Discard(t.Context(), entry.Site, entry.Key))
		}
	}
	expect.Equal(t, "keys", got, want)
	for _, err := range r.List(t.Context(), "failed") {
		got = []string{err.Error()}
	}
	expect.Equal(t, "errors", got, []string{`outbox: "failed" is not one of the states [pending done partial refused parked discarded]`})
}

func TestOpen(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(dir, "50% off? #1.db")
	var openers sync.WaitGroup
	for range 3 {
		openers.Go(func() {
			if box, err := outbox.Open(t.Context(), path); err != nil {
				t.Error(err)
			} else {
				box.Close()
			}
		})
	}
	openers.Wait()
	if info := expect.Must(os.Stat(path))(t); info.Size() == 0 || os.PathSeparator == '/' && info.Mode().Perm() != 0o600 {
		t.Errorf("the file has %d bytes and mode %v", info.Size(), info.Mode())
	}

	box := expect.Must(outbox.Open(t.Context(), path))(t)
	expect.Must(box.DB().Exec(`UPDATE outbox_format SET version = 2`))(t)
	box.Close()
	for source, words := range map[string]string{
		path: "later release", "": "plain path", ":memory:": "plain path", "mysql://a:hunter2@db/x": "plain path",
		filepath.Join(dir, "missing", "x.db"): "missing", "postgres://a:hunter2@127.0.0.1:port/x": "cannot be read",
	} {
		if _, err := outbox.Open(t.Context(), source); err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want an error with %q", source, err, words)
		}
	}
}

package posts_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

var publish = posts.Input{Title: new("Retitled"), Status: posts.StatusPublish}

// beforeCreate runs interfere between an upsert's lookup and its create.
func beforeCreate(client rest.Doer, interfere func()) *posts.Service[posts.Post] {
	return posts.New(rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		if req.Method == http.MethodPost {
			interfere()
		}
		return client.Do(ctx, req)
	}))
}

func TestUpsertFindsThePostInEveryStatusPastTheCache(t *testing.T) {
	for _, status := range []string{"publish", "draft", "pending", "private"} {
		site, client := newSite(t)
		expect.NoError(t, client.Reconfigure(func(b *wordpress.Bootstrapper) { b.WithCache(cache.Options{}) }))
		site.Inject(wptest.Fault{Method: http.MethodPost, Status: http.StatusForbidden, Code: "rest_cannot_create"})
		_, err := client.Posts.Upsert(t.Context(), "hello", retitle)
		wantError(t, err, rest.ErrForbidden)

		id := site.AddPost(wptest.Post{Slug: "hello", Status: status}).ID
		got := expect.Must(client.Posts.Upsert(t.Context(), "hello", retitle, rest.Fields("title")))(t)
		expect.Equal(t, status, []any{got.Post.ID, got.Post.Title.Raw, string(got.Post.Status), got.Created}, []any{id, "Retitled", status, false})
	}
}

func TestUpsertAfterALostReplyMakesNoDuplicate(t *testing.T) {
	site, client := newSite(t)
	site.Inject(wptest.Fault{Method: http.MethodPost, DropReply: true})
	_, err := client.Posts.Upsert(t.Context(), "hello", publish)
	wantError(t, err, rest.ErrOutcomeUnknown)
	expect.Equal(t, "created", expect.Must(client.Posts.Upsert(t.Context(), "hello", publish))(t).Created, false)
	expect.Equal(t, "posts", len(site.Posts("post")), 1)
}

func TestUpsertAdmitsItsCreateWhenTheCheckAfterItFails(t *testing.T) {
	site, client := newSite(t)
	site.Inject(wptest.Fault{Method: http.MethodGet, Route: "/wp/v2/posts", Skip: 1, Status: http.StatusTooManyRequests})
	_, err := client.Posts.Upsert(t.Context(), "hello", publish)
	wantError(t, err, rest.ErrRateLimited)
	wantError(t, err, rest.ErrOutcomeUnknown)
	expect.Equal(t, "posts", len(site.Posts("post")), 1)
}

func TestUpsertYieldsToACallerThatCreatedFirst(t *testing.T) {
	site, client := newSite(t)
	var theirs wptest.Post
	service := beforeCreate(client, func() { theirs = site.AddPost(wptest.Post{Slug: "hello", Title: "Theirs"}) })
	got := expect.Must(service.Upsert(t.Context(), "hello", publish))(t)
	expect.Equal(t, "result", []any{got.Post.ID, got.Post.Title.Raw, got.Created}, []any{theirs.ID, "Retitled", false})
	expect.Equal(t, "posts", len(site.Posts("post")), 1)
}

func TestUpsertNamesASurplusPostThatItCannotDelete(t *testing.T) {
	site, client := newSite(t)
	site.Inject(wptest.Fault{Method: http.MethodDelete, Status: http.StatusForbidden, Code: "rest_cannot_delete"})
	_, err := beforeCreate(client, func() { site.AddPost(wptest.Post{Slug: "hello"}) }).Upsert(t.Context(), "hello", publish)
	if err == nil || !strings.Contains(err.Error(), `"hello-2"`) {
		t.Errorf("error = %v, want it to name hello-2", err)
	}
}

func TestUpsertRefusesASlugThatPostsShare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site, client := newSite(t)
		site.Handle("GET /wp/v2/posts", func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `[{"id":1,"slug":"hello","status":"publish"},{"id":2,"slug":"hello","status":"draft"}]`)
		})
		_, err := client.Posts.Upsert(t.Context(), "hello", publish)
		wantError(t, err, rest.ErrConflict)
		expect.Equal(t, "writes", writesTo(site), 0)
	})
}

func TestUpsertRefusesTheSlugOfAHiddenPost(t *testing.T) {
	site, client := newSite(t)
	site.AddPost(wptest.Post{Slug: "hello", Status: "draft"})
	author := site.AddUser(wptest.User{Username: "ann", Role: "author"})
	_, err := client.Posts.Upsert(t.Context(), "hello", publish, as(author))
	if _, ok := errors.AsType[*posts.SlugError](err); !ok {
		t.Errorf("error = %v, want a SlugError", err)
	}
	expect.Equal(t, "writes", writesTo(site), 0)
}

func TestUpsertTellsACallerWithoutRightsWhy(t *testing.T) {
	site, client := newSite(t)
	_, err := client.Posts.Upsert(t.Context(), "hello", publish, as(site.Subscriber))
	wantError(t, err, rest.ErrForbidden)
	site.RevokeAppPassword(site.Admin.Username)
	_, err = client.Posts.Upsert(t.Context(), "hello", publish)
	wantError(t, err, rest.ErrUnauthorized)
}

func TestUpsertOverwritesNothingWhenTheFilterIsIgnored(t *testing.T) {
	site, client := newSite(t)
	site.Handle("GET /wp/v2/posts", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `[{"id":1,"slug":"hello-world","status":"publish"}]`)
	})
	if _, err := client.Posts.Upsert(t.Context(), "hello", publish); err == nil || !strings.Contains(err.Error(), "ignores the slug filter") {
		t.Errorf("error = %v, want it to blame the filter", err)
	}
	expect.Equal(t, "writes", writesTo(site), 0)
}

func TestUpsertRefusesBadSlugsBeforeTheNetwork(t *testing.T) {
	site, client := newSite(t)
	for slug, want := range map[string]string{
		" ":                      "no letters",
		"?!":                     "no letters",
		"\xff":                   "UTF-8",
		"old__trashed":           "trashed posts",
		strings.Repeat("a", 186): "limit is 185",
		strings.Repeat("я", 31):  "186 bytes",
		"other":                  "slug of its own",
	} {
		if _, err := client.Posts.Upsert(t.Context(), slug, posts.Input{Slug: new("hello")}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error = %v, want it to say %q", slug, err, want)
		}
	}
	expect.Equal(t, "requests", len(site.Requests()), 0)
}

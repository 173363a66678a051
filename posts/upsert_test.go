package posts_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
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

// before runs interfere ahead of each request with the method.
func before(method string, client rest.Doer, interfere func()) *posts.Service[posts.Post] {
	return posts.New(rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		if req.Method == method {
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

func TestUpsertSeesThroughALostReply(t *testing.T) {
	for _, method := range []string{http.MethodPost, http.MethodPut} {
		site, client := newSite(t)
		site.Inject(wptest.Fault{Method: method, DropReply: true})
		got := expect.Must(client.Posts.Upsert(t.Context(), "Héllo", publish))(t)
		expect.Equal(t, method, []any{got.Created, got.Slug, got.Post.Title.Raw, len(site.Posts("post"))}, []any{true, "hello", "Retitled", 1})
	}
}

func TestUpsertTakesItsDraftBackWhenTheCheckAfterItFails(t *testing.T) {
	site, client := newSite(t)
	site.Inject(wptest.Fault{Method: http.MethodGet, Route: "/wp/v2/posts", Skip: 1, Status: http.StatusTooManyRequests})
	_, err := client.Posts.Upsert(t.Context(), "hello", publish)
	wantError(t, err, rest.ErrRateLimited)
	expect.Equal(t, "writes, posts", []int{writesTo(site), len(site.Posts("post"))}, []int{2, 0})
}

func TestUpsertSendsNothingThatThePostHolds(t *testing.T) {
	for _, slug := range []string{"hello", "Café Menu"} {
		site, client := newSite(t)
		first := expect.Must(client.Posts.Upsert(t.Context(), slug, publish, rest.Fields("id")))(t)
		expect.Equal(t, "writes to create", writesTo(site), 2)
		site.ClearRequests()
		again := expect.Must(client.Posts.Upsert(t.Context(), slug, publish, rest.Fields("id")))(t)
		expect.Equal(t, slug, []any{first.Unchanged, again.Unchanged, again.Created, again.Post.ID, again.Slug, writesTo(site)}, []any{false, true, false, first.Post.ID, first.Slug, 0})
	}
}

func TestUpsertGivesNoTitleThatTheInputLacks(t *testing.T) {
	for _, extra := range []map[string]any{nil, {"title": nil}} {
		_, client := newSite(t)
		got := expect.Must(client.Posts.Upsert(t.Context(), "hello", posts.Input{Content: new("Hi"), Extra: extra}))(t)
		expect.Equal(t, "title", got.Post.Title.Raw, "")
	}
}

func TestUpsertKeepsToTheLanguageOfItsInput(t *testing.T) {
	site, client := newSite(t, wptest.IgnoreParams("lang"))
	site.RegisterField("post", "lang", "")
	english := site.AddPost(wptest.Post{Slug: "menu", Title: "Menu", Fields: map[string]any{"lang": "en"}})
	in := publish
	in.Extra = map[string]any{"lang": "fr"}
	_, err := client.Posts.Upsert(t.Context(), "menu", in)
	refusal, _ := errors.AsType[*posts.SlugError](err)
	expect.Equal(t, "error where translations cannot share a slug", refusal, &posts.SlugError{Route: "/wp/v2/posts", Slug: "menu", Offered: "menu-2"})
	expect.Equal(t, "posts", site.Posts("post"), []wptest.Post{english})
	expect.Equal(t, "publications", len(site.Published()), 0)
	expect.Equal(t, "filter", site.Requests()[0].Query.Get("lang"), "fr")
}

func TestUpsertReportsAnUpdateThatCostThePostItsSlug(t *testing.T) {
	site, client := newSite(t)
	site.AddPost(wptest.Post{Slug: "hello"})
	_, err := before(http.MethodPut, client, func() { site.AddPost(wptest.Post{Slug: "hello", Status: "draft"}) }).Upsert(t.Context(), "hello", publish)
	if refusal, _ := errors.AsType[*posts.SlugError](err); refusal == nil || refusal.Offered != "hello-2" {
		t.Errorf("error = %v, want a SlugError", err)
	}
}

func TestUpsertYieldsToAnEditorWhoCreatedFirst(t *testing.T) {
	for _, method := range []string{http.MethodPost, http.MethodPut} {
		site, client := newSite(t)
		var theirs wptest.Post
		service := before(method, client, sync.OnceFunc(func() { theirs = site.AddPost(wptest.Post{Slug: "hello", Title: "Theirs"}) }))
		got := expect.Must(service.Upsert(t.Context(), "hello", publish))(t)
		expect.Equal(t, method, []any{got.Post.ID, got.Post.Title.Raw, got.Created}, []any{theirs.ID, "Retitled", false})
		expect.Equal(t, "posts", len(site.Posts("post")), 1)
	}
}

func TestUpsertNamesASurplusPostThatItCannotDelete(t *testing.T) {
	site, client := newSite(t)
	site.Inject(wptest.Fault{Method: http.MethodDelete, Status: http.StatusForbidden, Code: "rest_cannot_delete"})
	_, err := before(http.MethodPut, client, func() { site.AddPost(wptest.Post{Slug: "hello"}) }).Upsert(t.Context(), "hello", publish)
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

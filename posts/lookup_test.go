package posts_test

import (
	"net/http"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

func TestGetManyFindsWhatTheCallerMaySee(t *testing.T) {
	site, client := newSite(t)
	var ids []int64
	for _, status := range []string{"draft", "publish", "private", "trash"} {
		ids = append(ids, site.AddPost(wptest.Post{Title: status, Status: status}).ID)
	}
	for name, c := range map[string]struct {
		option   rest.Option
		want     []int64
		requests int
	}{
		"administrator": {rest.Option{}, ids[:3], 2},
		"anonymous":     {rest.Anonymous(), ids[1:2], 1},
		"subscriber":    {as(site.Subscriber), ids[1:2], 3},
		"stated status": {rest.Param("status", "trash"), ids[3:], 1},
	} {
		site.ClearRequests()
		var resp *rest.Response
		expect.Equal(t, name, idsOf(expect.Must(client.Posts.GetMany(t.Context(), ids, c.option, rest.Capture(&resp)))(t)), c.want)
		expect.Equal(t, name+": requests", len(site.Requests()), c.requests)
		expect.Equal(t, name+": captured status", resp.StatusCode, http.StatusOK)
	}
}

func TestGetManyAsksOnceForEachHundred(t *testing.T) {
	site, client := newSite(t)
	var ids []int64
	for i := range 250 {
		ids = append(ids, site.AddPost(wptest.Post{Title: "Post", Status: []string{"publish", "draft"}[i/200]}).ID)
	}
	expect.Equal(t, "ids", idsOf(expect.Must(client.Posts.GetMany(t.Context(), append(ids, 99999)))(t)), ids)
	expect.Equal(t, "requests", len(site.Requests()), 3)
	expect.Equal(t, "ids in parallel", idsOf(expect.Must(client.Posts.GetMany(t.Context(), ids, rest.Parallel(3)))(t)), ids)
}

func TestGetManyDoesNotPassAFailureOffAsMissingDrafts(t *testing.T) {
	site, client := newSite(t)
	draft := site.AddPost(wptest.Post{Title: "Draft", Status: "draft"})
	site.Inject(wptest.Fault{Route: "/wp/v2/posts", Skip: 1, Status: http.StatusTooManyRequests})
	_, err := client.Posts.GetMany(t.Context(), []int64{draft.ID})
	wantError(t, err, rest.ErrRateLimited)
}

func TestBySlugFindsADraftOnlyWhenAsked(t *testing.T) {
	site, client := newSite(t)
	draft := site.AddPost(wptest.Post{Slug: "secret", Status: "draft"})

	_, err := client.Posts.BySlug(t.Context(), "secret")
	wantError(t, err, rest.ErrNotFound)
	expect.Equal(t, "requests", len(site.Requests()), 1)
	expect.Equal(t, "secret", expect.Must(client.Posts.BySlug(t.Context(), "secret", rest.Param("status", "any")))(t).ID, draft.ID)
}

func TestBySlugFindsThePostSavedUnderAText(t *testing.T) {
	site, client := newSite(t)
	for text, slug := range map[string]string{
		"café": "cafe", "Cafe\u0301 au lait!": "cafe-au-lait", "Müller": "mueller", "and/or": "and-or", "It’s – new": "its-new", "thé": "th%c3%a9",
	} {
		want := site.AddPost(wptest.Post{Title: "Post", Slug: slug})
		expect.Equal(t, text, expect.Must(client.Posts.BySlug(t.Context(), text))(t).ID, want.ID)
	}
	site.AddPost(wptest.Post{Title: "Post", Slug: "muller"})
	site.AddPost(wptest.Post{Title: "Post", Slug: "ab"})
	for text, want := range map[string]error{"Müller": rest.ErrConflict, "a/b": rest.ErrNotFound, "café ☕": rest.ErrNotFound} {
		_, err := client.Posts.BySlug(t.Context(), text)
		wantError(t, err, want)
	}
}

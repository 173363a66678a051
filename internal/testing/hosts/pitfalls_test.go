package hosts

import (
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/users"
)

// pitfalls are the calls that one stack or another gets wrong unless the client takes care.
var pitfalls = []step{
	{"a visitor walks the posts", visitorWalks},
	{"private reads stay private", privateReadsStayPrivate},
	{"reads after a write are fresh", readsAreFresh},
	{"a user is not given a visitor's list", userGetsOwnList},
	{"verify tells accounts apart", verifyTellsAccountsApart},
	{"an editor's change is a conflict", editorsChangeIsAConflict},
	{"long lists of ids", longListsOfIDs},
	{"import of blocks", importBlocks},
}

func visitorWalks(t *testing.T, h host) {
	wantSeeds(t, "All", h.visitor.Posts.All(t.Context(), seeds(20), rest.Fields("id", "slug")))
}

func privateReadsStayPrivate(t *testing.T, h host) {
	ctx, draft := t.Context(), h.create(t, "Secret", posts.StatusDraft).ID
	expect.Must(h.admin.Posts.Get(ctx, draft))(t)
	expect.Must(h.admin.Settings.Get(ctx))(t)
	expect.Must(h.admin.Users.Me(ctx))(t)
	for _, route := range []string{fmt.Sprint("/wp/v2/posts/", draft), "/wp/v2/settings", "/wp/v2/users/me"} {
		resp := expect.Must(http.Get(h.URL + "/wp-json" + route))(t)
		resp.Body.Close()
		expect.Equal(t, "a visitor's status for "+route, resp.StatusCode, http.StatusUnauthorized)
	}
}

func readsAreFresh(t *testing.T, h host) {
	ctx, id := t.Context(), h.create(t, "Old", posts.StatusPublish).ID
	expect.Must(h.visitor.Posts.Get(ctx, id))(t)
	expect.Must(h.admin.Posts.Get(ctx, id))(t)

	expect.Must(h.admin.Posts.Update(ctx, id, posts.Input{Title: new("New")}))(t)
	expect.Equal(t, "the admin's title", expect.Must(h.admin.Posts.Get(ctx, id))(t).Title.Text(), "New")
	expect.Equal(t, "a visitor's title with NoCache", expect.Must(h.visitor.Posts.Get(ctx, id, rest.NoCache()))(t).Title.Text(), "New")

	expect.NoError(t, h.admin.Posts.Delete(ctx, id))
	if _, err := h.admin.Posts.Get(ctx, id); !errors.Is(err, rest.ErrNotFound) {
		t.Errorf("Get after Delete: %v", err)
	}
}

func userGetsOwnList(t *testing.T, h host) {
	expect.Equal(t, "a visitor's users", expect.Must(h.visitor.Users.List(t.Context(), users.Query{}))(t).Total, 2)
	expect.Equal(t, "the admin's users", expect.Must(h.admin.Users.List(t.Context(), users.Query{}))(t).Total, 3)
}

func verifyTellsAccountsApart(t *testing.T, h host) {
	verify(t, h)
	expect.Equal(t, "user", expect.Must(liveclient.As(t, h.Site, h.Editor).Verify(t.Context()))(t).ID, h.Editor.ID)
	wrong := livewp.Account{Login: h.Admin.Login, AppPassword: h.Editor.AppPassword}
	if _, err := liveclient.As(t, h.Site, wrong).Verify(t.Context()); !errors.Is(err, rest.ErrUnauthorized) {
		t.Errorf("Verify with a wrong password: %v", err)
	}
}

func editorsChangeIsAConflict(t *testing.T, h host) {
	ctx, id := t.Context(), h.create(t, "Old", posts.StatusPublish).ID
	read := expect.Must(h.admin.Posts.Get(ctx, id, rest.Edit(), rest.NoCache()))(t)
	expect.Must(liveclient.As(t, h.Site, h.Editor).Posts.Update(ctx, id, posts.Input{Title: new("The editor's")}))(t)
	if _, err := h.admin.Posts.UpdateIfUnchanged(ctx, read, posts.Input{Title: new("Mine")}); !errors.Is(err, rest.ErrConflict) {
		t.Errorf("UpdateIfUnchanged: %v", err)
	}
}

// The Core Rule Set's exceptions for WordPress cover a single write, and not a batch.
func importBlocks(t *testing.T, h host) {
	h.wantImport(t, "blocks", blockMarkup)
}

// WordPress repeats a query in its Link header, at several times the length.
func longListsOfIDs(t *testing.T, h host) {
	absent := func(n int64) (ids []int64) {
		for id := range n {
			ids = append(ids, 90_000+id)
		}
		return ids
	}
	for _, n := range []int64{80, 2000} {
		query := seeds(12)
		query.Exclude = absent(n)
		wantSeeds(t, fmt.Sprint("All but ", n), h.admin.Posts.All(t.Context(), query, rest.Fields("id", "slug")))
	}
	query := posts.Query{PerPage: 12, Include: absent(250)}
	for _, post := range expect.Must(h.admin.Posts.List(t.Context(), seeds(30), rest.Fields("id")))(t).Items {
		query.Include = append(query.Include, post.ID)
	}
	wantSeeds(t, "Scan", h.admin.Posts.Scan(t.Context(), query, rest.Fields("id", "slug")))
}

func TestLiveBehindAServerThatDropsTheQueryNoPostGoesMissing(t *testing.T) {
	id := expect.Must(liveclient.Admin(t, livewp.Main(t)).Posts.BySlug(t.Context(), "seed-1"))(t).ID
	h := behind(t, livewp.NginxDropsQuery)
	if post, err := h.admin.Posts.BySlug(t.Context(), "seed-1"); errors.Is(err, rest.ErrNotFound) || err == nil && post.ID != id {
		t.Errorf("BySlug = %v, %v", post, err)
	}
	if found, err := h.admin.Posts.GetMany(t.Context(), []int64{id}); err == nil && (len(found) != 1 || found[0].ID != id) {
		t.Errorf("GetMany gave %d posts and no error", len(found))
	}
}

func TestLiveBehindAServerThatStripsAuthorizationReadsFail(t *testing.T) {
	h := behind(t, livewp.ApacheStripsAuthorization)
	if _, err := h.admin.Users.List(t.Context(), users.Query{}); !errors.Is(err, rest.ErrUnauthorized) {
		t.Errorf("Users.List: %v", err)
	}
}

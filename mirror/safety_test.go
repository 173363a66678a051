package mirror_test

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

func emptyList() *rest.Response {
	return &rest.Response{StatusCode: http.StatusOK, Header: http.Header{"X-Wp-Total": {"0"}}, Body: []byte("[]")}
}

func (f *follower[T]) expectFailure(t *testing.T) error {
	t.Helper()
	changes, err := f.try(t)
	if err == nil || slices.ContainsFunc(changes, func(c string) bool { return strings.HasPrefix(c, "removed") }) {
		t.Fatalf("changes %q and error %v, want an error and no removal", changes, err)
	}
	return err
}

func TestAPasswordRevokedAtAnyPointRemovesNothing(t *testing.T) {
	t.Parallel()
	for revokeAt := 1; ; revokeAt++ {
		site := newFixture(t, 2)
		// Users without posts are listed for an administrator, and silently left out for a visitor.
		copied := &follower[struct{}]{feed: mirror.New[struct{}](site.client, "/wp/v2/users", nil)}
		copied.expect(t, "added 1", "added 2", "added 3")
		requests := 0
		site.intercept = func(*rest.Request) *rest.Response {
			if requests++; requests == revokeAt {
				site.RevokeAppPassword(site.Admin.Username)
			}
			return nil
		}
		changes, err := copied.try(t)
		if requests < revokeAt {
			return
		}
		if !errors.Is(err, rest.ErrUnauthorized) || strings.Contains(strings.Join(changes, " "), "removed") {
			t.Errorf("revoked at request %d: changes %q, error %v", revokeAt, changes, err)
		}
	}
}

func TestAFailureAtAnyPointLosesNothing(t *testing.T) {
	t.Parallel()
	for _, fault := range []wptest.Fault{{Status: 404}, {Status: 403}, {Status: 500, Code: "wp_die"}, {DropReply: true}} {
		// The index comes first, and a run can do without it.
		for fault.Skip = 1; fault.Skip < 9; fault.Skip++ {
			if fault.Skip == 2 && fault.Status/100 == 4 {
				continue // and without the list of taxonomies, where the site refuses it
			}
			site := newFixture(t, 3)
			copied := site.follow(posts.Query{}).catchUp(t)
			site.retitle(1, "Edited")
			site.DeletePost(2)
			site.Inject(fault)
			_ = copied.expectFailure(t)

			site.wait(time.Hour)
			copied.catchUp(t)
			if len(copied.items) != 2 || copied.items[1].Title.Rendered != "Edited" {
				t.Errorf("after %+v the copy is %v", fault, copied.items)
			}
		}
	}
}

func TestAWronglyEmptyListRemovesNothing(t *testing.T) {
	t.Parallel()
	for _, q := range []posts.Query{everyStatus, {}, {Search: "Post"}} {
		site := newFixture(t, 3)
		copied := site.follow(q, rest.Parallel(2), rest.Embed()).catchUp(t)
		site.retitle(2, "Post, edited")
		site.intercept = func(req *rest.Request) *rest.Response {
			if req.Route == postsRoute {
				return emptyList()
			}
			return nil
		}
		copied.expect(t)
		site.intercept = nil
		copied.expect(t, "changed 2")
	}
}

func TestManyRemovalsTakeFewRequests(t *testing.T) {
	t.Parallel()
	site := newFixture(t, 1010)
	copied := (&follower[struct{}]{feed: mirror.New[struct{}](site.client, postsRoute, nil)}).catchUp(t)
	for id := range int64(1000) {
		site.DeletePost(id + 1)
	}
	before := len(site.Requests())
	expect.Equal(t, "removals", len(expect.Must(copied.try(t))(t)), 1000)
	if made := len(site.Requests()) - before; made > 60 {
		t.Errorf("%d requests", made)
	}
}

func TestAmongManyRemovalsTheItemsThatAListLosesStay(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		first, last int64
		queryFails  bool
	}{"a filter hides a run": {301, 330, false}, "a query fails": {301, 301, true}} {
		site := newFixture(t, 400)
		copied := (&follower[struct{}]{feed: mirror.New[struct{}](site.client, postsRoute, nil)}).catchUp(t)
		var hidden []string
		for id := int64(1); id < 400; id++ {
			if id < tc.first || id > tc.last {
				site.DeletePost(id)
			} else {
				hidden = append(hidden, strconv.FormatInt(id, 10))
			}
		}
		site.intercept = func(req *rest.Request) *rest.Response {
			if tc.queryFails && strings.Contains(req.Query.Get("include"), ",301,") {
				return emptyList()
			} else if req.Route == postsRoute {
				req.Query.Set("exclude", strings.Join(hidden, ","))
				if req.Query.Has("include") {
					req.Query.Set("include", "400")
				}
			}
			return nil
		}
		expect.Equal(t, name, len(expect.Must(copied.try(t))(t)), 399-len(hidden))
	}
}

func TestManyRemovalsFromAListThatGivesNothingAreEachConfirmed(t *testing.T) {
	t.Parallel()
	site := newFixture(t, 400)
	copied := (&follower[struct{}]{feed: mirror.New[struct{}](site.client, postsRoute, nil)}).catchUp(t)
	for id := int64(1); id <= 400; id++ {
		if id != 301 {
			site.DeletePost(id)
		}
	}
	site.intercept = func(req *rest.Request) *rest.Response {
		if req.Route == postsRoute {
			return emptyList()
		}
		return nil
	}
	expect.Equal(t, "removals", len(expect.Must(copied.try(t))(t)), 399)
}

func TestTheLastItemCanBeRemoved(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		q      posts.Query
		remove func(*testing.T, *fixture)
	}{
		"deleted":     {posts.Query{}, func(_ *testing.T, site *fixture) { site.DeletePost(1) }},
		"unpublished": {posts.Query{}, func(_ *testing.T, site *fixture) { site.UpdatePost(1, func(p *wptest.Post) { p.Status = "draft" }) }},
		"trashed":     {everyStatus, func(t *testing.T, site *fixture) { expect.Must(site.client.Posts.Trash(t.Context(), 1))(t) }},
		"unmatched":   {posts.Query{Search: "Post"}, func(_ *testing.T, site *fixture) { site.retitle(1, "Other") }},
	} {
		t.Run(name, func(t *testing.T) {
			site := newFixture(t, 1)
			copied := site.follow(tc.q).catchUp(t)
			tc.remove(t, site)
			copied.expect(t, "removed 1")
		})
	}
}

func TestAnItemThatTheFirstListMissesIsNotRemoved(t *testing.T) {
	t.Parallel()
	site := newFixture(t, 2)
	copied := site.follow(posts.Query{Search: "Post"}).catchUp(t)
	site.retitle(2, "Post, edited")
	site.intercept = func(req *rest.Request) *rest.Response {
		if req.Route == postsRoute && !req.Query.Has("include") {
			return emptyList()
		}
		return nil
	}
	copied.expect(t, "changed 2")
}

func TestAWronglyEmptyDownloadOnlyDelaysAnEdit(t *testing.T) {
	t.Parallel()
	site := newFixture(t, 2)
	copied := site.follow(posts.Query{}).catchUp(t)
	site.retitle(1, "Edited")
	site.AddPost(wptest.Post{Title: "Later"})
	site.wait(time.Minute)
	site.intercept = func(req *rest.Request) *rest.Response {
		if req.Query.Has("include") {
			return emptyList()
		}
		return nil
	}
	copied.expect(t)
	site.intercept = nil
	copied.expect(t, "changed 1", "added 3")
}

func TestOnlyWordPressSayingSoConfirmsARemoval(t *testing.T) {
	t.Parallel()
	for fault, confirms := range map[wptest.Fault]bool{
		{Status: 400, Code: "shop_order_invalid_id"}: true,
		{Status: 403, Code: "rest_forbidden"}:        true,
		{Status: 401, Code: "rest_forbidden"}:        false,
		{Status: 429, Code: "slow_down"}:             false,
		{Status: 404}:                                false,
	} {
		site := newFixture(t, 1)
		copied := site.follow(posts.Query{}).catchUp(t)
		site.DeletePost(1)
		fault.Route = postsRoute + "/1"
		site.Inject(fault)
		if changes, err := copied.try(t); (len(changes) == 1) != confirms || (err == nil) != confirms {
			t.Errorf("%d %s: changes %q, error %v", fault.Status, fault.Code, changes, err)
		}
	}
}

func TestSyncSkipsTheClientsCache(t *testing.T) {
	t.Parallel()
	site := newFixture(t, 2)
	site.client = site.connect(t, func(b *wordpress.Bootstrapper) { b.WithCache(cache.Options{TTL: time.Hour}) })
	copied := site.follow(posts.Query{}, rest.CacheFor(time.Hour)).catchUp(t).catchUp(t)
	site.retitle(1, "Edited")
	copied.expect(t, "changed 1")
}

func TestAReplyFromAnotherCacheFailsTheRun(t *testing.T) {
	t.Parallel()
	site := newFixture(t, 2)
	copied := site.follow(posts.Query{Search: "Post"}).catchUp(t)
	site.intercept = func(req *rest.Request) *rest.Response {
		if req.Route != postsRoute {
			return nil
		}
		stale := emptyList()
		stale.Header.Set("Age", "600")
		return stale
	}
	if err := copied.expectFailure(t); !strings.Contains(err.Error(), "a cache answered") {
		t.Error(err)
	}
}

func TestAHandlersErrorKeepsTheProgressBeforeIt(t *testing.T) {
	t.Parallel()
	site := newFixture(t, 4)
	copied := site.follow(posts.Query{})
	full := errors.New("disk full")
	next, err := copied.feed.Sync(t.Context(), mirror.Checkpoint{}, func(c mirror.Change[posts.Post]) error {
		if c.ID == 3 {
			return full
		}
		return nil
	})
	if ids := slices.Collect(next.IDs()); !errors.Is(err, full) || !slices.Equal(ids, []int64{1, 2}) {
		t.Fatalf("ids %v, error %v", ids, err)
	}
	copied.stored = next.String()
	site.DeletePost(1)
	copied.expect(t, "added 3", "added 4", "removed 1")
}

func TestACheckpointIsBoundToItsSiteQueryAndUser(t *testing.T) {
	t.Parallel()
	site := newFixture(t, 2)
	stored := site.follow(everyStatus).catchUp(t).stored
	elsewhere := wptest.NewServer(t)
	moved := expect.Must(wordpress.Bootstrap(elsewhere.URL).WithAuth(auth.AppPassword(elsewhere.Admin.Username, elsewhere.Admin.AppPassword)).Build())(t)
	defer moved.Close()
	editor := rest.As(auth.AppPassword(site.Editor.Username, site.Editor.AppPassword))
	for _, tc := range []struct {
		other string
		feed  *mirror.Feed[posts.Post]
	}{
		{"site address", mirror.Of(moved, moved.Posts, everyStatus)},
		{"route or query", mirror.Of(site.client, site.client.Pages, everyStatus)},
		{"route or query", mirror.Of(site.client, site.client.Posts, posts.Query{})},
		{"route or query", mirror.Of(site.client, site.client.Posts, everyStatus, rest.Edit())},
		{"user", mirror.Of(site.client, site.client.Posts, everyStatus, editor)},
		{"user", mirror.Of(site.client, site.client.Posts, everyStatus, rest.Anonymous())},
	} {
		copied := &follower[posts.Post]{feed: tc.feed, stored: stored}
		err := copied.expectFailure(t)
		if !errors.Is(err, mirror.ErrMismatch) || !strings.Contains(err.Error(), "another "+tc.other) || copied.stored != stored {
			t.Errorf("another %s: error %v, checkpoint kept %v", tc.other, err, copied.stored == stored)
		}
	}
	respelled := url.Values{"status": {"any"}, "per_page": {"5"}, "orderby": {"title"}, "context": {"view"}}
	(&follower[posts.Post]{feed: mirror.New[posts.Post](site.client, "wp/v2/posts", respelled), stored: stored}).expect(t)
}

func TestIdentifyStandsInForTheUsersRoute(t *testing.T) {
	t.Parallel()
	site := newFixture(t, 2)
	site.Inject(wptest.Fault{Route: "/wp/v2/users/me", Status: 404, Code: "rest_no_route", Times: wptest.Always})
	site.follow(posts.Query{}, rest.Anonymous()).expect(t, "added 1", "added 2")

	copied := site.follow(posts.Query{})
	if err := copied.expectFailure(t); !errors.Is(err, rest.ErrNoRoute) || copied.stored != "" {
		t.Errorf("error %v, checkpoint %q", err, copied.stored)
	}
	names := []string{"shop", "shop", "shop", "someone else"}
	copied.feed.Identify = func(context.Context) (name string, err error) {
		name, names = names[0], names[1:]
		return name, nil
	}
	copied.expect(t, "added 1", "added 2")
	site.DeletePost(1)
	if err := copied.expectFailure(t); !errors.Is(err, mirror.ErrMismatch) {
		t.Error(err)
	}
}

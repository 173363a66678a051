package wordpress_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/middleware"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

func wholeChain(b *builder) {
	b.WithRetryPolicy(atOnce).WithCache(cache.Options{}).WithRequestDeduplication().WithMaxConcurrentRequests(2)
}

// roundTrip takes a post through its life, checking that each read shows the write before it.
func roundTrip(t *testing.T, client *wordpress.WordpressClient) {
	t.Helper()
	ctx := t.Context()
	must := func(post *posts.Post, err error) *posts.Post {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return post
	}
	id := must(client.Posts.Create(ctx, posts.Input{Title: new("Salt & pepper"), Status: posts.StatusDraft})).ID
	t.Cleanup(func() { _ = client.Posts.Delete(context.Background(), id) })
	expect.Equal(t, "title", must(client.Posts.Get(ctx, id)).Title.Text(), "Salt & pepper")
	must(client.Posts.Update(ctx, id, posts.Input{Title: new("a+b=c&d #1")}))
	expect.Equal(t, "updated title", must(client.Posts.Get(ctx, id)).Title.Text(), "a+b=c&d #1")

	page, err := client.Posts.List(ctx, posts.Query{Search: "a+b=c&d", Status: []posts.Status{posts.StatusDraft, posts.StatusPending}})
	if err != nil || page.Total != 1 || page.Items[0].ID != id {
		t.Errorf("the search gave %+v, %v", page, err)
	}
	expect.Equal(t, "status", must(client.Posts.Trash(ctx, id)).Status, posts.StatusTrash)
	expect.Equal(t, "Delete", client.Posts.Delete(ctx, id), nil)
	_, err = client.Posts.Get(ctx, id)
	fakesite.WantError(t, err, rest.ErrNotFound)
}

func TestLivePostsThroughTheWholeChain(t *testing.T) {
	roundTrip(t, liveclient.Admin(t, livewp.Main(t), wholeChain))
}

func TestLiveOddHostsNeedNoSetting(t *testing.T) {
	for kind, root := range map[livewp.Kind]string{
		livewp.PlainPermalinks: "/index.php?rest_route=/", livewp.IndexPermalinks: "/index.php/wp-json/",
		livewp.RenamedPrefix: "/api/", livewp.Subdirectory: "/wp-json/", livewp.Warnings: "/wp-json/",
	} {
		t.Run(string(kind), func(t *testing.T) {
			site := livewp.Variant(t, kind)
			client := liveclient.Admin(t, site, wholeChain)
			roundTrip(t, client)
			expect.Equal(t, "root", client.APIRoot(), site.URL+root)

			var resp *rest.Response
			index, err := liveclient.As(t, site, livewp.Account{}, func(b *builder) { b.WithSite(" " + site.URL + "/wp-admin/") }).Discover(t.Context(), rest.Capture(&resp))
			if err != nil || !slices.Contains(index.Namespaces, "wp/v2") || (len(resp.Warnings) > 0) != (kind == livewp.Warnings) {
				t.Errorf("Discover gave %v and %v", resp, err)
			}
		})
	}
}

func TestLiveErrorKeepsItsCodeWhenAWarningCostsItsStatus(t *testing.T) {
	_, err := liveclient.As(t, livewp.Variant(t, livewp.Warnings), livewp.Account{}).Posts.Get(t.Context(), 99_999_999)
	fakesite.WantError(t, err, rest.ErrNotFound, "rest_post_invalid_id")
}

func TestLiveHostThatBlocksMethods(t *testing.T) {
	var blocked atomic.Int64
	site := livewp.Proxy(t, livewp.Main(t), func(r *http.Request) livewp.Fault {
		if r.Method == http.MethodGet || r.Method == http.MethodPost {
			return livewp.Fault{}
		}
		blocked.Add(1)
		return livewp.Fault{Status: http.StatusMethodNotAllowed}
	})
	roundTrip(t, liveclient.Admin(t, site.Site, wholeChain))
	expect.Equal(t, "requests blocked", blocked.Load(), 1)
}

func TestLiveLostReplies(t *testing.T) {
	var drop atomic.Bool
	site := livewp.Proxy(t, livewp.Main(t), func(r *http.Request) livewp.Fault {
		return livewp.Fault{DropReply: r.Method != http.MethodGet && drop.Swap(false)}
	})
	client := liveclient.Admin(t, site.Site, wholeChain)
	drop.Store(true)
	_, err := client.Posts.Create(t.Context(), posts.Input{Title: new("lostreply"), Status: posts.StatusDraft})
	fakesite.WantError(t, err, rest.ErrOutcomeUnknown)
	page, err := client.Posts.List(t.Context(), posts.Query{Search: "lostreply", Status: []posts.Status{posts.StatusAny}})
	if err != nil || len(page.Items) != 1 {
		t.Fatalf("found %+v, %v; want the one post", page, err)
	}

	drop.Store(true)
	if post, err := client.Posts.Trash(t.Context(), page.Items[0].ID); err != nil || post.Status != posts.StatusTrash || post.Title.Rendered != "lostreply" {
		t.Errorf("Trash gave %+v, %v", post, err)
	}
	drop.Store(true)
	expect.Equal(t, "Delete", client.Posts.Delete(t.Context(), page.Items[0].ID), nil)
	fakesite.WantError(t, client.Posts.Delete(t.Context(), page.Items[0].ID), rest.ErrNotFound)
}

func TestLiveFatalErrorIsOfUnknownOutcome(t *testing.T) {
	site := livewp.Main(t)
	site.Plugin(t, `add_action('rest_api_init', fn() => register_rest_route('fatal/v1', '/write',
		['methods' => 'POST', 'permission_callback' => '__return_true', 'callback' => fn() => no_such_function()]));`)
	fakesite.WantError(t, fakesite.Call(t, liveclient.Admin(t, site), "POST /fatal/v1/write").Err(), rest.ErrOutcomeUnknown)
}

func TestLiveOneUserNeverGetsAnothersReply(t *testing.T) {
	site := livewp.Main(t)
	client := liveclient.Admin(t, site, wholeChain)
	for _, hit := range []bool{false, true} {
		for _, account := range []livewp.Account{site.Admin, site.Reader} {
			var resp *rest.Response
			me, err := client.Users.Me(t.Context(), rest.As(auth.AppPassword(account.Login, account.AppPassword)), rest.Capture(&resp))
			if err != nil || me.ID != account.ID || resp.FromCache != hit {
				t.Errorf("%s got %+v, %v", account.Login, me, err)
			}
		}
	}
	_, err := client.Verify(t.Context(), rest.As(auth.AppPassword(site.Admin.Login, "wrong")))
	fakesite.WantError(t, err, rest.ErrUnauthorized, "wrong", "strips the Authorization header")
}

func TestLiveNetworkMembers(t *testing.T) {
	network := livewp.Variant(t, livewp.Multisite)
	root := liveclient.Admin(t, network, wholeChain)
	for _, member := range network.Members {
		anonymous := fakesite.Build(t, root.Derive(member.URL))
		_, err := anonymous.Users.Me(t.Context())
		fakesite.WantError(t, err, rest.ErrUnauthorized)

		client := fakesite.Build(t, root.Derive(member.URL).WithAuth(auth.AppPassword(member.Admin.Login, member.Admin.AppPassword)))
		if _, err := root.Discover(t.Context()); err != nil {
			t.Fatal(err)
		}
		if index, err := client.Discover(t.Context()); err != nil || index.Home != member.URL {
			t.Errorf("%s gave %v", member.URL, err)
		}
		roundTrip(t, client)
	}
}

func TestLiveCreateRefusedForItsMetaHasStillRun(t *testing.T) {
	site := livewp.Main(t)
	site.Plugin(t, `<?php register_meta('post', 'stock', ['type' => 'integer', 'single' => true, 'show_in_rest' => true]);`)
	client, ctx, meta := liveclient.Admin(t, site), t.Context(), map[string]any{"stock": "many"}

	_, err := client.Posts.Create(ctx, posts.Input{Title: new("Halfway"), Meta: meta})
	fakesite.WantError(t, err, rest.ErrOutcomeUnknown, "meta.stock")
	drafts := expect.Must(client.Posts.List(ctx, posts.Query{Search: "Halfway", Status: []posts.Status{posts.StatusDraft}}))(t).Items
	expect.Equal(t, "posts", len(drafts), 1)
	for _, post := range drafts {
		expect.NoError(t, client.Posts.Delete(ctx, post.ID))
	}

	// An upload must not take this for a crash in resizing, finish the job and report success.
	_, err = client.Media.Upload(ctx, media.File{Name: "halfway.txt", Reader: strings.NewReader("text")}, media.Input{Meta: meta})
	fakesite.WantError(t, err, rest.ErrOutcomeUnknown, "meta.stock")
	files := expect.Must(client.Media.List(ctx, media.Query{Search: "halfway"}))(t).Items
	expect.Equal(t, "files", len(files), 1)
	for _, file := range files {
		expect.NoError(t, client.Media.Delete(ctx, file.ID))
	}
}

func TestLiveIgnoredCredentialsFailEveryRead(t *testing.T) {
	site := livewp.Main(t)
	var tries atomic.Int32
	counted := func(b *builder) {
		b.WithHooks(middleware.Hooks{AfterTry: func(context.Context, middleware.Try, middleware.TryResult) { tries.Add(1) }})
	}
	wrong := site.Admin
	wrong.AppPassword = "aaaa bbbb cccc dddd eeee ffff"
	check := func(triesWhenHealthy int32) {
		t.Helper()
		tries.Store(0)
		healthy, revoked := liveclient.Admin(t, site, counted), liveclient.As(t, site, wrong)
		for _, line := range []string{"GET /wp/v2/posts", "GET /wp/v2/posts/999999", "HEAD /wp/v2/tags", "GET /"} {
			fakesite.Call(t, healthy, line)
			fakesite.WantError(t, fakesite.Failure(fakesite.Try(t.Context(), revoked, line)), rest.ErrUnauthorized)
		}
		expect.Equal(t, "requests for four reads", tries.Load(), triesWhenHealthy)
	}
	check(4)
	site.Plugin(t, `add_filter('rest_send_nocache_headers', '__return_false');`)
	check(5)
	site.Plugin(t, `add_filter('rest_endpoints', fn ($routes) => array_diff_key($routes, ['/wp/v2/users/me' => 0]));`)
	check(6)
}

func TestLiveLongFiltersApplyFromTheBody(t *testing.T) {
	client := liveclient.Admin(t, livewp.Main(t))
	all := expect.Must(client.Posts.List(t.Context(), posts.Query{PerPage: 4}, rest.Fields("id", "slug")))(t)
	unknown, slugs := make([]int64, 2000), []string{all.Items[2].Slug, all.Items[3].Slug}
	for i := range unknown {
		unknown[i] = int64(900000 + i)
	}
	for i := range 200 {
		slugs = append(slugs, fmt.Sprint("no-such-post-", i))
	}
	a, b, c, d := all.Items[0].ID, all.Items[1].ID, all.Items[2].ID, all.Items[3].ID
	for name, test := range map[string]struct {
		query posts.Query
		want  []int64
	}{
		"exclude":  {posts.Query{PerPage: 1, Page: 2, Exclude: append(slices.Clone(unknown), a)}, []int64{c}},
		"in order": {posts.Query{OrderBy: posts.OrderByInclude, Include: append(slices.Clone(unknown), d, a, b)}, []int64{d, a, b}},
		"slugs":    {posts.Query{Slug: slugs}, []int64{c, d}},
		"terms":    {posts.Query{Terms: posts.TermFilters{{Taxonomy: "categories", IDs: unknown[:300]}}}, nil},
	} {
		var got []int64
		for _, post := range expect.Must(client.Posts.List(t.Context(), test.query, rest.Fields("id")))(t).Items {
			got = append(got, post.ID)
		}
		expect.Equal(t, name, got, test.want)
	}
}

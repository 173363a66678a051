package dedup_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/rest"
)

// itemSite has the posts below 1,000, whose slug is the name of the user who asks.
func itemSite(list func(request) *reply) *fakesite.Site {
	return fakesite.New(func(r request) reply {
		user, _, _ := r.BasicAuth()
		item := func(id string) string { return fmt.Sprintf(`{"id":%s,"slug":%q}`, id, user) }
		if id, single := strings.CutPrefix(r.URL.Path, "/wp-json/wp/v2/posts/"); single && len(id) > 3 {
			return fakesite.Refusal(http.StatusNotFound, "rest_post_invalid_id")
		} else if single {
			return reply{Body: item(id), Delay: time.Second}
		}
		if list != nil && list(r) != nil {
			return *list(r)
		}
		var items []string
		for id := range strings.SplitSeq(r.URL.Query().Get("include"), ",") {
			if len(id) <= 3 {
				items = append(items, item(id))
			}
		}
		return reply{Body: "[" + strings.Join(items, ",") + "]", Delay: time.Second}
	})
}

// getAll gets the posts 1 to count at once.
func getAll(t *testing.T, client *wordpress.WordpressClient, count int64, userOf func(id int64) string) {
	var all sync.WaitGroup
	for id := int64(1); id <= count; id++ {
		all.Go(func() {
			post, err := client.Posts.Get(t.Context(), id, rest.As(auth.AppPassword(userOf(id), "secret")))
			if err != nil || post.ID != id || post.Slug != userOf(id) {
				t.Errorf("post %d is %+v, %v", id, post, err)
			}
		})
	}
	all.Wait()
}

func oneUser(int64) string { return "ann" }

func TestGetsMergeByUserAndAreCachedOneByOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := itemSite(nil)
		client := fakesite.Build(t, site.Bootstrap().WithGetMerging().WithCache(cache.Options{}))
		twoUsers := func(id int64) string { return []string{"ann", "bob"}[id%2] }
		getAll(t, client, 300, twoUsers)
		site.WantCount(t, 4)
		getAll(t, client, 1, twoUsers)
		site.WantCount(t, 4)
	})
}

func TestWhatTheListDoesNotGiveIsAskedForAlone(t *testing.T) {
	for name, list := range map[string]reply{
		"an outage": fakesite.Page(http.StatusBadGateway), "a refusal": fakesite.Refusal(http.StatusForbidden, "rest_forbidden"),
		"a dropped query": {Body: `[{"id":1,"slug":"a visitor's"},{"id":77}]`}, "a broken connection": {Err: errors.New("reset")},
	} {
		synctest.Test(t, func(t *testing.T) {
			site := itemSite(func(request) *reply { return &list })
			getAll(t, fakesite.Build(t, site.Bootstrap().WithGetMerging()), 3, oneUser)
			expect.Equal(t, "requests after "+name, len(site.Requests()), 4)
		})
	}
}

func TestAMergedGetHasItsOwnErrorAndItsOwnCancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := itemSite(nil)
		client := fakesite.Build(t, site.Bootstrap().WithGetMerging().WithAuth(auth.AppPassword("ann", "secret")))
		short, cancel := context.WithTimeout(t.Context(), time.Second/2)
		defer cancel()
		get := func(ctx context.Context, id int64, want error) func() {
			return func() {
				if _, err := client.Posts.Get(ctx, id); !errors.Is(err, want) {
					t.Errorf("post %d: %v, want %v", id, err, want)
				}
			}
		}
		inOrder(get(short, 1, context.DeadlineExceeded), get(t.Context(), 2, nil), get(t.Context(), 4000, rest.ErrNotFound))
		site.WantLines(t, "GET api:/wp/v2/posts?include=1%2C2%2C4000&per_page=3&status=any", "GET api:/wp/v2/posts/4000")
	})
}

func TestCallsThatATransportMaySignGoAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := itemSite(nil)
		client := fakesite.Build(t, site.Bootstrap().WithGetMerging())
		get := func(id int64) func() { return func() { expect.Must(client.Posts.Get(t.Context(), id))(t) } }
		inOrder(get(1), get(2))
		site.WantLines(t, "GET api:/wp/v2/posts/1", "GET api:/wp/v2/posts/2")
	})
}

func TestLiveAMergedGetGivesWhatASingleOneDoes(t *testing.T) {
	site := livewp.Main(t)
	made := strings.Fields(site.PHP(t, `
		$add = fn(array $more) => wp_insert_post($more + ['post_title' => 'Merged', 'post_content' => 'Text', 'post_status' => 'publish', 'post_author' => 1]);
		echo implode(' ', [
			$add([]), $draft = $add(['post_status' => 'draft']), $add(['post_status' => 'private']), $add(['post_status' => 'trash']),
			$add(['post_password' => 'secret']), $add(['post_type' => 'page']),
			wp_insert_attachment(['post_mime_type' => 'image/png'], 'a.png'), wp_insert_attachment(['post_mime_type' => 'image/png'], 'b.png', $draft),
			...array_map($add, array_fill(0, 2, ['post_content' => '<!-- wp:gallery --><figure class="wp-block-gallery has-nested-images"><!-- wp:image -->' .
				'<figure class="wp-block-image"><img src="/a.png" alt=""/></figure><!-- /wp:image --></figure><!-- /wp:gallery -->'])),
		]);`))
	t.Cleanup(func() { site.PHP(t, `foreach ([`+strings.Join(made, ",")+`] as $id) wp_delete_post($id, true);`) })
	var first int64
	_, _ = fmt.Sscan(made[0], &first)
	ids := map[string][]int64{
		"posts": {1, first, first + 1, first + 2, first + 3, first + 4, first + 5, first + 8, first + 9}, "pages": {2, first + 5}, "media": {first + 6, first + 7},
		"categories": {1, 99999}, "users": {1, site.Editor.ID}, "comments": {1, 99999},
	}
	proxy := livewp.Proxy(t, site, nil)
	single, merging := liveclient.Admin(t, proxy.Site), liveclient.Admin(t, proxy.Site, func(b *wordpress.Bootstrapper) { b.WithGetMerging() })
	getEach := func(client rest.Doer, opts []rest.Option) (got map[string]any, requests int64) {
		var (
			all sync.WaitGroup
			mu  sync.Mutex
		)
		got, before := map[string]any{}, proxy.Traffic().Requests
		for route, ids := range ids {
			for _, id := range ids {
				all.Go(func() {
					item, err := rest.NewCollection[map[string]any, any, any](client, "/wp/v2/"+route).Get(t.Context(), id, opts...)
					mu.Lock()
					defer mu.Unlock()
					got[fmt.Sprint(route, id)] = []any{item, fmt.Sprint(err)}
				})
			}
		}
		all.Wait()
		return got, proxy.Traffic().Requests - before
	}
	var saved int64
	for name, opts := range map[string][]rest.Option{
		"administrator": {rest.Edit(), rest.Embed()}, "visitor": {rest.Anonymous()},
		"subscriber": {rest.As(auth.AppPassword(site.Reader.Login, site.Reader.AppPassword)), rest.Fields("id", "content", "name")},
	} {
		want, alone := getEach(single, opts)
		got, merged := getEach(merging, opts)
		expect.Equal(t, name, got, want)
		saved += alone - merged
	}
	if saved <= 0 {
		t.Errorf("merging saved %d requests", saved)
	}
}

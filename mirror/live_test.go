package mirror_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/terms"
)

func change(kind mirror.Kind, id int64) string { return fmt.Sprint(kind, " ", id) }

// insertPosts adds published posts dated 2020, and deletes them when the test ends.
func insertPosts(t *testing.T, site *livewp.Site, postType string, count int) (ids []int64) {
	t.Helper()
	out := site.PHP(t, fmt.Sprintf(`echo json_encode(array_map(fn($i) => wp_insert_post([
		'post_type' => '%s', 'post_title' => "Mirrored $i", 'post_status' => 'publish', 'post_date' => '2020-01-01 00:00:00',
	]), range(1, %d)));`, postType, count))
	if err := json.Unmarshal([]byte(out), &ids); err != nil {
		t.Fatal(out, err)
	}
	t.Cleanup(func() { site.PHP(t, `foreach (`+out+` as $id) wp_delete_post($id, true);`) })
	return ids
}

func TestLiveSyncFindsEveryKindOfChangeToPosts(t *testing.T) {
	site := livewp.Main(t)
	client, ctx := liveclient.Admin(t, site), t.Context()
	ids := insertPosts(t, site, "post", 5)
	edited, unpublished, trashed, deleted, scheduled := ids[0], ids[1], ids[2], ids[3], ids[4]
	// Due, but still waiting for cron, and last modified long ago.
	site.PHP(t, fmt.Sprintf(`global $wpdb; $wpdb->update($wpdb->posts, ['post_status' => 'future'], ['ID' => %d]);`, scheduled))
	visitor := &follower[posts.Post]{feed: mirror.Of(client, client.Posts, posts.Query{}, rest.Anonymous())}
	editor := &follower[posts.Post]{feed: mirror.Of(client, client.Posts, everyStatus, rest.Edit())}
	visitor.catchUp(t).expect(t)
	editor.catchUp(t).expect(t)

	expect.Must(client.Posts.Update(ctx, edited, posts.Input{Title: new("Edited")}))(t)
	expect.Must(client.Posts.Update(ctx, unpublished, posts.Input{Status: posts.StatusDraft}))(t)
	expect.Must(client.Posts.Trash(ctx, trashed))(t)
	site.PHP(t, fmt.Sprintf(`wp_delete_post(%d, true); check_and_publish_future_post(%d);`, deleted, scheduled))
	backdated := insertPosts(t, site, "post", 1)[0]

	visitor.expect(t, change(mirror.Changed, edited), change(mirror.Added, scheduled), change(mirror.Added, backdated),
		change(mirror.Removed, unpublished), change(mirror.Removed, trashed), change(mirror.Removed, deleted))
	editor.expect(t, change(mirror.Changed, edited), change(mirror.Changed, unpublished), change(mirror.Changed, scheduled),
		change(mirror.Added, backdated), change(mirror.Removed, trashed), change(mirror.Removed, deleted))
	if post := editor.items[scheduled]; post.Status != posts.StatusPublish || post.ModifiedGMT.Year() > 2020 {
		t.Errorf("the scheduled post is %s, modified %v", post.Status, post.ModifiedGMT)
	}
	visitor.expect(t)
	editor.expect(t)
}

const colourAndMood = `add_action('init', function () {
	register_post_meta('post', 'colour', ['type' => 'string', 'single' => true, 'show_in_rest' => true]);
	register_taxonomy('mood', 'post', ['show_in_rest' => true, 'rest_base' => 'moods']);
});`

func TestLiveSyncFindsChangesThatLeaveOrLowerTheDate(t *testing.T) {
	site := livewp.Main(t)
	site.Plugin(t, colourAndMood)
	client := liveclient.Admin(t, site)
	ids := insertPosts(t, site, "post", 5)
	downloads := 0
	counting := rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		if req.Route == postsRoute && !req.Query.Has("_fields") {
			downloads++
		}
		return client.Do(ctx, req)
	})
	copied := &follower[posts.Post]{feed: mirror.Of(counting, client.Posts, posts.Query{Include: ids}, rest.Edit())}
	copied.catchUp(t)

	t.Cleanup(func() { site.PHP(t, `wp_delete_term(term_exists('Calm', 'mood')['term_id'], 'mood');`) })
	site.PHP(t, fmt.Sprintf(`global $wpdb; update_post_meta(%d, 'colour', 'red'); wp_set_object_terms(%d, 'Calm', 'mood'); wp_set_object_terms(%d, [], 'category');
		$wpdb->update($wpdb->posts, ['post_title' => 'Restored', 'post_modified_gmt' => '2019-01-01 00:00:00'], ['ID' => %d]);`, ids[0], ids[1], ids[2], ids[3]))
	copied.expect(t, change(mirror.Changed, ids[0]), change(mirror.Changed, ids[1]), change(mirror.Changed, ids[2]), change(mirror.Changed, ids[3]))
	downloads = 0
	copied.expect(t)
	expect.Equal(t, "downloads in a quiet run", downloads, 0)
}

func TestLiveSyncFollowsTermsInAnImposedOrder(t *testing.T) {
	site := livewp.Main(t)
	site.Plugin(t, `add_filter('get_terms_orderby', fn () => 't.term_id % 7');`)
	t.Cleanup(func() {
		site.PHP(t, `global $wpdb; $wpdb->query("DELETE t, x FROM $wpdb->terms t JOIN $wpdb->term_taxonomy x USING (term_id) WHERE name = 'dragged'");`)
	})
	site.PHP(t, `global $wpdb; $wpdb->query('BEGIN'); for ($i = 0; $i < 230; $i++) {
		$wpdb->insert($wpdb->terms, ['name' => 'dragged', 'slug' => "dragged-$i"]);
		$wpdb->insert($wpdb->term_taxonomy, ['term_id' => $wpdb->insert_id, 'taxonomy' => 'category']);
	} $wpdb->query('COMMIT');`)
	client := liveclient.Admin(t, site)
	copied := &follower[terms.Term]{feed: mirror.Of(client, client.Categories, terms.Query{Search: "dragged"})}
	copied.catchUp(t).expect(t)
	expect.Equal(t, "terms", len(copied.items), 230)
}

func TestLiveSyncFindsAnEditInTheSameSecondAsTheLastRun(t *testing.T) {
	site := livewp.Main(t)
	client := liveclient.Admin(t, site)
	id := insertPosts(t, site, "post", 1)[0]
	copied := &follower[posts.Post]{feed: mirror.Of(client, client.Posts, posts.Query{Include: []int64{id}})}
	copied.catchUp(t)
	var previous *posts.Post
	for try := range 60 {
		post := expect.Must(client.Posts.Update(t.Context(), id, posts.Input{Title: new(fmt.Sprint("Edit ", try))}))(t)
		copied.expect(t, change(mirror.Changed, id))
		if previous != nil && previous.ModifiedGMT.Equal(post.ModifiedGMT.Time) {
			return
		}
		previous = post
	}
	t.Skip("the site is too slow for two edits and a run to fit in one second")
}

func TestLiveSyncFindsAnEditAfterTheZoneChanges(t *testing.T) {
	site := livewp.Main(t)
	client := liveclient.Admin(t, site)
	ids := insertPosts(t, site, "post", 2)
	expect.Must(client.Posts.Update(t.Context(), ids[0], posts.Input{Title: new("Recent")}))(t)
	copied := &follower[posts.Post]{feed: mirror.Of(client, client.Posts, posts.Query{Include: ids}, rest.Fields("title"))}
	copied.catchUp(t)

	zone := site.PHP(t, `echo get_option('timezone_string');`)
	t.Cleanup(func() { site.PHP(t, `update_option('timezone_string', '`+zone+`');`) })
	site.PHP(t, fmt.Sprintf(`update_option('timezone_string', 'UTC'); wp_update_post(['ID' => %d, 'post_title' => 'Edited']);
		update_option('timezone_string', 'Asia/Dubai');`, ids[1]))
	copied.expect(t, change(mirror.Changed, ids[1]))
}

func TestLiveAPostThatBecomesStickyLeavesAFeedOfTheOthers(t *testing.T) {
	site := livewp.Main(t)
	client := liveclient.Admin(t, site)
	id := insertPosts(t, site, "post", 1)[0]
	copied := &follower[posts.Post]{feed: mirror.Of(client, client.Posts, posts.Query{Sticky: new(false)}, rest.Fields("title"))}
	copied.catchUp(t)
	expect.Must(client.Posts.Update(t.Context(), id, posts.Input{Sticky: new(true)}))(t)
	copied.expect(t, change(mirror.Removed, id))
}

func TestLiveSyncFollowsEveryKindOfCollection(t *testing.T) {
	site := livewp.Main(t)
	site.Plugin(t, `add_action('init', fn() => register_post_type('mirrored', ['public' => true, 'show_in_rest' => true]));`)
	client := liveclient.Admin(t, site)
	post := func(postType string) [3]string {
		return [3]string{
			`wp_insert_post(['post_type' => '` + postType + `', 'post_title' => 'Old', 'post_status' => 'publish', 'post_date' => '2020-01-01 00:00:00'])`,
			`wp_update_post(['ID' => $id, 'post_title' => 'Renamed'])`, `wp_delete_post($id, true)`,
		}
	}
	term := func(taxonomy string) [3]string {
		return [3]string{
			`wp_insert_term('Old', '` + taxonomy + `')['term_id']`,
			`wp_update_term($id, '` + taxonomy + `', ['name' => 'Renamed'])`, `wp_delete_term($id, '` + taxonomy + `')`,
		}
	}
	for route, php := range map[string][3]string{
		"pages": post("page"), "media": post("attachment"), "mirrored": post("mirrored"),
		"categories": term("category"), "tags": term("post_tag"),
		"comments": {
			`wp_insert_comment(['comment_post_ID' => 1, 'comment_content' => 'Old'])`,
			`wp_update_comment(['comment_ID' => $id, 'comment_content' => 'Renamed'])`, `wp_delete_comment($id, true)`,
		},
		"users": {`wp_create_user('mirrored', wp_generate_password())`, `wp_update_user(['ID' => $id, 'display_name' => 'Renamed'])`, `wp_delete_user($id)`},
	} {
		t.Run(route, func(t *testing.T) {
			copied := &follower[json.RawMessage]{feed: mirror.New[json.RawMessage](client, "/wp/v2/"+route, url.Values{})}
			copied.catchUp(t)
			var id int64
			expect.Must(fmt.Sscan(site.PHP(t, "echo "+php[0]+";"), &id))(t)
			remove := sync.OnceFunc(func() { site.PHP(t, fmt.Sprintf("$id = %d; %s;", id, php[2])) })
			t.Cleanup(remove)
			copied.expect(t, change(mirror.Added, id))

			site.PHP(t, fmt.Sprintf("$id = %d; %s;", id, php[1]))
			copied.expect(t, change(mirror.Changed, id))
			if item := string(*copied.items[id]); !strings.Contains(item, "Renamed") {
				t.Errorf("item %s", item)
			}
			remove()
			copied.expect(t, change(mirror.Removed, id))
			copied.full = true
			copied.expect(t)
		})
	}
}

func TestLiveSyncWorksOnMessyHosts(t *testing.T) {
	for _, kind := range []livewp.Kind{livewp.PlainPermalinks, livewp.Warnings} {
		t.Run(string(kind), func(t *testing.T) {
			site := livewp.Variant(t, kind)
			client := liveclient.Admin(t, site)
			ids := insertPosts(t, site, "post", 2)
			copied := &follower[posts.Post]{feed: mirror.Of(client, client.Posts, posts.Query{Include: ids}, rest.Embed())}
			copied.catchUp(t)
			expect.Must(client.Posts.Update(t.Context(), ids[0], posts.Input{Title: new("Edited")}))(t)
			expect.Must(client.Posts.Trash(t.Context(), ids[1]))(t)
			copied.expect(t, change(mirror.Changed, ids[0]), change(mirror.Removed, ids[1]))
		})
	}
}

func TestLiveAPasswordRevokedDuringARunRemovesNothing(t *testing.T) {
	site := livewp.Main(t)
	account := site.Admin
	account.AppPassword = site.PHP(t, fmt.Sprintf(`echo WP_Application_Passwords::create_new_application_password(%d, ['name' => 'mirror'])[0];`, account.ID))
	revoke := sync.OnceFunc(func() {
		site.PHP(t, fmt.Sprintf(`foreach (WP_Application_Passwords::get_user_application_passwords(%[1]d) as $p)
			if ($p['name'] === 'mirror') WP_Application_Passwords::delete_application_password(%[1]d, $p['uuid']);`, account.ID))
	})
	t.Cleanup(revoke)
	client := liveclient.As(t, site, account)
	copied := &follower[struct{}]{feed: mirror.New[struct{}](client, "/wp/v2/users", nil)}
	copied.catchUp(t)

	revoking := rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		if req.Route == "/wp/v2/users" {
			revoke()
		}
		return client.Do(ctx, req)
	})
	copied.feed = mirror.New[struct{}](revoking, "/wp/v2/users", nil)
	for _, when := range []string{"during", "before"} {
		if err := copied.expectFailure(t); !errors.Is(err, rest.ErrUnauthorized) {
			t.Errorf("revoked %s the run: error %v", when, err)
		}
	}
}

func TestLiveAFailingListQueryRemovesNothing(t *testing.T) {
	site := livewp.Main(t)
	client := liveclient.Admin(t, site)
	ids := insertPosts(t, site, "post", 2)
	copied := &follower[posts.Post]{feed: mirror.Of(client, client.Posts, posts.Query{Include: ids, Search: "Mirrored"}, rest.Edit())}
	copied.catchUp(t)
	expect.Must(client.Posts.Update(t.Context(), ids[0], posts.Input{Title: new("Mirrored, edited")}))(t)
	// WordPress answers a database error with an empty list.
	site.Plugin(t, `add_filter('posts_where', function ($where) { $GLOBALS['wpdb']->suppress_errors(); return "$where AND no_such_column"; });`)
	if page := expect.Must(client.Posts.List(t.Context(), posts.Query{}))(t); len(page.Items) > 0 {
		t.Fatal("the list still works")
	}
	copied.expect(t)
}

func TestLiveAQuietRunTransfersUnderAFifthOfAnExport(t *testing.T) {
	site := livewp.Main(t)
	insertPosts(t, site, "post", 200) // without content, which is the worst case
	proxy := livewp.Proxy(t, site, nil)
	client := liveclient.Admin(t, proxy.Site)
	bytesFor := func(work func()) int64 {
		before := proxy.Traffic()
		work()
		after := proxy.Traffic()
		return after.RequestBytes + after.ResponseBytes - before.RequestBytes - before.ResponseBytes
	}
	q := posts.Query{Exclude: []int64{1}} // WordPress's sample post may be only seconds old
	copied := &follower[posts.Post]{feed: mirror.Of(client, client.Posts, q)}
	copied.catchUp(t)
	quiet := bytesFor(func() { copied.expect(t) })
	export := bytesFor(func() {
		for _, err := range client.Posts.All(t.Context(), q) {
			if err != nil {
				t.Fatal(err)
			}
		}
	})
	t.Logf("%d posts: export %d bytes, quiet run %d bytes, %.2f%%", len(copied.items), export, quiet, 100*float64(quiet)/float64(export))
	if quiet*5 >= export {
		t.Error("the quiet run transferred a fifth or more")
	}
}

func TestLiveAFeedOfTermsKeepsANamedMetaKey(t *testing.T) {
	site := livewp.Main(t)
	site.Plugin(t, `register_term_meta('', 'colour', ['type' => 'string', 'single' => true, 'show_in_rest' => true, 'default' => 'red']);`)
	client := liveclient.Admin(t, site)
	var colours []string
	feed := mirror.Of(client, client.Categories, terms.Query{Slug: []string{"news"}}, rest.Fields("meta.colour"))
	expect.Must(feed.Sync(t.Context(), mirror.Checkpoint{}, func(change mirror.Change[terms.Term]) error {
		colours = append(colours, string(change.Item.Meta["colour"]))
		return nil
	}))(t)

	if got := strings.Join(colours, ","); got != `"red"` {
		t.Errorf(`got the colours %s, want "red"`, got)
	}
}

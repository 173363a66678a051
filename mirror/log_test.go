package mirror_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/companion"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// Each step is PHP. After it, a Sync from the log must leave nothing for a FullSync to find.
// Without an email address, WordPress 6.1 draws an avatar's host by lot.
var loggedSteps = []string{`
	$add = fn(string $title, array $more = []) => wp_insert_post(wp_slash($more + ['post_title' => "Logged $title", 'post_status' => 'publish', 'post_author' => 1]));
	$id['writer'] = wp_insert_user(['user_login' => 'logged-writer', 'user_email' => 'logged@example.test', 'user_pass' => wp_generate_password(), 'role' => 'author']);
	$id['tag'] = wp_insert_term('Logged tag', 'post_tag')['term_id'];
	$id['top'] = wp_insert_term('Logged top', 'category')['term_id'];
	$id['sub'] = wp_insert_term('Logged sub', 'category', ['parent' => $id['top']])['term_id'];
	$id['inner'] = $add('inner', ['post_type' => 'wp_block', 'post_content' => '<p>Old</p>']);
	$id['outer'] = $add('outer', ['post_type' => 'wp_block', 'post_content' => "<!-- wp:block {\"ref\":$id[inner]} /-->"]);
	$id['patterned'] = $add('patterned', ['post_content' => "<!-- wp:block {\"ref\":$id[outer]} /-->"]);
	$id['tagged'] = $add('tagged', ['tags_input' => [$id['tag']]]);
	$id['filed'] = $add('filed', ['post_category' => [$id['sub']]]);
	$id['written'] = $add('written', ['post_author' => $id['writer']]);
	$id['pictured'] = $add('pictured');
	$id['discussed'] = $add('discussed');
	$id['scheduled'] = $add('scheduled', ['post_status' => 'future', 'post_date' => '2099-01-01 00:00:00']);
	$id['parent'] = $add('parent', ['post_type' => 'page']);
	$id['child'] = $add('child', ['post_type' => 'page', 'post_parent' => $id['parent']]);
	$id['grandchild'] = $add('grandchild', ['post_type' => 'page', 'post_parent' => $id['child']]);
	foreach (['image' => 0, 'file' => $id['discussed']] as $name => $parent) {
		$id[$name] = wp_insert_attachment(['post_title' => "Logged $name", 'post_mime_type' => 'image/png'], "$name.png", $parent);
	}
	update_post_meta($id['pictured'], '_thumbnail_id', $id['image']);
	$id['comment'] = wp_insert_comment(['comment_post_ID' => $id['discussed'], 'comment_content' => 'Logged', 'comment_author_email' => 'logged@example.test', 'comment_approved' => 1]);`, `
	wp_update_term($id['tag'], 'post_tag', ['name' => 'Logged renamed']);
	wp_update_term($id['top'], 'category', ['slug' => 'logged-moved']);
	wp_update_post(['ID' => $id['inner'], 'post_content' => '<p>New</p>']);
	wp_update_user(['ID' => $id['writer'], 'display_name' => 'Renamed']);
	update_post_meta($id['image'], '_wp_attachment_image_alt', 'Described');
	wp_update_post(['ID' => $id['parent'], 'post_name' => 'logged-moved']);
	wp_update_post(['ID' => $id['discussed'], 'post_status' => 'draft']);
	wp_publish_post($id['scheduled']);`, `
	wp_delete_term($id['tag'], 'post_tag');
	wp_delete_term($id['top'], 'category');
	wp_delete_attachment($id['image'], true);
	wp_delete_post($id['child'], true);
	wp_delete_user($id['writer'], 1);
	stick_post($id['patterned']);
	wp_publish_post($id['discussed']);`, `
	wp_delete_post($id['discussed'], true);
	wp_trash_post($id['tagged']);
	$remark = (string) wp_insert_comment(['comment_post_ID' => $id['pictured'], 'comment_content' => 'Logged', 'comment_author_email' => 'logged@example.test', 'comment_approved' => 0]);
	wp_set_comment_status($remark, 'approve'); wp_trash_comment($remark); wp_untrash_comment($remark);
	wp_trash_post((string) $id['pictured']); wp_untrash_post((string) $id['pictured']);
	unstick_post((string) $id['patterned']);
	wp_delete_user(wp_insert_user(['user_login' => 'logged-passer', 'user_pass' => wp_generate_password()]));
	set_post_type($id['filed'], 'page');
	wp_delete_post($id['inner'], true);`,
}

func TestLiveTheChangeLogLeavesNothingForAFullRun(t *testing.T) {
	site := livewp.Main(t)
	site.Companion(t)
	client := liveclient.Admin(t, site)
	// The search leaves the seeded posts out, and is a filter that the log knows nothing of.
	followers := map[string]*follower[json.RawMessage]{}
	for route, query := range map[string]url.Values{
		"posts": {"search": {"Logged"}, "_embed": {"author,wp:term,wp:featuredmedia"}, "_fields": {"content,sticky,tags,categories,featured_media,author,_links,_embedded"}},
		"pages": nil, "media": nil, "categories": nil, "tags": nil, "comments": nil, "users": nil,
	} {
		followers[route] = (&follower[json.RawMessage]{feed: mirror.New[json.RawMessage](client, "/wp/v2/"+route, query, rest.Anonymous())}).catchUp(t)
	}
	t.Cleanup(func() {
		site.PHP(t, `$id = get_option('logged_ids'); wp_delete_user($id['writer']); wp_delete_term($id['tag'], 'post_tag');
			foreach (['top', 'sub'] as $name) wp_delete_term($id[$name], 'category');
			foreach (array_diff_key($id, array_flip(['writer', 'tag', 'top', 'sub', 'comment'])) as $one) wp_delete_post($one, true);
			delete_option('logged_ids');`)
	})
	start := expect.Must(companion.Changes(t.Context(), client, ""))(t).Cursor
	for i, step := range loggedSteps {
		site.PHP(t, `$id = get_option('logged_ids', []);`+step+`update_option('logged_ids', $id);`)
		found := 0
		for route, f := range followers {
			found += len(expect.Must(f.try(t))(t))
			check := *f
			check.full = true
			expect.Equal(t, fmt.Sprintf("%s that the log missed in step %d", route, i), expect.Must(check.try(t))(t), nil)
		}
		if found < 5 {
			t.Errorf("step %d gave only %d changes", i, found)
		}
		if _, err := companion.Changes(t.Context(), client, start); err != nil {
			t.Fatalf("step %d left a gap, after which a run does not rely on the log: %v", i, err)
		}
	}
}

func TestLiveAQuietRunIsThreeRequestsUntilTheLogHasAGap(t *testing.T) {
	site := livewp.Main(t)
	site.Companion(t)
	ids := insertPosts(t, site, "post", 2)
	proxy := livewp.Proxy(t, site, nil)
	client := liveclient.Admin(t, proxy.Site)
	copied := (&follower[posts.Post]{feed: mirror.Of(client, client.Posts, posts.Query{}, rest.Fields("title"))}).catchUp(t)
	first := (&follower[posts.Post]{feed: mirror.Of(client, client.Posts, posts.Query{Include: ids[:1]})}).catchUp(t)
	wantQuiet := func() {
		t.Helper()
		before := proxy.Traffic().Requests
		copied.expect(t)
		expect.Equal(t, "requests", proxy.Traffic().Requests-before, 3)
	}
	wantQuiet()

	retitle := fmt.Sprintf(`wp_update_post(['ID' => %d, 'post_title' => uniqid()]);`, ids[1])
	site.PHP(t, retitle)
	first.expect(t)
	refused := errors.New("the index is down")
	next, err := copied.feed.Sync(t.Context(), expect.Must(mirror.ParseCheckpoint(copied.stored))(t), func(mirror.Change[posts.Post]) error { return refused })
	expect.Equal(t, "the handler's error", errors.Is(err, refused), true)
	copied.stored = next.String()
	copied.expect(t, change(mirror.Changed, ids[1]))

	const table = `{$GLOBALS['wpdb']->prefix}wpgo_changes`
	sql := func(statement string) string {
		return `$GLOBALS['wpdb']->query("` + strings.ReplaceAll(statement, "LOG", table) + `");`
	}
	prune := `do_action('wpgo_companion_prune');`
	other := fmt.Sprintf(`clean_post_cache(%d);`, ids[0])
	for name, steps := range map[string][]string{
		"pruned":       {retitle + prune + other + prune + sql("UPDATE LOG SET logged = 1") + prune},
		"switched off": {`deactivate_plugins('` + livewp.CompanionFile + `');`, retitle, `activate_plugin('` + livewp.CompanionFile + `');`},
		"broken":       {sql("RENAME TABLE LOG TO LOG_away") + retitle + sql("RENAME TABLE LOG_away TO LOG")},
		"restored":     {retitle + sql("DELETE FROM LOG") + other},
	} {
		for _, step := range steps {
			site.PHP(t, step)
		}
		expect.Equal(t, name, expect.Must(copied.try(t))(t), []string{change(mirror.Changed, ids[1])})
		wantQuiet()
	}
	site.SwitchCompanion(t, false)
	site.PHP(t, retitle)
	copied.expect(t, change(mirror.Changed, ids[1]))
}

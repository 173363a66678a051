package kept_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/comments"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/site"
	"github.com/wordpress/wordpress/terms"
	"github.com/wordpress/wordpress/users"
)

// respelled is text that WordPress stores in another spelling, for some users or in some fields.
var respelled = []string{
	`Fish & chips, R&D, AT&T; &amp; &copy; &copy &#169; &#xA9; &nbsp;&hellip; &apos;a&apos; &#150; &check; &bogus;`,
	`=> and ->, b > a, a < b, I <3 you, x <= y`,
	`"Double", 'single', “curly”, ‘both’, dash -- dash, back\slash and \\two`,
	"日本語のテキスト، العربية, Ελληνικά, 👩\u200d👩\u200d👧 🎉, é and é, zero\u200bwidth",
	"  spaces,\ttabs\r\nand Windows lines\n\n\n",
	`<P CLASS=big ID='a'>Upper case<BR>and<br/>breaks<hr   /></P>`,
	`<a href='https://example.com/?a=1&b=2&copy=3#x' target=_blank title="say 'hi'">link</a> <a href="mailto:a@example.com" rel="nofollow  me">mail</a>`,
	`<img src="https://example.com/a b.png" alt='a "b" & c' width=10 height="20" loading="lazy"><img src="/a.png" alt="">`,
	`<p style="color: red;  margin : 0 auto ; background-color:#fff;">styled</p><span style="">empty</span><p class="">none</p>`,
	`<table><thead><tr><th scope="col">A</th></tr></thead><tbody><tr><td colspan=2 data-x="1">B<td>unclosed</table>`,
	`<ul><li>one<li>two</ul><details open><summary>More</summary>text</details><video controls src="https://example.com/a.mp4"></video>`,
	"<pre><code>if (a &lt; b &amp;&amp; c) { return \"\\n\"; } // 100%\n</code></pre>",
	`[gallery ids="1,2"] [caption id="a" width="3"]<img src="/a.png" /> Text[/caption] https://example.com/watch?v=1&t=2`,
	`Before<!--more Read on-->after<!--nextpage--><!-- a note -- with dashes -->`,
	`<!-- wp:core/paragraph { "align": "center", "n": 1.50, "o": {}, "s": "a & \u003cb\u003eb\u003c/b\u003e -- \"c\" https:\/\/example.com é" } --><p>x</p><!-- /wp:core/paragraph -->`,
	`<!-- wp:acme/empty {} --><!-- /wp:acme/empty --><!-- wp:spacer {"height":"1px","list":[1,null,true,{"a":""}]} /-->`,
}

func lostFields(t *testing.T, err error) string {
	t.Helper()
	partly, ok := errors.AsType[*rest.NotKeptError](err)
	if !ok {
		t.Fatalf("got %v, want a NotKeptError", err)
	}
	return strings.Join(slices.Sorted(maps.Keys(partly.Fields)), " ")
}

// newAuthor returns a client whose markup passes kses. What it wrote is deleted with it.
func newAuthor(t *testing.T, live *livewp.Site) *wordpress.WordpressClient {
	var account livewp.Account
	expect.NoError(t, json.Unmarshal([]byte(live.PHP(t, `
		$id = wp_insert_user(['user_login' => 'kept-author', 'user_pass' => wp_generate_password(), 'role' => 'author']);
		[$password] = WP_Application_Passwords::create_new_application_password($id, ['name' => 'test']);
		echo json_encode(['ID' => $id, 'Login' => 'kept-author', 'AppPassword' => $password]);`)), &account))
	t.Cleanup(func() {
		live.PHP(t, fmt.Sprintf(`require_once ABSPATH . 'wp-admin/includes/user.php';
			foreach (get_posts(['author' => %[1]d, 'post_type' => 'any', 'post_status' => 'any', 'numberposts' => -1]) as $post) wp_delete_post($post->ID, true);
			wp_delete_user(%[1]d);`, account.ID))
	})
	return liveclient.As(t, live, account)
}

func TestLiveRespellingIsNoLoss(t *testing.T) {
	live := livewp.Main(t)
	var contents []string
	expect.NoError(t, json.Unmarshal([]byte(live.PHP(t, `echo json_encode(array_merge(
		array_column(WP_Block_Patterns_Registry::get_instance()->get_all_registered(), 'content'),
		array_column(get_block_templates(), 'content'), array_column(get_block_templates([], 'wp_template_part'), 'content'),
		array_column(get_posts(['post_type' => 'page', 'post_status' => 'any']), 'post_content')));`)), &contents))
	if len(contents) < 20 {
		t.Fatalf("the site ships only %d documents", len(contents))
	}
	var creates []batch.Op
	for _, content := range contents {
		creates = append(creates, batch.Create("/wp/v2/posts", posts.Input{Content: &content}))
	}
	for i, text := range respelled {
		in := posts.Input{Content: &text, Excerpt: &text, Date: time.Date(2001, 2, 3, 4, 5, 6, 7, time.FixedZone("", -3*3600))}
		if i < 5 { // a title takes fewer elements
			in.Title = &text
		}
		creates = append(creates, batch.Create("/wp/v2/posts", in))
	}
	for name, client := range map[string]*wordpress.WordpressClient{"admin": liveclient.Admin(t, live), "author": newAuthor(t, live)} {
		var deletes []batch.Op
		for i, result := range expect.Must(client.Batch.Run(t.Context(), creates, rest.Fields("id")))(t) {
			if deletes = append(deletes, batch.Delete("/wp/v2/posts", result.ID)); result.Err != nil {
				t.Errorf("%s, document %d: %v", name, i, result.Err)
			}
		}
		expect.NoError(t, expect.Must(client.Batch.Run(t.Context(), deletes))(t).Err())
	}
	t.Logf("%d documents", len(creates))

	admin := liveclient.Admin(t, live)
	for _, text := range respelled[:2] {
		tag := expect.Must(admin.Tags.Create(t.Context(), terms.Input{Name: &text, Description: &text}))(t)
		expect.NoError(t, admin.Tags.Delete(t.Context(), tag.ID))
	}
}

func TestLiveWhatWordPressKeepsInItsOwnWayIsNoLoss(t *testing.T) {
	live, ctx := livewp.Main(t), t.Context()
	admin, author := liveclient.Admin(t, live), newAuthor(t, live)

	in := posts.Input{Title: new("Noted"), Status: posts.StatusPublish}
	if live.AtLeast("6.3") {
		in.Meta = map[string]string{"footnotes": `[{"content":"Café <a href=\"https://example.com/a\">b</a>","id":"a"}]`}
		pattern := expect.Must(admin.Blocks.Create(ctx, posts.Input{Title: new("Loose"), Meta: map[string]string{"wp_pattern_sync_status": "unsynced"}}, rest.Fields("id")))(t)
		expect.NoError(t, admin.Blocks.Delete(ctx, pattern.ID))
	}
	post := expect.Must(author.Posts.Create(ctx, in))(t)
	live.Plugin(t, `add_filter('comment_flood_filter', '__return_false', 99);`)
	expect.Must(liveclient.As(t, live, live.Reader).Comments.Create(ctx, comments.Input{Post: post.ID, Content: new("I like Wordpress")}))(t)

	was := live.PHP(t, `echo json_encode(get_option('WPLANG')); update_option('WPLANG', '');`)
	if was == "false" {
		defer live.PHP(t, `delete_option('WPLANG');`)
	}
	expect.Must(admin.Settings.Update(ctx, site.SettingsInput{Language: new("en_US")}))(t)
}

func TestLiveEditPublishesAPostThatMissedItsSchedule(t *testing.T) {
	live, ctx := livewp.Main(t), t.Context()
	admin := liveclient.Admin(t, live)
	id := expect.Must(admin.Posts.Create(ctx, posts.Input{Title: new("Late"), Date: time.Now().Add(-time.Hour)}))(t).ID
	defer admin.Posts.Delete(ctx, id) //nolint:errcheck // cleaning up
	live.PHP(t, fmt.Sprintf(`global $wpdb; $wpdb->update($wpdb->posts, ['post_status' => 'future'], ['ID' => %d]);`, id))
	post := expect.Must(admin.Posts.Edit(ctx, id, func(*posts.Post) (posts.Input, error) {
		return posts.Input{Status: posts.StatusPublish}, nil
	}, rest.Fields("status")))(t)
	expect.Equal(t, "status", post.Status, posts.StatusPublish)
}

func TestLiveWhatWordPressDropsIsReported(t *testing.T) {
	live, ctx := livewp.Main(t), t.Context()
	live.Plugin(t, `register_meta('post', 'stock', ['type' => 'integer', 'single' => true, 'show_in_rest' => true]);`)
	admin, author := liveclient.Admin(t, live), newAuthor(t, live)

	post, err := author.Posts.Create(ctx, posts.Input{
		Title: new("Mug"), Tags: []int64{999999}, Categories: []int64{1, 999998}, FeaturedMedia: new(int64(999997)),
		Meta: map[string]any{"stock": "3", "glaze": "blue"}, Extra: map[string]any{"genres": []int{1}},
	}, rest.Fields("id"))
	expect.Equal(t, "lost", lostFields(t, err), "categories featured_media genres meta.glaze tags")
	expect.Equal(t, "a create is not to be repeated", errors.Is(err, rest.ErrOutcomeUnknown), true)

	// An author's edit of one link takes away the frame that an administrator put in.
	expect.Must(admin.Posts.Update(ctx, post.ID, posts.Input{Content: new(`<a href="/old">a</a><iframe src="https://example.com"></iframe>`)}))(t)
	post, err = author.Posts.Edit(ctx, post.ID, func(post *posts.Post) (posts.Input, error) {
		return posts.Input{Content: new(strings.Replace(post.Content.Raw, "/old", "/new", 1))}, nil
	})
	expect.Equal(t, "lost in the edit", lostFields(t, err), "content")
	expect.Equal(t, "stored item, names the element, unknown", []any{post.Content.Raw, strings.Contains(err.Error(), "<iframe>"), errors.Is(err, rest.ErrOutcomeUnknown)},
		[]any{`<a href="/new">a</a>`, true, false})

	var updates []batch.Op
	for _, content := range []string{
		`<p onclick="go()">a</p>`, `<script>go()</script>`, `<a href="javascript:go()">a</a>`, `<p style="behavior:url(a)">a</p>`,
		`<svg viewBox="0 0 1 1"></svg>`, `<!-- wp:acme/a {"html":"<iframe></iframe>"} /-->`, `if 1<2 and 3>2`, `a < b, c > d`,
	} {
		updates = append(updates, batch.Update("/wp/v2/posts", post.ID, posts.Input{Content: &content}))
	}
	for i, result := range expect.Must(author.Batch.Run(ctx, updates))(t) {
		var stored posts.Post
		expect.Equal(t, fmt.Sprint("update ", i), []any{result.Outcome, lostFields(t, result.Decode(&stored)), stored.ID}, []any{batch.Partial, "content", post.ID})
	}

	item, err := author.Media.Upload(ctx, media.File{Name: "kept.txt", Reader: strings.NewReader("Some text.\n")}, media.Input{Title: new("A & b"), Meta: map[string]int{"typo": 1}})
	expect.Equal(t, "lost in the upload", lostFields(t, err), "meta.typo")
	defer admin.Media.Delete(context.Background(), item.ID) //nolint:errcheck // cleaning up
	_, err = admin.Settings.Update(ctx, site.SettingsInput{Timezone: new("Mars/Olympus")})
	expect.Equal(t, "lost in the settings", lostFields(t, err), "timezone")
	_, err = author.Users.UpdateMe(ctx, users.Input{Description: new("<h1>Hello</h1>")})
	expect.Equal(t, "lost in the profile", lostFields(t, err), "description")
}

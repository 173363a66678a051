package main

import (
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/gutenberg"
	"github.com/wordpress/wordpress/internal/testing/livewp"
)

// tidyAfter removes the posts and terms that the test goes on to create.
func tidyAfter(t *testing.T, site *livewp.Site) {
	last := strings.Fields(site.PHP(t, `global $wpdb; echo $wpdb->get_var("SELECT MAX(ID) FROM $wpdb->posts"), ' ', $wpdb->get_var("SELECT MAX(term_id) FROM $wpdb->terms");`))
	t.Cleanup(func() {
		site.PHP(t, `global $wpdb;
			foreach ($wpdb->get_col("SELECT ID FROM $wpdb->posts WHERE ID > `+last[0]+`") as $id) wp_delete_post($id, true);
			foreach ($wpdb->get_results("SELECT term_id, taxonomy FROM $wpdb->term_taxonomy WHERE term_id > `+last[1]+`") as $term) wp_delete_term($term->term_id, $term->taxonomy);`)
	})
}

// database changes with any write to a post.
func database(t *testing.T, site *livewp.Site) string {
	return site.PHP(t, `global $wpdb; echo md5(serialize($wpdb->get_results("SELECT * FROM $wpdb->posts ORDER BY ID")));`)
}

const phpPost = `function post($slug) { global $wpdb; return get_post($wpdb->get_var($wpdb->prepare("SELECT ID FROM $wpdb->posts WHERE post_name = %s", $slug))); }`

func TestLivePublish(t *testing.T) {
	site := livewp.Main(t)
	tidyAfter(t, site)
	var posts atomic.Int64
	lossy := livewp.Proxy(t, site, func(r *http.Request) livewp.Fault {
		return livewp.Fault{DropReply: r.Method != http.MethodGet && (strings.HasSuffix(r.URL.Path, "/media") || strings.Contains(r.URL.Path, "/posts/")) && posts.Add(1) <= 3}
	})
	dir := articles.save(t)
	files{
		"MD Café.md":  "---\ntype: page\nstatus: publish\ndate: 2024-03-01T09:30:00+01:00\n---\n[child](md-child.md)",
		"md-child.md": "---\ntype: page\nstatus: publish\nparent: MD Café.md\n---\n",
	}.saveIn(t, dir)
	for try := 0; liveAdmin(lossy.Site).command(t, "publish", dir).Run() != nil && try < 3; {
		try++
	}
	liveAdmin(site).run(t, 0, "publish", dir) // the proxy's links become the site's
	got := site.PHP(t, phpPost+`
		$one = post('md-one');
		$category = get_the_category($one->ID)[0];
		echo implode("\n", [$one->post_title, $one->post_date, post('md-cafe')->post_date_gmt, post('md-three')->post_status,
			get_cat_name($category->parent) . '/' . $category->name, implode(',', wp_list_pluck(get_the_tags($one->ID), 'name')),
			count(get_posts(['post_type' => 'attachment', 's' => 'door'])), count(get_posts(['post_type' => 'any', 'post_status' => 'any', 's' => 'wpgo-v1', 'numberposts' => -1])),
			str_contains($one->post_content, 'wp-image-' . get_post_thumbnail_id($one)),
			str_contains($one->post_content, get_permalink(post('md-two')) . '#setup'), str_contains(post('md-two')->post_content, 'id="setup"'),
			str_contains(post('md-two')->post_content, '"' . get_permalink($one)), str_contains(post('md-cafe')->post_content, '/md-cafe/md-child/'),
			substr_count(apply_filters('the_content', $one->post_content), 'wpgo')]);`)
	expect.Equal(t, "the site", strings.Split(got, "\n"), []string{"Salt &amp; &lt;pepper&gt;", "2024-03-01 09:30:00", "2024-03-01 08:30:00", "draft",
		"MD News/MD Local", "MD R&amp;D,md-shop", "1", "5", "1", "1", "1", "1", "1", "0"})

	// Opening a post in the editor and saving it is no edit.
	if site.AtLeast("6.8") {
		saved := map[string]string{}
		slugs := []string{"md-one", "md-two", "md-child"}
		for i, v := range gutenberg.Judge(t, gutenberg.PHP[[]string](t, slugs, phpPost+`return array_map(fn($slug) => post($slug)->post_content, $input);`)) {
			expect.Equal(t, "faults in the editor", len(v.Invalid)+len(v.Unknown), 0)
			saved[slugs[i]] = v.Saved
		}
		gutenberg.PHP[any](t, saved, phpPost+`foreach ($input as $slug => $content) wp_update_post(wp_slash(['ID' => post($slug)->ID, 'post_content' => $content]));`)
	}

	before := database(t, site)
	contains(t, liveAdmin(site).run(t, 0, "publish", dir).stderr, "0 created, 0 updated, 5 unchanged")
	expect.Equal(t, "database", database(t, site), before)

	site.PHP(t, phpPost+`wp_update_post(['ID' => post('md-three')->ID, 'post_name' => 'md-theirs']); wp_trash_post(post('md-child')->ID);`)
	replaceIn(t, dir, "md-one.md", "See", "Now see")
	result := liveAdmin(site).run(t, 1, "publish", dir)
	for _, want := range []string{"edited on the site (slug)", "in the trash", "0 created"} {
		contains(t, result.stderr, want)
	}
	contains(t, result.stdout, "updated "+filepath.Join(dir, "md-one.md"))
	liveAdmin(site).run(t, 0, "publish", "--force", dir)
	contains(t, liveAdmin(site).run(t, 0, "publish", dir).stderr, "5 unchanged")
}

func TestLivePublishWhereTheSiteRewritesContent(t *testing.T) {
	site := livewp.Main(t)
	tidyAfter(t, site)
	site.Plugin(t, `define('DISALLOW_UNFILTERED_HTML', true); add_filter('content_save_pre', fn($c) => str_replace('<p>Signed</p>', '<p>Signed by the site</p>', $c));`)
	dir := files{"md-filtered.md": "```\na[0]\n```\n\n---\n\n[a](/a?b&c)\n\nSigned", "md-frame.md": `<iframe src="https://example.com"></iframe>`}.save(t)
	contains(t, liveAdmin(site).run(t, 1, "publish", dir).stderr, "1 created, 0 updated, 0 unchanged, 1 not published")
	contains(t, liveAdmin(site).run(t, 1, "publish", dir).stderr, "0 updated, 1 unchanged, 1 not published")
	files{"md-frame.md": "No frame"}.saveIn(t, dir)
	replaceIn(t, dir, "md-filtered.md", "a[0]", "a[1]")
	contains(t, liveAdmin(site).run(t, 0, "publish", dir).stderr, "2 updated")
}

func TestLivePublishAsAnAuthorWhoRenamesAFile(t *testing.T) {
	site := livewp.Main(t)
	tidyAfter(t, site)
	setRole := func(role string) {
		site.PHP(t, `get_user_by('login', '`+site.Reader.Login+`')->set_role('`+role+`');`)
	}
	setRole("author")
	t.Cleanup(func() { setRole("subscriber") })
	author := login(site.URL, site.Reader.Login, site.Reader.AppPassword)
	const text = "---\nstatus: publish\n---\nSalt & [pepper](/a?b&c)[^1]\n\n![](a.png)\n\n[^1]: Note"
	all := files{"md-old.md": text, "md-empty.md": "---\ntitle: MD empty\n---\n", "a.png": picture(2)}
	contains(t, author.run(t, 0, "publish", all.save(t)).stderr, "2 created")
	contains(t, author.run(t, 0, "publish", all.save(t)).stderr, "2 unchanged")

	delete(all, "md-old.md")
	all["md-new.md"] = text
	dir := all.save(t)
	contains(t, author.run(t, 1, "publish", dir).stderr, `with the slug "md-old"; --move`)
	contains(t, author.run(t, 0, "publish", "--move", dir).stderr, "0 created, 1 updated")
	contains(t, author.run(t, 0, "publish", dir).stderr, "2 unchanged")
	expect.Equal(t, "the slug that redirects", site.PHP(t, phpPost+`echo array_slice(get_post_meta(post('md-new')->ID, '_wp_old_slug'), -1)[0];`), "md-old")
}

func TestLivePublishSparesAPostWhoseSlugIsARespelling(t *testing.T) {
	site := livewp.Main(t)
	tidyAfter(t, site)
	site.PHP(t, `wp_insert_post(['post_title' => 'MD crème', 'post_content' => 'Theirs', 'post_status' => 'publish']);`)
	got := liveAdmin(site).run(t, 1, "publish", files{"md-crème.md": "Ours", "md-the.md": "First", "md-thé.md": "Second"}.save(t))
	for _, want := range []string{"was written or edited on the site", `has taken the slug "md-thé"`, "1 created, 0 updated, 0 unchanged, 2 not published"} {
		contains(t, got.stderr, want)
	}
	expect.Equal(t, "contents", site.PHP(t, phpPost+`echo post('md-creme')->post_content, ' ', trim(strip_tags(post('md-the')->post_content));`), "Theirs First")
}

func TestLiveExportedMarkdownPublishesBack(t *testing.T) {
	site := livewp.Main(t)
	tidyAfter(t, site)
	liveAdmin(site).run(t, 0, "publish", articles.save(t))
	site.PHP(t, `
		$term = wp_insert_term('MD A, B: "C"', 'post_tag')['term_id'];
		$add = fn($post) => wp_insert_post(wp_slash($post + ['post_author' => 1, 'post_status' => 'publish', 'post_title' => 'MD', 'post_content' => 'x']));
		$add(['post_title' => 'MD <em>classic</em>: 日本語', 'post_content' => "One\r\ntwo\r\n\r\n[gallery]\r\n\r\n<a href=\"other.md\">x</a>",
			'post_excerpt' => "a\n---\nb & c", 'post_password' => '007', 'tags_input' => [$term]]);
		$add(['post_status' => 'draft']);
		$add(['post_status' => 'draft', 'post_title' => '']);
		$add(['post_status' => 'future', 'post_date' => '2090-01-01 00:00:00', 'post_content' => '<!-- wp:group --><div>unclosed']);
		$add(['post_title' => 'MD noted', 'post_content' => '<!-- wp:paragraph --><p>Noted</p><!-- /wp:paragraph --><!-- wp:footnotes /-->',
			'meta_input' => ['footnotes' => '[{"id":"a","content":"Editor\'s note"}]']]);
		$child = $add(['post_type' => 'page', 'post_title' => 'MD same']);
		wp_update_post(['ID' => $child, 'post_parent' => $add(['post_type' => 'page', 'post_title' => 'MD parent'])]);
		$add(['post_type' => 'page', 'post_title' => 'MD same']);`)
	dir, before := t.TempDir(), database(t, site)
	for _, route := range []string{"posts", "pages"} {
		liveAdmin(site).run(t, 0, "export", route, "-q", "status=any", "--markdown", dir)
	}
	contains(t, read(t, filepath.Join(dir, "md-one.md")), "date: 2024-03-01T09:30:00+05:30\ncategories: [MD News > MD Local]\ntags: [MD R&D, md-shop]\nfeatured_image: "+site.URL)
	contains(t, read(t, filepath.Join(dir, "md-one.md")), "[^n]: A \\[note] é.")
	contains(t, liveAdmin(site).run(t, 0, "publish", dir).stderr, "0 created, 0 updated")
	expect.Equal(t, "database", database(t, site), before)

	replaceIn(t, dir, "md-classic-日本語.md", "One", "Edited")
	replaceIn(t, dir, "md-noted.md", "Noted", "Edited")
	replaceIn(t, dir, "post.md", "\nx\n", "\nEdited\n")
	contains(t, liveAdmin(site).run(t, 0, "publish", dir).stderr, "0 created, 3 updated")
	contains(t, liveAdmin(site).run(t, 0, "publish", dir).stderr, "0 created, 0 updated")
	if !site.AtLeast("7.0") {
		return
	}

	other, moved := livewp.Variant(t, livewp.PlainPermalinks), t.TempDir()
	tidyAfter(t, other)
	for _, name := range []string{"md-one.md", "md-noted.md", "md-classic-日本語.md", "md-same.md", "md-parent.md"} {
		files{name: read(t, filepath.Join(dir, name))}.saveIn(t, moved)
	}
	contains(t, liveAdmin(other).run(t, 0, "publish", moved).stderr, "5 created")
	contains(t, liveAdmin(other).run(t, 0, "publish", moved).stderr, "5 unchanged")
	expect.Equal(t, "the other site", other.PHP(t, phpPost+`
		$classic = post(sanitize_title('md-classic-日本語'));
		echo $classic->post_title, '|', $classic->post_password, '|', get_the_tags($classic->ID)[0]->name, '|', get_page_uri(post('md-same')), '|', post('md-noted')->footnotes;`),
		`MD <em>classic</em>: 日本語|007|MD A, B: "C"|md-parent/md-same|[{"id":"a","content":"Editor's note"}]`)
}

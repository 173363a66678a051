package rest_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// fillPosts adds published posts of one date, and returns the ids of all published posts.
func fillPosts(t *testing.T, site *livewp.Site, count int) map[int64]bool {
	t.Helper()
	table := scanPostsTable("post", "publish", "0")
	t.Cleanup(func() { site.PHP(t, `global $wpdb; `+table.purge) })
	out := site.PHP(t, fmt.Sprintf(`global $wpdb; $wpdb->query('BEGIN'); for ($i = 0; $i < %d; $i++) { %s } $wpdb->query('COMMIT');
		echo implode(' ', $wpdb->get_col("SELECT ID FROM $wpdb->posts WHERE post_type = 'post' AND post_status = 'publish'"));`, count, table.insert))
	ids := map[int64]bool{}
	for text := range strings.FieldsSeq(out) {
		var id int64
		expect.Must(fmt.Sscan(text, &id))(t)
		ids[id] = true
	}
	return ids
}

func TestLiveWalksAreExactOnMessySites(t *testing.T) {
	site := livewp.Main(t)
	lasting := fillPosts(t, site, 220)
	rows := rest.NewCollection[scanRow, url.Values, any](liveclient.Admin(t, site), "/wp/v2/posts")
	for name, plugin := range map[string]string{
		"ties":          ``,
		"imposed order": `add_filter('posts_orderby', fn () => 'ID % 7');`,
		"random order":  `add_filter('posts_orderby', fn () => 'RAND()');`,
		"fixed size":    `add_action('pre_get_posts', fn ($query) => $query->set('posts_per_page', 60));`,
		"out of memory": `add_filter('rest_prepare_post', function ($post, $_, $request) {
			static $count = 0;
			if ($request['_fields'] !== 'id' && ++$count > 60) { ini_set('memory_limit', '256M'); str_repeat('x', 300 << 20); }
			return $post;
		}, 10, 3);`,
	} {
		t.Run(name, func(t *testing.T) {
			site.Plugin(t, plugin)
			wantEachOnce(t, rows.All(t.Context(), url.Values{"orderby": {"modified"}}, rest.Fields("slug")), lasting)
			if ids := wantEachOnce(t, rows.Scan(t.Context(), nil, rest.Fields("slug")), lasting); !slices.IsSorted(ids) {
				t.Error("Scan's ids do not ascend")
			} else {
				expect.Equal(t, "GetMany", len(expect.Must(rows.GetMany(t.Context(), ids, rest.Fields("slug")))(t)), len(ids))
			}
		})
	}
	t.Run("deletes", func(t *testing.T) {
		var doomed []string
		read := map[int64]bool{}
		for row, err := range rows.All(t.Context(), url.Values{"per_page": {"50"}}, rest.Fields("id")) {
			expect.NoError(t, err)
			read[row.ID] = true
			if doomed = append(doomed, fmt.Sprint(row.ID)); len(doomed)%40 == 0 {
				site.PHP(t, `global $wpdb; $wpdb->query("DELETE FROM $wpdb->posts WHERE post_title = 'scanned' AND ID IN (`+strings.Join(doomed, ",")+`)");`)
			}
		}
		expect.Equal(t, "ids", read, lasting)
	})
}

func TestLiveADroppedQueryStringIsAnError(t *testing.T) {
	site := livewp.Main(t)
	service := liveclient.Admin(t, site).Posts
	for name, err := range filteredReads(t, service) {
		expect.Equal(t, name, err, nil)
	}
	site.Plugin(t, `$_GET = [];`)
	reads := filteredReads(t, service)
	_, reads["search"] = service.List(t.Context(), posts.Query{Search: "tide"})
	for _, err := range reads {
		fakesite.WantError(t, err, rest.ErrFilterIgnored, "query string does not reach")
	}
}

package rest_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/rest"
)

// scanTable fills and empties a collection straight in the database, which is quick.
type scanTable struct {
	insert string // PHP that adds row number $i and sets $id, or sets it to 0 for a row that visitors cannot read
	delete string // PHP that deletes the rows whose ids are listed in $ids
	purge  string // PHP that deletes every row that insert made
}

func scanPostsTable(postType, status, parent string) scanTable {
	return scanTable{
		insert: fmt.Sprintf(`$parent = %s; $wpdb->insert($wpdb->posts, ['post_type' => '%s', 'post_status' => '%s', 'post_parent' => $parent,
			'post_title' => 'scanned', 'post_date' => '2020-01-01', 'post_date_gmt' => '2020-01-01']); $id = $parent ? 0 : $wpdb->insert_id;`, parent, postType, status),
		delete: `$wpdb->query("DELETE FROM $wpdb->posts WHERE ID IN ($ids)");`,
		purge:  `$wpdb->query("DELETE FROM $wpdb->posts WHERE post_title = 'scanned'");`,
	}
}

func TestLiveScanIsExactUnderChurn(t *testing.T) {
	site := livewp.Main(t)
	client := liveclient.Admin(t, site)
	draft := site.PHP(t, `echo wp_insert_post(['post_title' => 'Hides its attachments and comments']);`)
	t.Cleanup(func() { site.PHP(t, `wp_delete_post(`+draft+`, true);`) })
	const hiddenRun = `$i >= 150 && $i < 400`
	deleteTerms := `$wpdb->query("DELETE t, x FROM $wpdb->terms t JOIN $wpdb->term_taxonomy x USING (term_id) WHERE %s");`
	for route, table := range map[string]scanTable{
		"posts": scanPostsTable("post", "publish", "0"),
		"media": scanPostsTable("attachment", "inherit", hiddenRun+" ? "+draft+" : 0"),
		"categories": {
			insert: `$wpdb->insert($wpdb->terms, ['name' => 'scanned', 'slug' => uniqid()]); $id = $wpdb->insert_id;
				$wpdb->insert($wpdb->term_taxonomy, ['term_id' => $id, 'taxonomy' => 'category']);`,
			delete: fmt.Sprintf(deleteTerms, "term_id IN ($ids)"),
			purge:  fmt.Sprintf(deleteTerms, "name = 'scanned'"),
		},
		"comments": {
			insert: `$hidden = ` + hiddenRun + `; $wpdb->insert($wpdb->comments, ['comment_post_ID' => $hidden ? ` + draft + ` : 1,
				'comment_content' => 'scanned']); $id = $hidden ? 0 : $wpdb->insert_id;`,
			delete: `$wpdb->query("DELETE FROM $wpdb->comments WHERE comment_ID IN ($ids)");`,
			purge:  `$wpdb->query("DELETE FROM $wpdb->comments WHERE comment_content = 'scanned'");`,
		},
		"users": {
			insert: `$wpdb->insert($wpdb->users, ['user_login' => uniqid(), 'display_name' => 'scanned']); $id = $wpdb->insert_id;`,
			delete: `$wpdb->query("DELETE FROM $wpdb->users WHERE ID IN ($ids)");`,
			purge:  `$wpdb->query("DELETE FROM $wpdb->users WHERE display_name = 'scanned'");`,
		},
	} {
		t.Run(route, func(t *testing.T) {
			t.Cleanup(func() { site.PHP(t, `global $wpdb; `+table.purge) })
			change := func(deleted []int64, added int) (ids []int64) {
				list, _ := json.Marshal(append([]int64{0}, deleted...))
				out := site.PHP(t, fmt.Sprintf(`global $wpdb; $ids = implode(',', %s); $wpdb->query('BEGIN'); %s $made = [];
					for ($i = 0; $i < %d; $i++) { %s if ($id) $made[] = $id; } $wpdb->query('COMMIT'); echo json_encode($made);`,
					list, table.delete, added, table.insert))
				if err := json.Unmarshal([]byte(out), &ids); err != nil {
					t.Fatal(out, err)
				}
				return ids
			}
			lasting := map[int64]bool{}
			for _, id := range change(nil, 600) {
				lasting[id] = true
			}
			requests := 0
			churning := rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
				// The lowest ids go, because that shifts every row still to be read.
				doomed := 8
				if requests++; requests == 3 {
					doomed = 60
				}
				deleted := slices.Sorted(maps.Keys(lasting))[:doomed]
				change(deleted, 3)
				maps.DeleteFunc(lasting, func(id int64, _ bool) bool { return slices.Contains(deleted, id) })
				return client.Do(ctx, req)
			})
			opts := []rest.Option{rest.Fields("id")}
			if route != "users" {
				opts = append(opts, rest.Anonymous())
			}
			ids, err := scanIDs(t.Context(), churning, "/wp/v2/"+route, nil, opts...)
			if err != nil {
				t.Fatal(err)
			}
			t.Logf("%d items, %d of them lasting, in %d requests", len(ids), len(lasting), requests)
			checkScanExact(t, ids, lasting)

			want := slices.Sorted(maps.Keys(lasting))[:150]
			include := strings.Trim(fmt.Sprint(want), "[]")
			ids, err = scanIDs(t.Context(), client, "/wp/v2/"+route, url.Values{"include": {include}}, append(opts, rest.Parallel(2))...)
			if err != nil || !slices.Equal(ids, want) {
				t.Errorf("with 150 ids to include: got %d, error %v", len(ids), err)
			}
		})
	}
}

func TestLiveScanReadsASiteThatFixesItsPageSize(t *testing.T) {
	site := livewp.Main(t)
	site.Plugin(t, `add_filter('rest_post_query', fn ($args) => ['posts_per_page' => 12] + $args);`)
	ids, err := scanIDs(t.Context(), liveclient.Admin(t, site), "/wp/v2/posts", nil, rest.Fields("id"))
	if want := site.PHP(t, `echo wp_count_posts()->publish;`); err != nil || fmt.Sprint(len(ids)) != want {
		t.Errorf("%d of %s posts, error %v", len(ids), want, err)
	}
}

//go:build unix

package crash

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/comments"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/outbox"
	"github.com/wordpress/wordpress/posts"
)

// A write's key is also the title or comment that it writes: an item's name, and the write's number among that item's.
var keyPattern = regexp.MustCompile(`crash-[a-z]+\d+-v\d+`)

func keyOf(item string, version int) string { return fmt.Sprintf("crash-%s-v%d", item, version) }

func splitKey(key string) (item string, version int) {
	item, number, _ := strings.Cut(strings.TrimPrefix(key, "crash-"), "-v")
	version, _ = strconv.Atoi(number) // the pattern has checked it
	return item, version
}

func siteOf(key string) string {
	item, _ := splitKey(key)
	return siteNames[int(item[len(item)-1])%len(siteNames)]
}

// plan returns the keys of n writes. Of every ten, five update the old posts, two create posts, one comments,
// and one creates a post that the tenth updates.
func plan(n, oldPosts int) (keys []string) {
	versions := map[string]int{}
	for i, updates := 0, 0; i < n; i++ {
		item := fmt.Sprint("new", i)
		switch i % 10 {
		case 0, 2, 4, 6, 8:
			item, updates = fmt.Sprint("old", updates%oldPosts), updates+1
		case 5:
			item = fmt.Sprint("comment", i)
		case 9:
			item = fmt.Sprint("new", i-2)
		}
		versions[item]++
		keys = append(keys, keyOf(item, versions[item]))
	}
	return keys
}

// writeOf returns false for an update of a post whose id is not known yet.
func writeOf(key string, ids map[string]int64) (outbox.Write, bool) {
	const route = "/wp/v2/posts"
	switch item, version := splitKey(key); {
	case strings.HasPrefix(item, "comment"):
		return outbox.Create("/wp/v2/comments", comments.Input{Post: ids["old0"], Content: &key}), true
	case createsPost(item, version):
		return outbox.Create(route, posts.Input{Title: &key, Status: posts.StatusPublish}), true
	default:
		return outbox.Update(route, ids[item], posts.Input{Title: &key}), ids[item] != 0
	}
}

func createsPost(item string, version int) bool {
	return strings.HasPrefix(item, "new") && version == 1
}

// A record is the site's own account of what it has carried out, which owes nothing to the outbox or the proxy.
type record struct {
	t    *testing.T
	site *livewp.Site
	path string
}

func keepRecord(t *testing.T, site *livewp.Site) record {
	r := record{t, site, filepath.Join(t.TempDir(), "record")}
	expect.NoError(t, os.WriteFile(r.path, nil, 0o600))
	site.Plugin(t, `
		$note = fn(string $text) => file_put_contents(`+strconv.Quote(r.path)+`, "$text\n", FILE_APPEND | LOCK_EX);
		add_action('wp_insert_post', fn($id, $post) => $post->post_status === 'publish' && $note($post->post_title), 10, 2);
		add_action('wp_insert_comment', fn($id, $comment) => $note($comment->comment_content), 10, 2);
		add_filter('duplicate_comment_id', '__return_false'); // or WordPress would hide a comment that is sent twice`)
	return r
}

// keys lists the writes as the site carried them out.
func (r record) keys() []string {
	return keyPattern.FindAllString(string(expect.Must(os.ReadFile(r.path))(r.t)), -1)
}

// rows lists the titles and comments in the site's database, drafts and the trash included.
func (r record) rows() (keys []string) {
	expect.NoError(r.t, json.Unmarshal([]byte(r.site.PHP(r.t, `global $wpdb; echo json_encode($wpdb->get_col(
		"SELECT post_title FROM $wpdb->posts WHERE post_type = 'post' AND post_title LIKE 'crash-%'
		UNION ALL SELECT comment_content FROM $wpdb->comments WHERE comment_content LIKE 'crash-%'"));`)), &keys))
	return keys
}

type findings struct{ Lost, Doubled, OutOfOrder []string }

// judge holds the order in which the site carried writes out, and the rows that it ended with, against the plan.
func judge(planned, carriedOut, rows []string) (f findings) {
	times, latest, last, held := map[string]int{}, map[string]int{}, map[string]string{}, map[string][]string{}
	for _, key := range carriedOut {
		item, version := splitKey(key)
		if times[key]++; version < latest[item] {
			f.OutOfOrder = append(f.OutOfOrder, key)
		}
		latest[item] = max(latest[item], version)
	}
	for _, key := range rows {
		item, _ := splitKey(key)
		held[item] = append(held[item], key)
	}
	for _, key := range planned {
		item, _ := splitKey(key)
		last[item] = key
	}
	for _, key := range planned {
		item, _ := splitKey(key)
		if times[key] == 0 || last[item] == key && !slices.Contains(held[item], key) {
			f.Lost = append(f.Lost, key)
		}
		if times[key] > 1 || last[item] == key && len(held[item]) > 1 {
			f.Doubled = append(f.Doubled, key)
		}
	}
	return f
}

func TestJudgeFindsEachFault(t *testing.T) {
	a1, a2, b1 := keyOf("old0", 1), keyOf("old0", 2), keyOf("new1", 1)
	for name, c := range map[string]struct {
		carriedOut, rows []string
		want             findings
	}{
		"none":        {[]string{a1, b1, a2}, []string{a2, b1}, findings{}},
		"skipped":     {[]string{b1, a2}, []string{a2, b1}, findings{Lost: []string{a1}}},
		"deleted":     {[]string{a1, b1, a2}, []string{a2}, findings{Lost: []string{b1}}},
		"repeated":    {[]string{a1, a1, b1, a2}, []string{a2, b1}, findings{Doubled: []string{a1}}},
		"stray draft": {[]string{a1, b1, a2}, []string{a2, b1, b1}, findings{Doubled: []string{b1}}},
		"swapped":     {[]string{a2, a1, b1}, []string{a1, b1}, findings{Lost: []string{a2}, OutOfOrder: []string{a1}}},
	} {
		expect.Equal(t, name, judge([]string{a1, a2, b1}, c.carriedOut, c.rows), c.want)
	}
}

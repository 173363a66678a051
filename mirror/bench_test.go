package mirror_test

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// generatedSite serves posts of 3 KiB that it does not store, so that the memory in use is the feed's.
func generatedSite(count int) rest.Doer {
	content := strings.Repeat("<p>Lorem ipsum dolor.</p>", 120)
	return rest.DoerFunc(func(_ context.Context, req *rest.Request) (*rest.Response, error) {
		resp := &rest.Response{StatusCode: http.StatusOK, Header: http.Header{"X-Wp-Total": {strconv.Itoa(count)}}}
		switch {
		case req.Route == "/wp/v2/taxonomies":
			resp.Body = []byte(`{}`)
		case req.Route != postsRoute:
			resp.Body = []byte(`{"id":1}`)
		default:
			var page, size int
			if _, err := fmt.Sscan(req.Query.Get("page")+" "+req.Query.Get("per_page"), &page, &size); err != nil {
				return nil, err
			}
			var items []string
			for row := (page - 1) * size; row < min(page*size, count); row++ {
				fields := `,"modified_gmt":"2020-01-01T00:00:00","status":"publish"`
				if !req.Query.Has("_fields") {
					fields += `,"content":{"rendered":"` + content + `"}`
				}
				items = append(items, fmt.Sprintf(`{"id":%d%s}`, 1+row*9, fields))
			}
			resp.Body = []byte("[" + strings.Join(items, ",") + "]")
		}
		return resp, nil
	})
}

// BenchmarkMemory makes a first, a quiet and a full run over 100,000 posts, with the checkpoint stored between them.
// Its figure is all the memory that the process has taken from the system, so run it alone.
func BenchmarkMemory(b *testing.B) {
	const count = 100_000
	feed := mirror.New[posts.Post](generatedSite(count), postsRoute, nil)
	var stored string
	for b.Loop() {
		stored = ""
		changes := 0
		tally := func(mirror.Change[posts.Post]) error { changes++; return nil }
		stored = expect.Must(feed.Sync(b.Context(), expect.Must(mirror.ParseCheckpoint(stored))(b), tally))(b).String()
		stored = expect.Must(feed.Sync(b.Context(), expect.Must(mirror.ParseCheckpoint(stored))(b), tally))(b).String()
		stored = expect.Must(feed.FullSync(b.Context(), expect.Must(mirror.ParseCheckpoint(stored))(b), tally))(b).String()
		if changes != count {
			b.Fatalf("%d changes, want %d", changes, count)
		}
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	b.ReportMetric(float64(stats.Sys)/(1<<20), "MiB-peak")
	b.ReportMetric(float64(len(stored))/count, "checkpoint-B/item")
}

// BenchmarkLiveQuietRun times a Sync that finds nothing against a FullSync, over 2,000 posts of 20 paragraphs with meta and terms.
func BenchmarkLiveQuietRun(b *testing.B) {
	site := livewp.Main(b)
	site.Plugin(b, colourAndMood)
	b.Cleanup(func() {
		site.PHP(b, `global $wpdb; $ids = "SELECT ID FROM $wpdb->posts WHERE post_title = 'timed'";
			$wpdb->query("DELETE FROM $wpdb->postmeta WHERE post_id IN ($ids)");
			$wpdb->query("DELETE FROM $wpdb->term_relationships WHERE object_id IN ($ids)");
			$wpdb->query("DELETE FROM $wpdb->posts WHERE post_title = 'timed'");`)
	})
	site.PHP(b, `global $wpdb; $wpdb->query('BEGIN'); $date = '2020-01-01';
		$content = str_repeat('<!-- wp:paragraph --><p>' . str_repeat('Lorem ipsum dolor sit amet. ', 7) . '</p><!-- /wp:paragraph -->', 20);
		for ($i = 0; $i < 2000; $i++) {
			$wpdb->insert($wpdb->posts, ['post_status' => 'publish', 'post_title' => 'timed', 'post_name' => "timed-$i", 'post_author' => 1,
				'post_content' => $content, 'post_date' => $date, 'post_date_gmt' => $date, 'post_modified' => $date, 'post_modified_gmt' => $date]);
			$id = $wpdb->insert_id;
			$wpdb->insert($wpdb->postmeta, ['post_id' => $id, 'meta_key' => 'colour', 'meta_value' => 'red']);
			$wpdb->insert($wpdb->term_relationships, ['object_id' => $id, 'term_taxonomy_id' => 1]);
		}
		$wpdb->query('COMMIT');`)
	client := liveclient.Admin(b, site)
	feed := mirror.Of(client, client.Posts, posts.Query{})
	since := expect.Must(feed.Sync(b.Context(), mirror.Checkpoint{}, func(mirror.Change[posts.Post]) error { return nil }))(b)
	none := func(c mirror.Change[posts.Post]) error { return fmt.Errorf("post %d is %s", c.ID, c.Kind) }
	var quiet, full time.Duration
	for b.Loop() {
		began := time.Now()
		expect.Must(feed.Sync(b.Context(), since, none))(b)
		between := time.Now()
		expect.Must(feed.FullSync(b.Context(), since, none))(b)
		quiet, full = quiet+between.Sub(began), full+time.Since(between)
	}
	b.ReportMetric(quiet.Seconds()/float64(b.N), "quiet-s")
	b.ReportMetric(full.Seconds()/float64(b.N), "full-s")
	b.ReportMetric(100*quiet.Seconds()/full.Seconds(), "quiet-%")
}

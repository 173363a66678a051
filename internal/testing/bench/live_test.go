package bench_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// addPosts publishes posts with the content of the saved page, until the benchmark ends.
func addPosts(b *testing.B, site *livewp.Site, count int) (ids []int64) {
	page := filepath.Join(b.TempDir(), "page.json")
	expect.NoError(b, os.WriteFile(page, readPage(b), 0o600))
	b.Cleanup(func() { site.PHP(b, `global $wpdb; $wpdb->delete($wpdb->posts, ['post_title' => 'Benchmark']);`) })
	expect.NoError(b, json.Unmarshal([]byte(site.PHP(b, fmt.Sprintf(`global $wpdb; $sample = json_decode(file_get_contents(%q)); $date = '2020-01-01';
		echo json_encode(array_map(fn($i) => $wpdb->insert($wpdb->posts, [
			'post_status' => 'publish', 'post_title' => 'Benchmark', 'post_name' => "benchmark-$i", 'post_author' => 1,
			'post_content' => $sample[$i %% 100]->content->rendered, 'post_date' => $date, 'post_date_gmt' => $date,
		]) ? $wpdb->insert_id : 0, range(1, %d)));`, page, count))), &ids))
	return ids
}

func drain[T any](items iter.Seq2[*T, error], want int) func() error {
	return func() error {
		count := 0
		for _, err := range items {
			if count++; err != nil {
				return err
			}
		}
		if count < want {
			return fmt.Errorf("%d items, want %d", count, want)
		}
		return nil
	}
}

func BenchmarkLiveSmallStruct(b *testing.B) {
	type headline struct {
		ID    int64
		Title rest.Rendered
		Link  string
	}
	site := livewp.Main(b)
	addPosts(b, site, 500)
	client := liveclient.Admin(b, site)
	for b.Loop() {
		whole := timed(b, drain(client.Posts.All(b.Context(), posts.Query{}), 500))
		b.ReportMetric(whole/timed(b, drain(posts.Of[headline](client, "/wp/v2/posts").All(b.Context(), posts.Query{}), 500)), "x-speed")
	}
}

func BenchmarkLiveMergedGets(b *testing.B) {
	ids := addPosts(b, livewp.Main(b), 100)
	site := livewp.Proxy(b, livewp.Main(b), func(*http.Request) livewp.Fault { return livewp.Fault{Delay: distance} })
	getAll := func(adjust func(*wordpress.Bootstrapper)) float64 {
		client, failures := liveclient.Admin(b, site.Site, adjust), make([]error, len(ids))
		return timed(b, func() error {
			together(len(ids), func(i int) { _, failures[i] = client.Posts.Get(b.Context(), ids[i]) })
			return errors.Join(failures...)
		})
	}
	for b.Loop() {
		single := getAll(func(s *wordpress.Bootstrapper) { s.WithMaxConcurrentRequests(6) })
		before := site.Traffic().Requests
		b.ReportMetric(single/getAll(func(s *wordpress.Bootstrapper) { s.WithGetMerging() }), "x-speed")
		b.ReportMetric(float64(site.Traffic().Requests-before), "requests")
	}
}

func BenchmarkLiveImport(b *testing.B) {
	site := livewp.Proxy(b, livewp.Main(b), func(*http.Request) livewp.Fault { return livewp.Fault{Delay: distance} })
	client, post := liveclient.Admin(b, site.Site), posts.Input{Title: new("Benchmark"), Status: posts.StatusPublish}
	b.Cleanup(func() { site.PHP(b, `global $wpdb; $wpdb->delete($wpdb->posts, ['post_title' => 'Benchmark']);`) })
	serial := 1000
	for b.Loop() {
		job := batch.Job{Route: "/wp/v2/posts"}
		oneByOne := timed(b, func() error {
			for range 200 {
				serial++
				job.Items = append(job.Items, batch.Item{Key: fmt.Sprint("sku-", serial), Input: post})
				single := post
				single.Slug = new(fmt.Sprint("single-", serial))
				if _, err := client.Posts.Create(b.Context(), single); err != nil {
					return err
				}
			}
			return nil
		})
		b.ReportMetric(oneByOne/timed(b, func() error {
			report, err := client.Batch.Import(b.Context(), job)
			expect.Equal(b, "created", report.Count(batch.Created), 200)
			return err
		}), "x-speed")
	}
}

package bench_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
	"github.com/wordpress/wordpress/wptest"
)

const user, password = "admin", "abcd efgh ijkl mnop qrst uvwx"

func readPage(b *testing.B) []byte {
	page, err := os.ReadFile("../../../testdata/payloads/posts-100.json")
	if err != nil {
		b.Fatal(err)
	}
	return page
}

func together(n int, call func(caller int)) {
	var callers sync.WaitGroup
	for i := range n {
		callers.Go(func() { call(i) })
	}
	callers.Wait()
}

func timed(b *testing.B, job func() error) float64 {
	began := time.Now()
	if err := job(); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(0, "ns/op")
	return time.Since(began).Seconds()
}

func BenchmarkConnectionsInBursts(b *testing.B) {
	var opened atomic.Int64
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(time.Millisecond)
		if strings.HasSuffix(r.URL.Path, "00") {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = io.WriteString(w, "{}")
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	connections := func(call func(route string)) float64 {
		opened.Store(0)
		for burst := range 50 {
			together(64, func(caller int) { call(fmt.Sprint("/", burst*64+caller)) })
		}
		return float64(opened.Load())
	}
	for b.Loop() {
		client := fakesite.Build(b, wordpress.Bootstrap(server.URL).WithRetryPolicy(&retry.Policy{BaseDelay: time.Millisecond}))
		b.ReportMetric(connections(func(route string) { fakesite.Call(b, client, "GET "+route) }), "connections")
		b.ReportMetric(connections(func(route string) {
			if resp, err := server.Client().Get(server.URL + route); err == nil {
				_, _ = io.Copy(io.Discard, resp.Body)
				_ = resp.Body.Close()
			}
		}), "bare-connections")
		b.ReportMetric(0, "ns/op")
	}
}

func BenchmarkIdenticalGETs(b *testing.B) {
	for b.Loop() {
		site := fakesite.Script(fakesite.Reply{Delay: 300 * time.Millisecond})
		client := fakesite.Build(b, site.Bootstrap().WithRequestDeduplication())
		together(200, func(int) { fakesite.Call(b, client, "GET /wp/v2/posts") })
		b.ReportMetric(float64(len(site.Requests())), "requests")
		b.ReportMetric(0, "ns/op")
	}
}

const distance = 50 * time.Millisecond

func BenchmarkParallelPages(b *testing.B) {
	page, workers := readPage(b), make(chan struct{}, 8)
	var sample []json.RawMessage
	expect.NoError(b, json.Unmarshal(page, &sample))
	items := make([][]byte, 2000)
	for i := range items {
		_, members, _ := bytes.Cut(sample[i%len(sample)], []byte(",")) // the id comes first
		items[i] = fmt.Appendf(nil, `{"id":%d,%s`, 2*(i+1), members)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(distance)
		workers <- struct{}{}
		time.Sleep(300 * time.Millisecond)
		<-workers
		number, _ := strconv.Atoi(r.FormValue("page"))
		size, _ := strconv.Atoi(r.FormValue("per_page"))
		w.Header().Set("X-WP-Total", strconv.Itoa(len(items)))
		w.Header().Set("X-WP-TotalPages", strconv.Itoa((len(items)+size-1)/size))
		_, _ = fmt.Fprintf(w, "[%s]", bytes.Join(items[min((number-1)*size, len(items)):min(number*size, len(items))], []byte(",")))
	}))
	defer server.Close()
	client := fakesite.Build(b, wordpress.Bootstrap(server.URL))
	walk := func(parallel int) float64 {
		return timed(b, func() error {
			count := 0
			for _, err := range client.Posts.All(b.Context(), posts.Query{}, rest.Parallel(parallel)) {
				if count++; err != nil {
					return err
				}
			}
			expect.Equal(b, "posts", count, 2000)
			return nil
		})
	}
	for b.Loop() {
		b.ReportMetric(walk(1)/walk(8), "x-speed")
	}
}

func BenchmarkManyRemovals(b *testing.B) {
	for b.Loop() {
		site := wptest.NewServer(b, wptest.InProcess())
		for range 5100 {
			site.AddPost(wptest.Post{Title: "Post", Slug: rand.Text(), Date: time.Now().Add(-time.Hour)})
		}
		client := fakesite.Build(b, wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()))
		feed, removed := mirror.New[struct{}](client, "/wp/v2/posts", nil), 0
		since := expect.Must(feed.Sync(b.Context(), mirror.Checkpoint{}, func(mirror.Change[struct{}]) error { return nil }))(b)
		for id := range int64(5000) {
			site.DeletePost(id + 1)
		}
		before := len(site.Requests())
		expect.Must(feed.Sync(b.Context(), since, func(mirror.Change[struct{}]) error { removed++; return nil }))(b)
		expect.Equal(b, "removals", removed, 5000)
		b.ReportMetric(float64(len(site.Requests())-before), "requests")
		b.ReportMetric(0, "ns/op")
	}
}

func BenchmarkLiveBatchAndGetMany(b *testing.B) {
	site := livewp.Proxy(b, livewp.Main(b), func(*http.Request) livewp.Fault { return livewp.Fault{Delay: distance} })
	client, ctx := liveclient.Admin(b, site.Site), b.Context()
	draft := posts.Input{Title: new("Benchmark"), Status: posts.StatusDraft}
	b.Cleanup(func() { site.PHP(b, `global $wpdb; $wpdb->delete($wpdb->posts, ['post_title' => 'Benchmark']);`) })
	for b.Loop() {
		var ids []int64
		oneByOne := timed(b, func() error {
			for range 200 {
				post, err := client.Posts.Create(ctx, draft)
				if err != nil {
					return err
				}
				ids = append(ids, post.ID)
			}
			return nil
		})
		b.ReportMetric(oneByOne/timed(b, func() error {
			results, err := client.Batch.Run(ctx, slices.Repeat([]batch.Op{batch.Create("/wp/v2/posts", draft)}, 200))
			return errors.Join(err, results.Err())
		}), "x-speed-batch")

		oneByOne = timed(b, func() error {
			for _, id := range ids[:100] {
				if _, err := client.Posts.Get(ctx, id); err != nil {
					return err
				}
			}
			return nil
		})
		b.ReportMetric(oneByOne/timed(b, func() error {
			many, err := client.Posts.GetMany(ctx, ids[:100])
			expect.Equal(b, "posts", len(many), 100)
			return err
		}), "x-speed-getmany")
	}
}

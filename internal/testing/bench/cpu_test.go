//go:build unix

package bench_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/retry"
)

// cost is what one operation takes. Its relative CPU is to the baseline's in the same round.
type cost struct{ cpu, relative, bytes, allocs float64 }

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only on a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// compare returns the median cost of each operation over interleaved rounds. The first is the baseline.
// It goes by the process's CPU time, garbage collection included, which other load disturbs least,
// and compares within a round, because a shared machine's speed drifts from second to second.
func compare(b *testing.B, perRound int, operations ...func() error) []cost {
	const rounds = 61
	samples := make([][]cost, len(operations))
	for round := range rounds {
		for i, operation := range operations {
			var before, after runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&before)
			began := cpuTime()
			for range perRound {
				if err := operation(); err != nil {
					b.Fatal(err)
				}
			}
			took, n := cpuTime()-began, float64(perRound)
			runtime.ReadMemStats(&after)
			samples[i] = append(samples[i], cost{cpu: float64(took) / n, bytes: float64(after.TotalAlloc-before.TotalAlloc) / n, allocs: float64(after.Mallocs-before.Mallocs) / n})
			samples[i][round].relative = samples[i][round].cpu / samples[0][round].cpu
		}
	}
	medians := make([]cost, len(operations))
	for i, costs := range samples {
		slices.SortFunc(costs, func(a, b cost) int { return cmp.Or(cmp.Compare(a.relative, b.relative), cmp.Compare(a.cpu, b.cpu)) })
		medians[i] = costs[rounds/2]
	}
	b.ReportMetric(0, "ns/op")
	return medians
}

// get is what a Go engineer writes by hand.
func get(ctx context.Context, client *http.Client, address string) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	req.SetBasicAuth(user, password)
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return io.ReadAll(resp.Body)
}

// plainPost has the fields of posts.Post that a page holds, in the types that are cheapest for encoding/json.
type plainPost struct {
	ID                            int64
	Date, Modified                string
	DateGMT                       string `json:"date_gmt"`
	ModifiedGMT                   string `json:"modified_gmt"`
	Link, Slug, Status, Type      string
	Template, Format              string
	GUID, Title, Content, Excerpt struct {
		Rendered  string
		Protected bool
	}
	Author           int64
	FeaturedMedia    int64    `json:"featured_media"`
	CommentStatus    string   `json:"comment_status"`
	PingStatus       string   `json:"ping_status"`
	ClassList        []string `json:"class_list"`
	Sticky           bool
	Categories, Tags []int64
	Meta             map[string]json.RawMessage
	Links            json.RawMessage `json:"_links"`
}

// replaying answers at once, without a length, as PHP does.
type replaying []byte

func (r replaying) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}},
		Body: io.NopCloser(bytes.NewReader(r)), ContentLength: -1}, nil
}

func BenchmarkListOf100(b *testing.B) {
	clean := readPage(b)
	quirky := []byte(strings.NewReplacer(`"meta":{"footnotes":""}`, `"meta":[],"acf":false`, `"sticky":false`, `"sticky":"0"`).Replace(string(clean)))
	if n := bytes.Count(quirky, []byte(`"acf":false`)); n != 100 {
		b.Fatalf("%d posts have a quirk", n)
	}
	list := func(page []byte) func() error {
		client := fakesite.Build(b, wordpress.Bootstrap(fakesite.URL).WithHTTPClient(&http.Client{Transport: replaying(page)}))
		return func() error {
			got, err := client.Posts.List(b.Context(), posts.Query{PerPage: 100})
			if err == nil && len(got.Items) != 100 {
				err = errors.New("posts are missing")
			}
			return err
		}
	}
	bare := &http.Client{Transport: replaying(clean)}
	for b.Loop() {
		costs := compare(b, 15, func() error {
			body, err := get(b.Context(), bare, fakesite.API+"/wp/v2/posts?per_page=100")
			return errors.Join(err, json.Unmarshal(body, new([]plainPost)))
		}, list(clean), list(quirky))
		b.ReportMetric(costs[1].cpu/1e6, "cpu-ms")
		b.ReportMetric(1/costs[1].relative, "x-speed")
		b.ReportMetric(costs[1].bytes/costs[0].bytes, "x-bytes")
		b.ReportMetric(1/costs[2].relative, "x-speed-quirks")
	}
}

func BenchmarkRawOverLoopback(b *testing.B) {
	body := []byte(`{"id":1,"content":"` + strings.Repeat("x", 7000) + `"}`)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", fakesite.LoggedIn)
		_, _ = w.Write(body)
	}))
	defer server.Close()
	settings := wordpress.Bootstrap(server.URL).WithAuth(auth.AppPassword(user, password)).
		WithRequestDeduplication().WithMaxConcurrentRequests(8).WithRetryPolicy(retry.Standard())
	raw := func(client *wordpress.WordpressClient) func() error {
		return func() error {
			_, err := client.Raw(b.Context(), wordpress.Request{Route: "/wp/v2/posts/1"})
			return err
		}
	}
	chain := raw(fakesite.Build(b, settings))
	hit := raw(fakesite.Build(b, settings.WithCache(cache.Options{TTL: time.Hour})))
	for b.Loop() {
		costs := compare(b, 1000, func() error {
			_, err := get(b.Context(), server.Client(), server.URL+"/wp-json/wp/v2/posts/1")
			return err
		}, chain, hit)
		b.ReportMetric(costs[0].cpu/1e3, "bare-cpu-µs")
		b.ReportMetric(costs[1].relative, "x-cpu")
		b.ReportMetric(costs[1].allocs-costs[0].allocs, "more-allocs")
		b.ReportMetric(costs[2].relative, "x-cpu-cache-hit")
	}
}

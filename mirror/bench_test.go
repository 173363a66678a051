package mirror_test

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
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
		case req.Route != postsRoute:
			resp.Body = []byte(`{"id":1,"gmt_offset":0}`)
		case req.Query.Has("modified_after"):
			resp = emptyList()
		default:
			var page, size int
			if _, err := fmt.Sscan(req.Query.Get("page")+" "+req.Query.Get("per_page"), &page, &size); err != nil {
				return nil, err
			}
			var items []string
			for row := (page - 1) * size; row < min(page*size, count); row++ {
				fields := ""
				if !req.Query.Has("_fields") {
					fields = `,"modified_gmt":"2020-01-01T00:00:00","status":"publish","content":{"rendered":"` + content + `"}`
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

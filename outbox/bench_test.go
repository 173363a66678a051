package outbox_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strconv"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/outbox"
)

// BenchmarkDrain sends a full queue to a site without the plugin that answers at once.
// A post takes two writes and an update a read, so both are two requests.
func BenchmarkDrain(b *testing.B) {
	for _, shape := range []string{"posts", "updates", "updates of one post"} {
		for _, size := range []int{1000, 10_000} {
			b.Run(fmt.Sprintf("%s/%d", shape, size), func(b *testing.B) {
				for range b.N {
					b.StopTimer()
					r := newRig(b)
					r.clients.Store(blog, instantSite(b))
					tx := expect.Must(r.DB().Begin())(b)
					for i := range size {
						write := map[string]outbox.Write{"posts": publish("x"), "updates": retitle(int64(1+i), "x"), "updates of one post": retitle(1, "x")}[shape]
						expect.NoError(b, r.EnqueueTx(b.Context(), tx, blog, fmt.Sprint(i), write))
					}
					expect.NoError(b, tx.Commit())

					b.StartTimer()
					stop := r.run()
					for r.get(fmt.Sprint(size-1)).State == outbox.Pending {
						time.Sleep(20 * time.Millisecond)
					}
					stop()
					b.StopTimer()
					for entry, err := range r.List(b.Context(), outbox.Pending, outbox.Partial, outbox.Refused, outbox.Parked) {
						b.Fatalf("not done: %+v, %v", entry, err)
					}
				}
				b.ReportMetric(float64(b.N*size)/b.Elapsed().Seconds(), "writes/s")
			})
		}
	}
}

// BenchmarkThrough enqueues each write in a transaction of its own while the outbox runs.
func BenchmarkThrough(b *testing.B) {
	const size = 1000
	for range b.N {
		r := newRig(b)
		r.clients.Store(blog, instantSite(b))
		stop := r.run()
		for i := range size {
			r.add(fmt.Sprint(i), retitle(int64(1+i), "x"))
		}
		r.await(fmt.Sprint(size-1), outbox.Done)
		stop()
	}
	b.ReportMetric(float64(b.N*size)/b.Elapsed().Seconds(), "writes/s")
}

// instantSite echoes each write, so that its own work does not grow with the queue.
func instantSite(b *testing.B) *wordpress.WordpressClient {
	return fakesite.Build(b, fakesite.New(func(req fakesite.Request) fakesite.Reply {
		item := map[string]any{"id": 1, "status": "draft", "title": map[string]string{"raw": "old"}}
		if id, err := strconv.Atoi(path.Base(req.URL.Path)); err == nil {
			item["id"] = id
		}
		if req.Method != http.MethodGet {
			_ = json.Unmarshal([]byte(req.Body), &item) // a wrong reply fails the benchmark
			item["title"] = map[string]any{"raw": item["title"]}
		}
		return fakesite.Reply{Body: string(expect.Must(json.Marshal(item))(b))}
	}).Bootstrap())
}

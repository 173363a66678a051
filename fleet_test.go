package wordpress_test

import (
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/concurrency"
	"github.com/wordpress/wordpress/retry"
)

const fleetSize = 1000

// everySite answers for any host, with no connection whose goroutines could pass for a client's.
type everySite struct{}

func (everySite) RoundTrip(req *http.Request) (*http.Response, error) {
	return &http.Response{
		StatusCode: http.StatusOK, Request: req, Header: http.Header{"Content-Type": {"application/json"}},
		Body: io.NopCloser(strings.NewReader(`{"id":1}`)),
	}, nil
}

// deriveFleet returns clients with every stage on. Used ones have each cached one reply.
func deriveFleet(tb testing.TB, used bool) []*wordpress.WordpressClient {
	base, err := wordpress.Bootstrap("base.test").WithHTTPClient(&http.Client{Transport: everySite{}}).
		WithCache(cache.Options{}).WithRequestDeduplication().WithMaxConcurrentRequests(4).
		WithRateLimit(10, 10).WithCircuitBreaker(concurrency.BreakerOptions{}).WithRetryPolicy(retry.Standard()).Build()
	if err != nil {
		tb.Fatal(err)
	}
	fleet := make([]*wordpress.WordpressClient, fleetSize)
	for i := range fleet {
		fleet[i], err = base.Derive(fmt.Sprintf("site%d.test", i)).WithAuth(auth.AppPassword("admin", fmt.Sprint("password", i))).Build()
		if err == nil && used {
			_, err = fleet[i].Posts.Get(tb.Context(), 1)
		}
		if err != nil {
			tb.Fatal(err)
		}
	}
	return fleet
}

func TestIdleClientsHoldNoGoroutines(t *testing.T) {
	before := goleak.IgnoreCurrent()
	fleet := deriveFleet(t, true)
	goleak.VerifyNone(t, before)
	runtime.KeepAlive(fleet)
}

func BenchmarkIdleClients(b *testing.B) {
	liveHeap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the first only ages pools and queues cleanups
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	for _, state := range []string{"new", "used"} {
		b.Run(state, func(b *testing.B) {
			var each float64
			var goroutines int
			for b.Loop() {
				heapBefore, goroutinesBefore := liveHeap(), runtime.NumGoroutine()
				fleet := deriveFleet(b, state == "used")
				each = max(each, (liveHeap()-heapBefore)/fleetSize/1024)
				goroutines = max(goroutines, runtime.NumGoroutine()-goroutinesBefore)
				runtime.KeepAlive(fleet)
			}
			b.ReportMetric(each, "KiB/client")
			b.ReportMetric(float64(goroutines), "goroutines")
			if each >= 64 || goroutines > 0 {
				b.Errorf("%.1f KiB each and %d goroutines, want under 64 KiB and none", each, goroutines)
			}
		})
	}
}

func TestRootPackageCompilesNoOptionalDependency(t *testing.T) {
	dependencies := func(args ...string) []string {
		listed, err := exec.CommandContext(t.Context(), "go", append([]string{"list", "-deps"}, args...)...).Output()
		if err != nil {
			t.Fatalf("go list %s: %v", args, err)
		}
		return strings.Fields(string(listed))
	}
	root := dependencies(".")
	if !slices.Contains(root, "github.com/maypok86/otter/v2") {
		t.Fatalf("the list lacks even the memory cache: %q", root)
	}
	for _, optional := range []string{
		"github.com/redis", "go.opentelemetry.io", "github.com/spf13", "github.com/schollz/progressbar",
		"pgregory.net/rapid", "go.uber.org/goleak", "github.com/google/go-cmp", "testing", "net/http/httptest",
	} {
		for _, path := range root {
			if strings.HasPrefix(path+"/", optional+"/") {
				t.Errorf("importing the root package compiles %s", path)
			}
		}
	}
}

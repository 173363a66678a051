package otelwp_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/concurrency"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/middleware"
	"github.com/wordpress/wordpress/middleware/otelwp"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
	"github.com/wordpress/wordpress/wptest"
)

type collector struct {
	*tracetest.InMemoryExporter
	tracers *sdktrace.TracerProvider
	reader  *sdkmetric.ManualReader
	hooks   middleware.Hooks
}

func newCollector(t testing.TB, opts otelwp.Options) *collector {
	c := &collector{InMemoryExporter: tracetest.NewInMemoryExporter(), reader: sdkmetric.NewManualReader()}
	c.tracers = sdktrace.NewTracerProvider(sdktrace.WithSyncer(c))
	opts.TracerProvider, opts.MeterProvider = c.tracers, sdkmetric.NewMeterProvider(sdkmetric.WithReader(c.reader))
	c.hooks = expect.Must(otelwp.Hooks(opts))(t)
	return c
}

// series returns each series of the metrics whose names hold part, as a line of text.
func (c *collector) series(t *testing.T, part string) []string {
	var all metricdata.ResourceMetrics
	if err := c.reader.Collect(t.Context(), &all); err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, m := range all.ScopeMetrics[0].Metrics {
		if !strings.Contains(m.Name, part) {
			continue
		}
		switch data := m.Data.(type) {
		case metricdata.Histogram[float64]:
			for _, p := range data.DataPoints {
				lines = append(lines, fmt.Sprintf("%d in %gs: %s", p.Count, p.Sum, text(p.Attributes.ToSlice())))
			}
		case metricdata.Sum[int64]:
			for _, p := range data.DataPoints {
				lines = append(lines, fmt.Sprintf("%d: %s", p.Value, text(p.Attributes.ToSlice())))
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func text(attributes []attribute.KeyValue) string {
	var pairs []string
	for _, a := range attributes {
		pairs = append(pairs, fmt.Sprintf("%s=%v", a.Key, a.Value.AsInterface()))
	}
	slices.Sort(pairs)
	return strings.Join(pairs, " ")
}

func (c *collector) lastSpan() tracetest.SpanStub {
	spans := c.GetSpans()
	return spans[len(spans)-1]
}

func wantAttributes(t *testing.T, span tracetest.SpanStub, pairs ...string) {
	t.Helper()
	for _, pair := range pairs {
		if all := text(span.Attributes); !slices.Contains(strings.Fields(all), pair) {
			t.Errorf("%s lacks %s: %s", span.Name, pair, all)
		}
	}
}

// observe runs a test on a fake clock, against a site whose post 1 exists.
func observe(t *testing.T, opts otelwp.Options, test func(*testing.T, *wptest.Server, *wordpress.Bootstrapper, *collector)) {
	synctest.Test(t, func(t *testing.T) {
		site, c := wptest.NewServer(t, wptest.InProcess()), newCollector(t, opts)
		site.AddPost(wptest.Post{ID: 1, Title: "Hello"})
		test(t, site, wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).WithHooks(c.hooks), c)
	})
}

const getPost = "url.template=/wp/v2/posts/{id}"

func TestRetriedCallIsOneSpanWithAChildForEachTry(t *testing.T) {
	observe(t, otelwp.Options{}, func(t *testing.T, site *wptest.Server, b *wordpress.Bootstrapper, c *collector) {
		client := expect.Must(b.WithRetryPolicy(&retry.Policy{BaseDelay: time.Second, Jitter: retry.NoJitter}).Build())(t)
		site.Inject(wptest.Fault{Status: 503, Delay: 2 * time.Second})
		ctx, parent := c.tracers.Tracer("app").Start(t.Context(), "handler")
		expect.Must(client.Posts.Get(ctx, 1))(t)

		spans := c.GetSpans()
		if len(spans) != 3 {
			t.Fatalf("%d spans, want 3", len(spans))
		}
		first, second, call := spans[0], spans[1], spans[2]
		expect.Equal(t, "name", call.Name, "GET /wp/v2/posts/{id}")
		expect.Equal(t, "parents", []any{first.Parent.SpanID(), second.Parent.SpanID(), call.Parent.SpanID()},
			[]any{call.SpanContext.SpanID(), call.SpanContext.SpanID(), parent.SpanContext().SpanID()})
		expect.Equal(t, "statuses", []codes.Code{first.Status.Code, second.Status.Code, call.Status.Code}, []codes.Code{codes.Error, codes.Unset, codes.Unset})
		wantAttributes(t, call, "wordpress.attempts=2", "wordpress.cache=bypass", "wordpress.site="+site.URL, "http.response.status_code=200")
		wantAttributes(t, first, "error.type=503", "server.address=127.0.0.1", "server.port=1", "url.full="+site.URL+"/wp-json/wp/v2/posts/1")
		wantAttributes(t, second, "http.request.resend_count=1")
		expect.Equal(t, "event", text(call.Events[0].Attributes), "error.type=503 http.response.status_code=503 wordpress.retry.wait=1")

		failed, fine := "error.type=503 http.request.method=GET http.response.status_code=503 "+getPost, "http.request.method=GET http.response.status_code=200 "+getPost
		expect.Equal(t, "calls", c.series(t, "wordpress.client.call.duration"), []string{"1 in 3s: " + fine + " wordpress.cache=bypass"})
		expect.Equal(t, "tries", c.series(t, "wordpress.client.try.duration"), []string{"1 in 0s: " + fine, "1 in 2s: " + failed})
		expect.Equal(t, "retries", c.series(t, "wordpress.client.retries"), []string{"1: " + failed})
	})
}

func TestCacheHitHasNoTryAndNoQueueWait(t *testing.T) {
	observe(t, otelwp.Options{SiteInMetrics: true}, func(t *testing.T, site *wptest.Server, b *wordpress.Bootstrapper, c *collector) {
		client := expect.Must(b.WithCache(cache.Options{}).Build())(t)
		expect.Must(client.Posts.Get(t.Context(), 1))(t)
		wantAttributes(t, c.lastSpan(), "wordpress.cache=miss")
		expect.Must(client.Posts.Get(t.Context(), 1))(t)
		wantAttributes(t, c.lastSpan(), "wordpress.cache=hit", "wordpress.attempts=0")
		expect.Equal(t, "spans", len(c.GetSpans()), 3)
		expect.Equal(t, "queue", c.series(t, "queue"), []string{"1 in 0s: http.request.method=GET " + getPost + " wordpress.site=" + site.URL})
	})
}

func TestQueueWaitIsMeasuredAndSharedTriesCountOnce(t *testing.T) {
	observe(t, otelwp.Options{}, func(t *testing.T, site *wptest.Server, b *wordpress.Bootstrapper, c *collector) {
		client := expect.Must(b.WithMaxConcurrentRequests(1).WithRequestDeduplication().Build())(t)
		site.Inject(wptest.Fault{Delay: time.Second, Times: wptest.Always})
		var calls sync.WaitGroup
		for _, opts := range [][]rest.Option{{rest.NoCache()}, nil, nil} {
			calls.Go(func() {
				if _, err := client.Posts.Get(t.Context(), 1, opts...); err != nil {
					t.Error(err)
				}
			})
			synctest.Wait()
		}
		calls.Wait()
		wantAttributes(t, c.lastSpan(), "wordpress.shared=true", "wordpress.queue.wait=1")
		expect.Equal(t, "spans", len(c.GetSpans()), 5)
		expect.Equal(t, "queue", c.series(t, "wordpress.client.queue.wait"), []string{"3 in 2s: http.request.method=GET " + getPost})
	})
}

func TestFailuresAreNamedByKind(t *testing.T) {
	observe(t, otelwp.Options{}, func(t *testing.T, site *wptest.Server, b *wordpress.Bootstrapper, c *collector) {
		client := expect.Must(b.WithCircuitBreaker(concurrency.BreakerOptions{Failures: 2}).Build())(t)
		expect.Must(client.Posts.Get(t.Context(), 1))(t)
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		_, _ = client.Posts.Get(cancelled, 1)
		wantAttributes(t, c.lastSpan(), "wordpress.canceled=true")
		expect.Equal(t, "status of a cancelled call", c.lastSpan().Status.Code, codes.Unset)

		for _, step := range []struct {
			fault wptest.Fault
			want  []string
		}{
			{wptest.Fault{Status: 403, Code: "rest_forbidden"}, []string{"error.type=403", "wordpress.error.code=rest_forbidden"}},
			{wptest.Fault{Status: 400, Code: "x" + strings.Repeat("é", 999)}, []string{"wordpress.error.code=x" + strings.Repeat("é", 63)}},
			{wptest.Fault{Status: 200}, []string{"error.type=not_wordpress"}},
			{wptest.Fault{DropReply: true}, []string{"error.type=network"}},
			{wptest.Fault{Delay: time.Hour}, []string{"error.type=timeout"}},
			{wptest.Fault{Status: 500}, []string{"error.type=circuit_open", "wordpress.attempts=0"}},
		} {
			site.Inject(step.fault)
			_, _ = client.Posts.Get(t.Context(), 1)
			wantAttributes(t, c.lastSpan(), step.want...)
			expect.Equal(t, "status", c.lastSpan().Status.Code, codes.Error)
		}
		if all := strings.Join(c.series(t, ""), "\n"); strings.Contains(all, "rest_forbidden") {
			t.Errorf("the site chose a label:\n%s", all)
		}
	})
}

func TestWarningsAreCounted(t *testing.T) {
	observe(t, otelwp.Options{}, func(t *testing.T, site *wptest.Server, b *wordpress.Bootstrapper, c *collector) {
		site.Inject(wptest.Fault{Warning: "Undefined variable"})
		expect.Must(expect.Must(b.Build())(t).Posts.Get(t.Context(), 1))(t)
		expect.Equal(t, "warnings", c.series(t, "wordpress.client.warnings"), []string{"1: http.request.method=GET " + getPost})
	})
}

func TestEachSetOfHooksEndsItsOwnSpans(t *testing.T) {
	observe(t, otelwp.Options{}, func(t *testing.T, _ *wptest.Server, b *wordpress.Bootstrapper, c *collector) {
		other := newCollector(t, otelwp.Options{})
		expect.Must(expect.Must(b.WithHooks(other.hooks, expect.Must(otelwp.Hooks(otelwp.Options{}))(t)).Build())(t).Posts.Get(t.Context(), 1))(t)
		expect.Equal(t, "spans", []int{len(c.GetSpans()), len(other.GetSpans())}, []int{2, 2})
	})
}

func TestNoSecretIsRecorded(t *testing.T) {
	observe(t, otelwp.Options{}, func(t *testing.T, site *wptest.Server, b *wordpress.Bootstrapper, c *collector) {
		const secret = "hunter2"
		site.Handle("/acme/v1/echo", func(w http.ResponseWriter, r *http.Request) {
			(&wptest.Error{Status: 400, Code: "acme_bad_key", Message: "Bad key " + secret}).ServeHTTP(w, r)
		})
		client := expect.Must(b.WithHeader("X-Api-Key", secret).WithRetryPolicy(retry.Standard()).Build())(t)
		site.Inject(wptest.Fault{DropReply: true})
		for _, req := range []rest.Request{
			{Route: "/acme/v1/echo", Query: url.Values{"key": {secret}}},
			{Route: "/acme/v1/echo?key=" + secret},
			{URL: "/echo#" + secret},
			{Route: "/acme/v1/echo", Method: http.MethodPost, Body: map[string]string{"password": secret}, Auth: auth.Bearer(secret)},
			{URL: "/wp-json/acme/v1/echo?key=" + secret + "#" + secret},
			{URL: "https://admin:" + secret + "@127.0.0.1:1/wp-json/acme/v1/echo"},
			{Route: "/wp/v2/posts/1", Auth: auth.JWT("admin", secret)},
		} {
			_, _ = client.Raw(t.Context(), req)
		}
		recorded := c.series(t, "")
		for _, span := range c.GetSpans() {
			recorded = append(recorded, fmt.Sprintln(span.Name, span.Status, text(span.Attributes)))
			for _, event := range span.Events {
				recorded = append(recorded, text(event.Attributes))
			}
		}
		if !strings.Contains(strings.Join(recorded, ""), "acme_bad_key") {
			t.Fatalf("the calls were not recorded: %q", recorded)
		}
		for _, line := range recorded {
			if strings.Contains(line, secret) {
				t.Error(line)
			}
		}
	})
}

func TestLiveErrorCodeReachesTheSpanWhenAWarningCostsItsStatus(t *testing.T) {
	c := newCollector(t, otelwp.Options{})
	client := liveclient.Admin(t, livewp.Variant(t, livewp.Warnings), func(b *wordpress.Bootstrapper) { b.WithHooks(c.hooks) })
	_, _ = client.Posts.Get(t.Context(), 1<<30)
	wantAttributes(t, c.lastSpan(), getPost, "error.type=404", "wordpress.error.code=rest_post_invalid_id")
}

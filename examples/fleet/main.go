// Command fleet prints the newest post of each of many sites. With -redis, runs
// share a cache as the replicas of a service would: try it twice.
//
//	go run ./examples/fleet -redis redis://localhost:6379 example.com example.org
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/cache/rediscache"
	"github.com/wordpress/wordpress/concurrency"
	"github.com/wordpress/wordpress/middleware/otelwp"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

func main() {
	redisURL := flag.String("redis", "", "the URL of a Redis to cache in")
	flag.Parse()
	if flag.NArg() == 0 {
		log.Fatal("usage: fleet [-redis URL] SITE...")
	}
	if err := run(context.Background(), os.Stdout, *redisURL, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, redisURL string, sites []string) error {
	store := cache.NewMemoryStore(64 << 20) // one bound for all the sites
	if redisURL != "" {
		opts, err := redis.ParseURL(redisURL)
		if err != nil {
			return errors.New("-redis needs a URL such as redis://localhost:6379") // err can quote a password
		}
		rdb := redis.NewClient(opts)
		defer rdb.Close()
		shared, err := rediscache.New(rdb, rediscache.Options{Timeout: time.Second})
		if err != nil {
			return err
		}
		defer shared.Close()
		store = shared
	}
	telemetry, err := otelwp.Hooks(otelwp.Options{}) // reports once the program sets OpenTelemetry's global providers
	if err != nil {
		return err
	}
	// The base only lends its settings and connection pool, so its own address is never called.
	base, err := wordpress.Bootstrap("base.invalid").
		WithCache(cache.Options{Store: store, TTL: time.Minute, StaleIfError: time.Hour}).
		WithRetryPolicy(retry.Standard()).
		WithRateLimit(5, 10).
		WithCircuitBreaker(concurrency.BreakerOptions{}).
		WithTimeout(30 * time.Second).
		WithHooks(telemetry).
		WithLogger(slog.Default()).
		Build()
	if err != nil {
		return err
	}
	defer base.Close()

	titles, failures := make([]string, len(sites)), make([]error, len(sites))
	var group errgroup.Group
	group.SetLimit(16)
	for i, site := range sites {
		group.Go(func() error {
			titles[i], failures[i] = newest(ctx, base.Derive(site))
			return nil // one site's failure does not stop the others
		})
	}
	_ = group.Wait()
	for i, site := range sites {
		if failures[i] != nil {
			failures[i] = fmt.Errorf("%s: %w", site, failures[i])
		} else {
			fmt.Fprintf(out, "%s: %s\n", site, titles[i])
		}
	}
	return errors.Join(failures...)
}

func newest(ctx context.Context, settings *wordpress.Bootstrapper) (string, error) {
	client, err := settings.Build() // a service would keep it
	if err != nil {
		return "", err
	}
	defer client.Close()

	var resp *rest.Response
	page, err := client.Posts.List(ctx, posts.Query{PerPage: 1}, rest.Fields("title"), rest.Capture(&resp))
	if err != nil {
		return "", err
	}
	title := "no posts"
	if len(page.Items) > 0 {
		title = fmt.Sprintf("%q", page.Items[0].Title.Text())
	}
	if resp.FromCache {
		title += " (cached)"
	}
	return title, nil
}

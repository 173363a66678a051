package outbox_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/outbox"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/wptest"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	site := wptest.New()
	defer site.Close()
	client, err := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword)).Build()
	check(err)
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)

	ctx, stop := context.WithCancel(context.Background())
	box, err := outbox.Open(ctx, filepath.Join(dir, "outbox.db"))
	check(err)
	defer box.Close()
	check(box.Enqueue(ctx, "blog", "welcome", outbox.Create("/wp/v2/posts", posts.Input{Title: new("Welcome"), Status: posts.StatusPublish})))

	go func() {
		defer stop()
		for ; ; time.Sleep(50 * time.Millisecond) {
			entry, err := box.Get(ctx, "blog", "welcome")
			if check(err); entry.State != outbox.Pending {
				fmt.Println(entry.State, entry.ID)
				return
			}
		}
	}()
	check(box.Run(ctx, func(context.Context, string) (*wordpress.WordpressClient, error) { return client, nil }))
	// Output: done 1
}

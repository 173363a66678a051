// Command tour lists, creates, updates and deletes posts through the client's whole chain.
//
// It uses a small in-memory site, or a real one when WP_URL, WP_USER and WP_APP_PASSWORD
// are set. It writes one draft, which it removes.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
	"github.com/wordpress/wordpress/wptest"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer) error {
	settings := wordpress.BootstrapFromEnv()
	if os.Getenv("WP_URL") == "" {
		fmt.Fprintln(out, "Using an in-memory site. Set WP_URL, WP_USER and WP_APP_PASSWORD for a real one.")
		site := wptest.New()
		defer site.Close()
		for _, title := range []string{"Hello world", "Salt &amp; pepper", "Harbour news"} {
			site.AddPost(wptest.Post{Title: title})
		}
		settings = wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).
			WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword))
	}
	client, err := settings.
		WithRetryPolicy(retry.Standard()).
		WithCache(cache.Options{TTL: time.Minute}).
		WithRequestDeduplication().
		WithMaxConcurrentRequests(6).
		Build()
	if err != nil {
		return err
	}
	defer client.Close()

	me, err := client.Verify(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Signed in to %s as %s.\n", client.SiteURL(), me.Name)
	if err := read(ctx, client, out); err != nil {
		return err
	}
	return write(ctx, client, out)
}

func read(ctx context.Context, client *wordpress.WordpressClient, out io.Writer) error {
	newest := posts.Query{PerPage: 3}
	page, err := client.Posts.List(ctx, newest)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "The newest %d of %d posts:\n", len(page.Items), page.Total)
	for _, post := range page.Items {
		fmt.Fprintf(out, "  %d %q\n", post.ID, post.Title.Text())
	}

	var resp *rest.Response
	if _, err := client.Posts.List(ctx, newest, rest.Capture(&resp)); err != nil {
		return err
	}
	fmt.Fprintf(out, "Listed them again: from the cache %v, %d requests.\n", resp.FromCache, resp.Attempts)
	return nil
}

func write(ctx context.Context, client *wordpress.WordpressClient, out io.Writer) error {
	// An interrupt must not leave the draft behind.
	ctx = context.WithoutCancel(ctx)
	draft, err := client.Posts.Create(ctx, posts.Input{Title: new("A tour of the Go SDK"), Status: posts.StatusDraft})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Created draft %d: %q\n", draft.ID, draft.Title.Text())

	updated, updateErr := client.Posts.Update(ctx, draft.ID, posts.Input{Title: new("A tour, revised")})
	if updateErr == nil {
		fmt.Fprintf(out, "Updated it: %q\n", updated.Title.Text())
	}
	deleteErr := client.Posts.Delete(ctx, draft.ID)
	if deleteErr == nil {
		fmt.Fprintln(out, "Deleted it.")
	}
	return errors.Join(updateErr, deleteErr)
}

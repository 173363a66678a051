package wordpress_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
	"github.com/wordpress/wordpress/wptest"
)

func Example() {
	site := wptest.New() // stands in for your site
	defer site.Close()

	client, err := wordpress.Bootstrap(site.URL).
		WithHTTPClient(site.HTTPClient()).
		WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword)).
		WithRetryPolicy(retry.Standard()).
		WithMaxConcurrentRequests(6).
		Build()
	if err != nil {
		log.Print(err)
		return
	}
	defer client.Close()

	post, err := client.Posts.Create(context.Background(), posts.Input{Title: new("Salt & pepper"), Status: posts.StatusDraft})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(post.Status, post.Title.Text())
	// Output: draft Salt & pepper
}

func ExampleWordpressClient_Raw() {
	site := wptest.New()
	defer site.Close()
	client, _ := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).WithRetryPolicy(retry.Standard()).Build()
	defer client.Close()

	resp, err := client.Raw(context.Background(), wordpress.Request{Route: "/wp/v2/posts/42", RetryPolicy: retry.None()})
	if err != nil {
		log.Print(err) // there was no response
		return
	}
	fmt.Println(resp.StatusCode, resp.Attempts, errors.Is(resp.Err(), rest.ErrNotFound))
	// Output: 404 1 true
}

func ExampleWordpressClient_Reconfigure() {
	client, _ := wordpress.Bootstrap("example.com").WithCache(cache.Options{}).Build()
	defer client.Close()

	fmt.Println(client.Reconfigure(func(b *wordpress.Bootstrapper) { b.WithMaxConcurrentRequests(2).WithoutCache() }))
	fmt.Println(client.Reconfigure(func(b *wordpress.Bootstrapper) { b.WithMaxConcurrentRequests(0) }))
	// Output:
	// <nil>
	// wordpress: invalid settings: WithMaxConcurrentRequests: the concurrency limit must be at least 1, not 0
}

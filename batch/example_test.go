package batch_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/wptest"
)

func exampleClient(site *wptest.Server) *wordpress.WordpressClient {
	client, err := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).
		WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword)).Build()
	if err != nil {
		log.Panic(err)
	}
	return client
}

func ExampleService_Run() {
	site := wptest.New()
	defer site.Close()
	client := exampleClient(site)
	defer client.Close()

	results, err := client.Batch.Run(context.Background(), []batch.Op{
		batch.Create("/wp/v2/posts", posts.Input{Title: new("Hello")}),
		batch.Trash("/wp/v2/posts", 404),
	})
	if err != nil {
		log.Panic(err)
	}
	for _, result := range results {
		var post posts.Post
		if err := result.Decode(&post); err == nil {
			fmt.Println(result.Outcome, post.Title.Raw)
		} else {
			fmt.Println(result.Outcome, result.Response.StatusCode)
		}
	}
	// Output:
	// done Hello
	// refused 404
}

// The reply to the import's only batch is lost, and the whole job is then run again. Each post still exists once.
func ExampleService_Import() {
	site := wptest.New()
	defer site.Close()
	site.Inject(wptest.Fault{Method: "POST", DropReply: true})
	client := exampleClient(site)
	defer client.Close()

	job := batch.Job{
		Route: "/wp/v2/posts",
		Items: []batch.Item{
			{Key: "sku-1001", Input: posts.Input{Title: new("Mug"), Status: posts.StatusPublish}},
			{Key: "SKU 1002", Input: posts.Input{Title: new("Teapot"), Status: posts.StatusDraft}},
		},
		Settle: time.Millisecond, // a real site needs the default
		OnProgress: func(p batch.Progress) {
			fmt.Printf("%d/%d %s: %s, slug rewritten: %v\n", p.Decided, p.Total, p.Item.Slug, p.Item.Outcome, p.Item.Rewritten)
		},
	}
	for range 2 {
		if _, err := client.Batch.Import(context.Background(), job); err != nil {
			log.Panic(err)
		}
	}
	fmt.Println(len(site.Posts("post")), "posts")
	// Output:
	// 1/2 sku-1001: created, slug rewritten: false
	// 2/2 sku-1002: created, slug rewritten: true
	// 1/2 sku-1001: existing, slug rewritten: false
	// 2/2 sku-1002: existing, slug rewritten: true
	// 2 posts
}

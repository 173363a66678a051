package rest_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

// A collection gives any route that lists items the usual verbs, with types of your own.
func ExampleNewCollection() {
	type (
		Headline struct {
			Title rest.Rendered `json:"title"`
		}
		Query struct {
			Search string `url:"search,omitempty"`
		}
		Input struct {
			Title *string `json:"title,omitzero"`
		}
	)
	site := wptest.New()
	defer site.Close()
	site.AddPost(wptest.Post{Title: "Salt & pepper"})
	site.AddPost(wptest.Post{Title: "Sugar"})
	client, _ := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).Build()
	defer client.Close()

	headlines := rest.NewCollection[Headline, Query, Input](client, "/wp/v2/posts")
	for headline, err := range headlines.All(context.Background(), Query{Search: "salt"}, rest.Fields("title")) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(headline.Title.Text())
	}
	// Output: Salt & pepper
}

func ExampleError() {
	site := wptest.New()
	defer site.Close()
	client, _ := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).Build()
	defer client.Close()

	_, err := client.Posts.Get(context.Background(), 42)
	if refusal, ok := errors.AsType[*rest.Error](err); ok {
		fmt.Println(refusal.StatusCode, refusal.Code, errors.Is(err, rest.ErrNotFound))
	}
	// Output: 404 rest_post_invalid_id true
}

package site_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/site"
	"github.com/wordpress/wordpress/wptest"
)

func Example() {
	server := wptest.New()
	server.AddPost(wptest.Post{Title: "Tide tables"})
	client, err := wordpress.Bootstrap(server.URL).
		WithAuth(auth.AppPassword(server.Admin.Username, server.Admin.AppPassword)).
		WithHTTPClient(server.HTTPClient()).
		Build()
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()

	settings, err := client.Settings.Update(ctx, site.SettingsInput{Title: new("Harbour Post")})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(settings.Title)

	types, err := client.PostTypes.List(ctx)
	if err != nil {
		log.Fatal(err)
	}
	for result, err := range client.Search.All(ctx, site.SearchQuery{Search: "tide"}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(result.Title, "is in", types[result.Subtype].Route())
	}

	client.Close()
	server.Close()
	// Output:
	// Harbour Post
	// Tide tables is in /wp/v2/posts
}

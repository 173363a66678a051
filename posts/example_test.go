package posts_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

// exampleSite stands in for a real site and its client.
func exampleSite() (site *wptest.Server, client *wordpress.WordpressClient, stop func()) {
	site = wptest.New()
	client, err := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).
		WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword)).Build()
	if err != nil {
		log.Fatal(err)
	}
	return site, client, func() { client.Close(); site.Close() }
}

func Example() {
	site, client, stop := exampleSite()
	defer stop()
	site.AddPost(wptest.Post{Title: "Salt & pepper"})

	for post, err := range client.Posts.All(context.Background(), posts.Query{}, rest.Embed(posts.EmbedTerms)) {
		if err != nil {
			fmt.Println(err)
			return
		}
		categories, err := post.EmbeddedTerms("category")
		fmt.Println(post.Title.Text(), "in", categories[0].PlainName(), err)
	}
	// Output: Salt & pepper in Uncategorized <nil>
}

func ExampleOf() {
	site, client, stop := exampleSite()
	defer stop()
	site.RegisterPostType(wptest.PostType{Name: "gig", Namespace: "shop/v1", RESTBase: "gigs"})
	site.RegisterMeta("gig", wptest.Meta{Key: "seats", Type: "integer"})

	type GigMeta struct {
		Seats int `json:"seats"`
	}
	type Gig struct {
		posts.Post
		Meta GigMeta `json:"meta"`
	}
	gigs := posts.Of[Gig](client, "/shop/v1/gigs")
	gig, err := gigs.Create(context.Background(), posts.Input{Title: new("Jazz night"), Meta: GigMeta{Seats: 40}})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(gig.Title.Raw, gig.Meta.Seats)
	// Output: Jazz night 40
}

func ExampleService_Upsert() {
	_, client, stop := exampleSite()
	defer stop()

	for _, hours := range []string{"9 to 5", "9 to 6"} {
		result, err := client.Posts.Upsert(context.Background(), "opening-hours", posts.Input{Content: &hours, Status: posts.StatusPublish})
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(result.Slug, result.Post.Content.Raw, "created:", result.Created)
	}
	// Output:
	// opening-hours 9 to 5 created: true
	// opening-hours 9 to 6 created: false
}

func ExampleService_UpdateIfUnchanged() {
	site, client, stop := exampleSite()
	defer stop()
	ctx, id := context.Background(), site.AddPost(wptest.Post{Title: "Menu", Content: "Soup."}).ID

	for try := range 3 {
		post, err := client.Posts.Get(ctx, id, rest.Edit(), rest.NoCache())
		if err != nil {
			fmt.Println(err)
			return
		}
		if try == 0 { // an editor saves meanwhile
			site.UpdatePost(id, func(p *wptest.Post) { p.Content += " Bread." })
		}
		post, err = client.Posts.UpdateIfUnchanged(ctx, post, posts.Input{Content: new(post.Content.Raw + " Cake.")})
		switch {
		case errors.Is(err, rest.ErrConflict):
			fmt.Println("changed; reading it again")
		case err != nil:
			fmt.Println(err)
			return
		default:
			fmt.Println(post.Content.Raw)
			return
		}
	}
	// Output:
	// changed; reading it again
	// Soup. Bread. Cake.
}

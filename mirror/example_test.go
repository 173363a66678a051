package mirror_test

import (
	"context"
	"fmt"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/wptest"
)

func Example() {
	site := wptest.New()
	defer site.Close()
	first := site.AddPost(wptest.Post{Title: "Hello"})
	second := site.AddPost(wptest.Post{Title: "Goodbye"})

	client, err := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).Build()
	if err != nil {
		fmt.Println(err)
		return
	}
	defer client.Close()

	feed := mirror.Of(client, client.Posts, posts.Query{})
	show := func(change mirror.Change[posts.Post]) error {
		if change.Kind == mirror.Removed {
			fmt.Println(change.Kind, change.ID)
		} else {
			fmt.Println(change.Kind, change.ID, change.Item.Title.Rendered)
		}
		return nil
	}
	checkpoint, err := feed.Sync(context.Background(), mirror.Checkpoint{}, show)
	if err != nil {
		fmt.Println(err)
	}

	site.UpdatePost(first.ID, func(p *wptest.Post) { p.Title = "Hello again" })
	site.DeletePost(second.ID)
	if _, err := feed.Sync(context.Background(), checkpoint, show); err != nil {
		fmt.Println(err)
	}
	// Output:
	// added 1 Hello
	// added 2 Goodbye
	// changed 1 Hello again
	// removed 2
}

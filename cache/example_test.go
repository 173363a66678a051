package cache_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

func Example() {
	ctx, site := context.Background(), wptest.New()
	defer site.Close()
	id := site.AddPost(wptest.Post{Title: "Hello"}).ID
	client, _ := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).WithCache(cache.Options{TTL: time.Hour}).Build()
	defer client.Close()

	show := func() {
		var resp *rest.Response
		post, err := client.Posts.Get(ctx, id, rest.Capture(&resp))
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(post.Title.Text(), resp.FromCache)
	}
	show()
	site.UpdatePost(id, func(p *wptest.Post) { p.Title = "Edited elsewhere" })
	show()
	_ = client.Invalidate(ctx) // a write through the client does this itself
	show()
	// Output:
	// Hello false
	// Hello true
	// Edited elsewhere false
}

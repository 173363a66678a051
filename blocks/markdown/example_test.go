package markdown_test

import (
	"context"
	"fmt"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/blocks/markdown"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/wptest"
)

// Keep a search index current.
func Example() {
	site := wptest.New()
	defer site.Close()
	guide := site.AddPost(wptest.Post{Title: "Guide", Content: `<h2 id="setup">Setup</h2><p>Plug it in.</p>`})
	offer := site.AddPost(wptest.Post{Title: "Offer", Content: "<p>Half price.</p>"})
	client, err := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).Build()
	if err != nil {
		fmt.Println(err)
		return
	}
	defer client.Close()
	ctx := context.Background()

	index := map[int64][]markdown.Section{}
	update := func(change mirror.Change[posts.Post]) error {
		if change.Kind == mirror.Removed {
			delete(index, change.ID)
		} else {
			index[change.ID] = markdown.Sections(change.Item.Content.Rendered)
		}
		return nil
	}
	feed := mirror.Of(client, client.Posts, posts.Query{})
	checkpoint, err := feed.Sync(ctx, mirror.Checkpoint{}, update)
	fmt.Println(index, err)

	site.UpdatePost(guide.ID, func(p *wptest.Post) { p.Content += `<h3 id="power">Power</h3><p>Use 230 V.</p>` })
	site.DeletePost(offer.ID)
	_, err = feed.Sync(ctx, checkpoint, update) // reads only what changed
	fmt.Println(index, err)
	// Output:
	// map[1:[{[Setup] setup Plug it in.}] 2:[{[]  Half price.}]] <nil>
	// map[1:[{[Setup] setup Plug it in.} {[Setup Power] power Use 230 V.}]] <nil>
}

func ExampleToBlocks() {
	var matter struct{ Title string }
	content, err := markdown.ToBlocks("---\ntitle: Hello\n---\nSalt & **pepper**\n", markdown.Options{FrontMatter: &matter})
	fmt.Println(matter.Title, err)
	fmt.Println(content)
	// Output:
	// Hello <nil>
	// <!-- wp:paragraph -->
	// <p>Salt &amp; <strong>pepper</strong></p>
	// <!-- /wp:paragraph -->
}

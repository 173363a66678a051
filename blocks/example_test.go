package blocks_test

import (
	"context"
	"fmt"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/blocks"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/wptest"
)

// Change one button in many posts.
func Example() {
	site := wptest.New()
	defer site.Close()
	for _, url := range []string{"/spring-sale", "/contact", "/spring-sale"} {
		content, _ := blocks.Serialize(blocks.Buttons(blocks.Button(url, "Go")))
		site.AddPost(wptest.Post{Title: "Offer", Content: content})
	}
	client, err := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).
		WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword)).Build()
	if err != nil {
		fmt.Println(err)
		return
	}
	defer client.Close()
	ctx := context.Background()

	moveButton := func(post *posts.Post) (posts.Input, error) {
		doc, err := blocks.Parse(post.Content.Raw)
		if err != nil {
			return posts.Input{}, err
		}
		for button := range doc.Find("button") {
			if button.Attr("url").String() == "/spring-sale" {
				if err := button.SetAttr("url", "/summer-sale"); err != nil {
					return posts.Input{}, err
				}
			}
		}
		return posts.Input{Content: new(doc.String())}, nil
	}
	for post, err := range client.Posts.All(ctx, posts.Query{}) {
		if err == nil {
			post, err = client.Posts.Edit(ctx, post.ID, moveButton) // sends nothing if nothing changed
		}
		if err != nil {
			fmt.Println(err)
			return
		}
		doc, _ := blocks.Parse(post.Content.Raw)
		for button := range doc.Find("button") {
			fmt.Println(button.Attr("url"))
		}
	}
	// Output:
	// /summer-sale
	// /contact
	// /summer-sale
}

func ExampleSerialize() {
	content, err := blocks.Serialize(
		blocks.Heading(2, "Salt & <pepper>"),
		blocks.Paragraph(blocks.Join(blocks.Plain("See the "), blocks.Link("/menu", "menu"))),
	)
	fmt.Println(content, err)
	// Output:
	// <!-- wp:heading -->
	// <h2 class="wp-block-heading">Salt &amp; &lt;pepper&gt;</h2>
	// <!-- /wp:heading -->
	//
	// <!-- wp:paragraph -->
	// <p>See the <a href="/menu">menu</a></p>
	// <!-- /wp:paragraph --> <nil>
}

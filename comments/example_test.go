package comments_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/comments"
	"github.com/wordpress/wordpress/wptest"
)

func Example() {
	site := wptest.New()
	defer site.Close()
	post := site.AddPost(wptest.Post{Title: "Hello"})
	site.AddComment(wptest.Comment{Post: post.ID, AuthorName: "Vi", Content: "Well said.", Status: "hold"})
	client, err := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).
		WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword)).Build()
	if err != nil {
		log.Panic(err)
	}
	defer client.Close()
	ctx := context.Background()

	// Approving shortens the list, which Scan allows for.
	for waiting, err := range client.Comments.Scan(ctx, comments.Query{Status: comments.StatusHold}) {
		if err != nil {
			log.Panic(err)
		}
		comment, err := client.Comments.Update(ctx, waiting.ID, comments.Input{Status: comments.StatusApproved})
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(comment.AuthorName, comment.Content.Text(), comment.Status)
	}
	// Output: Vi Well said. approved
}

package mirror_test

import (
	"fmt"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

func TestLiveAFeedFailsWhereItsFilterIsIgnored(t *testing.T) {
	site := livewp.Main(t)
	id := site.PHP(t, `echo wp_insert_attachment(['post_title' => 'Sheet', 'post_name' => 'filtered-sheet', 'post_mime_type' => 'text/csv']);`)
	t.Cleanup(func() { site.PHP(t, `wp_delete_attachment(`+id+`, true);`) })
	client := liveclient.Admin(t, site)
	ofType := func(mimeType string) *follower[media.Item] {
		q := media.Query{MIMEType: []string{mimeType}, Slug: []string{"filtered-sheet"}}
		return &follower[media.Item]{feed: mirror.Of(client, client.Media, q, rest.Fields("title"))}
	}
	ofType("text/csv").expect(t, "added "+id)
	_, err := ofType("image/svg+xml").try(t)
	fakesite.WantError(t, err, rest.ErrFilterIgnored, "image/svg+xml")

	tagged := &follower[posts.Post]{feed: mirror.Of(client, client.Pages, posts.Query{Tags: []int64{1}})}
	_, err = tagged.try(t)
	fakesite.WantError(t, err, rest.ErrFilterIgnored, `"tags"`)
}

func TestAPanicWhileARemovalIsConfirmedReachesTheCaller(t *testing.T) {
	t.Parallel()
	site := newFixture(t, 2)
	copied := site.follow(posts.Query{}).catchUp(t)
	site.DeletePost(1)
	site.intercept = func(req *rest.Request) *rest.Response {
		if req.Route == postsRoute+"/1" {
			panic("in the middleware")
		}
		return nil
	}
	defer func() { expect.Equal(t, "panic", fmt.Sprint(recover()), "in the middleware") }()
	_, _ = copied.try(t)
}

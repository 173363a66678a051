package editor

import (
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// NewNavigation returns the service for /wp/v2/navigation: the menus of block themes, which are posts
// whose content is navigation blocks. They have a title, content, revisions and autosaves, but no author or terms.
//
// https://developer.wordpress.org/rest-api/reference/wp_navigations/
func NewNavigation(client rest.Doer) *posts.Service[posts.Post] {
	return posts.Of[posts.Post](client, "/wp/v2/navigation")
}

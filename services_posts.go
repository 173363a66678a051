package wordpress

import (
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/terms"
)

type postsServices struct {
	// Posts and Pages serve the core post types; posts.Of serves any other.
	Posts, Pages *posts.Service[posts.Post]
	// Blocks serves reusable blocks, which the editor calls patterns.
	Blocks *posts.Service[posts.Block]
	// Categories, Tags and PatternCategories serve the core taxonomies; terms.Of serves any other.
	Categories, Tags, PatternCategories *terms.Service[terms.Term]
}

func (s *postsServices) bind(c *WordpressClient) {
	s.Posts, s.Pages, s.Blocks = posts.New(c), posts.NewPages(c), posts.NewBlocks(c)
	s.Categories, s.Tags, s.PatternCategories = terms.NewCategories(c), terms.NewTags(c), terms.NewPatternCategories(c)
}

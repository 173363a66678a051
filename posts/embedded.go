package posts

import (
	"slices"

	"github.com/wordpress/wordpress/comments"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/terms"
	"github.com/wordpress/wordpress/users"
)

// The relations to name in [rest.Embed].
const (
	EmbedAuthor        = "author"
	EmbedFeaturedMedia = "wp:featuredmedia"
	EmbedParent        = "up"
	EmbedTerms         = "wp:term"
	EmbedReplies       = "replies"
)

// EmbeddedAuthor returns the author that [rest.Embed] included. The error is [rest.ErrNotFound]
// if there is none, the caller may not see it, or it was not asked for.
func (p *Post) EmbeddedAuthor() (*users.User, error) {
	return service.Embedded[users.User](p.Embedded, EmbedAuthor)
}

// EmbeddedFeaturedMedia returns the featured image, on the terms of [Post.EmbeddedAuthor].
func (p *Post) EmbeddedFeaturedMedia() (*media.Item, error) {
	return service.Embedded[media.Item](p.Embedded, EmbedFeaturedMedia)
}

// EmbeddedParent returns the parent page, on the terms of [Post.EmbeddedAuthor].
func (p *Post) EmbeddedParent() (*Post, error) {
	return service.Embedded[Post](p.Embedded, EmbedParent)
}

// EmbeddedTerms returns the terms that [rest.Embed] included: those of the
// named taxonomies, such as "category" and "post_tag", or else all of them.
func (p *Post) EmbeddedTerms(taxonomies ...string) ([]terms.Term, error) {
	all, err := rest.Embedded[terms.Term](p.Embedded, EmbedTerms)
	return slices.DeleteFunc(all, func(term terms.Term) bool {
		return len(taxonomies) > 0 && !slices.Contains(taxonomies, term.Taxonomy)
	}), err
}

// EmbeddedReplies returns the comments that [rest.Embed] included, which are one page of the newest.
func (p *Post) EmbeddedReplies() ([]comments.Comment, error) {
	return rest.Embedded[comments.Comment](p.Embedded, EmbedReplies)
}

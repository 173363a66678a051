package editor

import (
	"context"
	"encoding/json"
	"net/url"

	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// DirectoryPattern is a pattern on WordPress.org.
type DirectoryPattern struct {
	ID          int64  `json:"id"`
	Title       string `json:"title"`
	Description string `json:"description"`
	// Content is block markup.
	Content string `json:"content"`
	// Categories holds slugs.
	Categories Strings `json:"categories"`
	Keywords   Strings `json:"keywords"`
	// BlockTypes names the blocks that the pattern is suggested for.
	BlockTypes Strings `json:"block_types"`
	// ViewportWidth is the width of its preview, in pixels.
	ViewportWidth int `json:"viewport_width"`

	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// PatternDirectoryQuery is a search of the pattern directory. WordPress 6.1 ignores its paging and order.
type PatternDirectoryQuery struct {
	Context rest.Context `url:"context,omitempty"`
	Search  string       `url:"search,omitempty"`
	// Category and Keyword are ids on WordPress.org.
	Category int64         `url:"category,omitempty"`
	Keyword  int64         `url:"keyword,omitempty"`
	Slug     []string      `url:"slug,omitempty"`
	Page     int           `url:"page,omitempty"`
	PerPage  int           `url:"per_page,omitempty"`
	Offset   int           `url:"offset,omitempty"`
	Order    rest.Order    `url:"order,omitempty"`
	OrderBy  posts.OrderBy `url:"orderby,omitempty"`

	// Extra holds further parameters, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// OrderByFavoriteCount sorts the pattern directory by popularity.
const OrderByFavoriteCount posts.OrderBy = "favorite_count"

// PatternDirectoryService searches WordPress.org's pattern directory through the site, which must be able to reach it.
type PatternDirectoryService struct{ client rest.Doer }

// NewPatternDirectory returns the service for /wp/v2/pattern-directory.
func NewPatternDirectory(client rest.Doer) *PatternDirectoryService {
	return &PatternDirectoryService{client}
}

// Search returns one page of patterns. WordPress gives no totals.
//
// https://developer.wordpress.org/rest-api/reference/pattern-directory-items/
func (s *PatternDirectoryService) Search(ctx context.Context, q PatternDirectoryQuery, opts ...rest.Option) (*rest.Page[DirectoryPattern], error) {
	return rest.NewCollection[DirectoryPattern, PatternDirectoryQuery, struct{}](s.client, "/wp/v2/pattern-directory/patterns").List(ctx, q, opts...)
}

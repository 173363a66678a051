package editor

import (
	"context"
	"encoding/json"
	"net/url"

	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// DirectoryBlock is a single-block plugin on WordPress.org.
type DirectoryBlock struct {
	// ID is the plugin's slug, by which it can be installed.
	ID string `json:"id"`
	// Name is the block's "namespace/name".
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description"`
	// Icon is an image's address, or "block-default".
	Icon string `json:"icon"`
	// Rating is from 0 to 5.
	Rating         float64 `json:"rating"`
	RatingCount    int     `json:"rating_count"`
	ActiveInstalls int     `json:"active_installs"`
	Author         string  `json:"author"`
	// AuthorBlockRating is the mean over the author's AuthorBlockCount blocks.
	AuthorBlockRating float64   `json:"author_block_rating"`
	AuthorBlockCount  int       `json:"author_block_count"`
	LastUpdated       rest.Time `json:"last_updated"`
	// HumanizedUpdated is LastUpdated in words, such as "2 weeks ago".
	HumanizedUpdated string `json:"humanized_updated"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// BlockDirectoryQuery is a search of the block directory.
type BlockDirectoryQuery struct {
	// Term is required.
	Term    string `url:"term"`
	Page    int    `url:"page,omitempty"`
	PerPage int    `url:"per_page,omitempty"`

	// Extra holds further parameters, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// BlockDirectoryService searches WordPress.org's block directory through the site, which must be able to reach it.
type BlockDirectoryService struct{ client rest.Doer }

// NewBlockDirectory returns the service for /wp/v2/block-directory.
func NewBlockDirectory(client rest.Doer) *BlockDirectoryService {
	return &BlockDirectoryService{client}
}

// Search returns one page of blocks. WordPress gives no totals.
//
// https://developer.wordpress.org/rest-api/reference/block-directory-items/
func (s *BlockDirectoryService) Search(ctx context.Context, q BlockDirectoryQuery, opts ...rest.Option) (*rest.Page[DirectoryBlock], error) {
	return rest.NewCollection[DirectoryBlock, BlockDirectoryQuery, struct{}](s.client, "/wp/v2/block-directory/search").List(ctx, q, opts...)
}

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

package editor

import (
	"context"
	"encoding/json"
	"net/url"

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

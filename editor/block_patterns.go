package editor

import (
	"context"
	"encoding/json"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// BlockPattern is a layout of blocks that core, the theme or a plugin registers.
// The patterns that users make are reusable blocks instead.
type BlockPattern struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description,omitzero"`
	// Content is block markup.
	Content string `json:"content"`
	// ViewportWidth is the width of its preview, in pixels.
	ViewportWidth float64 `json:"viewport_width,omitzero"`
	// Inserter is false for a pattern that the editor does not offer. Nil means that it does.
	Inserter   *bool   `json:"inserter,omitzero"`
	Categories Strings `json:"categories,omitzero"`
	Keywords   Strings `json:"keywords,omitzero"`
	// BlockTypes, PostTypes and TemplateTypes name where the pattern is suggested or allowed.
	BlockTypes    Strings `json:"block_types,omitzero"`
	PostTypes     Strings `json:"post_types,omitzero"`
	TemplateTypes Strings `json:"template_types,omitzero"`
	// Source is "core", "theme", "plugin", or starts with "pattern-directory/". It is often empty.
	Source string `json:"source,omitzero"`

	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// BlockPatternCategory is a heading under which the editor shows registered patterns.
type BlockPatternCategory struct {
	Name        string `json:"name"`
	Label       string `json:"label"`
	Description string `json:"description,omitzero"`

	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// BlockPatternService reads registered patterns.
type BlockPatternService struct{ client rest.Doer }

// NewBlockPatterns returns the service for /wp/v2/block-patterns.
func NewBlockPatterns(client rest.Doer) *BlockPatternService { return &BlockPatternService{client} }

// List returns all the patterns. The site may first fetch some from WordPress.org.
//
// https://developer.wordpress.org/rest-api/reference/block-patterns/
func (s *BlockPatternService) List(ctx context.Context, opts ...rest.Option) ([]BlockPattern, error) {
	return service.List[BlockPattern](ctx, s.client, "/wp/v2/block-patterns/patterns", nil, opts)
}

// Categories returns all the categories of patterns.
//
// https://developer.wordpress.org/rest-api/reference/block-pattern-categories/
func (s *BlockPatternService) Categories(ctx context.Context, opts ...rest.Option) ([]BlockPatternCategory, error) {
	return service.List[BlockPatternCategory](ctx, s.client, "/wp/v2/block-patterns/categories", nil, opts)
}

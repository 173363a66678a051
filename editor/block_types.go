package editor

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

const blockTypesRoute = "/wp/v2/block-types"

// BlockType is a kind of block that is registered on the server.
type BlockType struct {
	// Name is "namespace/name".
	Name        string   `json:"name"`
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Icon        string   `json:"icon"`
	Category    string   `json:"category"`
	Keywords    []string `json:"keywords"`
	TextDomain  string   `json:"textdomain"`
	APIVersion  int      `json:"api_version"`
	// IsDynamic reports that the server writes the block's HTML, so that Render works.
	IsDynamic  bool                      `json:"is_dynamic"`
	Attributes map[string]BlockAttribute `json:"attributes"`
	// Supports and Selectors are those sections of block.json, which WordPress leaves free-form.
	Supports   map[string]any   `json:"supports"`
	Selectors  map[string]any   `json:"selectors"`
	Styles     []BlockStyle     `json:"styles"`
	Variations []BlockVariation `json:"variations"`
	Example    *BlockExample    `json:"example"`

	// Parent, Ancestor and AllowedBlocks name the blocks that it must be directly in, must be
	// somewhere in, and may hold. Nil means any.
	Parent        []string `json:"parent"`
	Ancestor      []string `json:"ancestor"`
	AllowedBlocks []string `json:"allowed_blocks"`
	// ProvidesContext maps what inner blocks can read to the attribute that holds it.
	ProvidesContext map[string]string `json:"provides_context"`
	UsesContext     []string          `json:"uses_context"`
	// BlockHooks maps the blocks that this one is added to automatically to its place there.
	BlockHooks map[string]HookPosition `json:"block_hooks"`

	// The handles of its assets: for the editor, for both sides, and for the site.
	EditorScriptHandles []string `json:"editor_script_handles"`
	ScriptHandles       []string `json:"script_handles"`
	ViewScriptHandles   []string `json:"view_script_handles"`
	ViewScriptModuleIDs []string `json:"view_script_module_ids"`
	EditorStyleHandles  []string `json:"editor_style_handles"`
	StyleHandles        []string `json:"style_handles"`
	ViewStyleHandles    []string `json:"view_style_handles"`

	// The first of each kind of handle, which is all that versions before 6.1 send.
	EditorScript string `json:"editor_script"`
	Script       string `json:"script"`
	ViewScript   string `json:"view_script"`
	EditorStyle  string `json:"editor_style"`
	Style        string `json:"style"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// HookPosition is where a hooked block goes, relative to the block that it is hooked to.
type HookPosition string

// The positions of hooked blocks.
const (
	HookBefore     HookPosition = "before"
	HookAfter      HookPosition = "after"
	HookFirstChild HookPosition = "first_child"
	HookLastChild  HookPosition = "last_child"
)

// BlockAttribute describes one attribute of a block type.
type BlockAttribute struct {
	// Type holds the JSON types that it may have, or "rich-text".
	Type    Strings `json:"type,omitzero"`
	Default any     `json:"default,omitzero"`
	Enum    []any   `json:"enum,omitzero"`
	// Source, Selector and Attribute say where in the block's HTML the value is kept. Without them it is in the comment.
	Source    string `json:"source,omitzero"`
	Selector  string `json:"selector,omitzero"`
	Attribute string `json:"attribute,omitzero"`
	Role      string `json:"role,omitzero"`

	// Extra holds the other keywords of its schema.
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// BlockStyle is a named look of a block type.
type BlockStyle struct {
	Name        string `json:"name"`
	Label       string `json:"label"`
	InlineStyle string `json:"inline_style,omitzero"`
	StyleHandle string `json:"style_handle,omitzero"`

	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// BlockVariation is a preset of a block type's attributes and inner blocks.
type BlockVariation struct {
	Name        string         `json:"name"`
	Title       string         `json:"title"`
	Description string         `json:"description,omitzero"`
	Category    string         `json:"category,omitzero"`
	Icon        string         `json:"icon,omitzero"`
	Keywords    []string       `json:"keywords,omitzero"`
	IsDefault   bool           `json:"isDefault,omitzero"`
	Attributes  map[string]any `json:"attributes,omitzero"`
	InnerBlocks []InnerBlock   `json:"innerBlocks,omitzero"`
	Example     *BlockExample  `json:"example,omitzero"`
	// Scope says where the editor offers it: "inserter", "block" or "transform".
	Scope []string `json:"scope,omitzero"`
	// IsActive names the attributes that show a block to be this variation.
	IsActive Strings `json:"isActive,omitzero"`

	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// BlockExample is the sample that the editor previews.
type BlockExample struct {
	Attributes    map[string]any `json:"attributes,omitzero"`
	InnerBlocks   []InnerBlock   `json:"innerBlocks,omitzero"`
	ViewportWidth int            `json:"viewportWidth,omitzero"`
}

// InnerBlock is a block inside an example or a variation.
type InnerBlock struct {
	Name        string         `json:"name"`
	Attributes  map[string]any `json:"attributes,omitzero"`
	InnerBlocks []InnerBlock   `json:"innerBlocks,omitzero"`
}

// UnmarshalJSON also reads the form that block templates use: [name, attributes, inner blocks].
func (b *InnerBlock) UnmarshalJSON(data []byte) error {
	if !startsWith(data, '[') {
		type object InnerBlock
		return decodeNested(data, (*object)(b))
	}
	var parts []json.RawMessage
	err := decodeNested(data, &parts)
	for i, field := range []any{&b.Name, &b.Attributes, &b.InnerBlocks} {
		if i < len(parts) {
			err = errors.Join(err, decodeNested(parts[i], field))
		}
	}
	return err
}

// BlockTypeQuery filters block types.
type BlockTypeQuery struct {
	Context   rest.Context `url:"context,omitempty"`
	Namespace string       `url:"namespace,omitempty"`

	// Extra holds further parameters, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// BlockRenderInput is what a dynamic block is rendered from.
type BlockRenderInput struct {
	// Attributes must be ones that the block type declares.
	Attributes map[string]any `json:"attributes,omitzero"`
	// PostID is the post that the block should take itself to be in.
	PostID int64 `json:"post_id,omitzero"`

	// Extra is sent beside the other fields, and replaces those of the same name.
	Extra map[string]any `json:"-"`
}

// RenderedBlock is the HTML of a dynamic block.
type RenderedBlock struct {
	Rendered string `json:"rendered"`

	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// BlockTypeService reads block types and renders dynamic blocks. A name without a namespace means core's.
type BlockTypeService struct{ client rest.Doer }

// NewBlockTypes returns the service for /wp/v2/block-types and /wp/v2/block-renderer.
func NewBlockTypes(client rest.Doer) *BlockTypeService { return &BlockTypeService{client} }

// List returns all the block types that match q.
//
// https://developer.wordpress.org/rest-api/reference/block-types/
func (s *BlockTypeService) List(ctx context.Context, q BlockTypeQuery, opts ...rest.Option) ([]BlockType, error) {
	route := blockTypesRoute
	if q.Namespace != "" {
		var err error
		if route, err = rest.Path(route, q.Namespace); err != nil {
			return nil, err
		}
	}
	return service.List[BlockType](ctx, s.client, route, q, opts)
}

// Get returns one block type, such as "core/paragraph".
//
// https://developer.wordpress.org/rest-api/reference/block-types/
func (s *BlockTypeService) Get(ctx context.Context, name string, opts ...rest.Option) (*BlockType, error) {
	route, err := namespacedPath(blockTypesRoute, name)
	if err != nil {
		return nil, err
	}
	return rest.Send[BlockType](ctx, s.client, rest.Request{Route: route}, opts...)
}

// Render returns the HTML of a dynamic block. Any other block is [rest.ErrNotFound].
//
// https://developer.wordpress.org/rest-api/reference/rendered-blocks/
func (s *BlockTypeService) Render(ctx context.Context, name string, in BlockRenderInput, opts ...rest.Option) (*RenderedBlock, error) {
	route, err := namespacedPath("/wp/v2/block-renderer", name)
	if err != nil {
		return nil, err
	}
	req := rest.Request{Route: route, Query: url.Values{"context": {string(rest.ContextEdit)}}} // the only one it takes
	if len(in.Attributes) > 0 || len(in.Extra) > 0 {
		// A query would turn nested values into strings, and can outgrow a URL.
		req.Method, req.Body, req.ReadOnly = http.MethodPost, in, true
	} else if in.PostID != 0 {
		req.Query.Set("post_id", strconv.FormatInt(in.PostID, 10))
	}
	return rest.Send[RenderedBlock](ctx, s.client, req, opts...)
}

package editor

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"net/http"
	"net/url"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

const fontFamiliesRoute = "/wp/v2/font-families"

// FontFamily is a family in the site's font library. Visitors get it once the global styles list it.
type FontFamily struct {
	ID               int64 `json:"id"`
	ThemeJSONVersion int   `json:"theme_json_version"`
	// FontFaces holds the ids of its first 99 faces.
	FontFaces []int64            `json:"font_faces"`
	Settings  FontFamilySettings `json:"font_family_settings"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// FontFamilySettings describe a family as theme.json does.
type FontFamilySettings struct {
	Name string `json:"name"`
	Slug string `json:"slug"`
	// FontFamily is the CSS value, such as "Inter, sans-serif".
	FontFamily string `json:"fontFamily"`
	// Preview is the address of a sample image.
	Preview string `json:"preview"`
}

// FontFamilyInput is the body of a write to a font family.
type FontFamilyInput struct {
	// ThemeJSONVersion is the format of Settings. Zero means the site's latest.
	ThemeJSONVersion int                     `json:"theme_json_version,omitzero"`
	Settings         FontFamilySettingsInput `json:"font_family_settings"`

	// Extra is sent beside the other fields, and replaces those of the same name.
	Extra map[string]any `json:"-"`
}

// FontFamilySettingsInput sets [FontFamilySettings]. Create needs the first three; Update leaves unset ones alone.
type FontFamilySettingsInput struct {
	Name *string `json:"name,omitzero"`
	// Slug cannot be changed, and Update is refused if it is set.
	Slug       *string `json:"slug,omitzero"`
	FontFamily *string `json:"fontFamily,omitzero"`
	Preview    *string `json:"preview,omitzero"`
}

// withSettingsText returns a copy of an input's Extra that overrides the named
// field with settings as a string of JSON, the only form that the font routes take.
func withSettingsText(extra map[string]any, name string, settings any) (map[string]any, error) {
	text, err := phpjson.Marshal(settings)
	if err != nil {
		return nil, fmt.Errorf("wordpress: cannot encode %s: %w", name, err)
	}
	joined := map[string]any{name: string(text)}
	maps.Copy(joined, extra)
	return joined, nil
}

// FontFamilyQuery filters font families.
type FontFamilyQuery struct {
	Context rest.Context `url:"context,omitempty"`
	Page    int          `url:"page,omitempty"`
	PerPage int          `url:"per_page,omitempty"`
	Offset  int          `url:"offset,omitempty"`
	Include []int64      `url:"include,omitempty,comma"`
	Exclude []int64      `url:"exclude,omitempty,comma"`
	Slug    []string     `url:"slug,omitempty"`
	Order   rest.Order   `url:"order,omitempty"`
	// OrderBy is [posts.OrderByID], the default, or [posts.OrderByInclude].
	OrderBy posts.OrderBy `url:"orderby,omitempty"`
	// SearchSemantics is accepted, but has no effect because fonts cannot be searched.
	SearchSemantics posts.SearchSemantics `url:"search_semantics,omitempty"`

	// Extra holds further parameters, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// FontFamilyService manages the families in the font library, which WordPress 6.5 introduced.
type FontFamilyService struct {
	client rest.Doer
	items  *rest.Collection[FontFamily, FontFamilyQuery, FontFamilyInput]
}

// NewFontFamilies returns the service for /wp/v2/font-families.
func NewFontFamilies(client rest.Doer) *FontFamilyService {
	return &FontFamilyService{client, rest.NewCollection[FontFamily, FontFamilyQuery, FontFamilyInput](client, fontFamiliesRoute)}
}

// Route returns the route of the list of families.
func (s *FontFamilyService) Route() string { return s.items.Route() }

// List returns one page of the families that match q.
func (s *FontFamilyService) List(ctx context.Context, q FontFamilyQuery, opts ...rest.Option) (*rest.Page[FontFamily], error) {
	return s.items.List(ctx, q, opts...)
}

// All yields every family that matches q, by id unless q states an order. See [rest.Collection.All].
func (s *FontFamilyService) All(ctx context.Context, q FontFamilyQuery, opts ...rest.Option) iter.Seq2[*FontFamily, error] {
	return s.items.All(ctx, q, opts...)
}

// Scan is All by id, and exact while the site changes. See [rest.Collection.Scan].
func (s *FontFamilyService) Scan(ctx context.Context, q FontFamilyQuery, opts ...rest.Option) iter.Seq2[*FontFamily, error] {
	return s.items.Scan(ctx, q, opts...)
}

// Get returns one family.
func (s *FontFamilyService) Get(ctx context.Context, id int64, opts ...rest.Option) (*FontFamily, error) {
	return s.items.Get(ctx, id, opts...)
}

// GetMany returns the families with the given ids, in that order, leaving out those not found.
func (s *FontFamilyService) GetMany(ctx context.Context, ids []int64, opts ...rest.Option) ([]FontFamily, error) {
	return s.items.GetMany(ctx, ids, opts...)
}

// BySlug returns the family with the given slug, or [rest.ErrNotFound].
func (s *FontFamilyService) BySlug(ctx context.Context, slug string, opts ...rest.Option) (*FontFamily, error) {
	return s.items.BySlug(ctx, slug, opts...)
}

// Create adds a family. A slug that is taken is refused with the code rest_duplicate_font_family.
func (s *FontFamilyService) Create(ctx context.Context, in FontFamilyInput, opts ...rest.Option) (_ *FontFamily, err error) {
	if in.Extra, err = withSettingsText(in.Extra, "font_family_settings", in.Settings); err != nil {
		return nil, err
	}
	return s.items.Create(ctx, in, opts...)
}

// Update changes the settings that in sets and leaves the rest alone. It is sent as a POST, and retried as one.
func (s *FontFamilyService) Update(ctx context.Context, id int64, in FontFamilyInput, opts ...rest.Option) (_ *FontFamily, err error) {
	if in.Extra, err = withSettingsText(in.Extra, "font_family_settings", in.Settings); err != nil {
		return nil, err
	}
	// Under PUT, WordPress demands both an object and a string, so only POST can succeed.
	return write[FontFamily](ctx, s.client, http.MethodPost, fmt.Sprintf("%s/%d", fontFamiliesRoute, id), in, opts)
}

// Delete removes a family, its faces and their uploaded files for good. Fonts have no trash.
func (s *FontFamilyService) Delete(ctx context.Context, id int64, opts ...rest.Option) error {
	return s.items.Delete(ctx, id, opts...)
}

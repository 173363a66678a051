package editor

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

const globalStylesRoute = "/wp/v2/global-styles"

// GlobalStyles are the site's own changes to a theme's theme.json.
// Settings and Styles are those two sections of it, which WordPress leaves free-form.
type GlobalStyles struct {
	ID       int64          `json:"id"`
	Title    rest.Rendered  `json:"title"`
	Settings map[string]any `json:"settings"`
	Styles   map[string]any `json:"styles"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// GlobalStylesInput is the body of a write to global styles. Unset fields are left alone.
// Settings and Styles each replace the whole section, so start from what Get returned. An empty map resets one.
type GlobalStylesInput struct {
	Title    *string        `json:"title,omitzero"`
	Settings map[string]any `json:"settings,omitzero"`
	Styles   map[string]any `json:"styles,omitzero"`

	// Extra is sent beside the other fields, and replaces those of the same name.
	Extra map[string]any `json:"-"`
}

// ThemeStyles are a theme's theme.json laid over WordPress's defaults, without the site's changes.
type ThemeStyles struct {
	Settings map[string]any `json:"settings"`
	Styles   map[string]any `json:"styles"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// StyleVariation is an alternative look that a theme ships. Apply it by writing its Settings and Styles to the global styles.
type StyleVariation struct {
	Title       string `json:"title"`
	Slug        string `json:"slug,omitzero"`
	Description string `json:"description,omitzero"`
	// Version is that of the theme.json format.
	Version  int            `json:"version"`
	Settings map[string]any `json:"settings"`
	Styles   map[string]any `json:"styles"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// GlobalStylesService reads and changes a site's styles.
type GlobalStylesService struct {
	client rest.Doer
	items  *rest.Collection[GlobalStyles, struct{}, GlobalStylesInput]
}

// NewGlobalStyles returns the service for /wp/v2/global-styles.
func NewGlobalStyles(client rest.Doer) *GlobalStylesService {
	return &GlobalStylesService{
		client: client,
		items:  rest.NewCollection[GlobalStyles, struct{}, GlobalStylesInput](client, globalStylesRoute),
	}
}

// Active returns the site's styles for the active theme. It takes two requests, the first to find their id.
func (s *GlobalStylesService) Active(ctx context.Context, opts ...rest.Option) (*GlobalStyles, error) {
	ctx = sitepin.Hold(ctx)
	theme, err := NewThemes(s.client).Active(ctx, service.Lookup(opts, "stylesheet", "_links")...)
	if err != nil {
		return nil, err
	}
	id := theme.GlobalStylesID()
	if id == 0 {
		return nil, fmt.Errorf("wordpress: global styles of theme %q: %w", theme.Stylesheet, rest.ErrNotFound)
	}
	return s.Get(ctx, id, opts...)
}

// Get returns global styles by id; see [Theme.GlobalStylesID].
//
// https://developer.wordpress.org/rest-api/reference/wp_global_styles/
func (s *GlobalStylesService) Get(ctx context.Context, id int64, opts ...rest.Option) (*GlobalStyles, error) {
	return s.items.Get(ctx, id, opts...)
}

// Update replaces the sections that in sets and leaves the rest alone.
//
// https://developer.wordpress.org/rest-api/reference/wp_global_styles/
func (s *GlobalStylesService) Update(ctx context.Context, id int64, in GlobalStylesInput, opts ...rest.Option) (*GlobalStyles, error) {
	return s.items.Update(ctx, id, in, opts...)
}

// Theme returns a theme's own styles. Any but the active theme is [rest.ErrNotFound].
func (s *GlobalStylesService) Theme(ctx context.Context, stylesheet string, opts ...rest.Option) (*ThemeStyles, error) {
	route, err := themePath(globalStylesRoute+"/themes", stylesheet)
	if err != nil {
		return nil, err
	}
	return rest.Send[ThemeStyles](ctx, s.client, rest.Request{Route: route}, opts...)
}

// Variations returns all of a theme's style variations. Any but the active theme is [rest.ErrNotFound].
func (s *GlobalStylesService) Variations(ctx context.Context, stylesheet string, opts ...rest.Option) ([]StyleVariation, error) {
	route, err := themePath(globalStylesRoute+"/themes", stylesheet)
	if err != nil {
		return nil, err
	}
	return service.List[StyleVariation](ctx, s.client, route+"/variations", nil, opts)
}

package editor

import (
	"context"
	"encoding/json"
	"iter"
	"net/url"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// FontCollection is a catalogue of fonts that can be added to the library, such as Google Fonts.
type FontCollection struct {
	Slug         string             `json:"slug"`
	Name         string             `json:"name"`
	Description  string             `json:"description"`
	FontFamilies []CollectionFamily `json:"font_families"`
	Categories   []FontCategory     `json:"categories"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// CollectionFamily is a family that a collection offers.
type CollectionFamily struct {
	Settings CollectionFamilySettings `json:"font_family_settings"`
	// Categories holds slugs from the collection's Categories.
	Categories []string `json:"categories"`
}

// CollectionFamilySettings describe a family and its faces.
type CollectionFamilySettings struct {
	FontFamilySettings
	FontFace []FontFaceSettings `json:"fontFace"`
}

// FontCategory groups the families of a collection, such as serif or monospace.
type FontCategory struct {
	Slug string `json:"slug"`
	Name string `json:"name"`
}

// FontCollectionQuery picks a page of collections.
type FontCollectionQuery struct {
	Context rest.Context `url:"context,omitempty"`
	Page    int          `url:"page,omitempty"`
	PerPage int          `url:"per_page,omitempty"`

	// Extra holds further parameters, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// FontCollectionService reads font collections, which WordPress 6.5 introduced.
// The site downloads a remote collection when any field but its slug is asked for.
type FontCollectionService struct {
	client rest.Doer
	items  *rest.Collection[FontCollection, FontCollectionQuery, struct{}]
}

// NewFontCollections returns the service for /wp/v2/font-collections.
func NewFontCollections(client rest.Doer) *FontCollectionService {
	return &FontCollectionService{client, rest.NewCollection[FontCollection, FontCollectionQuery, struct{}](client, "/wp/v2/font-collections")}
}

// List returns one page of collections. One that the site cannot download is counted but left out; Get says why.
func (s *FontCollectionService) List(ctx context.Context, q FontCollectionQuery, opts ...rest.Option) (*rest.Page[FontCollection], error) {
	return s.items.List(ctx, q, opts...)
}

// All yields every collection that the site can load; see [rest.Collection.All].
func (s *FontCollectionService) All(ctx context.Context, q FontCollectionQuery, opts ...rest.Option) iter.Seq2[*FontCollection, error] {
	return s.items.All(ctx, q, opts...)
}

// Get returns one collection.
func (s *FontCollectionService) Get(ctx context.Context, slug string, opts ...rest.Option) (*FontCollection, error) {
	return service.Named[FontCollection](ctx, s.client, s.items.Route(), slug, opts)
}

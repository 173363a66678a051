package editor

import (
	"context"
	"encoding/json"
	"net/url"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

const iconCollectionsRoute = "/wp/v2/icon-collections"

// IconCollection is a set of icons.
type IconCollection struct {
	Slug        string `json:"slug"`
	Label       string `json:"label"`
	Description string `json:"description"`

	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// IconCollectionQuery holds the parameters that WordPress 7.1 accepts for collections. It applies none of them.
type IconCollectionQuery struct {
	Context rest.Context `url:"context,omitempty"`
	Search  string       `url:"search,omitempty"`
	Page    int          `url:"page,omitempty"`
	PerPage int          `url:"per_page,omitempty"`

	// Extra holds further parameters, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// IconCollectionService reads icon collections, which WordPress 7.1 introduced.
type IconCollectionService struct{ client rest.Doer }

// NewIconCollections returns the service for /wp/v2/icon-collections.
func NewIconCollections(client rest.Doer) *IconCollectionService {
	return &IconCollectionService{client}
}

// List returns all the collections.
func (s *IconCollectionService) List(ctx context.Context, q IconCollectionQuery, opts ...rest.Option) ([]IconCollection, error) {
	return service.List[IconCollection](ctx, s.client, iconCollectionsRoute, q, opts)
}

// Get returns one collection.
func (s *IconCollectionService) Get(ctx context.Context, slug string, opts ...rest.Option) (*IconCollection, error) {
	return service.Named[IconCollection](ctx, s.client, iconCollectionsRoute, slug, opts)
}

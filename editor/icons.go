package editor

import (
	"context"
	"encoding/json"
	"net/url"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

const iconsRoute = "/wp/v2/icons"

// Icon is an icon that blocks can show.
type Icon struct {
	// Name is "collection/name".
	Name  string `json:"name"`
	Label string `json:"label"`
	// Content is SVG markup.
	Content    string `json:"content"`
	Collection string `json:"collection"`

	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// IconQuery filters icons.
type IconQuery struct {
	Context rest.Context `url:"context,omitempty"`
	Search  string       `url:"search,omitempty"`
	// Collection is a collection's slug. It needs WordPress 7.1, and an unknown one is [rest.ErrNotFound].
	Collection string `url:"collection,omitempty"`
	// Page and PerPage are accepted, but WordPress 7.1 sends every icon regardless.
	Page    int `url:"page,omitempty"`
	PerPage int `url:"per_page,omitempty"`

	// Extra holds further parameters, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// IconService reads icons, which WordPress 7.0 introduced.
type IconService struct{ client rest.Doer }

// NewIcons returns the service for /wp/v2/icons.
func NewIcons(client rest.Doer) *IconService { return &IconService{client} }

// List returns all the icons that match q.
func (s *IconService) List(ctx context.Context, q IconQuery, opts ...rest.Option) ([]Icon, error) {
	route := iconsRoute
	if q.Collection != "" {
		// In the path, it is refused by a site that would ignore it as a parameter.
		var err error
		if route, err = rest.Path(route, q.Collection); err != nil {
			return nil, err
		}
	}
	return service.List[Icon](ctx, s.client, route, q, opts)
}

// Get returns one icon, such as "core/plus". A name without a collection means core's.
func (s *IconService) Get(ctx context.Context, name string, opts ...rest.Option) (*Icon, error) {
	route, err := namespacedPath(iconsRoute, name)
	if err != nil {
		return nil, err
	}
	return rest.Send[Icon](ctx, s.client, rest.Request{Route: route}, opts...)
}

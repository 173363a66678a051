package editor

import (
	"context"
	"encoding/json"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

const menuLocationsRoute = "/wp/v2/menu-locations"

// MenuLocation is a place where the theme can show a menu. Fill it through [MenuInput.Locations].
type MenuLocation struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Menu is the id of the menu shown there, or 0.
	Menu int64 `json:"menu"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// MenuLocationService reads the theme's menu locations.
type MenuLocationService struct{ client rest.Doer }

// NewMenuLocations returns the service for /wp/v2/menu-locations.
func NewMenuLocations(client rest.Doer) *MenuLocationService { return &MenuLocationService{client} }

// List returns all the locations by name. It ignores [rest.Fields], which would make WordPress send none.
//
// https://developer.wordpress.org/rest-api/reference/menu-locations/
func (s *MenuLocationService) List(ctx context.Context, opts ...rest.Option) (map[string]MenuLocation, error) {
	return service.Keyed[string, MenuLocation](ctx, s.client, menuLocationsRoute, nil, opts)
}

// Get returns one location.
//
// https://developer.wordpress.org/rest-api/reference/menu-locations/
func (s *MenuLocationService) Get(ctx context.Context, name string, opts ...rest.Option) (*MenuLocation, error) {
	return service.Named[MenuLocation](ctx, s.client, menuLocationsRoute, name, opts)
}

package editor

import (
	"context"
	"encoding/json"
	"iter"
	"net/url"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/terms"
)

// Menu is a classic navigation menu. Block themes use navigation posts instead.
type Menu struct {
	ID          int64  `json:"id"`
	Name        string `json:"name"`
	Slug        string `json:"slug"`
	Description string `json:"description"`
	// Locations names the theme's places that show the menu.
	Locations []string `json:"locations"`
	// AutoAdd reports that new top-level pages join the menu.
	AutoAdd bool      `json:"auto_add"`
	Meta    rest.Meta `json:"meta,omitzero"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// MenuInput is the body of a write to a menu. Unset fields are left alone.
type MenuInput struct {
	// Name is required by Create.
	Name        *string `json:"name,omitzero"`
	Description *string `json:"description,omitzero"`
	// Slug is accepted but overruled by core, which derives it from the name.
	Slug *string `json:"slug,omitzero"`
	// Locations replaces the menu's places, taking them from other menus. Empty clears them.
	Locations []string `json:"locations,omitzero"`
	AutoAdd   *bool    `json:"auto_add,omitzero"`
	// Meta is a struct or map of registered meta.
	Meta any `json:"meta,omitzero"`

	// Extra is sent beside the other fields, and replaces those of the same name.
	Extra map[string]any `json:"-"`
}

// MenuQuery filters menus.
type MenuQuery struct {
	Context rest.Context  `url:"context,omitempty"`
	Page    int           `url:"page,omitempty"`
	PerPage int           `url:"per_page,omitempty"`
	Offset  int           `url:"offset,omitempty"`
	Search  string        `url:"search,omitempty"`
	Include []int64       `url:"include,omitempty,comma"`
	Exclude []int64       `url:"exclude,omitempty,comma"`
	Slug    []string      `url:"slug,omitempty"`
	Order   rest.Order    `url:"order,omitempty"`
	OrderBy terms.OrderBy `url:"orderby,omitempty"`
	// HideEmpty leaves out the menus that have no items.
	HideEmpty bool `url:"hide_empty,omitempty"`
	// Post keeps the menu that holds this menu item.
	Post int64 `url:"post,omitempty"`

	// Extra holds further parameters, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// MenuService manages classic menus.
type MenuService struct {
	client rest.Doer
	items  *rest.Collection[Menu, MenuQuery, MenuInput]
}

// NewMenus returns the service for /wp/v2/menus.
func NewMenus(client rest.Doer) *MenuService {
	return &MenuService{client, rest.NewCollection[Menu, MenuQuery, MenuInput](service.WholeFields(client), "/wp/v2/menus")}
}

// Route returns the route of the list of menus.
func (s *MenuService) Route() string { return s.items.Route() }

// List returns one page of the menus that match q.
//
// https://developer.wordpress.org/rest-api/reference/nav_menus/
func (s *MenuService) List(ctx context.Context, q MenuQuery, opts ...rest.Option) (*rest.Page[Menu], error) {
	return s.items.List(ctx, q, opts...)
}

// All yields every menu that matches q, by id unless q states an order. See [rest.Collection.All].
func (s *MenuService) All(ctx context.Context, q MenuQuery, opts ...rest.Option) iter.Seq2[*Menu, error] {
	return s.items.All(ctx, q, opts...)
}

// Scan is All by id, and exact while the site changes. See [rest.Collection.Scan].
func (s *MenuService) Scan(ctx context.Context, q MenuQuery, opts ...rest.Option) iter.Seq2[*Menu, error] {
	return s.items.Scan(ctx, q, opts...)
}

// Get returns one menu.
//
// https://developer.wordpress.org/rest-api/reference/nav_menus/
func (s *MenuService) Get(ctx context.Context, id int64, opts ...rest.Option) (*Menu, error) {
	return s.items.Get(ctx, id, opts...)
}

// GetMany returns the menus with the given ids, in that order, leaving out those not found.
func (s *MenuService) GetMany(ctx context.Context, ids []int64, opts ...rest.Option) ([]Menu, error) {
	return s.items.GetMany(ctx, ids, opts...)
}

// BySlug returns the menu with the given slug, or [rest.ErrNotFound].
func (s *MenuService) BySlug(ctx context.Context, slug string, opts ...rest.Option) (*Menu, error) {
	return s.items.BySlug(ctx, slug, opts...)
}

// Create adds a menu. A name that is taken is refused with the code menu_exists.
//
// https://developer.wordpress.org/rest-api/reference/nav_menus/
func (s *MenuService) Create(ctx context.Context, in MenuInput, opts ...rest.Option) (*Menu, error) {
	return s.items.Create(ctx, in, opts...)
}

// Update changes the fields that in sets and leaves the rest alone.
// WordPress erases a description that is not sent, so without one Update first reads the current one.
//
// https://developer.wordpress.org/rest-api/reference/nav_menus/
func (s *MenuService) Update(ctx context.Context, id int64, in MenuInput, opts ...rest.Option) (*Menu, error) {
	if in.Description == nil {
		ctx = sitepin.Hold(ctx)
		current, err := s.Get(ctx, id, append(service.Lookup(opts, "id", "description"), rest.Edit())...)
		if err != nil {
			return nil, err
		}
		in.Description = &current.Description
	}
	return s.items.Update(ctx, id, in, opts...)
}

// Delete removes a menu and its items for good. Menus have no trash.
//
// https://developer.wordpress.org/rest-api/reference/nav_menus/
func (s *MenuService) Delete(ctx context.Context, id int64, opts ...rest.Option) error {
	return s.items.Delete(ctx, id, opts...)
}

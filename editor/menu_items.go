package editor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"net/url"
	"slices"
	"time"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// MenuItem is a link in a classic menu.
type MenuItem struct {
	ID int64 `json:"id"`
	// Menu is the menu's id, or 0 for an item in none.
	Menu int64 `json:"menus"`
	// Parent is the item that this one is nested under, or 0.
	Parent int64 `json:"parent"`
	// MenuOrder is its place in the whole menu, from 1.
	MenuOrder int           `json:"menu_order"`
	Title     rest.Rendered `json:"title"`
	URL       string        `json:"url"`
	Status    rest.Status   `json:"status"`
	Type      MenuItemType  `json:"type"`
	// TypeLabel names what it links to in the site's language, such as "Page".
	TypeLabel string `json:"type_label"`
	// Object is the post type or taxonomy linked to, and ObjectID the post or term.
	Object   string `json:"object"`
	ObjectID int64  `json:"object_id"`
	// Invalid reports that the post or term is gone or in the trash.
	Invalid     bool   `json:"invalid"`
	Description string `json:"description"`
	// AttrTitle, Target, Classes and XFN are the link's title, target, class and rel attributes.
	AttrTitle string    `json:"attr_title"`
	Target    string    `json:"target"`
	Classes   Strings   `json:"classes"`
	XFN       Strings   `json:"xfn"`
	Meta      rest.Meta `json:"meta,omitzero"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// MenuItemType says what a menu item links to.
type MenuItemType string

// The kinds of menu item.
const (
	MenuItemCustom  MenuItemType = "custom"            // needs a Title and a URL
	MenuItemPost    MenuItemType = "post_type"         // needs an ObjectID
	MenuItemTerm    MenuItemType = "taxonomy"          // needs an ObjectID
	MenuItemArchive MenuItemType = "post_type_archive" // needs an Object
)

// MenuItemInput is the body of a write to a menu item. Unset fields are left alone.
type MenuItemInput struct {
	Menu int64 `json:"menus,omitzero"`
	// Parent is 0 for the top level.
	Parent *int64 `json:"parent,omitzero"`
	// MenuOrder is 1 for a new item by default. WordPress does not move the other items to make room.
	MenuOrder *int `json:"menu_order,omitzero"`
	// Type is MenuItemCustom for a new item by default.
	Type MenuItemType `json:"type,omitzero"`
	// Title, when empty, follows that of the post or term.
	Title *string `json:"title,omitzero"`
	URL   *string `json:"url,omitzero"`
	// Object is found from ObjectID for a new item. Set it when an item moves to another post type or taxonomy.
	Object   string `json:"object,omitzero"`
	ObjectID int64  `json:"object_id,omitzero"`
	// Status is published, the default, or else becomes a draft.
	Status      rest.Status `json:"status,omitzero"`
	Description *string     `json:"description,omitzero"`
	AttrTitle   *string     `json:"attr_title,omitzero"`
	// Target is "_blank" or "".
	Target  *string  `json:"target,omitzero"`
	Classes []string `json:"classes,omitzero"`
	XFN     []string `json:"xfn,omitzero"`
	// Meta is a struct or map of registered meta.
	Meta any `json:"meta,omitzero"`

	// Extra is sent beside the other fields, and replaces those of the same name.
	Extra map[string]any `json:"-"`
}

// MenuItemQuery filters menu items. The zero query lists the published items of every menu.
type MenuItemQuery struct {
	Context rest.Context  `url:"context,omitempty"`
	Page    int           `url:"page,omitempty"`
	PerPage int           `url:"per_page,omitempty"`
	Offset  int           `url:"offset,omitempty"`
	Order   rest.Order    `url:"order,omitempty"`
	OrderBy posts.OrderBy `url:"orderby,omitempty"`

	Menus        []int64 `url:"menus,omitempty,comma"`
	MenusExclude []int64 `url:"menus_exclude,omitempty,comma"`
	// Terms filters by any taxonomy of menu items, "menus" included.
	Terms       posts.TermFilters `url:"terms,omitempty"`
	TaxRelation posts.Relation    `url:"tax_relation,omitempty"`
	MenuOrder   *int              `url:"menu_order,omitempty"`

	Search          string                `url:"search,omitempty"`
	SearchColumns   []posts.SearchColumn  `url:"search_columns,omitempty,comma"`
	SearchSemantics posts.SearchSemantics `url:"search_semantics,omitempty"`
	Include         []int64               `url:"include,omitempty,comma"`
	Exclude         []int64               `url:"exclude,omitempty,comma"`
	Slug            []string              `url:"slug,omitempty"`
	Status          []rest.Status         `url:"status,omitempty,comma"`

	// The bounds are exclusive and count whole seconds.
	After          time.Time `url:"after,omitempty"`
	Before         time.Time `url:"before,omitempty"`
	ModifiedAfter  time.Time `url:"modified_after,omitempty"`
	ModifiedBefore time.Time `url:"modified_before,omitempty"`

	// Extra holds further parameters, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// MenuItemService manages the items of classic menus.
type MenuItemService struct {
	client rest.Doer
	items  *rest.Collection[MenuItem, MenuItemQuery, MenuItemInput]
}

// NewMenuItems returns the service for /wp/v2/menu-items.
func NewMenuItems(client rest.Doer) *MenuItemService {
	const route = "/wp/v2/menu-items"
	return &MenuItemService{client, rest.NewCollection[MenuItem, MenuItemQuery, MenuItemInput](service.Filters(client, route), route)}
}

// Route returns the route of the list of items.
func (s *MenuItemService) Route() string { return s.items.Route() }

// List returns one page of the items that match q.
//
// https://developer.wordpress.org/rest-api/reference/nav_menu_items/
func (s *MenuItemService) List(ctx context.Context, q MenuItemQuery, opts ...rest.Option) (*rest.Page[MenuItem], error) {
	return s.items.List(ctx, q, opts...)
}

// All yields every item that matches q, by id unless q states an order. See [rest.Collection.All].
func (s *MenuItemService) All(ctx context.Context, q MenuItemQuery, opts ...rest.Option) iter.Seq2[*MenuItem, error] {
	return s.items.All(ctx, q, opts...)
}

// Scan is All by id, and exact while the site changes. See [rest.Collection.Scan].
func (s *MenuItemService) Scan(ctx context.Context, q MenuItemQuery, opts ...rest.Option) iter.Seq2[*MenuItem, error] {
	return s.items.Scan(ctx, q, opts...)
}

// Get returns one item.
//
// https://developer.wordpress.org/rest-api/reference/nav_menu_items/
func (s *MenuItemService) Get(ctx context.Context, id int64, opts ...rest.Option) (*MenuItem, error) {
	return s.items.Get(ctx, id, opts...)
}

// GetMany returns the items with the given ids, in that order, leaving out those not found.
func (s *MenuItemService) GetMany(ctx context.Context, ids []int64, opts ...rest.Option) ([]MenuItem, error) {
	return s.items.GetMany(ctx, ids, opts...)
}

// InMenu returns all of a menu's published items, in the menu's order.
func (s *MenuItemService) InMenu(ctx context.Context, menuID int64, opts ...rest.Option) ([]MenuItem, error) {
	items := []MenuItem{}
	// Paging by menu order would lose items that share a place, so they are sorted here.
	for item, err := range s.All(ctx, MenuItemQuery{Menus: []int64{menuID}}, service.RequireFields(opts, "menu_order")...) {
		if err != nil {
			return nil, err
		}
		items = append(items, *item)
	}
	slices.SortStableFunc(items, func(a, b MenuItem) int { return cmp.Compare(a.MenuOrder, b.MenuOrder) })
	return items, nil
}

// Create adds an item.
//
// https://developer.wordpress.org/rest-api/reference/nav_menu_items/
func (s *MenuItemService) Create(ctx context.Context, in MenuItemInput, opts ...rest.Option) (*MenuItem, error) {
	return s.items.Create(ctx, in, opts...)
}

// Update changes the fields that in sets and leaves the rest alone.
//
// https://developer.wordpress.org/rest-api/reference/nav_menu_items/
func (s *MenuItemService) Update(ctx context.Context, id int64, in MenuItemInput, opts ...rest.Option) (*MenuItem, error) {
	return s.items.Update(ctx, id, in, opts...)
}

// Delete removes an item for good. Menu items have no trash.
//
// https://developer.wordpress.org/rest-api/reference/nav_menu_items/
func (s *MenuItemService) Delete(ctx context.Context, id int64, opts ...rest.Option) error {
	return s.items.Delete(ctx, id, opts...)
}

// Autosaves returns the service for one item's autosaves. Core accepts them but keeps none of the item's fields in them.
func (s *MenuItemService) Autosaves(id int64) *posts.AutosaveService[posts.Revision, MenuItemInput] {
	return posts.NewAutosaves[posts.Revision, MenuItemInput](s.client, fmt.Sprintf("%s/%d", s.items.Route(), id))
}

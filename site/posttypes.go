package site

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

const postTypesRoute = "/wp/v2/types"

// PostType describes a kind of content, such as posts, pages or a plugin's products.
type PostType struct {
	Slug        string `json:"slug"`
	Name        string `json:"name"`
	Description string `json:"description"`
	// Icon is a Dashicons class, a URL or empty.
	Icon string `json:"icon"`
	// Hierarchical reports that items can have parents.
	Hierarchical bool    `json:"hierarchical"`
	HasArchive   Archive `json:"has_archive"`
	// Taxonomies holds the slugs of the taxonomies that apply.
	Taxonomies []string `json:"taxonomies"`
	// RESTNamespace and RESTBase make up [PostType.Route].
	RESTNamespace string `json:"rest_namespace"`
	RESTBase      string `json:"rest_base"`
	// Template holds the blocks that a new item starts with.
	Template     BlockTemplate `json:"template,omitzero"`
	TemplateLock TemplateLock  `json:"template_lock,omitzero"`

	// The fields from here to Visibility are sent under [rest.Edit] only.

	// Capabilities maps an action, such as "edit_posts", to the capability that it takes for this type.
	Capabilities map[string]string `json:"capabilities,omitzero"`
	// Labels holds the admin screens' texts, such as "singular_name".
	Labels map[string]string `json:"labels,omitzero"`
	// Supports has a key for each feature, such as "thumbnail", with true or the feature's own arguments.
	Supports map[string]any `json:"supports,omitzero"`
	// Viewable reports that items have pages on the site.
	Viewable   bool               `json:"viewable,omitzero"`
	Visibility PostTypeVisibility `json:"visibility,omitzero"`

	Links json.RawMessage            `json:"_links,omitzero"`
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// Route returns the route of the type's items, such as "/wp/v2/pages".
func (t PostType) Route() string { return itemsRoute(t.RESTNamespace, t.RESTBase, t.Slug) }

func itemsRoute(namespace, base, slug string) string {
	return "/" + cmp.Or(namespace, "wp/v2") + "/" + cmp.Or(base, slug)
}

// PostTypeVisibility says where the admin screens offer a post type.
type PostTypeVisibility struct {
	ShowUI         bool `json:"show_ui"`
	ShowInNavMenus bool `json:"show_in_nav_menus"`
}

// Archive says whether a post type has a page that lists its items.
type Archive struct {
	Enabled bool
	// Slug is the page's path, if the type names one.
	Slug string
}

// MarshalJSON writes the slug if there is one, and otherwise a boolean.
func (a Archive) MarshalJSON() ([]byte, error) { return encodeOrFlag(a.Slug, a.Enabled) }

// UnmarshalJSON reads a boolean or a slug.
func (a *Archive) UnmarshalJSON(data []byte) (err error) {
	a.Slug, a.Enabled, err = decodeOrFlag[string](data)
	a.Enabled = a.Enabled || a.Slug != ""
	return err
}

// PostTypeService lists the post types that a site shows in its API.
type PostTypeService struct{ client rest.Doer }

// NewPostTypes returns the service for /wp/v2/types.
func NewPostTypes(client rest.Doer) *PostTypeService { return &PostTypeService{client: client} }

// List returns all the post types, by slug. [rest.Fields] has no effect.
//
// https://developer.wordpress.org/rest-api/reference/post-types/
func (s *PostTypeService) List(ctx context.Context, opts ...rest.Option) (map[string]PostType, error) {
	return service.Keyed[string, PostType](ctx, s.client, postTypesRoute, nil, opts)
}

// Get returns the post type with a slug such as "page".
//
// https://developer.wordpress.org/rest-api/reference/post-types/
func (s *PostTypeService) Get(ctx context.Context, slug string, opts ...rest.Option) (*PostType, error) {
	return service.Named[PostType](ctx, s.client, postTypesRoute, slug, opts)
}

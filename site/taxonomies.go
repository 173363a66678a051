package site

import (
	"context"
	"encoding/json"
	"net/url"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

const taxonomiesRoute = "/wp/v2/taxonomies"

// Taxonomy describes a way of grouping content, such as categories or tags.
type Taxonomy struct {
	Slug        string `json:"slug"`
	Name        string `json:"name"`
	Description string `json:"description"`
	// Hierarchical reports that terms can have parents.
	Hierarchical bool `json:"hierarchical"`
	// Types holds the slugs of the post types that it applies to.
	Types []string `json:"types"`
	// RESTNamespace and RESTBase make up [Taxonomy.Route]. RESTBase also names the posts' field and filter.
	RESTNamespace string `json:"rest_namespace"`
	RESTBase      string `json:"rest_base"`

	// The fields from here to Visibility are sent under [rest.Edit] only.

	// Capabilities maps an action, such as "assign_terms", to the capability that it takes.
	Capabilities map[string]string `json:"capabilities,omitzero"`
	// Labels holds the admin screens' texts, such as "singular_name".
	Labels map[string]string `json:"labels,omitzero"`
	// ShowCloud reports that tag clouds may use it.
	ShowCloud  bool               `json:"show_cloud,omitzero"`
	Visibility TaxonomyVisibility `json:"visibility,omitzero"`

	Links json.RawMessage            `json:"_links,omitzero"`
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// Route returns the route of the taxonomy's terms, such as "/wp/v2/tags".
func (t Taxonomy) Route() string { return itemsRoute(t.RESTNamespace, t.RESTBase, t.Slug) }

// TaxonomyVisibility says where the site and its admin screens offer a taxonomy.
type TaxonomyVisibility struct {
	Public            bool `json:"public"`
	PubliclyQueryable bool `json:"publicly_queryable"`
	ShowUI            bool `json:"show_ui"`
	ShowAdminColumn   bool `json:"show_admin_column"`
	ShowInNavMenus    bool `json:"show_in_nav_menus"`
	ShowInQuickEdit   bool `json:"show_in_quick_edit"`
}

// TaxonomyQuery selects taxonomies.
type TaxonomyQuery struct {
	Context rest.Context `url:"context,omitempty"`
	// Type keeps those that apply to this post type.
	Type string `url:"type,omitempty"`

	// Extra holds further parameters, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// TaxonomyService lists the taxonomies that a site shows in its API.
type TaxonomyService struct{ client rest.Doer }

// NewTaxonomies returns the service for /wp/v2/taxonomies.
func NewTaxonomies(client rest.Doer) *TaxonomyService {
	return &TaxonomyService{client: service.WholeFields(client)}
}

// List returns the taxonomies that match q, by slug. [rest.Fields] has no effect.
// Under [rest.Edit], WordPress answers [rest.ErrForbidden] when none match.
//
// https://developer.wordpress.org/rest-api/reference/taxonomies/
func (s *TaxonomyService) List(ctx context.Context, q TaxonomyQuery, opts ...rest.Option) (map[string]Taxonomy, error) {
	return service.Keyed[string, Taxonomy](ctx, s.client, taxonomiesRoute, q, opts)
}

// Get returns the taxonomy with a slug such as "post_tag".
//
// https://developer.wordpress.org/rest-api/reference/taxonomies/
func (s *TaxonomyService) Get(ctx context.Context, slug string, opts ...rest.Option) (*Taxonomy, error) {
	return service.Named[Taxonomy](ctx, s.client, taxonomiesRoute, slug, opts)
}

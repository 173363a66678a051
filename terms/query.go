package terms

import (
	"net/url"

	"github.com/wordpress/wordpress/rest"
)

// Query selects and sorts terms. The zero Query lists all of them by name.
// A list of ids or slugs to match that is empty, but not nil, matches nothing.
type Query struct {
	Context rest.Context `url:"context,omitempty"`
	Page    int          `url:"page,omitempty"`
	// PerPage is at most 100.
	PerPage int `url:"per_page,omitempty"`
	// Offset replaces Page. Taxonomies with levels lack it, so on categories it gives [rest.ErrFilterIgnored].
	Offset  int        `url:"offset,omitempty"`
	Order   rest.Order `url:"order,omitempty"`
	OrderBy OrderBy    `url:"orderby,omitempty"`

	// Search matches a part of the slug or of the escaped name.
	Search  string   `url:"search,omitempty"`
	Include []int64  `url:"include,omitempty,comma"`
	Exclude []int64  `url:"exclude,omitempty,comma"`
	Slug    []string `url:"slug,omitempty"`
	// HideEmpty leaves out the terms that no published post has. The parents of the others stay,
	// but a page's Total does not count them.
	HideEmpty bool `url:"hide_empty,omitempty"`
	// Parent keeps one term's direct children, or with 0 the top level.
	Parent *int64 `url:"parent,omitempty"`
	// Post keeps the terms of one post.
	Post int64 `url:"post,omitempty"`

	// Extra holds the parameters of plugins, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// OrderBy is what a list of terms is sorted by. Plugins add their own.
type OrderBy string

// The sort keys of WordPress core.
const (
	OrderByID           OrderBy = "id"
	OrderByName         OrderBy = "name"
	OrderBySlug         OrderBy = "slug"
	OrderByDescription  OrderBy = "description"
	OrderByCount        OrderBy = "count"
	OrderByTermGroup    OrderBy = "term_group"
	OrderByInclude      OrderBy = "include"       // the order of Query.Include
	OrderByIncludeSlugs OrderBy = "include_slugs" // the order of Query.Slug
)

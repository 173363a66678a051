// Package terms reads and writes categories, tags, pattern categories and the terms of custom taxonomies.
//
// The client has a [Service] for each core taxonomy; [Of] makes one for any other.
package terms

import (
	"encoding/json"
	"html"
	"net/url"

	"github.com/wordpress/wordpress/rest"
)

// Term is a category, a tag or a term of any other taxonomy. Embed it in a struct to add a plugin's fields.
type Term struct {
	ID int64 `json:"id"`
	// Count is how many published posts have the term.
	Count int `json:"count"`
	// Description may hold HTML.
	Description string `json:"description"`
	Link        string `json:"link"`
	// Name is escaped for HTML, as in "R&amp;D". See [Term.PlainName].
	Name string `json:"name"`
	Slug string `json:"slug"`
	// Taxonomy is the registered name, such as "category" or "post_tag", which can differ from the route's.
	Taxonomy string `json:"taxonomy"`
	// Parent is 0 at the top level, and in taxonomies without levels.
	Parent int64     `json:"parent"`
	Meta   rest.Meta `json:"meta,omitzero"`
	// ACF holds the fields of Advanced Custom Fields.
	ACF rest.Meta `json:"acf,omitzero"`

	Links    json.RawMessage `json:"_links,omitzero"`
	Embedded json.RawMessage `json:"_embedded,omitzero"`
	// Extra holds the members that no field took, such as those of plugins.
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// Field reads a member of Extra into v, accepting PHP's spellings. One that the reply lacks is [rest.ErrNotFound].
func (t *Term) Field(name string, v any) error { return rest.Meta(t.Extra).Get(name, v) }

// PlainName returns Name as it was typed, as in "R&D".
func (t *Term) PlainName() string { return html.UnescapeString(t.Name) }

// Input is the body of a write. A nil field is left alone.
type Input struct {
	// Name is required for a new term.
	Name *string `json:"name,omitzero"`
	// Slug is made from the name by default.
	Slug        *string `json:"slug,omitzero"`
	Description *string `json:"description,omitzero"`
	// Parent is for taxonomies with levels. 0 is the top.
	Parent *int64 `json:"parent,omitzero"`
	// Meta is a struct or map of registered meta. Keys that it omits are left alone, and null deletes one.
	Meta any `json:"meta,omitzero"`
	// ACF is the same for the fields of Advanced Custom Fields.
	ACF any `json:"acf,omitzero"`
	// Extra is sent beside the other fields, and replaces those of the same name. A nil value sends null.
	Extra map[string]any `json:"-"`
}

// Query selects and sorts terms. The zero Query lists all of them by name.
// A list of ids or slugs to match that is empty, but not nil, matches nothing.
type Query struct {
	Context rest.Context `url:"context,omitempty"`
	Page    int          `url:"page,omitempty"`
	// PerPage is at most 100.
	PerPage int `url:"per_page,omitempty"`
	// Offset replaces Page. Taxonomies with levels, such as categories, ignore it.
	Offset  int        `url:"offset,omitempty"`
	Order   rest.Order `url:"order,omitempty"`
	OrderBy OrderBy    `url:"orderby,omitempty"`

	// Search matches a part of the slug or of the escaped name.
	Search  string   `url:"search,omitempty"`
	Include []int64  `url:"include,omitempty,comma"`
	Exclude []int64  `url:"exclude,omitempty,comma"`
	Slug    []string `url:"slug,omitempty"`
	// HideEmpty leaves out the terms that no published post has.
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

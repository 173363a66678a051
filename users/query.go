package users

import (
	"net/url"
	"slices"

	"github.com/wordpress/wordpress/rest"
)

// Query selects users. The zero Query is the first ten, by name.
type Query struct {
	Context rest.Context `url:"context,omitempty"`
	Page    int          `url:"page,omitempty"`
	PerPage int          `url:"per_page,omitempty"` // 100 at most
	Offset  int          `url:"offset,omitempty"`
	Order   rest.Order   `url:"order,omitempty"`
	OrderBy OrderBy      `url:"orderby,omitempty"`

	Search string `url:"search,omitempty"`
	// SearchColumns narrows Search, from WordPress 6.8. Before that it gives [rest.ErrFilterIgnored].
	SearchColumns []SearchColumn `url:"search_columns,omitempty"`
	Include       []int64        `url:"include,comma,omitempty"`
	Exclude       []int64        `url:"exclude,comma,omitempty"`
	Slug          []string       `url:"slug,omitempty"`
	// Roles and Capabilities match users with any of those named, and need the right to list users.
	Roles        []Role   `url:"roles,omitempty"`
	Capabilities []string `url:"capabilities,omitempty"`
	Who          Who      `url:"who,omitempty"`
	// HasPublishedPosts matches users who have published anything, and
	// PublishedIn, which overrides it, those who have published one of the named post types.
	HasPublishedPosts bool      `url:"has_published_posts,omitempty"`
	PublishedIn       PostTypes `url:"has_published_posts,omitempty"`

	// Extra holds the parameters that plugins add.
	Extra url.Values `url:"-"`
}

// PostTypes names post types, such as "post" and "page".
type PostTypes []string

// EncodeValues replaces the value of a parameter that is either a boolean or a list.
func (t PostTypes) EncodeValues(key string, values *url.Values) error {
	(*values)[key] = slices.Clone(t)
	return nil
}

// OrderBy is what users are sorted by.
type OrderBy string

// The sort keys. Email and registration date need the right to list users.
const (
	OrderByID             OrderBy = "id"
	OrderByName           OrderBy = "name"
	OrderBySlug           OrderBy = "slug"
	OrderByEmail          OrderBy = "email"
	OrderByURL            OrderBy = "url"
	OrderByRegisteredDate OrderBy = "registered_date"
	OrderByInclude        OrderBy = "include"       // the order of Query.Include
	OrderByIncludeSlugs   OrderBy = "include_slugs" // the order of Query.Slug
)

// SearchColumn is a field that a search looks in.
type SearchColumn string

// The fields that can be searched.
const (
	SearchID       SearchColumn = "id"
	SearchName     SearchColumn = "name"
	SearchUsername SearchColumn = "username"
	SearchSlug     SearchColumn = "slug"
	SearchEmail    SearchColumn = "email"
)

// Who is a group of users.
type Who string

// WhoAuthors is everyone who may write posts. Asking for it takes only the right to edit posts.
const WhoAuthors Who = "authors"

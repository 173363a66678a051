package media

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/wordpress/wordpress/rest"
)

// Query selects items. The zero Query is the ten newest.
type Query struct {
	Context rest.Context `url:"context,omitempty"`
	Page    int          `url:"page,omitempty"`
	PerPage int          `url:"per_page,omitempty"` // 100 at most
	Offset  int          `url:"offset,omitempty"`
	Order   rest.Order   `url:"order,omitempty"`
	OrderBy OrderBy      `url:"orderby,omitempty"`

	// Search looks in file names too.
	Search          string          `url:"search,omitempty"`
	SearchColumns   []SearchColumn  `url:"search_columns,omitempty"`
	SearchSemantics SearchSemantics `url:"search_semantics,omitempty"`

	Include       []int64  `url:"include,comma,omitempty"`
	Exclude       []int64  `url:"exclude,comma,omitempty"`
	Slug          []string `url:"slug,omitempty"`
	Author        []int64  `url:"author,comma,omitempty"`
	AuthorExclude []int64  `url:"author_exclude,comma,omitempty"`
	// Parent matches items attached to these posts; 0 matches those attached to none.
	Parent        []int64 `url:"parent,comma,omitempty"`
	ParentExclude []int64 `url:"parent_exclude,comma,omitempty"`
	// Status takes inherit, which is the default, private and trash.
	Status []rest.Status `url:"status,comma,omitempty"`

	// MediaType and MIMEType match items of any type that either names.
	// Before WordPress 6.9, give one of them and not both, and only one MediaType.
	MediaType []Type   `url:"media_type,comma,omitempty"`
	MIMEType  []string `url:"mime_type,comma,omitempty"`

	// These leave out the second that they name.
	After          time.Time `url:"after,omitempty"`
	Before         time.Time `url:"before,omitempty"`
	ModifiedAfter  time.Time `url:"modified_after,omitempty"`
	ModifiedBefore time.Time `url:"modified_before,omitempty"`

	// Extra holds the parameters that plugins add.
	Extra url.Values `url:"-"`
}

// admits applies MIMEType again. WordPress drops the filter, and so lists the whole library,
// when the caller may not upload the type, and before 6.9 when there are several.
func (q Query) admits(item *Item) bool {
	if len(q.MIMEType) == 0 || item.MIMEType == "" {
		return true
	}
	kind, _, _ := strings.Cut(item.MIMEType, "/")
	return slices.Contains(q.MediaType, Type(kind)) ||
		slices.ContainsFunc(q.MIMEType, func(asked string) bool { return strings.EqualFold(strings.TrimSpace(asked), item.MIMEType) })
}

// OrderBy is what items are sorted by.
type OrderBy string

// The sort keys.
const (
	OrderByDate         OrderBy = "date"
	OrderByModified     OrderBy = "modified"
	OrderByID           OrderBy = "id"
	OrderByTitle        OrderBy = "title"
	OrderBySlug         OrderBy = "slug"
	OrderByAuthor       OrderBy = "author"
	OrderByParent       OrderBy = "parent"
	OrderByRelevance    OrderBy = "relevance"     // needs Query.Search
	OrderByInclude      OrderBy = "include"       // the order of Query.Include
	OrderByIncludeSlugs OrderBy = "include_slugs" // the order of Query.Slug
)

// SearchColumn is a field that a search looks in.
type SearchColumn string

// The fields that can be searched.
const (
	SearchTitle       SearchColumn = "post_title"
	SearchCaption     SearchColumn = "post_excerpt"
	SearchDescription SearchColumn = "post_content"
)

// SearchSemantics is how a search matches.
type SearchSemantics string

// SearchExact matches whole fields instead of parts.
const SearchExact SearchSemantics = "exact"

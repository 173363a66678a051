package posts

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/wordpress/wordpress/rest"
)

// Query selects and sorts posts. The zero Query lists the published ones, newest first.
// A list of ids or slugs to match that is empty, but not nil, matches nothing.
// A filter that the post type or the site's version of WordPress lacks gives [rest.ErrFilterIgnored].
type Query struct {
	Context rest.Context `url:"context,omitempty"`
	Page    int          `url:"page,omitempty"`
	// PerPage is at most 100.
	PerPage int `url:"per_page,omitempty"`
	// Offset replaces Page.
	Offset  int        `url:"offset,omitempty"`
	Order   rest.Order `url:"order,omitempty"`
	OrderBy OrderBy    `url:"orderby,omitempty"`

	// Search is at most 1,600 bytes.
	Search string `url:"search,omitempty"`
	// SearchColumns is where Search looks: by default, in all three.
	SearchColumns   []SearchColumn  `url:"search_columns,omitempty,comma"`
	SearchSemantics SearchSemantics `url:"search_semantics,omitempty"`

	Include []int64  `url:"include,omitempty,comma"`
	Exclude []int64  `url:"exclude,omitempty,comma"`
	Slug    []string `url:"slug,omitempty"`
	// Status needs a caller who may edit posts, unless it is just StatusPublish.
	Status        []Status `url:"status,omitempty,comma"`
	Author        []int64  `url:"author,omitempty,comma"`
	AuthorExclude []int64  `url:"author_exclude,omitempty,comma"`

	// After and Before bound the date of publication. Like the next two,
	// they are exclusive, count whole seconds and may be in any zone.
	After          time.Time `url:"after,omitempty"`
	Before         time.Time `url:"before,omitempty"`
	ModifiedAfter  time.Time `url:"modified_after,omitempty"`
	ModifiedBefore time.Time `url:"modified_before,omitempty"`

	// Categories keeps the posts that have any of these terms, and so do Tags and PatternCategories.
	Categories               []int64 `url:"categories,omitempty,comma"`
	CategoriesExclude        []int64 `url:"categories_exclude,omitempty,comma"`
	Tags                     []int64 `url:"tags,omitempty,comma"`
	TagsExclude              []int64 `url:"tags_exclude,omitempty,comma"`
	PatternCategories        []int64 `url:"wp_pattern_category,omitempty,comma"`
	PatternCategoriesExclude []int64 `url:"wp_pattern_category_exclude,omitempty,comma"`
	// Terms filters by any taxonomy, and can ask for all of the terms or include their children.
	Terms TermFilters `url:"terms,omitempty"` // after the lists, so that it sees a clash with them
	// TaxRelation joins the filters of different taxonomies. The default is RelationAnd.
	TaxRelation Relation `url:"tax_relation,omitempty"`

	// Sticky keeps only the sticky posts, or only the others.
	Sticky *bool `url:"sticky,omitempty"`
	// IgnoreSticky, when false, puts sticky posts at the top of the first page, beyond PerPage.
	IgnoreSticky *bool    `url:"ignore_sticky,omitempty"`
	Format       []Format `url:"format,omitempty,comma"`

	// Parent keeps the direct children of these pages; 0 is the top level.
	Parent        []int64 `url:"parent,omitempty,comma"`
	ParentExclude []int64 `url:"parent_exclude,omitempty,comma"`
	MenuOrder     *int    `url:"menu_order,omitempty"`

	// Extra holds the parameters of plugins, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// TermFilter selects posts by their terms in one taxonomy.
type TermFilter struct {
	// Taxonomy is the taxonomy's name, as a term gives it, or the last part of its route: "category" or "categories".
	// One that the post type cannot be filtered by gives [rest.ErrFilterIgnored].
	Taxonomy string
	// IDs are the terms. With none, the filter matches no post, or with Exclude drops none.
	IDs []int64
	// All requires every one of the terms rather than any.
	All bool
	// IncludeChildren adds the terms' descendants to IDs.
	IncludeChildren bool
	// Exclude drops the posts that have any of the terms.
	Exclude bool
}

// TermFilters holds, for each taxonomy, at most one filter that selects and one that excludes.
type TermFilters []TermFilter

// EncodeValues adds the filters to a query, as [rest.EncodeQuery] requires.
func (filters TermFilters) EncodeValues(_ string, query *url.Values) error {
	for _, filter := range filters {
		if err := filter.addTo(*query); err != nil {
			return fmt.Errorf("the term filter for %q %w", filter.Taxonomy, err)
		}
	}
	return nil
}

var coreTaxonomyRoutes = map[string]string{"category": "categories", "post_tag": "tags", "nav_menu": "menus"}

func (f TermFilter) addTo(query url.Values) error {
	name := cmp.Or(coreTaxonomyRoutes[f.Taxonomy], f.Taxonomy)
	if f.Exclude {
		name += "_exclude"
	}
	switch {
	case f.Taxonomy == "" || strings.ContainsAny(f.Taxonomy, "/[]. "):
		return errors.New(`must name a taxonomy or the last part of its route, such as "categories"`)
	case f.All && f.Exclude:
		return errors.New("sets both All and Exclude, which WordPress cannot combine")
	case query.Has(name) || query.Has(name+"[terms]"):
		return errors.New("is a second one for that taxonomy, and WordPress would use only one")
	case len(f.IDs) == 0 && f.Exclude:
		return nil
	case len(f.IDs) == 0:
		f.IDs = []int64{math.MaxInt64} // WordPress would ignore an empty filter
	}
	ids := make([]string, len(f.IDs))
	for i, id := range f.IDs {
		ids[i] = strconv.FormatInt(id, 10)
	}
	query.Set(name+"[terms]", strings.Join(ids, ","))
	if f.All {
		query.Set(name+"[operator]", string(RelationAnd))
	}
	if f.IncludeChildren {
		query.Set(name+"[include_children]", "true")
	}
	return nil
}

// Relation says whether all of several filters must match, or any.
type Relation string

// The relations.
const (
	RelationAnd Relation = "AND"
	RelationOr  Relation = "OR"
)

// OrderBy is what a list of posts is sorted by. Plugins add their own.
type OrderBy string

// The sort keys of WordPress core.
const (
	OrderByDate         OrderBy = "date"
	OrderByModified     OrderBy = "modified"
	OrderByID           OrderBy = "id"
	OrderByTitle        OrderBy = "title"
	OrderBySlug         OrderBy = "slug"
	OrderByAuthor       OrderBy = "author"
	OrderByParent       OrderBy = "parent"
	OrderByMenuOrder    OrderBy = "menu_order"    // for pages
	OrderByRelevance    OrderBy = "relevance"     // needs Query.Search
	OrderByInclude      OrderBy = "include"       // the order of Query.Include
	OrderByIncludeSlugs OrderBy = "include_slugs" // the order of Query.Slug
)

// SearchColumn is a part of a post that a search looks in.
type SearchColumn string

// The parts that can be searched.
const (
	SearchTitle   SearchColumn = "post_title"
	SearchContent SearchColumn = "post_content"
	SearchExcerpt SearchColumn = "post_excerpt"
)

// SearchSemantics says how a search matches.
type SearchSemantics string

// SearchExact requires a search word to be the whole of a column rather than a part.
const SearchExact SearchSemantics = "exact"

// Password unlocks the content of a protected post for [Service.Get]. WordPress takes it only in the URL.
func Password(password string) rest.Option { return rest.Param("password", password) }

// ExcerptLength sets the number of words in the excerpt that WordPress makes for a post without one.
// WordPress 6.1 ignores it.
func ExcerptLength(words int) rest.Option { return rest.Param("excerpt_length", strconv.Itoa(words)) }

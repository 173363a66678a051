package site

import (
	"context"
	"encoding/json"
	"iter"
	"net/url"
	"strconv"

	"github.com/wordpress/wordpress/rest"
)

// SearchType is a kind of thing to search. Plugins add their own.
type SearchType string

// The search types of WordPress core.
const (
	SearchPosts       SearchType = "post" // published items of every public post type
	SearchTerms       SearchType = "term"
	SearchPostFormats SearchType = "post-format"
)

// SearchQuery selects search results.
type SearchQuery struct {
	Context rest.Context `url:"context,omitempty"`
	// Search is the text to look for. Empty matches everything.
	Search string `url:"search,omitempty"`
	// Type is [SearchPosts] when empty.
	Type SearchType `url:"type,omitempty"`
	// Subtype limits the search to these post types or taxonomies.
	Subtype []string `url:"subtype,omitempty"`
	// Include limits the search to these ids. An empty list that is not nil matches nothing.
	Include []int64 `url:"include,omitempty,comma"`
	Exclude []int64 `url:"exclude,omitempty,comma"`

	Page    int `url:"page,omitempty"`
	PerPage int `url:"per_page,omitempty"`

	// Extra holds further parameters, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// SearchResult is one match. With [rest.Embed], the item itself is under the relation "self" of Embedded.
type SearchResult struct {
	ID SearchID `json:"id"`
	// Title is HTML.
	Title string `json:"title"`
	URL   string `json:"url"`
	// Type is "post", "post-format" or, for a term, its taxonomy.
	Type string `json:"type"`
	// Subtype is a post's type, such as "page". Other results have none.
	Subtype string `json:"subtype,omitzero"`

	Links    json.RawMessage            `json:"_links,omitzero"`
	Embedded json.RawMessage            `json:"_embedded,omitzero"`
	Extra    map[string]json.RawMessage `json:"_extra,omitzero"`
}

// SearchID is the number of a post or term, or the slug of a post format.
type SearchID string

// Int64 returns the id of a post or term, or 0 if the id is not a number.
func (id SearchID) Int64() int64 {
	n, err := strconv.ParseInt(string(id), 10, 64)
	if err != nil {
		return 0
	}
	return n
}

// SearchService looks through all of a site's public content at once.
type SearchService struct {
	results *rest.Collection[SearchResult, SearchQuery, struct{}]
}

// NewSearch returns the service for /wp/v2/search.
func NewSearch(client rest.Doer) *SearchService {
	// A walk asks to sort by id, which this route has no parameters for.
	unsorted := rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		if req.Query.Get("orderby") == "id" && req.Query.Get("order") == string(rest.OrderAsc) {
			req = req.With(rest.Param("orderby"), rest.Param("order"))
		}
		return client.Do(ctx, req)
	})
	return &SearchService{results: rest.NewCollection[SearchResult, SearchQuery, struct{}](unsorted, "/wp/v2/search")}
}

// List returns one page of results.
//
// https://developer.wordpress.org/rest-api/reference/search-results/#list-search-results
func (s *SearchService) List(ctx context.Context, q SearchQuery, opts ...rest.Option) (*rest.Page[SearchResult], error) {
	return s.results.List(ctx, q, opts...)
}

// All yields the results of every page, once each; an error is yielded last. The route cannot sort by id,
// so posts of equal date that WordPress skips at the edge of a page come at the end.
func (s *SearchService) All(ctx context.Context, q SearchQuery, opts ...rest.Option) iter.Seq2[*SearchResult, error] {
	return s.results.All(ctx, q, opts...)
}

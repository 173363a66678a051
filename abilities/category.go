package abilities

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"net/url"
	"regexp"
	"strings"

	"github.com/wordpress/wordpress/rest"
)

// Category is a group of abilities.
type Category struct {
	Slug        string    `json:"slug"`
	Label       string    `json:"label"`
	Description string    `json:"description"`
	Meta        rest.Meta `json:"meta,omitzero"`

	Links json.RawMessage            `json:"_links,omitzero"`
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// CategoryQuery selects a page of categories.
type CategoryQuery struct {
	Page int `url:"page,omitempty"`
	// PerPage is 50 by default and at most 100.
	PerPage int `url:"per_page,omitempty"`

	Extra url.Values `url:"-"`
}

// CategoryService reads ability categories, which needs a login.
type CategoryService struct {
	client rest.Doer
	items  *rest.Collection[Category, CategoryQuery, struct{}]
}

func newCategories(client rest.Doer) *CategoryService {
	return &CategoryService{client, rest.NewCollection[Category, CategoryQuery, struct{}](unordered(client), "/wp-abilities/v1/categories")}
}

// List returns one page of categories.
//
// https://developer.wordpress.org/apis/abilities-api/rest-api-endpoints/
func (s *CategoryService) List(ctx context.Context, q CategoryQuery, opts ...rest.Option) (*rest.Page[Category], error) {
	page, err := s.items.List(ctx, q, opts...)
	return page, explainOldSite(err)
}

// All yields every category. An error is yielded last, with a nil item.
//
// https://developer.wordpress.org/apis/abilities-api/rest-api-endpoints/
func (s *CategoryService) All(ctx context.Context, q CategoryQuery, opts ...rest.Option) iter.Seq2[*Category, error] {
	return func(yield func(*Category, error) bool) {
		for category, err := range s.items.All(ctx, q, opts...) {
			if !yield(category, explainOldSite(err)) {
				return
			}
		}
	}
}

var validSlug = regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)

// Get returns the category with the given slug.
//
// https://developer.wordpress.org/apis/abilities-api/rest-api-endpoints/
func (s *CategoryService) Get(ctx context.Context, slug string, opts ...rest.Option) (*Category, error) {
	clean := strings.ToLower(strings.TrimSpace(slug))
	if !validSlug.MatchString(clean) {
		// It would match no route, and so pass for an old WordPress.
		return nil, fmt.Errorf("wordpress: %q is not an ability category's slug, which is letters and digits joined by dashes", slug)
	}
	category, err := rest.Send[Category](ctx, s.client, rest.Request{Route: s.items.Route() + "/" + clean}, opts...)
	return category, explainOldSite(err)
}

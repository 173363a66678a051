package terms

import (
	"context"
	"iter"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// Service is the terms of one taxonomy, read as T. It is safe for concurrent use.
type Service[T any] struct {
	client rest.Doer
	items  *rest.Collection[T, Query, Input]
}

// Of returns the service for the taxonomy at route, such as "/wp/v2/genres", in any namespace.
// T is [Term], a struct that embeds it, or any other type that the replies fit.
func Of[T any](client rest.Doer, route string) *Service[T] {
	client = service.WholeFields(service.Filters(client, route))
	return &Service[T]{client: client, items: rest.NewCollection[T, Query, Input](client, route)}
}

// NewCategories returns the service for categories.
func NewCategories(client rest.Doer) *Service[Term] { return Of[Term](client, "/wp/v2/categories") }

// NewTags returns the service for tags.
func NewTags(client rest.Doer) *Service[Term] { return Of[Term](client, "/wp/v2/tags") }

// NewPatternCategories returns the service for the categories of reusable blocks, which WordPress 6.1 lacks.
func NewPatternCategories(client rest.Doer) *Service[Term] {
	return Of[Term](client, "/wp/v2/wp_pattern_category")
}

// Route returns the taxonomy's route, such as "/wp/v2/tags".
func (s *Service[T]) Route() string { return s.items.Route() }

// List returns one page of the terms that match q.
//
// https://developer.wordpress.org/rest-api/reference/categories/#list-categories
func (s *Service[T]) List(ctx context.Context, q Query, opts ...rest.Option) (*rest.Page[T], error) {
	return s.items.List(ctx, q, opts...)
}

// All yields every term that matches q, by id unless q states an order. See [rest.Collection.All].
func (s *Service[T]) All(ctx context.Context, q Query, opts ...rest.Option) iter.Seq2[*T, error] {
	return s.items.All(ctx, q, opts...)
}

// Scan yields each term that matches q exactly once, by id, even while others change the site.
// See [rest.Collection.Scan].
func (s *Service[T]) Scan(ctx context.Context, q Query, opts ...rest.Option) iter.Seq2[*T, error] {
	return s.items.Scan(ctx, q, opts...)
}

// Get returns one term.
//
// https://developer.wordpress.org/rest-api/reference/categories/#retrieve-a-category
func (s *Service[T]) Get(ctx context.Context, id int64, opts ...rest.Option) (*T, error) {
	return s.items.Get(ctx, id, opts...)
}

// GetMany returns the terms with the given ids, in that order, leaving out those that do not exist.
func (s *Service[T]) GetMany(ctx context.Context, ids []int64, opts ...rest.Option) ([]T, error) {
	return s.items.GetMany(ctx, ids, opts...)
}

// BySlug returns the term with the given slug, or [rest.ErrNotFound].
func (s *Service[T]) BySlug(ctx context.Context, slug string, opts ...rest.Option) (*T, error) {
	return s.items.BySlug(ctx, slug, opts...)
}

// Create adds a term. A name that is taken is refused with the code term_exists; see [Service.GetOrCreate].
//
// https://developer.wordpress.org/rest-api/reference/categories/#create-a-category
func (s *Service[T]) Create(ctx context.Context, in Input, opts ...rest.Option) (*T, error) {
	return s.items.Create(ctx, in, opts...)
}

// Update changes the fields that in sets and leaves the rest alone.
//
// https://developer.wordpress.org/rest-api/reference/categories/#update-a-category
func (s *Service[T]) Update(ctx context.Context, id int64, in Input, opts ...rest.Option) (*T, error) {
	return s.items.Update(ctx, id, in, opts...)
}

// Delete removes a term for good: terms have no trash. Its children move up a level.
//
// https://developer.wordpress.org/rest-api/reference/categories/#delete-a-category
func (s *Service[T]) Delete(ctx context.Context, id int64, opts ...rest.Option) error {
	return s.items.Delete(ctx, id, opts...)
}

package posts

import (
	"context"

	"github.com/wordpress/wordpress/rest"
)

// GetMany returns the posts with the given ids, in that order, leaving out those not found.
func (s *Service[T]) GetMany(ctx context.Context, ids []int64, opts ...rest.Option) ([]T, error) {
	return s.items.GetMany(ctx, ids, opts...)
}

// BySlug returns the post with the given slug, or [rest.ErrNotFound].
func (s *Service[T]) BySlug(ctx context.Context, slug string, opts ...rest.Option) (*T, error) {
	return s.items.BySlug(ctx, slug, opts...)
}

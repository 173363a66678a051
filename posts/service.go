package posts

import (
	"context"
	"iter"
	"strconv"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// Service is the posts of one type, read as T. It is safe for concurrent use.
type Service[T any] struct {
	client rest.Doer
	items  *rest.Collection[T, Query, Input]
}

// Of returns the service for the post type at route, such as "/wp/v2/events", in any namespace.
// T is [Post], a struct that embeds it, or any other type that the replies fit.
func Of[T any](client rest.Doer, route string) *Service[T] {
	return &Service[T]{client: client, items: rest.NewCollection[T, Query, Input](service.Filters(client, route), route)}
}

// New returns the service for posts.
func New(client rest.Doer) *Service[Post] { return Of[Post](client, "/wp/v2/posts") }

// NewPages returns the service for pages.
func NewPages(client rest.Doer) *Service[Post] { return Of[Post](client, "/wp/v2/pages") }

// NewBlocks returns the service for reusable blocks, which only those who may edit posts can read.
func NewBlocks(client rest.Doer) *Service[Block] { return Of[Block](client, "/wp/v2/blocks") }

// Route returns the post type's route, such as "/wp/v2/posts".
func (s *Service[T]) Route() string { return s.items.Route() }

// List returns one page of the posts that match q.
//
// https://developer.wordpress.org/rest-api/reference/posts/#list-posts
func (s *Service[T]) List(ctx context.Context, q Query, opts ...rest.Option) (*rest.Page[T], error) {
	return s.items.List(ctx, q, opts...)
}

// All yields every post that matches q, by id unless q states an order. See [rest.Collection.All].
func (s *Service[T]) All(ctx context.Context, q Query, opts ...rest.Option) iter.Seq2[*T, error] {
	return s.items.All(ctx, q, opts...)
}

// Scan yields each post that matches q exactly once, by id, even while others change the site.
// See [rest.Collection.Scan].
func (s *Service[T]) Scan(ctx context.Context, q Query, opts ...rest.Option) iter.Seq2[*T, error] {
	return s.items.Scan(ctx, q, opts...)
}

// Get returns one post, of any status that the caller may see.
//
// https://developer.wordpress.org/rest-api/reference/posts/#retrieve-a-post
func (s *Service[T]) Get(ctx context.Context, id int64, opts ...rest.Option) (*T, error) {
	return s.items.Get(ctx, id, opts...)
}

// BySlug returns the published post with the given slug, or [rest.ErrNotFound], so a visitor's URL cannot
// reach a draft through the client's credentials. rest.Param("status", "any") looks among the other statuses
// too. Pages under different parents can share a slug; choose among them with rest.Param("parent", id).
func (s *Service[T]) BySlug(ctx context.Context, slug string, opts ...rest.Option) (*T, error) {
	return s.items.BySlug(ctx, slug, opts...)
}

// Create adds a post. After [rest.ErrOutcomeUnknown] the post may exist; [Service.Upsert] is safe to repeat.
// If the site did not keep all of in, the post comes with a [*rest.NotKeptError], as it does from Update.
//
// https://developer.wordpress.org/rest-api/reference/posts/#create-a-post
func (s *Service[T]) Create(ctx context.Context, in Input, opts ...rest.Option) (*T, error) {
	return s.items.Create(ctx, in, opts...)
}

// Update changes the fields that in sets and leaves the rest alone.
//
// https://developer.wordpress.org/rest-api/reference/posts/#update-a-post
func (s *Service[T]) Update(ctx context.Context, id int64, in Input, opts ...rest.Option) (*T, error) {
	leave, err := s.awaitTurn(ctx, id, updating)
	if err != nil {
		return nil, err
	}
	defer leave()
	return s.items.Update(ctx, id, in, opts...)
}

// Trash moves a post to the trash and returns it. Updating its status takes it out again.
//
// https://developer.wordpress.org/rest-api/reference/posts/#delete-a-post
func (s *Service[T]) Trash(ctx context.Context, id int64, opts ...rest.Option) (*T, error) {
	leave, err := s.awaitTurn(ctx, id, updating)
	if err != nil {
		return nil, err
	}
	defer leave()
	return s.items.Trash(ctx, id, opts...)
}

// Delete removes a post for good, with its revisions and comments.
//
// https://developer.wordpress.org/rest-api/reference/posts/#delete-a-post
func (s *Service[T]) Delete(ctx context.Context, id int64, opts ...rest.Option) error {
	return s.items.Delete(ctx, id, opts...)
}

// Revisions returns the service for the earlier versions of one post.
func (s *Service[T]) Revisions(id int64) *RevisionService[Revision] {
	return NewRevisions[Revision](s.client, s.itemRoute(id))
}

// Autosaves returns the service for the unsaved edits of one post.
func (s *Service[T]) Autosaves(id int64) *AutosaveService[Revision, Input] {
	return NewAutosaves[Revision, Input](s.client, s.itemRoute(id))
}

func (s *Service[T]) itemRoute(id int64) string { return s.Route() + "/" + strconv.FormatInt(id, 10) }

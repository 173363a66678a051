package comments

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"net"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// Service reads, writes and moderates comments. It is safe for concurrent use.
type Service struct {
	items *rest.Collection[Comment, Query, Input]
}

// New returns the comments of client's site.
func New(client rest.Doer) *Service {
	return &Service{items: rest.NewCollection[Comment, Query, Input](service.WholeFields(client), "/wp/v2/comments")}
}

// Password opens the comments of a protected post. In a list, that post must be the only one in [Query.Post].
func Password(password string) rest.Option { return rest.Param("password", password) }

// Route returns the route of the list of comments.
func (s *Service) Route() string { return s.items.Route() }

// List returns one page of comments.
//
// https://developer.wordpress.org/rest-api/reference/comments/#list-comments
func (s *Service) List(ctx context.Context, q Query, opts ...rest.Option) (*rest.Page[Comment], error) {
	return s.items.List(ctx, q, opts...)
}

// All yields every comment that matches q. See [rest.Collection.All].
func (s *Service) All(ctx context.Context, q Query, opts ...rest.Option) iter.Seq2[*Comment, error] {
	return s.items.All(ctx, q, opts...)
}

// Scan is All for a site that changes meanwhile: it yields each comment exactly once. See [rest.Collection.Scan].
func (s *Service) Scan(ctx context.Context, q Query, opts ...rest.Option) iter.Seq2[*Comment, error] {
	return s.items.Scan(ctx, q, opts...)
}

// Get returns one comment.
//
// https://developer.wordpress.org/rest-api/reference/comments/#retrieve-a-comment
func (s *Service) Get(ctx context.Context, id int64, opts ...rest.Option) (*Comment, error) {
	return s.items.Get(ctx, id, opts...)
}

// GetMany returns the approved comments with the given ids, in that order.
// Moderators get the other statuses too with rest.Param("status", "any"), and notes and pingbacks with rest.Param("type", "all").
func (s *Service) GetMany(ctx context.Context, ids []int64, opts ...rest.Option) ([]Comment, error) {
	return s.items.GetMany(ctx, ids, opts...)
}

// Create adds a comment. Most sites demand a login for it. The same words from the same
// author on the same post give [rest.ErrConflict], though WordPress misses repeats that hold a backslash.
//
// https://developer.wordpress.org/rest-api/reference/comments/#create-a-comment
func (s *Service) Create(ctx context.Context, in Input, opts ...rest.Option) (*Comment, error) {
	return s.items.Create(ctx, in, opts...)
}

// Update changes the fields that in sets and leaves the rest alone.
//
// WordPress overwrites the writer's IP address and user agent with the caller's on every update,
// even a mere approval. So unless in sets both, Update reads them first and sends them back. That
// cannot save a value that is empty, or help a caller who may not moderate comments.
//
// https://developer.wordpress.org/rest-api/reference/comments/#update-a-comment
func (s *Service) Update(ctx context.Context, id int64, in Input, opts ...rest.Option) (*Comment, error) {
	if in.AuthorIP == "" || in.AuthorUserAgent == "" {
		ctx = sitepin.Hold(ctx)
		stored, err := s.origin(ctx, id, opts)
		if err != nil {
			return nil, err
		}
		// WordPress has stored things here that it would not accept.
		if in.AuthorIP == "" && net.ParseIP(stored.AuthorIP) != nil {
			in.AuthorIP = stored.AuthorIP
		}
		in.AuthorUserAgent = cmp.Or(in.AuthorUserAgent, stored.AuthorUserAgent)
	}
	return s.items.Update(ctx, id, in, opts...)
}

// origin returns as much of where a comment came from as the caller may see.
func (s *Service) origin(ctx context.Context, id int64, opts []rest.Option) (*Comment, error) {
	stored, err := s.Get(ctx, id, append(service.Lookup(opts, "author_ip", "author_user_agent"), rest.Edit())...)
	if errors.Is(err, rest.ErrForbidden) {
		return &Comment{}, nil // the update may still be allowed
	}
	return stored, err
}

// Trash moves a comment to the trash and returns it. An update to [StatusUntrash] brings it back.
//
// https://developer.wordpress.org/rest-api/reference/comments/#delete-a-comment
func (s *Service) Trash(ctx context.Context, id int64, opts ...rest.Option) (*Comment, error) {
	return s.items.Trash(ctx, id, opts...)
}

// Delete removes a comment for good. Its replies move up a level.
//
// https://developer.wordpress.org/rest-api/reference/comments/#delete-a-comment
func (s *Service) Delete(ctx context.Context, id int64, opts ...rest.Option) error {
	return s.items.Delete(ctx, id, opts...)
}

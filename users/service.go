package users

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"slices"
	"strconv"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

const (
	route   = "/wp/v2/users"
	meRoute = route + "/me"
)

// Service reads and manages users. It is safe for concurrent use.
type Service struct {
	client rest.Doer
	items  *rest.Collection[User, Query, Input]
}

// New returns the users of client's site.
func New(client rest.Doer) *Service {
	client = service.WholeFields(service.Filters(client, route))
	return &Service{client: client, items: rest.NewCollection[User, Query, Input](client, route)}
}

// Route returns the route of the list of users.
func (s *Service) Route() string { return s.items.Route() }

// List returns one page of users.
//
// https://developer.wordpress.org/rest-api/reference/users/#list-users
func (s *Service) List(ctx context.Context, q Query, opts ...rest.Option) (*rest.Page[User], error) {
	return s.items.List(ctx, q, opts...)
}

// All yields every user that matches q. See [rest.Collection.All].
func (s *Service) All(ctx context.Context, q Query, opts ...rest.Option) iter.Seq2[*User, error] {
	return s.items.All(ctx, q, opts...)
}

// Scan is All for a site that changes meanwhile: it yields each user exactly once. See [rest.Collection.Scan].
func (s *Service) Scan(ctx context.Context, q Query, opts ...rest.Option) iter.Seq2[*User, error] {
	return s.items.Scan(ctx, q, opts...)
}

// Get returns one user.
//
// https://developer.wordpress.org/rest-api/reference/users/#retrieve-a-user
func (s *Service) Get(ctx context.Context, id int64, opts ...rest.Option) (*User, error) {
	return s.items.Get(ctx, id, opts...)
}

// GetMany returns the users with the given ids, in that order, leaving out those the caller cannot list.
func (s *Service) GetMany(ctx context.Context, ids []int64, opts ...rest.Option) ([]User, error) {
	return s.items.GetMany(ctx, ids, opts...)
}

// BySlug returns the user with the given slug, or [rest.ErrNotFound].
func (s *Service) BySlug(ctx context.Context, slug string, opts ...rest.Option) (*User, error) {
	return s.items.BySlug(ctx, slug, opts...)
}

// Me returns the caller's own account, or [rest.ErrUnauthorized] if the site takes the caller for a visitor.
//
// https://developer.wordpress.org/rest-api/reference/users/#retrieve-a-user-2
func (s *Service) Me(ctx context.Context, opts ...rest.Option) (*User, error) {
	return rest.Send[User](ctx, s.client, rest.Request{Route: meRoute}, opts...)
}

// Create adds a user. A name or address that is taken is refused with
// the code existing_user_login or existing_user_email.
//
// https://developer.wordpress.org/rest-api/reference/users/#create-a-user
func (s *Service) Create(ctx context.Context, in Input, opts ...rest.Option) (*User, error) {
	return s.items.Create(ctx, in, opts...)
}

// Update changes the fields that in sets and leaves the rest alone.
//
// https://developer.wordpress.org/rest-api/reference/users/#update-a-user
func (s *Service) Update(ctx context.Context, id int64, in Input, opts ...rest.Option) (*User, error) {
	return s.items.Update(ctx, id, in, opts...)
}

// UpdateMe is [Service.Update] for the caller's own account.
//
// https://developer.wordpress.org/rest-api/reference/users/#update-a-user-2
func (s *Service) UpdateMe(ctx context.Context, in Input, opts ...rest.Option) (*User, error) {
	return rest.Send[User](ctx, s.client, rest.Request{Method: http.MethodPut, Route: meRoute, Body: in}, opts...)
}

// Delete removes a user for good: there is no trash. Sites in a network refuse it.
//
// https://developer.wordpress.org/rest-api/reference/users/#delete-a-user
func (s *Service) Delete(ctx context.Context, id int64, content Disposal, opts ...rest.Option) error {
	return s.delete(ctx, itemRoute(id), content, opts)
}

// DeleteMe is [Service.Delete] for the caller's own account. It takes the right to delete users.
//
// https://developer.wordpress.org/rest-api/reference/users/#delete-a-user-2
func (s *Service) DeleteMe(ctx context.Context, content Disposal, opts ...rest.Option) error {
	return s.delete(ctx, meRoute, content, opts)
}

func (s *Service) delete(ctx context.Context, route string, content Disposal, opts []rest.Option) error {
	if content.reassign == "" {
		return errors.New("wordpress: say what becomes of the user's content: users.ReassignTo with a user's id, or users.DeleteContent")
	}
	return rest.Delete(ctx, s.client, route, append(slices.Clip(opts), rest.Param("reassign", content.reassign))...)
}

func itemRoute(id int64) string { return route + "/" + strconv.FormatInt(id, 10) }

// Disposal says what becomes of a deleted user's posts and media. The zero Disposal is refused.
type Disposal struct{ reassign string }

// ReassignTo gives the content to another user.
// An id that is not positive is refused, because WordPress takes 0 as an order to delete the content.
func ReassignTo(userID int64) Disposal {
	if userID <= 0 {
		return Disposal{}
	}
	return Disposal{strconv.FormatInt(userID, 10)}
}

// DeleteContent removes the content with the user. Posts and pages go to the trash; media is gone for good.
func DeleteContent() Disposal { return Disposal{"false"} }

package site

import (
	"context"
	"encoding/json"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

const statusesRoute = "/wp/v2/statuses"

// PostStatus describes a status that posts can have.
type PostStatus struct {
	Slug rest.Status `json:"slug"`
	Name string      `json:"name"`
	// Public reports that visitors see such posts, and Queryable that they can ask for them.
	Public    bool `json:"public"`
	Queryable bool `json:"queryable"`
	// DateFloating reports that such a post takes its date only when it is published.
	DateFloating bool `json:"date_floating"`

	// Private, Protected and ShowInList, which concerns the admin's list of all posts, are sent under [rest.Edit] only.
	Private    bool `json:"private,omitzero"`
	Protected  bool `json:"protected,omitzero"`
	ShowInList bool `json:"show_in_list,omitzero"`

	Links json.RawMessage            `json:"_links,omitzero"`
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// StatusService lists post statuses. Only users who may edit see those that are not public.
type StatusService struct{ client rest.Doer }

// NewStatuses returns the service for /wp/v2/statuses.
func NewStatuses(client rest.Doer) *StatusService { return &StatusService{client: client} }

// List returns all the statuses, by slug. [rest.Fields] has no effect.
//
// https://developer.wordpress.org/rest-api/reference/post-statuses/
func (s *StatusService) List(ctx context.Context, opts ...rest.Option) (map[rest.Status]PostStatus, error) {
	return service.Keyed[rest.Status, PostStatus](ctx, s.client, statusesRoute, nil, opts)
}

// Get returns one status.
//
// https://developer.wordpress.org/rest-api/reference/post-statuses/
func (s *StatusService) Get(ctx context.Context, status rest.Status, opts ...rest.Option) (*PostStatus, error) {
	return service.Named[PostStatus](ctx, s.client, statusesRoute, string(status), opts)
}

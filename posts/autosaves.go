package posts

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// AutosaveService is the unsaved edits of one item, at most one for each user. They are read as R and written as I.
type AutosaveService[R, I any] struct {
	client rest.Doer
	items  *rest.Collection[R, url.Values, I]
}

// NewAutosaves returns the autosaves of the item at itemRoute, such as "/wp/v2/events/42".
func NewAutosaves[R, I any](client rest.Doer, itemRoute string) *AutosaveService[R, I] {
	route := strings.TrimRight(itemRoute, "/") + "/autosaves"
	client = service.WholeFields(client)
	return &AutosaveService[R, I]{client: client, items: rest.NewCollection[R, url.Values, I](client, route)}
}

// List returns the autosaves of every user.
//
// https://developer.wordpress.org/rest-api/reference/post-revisions/
func (s *AutosaveService[R, I]) List(ctx context.Context, opts ...rest.Option) ([]R, error) {
	page, err := s.items.List(ctx, nil, opts...)
	if err != nil {
		return nil, err
	}
	return page.Items, nil
}

// Get returns one autosave.
//
// https://developer.wordpress.org/rest-api/reference/post-revisions/
func (s *AutosaveService[R, I]) Get(ctx context.Context, id int64, opts ...rest.Option) (*R, error) {
	ctx = sitepin.Hold(ctx)
	var reply *rest.Response
	newest, err := Of[R](service.KeepingReply(s.client, &reply), s.items.Route()).Get(ctx, id, service.RequireFields(opts, "id")...)
	if err != nil {
		return nil, err
	}
	var sent struct{ ID int64 } // R may have none
	if reply.Decode(&sent) == nil && sent.ID == id {
		return newest, nil
	}
	// WordPress ignores the id and sends the newest autosave, whoever made it.
	found, err := s.items.GetMany(ctx, []int64{id}, opts...)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("wordpress: %s/%d: %w", s.items.Route(), id, rest.ErrNotFound)
	}
	return &found[0], nil
}

// Create stores in as the caller's autosave, replacing the last one. For a draft of the caller's
// own, WordPress changes the draft itself and returns that, under the draft's id.
//
// https://developer.wordpress.org/rest-api/reference/post-revisions/#create-a-post-revision
func (s *AutosaveService[R, I]) Create(ctx context.Context, in I, opts ...rest.Option) (*R, error) {
	body, _ := phpjson.Marshal(in) // the client reports an input that cannot be encoded
	for name := range phpjson.Members(body) {
		if name == "id" {
			return nil, fmt.Errorf("wordpress: POST %s: the input has an id, and WordPress would save to that item instead; leave it out", s.items.Route())
		}
	}
	return s.items.Create(ctx, in, opts...)
}

package media

import (
	"context"
	"iter"
	"slices"
	"strconv"

	"github.com/wordpress/wordpress/internal/kept"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

const route = "/wp/v2/media"

// Service reads and manages the media library. It is safe for concurrent use.
type Service struct {
	client rest.Doer
	site   interface{ SiteURL() string } // nil if the client does not say
	items  *rest.Collection[Item, Query, Input]
}

// New returns the media library of client's site.
func New(client rest.Doer) *Service {
	site, _ := client.(interface{ SiteURL() string })
	client = service.WholeFields(service.Filters(client, route))
	return &Service{client: client, site: site, items: rest.NewCollection[Item, Query, Input](client, route)}
}

// Route returns the route of the list of items.
func (s *Service) Route() string { return s.items.Route() }

// List returns one page of items. If the site ignores q.MIMEType,
// the items of other types are left out here and the page's Total is -1.
//
// https://developer.wordpress.org/rest-api/reference/media/#list-media
func (s *Service) List(ctx context.Context, q Query, opts ...rest.Option) (*rest.Page[Item], error) {
	page, err := s.items.List(ctx, q, listOptions(q, opts)...)
	if err != nil {
		return nil, err
	}
	sent := len(page.Items)
	page.Items = slices.DeleteFunc(page.Items, func(item Item) bool { return !q.admits(&item) })
	if len(page.Items) < sent {
		page.Total = -1
	}
	return page, nil
}

// All yields every item that matches q. See [rest.Collection.All].
func (s *Service) All(ctx context.Context, q Query, opts ...rest.Option) iter.Seq2[*Item, error] {
	return admitted(q, s.items.All(ctx, q, listOptions(q, opts)...))
}

func listOptions(q Query, opts []rest.Option) []rest.Option {
	if len(q.MIMEType) == 0 {
		return opts
	}
	return service.RequireFields(opts, "mime_type")
}

func admitted(q Query, items iter.Seq2[*Item, error]) iter.Seq2[*Item, error] {
	return func(yield func(*Item, error) bool) {
		for item, err := range items {
			if (err != nil || q.admits(item)) && !yield(item, err) {
				return
			}
		}
	}
}

// Scan is All for a site that changes meanwhile: it yields each item exactly once. See [rest.Collection.Scan].
func (s *Service) Scan(ctx context.Context, q Query, opts ...rest.Option) iter.Seq2[*Item, error] {
	return admitted(q, s.items.Scan(ctx, q, listOptions(q, opts)...))
}

// Get returns one item.
//
// https://developer.wordpress.org/rest-api/reference/media/#retrieve-a-media-item
func (s *Service) Get(ctx context.Context, id int64, opts ...rest.Option) (*Item, error) {
	return s.items.Get(ctx, id, opts...)
}

// GetMany returns the items with the given ids, in that order, leaving out those not found.
func (s *Service) GetMany(ctx context.Context, ids []int64, opts ...rest.Option) ([]Item, error) {
	return s.items.GetMany(ctx, ids, opts...)
}

// BySlug returns the item with the given slug, or [rest.ErrNotFound].
func (s *Service) BySlug(ctx context.Context, slug string, opts ...rest.Option) (*Item, error) {
	return s.items.BySlug(ctx, slug, opts...)
}

// Update changes the fields that in sets and leaves the rest alone. The file itself cannot be replaced.
//
// https://developer.wordpress.org/rest-api/reference/media/#update-a-media-item
func (s *Service) Update(ctx context.Context, id int64, in Input, opts ...rest.Option) (*Item, error) {
	return s.items.Update(ctx, id, in.forWire(), append(slices.Clip(opts), rest.Value(kept.FormKey{}, kept.InputOf(in)))...)
}

// Delete removes an item and its files for good: media has no trash.
//
// https://developer.wordpress.org/rest-api/reference/media/#delete-a-media-item
func (s *Service) Delete(ctx context.Context, id int64, opts ...rest.Option) error {
	return s.items.Delete(ctx, id, opts...)
}

func actionRoute(id int64, action string) string {
	return route + "/" + strconv.FormatInt(id, 10) + "/" + action
}

package posts

import (
	"context"
	"encoding/json"
	"iter"
	"net/url"
	"strings"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// Revision is a saved version of a post, or an autosave. Raw text needs [rest.Edit].
type Revision struct {
	ID int64 `json:"id"`
	// Parent is the post's id.
	Parent int64 `json:"parent"`
	// Author is who saved this version.
	Author int64 `json:"author"`
	// Date is when it was saved, on the site's clock. DateGMT is the instant.
	Date        rest.LocalTime `json:"date"`
	DateGMT     rest.Time      `json:"date_gmt"`
	Modified    rest.LocalTime `json:"modified"`
	ModifiedGMT rest.Time      `json:"modified_gmt"`
	GUID        rest.Rendered  `json:"guid"`
	// Slug is the revision's own, such as "42-revision-v1".
	Slug    string        `json:"slug"`
	Title   rest.Rendered `json:"title"`
	Content rest.Rendered `json:"content"`
	Excerpt rest.Rendered `json:"excerpt"`
	// Meta has values only for the keys that are registered as revisioned.
	Meta rest.Meta `json:"meta,omitzero"`
	// PreviewLink shows an autosave in the theme to a logged-in browser. Types without a page of their own have none.
	PreviewLink string `json:"preview_link,omitzero"`

	Links    json.RawMessage `json:"_links,omitzero"`
	Embedded json.RawMessage `json:"_embedded,omitzero"`
	// Extra holds the members that no field took, such as those of plugins.
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// RevisionQuery selects and sorts revisions. The zero RevisionQuery lists all of them, newest first.
type RevisionQuery struct {
	Context rest.Context `url:"context,omitempty"`
	// Page needs PerPage.
	Page int `url:"page,omitempty"`
	// PerPage is at most 100.
	PerPage int `url:"per_page,omitempty"`
	// Offset replaces Page.
	Offset int        `url:"offset,omitempty"`
	Order  rest.Order `url:"order,omitempty"`
	// OrderBy cannot be the author, parent, menu order or time of modification.
	OrderBy OrderBy `url:"orderby,omitempty"`
	Search  string  `url:"search,omitempty"`
	Include []int64 `url:"include,omitempty,comma"`
	Exclude []int64 `url:"exclude,omitempty,comma"`

	// Extra holds the parameters of plugins, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

// RevisionService is the saved versions of one item, read as R. They need a caller who may edit the item.
type RevisionService[R any] struct {
	items *rest.Collection[R, RevisionQuery, struct{}]
}

// NewRevisions returns the revisions of the item at itemRoute, such as "/wp/v2/events/42".
func NewRevisions[R any](client rest.Doer, itemRoute string) *RevisionService[R] {
	route := strings.TrimRight(itemRoute, "/") + "/revisions"
	return &RevisionService[R]{items: rest.NewCollection[R, RevisionQuery, struct{}](service.WholeFields(client), route)}
}

// Route returns the route of the item's list of revisions.
func (s *RevisionService[R]) Route() string { return s.items.Route() }

// List returns one page of the revisions that match q, autosaves among them.
//
// https://developer.wordpress.org/rest-api/reference/post-revisions/#list-post-revisions
func (s *RevisionService[R]) List(ctx context.Context, q RevisionQuery, opts ...rest.Option) (*rest.Page[R], error) {
	return s.items.List(ctx, q, opts...)
}

// All yields every revision that matches q, oldest first unless q states an order.
func (s *RevisionService[R]) All(ctx context.Context, q RevisionQuery, opts ...rest.Option) iter.Seq2[*R, error] {
	return s.items.All(ctx, q, opts...)
}

// Scan yields each revision that matches q exactly once, by id, even while others edit the item.
// See [rest.Collection.Scan].
func (s *RevisionService[R]) Scan(ctx context.Context, q RevisionQuery, opts ...rest.Option) iter.Seq2[*R, error] {
	return s.items.Scan(ctx, q, opts...)
}

// Get returns one revision.
//
// https://developer.wordpress.org/rest-api/reference/post-revisions/#retrieve-a-post-revision
func (s *RevisionService[R]) Get(ctx context.Context, id int64, opts ...rest.Option) (*R, error) {
	return s.items.Get(ctx, id, opts...)
}

// GetMany returns the revisions with the given ids, in that order, leaving out those not found.
func (s *RevisionService[R]) GetMany(ctx context.Context, ids []int64, opts ...rest.Option) ([]R, error) {
	return s.items.GetMany(ctx, ids, opts...)
}

// Delete removes a revision for good. WordPress refuses this even to an administrator, unless a plugin allows it.
//
// https://developer.wordpress.org/rest-api/reference/post-revisions/#delete-a-post-revision
func (s *RevisionService[R]) Delete(ctx context.Context, id int64, opts ...rest.Option) error {
	return s.items.Delete(ctx, id, opts...)
}

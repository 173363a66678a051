package woocommerce

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"path"
	"reflect"
	"slices"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// A resource is one route of a shop.
type resource struct {
	client rest.Doer
	route  string
}

// below takes ids and fixed names. Text from elsewhere goes through [resource.named].
func (r resource) below(segments ...any) resource {
	for _, segment := range segments {
		r.route += fmt.Sprint("/", segment)
	}
	return r
}

func (r resource) above() resource { return resource{r.client, path.Dir(r.route)} }

func (r resource) named(segments ...string) (_ resource, err error) {
	r.route, err = rest.Path(r.route, segments...)
	return r, err
}

func get[T any](ctx context.Context, r resource, q any, opts []rest.Option) (*T, error) {
	item, err := service.One[T](ctx, r.client, r.route, q, opts)
	return item, explain(err)
}

// list reads a route that has no pages.
func list[T any](ctx context.Context, r resource, q any, opts []rest.Option) ([]T, error) {
	items, err := service.List[T](ctx, r.client, r.route, q, opts)
	return items, explain(err)
}

type adapter = service.Adapter

// Lister reads a list that comes in pages. T is an item and Q a query.
type Lister[T, Q any] struct {
	adapter
	items *rest.Collection[T, Q, object]
}

func newLister[T, Q any](r resource) *Lister[T, Q] {
	return &Lister[T, Q]{service.NewAdapter(corrected), rest.NewCollection[T, Q, object](r.client, r.route)}
}

// Route returns the list's route, such as "/wc/v3/orders".
func (l *Lister[T, Q]) Route() string { return l.items.Route() }

// List returns one page of the items that match q.
func (l *Lister[T, Q]) List(ctx context.Context, q Q, opts ...rest.Option) (*rest.Page[T], error) {
	return l.items.List(ctx, q, opts...)
}

// All yields every item that matches q, by id unless q states an order. See [rest.Collection.All].
func (l *Lister[T, Q]) All(ctx context.Context, q Q, opts ...rest.Option) iter.Seq2[*T, error] {
	return l.items.All(ctx, q, opts...)
}

// Scan yields each item that matches q exactly once, by id, even while others change the shop.
// See [rest.Collection.Scan].
func (l *Lister[T, Q]) Scan(ctx context.Context, q Q, opts ...rest.Option) iter.Seq2[*T, error] {
	return l.items.Scan(ctx, q, opts...)
}

// numbered has the verbs of every route whose items have ids.
type numbered[T, I any] struct{ at resource }

// Get returns one item, or [rest.ErrNotFound].
func (n numbered[T, I]) Get(ctx context.Context, id int64, opts ...rest.Option) (*T, error) {
	item, err := rest.NewCollection[T, any, any](n.at.client, n.at.route).Get(ctx, id, opts...)
	return item, explain(err)
}

// Create adds an item. After [rest.ErrOutcomeUnknown], look for it before creating it again.
// If the shop did not keep all of in, the item comes with a [*rest.NotKeptError].
func (n numbered[T, I]) Create(ctx context.Context, in I, opts ...rest.Option) (*T, error) {
	return create[T](ctx, n.at, in, opts)
}

// Delete removes an item for good.
func (n numbered[T, I]) Delete(ctx context.Context, id int64, opts ...rest.Option) error {
	return remove(ctx, n.at.below(id), opts)
}

func remove(ctx context.Context, item resource, opts []rest.Option) error {
	err := explain(rest.Delete(ctx, item.client, item.route, opts...))
	if errors.Is(err, rest.ErrNotFound) && errors.Is(err, rest.ErrOutcomeUnknown) {
		return nil // an earlier try has done it
	}
	return err
}

type editable[T, I any] struct{ numbered[T, I] }

// Update changes the fields that in sets and leaves the rest alone.
// If the shop did not keep all of in, the item comes with a [*rest.NotKeptError].
func (e editable[T, I]) Update(ctx context.Context, id int64, in I, opts ...rest.Option) (*T, error) {
	return update[T](ctx, e.at, id, in, opts)
}

// Unpaged serves items that the shop lists all at once. T is an item and I the input of a write.
type Unpaged[T, I any] struct{ editable[T, I] }

func newUnpaged[T, I any](r resource) *Unpaged[T, I] {
	return &Unpaged[T, I]{editable[T, I]{numbered[T, I]{r}}}
}

// List returns every item.
func (u *Unpaged[T, I]) List(ctx context.Context, opts ...rest.Option) ([]T, error) {
	return list[T](ctx, u.at, nil, opts)
}

// Service serves items that have no trash. T is an item, Q a query and I the input of a write.
type Service[T, Q, I any] struct {
	*Lister[T, Q]
	editable[T, I]
}

func newService[T, Q, I any](r resource) *Service[T, Q, I] {
	return &Service[T, Q, I]{newLister[T, Q](r), editable[T, I]{numbered[T, I]{r}}}
}

// GetMany returns what Get would for each id, in that order, leaving out those that do not exist. It asks
// for 100 at a time, and singly for any that the list hides, such as variations, drafts and items in the trash.
func (s *Service[T, Q, I]) GetMany(ctx context.Context, ids []int64, opts ...rest.Option) ([]T, error) {
	ctx, opts = sitepin.Hold(ctx), service.RequireFields(opts, "id")
	listed, err := s.items.GetMany(ctx, ids, opts...)
	if err != nil {
		return nil, err
	}
	found := make(map[int64]*T, len(ids))
	for i := range listed {
		found[fieldOf(&listed[i], "ID").Int()] = &listed[i]
	}
	items := make([]T, 0, len(ids))
	for _, id := range ids {
		if _, asked := found[id]; !asked && id > 0 {
			if found[id], err = s.Get(ctx, id, opts...); err != nil && !errors.Is(err, rest.ErrNotFound) {
				return nil, err
			}
		}
		if found[id] != nil {
			items = append(items, *found[id])
		}
	}
	return items, nil
}

// fieldOf reaches a field that all of a service's models have, which a constraint cannot express.
func fieldOf(item any, name string) reflect.Value {
	return reflect.ValueOf(item).Elem().FieldByName(name)
}

// TrashService is a [Service] for items that have a trash.
type TrashService[T, Q, I any] struct{ *Service[T, Q, I] }

func newTrashService[T, Q, I any](r resource) *TrashService[T, Q, I] {
	return &TrashService[T, Q, I]{newService[T, Q, I](r)}
}

// Trash moves an item to the trash and returns it.
func (s *TrashService[T, Q, I]) Trash(ctx context.Context, id int64, opts ...rest.Option) (*T, error) {
	item, err := s.items.Trash(ctx, id, append(slices.Clip(opts), rest.Param("force"))...)
	if err != nil {
		return nil, explain(err)
	}
	fieldOf(item, "Status").SetString("trash") // the shop describes the item first, and then fails unless it is in the trash
	return item, nil
}

// Catalog reads a short list of items that have names for ids.
type Catalog[T any] struct{ at resource }

func newCatalog[T any](r resource) *Catalog[T] { return &Catalog[T]{r} }

// List returns every item.
func (c *Catalog[T]) List(ctx context.Context, opts ...rest.Option) ([]T, error) {
	return list[T](ctx, c.at, nil, opts)
}

// Get returns the item with the given id, code or slug, or [rest.ErrNotFound].
func (c *Catalog[T]) Get(ctx context.Context, name string, opts ...rest.Option) (*T, error) {
	item, err := c.at.named(name)
	if err != nil {
		return nil, err
	}
	return get[T](ctx, item, nil, opts)
}

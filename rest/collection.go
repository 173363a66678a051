package rest

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/internal/reply"
)

// Collection is a route that follows WordPress's conventions for a list of items with numeric ids.
// T is an item, Q a query (see [EncodeQuery]) and I the body of a write. It is safe for concurrent use.
type Collection[T, Q, I any] struct {
	client Doer
	route  string
}

// NewCollection returns the collection at route, such as "/wc/v3/orders".
func NewCollection[T, Q, I any](client Doer, route string) *Collection[T, Q, I] {
	return &Collection[T, Q, I]{client: client, route: "/" + strings.Trim(route, "/")}
}

// Route returns the collection's route, with a leading slash.
func (c *Collection[T, Q, I]) Route() string { return c.route }

// List returns one page.
func (c *Collection[T, Q, I]) List(ctx context.Context, q Q, opts ...Option) (*Page[T], error) {
	req, matchesNothing, err := c.listRequest(q, opts)
	if err == nil {
		err = checkOffset(req)
	}
	if err != nil {
		return nil, err
	}
	if matchesNothing {
		return &Page[T]{Items: []T{}}, nil
	}
	fetched := fetchPage[T](ctx, c.client, req, false)
	if fetched.err != nil {
		return nil, fetched.err
	}
	return new(fetched.Page), nil
}

// Get returns one item.
func (c *Collection[T, Q, I]) Get(ctx context.Context, id int64, opts ...Option) (*T, error) {
	return send[T](ctx, c.client, (&Request{Route: c.itemRoute(id), values: oneItem}).With(opts...), dueItem)
}

var oneItem = &value{key: reply.ItemKey{}, value: true}

// Create adds an item. After [ErrOutcomeUnknown], look for it before creating it again.
// If the site did not keep all of in, the item comes with a [*NotKeptError], as it does from Update.
func (c *Collection[T, Q, I]) Create(ctx context.Context, in I, opts ...Option) (*T, error) {
	return send[T](ctx, c.client, (&Request{Method: http.MethodPost, Route: c.route, Body: in}).With(opts...), dueItem)
}

// Update changes the fields that in sets and leaves the rest alone.
// It refuses an input that names another id, because WordPress would edit that item instead.
func (c *Collection[T, Q, I]) Update(ctx context.Context, id int64, in I, opts ...Option) (*T, error) {
	req := (&Request{Method: http.MethodPut, Route: c.itemRoute(id), Body: in}).With(opts...)
	if err := phpform.CheckID(strconv.FormatInt(id, 10), req.Query, in); err != nil {
		return nil, fmt.Errorf("wordpress: %s: %w", req, err)
	}
	return send[T](ctx, c.client, req, dueItem)
}

func (c *Collection[T, Q, I]) itemRoute(id int64) string {
	return c.route + "/" + strconv.FormatInt(id, 10)
}

func (c *Collection[T, Q, I]) listRequest(q Q, opts []Option) (req *Request, matchesNothing bool, err error) {
	query, matchesNothing, err := encodeQuery(q)
	if err != nil {
		return nil, false, err
	}
	req = (&Request{Route: c.route, Query: query}).With(opts...)
	spellShopDates(c.route, req.Query)
	return req, matchesNothing, nil
}

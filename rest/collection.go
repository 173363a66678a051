package rest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/internal/phpjson"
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
	return Send[T](ctx, c.client, Request{Route: c.itemRoute(id)}, opts...)
}

// Create adds an item. After [ErrOutcomeUnknown], look for it before creating it again.
func (c *Collection[T, Q, I]) Create(ctx context.Context, in I, opts ...Option) (*T, error) {
	return Send[T](ctx, c.client, Request{Method: http.MethodPost, Route: c.route, Body: in}, opts...)
}

// Update changes the fields that in sets and leaves the rest alone.
// It refuses an input that names another id, because WordPress would edit that item instead.
func (c *Collection[T, Q, I]) Update(ctx context.Context, id int64, in I, opts ...Option) (*T, error) {
	req := (&Request{Method: http.MethodPut, Route: c.itemRoute(id), Body: in}).With(opts...)
	if other := otherID(req, strconv.FormatInt(id, 10)); other != "" {
		return nil, fmt.Errorf("wordpress: %s: the input has id %s, which WordPress would edit instead; leave the id out", req, other)
	}
	return Send[T](ctx, c.client, *req)
}

// otherID returns an id in the query or body of req that differs from id, or "".
func otherID(req *Request, id string) string {
	if named := req.Query.Get("id"); named != "" && named != id {
		return named
	}
	body, _ := phpjson.Marshal(req.Body) // the client reports a body that cannot be encoded
	for name, value := range phpjson.Members(body) {
		if name != "id" {
			continue
		}
		if named := strings.Trim(string(value()), `"`); named != id && named != "null" {
			return named
		}
	}
	return ""
}

// Trash moves an item to the trash and returns it. If a retry finds that an earlier try did
// the work and the item cannot be read back, only its id and status are set.
func (c *Collection[T, Q, I]) Trash(ctx context.Context, id int64, opts ...Option) (*T, error) {
	item, err := Send[T](ctx, c.client, Request{Method: http.MethodDelete, Route: c.itemRoute(id)}, opts...)
	refusal, refused := errors.AsType[*Error](err)
	if !refused || !refusal.AlreadyDeleted() {
		return item, err
	}
	if refusal.Code == codeAlreadyTrashed {
		readBack := append([]Option{Edit()}, opts...)
		if item, err := c.Get(ctx, id, append(readBack, NoCache(), Capture(nil))...); err == nil {
			return item, nil
		}
	}
	item = new(T)
	_, err = phpjson.Unmarshal(fmt.Appendf(nil, `{"id":%d,"status":"trash"}`, id), item)
	return item, err
}

// Delete removes an item for good.
func (c *Collection[T, Q, I]) Delete(ctx context.Context, id int64, opts ...Option) error {
	return Delete(ctx, c.client, c.itemRoute(id), opts...)
}

// Delete removes the item at route for good, with force=true. It serves items whose ids are not numbers.
func Delete(ctx context.Context, client Doer, route string, opts ...Option) error {
	req := (&Request{Method: http.MethodDelete, Route: route}).With(Param("force", "true")).With(opts...)
	setParam(req.Query, "_fields", nil) // it would empty the confirmation
	resp, err := client.Do(ctx, req)
	if err != nil {
		return err
	}
	if resp.StatusCode == http.StatusNoContent {
		return nil
	}
	var result struct {
		Deleted *bool `json:"deleted"`
	}
	err = resp.decode(func(data []byte) ([]phpjson.Problem, error) {
		_, err := phpjson.Unmarshal(data, &result)
		if errors.Is(err, phpjson.ErrShape) {
			return nil, nil // plugins confirm with true, or a sentence
		}
		return nil, err
	})
	if refusal, refused := errors.AsType[*Error](err); refused && refusal.AlreadyDeleted() {
		return nil
	}
	if err == nil && result.Deleted != nil && !*result.Deleted {
		return fmt.Errorf("wordpress: DELETE %s: the site says that it did not delete the item", route)
	}
	return err
}

func (c *Collection[T, Q, I]) itemRoute(id int64) string {
	return c.route + "/" + strconv.FormatInt(id, 10)
}

func (c *Collection[T, Q, I]) listRequest(q Q, opts []Option) (req *Request, matchesNothing bool, err error) {
	query, matchesNothing, err := encodeQuery(q)
	if err != nil {
		return nil, false, err
	}
	return (&Request{Route: c.route, Query: query}).With(opts...), matchesNothing, nil
}

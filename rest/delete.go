package rest

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/reply"
)

// Trash moves an item to the trash and returns it. If a retry finds that an earlier try did
// the work and the item cannot be read back, only its id and status are set.
func (c *Collection[T, Q, I]) Trash(ctx context.Context, id int64, opts ...Option) (*T, error) {
	item, err := send[T](ctx, c.client, (&Request{Method: http.MethodDelete, Route: c.itemRoute(id)}).With(opts...), dueTrashed)
	refusal, refused := errors.AsType[*Error](err)
	if !refused || !refusal.AlreadyDeleted() {
		return item, err
	}
	if refusal.alreadyTrashed() {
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
	err = resp.decode(func(data []byte) ([]phpjson.Problem, error) {
		return nil, reply.CheckDeleted(data, isCore(route))
	})
	if refusal, refused := errors.AsType[*Error](err); refused && refusal.AlreadyDeleted() {
		return nil
	}
	return err
}

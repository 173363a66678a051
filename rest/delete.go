package rest

import (
	"context"
	"errors"
	"net/http"
	"path"
	"strconv"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/reply"
)

// Trash moves an item to the trash and returns it.
func (c *Collection[T, Q, I]) Trash(ctx context.Context, id int64, opts ...Option) (*T, error) {
	return send[T](ctx, c.client, (&Request{Method: http.MethodDelete, Route: c.itemRoute(id)}).With(opts...), dueTrashed)
}

// Delete removes an item for good.
func (c *Collection[T, Q, I]) Delete(ctx context.Context, id int64, opts ...Option) error {
	return Delete(ctx, c.client, c.itemRoute(id), opts...)
}

// Delete removes the item at route for good, with force=true. It serves items whose ids are not numbers.
func Delete(ctx context.Context, client Doer, route string, opts ...Option) error {
	req := (&Request{Method: http.MethodDelete, Route: route}).With(Param("force", "true")).With(opts...)
	setParam(req.Query, "_fields", nil) // it would empty the confirmation
	// A number is never given to another item, so that delete can be repeated. A name can be.
	w := &write{req: req}
	if !isNumbered(route) {
		w = newWrite(req)
	}
	resp, err := client.Do(ctx, req)
	if read := w.lookBack(ctx, client); read != nil && errors.Is(read.Err(), ErrNotFound) {
		return nil
	} else if err != nil {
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

// isNumbered reports the route of an item with a numeric id. A template's, such as /templates/theme/404, only looks like one.
func isNumbered(route string) bool {
	_, err := strconv.ParseInt(path.Base(route), 10, 64)
	above := path.Base(path.Dir(path.Dir(route)))
	return err == nil && above != "templates" && above != "template-parts"
}

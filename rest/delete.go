package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/reply"
)

// Trash moves an item to the trash and returns it. If a retry finds that an earlier try did
// the work and the item cannot be read back, only its id and status are set.
func (c *Collection[T, Q, I]) Trash(ctx context.Context, id int64, opts ...Option) (*T, error) {
	var resp *Response
	keeping := DoerFunc(func(ctx context.Context, req *Request) (_ *Response, err error) {
		resp, err = c.client.Do(ctx, req)
		return resp, err
	})
	item, err := send[T](ctx, keeping, (&Request{Method: http.MethodDelete, Route: c.itemRoute(id)}).With(opts...), dueItem)
	if err == nil && isCore(c.route) {
		payload, _ := resp.JSON() // it has just been decoded
		if status := readReceipt(payload).Status; status != "" && status != StatusTrash {
			return nil, resp.unreadable(errors.New("the item came back, and is not in the trash"))
		}
	}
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
	err = resp.decode(func(data []byte) ([]phpjson.Problem, error) {
		if _, err := phpjson.Unmarshal(data, new(json.RawMessage)); err != nil {
			return nil, err
		}
		return nil, checkDeleted(bytes.TrimSpace(data), isCore(route))
	})
	if refusal, refused := errors.AsType[*Error](err); refused && refusal.AlreadyDeleted() {
		return nil
	}
	return err
}

// receipt is what the reply to a DELETE says.
type receipt struct {
	Deleted, Success *bool
	Status           Status
	Error, Errors    json.RawMessage
}

func readReceipt(data []byte) (r receipt) {
	_, _ = phpjson.Unmarshal(data, &r) // any other shape says nothing
	return r
}

var errNotDeleted = errors.New("it does not say that the item was deleted")

// checkDeleted is lenient with plugins, which confirm with true, a sentence or the item.
func checkDeleted(data []byte, core bool) error {
	r, isObject := readReceipt(data), data[0] == '{'
	switch {
	case r.Deleted != nil && *r.Deleted:
		return nil
	case reply.IsNotice(data) && (core || r.Success != nil && !*r.Success || r.Error != nil || r.Errors != nil):
		return errNotice
	case r.Deleted != nil, core && (!isObject || r.Status != ""):
		return errNotDeleted
	}
	switch string(data) {
	case "false", "null", "0", "-1", `""`:
		return errNotDeleted
	}
	return nil
}

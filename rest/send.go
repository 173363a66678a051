package rest

import (
	"cmp"
	"context"
	"net/http"
	"reflect"
	"strings"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/reply"
)

// Send makes one call and decodes its reply into a new T. Any failure, a refusal included, is the error.
// A write is not retried after a try that may have run, and may give its item with a [*NotKeptError].
func Send[T any](ctx context.Context, client Doer, req Request, opts ...Option) (*T, error) {
	if isCore(req.Route) {
		return send[T](ctx, client, req.With(opts...), dueData)
	}
	return send[T](ctx, client, req.With(opts...), dueAnything)
}

// due is what a successful reply has to be.
type due int

const (
	dueAnything due = iota
	dueData         // not a mere message
	dueItem         // nor {}
	dueTrashed      // nor an item outside the trash
)

// isCore reports a route of WordPress's own. A plugin's may answer with a mere message and mean success.
func isCore(route string) bool { return strings.HasPrefix(strings.TrimPrefix(route, "/"), "wp/v2/") }

// send changes req.
func send[T any](ctx context.Context, client Doer, req *Request, expected due) (*T, error) {
	if expected >= dueData && req.Refused == nil {
		req.Refused = lacksItems
	}
	var w *write
	if req.IsWrite() {
		if w = newWrite(req); expected == dueItem && req.Method == http.MethodPost {
			requireFields(req.Query, "id") // it shows that the item was stored
		}
	}
	sent := narrowed(req, reflect.TypeFor[T](), itemRoute)
	if t := reflect.TypeFor[T](); t.Kind() == reflect.Slice && t.Name() == "" {
		sent = narrowed(req, t.Elem(), listRoute)
	}
	resp, err := client.Do(ctx, sent)
	if w != nil {
		if read := w.shownDone(ctx, client); read != nil {
			resp, err = read, nil
		}
	}
	if err != nil {
		return nil, err
	}
	item := new(T)
	var payload []byte
	err = resp.decode(func(data []byte) ([]phpjson.Problem, error) {
		if err := cmp.Or(expected.check(req, resp, data), w.checkID(expected, resp, data)); err != nil {
			return nil, err
		}
		payload = data
		if reflect.TypeFor[T]().Kind() == reflect.Struct && !expected.allowsEmpty(req, reply.EmptyValue(data)) {
			return nil, reply.ErrNoItem
		}
		return phpjson.Unmarshal(data, item)
	})
	if err != nil {
		return nil, err
	}
	return item, w.lost(payload)
}

func (d due) check(req *Request, resp *Response, payload []byte) error {
	switch {
	case d == dueAnything:
		return nil
	case reply.IsNotice(payload):
		return reply.ErrNotice
	case !isCore(req.Route):
		return nil
	case resp.Diverted && reply.LacksID(payload):
		return reply.ErrDiverted
	case d == dueTrashed:
		return reply.CheckTrashed(payload)
	}
	return nil
}

// allowsEmpty reports whether one of PHP's empty values can stand for a struct, as when _fields has emptied it.
func (d due) allowsEmpty(req *Request, value string) bool {
	switch value {
	case "":
		return true
	case "{}":
		return d < dueItem || req.Query.Has("_fields")
	case "[]":
		return req.Query.Has("_fields")
	}
	return false
}

// lacksItems keeps a success that is neither an item nor a list out of the cache.
func lacksItems(resp *Response) bool {
	if !reply.IsSuccess(resp.StatusCode) {
		return false
	}
	payload := resp.reading(reply.Glance).Payload.JSON
	value := reply.EmptyValue(payload)
	return value != "" && value != "[]" || reply.IsNotice(payload)
}

package rest

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"strings"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/reply"
)

// Send makes one call and decodes its reply into a new T. Any failure, a refusal included, is the error.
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
)

// isCore reports a route of WordPress's own. A plugin's may answer with a mere message and mean success.
func isCore(route string) bool { return strings.HasPrefix(strings.TrimPrefix(route, "/"), "wp/v2/") }

var (
	errNoItem = errors.New("it is an empty value where an item was due")
	errNotice = errors.New("it is a message where an item was due")
)

// send changes req. It refuses PHP's empty values in place of a struct, unless _fields may have emptied the item.
func send[T any](ctx context.Context, client Doer, req *Request, expected due) (*T, error) {
	if expected >= dueData && req.Refused == nil {
		req.Refused = lacksItems
	}
	resp, err := client.Do(ctx, req)
	if err != nil {
		return nil, err
	}
	item := new(T)
	err = resp.decode(func(data []byte) ([]phpjson.Problem, error) {
		if expected >= dueData && reply.IsNotice(data) {
			return nil, errNotice
		}
		if reflect.TypeFor[T]().Kind() == reflect.Struct {
			switch value := emptyValue(data); {
			case value == "[]" || value == "{}" && expected == dueItem:
				if !req.Query.Has("_fields") {
					return nil, errNoItem
				}
			case value != "" && value != "{}":
				return nil, errNoItem
			}
		}
		return phpjson.Unmarshal(data, item)
	})
	if err != nil {
		return nil, err
	}
	return item, nil
}

// emptyValue returns the one spelling of data if that is one of PHP's empty values, and otherwise "".
func emptyValue(data []byte) string {
	const longest = 32 // with white space
	if data = bytes.TrimSpace(data); len(data) > longest {
		return ""
	}
	switch value := strings.Join(strings.Fields(string(data)), ""); value {
	case "null", "false", `""`, "[]", "{}":
		return value
	}
	return ""
}

// lacksItems keeps a success that is neither an item nor a list out of the cache.
func lacksItems(resp *Response) bool {
	if !reply.IsSuccess(resp.StatusCode) {
		return false
	}
	payload := reply.Glance(resp.StatusCode, resp.Header, resp.Body).Payload.JSON
	value := emptyValue(payload)
	return value != "" && value != "[]" || reply.IsNotice(payload)
}

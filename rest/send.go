package rest

import (
	"bytes"
	"context"
	"errors"
	"reflect"

	"github.com/wordpress/wordpress/internal/phpjson"
)

// Send makes one call and decodes its reply into a new T. Any failure, a refusal included, is the error.
func Send[T any](ctx context.Context, client Doer, req Request, opts ...Option) (*T, error) {
	sent := req.With(opts...)
	resp, err := client.Do(ctx, sent)
	if err != nil {
		return nil, err
	}
	return decodeItem[T](resp, sent.Query.Has("_fields"))
}

var errNoItem = errors.New("it is an empty value where an item was due")

// decodeItem refuses PHP's empty values in place of a struct, unless _fields may have emptied the item.
func decodeItem[T any](resp *Response, filtered bool) (*T, error) {
	item := new(T)
	err := resp.decode(func(data []byte) ([]phpjson.Problem, error) {
		if reflect.TypeFor[T]().Kind() == reflect.Struct {
			switch string(bytes.TrimSpace(data)) {
			case "null", "false", `""`:
				return nil, errNoItem
			case "[]":
				if !filtered {
					return nil, errNoItem
				}
			}
		}
		return phpjson.Unmarshal(data, item)
	})
	if err != nil {
		return nil, err
	}
	return item, nil
}

package outbox

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

// A result is the item in a reply.
type result struct {
	id    int64
	raw   []byte
	reply []byte // raw, as it may be stored
}

// oneTry leaves the waiting to the outbox, which must record each request.
var oneTry = rest.Retry(retry.None())

// options give a call the request's parameters and headers.
func (r *request) options() []rest.Option {
	opts := []rest.Option{oneTry}
	for name, values := range r.Query {
		opts = append(opts, rest.Param(name, values...))
	}
	for name := range r.Header {
		opts = append(opts, rest.Header(name, strings.Join(r.Header[name], ", ")))
	}
	return opts
}

// send goes through the typed calls, which know what a reply to each kind of write must be.
func (r *request) send(ctx context.Context, client rest.Doer, more ...rest.Option) (result, error) {
	var resp *rest.Response
	opts := slices.Concat(r.options(), more, []rest.Option{rest.Capture(&resp)})
	items := rest.NewCollection[struct{}, url.Values, any](client, r.Route)
	var err error
	switch r.Kind {
	case kindCreate:
		_, err = items.Create(ctx, r.sentBody(), opts...)
	case kindUpdate:
		_, err = items.Update(ctx, r.ID, r.sentBody(), opts...)
	case kindTrash:
		_, err = items.Trash(ctx, r.ID, opts...)
	case kindDelete:
		return result{}, items.Delete(ctx, r.ID, opts...)
	default:
		_, err = rest.Send[json.RawMessage](ctx, client, rest.Request{Method: r.Method, Route: r.Route, Body: r.sentBody()}, opts...)
		if resp != nil && resp.StatusCode == http.StatusNoContent {
			return result{}, nil
		}
	}
	if _, partly := errors.AsType[*rest.NotKeptError](err); err != nil && !partly {
		return result{}, err
	}
	return resultOf(resp), err
}

func resultOf(resp *rest.Response) result {
	raw, _ := resp.JSON() // it has been decoded already
	id, _ := reply.IDOf(raw)
	return result{id: id, raw: raw, reply: storable(resp, raw)}
}

// read asks WordPress itself for an item, in the form that the reply to the write would have.
func (r *request) read(ctx context.Context, client rest.Doer, route string) (result, error) {
	var resp *rest.Response
	opts := append(r.options(), rest.Edit(), rest.NoCache(), rest.Param("_fields"), rest.Param("_method"), rest.Capture(&resp))
	if _, err := rest.Send[struct{}](ctx, client, rest.Request{Route: route}, opts...); err != nil {
		return result{}, err
	}
	return resultOf(resp), nil
}

// showsOnItem reports a write whose effect a read of its item can show.
func (r *request) showsOnItem() bool {
	return r.Kind == kindTrash || r.Kind == kindUpdate && len(r.input()) > 0 && r.input().Fields(r.fullRoute()) != nil
}

func (r *request) isHeldBy(item []byte) bool {
	if r.Kind == kindTrash {
		return reply.IsTrashed(item)
	}
	return r.input().Under(r.Query).IsHeld(r.fullRoute(), item)
}

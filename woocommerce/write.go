package woocommerce

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

// An object is JSON whose numbers are json.Number.
type object = map[string]any

func objectIn(data []byte) (members object) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&members) // any other JSON has no members
	return members
}

// A write is one input on its way to the shop, alone or in a batch.
type write struct {
	creates bool
	// body is what is sent, and want what the stored item must then show.
	body, want object
	// optional names the members of want that a reply need not have.
	optional []string

	// complete, unless nil, reads from the shop what it takes to send the write safely.
	complete func(ctx context.Context, target resource, opts []rest.Option) error
	// refused, unless nil, adds to an error what only this kind of write knows.
	refused func(ctx context.Context, err error, target resource, opts []rest.Option) error
	// judge, unless nil, notes the losses that want cannot express. It may read the members in shows.
	judge func(c *comparison, stored object)
	shows []string
	// once forbids a second try for any reason.
	once bool
}

// A shaper is an input that has rules, or whose JSON is not what the shop takes.
type shaper interface{ shape(w *write) error }

func newWrite(r resource, in any, creates bool) (*write, error) {
	encoded, err := phpjson.Marshal(in)
	if err != nil {
		return nil, fmt.Errorf("wordpress: %s: %w", r.route, err)
	}
	w := &write{creates: creates, body: objectIn(encoded), want: objectIn(encoded)}
	if extra := reflect.ValueOf(in).FieldByName("Extra"); extra.IsValid() {
		w.optional = slices.Collect(maps.Keys(extra.Interface().(object))) // a plugin's field may be one that is only written
	}
	if _, named := w.body["id"]; named {
		err = errors.New("an input cannot have an id, since the shop would write to that item instead")
	} else if shaped, ok := in.(shaper); ok {
		err = shaped.shape(w)
	}
	if err != nil {
		return nil, fmt.Errorf("wordpress: %s: %w", r.route, err)
	}
	return w, nil
}

func (w *write) set(name string, value any) { w.body[name], w.want[name] = value, value }

// unchecked marks members that the shop does not show, or shows in another form.
func (w *write) unchecked(names ...string) {
	for _, name := range names {
		delete(w.want, name)
	}
}

const zoneless = "2006-01-02T15:04:05"

// date sets a _gmt member. Only an empty text clears one.
func (w *write) date(name string, at *time.Time) {
	if at != nil && at.IsZero() {
		w.set(name, "")
	} else if at != nil {
		w.set(name, at.UTC().Format(zoneless))
	}
}

// options returns opts for the write itself, whose reply must show what was sent.
func (w *write) options(opts []rest.Option) []rest.Option {
	opts = service.RequireFields(opts, slices.Concat([]string{"id"}, w.shows, slices.Sorted(maps.Keys(w.want)))...)
	if w.once {
		opts = append(slices.Clip(opts), rest.Retry(retry.None()))
	}
	return opts
}

// explain is for a failure of the write itself.
func (w *write) explain(ctx context.Context, err error, target resource, opts []rest.Option) error {
	if err = explain(err); w.refused != nil {
		return w.refused(ctx, err, target, opts)
	}
	return err
}

// lost returns a [*rest.NotKeptError] if the item in payload lacks some of the write.
func (w *write) lost(route string, payload []byte) error {
	c := w.compare(objectIn(payload), false)
	if c.lost == nil {
		return nil
	}
	id, _ := reply.IDOf(payload)
	return &rest.NotKeptError{Route: route, ID: id, Created: w.creates, Fields: c.lost}
}

// run makes the write with send, which gets the client and the options to use.
func run[T any](ctx context.Context, target resource, in any, creates bool, opts []rest.Option,
	send func(context.Context, rest.Doer, object, []rest.Option) (*T, error),
) (*T, error) {
	w, err := newWrite(target, in, creates)
	if err != nil {
		return nil, err
	}
	if ctx = sitepin.Hold(ctx); w.complete != nil {
		if err := w.complete(ctx, target, opts); err != nil {
			return nil, err
		}
	}
	var resp *rest.Response
	item, err := send(ctx, service.KeepingReply(target.client, &resp), w.body, w.options(opts))
	if err != nil {
		return nil, w.explain(ctx, err, target, opts)
	}
	payload, _ := resp.JSON() // it has just been decoded
	return item, w.lost(target.route, payload)
}

func create[T any](ctx context.Context, r resource, in any, opts []rest.Option) (*T, error) {
	return run(ctx, r, in, true, opts, func(ctx context.Context, client rest.Doer, body object, opts []rest.Option) (*T, error) {
		return rest.NewCollection[T, any, object](client, r.route).Create(ctx, body, opts...)
	})
}

func update[T any](ctx context.Context, r resource, id int64, in any, opts []rest.Option) (*T, error) {
	return run(ctx, r.below(id), in, false, opts, func(ctx context.Context, client rest.Doer, body object, opts []rest.Option) (*T, error) {
		return rest.NewCollection[T, any, object](client, r.route).Update(ctx, id, body, opts...)
	})
}

// save writes to an item that has a name for an id, or with POST adds one.
func save[T any](ctx context.Context, method string, target resource, in any, opts []rest.Option) (*T, error) {
	return run(ctx, target, in, method == http.MethodPost, opts, func(ctx context.Context, client rest.Doer, body object, opts []rest.Option) (*T, error) {
		return rest.Send[T](ctx, client, rest.Request{Method: method, Route: target.route, Body: body}, opts...)
	})
}

// forStep returns opts for one of a call's several writes, each of which needs an idempotency key of its own.
func forStep(opts []rest.Option, step int) []rest.Option {
	if step > 0 {
		opts = service.Step(opts, strconv.Itoa(step))
	}
	return slices.Clip(opts)
}

// act asks for something to be done whose reply is not an item.
func act[T any](ctx context.Context, method string, target resource, body any, opts []rest.Option) (*T, error) {
	result, err := rest.Send[T](ctx, target.client, rest.Request{Method: method, Route: target.route, Body: body}, append(slices.Clip(opts), rest.Param("_fields"))...)
	return result, explain(err)
}

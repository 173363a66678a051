package rest

import (
	"context"
	"errors"
	"io"
	"net/http"
	"path"
	"strconv"

	"github.com/wordpress/wordpress/internal/kept"
	"github.com/wordpress/wordpress/internal/reply"
)

// A write is a typed call that changes the site. It is never sent again after a try that may have run,
// and what the site stored is compared with what it sent. The nil write of a read finds no fault.
type write struct {
	req   *Request
	input kept.Input // nil unless it is JSON
	once  reply.Once
}

// newWrite changes req.
func newWrite(req *Request) *write {
	w := &write{req: req}
	Value(reply.OnceKey{}, &w.once).apply(req)
	switch req.Body.(type) {
	case nil:
	case Multipart:
		w.input, _ = req.Value(kept.FormKey{}).(kept.Input)
	case Bytes, Form, Stream, *Bytes, *Form, *Stream, *Multipart, io.Reader:
	default:
		if w.input, _ = req.Value(kept.FormKey{}).(kept.Input); w.input == nil {
			w.input = kept.InputOf(req.Body)
		}
	}
	if w.input = w.input.Under(req.Query); w.input != nil {
		requireFields(req.Query, w.input.Fields(req.Route)...)
	}
	return w
}

var (
	errNoID    = errors.New("the new item has no id, so the site may not have stored it")
	errOtherID = errors.New("it is another item than the one written to")
)

// checkID refuses a reply that is not about the item. An id is due from a collection, and from WordPress's own numbered items.
func (w *write) checkID(expected due, resp *Response, payload []byte) error {
	if w == nil || expected == dueAnything {
		return nil
	}
	id, stated := reply.IDOf(payload)
	asked, notNumbered := strconv.ParseInt(path.Base(w.req.Route), 10, 64)
	switch {
	case notNumbered == nil && stated && id != asked:
		return errOtherID
	case id > 0, !kept.IsCreate(w.req.Method, w.req.Route):
	case stated && resp.StatusCode == http.StatusCreated, expected == dueItem && reply.LacksID(payload):
		return errNoID
	}
	return nil
}

// lost returns a [*NotKeptError] if the item lacks some of the input.
func (w *write) lost(payload []byte) error {
	if w == nil {
		return nil
	}
	fields := w.input.Lost(w.req.Route, payload)
	if fields == nil {
		return nil
	}
	id, _ := reply.IDOf(payload)
	return &NotKeptError{Route: w.req.Route, ID: id, Created: kept.IsCreate(w.req.Method, w.req.Route), Fields: fields}
}

// lookBack reads the item in place of the try that was withheld. It returns nil if there was none, or the read fails.
func (w *write) lookBack(ctx context.Context, client Doer) *Response {
	if !w.once.Withheld.Load() || w.req.Method == http.MethodPost {
		return nil
	}
	read := w.req.With(Edit(), NoCache(), Param("force"), Capture(nil), OnProgress(nil))
	read.Method, read.Body, read.Refused = http.MethodGet, nil, nil
	requireFields(read.Query, "id", "status", "date_gmt", "_links")
	resp, _ := client.Do(ctx, read) // the write's own error says more
	return resp
}

// shownDone returns a fresh read that shows an update or a trashing to have run, or nil.
func (w *write) shownDone(ctx context.Context, client Doer) *Response {
	resp := w.lookBack(ctx, client)
	if resp == nil || resp.Err() != nil {
		return nil
	}
	payload, _ := resp.JSON() // what is not JSON holds nothing
	if w.req.Method == http.MethodDelete && reply.IsTrashed(payload) || w.input != nil && w.input.IsHeld(w.req.Route, payload) {
		if w.req.Capture != nil {
			*w.req.Capture = resp
		}
		return resp
	}
	return nil
}

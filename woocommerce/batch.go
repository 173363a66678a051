package woocommerce

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

// batchLimit is how many items the shop takes in one request unless a plugin says otherwise.
const batchLimit = 100

// Batch is many writes to one service. They run in the order of the fields. I is the input of a write.
type Batch[I any] struct {
	Create []I
	Update []Change[I]
	// Delete removes items for good, also where there is a trash.
	Delete []int64
}

// Change is an update of one item.
type Change[I any] struct {
	ID    int64
	Input I
}

// Result is what became of one write of a batch or an import.
type Result[T any] struct {
	// Outcome is [batch.Done], [batch.Refused], [batch.Partial], [batch.Unknown] or [batch.NotRun].
	// An import has [batch.Created], [batch.Updated] and [batch.Existing] in place of the first.
	Outcome batch.Outcome
	// Err is what the write would have returned alone.
	Err error
	// ID is the item's, unless it was not created or has a name for an id.
	ID int64
	// Item is what the shop stored. It is nil after a delete.
	Item *T
}

// Results has a result for each write, in the order given: the creates, the updates and the deletes.
type Results[T any] []Result[T]

// Err returns nil if every write is done, and otherwise an error that counts the rest and wraps all their errors.
func (rs Results[T]) Err() error {
	return service.FailedOperations(rs, func(r Result[T]) error { return r.Err })
}

// Batch makes many writes, 100 in a request, or fewer under [batch.ChunkSize]. The shop would store an
// invalid value as some other, so each input is first checked against the shop's own schema.
//
// There is always a result for each write. One that is refused does not stop the others, and is
// reported only there: see [Results.Err]. The error is why the batch stopped early; the outcomes then tell
// which writes are done, which are unknown and which were not run. No request is sent twice.
func (s *Service[T, Q, I]) Batch(ctx context.Context, writes Batch[I], opts ...rest.Option) (Results[T], error) {
	return runBatch[T](ctx, s.at, writes, opts)
}

// An entry is one write of a batch.
type entry[T any] struct {
	verb   string // "create", "update" or "delete"
	id     any    // nil for a create
	target resource
	write  *write // nil for a delete
	result *Result[T]
}

func runBatch[T, I any](ctx context.Context, r resource, writes Batch[I], opts []rest.Option) (Results[T], error) {
	b := newBatchRun[T](r, len(writes.Create)+len(writes.Update)+len(writes.Delete), opts)
	for _, in := range writes.Create {
		b.add("create", nil, r, in)
	}
	for _, change := range writes.Update {
		b.add("update", change.ID, r.below(change.ID), change.Input)
	}
	for _, id := range writes.Delete {
		b.add("delete", id, r.below(id), nil)
	}
	ctx = sitepin.Hold(ctx)
	if err := b.check(ctx); err != nil {
		return b.results, err
	}
	return b.results, b.run(ctx)
}

type batchRun[T any] struct {
	at      resource
	opts    []rest.Option
	results Results[T]
	added   int
	sent    int // requests
	pending []entry[T]
}

// The cause is not wrapped: it may be rest.ErrOutcomeUnknown, which these are not.
var errUnsent = fmt.Errorf("wordpress: %w: the batch stopped before this write was sent", batch.ErrNotRun)

func newBatchRun[T any](r resource, size int, opts []rest.Option) *batchRun[T] {
	return &batchRun[T]{at: r, opts: opts, results: slices.Repeat(Results[T]{{Outcome: batch.NotRun, Err: errUnsent}}, size)}
}

func (b *batchRun[T]) add(verb string, id any, target resource, in any) {
	e := entry[T]{verb: verb, id: id, target: target, result: &b.results[b.added]}
	b.added++
	var err error
	number, numbered := id.(int64)
	if e.result.ID = number; numbered && number <= 0 { // the shop would skip it without a word
		err = fmt.Errorf("wordpress: %s: %w", target.route, rest.ErrNotFound)
	} else if in != nil {
		e.write, err = newWrite(target, in, id == nil)
	}
	if err != nil {
		e.fail(err)
		return
	}
	b.pending = append(b.pending, e)
}

func (e entry[T]) fail(err error) {
	e.result.Outcome, e.result.Err = outcomeOf(err), err
	if draft, left := errors.AsType[*DraftError](err); left {
		e.result.ID = draft.ID
	}
}

func outcomeOf(err error) batch.Outcome {
	_, notKept := errors.AsType[*rest.NotKeptError](err)
	_, draft := errors.AsType[*DraftError](err)
	switch {
	case err == nil:
		return batch.Done
	case notKept, draft:
		return batch.Partial
	case errors.Is(err, rest.ErrOutcomeUnknown):
		return batch.Unknown
	case errors.Is(err, batch.ErrNotRun):
		return batch.NotRun
	}
	return batch.Refused
}

func chunkSize(opts []rest.Option) int {
	if most, _ := new(rest.Request).With(opts...).Value(service.ChunkSizeKey{}).(int); most > 0 {
		return min(most, batchLimit)
	}
	return batchLimit
}

func (b *batchRun[T]) run(ctx context.Context) error {
	for size := chunkSize(b.opts); len(b.pending) > 0; {
		chunk, err := b.take(ctx, size)
		if err != nil || len(chunk) == 0 {
			return err
		}
		err = b.send(ctx, chunk)
		b.sent++
		switch tooLarge := errors.Is(err, rest.ErrTooLarge) && chunk[0].result.Outcome == batch.NotRun; {
		case tooLarge && len(chunk) > 1:
			size, b.pending = len(chunk)/2, append(chunk, b.pending...)
		case tooLarge:
			chunk[0].fail(err)
		case err != nil:
			return err
		}
	}
	return nil
}

// take returns the next request's entries, completed. A write that depends on what an item
// holds does not share a request with an earlier one to that item.
func (b *batchRun[T]) take(ctx context.Context, size int) (chunk []entry[T], err error) {
	for ; len(chunk) < size && len(b.pending) > 0; b.pending = b.pending[1:] {
		e := b.pending[0]
		if e.write != nil && e.write.complete != nil {
			if slices.ContainsFunc(chunk, func(earlier entry[T]) bool { return e.id != nil && earlier.id == e.id }) {
				break
			}
			err := e.write.complete(ctx, e.target, b.opts)
			if e.write.complete = nil; err != nil && rest.Advise(err) != rest.GiveUp {
				return nil, err
			} else if err != nil {
				e.fail(err)
				continue
			}
		}
		chunk = append(chunk, e)
	}
	return chunk, nil
}

// send makes one request and sets the result of each entry in it. An error stops the batch.
func (b *batchRun[T]) send(ctx context.Context, chunk []entry[T]) error {
	body := map[string][]any{}
	for _, e := range chunk {
		body[e.verb] = append(body[e.verb], e.wire())
	}
	route := b.at.below("batch").route
	var resp *rest.Response
	answer, err := rest.Send[map[string][]json.RawMessage](ctx, service.KeepingReply(b.at.client, &resp), rest.Request{Method: http.MethodPost, Route: route, Body: body},
		append(forStep(b.opts, b.sent), rest.Param("_fields"), rest.Param("_embed"), rest.Retry(retry.None()))...)
	for verb, sent := range body {
		if err == nil && len((*answer)[verb]) != len(sent) {
			err = fmt.Errorf("wordpress: POST %s: got %d replies to %d %ss", route, len((*answer)[verb]), len(sent), verb)
		}
	}
	if err != nil {
		each := fmt.Errorf("%w; the write was %w", err, batch.ErrNotRun)
		if mayHaveRun(err) {
			err = reply.Doubt(err)
			each = err
		}
		for _, e := range chunk {
			e.fail(each)
		}
		return err
	}
	for _, e := range chunk {
		replies := (*answer)[e.verb]
		e.fail(b.read(ctx, e, resp, replies[0]))
		(*answer)[e.verb] = replies[1:]
	}
	return nil
}

func (e entry[T]) wire() any {
	if e.write == nil {
		return e.id
	}
	item := maps.Clone(e.write.body)
	if e.id != nil {
		item["id"] = e.id
	}
	return item
}

// mayHaveRun is true unless the failure shows that the shop did not begin. A plugin can end PHP between two items.
func mayHaveRun(err error) bool {
	refusal, refused := errors.AsType[*rest.Error](err)
	_, unsent := errors.AsType[*rest.CallError](err)
	if refused && refusal.Code == "wp_die" {
		return refusal.StatusCode != http.StatusServiceUnavailable
	}
	return errors.Is(err, rest.ErrOutcomeUnknown) || !refused && !unsent
}

// read takes the item from an entry's part of the reply, and returns the entry's error.
func (b *batchRun[T]) read(ctx context.Context, e entry[T], whole *rest.Response, part json.RawMessage) error {
	if err := e.refusal(whole, part); err != nil && e.write != nil {
		return e.write.explain(ctx, err, e.target, b.opts)
	} else if err != nil || e.write == nil {
		return explain(err)
	}
	id, numbered := reply.IDOf(part)
	if _, named := e.id.(string); !named && (!numbered || id <= 0 || e.id != nil && id != e.id) {
		return reply.Doubt(fmt.Errorf("wordpress: %s: the batch's reply is not about the item that was written", e.target.route))
	}
	item := new(T)
	if err := whole.DecodePart(e.verb, part, item); err != nil {
		return reply.Doubt(err)
	}
	e.result.ID, e.result.Item = id, item
	return e.write.lost(e.target.route, part)
}

// refusal returns the error in an entry's part of the reply, as the write alone would have got it.
func (e entry[T]) refusal(whole *rest.Response, part json.RawMessage) error {
	for name, value := range phpjson.Members(part) {
		var fault reply.Fault
		if name != "error" {
			continue
		} else if _, err := phpjson.Unmarshal(value(), &fault); err != nil || fault.Code == "" {
			return nil // a plugin's field
		}
		resp := &rest.Response{StatusCode: max(fault.Status(), http.StatusBadRequest), Header: http.Header{"Content-Type": {"application/json"}}, Body: value(), URL: whole.URL}
		notes := reply.NotesOf(resp)
		*notes = *reply.NotesOf(whole)
		notes.Method = map[string]string{"create": http.MethodPost, "update": http.MethodPut, "delete": http.MethodDelete}[e.verb]
		notes.Route, notes.Reading = e.target.route, reply.Reading{}
		return resp.Err()
	}
	return nil
}

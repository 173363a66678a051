package graphql

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

const defaultBatchSize = 10

// Result is the outcome of one [Op], whose data is in the Op's Out.
type Result struct {
	// Err is what [Service.Query] would have returned. It matches [rest.ErrOutcomeUnknown]
	// for a mutation that may have run, and [ErrNotRun] if the batch stopped earlier.
	Err error
	// Extensions holds the members of the reply's extensions.
	Extensions map[string]json.RawMessage
	// Response is shared with the operations that were answered together. It is nil without an answer.
	Response *rest.Response
}

// Results has a result for each operation, in the order given.
type Results []Result

// Err returns nil if no operation has an error, and otherwise one that counts and wraps them all.
func (rs Results) Err() error {
	return service.FailedOperations(rs, func(r Result) error { return r.Err })
}

// Batch runs any number of operations in order, by POST, in as many requests as the site's limit
// calls for. There is always a result for each, and an operation's errors do not stop the rest.
//
// The error is for the batch as a whole: a mistake in ops, found before anything is sent, or a
// request that failed. That request's operations have the same error, and later ones [ErrNotRun].
func (s *Service) Batch(ctx context.Context, ops []Op, opts ...rest.Option) (Results, error) {
	b := &batchRun{ops: ops, results: make(Results, len(ops))}
	notSent := prefixed(fmt.Errorf("%w: the batch stopped before this operation was sent", ErrNotRun))
	for i := range b.results {
		b.results[i].Err = notSent
	}
	var err error
	if b.call, err = s.begin(opts); err != nil {
		return b.results, err
	}
	for i, op := range ops {
		msg, err := op.message()
		if err != nil {
			return b.results, prefixed(fmt.Errorf("operation %d: %w", i, err))
		}
		b.messages = append(b.messages, msg)
	}
	return b.results, b.sendAll(sitepin.Hold(ctx))
}

type batchRun struct {
	*call
	ops      []Op
	messages []message
	results  Results

	next        int // the first operation without a result
	singlyUntil int // the end of a request that the site refused as a whole
}

func (b *batchRun) sendAll(ctx context.Context) error {
	for b.next < len(b.messages) {
		if err := ctx.Err(); err != nil {
			return prefixed(err)
		}
		chunk := b.messages[b.next : b.next+b.chunkSize()]
		send := b.sendTogether
		if len(chunk) == 1 {
			send = b.sendAlone
		}
		if err := send(ctx, chunk); err != nil {
			for i := range chunk {
				b.results[b.next+i].Err = err
			}
			return err
		}
	}
	return nil
}

func (b *batchRun) chunkSize() int {
	if b.next < b.singlyUntil {
		return 1
	}
	size := min(cmp.Or(b.options.BatchSize, defaultBatchSize), len(b.messages)-b.next)
	if limit := int(b.site.batchLimit.Load()); limit > 0 {
		return min(size, limit)
	}
	return size
}

// sendAlone leaves out the list, which a site with batching off would refuse.
func (b *batchRun) sendAlone(ctx context.Context, chunk []message) error {
	got, err := b.post(ctx, chunk[0])
	if err != nil {
		return err
	}
	if status := got.resp.StatusCode; status >= http.StatusBadRequest && status != http.StatusInternalServerError {
		return got.err() // about the caller or the site, not the operation
	}
	b.record(got)
	return nil
}

// sendTogether records the chunk's results, or arranges for it to be sent again in smaller parts.
func (b *batchRun) sendTogether(ctx context.Context, chunk []message) error {
	write := slices.ContainsFunc(chunk, func(m message) bool { return m.write })
	got, err := b.exchange(ctx, b.postRequest(chunk, write))
	switch {
	case err != nil:
		return err
	case got.answer != nil && len(got.answer.errors) > 0:
		return b.split(ctx, got.answer, len(chunk))
	case len(got.items) != len(chunk):
		return got.failure()
	}
	answers := make([]*answer, len(chunk))
	for i, item := range got.items {
		if answers[i] = readAnswer(item, got.resp, chunk[i].write); answers[i] == nil {
			return got.failure()
		}
	}
	for _, a := range answers {
		b.record(a)
	}
	return nil
}

// split answers the refusal of a whole request, or returns it when smaller requests are unsafe or no use.
func (b *batchRun) split(ctx context.Context, refusal *answer, size int) error {
	limit, overLimit := refusal.batchLimit()
	switch {
	case !overLimit && refusal.mayHaveWritten() && b.refusesAnyBatchOf(ctx, size, refusal):
		b.site.batchLimit.Store(int64(limitIn(refusal.errors[0].Message, size)))
	case refusal.mayHaveWritten():
		return refusal.err()
	case overLimit && limit < size:
		b.site.batchLimit.Store(int64(limit))
	case refusal.resp.StatusCode == http.StatusInternalServerError || refusal.isSyntaxError():
		// The reply does not say which operation is at fault.
		b.singlyUntil = b.next + size
	default:
		return refusal.err()
	}
	return nil
}

// refusesAnyBatchOf recognises a limit that is stated in another language: as many harmless queries
// get the same words, while one alone is answered. The site checks its limit before it runs anything.
func (b *batchRun) refusesAnyBatchOf(ctx context.Context, size int, refusal *answer) bool {
	if refusal.resp.StatusCode != http.StatusInternalServerError || refusal.resp.Attempts > 1 || !refusal.failedWhole() || refusal.says(maskedException) {
		return false
	}
	many := b.probeRequest()
	many.Body = slices.Repeat([]any{many.Body}, size)
	got, err := b.exchange(ctx, many)
	if err != nil || got.answer == nil || !got.answer.failedWhole() || got.answer.errors[0].Message != refusal.errors[0].Message {
		return false
	}
	got, err = b.exchange(ctx, b.probeRequest())
	return err == nil && got.answer != nil && len(got.answer.errors) == 0
}

var number = regexp.MustCompile(`[1-9]\d*`)

// limitIn returns the first number in a refusal of size operations that could be the limit, or else 1.
func limitIn(message string, size int) int {
	for _, digits := range number.FindAllString(message, 3) {
		if n, err := strconv.Atoi(digits); err == nil && n < size {
			return n
		}
	}
	return 1
}

func (b *batchRun) record(a *answer) {
	b.results[b.next] = Result{Err: a.deliver(b.ops[b.next].Out, b.extensions), Extensions: a.extensionMap(), Response: a.resp}
	b.next++
}

// batchLimit reads the limit from a refusal of a batch. A site with batching off has a limit of 1.
func (a *answer) batchLimit() (limit int, ok bool) {
	const limited = "Batch requests are limited to "
	if a.says(limited) {
		_, err := fmt.Sscanf(a.errors[0].Message, limited+"%d", &limit)
		return limit, err == nil && limit > 0
	}
	return 1, a.says("Batch Queries are not supported")
}

package batch

import (
	"cmp"
	"errors"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// Outcome says what became of an operation or of an imported item.
type Outcome string

// The outcomes of an operation. An imported item has the last four too.
const (
	// Done means that the site carried the operation out.
	Done Outcome = "done"
	// Refused means that the operation is at fault: the site, or the client before it, turned it down.
	Refused Outcome = "refused"
	// Partial means that the item was saved, but not in full. WordPress checks meta only after
	// saving the rest, and drops some values without a refusal: see [rest.NotKeptError].
	Partial Outcome = "partial"
	// Unknown means that the operation may or may not have run. Look before sending it again.
	Unknown Outcome = "unknown"
	// NotRun means that the operation was never sent, or was turned away with the rest of its request.
	// It is safe to send again.
	NotRun Outcome = "not run"
)

// ErrNotRun matches the error of an operation whose outcome is [NotRun].
var ErrNotRun = reply.ErrNotRun

// Result is what became of one operation.
type Result struct {
	Outcome Outcome
	// Err is nil exactly when the outcome is [Done]. The site's refusal is a [*rest.Error].
	// It matches [rest.ErrOutcomeUnknown] if sending the operation again could repeat it.
	Err error
	// ID is the item's id, if the operation's reply has a numeric one.
	ID int64
	// Response is the operation's own reply, or nil if it has none. Attempts and Duration are its request's.
	Response *rest.Response

	item func() []byte // a function, so that printing the result does not print a post's password
}

// Decode reads the item that the operation wrote or deleted into v, such as a *posts.Post.
// If the operation is not done it returns Err, after reading the item if that is a [*rest.NotKeptError].
func (r Result) Decode(v any) error {
	if r.Err != nil && r.item == nil {
		return r.Err
	}
	if r.Response == nil || r.item == nil {
		return errors.New("wordpress: the result has no reply to decode")
	}
	return cmp.Or(r.Response.DecodePart("", r.item(), v), r.Err)
}

// Results has a result for each operation, in the order given.
type Results []Result

// Err returns nil if every operation is done, and otherwise an error that counts the rest and wraps all their errors.
func (rs Results) Err() error {
	return service.FailedOperations(rs, func(r Result) error { return r.Err })
}

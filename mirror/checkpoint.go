package mirror

import (
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"slices"
)

var (
	// ErrMismatch means that a checkpoint was made for another site, route, query or user.
	ErrMismatch = errors.New("the checkpoint does not belong to this feed")
	// ErrBadCheckpoint means that a stored checkpoint is damaged, is not one, or needs a later release.
	ErrBadCheckpoint = errors.New("cannot read the checkpoint")
)

// Checkpoint records what a feed has delivered: an id and digests for each item, and no content
// or credentials. It never changes once made. The zero value is the start, before any run.
//
// It is stored as one line of ASCII, which later releases will go on reading; in JSON that is a string.
type Checkpoint struct {
	binding binding
	// compared is the Unix time, by this machine's clock, at which the latest first or full run ended. It is 0 if unknown.
	compared int64
	// cursor is the place in the companion plugin's change log up to which all is delivered, or empty.
	cursor  string
	entries []entry // by ascending id
}

// binding holds digests of what a checkpoint belongs to.
type binding struct{ site, query, user [8]byte }

type entry struct {
	id      int64
	digest  digest
	outline outline
}

// A digest stands for a whole item.
type digest [6]byte

// An outline stands for the fields of an item that are cheap to list. While they stay, the item is taken to.
// The zero outline vouches for nothing, so the next run must compare the item.
type outline [4]byte

// IsZero reports whether c is the start.
func (c Checkpoint) IsZero() bool { return c.binding == binding{} }

// Len returns the number of items that c holds.
func (c Checkpoint) Len() int { return len(c.entries) }

// IDs yields the ids that c holds, in ascending order. An item in the copy that is not among them is stale.
func (c Checkpoint) IDs() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for _, e := range c.entries {
			if !yield(e.id) {
				return
			}
		}
	}
}

// Equal reports whether c and other would be stored alike.
func (c Checkpoint) Equal(other Checkpoint) bool {
	return c.binding == other.binding && c.compared == other.compared && c.cursor == other.cursor && slices.Equal(c.entries, other.entries)
}

// LogValue keeps a large checkpoint out of logs.
func (c Checkpoint) LogValue() slog.Value {
	return slog.StringValue(fmt.Sprintf("checkpoint of %d items", c.Len()))
}

func (c Checkpoint) accepts(b binding) error {
	var other string
	switch {
	case c.IsZero() || c.binding == b:
		return nil
	case c.binding.site != b.site:
		other = "site address"
	case c.binding.query != b.query:
		other = "route or query"
	default:
		other = "user"
	}
	return fmt.Errorf("wordpress: mirror: %w: it was made for another %s; go back to that, or start again without a checkpoint", ErrMismatch, other)
}

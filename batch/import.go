package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// Job describes an import.
type Job struct {
	// Route is a collection that can be filtered by slug: posts, pages, a custom type or a taxonomy.
	Route string
	Items []Item
	// Overwrite updates the items that exist and differ from their input, except those in the trash. By default they are left alone.
	Overwrite bool

	// Settle is how long a write that nobody saw the end of may still be at work. The import waits only if it meets
	// one, its own or another run's. The default is 12 seconds, and a slow site is given longer.
	Settle time.Duration
	// MaxFailures is how many requests in a row may fail without progress before the import stops. The default is 5.
	MaxFailures int
	// OnProgress, unless nil, is called once for each item whose outcome is decided, from the goroutine that called Import.
	OnProgress func(Progress)
}

// Item is one thing to import.
type Item struct {
	// Key identifies the item across runs, and becomes its slug. Empty means the slug in Input.
	// As a slug it must be unique within the job, or among the items that state the same parent.
	Key string
	// Input is the body of the write, such as a posts.Input.
	Input any
}

// The outcomes of an imported item that is on the site in full.
const (
	// Created means that this run added the item.
	Created Outcome = "created"
	// Updated means that the item existed and [Job.Overwrite] changed it.
	Updated Outcome = "updated"
	// Existing means that the item was there already, in any status, and was left alone or needed no change.
	Existing Outcome = "existing"
)

// ErrUntraceable means that the site gave a new item a slug by which the import cannot find it.
// The item exists, and another run would create it again.
var ErrUntraceable = errors.New("the site changed the slug beyond recognition, so another run would create the item again")

// Imported is what became of one item.
type Imported struct {
	Key string
	// Outcome is [Created], [Updated], [Existing], [Partial], [Refused], [Unknown] or [NotRun].
	Outcome Outcome
	// Err is nil for the first three of those, unless it is [ErrUntraceable].
	Err error

	// ID, Slug and Status are the item's on the site, and zero if it is not known to be there.
	ID     int64
	Slug   string
	Status rest.Status
	// Rewritten reports that Slug is not Key. A key loses its capitals, accents and punctuation,
	// and the site numbers a slug that is taken or reserved, and renames what is in the trash.
	Rewritten bool
	// Duplicates lists other items on the site that have the same key and title.
	Duplicates []int64
}

// Progress reports one more item decided.
type Progress struct {
	Decided, Total int
	// Index is the item's position in [Job.Items].
	Index int
	Item  Imported
}

// Report has an entry for each item of a job, in the order given.
type Report []Imported

// Count returns the number of items with the given outcome.
func (r Report) Count(outcome Outcome) (n int) {
	for _, item := range r {
		if item.Outcome == outcome {
			n++
		}
	}
	return n
}

// Import creates the items of job that the site lacks, in order. It keeps no state of its own:
// after any interruption, run the same job again.
//
// Keys are looked up in every status, drafts and trash included. A new post starts as a marked draft, and only
// one run gets to publish it, so several may import the same keys at once. When a request's outcome is unknown,
// Import looks again, and sends only what is still missing. An item that the site refuses or crashes on does
// not stop the others. Where batches are blocked, it sends the writes one by one.
//
// The error is nil only if every item is on the site in full. There is an entry for each
// item either way. A job with an invalid item is refused before anything is sent.
func (s *Service) Import(ctx context.Context, job Job, opts ...rest.Option) (Report, error) {
	im := newImporter(s, job, opts)
	err := cmp.Or(service.RefuseKey("Import", opts), im.prepare())
	if err == nil {
		err = im.run(sitepin.Hold(ctx))
	}
	report := make(Report, len(im.entries))
	failed := &service.Failures{Noun: "items", Total: len(report)}
	for i, e := range im.entries {
		if e.Outcome == "" {
			e.abandon()
		}
		report[i] = e.Imported
		failed.Add(fmt.Sprintf("%q", e.Key), e.Err)
	}
	if err != nil {
		return report, err
	}
	return report, failed.Err()
}

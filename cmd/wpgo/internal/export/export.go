// Package export writes a collection, or its changes, as JSON Lines.
package export

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/wordpress/wordpress/cmd/wpgo/internal/text"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/rest"
)

// Job describes one export.
type Job struct {
	Route   string
	Query   url.Values
	Options []rest.Option
	// Checkpoint names the file that limits the output to changes, or is empty.
	Checkpoint string
	// Full compares every item with the checkpoint, not only its date, meta and terms.
	Full bool
	// Inexact keeps the query's order and page, and needs no ids.
	Inexact bool
	// Progress is the terminal on which to draw a bar, or nil.
	Progress io.Writer
	// Verify reports credentials that do not work.
	Verify func(context.Context) error
}

// Run writes the lines to out and counts them. Even after an error, out ends with a whole line.
func (j Job) Run(ctx context.Context, client rest.Doer, out *os.File) (int, error) {
	w := newLineWriter(out, j.Progress)
	defer func() { w.bar.Wipe() }()
	export := j.items
	if j.Checkpoint != "" {
		export = j.changes
	}
	err := export(ctx, client, w)
	err = cmp.Or(err, w.flush())
	return w.count, err
}

func (j Job) items(ctx context.Context, client rest.Doer, w *lineWriter) error {
	if err := j.Verify(ctx); err != nil {
		return err
	}
	if err := j.walk(ctx, client, w); err != nil {
		return err
	}
	if w.count == 0 && (&rest.Request{Query: j.Query}).With(j.Options...).Query.Has("_fields") {
		if err := j.checkFields(ctx, client); err != nil {
			return err
		}
	}
	// A password revoked midway would have hidden the remaining private items.
	return j.Verify(ctx)
}

func (j Job) walk(ctx context.Context, client rest.Doer, w *lineWriter) error {
	collection := rest.NewCollection[json.RawMessage, url.Values, struct{}](client, j.Route)
	walk := collection.Scan
	if j.Inexact {
		walk = collection.All
	}
	var latest *rest.Response
	for item, err := range walk(ctx, j.Query, append(slices.Clip(j.Options), rest.Capture(&latest))...) {
		if err != nil && w.count == 0 && latest != nil && latest.Err() == nil && !errors.Is(err, rest.ErrFilterIgnored) {
			return j.registry(ctx, client, w, statedTotal(latest), err)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if w.count == 0 && latest != nil {
			w.expect(statedTotal(latest)) // without one, the bar only counts
		}
		if err := w.write(item); err != nil {
			return err
		}
	}
	return nil
}

// statedTotal is 0 if the site states none.
func statedTotal(resp *rest.Response) int {
	total, _ := strconv.Atoi(resp.Header.Get("X-WP-Total"))
	return total
}

func (j Job) changes(ctx context.Context, client rest.Doer, w *lineWriter) error {
	since, err := readCheckpoint(j.Checkpoint)
	if err != nil {
		return err
	}
	feed := mirror.New[json.RawMessage](client, j.Route, j.Query, j.Options...)
	sync := feed.Sync
	if j.Full {
		sync = feed.FullSync
	}
	next, err := sync(ctx, since, func(change mirror.Change[json.RawMessage]) error { return w.write(change) })
	if err != nil {
		return err
	}
	if err := cmp.Or(w.commit(), ctx.Err()); err != nil {
		return err
	}
	return mirror.WriteFile(j.Checkpoint, next)
}

func readCheckpoint(name string) (mirror.Checkpoint, error) {
	data, err := text.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		// The first run. A missing folder is better found now than after the whole export.
		_, err = os.Stat(filepath.Dir(name))
	}
	if err != nil {
		return mirror.Checkpoint{}, fmt.Errorf("cannot use the checkpoint: %w", err)
	}
	checkpoint, err := mirror.ParseCheckpoint(string(data))
	if err != nil {
		return checkpoint, fmt.Errorf("%s: %w", name, err)
	}
	return checkpoint, nil
}

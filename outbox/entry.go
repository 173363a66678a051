package outbox

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/rest"
)

// State is how far a write has come.
type State string

const (
	// Pending is a write that waits for its turn or for the site, or is being sent.
	Pending State = "pending"
	// Done is a write that the site has carried out.
	Done State = "done"
	// Partial is a write that the site has carried out, but without a part, as in a [rest.NotKeptError].
	// It stays until you discard it.
	Partial State = "partial"
	// Refused is a write that the site turned down. It stays, and later writes to its item wait, until you retry or discard it.
	Refused State = "refused"
	// Parked is a write that may or may not have run. Look at the site, then retry or discard it.
	// Later writes to its item wait.
	Parked State = "parked"
	// Discarded is a write that you have given up.
	Discarded State = "discarded"
)

var allStates = []State{Pending, Done, Partial, Refused, Parked, Discarded}

// Entry is a write in the outbox.
type Entry struct {
	Site, Key string
	// Method, Route and Body are the request's. The body is kept until the write is done or discarded.
	Method, Route string
	Body          []byte
	Enqueued      time.Time

	State State
	// Reason says why the write is not done, in the words of the last error. Code is WordPress's code for that, if it gave one.
	Reason, Code string
	// ID is the item's, if it has a number. That of a new item is known once the write is done or partial.
	ID int64

	position int64
	reply    []byte
}

// Decode reads the site's reply into v, such as a *posts.Post. Members that look like credentials are left out.
// There is no reply before the write has run, nor for [Delete].
func (e *Entry) Decode(v any) error {
	if len(e.reply) == 0 {
		return about(e.Site, e.Key, fmt.Errorf("it is %s, and has no reply", e.State))
	}
	_, err := phpjson.Unmarshal(e.reply, v)
	return about(e.Site, e.Key, err)
}

var errNoWrite = fmt.Errorf("%w: no write has this key", rest.ErrNotFound)

// Get returns the write that has a key, or an error that matches [rest.ErrNotFound].
func (o *Outbox) Get(ctx context.Context, site, key string) (*Entry, error) {
	entries, err := o.entries(ctx, `site = $1 AND key = $2`, site, key)
	if err == nil && len(entries) == 0 {
		err = errNoWrite
	}
	if err != nil {
		return nil, about(site, key, err)
	}
	return entries[0], nil
}

// List yields the writes that are in one of the states, or all writes, oldest first. The loop may retry and discard them.
func (o *Outbox) List(ctx context.Context, states ...State) iter.Seq2[*Entry, error] {
	const pageSize = 100
	return func(yield func(*Entry, error) bool) {
		var quoted []string
		for _, state := range states {
			if !slices.Contains(allStates, state) {
				yield(nil, fmt.Errorf("outbox: %q is not one of the states %v", state, allStates))
				return
			}
			quoted = append(quoted, "'"+string(state)+"'")
		}
		where := fmt.Sprintf(`id > $1 ORDER BY id LIMIT %d`, pageSize)
		if quoted != nil {
			where = `state IN (` + strings.Join(quoted, ", ") + `) AND ` + where
		}
		for after := int64(0); ; {
			page, err := o.entries(ctx, where, after)
			if err != nil {
				yield(nil, fmt.Errorf("outbox: cannot list the writes: %w", err))
				return
			}
			for _, entry := range page {
				if after = entry.position; !yield(entry, nil) {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
		}
	}
}

func (o *Outbox) entries(ctx context.Context, where string, args ...any) ([]*Entry, error) {
	type row struct {
		Entry
		req      request
		enqueued int64
	}
	rows, err := collect(ctx, o.db.reader(), func(r *row) []any {
		return []any{&r.position, &r.Site, &r.Key, inJSON{&r.req}, &r.Body, &r.enqueued, &r.State, &r.Reason, &r.Code, &r.ID, &r.reply}
	}, `SELECT id, site, key, request, body, enqueued_at, state, error, code, item_id, reply FROM outbox_writes WHERE `+where, args...)
	entries := make([]*Entry, len(rows))
	for i, r := range rows {
		r.Method, r.Route, r.Enqueued = r.req.Method, r.req.fullRoute(), time.UnixMilli(r.enqueued)
		if r.ID == 0 {
			r.ID = r.req.ID
		}
		entries[i] = &r.Entry
	}
	return entries, err
}

// Retry sends a refused or parked write again, ahead of the later writes to its item.
// A parked write that had run will then have run twice.
func (o *Outbox) Retry(ctx context.Context, site, key string) error {
	return o.decide(ctx, site, key, func(tx transaction, w *queued, state State) error {
		if state != Refused && state != Parked {
			return fmt.Errorf("%w: it is %s, and only a refused or parked write can be retried", rest.ErrConflict, state)
		}
		_, err := tx.exec(ctx, `UPDATE outbox_writes SET state = 'pending', turn = 'front', due_at = $2, error = '', code = '', progress = $3 WHERE id = $1`,
			w.id, tx.now.UnixMilli(), asJSON(w.afresh()))
		return err
	})
}

// Discard gives up a write that is not done, and lets the later writes to its item go on. It undoes nothing at
// the site, which a pending write may have reached. The key stays taken by the same write, but is free for another.
func (o *Outbox) Discard(ctx context.Context, site, key string) error {
	return o.decide(ctx, site, key, func(tx transaction, w *queued, state State) error {
		switch state {
		case Discarded:
			return nil
		case Done:
			return fmt.Errorf("%w: it is done", rest.ErrConflict)
		}
		if _, err := tx.exec(ctx, `UPDATE outbox_writes SET state = 'discarded', turn = NULL, left_at = $2, body = NULL WHERE id = $1`, w.id, tx.now.UnixMilli()); err != nil {
			return err
		}
		if state != Partial && (w.Drafted || w.Strays) {
			if err := o.tidyLater(ctx, tx, site, w, 0); err != nil {
				return err
			}
		}
		return tx.advance(ctx, site, w.lane)
	})
}

// decide changes a write under its site's lock, as a shift does.
func (o *Outbox) decide(ctx context.Context, site, key string, change func(transaction, *queued, State) error) error {
	return about(site, key, o.db.transact(ctx, func(tx transaction) error {
		if _, err := tx.exec(ctx, `UPDATE outbox_sites SET shift = shift WHERE name = $1`, site); err != nil {
			return err
		}
		var w queued
		var state State
		err := tx.row(ctx, `SELECT `+queuedColumns+`, state FROM outbox_writes WHERE site = $1 AND key = $2`, site, key).Scan(append(w.columns(), &state)...)
		if errors.Is(err, sql.ErrNoRows) {
			return errNoWrite
		} else if err != nil {
			return err
		}
		if err := change(tx, &w, state); err != nil {
			return err
		}
		return o.wake(ctx, tx.tx, site)
	}))
}

// Forget deletes the writes that were done or discarded before a time, and returns their number.
// Their keys are then free, so the same write enqueued again runs again.
func (o *Outbox) Forget(ctx context.Context, before time.Time) (int64, error) {
	result, err := o.db.own.ExecContext(ctx, o.db.words.Replace(`DELETE FROM outbox_writes WHERE state IN ('done', 'discarded') AND left_at < $1`), before.UnixMilli())
	if err != nil {
		return 0, fmt.Errorf("outbox: cannot forget writes: %w", err)
	}
	return result.RowsAffected()
}

// Paused returns the sites that get no writes because they refuse their credentials, each with the error.
func (o *Outbox) Paused(ctx context.Context) (map[string]string, error) {
	rows, err := collect(ctx, o.db.reader(), func(r *[2]string) []any { return []any{&r[0], &r[1]} }, `SELECT name, paused FROM outbox_sites WHERE paused <> ''`)
	if err != nil {
		return nil, fmt.Errorf("outbox: cannot list the paused sites: %w", err)
	}
	paused := map[string]string{}
	for _, r := range rows {
		paused[r[0]] = r[1]
	}
	return paused, nil
}

// Resume lets a paused site get its writes again. The outbox asks for its client anew.
func (o *Outbox) Resume(ctx context.Context, site string) error {
	err := o.db.transact(ctx, func(tx transaction) error {
		// One failure on record has the site surveyed afresh.
		if known, err := tx.exec(ctx, `UPDATE outbox_sites SET paused = '', failures = 1 WHERE name = $1`, site); err != nil {
			return err
		} else if !known {
			return fmt.Errorf("%w: no write was ever enqueued for it", rest.ErrNotFound)
		}
		return o.wake(ctx, tx.tx, site)
	})
	if err != nil {
		return fmt.Errorf("outbox: cannot resume %q: %w", site, err)
	}
	return nil
}

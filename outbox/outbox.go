package outbox

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
)

// Outbox holds the writes for any number of sites. It is safe for concurrent use.
type Outbox struct {
	db     database
	insert *river.Client[*sql.Tx] // works no jobs
}

// A database is what SQLite and PostgreSQL do differently.
type database struct {
	dialect
	shared *sql.DB // for reads, and for the user
	own    *sql.DB // for the outbox's transactions
	driver riverdriver.Driver[*sql.Tx]
	schema string            // of River's tables and ours
	words  *strings.Replacer // from SQLite's to this database's
}

type dialect interface {
	// begin prepares a transaction, and returns the time on the clock that all runners share.
	begin(ctx context.Context, tx *sql.Tx) (time.Time, error)
	// attend makes a runner known to the others. It may wait for its turn.
	attend(ctx context.Context, runner int32) (presence, error)
}

// A presence shows that a runner is alive, by a lock that dies with its process.
type presence interface {
	// freeOrphans ends the leases of runners that are gone.
	freeOrphans(ctx context.Context) error
	leave()
}

var postgresSource = regexp.MustCompile(`^(?i:postgres(ql)?://)|(^|\s)(host|dbname|user|password)\s*=`)

// Open opens the outbox at source: the path of a SQLite file, which is created if it is missing, or the URL of a
// PostgreSQL database. It sets up its own tables, which in PostgreSQL are in the schema wordpress_outbox.
func Open(ctx context.Context, source string) (*Outbox, error) {
	open := openSQLite
	if source = strings.TrimSpace(source); postgresSource.MatchString(source) {
		open = openPostgres
	}
	db, err := open(ctx, source)
	if err != nil {
		return nil, fmt.Errorf("outbox: cannot open the database: %w", err)
	}
	box := &Outbox{db: db}
	if err = db.migrate(ctx); err == nil {
		box.insert, err = river.NewClient(db.driver, &river.Config{Schema: db.schema, Logger: riverLog()})
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("outbox: cannot set up the database: %w", err), box.Close())
	}
	return box, nil
}

// DB returns the database, for tables of your own and the transactions of [Outbox.EnqueueTx].
func (o *Outbox) DB() *sql.DB { return o.db.shared }

// Close closes the database. Let [Outbox.Run] return first.
func (o *Outbox) Close() error { return errors.Join(o.db.own.Close(), o.db.shared.Close()) }

// A session runs statements that are written for SQLite.
type session struct {
	on interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
		QueryRowContext(context.Context, string, ...any) *sql.Row
	}
	words *strings.Replacer
}

// exec reports whether the statement changed a row.
func (s session) exec(ctx context.Context, statement string, args ...any) (changed bool, err error) {
	result, err := s.on.ExecContext(ctx, s.words.Replace(statement), args...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

func (s session) row(ctx context.Context, query string, args ...any) *sql.Row {
	return s.on.QueryRowContext(ctx, s.words.Replace(query), args...)
}

// collect reads all rows, each into the fields that columns points out.
func collect[T any](ctx context.Context, s session, columns func(*T) []any, query string, args ...any) (all []*T, err error) {
	rows, err := s.on.QueryContext(ctx, s.words.Replace(query), args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		all = append(all, new(T))
		if err := rows.Scan(columns(all[len(all)-1])...); err != nil {
			return nil, err
		}
	}
	return all, rows.Err()
}

func (db database) reader() session { return session{db.shared, db.words} }

type transaction struct {
	session
	tx  *sql.Tx
	now time.Time
}

func (db database) transact(ctx context.Context, work func(transaction) error) error {
	tx, err := db.own.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails after a commit
	now, err := db.begin(ctx, tx)
	if err != nil {
		return err
	}
	if err := work(transaction{session{tx, db.words}, tx, now}); err != nil {
		return err
	}
	return tx.Commit()
}

// riverLog passes River's warnings to the default logger, without its running commentary.
func riverLog() *slog.Logger { return slog.New(warningsOnly{slog.Default().Handler()}) }

type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

// sleep reports false if ctx ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

package outbox

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
)

// A schema of our own keeps us apart from a River of the user's, whose leader would discard jobs that it does not know.
const postgresSchema = "wordpress_outbox"

// lockSpace is the first half of the key of a runner's advisory lock.
const lockSpace = 0x77706f62

type postgres struct{ own *sql.DB }

func openPostgres(ctx context.Context, source string) (database, error) {
	config, err := pgx.ParseConfig(source)
	if err != nil {
		return database{}, errors.New("the PostgreSQL URL cannot be read; escape special characters in its password") // pgx may quote it
	}
	own := stdlib.OpenDB(*config)
	const connections = 10
	own.SetMaxOpenConns(connections)
	own.SetMaxIdleConns(connections)
	if err := own.PingContext(ctx); err != nil {
		return database{}, errors.Join(err, own.Close())
	}
	return database{
		dialect: postgres{own}, shared: stdlib.OpenDB(*config), own: own, driver: riverdatabasesql.New(own), schema: postgresSchema,
		words: strings.NewReplacer(" outbox_", " "+postgresSchema+".outbox_", " BLOB", " BYTEA", "/* lock */", "FOR UPDATE",
			"INTEGER PRIMARY KEY AUTOINCREMENT", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"),
	}, nil
}

// begin keeps a process that freezes inside the transaction from holding its locks for longer than its lease.
func (postgres) begin(ctx context.Context, tx *sql.Tx) (now time.Time, err error) {
	err = tx.QueryRowContext(ctx, `SELECT now(), set_config('idle_in_transaction_session_timeout', $1, true)`, lease.String()).Scan(&now, new(string))
	return now, err
}

func (p postgres) attend(ctx context.Context, runner int32) (presence, error) {
	s := &lockedSession{own: p.own, runner: runner}
	return s, s.lock(ctx)
}

// A lockedSession holds a runner's advisory lock. Where the lock outlives the runner, the lease still runs out.
type lockedSession struct {
	own    *sql.DB
	runner int32
	conn   *sql.Conn // nil after a failure
}

func (s *lockedSession) lock(ctx context.Context) (err error) {
	if s.conn, err = s.own.Conn(ctx); err != nil {
		return err
	}
	if _, err = s.conn.ExecContext(ctx, `SELECT pg_advisory_lock_shared($1, $2)`, lockSpace, s.runner); err != nil {
		s.leave()
	}
	return err
}

func (s *lockedSession) freeOrphans(ctx context.Context) error {
	if s.conn == nil {
		if err := s.lock(ctx); err != nil {
			return err
		}
	}
	_, err := s.conn.ExecContext(ctx, `UPDATE `+postgresSchema+`.outbox_sites SET leased_until = 0 WHERE name IN (
		SELECT name FROM `+postgresSchema+`.outbox_sites WHERE leased_until > 0
		AND runner NOT IN (SELECT objid::bigint FROM pg_locks WHERE locktype = 'advisory' AND classid::bigint = $1) FOR UPDATE SKIP LOCKED)`, lockSpace)
	if err != nil {
		s.leave()
	}
	return err
}

// leave closes the connection, where Close would return it to the pool with its lock.
func (s *lockedSession) leave() {
	if s.conn != nil {
		_ = s.conn.Raw(func(any) error { return driver.ErrBadConn })
		s.conn = nil
	}
}

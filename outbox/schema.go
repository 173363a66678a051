package outbox

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river/rivermigrate"
)

// formatVersion covers these tables, the JSON in them (request and progress), the jobs' arguments and the drafts' slugs.
// testdata has a sample of each version.
const formatVersion = 1

// Times are Unix milliseconds. The writes to one item form a lane, in which turn is a write's place:
//
//	new     enqueued, and not yet seen by the site's runner, so that enqueueing takes no lock
//	behind  waits for an earlier write
//	front   is sent once due_at has come
//	held    refused or parked, and keeps the lane waiting
//	NULL    has left the lane
var tables = []string{
	`CREATE TABLE outbox_sites (
		name         TEXT PRIMARY KEY,
		paused       TEXT NOT NULL DEFAULT '',
		failures     BIGINT NOT NULL DEFAULT 0,
		quiet_until  BIGINT NOT NULL DEFAULT 0,
		runner       BIGINT NOT NULL DEFAULT 0,
		shift        BIGINT NOT NULL DEFAULT 0,
		leased_until BIGINT NOT NULL DEFAULT 0)`,
	`CREATE TABLE outbox_writes (
		id          INTEGER PRIMARY KEY AUTOINCREMENT,
		site        TEXT NOT NULL,
		key         TEXT NOT NULL,
		lane        TEXT NOT NULL,
		turn        TEXT,
		state       TEXT NOT NULL,
		enqueued_at BIGINT NOT NULL,
		due_at      BIGINT NOT NULL DEFAULT 0,
		left_at     BIGINT,
		progress    TEXT NOT NULL,
		error       TEXT NOT NULL DEFAULT '',
		code        TEXT NOT NULL DEFAULT '',
		item_id     BIGINT NOT NULL DEFAULT 0,
		digest      TEXT NOT NULL,
		request     TEXT NOT NULL,
		body        BLOB,
		reply       BLOB,
		UNIQUE (site, key))`,
	`CREATE INDEX writes_by_lane ON outbox_writes (site, lane, turn, id) WHERE turn IS NOT NULL`,
	`CREATE INDEX writes_by_turn ON outbox_writes (site, turn, due_at, id) WHERE turn IS NOT NULL`,
	`CREATE INDEX writes_by_state ON outbox_writes (state, id)`,
}

var errNewerFormat = errors.New("a later release of this package has written it")

// migrate tries several times, since of the processes that set up a new database at once all but one fail.
func (db database) migrate(ctx context.Context) (err error) {
	for range 10 {
		if err = db.migrateOnce(ctx); err == nil || errors.Is(err, errNewerFormat) || !sleep(ctx, 200*time.Millisecond) {
			break
		}
	}
	return err
}

func (db database) migrateOnce(ctx context.Context) error {
	// Reading first lets a role that may create nothing open an outbox that is set up.
	var version int
	if db.reader().row(ctx, `SELECT version FROM outbox_format`).Scan(&version) != nil {
		if err := db.transact(ctx, func(tx transaction) error { return db.createTables(ctx, tx) }); err != nil {
			return err
		}
	} else if version != formatVersion {
		return fmt.Errorf("%w: its format is version %d, and this one reads %d", errNewerFormat, version, formatVersion)
	}
	migrator, err := rivermigrate.New(db.driver, &rivermigrate.Config{Schema: db.schema, Logger: riverLog()})
	if err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

func (db database) createTables(ctx context.Context, tx transaction) error {
	var statements []string
	if db.schema != "" {
		// IF NOT EXISTS would need the right to create a schema even where an administrator has made this one.
		statements = append(statements, fmt.Sprintf(`DO $$ BEGIN IF to_regnamespace('%s') IS NULL THEN CREATE SCHEMA %[1]s; END IF; END $$`, db.schema))
	}
	statements = append(statements, `CREATE TABLE outbox_format (version BIGINT NOT NULL)`, fmt.Sprintf(`INSERT INTO outbox_format VALUES (%d)`, formatVersion))
	for _, statement := range append(statements, tables...) {
		if _, err := tx.exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

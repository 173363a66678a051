package outbox

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/riverqueue/river/riverdriver/riversqlite"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

type sqliteFile struct {
	path string
	own  *sql.DB
}

func openSQLite(_ context.Context, source string) (database, error) {
	if source == "" || source == ":memory:" || strings.HasPrefix(source, "file:") || strings.Contains(source, "://") {
		return database{}, errors.New("give the plain path of a SQLite file, or a postgres:// URL")
	}
	// SQLite would make the file readable by everyone. Opening one that exists would end this process's locks on it.
	if file, err := os.OpenFile(source, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		file.Close()
	} else if !errors.Is(err, fs.ErrExist) {
		return database{}, err
	}
	path, err := filepath.Abs(source)
	if err != nil {
		return database{}, err
	}
	if path, err = filepath.EvalSymlinks(path); err != nil { // all runners must find the same lock
		return database{}, err
	}
	const settings = "_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"
	shared, err := sql.Open("sqlite", sqliteURL(path, settings))
	if err != nil {
		return database{}, err
	}
	own, err := sql.Open("sqlite", sqliteURL(path, settings))
	if err != nil {
		return database{}, errors.Join(err, shared.Close())
	}
	own.SetMaxOpenConns(1) // writers queue here, since SQLite's own waiting is slow and unfair
	return database{dialect: sqliteFile{path, own}, shared: shared, own: own, driver: riversqlite.New(own), words: strings.NewReplacer()}, nil
}

func sqliteURL(path, settings string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: settings}).String()
}

func (sqliteFile) begin(context.Context, *sql.Tx) (time.Time, error) { return time.Now(), nil }

// attend waits until no other runner has the file. The lock is SQLite's own, on an empty database beside it.
func (f sqliteFile) attend(ctx context.Context, runner int32) (presence, error) {
	lock, err := sql.Open("sqlite", sqliteURL(f.path+"-runner", "_txlock=immediate&_pragma=journal_mode(OFF)"))
	if err != nil {
		return nil, err
	}
	for {
		held, err := lock.BeginTx(context.WithoutCancel(ctx), nil)
		if err == nil {
			return &soleRunner{file: f, runner: runner, lock: lock, held: held}, nil
		}
		if refusal, ok := errors.AsType[*sqlite.Error](err); !ok || refusal.Code() != sqlite3.SQLITE_BUSY || !sleep(ctx, sweepEvery/4) {
			return nil, errors.Join(err, lock.Close())
		}
	}
}

type soleRunner struct {
	file   sqliteFile
	runner int32
	lock   *sql.DB
	held   *sql.Tx
	freed  bool
}

func (s *soleRunner) freeOrphans(ctx context.Context) error {
	if s.freed {
		return nil
	}
	_, err := s.file.own.ExecContext(ctx, `UPDATE outbox_sites SET leased_until = 0 WHERE leased_until > 0 AND runner <> $1`, s.runner)
	s.freed = err == nil
	return err
}

func (s *soleRunner) leave() {
	_ = s.held.Rollback() // it has changed nothing
	s.lock.Close()
}

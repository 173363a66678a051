package outbox

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/rest"
)

// Enqueue stores a write for the site that you call site. When it returns nil, the write is on disk.
//
// The key names the write among that site's, such as "invoice-1042". The same write under the same key is
// enqueued once, however often you ask. Another write under that key is an error that matches [rest.ErrConflict].
func (o *Outbox) Enqueue(ctx context.Context, site, key string, write Write) error {
	return about(site, key, o.db.transact(ctx, func(tx transaction) error { return o.enqueue(ctx, tx.tx, site, key, write) }))
}

// EnqueueTx is [Outbox.Enqueue] inside your transaction, so that the write is sent only if you commit.
// The transaction is one of [Outbox.DB], or of any other connection to the same database.
func (o *Outbox) EnqueueTx(ctx context.Context, tx *sql.Tx, site, key string, write Write) error {
	if tx == nil {
		return about(site, key, errors.New("the transaction is nil"))
	}
	return about(site, key, o.enqueue(ctx, tx, site, key, write))
}

func (o *Outbox) enqueue(ctx context.Context, tx *sql.Tx, site, key string, write Write) error {
	if err := errors.Join(checkName("site's name", site), checkName("key", key)); err != nil {
		return err
	}
	if redact.URL(site) != site && strings.Contains(site, "://") {
		return errors.New("the site's name is stored, so as an address it cannot have a password or a query")
	}
	req, err := write.encode()
	if err != nil {
		return err
	}
	s, token, digest := session{tx, o.db.words}, strings.ToLower(rand.Text()), req.digest()
	insert := func() (bool, error) {
		return s.exec(ctx, `INSERT INTO outbox_writes (site, key, lane, turn, state, enqueued_at, progress, digest, request, body)
			VALUES ($1, $2, $3, 'new', 'pending', $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
			site, key, req.lane(token), time.Now().UnixMilli(), asJSON(progress{Token: token}), digest, asJSON(req), req.body)
	}
	added, err := insert()
	if err == nil && !added {
		// A correction may take the key of a discarded write.
		if _, err = s.exec(ctx, `DELETE FROM outbox_writes WHERE site = $1 AND key = $2 AND state = 'discarded' AND digest <> $3`, site, key, digest); err == nil {
			added, err = insert()
		}
	}
	if err != nil {
		return err
	} else if !added {
		return checkSame(ctx, s, site, key, digest)
	}

	var known, woken bool
	if err := s.row(ctx, `SELECT EXISTS (SELECT 1 FROM outbox_sites WHERE name = $1),
		EXISTS (SELECT 1 FROM outbox_writes WHERE site = $1 AND turn = 'new' AND key <> $2)`, site, key).Scan(&known, &woken); err != nil {
		return err
	}
	if !known { // the insert alone would wait for the runner's lock on the row
		if _, err := s.exec(ctx, `INSERT INTO outbox_sites (name) VALUES ($1) ON CONFLICT DO NOTHING`, site); err != nil {
			return err
		}
	}
	if woken {
		return nil
	}
	return o.wake(ctx, tx, site)
}

func checkSame(ctx context.Context, s session, site, key, digest string) error {
	var stored string
	if err := s.row(ctx, `SELECT digest FROM outbox_writes WHERE site = $1 AND key = $2`, site, key).Scan(&stored); err != nil {
		return err
	}
	if stored != digest {
		return fmt.Errorf("%w: another write has this key", rest.ErrConflict)
	}
	return nil
}

func checkName(what, name string) error {
	const longest = 512
	switch {
	case strings.TrimSpace(name) == "":
		return fmt.Errorf("the %s is empty", what)
	case len(name) > longest:
		return fmt.Errorf("the %s is longer than %d bytes", what, longest)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("the %s has control characters, or is not UTF-8", what)
	}
	return nil
}

// about names the write that err, unless nil, is about.
func about(site, key string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("outbox: write %.80q for %.80q: %w", key, redact.URL(site), err)
}

// asJSON is for the package's own types, which always encode.
func asJSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

// inJSON reads a column that holds JSON.
type inJSON struct{ into any }

func (j inJSON) Scan(column any) error {
	text, _ := column.(string)
	return json.Unmarshal([]byte(text), j.into)
}

package outbox

import (
	"context"
	"database/sql"
	"errors"

	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/rest"
)

// A queued write is one as a shift needs it.
type queued struct {
	id        int64
	key, lane string
	req       request
	progress
}

const queuedColumns = `id, key, lane, request, body, progress`

func (w *queued) columns() []any {
	return []any{&w.id, &w.key, &w.lane, inJSON{&w.req}, &w.req.body, inJSON{&w.progress}}
}

// admit gives some of a site's new writes their places in their lanes, and reports whether there were any.
func (tx transaction) admit(ctx context.Context, site string) (bool, error) {
	ids, err := collect(ctx, tx.session, func(id *int64) []any { return []any{id} },
		`SELECT id FROM outbox_writes WHERE site = $1 AND turn = 'new' ORDER BY due_at, id LIMIT 200`, site)
	for i := 0; err == nil && i < len(ids); i++ {
		_, err = tx.exec(ctx, `UPDATE outbox_writes AS w SET due_at = $2, turn = CASE WHEN EXISTS (
			SELECT 1 FROM outbox_writes WHERE site = w.site AND lane = w.lane AND turn IS NOT NULL AND turn IN ('front', 'held'))
			THEN 'behind' ELSE 'front' END WHERE id = $1`, *ids[i], tx.now.UnixMilli())
	}
	return len(ids) > 0, err
}

// advance brings a lane's next write to the front, unless one is there.
func (tx transaction) advance(ctx context.Context, site, lane string) error {
	_, err := tx.exec(ctx, `UPDATE outbox_writes SET turn = 'front', due_at = $3
		WHERE id = (SELECT min(id) FROM outbox_writes WHERE site = $1 AND lane = $2 AND turn = 'behind')
		AND NOT EXISTS (SELECT 1 FROM outbox_writes WHERE site = $1 AND lane = $2 AND turn IS NOT NULL AND turn IN ('front', 'held'))`,
		site, lane, tx.now.UnixMilli())
	return err
}

// record stores what came of an attempt, unless its write has been discarded meanwhile.
func (s *shift) record(ctx context.Context, tx transaction, a *attempt) error {
	var reason, code string
	if a.err != nil {
		reason = redact.Line(a.err.Error())
	}
	if refusal, ok := errors.AsType[*rest.Error](a.err); ok {
		code = redact.Line(refusal.Code)
	}
	turn, left := sql.NullString{String: "front", Valid: true}, sql.NullInt64{Int64: tx.now.UnixMilli()}
	switch a.state {
	case Refused, Parked:
		turn.String = "held"
	case Done, Partial:
		turn.Valid, left.Valid = false, true
	}
	recorded, err := tx.exec(ctx, `UPDATE outbox_writes SET state = $2, turn = $3, left_at = $4, due_at = $5, progress = $6, error = $7, code = $8,
		item_id = $9, reply = $10, body = CASE WHEN $2 = 'done' THEN NULL ELSE body END WHERE id = $1 AND state = 'pending'`,
		a.id, string(a.state), turn, left, tx.now.Add(a.wait).UnixMilli(), asJSON(a.progress), reason, code, a.result.id, a.result.reply)
	if err != nil || !recorded || turn.Valid {
		return err
	}
	if a.Strays {
		if err := s.tidyLater(ctx, tx, s.site, &a.queued, a.result.id); err != nil {
			return err
		}
	}
	return tx.advance(ctx, s.site, a.lane)
}

package outbox

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/wordpress/wordpress/internal/redact"
)

const (
	// perSite is how many writes a site gets at once.
	perSite        = 4
	lookEvery      = 200 * time.Millisecond
	longestAttempt = 10 * time.Minute
	// longestShift lets a busy site move to another runner now and then.
	longestShift = 10 * time.Minute
)

var errTakenOver = errors.New("another runner has taken the site over")

// A shift is one runner's time at a site, which it holds by a lease. Each shift has a higher number than the last,
// and every change checks that number, so a runner that wakes from a stall can neither record nor begin anything.
type shift struct {
	*runner
	site    string
	number  int64
	renewed time.Time
	busy    map[string]bool // the lanes with an attempt under way
	news    chan news
}

// News is what an attempt has for the database: its progress before a request, or else its end.
type news struct {
	*attempt
	progress string
	saved    chan bool // told whether the write is still pending; nil at the end
	pending  bool
}

func (s *shift) work(ctx context.Context) error {
	err := s.db.transact(ctx, func(tx transaction) error {
		return tx.row(ctx, `UPDATE outbox_sites SET shift = shift + 1, runner = $2, leased_until = $3
			WHERE name = $1 AND paused = '' AND leased_until <= $4 AND quiet_until <= $5 RETURNING shift`,
			s.site, s.identity, tx.now.Add(lease).UnixMilli(), tx.now.UnixMilli(), tx.soon()).Scan(&s.number)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	s.renewed, s.busy, s.news = time.Now(), map[string]bool{}, make(chan news, 2*perSite)
	return s.loop(ctx)
}

// loop keeps attempts going until none is under way or due soon. It alone writes, so that attempts share a commit.
func (s *shift) loop(ctx context.Context) error {
	var group sync.WaitGroup
	defer group.Wait()
	attempts, cancel := context.WithCancel(ctx)
	defer cancel()
	ctx = context.WithoutCancel(ctx) // what came of an attempt is worth recording at any time

	var unrecorded []news
	for began := time.Now(); ; {
		for len(s.news) > 0 {
			unrecorded = append(unrecorded, <-s.news)
		}
		for _, n := range unrecorded {
			if n.saved == nil {
				delete(s.busy, n.lane)
			}
		}
		next, over, err := s.step(ctx, unrecorded, s.isStopping() || time.Since(began) > longestShift)
		switch {
		case errors.Is(err, errTakenOver), err != nil && attempts.Err() != nil:
			return err
		case err != nil:
			slog.WarnContext(ctx, "outbox: cannot reach its database", "site", s.site, "error", err)
			sleep(attempts, sweepEvery)
			continue
		}
		for _, n := range unrecorded {
			if n.saved != nil {
				n.saved <- n.pending
			} else {
				n.report(ctx)
			}
		}
		if unrecorded = nil; over {
			return nil
		}
		for _, a := range next {
			s.busy[a.lane] = true
			group.Go(func() {
				a.make(attempts)
				s.news <- news{attempt: a}
			})
		}
		select {
		case n := <-s.news:
			unrecorded = append(unrecorded, n)
		case <-time.After(lookEvery):
		}
	}
}

func (s *shift) isStopping() bool {
	select {
	case <-s.stopping:
		return true
	default:
		return false
	}
}

// health is what a site's row says of it.
type health struct {
	paused     string
	failures   int64 // in a row
	quietUntil int64
}

// step records news and picks the next attempts in one transaction, under the site's lock. It gives up the site if the shift is over.
func (s *shift) step(ctx context.Context, unrecorded []news, winding bool) (next []*attempt, over bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*lease)
	defer cancel()
	renewing := time.Since(s.renewed) > lease/5
	err = s.db.transact(ctx, func(tx transaction) error {
		h := new(health)
		err := tx.row(ctx, `SELECT paused, failures, quiet_until FROM outbox_sites WHERE name = $1 AND shift = $2 /* lock */`,
			s.site, s.number).Scan(&h.paused, &h.failures, &h.quietUntil)
		if errors.Is(err, sql.ErrNoRows) {
			return errTakenOver
		} else if err != nil {
			return err
		}
		before := *h
		for i, n := range unrecorded {
			if n.saved != nil {
				unrecorded[i].pending, err = tx.exec(ctx, `UPDATE outbox_writes SET progress = $2 WHERE id = $1 AND state = 'pending'`, n.id, n.progress)
			} else {
				h.note(n.attempt, tx.now)
				err = s.record(ctx, tx, n.attempt)
			}
			if err != nil {
				return err
			}
		}
		soon := false
		if !winding && len(s.busy) < perSite && h.paused == "" && h.quietUntil <= tx.soon() {
			if next, soon, err = s.pick(ctx, tx, h); err != nil {
				return err
			}
		}
		until := tx.now.Add(lease).UnixMilli()
		if over = len(s.busy)+len(next) == 0 && !soon; over {
			until = 0
		} else if *h == before && !renewing {
			return nil
		}
		_, err = tx.exec(ctx, `UPDATE outbox_sites SET paused = $2, failures = $3, quiet_until = $4, leased_until = $5 WHERE name = $1`,
			s.site, h.paused, h.failures, h.quietUntil, until)
		return err
	})
	if err == nil && renewing {
		s.renewed = time.Now()
	}
	return next, over, err
}

func (h *health) note(a *attempt, now time.Time) {
	switch {
	case a.pause:
		h.paused = redact.Line(a.err.Error())
	case a.outage:
		h.failures = max(h.failures, a.siteFailures+1) // attempts that fail together count once
		h.quietUntil = max(h.quietUntil, now.Add(max(a.retryAfter, backoff(h.failures-1, time.Minute))).UnixMilli())
	case a.state != Pending:
		h.failures = 0
	}
}

// backoff is nothing after no failure, and then doubles from a quarter of a second.
func backoff(failures int64, longest time.Duration) time.Duration {
	if failures <= 0 {
		return 0
	}
	wait := min(250*time.Millisecond<<min(failures-1, 20), longest)
	return wait - rand.N(wait/4)
}

// pick returns the attempts to begin, and whether any write is due soon.
func (s *shift) pick(ctx context.Context, tx transaction, h *health) (next []*attempt, soon bool, err error) {
	if soon, err = tx.admit(ctx, s.site); err != nil {
		return nil, false, err
	}
	room := perSite - len(s.busy)
	if h.quietUntil > tx.now.UnixMilli() {
		room = 0
	} else if h.failures > 1 {
		room = 1 - len(s.busy) // one finds out whether the site is back
	}
	type front struct {
		id, due int64
		lane    string
	}
	fronts, err := collect(ctx, tx.session, func(f *front) []any { return []any{&f.id, &f.due, &f.lane} },
		`SELECT id, due_at, lane FROM outbox_writes WHERE site = $1 AND turn = 'front' AND due_at <= $2 ORDER BY due_at, id LIMIT $3`,
		s.site, tx.soon(), perSite)
	for _, f := range fronts {
		if s.busy[f.lane] || f.due > tx.now.UnixMilli() || len(next) >= room {
			continue
		}
		a := &attempt{shift: s, siteFailures: h.failures}
		if err := tx.row(ctx, `SELECT `+queuedColumns+` FROM outbox_writes WHERE id = $1`, f.id).Scan(a.columns()...); err != nil {
			return nil, false, err
		}
		next = append(next, a)
	}
	return next, soon || len(fronts) > 0, err
}

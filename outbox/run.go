package outbox

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"github.com/wordpress/wordpress"
)

const (
	sweepEvery = time.Second
	// lease is how long a site stays with a runner that has fallen silent.
	lease = 15 * time.Second
	// grace is how long requests in flight may go on after Run's context has ended.
	grace = 10 * time.Second
)

// Clients returns the client, with its credentials, for a site's name. It is called from many goroutines and
// again from time to time, so it should return a client that it keeps. After an error the site's writes wait.
type Clients func(ctx context.Context, site string) (*wordpress.WordpressClient, error)

// A runner is one call of [Outbox.Run]. River hands it a job for each site that has work, and the job is a [shift].
// River cannot order jobs, limit them by site or notice a dead process within a minute, so the tables hold those.
type runner struct {
	*Outbox
	identity int32
	clients  Clients
	stopping <-chan struct{}
	surveys  sync.Map // by site, each a *surveyor
}

// Run sends the writes until ctx ends. It then gives those in flight up to 10 seconds, and returns nil.
// It returns an error only if it cannot start. Later trouble is waited out, and reported to [slog.Default].
//
// On PostgreSQL, any number of processes can run one outbox, and share the sites among them.
// On SQLite one does the work, and any other stands by until it stops.
func (o *Outbox) Run(ctx context.Context, clients Clients) error {
	if clients == nil {
		return errors.New("outbox: Run got a nil function")
	}
	r := &runner{Outbox: o, identity: 1 + rand.Int32N(math.MaxInt32), clients: clients, stopping: ctx.Done()}
	if err := r.run(ctx); err != nil && ctx.Err() == nil {
		return fmt.Errorf("outbox: cannot start: %w", err)
	}
	return nil
}

func (r *runner) run(ctx context.Context) error {
	here, err := r.db.attend(ctx, r.identity)
	if err != nil {
		return err
	}
	defer here.leave()
	if err := r.sweep(ctx, here); err != nil {
		return err
	}

	workers := river.NewWorkers()
	river.AddWorker(workers, &shiftWorker{runner: r})
	river.AddWorker(workers, river.WorkFunc(r.tidy))
	jobs, err := river.NewClient(r.db.driver, &river.Config{
		Schema: r.db.schema, Logger: riverLog(), Workers: workers,
		// A shift for each site, so that sites which hang keep no other waiting.
		Queues:        map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: river.QueueNumWorkersMax}},
		FetchCooldown: 10 * time.Millisecond, FetchPollInterval: 200 * time.Millisecond, PollOnly: true,
		RescueStuckJobsAfter: time.Minute, CompletedJobRetentionPeriod: time.Minute, SoftStopTimeout: grace,
	})
	if err != nil {
		return err
	}
	if err := jobs.Start(ctx); err != nil {
		return err
	}
	for sleep(ctx, sweepEvery) {
		if err := r.sweep(ctx, here); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "outbox: cannot look for due writes", "error", err)
		}
	}
	<-jobs.Stopped()
	return nil
}

// sweep wakes the sites that have a write due and nobody at work: their wait is over, or their runner is gone.
func (r *runner) sweep(ctx context.Context, here presence) error {
	if err := here.freeOrphans(ctx); err != nil {
		return err
	}
	return r.db.transact(ctx, func(tx transaction) error {
		sites, err := collect(ctx, tx.session, func(name *string) []any { return []any{name} },
			`SELECT name FROM outbox_sites WHERE paused = '' AND leased_until <= $1 AND quiet_until <= $2 AND (
				EXISTS (SELECT 1 FROM outbox_writes WHERE site = name AND turn = 'new') OR
				EXISTS (SELECT 1 FROM outbox_writes WHERE site = name AND turn = 'front' AND due_at <= $2))`, tx.now.UnixMilli(), tx.soon())
		for i := 0; err == nil && i < len(sites); i++ {
			err = r.wake(ctx, tx.tx, *sites[i])
		}
		return err
	})
}

// soon is the time of the next sweep. A shift waits for what is due by then.
func (tx transaction) soon() int64 { return tx.now.Add(sweepEvery).UnixMilli() }

// shiftJob asks for a shift at a site. One too many does no harm, and the sweep makes up for one that is lost.
type shiftJob struct {
	Site string `json:"site"`
}

func (shiftJob) Kind() string { return "wordpress_outbox_shift" }

func (o *Outbox) wake(ctx context.Context, tx *sql.Tx, site string) error {
	_, err := o.insert.InsertTx(ctx, tx, shiftJob{site}, nil)
	return err
}

type shiftWorker struct {
	river.WorkerDefaults[shiftJob]
	runner *runner
}

func (*shiftWorker) Timeout(*river.Job[shiftJob]) time.Duration {
	return longestShift + 2*longestAttempt
}

func (w *shiftWorker) Work(ctx context.Context, job *river.Job[shiftJob]) error {
	s := &shift{runner: w.runner, site: job.Args.Site}
	if err := s.work(ctx); err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "outbox: work on a site was broken off", "site", s.site, "error", err)
	}
	return nil
}

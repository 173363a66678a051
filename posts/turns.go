package posts

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"sync"

	"golang.org/x/sync/semaphore"
)

// A purpose is what a caller wants a turn at a post for.
type purpose int

const (
	updating  purpose = iota // beside other updates
	comparing                // alone, from the read to the write
	editing                  // one Edit at a time, which spares them conflicts with each other
)

// turns keeps one client's writes out of the gap between another's read and write. It is
// not part of a service, because a client can have several for one post type.
var turns = struct {
	sync.Mutex
	queues map[turnKey]*queue
}{queues: map[turnKey]*queue{}}

type turnKey struct {
	client  any
	route   string
	id      int64
	editing bool
}

type queue struct {
	*semaphore.Weighted
	callers int
}

func (s *Service[T]) awaitTurn(ctx context.Context, id int64, wanted purpose) (leave func(), err error) {
	const alone = math.MaxInt32
	key, weight := turnKey{s.client, s.Route(), id, wanted == editing}, int64(alone)
	if !reflect.ValueOf(s.client).Comparable() {
		key.client = s
	}
	if wanted == updating {
		weight = 1
	}
	turns.Lock()
	q := turns.queues[key]
	if q == nil {
		q = &queue{Weighted: semaphore.NewWeighted(alone)}
		turns.queues[key] = q
	}
	q.callers++
	turns.Unlock()

	forget := func() {
		turns.Lock()
		defer turns.Unlock()
		if q.callers--; q.callers == 0 {
			delete(turns.queues, key)
		}
	}
	if !q.TryAcquire(weight) {
		if err := q.Acquire(ctx, weight); err != nil {
			forget()
			return nil, fmt.Errorf("wordpress: waiting for another write to %s: %w", s.itemRoute(id), err)
		}
	}
	return func() { q.Release(weight); forget() }, nil
}

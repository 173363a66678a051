// Package rediscache keeps a client's cache in Redis, so that the replicas of a service share
// entries and a write through one invalidates them for all.
//
// It works with one server, Sentinel or a cluster. When Redis is down or slow, calls go on to the
// site, and a Redis that restarts, fails over or evicts keys does not bring invalidated entries back.
// Keys hold no secrets, but values hold replies, private ones too.
//
// # Why an invalidated entry stays away
//
// An entry counts only while the random tokens that it was fetched under are still in Redis, and
// an invalidation deletes a token. A token that is missing after an eviction, a flush or an empty
// restart is replaced by a new one.
//
// An older snapshot or a lagging replica can bring a deleted token back, so a token counts only
// under the run_id and replication id that it was made under. Where INFO is forbidden, the store
// relies on Redis 7 neither saving nor replicating scripts: loading its script ends the older tokens.
package rediscache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/wordpress/wordpress/cache"
)

// Options configures a [Store]. The zero value suits a Redis in the same region.
type Options struct {
	// Prefix begins every key. Only stores with the same one share entries and
	// invalidations. It cannot hold braces. The default is "wordpress:".
	Prefix string
	// Timeout bounds each wait for Redis, whatever the Redis client's own timeouts and retries. The default is 250 ms.
	Timeout time.Duration
	// Cooldown is how often a Redis that has failed is tested, in the background.
	// No call waits for it until it passes. The default is 1 s.
	Cooldown time.Duration
	// MaxBodyBytes is the size of the largest reply to keep. The default is 4 MiB.
	MaxBodyBytes int
}

func (o Options) validate() error {
	var mistakes []error
	if strings.ContainsAny(o.Prefix, "{}") {
		mistakes = append(mistakes, fmt.Errorf("the Prefix %q has a brace, which a cluster reads as a hash tag", o.Prefix))
	}
	if o.Timeout < 0 || o.Cooldown < 0 {
		mistakes = append(mistakes, fmt.Errorf("neither Timeout (%v) nor Cooldown (%v) can be negative", o.Timeout, o.Cooldown))
	}
	if o.MaxBodyBytes < 0 {
		mistakes = append(mistakes, fmt.Errorf("MaxBodyBytes is negative: %d", o.MaxBodyBytes))
	}
	return errors.Join(mistakes...)
}

// Store is a [cache.Store] in Redis. It is safe for concurrent use, and one serves any number of
// clients and sites. It holds a goroutine only while Redis is failing.
type Store struct {
	client       redis.UniversalClient
	entryPrefix  string
	maxBodyBytes int
	generations  *generations
	guard        *guard
}

var _ cache.Store = (*Store)(nil)

// New returns a store that uses client, and neither changes nor closes it. It does not use the network.
func New(client redis.UniversalClient, opts Options) (*Store, error) {
	if err := errors.Join(checkClient(client), opts.validate()); err != nil {
		return nil, fmt.Errorf("wordpress: rediscache: %w", err)
	}
	prefix := cmp.Or(opts.Prefix, "wordpress:")
	generations := newGenerations(client, prefix)
	return &Store{
		client:       client,
		entryPrefix:  fmt.Sprintf("%sentry:v%d:", prefix, entryFormat),
		maxBodyBytes: cmp.Or(opts.MaxBodyBytes, 4<<20),
		generations:  generations,
		guard:        newGuard(cmp.Or(opts.Timeout, 250*time.Millisecond), cmp.Or(opts.Cooldown, time.Second), generations.end),
	}, nil
}

func checkClient(client redis.UniversalClient) error {
	switch client {
	case nil, (*redis.Client)(nil), (*redis.ClusterClient)(nil):
		return errors.New("the Redis client is nil")
	}
	switch client.(type) {
	case *redis.Ring:
		return errors.New("a Ring cannot be used: a shard that rejoins it has missed invalidations")
	case *redis.MultiDBClient:
		return errors.New("a MultiDBClient cannot be used: a database that it falls back to has missed invalidations")
	}
	return nil
}

// Get implements [cache.Store], in one round trip. A value that it cannot read is a miss.
func (s *Store) Get(ctx context.Context, lookup cache.Lookup) (cache.Found, error) {
	var (
		value      *redis.StringCmd
		generation string
	)
	err := s.guard.do(ctx, func(ctx context.Context) (err error) {
		pipe := s.client.Pipeline()
		// The entry need not be read atomically with the generation, so entries spread over a whole cluster.
		value = pipe.Get(ctx, s.entryPrefix+lookup.Key)
		generation, err = s.generations.current(ctx, pipe, lookup.Scopes)
		if absent := errors.Is(value.Err(), redis.Nil) || redis.HasErrorPrefix(value.Err(), "WRONGTYPE"); absent {
			return err
		}
		return cmp.Or(err, value.Err())
	})
	if err != nil {
		return cache.Found{}, err
	}
	data, _ := value.Bytes() // empty if absent
	return cache.Found{Entry: decodeEntry(data), Generation: generation}, nil
}

// Set implements [cache.Store]. Redis drops the entry after its KeepFor.
func (s *Store) Set(ctx context.Context, key string, entry *cache.Entry) error {
	key = s.entryPrefix + key
	if len(entry.Body) > s.maxBodyBytes || entry.KeepFor < time.Millisecond {
		return s.guard.do(ctx, func(ctx context.Context) error { return s.client.Del(ctx, key).Err() })
	}
	data := encodeEntry(entry)
	return s.guard.do(ctx, func(ctx context.Context) error { return s.client.Set(ctx, key, data, entry.KeepFor).Err() })
}

// Invalidate implements [cache.Store]. After an error the store goes on trying
// in the background, so that other replicas hear of the write even if this one falls idle.
func (s *Store) Invalidate(ctx context.Context, scopes []string) error {
	return s.guard.invalidate(ctx, scopes)
}

// Close stops the store; call it before closing the Redis client. It makes a last try
// at any invalidations that Redis has missed, and returns an error if they are lost.
func (s *Store) Close() error {
	if err := s.guard.close(); err != nil {
		return fmt.Errorf("wordpress: rediscache: invalidations were not delivered: %w", err)
	}
	return nil
}

package rediscache

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	_ "embed" // for the script
	"fmt"
	"hash/crc32"
	"strings"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/singleflight"
)

// groups is how many hash tags the scopes are spread over. Each has an epoch key.
const groups = 64

//go:embed generation.lua
var generationSource string

// sharedScript serves every group and prefix, since Redis keeps only 500 scripts.
var sharedScript = redis.NewScript(generationSource)

// generations keeps a random token for each scope, and invalidates by deleting it.
// A token that is evicted or lost is therefore an invalidation too.
//
// The names of these keys must never change, whatever the entry format does: they are
// how one release invalidates for another.
type generations struct {
	client redis.UniversalClient
	prefix string
	// withoutInfo is set once a server forbids INFO. Only a missing script then shows that
	// the server has changed, so each group uses a copy of its own.
	withoutInfo atomic.Bool
	scripts     [groups]*redis.Script
	// introductions keeps concurrent lookups from each ending the epoch that another has just begun.
	introductions singleflight.Group
}

func newGenerations(client redis.UniversalClient, prefix string) *generations {
	g := &generations{client: client, prefix: prefix + "scope:v1:"}
	database := 0
	if single, ok := client.(interface{ Options() *redis.Options }); ok {
		database = single.Options().DB
	}
	for group := range g.scripts {
		// A server has one script cache, and each epoch needs its own mark in it.
		mark := sha256.Sum256(fmt.Appendf(nil, "%d %s", database, g.epochKey(group)))
		g.scripts[group] = redis.NewScript(fmt.Sprintf("%s-- %x", generationSource, mark))
	}
	return g
}

func groupOf(scope string) int { return int(crc32.ChecksumIEEE([]byte(scope)) % groups) }

func (g *generations) epochKey(group int) string { return fmt.Sprintf("%s{%d}", g.prefix, group) }

func (g *generations) tokenKey(scope string) string { return g.epochKey(groupOf(scope)) + ":" + scope }

// current sends pipe with the lookups of scopes added, and returns their joint generation.
func (g *generations) current(ctx context.Context, pipe redis.Pipeliner, scopes []string) (string, error) {
	withoutInfo := g.withoutInfo.Load()
	replies := make([]*redis.Cmd, len(scopes))
	for i, scope := range scopes {
		if script, keys := g.lookup(scope); withoutInfo {
			replies[i] = script.EvalSha(ctx, pipe, keys, rand.Text())
		} else {
			replies[i] = sharedScript.EvalSha(ctx, pipe, keys, rand.Text(), "needs INFO")
		}
	}
	_, _ = pipe.Exec(ctx) // each command has its own error

	tokens := make([]string, len(scopes))
	for i, reply := range replies {
		token, err := reply.Text()
		if isUnknownScript(err) && !withoutInfo {
			_, keys := g.lookup(scopes[i])
			token, err = sharedScript.Run(ctx, g.client, keys, rand.Text(), "needs INFO").Text()
		}
		if isUnknownScript(err) || redis.HasErrorPrefix(err, "NOINFO") {
			g.withoutInfo.Store(true)
			token, err = g.introduce(ctx, scopes[i])
		}
		if err != nil {
			if cluster, ok := g.client.(*redis.ClusterClient); ok && redis.IsReadOnlyError(err) {
				// With replica reads on, a demoted primary runs the script, and so sends no MOVED.
				cluster.ReloadState(ctx)
			}
			return "", err
		}
		tokens[i] = token
	}
	return "[" + strings.Join(tokens, " ") + "]", nil
}

// introduce looks a scope up on a server that may lack its group's script. Redis forgets scripts when it restarts
// and does not replicate them, so its data may be older than the last invalidation. Loading the script and
// ending the epoch are one command, which no other replica can come between.
func (g *generations) introduce(ctx context.Context, scope string) (string, error) {
	script, keys := g.lookup(scope)
	_, err, _ := g.introductions.Do(script.Hash(), func() (any, error) {
		if err := script.EvalSha(ctx, g.client, keys, rand.Text()).Err(); !isUnknownScript(err) {
			return nil, err // another lookup of the group came first
		}
		return nil, script.Eval(ctx, g.client, keys, rand.Text(), "new server").Err()
	})
	if err != nil {
		return "", err
	}
	// The shared answer may be for another scope, or from before this caller's write.
	return script.EvalSha(ctx, g.client, keys, rand.Text()).Text()
}

func (g *generations) lookup(scope string) (script *redis.Script, keys []string) {
	group := groupOf(scope)
	return g.scripts[group], []string{g.epochKey(group), g.tokenKey(scope)}
}

func isUnknownScript(err error) bool { return redis.HasErrorPrefix(err, "NOSCRIPT") }

// end invalidates scopes. Deleting works even when Redis is full, and is safe to repeat or to arrive late.
func (g *generations) end(ctx context.Context, scopes []string) error {
	_, err := g.client.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		for _, scope := range scopes {
			pipe.Del(ctx, g.tokenKey(scope))
		}
		return nil
	})
	return err
}

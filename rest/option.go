package rest

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/retry"
)

// An Option adjusts one call. Every option works on every call; the zero Option does nothing.
type Option struct{ apply func(*Request) }

// Fields asks for the named fields only, which is the cheapest way to speed up a read.
// Repeated, it adds to the fields already named.
func Fields(names ...string) Option {
	names = slices.Clone(names)
	return Option{func(r *Request) {
		if len(names) > 0 {
			setNames(r.Query, "_fields", append(phpform.Names(r.Query, "_fields"), names...))
		}
	}}
}

// Embed includes linked items in the reply: those of the given relations, such as
// "author" and "wp:term", or all of them.
func Embed(relations ...string) Option {
	if len(relations) == 0 {
		return Param("_embed", "1")
	}
	return Param("_embed", strings.Join(relations, ","))
}

// Edit asks for the edit context, which adds raw content and private fields, and needs credentials.
func Edit() Option { return Param("context", string(ContextEdit)) }

// Param sets a query parameter, replacing one of the same name. Several values make a list; none removes it.
func Param(name string, values ...string) Option {
	values = slices.Clone(values)
	return Option{func(r *Request) { setParam(r.Query, name, values) }}
}

// Header sets a request header.
func Header(name, value string) Option {
	return Option{func(r *Request) { r.Header.Set(name, value) }}
}

// As makes the call with other credentials than the client's. As(nil) is [Anonymous].
func As(credentials Credentials) Option {
	return Option{func(r *Request) { r.Auth, r.Anonymous = credentials, credentials == nil }}
}

// Anonymous makes the call without credentials.
func Anonymous() Option { return As(nil) }

// RequireAuth fails the call before the network when there are no credentials to send.
func RequireAuth() Option { return Option{func(r *Request) { r.RequireAuth = true }} }

// Retry replaces the client's retry policy. The policy must not be changed afterwards.
func Retry(policy *retry.Policy) Option { return Option{func(r *Request) { r.RetryPolicy = policy }} }

// IdempotencyKey runs a write at most once for key, such as a job's id, however often and from wherever
// the same user repeats it. A repeat gets the first reply. Reads ignore the option.
//
// It works on typed writes, on a batch and its operations, and on a request with a Route:
// client.Raw(ctx, req, rest.IdempotencyKey(key)), or client.Do(ctx, req.With(rest.IdempotencyKey(key))).
// Upsert, GetOrCreate and Import, which are safe to repeat anyway, refuse it.
//
// It needs the companion plugin. Without that the write does not run, and the call's error matches [ErrNoCompanion].
// A key that another request has used gives [ErrConflict]. After [ErrOutcomeUnknown], repeat the call, unless the
// [*Error] has the Code "wpgo_outcome_unknown": then the plugin cannot give the outcome, and no repeat will change that.
func IdempotencyKey(key string) Option { return Value(reply.KeyKey{}, key) }

// NoCache asks WordPress itself: the call passes the client's cache and the host's, and shares no other caller's request.
func NoCache() Option { return Option{func(r *Request) { r.NoCache = true }} }

// CacheFor lets the client's cache, if it has one, answer with a reply up to ttl old.
// It also turns caching on for calls that skip the cache by default.
func CacheFor(ttl time.Duration) Option {
	return Option{func(r *Request) { r.NoCache, r.CacheTTL = ttl <= 0, ttl }}
}

// Capture stores the response in *into: the last one, when the call takes several requests.
func Capture(into **Response) Option { return Option{func(r *Request) { r.Capture = into }} }

// Parallel lets a call that takes several requests, such as All or GetMany, have n in flight.
// Results keep their order, and about n pages are held in memory.
func Parallel(n int) Option { return Option{func(r *Request) { r.Parallel = n }} }

// OnProgress reports bytes sent and received. The function must not call the client.
func OnProgress(report func(Progress)) Option {
	return Option{func(r *Request) { r.OnProgress = report }}
}

// Value attaches a value for a service or middleware to read with [Request.Value].
// As with contexts, key should be of a comparable, unexported type.
func Value(key, val any) Option {
	return Option{func(r *Request) { r.values = &value{key, val, r.values} }}
}

// setParam replaces a parameter in both its plain and its list spelling.
func setParam(query url.Values, name string, values []string) {
	plain := strings.TrimSuffix(name, "[]")
	delete(query, plain)
	delete(query, plain+"[]")
	if len(values) > 0 {
		query[name] = slices.Clone(values)
	}
}

func setNames(query url.Values, param string, names []string) {
	var unique []string
	for _, name := range names {
		if !slices.Contains(unique, name) {
			unique = append(unique, name)
		}
	}
	setParam(query, param, []string{strings.Join(unique, ",")})
}

// requireFields adds names to a request that limits its fields.
func requireFields(query url.Values, names ...string) {
	if asked := phpform.Names(query, "_fields"); len(asked) > 0 {
		setNames(query, "_fields", append(asked, names...))
	}
}

// linkEmbedded keeps _embed working under _fields, which drops embeds unless both of these are listed.
func linkEmbedded(query url.Values) {
	if query.Has("_embed") {
		requireFields(query, "_links", "_embedded")
	}
}

package wordpress

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/dedup"
	"github.com/wordpress/wordpress/internal/address"
	"github.com/wordpress/wordpress/internal/guard"
	"github.com/wordpress/wordpress/internal/page"
	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/wire"
	"github.com/wordpress/wordpress/rest"
)

// chain states the order of the stages, outermost first.
func (c *WordpressClient) chain(config *configuration) (pipeline.Handler, error) {
	s := &config.settings
	defaults := pipeline.Defaults{Header: s.header, UserAgent: []string{s.userAgent}, RetryPolicy: s.retry}
	var sharing, merging pipeline.Stage
	if s.dedup {
		sharing = dedup.Stage(&c.writes)
	}
	if s.merge {
		merging = dedup.MergeStage(&c.writes)
	}

	send, sendElsewhere := c.senders(config)
	direct := pipeline.Chain(send,
		address.Stage(config.site, address.Options{
			Defaults: defaults, InsecureHTTP: s.insecureHTTP, MethodOverride: s.methodOverride,
			Elsewhere: c.limiter.Stage(sendElsewhere), // other origins skip the breaker
		}),
		config.breaker.Stage,
		c.limiter.Stage,
	)
	attach, confirm := auth.Stages(rest.Site{URL: config.site.String(), Client: config.logins(defaults, direct)},
		cmp.Or(s.httpClient, new(http.Client)).Transport, s.cache != nil && s.cache.Partition != "")
	calls := pipeline.Chain(direct,
		config.prepare(defaults, s.credentials),
		config.companion.Stage,
		attach,
		c.fenceWrites(config),
		config.cache.Wrap,
		sharing,
		merging,
		confirm,
		page.Stage,
	)
	return config.withMiddleware(calls)
}

// senders returns the ends of the chain: for the site, and for the other origins that it names.
func (c *WordpressClient) senders(config *configuration) (site, elsewhere pipeline.Handler) {
	s := &config.settings
	opts := wire.Options{AttemptTimeout: s.attemptTimeout, MaxResponseBytes: s.maxResponseBytes, Rate: config.rate, Hooks: config.hooks, Pool: c.pool, Companion: config.companion}
	if s.publicSiteOnly {
		opts.Guard = guard.New(s.privateHosts, nil)
		site = wire.Send(s.httpClient, opts)
		return site, site
	}
	site = wire.Send(s.httpClient, opts)
	opts.Guard = guard.New(s.privateHosts, config.site.URL())
	return site, wire.Send(s.httpClient, opts)
}

// prepare completes each request, and its outcome too, so that middleware sees what a caller would.
func (c *configuration) prepare(defaults pipeline.Defaults, credentials rest.Credentials) pipeline.Stage {
	return func(next pipeline.Handler) pipeline.Handler {
		return func(ctx context.Context, call pipeline.Call) (got pipeline.Reply, err error) {
			if call.Request, err = defaults.Prepare(call.Request, credentials); err != nil {
				return got, err
			}
			authenticated := call.Request.Auth != nil || pipeline.HasCredentials(call.Request.Header)
			if got, err = next(ctx, call); err == nil {
				reply.NotesOf(got.Response).Authenticated = authenticated
			}
			return got, c.note(call, got.Response, err)
		}
	}
}

// withMiddleware gives the user's middleware a request and a response that are this call's alone.
func (c *configuration) withMiddleware(inner pipeline.Handler) (pipeline.Handler, error) {
	if len(c.settings.middleware) == 0 {
		return inner, nil
	}
	var next rest.Doer = rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		if req == nil {
			return nil, errNilRequest
		}
		got, err := inner(ctx, pipeline.Call{Request: req, Life: c.life, Tally: &pipeline.Tally{Whole: pipeline.TallyIn(ctx)}})
		if err == nil && req.IsWrite() && pipeline.Classify(got.Response, reply.Whole).Effect != reply.TurnedAway {
			pipeline.TallyIn(ctx).SetWritten()
		}
		return got.Response, err
	})
	for _, wrap := range slices.Backward(c.settings.middleware) {
		if next = wrap(next); next == nil {
			return nil, errors.New("WithMiddleware: a middleware returned a nil Doer")
		}
	}
	return func(ctx context.Context, call pipeline.Call) (pipeline.Reply, error) {
		req := call.Request.Clone()
		req.Method, _ = nameOf(req)
		resp, err := next.Do(pipeline.WithTally(ctx, call.Tally), req)
		if resp != nil {
			resp = new(*resp)
		}
		return pipeline.Reply{Response: resp}, err
	}, nil
}

// fenceWrites tells dedup of each write, before and after, and the cache of a configuration that has replaced this one.
func (c *WordpressClient) fenceWrites(config *configuration) pipeline.Stage {
	return func(next pipeline.Handler) pipeline.Handler {
		return func(ctx context.Context, call pipeline.Call) (pipeline.Reply, error) {
			if call.Request.IsWrite() {
				c.writes.Add(1)
				defer func() {
					c.writes.Add(1)
					if now := c.config.Load(); now.cache != nil && now.cache != config.cache && now.site.String() == config.site.String() {
						_ = now.cache.Invalidate(ctx) // reported through its OnError
					}
				}()
			}
			return next(ctx, call)
		}
	}
}

// logins makes the calls of credentials: each is a call of its own, which closing the client ends.
func (c *configuration) logins(defaults pipeline.Defaults, direct pipeline.Handler) rest.Doer {
	handle := c.prepare(defaults, nil)(direct)
	return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		ctx, cancel := pipeline.WithinLife(ctx, c.life)
		defer cancel()
		// A login whose reply is lost must not make the write that needed it look uncertain.
		login := *req
		login.Auth, login.ReadOnly = nil, true
		return c.run(ctx, pipeline.Call{Request: &login, Secret: true}, handle)
	})
}

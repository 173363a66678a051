package wordpress

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/wordpress/wordpress/internal/address"
	"github.com/wordpress/wordpress/internal/authstage"
	"github.com/wordpress/wordpress/internal/call"
	"github.com/wordpress/wordpress/internal/prepare"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/internal/wire"
	"github.com/wordpress/wordpress/rest"
)

// chain states the order of the stages, from the wire outwards.
func (c *WordpressClient) chain(config *configuration) (rest.Doer, error) {
	s := &config.settings
	userAgent := []string{s.userAgent}
	httpClient := s.httpClient
	if httpClient == nil {
		httpClient = &http.Client{Transport: c.pool}
	}

	var next rest.Doer = &wire.Sender{
		Client: wire.Contained(httpClient), AttemptTimeout: s.attemptTimeout, MaxResponseBytes: s.maxResponseBytes,
		Rate: config.rate, Hooks: config.hooks,
	}
	next = c.limiter.Wrap(next)
	elsewhere := next
	if config.breaker != nil {
		next = config.breaker.Wrap(next)
	}
	next = &address.Stage{
		Site: config.site, DefaultHeader: s.header, UserAgent: userAgent,
		InsecureHTTP: s.insecureHTTP, MethodOverride: s.methodOverride, Next: next, Elsewhere: elsewhere,
	}
	logins := config.logins(config.prepared(prepare.Defaults{Header: s.header, UserAgent: userAgent, RetryPolicy: s.retry}, next))
	if s.dedup {
		next = c.flights.Wrap(next)
	}
	if config.cache != nil {
		next = config.cache.Wrap(next)
	}
	next = c.outdating(config, next)
	next = authstage.Wrap(rest.Site{URL: config.site.String(), Client: logins}, next)
	next = config.prepared(prepare.Defaults{Header: s.header, UserAgent: userAgent, RetryPolicy: s.retry, Credentials: s.credentials}, next)
	if len(s.middleware) > 0 {
		var err error
		if next, err = config.withMiddleware(next); err != nil {
			return nil, err
		}
	}
	return c.admitting(config, next), nil
}

func (c *WordpressClient) admitting(config *configuration, next rest.Doer) rest.Doer {
	return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		switch {
		case c.life.Err() != nil:
			return nil, rest.ErrClosed
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case !sitepin.Allows(ctx, c, config.identity):
			return nil, rest.ErrSiteChanged
		}
		return next.Do(ctx, req)
	})
}

// withMiddleware gives the user's middleware a request and a response that are this call's alone.
func (c *configuration) withMiddleware(inner rest.Doer) (rest.Doer, error) {
	var next rest.Doer = rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		if req == nil {
			return nil, errNilRequest
		}
		return inner.Do(call.Pass(ctx, c.life), req)
	})
	for _, wrap := range slices.Backward(c.settings.middleware) {
		if next = wrap(next); next == nil {
			return nil, errors.New("WithMiddleware: a middleware returned a nil Doer")
		}
	}
	return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		req = req.Clone()
		req.Method, _ = nameOf(req)
		resp, err := next.Do(ctx, req)
		if resp != nil {
			resp = new(*resp)
		}
		return resp, err
	}), nil
}

// prepared completes each request, and tells its response what call it answers.
func (c *configuration) prepared(defaults prepare.Defaults, next rest.Doer) rest.Doer {
	return rest.DoerFunc(func(ctx context.Context, given *rest.Request) (*rest.Response, error) {
		req, err := defaults.Request(given)
		if err != nil {
			return nil, err
		}
		state := call.From(ctx)
		state.Prepared = req
		authenticated := req.Auth != nil || prepare.HasCredentials(req.Header)
		resp, err := next.Do(ctx, req)
		if err != nil {
			return nil, markUncertain(state, err)
		}
		c.describe(resp, req)
		resp.Attempts, resp.Call.Uncertain, resp.Call.Authenticated = state.Tries(), state.Uncertain(), authenticated
		return resp, nil
	})
}

// outdating tells later configurations of a write that began under this one.
func (c *WordpressClient) outdating(config *configuration, next rest.Doer) rest.Doer {
	return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		if req.IsWrite() {
			defer func() {
				c.flights.Separate()
				if now := c.config.Load(); now.cache != nil && now.cache != config.cache && now.site.String() == config.site.String() {
					_ = now.cache.Invalidate(ctx) // reported through its OnError
				}
			}()
		}
		return next.Do(ctx, req)
	})
}

// logins makes the calls of credentials: each is a call of its own, which closing the client ends.
func (c *configuration) logins(next rest.Doer) rest.Doer {
	secret := rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		call.From(ctx).Secret = true
		return next.Do(ctx, req)
	})
	return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		ctx, cancel := call.WithinLife(ctx, c.life)
		defer cancel()
		// A login whose reply is lost must not make the write that needed it look uncertain.
		login := *req
		login.Auth, login.ReadOnly = nil, true
		return c.run(ctx, &login, secret)
	})
}

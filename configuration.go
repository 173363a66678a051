package wordpress

import (
	"context"
	"errors"
	"log/slog"

	"golang.org/x/time/rate"

	"github.com/wordpress/wordpress/concurrency"
	"github.com/wordpress/wordpress/internal/address"
	"github.com/wordpress/wordpress/internal/cachestage"
	"github.com/wordpress/wordpress/middleware"
	"github.com/wordpress/wordpress/rest"
)

// configuration is one immutable set of settings and the stages made from it. A call keeps one to its end.
type configuration struct {
	settings settings
	life     context.Context
	calls    rest.Doer

	site *address.Site
	// identity differs between two configurations exactly when their calls go to different places.
	identity string
	cache    *cachestage.Cache
	rate     *rate.Limiter
	breaker  *concurrency.Breaker
	hooks    middleware.Hooks
	observed bool
}

// configure makes the configuration that b describes, carrying over what still holds from previous, which may be nil.
func (c *WordpressClient) configure(b *Bootstrapper, previous *configuration) (*configuration, error) {
	config := &configuration{life: c.life}
	var err error
	if config.settings, config.site, err = b.resolve(); err != nil {
		return nil, err
	}
	s := &config.settings
	config.identity = config.site.String()
	if root := config.site.Pinned(); root != nil {
		config.identity += " " + root.String()
	}
	hooks := s.hooks
	if s.logger != nil {
		hooks = append([]middleware.Hooks{middleware.Log(s.logger)}, hooks...)
	}
	config.hooks, config.observed = middleware.JoinHooks(hooks...), len(hooks) > 0

	if err := config.makeState(); err != nil {
		return nil, err
	}
	if previous != nil {
		config.inherit(previous, b.transportChanged)
	}
	if config.calls, err = c.chain(config); err != nil {
		return nil, mistakes{err}.err()
	}
	return config, nil
}

func (c *configuration) makeState() error {
	var (
		s                    = &c.settings
		cacheErr, breakerErr error
	)
	if s.cache != nil {
		opts := *s.cache
		opts.Partition += " " + c.identity
		opts.OnError = loggingTo(s.logger, opts.OnError)
		c.cache, cacheErr = cachestage.New(c.site.String(), opts)
	}
	if s.rate != nil {
		c.rate = rate.NewLimiter(rate.Limit(s.rate.perSecond), s.rate.burst)
	}
	if s.breaker != nil {
		c.breaker, breakerErr = concurrency.NewBreaker(*s.breaker)
	}
	return errors.Join(cacheErr, breakerErr)
}

func loggingTo(logger *slog.Logger, report func(error)) func(error) {
	if logger == nil {
		return report
	}
	return func(err error) {
		logger.Warn("wordpress cache", slog.String("error", err.Error()))
		if report != nil {
			report(err)
		}
	}
}

func (c *configuration) inherit(previous *configuration, transportChanged bool) {
	s, before := &c.settings, &previous.settings
	if c.cache != nil {
		// Another transport may add other credentials, which the keys do not show.
		if transportChanged {
			c.cache.Inherit(nil)
		} else {
			c.cache.Inherit(previous.cache)
		}
	}
	if c.identity != previous.identity {
		return
	}
	c.site = previous.site
	if c.rate != nil && previous.rate != nil && *s.rate == *before.rate {
		c.rate = previous.rate
	}
	if c.breaker != nil && previous.breaker != nil && *s.breaker == *before.breaker {
		c.breaker = previous.breaker
	}
}

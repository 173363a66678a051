package wordpress

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/concurrency"
	"github.com/wordpress/wordpress/graphql"
	"github.com/wordpress/wordpress/internal/address"
	"github.com/wordpress/wordpress/internal/guard"
	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/middleware"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

const siteSetting = "the site URL"

// settings is what the user asked for. A nil pointer means that the feature is off.
type settings struct {
	site        string
	apiRoot     *string
	credentials rest.Credentials
	header      http.Header
	userAgent   string

	retry   *retry.Policy
	cache   *cache.Options
	dedup   bool
	merge   bool
	limit   *int
	rate    *rateLimit
	breaker *concurrency.BreakerOptions

	timeout, attemptTimeout time.Duration
	maxResponseBytes        int64
	httpClient              *http.Client

	privateHosts   []guard.Host
	publicSiteOnly bool

	middleware []middleware.Middleware
	hooks      []middleware.Hooks
	logger     *slog.Logger

	strict, insecureHTTP, methodOverride bool

	graphQL graphql.Options
}

type rateLimit struct {
	perSecond float64
	burst     int
}

// clone shares nothing that the user or a Bootstrapper can still change.
func (s settings) clone() settings {
	s.header, s.retry = s.header.Clone(), s.retry.Clone()
	s.middleware, s.hooks = slices.Clone(s.middleware), slices.Clone(s.hooks)
	if s.httpClient != nil {
		s.httpClient = new(*s.httpClient)
	}
	if s.cache != nil {
		s.cache = new(*s.cache)
		s.cache.RouteTTL = maps.Clone(s.cache.RouteTTL)
	}
	return s
}

// mistakes collects what is wrong, under the name of the setting.
type mistakes []error

func (m *mistakes) add(setting string, err error) {
	if err != nil {
		*m = append(*m, fmt.Errorf("%s: %w", setting, err))
	}
}

func (m *mistakes) unless(ok bool, setting, format string, args ...any) {
	if !ok {
		m.add(setting, fmt.Errorf(format, args...))
	}
}

func (m mistakes) err() error {
	if len(m) == 0 {
		return nil
	}
	return fmt.Errorf("wordpress: invalid settings: %w", errors.Join(m...))
}

// resolve returns a checked copy of the settings, without those that belong to a site that has been left.
func (b *Bootstrapper) resolve() (settings, *address.Site, error) {
	s := b.settings.clone()
	var found mistakes
	if typed, err := address.ParseSite(s.site); err == nil && b.base != nil && typed.String() != b.base.String() {
		if !b.apiRootSet {
			s.apiRoot = nil
		}
		if !b.graphQLSet {
			s.graphQL.Endpoint = ""
		}
	}
	var site *address.Site
	if b.refused[siteSetting] == nil {
		site = s.locate(&found)
	}
	if site != nil && b.base != nil && !b.base.HasOriginsOf(site) {
		if !b.credentialsSet {
			s.credentials = nil
		}
		maps.DeleteFunc(s.header, func(name string, _ []string) bool { return !slices.Contains(b.headersSet, name) })
	}
	for _, setting := range slices.Sorted(maps.Keys(b.refused)) {
		found.add(setting, b.refused[setting])
	}
	s.check(site, &found)
	return s, site, found.err()
}

// locate returns nil if an address is wrong.
func (s *settings) locate(found *mistakes) *address.Site {
	siteURL, siteErr := address.ParseSite(s.site)
	found.add(siteSetting, siteErr)
	var (
		root    *address.Root
		rootErr error
	)
	if s.apiRoot != nil {
		root, rootErr = address.ParseRoot(*s.apiRoot)
		found.add("WithAPIRoot", rootErr)
	} else if siteErr == nil && strings.Contains(siteURL.Path, "/wp/v2/sites/") {
		root, rootErr = address.ParseRoot(s.site) // WordPress.com's root, given as the address
	}
	if siteErr != nil || rootErr != nil {
		return nil
	}
	return address.NewSite(siteURL, root)
}

// check adds the mistakes that locate does not. site may be nil.
func (s *settings) check(site *address.Site, found *mistakes) {
	if validator, ok := s.credentials.(interface{ Validate() error }); ok {
		found.add("WithAuth", validator.Validate())
	}
	if site != nil && !s.insecureHTTP && (s.credentials != nil || pipeline.HasCredentials(s.header)) {
		found.add(siteSetting, address.CheckTransport(site.Root().URL()))
	}
	for _, name := range slices.Sorted(maps.Keys(s.header)) {
		found.add("WithHeader", pipeline.CheckHeader(name, s.header[name]...))
	}
	found.add("WithUserAgent", pipeline.CheckHeader("User-Agent", s.userAgent))
	found.add("WithRetryPolicy", s.retry.Validate())
	if s.cache != nil {
		found.add("WithCache", s.cache.Validate())
	}
	if s.limit != nil {
		found.unless(*s.limit >= 1, "WithMaxConcurrentRequests", "the concurrency limit must be at least 1, not %d", *s.limit)
	}
	if r := s.rate; r != nil {
		found.unless(r.perSecond > 0 && !math.IsInf(r.perSecond, 1), "WithRateLimit", "the rate must be a number above 0, not %v", r.perSecond)
		found.unless(r.burst >= 1, "WithRateLimit", "the burst must be at least 1, not %d", r.burst)
	}
	if s.breaker != nil {
		found.add("WithCircuitBreaker", s.breaker.Validate())
	}
	found.unless(s.timeout >= 0, "WithTimeout", "the timeout is negative: %v", s.timeout)
	found.unless(s.attemptTimeout >= 0, "WithAttemptTimeout", "the timeout is negative: %v", s.attemptTimeout)
	found.unless(s.maxResponseBytes >= 1, "WithMaxResponseBytes", "the size must be at least 1, not %d", s.maxResponseBytes)
	found.unless(!slices.ContainsFunc(s.middleware, func(m middleware.Middleware) bool { return m == nil }), "WithMiddleware", "a middleware is nil")
	found.add("WithGraphQLOptions", s.graphQL.Validate())
}

// configuration is one immutable set of settings and the stages made from it. A call keeps one to its end.
type configuration struct {
	settings settings
	life     context.Context
	calls    pipeline.Handler

	site *address.Site
	// identity differs between two configurations exactly when their calls go to different places.
	identity string
	// user counts the changes of credentials.
	user      int
	cache     *cache.Stage
	rate      *rate.Limiter
	breaker   *concurrency.Breaker
	companion *pipeline.Companion
	hooks     middleware.Hooks
	observed  bool
}

// configure makes the configuration that b describes, carrying over what still holds from previous, which may be nil.
func (c *WordpressClient) configure(b *Bootstrapper, previous *configuration) (config *configuration, err error) {
	config = &configuration{life: c.life, companion: new(pipeline.Companion)}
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

	if s.cache != nil {
		opts := *s.cache
		opts.Partition += " " + config.identity
		opts.OnError = loggingTo(s.logger, opts.OnError)
		config.cache = cache.NewStage(config.site.String(), opts)
	}
	if s.rate != nil {
		config.rate = rate.NewLimiter(rate.Limit(s.rate.perSecond), s.rate.burst)
	}
	if s.breaker != nil {
		config.breaker, _ = concurrency.NewBreaker(*s.breaker) // resolve has checked the options
	}
	if previous != nil {
		config.inherit(previous, b.transportChanged)
		if config.user = previous.user; !sameCredentials(s, &previous.settings, b.credentialsSet) {
			config.user++
		}
	}
	if config.calls, err = c.chain(config); err != nil {
		return nil, mistakes{err}.err()
	}
	return config, nil
}

// sameCredentials needs to be told whether WithAuth was called, since not all credentials can be compared.
func sameCredentials(now, before *settings, given bool) bool {
	same := !given && (now.credentials == nil) == (before.credentials == nil) || pipeline.Identical(now.credentials, before.credentials)
	if comparer, ok := now.credentials.(interface{ Equal(rest.Credentials) bool }); ok && !same {
		same = comparer.Equal(before.credentials)
	}
	return same && pipeline.SameCredentials(now.header, before.header)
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
	if c.cache != nil && transportChanged {
		c.cache.Inherit(nil) // another transport may add other credentials, which the keys do not show
	} else if c.cache != nil {
		c.cache.Inherit(previous.cache)
	}
	if c.identity != previous.identity {
		return
	}
	c.site, c.companion = previous.site, previous.companion
	if c.rate != nil && previous.rate != nil && *s.rate == *before.rate {
		c.rate = previous.rate
	}
	if c.breaker != nil && previous.breaker != nil && *s.breaker == *before.breaker {
		c.breaker = previous.breaker
	}
}

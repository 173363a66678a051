package wordpress

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/concurrency"
	"github.com/wordpress/wordpress/graphql"
	"github.com/wordpress/wordpress/internal/address"
	"github.com/wordpress/wordpress/internal/prepare"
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
	limit   *int
	rate    *rateLimit
	breaker *concurrency.BreakerOptions

	timeout, attemptTimeout time.Duration
	maxResponseBytes        int64
	httpClient              *http.Client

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
	if site != nil && !s.insecureHTTP && (s.credentials != nil || prepare.HasCredentials(s.header)) {
		found.add(siteSetting, address.CheckTransport(site.Root().URL()))
	}
	for _, name := range slices.Sorted(maps.Keys(s.header)) {
		found.add("WithHeader", prepare.CheckHeader(name, s.header[name]...))
	}
	found.add("WithUserAgent", prepare.CheckHeader("User-Agent", s.userAgent))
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

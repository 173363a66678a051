package wordpress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"reflect"
	"strings"
	"time"

	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/concurrency"
	"github.com/wordpress/wordpress/graphql"
	"github.com/wordpress/wordpress/internal/address"
	"github.com/wordpress/wordpress/internal/guard"
	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/wire"
	"github.com/wordpress/wordpress/middleware"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

// Bootstrapper collects a client's settings. Its methods change it and return it, so it is not safe for
// concurrent use. Each replaces the earlier value, except that middleware and hooks are appended.
// Mistakes are reported by [Bootstrapper.Build], all at once.
type Bootstrapper struct {
	settings settings
	// refused holds the arguments that could not be stored, by setting, until that is set again.
	refused map[string]error

	// base is the site of the client whose settings these began as, or nil. The
	// fields below it tell what has been set since, and so is meant for the new site.
	base                                   *address.Site
	credentialsSet, apiRootSet, graphQLSet bool
	headersSet                             []string
	transportChanged                       bool

	pool *wire.Pool // of the client that this one is derived from, or nil
}

// Bootstrap begins the settings of a client for the site at siteURL, which may be written as people type
// it: "example.com", "https://example.com/blog/" and "example.com/wp-admin" all work. Without a scheme it is https.
func Bootstrap(siteURL string) *Bootstrapper {
	return &Bootstrapper{settings: settings{
		site: siteURL, userAgent: defaultUserAgent, attemptTimeout: 30 * time.Second, maxResponseBytes: 64 << 20,
	}}
}

const defaultUserAgent = "wordpress-go (+https://github.com/wordpress/wordpress)"

// BootstrapFromEnv is [Bootstrap] for the site in WP_URL, with the application password in WP_APP_PASSWORD
// for the user in WP_USER. Without those two the client is anonymous.
func BootstrapFromEnv() *Bootstrapper {
	b := Bootstrap(os.Getenv("WP_URL"))
	user, password := strings.TrimSpace(os.Getenv("WP_USER")), strings.TrimSpace(os.Getenv("WP_APP_PASSWORD"))
	b.refuse(siteSetting, strings.TrimSpace(b.settings.site) == "", "WP_URL is not set")
	if user != "" && password != "" {
		return b.WithAuth(auth.AppPassword(user, password))
	}
	b.refuse("WithAuth", user != "" || password != "", "set both WP_USER and WP_APP_PASSWORD, or neither")
	return b
}

// Build checks the settings and returns a client with its own copy of them. It does not use the network.
func (b *Bootstrapper) Build() (*WordpressClient, error) {
	c := new(WordpressClient)
	c.pool, c.limiter = b.pool, concurrency.NewLimiter(0)
	if c.pool == nil {
		c.pool, c.ownsPool = wire.NewPool(), true
	}
	c.life, c.close = context.WithCancel(context.Background())
	config, err := c.configure(b, nil)
	if err != nil {
		c.close()
		return nil, err
	}
	c.pool.Hold()
	c.install(config)
	c.bindServices()
	return c, nil
}

// String names the site and nothing else, since the settings hold secrets.
func (b Bootstrapper) String() string { return "wordpress.Bootstrapper for " + shown(b.settings.site) }

// GoString is String.
func (b Bootstrapper) GoString() string { return b.String() }

// LogValue is String.
func (b Bootstrapper) LogValue() slog.Value { return slog.StringValue(b.String()) }

func shown(typedSite string) string {
	if site, err := address.ParseSite(typedSite); err == nil {
		return site.String()
	}
	return "an invalid address"
}

// WithSite replaces the site's address. In [WordpressClient.Reconfigure] a new address drops the API root,
// and another origin also drops the credentials and default headers, unless the same call sets them.
func (b *Bootstrapper) WithSite(siteURL string) *Bootstrapper {
	b.settings.site = siteURL
	delete(b.refused, siteSetting)
	return b
}

// WithAPIRoot pins the address of the REST API, such as "https://example.com/api/" or
// "https://example.com/?rest_route=/", so that it is never searched for. Credentials go there, whatever its origin.
func (b *Bootstrapper) WithAPIRoot(rootURL string) *Bootstrapper {
	b.settings.apiRoot, b.apiRootSet = &rootURL, true
	return b
}

// WithoutAPIRoot lets the client find the API root, which is the default.
func (b *Bootstrapper) WithoutAPIRoot() *Bootstrapper {
	b.settings.apiRoot = nil
	return b
}

// WithAuth sets the credentials of every call that does not bring its own. Package auth makes them.
func (b *Bootstrapper) WithAuth(credentials rest.Credentials) *Bootstrapper {
	b.refuse("WithAuth", isNil(credentials), "the credentials are nil; use WithoutAuth for an anonymous client")
	if b.settings.credentials, b.credentialsSet = credentials, true; isNil(credentials) {
		b.settings.credentials = nil
	}
	return b
}

// WithoutAuth makes calls anonymous, which is the default.
func (b *Bootstrapper) WithoutAuth() *Bootstrapper {
	b.settings.credentials = nil
	delete(b.refused, "WithAuth")
	return b
}

// WithInsecureHTTP allows credentials over plain http to hosts other than loopback, where anyone on the way can read them.
func (b *Bootstrapper) WithInsecureHTTP() *Bootstrapper {
	b.settings.insecureHTTP = true
	return b
}

// WithoutInsecureHTTP restores the default.
func (b *Bootstrapper) WithoutInsecureHTTP() *Bootstrapper {
	b.settings.insecureHTTP = false
	return b
}

// WithAllowedPrivateHosts lets the client connect to these hosts although they are on a loopback, private or
// link-local address. Otherwise a download, redirect or API root that leads to one, other than the site's own,
// fails with [rest.ErrPrivateAddress]. A host is a name or an IP address, with or without a port, or a range
// such as "10.1.0.0/16". "*" allows all. They get no credentials.
func (b *Bootstrapper) WithAllowedPrivateHosts(hosts ...string) *Bootstrapper {
	b.settings.privateHosts = make([]guard.Host, len(hosts))
	var wrong error
	for i, typed := range hosts {
		var err error
		if b.settings.privateHosts[i], err = guard.ParseHost(typed); err != nil {
			wrong = errors.Join(wrong, fmt.Errorf("host %d: %w", i+1, err))
		}
	}
	b.refuse("WithAllowedPrivateHosts", wrong != nil, fmt.Sprint(wrong))
	return b
}

// WithoutAllowedPrivateHosts restores the default.
func (b *Bootstrapper) WithoutAllowedPrivateHosts() *Bootstrapper { return b.WithAllowedPrivateHosts() }

// WithPublicSiteOnly refuses a private address for the site itself too, with [rest.ErrPrivateAddress].
// Use it when your customers type the site's address. Derived clients inherit it.
func (b *Bootstrapper) WithPublicSiteOnly() *Bootstrapper {
	b.settings.publicSiteOnly = true
	return b
}

// WithoutPublicSiteOnly lets the site be at any address, which is the default.
func (b *Bootstrapper) WithoutPublicSiteOnly() *Bootstrapper {
	b.settings.publicSiteOnly = false
	return b
}

// WithHeader adds a header to every request to the site's origin, logins included. It never goes elsewhere.
func (b *Bootstrapper) WithHeader(name, value string) *Bootstrapper {
	if b.settings.header == nil {
		b.settings.header = http.Header{}
	}
	b.settings.header.Set(name, value)
	b.headersSet = append(b.headersSet, http.CanonicalHeaderKey(name))
	return b
}

// WithoutHeader removes a default header.
func (b *Bootstrapper) WithoutHeader(name string) *Bootstrapper {
	b.settings.header.Del(name)
	return b
}

// WithUserAgent replaces the User-Agent header. "" restores the default, which names this library.
func (b *Bootstrapper) WithUserAgent(userAgent string) *Bootstrapper {
	b.settings.userAgent = cmp.Or(userAgent, defaultUserAgent)
	return b
}

// WithRetryPolicy retries failed requests under a copy of policy. A request's own policy overrides it.
func (b *Bootstrapper) WithRetryPolicy(policy *retry.Policy) *Bootstrapper {
	b.settings.retry = policy
	return b
}

// WithoutRetryPolicy makes one try of each request, which is the default.
func (b *Bootstrapper) WithoutRetryPolicy() *Bootstrapper { return b.WithRetryPolicy(nil) }

// WithCache answers GETs from earlier replies.
func (b *Bootstrapper) WithCache(opts cache.Options) *Bootstrapper {
	b.refuse("WithCache", opts.Store != nil && isNil(opts.Store), "the Store is a nil pointer")
	b.settings.cache = &opts
	return b
}

// WithoutCache asks the site every time, which is the default.
func (b *Bootstrapper) WithoutCache() *Bootstrapper {
	b.settings.cache = nil
	delete(b.refused, "WithCache")
	return b
}

// WithRequestDeduplication lets identical GETs that are in flight together share one request.
func (b *Bootstrapper) WithRequestDeduplication() *Bootstrapper {
	b.settings.dedup = true
	return b
}

// WithoutRequestDeduplication restores the default.
func (b *Bootstrapper) WithoutRequestDeduplication() *Bootstrapper {
	b.settings.dedup = false
	return b
}

// WithGetMerging reads in one request the posts, pages, media, categories, tags, users or comments that
// calls of Get ask for within 3 ms of each other, up to 100 of a kind. Each call gets what it would have got alone.
func (b *Bootstrapper) WithGetMerging() *Bootstrapper {
	b.settings.merge = true
	return b
}

// WithoutGetMerging restores the default.
func (b *Bootstrapper) WithoutGetMerging() *Bootstrapper {
	b.settings.merge = false
	return b
}

// WithMaxConcurrentRequests admits at most n requests at a time, of every kind, in order of arrival.
// A request keeps its slot while it waits to retry.
func (b *Bootstrapper) WithMaxConcurrentRequests(n int) *Bootstrapper {
	b.settings.limit = &n
	return b
}

// WithoutMaxConcurrentRequests admits any number, which is the default.
func (b *Bootstrapper) WithoutMaxConcurrentRequests() *Bootstrapper {
	b.settings.limit = nil
	return b
}

// WithRateLimit starts at most perSecond tries a second on average, and at most burst at once.
// Retries, redirects and logins count.
func (b *Bootstrapper) WithRateLimit(perSecond float64, burst int) *Bootstrapper {
	b.settings.rate = &rateLimit{perSecond, burst}
	return b
}

// WithoutRateLimit restores the default.
func (b *Bootstrapper) WithoutRateLimit() *Bootstrapper {
	b.settings.rate = nil
	return b
}

// WithCircuitBreaker fails calls at once, with [rest.ErrCircuitOpen], while the site is down.
func (b *Bootstrapper) WithCircuitBreaker(opts concurrency.BreakerOptions) *Bootstrapper {
	b.settings.breaker = &opts
	return b
}

// WithoutCircuitBreaker restores the default.
func (b *Bootstrapper) WithoutCircuitBreaker() *Bootstrapper {
	b.settings.breaker = nil
	return b
}

// WithTimeout bounds each whole call: its queue, tries and waits. 0, the default, leaves that to the context.
func (b *Bootstrapper) WithTimeout(timeout time.Duration) *Bootstrapper {
	b.settings.timeout = timeout
	return b
}

// WithAttemptTimeout bounds how long one try may wait for the site. An upload or a streamed download goes on while
// it moves, and any other reply while it arrives at 8 KiB a second. The default is 30 s, and 0 means no bound.
func (b *Bootstrapper) WithAttemptTimeout(timeout time.Duration) *Bootstrapper {
	b.settings.attemptTimeout = timeout
	return b
}

// WithMaxResponseBytes bounds a reply after decompression. The default is 64 MiB. Streamed downloads have no bound.
func (b *Bootstrapper) WithMaxResponseBytes(n int64) *Bootstrapper {
	b.settings.maxResponseBytes = n
	return b
}

// WithHTTPClient sends through a copy of client. Its Jar and CheckRedirect are not used: cookies belong to
// credentials, and redirects have rules of their own. Its Timeout also ends uploads and downloads.
// Credentials that its Transport adds escape those rules and go to any origin: give them to WithAuth instead.
func (b *Bootstrapper) WithHTTPClient(client *http.Client) *Bootstrapper {
	b.refuse("WithHTTPClient", client == nil, "the HTTP client is nil")
	b.transportChanged = b.transportChanged || !sameTransport(b.settings.httpClient, client)
	b.settings.httpClient = client
	return b
}

// WithoutHTTPClient uses the client's own connection pool, which is the default.
func (b *Bootstrapper) WithoutHTTPClient() *Bootstrapper {
	delete(b.WithHTTPClient(nil).refused, "WithHTTPClient")
	return b
}

// WithMiddleware appends middleware. The first is the outermost. Each is called anew on every reconfiguration.
func (b *Bootstrapper) WithMiddleware(more ...middleware.Middleware) *Bootstrapper {
	b.settings.middleware = append(b.settings.middleware, more...)
	return b
}

// WithoutMiddleware removes all middleware.
func (b *Bootstrapper) WithoutMiddleware() *Bootstrapper {
	b.settings.middleware = nil
	return b
}

// WithHooks appends observers of calls, tries and warnings.
func (b *Bootstrapper) WithHooks(more ...middleware.Hooks) *Bootstrapper {
	b.settings.hooks = append(b.settings.hooks, more...)
	return b
}

// WithoutHooks removes all hooks. The logger stays.
func (b *Bootstrapper) WithoutHooks() *Bootstrapper {
	b.settings.hooks = nil
	return b
}

// WithLogger logs calls, retries, faults in replies and failures of the cache; see [middleware.Log].
func (b *Bootstrapper) WithLogger(logger *slog.Logger) *Bootstrapper {
	b.settings.logger = logger
	return b
}

// WithoutLogger logs nothing, which is the default.
func (b *Bootstrapper) WithoutLogger() *Bootstrapper { return b.WithLogger(nil) }

// WithStrictDecoding makes a field that cannot be read an error instead of a warning.
func (b *Bootstrapper) WithStrictDecoding() *Bootstrapper {
	b.settings.strict = true
	return b
}

// WithoutStrictDecoding restores the default.
func (b *Bootstrapper) WithoutStrictDecoding() *Bootstrapper {
	b.settings.strict = false
	return b
}

// WithMethodOverride always sends PUT, PATCH and DELETE as a POST with _method.
// By default the client does so once a web server has refused one of them.
func (b *Bootstrapper) WithMethodOverride() *Bootstrapper {
	b.settings.methodOverride = true
	return b
}

// WithoutMethodOverride restores the default.
func (b *Bootstrapper) WithoutMethodOverride() *Bootstrapper {
	b.settings.methodOverride = false
	return b
}

// WithGraphQLOptions sets the GraphQL endpoint, how queries travel by default, and the batch size.
// The endpoint belongs to the site: a client that moves to another drops it, unless it is set again.
func (b *Bootstrapper) WithGraphQLOptions(opts graphql.Options) *Bootstrapper {
	b.settings.graphQL, b.graphQLSet = opts, true
	return b
}

// WithoutGraphQLOptions restores the default: the endpoint is looked for, and queries go by POST.
func (b *Bootstrapper) WithoutGraphQLOptions() *Bootstrapper {
	return b.WithGraphQLOptions(graphql.Options{})
}

func (b *Bootstrapper) refuse(setting string, wrong bool, reason string) {
	delete(b.refused, setting)
	if wrong {
		if b.refused == nil {
			b.refused = map[string]error{}
		}
		b.refused[setting] = errors.New(reason)
	}
}

// isNil also sees a nil pointer or function inside an interface.
func isNil(v any) bool {
	value := reflect.ValueOf(v)
	return v == nil || (value.Kind() == reflect.Pointer || value.Kind() == reflect.Func) && value.IsNil()
}

func sameTransport(a, b *http.Client) bool {
	return a == b || a != nil && b != nil && pipeline.Identical(a.Transport, b.Transport)
}

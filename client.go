package wordpress

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wordpress/wordpress/concurrency"
	"github.com/wordpress/wordpress/dedup"
	"github.com/wordpress/wordpress/internal/prepare"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/site"
	"github.com/wordpress/wordpress/users"
)

type clientState struct {
	config        atomic.Pointer[configuration]
	reconfiguring sync.Mutex

	// These span configurations.
	pool     *http.Transport
	ownsPool bool
	limiter  *concurrency.Limiter
	flights  dedup.Group
	life     context.Context
	close    context.CancelFunc
}

// newPool is net/http's default transport with room for every caller's connection. The default keeps two.
func newPool() *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		ForceAttemptHTTP2:   true,
		TLSHandshakeTimeout: 10 * time.Second,
		IdleConnTimeout:     90 * time.Second,
		MaxIdleConns:        1024,
		MaxIdleConnsPerHost: 256,
	}
}

// Reconfigure changes any settings, all at once or not at all. change gets the current ones, and must not
// call Reconfigure. Calls in flight finish on the settings they began with, except that a new concurrency
// limit applies at once. Services follow the change, and the connection pool and an unchanged cache survive.
func (c *WordpressClient) Reconfigure(change func(*Bootstrapper)) error {
	c.reconfiguring.Lock()
	defer c.reconfiguring.Unlock()
	if c.life.Err() != nil {
		return fmt.Errorf("wordpress: %w", rest.ErrClosed)
	}
	if change == nil {
		return errors.New("wordpress: Reconfigure got a nil function")
	}
	previous := c.config.Load()
	b := previous.bootstrapper()
	change(b)
	config, err := c.configure(b, previous)
	if err != nil {
		return err
	}
	c.install(config)
	return nil
}

func (c *WordpressClient) install(config *configuration) {
	limit := 0
	if config.settings.limit != nil {
		limit = *config.settings.limit
	}
	c.limiter.SetLimit(limit)
	c.config.Store(config)
}

func (c *configuration) bootstrapper() *Bootstrapper {
	return &Bootstrapper{settings: c.settings.clone(), base: c.site}
}

// Derive begins a client for another site, or another member of a network, with this client's settings and
// connection pool. It has no credentials until given some, default headers only on the same origin,
// and its own limits, circuit breaker and cache entries.
func (c *WordpressClient) Derive(siteURL string) *Bootstrapper {
	b := c.config.Load().bootstrapper().WithSite(siteURL).WithoutAuth()
	prepare.DropCredentials(b.settings.header)
	b.pool = c.pool
	return b
}

// Close refuses further calls with [rest.ErrClosed], ends logins and cache renewals, and closes the idle
// connections of a pool that the client made. Calls in flight finish. It always returns nil.
func (c *WordpressClient) Close() error {
	c.close()
	if c.ownsPool {
		c.pool.CloseIdleConnections()
	}
	return nil
}

// SiteURL returns the site's address, without a trailing slash.
func (c *WordpressClient) SiteURL() string { return c.config.Load().site.String() }

// APIRoot returns the address of the REST API in use. It is a guess until a call has succeeded.
func (c *WordpressClient) APIRoot() string { return c.config.Load().site.Root().String() }

// Invalidate tells the client of a change made elsewhere, such as one that a webhook reports. Later reads get
// neither earlier cache entries nor earlier requests' replies. Routes narrow it when the cache is PerResource.
func (c *WordpressClient) Invalidate(ctx context.Context, routes ...string) error {
	c.flights.Separate()
	if cache := c.config.Load().cache; cache != nil {
		return cache.Invalidate(ctx, routes...)
	}
	return nil
}

// Discover returns the site's API index, finding the API root if it is not at the usual place.
func (c *WordpressClient) Discover(ctx context.Context, opts ...rest.Option) (*site.Index, error) {
	return site.NewIndexes(c).Get(ctx, opts...)
}

// Verify asks the site who the caller is, and returns that user or why the credentials fail.
// Other calls cannot tell: WordPress takes a wrong application password for an anonymous visitor.
func (c *WordpressClient) Verify(ctx context.Context, opts ...rest.Option) (*users.User, error) {
	return users.New(c).Me(ctx, append([]rest.Option{rest.Edit(), rest.RequireAuth(), rest.NoCache()}, opts...)...)
}

// String names the site and nothing else, since the settings hold secrets.
func (c *WordpressClient) String() string { return "wordpress.WordpressClient for " + c.SiteURL() }

// GoString is String.
func (c *WordpressClient) GoString() string { return c.String() }

// LogValue is String.
func (c *WordpressClient) LogValue() slog.Value { return slog.StringValue(c.String()) }

package wordpress

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/concurrency"
	"github.com/wordpress/wordpress/internal/address"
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

	pool *http.Transport // of the client that this one is derived from, or nil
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
		c.pool, c.ownsPool = newPool(), true
	}
	c.life, c.close = context.WithCancel(context.Background())
	config, err := c.configure(b, nil)
	if err != nil {
		c.close()
		return nil, err
	}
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

func (b *Bootstrapper) refuse(setting string, wrong bool, reason string) {
	delete(b.refused, setting)
	if wrong {
		if b.refused == nil {
			b.refused = map[string]error{}
		}
		b.refused[setting] = errors.New(reason)
	}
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

// isNil also sees a nil pointer or function inside an interface.
func isNil(v any) bool {
	value := reflect.ValueOf(v)
	return v == nil || (value.Kind() == reflect.Pointer || value.Kind() == reflect.Func) && value.IsNil()
}

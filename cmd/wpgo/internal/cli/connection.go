package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

// connection holds the flags that say how to reach the site.
type connection struct {
	address      string
	timeout      time.Duration
	insecureHTTP bool
	allowedHosts []string
}

func (c *connection) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&c.address, "url", "", "the site's `address` (default $WP_URL)")
	flags.DurationVar(&c.timeout, "timeout", 30*time.Second, "how long to wait for each reply")
	flags.BoolVar(&c.insecureHTTP, "insecure-http", false, "send credentials over plain http to a host other than this one")
	flags.StringSliceVar(&c.allowedHosts, "allow-host", nil, "a private `host` or range to which the site may redirect")
}

// A session is a client and the credentials that it was given.
type session struct {
	*wordpress.WordpressClient
	user, password string // empty when anonymous
	unverifiable   bool   // the site blocks the route that tells
}

func (c *connection) open(policy *retry.Policy) (*session, error) {
	if c.timeout <= 0 {
		return nil, errors.New("--timeout must be positive")
	}
	s := &session{user: env("WP_USER"), password: env("WP_APP_PASSWORD")}
	b := wordpress.BootstrapFromEnv()
	if c.address != "" {
		b.WithSite(c.address)
	}
	withheld := c.address != "" && env("WP_URL") != "" && originOf(c.address) != originOf(env("WP_URL"))
	if withheld {
		b = wordpress.Bootstrap(c.address)
	}
	if c.insecureHTTP {
		b.WithInsecureHTTP()
	}
	var err error
	if s.WordpressClient, err = b.WithAllowedPrivateHosts(c.allowedHosts...).WithAttemptTimeout(c.timeout).WithRetryPolicy(policy).Build(); err != nil {
		return nil, err
	}
	if withheld && s.user != "" {
		say("not sending WP_USER's credentials, because " + s.SiteURL() + " is not on the origin of WP_URL")
		s.user, s.password = "", ""
	}
	return s, nil
}

func env(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// originOf reads an address as the library does. It is empty for an invalid one.
func originOf(address string) string {
	client, err := wordpress.Bootstrap(address).Build()
	if err != nil {
		return ""
	}
	defer client.Close()
	site, err := url.Parse(client.SiteURL())
	if err != nil {
		return ""
	}
	return site.Scheme + "://" + site.Host
}

// verify keeps a wrong password from passing for a visitor's smaller view of the site.
func (s *session) verify(ctx context.Context) error {
	if s.user == "" || s.unverifiable {
		return nil
	}
	_, err := s.Verify(ctx, rest.Fields("id"))
	if errors.Is(err, rest.ErrNoRoute) || errors.Is(err, rest.ErrForbidden) {
		s.unverifiable = true
		say("cannot check the credentials, because the site blocks /wp/v2/users/me")
		return nil
	}
	if err != nil && !errors.Is(err, errors.ErrUnsupported) { // a consumer key that works, whoever's it is
		return fmt.Errorf("cannot verify the credentials: %w\n'wpgo doctor' may tell why", err)
	}
	return nil
}

// Package liveclient builds clients for the real sites of package livewp.
package liveclient

import (
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/livewp"
)

// Admin is [As] for the site's administrator.
func Admin(t testing.TB, site *livewp.Site, adjust ...func(*wordpress.Bootstrapper)) *wordpress.WordpressClient {
	t.Helper()
	return As(t, site, site.Admin, adjust...)
}

// As returns a client with account's application password, or an anonymous one for the zero Account.
// It is closed after the cleanups that the test registers later.
func As(t testing.TB, site *livewp.Site, account livewp.Account, adjust ...func(*wordpress.Bootstrapper)) *wordpress.WordpressClient {
	t.Helper()
	b := wordpress.Bootstrap(site.URL)
	if account.Login != "" {
		b.WithAuth(auth.AppPassword(account.Login, account.AppPassword))
	}
	for _, change := range adjust {
		change(b)
	}
	client, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return client
}

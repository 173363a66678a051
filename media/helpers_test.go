package media_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/retry"
	"github.com/wordpress/wordpress/wptest"
)

// connect returns the library of the site at address, for a client with credentials and retries.
func connect(tb testing.TB, address string, transport http.RoundTripper, allowed ...string) *media.Service {
	tb.Helper()
	client, err := wordpress.Bootstrap(address).WithHTTPClient(&http.Client{Transport: transport}).WithAllowedPrivateHosts(allowed...).
		WithAuth(auth.AppPassword("admin", "secret")).WithRetryPolicy(&retry.Policy{BaseDelay: 1}).Build()
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = client.Close() })
	return client.Media
}

// scripted starts a site that has an index and the given handlers.
func scripted(tb testing.TB, handlers map[string]http.HandlerFunc, allowed ...string) (*media.Service, string) {
	tb.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("/wp-json/{$}", answer(http.StatusOK, index))
	for pattern, handler := range handlers {
		mux.HandleFunc(pattern, handler)
	}
	server := httptest.NewServer(mux)
	tb.Cleanup(server.Close)
	return connect(tb, server.URL, server.Client().Transport, allowed...), server.URL
}

const index = `{"name":"Test","namespaces":["wp/v2"]}`

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}
}

func simulated(t *testing.T, opts ...wptest.Option) (*media.Service, *wptest.Server) {
	t.Helper()
	site := wptest.NewServer(t, opts...)
	client, err := wordpress.Bootstrap(site.URL).WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword)).
		WithRetryPolicy(&retry.Policy{BaseDelay: 1}).Build()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return client.Media, site
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	expect.Equal(t, "value", got, want)
}

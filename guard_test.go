package wordpress_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/concurrency"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

// neighbour is a service on loopback that a site must not be able to reach through the client.
type neighbour struct {
	*httptest.Server
	byName                string
	connections, requests atomic.Int64
}

func newNeighbour(t *testing.T) *neighbour {
	n := new(neighbour)
	n.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		n.requests.Add(1)
		_, _ = io.WriteString(w, "{}")
	}))
	n.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			n.connections.Add(1)
		}
	}
	n.Start()
	t.Cleanup(n.Close)
	n.byName = strings.Replace(n.URL, "127.0.0.1", "localhost", 1)
	return n
}

// pointingTo starts a site whose file, redirect and advertised API root all lead to target.
func pointingTo(t *testing.T, target string) string {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/wp-json/wp/v2/media/1":
			_, _ = fmt.Fprintf(w, `{"id":1,"source_url":"%s/a.txt"}`, target)
		case "/wp-json/moved":
			http.Redirect(w, r, target+"/wp-json/moved", http.StatusFound)
		case "/blog/":
			w.Header().Set("Link", "<"+target+`/wp-json/>; rel="https://api.w.org/"`)
			_, _ = io.WriteString(w, fakesite.Page(200).Body)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(site.Close)
	return site.URL
}

func followEveryLead(t *testing.T, b *builder, site string) []error {
	client := fakesite.Build(t, b.WithSite(site).WithRetryPolicy(atOnce))
	_, download := client.Media.Download(t.Context(), 1, io.Discard)
	_, redirect := fakesite.Try(t.Context(), client, "GET /moved")
	_, root := fakesite.Try(t.Context(), fakesite.Build(t, client.Derive(site+"/blog")), "GET /a")
	return []error{download, redirect, root}
}

func TestSiteCannotLeadTheClientToAPrivateAddress(t *testing.T) {
	inside := newNeighbour(t)
	for _, target := range []string{inside.URL, inside.byName} {
		for _, err := range followEveryLead(t, wordpress.Bootstrap(""), pointingTo(t, target)) {
			fakesite.WantError(t, err, rest.ErrPrivateAddress, "WithAllowedPrivateHosts")
			expect.Equal(t, "counts as an outage", retry.IsNetworkFailure(err), false)
		}
	}
	expect.Equal(t, "connections", inside.connections.Load(), 0)

	for _, allowed := range []string{"localhost", "127.0.0.0/8"} {
		expect.Equal(t, allowed, followEveryLead(t, wordpress.Bootstrap("").WithAllowedPrivateHosts(allowed), pointingTo(t, inside.byName)), make([]error, 3))
	}
	_, err := wordpress.Bootstrap("example.test").WithAllowedPrivateHosts("a.test", "b c").Build()
	fakesite.WantError(t, err, nil, "WithAllowedPrivateHosts", "host 2")
}

func TestSitesOwnAddressUnderAnotherNameIsAllowed(t *testing.T) {
	site := newNeighbour(t)
	expect.Must(fakesite.Build(t, wordpress.Bootstrap(site.URL)).Raw(t.Context(), wordpress.Request{URL: site.byName}))(t)
}

func TestGuardHoldsOnConnectionsThatItDidNotDial(t *testing.T) {
	for name, transport := range map[string]http.RoundTripper{"shared pool": nil, "own client": new(http.Transport), "wrapped": retry.NewTransport(new(http.Transport), atOnce)} {
		inside := newNeighbour(t)
		b := wordpress.Bootstrap(inside.byName)
		if transport != nil {
			b.WithHTTPClient(&http.Client{Transport: transport})
		}
		base := fakesite.Build(t, b)
		fakesite.Call(t, base, "GET /leaves-a-connection")
		for _, err := range followEveryLead(t, base.Derive(""), pointingTo(t, inside.byName)) {
			fakesite.WantError(t, err, rest.ErrPrivateAddress)
		}
		expect.Equal(t, name, inside.requests.Load(), 1)
	}
}

func TestBehindAProxyTheTargetIsJudged(t *testing.T) {
	proxy, inside := newNeighbour(t), newNeighbour(t) // the proxy answers by itself
	through := &http.Transport{Proxy: http.ProxyURL(expect.Must(url.Parse(proxy.URL))(t))}
	for _, transport := range []http.RoundTripper{through, retry.NewTransport(through, nil)} {
		client := fakesite.Build(t, wordpress.Bootstrap("http://example.test").WithHTTPClient(&http.Client{Transport: transport}))
		expect.Must(client.Raw(t.Context(), wordpress.Request{URL: "http://203.0.113.7/a"}))(t)
		_, err := client.Raw(t.Context(), wordpress.Request{URL: inside.byName})
		fakesite.WantError(t, err, rest.ErrPrivateAddress)
	}
	expect.Equal(t, "requests", proxy.requests.Load(), 2)
}

func TestPublicSiteOnlyGuardsTheSiteItself(t *testing.T) {
	inside := newNeighbour(t)
	for _, b := range []*builder{wordpress.Bootstrap("base.test"), wordpress.Bootstrap("base.test").WithHTTPClient(inside.Client())} {
		base := fakesite.Build(t, b.WithPublicSiteOnly().WithCircuitBreaker(concurrency.BreakerOptions{Failures: 1}))
		for _, site := range []string{inside.URL, inside.byName} {
			client := fakesite.Build(t, base.Derive(site))
			for _, line := range []string{"GET /a", "POST /a"} {
				_, err := fakesite.Try(t.Context(), client, line)
				fakesite.WantError(t, err, rest.ErrPrivateAddress)
				expect.Equal(t, "may have run", strings.Contains(err.Error(), rest.ErrOutcomeUnknown.Error()), false)
			}
		}
	}
	expect.Equal(t, "requests", inside.requests.Load(), 0)
	fakesite.Call(t, fakesite.Build(t, wordpress.Bootstrap(inside.byName).WithPublicSiteOnly().WithAllowedPrivateHosts(inside.byName)), "GET /a")
}

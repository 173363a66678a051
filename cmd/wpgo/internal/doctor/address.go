package doctor

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// findAPI asks anonymously first, because some sites answer wrong credentials with 401 on every route.
func (e *exam) findAPI(ctx context.Context) Check {
	var err error
	e.index, err = e.client.Discover(ctx, rest.Anonymous(), rest.Capture(&e.reply))
	if err == nil && len(e.index.Namespaces) > 0 {
		return passed("the REST API is at " + e.client.APIRoot())
	}
	e.index = nil
	refusal, refused := errors.AsType[*rest.Error](err)
	if refused && refusal.Code != "" && refusal.StatusCode < http.StatusInternalServerError && !errors.Is(err, rest.ErrRateLimited) {
		return e.findGuardedAPI(ctx, refusal)
	}
	e.reply = nil
	if err == nil {
		return problem("not_wordpress", e.client.APIRoot()+" answers with JSON that is not a WordPress index", checkAddress)
	}
	cause, remedy := explainSilence(err)
	return problem(cause, err.Error(), remedy)
}

func (e *exam) findGuardedAPI(ctx context.Context, refusal *rest.Error) Check {
	found := "the REST API is at " + e.client.APIRoot()
	if e.User != "" && !e.hasShopKey() {
		if index, err := e.client.Discover(ctx); err == nil {
			e.index, e.membersOnly = index, true
			return passed(found + ", for logged-in users only")
		}
	}
	remedy := "set WP_USER and WP_APP_PASSWORD to working credentials, or allow the REST API in the security plugin that restricts it"
	if _, err := e.client.Posts.List(ctx, posts.Query{PerPage: 1}, rest.Fields("id")); err == nil {
		return warning("index_hidden", found+" and serves posts, but hides its index: "+refusal.Error(), remedy)
	}
	return problem("restricted", found+", but refuses: "+refusal.Error(), remedy)
}

const checkAddress = "check that this is the site's home address, with its subdirectory if it has one, and that no plugin turns the REST API off"

const serverLogin = "the web server asks for a password of its own, which takes the header that application passwords need. Exempt the REST API from it; " +
	`or, in Go, send that password with WithHeader("Authorization", "Basic ...") and log in to WordPress with auth.Cookie`

// explainSilence says why no API answered.
func explainSilence(err error) (cause, remedy string) {
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return "dns", "check the spelling of the host name, and its DNS records"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "certificate", "renew the certificate or use a host name that it covers; for a private authority, add it to this machine's trust store"
	}
	if errors.Is(err, rest.ErrPrivateAddress) {
		return "private_address", "the site leads to another address: use that as the site's address, or allow it with --allow-host"
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return "no_https", "the server speaks plain HTTP at this port: write the address with http://"
	}
	if strings.Contains(err.Error(), "redirect loop") {
		return "redirect_loop", "make the WordPress and site addresses under Settings > General agree with the redirects of the web server and CDN"
	}
	refusal, answered := errors.AsType[*rest.Error](err)
	switch {
	case !answered || refusal.Response == nil:
		return "unreachable", "check the address (it means https unless it starts with http://), the port and the network; for a slow site, raise --timeout"
	case refusal.Response.Header.Get("WWW-Authenticate") != "":
		return "server_login", serverLogin
	case errors.Is(err, rest.ErrRateLimited):
		return "rate_limited", "wait and try again, or raise the limit in the site's firewall"
	case errors.Is(err, rest.ErrForbidden), errors.Is(err, rest.ErrUnauthorized):
		return "blocked", "allow API clients, or this machine's address, in the site's firewall or CDN"
	case refusal.StatusCode == http.StatusServiceUnavailable && refusal.Response.Header.Get("Retry-After") != "":
		return "maintenance", "try again in a few minutes; if an update was interrupted, delete the file .maintenance in WordPress's folder"
	case bytes.Contains(refusal.Response.Body, []byte("Error establishing a database connection")):
		return "database", "check that the database runs, and the DB_ settings in wp-config.php"
	case refusal.StatusCode >= http.StatusInternalServerError:
		return "server_error", "look in the site's PHP error log, or try again once any maintenance is over"
	}
	return "not_wordpress", checkAddress
}

func (e *exam) checkRedirects(ctx context.Context) Check {
	given := e.client.SiteURL()
	useInstead := "use " + e.finalAddress() + " as the site's address"
	from, to := parse(given), parse(e.reply.URL)
	switch {
	case from.Scheme == "http" && to.Scheme == "https" && from.Hostname() == to.Hostname():
		return warning("to_https", "http redirects to https, so a first request can travel in the clear", useInstead)
	case !sameOrigin(given, e.reply.URL):
		return problem("other_origin", "the API redirects to "+e.reply.URL+"; credentials and writes never follow to another origin", useInstead)
	}
	direct, err := e.client.Raw(ctx, wordpress.Request{Route: "/", NoFollow: true}, rest.Fields("namespaces"), rest.Anonymous())
	if err == nil && direct.StatusCode/100 == 3 {
		return warning("same_origin", "the API redirects to "+e.reply.URL+", which costs each call a second request",
			"exempt the REST API from the redirect rule, or "+useInstead)
	}
	if e.index != nil && e.index.Home != "" && !sameAddress(given, e.index.Home) && !sameAddress(given, e.index.URL) {
		return warning("other_home", "no redirects, but the site calls itself "+e.index.Home+", and its links lead there",
			"use that address, or correct it under Settings > General")
	}
	return passed("none")
}

// finalAddress is the site's address on the origin where the API answered.
func (e *exam) finalAddress() string {
	if e.index != nil && sameOrigin(e.index.Home, e.reply.URL) {
		return e.index.Home
	}
	address, _, _ := strings.Cut(e.reply.URL, "/wp-json")
	return strings.TrimRight(address, "/")
}

// parse returns an empty URL for text that is none.
func parse(address string) *url.URL {
	if u, err := url.Parse(address); err == nil {
		return u
	}
	return &url.URL{}
}

func sameOrigin(a, b string) bool {
	first, second := parse(a), parse(b)
	return first.Scheme == second.Scheme && strings.EqualFold(first.Host, second.Host)
}

func sameAddress(a, b string) bool {
	return strings.EqualFold(strings.TrimRight(a, "/"), strings.TrimRight(b, "/"))
}

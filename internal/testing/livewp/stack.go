package livewp

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Stack names the web servers that a host puts in front of WordPress. All speak TLS and run PHP-FPM.
// Those with nginx speak HTTP/2, and keep its limits of 1 MB for a request's body and 4 KiB for a reply's headers.
type Stack string

// The stacks that hosts run on purpose.
const (
	// Nginx caches nothing.
	Nginx Stack = "nginx"
	// NginxCacheA is the page cache of tutorials: it ignores Cache-Control, and skips addresses with a query.
	NginxCacheA Stack = "nginx-cache-a"
	// NginxCacheB obeys a reply's Cache-Control, and keeps addresses with a query too.
	NginxCacheB Stack = "nginx-cache-b"
	// NginxCacheC ignores Cache-Control, and keeps addresses with a query too.
	NginxCacheC Stack = "nginx-cache-c"
	// Varnish passes on every request that has an Authorization header or a login cookie.
	Varnish Stack = "varnish"
	// VarnishCookiesOnly takes a request without a login cookie for a visitor's.
	VarnishCookiesOnly Stack = "varnish-cookies-only"
	// Apache speaks HTTP/1.1, and loses a large chunked body on the way to PHP.
	Apache Stack = "apache"
	// ModSecurity is Apache with the OWASP Core Rule Set and its exceptions for WordPress.
	ModSecurity Stack = "modsecurity"
)

// The stacks that keep a default client from working.
const (
	// ModSecurityDefaults lacks the exceptions for WordPress, so it refuses block markup.
	ModSecurityDefaults Stack = "modsecurity-defaults"
	// NginxCacheLooseKey is [NginxCacheB], but takes addresses that differ only in the parameter _ for one.
	NginxCacheLooseKey Stack = "nginx-cache-loose-key"
	// NginxDropsQuery gives WordPress no query string under /wp-json/.
	NginxDropsQuery Stack = "nginx-drops-query"
	// NginxSmallBuffer answers 502 when a reply's headers exceed 1 KiB.
	NginxSmallBuffer Stack = "nginx-small-buffer"
	// ApacheStripsAuthorization keeps the Authorization header from PHP.
	ApacheStripsAuthorization Stack = "apache-strips-authorization"
	// NginxStaging asks for a password of its own; see [StagingAuthorization].
	NginxStaging Stack = "nginx-staging"
	// ApacheStaging does the same.
	ApacheStaging Stack = "apache-staging"
)

// StagingAuthorization is the Authorization header that the staging stacks want: staging:staging-password.
const StagingAuthorization = "Basic c3RhZ2luZzpzdGFnaW5nLXBhc3N3b3Jk"

// HostedSite is the main site at a stack's address, which WordPress takes as its own.
type HostedSite struct {
	*Site

	env string // the file by which scripts/livewp/site knows the stack
}

// Behind serves the main site through stack, with an empty cache, until the test ends.
// A default client trusts its certificate, through the SSL_CERT_FILE that the set exports.
//
// Name the test TestLiveBehind...: scripts/test-live runs those on the latest WordPress only.
func Behind(t testing.TB, stack Stack) *HostedSite {
	t.Helper()
	site := Main(t)
	env := site.script(t, "front", filepath.Join(site.set, "env"), string(stack))
	t.Cleanup(func() { site.script(t, "down", env) })
	origin := readSetFile(t, filepath.Join(filepath.Dir(env), "origin"))
	return &HostedSite{site.movedTo(t, strings.TrimSpace(string(origin))), env}
}

// Reload makes nginx replace its worker, and returns once the old one has begun to
// close its connections, with GOAWAY on HTTP/2. It fails the test on a stack without nginx.
func (h *HostedSite) Reload(t testing.TB) {
	t.Helper()
	h.script(t, "reload", h.env)
}

// script runs the set's copy of scripts/livewp/site and returns the line that it printed.
func (s *Site) script(t testing.TB, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(filepath.Join(s.set, "site"), args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("livewp: site %s failed: %v\n%s", args[0], err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

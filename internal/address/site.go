// Package address turns routes into URLs. It finds a site's API root, follows redirects,
// overrides methods that a host blocks, and keeps credentials on the site's origin.
package address

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
)

// ParseSite reads a site's address as people type it. The result has no trailing slash, query or default port.
func ParseSite(typed string) (*url.URL, error) {
	site, err := parseAbsolute(typed)
	if err != nil {
		return nil, err
	}
	if site.Query().Has("lang") {
		return nil, errors.New("its lang parameter would be dropped, and the site would answer in its default language; " +
			`leave it out, and give WithAPIRoot an address such as "https://example.com/wp-json/?lang=fr"`)
	}
	var kept []string
	for segment := range strings.SplitSeq(path.Clean("/"+site.EscapedPath()), "/") {
		if isWordPressPath(segment) {
			break
		}
		kept = append(kept, segment)
	}
	return url.Parse(origin(site) + strings.TrimRight(strings.Join(kept, "/"), "/"))
}

func isWordPressPath(segment string) bool {
	switch strings.ToLower(segment) {
	case "wp-json", "wp-admin", "wp-login.php", "index.php", "xmlrpc.php":
		return true
	}
	return false
}

// schemeTwice is an address pasted into a field that already held a scheme.
var schemeTwice = regexp.MustCompile(`^(?i:https?://)\s*((?i:https?)://)`)

// asBrowsers maps a host's letters, such as a u and a combining umlaut, before it makes punycode. It allows underscores.
var asBrowsers = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))

// parseAbsolute never quotes its input, which may hold a password.
func parseAbsolute(typed string) (*url.URL, error) {
	// Copying from a page or a file brings invisible characters and quotes along.
	text := strings.TrimFunc(typed, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.In(r, unicode.Cf, unicode.Quotation_Mark) || strings.ContainsRune("<>`", r)
	})
	text = schemeTwice.ReplaceAllString(text, "$1")
	if text == "" {
		return nil, errors.New("it is empty")
	}
	if scheme, _, found := strings.Cut(text, "://"); !found || strings.ContainsAny(scheme, "/?") {
		if lower := strings.ToLower(text); strings.HasPrefix(lower, "http:") || strings.HasPrefix(lower, "https:") {
			return nil, errors.New("its scheme is not followed by ://")
		}
		text = "https://" + strings.TrimPrefix(text, "//")
	}
	u, err := url.Parse(text)
	switch {
	case strings.Contains(text, "@") && (err != nil || u.User != nil):
		return nil, errors.New("it holds a user name or password; give those to WithAuth" +
			`, or if they are the web server's own, as on a staging site, to WithHeader("Authorization", "Basic ...") beside auth.Cookie`)
	case err != nil:
		return nil, fmt.Errorf("it is not a URL: %w", errors.Unwrap(err))
	}
	return u, normalize(u)
}

// normalize makes equal origins compare equal.
func normalize(u *url.URL) error {
	switch {
	case u.Scheme != "http" && u.Scheme != "https":
		return fmt.Errorf("its scheme is %q, not https or http", u.Scheme)
	case u.Hostname() == "":
		return errors.New("it has no host")
	}
	if port := u.Port(); port != "" {
		if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
			return errors.New("its port is not between 1 and 65535")
		}
	}
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), ":")
	if ascii, err := asBrowsers.ToASCII(u.Hostname()); err == nil {
		u.Host = strings.Replace(u.Host, u.Hostname(), ascii, 1) // the spelling that the site's redirects use
	}
	if u.Scheme == "http" {
		u.Host = strings.TrimSuffix(u.Host, ":80")
	} else {
		u.Host = strings.TrimSuffix(u.Host, ":443")
	}
	u.Fragment, u.RawFragment = "", ""
	return nil
}

func origin(u *url.URL) string { return (&url.URL{Scheme: u.Scheme, Host: u.Host}).String() }

// SameOrigin compares the scheme, host and port of two URLs from this package.
func SameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && a.Host == b.Host }

// staysOn reports whether target is on the origin of home, or is its https counterpart.
func staysOn(home, target *url.URL) bool {
	return SameOrigin(home, target) || home.Scheme == "http" && target.Scheme == "https" && home.Hostname() == target.Hostname()
}

// CheckTransport refuses an address at which credentials could be read on their way.
func CheckTransport(u *url.URL) error {
	if u.Scheme != "http" {
		return nil
	}
	host := u.Hostname()
	if ip, err := netip.ParseAddr(host); err == nil && ip.IsLoopback() || host == "localhost" || strings.HasSuffix(host, ".localhost") {
		return nil
	}
	return fmt.Errorf("credentials would go to %s over plain http: use https, or allow it with WithInsecureHTTP", u.Host)
}

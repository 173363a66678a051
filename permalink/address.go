package permalink

import (
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/wordpress/wordpress/internal/phpform"
)

// maxAddress is in bytes, after escaping. Web servers take about 8,000.
const maxAddress = 4000

// address is a place below the site's own address.
type address struct {
	path     string   // escaped, with one leading slash
	segments []string // of the path, unescaped and without a leading index.php
	query    url.Values
}

// parseTyped reads a path or URL as a visitor or a person gives it.
func parseTyped(typed, siteHost string) (*url.URL, error) {
	typed = strings.TrimSpace(typed)
	if len(typed) > maxAddress {
		return nil, errTooLong
	}
	if first, _, _ := strings.Cut(typed, "/"); sameHost(first, siteHost) {
		typed = "//" + typed
	} else if !strings.HasPrefix(typed, "/") && !strings.HasSuffix(first, ":") {
		typed = "/" + typed
	}
	typed, _, _ = strings.Cut(typed, "#")
	u, err := url.Parse(typed)
	if err != nil || u.User != nil || u.Scheme != "" && (u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("it is neither a path nor a web address")
	}
	return u, nil
}

var errTooLong = errors.New("it is longer than 4,000 bytes")

// below returns u as seen from a site whose path is base, or false if it lies outside.
func below(u *url.URL, base string) (*url.URL, bool) {
	path, found := strings.CutPrefix(u.EscapedPath()+"/", strings.TrimRight(base, "/")+"/")
	if !found {
		return u, false
	}
	inside := &url.URL{RawPath: strings.TrimSuffix("/"+path, "/"), RawQuery: u.RawQuery}
	inside.Path, _ = url.PathUnescape(inside.RawPath) // it came from a URL
	return inside, true
}

// newAddress refuses what is not one of the site's pages.
func newAddress(u *url.URL) (address, error) {
	a := address{query: u.Query()}
	for escaped := range strings.SplitSeq(u.EscapedPath(), "/") {
		if segment, _ := url.PathUnescape(escaped); segment != "" {
			a.path += "/" + escaped
			a.segments = append(a.segments, segment)
		}
	}
	if a.path == "" || strings.HasSuffix(u.Path, "/") {
		a.path += "/"
	}
	if len(a.segments) > 0 && a.segments[0] == "index.php" {
		a.segments = a.segments[1:]
	}
	a.query.Del(phpform.UniqueParam)

	// A web server unescapes slashes before it decides what to run.
	parts := strings.FieldsFunc(strings.ToLower(strings.Join(a.segments, "/")), func(r rune) bool { return r == '/' })
	switch {
	case len(a.String()) > maxAddress:
		return a, errTooLong
	case slices.Contains(parts, "..") || slices.Contains(parts, ".") || strings.ContainsFunc(u.Path, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }):
		return a, errors.New("its path has a dot segment, a backslash or a control character")
	case len(parts) > 0 && isWordPressOwn(parts[0]) || a.has("rest_route"):
		return a, errors.New("it is a file, the API or an admin screen")
	}
	return a, nil
}

func isWordPressOwn(name string) bool {
	return slices.Contains([]string{"wp-admin", "wp-content", "wp-includes", "wp-json", "xmlrpc.php"}, name) ||
		strings.HasPrefix(name, "wp-") && strings.HasSuffix(name, ".php")
}

// has goes by the name that PHP gives a parameter.
func (a address) has(variable string) bool {
	for name := range a.query {
		if phpform.VariableName(name) == variable {
			return true
		}
	}
	return false
}

// namesAnItem reports a query that asks for one post, term or author.
func (a address) namesAnItem() bool {
	return slices.ContainsFunc([]string{"p", "page_id", "attachment_id", "name", "pagename", "cat", "category_name", "tag", "author", "author_name"}, a.has)
}

// runsScript reports a path that the web server might give to another program than WordPress.
func (a address) runsScript() bool {
	return slices.ContainsFunc(a.segments, func(segment string) bool { return strings.Contains(strings.ToLower(segment), ".php") })
}

func (a address) String() string {
	if len(a.query) == 0 {
		return a.path
	}
	return a.path + "?" + a.query.Encode()
}

// number returns the first of the named parameters that is a positive number, or 0.
func (a address) number(names ...string) int64 {
	for _, name := range names {
		if n := number(a.query.Get(name)); n > 0 {
			return n
		}
	}
	return 0
}

func number(text string) int64 {
	n, _ := strconv.ParseUint(text, 10, 53)
	if n == 1<<53-1 { // out of range
		return 0
	}
	return int64(n)
}

// last returns the segment that stands back places before the final one, or "".
func (a address) last(back int) string {
	if back >= len(a.segments) {
		return ""
	}
	return a.segments[len(a.segments)-1-back]
}

func (a address) without(last int) address {
	a.segments = a.segments[:max(0, len(a.segments)-last)]
	return a
}

// isLink reports whether a is the address of an item whose link is other. Parameters that the link lacks do not count.
func (a address) isLink(other address) bool {
	for name := range other.query {
		if !strings.EqualFold(a.query.Get(name), other.query.Get(name)) {
			return false
		}
	}
	return slices.EqualFunc(a.segments, other.segments, strings.EqualFold)
}

func sameHost(a, b string) bool {
	bare := func(host string) string { return strings.TrimPrefix(strings.ToLower(host), "www.") }
	return bare(a) == bare(b)
}

// withoutUnique drops the parameter that took a request past page caches, which redirects carry along.
func withoutUnique(u *url.URL) string {
	if query := u.Query(); query.Has(phpform.UniqueParam) {
		query.Del(phpform.UniqueParam)
		u.RawQuery = query.Encode()
	}
	return u.String()
}

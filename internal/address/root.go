package address

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/wordpress/wordpress/internal/phpform"
)

// Root is where a site's REST API starts.
type Root struct {
	url   *url.URL
	found time.Time // when a search chose it
	// prefix is what a route is appended to, and params the rest of the root's own query.
	prefix, params string
	inQuery        bool // the route goes in the rest_route parameter
	// wordpressCom is "sites/{site}", which WordPress.com wants after each route's namespace.
	wordpressCom string
}

const wordpressComAPI = "public-api.wordpress.com"

// ParseRoot reads the address of an API root as people type it.
func ParseRoot(typed string) (*Root, error) {
	u, err := parseAbsolute(typed)
	if err != nil {
		return nil, err
	}
	return newRoot(u), nil
}

func newRoot(u *url.URL) *Root {
	root, query := &Root{url: u}, u.Query()
	if site, found := strings.CutPrefix(query.Get("rest_route"), "/sites/"); found && u.Host == wordpressComAPI {
		// This is how its sites advertise their root, but only the index is documented to be there.
		site, _, _ = strings.Cut(site, "/")
		root.prefix, root.wordpressCom = origin(u), "sites/"+url.PathEscape(site)
		query.Del("rest_route")
	} else if root.inQuery = query.Has("rest_route"); root.inQuery {
		// Some JWT plugins look for the literal text "?rest_route=/".
		start := strings.TrimSuffix(strings.TrimRight(query.Get("rest_route"), "/"), "/wp/v2")
		root.prefix = origin(u) + cmp.Or(u.EscapedPath(), "/") + "?rest_route=" + escapeAsParam(start)
		query.Del("rest_route")
	} else {
		start := strings.TrimRight(u.EscapedPath(), "/")
		if before, site, found := strings.Cut(start, "/wp/v2/sites/"); found {
			start, root.wordpressCom = before, "sites/"+site
		}
		root.prefix = origin(u) + strings.TrimSuffix(start, "/wp/v2")
	}
	root.params = query.Encode()
	return root
}

// URL returns the root's parsed address, for reading only.
func (r *Root) URL() *url.URL { return r.url }

// String returns the root's address, which except on WordPress.com is that of the index.
func (r *Root) String() string {
	if r.wordpressCom != "" {
		return r.locate("/wp/v2", nil)
	}
	return r.locate("/", nil)
}

// locate returns the URL of a checked route.
func (r *Root) locate(route string, query url.Values) string {
	if r.wordpressCom != "" && route == "/" {
		return string(appendQuery([]byte(r.prefix+"/wp-json/?rest_route=/"+r.wordpressCom+"/"), true, r.params, query))
	} else if r.wordpressCom != "" {
		route = r.withWordPressComSite(route)
	}
	b := append(make([]byte, 0, 256), r.prefix...)
	if r.inQuery {
		plain, _ := url.PathUnescape(route) // checked when the request was prepared
		b = append(b, escapeAsParam(plain)...)
	} else {
		b = append(b, route...)
	}
	return string(appendQuery(b, r.inQuery, r.params, query))
}

func (r *Root) withWordPressComSite(route string) string {
	parts := strings.Split(route, "/")
	namespace := min(3, len(parts))
	return strings.Join(slices.Insert(parts, namespace, r.wordpressCom), "/")
}

func escapeAsParam(route string) string {
	return strings.ReplaceAll(url.QueryEscape(route), "%2F", "/")
}

func appendQuery(b []byte, begun bool, encoded string, query url.Values) []byte {
	separator := byte('?')
	if begun {
		separator = '&'
	}
	if encoded != "" {
		b, separator = append(append(b, separator), encoded...), '&'
	}
	if phpform.Count(query) > 0 {
		b = phpform.Append(append(b, separator), query)
	}
	return b
}

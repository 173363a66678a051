package rest

import (
	"fmt"
	"net/url"
	"strings"
)

// Path appends segments to route, escaping each so that it stays one segment of text.
// It refuses "", ".", ".." and text with a slash, which WordPress would read as
// part of the route even when escaped.
func Path(route string, segments ...string) (string, error) {
	route = strings.TrimRight(route, "/")
	for _, segment := range segments {
		if segment == "" || segment == "." || segment == ".." || strings.ContainsAny(segment, `/\`) {
			return "", fmt.Errorf("wordpress: %q cannot be a path segment after %s", segment, route)
		}
		route += "/" + strings.ReplaceAll(url.QueryEscape(segment), "+", "%20") // a host may rewrite the path into a query
	}
	return route, nil
}

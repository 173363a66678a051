// Package redact removes what may be secret from URLs and headers before they are shown or stored.
package redact

import (
	"net/http"
	"strings"
)

// URL drops the user information, fragment and query of raw, except for a
// leading rest_route, which stands for the path on sites with plain permalinks.
func URL(raw string) string {
	raw, _, _ = strings.Cut(raw, "#")
	address, query, _ := strings.Cut(raw, "?")
	if strings.HasPrefix(query, "rest_route=") {
		route, _, _ := strings.Cut(query, "&")
		address = raw[:len(address)+1+len(route)]
	}
	if scheme, tail, ok := strings.Cut(address, "//"); ok {
		authority, _, _ := strings.Cut(tail, "/")
		if at := strings.LastIndexByte(authority, '@'); at >= 0 {
			return scheme + "//" + tail[at+1:]
		}
	}
	return address
}

// Header returns a copy of h without cookies, nonces and tokens.
func Header(h http.Header) http.Header {
	kept := h.Clone()
	for name := range kept {
		if IsSecretHeader(name) {
			delete(kept, name)
		}
	}
	return kept
}

// IsSecretHeader judges by words in the name, because every plugin invents its own headers.
func IsSecretHeader(name string) bool {
	name = strings.ToLower(name)
	for _, word := range [...]string{"auth", "cookie", "nonce", "token", "jwt", "session", "secret", "password", "api-key", "apikey"} {
		if strings.Contains(name, word) {
			return true
		}
	}
	return false
}

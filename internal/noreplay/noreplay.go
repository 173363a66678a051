// Package noreplay keeps net/http from sending a write again of its own accord.
package noreplay

import (
	"net/http"
	"strings"
)

// Header returns a write's header with its idempotency keys under lower-case names. net/http resends a
// request that has one under the canonical name; to the server the two are the same.
func Header(header http.Header) http.Header {
	for _, name := range [...]string{"Idempotency-Key", "X-Idempotency-Key"} {
		if values, ok := header[name]; ok {
			header = header.Clone()
			delete(header, name)
			lower := strings.ToLower(name)
			header[lower] = append(header[lower], values...)
		}
	}
	return header
}

package wire

import (
	"net/url"
	"strings"

	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/rest"
)

// sentRequest is the reply.Sent of a request. It is searched only when an error is put into words.
type sentRequest rest.Request

func (r *sentRequest) Authorization() string { return r.Header.Get("Authorization") }

func (r *sentRequest) Secrets() redact.Secrets {
	secrets := redact.InHeader(r.Header)
	if _, query, found := strings.Cut(r.URL, "?"); found {
		plain, _ := url.QueryUnescape(query) // GraphQL's variables are JSON in a parameter
		secrets = append(append(secrets, redact.InParameters([]byte(query))...), redact.InParameters([]byte(plain))...)
	}
	format := r.Header.Get("Content-Type")
	if body, ok := r.Body.(rest.Bytes); ok && (strings.Contains(format, "json") || strings.Contains(format, "urlencoded")) {
		secrets = append(secrets, redact.InParameters(body.Data)...)
	}
	return secrets
}

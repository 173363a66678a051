package outbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

var secretEndings = []string{"password", "passwd", "pwd", "secret", "token", "nonce", "jwt", "authorization", "cookie",
	"apikey", "consumerkey", "secretkey", "privatekey", "accesskey"}

func isSecretName(name string) bool {
	name = strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "_", ""), "-", "")
	return slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// checkForSecrets refuses a write that could not be stored without a credential.
func (r *request) checkForSecrets() error {
	route := strings.ToLower(r.Route)
	if r.Method == http.MethodPost && strings.HasSuffix(route, "/application-passwords") {
		return errors.New("the outbox stores no credentials, so it could not tell you the new password; create it with the client")
	}
	names := slices.Collect(maps.Keys(r.Query))
	for name, value := range r.input() {
		if text, _ := value.(string); text != "" {
			names = append(names, name)
		}
	}
	if strings.HasPrefix(r.Header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		form, _ := url.ParseQuery(string(r.body)) // it gives what it could read
		names = slices.AppendSeq(names, maps.Keys(form))
	}
	// A post's password is a part of its content, and logs nobody in.
	if strings.HasPrefix(route, "/wp/v2/") && !strings.HasPrefix(route, "/wp/v2/users") {
		names = slices.DeleteFunc(names, func(name string) bool { return name == "password" })
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !isSecretName(name) })
	for name := range r.Header {
		if redact.IsSecretHeader(name) {
			names = append(names, name)
		}
	}
	if len(names) > 0 {
		return fmt.Errorf("the outbox stores no credentials, and %q looks like one; give it to the site's client, or send this write directly", slices.Min(names))
	}
	return nil
}

// storable returns a reply's JSON without members that have secret names, and without the secrets of its exchange.
func storable(resp *rest.Response, payload []byte) []byte {
	secrets := redact.InHeader(resp.Header)
	if sent := reply.NotesOf(resp).Sent; sent != nil {
		secrets = append(secrets, sent.Secrets()...)
	}
	const shortest = 8 // a shorter one would blank ordinary words
	secrets = slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < shortest })

	var value any
	decoder := json.NewDecoder(bytes.NewReader(payload))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return nil
	}
	stored, _ := json.Marshal(scrub(value, secrets)) // it came from JSON
	return stored
}

func scrub(value any, secrets redact.Secrets) any {
	switch v := value.(type) {
	case string:
		for _, secret := range secrets {
			v = strings.ReplaceAll(v, secret, "redacted")
		}
		return v
	case []any:
		for i := range v {
			v[i] = scrub(v[i], secrets)
		}
	case map[string]any:
		for name, member := range v {
			if v[name] = scrub(member, secrets); isSecretName(name) {
				delete(v, name)
			}
		}
	}
	return value
}

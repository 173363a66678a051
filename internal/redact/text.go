package redact

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

// Line makes a site's text safe for a log or a terminal: one line, without control characters or those that reorder text.
func Line(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}

// Secrets are texts that a quotation must not show.
type Secrets []string

const (
	// telling is the length from which a piece of a secret is hidden. PHP's stack traces show 15 bytes of an argument.
	telling = 8
	// shortest keeps a secret such as "a" from blanking every word.
	shortest = 4
)

// Hide replaces each secret in text, and each telling piece of one.
func (s Secrets) Hide(text string) string {
	hidden := make([]bool, len(text))
	for _, secret := range s {
		secret = Line(secret)
		if len(secret) < shortest {
			continue
		}
		width := min(len(secret), telling)
		for _, spelling := range [...]string{secret, url.QueryEscape(secret)} {
			for i := 0; i+width <= len(text); i++ {
				if strings.Contains(spelling, text[i:i+width]) {
					for j := range width {
						hidden[i+j] = true
					}
				}
			}
		}
	}
	var shown strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			shown.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			shown.WriteString("redacted")
		}
	}
	return strings.ToValidUTF8(shown.String(), "")
}

// InHeader returns the cookies, passwords and tokens in the header of a request or a reply.
func InHeader(header http.Header) (found Secrets) {
	for name, values := range header {
		for _, value := range values {
			switch {
			case name == "Cookie", name == "Set-Cookie":
				for pair := range strings.SplitSeq(value, ";") {
					_, content, _ := strings.Cut(pair, "=")
					if plain, _ := url.QueryUnescape(content); len(content) >= telling {
						found = append(found, content, plain)
					}
					if name == "Set-Cookie" {
						break // the rest are attributes
					}
				}
			case name == "Www-Authenticate":
			case strings.HasSuffix(name, "Authorization"):
				password, _ := BasicPassword(value)
				found = append(found, value[strings.IndexByte(value, ' ')+1:], password, strings.ReplaceAll(password, " ", ""))
			case IsSecretHeader(name), strings.HasSuffix(name, "-Key"):
				found = append(found, value)
			}
		}
	}
	return found
}

// BasicPassword returns the password in an Authorization header of the Basic scheme.
func BasicPassword(authorization string) (password string, ok bool) {
	scheme, encoded, _ := strings.Cut(authorization, " ")
	pair, err := base64.StdEncoding.DecodeString(strings.TrimSpace(encoded))
	if err != nil || !strings.EqualFold(scheme, "Basic") {
		return "", false
	}
	_, password, ok = strings.Cut(string(pair), ":")
	return password, ok
}

const secretName = `(?i)(?:pass(?:word)?|pwd|token|secret|nonce|jwt|[_-]key|apikey)`

var (
	inForm = regexp.MustCompile(secretName + `(?:%5D|\])*=([^&]+)`)
	inJSON = regexp.MustCompile(secretName + `"\s*:\s*("(?:[^"\\]|\\.)*")`)
	// inDocument finds a literal of a GraphQL document that is itself a JSON string.
	inDocument = regexp.MustCompile(secretName + `\s*:\s*\\"(.*?)\\"`)
)

// InParameters returns the values with secret names in a query, a form or JSON.
func InParameters(text []byte) (found Secrets) {
	for _, match := range inForm.FindAllSubmatch(text, 100) {
		plain, _ := url.QueryUnescape(string(match[1]))
		found = append(found, plain)
	}
	for _, match := range inJSON.FindAllSubmatch(text, 100) {
		var plain string
		_ = json.Unmarshal(match[1], &plain) // what is not JSON holds no member
		found = append(found, plain)
	}
	for _, match := range inDocument.FindAllSubmatch(text, 100) {
		found = append(found, string(match[1]))
	}
	return found
}

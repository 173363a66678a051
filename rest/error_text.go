package rest

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/internal/reply"
)

// Error names the call, the status, the cause in the site's own words and, where it can, the remedy.
// It is one line, and what the request sent in secret is blanked in it.
func (e *Error) Error() string {
	var text strings.Builder
	text.WriteString("wordpress: ")
	r := e.response()
	quote := r.quoter()
	if r.notes().Method != "" {
		fmt.Fprintf(&text, "%s %s: ", r.notes().Method, r.notes().Route)
	}
	fmt.Fprintf(&text, "status %d", e.StatusCode)
	if e.Code != "" {
		text.WriteString(" " + oneLine(e.Code))
	}
	if cause := e.describe(r, quote); cause != "" {
		text.WriteString(": " + cause)
	}
	if hint := e.hint(r, quote); hint != "" {
		text.WriteString(" (" + hint + ")")
	}
	if e.effect == reply.Partial {
		text.WriteString("; WordPress saves the item before it checks meta, so " + ErrOutcomeUnknown.Error())
	} else if e.effect != reply.TurnedAway {
		text.WriteString("; " + ErrOutcomeUnknown.Error())
	}
	return text.String()
}

// GoString is Error, so that %#v shows no secrets either.
func (e *Error) GoString() string { return e.Error() }

// LogValue is Error.
func (e *Error) LogValue() slog.Value { return slog.StringValue(e.Error()) }

// MarshalJSON writes the status, the code, and the message and reasons as Error words them.
// It leaves out the free-form data, which can repeat what was sent.
func (e *Error) MarshalJSON() ([]byte, error) {
	quote := e.response().quoter()
	params := map[string]string{}
	for name, reason := range e.Data.Params {
		params[oneLine(name)] = quote(plainText(reason))
	}
	return json.Marshal(struct {
		Error         string
		StatusCode    int
		Code, Message string
		Params        map[string]string `json:",omitempty"`
	}{e.Error(), e.StatusCode, oneLine(e.Code), quote(plainText(e.Message)), params})
}

func (e *Error) response() *Response {
	if e.Response == nil {
		return &Response{StatusCode: e.StatusCode}
	}
	return e.Response
}

func (e *Error) describe(r *Response, quote func(string) string) string {
	from := sender(r.Header)
	if r.Diverted && r.URL != "" {
		from += " after a redirect to " + oneLine(r.URL) + ","
	}
	instead := func(what string) string {
		text := "got " + what + from + " instead of the WordPress API"
		if gist := quote(reply.Gist(r.Body)); gist != "" {
			text += `: "` + gist + `"`
		}
		return text
	}
	switch {
	case r.StatusCode/100 == 3 && r.Header.Get("Location") != "":
		return "got a redirect to " + oneLine(redact.URL(r.Header.Get("Location"))) + sender(r.Header) + ", which was not followed"
	case e.isNotAPI() && reply.IsGzip(r.Body):
		return "the reply" + from + " is still compressed with gzip; PHP and the web server probably both compress it, so turn off zlib.output_compression"
	case e.isNotAPI() && r.Header.Get("Content-Encoding") != "" && reply.Gist(r.Body) == "":
		return "the reply" + from + " has the Content-Encoding " + oneLine(r.Header.Get("Content-Encoding")) + ", which was not asked for"
	case e.kind == reply.HTML:
		return instead("an HTML page")
	case e.kind == reply.Other:
		return instead("a reply that is not JSON")
	case e.kind == reply.Empty:
		return "the reply is empty" + strings.TrimSuffix(from, ",")
	case e.cause != nil:
		return "cannot read the reply: " + quote(e.cause.Error())
	}
	message := quote(plainText(e.Message))
	for _, name := range slices.Sorted(maps.Keys(e.Data.Params)) {
		if len(message) >= 4*maxQuoted {
			break
		}
		if reason := quote(plainText(e.Data.Params[name])); reason != "" {
			message += fmt.Sprintf(" [%s: %s]", oneLine(name), reason)
		}
	}
	return message
}

func (e *Error) isNotAPI() bool { return e.kind == reply.HTML || e.kind == reply.Other }

// hint says what the site's words leave out.
func (e *Error) hint(r *Response, quote func(string) string) string {
	switch notes := r.notes(); {
	case notes.Hint != "":
		return notes.Hint
	case reply.IsGate(r.StatusCode, r.Header, e.kind):
		return "the web server wants a password of its own, " + quote(r.Header.Get("WWW-Authenticate")) +
			`; send it with WithHeader("Authorization", "Basic ..."), and log in to WordPress with auth.Cookie`
	case e.StatusCode == http.StatusUnauthorized && e.kind != reply.Refusal && r.Header.Get("WWW-Authenticate") != "":
		return "the server asks for " + quote(r.Header.Get("WWW-Authenticate"))
	case e.StatusCode == http.StatusUnauthorized && notes.SentShopKey():
		return e.shopKeyHint(r)
	case e.StatusCode == http.StatusUnauthorized && notes.Authenticated:
		return "credentials were sent: either they are wrong, or the host strips the Authorization header before WordPress sees it"
	case e.StatusCode == http.StatusForbidden && e.isNotAPI():
		return "a firewall or a rule of the web server refused the request, for its address or its content"
	case e.Code == codeNoRoute && (notes.Route == "/wp/v2/users/me" || notes.Route == "/wp/v2/users") && notes.Method == http.MethodGet:
		return "every WordPress has this route, so a security plugin has probably removed it"
	case e.Code == codeNoRoute:
		return "this WordPress may be too old for the route, or lack the plugin or post type behind it"
	}
	return ""
}

// sender names who wrote a reply, as far as its headers tell. The challenges named here have no words to quote.
func sender(header http.Header) string {
	switch server := header.Get("Server"); {
	case header.Get("Cf-Mitigated") != "":
		return " (a Cloudflare browser challenge; allow API clients in the site's Cloudflare rules)"
	case header.Get("Sg-Captcha") != "":
		return " (a SiteGround captcha)"
	case header.Get("X-Amzn-Waf-Action") != "":
		return " (an AWS WAF challenge)"
	case server != "":
		return " from " + oneLine(server)
	case header.Get("Via") != "":
		return " via " + oneLine(header.Get("Via"))
	}
	return ""
}

const maxQuoted = 300

// quoter returns oneLine for text of the reply that may repeat a secret of the exchange.
func (r *Response) quoter() func(string) string {
	secrets := redact.InHeader(r.Header)
	if sent := r.notes().Sent; sent != nil {
		secrets = append(secrets, sent.Secrets()...)
	}
	// Cutting first bounds the work, and cutting last leaves no stump of a secret.
	return func(text string) string { return clip(secrets.Hide(redact.Line(clip(text, 8*maxQuoted))), maxQuoted) }
}

// oneLine makes a site's text safe for a log line or a terminal.
func oneLine(text string) string { return clip(redact.Line(clip(text, 8*maxQuoted)), maxQuoted) }

func clip(text string, limit int) string {
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return text
}

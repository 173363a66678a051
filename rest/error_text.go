package rest

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/internal/reply"
)

// Error names the call, the status, the cause and, where it can, the remedy. It never quotes a page.
func (e *Error) Error() string {
	var text strings.Builder
	text.WriteString("wordpress: ")
	r := e.Response
	if r == nil {
		r = &Response{StatusCode: e.StatusCode}
	}
	if r.notes().Method != "" {
		fmt.Fprintf(&text, "%s %s: ", r.notes().Method, r.notes().Route)
	}
	fmt.Fprintf(&text, "status %d", e.StatusCode)
	if e.Code != "" {
		text.WriteString(" " + oneLine(e.Code))
	}
	if cause := e.describe(r); cause != "" {
		text.WriteString(": " + cause)
	}
	switch {
	case e.StatusCode == http.StatusUnauthorized && r.notes().Authenticated:
		text.WriteString(" (credentials were sent: either they are wrong, or the host strips the Authorization header before WordPress sees it)")
	case e.Code == codeNoRoute:
		text.WriteString(" (this WordPress may be too old for the route, or lack the plugin or post type behind it)")
	}
	if e.effect == reply.Partial {
		text.WriteString("; WordPress saves the item before it checks meta, so " + ErrOutcomeUnknown.Error())
	} else if e.effect != reply.TurnedAway {
		text.WriteString("; " + ErrOutcomeUnknown.Error())
	}
	return text.String()
}

func (e *Error) describe(r *Response) string {
	switch {
	case r.StatusCode/100 == 3 && r.Header.Get("Location") != "":
		return "got a redirect to " + oneLine(redact.URL(r.Header.Get("Location"))) + sender(r.Header) + ", which was not followed"
	case e.kind == reply.HTML:
		return "got an HTML page" + sender(r.Header) + " instead of the WordPress API"
	case e.kind == reply.Other:
		return "got a reply that is not JSON" + sender(r.Header) + " instead of the WordPress API"
	case e.kind == reply.Empty:
		return "the reply is empty" + sender(r.Header)
	case e.cause != nil:
		return "cannot read the reply: " + e.cause.Error()
	}
	message := oneLine(plainText(e.Message))
	for _, name := range slices.Sorted(maps.Keys(e.Data.Params)) {
		if reason := oneLine(plainText(e.Data.Params[name])); reason != "" && len(message) < 4*maxQuoted {
			message += fmt.Sprintf(" [%s: %s]", oneLine(name), reason)
		}
	}
	return message
}

// sender names who wrote a reply, as far as its headers tell.
func sender(header http.Header) string {
	switch server := header.Get("Server"); {
	case header.Get("Cf-Mitigated") != "":
		return " (a Cloudflare browser challenge; allow API clients in the site's Cloudflare rules)"
	case header.Get("X-Sucuri-Block") != "":
		return " (a block by the Sucuri firewall)"
	case header.Get("Sg-Captcha") != "":
		return " (a SiteGround captcha)"
	case header.Get("X-Amzn-Waf-Action") != "":
		return " (an AWS WAF challenge)"
	case header.Get("X-Iinfo") != "":
		return " from Imperva"
	case header.Get("X-Sucuri-Id") != "":
		return " from Sucuri"
	case server != "":
		return " from " + oneLine(server)
	case header.Get("Cf-Ray") != "":
		return " from Cloudflare"
	case header.Get("Via") != "":
		return " via " + oneLine(header.Get("Via"))
	}
	return ""
}

const maxQuoted = 300

// oneLine makes a site's text safe for a log line or a terminal.
func oneLine(text string) string {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if len(text) > maxQuoted {
		return strings.ToValidUTF8(text[:maxQuoted], "") + "…"
	}
	return text
}

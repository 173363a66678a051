package blocks

import (
	"fmt"
	"regexp"
	"strings"
)

// Escaping has two judges. WordPress must not find a tag, a shortcode or a URL to embed, and the editor must
// save the same bytes. The editor turns "&#91;" back into "[" everywhere but in code, so an entity would
// protect text only until someone saves the post. An element around the bracket lasts.

var (
	cleaner     = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD")
	textEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\u00a0", "&nbsp;", "\n", "<br>")
	codeEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\u00a0", "&nbsp;", "[", "&#91;")
	attrEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")

	bracket = regexp.MustCompile(`\[[ \]]?`) // no shortcode's name begins with one of these two
	entity  = regexp.MustCompile(`&(#?[a-zA-Z0-9]+);`)
	loneURL = regexp.MustCompile(`(?im)^([ \t\f]*)(https?:)//([^\s<>"]+[ \t\f]*)$`)
)

// brokenURL is a loneURL that WordPress does not embed.
const brokenURL = "$1<span>$2</span>//$3"

// urlMender undoes that where it is not needed.
var urlMender = strings.NewReplacer("<span>http:</span>//", "http://", "<span>https:</span>//", "https://")

func clean(text string) string { return cleaner.Replace(strings.ToValidUTF8(text, "\uFFFD")) }

// defuse replaces each bracket that could begin a shortcode.
func defuse(text, with string) string {
	return bracket.ReplaceAllStringFunc(text, func(found string) string {
		if found == "[" {
			return with
		}
		return found
	})
}

func escapeText(text string) string {
	return loneURL.ReplaceAllString(defuse(textEscaper.Replace(clean(text)), "<span>[</span>"), brokenURL)
}

func escapeCode(code string) string {
	// The editor protects only the first URL that is alone on a line, and only in lower case.
	first := true
	return loneURL.ReplaceAllStringFunc(codeEscaper.Replace(clean(code)), func(line string) string {
		if m := loneURL.FindStringSubmatch(line); first && m[2] == strings.ToLower(m[2]) {
			first = false
			return m[1] + m[2] + "&#47;&#47;" + m[3]
		}
		return loneURL.ReplaceAllString(line, brokenURL)
	})
}

// joiner is invisible. In an HTML attribute, which can hold no element, it breaks up a shortcode,
// and text like "&amp;", which the editor would decode twice.
const joiner = "\u2060"

var joinerRemover = strings.NewReplacer("["+joiner, "[", "&"+joiner, "&")

func attr(name, value string) string {
	value = entity.ReplaceAllString(defuse(clean(value), "["+joiner), "&"+joiner+"$1;")
	return " " + name + `="` + attrEscaper.Replace(value) + `"`
}

func optionalAttr(name, value string) string {
	if value == "" {
		return ""
	}
	return attr(name, value)
}

var (
	urlEscaper = strings.NewReplacer("\t", "", "\n", "", " ", "%20", `"`, "%22", "<", "%3C", ">", "%3E",
		"[", "%5B", "]", "%5D", "\u00a0", "%C2%A0")
	ipv6Host  = regexp.MustCompile(`^(\w+:)?//\[[0-9a-fA-F:.]+\]`)
	scriptURL = regexp.MustCompile(`(?i)^(javascript|vbscript|data):`)
)

// cleanURL returns a URL that means the same, and holds nothing that WordPress or the editor would interpret.
func cleanURL(url string) (string, error) {
	url = strings.TrimFunc(clean(url), func(r rune) bool { return r <= ' ' })
	host := ipv6Host.FindString(url)
	url = host + entity.ReplaceAllString(urlEscaper.Replace(url[len(host):]), "&$1%3B")
	if scheme := scriptURL.FindString(url); scheme != "" {
		return "", fmt.Errorf("a %s URL is not allowed", strings.ToLower(scheme))
	}
	return url, nil
}

// exactAttr writes a value that is known to be harmless, such as the result of cleanURL, unless it is empty.
func exactAttr(name, value string) string {
	if value == "" {
		return ""
	}
	return " " + name + `="` + attrEscaper.Replace(value) + `"`
}

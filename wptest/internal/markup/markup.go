// Package markup rewrites text the way WordPress does when it stores or shows it.
package markup

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	tag             = regexp.MustCompile(`(?s)<[a-zA-Z/!][^>]*>`)
	entity          = regexp.MustCompile(`&(?:#\d+|#x[0-9a-fA-F]+|[a-zA-Z0-9]+);`)
	ampersand       = regexp.MustCompile(entity.String() + `|&`)
	blockComment    = regexp.MustCompile(`(?s)<!-- /?wp:.*?-->`)
	blockLevel      = regexp.MustCompile(`^<(?:p|div|ul|ol|h[1-6]|blockquote|pre|table|figure|hr)\b`)
	blankLine       = regexp.MustCompile(`\n\s*\n`)
	openingQuote    = regexp.MustCompile(`(^|[\s(\[])(["'])(\S)`)
	droppedFromLine = regexp.MustCompile(`(?is)<script\b.*?</script>|<style\b.*?</style>|%[0-9a-f]{2}`)
	slugToken       = regexp.MustCompile(`(?s)%[0-9a-fA-F]{2}|.`)

	punctuation = strings.NewReplacer("...", "&#8230;", "---", "&#8212;", " -- ", " &#8212; ", "--", "&#8211;",
		" - ", " &#8211; ", `"`, "&#8221;", "'", "&#8217;")
	openingQuotes = strings.NewReplacer(`"`, "&#8220;", "'", "&#8216;")
	angles        = strings.NewReplacer("<", "&lt;", ">", "&gt;")
	quotes        = strings.NewReplacer(`"`, "&quot;", "'", "&#039;")
)

// StripTags removes HTML tags and comments.
func StripTags(s string) string {
	if !strings.Contains(s, "<") {
		return s
	}
	return tag.ReplaceAllString(s, "")
}

// Line reduces s to one line without tags, scripts or percent escapes, as WordPress does to names.
func Line(s string) string {
	return strings.Join(strings.Fields(StripTags(droppedFromLine.ReplaceAllString(s, ""))), " ")
}

func escapeAmpersands(s, escaped string) string {
	if !strings.Contains(s, "&") {
		return s
	}
	return ampersand.ReplaceAllStringFunc(s, func(m string) string {
		if m == "&" {
			return escaped
		}
		return m
	})
}

// ampersands escapes the ampersands that do not begin an entity.
func ampersands(s string) string { return escapeAmpersands(s, "&amp;") }

// Name is a term's or user's name as it is stored: one line, with &, < and > escaped once.
func Name(s string) string { return angles.Replace(ampersands(Line(s))) }

// Escape escapes s for HTML, leaving its entities alone.
func Escape(s string) string { return quotes.Replace(angles.Replace(ampersands(s))) }

// Texturize curls the quotes, and turns the dashes, ellipses and ampersands outside tags into entities.
func Texturize(s string) string {
	if !strings.ContainsAny(s, `&"'`) && !strings.Contains(s, "...") && !strings.Contains(s, "--") && !strings.Contains(s, " - ") {
		return s
	}
	return mapMarkup(s, func(text string) string {
		return punctuation.Replace(openingQuote.ReplaceAllStringFunc(escapeAmpersands(text, "&#038;"), openingQuotes.Replace))
	}, func(tag string) string { return tag })
}

// HasBlocks reports whether s was written in the block editor.
func HasBlocks(s string) bool { return strings.Contains(s, "<!-- wp:") }

// Content renders a post's or comment's text: blocks lose their delimiters, other text gains paragraphs.
func Content(s string) string {
	if HasBlocks(s) {
		return Texturize(blockComment.ReplaceAllString(s, ""))
	}
	paragraphs := []string{s}
	if strings.Contains(s, "\n") {
		paragraphs = blankLine.Split(s, -1)
	}
	var b strings.Builder
	for _, p := range paragraphs {
		switch p = Texturize(strings.TrimSpace(p)); {
		case p == "":
		case p[0] == '<' && blockLevel.MatchString(p):
			b.WriteString(p + "\n")
		default:
			b.WriteString("<p>" + strings.ReplaceAll(p, "\n", "<br />\n") + "</p>\n")
		}
	}
	return b.String()
}

// Summary is the excerpt WordPress makes of content when the author wrote none: its first limit words.
func Summary(content string, limit int) string {
	content, _, _ = strings.Cut(content, "<!--more-->")
	words := strings.Fields(StripTags(content))
	if len(words) > limit {
		words = append(words[:limit], "[&hellip;]")
	}
	return strings.Join(words, " ")
}

// Slug turns a title into a slug. Letters outside Latin become lower-case percent escapes.
func Slug(s string) string { return QuerySlug(strings.ReplaceAll(RemoveAccents(s), "×", "x")) }

// QuerySlug is the slug that a search for posts by slug looks for. Unlike Slug it escapes accents.
func QuerySlug(s string) string {
	const limit = 200
	s = strings.ToLower(StripTags(s))
	if strings.Contains(s, "&") {
		s = entity.ReplaceAllString(s, "")
	}
	tokens := strings.Split(s, "")
	if strings.Contains(s, "%") {
		tokens = slugToken.FindAllString(s, -1)
	}
	var slug []byte
	for _, token := range tokens {
		var add []byte
		switch c := token[0]; {
		case c >= 'a' && c <= 'z', c >= '0' && c <= '9', c == '_', c == '%' && len(token) == 3:
			add = []byte(token)
		case strings.ContainsAny(token, " \t\n\r-./\u00a0–—"):
			if len(slug) > 0 && slug[len(slug)-1] != '-' {
				add = []byte{'-'}
			}
		case c >= 0x80 && !strings.ContainsAny(token, "‘’“”„«»…©®™°¡¿•"):
			for _, octet := range []byte(token) {
				add = fmt.Appendf(add, "%%%02x", octet)
			}
		}
		if len(slug)+len(add) > limit {
			break
		}
		slug = append(slug, add...)
	}
	return strings.TrimSuffix(string(slug), "-")
}

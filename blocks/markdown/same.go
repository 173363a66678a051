package markdown

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/wordpress/wordpress/blocks"
)

// outline lists the blocks of content with their attributes, as far as [look] does not show those.
func outline(content string) string {
	doc, err := blocks.Parse(content)
	if err != nil {
		return content
	}
	var lines []string
	for b := range doc.All() {
		var attrs []string
		for name, value := range b.Attrs().All() {
			if name != "anchor" && name != "hasFixedLayout" { // editors differ on storing these
				attrs = append(attrs, fmt.Sprintf("%q=%q", name, value))
			}
		}
		// Older lists and quotes have no blocks inside.
		implied := b.Parent() != nil && (b.Name() == "core/list-item" || b.Name() == "core/paragraph")
		if b.Name() != "" && (len(attrs) > 0 || !implied) {
			slices.Sort(attrs)
			lines = append(lines, b.Name()+" "+strings.Join(attrs, " "))
		}
	}
	return strings.Join(lines, "\n")
}

var (
	// active is text that WordPress may replace, so that its spelling matters: a shortcode, or a URL on its own line.
	active = regexp.MustCompile(`\[[^ \]]|(?i)\n\s*https?://\S+\s*\n`)
	// defaultClasses say no more than the tag that they are on.
	defaultClasses = strings.Fields(`wp-block-heading wp-block-list wp-block-quote wp-block-code wp-block-separator
		has-alpha-channel-opacity`)
	whiteSpace = regexp.MustCompile(`[` + spaces + `]+`)
)

// look spells alike all content that gives the same page, whether it is made of blocks or classic.
func look(content string) string {
	var out strings.Builder
	var pending string // text, whose last space counts only if no layout follows
	var figure string  // the end tag that stands for the open figure's
	verbatim, afterLayout := 0, true
	for source, token := range tokens(delimiter.ReplaceAllString(content, "")) {
		if token.Type == html.TextToken {
			switch {
			case verbatim > 0 && !strings.Contains(source, "["):
				out.WriteString(textEscaper.Replace(token.Data))
			case verbatim > 0 || active.MatchString(source):
				pending += "<active>" + source
			default:
				pending += whiteSpace.ReplaceAllString(textEscaper.Replace(token.Data), " ")
			}
			continue
		}
		layout := token.Type != html.CommentToken && (token.Data == "br" || slices.Contains(layoutTags, token.Data))
		if afterLayout {
			pending = strings.TrimLeft(pending, " ")
		}
		if layout {
			pending = strings.TrimRight(pending, " ")
		}
		out.WriteString(pending)
		pending, afterLayout = "", layout

		tag := source
		switch token.Type {
		case html.EndTagToken:
			if tag = "</" + token.Data + ">"; token.Data == "figure" {
				tag = figure
			}
			if token.Data == "pre" || slices.Contains(rawTextTags, token.Data) {
				verbatim = max(verbatim-1, 0)
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			switch tag = startTag(token.Data, tellingAttrs(token)); {
			case tag == `<figure class="wp-block-image">`:
				tag, figure = "<p>", "</p>"
			case tag == `<figure class="wp-block-table">`:
				tag, figure = "", ""
			case token.Data == "figure":
				figure = "</figure>"
			case token.Data == "pre" || slices.Contains(rawTextTags, token.Data):
				verbatim++
			case strings.Contains(strings.ReplaceAll(source, "["+joiner, ""), "["):
				tag = source // a shortcode runs in an attribute too
			}
		default:
		}
		out.WriteString(tag)
	}
	return out.String() + strings.Trim(pending, " ")
}

func tellingAttrs(token html.Token) (attrs []html.Attribute) {
	for _, a := range token.Attr {
		switch a.Key {
		case "class":
			classes := slices.DeleteFunc(strings.FieldsFunc(a.Val, isSpace), func(c string) bool { return slices.Contains(defaultClasses, c) })
			if a.Val = strings.Join(classes, " "); a.Val == "" {
				continue
			}
		case "href", "src":
			a.Val = nonASCII.ReplaceAllStringFunc(a.Val, unescapeURL)
		}
		attrs = append(attrs, a)
	}
	slices.SortStableFunc(attrs, func(a, b html.Attribute) int { return strings.Compare(a.Key, b.Key) })
	return attrs
}

// nonASCII are escapes that a browser would make anyway.
var nonASCII = regexp.MustCompile(`(%[89a-fA-F][0-9a-fA-F])+`)

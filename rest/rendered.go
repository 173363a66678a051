package rest

import (
	"strings"

	"golang.org/x/net/html"
)

// Rendered is a text field that WordPress sends as HTML, such as a title or content.
type Rendered struct {
	// Raw is the stored value, which is sent in the edit context only.
	Raw string `json:"raw,omitzero"`
	// Rendered is the HTML, exactly as sent.
	Rendered string `json:"rendered"`
	// Protected reports that a password hides the text.
	Protected bool `json:"protected,omitzero"`
	// BlockVersion is 1 for content that holds blocks, in the edit context.
	BlockVersion int `json:"block_version,omitzero"`
}

// Text returns Rendered as plain text: entities decoded, tags, scripts and styles dropped,
// and a line for each paragraph. Escape it before putting it in a page.
func (r Rendered) Text() string { return plainText(r.Rendered) }

func plainText(markup string) string {
	var (
		text         strings.Builder
		gap          string // white space owed before the next word
		hidden       string // the element whose content is being skipped
		preformatted bool
	)
	write := func(s string) {
		if text.Len() > 0 {
			text.WriteString(gap)
		}
		text.WriteString(s)
		gap = ""
	}
	tokens := html.NewTokenizer(strings.NewReader(markup))
	for {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			return strings.TrimRight(text.String(), htmlSpace)
		case html.TextToken:
			switch {
			case hidden != "":
			case preformatted:
				write(string(tokens.Text()))
			default:
				for _, r := range string(tokens.Text()) {
					if !strings.ContainsRune(htmlSpace, r) {
						write(string(r))
					} else if gap == "" {
						gap = " "
					}
				}
			}
		case html.StartTagToken, html.EndTagToken, html.SelfClosingTagToken:
			tag, _ := tokens.TagName()
			switch name := string(tag); name {
			case "script", "style", "template", "noscript", "iframe":
				if kind == html.StartTagToken && hidden == "" {
					hidden = name
				} else if kind == html.EndTagToken && hidden == name {
					hidden = ""
				}
			case "td", "th":
				if gap == "" {
					gap = " "
				}
			case "pre":
				preformatted, gap = kind == html.StartTagToken, "\n"
			case "p", "br", "div", "li", "ul", "ol", "dl", "dt", "dd", "tr", "table", "blockquote", "figure", "figcaption", "hr",
				"h1", "h2", "h3", "h4", "h5", "h6", "section", "article", "aside", "header", "footer", "details", "summary":
				gap = "\n"
			}
		}
	}
}

const htmlSpace = " \t\n\r\f"

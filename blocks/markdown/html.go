package markdown

import (
	"iter"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// spaces are white space to HTML, which a no-break space is not.
const spaces = " \t\n\f\r"

// joiner is how package blocks breaks up a shortcode in an attribute.
const joiner = "\u2060"

var (
	// layoutTags end a paragraph, and the white space around them means nothing.
	layoutTags = strings.Fields(`address article aside blockquote caption center dd details dialog dir div dl dt fieldset figcaption figure
		footer form h1 h2 h3 h4 h5 h6 header hgroup hr li listing main menu nav ol p plaintext pre search section summary
		table tbody td tfoot th thead tr ul xmp`)
	voidTags    = strings.Fields("area base br col embed hr img input link meta param source track wbr")
	rawTextTags = strings.Fields("iframe noembed noframes noscript script style xmp")

	textEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\u00a0", "&nbsp;")
	codeEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\u00a0", "&nbsp;", "[", "&#91;", "://", ":&#47;&#47;")
	attrEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\u00a0", "&nbsp;", `"`, "&quot;")

	// These undo the guards that blocks.Plain puts on text.
	urlMender     = strings.NewReplacer("<span>http:</span>//", "http://", "<span>https:</span>//", "https://")
	bracketMender = strings.NewReplacer("<span>[</span>", "[", "["+joiner, "[")
)

// parseHTML returns an element that holds the markup.
func parseHTML(markup string) (*html.Node, error) {
	root := &html.Node{Type: html.ElementNode, Data: "div", DataAtom: atom.Div}
	nodes, err := html.ParseFragment(strings.NewReader(markup), root)
	for _, n := range nodes {
		root.AppendChild(n)
	}
	return root, err
}

// tokens yields each token with its source. A tag that the markup ends in the middle of comes as text.
func tokens(markup string) iter.Seq2[string, html.Token] {
	return func(yield func(string, html.Token) bool) {
		z, done := html.NewTokenizer(strings.NewReader(markup)), 0
		for z.Next() != html.ErrorToken {
			source := markup[done : done+len(z.Raw())]
			if done += len(source); !yield(source, z.Token()) {
				return
			}
		}
		if rest := markup[done:]; rest != "" {
			yield(rest, html.Token{Type: html.TextToken, Data: rest})
		}
	}
}

// openTags are the elements that have begun and not ended.
type openTags []string

func (open *openTags) see(token html.Token) {
	switch {
	case token.Type == html.StartTagToken && !slices.Contains(voidTags, token.Data):
		*open = append(*open, token.Data)
	case token.Type == html.EndTagToken:
		// It also ends what was left open inside it, such as <li>.
		for i := len(*open) - 1; i >= max(0, len(*open)-maxDepth); i-- {
			if (*open)[i] == token.Data {
				*open = (*open)[:i]
				return
			}
		}
	}
}

func startTag(name string, attrs []html.Attribute) string {
	var tag strings.Builder
	tag.WriteString("<" + name)
	for _, a := range attrs {
		if a.Namespace != "" {
			a.Key = a.Namespace + ":" + a.Key
		}
		tag.WriteString(" " + a.Key + `="` + attrEscaper.Replace(a.Val) + `"`)
	}
	return tag.String() + ">"
}

func attribute(attrs []html.Attribute, name string) string {
	if i := slices.IndexFunc(attrs, func(a html.Attribute) bool { return a.Key == name }); i >= 0 {
		return attrs[i].Val
	}
	return ""
}

// isPlain reports whether n is the element, with no attributes but those allowed.
func isPlain(n *html.Node, tag string, allowed ...string) bool {
	return n.Type == html.ElementNode && n.Data == tag &&
		!slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return !slices.Contains(allowed, a.Key) })
}

func isSpace(c rune) bool { return strings.ContainsRune(spaces, c) }

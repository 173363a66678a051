package markdown

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/wordpress/wordpress/blocks"
)

// FromBlocks converts a post's raw content, blocks or classic HTML, to Markdown, and loses nothing. Formatting that
// Markdown lacks stays HTML, and any other block travels as it is in a fence tagged "block". [ToBlocks] with
// TrustHTML gives the content back, with classic text as blocks. The error matches [blocks.ErrTooLarge].
func FromBlocks(content string) (string, error) {
	content = lineEnds.Replace(strings.ToValidUTF8(strings.ReplaceAll(content, "\x00", "\uFFFD"), "\uFFFD"))
	if content = strings.Trim(content, spaces); content == "" {
		return "", nil
	}
	doc, err := blocks.Parse(content)
	if err != nil {
		return "", err
	}
	for source, token := range tokens(content) {
		if token.Type == html.TextToken && delimiter.MatchString(source) { // in a script, a block's spelling matters
			return fence(content) + "\n", nil
		}
	}
	var parts []part
	classic := !hasBlocks(content)
	for _, b := range doc.Blocks() {
		source, err := blocks.Serialize(b)
		switch {
		case err != nil: // damaged
			return fence(content) + "\n", nil
		case b.Name() != "":
			parts = append(parts, blockPart(b, source))
		case classic:
			parts = append(parts, classicParts(blocks.AutoParagraphs(source))...)
		default:
			parts = append(parts, classicParts(source)...)
		}
	}

	// Each part reads back by itself. The whole must too, or else it travels in one piece.
	var contents []string
	for _, p := range parts {
		contents = append(contents, p.content)
	}
	if want := strings.Join(contents, "\n\n"); slices.ContainsFunc(contents, hasBlocks) {
		if noted, ok := withFootnotes(parts); ok && readBack(noted) == want {
			return noted, nil
		}
		if whole := join(parts); readBack(whole) == want {
			return whole, nil
		}
	}
	return fence(content) + "\n", nil
}

// A part is a top-level piece of Markdown, with the content that it reads back as.
type part struct{ markdown, content string }

var listStart = regexp.MustCompile(`^(-|\d+\.)(\s|$)`)

func join(parts []part) string {
	var pieces []string
	for i, p := range parts {
		if i > 0 && listStart.MatchString(p.markdown) && listStart.MatchString(parts[i-1].markdown) &&
			(p.markdown[0] == '-') == (parts[i-1].markdown[0] == '-') {
			pieces = append(pieces, listBreak)
		}
		pieces = append(pieces, p.markdown)
	}
	return strings.Join(pieces, "\n\n") + "\n"
}

var spoken = strings.Fields("core/paragraph core/heading core/list core/quote core/code core/table core/image core/separator")

func blockPart(b *blocks.Block, source string) part {
	switch {
	case b.Name() == "core/html" || b.Name() == "core/more":
		if raw := strings.Trim(b.HTML(), spaces); readBack(raw) == source {
			return part{raw, source}
		}
	case slices.Contains(spoken, b.Name()):
		if p, ok := translate(source, func(back string) bool { return outline(back) == outline(source) && look(back) == look(source) }); ok {
			return p
		}
	}
	return part{fence(source), source}
}

// classicParts takes HTML one top-level element at a time.
func classicParts(markup string) (parts []part) {
	markup = strings.ReplaceAll(markup, "<p><!--more--></p>", "<!--more-->")
	var open openTags
	carried, start, end := 0, 0, 0
	carry := func(until int) {
		if raw := strings.Trim(markup[carried:until], spaces); raw != "" {
			parts = append(parts, part{fence(raw), raw})
		}
	}
	for source, token := range tokens(markup) {
		if len(open) == 0 {
			start = end
		}
		end += len(source)
		if open.see(token); len(open) > 0 || token.Type == html.TextToken {
			continue
		}
		element := markup[start:end]
		p, ok := part{}, element == "<!--more-->"
		if ok {
			p = part{element, readBack(element)}
		} else if token.Type != html.CommentToken && slices.Contains(layoutTags, token.Data) {
			p, ok = translate(element, func(back string) bool { return look(back) == look(element) })
		}
		if ok {
			carry(start)
			parts, carried = append(parts, p), end
		}
	}
	carry(len(markup))
	return parts
}

// translate finds Markdown that reads back as the same. Where marks such as ** do not, tags may.
func translate(markup string, same func(back string) bool) (part, bool) {
	for _, keepTags := range []bool{false, true} {
		markdown := convert(markup, keepTags)
		if back := readBack(markdown); back != "" && same(back) {
			return part{markdown, back}, true
		}
	}
	return part{}, false
}

var absoluteURL = regexp.MustCompile(`^([/?]|[a-zA-Z][a-zA-Z0-9+.-]+:)`)

// readBack is empty on failure. A relative URL is one, since in Markdown it would come to mean a file.
func readBack(markdown string) string {
	link := func(url string) (string, error) {
		if !absoluteURL.MatchString(url) {
			return "", errors.ErrUnsupported
		}
		return url, nil
	}
	image := func(url string) (string, int64, error) {
		url, err := link(url)
		return url, 0, err
	}
	content, _ := (&reader{Options: Options{TrustHTML: true, Link: link, Image: image}}).read(markdown)
	return content
}

var backticks = regexp.MustCompile("`{3,}")

func fence(content string) string {
	marks := "```"
	for _, run := range backticks.FindAllString(content, -1) {
		marks = max(marks, run+"`")
	}
	return marks + fenceTag + "\n" + content + "\n" + marks
}

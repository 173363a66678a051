package markdown

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
)

// A converter sorts its own tables while it works, so goroutines do not share one.
var converters = sync.Pool{New: func() any {
	return converter.NewConverter(converter.WithPlugins(base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal))))
}}

// convert proposes Markdown for HTML. It may drop things, so the caller checks the result.
func convert(markup string, keepTags bool) string {
	root, err := parseHTML(urlMender.Replace(bracketMender.Replace(delimiter.ReplaceAllString(markup, ""))))
	if err != nil {
		return ""
	}
	s := shield{keepTags: keepTags}
	s.prepare(root, false)
	library := converters.Get().(*converter.Converter)
	defer converters.Put(library)
	markdown, err := library.ConvertNode(root)
	if err != nil {
		return ""
	}
	if !keepTags {
		markdown = trailingSpaces.ReplaceAll(markdown, nil)
	}
	return s.restore(string(markdown))
}

// A shield takes what the library would drop or respell past it, as numbers between two characters that no text has.
type shield struct {
	keepTags bool
	hidden   []string
}

var (
	placeholder    = regexp.MustCompile("\uFDD0(\\d+)\uFDD1")
	trailingSpaces = regexp.MustCompile(`(?m) +$`)
	// overlooked would become an entity, a link, a note or struck-out text, and the library does not escape it.
	overlooked = regexp.MustCompile(`&#?\w+;|://|\bwww\.|\b@\b|~|\[\^|\{#`)
)

func (s *shield) hide(verbatim string) string {
	s.hidden = append(s.hidden, verbatim)
	return "\uFDD0" + strconv.Itoa(len(s.hidden)-1) + "\uFDD1"
}

func (s *shield) restore(markdown string) string {
	return placeholder.ReplaceAllStringFunc(markdown, func(found string) string {
		if i, err := strconv.Atoi(strings.Trim(found, "\uFDD0\uFDD1")); err == nil && i < len(s.hidden) {
			return s.hidden[i]
		}
		return found
	})
}

func (s *shield) node(verbatim string) *html.Node {
	return &html.Node{Type: html.TextNode, Data: s.hide(verbatim)}
}

func (s *shield) prepare(parent *html.Node, inLink bool) {
	for _, n := range slices.Collect(parent.ChildNodes()) {
		switch {
		case n.Type == html.TextNode:
			s.text(n, inLink)
		case n.Type != html.ElementNode || n.Data == "pre":
		case slices.Contains(layoutTags, n.Data):
			s.prepare(n, false)
			if id := attribute(n.Attr, "id"); id != "" && headingLevel(n.Data) > 0 {
				n.AppendChild(s.node(" {#" + id + "}"))
			}
			if align := attribute(n.Attr, "data-align"); align != "" {
				n.Attr = append(n.Attr, html.Attribute{Key: "align", Val: align})
			}
		case s.keepTags || !hasMarks(n):
			s.prepare(n, inLink || n.Data == "a")
			s.unwrap(n)
		case n.Data != "code":
			s.prepare(n, inLink || n.Data == "a")
		}
	}
	joinText(parent)
}

// joinText does in linear time what the library would do in quadratic.
func joinText(parent *html.Node) {
	for n := range parent.ChildNodes() {
		if n.Type != html.TextNode {
			continue
		}
		pieces := []string{n.Data}
		for next := n.NextSibling; next != nil && next.Type == html.TextNode; next = n.NextSibling {
			pieces = append(pieces, next.Data)
			parent.RemoveChild(next)
		}
		n.Data = strings.Join(pieces, "")
	}
}

func (s *shield) text(n *html.Node, inLink bool) {
	n.Data = overlooked.ReplaceAllStringFunc(n.Data, func(found string) string {
		switch {
		case inLink && (found == "://" || found == "www." || found == "@"):
			return found
		case found == "www.":
			return s.hide(`www\.`)
		}
		return s.hide(`\` + found)
	})
	n.Data = strings.ReplaceAll(n.Data, "\u00a0", s.hide("&nbsp;"))
	if n.Parent.Data == "li" && n.PrevSibling == nil {
		if rest, ok := strings.CutPrefix(n.Data, openTask); ok {
			n.Data = s.hide("[ ] ") + rest
		} else if rest, ok := strings.CutPrefix(n.Data, doneTask); ok {
			n.Data = s.hide("[x] ") + rest
		}
	}
}

// hasMarks reports whether the library writes all of an inline element.
func hasMarks(n *html.Node) bool {
	return isPlain(n, "strong") || isPlain(n, "em") || isPlain(n, "a", "href", "title") || isPlain(n, "img", "src", "alt", "title") ||
		isPlain(n, "code") && n.FirstChild != nil && n.FirstChild == n.LastChild && n.FirstChild.Type == html.TextNode
}

// unwrap replaces an element with its content between its tags.
func (s *shield) unwrap(n *html.Node) {
	before, after := startTag(n.Data, n.Attr), "</"+n.Data+">"
	if isPlain(n, "s") && !s.keepTags {
		before, after = "~~", "~~"
	} else if isPlain(n, "br") && !s.keepTags && n.Parent.Data == "p" && n.Parent.Parent.Parent == nil {
		before = "\\\n" // elsewhere the next line would need indenting
		if next := n.NextSibling; next != nil && next.Type == html.TextNode {
			next.Data = strings.TrimLeft(next.Data, spaces)
		}
	}
	n.Parent.InsertBefore(s.node(before), n)
	for c := n.FirstChild; c != nil; c = n.FirstChild {
		n.RemoveChild(c)
		n.Parent.InsertBefore(c, n)
	}
	if !slices.Contains(voidTags, n.Data) {
		n.Parent.InsertBefore(s.node(after), n)
	}
	n.Parent.RemoveChild(n)
}

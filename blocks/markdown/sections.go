package markdown

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/wordpress/wordpress/blocks"
)

// Section is the text from one heading to the next.
type Section struct {
	// Path is the section's heading, after those that it stands under. It is empty before the first heading.
	Path []string
	// Anchor is the heading's id, for a link's "#". It is empty if the page has none there.
	Anchor string
	// Text is plain, without the heading. Each paragraph, list item and table row has a line, with tabs between cells.
	Text string
}

// Sections cuts content at its headings, for a search index or a language model. Give it a post's Content.Rendered,
// which also has what shortcodes and synced patterns show, or else its raw content.
func Sections(content string) []Section {
	if !hasBlocks(content) {
		content = blocks.AutoParagraphs(content)
	}
	var c cutter
	for _, token := range tokens(content) {
		c.see(token)
	}
	c.endHeading()
	c.endSection()
	return c.sections
}

type cutter struct {
	sections []Section
	current  Section
	levels   []int // of current.Path
	heading  int   // the level of the heading being read, or 0
	text     strings.Builder
	gap      string // what to write before further text
	skipping string // an element whose content is not for readers
	inPre    bool
}

func headingLevel(tag string) int {
	if len(tag) == 2 && tag[0] == 'h' && tag[1] >= '1' && tag[1] <= '6' {
		return int(tag[1] - '0')
	}
	return 0
}

func (c *cutter) see(token html.Token) {
	tag, ends := token.Data, token.Type == html.EndTagToken
	switch {
	case c.skipping != "":
		if ends && tag == c.skipping {
			c.skipping = ""
		}
	case token.Type == html.TextToken:
		c.add(token.Data)
	case token.Type == html.CommentToken:
	case token.Type == html.StartTagToken && (tag == "svg" || tag == "template" || slices.Contains(rawTextTags, tag)):
		c.skipping = tag
	case headingLevel(tag) > 0:
		if c.endHeading(); !ends {
			c.endSection()
			c.heading, c.current.Anchor = headingLevel(tag), attribute(token.Attr, "id")
		}
	case tag == "img":
		c.add(" " + strings.ReplaceAll(attribute(token.Attr, "alt"), joiner, "") + " ")
	case tag == "td" || tag == "th":
		if !ends && c.gap != "\n" {
			c.gap = strings.Trim(c.gap, " ") + "\t"
		}
	case tag == "br" && c.inPre:
		c.add("\n")
	case tag == "br" || tag == "cite" && !ends && c.gap != " " || slices.Contains(layoutTags, tag):
		if c.gap = "\n"; tag == "pre" {
			c.inPre = !ends
		}
	case c.heading > 0 && c.current.Anchor == "": // tables of contents put theirs inside the heading
		if c.current.Anchor = attribute(token.Attr, "id"); c.current.Anchor == "" && tag == "a" {
			c.current.Anchor = attribute(token.Attr, "name")
		}
	}
}

func (c *cutter) add(text string) {
	for _, char := range text {
		if !c.inPre && (isSpace(char) || char == '\u00a0') {
			if c.gap == "" {
				c.gap = " "
			}
			continue
		}
		if c.text.Len() > 0 {
			c.text.WriteString(c.gap)
		}
		c.gap = ""
		c.text.WriteRune(char)
	}
}

func (c *cutter) take() string {
	defer c.text.Reset()
	return c.text.String()
}

func (c *cutter) endHeading() {
	if c.heading == 0 {
		return
	}
	above, _ := slices.BinarySearch(c.levels, c.heading)
	c.levels = append(c.levels[:above], c.heading)
	c.current.Path = append(slices.Clone(c.current.Path[:above]), strings.Join(strings.Fields(c.take()), " "))
	c.heading = 0
}

func (c *cutter) endSection() {
	if c.current.Text = c.take(); c.current.Text != "" || len(c.current.Path) > 0 {
		c.sections = append(c.sections, c.current)
	}
}

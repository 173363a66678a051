package markdown

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"

	"github.com/wordpress/wordpress/blocks"
)

// blocks converts first and its later siblings.
func (r *reader) blocks(first ast.Node) (built []*blocks.Block) {
	for n := first; n != nil && r.err == nil; n = n.NextSibling() {
		at := n
		var some []*blocks.Block
		if raw, ok := n.(*ast.HTMLBlock); ok {
			some, n = r.rawBlock(raw)
		} else {
			some = r.block(n)
		}
		// A mistake is found here, where its line is known.
		_, err := blocks.Serialize(some...)
		r.fail(at, err)
		built = append(built, some...)
	}
	return built
}

func (r *reader) block(n ast.Node) []*blocks.Block {
	var b *blocks.Block
	switch n := n.(type) {
	case *ast.Paragraph, *ast.TextBlock:
		b = r.paragraph(n)
	case *ast.Heading:
		b = r.heading(n)
	case *ast.ThematicBreak:
		b = blocks.Separator()
	case *ast.Blockquote:
		b = blocks.Quote(r.blocks(n.FirstChild())...)
	case *ast.CodeBlock:
		b = blocks.Code("", strings.TrimSuffix(r.lines(n), "\n"))
	case *ast.FencedCodeBlock:
		if r.isBlockFence(n) {
			return r.carried(n)
		}
		b = blocks.Code(language.FindString(string(n.Language(r.source))), strings.TrimSuffix(r.lines(n), "\n"))
	case *ast.List:
		b = r.list(n)
	case *east.Table:
		b = r.table(n)
	case *east.FootnoteList:
		b = r.footnotes(n)
	}
	if b == nil {
		return nil
	}
	return []*blocks.Block{b}
}

// language finds the name in the likes of "js{1,3}", "rust,ignore" and "{.python}".
var language = regexp.MustCompile(`[\pL\pN][\pL\pN_+#.-]*`)

// fenceTag marks a fence that holds content as WordPress stores it.
const fenceTag = "block"

func (r *reader) isBlockFence(n ast.Node) bool {
	fence, ok := n.(*ast.FencedCodeBlock)
	return ok && string(fence.Language(r.source)) == fenceTag
}

func (r *reader) carried(fence ast.Node) []*blocks.Block {
	content := strings.Trim(r.lines(fence), spaces)
	if fence.Parent().Kind() != ast.KindDocument && !hasBlocks(content) {
		return []*blocks.Block{blocks.HTML(content)}
	}
	// Beside a block, classic content is taken as it stands, and gets no paragraphs.
	doc, err := blocks.Parse("<!-- wp:more /-->" + content)
	if err != nil {
		r.fail(fence, err)
		return nil
	}
	return doc.Blocks()[1:]
}

func hasBlocks(content string) bool { return strings.Contains(content, "<!-- wp:") }

func (r *reader) paragraph(n ast.Node) *blocks.Block {
	nodes := r.parse(n, r.render(n))
	if image, ok := loneImage(nodes); ok {
		image.URL, image.ID = r.imageURL(n, image.URL)
		image.Link = r.linkURL(n, image.Link)
		return blocks.Image(image)
	}
	switch text := r.write(n, nodes, false); {
	case text == "":
		return nil
	case holdsLayout(nodes):
		return blocks.HTML(text)
	default:
		return blocks.Paragraph(blocks.Markup(text))
	}
}

var ownAnchor = regexp.MustCompile(`(?:^|\s+)\{#([\pL\pN_:.-]+)\}$`)

func (r *reader) heading(n *ast.Heading) *blocks.Block {
	rendered, anchor := r.render(n), ""
	if m := ownAnchor.FindStringSubmatch(rendered); m != nil && ownAnchor.MatchString(strings.TrimSpace(r.lines(n))) {
		rendered, anchor = strings.TrimSuffix(rendered, m[0]), m[1]
		r.anchors[anchor]++
	}
	text := r.inline(n, rendered)
	if anchor == "" {
		if automatic := r.nextAnchor(text.Text()); r.Anchors || r.linked[automatic] {
			anchor = automatic
		}
	}
	b := blocks.Heading(n.Level, text)
	if _, err := blocks.Serialize(b); err == nil && anchor != "" {
		r.fail(n, b.SetAttr("anchor", anchor))
	}
	return b
}

// nextAnchor follows GitHub, for whose anchors most links in Markdown are written.
func (r *reader) nextAnchor(heading string) string {
	base := strings.Map(func(c rune) rune {
		switch {
		case c == ' ' || c == '-':
			return '-'
		case c == '_' || unicode.In(c, unicode.L, unicode.N, unicode.M):
			return unicode.ToLower(c)
		}
		return -1
	}, heading)
	anchor := base
	for base != "" && r.anchors[anchor] > 0 {
		anchor = base + "-" + strconv.Itoa(r.anchors[base])
		r.anchors[base]++
	}
	r.anchors[anchor]++
	return anchor
}

func (r *reader) list(n *ast.List) *blocks.Block {
	var items []*blocks.Block
	for item := range children(n) {
		items = append(items, r.item(item, ""))
	}
	if n.IsOrdered() {
		return blocks.OrderedList(n.Start, items...)
	}
	return blocks.List(items...)
}

// item takes the first paragraph as its text. The editor offers only lists after that, but keeps any block.
func (r *reader) item(n ast.Node, lead string) *blocks.Block {
	rest := n.FirstChild()
	if rest != nil && (rest.Kind() == ast.KindParagraph || rest.Kind() == ast.KindTextBlock) {
		lead, rest = lead+r.inline(rest, r.render(rest)).HTML(), rest.NextSibling()
	}
	parts := []blocks.Part{blocks.Markup("<li>" + lead)}
	for _, b := range r.blocks(rest) {
		parts = append(parts, b)
	}
	return blocks.Custom("list-item", nil, append(parts, blocks.Markup("</li>"))...)
}

func (r *reader) table(n *east.Table) *blocks.Block {
	var rows [][]blocks.Inline
	for row := range children(n) {
		var cells []blocks.Inline
		for cell := range children(row) {
			cells = append(cells, r.inline(cell, r.render(cell)))
		}
		rows = append(rows, cells)
	}
	align := make([]blocks.Align, len(n.Alignments))
	for i, a := range n.Alignments {
		if a != east.AlignNone {
			align[i] = blocks.Align(a.String())
		}
	}
	return blocks.Table(rows[0], rows[1:], align...)
}

var (
	moreComment = regexp.MustCompile(`^<!--\s*more\s*-->$`)
	delimiter   = regexp.MustCompile(`(?s)<!--\s+/?wp:.*?-->`)
)

// listBreak keeps two lists from running together.
const listBreak = "<!-- -->"

// rawBlock goes on to the sibling that closes what first opens, as in a <details> around Markdown,
// because the editor wants each block's tags balanced. It returns the last node that it took.
func (r *reader) rawBlock(first *ast.HTMLBlock) ([]*blocks.Block, ast.Node) {
	switch raw := strings.TrimSpace(r.lines(first)); {
	case raw == listBreak:
		return nil, first
	case moreComment.MatchString(raw):
		return []*blocks.Block{blocks.More()}, first
	}
	var whole strings.Builder
	var open openTags
	last := ast.Node(first)
	for ; ; last = last.NextSibling() {
		if last.Kind() == ast.KindHTMLBlock {
			raw := r.lines(last)
			if delimiter.MatchString(raw) {
				r.fail(last, errors.New("a block's own markup belongs in a fence tagged "+fenceTag))
			}
			whole.WriteString(r.hookRaw(last, raw, &open))
		} else {
			inner, err := blocks.Serialize(r.block(last)...)
			r.fail(last, err)
			whole.WriteString(strings.TrimSpace(delimiter.ReplaceAllString(inner, "")) + "\n")
		}
		if next := last.NextSibling(); len(open) == 0 || next == nil || next.Kind() == east.KindFootnoteList {
			break
		}
	}
	balanced := r.write(first, r.parse(first, whole.String()), true)
	if balanced == "" {
		return nil, last
	}
	return []*blocks.Block{blocks.HTML(balanced)}, last
}

func children(parent ast.Node) func(func(ast.Node) bool) {
	return func(yield func(ast.Node) bool) {
		for n := parent.FirstChild(); n != nil && yield(n); {
			n = n.NextSibling()
		}
	}
}

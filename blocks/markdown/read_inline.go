package markdown

import (
	"bufio"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
	"golang.org/x/net/html"

	"github.com/wordpress/wordpress/blocks"
)

// A task's box is a character, since WordPress strips <input> from what most users post.
const (
	openTask = "☐ "
	doneTask = "☑ "
)

// inlineRenderer replaces those of goldmark's renderers whose HTML is not the editor's.
type inlineRenderer struct{}

func (inlineRenderer) RegisterFuncs(to renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{east.KindStrikethrough, east.KindTaskCheckBox, east.KindFootnoteLink, east.KindFootnoteBacklink} {
		to.Register(kind, func(w util.BufWriter, _ []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
			var before, after string
			switch n := n.(type) {
			case *east.Strikethrough:
				before, after = "<s>", "</s>"
			case *east.TaskCheckBox:
				if before = openTask; n.IsChecked {
					before = doneTask
				}
			case *east.FootnoteLink:
				before = footnoteReference(n)
			}
			if !entering {
				before = after
			}
			_, err := w.WriteString(before)
			return ast.WalkContinue, err
		})
	}
}

// render returns the HTML of the text in n.
func (r *reader) render(n ast.Node) string {
	var out strings.Builder
	w := bufio.NewWriter(&out) // Render would make one for each child
	for c := range children(n) {
		r.fail(n, gfm.Renderer().Render(w, r.source, c))
	}
	return out.String()
}

func (r *reader) parse(n ast.Node, markup string) []*html.Node {
	root, err := parseHTML(markup)
	if r.fail(n, err); err != nil {
		return nil
	}
	return slices.Collect(root.ChildNodes())
}

func (r *reader) inline(n ast.Node, rendered string) blocks.Inline {
	nodes := r.parse(n, rendered)
	if holdsLayout(nodes) {
		r.fail(n, errors.New("HTML such as <div> cannot stand within this line; give it a line of its own"))
	}
	return blocks.Markup(r.write(n, nodes, false))
}

// write spells HTML as the editor saves it. Unless it is raw, its URLs go through the hooks and its text is defused.
func (r *reader) write(at ast.Node, nodes []*html.Node, raw bool) string {
	var out strings.Builder
	var write func(n *html.Node, within string)
	write = func(n *html.Node, within string) {
		switch {
		case n.Type == html.CommentNode:
			out.WriteString("<!--" + n.Data + "-->")
		case n.Type == html.ElementNode:
			if !raw {
				r.hook(at, n.Data, &n.Attr)
				r.defuse(at, n)
			}
			out.WriteString(startTag(n.Data, n.Attr))
			if n.Namespace == "" && slices.Contains(voidTags, n.Data) {
				return
			}
			if n.Namespace == "" && (n.Data == "a" && !raw || n.Data == "code" && raw || slices.Contains(rawTextTags, n.Data)) {
				within = n.Data
			}
			for c := range n.ChildNodes() {
				write(c, within)
			}
			out.WriteString("</" + n.Data + ">")
		case slices.Contains(rawTextTags, within):
			out.WriteString(n.Data)
		case within == "code":
			out.WriteString(codeEscaper.Replace(n.Data))
		case raw:
			out.WriteString(textEscaper.Replace(n.Data))
		default:
			text := n.Data
			if n.PrevSibling != nil && n.PrevSibling.Data == "br" && n.PrevSibling.Type == html.ElementNode {
				text = strings.TrimPrefix(text, "\n")
			}
			text = blocks.Plain(strings.ReplaceAll(text, "\n", " ")).HTML()
			if within == "a" {
				text = urlMender.Replace(text)
			}
			out.WriteString(text)
		}
	}
	for _, n := range nodes {
		write(n, "")
	}
	return strings.Trim(out.String(), spaces)
}

// defuse treats the attributes that Markdown can write as the builders do.
func (r *reader) defuse(at ast.Node, n *html.Node) {
	for i, a := range n.Attr {
		switch a.Key {
		case "alt", "title":
			n.Attr[i].Val = strings.ReplaceAll(strings.ReplaceAll(a.Val, "["+joiner, "["), "[", "["+joiner)
		case "href", "src":
			link, err := blocks.Link(a.Val, "").MarshalText()
			r.failAt(at, a.Val, err)
			_, quoted, _ := strings.Cut(string(link), `"`)
			n.Attr[i].Val = html.UnescapeString(strings.TrimSuffix(quoted, `"></a>`))
		}
	}
}

// hook puts the URL of a link or an image through its hook, and reports whether that changed anything.
func (r *reader) hook(at ast.Node, tag string, attrs *[]html.Attribute) bool {
	before := slices.Clone(*attrs)
	for i, a := range before {
		switch tag + " " + a.Key {
		case "a href":
			(*attrs)[i].Val = r.linkURL(at, a.Val)
		case "img src":
			var id int64
			if (*attrs)[i].Val, id = r.imageURL(at, a.Val); id != 0 && attribute(before, "class") == "" {
				*attrs = append(*attrs, html.Attribute{Key: "class", Val: "wp-image-" + strconv.FormatInt(id, 10)})
			}
		}
	}
	return !slices.Equal(before, *attrs)
}

// hookRaw is hook for each tag in a piece of HTML, which need not be balanced.
func (r *reader) hookRaw(at ast.Node, raw string, open *openTags) string {
	var out strings.Builder
	for source, token := range tokens(raw) {
		if open.see(token); r.hook(at, token.Data, &token.Attr) {
			source = startTag(token.Data, token.Attr)
		}
		out.WriteString(source)
	}
	return out.String()
}

func (r *reader) linkURL(at ast.Node, target string) string {
	if r.Link == nil || r.err != nil || target == "" || target[0] == '#' {
		return target
	}
	replaced, err := r.Link(target)
	r.failAt(at, unescapeURL(target), err)
	return replaced
}

func (r *reader) imageURL(at ast.Node, source string) (string, int64) {
	if source == "" {
		r.fail(at, errors.New("an image has no URL, or one that could run a script"))
	}
	if r.Image == nil || r.err != nil {
		return source, 0
	}
	replaced, id, err := r.Image(source)
	r.failAt(at, unescapeURL(source), err)
	return replaced, id
}

func unescapeURL(escaped string) string {
	if plain, err := url.PathUnescape(escaped); err == nil {
		return plain
	}
	return escaped
}

// loneImage recognizes a paragraph that is one image, perhaps in a link.
func loneImage(nodes []*html.Node) (image blocks.ImageInput, ok bool) {
	if len(nodes) != 1 {
		return image, false
	}
	n := nodes[0]
	if isPlain(n, "a", "href") && n.FirstChild != nil && n.FirstChild == n.LastChild {
		image.Link, n = attribute(n.Attr, "href"), n.FirstChild
	}
	image.URL, image.Alt, image.Title = attribute(n.Attr, "src"), attribute(n.Attr, "alt"), attribute(n.Attr, "title")
	return image, isPlain(n, "img", "src", "alt", "title")
}

func holdsLayout(nodes []*html.Node) bool {
	return slices.ContainsFunc(nodes, func(n *html.Node) bool {
		return n.Type == html.ElementNode && (slices.Contains(layoutTags, n.Data) || holdsLayout(slices.Collect(n.ChildNodes())))
	})
}

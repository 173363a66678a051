package markdown

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
	"go.yaml.in/yaml/v3"

	"github.com/wordpress/wordpress/blocks"
)

// Options says how [ToBlocks] reads. The zero value suits Markdown from anyone.
type Options struct {
	// FrontMatter is a pointer into which YAML front matter is decoded, before any hook runs. If nil, that is skipped.
	FrontMatter any
	// Image gives the URL to show for an image's, and its id in the media library or 0.
	Image func(url string) (newURL string, id int64, err error)
	// Link gives the URL to use for a link's. It does not see links within the document, such as "#setup".
	Link func(url string) (string, error)
	// Anchors gives every heading the anchor that GitHub would. Otherwise only those that the document links to get one.
	Anchors bool
	// TrustHTML lets raw HTML and fences tagged "block" through, scripts included. The output of [FromBlocks] needs it.
	// Without it they are an error, except for comments and bare tags that format text, such as <br> and <sup>.
	TrustHTML bool
}

// Error is a mistake in Markdown, or the error of a hook.
type Error struct {
	Line int // from 1, counting front matter
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("markdown: line %d: %v", e.Line, e.Err) }

// Unwrap returns Err.
func (e *Error) Unwrap() error { return e.Err }

var (
	gfm = goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithParserOptions(limits...),
		goldmark.WithRendererOptions(html.WithUnsafe(), renderer.WithNodeRenderers(util.Prioritized(inlineRenderer{}, 1))))

	lineEnds     = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	matterOpener = regexp.MustCompile(`^\s*---[ \t]*\n\s*(#.*\n\s*)*(["']?[\pL_$@][\pL\pN_ ./-]*["']?:[^/]|---)`)
	matterCloser = regexp.MustCompile(`(?m)^(---|\.\.\.)[ \t]*$`)
	yamlMistake  = regexp.MustCompile(`line (\d+): (.*)`)
)

// ToBlocks converts Markdown to content for a post. Text stays text: it never becomes a shortcode or an embed.
// An error is an [*Error], or matches [blocks.ErrTooLarge].
func ToBlocks(source string, opts Options) (string, error) {
	return (&reader{Options: opts, linked: map[string]bool{}}).read(source)
}

// reader turns one Markdown document into blocks.
type reader struct {
	Options
	source  []byte
	anchors map[string]int  // how often each was asked for
	linked  map[string]bool // the anchors that links name; nil to give none
	err     error           // the first
}

func (r *reader) read(source string) (string, error) {
	if len(source) > blocks.MaxSize {
		return "", fmt.Errorf("%w: the Markdown has %d bytes, and the limit is %d", blocks.ErrTooLarge, len(source), blocks.MaxSize)
	}
	source = lineEnds.Replace(strings.TrimPrefix(source, "\ufeff"))
	line := 0
	for text := range strings.Lines(source) {
		if line++; !utf8.ValidString(text) || strings.Contains(text, "\x00") {
			return "", &Error{line, errors.New("the text is not UTF-8; save it as that")}
		}
	}
	body, err := r.cutFrontMatter(source)
	if err != nil {
		return "", err
	}
	r.source, r.anchors = []byte(body+"\n"), map[string]int{}
	root, err := parseMarkdown(r.source)
	if err != nil {
		return "", err
	}
	if r.survey(root); r.err != nil {
		return "", r.err
	}
	// Damaged content can travel only alone, since it would swallow its neighbours.
	if only := root.FirstChild(); root.ChildCount() == 1 && r.isBlockFence(only) {
		return strings.Trim(r.lines(only), spaces), nil
	}
	content, err := blocks.Serialize(r.blocks(root.FirstChild())...)
	if r.fail(root, err); r.err != nil {
		return "", r.err
	}
	return nameFootnotes(content), nil
}

// cutFrontMatter leaves empty lines in its place, so that the others keep their numbers.
func (r *reader) cutFrontMatter(source string) (string, error) {
	if !matterOpener.MatchString(source) {
		return source, nil
	}
	start := strings.Index(source, "---")
	closer := matterCloser.FindStringIndex(source[start+1:])
	if closer == nil {
		return "", &Error{1 + strings.Count(source[:start], "\n"), errors.New("the front matter has no closing ---")}
	}
	matter := source[:start] + source[start+len("---"):start+1+closer[0]]
	if r.FrontMatter != nil {
		if err := yaml.Unmarshal([]byte(matter), r.FrontMatter); err != nil {
			line, cause := 1, strings.TrimPrefix(err.Error(), "yaml: ")
			if m := yamlMistake.FindStringSubmatch(cause); m != nil {
				_, _ = fmt.Sscan(m[1], &line)
				cause = m[2]
			}
			return "", &Error{line, fmt.Errorf("in the front matter: %s", cause)}
		}
	}
	return strings.Repeat("\n", strings.Count(matter, "\n")) + source[start+1+closer[1]:], nil
}

var harmlessHTML = regexp.MustCompile(`(?i)^(\s*(</?(b|br|code|del|em|i|ins|kbd|mark|s|small|strong|sub|sup|u) ?/?>|<!--[^<>]*-->))*\s*$`)

// survey checks the whole tree before any hook runs, and notes what blocks need to know of later ones.
func (r *reader) survey(root ast.Node) {
	depth := 0
	labelFootnotes(root)
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			depth--
			return ast.WalkContinue, nil
		}
		if depth++; depth > maxDepth {
			r.fail(n, fmt.Errorf("%w: %s", blocks.ErrTooLarge, tooDeep))
			return ast.WalkStop, nil
		}
		var raw string
		switch n := n.(type) {
		case *ast.Link:
			if anchor, ok := strings.CutPrefix(string(n.Destination), "#"); ok && r.linked != nil {
				r.linked[unescapeURL(anchor)] = true
			}
		case *ast.RawHTML:
			raw = string(n.Segments.Value(r.source))
		case *ast.HTMLBlock:
			raw = r.lines(n)
		}
		if !r.TrustHTML && (r.isBlockFence(n) || !harmlessHTML.MatchString(raw)) {
			r.fail(n, errors.New(`raw HTML and blocks need Options.TrustHTML; for the character <, write \<`))
		}
		return ast.WalkContinue, nil
	})
}

func (r *reader) lines(n ast.Node) string {
	lines := string(n.Lines().Value(r.source))
	if block, ok := n.(*ast.HTMLBlock); ok && block.HasClosure() {
		lines += string(block.ClosureLine.Value(r.source))
	}
	return lines
}

func (r *reader) fail(n ast.Node, err error) { r.failAt(n, "", err) }

// failAt blames the line of n that holds culprit, or else its first.
func (r *reader) failAt(n ast.Node, culprit string, err error) {
	if err == nil || r.err != nil {
		return
	}
	for n.Pos() < 0 && n.Parent() != nil {
		n = n.Parent()
	}
	offset := min(max(n.Pos(), 0), len(r.source))
	if n.Type() == ast.TypeBlock && culprit != "" {
		for _, line := range n.Lines().Sliced(0, n.Lines().Len()) {
			if strings.Contains(string(line.Value(r.source)), culprit) {
				offset = line.Start
				break
			}
		}
	}
	r.err = &Error{1 + strings.Count(string(r.source[:offset]), "\n"), err}
}

package markdown

import (
	"bytes"
	"fmt"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/wordpress/wordpress/blocks"
)

// Goldmark's work is quadratic in each of these, so they are checked while it parses.
const (
	// maxDepth bounds lists and quotes, whose blocks are also copied once for each level.
	maxDepth = 100
	// maxScan bounds a paragraph's length times its marks, each of which can start a search of the whole.
	maxScan = 100_000_000
	// maxCells bounds a table, whose short rows are filled up.
	maxCells = 100_000
)

// limits come before all of goldmark's own parsers, and take no text.
var limits = []parser.Option{
	parser.WithBlockParsers(util.Prioritized(depthLimit{parser.NewBlockquoteParser()}, 0)),
	parser.WithParagraphTransformers(util.Prioritized(cellLimit{}, 0)),
	parser.WithInlineParsers(util.Prioritized(scanLimit{}, -1)),
}

// An excess is the panic that stops goldmark, whose parsers have no errors.
type excess struct {
	offset int
	what   string
}

var tooDeep = fmt.Sprintf("it is nested more than %d deep", maxDepth)

func parseMarkdown(source []byte) (root ast.Node, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case excess:
			err = &Error{1 + bytes.Count(source[:cause.offset], []byte("\n")), fmt.Errorf("%w: %s", blocks.ErrTooLarge, cause.what)}
		default:
			panic(cause)
		}
	}()
	return gfm.Parser().Parse(text.NewReader(source)), nil
}

// depthLimit opens no block, so the rest of its methods are never called.
type depthLimit struct{ parser.BlockParser }

func (depthLimit) Trigger() []byte { return []byte(">-+*[0123456789") }

func (depthLimit) Open(parent ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	for depth := 0; parent != nil; parent = parent.Parent() {
		if depth++; depth > maxDepth {
			_, at := reader.Position()
			panic(excess{at.Start, tooDeep})
		}
	}
	return nil, parser.NoChildren
}

type cellLimit struct{}

func (cellLimit) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	lines := paragraph.Lines()
	for i := range lines.Len() {
		line := lines.At(i)
		row := bytes.Trim(line.Value(reader.Source()), spaces+"|")
		if len(bytes.Trim(row, spaces+"|:-")) == 0 && int64(bytes.Count(row, []byte("|"))+1)*int64(lines.Len()-i) > maxCells {
			panic(excess{line.Start, fmt.Sprintf("the table has more than %d cells", maxCells)})
		}
	}
}

type scanLimit struct{}

// scanned is the most work that the marks of a block have caused so far.
type scanned struct {
	block ast.Node
	bytes int
}

var scannedKey = parser.NewContextKey()

func (scanLimit) Trigger() []byte { return []byte("*_~`[]<") }

func (scanLimit) Parse(block ast.Node, _ text.Reader, pc parser.Context) ast.Node {
	work := pc.ComputeIfAbsent(scannedKey, func() any { return new(scanned) }).(*scanned)
	if work.block != block {
		*work = scanned{block: block}
	}
	lines := block.Lines()
	start := lines.At(0).Start
	if work.bytes += lines.At(lines.Len()-1).Stop - start; work.bytes > maxScan {
		panic(excess{start, "the paragraph is too long for so many of the marks * _ ~ ` [ ] <; divide it"})
	}
	return nil
}

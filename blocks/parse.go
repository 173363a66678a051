package blocks

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// The limits of [Parse].
const (
	MaxSize  = 32 << 20 // bytes
	MaxDepth = 10_000   // blocks inside one another
)

// ErrTooLarge is matched by the error for content past [MaxSize] or [MaxDepth].
var ErrTooLarge = errors.New("blocks: content is too large")

// ErrMalformed is matched by the error of an edit that damaged content would swallow or spoil,
// such as adding a block after one that is never closed.
var ErrMalformed = errors.New("blocks: content is malformed")

// Parse reads raw content, such as a post's Content.Raw. It fails only past [MaxSize] or [MaxDepth].
//
// Well-formed content gives the tree of WordPress's parse_blocks. A block that is never closed runs to the end.
func Parse(raw string) (*Document, error) {
	if len(raw) > MaxSize {
		return nil, fmt.Errorf("%w: it has %d bytes, and the limit is %d", ErrTooLarge, len(raw), MaxSize)
	}
	p := parsers.Get().(*parser)
	defer p.release()
	p.src = raw
	if err := p.survey(); err != nil {
		return nil, err
	}
	return p.build(), nil
}

// parser surveys the content before it builds the tree, so that all blocks take one allocation of the right
// size, and all attributes another. Allocating is most of the cost of parsing.
type parser struct {
	scanner
	delimiters []delimiter
	nodes      []node
	blocks     int
	stray      bool // the scanner stopped at a closer that closes nothing
}

// delimiter has no pointers, so a parser at rest keeps no content alive.
type delimiter struct {
	kind                           delimiterKind
	start, nameStart, nameEnd, end int32
	nodes                          int32 // how many its attributes have
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

func (p *parser) release() {
	*p = parser{delimiters: p.delimiters[:0], nodes: p.nodes[:0]}
	parsers.Put(p)
}

func (p *parser) survey() error {
	depth, done := 0, 0
	for p.scan() {
		d := delimiter{p.kind, int32(p.start), int32(p.nameStart), int32(p.nameEnd), int32(p.end), 0}
		switch {
		case p.kind == closer && depth == 0:
			p.stray = true // WordPress reads no blocks after it
			return nil
		case p.kind == closer:
			depth--
		case depth == MaxDepth:
			return fmt.Errorf("%w: blocks are nested more than %d deep", ErrTooLarge, MaxDepth)
		default:
			p.blocks++
			if depth == 0 && p.start > done {
				p.blocks++
			}
			if p.kind == opener {
				depth++
			}
			d.nodes = p.decodeAttrs()
		}
		p.delimiters, done = append(p.delimiters, d), p.end
	}
	return nil
}

func (p *parser) decodeAttrs() int32 {
	// WordPress decodes the white space after the attributes too, and a form feed is none to JSON.
	if p.attrsEnd == 0 || strings.IndexByte(p.src[p.attrsEnd:p.end], '\f') >= 0 {
		return 0
	}
	before := len(p.nodes)
	if nodes := decode(p.nodes, p.src[p.start:p.attrsEnd], p.attrsStart-p.start); nodes != nil {
		p.nodes = nodes
	}
	return int32(len(p.nodes) - before)
}

func (p *parser) build() *Document {
	doc := &Document{root: Block{isRoot: true}}
	root, raw := &doc.root, p.src
	spare, nodes := make([]Block, p.blocks), slices.Clone(p.nodes)
	add := func(parent *Block) (b *Block) {
		b, spare = &spare[0], spare[1:]
		parent.link(b, nil)
		return b
	}

	current, done := root, int32(0)
	for _, d := range p.delimiters {
		html, comment := raw[done:d.start], raw[d.start:d.end]
		done = d.end
		if d.kind == closer {
			current.tail, current.closer, current = html, comment, current.parent
			continue
		}
		if current == root && html != "" {
			add(root).tail, html = html, ""
		}
		b := add(current)
		b.name, b.lead, b.opener, b.void = raw[d.nameStart:d.nameEnd], html, comment, d.kind == void
		if d.nodes > 0 {
			b.attrs, nodes = nodes[:d.nodes], nodes[d.nodes:]
		}
		if !b.void {
			current = b
		}
	}

	switch rest := raw[done:]; {
	case current != root:
		current.tail = rest
		unclosed := fmt.Errorf("%w: a %s block is never closed", ErrMalformed, current.Name())
		for ; current != root; current = current.parent {
			current.err = unclosed
		}
	case rest != "":
		// The test is that of WordPress's has_blocks.
		root.link(&Block{tail: rest, classic: done == 0 && !strings.Contains(raw, "<!-- wp:")}, nil)
	}
	if p.stray {
		name := fullName(raw[p.nameStart:p.nameEnd])
		root.last.err = fmt.Errorf("%w: line %d closes a %s block that was not opened", ErrMalformed, lineAt(raw, p.start), name)
	}
	if p.endless > 0 {
		root.err = fmt.Errorf("%w: the attributes on line %d never end", ErrMalformed, lineAt(raw, p.endless))
	}
	return doc
}

func lineAt(src string, offset int) int { return 1 + strings.Count(src[:offset], "\n") }

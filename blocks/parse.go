package blocks

import (
	"errors"
	"fmt"
	"strings"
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
	doc := &Document{}
	root := &doc.root
	root.isRoot = true
	p := parser{scanner: scanner{src: raw}}
	current, depth, done := root, 0, 0
	var stray bool

	for !stray && p.scan() {
		html, delimiter := raw[done:p.start], raw[p.start:p.end]
		switch {
		case p.kind == closer && current == root:
			stray = true // WordPress reads no blocks after it
			continue
		case p.kind == closer:
			current.tail, current.closer = html, delimiter
			current, depth = current.parent, depth-1
		case depth == MaxDepth:
			return nil, fmt.Errorf("%w: blocks are nested more than %d deep", ErrTooLarge, MaxDepth)
		default:
			if current == root {
				p.addFreeform(root, html)
				html = ""
			}
			b := p.add(current)
			b.name, b.lead, b.opener, b.void = p.name, html, delimiter, p.kind == void
			if p.attrsEnd > 0 {
				b.attrs = p.decodeAttrs()
			}
			if !b.void {
				current, depth = b, depth+1
			}
		}
		done = p.end
	}

	if current == root {
		p.addFreeform(root, raw[done:])
	} else {
		current.tail = raw[done:]
		unclosed := fmt.Errorf("%w: a %s block is never closed", ErrMalformed, current.Name())
		for ; current != root; current = current.parent {
			current.err = unclosed
		}
	}
	if root.first.isFreeform() && root.first == root.last {
		root.first.classic = !strings.Contains(raw, "<!-- wp:") // WordPress's has_blocks
	}
	if stray {
		root.last.err = fmt.Errorf("%w: line %d closes a %s block that was not opened", ErrMalformed, lineAt(raw, p.start), fullName(p.name))
	}
	if p.endless > 0 {
		root.err = fmt.Errorf("%w: the attributes on line %d never end", ErrMalformed, lineAt(raw, p.endless))
	}
	return doc, nil
}

func lineAt(src string, offset int) int { return 1 + strings.Count(src[:offset], "\n") }

// parser allocates blocks and values many at a time, since allocating is most of the cost of parsing.
type parser struct {
	scanner
	spare []Block
	nodes []node
}

func (p *parser) add(parent *Block) *Block {
	if len(p.spare) == 0 {
		p.spare = make([]Block, min(2+(len(p.src)-p.start)/400, 128))
	}
	b := &p.spare[0]
	p.spare = p.spare[1:]
	parent.link(b, nil)
	return b
}

func (p *parser) addFreeform(root *Block, html string) {
	if html != "" {
		p.add(root).tail = html
	}
}

func (p *parser) decodeAttrs() []node {
	if strings.IndexByte(p.src[p.attrsEnd:p.end], '\f') >= 0 {
		return nil // WordPress decodes the white space after the attributes too, and this is none to JSON
	}
	if likely := (p.attrsEnd - p.attrsStart) / 10; cap(p.nodes) <= likely {
		p.nodes = make([]node, 0, 2+max(likely, min((len(p.src)-p.start)/48, 1024)))
	}
	nodes := decode(p.nodes, p.src[p.start:p.attrsEnd], p.attrsStart-p.start)
	if nodes != nil {
		p.nodes = nodes[len(nodes):]
	}
	return nodes
}

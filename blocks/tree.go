package blocks

import (
	"iter"
	"slices"
	"strings"
)

// Document is the content of a post, a template, a pattern or a block menu. The zero value is empty.
// Do not copy a Document.
type Document struct {
	root Block
}

// Block is one block, with the blocks inside it. Classic content, and the white space between a document's
// blocks, are blocks without a name, as in WordPress.
type Block struct {
	// The source is opener, each inner block after its lead, tail, and closer.
	opener, tail, closer string
	lead                 string // the parent's HTML just before this block

	name  string // as written
	attrs []node // offsets into opener; nil if it has none or they are not JSON
	err   error  // why the block cannot be put anywhere; on a root, why nothing can be edited

	parent, first, last, prev, next *Block

	void, isRoot bool
	classic      bool // freeform content that still relies on WordPress for its paragraphs
}

// String returns the content. What was not edited is byte for byte what [Parse] was given.
func (d *Document) String() string {
	var out strings.Builder
	d.root.write(&out)
	return out.String()
}

// Blocks returns the top-level blocks.
func (d *Document) Blocks() []*Block { return d.root.Blocks() }

// All yields every block, each before those inside it. The loop may edit the document: it skips a block
// that has been removed, and does not visit what is put beside or in place of the current one.
func (d *Document) All() iter.Seq[*Block] { return d.root.All() }

// Find is [Document.All] for the blocks that have one of the names. "button" means "core/button".
func (d *Document) Find(names ...string) iter.Seq[*Block] { return d.root.Find(names...) }

func fullName(name string) string {
	if name == "" || strings.Contains(name, "/") {
		return name
	}
	return "core/" + name
}

func shortName(name string) string { return strings.TrimPrefix(name, "core/") }

// Name returns the name with its namespace, such as "core/paragraph", or "" for content outside any block.
func (b *Block) Name() string { return fullName(b.name) }

// Parent returns the block that holds b, or nil.
func (b *Block) Parent() *Block {
	if b.parent == nil || b.parent.isRoot {
		return nil
	}
	return b.parent
}

// Blocks returns the blocks directly inside b.
func (b *Block) Blocks() []*Block {
	var inner []*Block
	for c := b.first; c != nil; c = c.next {
		inner = append(inner, c)
	}
	return inner
}

// All is [Document.All] for the blocks inside b.
func (b *Block) All() iter.Seq[*Block] {
	return func(yield func(*Block) bool) { b.walk(yield) }
}

// Find is [Document.Find] for the blocks inside b.
func (b *Block) Find(names ...string) iter.Seq[*Block] {
	return func(yield func(*Block) bool) {
		b.walk(func(c *Block) bool {
			return !slices.ContainsFunc(names, c.is) || yield(c)
		})
	}
}

func (b *Block) is(name string) bool { return shortName(b.name) == shortName(name) }

func (b *Block) walk(yield func(*Block) bool) bool {
	for c := b.first; c != nil; {
		next := c.next
		if c.parent == b && (!yield(c) || c.parent == b && !c.walk(yield)) {
			return false
		}
		c = next
	}
	return true
}

// HTML returns the block's own HTML, without its delimiters and inner blocks: WordPress's innerHTML.
func (b *Block) HTML() string { return b.htmlWith("") }

func (b *Block) htmlWith(marker string) string {
	if b.first == nil {
		return b.tail
	}
	var out strings.Builder
	for c := b.first; c != nil; c = c.next {
		out.WriteString(c.lead)
		out.WriteString(marker)
	}
	out.WriteString(b.tail)
	return out.String()
}

func (b *Block) write(out *strings.Builder) {
	out.WriteString(b.opener)
	for c := b.first; c != nil; c = c.next {
		out.WriteString(c.lead)
		c.write(out)
	}
	out.WriteString(b.tail)
	out.WriteString(b.closer)
}

// link puts c into b before next, or last if next is nil.
func (b *Block) link(c, next *Block) {
	c.parent, c.next = b, next
	if next == nil {
		c.prev, b.last = b.last, c
	} else {
		c.prev, next.prev = next.prev, c
	}
	if c.prev == nil {
		b.first = c
	} else {
		c.prev.next = c
	}
}

// unlink leaves b.next, so that a walk that has come to b can go on.
func (b *Block) unlink() {
	if b.prev == nil {
		b.parent.first = b.next
	} else {
		b.prev.next = b.next
	}
	if b.next == nil {
		b.parent.last = b.prev
	} else {
		b.next.prev = b.prev
	}
	b.parent = nil
}

func (b *Block) clone() *Block {
	c := &Block{opener: b.opener, tail: b.tail, closer: b.closer, name: b.name, attrs: b.attrs, void: b.void, classic: b.classic}
	for inner := b.first; inner != nil; inner = inner.next {
		c.link(inner.clone(), nil)
		c.last.lead = inner.lead
	}
	return c
}

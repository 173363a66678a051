package blocks

import (
	"errors"
	"fmt"
	"strings"
)

// gap is what the editor puts between blocks.
const gap = "\n\n"

var errNoParent = errors.New("blocks: the block is not in a document or in another block")

// Serialize returns the content that consists of the blocks, or the first mistake that was made in building them.
func Serialize(blocks ...*Block) (string, error) {
	var doc Document
	if err := doc.Append(blocks...); err != nil {
		return "", err
	}
	return doc.String(), nil
}

// Append adds copies of the blocks at the end. An edit that fails changes nothing.
//
// WordPress adds a classic post's paragraphs only while it has no blocks, so the first block to enter
// such a document writes them out, with [AutoParagraphs].
func (d *Document) Append(blocks ...*Block) error {
	d.root.isRoot = true
	return d.root.Append(blocks...)
}

// Append adds copies of the blocks after the last one inside b.
func (b *Block) Append(blocks ...*Block) error {
	if b.last != nil {
		return b.last.InsertAfter(blocks...)
	}
	copies, err := b.admit(blocks)
	if err != nil || len(copies) == 0 {
		return err
	}
	if b.err != nil {
		return b.err
	}
	var lead string
	if !b.isRoot {
		if lead, err = b.makeRoom(); err != nil {
			return err
		}
	}
	b.place(copies, nil, lead)
	return nil
}

// InsertBefore puts copies of the blocks before b.
func (b *Block) InsertBefore(blocks ...*Block) error {
	copies, err := b.admitBeside(blocks)
	if err != nil || len(copies) == 0 {
		return err
	}
	b.parent.place(copies, b, b.lead)
	b.lead = ""
	b.separate()
	return nil
}

// InsertAfter puts copies of the blocks after b.
func (b *Block) InsertAfter(blocks ...*Block) error {
	copies, err := b.admitBeside(blocks)
	if err != nil || len(copies) == 0 {
		return err
	}
	if b.err != nil {
		return b.err
	}
	b.parent.place(copies, b.next, "")
	copies[0].separate()
	return nil
}

// Replace puts copies of the blocks in b's place. They may hold b, as in b.Replace(Group(b)).
func (b *Block) Replace(blocks ...*Block) error {
	copies, err := b.admitBeside(blocks)
	if err != nil {
		return err
	}
	if len(copies) == 0 {
		return b.Remove()
	}
	b.parent.place(copies, b, b.lead)
	b.unlink()
	return nil
}

// Remove takes b out, with the blocks inside it and one of the gaps beside it.
func (b *Block) Remove() error {
	if _, err := b.admitBeside(nil); err != nil {
		return err
	}
	parent, prev, next := b.parent, b.prev, b.next
	if parent.isRoot {
		if prev.isFreeform() && next.isFreeform() && next.err == nil && hasDelimiter(prev.tail+next.tail) {
			return errJoinsDelimiter
		}
		b.unlink()
		switch {
		case prev.isGap() && (next == nil || next.isFreeform()):
			prev.unlink()
		case next.isGap() && prev == nil:
			next.unlink()
		}
		return nil
	}

	after := &parent.tail
	if next != nil {
		after = &next.lead
	}
	switch {
	case prev != nil && isBlank(b.lead):
	case next != nil && isBlank(*after):
		*after = b.lead
	case hasDelimiter(b.lead + *after):
		return errJoinsDelimiter
	default:
		*after = b.lead + *after
	}
	b.unlink()
	return nil
}

var errJoinsDelimiter = fmt.Errorf("%w: the HTML on both sides of the block would join into a delimiter", ErrMalformed)

func (b *Block) isFreeform() bool { return b != nil && b.name == "" }
func (b *Block) isGap() bool      { return b.isFreeform() && isBlank(b.tail) }

// editable fails in a document where attributes never end, since they would swallow what an edit writes.
func (b *Block) editable() error {
	for b.parent != nil {
		b = b.parent
	}
	if b.isRoot || b.opener == "" && b.tail == "" {
		return b.err
	}
	return nil
}

func (b *Block) admitBeside(blocks []*Block) ([]*Block, error) {
	if b.parent == nil {
		return nil, errNoParent
	}
	return b.parent.admit(blocks)
}

// admit checks blocks that are to go into b, and copies them.
func (b *Block) admit(blocks []*Block) ([]*Block, error) {
	if err := b.editable(); err != nil {
		return nil, err
	}
	copies := make([]*Block, 0, len(blocks))
	for _, c := range blocks {
		switch {
		case c == nil:
			return nil, errors.New("blocks: a block is nil")
		case c.err != nil:
			return nil, c.err
		case c.isGap():
			continue
		case c.isFreeform() && !b.isRoot:
			return nil, errors.New("blocks: classic content cannot go inside a block; use HTML")
		}
		if err := c.editable(); err != nil {
			return nil, err
		}
		copies = append(copies, c.clone())
	}
	return copies, nil
}

// place links blocks into b before next, with gaps between them and lead before the first.
func (b *Block) place(blocks []*Block, next *Block, lead string) {
	wasClassic := b.isRoot && !b.holdsNamed()
	for i, c := range blocks {
		b.link(c, next)
		if i > 0 {
			c.separate()
		}
	}
	blocks[0].lead = lead
	if !b.holdsNamed() {
		return
	}
	if wasClassic {
		blocks = b.Blocks()
	}
	for _, c := range blocks {
		if c.classic {
			c.tail, c.classic = AutoParagraphs(c.tail), false
		}
	}
}

func (b *Block) holdsNamed() bool {
	c := b.first
	for c.isFreeform() {
		c = c.next
	}
	return c != nil
}

// separate puts a gap between b and the block before it.
func (b *Block) separate() {
	switch {
	case !b.parent.isRoot:
		b.lead = gap
	case !b.isGap() && !b.prev.isGap():
		b.parent.link(&Block{tail: gap}, b)
	}
}

// holders says which element of a core block holds its inner blocks.
var holders = map[string]selector{
	"buttons": outermost, "column": outermost, "columns": outermost, "details": outermost, "gallery": outermost,
	"group": outermost, "list": outermost, "list-item": outermost, "quote": outermost, "social-links": outermost,
	"query": outermost, "comments": outermost,
	"cover": withClass("wp-block-cover__inner-container"), "media-text": withClass("wp-block-media-text__content"),
}

// makeRoom prepares b for its first inner block, and cuts off the HTML that goes before that.
func (b *Block) makeRoom() (lead string, err error) {
	if b.name != "" && isBlank(b.tail) {
		if b.void {
			b.opener = strings.TrimSuffix(b.opener, "/-->") + "-->"
			b.closer, b.void = "<!-- /wp:"+b.name+" -->", false
			// Even "/wp:name /-->" is a void block, and would now be a closer.
			if before, after, _ := strings.Cut(b.opener, "wp:"); strings.HasSuffix(before, "/") {
				b.opener = strings.TrimSuffix(before, "/") + " wp:" + after
			}
		}
		b.tail = "\n"
		return "\n", nil
	}
	own := b.fragment()
	holder := own.find(holders[shortName(b.name)])
	if holder == nil {
		return "", fmt.Errorf("blocks: the HTML of this %q block has no known place for inner blocks", b.Name())
	}
	at := holder.innerEnd
	if caption := own.find(childOf(outermost, tag("cite", "figcaption"))); caption != nil && outermost(holder) {
		at = caption.start
	}
	lead, b.tail = b.tail[:at], b.tail[at:]
	return lead, nil
}

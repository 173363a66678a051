package blocks

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Attrs returns the object in the block's opening comment: the attrs of WordPress's parse_blocks.
// It does not exist if the block has none, or if they are not JSON.
func (b *Block) Attrs() Value { return Value{src: b.opener, nodes: b.attrs} }

// Attr returns an attribute by the name that the editor gives it, from the comment or from a core block's HTML:
// a button's "url" and "text", an image's "url" and "alt", a paragraph's "content".
// One that has its default value is not stored, and does not exist.
func (b *Block) Attr(name string) Value {
	if s, ok := b.source(name); ok {
		return s.read(b.fragment())
	}
	return b.Attrs().Get(name)
}

// SetAttr changes an attribute, and no other bytes. The value is anything that has a JSON form, or an [Inline];
// a string stays text, and nil removes the attribute.
//
// A core block's HTML changes too, so that the editor still accepts the block. Where that would take the editor's
// own code, as for "style", SetAttr fails and changes nothing. For a plugin's block, only the comment changes.
func (b *Block) SetAttr(name string, value any) error {
	if err := b.editable(); err != nil {
		return err
	}
	// The edit is made on a copy, in case it fails halfway.
	e := attrEdit{Block{name: b.name, opener: b.opener, attrs: b.attrs}, b.fragment()}
	err := e.set(b, name, value)
	pieces := strings.Split(e.html.src, innerMarker)
	inner := b.Blocks()
	if err == nil && e.html.src != b.fragment().src && (len(pieces) != len(inner)+1 || slices.ContainsFunc(pieces, hasDelimiter)) {
		err = errDelimiter
	}
	if err != nil {
		return fmt.Errorf("blocks: setting %q of %s: %w", name, b.Name(), err)
	}
	b.opener, b.attrs, b.tail = e.comment.opener, e.comment.attrs, pieces[len(inner)]
	for i, c := range inner {
		c.lead = pieces[i]
	}
	return nil
}

var errDelimiter = errors.New("the HTML holds a block's delimiter")

// attrEdit is a block's comment and HTML while an attribute is being set.
type attrEdit struct {
	comment Block
	html    *fragment
}

func (e *attrEdit) set(b *Block, name string, value any) error {
	if b.name == "" {
		return errors.New("content outside a block has no attributes")
	}
	if v, ok := value.(Value); ok && v.rich {
		value = v.Inline()
	}
	encoded, err := encode(value)
	if err != nil {
		return err
	}
	to := Value{src: encoded}
	if encoded != "null" {
		if to.nodes = decode(nil, encoded, 0); to.nodes == nil {
			return errors.New("the value is nested too deeply")
		}
		_, to.rich = value.(Inline)
	}

	if s, ok := b.source(name); ok {
		if to.String() != "" && !s.read(e.html).Exists() && predates(e.html, shortName(b.name), name) {
			return errNeedsEditor
		}
		if err := s.write(e.html, to); err != nil {
			return err
		}
		if name == "anchor" || b.Attrs().Get(name).Exists() { // the newest editor keeps a copy
			return e.store(name, to)
		}
		return nil
	}
	if b.savesHTML() && !slices.Contains(commentOnly, name) && to.raw() != b.Attr(name).raw() {
		if to, err = e.mirror(name, to); err != nil {
			return err
		}
	}
	return e.store(name, to)
}

// savesHTML reports whether the editor checks b's HTML against its attributes by rules that are known here.
func (b *Block) savesHTML() bool {
	return b.name != "" && !strings.Contains(shortName(b.name), "/") && !isBlank(b.HTML())
}

// store puts a value into the comment, or removes it if it does not exist.
func (e *attrEdit) store(name string, to Value) error {
	b := &e.comment
	if b.attrs == nil && strings.Contains(b.opener, "{") {
		return fmt.Errorf("%w: the block's attributes are not JSON", ErrMalformed)
	}
	nameEnd := strings.Index(b.opener, "wp:") + len("wp:") + len(b.name)
	member := valueOf(name).raw() + ":" + to.raw()
	splice := func(start, end int32, with string) {
		b.opener, b.attrs = b.opener[:start]+with+b.opener[end:], nil
		if brace := strings.IndexByte(b.opener, '{'); brace >= 0 {
			b.attrs = decode(nil, b.opener[:strings.LastIndexByte(b.opener, '}')+1], brace)
		}
	}

	switch old := b.Attrs().Get(name); {
	case !to.Exists():
		for ; old.Exists(); old = b.Attrs().Get(name) {
			object, n := b.attrs[0], old.nodes[0]
			after := int32(skipSpace(b.opener, int(n.end)))
			switch {
			case object.size() == n.size()+1:
				splice(int32(nameEnd), object.end, "")
			case b.opener[after] == ',':
				splice(n.keyStart, after+1, "")
			default:
				splice(int32(strings.LastIndexByte(b.opener[:n.keyStart], ',')), n.end, "")
			}
		}
		return nil
	case old.isString() && to.isString() && !to.rich && old.String() == to.String():
	case old.Exists():
		splice(old.nodes[0].start, old.nodes[0].end, to.raw())
	case b.attrs == nil:
		splice(int32(nameEnd), int32(nameEnd), " {"+member+"}")
	case len(b.attrs) == 1:
		splice(b.attrs[0].start, b.attrs[0].end, "{"+member+"}")
	default:
		splice(b.attrs[0].end-1, b.attrs[0].end-1, ","+member)
	}
	if b.attrs == nil {
		return errors.New("the value is nested too deeply")
	}
	return nil
}

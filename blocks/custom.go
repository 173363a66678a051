package blocks

import (
	"errors"
	"fmt"
	"strings"
)

// Part is a piece of a [Custom] block: an [Inline] or an inner *[Block].
type Part interface{ part() }

func (Inline) part() {}
func (*Block) part() {}

// Custom builds a block of any type, such as a plugin's. attrs is nil, or a map or struct whose JSON is an object.
// A block that the server renders usually has no parts. One that saves HTML needs exactly what its editor writes:
//
//	Custom("acme/note", attrs, Markup(`<div class="wp-block-acme-note">`), Paragraph(text), Markup("</div>"))
func Custom(name string, attrs any, parts ...Part) *Block {
	if name == "" || nameLength(name) != len(name) {
		return failed("custom", fmt.Errorf("%q is not a name like \"acme/note\"", name))
	}
	b := &Block{name: shortName(name)}
	b.opener = "<!-- wp:" + b.name + " "
	switch encoded, err := encode(attrs); {
	case err != nil:
		return failed(name, err)
	case encoded != "null" && encoded != "{}":
		if b.attrs = decode(nil, b.opener+encoded, len(b.opener)); b.attrs == nil || encoded[0] != '{' {
			return failed(name, errors.New("its attributes are not a JSON object that WordPress can read"))
		}
		b.opener += encoded + " "
	}

	var html strings.Builder
	for _, part := range parts {
		if text, ok := part.(Inline); ok {
			if text.err != nil {
				return failed(name, text.err)
			}
			html.WriteString(text.html)
			continue
		}
		inner, _ := part.(*Block)
		copies, err := b.admit([]*Block{inner})
		if err != nil {
			return &Block{name: name, err: err}
		}
		for _, c := range copies {
			if c.lead = html.String(); c.lead == "" && b.last != nil {
				c.lead = gap
			}
			html.Reset()
			b.link(c, nil)
		}
	}

	if html.Len() == 0 && b.first == nil {
		b.opener, b.void = b.opener+"/-->", true
		return b
	}
	b.opener, b.tail, b.closer = b.opener+"-->", html.String()+"\n", "<!-- /wp:"+b.name+" -->"
	if b.first != nil {
		b.first.lead = "\n" + b.first.lead
	} else {
		b.tail = "\n" + b.tail
	}
	if hasDelimiter(b.htmlWith("<>")) {
		return failed(name, errDelimiter)
	}
	return b
}

// failed is a block that reports a builder's mistake when it is used.
func failed(name string, err error) *Block {
	return &Block{name: name, err: fmt.Errorf("blocks: building a %s block: %w", shortName(name), err)}
}

// members are attributes in the editor's order.
type members []member

type member struct {
	name  string
	value any
}

// MarshalJSON leaves out empty strings, and an id of zero.
func (m members) MarshalJSON() ([]byte, error) {
	var written []string
	for _, a := range m {
		value, err := encode(a.value)
		if err != nil {
			return nil, err
		}
		if value != `""` && (a.name != "id" || value != "0") {
			written = append(written, `"`+a.name+`":`+value)
		}
	}
	return []byte("{" + strings.Join(written, ",") + "}"), nil
}

func container(name string, attrs members, before Inline, inner []*Block, after Inline) *Block {
	parts := []Part{before}
	for _, b := range inner {
		parts = append(parts, b)
	}
	return Custom(name, attrs, append(parts, after)...)
}

package blocks

import (
	"errors"
	"fmt"
)

// Align is the alignment of a table's column. The zero value leaves it to the theme.
type Align string

// The alignments.
const (
	AlignLeft   Align = "left"
	AlignCenter Align = "center"
	AlignRight  Align = "right"
)

// Table builds a table. The head may be nil, and short rows are filled with empty cells.
// The alignments apply to the columns in order.
func Table[T Text](head []T, rows [][]T, align ...Align) *Block {
	width := len(head)
	for _, row := range rows {
		width = max(width, len(row))
	}
	if width == 0 {
		return failed("table", errors.New("it has no cells"))
	}
	attrs := make([]string, max(width, len(align)))
	for i, a := range align {
		switch a {
		case AlignLeft, AlignCenter, AlignRight:
			attrs[i] = attr("class", "has-text-align-"+string(a)) + attr("data-align", string(a))
		case "":
		default:
			return failed("table", fmt.Errorf("%q is not an alignment", a))
		}
	}
	section := func(name, cellTag string, rows ...[]T) Inline {
		if len(rows) == 0 {
			return Inline{}
		}
		lines := make([]Inline, len(rows))
		for r, row := range rows {
			cells := make([]Inline, width)
			for c := range cells {
				if c < len(row) {
					cells[c] = inline(row[c])
				}
				cells[c] = wrap(cellTag, attrs[c], cells[c])
			}
			lines[r] = wrap("tr", "", Join(cells...))
		}
		return wrap(name, "", Join(lines...))
	}
	content := section("tbody", "td", rows...)
	if len(head) > 0 {
		content = Join(section("thead", "th", head), content)
	}
	// Editors disagree on the default of hasFixedLayout. This is the one form that all of them take as current.
	return Custom("table", members{{"hasFixedLayout", false}}, wrap("figure", ` class="wp-block-table"`, wrap("table", "", content)))
}

func (f *fragment) cells() [][]*element {
	var rows [][]*element
	var row *element
	for _, e := range f.elements() {
		if childOf(tag("tr"), tag("td", "th"))(e) {
			if e.parent != row {
				rows, row = append(rows, nil), e.parent
			}
			rows[len(rows)-1] = append(rows[len(rows)-1], e)
		}
	}
	return rows
}

// Cells returns the cells of a table by row, from its head to its foot.
func (b *Block) Cells() [][]Inline {
	f := b.fragment()
	var rows [][]Inline
	for _, cells := range f.cells() {
		row := make([]Inline, len(cells))
		for i, e := range cells {
			row[i] = Markup(f.text(e))
		}
		rows = append(rows, row)
	}
	return rows
}

// SetCell changes the cell that is Cells()[row][column].
func (b *Block) SetCell(row, column int, text Inline) error {
	if err := b.editable(); err != nil {
		return err
	}
	f := b.fragment()
	rows := f.cells()
	if b.first != nil || row < 0 || row >= len(rows) || column < 0 || column >= len(rows[row]) {
		return fmt.Errorf("blocks: this %q block has no cell in row %d, column %d", b.Name(), row, column)
	}
	f.setText(rows[row][column], text.html)
	if hasDelimiter(f.src) {
		text = text.orError(errDelimiter)
	}
	if text.err != nil {
		return fmt.Errorf("blocks: setting a cell: %w", text.err)
	}
	b.tail = f.src
	return nil
}

package phpjson

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// Unmarshal decodes one JSON value into the non-nil pointer v. What
// encoding/json reads, it reads alike, and it also accepts:
//
//   - [], {}, false, "" and null as the empty value of any type
//   - numbers and booleans in quotes, 0 and 1 as booleans, numbers as strings
//     and whole floats as integers
//   - objects with numeric keys as lists, in the order sent, and lists as maps
//   - for time.Time, WordPress's unset dates as zero, and a time without a zone
//     as UTC if its member's name ends in _gmt or Gmt
//
// Unknown members of any struct go to its map[string]json.RawMessage field
// named "_extra" in JSON, if it has one. Nothing decoded shares memory with data.
//
// A nested value that cannot be read is a Problem: its field is left alone, or
// its entry is left out of the slice or map. The error matches ErrSyntax if data
// is malformed, in which case *v is untouched, and ErrShape if the whole value
// cannot be read.
func Unmarshal(data []byte, v any) ([]Problem, error) {
	return NewBudget(len(data)).Unmarshal(data, v)
}

// Unmarshal is [Unmarshal] at b's expense.
func (b *Budget) Unmarshal(data []byte, v any) ([]Problem, error) {
	target := reflect.ValueOf(v)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return nil, fmt.Errorf("cannot decode into %T: need a non-nil pointer", v)
	}
	if err := checkSyntax(data); err != nil {
		return nil, err
	}
	return b.decode(data, func(d *decoder) error {
		return d.read(planFor(target.Type().Elem()), target.Elem())
	})
}

// UnmarshalList is Unmarshal for a list of items. It leaves out, each with a
// Problem, the elements that are not items: null, false, "" and WordPress error
// objects. With wantIDs, ids holds the id member of each item as text, or "".
func UnmarshalList[T any](data []byte, wantIDs bool) (items []T, ids []string, problems []Problem, err error) {
	items = []T{}
	list := planFor(reflect.TypeFor[[]T]())
	problems, err = NewBudget(len(data)).decode(data, func(d *decoder) error {
		if first := d.peek(); first != '[' && first != '{' {
			return d.readEmpty(list, reflect.ValueOf(new([]T)).Elem())
		}
		return d.eachElement(list, func() error {
			start := d.data[d.pos:]
			if err := d.refuseNonItem(list.elem); err != nil {
				return err
			}
			var fits bool
			if items, fits = Append(&d.Budget, items, *new(T)); !fits {
				d.value()
				return nil
			}
			last := len(items) - 1
			if err := d.read(list.elem, reflect.ValueOf(&items[last]).Elem()); failed(err) {
				items = items[:last]
				return err
			}
			if d.broken {
				return nil
			}
			if last == 0 {
				// Items are much alike, so the first tells about how many follow, up to a full page.
				if more := min(2*(len(d.data)-d.pos)/(len(start)-len(d.data)+d.pos), 99); d.spend(uintptr(more) * list.elem.typ.Size()) {
					items = slices.Grow(items, more)
				}
			}
			if wantIDs {
				ids, _ = Append(&d.Budget, ids, IDOf(start))
			}
			return nil
		})
	})
	if err != nil {
		return nil, nil, nil, err
	}
	return items, ids, problems, nil
}

// A decoder assigns JSON to Go values.
type decoder struct {
	scanner
	journal
	scratch    []byte // the string last unescaped
	inEmbedded bool   // below an _embedded member, where errors stand in for items
	Budget
}

// errUnset is not a failure. It says that the value was one of PHP's spellings
// of nothing, so that a pointer to it can be nil.
var errUnset = errors.New("unset")

func failed(err error) bool { return err != nil && !errors.Is(err, errUnset) }

func (b *Budget) decode(data []byte, read func(*decoder) error) ([]Problem, error) {
	d := &decoder{scanner: scanner{cursor: cursor{data: data}}, Budget: *b}
	err := read(d)
	if !d.finished() {
		return nil, cmp.Or(checkSyntax(data), ErrSyntax)
	}
	if *b = d.Budget; b.left < 0 {
		return nil, ErrTooBig
	}
	if failed(err) {
		return nil, fmt.Errorf("%w: %w", ErrShape, err)
	}
	return d.report(), nil
}

// read decodes the next value into v. It steps over the value even if it fails.
func (d *decoder) read(p *plan, v reflect.Value) error { return p.read(d, p, v) }

// readEmpty reads a value that v's type has no other way to read.
func (d *decoder) readEmpty(p *plan, v reflect.Value) error { return setEmpty(d.value(), p, v) }

// setEmpty empties v if raw spells nothing, and otherwise refuses raw.
func setEmpty(raw []byte, p *plan, v reflect.Value) error {
	if !isEmpty(raw) {
		return &mismatch{found: describe(raw), want: p.typ}
	}
	switch v.Kind() {
	case reflect.Struct: // presets survive, as they do under {}
	case reflect.Slice, reflect.Map, reflect.Interface:
		v.SetZero()
	default:
		if raw[0] != 'n' { // encoding/json ignores null here
			v.SetZero()
		}
	}
	return errUnset
}

// isEmpty reports whether data starts with [], {}, false, "" or null.
func isEmpty(data []byte) bool {
	if len(data) < 2 {
		return false
	}
	switch data[0] {
	case 'n', 'f':
		return true
	case '"':
		return data[1] == '"'
	case '[', '{':
		return !(&cursor{data: data, pos: 1}).more()
	}
	return false
}

// refuseNonItem steps over the next value and says why if it is no item.
func (d *decoder) refuseNonItem(item *plan) error {
	if first := d.peek(); first != '[' && first != '{' && isEmpty(d.data[d.pos:]) {
		d.value()
		return errNotAnItem
	}
	// WordPress always sends data. Without it, a type with a code may mean it.
	if isError, hasData := errorMembers(d.data[d.pos:]); isError && (hasData || !item.hasField("code")) {
		d.value()
		return errErrorObject
	}
	return nil
}

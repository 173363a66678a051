package phpjson

import (
	"bytes"
	"encoding"
	"encoding/base64"
	"encoding/json"
	"errors"
	"reflect"
	"strconv"
)

func (d *decoder) readPointer(p *plan, v reflect.Value) error {
	if d.peek() == 'n' {
		d.value()
		v.SetZero()
		return errUnset
	}
	target := v
	if v.IsNil() {
		target = reflect.New(p.elem.typ)
		d.spend(p.elem.typ.Size())
	}
	err := d.read(p.elem, target.Elem())
	if err == nil {
		v.Set(target)
	} else if errors.Is(err, errUnset) {
		v.SetZero()
	}
	return err
}

func (d *decoder) readStruct(p *plan, v reflect.Value) error {
	if d.peek() == '[' && isEmpty(d.data[d.pos:]) {
		d.value() // PHP's spelling of {}
		return nil
	}
	if d.peek() != '{' {
		return d.readEmpty(p, v)
	}
	for closer := d.open(); d.more(closer); {
		name := d.name()
		d.enter(step{name: name})
		d.exit(d.readMember(p.fields, name, v))
	}
	return nil
}

func (d *decoder) readMember(fields *fieldSet, name []byte, object reflect.Value) error {
	f := fields.lookup(name)
	if f == nil {
		if raw := d.value(); fields.extra != nil {
			d.keepExtra(fields.extra, object, name, raw)
		}
		return nil
	}
	v, ok := f.in(object)
	switch {
	case !ok:
		d.value()
		return errUnexported
	case f.quoted && d.peek() == '"':
		return d.readQuoted(f.plan, v)
	case !d.inEmbedded && string(name) == "_embedded":
		d.inEmbedded = true
		err := d.read(f.plan, v)
		d.inEmbedded = false
		return err
	}
	return d.read(f.plan, v)
}

func (d *decoder) keepExtra(extra *field, object reflect.Value, name, raw []byte) {
	if v, ok := extra.in(object); ok {
		kept := v.Addr().Interface().(*map[string]json.RawMessage)
		if !d.spend(mapEntry(len(*kept), sliceSize) + uintptr(len(name)+len(raw))) {
			return
		}
		if *kept == nil {
			d.spend(mapHeader)
			*kept = map[string]json.RawMessage{}
		}
		(*kept)[string(name)] = bytes.Clone(raw)
	}
}

// readQuoted reads a ",string" field: the JSON in the string if it holds any,
// and otherwise the string itself.
func (d *decoder) readQuoted(p *plan, v reflect.Value) error {
	start := d.pos
	inner := unquote(d.value())
	after := d.cursor
	if checkSyntax(inner) != nil && !d.broken {
		d.pos = start
		return d.read(p, v)
	}
	d.cursor = cursor{data: inner}
	err := d.read(p, v)
	d.cursor = after
	return err
}

// eachEntry calls read with the cursor at each value of the next list or object,
// and notes its errors. In a list, name is nil. It skips the values once the budget is spent.
func (d *decoder) eachEntry(read func(name []byte, index int) error) {
	isObject := d.peek() == '{'
	for i, closer := 0, d.open(); d.more(closer); i++ {
		var name []byte
		if isObject {
			name = d.name()
		}
		if d.left < 0 {
			d.value()
			continue
		}
		d.enter(step{name, i})
		d.exit(read(name, i))
	}
}

// eachElement is eachEntry for a list, or for the object that PHP makes of a
// list with gaps. It finds out that an object is no list only on reaching a name
// that is no index: looking ahead would read nested lists again at every level.
func (d *decoder) eachElement(list *plan, read func() error) (err error) {
	problems := d.count
	d.eachEntry(func(name []byte, _ int) error {
		if err == nil && name != nil && !isIndex(name) {
			err = &mismatch{found: "an object", want: list.typ}
			d.rewind(problems)
		}
		if err != nil {
			d.value()
			return nil
		}
		return read()
	})
	return err
}

func isIndex(name []byte) bool { return len(name) > 0 && allDigits(name) }

func (d *decoder) readSlice(p *plan, v reflect.Value) error {
	switch first := d.peek(); {
	case first == '"' && p.elem.typ.Kind() == reflect.Uint8:
		return d.readBase64(p, v)
	case first != '[' && first != '{':
		return d.readEmpty(p, v)
	}
	list := reflect.New(p.typ).Elem()
	err := d.eachElement(p, func() error {
		if d.isEmbeddedError(p.elem) {
			d.value()
			return errErrorObject
		}
		n := list.Len()
		if n == list.Cap() {
			room := max(grown(n), 4)
			if !d.spend(uintptr(room) * p.elem.typ.Size()) {
				d.value()
				return nil
			}
			grow(list, room)
		}
		list.SetLen(n + 1)
		err := d.read(p.elem, list.Index(n))
		if failed(err) {
			list.Index(n).SetZero()
			list.SetLen(n)
		}
		return err
	})
	if err != nil {
		return err
	}
	if list.IsNil() {
		list = reflect.MakeSlice(p.typ, 0, 0)
	}
	v.Set(list)
	return nil
}

// grow gives list exactly that capacity, where Grow would round a large one up.
func grow(list reflect.Value, capacity int) {
	if list.Len() == 0 {
		list.Grow(capacity)
		return
	}
	larger := reflect.MakeSlice(list.Type(), list.Len(), capacity)
	reflect.Copy(larger, list)
	list.Set(larger)
}

// isEmbeddedError reports whether the next value is an error that would pass
// for a blank item. Types that can show it for what it is get to see it.
func (d *decoder) isEmbeddedError(item *plan) bool {
	if !d.inEmbedded || pointee(item.typ).Kind() != reflect.Struct || item.hasField("code") {
		return false
	}
	isError, _ := errorMembers(d.data[d.pos:])
	return isError
}

func (d *decoder) readBase64(p *plan, v reflect.Value) error {
	raw := d.value()
	decoded, err := base64.StdEncoding.AppendDecode([]byte{}, d.text(raw))
	if err != nil {
		return setEmpty(raw, p, v)
	}
	v.SetBytes(decoded)
	return nil
}

func (d *decoder) readArray(p *plan, v reflect.Value) error {
	if first := d.peek(); first != '[' && first != '{' {
		return d.readEmpty(p, v)
	}
	array := reflect.New(p.typ).Elem()
	n := 0
	err := d.eachElement(p, func() error {
		if n == array.Len() {
			d.value()
			return errNoRoom
		}
		n++
		return d.read(p.elem, array.Index(n-1))
	})
	if err == nil {
		v.Set(array)
	}
	return err
}

func (d *decoder) readMap(p *plan, v reflect.Value) error {
	if first := d.peek(); first != '[' && first != '{' {
		return d.readEmpty(p, v)
	}
	if v.IsNil() {
		d.spend(mapHeader)
		v.Set(reflect.MakeMap(p.typ))
	}
	key, elem := reflect.New(p.typ.Key()).Elem(), reflect.New(p.elem.typ).Elem()
	d.eachEntry(func(name []byte, index int) error {
		if name == nil {
			name = strconv.AppendInt(nil, int64(index), 10)
		}
		d.spend(mapEntry(v.Len(), p.elem.typ.Size()) + uintptr(len(name)))
		key.SetZero()
		if !setKey(key, name) {
			d.value()
			return &mismatch{found: "this name", want: key.Type()}
		}
		elem.SetZero()
		err := d.read(p.elem, elem)
		if !failed(err) {
			v.SetMapIndex(key, elem)
		}
		return err
	})
	return nil
}

func setKey(key reflect.Value, name []byte) bool {
	if method, ok := key.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return method.UnmarshalText(bytes.Clone(name)) == nil
	}
	if key.Kind() == reflect.String {
		key.SetString(string(name))
		return true
	}
	return setInteger(key, name)
}

func (d *decoder) readInterface(p *plan, v reflect.Value) error {
	// As in encoding/json, a pointer already there is decoded into.
	if held := v.Elem(); held.Kind() == reflect.Pointer && !held.IsNil() && d.peek() != 'n' && !held.Equal(v.Addr()) {
		return d.read(planFor(held.Type().Elem()), held.Elem())
	}
	if p.typ.NumMethod() > 0 || d.peek() == 'n' {
		return d.readEmpty(p, v)
	}
	value, err := d.readAny()
	if err == nil && !d.broken {
		v.Set(reflect.ValueOf(value))
	}
	return err
}

// readAny reads free-form data, which stays as it was sent.
func (d *decoder) readAny() (any, error) {
	switch d.peek() {
	case '{':
		object := map[string]any{}
		d.spend(mapHeader)
		d.eachEntry(func(name []byte, _ int) error {
			d.spend(mapEntry(len(object), anySize) + uintptr(len(name)))
			value, err := d.readAny()
			if err == nil {
				object[string(name)] = value
			}
			return err
		})
		return object, nil
	case '[':
		list := []any{}
		d.spend(sliceSize)
		d.eachEntry(func([]byte, int) error {
			value, err := d.readAny()
			if err == nil {
				list, _ = Append(&d.Budget, list, value)
			}
			return err
		})
		return list, nil
	}
	raw := d.value()
	switch raw[0] {
	case '"':
		d.spend(stringSize + uintptr(len(raw)))
		return string(d.text(raw)), nil
	case 't', 'f':
		return raw[0] == 't', nil
	case 'n':
		return nil, nil
	}
	number, err := strconv.ParseFloat(string(raw), 64)
	if err != nil {
		return nil, &mismatch{found: describe(raw), want: reflect.TypeFor[float64]()}
	}
	d.spend(8)
	return number, nil
}

package phpjson

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"sync"
)

// Marshal encodes v as encoding/json does. In addition, wherever a struct has a
// field Extra map[string]any tagged `json:"-"`, its own or an embedded struct's,
// the entries become members of that struct's object and replace fields of the
// same name.
func Marshal(v any) ([]byte, error) { return marshal(v, 0) }

// maxExtraDepth is PHP's own limit on nesting. It stops an Extra that holds itself.
const maxExtraDepth = 512

func marshal(v any, depth int) ([]byte, error) {
	if depth > maxExtraDepth {
		return nil, errors.New("an Extra map holds itself or nests too deeply")
	}
	plain, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	m := merger{cursor: cursor{data: plain}, out: make([]byte, 0, len(plain)), depth: depth}
	if err := m.copyValue(reflect.ValueOf(v)); err != nil {
		return nil, err
	}
	return m.out, nil
}

// A merger copies encoded JSON while following the Go value it came from, and
// adds each struct's Extra to its object. The JSON library's hook for all types
// could do this in one pass, but panics on unexported embedded structs with a tag.
type merger struct {
	cursor
	out   []byte
	depth int // of Extra maps inside one another
}

func (m *merger) copyValue(v reflect.Value) error {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	switch first, kind := m.peek(), v.Kind(); {
	case first == '{' && kind == reflect.Struct:
		layout := layoutOf(v.Type())
		return m.copyObject(layout.extraOf(v), func(name []byte) reflect.Value {
			if f := layout.fields[string(name)]; f != nil && !encodesItself(v) {
				child, _ := v.FieldByIndexErr(f.index)
				return child
			}
			return reflect.Value{}
		})
	case first == '{' && kind == reflect.Map && !encodesItself(v):
		children := make(map[string]reflect.Value, v.Len())
		for key, child := range v.Seq2() {
			children[keyText(key)] = child
		}
		return m.copyObject(nil, func(name []byte) reflect.Value { return children[string(name)] })
	case first == '[' && (kind == reflect.Slice || kind == reflect.Array) && !encodesItself(v):
		return m.copyList(v)
	}
	m.out = append(m.out, m.value()...)
	return nil
}

// encodesItself reports whether v's JSON need not mirror what is inside v.
func encodesItself(v reflect.Value) bool {
	if v.CanAddr() {
		v = v.Addr()
	}
	return v.Type().Implements(reflect.TypeFor[json.Marshaler]())
}

// keyText returns the member name that encoding/json gives a map key.
func keyText(key reflect.Value) string {
	if key.Kind() == reflect.String {
		return key.String()
	}
	if method, ok := reflect.TypeAssert[encoding.TextMarshaler](key); ok && (key.Kind() != reflect.Pointer || !key.IsNil()) {
		text, _ := method.MarshalText() // it has just succeeded
		return string(text)
	}
	if key.CanInt() {
		return strconv.FormatInt(key.Int(), 10)
	}
	return fmt.Sprint(key)
}

// separate writes a comma unless the list or object is still empty.
func (m *merger) separate() {
	if last := m.out[len(m.out)-1]; last != '{' && last != '[' {
		m.out = append(m.out, ',')
	}
}

func (m *merger) copyList(list reflect.Value) error {
	m.take('[')
	m.out = append(m.out, '[')
	for i := 0; m.more(); i++ {
		m.separate()
		if err := m.copyValue(list.Index(i)); err != nil {
			return err
		}
	}
	m.out = append(m.out, ']')
	return nil
}

func (m *merger) copyObject(extra map[string]any, child func(name []byte) reflect.Value) error {
	m.take('{')
	m.out = append(m.out, '{')
	for m.more() {
		start := m.pos
		name := m.name()
		if _, replaced := extra[string(name)]; replaced {
			m.value()
			continue
		}
		m.separate()
		m.out = append(m.out, m.data[start:m.pos]...)
		if err := m.copyValue(child(name)); err != nil {
			return err
		}
	}
	if len(extra) > 0 {
		object, err := marshal(extra, m.depth+1)
		if err != nil {
			return err
		}
		m.separate()
		m.out = append(m.out, object[1:len(object)-1]...)
	}
	m.out = append(m.out, '}')
	return nil
}

// A layout says where a struct type keeps its members and its Extra maps.
type layout struct {
	fields map[string]*field
	extras [][]int // deepest first
}

var (
	layouts   sync.Map // reflect.Type to *layout
	extraType = reflect.TypeFor[map[string]any]()
)

func layoutOf(t reflect.Type) *layout {
	if cached, ok := layouts.Load(t); ok {
		return cached.(*layout)
	}
	l := &layout{fields: fieldsByName(t)}
	walkFields(t, func(sf reflect.StructField) {
		if sf.Name == "Extra" && sf.Tag.Get("json") == "-" && sf.Type.AssignableTo(extraType) {
			l.extras = append(l.extras, sf.Index)
		}
	})
	slices.SortStableFunc(l.extras, func(a, b []int) int { return len(b) - len(a) })
	layouts.Store(t, l)
	return l
}

// extraOf joins the Extra maps of a struct. An outer one overrides an embedded one.
func (l *layout) extraOf(v reflect.Value) map[string]any {
	joined := map[string]any{}
	for _, index := range l.extras {
		if extra, err := v.FieldByIndexErr(index); err == nil { // or an embedded pointer is nil
			maps.Copy(joined, extra.Convert(extraType).Interface().(map[string]any))
		}
	}
	return joined
}

package phpjson

import (
	"encoding"
	"encoding/json"
	"reflect"
	"sync"
	"time"
)

// A plan says how to decode one Go type. It is worked out once.
type plan struct {
	typ    reflect.Type
	read   func(*decoder, *plan, reflect.Value) error
	elem   *plan     // of a pointer, slice, array or map
	fields *fieldSet // of a struct without decoding methods

	methodEntry uintptr // of a type with an UnmarshalJSON method
}

var plans sync.Map // reflect.Type to *plan

func planFor(t reflect.Type) *plan {
	if p, ok := plans.Load(t); ok {
		return p.(*plan)
	}
	p := planner{}.plan(t)
	plans.Store(t, p)
	return p
}

// A planner holds the plans under way, so that a type can contain itself.
type planner map[reflect.Type]*plan

func (made planner) plan(t reflect.Type) *plan {
	if p, ok := made[t]; ok {
		return p
	}
	p := &plan{typ: t}
	made[t] = p
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		p.elem = made.plan(t.Elem())
	}
	switch {
	case t == reflect.TypeFor[json.RawMessage]():
		p.read = (*decoder).readRaw
	case t == reflect.TypeFor[json.Number]():
		p.read = (*decoder).readNumberText
	case t == reflect.TypeFor[time.Time]():
		p.read = (*decoder).readTime
	case implements[json.Unmarshaler](t):
		p.read, p.methodEntry = (*decoder).readByJSONMethod, methodEntry(t)
	case implements[encoding.TextUnmarshaler](t):
		p.read = (*decoder).readByTextMethod
	case t.Kind() == reflect.Struct:
		p.read = (*decoder).readStruct
		p.fields = made.fieldSet(t)
	default:
		p.read = readerFor(t.Kind())
	}
	return p
}

func readerFor(kind reflect.Kind) func(*decoder, *plan, reflect.Value) error {
	switch kind {
	case reflect.String:
		return (*decoder).readString
	case reflect.Bool:
		return (*decoder).readBool
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr:
		return (*decoder).readInteger
	case reflect.Float32, reflect.Float64:
		return (*decoder).readFloat
	case reflect.Pointer:
		return (*decoder).readPointer
	case reflect.Slice:
		return (*decoder).readSlice
	case reflect.Array:
		return (*decoder).readArray
	case reflect.Map:
		return (*decoder).readMap
	case reflect.Interface:
		return (*decoder).readInterface
	}
	return (*decoder).readEmpty
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

// hasField reports whether the type is, or points to, a struct with that member.
func (p *plan) hasField(name string) bool {
	if p.typ.Kind() == reflect.Pointer {
		p = p.elem
	}
	return p.fields != nil && p.fields.lookup([]byte(name)) != nil
}

// MemberNames returns the names of the only members that a value of type t can take from an object.
// It returns false unless t is a struct that drops all others.
func MemberNames(t reflect.Type) (names []string, only bool) {
	p := planFor(pointee(t))
	if p.fields == nil || p.fields.extra != nil {
		return nil, false
	}
	for _, f := range p.fields.ordered {
		names = append(names, string(f.name))
	}
	return names, true
}

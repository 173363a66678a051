package phpjson

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// A field is where one member of an object goes.
type field struct {
	name   []byte
	index  []int // through embedded structs
	typ    reflect.Type
	plan   *plan
	tagged bool // the name comes from a tag
	quoted bool // the ",string" option applies
}

type fieldSet struct {
	ordered []*field
	byName  map[string]*field
	extra   *field // takes unknown members
}

func (s *fieldSet) lookup(name []byte) *field {
	if f, ok := s.byName[string(name)]; ok {
		return f
	}
	for _, f := range s.ordered {
		if bytes.EqualFold(f.name, name) {
			return f
		}
	}
	return nil
}

func (made planner) fieldSet(t reflect.Type) *fieldSet {
	set := &fieldSet{byName: fieldsByName(t)}
	for _, f := range set.byName {
		f.plan = made.plan(f.typ)
		set.ordered = append(set.ordered, f)
	}
	slices.SortFunc(set.ordered, func(a, b *field) int { return slices.Compare(a.index, b.index) })
	if f := set.byName["_extra"]; f != nil && f.typ == reflect.TypeFor[map[string]json.RawMessage]() {
		set.extra = f
	}
	return set
}

// fieldsByName returns the fields of a struct that encoding/json sees.
func fieldsByName(t reflect.Type) map[string]*field {
	rivals := map[string][]*field{}
	walkFields(t, func(sf reflect.StructField) {
		if f := newField(sf); f != nil {
			rivals[string(f.name)] = append(rivals[string(f.name)], f)
		}
	})
	byName := map[string]*field{}
	for name, fields := range rivals {
		if f := winner(fields); f != nil {
			byName[name] = f
		}
	}
	return byName
}

// winner applies encoding/json's rule to fields of one name: the shallowest
// wins, then the tagged one, and a tie hides them all.
func winner(fields []*field) *field {
	rank := func(f *field) int {
		if f.tagged {
			return 2 * len(f.index)
		}
		return 2*len(f.index) + 1
	}
	slices.SortFunc(fields, func(a, b *field) int { return rank(a) - rank(b) })
	if len(fields) > 1 && rank(fields[0]) == rank(fields[1]) {
		return nil
	}
	return fields[0]
}

// walkFields visits the fields of t and, in place of each embedded struct that
// JSON flattens, those of that struct. Index leads to the field from t.
func walkFields(t reflect.Type, visit func(reflect.StructField)) {
	var walk func(outer []reflect.Type, index []int)
	walk = func(outer []reflect.Type, index []int) {
		for sf := range outer[len(outer)-1].Fields() {
			sf.Index = slices.Concat(index, sf.Index)
			inner := pointee(sf.Type)
			embedsStruct := sf.Anonymous && inner.Kind() == reflect.Struct
			switch {
			case embedsStruct && tagName(sf) == "":
				if !slices.Contains(outer, inner) {
					walk(append(outer, inner), sf.Index)
				}
			case embedsStruct || sf.IsExported():
				visit(sf)
			}
		}
	}
	walk([]reflect.Type{t}, nil)
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// tagName returns the name in a field's tag if encoding/json would use it.
func tagName(sf reflect.StructField) string {
	name, _, _ := strings.Cut(sf.Tag.Get("json"), ",")
	for _, r := range name {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" !#$%&()*+-./:;<=>?@[]^_{|}~", r) {
			return ""
		}
	}
	return name
}

func newField(sf reflect.StructField) *field {
	tag := sf.Tag.Get("json")
	if tag == "-" {
		return nil
	}
	f := &field{name: []byte(sf.Name), index: sf.Index, typ: sf.Type}
	if name := tagName(sf); name != "" {
		f.name, f.tagged = []byte(name), true
	}
	kind := pointee(sf.Type).Kind()
	isScalar := kind == reflect.String || reflect.Bool <= kind && kind <= reflect.Float64
	f.quoted = isScalar && slices.Contains(strings.Split(tag, ",")[1:], "string")
	return f
}

// in returns the field of the struct v, making embedded pointers on the way.
// It reports false if reflection may not set the field.
func (f *field) in(v reflect.Value) (reflect.Value, bool) {
	for _, i := range f.index {
		if v.Kind() == reflect.Pointer {
			if v.IsNil() {
				if !v.CanSet() {
					return v, false
				}
				v.Set(reflect.New(v.Type().Elem()))
			}
			v = v.Elem()
		}
		v = v.Field(i)
	}
	return v, v.CanSet() || f.plan.fields != nil
}

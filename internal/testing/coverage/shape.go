package coverage

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/go-querystring/query"

	"github.com/wordpress/wordpress/site"
)

// A side is a way in which Go types stand for a schema.
type side struct {
	tags     []string // the struct tags that name members, by preference
	incoming bool     // what the site sends, as opposed to what it takes
	inferred bool     // the schema was guessed from replies, so it cannot say what is free-form
}

var (
	querySide = side{tags: []string{"url"}}
	inputSide = side{tags: []string{"json", "url"}}
	modelSide = side{tags: []string{"json"}, incoming: true}
	replySide = side{tags: []string{"json"}, incoming: true, inferred: true}
)

// properties returns the members of a value in any of its forms, or of its elements if it is a list.
// It leaves out those that never travel in this direction.
func (s side) properties(schema site.Schema) map[string]site.Schema {
	all := map[string]site.Schema{}
	for name, property := range schema.Properties {
		neverSent := property.Context != nil && len(property.Context) == 0
		if s.incoming && !neverSent || !s.incoming && !property.ReadOnly {
			all[name] = property
		}
	}
	forms := slices.Concat(schema.OneOf, schema.AnyOf)
	if schema.Items != nil {
		forms = append(forms, *schema.Items)
	}
	for _, form := range forms {
		for name, property := range s.properties(form) {
			if other, repeated := all[name]; repeated {
				property = site.Schema{AnyOf: []site.Schema{other, property}}
			}
			all[name] = property
		}
	}
	return all
}

// names returns the dotted name of everything in a schema, in order.
func (s side) names(prefix string, schema site.Schema) []string {
	var names []string
	for name, property := range s.properties(schema) {
		names = append(append(names, prefix+name), s.names(prefix+name+".", property)...)
	}
	slices.Sort(names)
	return names
}

// compare reports each member of the schema for which none of the types has a typed field.
func (s side) compare(prefix string, schema site.Schema, types []reflect.Type, report func(name, problem string)) {
	properties := s.properties(schema)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		property := properties[name]
		var fields []reflect.Type
		for _, t := range types {
			fields = append(fields, s.fields(element(t), name)...)
		}
		switch {
		case len(fields) == 0:
			report(prefix+name, "has no typed counterpart")
		case slices.ContainsFunc(fields, func(t reflect.Type) bool { return s.standsForWhole(t, name, property) }):
		case !slices.ContainsFunc(fields, func(t reflect.Type) bool { return !isUntyped(t) }):
			report(prefix+name, fmt.Sprintf("is %s, but the schema says what it holds", fields[0]))
		default:
			s.compare(prefix+name+".", property, fields, report)
		}
	}
}

// standsForWhole reports that t accounts for a value without a field for each of its members.
func (s side) standsForWhole(t reflect.Type, name string, schema site.Schema) bool {
	if isUntyped(t) {
		// Each site registers its own meta keys.
		return s.inferred || name == "meta" || s.isFreeForm(schema)
	}
	if t = element(t); encodesItself(t) {
		return true
	}
	// WordPress takes a plain string for {"raw": ...}.
	return !s.incoming && t.Kind() == reflect.String && slices.Equal(slices.Collect(maps.Keys(s.properties(schema))), []string{"raw"})
}

// isFreeForm reports that a schema allows values of a shape that it does not describe.
func (s side) isFreeForm(schema site.Schema) bool {
	if len(s.properties(schema)) > 0 {
		return false
	}
	forms := slices.Concat(schema.OneOf, schema.AnyOf)
	switch {
	case len(forms) > 0:
		return slices.ContainsFunc(forms, s.isFreeForm)
	case schema.Type.Has("object"):
		return true
	case schema.Items != nil:
		return s.isFreeForm(*schema.Items)
	}
	return len(schema.Type) == 0 || schema.Type.Has("array")
}

// fields returns the types under which a struct or map holds the named member.
func (s side) fields(t reflect.Type, member string) []reflect.Type {
	if t.Kind() == reflect.Map {
		return []reflect.Type{t.Elem()}
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	var found []reflect.Type
	for field := range t.Fields() {
		name := s.tagName(field)
		if field.Anonymous && name == "" {
			found = append(found, s.fields(element(field.Type), member)...)
		}
		head, nested, _ := strings.Cut(strings.TrimSuffix(name, "[]"), "[")
		switch {
		case head != member:
		case nested == "":
			found = append(found, field.Type)
		default: // a[b][c] is a struct a with a field b[c]
			tag := reflect.StructTag(fmt.Sprintf("url:%q", strings.Replace(nested, "]", "", 1)))
			found = append(found, reflect.StructOf([]reflect.StructField{{Name: "Nested", Type: field.Type, Tag: tag}}))
		}
	}
	return found
}

func (s side) tagName(field reflect.StructField) (name string) {
	for _, tag := range s.tags {
		if given, _, _ := strings.Cut(field.Tag.Get(tag), ","); given != "-" {
			name = cmp.Or(name, given)
		}
	}
	return name
}

var rawMessage = reflect.TypeFor[json.RawMessage]()

// element strips pointers and lists.
func element(t reflect.Type) reflect.Type {
	for (t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && !encodesItself(t) {
		t = t.Elem()
	}
	return t
}

func isUntyped(t reflect.Type) bool {
	if t = element(t); t.Kind() == reflect.Map {
		return isUntyped(t.Elem())
	}
	return t == rawMessage || t.Kind() == reflect.Interface
}

func encodesItself(t reflect.Type) bool {
	return slices.ContainsFunc([]reflect.Type{
		reflect.TypeFor[json.Marshaler](), reflect.TypeFor[json.Unmarshaler](),
		reflect.TypeFor[encoding.TextMarshaler](), reflect.TypeFor[query.Encoder](),
	}, reflect.PointerTo(t).Implements)
}

// infer returns a schema with the members that a decoded reply has.
func infer(value any) (schema site.Schema) {
	switch value := value.(type) {
	case map[string]any:
		schema.Properties = map[string]site.Schema{}
		for name, member := range value {
			schema.Properties[name] = infer(member)
		}
	case []any:
		for _, item := range value {
			schema.AnyOf = append(schema.AnyOf, infer(item))
		}
	}
	return schema
}

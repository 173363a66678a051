package gen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/site"
)

// maxDepth is how deeply types nest before the rest is left as free-form JSON.
const maxDepth = 16

// A place is where in a schema a type is wanted.
type place struct {
	name  string // what to call a type declared for it
	depth int
	shop  bool // it is in one of WooCommerce's items
}

func (p place) child(name string) place { return place{p.name + name, p.depth + 1, p.shop} }

// member names the place of a property.
func (p place) member(name string) place {
	switch name = camel(name); name {
	case "", "Service", "Input", "Query": // which would take the name of one of the parent's own types
		name += "Field"
	}
	return p.child(name)
}

func (g *generator) scalar(s site.Schema, at place) (goType string, ok bool) {
	switch kindOf(s) {
	case kindString:
		return g.enum(choices(s), at), true
	case kindInteger:
		return "int64", true
	case kindNumber:
		return "float64", true
	case kindBoolean:
		return "bool", true
	}
	return "", false
}

// enum declares an open string type, which a model and its input share.
func (g *generator) enum(values []string, at place) string {
	if len(values) == 0 {
		return "string"
	}
	key := fmt.Sprintf("%s %q", at.name, values)
	if name, declared := g.enums[key]; declared {
		return name
	}
	name := g.names.claim(at.name)
	g.enums[key] = name
	var constants strings.Builder
	for _, value := range values {
		word := camel(value)
		if word == "" {
			word = "Blank"
		}
		fmt.Fprintf(&constants, "%s %s = %q\n", g.names.claim(name+word), name, value)
	}
	g.declare("// %s is a choice. The site may send values other than the constants.\ntype %[1]s string\n\n// The known values of %[1]s.\nconst (\n%s)\n",
		name, &constants)
	return name
}

// modelType returns the type into which a value is read. What no Go type fits stays raw.
func (g *generator) modelType(s site.Schema, at place) string {
	s = simplified(s)
	if goType, ok := g.scalar(s, at); ok {
		return goType
	}
	switch kind := kindOf(s); {
	case at.depth > maxDepth:
	case kind == kindOneOrMany:
		g.helpers[oneOrManyHelper] = true
		return "OneOrMany[" + g.modelType(itemsOf(s), at.child("")) + "]"
	case kind == kindArray && s.Items != nil:
		return "[]" + g.modelType(*s.Items, at.child("Item"))
	case kind == kindObject && isRendered(s):
		return "rest.Rendered"
	case kind == kindObject && len(s.Properties) > 0:
		name := g.names.claim(at.name)
		g.model(name, "is an object in a reply.", s, place{name, at.depth, at.shop}, nil)
		return name
	case kind == kindObject:
		if values, _ := s.Additional(); values != nil && len(s.PatternProperties) == 0 {
			return "map[string]" + g.modelType(*values, at.child("Value"))
		}
		return "rest.Meta"
	}
	return "json.RawMessage"
}

// valueType returns the type from which a value is written.
func (g *generator) valueType(s site.Schema, at place) string {
	s = simplified(s)
	kind := kindOf(s)
	if kind == kindString && s.Format == "date-time" {
		return "time.Time"
	}
	if goType, ok := g.scalar(s, at); ok {
		return goType
	}
	switch {
	case at.depth > maxDepth:
	case kind == kindOneOrMany && takesOne(s):
		return g.valueType(itemsOf(s), at.child(""))
	case kind == kindOneOrMany:
		return "[]" + g.valueType(itemsOf(s), at.child(""))
	case kind == kindArray:
		return "[]" + g.valueType(itemsOf(s), at.child("Item"))
	case kind == kindObject && len(s.Properties) > 0:
		return g.input(s, at, nil)
	case kind == kindObject:
		if values, _ := s.Additional(); values != nil && len(s.PatternProperties) == 0 {
			return "map[string]" + g.valueType(*values, at.child("Value"))
		}
		return "map[string]any"
	}
	return "any"
}

func takesOne(s site.Schema) bool { return s.MaxItems != nil && *s.MaxItems == 1 }

// inputType is valueType, made a pointer where the zero value is one that a caller may want to send.
func (g *generator) inputType(s site.Schema, at place) string {
	s = simplified(s)
	goType := g.valueType(s, at)
	if slices.Contains([]string{"string", "int64", "float64", "bool"}, goType) || slices.Contains(choices(s), "") {
		return "*" + goType
	}
	return goType
}

// queryType returns the type and tag options of a parameter, or no type if only Extra can express it.
func (g *generator) queryType(name string, s site.Schema, at place) (goType, options string) {
	s = simplified(s)
	// Core's taxonomy filters take a list of ids or an object.
	for _, option := range alternatives(s) {
		if kindOf(option) == kindArray {
			s = option
			break
		}
	}
	switch kind := kindOf(s); {
	case name == "context" && slices.Contains(choices(s), "view"):
		return "rest.Context", ""
	case name == "order" && slices.Equal(choices(s), []string{"asc", "desc"}):
		return "rest.Order", ""
	case kind == kindInteger && slices.Contains([]string{"page", "per_page", "offset"}, name):
		return "int", ""
	case kind == kindString:
		return g.valueType(s, at), ""
	case kind == kindArray || kind == kindOneOrMany:
		item, ok := g.scalar(itemsOf(s), at)
		switch {
		case item == "int64":
			return "[]int64", ",comma"
		case ok:
			return "[]" + item, ""
		case kindOf(itemsOf(s)) == kindAny:
			return "[]string", ""
		}
		return "", ""
	case kind == kindObject:
		return "", ""
	case kind == kindAny:
		return "string", ""
	}
	return g.inputType(s, at), ""
}

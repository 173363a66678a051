package gen

import (
	"slices"

	"github.com/wordpress/wordpress/site"
)

// A kind is the set of JSON types that a schema allows, apart from null, reduced to what decides a Go type.
type kind int

const (
	kindAny kind = iota
	kindString
	kindInteger
	kindNumber
	kindBoolean
	kindArray
	kindObject
	kindOneOrMany // a value or a list of them, as ACF declares its choices and relations
)

// kinds includes PHP's names for types, which plugins use although JSON Schema lacks them.
var kinds = map[string]kind{
	"string": kindString, "date-time": kindString,
	"integer": kindInteger, "int": kindInteger,
	"number": kindNumber, "float": kindNumber, "double": kindNumber,
	"boolean": kindBoolean, "bool": kindBoolean,
	"array": kindArray, "object": kindObject,
}

func isNull(s site.Schema) bool { return len(s.Type) == 1 && s.Type[0] == "null" }

func alternatives(s site.Schema) []site.Schema {
	return slices.DeleteFunc(slices.Concat(s.OneOf, s.AnyOf), isNull)
}

// simplified returns the one alternative of a schema that only says "this or null".
func simplified(s site.Schema) site.Schema {
	if options := alternatives(s); len(options) == 1 && len(s.Type) == 0 && s.Properties == nil {
		return simplified(options[0])
	}
	return s
}

func kindOf(s site.Schema) kind {
	var found []kind
	for _, name := range s.Type {
		if name != "null" {
			found = append(found, kinds[name])
		}
	}
	slices.Sort(found)
	found = slices.Compact(found)
	within := func(allowed ...kind) bool {
		return !slices.ContainsFunc(found, func(k kind) bool { return !slices.Contains(allowed, k) })
	}
	switch {
	case len(found) == 0 && len(s.Properties) > 0:
		return kindObject
	case len(found) == 0:
		return kindAny
	case len(found) == 1:
		return found[0]
	case within(kindInteger, kindNumber):
		return kindNumber
	case within(kindString, kindInteger, kindNumber):
		return kindString // a number reads as its text
	case within(kindString, kindInteger, kindNumber, kindArray):
		// The items' type must also hold the value that comes alone.
		if item := kindOf(itemsOf(s)); item == kindString || found[0] >= kindInteger && (item == kindNumber || item == kindInteger && within(kindInteger, kindArray)) {
			return kindOneOrMany
		}
	}
	return kindAny
}

func itemsOf(s site.Schema) site.Schema {
	if s.Items == nil {
		return site.Schema{}
	}
	return simplified(*s.Items)
}

// choices returns the texts that an enum allows, once each.
func choices(s site.Schema) []string {
	var texts []string
	for _, value := range s.Enum {
		if text, ok := value.(string); ok {
			texts = append(texts, text)
		}
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// isRendered recognises core's objects for titles and content.
func isRendered(s site.Schema) bool {
	for name := range s.Properties {
		if !slices.Contains([]string{"raw", "rendered", "protected", "block_version"}, name) {
			return false
		}
	}
	return kindOf(s.Properties["rendered"]) == kindString
}

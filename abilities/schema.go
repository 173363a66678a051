package abilities

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/site"
)

// schema is the part of a JSON Schema by which WordPress converts text from a URL.
// A nil schema declares nothing.
type schema struct {
	Type                 site.SchemaTypes   `json:"type"`
	Default              json.RawMessage    `json:"default"`
	Items                *schema            `json:"items"`
	Properties           map[string]*schema `json:"properties"`
	PatternProperties    map[string]*schema `json:"patternProperties"`
	AdditionalProperties *schema            `json:"additionalProperties"`
	AnyOf                []*schema          `json:"anyOf"`
	OneOf                []*schema          `json:"oneOf"`

	absent bool // the ability takes no input
}

// readSchema returns nil when the description does not say whether there is a schema.
func readSchema(raw json.RawMessage) *schema {
	var members map[string]json.RawMessage
	if _, err := phpjson.Unmarshal(raw, &members); err != nil {
		return nil
	}
	s := &schema{absent: len(members) == 0}
	_, _ = phpjson.Unmarshal(raw, s) // a keyword that cannot be read declares nothing
	return s
}

// spellEmpty returns "no input" the way the ability accepts it: WordPress refuses {} when
// there is no schema, and null when the schema is an object without a default.
func (s *schema) spellEmpty(input json.RawMessage) json.RawMessage {
	switch {
	case s == nil:
	case s.absent && string(input) == "{}":
		return json.RawMessage("null")
	case string(input) == "null" && s.Default == nil && slices.Equal(s.Type, site.SchemaTypes{"object"}):
		return json.RawMessage("{}")
	}
	return input
}

// variants returns s and its alternatives, in the order that WordPress tries them.
func (s *schema) variants() []*schema {
	if s == nil {
		return nil
	}
	all := []*schema{s}
	for _, alternative := range slices.Concat(s.AnyOf, s.OneOf) {
		all = append(all, alternative.variants()...)
	}
	return all
}

// types returns the types that a value may have, apart from null, which text never becomes.
func (s *schema) types() []string {
	var types []string
	for _, variant := range s.variants() {
		types = append(types, variant.Type...)
	}
	return slices.DeleteFunc(types, func(name string) bool { return name == "null" })
}

func (s *schema) element() *schema {
	for _, variant := range s.variants() {
		if variant.Items != nil {
			return variant.Items
		}
	}
	return nil
}

func (s *schema) member(name string) *schema {
	for _, variant := range s.variants() {
		if declared := variant.Properties[name]; declared != nil {
			return declared
		}
		for _, pattern := range slices.Sorted(maps.Keys(variant.PatternProperties)) {
			if matched, _ := regexp.MatchString(pattern, name); matched { // one that only PHP can read declares nothing
				return variant.PatternProperties[pattern]
			}
		}
		if variant.AdditionalProperties != nil {
			return variant.AdditionalProperties
		}
	}
	return nil
}

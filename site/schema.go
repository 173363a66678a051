package site

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/rest"
)

// Schema describes an argument, an item or one of its fields, in WordPress's dialect of JSON Schema draft 4.
type Schema struct {
	Dialect     string      `json:"$schema,omitzero"`
	Title       string      `json:"title,omitzero"`
	Description string      `json:"description,omitzero"`
	Type        SchemaTypes `json:"type,omitzero"`
	// Format refines a string: "date-time", "uri", "email" and so on.
	Format  string `json:"format,omitzero"`
	Enum    Enum   `json:"enum,omitzero"`
	Default any    `json:"default,omitzero"`
	// Context lists the contexts in which a field is sent.
	Context  []rest.Context `json:"context,omitzero"`
	ReadOnly bool           `json:"readonly,omitzero"`
	Required Requirement    `json:"required,omitzero"`

	Properties        map[string]Schema `json:"properties,omitzero"`
	PatternProperties map[string]Schema `json:"patternProperties,omitzero"`
	// AdditionalProperties is a boolean or a schema. [Schema.Additional] reads it.
	AdditionalProperties json.RawMessage `json:"additionalProperties,omitzero"`
	MinProperties        *int            `json:"minProperties,omitzero"`
	MaxProperties        *int            `json:"maxProperties,omitzero"`

	Items       *Schema `json:"items,omitzero"`
	MinItems    *int    `json:"minItems,omitzero"`
	MaxItems    *int    `json:"maxItems,omitzero"`
	UniqueItems bool    `json:"uniqueItems,omitzero"`

	Pattern   string `json:"pattern,omitzero"`
	MinLength *int   `json:"minLength,omitzero"`
	MaxLength *int   `json:"maxLength,omitzero"`

	Minimum          *float64 `json:"minimum,omitzero"`
	Maximum          *float64 `json:"maximum,omitzero"`
	ExclusiveMinimum bool     `json:"exclusiveMinimum,omitzero"`
	ExclusiveMaximum bool     `json:"exclusiveMaximum,omitzero"`
	MultipleOf       *float64 `json:"multipleOf,omitzero"`

	AnyOf []Schema `json:"anyOf,omitzero"`
	OneOf []Schema `json:"oneOf,omitzero"`

	// Actions names what some users may do with an item, such as publish it.
	Actions []SchemaAction `json:"links,omitzero"`

	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// SchemaAction is a relation that appears in an item's _links when the user may take the action.
type SchemaAction struct {
	Rel   string `json:"rel"`
	Title string `json:"title"`
	Href  string `json:"href"`
	// TargetSchema names the fields that the action sets. Not all of core's are valid schemas.
	TargetSchema json.RawMessage `json:"targetSchema,omitzero"`
}

// Enum lists the values that a schema allows.
type Enum []any

// UnmarshalJSON reads a list, or the values of an object, which is how some of core's enums come out of PHP.
func (e *Enum) UnmarshalJSON(data []byte) error {
	if data = bytes.TrimSpace(data); bytes.HasPrefix(data, []byte("{")) {
		var values [][]byte
		for _, value := range phpjson.Members(data) {
			values = append(values, value())
		}
		data = fmt.Appendf(nil, "[%s]", bytes.Join(values, []byte(",")))
	}
	_, err := phpjson.Unmarshal(data, (*[]any)(e))
	return err
}

// Additional reports whether an object may have members besides its Properties,
// and returns their schema if it states one.
func (s Schema) Additional() (schema *Schema, allowed bool) {
	stated := bytes.TrimSpace(s.AdditionalProperties)
	if bytes.HasPrefix(stated, []byte("{")) {
		_, _ = phpjson.Unmarshal(stated, &schema) // a keyword that cannot be read is left out
	}
	return schema, string(stated) != "false"
}

// SchemaTypes lists the JSON types that a value may have, such as "string" and "null".
// Schemas also hold names that JSON Schema lacks, such as "bool" and "mixed".
type SchemaTypes []string

// Has reports whether name is one of the types.
func (t SchemaTypes) Has(name string) bool { return slices.Contains(t, name) }

// MarshalJSON writes a single type as a string.
func (t SchemaTypes) MarshalJSON() ([]byte, error) { return phpjson.MarshalOneOrMany(t) }

// UnmarshalJSON reads a string or a list of them.
func (t *SchemaTypes) UnmarshalJSON(data []byte) error {
	return phpjson.UnmarshalOneOrMany(data, (*[]string)(t))
}

// Requirement is the "required" keyword, which WordPress accepts in two forms.
type Requirement struct {
	// Self reports that this argument or field must be given.
	Self bool
	// Properties names the members that this object must have.
	Properties []string
}

// MarshalJSON writes the list if there is one, and otherwise the boolean.
func (r Requirement) MarshalJSON() ([]byte, error) { return encodeOrFlag(r.Properties, r.Self) }

// UnmarshalJSON reads a boolean or a list of names.
func (r *Requirement) UnmarshalJSON(data []byte) (err error) {
	r.Properties, r.Self, err = decodeOrFlag[[]string](data)
	return err
}

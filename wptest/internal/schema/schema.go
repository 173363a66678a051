// Package schema checks and converts values against the part of JSON Schema that WordPress uses,
// with WordPress's leniency: "5" is an integer, "a,b" a list and "" an empty object.
package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Schema is a JSON Schema. It holds only maps, []any and scalars, and never changes once built.
type Schema map[string]any

// The plain types.
var (
	String   = Schema{"type": "string"}
	Integer  = Schema{"type": "integer"}
	Boolean  = Schema{"type": "boolean"}
	Object   = Schema{"type": "object"}
	DateTime = String.With("format", "date-time")
	Email    = String.With("format", "email")
	IDs      = List(Integer)
	Strings  = List(String)
)

// List describes an array of items.
func List(items Schema) Schema { return Schema{"type": "array", "items": map[string]any(items)} }

// Enum describes a string that is one of values.
func Enum(values ...string) Schema { return String.With("enum", anys(values)) }

// Or returns s with another type allowed.
func (s Schema) Or(other string) Schema { return s.With("type", anys(append(s.Types(), other))) }

// With returns a copy of s with one keyword set.
func (s Schema) With(keyword string, value any) Schema {
	s = maps.Clone(s)
	s[keyword] = value
	return s
}

// Default returns s with a default value.
func (s Schema) Default(value any) Schema { return s.With("default", value) }

// Required returns s marked as required.
func (s Schema) Required() Schema { return s.With("required", true) }

// Types lists the types that s allows.
func (s Schema) Types() []string { return words(s["type"]) }

func anys(values []string) []any {
	list := make([]any, len(values))
	for i, v := range values {
		list[i] = v
	}
	return list
}

func words(v any) []string {
	if word, ok := v.(string); ok {
		return []string{word}
	}
	list, _ := v.([]any)
	out := make([]string, len(list))
	for i, word := range list {
		out[i] = fmt.Sprint(word)
	}
	return out
}

// Violation says why a value was refused.
type Violation struct {
	Code, Message string
	Status        int // set only by a route's own check
}

func violation(code, format string, args ...any) *Violation {
	return &Violation{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Check returns v converted to the schema's type: string, int64, float64, bool, []any,
// map[string]any or nil. It leaves v unchanged. Messages call the value name.
func (s Schema) Check(name string, v any) (any, *Violation) {
	types := s.Types()
	if len(types) == 0 {
		return v, nil
	}
	if v == "" && slices.Contains(types, "string") {
		types = []string{"string"}
	}
	for _, kind := range types {
		if converted, ok := convert(kind, v); ok {
			return s.checkConverted(name, converted)
		}
	}
	return nil, violation("rest_invalid_type", "%s must be of type %s.", name, strings.Join(types, " or "))
}

// Split reads a list written with commas or spaces.
func Split(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r == ',' || r == ' ' || r == '\t' || r == '\n' })
}

func convert(kind string, v any) (any, bool) {
	switch kind {
	case "null":
		return nil, v == nil
	case "string":
		s, ok := v.(string)
		return s, ok
	case "integer":
		if n, err := strconv.ParseInt(scalar(v), 10, 64); err == nil {
			return n, true
		}
		n, ok := number(v)
		return int64(n), ok && n == math.Trunc(n) && math.Abs(n) < math.MaxInt64
	case "number":
		return number(v)
	case "boolean":
		word := strings.ToLower(scalar(v))
		return word == "true" || word == "1", word == "true" || word == "1" || word == "false" || word == "0"
	case "array":
		switch v := v.(type) {
		case nil:
			return nil, false
		case []any:
			return v, true
		case map[string]any:
			return []any{}, len(v) == 0
		}
		return anys(Split(scalar(v))), true
	case "object":
		if list, ok := v.([]any); ok && len(list) == 0 || v == "" {
			return map[string]any{}, true
		}
		m, ok := v.(map[string]any)
		return m, ok
	}
	return nil, false
}

// scalar returns the text of a string, number or boolean, and "" for anything else.
func scalar(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case json.Number, int, int64, float64, bool:
		return fmt.Sprint(v)
	}
	return ""
}

func number(v any) (float64, bool) {
	n, err := strconv.ParseFloat(scalar(v), 64)
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

func (s Schema) checkConverted(name string, v any) (any, *Violation) {
	if enum, ok := s["enum"]; ok && !slices.Contains(words(enum), fmt.Sprint(v)) {
		return nil, violation("rest_not_in_enum", "%s must be one of %s.", name, strings.Join(words(enum), ", "))
	}
	switch v := v.(type) {
	case string:
		return v, s.checkString(name, v)
	case int64:
		return v, s.checkRange(name, float64(v), "minimum", "maximum", "rest_out_of_bounds", "rest_out_of_bounds")
	case float64:
		return v, s.checkRange(name, v, "minimum", "maximum", "rest_out_of_bounds", "rest_out_of_bounds")
	case []any:
		return s.checkList(name, v)
	case map[string]any:
		return s.checkObject(name, v)
	}
	return v, nil
}

func (s Schema) checkRange(name string, n float64, low, high, tooLow, tooHigh string) *Violation {
	if limit, ok := number(s[low]); ok && n < limit {
		return violation(tooLow, "%s is below its %s of %v.", name, low, limit)
	}
	if limit, ok := number(s[high]); ok && n > limit {
		return violation(tooHigh, "%s is above its %s of %v.", name, high, limit)
	}
	return nil
}

var email = regexp.MustCompile("^[\\w!#$%&'*+/=?^`{|}~.-]+@[a-zA-Z0-9-]+(?:\\.[a-zA-Z0-9-]+)+$")

func (s Schema) checkString(name, v string) *Violation {
	switch s["format"] {
	case "date-time":
		if _, ok := ParseTime(v, time.UTC); !ok {
			return violation("rest_invalid_date", "%s must be a date with a time.", name)
		}
	case "email":
		if !email.MatchString(v) {
			return violation("rest_invalid_email", "%s must be an email address.", name)
		}
	case "ip":
		if net.ParseIP(v) == nil {
			return violation("rest_invalid_ip", "%s must be an IP address.", name)
		}
	}
	if pattern, ok := s["pattern"].(string); ok {
		if matched, _ := regexp.MatchString(pattern, v); !matched {
			return violation("rest_invalid_pattern", "%s must match %s.", name, pattern)
		}
	}
	return s.checkRange(name, float64(utf8.RuneCountInString(v)), "minLength", "maxLength", "rest_too_short", "rest_too_long")
}

func (s Schema) checkList(name string, list []any) (any, *Violation) {
	items, _ := s["items"].(map[string]any)
	out := make([]any, len(list))
	for i, item := range list {
		var bad *Violation
		if out[i], bad = Schema(items).Check(name+"["+strconv.Itoa(i)+"]", item); bad != nil {
			return nil, bad
		}
	}
	return out, s.checkRange(name, float64(len(list)), "minItems", "maxItems", "rest_too_few_items", "rest_too_many_items")
}

func (s Schema) checkObject(name string, object map[string]any) (any, *Violation) {
	properties, _ := s["properties"].(map[string]any)
	required := words(s["required"])
	for key, property := range properties {
		if property, _ := property.(map[string]any); property["required"] == true {
			required = append(required, key)
		}
	}
	for _, key := range required {
		if _, ok := object[key]; !ok {
			return nil, violation("rest_property_required", "%s lacks the required property %s.", name, key)
		}
	}
	out := make(map[string]any, len(object))
	for key, value := range object {
		property, allowed := s.property(key)
		if !allowed {
			return nil, violation("rest_additional_properties_forbidden", "%s has no property %s.", name, key)
		}
		var bad *Violation
		if out[key], bad = property.Check(name+"["+key+"]", value); bad != nil {
			return nil, bad
		}
	}
	return out, nil
}

// property returns the schema of an object's member, and whether the object may have it.
func (s Schema) property(key string) (Schema, bool) {
	properties, _ := s["properties"].(map[string]any)
	if declared, ok := properties[key].(map[string]any); ok {
		return declared, true
	}
	other, _ := s["additionalProperties"].(map[string]any)
	return other, s["additionalProperties"] != false
}

// uncheckedKeywords are those that WordPress enforces and Check does not.
var uncheckedKeywords = strings.Fields("anyOf oneOf exclusiveMinimum exclusiveMaximum multipleOf uniqueItems patternProperties minProperties maxProperties")

// Unchecked names a rule that WordPress would apply to v and Check would not, or returns "".
func (s Schema) Unchecked(v any) string {
	for _, keyword := range uncheckedKeywords {
		if s[keyword] != nil && s[keyword] != false {
			return keyword
		}
	}
	if s["format"] == "uuid" || s["format"] == "hex-color" {
		return fmt.Sprint("format ", s["format"])
	}
	if pattern, ok := s["pattern"].(string); ok {
		if _, err := regexp.Compile(pattern); err != nil {
			return "pattern " + pattern
		}
	}
	var rule string
	switch v := v.(type) {
	case []any:
		items, _ := s["items"].(map[string]any)
		for _, item := range v {
			rule = cmp.Or(rule, Schema(items).Unchecked(item))
		}
	case map[string]any:
		for key, value := range v {
			property, _ := s.property(key)
			rule = cmp.Or(rule, property.Unchecked(value))
		}
	}
	return rule
}

var dateTime = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d:\d\d)(?:\.\d+)?(?:(Z)|([+-]\d\d)(:\d\d)?)?$`)

// ParseTime reads a date and time to the second. One without a zone is taken to be in loc.
func ParseTime(s string, loc *time.Location) (time.Time, bool) {
	m := dateTime.FindStringSubmatch(s)
	if m == nil {
		return time.Time{}, false
	}
	layout, text := time.DateTime, m[1]+" "+m[2]+m[3]
	if m[4] != "" {
		text += m[4] + cmp.Or(m[5], ":00")
	}
	if len(text) > len(layout) {
		layout += "Z07:00"
	}
	t, err := time.ParseInLocation(layout, text, loc)
	return t, err == nil
}

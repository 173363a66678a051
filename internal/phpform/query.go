// Package phpform writes query strings and form fields so that PHP reads them as they were meant.
package phpform

import (
	"cmp"
	"iter"
	"net/url"
	"slices"
	"strings"
)

// MaxVariables is how many parameters PHP reads by default. It silently drops the rest.
const MaxVariables = 1000

// UniqueParam holds the random text that takes a request past page caches. WordPress overlooks it. It is
// not jQuery's "_", which some caches leave out of their keys.
const UniqueParam = "_fresh"

// Pairs yields each name and value. A name with several values becomes a list, since PHP would
// keep only the last, and a[2] comes before a[10], since PHP keeps the order of arrival.
func Pairs(values url.Values) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		names := make([]string, 0, 16)
		for name := range values {
			names = append(names, name)
		}
		slices.SortFunc(names, compareNaturally)
		for _, name := range names {
			list := values[name]
			if len(list) > 1 && !strings.Contains(name, "[]") {
				name += "[]"
			}
			for _, value := range list {
				if !yield(name, value) {
					return
				}
			}
		}
	}
}

// Append appends the encoded parameters to b.
func Append(b []byte, values url.Values) []byte {
	start := len(b)
	for name, value := range Pairs(values) {
		if len(b) > start {
			b = append(b, '&')
		}
		b = append(append(append(b, url.QueryEscape(name)...), '='), url.QueryEscape(value)...)
	}
	return b
}

// Count returns how many variables PHP would see.
func Count(values url.Values) (n int) {
	for _, list := range values {
		n += len(list)
	}
	return n
}

// Names reads a parameter that WordPress takes as a comma-separated list, such as _fields.
func Names(query url.Values, param string) []string {
	joined := strings.Join(slices.Concat(query[param], query[param+"[]"]), ",")
	return strings.FieldsFunc(joined, func(r rune) bool { return r == ',' || r == ' ' })
}

// VariableName returns the variable that PHP makes of a parameter's name.
func VariableName(name string) string {
	if i := strings.IndexAny(name, "[\x00"); i >= 0 && (name[i] == 0 || strings.Contains(name[i:], "]")) {
		name = name[:i]
	}
	return strings.Map(func(r rune) rune {
		if r == '.' || r == ' ' || r == '[' {
			return '_'
		}
		return r
	}, strings.TrimLeft(name, " "))
}

func compareNaturally(a, b string) int {
	common := 0
	for common < min(len(a), len(b)) && a[common] == b[common] {
		common++
	}
	// Where the names part inside a number, the longer number is the greater.
	start := len(strings.TrimRight(a[:common], digits))
	lengthA, lengthB := leadingDigits(a[start:]), leadingDigits(b[start:])
	if lengthA > 0 && lengthB > 0 && lengthA != lengthB {
		return cmp.Compare(lengthA, lengthB)
	}
	return strings.Compare(a, b)
}

const digits = "0123456789"

func leadingDigits(s string) int { return len(s) - len(strings.TrimLeft(s, digits)) }

// Nested returns the variables that PHP makes of values, for a JSON body. It reports false
// where JSON would lose something: the order of numbered members, or a name used in two shapes.
func Nested(values url.Values) (variables map[string]any, ok bool) {
	variables = map[string]any{}
	for name, list := range values {
		if len(list) == 0 {
			continue
		}
		path, isList := strings.CutSuffix(name, "[]")
		keys := strings.Split(strings.ReplaceAll(path, "]", ""), "[")
		keys[0] = VariableName(name)
		if slices.ContainsFunc(keys, func(key string) bool { return strings.Trim(key, digits) == "" }) {
			return nil, false
		}
		members, last := variables, keys[len(keys)-1]
		for _, key := range keys[:len(keys)-1] {
			if members[key] == nil {
				members[key] = map[string]any{}
			}
			if members, ok = members[key].(map[string]any); !ok {
				return nil, false
			}
		}
		if members[last] != nil {
			return nil, false
		}
		if members[last] = list[0]; isList || len(list) > 1 {
			members[last] = list
		}
	}
	return variables, true
}

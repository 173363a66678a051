package php

import (
	"net/url"
	"strconv"
	"strings"
)

// maxInputVars is PHP's default limit on variables in a request. It drops the rest without a word.
const maxInputVars = 1000

var nameCleaner = strings.NewReplacer(".", "_", " ", "_")

// array is a PHP array while it is being filled.
type array struct {
	keys   []string
	values map[string]any
	next   int
}

func newArray() *array { return &array{values: map[string]any{}} }

func (a *array) set(key string, value any) {
	if key == "" {
		key = strconv.Itoa(a.next)
	}
	if n, err := strconv.Atoi(key); err == nil && n >= a.next {
		a.next = n + 1
	}
	if _, known := a.values[key]; !known {
		a.keys = append(a.keys, key)
	}
	a.values[key] = value
}

// finish turns nested arrays into lists, where every key is a number, and maps.
func (a *array) finish() any {
	list := make([]any, 0, len(a.keys))
	for _, key := range a.keys {
		if inner, ok := a.values[key].(*array); ok {
			a.values[key] = inner.finish()
		}
		if _, err := strconv.Atoi(key); err == nil {
			list = append(list, a.values[key])
		}
	}
	if len(list) == len(a.keys) {
		return list
	}
	return a.values
}

// ParseQuery reads a query string or form as parse_str does. Values are string, []any or
// map[string]any, and of a repeated name without brackets only the last value is kept.
func ParseQuery(query string) map[string]any {
	root := newArray()
	count := 0
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		key, rest, _ := strings.Cut(unescape(name), "[")
		if key == "" {
			continue
		}
		if count++; count > maxInputVars {
			break
		}
		into, key := root, nameCleaner.Replace(key)
		for strings.Contains(rest, "]") {
			inner, ok := into.values[key].(*array)
			if !ok {
				inner = newArray()
				into.set(key, inner)
			}
			into = inner
			key, rest, _ = strings.Cut(rest, "]")
			rest = strings.TrimPrefix(rest, "[")
		}
		into.set(key, unescape(value))
	}
	root.finish()
	return root.values
}

func unescape(s string) string {
	if plain, err := url.QueryUnescape(s); err == nil {
		return plain
	}
	return s
}

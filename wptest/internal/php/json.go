// Package php reads query strings and writes JSON the way PHP does.
package php

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"unicode/utf16"
)

// Member is one entry of an Object.
type Member struct {
	Name  string
	Value any
}

// Object is a PHP associative array: it keeps its order, and is written as [] when empty.
type Object []Member

// Obj builds an Object from alternating names and values.
func Obj(pairs ...any) Object {
	o := make(Object, 0, len(pairs)/2)
	for pair := range slices.Chunk(pairs, 2) {
		o = o.With(pair[0].(string), pair[1])
	}
	return o
}

// ObjectOf returns the entries of m ordered by name.
func ObjectOf(m map[string]any) Object {
	o := make(Object, 0, len(m))
	for _, name := range slices.Sorted(maps.Keys(m)) {
		o = o.With(name, m[name])
	}
	return o
}

// With appends a member, with the aliasing rules of append.
func (o Object) With(name string, value any) Object { return append(o, Member{name, value}) }

// Get returns the value of the named member, or nil.
func (o Object) Get(name string) any {
	for _, m := range o {
		if m.Name == name {
			return m.Value
		}
	}
	return nil
}

// Decode parses one JSON value, keeping numbers as json.Number.
func Decode(data []byte) (any, error) {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	var v any
	if err := dec.Decode(&v); err != nil {
		return nil, err
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("data after the JSON value")
	}
	return v, nil
}

// Plain returns a deep copy of v made only of the types that Decode returns.
func Plain(v any) (any, error) {
	data, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	return Decode(data)
}

// Encode appends v as json_encode writes it: slashes and non-ASCII text escaped, empty maps as [].
// Types it does not know must be ones that encoding/json accepts.
func Encode(b []byte, v any) []byte {
	switch v := v.(type) {
	case nil:
		return append(b, "null"...)
	case string:
		return encodeString(b, v)
	case bool:
		return strconv.AppendBool(b, v)
	case int:
		return strconv.AppendInt(b, int64(v), 10)
	case int64:
		return strconv.AppendInt(b, v, 10)
	case Object:
		return encodeObject(b, v)
	case map[string]any:
		return encodeObject(b, ObjectOf(v))
	case []any:
		return encodeList(b, v)
	case []Object:
		return encodeList(b, v)
	case []string:
		return encodeList(b, v)
	case []int64:
		return encodeList(b, v)
	}
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return append(b, data...)
}

func encodeObject(b []byte, o Object) []byte {
	if len(o) == 0 {
		return append(b, "[]"...)
	}
	b = append(b, '{')
	for _, m := range o {
		b = append(encodeString(b, m.Name), ':')
		b = append(Encode(b, m.Value), ',')
	}
	return append(b[:len(b)-1], '}')
}

func encodeList[T any](b []byte, list []T) []byte {
	b = append(b, '[')
	for i, v := range list {
		if i > 0 {
			b = append(b, ',')
		}
		b = Encode(b, v)
	}
	return append(b, ']')
}

func encodeString(b []byte, s string) []byte {
	b = append(b, '"')
	copied := 0
	for i, r := range s {
		if r >= ' ' && r < 0x80 && r != '"' && r != '\\' && r != '/' {
			if copied < 0 {
				copied = i
			}
			continue
		}
		if copied >= 0 {
			b, copied = append(b, s[copied:i]...), -1
		}
		switch r {
		case '"', '\\', '/':
			b = append(b, '\\', byte(r))
		case '\n':
			b = append(b, `\n`...)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				b = fmt.Appendf(b, `\u%04x`, unit)
			}
		}
	}
	if copied >= 0 {
		b = append(b, s[copied:]...)
	}
	return append(b, '"')
}

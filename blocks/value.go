package blocks

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Value is the value of an attribute, as it was when it was read. Its methods give zero if it is missing or
// of another type.
type Value struct {
	src   string
	nodes []node
	rich  bool // a string of HTML
}

func valueOf[T string | bool | int](v T) Value {
	src, _ := encode(v) // these types always have a JSON form
	return Value{src: src, nodes: decode(nil, src, 0)}
}

func (v Value) raw() string {
	if !v.Exists() {
		return ""
	}
	return v.src[v.nodes[0].start:v.nodes[0].end]
}

func (v Value) isString() bool { return v.Exists() && v.src[v.nodes[0].start] == '"' }

func unquote(quoted string, escaped bool) string {
	if !escaped {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted) // what is not Unicode becomes U+FFFD
	return string(text)
}

// Exists reports whether the attribute is there.
func (v Value) Exists() bool { return len(v.nodes) > 0 }

// String returns a string's text, formatted text without its formatting, and any other value as JSON.
func (v Value) String() string {
	switch {
	case !v.isString():
		return v.raw()
	case v.rich:
		return v.Inline().Text()
	}
	n := v.nodes[0]
	return unquote(v.src[n.start:n.end], n.bits&escapedString != 0)
}

// Inline returns formatted text, such as a paragraph's content, with its formatting. Any other value is [Plain].
func (v Value) Inline() Inline {
	if v.rich {
		return Markup(unquote(v.raw(), v.nodes[0].bits&escapedString != 0))
	}
	return Plain(v.String())
}

// number returns the digits of a number. Plugins often store one as a string.
func (v Value) number() string {
	raw := v.raw()
	if v.isString() {
		return raw[1 : len(raw)-1]
	}
	return raw
}

// Int returns a whole number, which may be stored as a string.
func (v Value) Int() int64 {
	if n, err := strconv.ParseInt(v.number(), 10, 64); err == nil {
		return n
	}
	return 0
}

// Float returns a number, which may be stored as a string.
func (v Value) Float() float64 {
	d := decoder{src: v.number()}
	if d.number(0) != len(d.src) {
		return 0
	}
	n, _ := strconv.ParseFloat(d.src, 64) // too large a number is infinite
	return n
}

// Bool reports whether the value is true.
func (v Value) Bool() bool { return v.raw() == "true" }

// Get returns a member of an object, as in b.Attr("style").Get("color").Get("text").
func (v Value) Get(key string) (found Value) {
	for k, member := range v.All() {
		if k == key {
			found = member // the last one counts, in PHP and in the editor
		}
	}
	return found
}

// All yields the members of an object in their stored order, or the items of an array with "0", "1" and so on as keys.
func (v Value) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for at, index := 1, 0; at < len(v.nodes); index++ {
			n := &v.nodes[at]
			var key string
			if n.keyStart > 0 {
				key = n.key(v.src)
			} else {
				key = strconv.Itoa(index)
			}
			if !yield(key, Value{src: v.src, nodes: v.nodes[at : at+n.size()]}) {
				return
			}
			at += n.size()
		}
	}
}

// Decode stores the value in dst, as JSON is unmarshaled. A missing value leaves dst as it is.
func (v Value) Decode(dst any) error {
	if !v.Exists() {
		return nil
	}
	err := json.Unmarshal([]byte(v.raw()), dst,
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), json.MatchCaseInsensitiveNames(true))
	if err != nil {
		return fmt.Errorf("blocks: %w", err)
	}
	return nil
}

// MarshalJSON implements json.Marshaler, so that a value can be copied to another attribute.
func (v Value) MarshalJSON() ([]byte, error) {
	if !v.Exists() {
		return []byte("null"), nil
	}
	return []byte(v.raw()), nil
}

// commentEscaper keeps JSON from ending its comment or looking like HTML, in the editor's spelling.
var commentEscaper = strings.NewReplacer(
	`\\`, `\u005c`, `\"`, `\u0022`, "--", `\u002d\u002d`, "<", `\u003c`, ">", `\u003e`, "&", `\u0026`)

func encode(v any) (string, error) {
	data, err := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return commentEscaper.Replace(string(data)), err
}

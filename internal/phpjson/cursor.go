package phpjson

import (
	"bytes"
	"encoding/hex"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// A cursor steps through JSON without checking its syntax. On malformed input
// its results mean nothing, but it stays in bounds and comes to an end.
type cursor struct {
	data []byte
	pos  int
}

// peek skips whitespace and returns the next byte, or 0 at the end.
func (c *cursor) peek() byte {
	for ; c.pos < len(c.data); c.pos++ {
		if b := c.data[c.pos]; !isSpace(b) {
			return b
		}
	}
	return 0
}

// take steps over the next byte if it is b.
func (c *cursor) take(b byte) bool {
	if c.peek() != b {
		return false
	}
	c.pos++
	return true
}

// more steps to the next entry of an open list or object, or else out of it.
func (c *cursor) more() bool {
	if c.take(',') {
		return true
	}
	return !c.take(']') && !c.take('}') && c.pos < len(c.data)
}

// name reads a member's name and colon. It returns nil if they are not next.
func (c *cursor) name() []byte {
	if c.peek() != '"' {
		return nil
	}
	quoted := c.value()
	if !c.take(':') {
		return nil
	}
	return unquote(quoted)
}

// value steps over the next value and returns it.
func (c *cursor) value() []byte {
	first := c.peek()
	start := c.pos
	switch first {
	case '"':
		c.skipString()
	case '{', '[':
		c.pos++
		c.leave()
	default:
		for c.pos < len(c.data) && !endsLiteral(c.data[c.pos]) {
			c.pos++
		}
	}
	return c.data[start:c.pos:c.pos]
}

func endsLiteral(b byte) bool { return b == ',' || b == '}' || b == ']' || isSpace(b) }

// leave steps out of the open list or object.
func (c *cursor) leave() {
	for depth := 1; depth > 0 && c.pos < len(c.data); {
		switch c.data[c.pos] {
		case '"':
			c.skipString()
			continue
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		c.pos++
	}
}

func (c *cursor) skipString() {
	for c.pos++; ; {
		n := bytes.IndexByte(c.data[c.pos:], '"')
		if n < 0 {
			c.pos = len(c.data)
			return
		}
		c.pos += n + 1
		backslashes := 0
		for c.data[c.pos-2-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return
		}
	}
}

// unquote returns the text of a JSON string, which may be part of quoted.
func unquote(quoted []byte) []byte {
	var buffer []byte
	return unquoteInto(&buffer, quoted)
}

// unquoteInto is unquote with a buffer to reuse if the text needs unescaping.
func unquoteInto(buffer *[]byte, quoted []byte) []byte {
	text := quoted[1 : len(quoted)-1]
	if utf8.Valid(text) {
		if bytes.IndexByte(text, '\\') < 0 {
			return text
		}
		var done bool
		if *buffer, done = appendUnescaped((*buffer)[:0], text); done {
			return *buffer
		}
	}
	// The only error is invalid Unicode, which has been replaced by U+FFFD.
	*buffer, _ = jsontext.AppendUnquote((*buffer)[:0], quoted)
	return *buffer
}

var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// appendUnescaped jumps from one escape to the next, where the library would check every byte a second time.
// That matters because PHP escapes each slash and each non-ASCII letter of a post. It gives up on anything invalid.
func appendUnescaped(out, text []byte) (_ []byte, done bool) {
	for len(text) > 0 {
		if text[0] != '\\' {
			n := bytes.IndexByte(text, '\\')
			if n < 0 {
				return append(out, text...), true
			}
			out, text = append(out, text[:n]...), text[n:]
		}
		if len(text) >= 2 && unescaped[text[1]] != 0 {
			out, text = append(out, unescaped[text[1]]), text[2:]
			continue
		}
		r, rest := escapedUnit(text)
		if utf16.IsSurrogate(r) {
			var low rune
			low, rest = escapedUnit(rest)
			r = utf16.DecodeRune(r, low)
		}
		if r == utf8.RuneError {
			return out, false
		}
		out, text = utf8.AppendRune(out, r), rest
	}
	return out, true
}

// escapedUnit reads a \uXXXX escape, or returns utf8.RuneError.
func escapedUnit(text []byte) (unit rune, rest []byte) {
	var code [2]byte
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return utf8.RuneError, nil
	}
	if _, err := hex.Decode(code[:], text[2:6]); err != nil {
		return utf8.RuneError, nil
	}
	return rune(code[0])<<8 | rune(code[1]), text[6:]
}

package phpjson

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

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
		*buffer = slices.Grow((*buffer)[:0], len(text))[:len(text)] // unescaping only shortens
		if n, done := unescape(*buffer, text); done {
			return (*buffer)[:n]
		}
	}
	// The only error is invalid Unicode, which has been replaced by U+FFFD.
	*buffer, _ = jsontext.AppendUnquote((*buffer)[:0], quoted)
	return *buffer
}

var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape copies eight bytes at a time, where the library would check every byte a second time. That
// matters because PHP escapes each slash and each non-ASCII letter of a post. It gives up on anything invalid.
func unescape(out, text []byte) (n int, done bool) {
	for i := 0; i < len(text); {
		if i+8 <= len(text) {
			word := binary.LittleEndian.Uint64(text[i:])
			binary.LittleEndian.PutUint64(out[n:], word)
			plain := bytesBeforeBackslash(word)
			if i, n = i+plain, n+plain; plain == 8 {
				continue
			}
		} else if text[i] != '\\' {
			out[n] = text[i]
			i, n = i+1, n+1
			continue
		}
		if i+1 < len(text) && unescaped[text[i+1]] != 0 {
			out[n] = unescaped[text[i+1]]
			i, n = i+2, n+1
			continue
		}
		r := escapedUnit(text[i:])
		if i += unitLength; utf16.IsSurrogate(r) {
			r = utf16.DecodeRune(r, escapedUnit(text[i:]))
			i += unitLength
		}
		if r < 0 || r == utf8.RuneError {
			return 0, false
		}
		n += utf8.EncodeRune(out[n:], r)
	}
	return n, true
}

func bytesBeforeBackslash(word uint64) int {
	const ones = 0x0101010101010101
	word ^= ones * '\\'
	// Of the bytes whose top bit this sets, the lowest is the first zero.
	return bits.TrailingZeros64((word-ones)&^word&(ones<<7)) / 8
}

const unitLength = len(`\uXXXX`)

// escapedUnit reads a \uXXXX escape, or returns a negative number.
func escapedUnit(text []byte) rune {
	if len(text) < unitLength || text[0] != '\\' || text[1] != 'u' {
		return -1
	}
	return hexValues[text[2]]<<12 | hexValues[text[3]]<<8 | hexValues[text[4]]<<4 | hexValues[text[5]]
}

// hexValues holds -1 for a byte that is no digit.
var hexValues = func() (values [256]rune) {
	for b := range values {
		values[b] = rune(bytes.IndexByte([]byte("0123456789abcdef"), byte(b)))
	}
	copy(values['A':'F'+1], values['a':])
	return values
}()

package phpjson

import (
	"bytes"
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
	if text := quoted[1 : len(quoted)-1]; bytes.IndexByte(text, '\\') < 0 && utf8.Valid(text) {
		return text
	}
	s := scanner{cursor: cursor{data: quoted}}
	return s.readText(buffer)
}

// repaired returns the text of a string with invalid Unicode, which becomes U+FFFD.
func repaired(quoted []byte) []byte {
	text, _ := jsontext.AppendUnquote(nil, quoted) // the error only reports that
	return text
}

var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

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

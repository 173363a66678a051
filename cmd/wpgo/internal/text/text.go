// Package text reads files as people save them, and tames text that came from a site.
package text

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns all of r as UTF-8. A byte order mark is dropped, and may announce UTF-16.
func Read(r io.Reader) ([]byte, error) {
	return io.ReadAll(transform.NewReader(r, encoding.BOMOverride(transform.Nop)))
}

// ReadFile is [Read] for the named file.
func ReadFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(file)
}

// Line returns s as one line of printable characters, safe for a terminal or a comment.
func Line(s string) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(s, " "), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	return strings.Join(words, " ")
}

// AppendJSON appends data with escapes for the characters that JSON may hold raw but a terminal obeys.
// A byte that is not UTF-8 becomes U+FFFD.
func AppendJSON(safe, data []byte) []byte {
	isUnsafe := func(r rune) bool {
		return r >= 0x7f && (r == utf8.RuneError || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
	}
	for {
		i := bytes.IndexFunc(data, isUnsafe)
		if i < 0 {
			return append(safe, data...)
		}
		r, size := utf8.DecodeRune(data[i:])
		safe, data = fmt.Appendf(append(safe, data[:i]...), `\u%04x`, r), data[i+size:]
	}
}

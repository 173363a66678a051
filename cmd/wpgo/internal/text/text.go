// Package text reads files as people save them, and tames text that came from a site.
package text

import (
	"io"
	"os"
	"strings"
	"unicode"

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

package phpjson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var laxSyntax = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// A checker measures JSON values in place. Its zero value is ready to use.
type checker struct {
	input   bytes.Buffer // the one reader that the library does not copy from
	decoder jsontext.Decoder
}

// measure returns the length of the value that data starts with. If there is
// none, it returns how far the syntax held and one of ErrTruncated, ErrTooDeep
// and ErrNotJSON. The library's errors are not passed on: they quote the data.
func (c *checker) measure(data []byte) (int, error) {
	c.input = *bytes.NewBuffer(data)
	c.decoder.Reset(&c.input, laxSyntax)
	_, err := c.decoder.ReadValue()
	if err == nil {
		return int(c.decoder.InputOffset()), nil
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || errors.Is(err, io.ErrUnexpectedEOF) {
		return len(data), ErrTruncated
	}
	if strings.Count(string(syntax.JSONPointer), "/") >= MaxDepth {
		return int(syntax.ByteOffset), ErrTooDeep
	}
	return int(syntax.ByteOffset), ErrNotJSON
}

// checkSyntax returns an error matching ErrSyntax unless data is one JSON value.
func checkSyntax(data []byte) error {
	s := scanner{cursor: cursor{data: data}}
	if s.skip(); s.finished() {
		return nil
	}
	offset, err := new(checker).measure(data)
	if err == nil || errors.Is(err, ErrNotJSON) {
		return fmt.Errorf("%w at byte %d", ErrSyntax, offset)
	}
	return fmt.Errorf("%w: %w", ErrSyntax, err)
}

const whitespace = " \t\r\n"

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func allDigits(text []byte) bool {
	for _, c := range text {
		if !isDigit(c) {
			return false
		}
	}
	return true
}

func hasPrefix(data []byte, prefix string) bool {
	return len(data) >= len(prefix) && string(data[:len(prefix)]) == prefix
}

func hasSuffix(data []byte, suffix string) bool {
	return len(data) >= len(suffix) && string(data[len(data)-len(suffix):]) == suffix
}

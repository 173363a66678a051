package graphql

import (
	"iter"
	"strings"
)

const byteOrderMark = "\ufeff"

// tokens yields a document's names, numbers, strings (with their quotes) and punctuation.
// Whether they make sense is for the site to say.
func tokens(document string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := document; rest != ""; {
			size, matters := nextToken(rest)
			if matters && !yield(rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

func nextToken(text string) (size int, matters bool) {
	switch first := text[0]; {
	case first <= ' ' || first == ',':
		return 1, false
	case strings.HasPrefix(text, byteOrderMark):
		return len(byteOrderMark), false
	case first == '#':
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			return end, false
		}
		return len(text), false
	case strings.HasPrefix(text, `"""`):
		return stringSize(text, `"""`, `\"""`), true
	case first == '"':
		return stringSize(text, `"`, `\"`, `\\`), true
	}
	for size < len(text) && isWordByte(text[size]) {
		size++
	}
	return max(size, 1), true
}

func stringSize(text, quote string, escapes ...string) int {
	for i := len(quote); i < len(text); i++ {
		if strings.HasPrefix(text[i:], quote) {
			return i + len(quote)
		}
		for _, escape := range escapes {
			if strings.HasPrefix(text[i:], escape) {
				i += len(escape) - 1
				break
			}
		}
	}
	return len(text)
}

func isWordByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

// mayWrite reports whether the named operation, or any when name is empty, is a mutation.
func mayWrite(document, name string) bool {
	depth, atDefinition, afterKeyword := 0, true, false
	for token := range tokens(document) {
		if afterKeyword && (name == "" || token == name) {
			return true
		}
		afterKeyword = atDefinition && token == "mutation"
		switch token {
		case "{", "(":
			depth++
		case "}", ")":
			depth--
		}
		// A string before a definition is its description.
		atDefinition = depth == 0 && token == "}" || atDefinition && token[0] == '"'
	}
	return false
}

// survivesStorage reports whether Smart Cache would run the document as written. It passes an
// anonymous caller's through WordPress's HTML filter, after resolving backslash escapes.
func survivesStorage(document string) bool {
	for token := range tokens(document) {
		if strings.ContainsAny(token, `&<>\`) {
			return false
		}
	}
	return true
}

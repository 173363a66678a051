package phpjson

import (
	"bytes"
	"slices"
)

// markup is what a finder knows of the HTML around the payload. An HTML tokenizer
// will not do: it would take the markup inside the payload's strings for tags.
type markup struct {
	sawMarkup bool
	open      []element
	unclosed  []string // closers known to be missing from the rest of the body
}

type element struct {
	name   []byte
	before findings
}

// maxOpenElements bounds the search for the element that a closing tag ends.
const maxOpenElements = 64

// readMarkup reads what begins with "<", and reports whether it begins a page.
func (f *finder) readMarkup() (isPage bool) {
	rest := f.body[f.pos:]
	if hasPrefix(rest, "<!--") {
		f.skipThrough("-->")
		return false
	}
	if hasPrefixFold(rest, "<!doctype") {
		return true
	}
	name, isClosing, n := readTag(rest)
	switch {
	case name == nil:
		f.textUntil(f.pos + n)
		return false
	case isClosing:
		f.closeElement(name)
	case f.atBreak && isOneOf(name, "html", "head", "body"): // warnings name them in mid-sentence
		return true
	case isOneOf(name, "script"):
		f.skipThrough("</script")
		return false
	case isOneOf(name, "style"):
		f.skipThrough("</style")
		return false
	case !isOneOf(name, "br", "hr", "img", "meta", "link", "input"):
		if len(f.open) == maxOpenElements {
			f.open = slices.Delete(f.open, maxOpenElements/2, maxOpenElements)
		}
		f.open = append(f.open, element{name, f.findings})
	}
	f.markupUntil(f.pos + n)
	return false
}

func (f *finder) markupUntil(end int) {
	f.pos, f.atBreak, f.sawMarkup = end, true, true
}

func (f *finder) closeElement(name []byte) {
	for i, e := range slices.Backward(f.open) {
		if bytes.EqualFold(e.name, name) {
			f.findings, f.open = e.before, f.open[:i]
			return
		}
	}
}

// skipThrough steps over a comment, script or style. One that is never closed
// takes the rest of the body, unless a sentence was only mentioning it.
func (f *finder) skipThrough(closer string) {
	if !slices.Contains(f.unclosed, closer) {
		inSentence := !f.atBreak
		for i := f.pos + 1; i < len(f.body); i++ {
			rest := f.body[i:]
			if inSentence = inSentence && rest[0] != '\n'; inSentence && hasPrefix(rest, warningEnd) {
				f.textUntil(i)
				return
			}
			if rest[0] == closer[0] && hasPrefixFold(rest, closer) {
				_, after, _ := bytes.Cut(rest, []byte(">"))
				f.markupUntil(len(f.body) - len(after))
				return
			}
		}
		f.unclosed = append(f.unclosed, closer)
	}
	if f.atBreak {
		f.markupUntil(len(f.body))
	} else {
		f.textUntil(f.pos + 1)
	}
}

// readTag reads the n bytes of the tag that text starts with. If it is no tag,
// name is nil and n bytes are plain text.
func readTag(text []byte) (name []byte, isClosing bool, n int) {
	start := 1
	if isClosing = hasPrefix(text, "</"); isClosing {
		start++
	}
	n = start
	for n < len(text) && (isLetter(text[n]) || n > start && (isDigit(text[n]) || text[n] == '-' || text[n] == ':')) {
		n++
	}
	if n == start {
		return nil, false, 1
	}
	name = text[start:n]
	for ; n < len(text); n++ {
		switch c := text[n]; c {
		case '>':
			return name, isClosing, n + 1
		case '<', '{', '[':
			return nil, false, n - len(trailingSpace(text[:n]))
		case '"', '\'':
			if text[n-1] == '=' {
				n += 1 + bytes.IndexByte(text[n+1:], c)
			}
		}
	}
	return nil, false, n
}

func trailingSpace(text []byte) []byte { return text[len(bytes.TrimRight(text, whitespace)):] }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func hasPrefixFold(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && bytes.EqualFold(text[:len(prefix)], []byte(prefix))
}

func isOneOf(name []byte, names ...string) bool {
	return slices.ContainsFunc(names, func(s string) bool { return len(s) == len(name) && hasPrefixFold(name, s) })
}

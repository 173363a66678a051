package blocks

import "strings"

type delimiterKind uint8

const (
	opener delimiterKind = iota
	closer
	void
)

// scanner finds the comments that delimit blocks, by the grammar of WordPress's parser.
type scanner struct {
	src string

	// The delimiter that scan found last.
	kind                 delimiterKind
	nameStart, nameEnd   int
	start, end           int
	attrsStart, attrsEnd int // zero without attributes

	// endless is where attributes began that never end, or zero. No later ones can end either,
	// and not searching again keeps the scan linear.
	endless int
}

func (s *scanner) scan() bool {
	for at := s.end; ; {
		// Content has far fewer of these than of "<".
		i := strings.IndexByte(s.src[at:], '!')
		if i < 0 {
			return false
		}
		at += i + 1
		if at >= 2 && strings.HasPrefix(s.src[at-2:], "<!--") && s.match(at-2) {
			return true
		}
	}
}

func (s *scanner) match(start int) bool {
	src, kind := s.src, opener
	at := skipSpace(src, start+len("<!--"))
	if at == start+len("<!--") {
		return false
	}
	if strings.HasPrefix(src[at:], "/") {
		kind, at = closer, at+1
	}
	if !strings.HasPrefix(src[at:], "wp:") {
		return false
	}
	at += len("wp:")
	nameStart, nameEnd := at, at+nameLength(src[at:])
	if at = skipSpace(src, nameEnd); nameStart == nameEnd || at == nameEnd {
		return false
	}
	var attrsStart, attrsEnd int
	if strings.HasPrefix(src[at:], "{") {
		if attrsStart, attrsEnd = at, s.endOfAttrs(at); attrsEnd == 0 {
			return false
		}
		at = skipSpace(src, attrsEnd)
	}
	if strings.HasPrefix(src[at:], "/") {
		kind, at = void, at+1
	}
	if !strings.HasPrefix(src[at:], "-->") {
		return false
	}
	s.kind, s.start, s.end = kind, start, at+len("-->")
	s.nameStart, s.nameEnd, s.attrsStart, s.attrsEnd = nameStart, nameEnd, attrsStart, attrsEnd
	return true
}

// endOfAttrs finds the first "}" that white space and the end of a comment follow, even inside a string.
func (s *scanner) endOfAttrs(start int) int {
	for at := start; s.endless == 0; at++ {
		i := strings.IndexByte(s.src[at:], '>')
		if i < 0 {
			s.endless = start
			break
		}
		at += i
		if before, ok := strings.CutSuffix(s.src[:at], "--"); ok {
			before = strings.TrimSuffix(before, "/")
			end := len(before)
			for isSpace(before[end-1]) {
				end--
			}
			if end < len(before) && before[end-1] == '}' {
				return end
			}
		}
	}
	return 0
}

// nameLength measures the "name" or "namespace/name" that s begins with.
func nameLength(s string) int {
	n := wordLength(s)
	if n > 0 && strings.HasPrefix(s[n:], "/") {
		if second := wordLength(s[n+1:]); second > 0 {
			return n + 1 + second
		}
	}
	return n
}

func wordLength(s string) int {
	for i := range len(s) {
		if c := s[i]; (c < 'a' || c > 'z') && (i == 0 || !isDigit(c) && c != '-' && c != '_') {
			return i
		}
	}
	return len(s)
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isBlank(s string) bool { return skipSpace(s, 0) == len(s) }

func skipSpace(s string, at int) int {
	for at < len(s) && isSpace(s[at]) {
		at++
	}
	return at
}

// hasDelimiter reports whether WordPress would find a delimiter in html, or one that a later block could complete.
func hasDelimiter(html string) bool {
	s := scanner{src: html}
	return s.scan() || s.endless > 0
}

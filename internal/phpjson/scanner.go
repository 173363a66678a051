package phpjson

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// A scanner is a cursor that checks the syntax of what it steps over, so that a reply is read once and not twice.
// At the first fault it is broken: it stands at the end, and every value is null.
type scanner struct {
	cursor
	depth  int
	broken bool
}

func (s *scanner) fail() { s.broken, s.pos = true, len(s.data) }

// finished reports whether data was one sound value.
func (s *scanner) finished() bool { return s.peek() == 0 && s.pos == len(s.data) && !s.broken }

// open steps into the list or object that is next, and returns its closer.
func (s *scanner) open() (closer byte) {
	closer = s.data[s.pos] + (']' - '[') // so it is with braces too
	if s.pos, s.depth = s.pos+1, s.depth+1; s.depth > MaxDepth {
		s.fail()
	}
	return closer
}

// more steps to the next entry or else out. It is called right after open, or after an entry's value.
func (s *scanner) more(closer byte) bool {
	isFirst := s.data[s.pos-1] == closer-(']'-'[')
	switch next := s.peek(); {
	case s.broken:
	case next == closer:
		s.pos, s.depth = s.pos+1, s.depth-1
	case isFirst:
		return true
	case next == ',':
		s.pos++
		return true
	default:
		s.fail()
	}
	return false
}

// name reads a member's name and colon.
func (s *scanner) name() []byte {
	quoted, plain := s.quotedName()
	if plain {
		return quoted[1 : len(quoted)-1]
	}
	return unquote(quoted)
}

func (s *scanner) quotedName() (quoted []byte, plain bool) {
	if s.peek() == '"' {
		start := s.pos
		plain = s.skipString()
		if quoted = s.data[start:s.pos]; s.take(':') {
			return quoted, plain
		}
	}
	s.fail()
	return []byte(`""`), true
}

// value steps over the next value and returns it.
func (s *scanner) value() []byte {
	s.peek()
	start := s.pos
	if s.skip(); s.broken {
		return []byte("null")
	}
	return s.data[start:s.pos:s.pos]
}

func (s *scanner) skip() {
	switch s.peek() {
	case '"':
		s.skipString()
	case '{', '[':
		for closer := s.open(); s.more(closer); s.skip() {
			if closer == '}' {
				s.quotedName()
			}
		}
	case 't':
		s.skipWord("true")
	case 'f':
		s.skipWord("false")
	case 'n':
		s.skipWord("null")
	default:
		s.skipNumber()
	}
}

func (s *scanner) skipWord(word string) {
	if hasPrefix(s.data[s.pos:], word) {
		s.pos += len(word)
	} else {
		s.fail()
	}
}

func (s *scanner) skipNumber() {
	s.skipOneOf('-', '-')
	if !s.skipOneOf('0', '0') {
		s.skipDigits()
	}
	if s.skipOneOf('.', '.') {
		s.skipDigits()
	}
	if s.skipOneOf('e', 'E') {
		s.skipOneOf('+', '-')
		s.skipDigits()
	}
}

func (s *scanner) skipOneOf(a, b byte) bool {
	found := s.pos < len(s.data) && (s.data[s.pos] == a || s.data[s.pos] == b)
	if found {
		s.pos++
	}
	return found
}

func (s *scanner) skipDigits() {
	start := s.pos
	for s.pos < len(s.data) && isDigit(s.data[s.pos]) {
		s.pos++
	}
	if s.pos == start {
		s.fail()
	}
}

// Strings are most of a reply, so they are read a word of eight bytes at a time.
const (
	wordSize = 8
	lowBits  = 0x0101010101010101
	highBits = lowBits << 7
)

// wordAt pads the end of data with zeros, which no string may hold.
func wordAt(data []byte, at int) uint64 {
	if at+wordSize <= len(data) {
		return binary.LittleEndian.Uint64(data[at:])
	}
	var last [wordSize]byte
	copy(last[:], data[at:])
	return binary.LittleEndian.Uint64(last[:])
}

// plainBytes counts the bytes before the first quote, backslash or control character.
func plainBytes(word uint64) int {
	// A subtraction sets the top bit of a byte that is too small, and spoils only those after it.
	stops := ((word ^ lowBits*'"') - lowBits) | ((word ^ lowBits*'\\') - lowBits) | (word - lowBits*' ')
	return bits.TrailingZeros64(stops&^word&highBits) / 8
}

// skipString reports whether the string is ASCII without escapes. It may say no near other text that is not.
func (s *scanner) skipString() (plain bool) {
	var seen uint64
	for data, i := s.data, s.pos+1; ; {
		word := wordAt(data, i)
		n := plainBytes(word)
		if i, seen = i+n, seen|word; n == wordSize {
			continue
		}
		switch stop := byte(word >> (8 * n)); {
		case stop == '"':
			s.pos = i + 1
			return seen&highBits == 0
		case stop == '\\' && i+1 < len(data) && unescaped[data[i+1]] != 0:
			i, seen = i+2, highBits
		case escapedUnit(data[i:]) >= 0:
			i, seen = i+unitLength, highBits
		default:
			s.fail()
			return false
		}
	}
}

// readText steps over the string that is next and returns its text, which is good until buffer is used again.
// PHP escapes each slash and each non-ASCII letter, so checking and unescaping together saves most of the work.
func (s *scanner) readText(buffer *[]byte) []byte {
	var seen uint64
	out, n := (*buffer)[:cap(*buffer)], 0
	for data, i := s.data, s.pos+1; ; {
		if len(out)-n < 2*wordSize {
			out = slices.Grow(out[:n], max(n, 256))
			out = out[:cap(out)]
			*buffer = out
		}
		word := wordAt(data, i)
		binary.LittleEndian.PutUint64(out[n:], word)
		plain := plainBytes(word)
		if seen |= word; plain == wordSize {
			i, n = i+wordSize, n+wordSize
			continue
		}
		i, n = i+plain, n+plain
		stop := byte(word >> (8 * plain))
		if stop == '\\' && i+1 < len(data) && unescaped[data[i+1]] != 0 {
			out[n] = unescaped[data[i+1]]
			i, n = i+2, n+1
			continue
		}
		if stop == '"' && (seen&highBits == 0 || utf8.Valid(out[:n])) {
			s.pos = i + 1
			return out[:n]
		}
		r := escapedUnit(data[i:])
		if i += unitLength; utf16.IsSurrogate(r) {
			r = utf16.DecodeRune(r, escapedUnit(data[i:]))
			i += unitLength
		}
		if r < 0 || r == utf8.RuneError {
			if quoted := s.value(); !s.broken {
				return repaired(quoted)
			}
			return nil
		}
		n += utf8.EncodeRune(out[n:], r)
	}
}

package phpjson

import "bytes"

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

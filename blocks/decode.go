package blocks

import "strings"

// maxJSONDepth is the depth at which PHP gives up on attributes.
const maxJSONDepth = 512

// node is one JSON value, as offsets into its source. The values inside it follow it in the same slice.
// Unlike maps, nodes keep the order and spelling that an edit must leave alone, and cost no allocation each.
type node struct {
	keyStart, keyEnd int32 // with the quotes; equal unless the value is in an object
	start, end       int32
	size             int32 // the number of nodes, this one included
	keyEscaped       bool
	escaped          bool
}

type decoder struct {
	src   string
	nodes []node
}

// decode appends the JSON value src[at:] to the empty slice room. It returns nil if that is not JSON.
func decode(room []node, src string, at int) []node {
	d := decoder{src, room}
	if d.value(node{}, at, 1) != len(src) {
		return nil
	}
	return d.nodes
}

// The decoder's methods return the offset after what they read, or invalid.
const invalid = -1

func (d *decoder) peek(at int) byte {
	if uint(at) < uint(len(d.src)) {
		return d.src[at]
	}
	return 0
}

func (d *decoder) skip(at int) int {
	for c := d.peek(at); c <= ' ' && c != '\f' && isSpace(c); c = d.peek(at) {
		at++
	}
	return at
}

func (d *decoder) value(n node, at, depth int) int {
	index := len(d.nodes)
	n.start = int32(at)
	d.nodes = append(d.nodes, n)
	switch d.peek(at) {
	case '"':
		at, d.nodes[index].escaped = d.quoted(at)
	case '{':
		at = d.members(at, '}', depth)
	case '[':
		at = d.members(at, ']', depth)
	case 't':
		at = d.word(at, "true")
	case 'f':
		at = d.word(at, "false")
	case 'n':
		at = d.word(at, "null")
	default:
		at = d.number(at)
	}
	d.nodes[index].end, d.nodes[index].size = int32(at), int32(len(d.nodes)-index)
	return at
}

func (d *decoder) members(at int, closing byte, depth int) int {
	if depth >= maxJSONDepth {
		return invalid
	}
	if at = d.skip(at + 1); d.peek(at) == closing {
		return at + 1
	}
	for {
		var n node
		if closing == '}' {
			if d.peek(at) != '"' {
				return invalid
			}
			n.keyStart = int32(at)
			at, n.keyEscaped = d.quoted(at)
			n.keyEnd = int32(at)
			if at = d.skip(at); d.peek(at) != ':' {
				return invalid
			}
			at = d.skip(at + 1)
		}
		switch at = d.skip(d.value(n, at, depth+1)); d.peek(at) {
		case ',':
			at = d.skip(at + 1)
		case closing:
			return at + 1
		default:
			return invalid
		}
	}
}

func (d *decoder) quoted(at int) (end int, escaped bool) {
	src := d.src
	for at++; uint(at) < uint(len(src)); at++ {
		switch c := src[at]; {
		case c > '"' && c != '\\':
		case c == '"':
			return at + 1, escaped
		case c < ' ':
			return invalid, false
		case c == '\\':
			escaped, at = true, at+1
			isUnicode := d.peek(at) == 'u' && at+5 <= len(src) && strings.Trim(src[at+1:at+5], "0123456789abcdefABCDEF") == ""
			if !isUnicode && strings.IndexByte(`"\/bfnrt`, d.peek(at)) < 0 {
				return invalid, false
			}
		}
	}
	return invalid, false
}

func (d *decoder) word(at int, word string) int {
	if !strings.HasPrefix(d.src[at:], word) {
		return invalid
	}
	return at + len(word)
}

func (d *decoder) number(at int) int {
	if d.peek(at) == '-' {
		at++
	}
	if d.peek(at) == '0' {
		at++
	} else {
		at = d.digits(at)
	}
	if d.peek(at) == '.' {
		at = d.digits(at + 1)
	}
	if c := d.peek(at); c == 'e' || c == 'E' {
		if at++; d.peek(at) == '+' || d.peek(at) == '-' {
			at++
		}
		at = d.digits(at)
	}
	return at
}

func (d *decoder) digits(at int) int {
	if !isDigit(d.peek(at)) {
		return invalid
	}
	for isDigit(d.peek(at)) {
		at++
	}
	return at
}

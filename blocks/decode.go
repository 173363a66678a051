package blocks

import "strings"

// maxJSONDepth is the depth at which PHP gives up on attributes.
const maxJSONDepth = 512

// node is one JSON value, as offsets into its source. The values inside it follow it in the same slice.
// Unlike maps, nodes keep the order and spelling that an edit must leave alone, and cost no allocation each.
type node struct {
	keyStart   int32 // at the quote; zero unless the value is in an object
	start, end int32
	bits       uint32 // the size, above the flags
}

// A node's flags.
const (
	escapedKey = 1 << iota
	escapedString
	sizeShift = iota
)

// size is the number of nodes in the value, this one included.
func (n node) size() int { return int(n.bits >> sizeShift) }

func (n node) key(src string) string {
	end := n.start - 1
	for src[end-1] != '"' {
		end--
	}
	return unquote(src[n.keyStart:end], n.bits&escapedKey != 0)
}

type decoder struct {
	src   string
	nodes []node
}

// decode appends the JSON value src[at:] to nodes. It returns nil if that is not JSON.
func decode(nodes []node, src string, at int) []node {
	d := decoder{src, nodes}
	if d.value(at, 1, 0, 0) != len(src) {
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
	for c := d.peek(at); c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r'); c = d.peek(at) {
		at++
	}
	return at
}

func (d *decoder) value(at, depth, keyStart int, flags uint32) int {
	index, start := len(d.nodes), at
	d.nodes = append(d.nodes, node{})
	switch d.peek(at) {
	case '"':
		var escaped bool
		if at, escaped = d.quoted(at); escaped {
			flags |= escapedString
		}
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
	d.nodes[index] = node{int32(keyStart), int32(start), int32(at), uint32(len(d.nodes)-index)<<sizeShift | flags}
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
		var keyStart int
		var flags uint32
		if closing == '}' {
			if d.peek(at) != '"' {
				return invalid
			}
			var escaped bool
			keyStart = at
			if at, escaped = d.quoted(at); escaped {
				flags = escapedKey
			}
			if at = d.skip(at); d.peek(at) != ':' {
				return invalid
			}
			at = d.skip(at + 1)
		}
		switch at = d.skip(d.value(at, depth+1, keyStart, flags)); d.peek(at) {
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

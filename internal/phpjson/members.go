package phpjson

import "iter"

// Members yields the name of each top-level member of object, with a function
// that returns its value as part of object, or nil if the value is malformed.
// Nothing is read ahead of the loop. It yields nothing for other kinds of value,
// and does not check the syntax of what it steps over.
func Members(object []byte) iter.Seq2[string, func() []byte] {
	return func(yield func(string, func() []byte) bool) {
		for name, at := range members(object) {
			value := func() []byte {
				c := at
				if raw := c.value(); checkSyntax(raw) == nil {
					return raw
				}
				return nil
			}
			if !yield(string(name), value) {
				return
			}
		}
	}
}

// Elements yields each value of a list, or of the object that PHP makes of a list
// with gaps, as part of list. It yields nothing for other kinds of value. The syntax must be valid.
func Elements(list []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		c := cursor{data: list}
		isObject := c.take('{')
		if !isObject && !c.take('[') {
			return
		}
		for c.more() {
			if isObject && !isIndex(c.name()) || !yield(c.value()) {
				return
			}
		}
	}
}

// members yields each member's name and a cursor at its value. More data may
// follow the object.
func members(object []byte) iter.Seq2[[]byte, cursor] {
	return func(yield func([]byte, cursor) bool) {
		c := cursor{data: object}
		if !c.take('{') {
			return
		}
		for {
			name := c.name()
			if name == nil || !yield(name, c) {
				return
			}
			c.value()
			if !c.take(',') {
				return
			}
		}
	}
}

// errorMembers reports whether data starts with an object that has the code and
// message of a WP_Error and nothing foreign to one, and whether it has data too.
func errorMembers(data []byte) (isError, hasData bool) {
	var hasCode, hasMessage bool
	for name := range members(data) {
		switch string(name) {
		case "code":
			hasCode = true
		case "message":
			hasMessage = true
		case "data":
			hasData = true
		case "additional_errors", "additional_data":
		default:
			return false, false
		}
	}
	return hasCode && hasMessage, hasData
}

// IDOf returns the id member of the object that data starts with, or "".
func IDOf(data []byte) string {
	for name, at := range members(data) {
		if string(name) != "id" {
			continue
		}
		raw := at.value()
		if raw[0] == '"' {
			return string(unquote(raw))
		}
		if digits, ok := wholeNumber(raw); ok {
			return string(digits)
		}
		break
	}
	return ""
}

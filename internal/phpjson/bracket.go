package phpjson

import (
	"bytes"
	"errors"
)

// readBracket reads what begins with { or [. It fails if that settles the search.
func (f *finder) readBracket() error {
	rest := f.body[f.pos:]
	if !mayOpenJSON(rest) {
		f.textUntil(f.pos + 1)
		return nil
	}
	n, err := f.checker.measure(rest)
	if errors.Is(err, ErrNotJSON) {
		f.readBroken(max(n, 1))
		return nil
	}
	if err != nil {
		return err
	}
	c := candidate{start: f.pos, end: f.pos + n, standing: f.standingOf(f.pos, f.pos+n)}
	if c.standing == inText {
		f.textUntil(c.end)
		return nil
	}
	isLabelled := !f.atBreak && f.body[f.pos-1] == ' ' // as in "saving post {...}"
	c.typical = !isLabelled && isTypical(rest[:n])
	f.offer(c)
	f.pos, f.atBreak = c.end, true
	return nil
}

// mayOpenJSON cheaply rules out brackets such as {closure} and [Error].
func mayOpenJSON(text []byte) bool {
	inside := bytes.TrimLeft(text[1:], whitespace)
	if len(inside) == 0 || inside[0] == '<' {
		return true
	}
	if text[0] == '{' {
		return inside[0] == '"' || inside[0] == '}'
	}
	return bytes.IndexByte([]byte(`{["]-0123456789tfn`), inside[0]) >= 0
}

// standingOf judges a valid list or object by what is next to it.
func (f *finder) standingOf(start, end int) standing {
	value, after := f.body[start:end], f.body[end:]
	before, next := bytes.TrimRight(f.body[:start], whitespace), bytes.TrimLeft(after, whitespace)
	if isContinued(next) || hasPrefix(next, ",") || len(before) > 0 && len(next) > 0 && bytes.IndexByte([]byte("]})"), next[0]) >= 0 {
		return inText
	}
	atEnd := endsLine(after) || hasPrefix(after, "{") || hasPrefix(after, "[")
	if f.atBreak && atEnd {
		return apart
	}
	// Beside text, a value without members is likelier to be part of it, unless
	// it is joined on as an echo leaves it and is not an index like $a[0].
	isJoinable := len(value) == 2 || bytes.Contains(value, []byte(","))
	switch substantial := holdsObject(value); {
	case f.atBreak && (substantial || isJoinable && len(before) == 0 && len(next) == len(after)):
		return touching
	case !endsLine(after) || hasSuffix(before, ",") || hasSuffix(before, `":`) || hasSuffix(before, "=>") || hasSuffix(before, "="):
		return inText
	case substantial || isJoinable && len(before) == start:
		return touching
	}
	return inText
}

// isContinued reports whether a dump or a warning goes on after a value.
func isContinued(after []byte) bool {
	after = bytes.TrimLeft(after, whitespace)
	return hasPrefix(after, "=>") || hasPrefix(after, "in /") || hasPrefix(after, "in <b>")
}

// firstObject returns a cursor at value, or the first element if value is a list.
func firstObject(value []byte) cursor {
	c := cursor{data: value}
	c.take('[')
	return c
}

// holdsObject reports whether value is an object with members or a list of them.
func holdsObject(value []byte) bool {
	c := firstObject(value)
	return c.take('{') && c.peek() == '"'
}

// isTypical reports whether value has the marks of an item, a list of items, an
// error or the index, which has links.
func isTypical(value []byte) bool {
	for name := range members(value[firstObject(value).pos:]) {
		switch string(name) {
		case "id", "code", "_links":
			return true
		}
	}
	return false
}

// readBroken handles a bracket that was JSON for only its first n bytes. Those
// are never searched again, which keeps the search linear and out of their inside.
func (f *finder) readBroken(n int) {
	f.falseStarts++
	start := f.pos
	valid, rest := f.body[start:start+n], f.body[start+n:]
	wasJSON := bytes.ContainsAny(valid[1:], `",{`) || f.atBreak && hasPrefix(rest, "<")
	if !wasJSON {
		f.textUntil(start + n) // such as a log's [25-Dec-2026]
		return
	}
	failure := ErrNotJSON
	end, closed := f.matchBracket(start)
	if !closed {
		failure, end = ErrTruncated, start+n
		f.cut = f.cut || f.atBreak
	}
	// It may be the reply, damaged. Nothing smaller may then pass for the reply.
	inQuotes := hasSuffix(f.body[:start], `"`) || hasSuffix(f.body[:start], "'") // as in a stack trace
	inSentence := !f.atBreak && (closed || inQuotes || bytes.Contains(valid, []byte(warningEnd)))
	if !inSentence && !isContinued(f.body[end:]) && end-start > f.best.len() {
		f.best, f.failure = candidate{}, failure
	}
	f.textUntil(max(end, start+n))
}

// matchBracket finds the end of the bracket at start, heeding only brackets and
// strings. A bracket that is part of a line of text must close on that line.
func (f *finder) matchBracket(start int) (end int, closed bool) {
	depth, inString := 0, false
	for i := start; i < len(f.body) && f.lookahead > 0; i++ {
		f.lookahead--
		switch c := f.body[i]; {
		case c == '\n':
			if !f.atBreak {
				return 0, false
			}
			inString = false
		case c == '"':
			inString = !inString
		case inString:
			if c == '\\' {
				i++
			}
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			if depth--; depth == 0 {
				return i + 1, true
			}
		}
	}
	return 0, false
}

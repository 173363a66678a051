package phpjson

import (
	"bytes"
	"errors"
	"fmt"
)

// A Payload is a body split into its JSON and the noise around it. All three are
// parts of the body.
type Payload struct {
	JSON          []byte
	Before, After []byte // nil when there is only whitespace; a BOM is noise
}

// LooksClean reports whether body starts with { or [ and ends with its closer,
// whitespace aside. It does not look in between.
func LooksClean(body []byte) bool {
	body = bytes.Trim(body, whitespace)
	if len(body) < 2 {
		return false
	}
	first, last := body[0], body[len(body)-1]
	return first == '{' && last == '}' || first == '[' && last == ']'
}

// Find returns the valid JSON that a reply was meant to be, in linear time.
//
// JSON inside a comment, a script, a closed HTML element or a sentence is noise.
// Of what remains, a value on lines of its own beats one that touches text, and
// then the last wins, since plugins print far more before WordPress answers than
// after. The error matches ErrEmpty, ErrHTML, ErrTruncated, ErrTooDeep or ErrNotJSON.
func Find(body []byte) (Payload, error) {
	if len(bytes.Trim(body, whitespace+bom)) == 0 {
		return Payload{}, ErrEmpty
	}
	f := &finder{body: body, atBreak: true, lookahead: 4 * len(body)}
	found, err := f.run()
	if err != nil {
		return Payload{}, err
	}
	return Payload{
		JSON:   body[found.start:found.end:found.end],
		Before: noise(body[:found.start]),
		After:  noise(body[found.end:]),
	}, nil
}

const bom = "\uFEFF"

// maxFalseStarts bounds the time spent on noise made of broken JSON.
const maxFalseStarts = 100_000

func noise(part []byte) []byte {
	if part = bytes.Trim(part, whitespace); len(part) > 0 {
		return part[:len(part):len(part)]
	}
	return nil
}

// A standing is how clearly a value stands apart from the noise.
type standing int

const (
	inText   standing = iota // never the payload
	bare                     // a string, number or literal on its own line
	touching                 // a list or object with text on one side
	apart                    // a list or object on lines of its own
)

type candidate struct {
	start, end int
	standing   standing
	typical    bool // shaped like a WordPress reply
}

func (c candidate) len() int { return c.end - c.start }

// findings are forgotten when they turn out to lie inside an HTML element.
type findings struct {
	best    candidate
	cut     bool  // JSON began a line and never closed, so what follows may be its inside
	failure error // why there is no payload, if broken JSON tells
}

type finder struct {
	body []byte
	pos  int
	findings
	markup
	checker     checker
	atBreak     bool // only spaces since a line break, markup or a value
	sawText     bool
	falseStarts int
	lookahead   int // bytes left for matching the brackets of broken JSON
}

func (f *finder) run() (candidate, error) {
	for f.pos < len(f.body) {
		var err error
		switch c := f.body[f.pos]; {
		case c == ' ' || c == '\t':
			f.pos++
		case c < ' ':
			f.pos++
			f.atBreak = true
		case hasPrefix(f.body[f.pos:], bom):
			f.pos += len(bom)
			f.atBreak = true
		case c == '<':
			if isPage := f.readMarkup(); isPage {
				return f.beforePage()
			}
		case c == '{' || c == '[':
			err = f.readBracket()
		case f.atBreak:
			f.readLineStart()
		default:
			f.textUntil(f.pos + 1)
		}
		if err != nil {
			return candidate{}, err
		}
		if f.falseStarts > maxFalseStarts {
			return candidate{}, fmt.Errorf("%w: it has over %d pieces of broken JSON", ErrNotJSON, maxFalseStarts)
		}
	}
	return f.verdict()
}

func (f *finder) textUntil(end int) {
	f.pos, f.atBreak, f.sawText = end, false, true
}

func (f *finder) verdict() (candidate, error) {
	switch {
	case f.cut:
		return candidate{}, ErrTruncated
	case f.best.standing > bare:
		return f.best, nil
	case f.failure != nil:
		return candidate{}, f.failure
	case f.best.standing == bare && (!f.sawText || isPHPOutput(f.body[:f.best.start]) || isPHPOutput(f.body[f.best.end:])):
		return f.best, nil
	case f.sawMarkup:
		return candidate{}, ErrHTML
	}
	return candidate{}, ErrNotJSON
}

// beforePage ends the search where a whole HTML page begins.
func (f *finder) beforePage() (candidate, error) {
	if f.cut {
		return candidate{}, ErrTruncated
	}
	if f.best.standing == apart && f.best.typical {
		return f.best, nil
	}
	return candidate{}, ErrHTML
}

// isPHPOutput reports whether text has a PHP diagnostic or dump in it. Other
// text, such as a proxy's "Error" above "503", does not vouch for a bare value.
func isPHPOutput(text []byte) bool {
	for _, sign := range []string{" on line ", "xdebug-", "Array\n(", " Object\n(", "]=>\n"} {
		if bytes.Contains(text, []byte(sign)) {
			return true
		}
	}
	return false
}

func (f *finder) offer(c candidate) {
	best := f.best
	outweighed := best.typical && !c.typical && best.len() > c.len()
	// A lesser standing must not lose a real reply to a stray [] or {}.
	outweighs := c.typical && !best.typical && c.len() > best.len() && f.body[c.start-min(c.start, 1)] != ' '
	if c.standing > inText && (outweighs || c.standing >= best.standing && !(outweighed && c.standing == best.standing)) {
		f.best = c
	}
}

// readLineStart reads what begins a line and is neither markup nor a bracket.
func (f *finder) readLineStart() {
	rest := f.body[f.pos:]
	if mayBeScalar(rest) {
		n, err := f.checker.measure(rest)
		switch {
		case err == nil && endsLine(rest[n:]):
			f.sawText = f.sawText || f.best.standing == bare
			f.offer(candidate{start: f.pos, end: f.pos + n, standing: bare})
			f.pos += n
			return
		case errors.Is(err, ErrTruncated) && rest[0] == '"':
			f.failure = ErrTruncated
			f.textUntil(len(f.body))
			return
		case err != nil:
			f.falseStarts++
		}
	}
	f.textUntil(f.pos + 1)
}

func mayBeScalar(text []byte) bool {
	return text[0] == '"' || isDigit(text[0]) || text[0] == '-' && len(text) > 1 && isDigit(text[1]) ||
		hasPrefix(text, "true") || hasPrefix(text, "false") || hasPrefix(text, "null")
}

// endsLine reports whether a line break, markup or the end comes before any text.
func endsLine(after []byte) bool {
	after = bytes.TrimLeft(after, " \t")
	return len(after) == 0 || after[0] < ' ' || after[0] == '<' || hasPrefix(after, bom)
}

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
	c.typical = isTypical(rest[:n])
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
	for _, continuation := range []string{",", "=>", "in /", "in <b>"} {
		if hasPrefix(next, continuation) {
			return inText
		}
	}
	if len(before) > 0 && len(next) > 0 && bytes.IndexByte([]byte("]})"), next[0]) >= 0 {
		return inText
	}
	atEnd := endsLine(after) || hasPrefix(after, "{") || hasPrefix(after, "[")
	if f.atBreak && atEnd {
		return apart
	}
	// Beside text, [0] and {} are far likelier to be part of it.
	switch substantial := holdsObject(value); {
	case f.atBreak && (substantial || string(value) == "[]" && len(before) == 0):
		return touching
	case !endsLine(after) || hasSuffix(before, ",") || hasSuffix(before, `":`) || hasSuffix(before, "=>") || hasSuffix(before, "="):
		return inText
	case substantial || string(value) == "[]" && len(before) == start:
		return touching
	}
	return inText
}

// firstObject returns value, or the first element if value is a list.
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
// error or the index.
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
	if !bytes.ContainsAny(valid, `",`) && !bytes.Contains(valid[1:], []byte("{")) && !(f.atBreak && hasPrefix(rest, "<")) {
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
	if end-start > f.best.len() && !hasPrefix(f.body[end:], "=>") && !hasPrefix(f.body[end:], " in ") && (f.atBreak || !closed && !isWarningEnd(valid)) {
		f.best, f.failure = candidate{}, failure
	}
	f.textUntil(max(end, start+n))
}

// isWarningEnd reports whether an unclosed string ran on to the end of a warning.
func isWarningEnd(text []byte) bool { return bytes.Contains(text, []byte(" on line ")) }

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

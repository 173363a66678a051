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
// after; but a value shaped like a WordPress reply never loses to a smaller one
// that is not. The error matches ErrEmpty, ErrHTML, ErrTruncated, ErrTooDeep or ErrNotJSON.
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

// warningEnd is in the last words of every PHP diagnostic.
const warningEnd = " on line "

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

// outweighs reports whether c is plainly the reply and other a scrap beside it.
func (c candidate) outweighs(other candidate) bool {
	return c.typical && !other.typical && c.len() > other.len()
}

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
	for _, sign := range []string{warningEnd, "xdebug-", "</pre>", "Array\n(", " Object\n(", "]=>\n"} {
		if bytes.Contains(text, []byte(sign)) {
			return true
		}
	}
	return false
}

func (f *finder) offer(c candidate) {
	if c.outweighs(f.best) || c.standing >= f.best.standing && !f.best.outweighs(c) {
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

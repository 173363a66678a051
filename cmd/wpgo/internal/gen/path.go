package gen

import (
	"net/url"
	"regexp"
	"strings"
)

// A path is a route's pattern as segments, each of which is text and parameters in turn.
type path [][]piece

type piece struct {
	text  string
	param string // a name, in place of text
	regex string // what the parameter matches
}

var (
	namedGroup = regexp.MustCompile(`(?s)^\(\?P?<(\w+)>(.*)\)$`)
	digitsOnly = regexp.MustCompile(`^(\\d|\[(\\d|[01]-9)\]|[+*]|\{[\d,]+\})+$`)
)

// isID reports a parameter that takes any number, unlike a code of fixed width whose zeros count.
func (p piece) isID() bool { return digitsOnly.MatchString(p.regex) && !strings.Contains(p.regex, "{") }

func (p piece) spansSegments() bool {
	matched, _ := regexp.MatchString("^(?:"+p.regex+")$", "a/b") // one that only PHP can read is taken for one segment
	return matched
}

// parsePath reads a PHP regular expression, and leaves its optional parts out.
// It fails if anything but a named group can vary.
func parsePath(pattern string) (path, bool) {
	var p path
	for rest := strings.TrimSuffix(pattern, "$"); rest != ""; {
		token := rest[:tokenLength(rest)]
		rest = rest[len(token):]
		group := namedGroup.FindStringSubmatch(token)
		literal := strings.TrimPrefix(token, `\`)
		var optional bool
		rest, optional = strings.CutPrefix(rest, "?")
		switch {
		case optional && group == nil:
		case literal == "/":
			p = append(p, nil)
		case p == nil:
			return nil, false
		case group != nil:
			p[len(p)-1] = append(p[len(p)-1], piece{param: group[1], regex: group[2]})
		case strings.ContainsAny(token[:1], "([*+{|^)?") || token != literal && (literal == "" || isAlphanumeric(literal)):
			return nil, false
		default:
			p.appendText(literal)
		}
	}
	for len(p) > 0 && p[len(p)-1] == nil {
		p = p[:len(p)-1]
	}
	return p, len(p) > 0
}

var isAlphanumeric = regexp.MustCompile(`^\w$`).MatchString

func (p path) appendText(text string) {
	segment := &p[len(p)-1]
	if n := len(*segment); n == 0 || (*segment)[n-1].param != "" {
		*segment = append(*segment, piece{})
	}
	(*segment)[len(*segment)-1].text += text
}

// tokenLength measures the escape, class, group or single byte that pattern starts with.
func tokenLength(pattern string) int {
	depth, inClass := 0, false
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case inClass:
			inClass = c != ']'
		case c == '[':
			inClass = true
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
		if depth <= 0 && !inClass {
			return min(i+1, len(pattern))
		}
	}
	return len(pattern)
}

func (p path) params() []piece {
	var params []piece
	for _, segment := range p {
		for _, piece := range segment {
			if piece.param != "" {
				params = append(params, piece)
			}
		}
	}
	return params
}

// route returns the escaped route of a path without parameters.
func (p path) route() string { return p.join(url.PathEscape) }

// String shows parameters in braces.
func (p path) String() string { return p.join(func(text string) string { return text }) }

func (p path) join(escape func(string) string) string {
	var out strings.Builder
	for _, segment := range p {
		out.WriteString("/")
		for _, piece := range segment {
			if out.WriteString(escape(piece.text)); piece.param != "" {
				out.WriteString("{" + piece.param + "}")
			}
		}
	}
	return out.String()
}

// childOf returns the parameter of a pattern that is parent's with one more segment, which is that parameter.
func childOf(pattern, parent string) (piece, bool) {
	suffix, below := strings.CutPrefix(pattern, strings.TrimRight(parent, "/")+"/")
	if !below {
		return piece{}, false
	}
	p, ok := parsePath("/" + suffix)
	if !ok || len(p) != 1 || len(p[0]) != 1 {
		return piece{}, false
	}
	return p[0][0], p[0][0].param != ""
}

func isItemOf(pattern, collection string) bool {
	param, ok := childOf(pattern, collection)
	return ok && param.isID()
}

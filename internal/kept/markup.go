package kept

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

// A piece is one thing that markup says, in a spelling that kses does not change.
type piece struct {
	kind pieceKind
	// name is how an error tells of it. It holds no text or attribute value, which may be private.
	name, value string
}

type pieceKind int

const (
	textPiece pieceKind = iota
	elementPiece
	attributePiece
	endPiece
)

func piecesOf(markup string) (pieces []piece) {
	for tokens := html.NewTokenizer(strings.NewReader(markup)); ; {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			return append(pieces, piece{kind: endPiece, value: string(tokens.Raw())}) // an unfinished tag
		}
		switch token := tokens.Token(); kind {
		case html.StartTagToken, html.SelfClosingTagToken:
			pieces = appendElement(pieces, token)
		case html.EndTagToken:
			pieces = append(pieces, piece{kind: endPiece, value: token.Data})
		case html.CommentToken:
			pieces = appendComment(pieces, token.Data)
		default:
			pieces = append(pieces, piece{value: token.Data})
		}
	}
}

func appendElement(pieces []piece, element html.Token) []piece {
	pieces = append(pieces, piece{kind: elementPiece, name: "<" + element.Data + ">"})
	for i, attribute := range element.Attr {
		if slices.ContainsFunc(element.Attr[:i], func(earlier html.Attribute) bool { return earlier.Key == attribute.Key }) {
			continue // browsers and kses both keep the first
		}
		name := "the " + attribute.Key + " of <" + element.Data + ">"
		switch attribute.Key {
		case "style":
			for rule := range strings.SplitSeq(attribute.Val, ";") {
				if property, value, ok := strings.Cut(rule, ":"); ok {
					pieces = append(pieces, piece{attributePiece, strings.TrimSpace(property) + " in " + name, strings.TrimSpace(value)})
				}
			}
		case "rel", "class":
			for word := range strings.FieldsSeq(attribute.Val) {
				pieces = append(pieces, piece{attributePiece, name, word})
			}
		default:
			pieces = append(pieces, piece{attributePiece, name, strings.TrimSpace(attribute.Val)})
		}
	}
	return pieces
}

var blockDelimiter = regexp.MustCompile(`(?s)^\s+(/)?wp:(?:core/)?([a-z][a-z0-9_/-]*)\s+(\{.*\}\s+)?(/)?$`)

// appendComment reads a block's attributes as data, because kses encodes them anew and filters each text in them.
func appendComment(pieces []piece, comment string) []piece {
	block := blockDelimiter.FindStringSubmatch(comment)
	if block == nil {
		return append(pieces, piece{kind: endPiece, value: "<!--"}, piece{value: strings.ReplaceAll(comment, "-", "")}, piece{kind: endPiece, value: comment})
	}
	closes, name, attributes, void := block[1] != "", "the block "+block[2], block[3], block[4] != ""
	if !closes {
		pieces = appendData(append(pieces, piece{kind: elementPiece, name: name}), name, "", valueIn([]byte(attributes)))
	}
	if closes || void {
		pieces = append(pieces, piece{kind: endPiece, value: name})
	}
	return pieces
}

func appendData(pieces []piece, block, path string, data any) []piece {
	switch data := data.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(data)) {
			pieces = appendData(pieces, block, path+"."+key, data[key])
		}
		return pieces
	case []any:
		for i, element := range data {
			pieces = appendData(pieces, block, fmt.Sprint(path, ".", i), element)
		}
		return pieces
	}
	if data == nil {
		return pieces
	}
	attribute := piece{kind: attributePiece, name: "the " + strings.TrimPrefix(path, ".") + " of " + block}
	if text, isText := data.(string); isText {
		return append(append(pieces, attribute), piecesOf(text)...)
	}
	attribute.value, _ = canonicalNumber(data)
	return append(pieces, attribute)
}

// sameMarkup reports texts that differ at most in how they spell entities, quotes and blocks' attributes.
func sameMarkup(sent, stored string) bool {
	return sent == stored || !dwarfs(stored, sent) && slices.Equal(piecesOf(strings.TrimSpace(sent)), piecesOf(strings.TrimSpace(stored)))
}

// dwarfs reports text that is no respelling of sent, and whose pieces could pass the memory limit.
func dwarfs(stored, sent string) bool { return len(stored) > 8*len(sent)+256<<10 }

// maxNamed keeps an error short.
const maxNamed = 8

// lostMarkup says what stored lacks of sent, or "". What the site has added does not count.
func lostMarkup(sent, stored string) string {
	if sent == stored || dwarfs(stored, sent) || decoded(sent) == decoded(stored) { // some fields are escaped whole
		return ""
	}
	var sentText, storedText strings.Builder
	has := map[piece]int{}
	for _, p := range piecesOf(stored) {
		if p.value = decoded(p.value); p.kind == textPiece {
			storedText.WriteString(p.value)
		}
		has[p]++
	}
	var missing []string
	elementLost := false
	for _, p := range piecesOf(sent) {
		p.value = decoded(p.value)
		has[p]--
		if p.kind == elementPiece {
			elementLost = has[p] < 0
		}
		switch {
		case p.kind == textPiece:
			sentText.WriteString(p.value)
		case p.kind == endPiece, has[p] >= 0, p.kind == attributePiece && elementLost:
		case len(missing) < maxNamed && !slices.Contains(missing, p.name):
			missing = append(missing, p.name)
		}
	}
	if missing != nil {
		return "the site removed " + strings.Join(missing, ", ")
	}
	if !holdsInOrder(storedText.String(), sentText.String(), unicode.IsGraphic) {
		return "the site has other text"
	}
	return ""
}

// decoded undoes the escaping that WordPress adds to what is already escaped.
func decoded(text string) string {
	const layers = 4
	for range layers {
		text = html.UnescapeString(text)
	}
	return text
}

// showsWords reports whether rendered markup has the letters and digits of sent's text. Rendering changes the punctuation.
func showsWords(rendered, sent string) bool {
	var text strings.Builder
	for _, p := range piecesOf(sent) {
		if p.kind == textPiece {
			text.WriteString(p.value)
		}
	}
	// An x between numbers becomes ×, smilies such as :D become pictures, and Wordpress gets its capital P.
	words := strings.ToLower(smilies.ReplaceAllString(text.String(), ""))
	return holdsInOrder(strings.ToLower(decoded(rendered)), words, func(r rune) bool { return r != 'x' && (unicode.IsLetter(r) || unicode.IsDigit(r)) })
}

var smilies = regexp.MustCompile(`[:;]-?\w+:?|8-?[)O]|\(tm\)`)

// holdsInOrder reports whether text has those characters of part that count, in their order, white space aside.
func holdsInOrder(text, part string, counts func(rune) bool) bool {
	for _, r := range part {
		if counts(r) && !unicode.IsSpace(r) {
			_, after, found := strings.Cut(text, string(r))
			if !found {
				return false
			}
			text = after
		}
	}
	return true
}

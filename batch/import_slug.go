package batch

import (
	"cmp"
	"html"
	"net/url"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// slugOf cleans a key much as WordPress would, into a slug that it has no reason to change. That cannot be
// left to the site, which saves "Café/Bar" as "cafe-bar" but looks for it as "caf%c3%a9bar".
func slugOf(key string) string {
	var slug strings.Builder
	for _, r := range norm.NFC.String(strings.ToLower(html.UnescapeString(unescaped(key)))) {
		switch {
		case unicode.IsSpace(r) || unicode.Is(unicode.Pd, r) || r == '.' || r == '/':
			slug.WriteByte('-')
		case unicode.In(r, strayMarks, unicode.Variation_Selector):
		case unicode.Is(unicode.Latin, r):
			bare := []rune(norm.NFD.String(string(r)))[0]
			slug.WriteString(cmp.Or(spelledOut[bare], string(bare)))
		case r == '_' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark):
			slug.WriteRune(r)
		}
	}
	words := strings.FieldsFunc(slug.String(), func(r rune) bool { return r == '-' })
	return strings.ToLower(url.QueryEscape(strings.Join(words, "-")))
}

// strayMarks are the modifier letters and the accents that join no letter, some of which WordPress drops.
var strayMarks = &unicode.RangeTable{R16: []unicode.Range16{{Lo: 0x02B0, Hi: 0x036F, Stride: 1}}}

// spelledOut has the common Latin letters that are not a plain letter with an accent.
var spelledOut = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'þ': "th", 'ø': "o", 'ł': "l", 'đ': "d", 'ð': "d", 'ħ': "h", 'ı': "i",
}

// unescaped returns a slug as a person would write it.
func unescaped(slug string) string {
	if plain, err := url.PathUnescape(slug); err == nil {
		return plain
	}
	return slug
}

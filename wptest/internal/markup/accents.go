package markup

import (
	"strings"
	"unicode"
)

// accented lists the lower-case letters that WordPress spells with each ASCII text.
var accented = map[string]string{
	"a":  "àáâãäåāăąǎạảấầẩẫậắằẳẵặ",
	"ae": "æ",
	"c":  "çćĉċč",
	"d":  "ďđð",
	"e":  "èéêëēĕėęěẹẻẽếềểễệ",
	"g":  "ĝğġģ",
	"h":  "ĥħ",
	"i":  "ìíîïĩīĭįǐỉịı",
	"ij": "ĳ",
	"j":  "ĵ",
	"k":  "ķĸ",
	"l":  "ĺļľłŀ",
	"n":  "ñńņňŋŉ",
	"o":  "òóôõöōŏőơǒọỏốồổỗộớờởỡợø",
	"oe": "œ",
	"r":  "ŕŗř",
	"s":  "śŝşšșſß",
	"t":  "ţťțŧ",
	"th": "þ",
	"u":  "ùúûüũūŭůűųưǔǖǘǚǜụủứừửữự",
	"w":  "ŵ",
	"y":  "ýÿŷỳỵỷỹ",
	"z":  "źżž",
}

var unaccented = func() *strings.Replacer {
	pairs := []string{"İ", "I"}
	for plain, letters := range accented {
		for _, letter := range letters {
			pairs = append(pairs, string(letter), plain)
			if upper := unicode.ToUpper(letter); upper != letter {
				pairs = append(pairs, string(upper), strings.ToUpper(plain))
			}
		}
	}
	return strings.NewReplacer(pairs...)
}()

// RemoveAccents turns accented Latin letters into ASCII.
func RemoveAccents(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII }) {
		return s
	}
	return unaccented.Replace(s)
}

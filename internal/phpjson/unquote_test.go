package phpjson_test

import (
	"strings"
	"testing"
)

// Strings are unescaped by the word, so each escape is tried at every distance from a word's and the string's end.
func TestEscapesReadAsInEncodingJSONAtEveryOffset(t *testing.T) {
	pieces := []string{`\/`, `\\`, `\"`, `\n`, `\u00e9`, `\u00E9`, `\u0000`, `\u6771`, `\ufffd`, `\ud83d\ude42`, `\ud83d`, `\ude42`, "é", "\xff", "]"}
	for _, first := range pieces {
		for _, second := range pieces {
			for gap := range 10 {
				padding := strings.Repeat("x", gap)
				wantAsEncodingJSON(t, []byte(`["`+padding+first+second+`","`+first+padding+second+padding+`"]`), zero[[]string])
			}
		}
	}
}

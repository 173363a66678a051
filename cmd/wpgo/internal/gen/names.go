package gen

import (
	"cmp"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/wordpress/wordpress/cmd/wpgo/internal/text"
)

var initialisms = strings.Fields("ACF API CSS GMT GUID HTML HTTP ID IP JSON SEO SKU SQL URI URL UTC UUID WC WP XML")

func words(name string) []string {
	return strings.FieldsFunc(norm.NFC.String(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// camel joins the words of name, each with a capital. The result may be empty or start with a digit.
func camel(name string) string {
	var out strings.Builder
	for _, word := range words(name) {
		first, size := utf8.DecodeRuneInString(word)
		switch upper := strings.ToUpper(word); {
		case slices.Contains(initialisms, upper):
			out.WriteString(upper)
		case upper == "IDS" || upper == "URLS":
			out.WriteString(strings.TrimSuffix(upper, "S") + "s")
		case upper == "ORDERBY":
			out.WriteString("OrderBy")
		default:
			out.WriteString(string(unicode.ToUpper(first)) + word[size:])
		}
	}
	return out.String()
}

// exported puts an X before a name that cannot start with a capital.
func exported(name string) string {
	if name = camel(name); token.IsExported(name) {
		return name
	}
	return "X" + name
}

// argument names a method's parameter so that it hides nothing that the method's body uses.
func argument(name string) string {
	parts := words(name)
	if len(parts) == 0 {
		return "arg"
	}
	name = strings.ToLower(parts[0]) + camel(strings.Join(parts[1:], " "))
	if first, _ := utf8.DecodeRuneInString(name); unicode.IsDigit(first) {
		return "arg" + name
	}
	_, isImport := imports[name]
	if token.IsKeyword(name) || types.Universe.Lookup(name) != nil || isImport || slices.Contains(locals, name) {
		return name + "Arg"
	}
	return name
}

var locals = strings.Fields("ctx s q in opts route query err result sendLoosely")

// A scope hands out distinct identifiers.
type scope map[string]bool

// claim numbers a name that is taken. The underscore keeps it apart from those that camel makes.
func (s scope) claim(name string) string {
	free := name
	for n := 2; s[free]; n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	s[free] = true
	return free
}

var plainName = regexp.MustCompile(`^[a-z][a-z0-9]*(_[a-z0-9]+)*$`)

// plainFirst sorts a map's keys so that "price" is named before "_price" or "Price" can take its identifier.
func plainFirst[V any](m map[string]V) []string {
	oddness := func(name string) int {
		if plainName.MatchString(name) {
			return 0
		}
		return 1
	}
	return slices.SortedFunc(maps.Keys(m), func(a, b string) int { return cmp.Or(oddness(a)-oddness(b), strings.Compare(a, b)) })
}

// fitsInTag reports whether a struct tag can hold name, by the rules of encoding/json.
func fitsInTag(name string) bool {
	return name != "" && name != "-" && name != "_extra" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(" !#$%&()*+-./:;<=>?@[]^_{|}~", r)
	})
}

const maxComment = 400

// comment returns one comment line. It is never wrapped, so that a site's text cannot start a line and
// pass for a directive such as +build; the caller starts it with words of its own.
func comment(sentences ...string) string {
	line := []rune(text.Line(strings.Join(sentences, " ")))
	if len(line) > maxComment {
		line = append(line[:maxComment], '…')
	}
	return "// " + string(line) + "\n"
}

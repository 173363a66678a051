package blocks_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/wordpress/wordpress/blocks"
)

// A fixed seed keeps the properties repeatable; -rapid.seed overrides it.
func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}

func parse(t rapid.TB, raw string) *blocks.Document {
	t.Helper()
	doc, err := blocks.Parse(raw)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func serialize(t rapid.TB, list ...*blocks.Block) string {
	t.Helper()
	content, err := blocks.Serialize(list...)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func first(t rapid.TB, doc *blocks.Document, name string) *blocks.Block {
	t.Helper()
	for b := range doc.Find(name) {
		return b
	}
	t.Fatalf("no %s block in %q", name, doc)
	return nil
}

// outline spells a tree as name{attrs}(HTML and inner blocks).
func outline(list ...*blocks.Block) string {
	var out strings.Builder
	for _, b := range list {
		fmt.Fprintf(&out, "%s%s(", b.Name(), b.Attrs())
		inner := b.Blocks()
		for i, html := range b.InnerContent() {
			out.WriteString(html)
			if i < len(inner) {
				out.WriteString(outline(inner[i]))
			}
		}
		out.WriteString(")")
	}
	return out.String()
}

var grammar = map[string]string{
	``:     ``,
	`text`: `(text)`,
	"<!-- wp:a {}\f/-->\n\n<!--\twp:x-1/b_2\f{\"k\":1}\n/-->":            "core/a()(\n\n)x-1/b_2{\"k\":1}()",
	`<!-- wp:a -->1<!-- wp:b -->2<!-- /wp:b -->3<!-- /wp:a -->`:          `core/a(1core/b(2)3)`,
	`<!-- wp:a -->1<!-- /wp:other -->2`:                                  `core/a(1)(2)`,
	`<!-- /wp:a /-->`:                                                    `core/a()`,
	`<script><!-- wp:a /--></script>`:                                    `(<script>)core/a()(</script>)`,
	`<!--wp:a--><!-- wp:A /--><!-- wp:a [] /--><!-- wp:a/-->`:            `(<!--wp:a--><!-- wp:A /--><!-- wp:a [] /--><!-- wp:a/-->)`,
	"<!--\u00a0wp:a /--><!--\vwp:a /-->":                                 "(<!--\u00a0wp:a /--><!--\vwp:a /-->)",
	`<!-- wp:a {"x":1}-->`:                                               `(<!-- wp:a {"x":1}-->)`,
	`<!-- wp:a {"x":"} /-->"} /-->`:                                      `core/a()("} /-->)`,
	`<!-- wp:a {"x":"-->"} /-->`:                                         `core/a{"x":"-->"}()`,
	`<!-- wp:a {"x":1 /--><!-- wp:b {} /--><!-- wp:c {"y":[{},01]} /-->`: `core/a()core/c()`,
	`<!-- wp:a /-->1<!-- /wp:a --><!-- wp:b /-->`:                        `core/a()(1<!-- /wp:a --><!-- wp:b /-->)`,
	`1<!-- wp:a -->2<!-- wp:b /-->3`:                                     `(1)core/a(2core/b()3)`,
}

func TestParseFollowsTheGrammar(t *testing.T) {
	for raw, want := range grammar {
		if got := outline(parse(t, raw).Blocks()...); got != want {
			t.Errorf("%q gives %q, want %q", raw, got, want)
		}
	}
}

func TestNestedUnclosedBlocksHoldTheirTextOnce(t *testing.T) {
	if got, want := outline(parse(t, `<!-- wp:a -->1<!-- wp:b -->2`).Blocks()...), `core/a(1core/b(2))`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestParseStopsAtItsLimits(t *testing.T) {
	deep := strings.Repeat("<!-- wp:a -->", blocks.MaxDepth)
	if parse(t, deep).String() != deep {
		t.Error("content at the limit of depth changed")
	}
	for _, raw := range []string{deep + "<!-- wp:a /-->", strings.Repeat("x", blocks.MaxSize+1)} {
		if _, err := blocks.Parse(raw); !errors.Is(err, blocks.ErrTooLarge) {
			t.Errorf("got %v, want ErrTooLarge", err)
		}
	}
}

func TestValuesAreRead(t *testing.T) {
	b := first(t, parse(t, `<!-- wp:a {"n":1,"n":9007199254740993,"s":"\u003c\ud83d\ude00","id":"7","f":-1.5e1,"o":{"\u006b":[true,{}]}} /-->`), "a")
	got := []any{b.Attr("n").Int(), b.Attr("s").String(), b.Attr("id").Int(), b.Attr("f").Float(), b.Attr("f").Int(),
		b.Attr("o").Get("k").Get("0").Bool(), b.Attr("o").Get("k").String(), b.Attr("none").Get("x").Exists()}
	want := []any{int64(9007199254740993), "<😀", int64(7), -15.0, int64(0), true, "[true,{}]", false}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	var typed struct{ N int64 }
	if err := b.Attrs().Decode(&typed); err != nil || typed.N != 9007199254740993 {
		t.Errorf("decoded %v, %v", typed, err)
	}
}

func joined(most int, pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, most), func(s []string) string { return strings.Join(s, "") })
}

var soup = joined(30, "<!-- wp:group -->", "<!-- /wp:group -->", `<!-- wp:a/b {"k":[1,"}"]} -->`, "<!-- wp:c /-->", "<!-- wp:button -->",
	"<!-- ", "wp:a ", "/", "-->", " -->", "{", "}", `"`, "\n\n", "<div>", "</div>", `<a href="x">`, "</a>", "text", "\xff")

// wellFormed draws content in which every block is closed.
func wellFormed(depth int) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		var out strings.Builder
		for range rapid.IntRange(0, 3).Draw(t, "blocks") {
			out.WriteString(joined(2, "\n\n", "<p>é</p>", "<!-- note -->", "} -->").Draw(t, "html"))
			name := rapid.SampledFrom([]string{"group", "core/x", "acme/y-1"}).Draw(t, "name")
			space := rapid.SampledFrom([]string{" ", "\r\n", "\t "}).Draw(t, "space")
			attrs := rapid.SampledFrom([]string{"", "{} ", `{"a":{"b":[1.5,null,"\u003c}"]}} `, `{ "k" : true , "z":"" } `}).Draw(t, "attrs")
			out.WriteString("<!--" + space + "wp:" + name + space + attrs)
			if depth == 0 || rapid.Bool().Draw(t, "void") {
				out.WriteString("/-->")
			} else {
				out.WriteString("-->" + wellFormed(depth-1).Draw(t, "inner") + space + "<!-- /wp:" + name + " -->")
			}
		}
		return out.String()
	})
}

func countNamed(doc *blocks.Document) (n int) {
	for b := range doc.All() {
		if b.Name() != "" {
			n++
		}
	}
	return n
}

// checkAnyContent holds what is true of every input: it comes back whole, and an edit either fails and changes
// nothing, or is there when the result is parsed again.
func checkAnyContent(t rapid.TB, raw string) {
	doc := parse(t, raw)
	if got := doc.String(); got != raw {
		t.Fatalf("%q came back as %q", raw, got)
	}
	edit := func(change func() error) {
		before := doc.String()
		if err := change(); err != nil && doc.String() != before {
			t.Fatalf("an edit failed with %v, and changed %q to %q", err, before, doc)
		}
		if got, want := countNamed(parse(t, doc.String())), countNamed(doc); got != want {
			t.Fatalf("%q became %q, which has %d blocks instead of %d", before, doc, got, want)
		}
	}
	edit(func() error { return doc.Append(blocks.Heading(3, "x")) })
	turn := 0
	for b := range doc.All() {
		edit(func() error { return b.SetAttr("url", "/x") })
		edit(func() error { return b.SetAttr("k", nil) })
		edit(func() error { return b.Append(blocks.Separator()) })
		edit(func() error { return b.InsertAfter(blocks.More()) })
		if turn++; turn%2 == 0 {
			edit(b.Remove)
		}
		if turn == 8 {
			break
		}
	}
}

func TestAnyContentSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkAnyContent(t, rapid.OneOf(soup, wellFormed(3), rapid.String()).Draw(t, "raw")) })
}

// checkAttrs holds the decoder to the standard library's.
func checkAttrs(t rapid.TB, members string) {
	object := "{" + members + "}"
	if strings.Contains(object, "-->") || len(object) > 500 {
		return
	}
	attrs := first(t, parse(t, "<!-- wp:a "+object+" /-->"), "a").Attrs()
	if attrs.Exists() != json.Valid([]byte(object)) {
		t.Fatalf("%q: Exists is %v", object, attrs.Exists())
	}
	var want map[string]json.RawMessage
	if json.Unmarshal([]byte(object), &want) != nil || strings.ToValidUTF8(object, "") != object {
		return
	}
	for key, raw := range want {
		if got, _ := attrs.Get(key).MarshalJSON(); string(got) != string(raw) {
			t.Fatalf("%q: %q is %s, want %s", object, key, got, raw)
		}
	}
}

func TestAttributesAreJSON(t *testing.T) {
	value := joined(3, "0", "1", "-", ".5", "e+", `"`, `"s"`, `"\u00e9\n"`, `"\x"`, "[", "]", "[1,{}]", `{"a":null}`, "true", " ", ",")
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			checkAttrs(t, `"k":`+value.Draw(t, "value")+`,"last":2`)
		}
	})
}

func FuzzParse(f *testing.F) {
	for raw := range grammar {
		f.Add(raw)
	}
	f.Add(`"a":[1.5e3,{"b":"\u00e9"}],"c":null`)
	f.Add(`<!-- wp:button {"k":1} --><div><a href=x>y</a></div><!-- /wp:button -->`)
	f.Fuzz(func(t *testing.T, raw string) {
		if len(raw) > 1<<16 {
			t.Skip()
		}
		checkAnyContent(t, raw)
		checkAttrs(t, raw)
	})
}

package blocks_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/wordpress/wordpress/blocks"
)

func TestStructuralEdits(t *testing.T) {
	x := blocks.Custom("x", nil)
	expand := strings.NewReplacer("A", "<!-- wp:a /-->", "B", "<!-- wp:b /-->", "X", "<!-- wp:x /-->",
		"(", "<!-- wp:group -->", ")", "<!-- /wp:group -->", "_", "\n\n").Replace
	before := func(b *blocks.Block) error { return b.InsertBefore(x) }
	after := func(b *blocks.Block) error { return b.InsertAfter(x, x) }
	replace := func(b *blocks.Block) error { return b.Replace(x, b) }
	appendX := func(b *blocks.Block) error { return b.Append(x) }
	remove := (*blocks.Block).Remove
	for _, c := range []struct {
		raw, name string
		edit      func(*blocks.Block) error
		want      string
	}{
		{"A_B", "a", before, "X_A_B"},
		{"A_B", "a", after, "A_X_X_B"},
		{"A_B", "b", replace, "A_X_B"},
		{"A_B", "a", remove, "B"},
		{"A_B_X", "b", remove, "A_X"},
		{"(<div>A</div>)", "a", before, "(<div>X_A</div>)"},
		{"(<div>A</div>)", "a", after, "(<div>A_X_X</div>)"},
		{"(<div>A_B</div>)", "a", remove, "(<div>B</div>)"},
		{"(<div>A_B</div>)", "b", remove, "(<div>A</div>)"},
		{"(<div>A<hr>B</div>)", "b", remove, "(<div>A<hr></div>)"},
		{"(<div></div>)", "group", appendX, "(<div>X</div>)"},
		{"A", "a", appendX, "<!-- wp:a -->\nX\n<!-- /wp:a -->"},
		{"<!-- wp:quote --><blockquote><cite>c</cite></blockquote>)", "quote", appendX, "<!-- wp:quote --><blockquote>X<cite>c</cite></blockquote>)"},
	} {
		doc := parse(t, expand(c.raw))
		if err := c.edit(first(t, doc, c.name)); err != nil || doc.String() != expand(c.want) {
			t.Errorf("%s became %q, %v; want %s", c.raw, doc, err, c.want)
		}
	}
}

func TestALoopMayEditWhatItWalks(t *testing.T) {
	doc := parse(t, serialize(t, blocks.Paragraph("1"), blocks.Quote(blocks.Paragraph("gone")), blocks.Paragraph("2")))
	for b := range doc.Find("core/paragraph", "quote") {
		edit := b.Remove
		if b.Name() == "core/paragraph" {
			edit = func() error { return b.Replace(blocks.Group(b)) }
		}
		if err := edit(); err != nil {
			t.Fatal(err)
		}
	}
	if want := serialize(t, blocks.Group(blocks.Paragraph("1")), blocks.Group(blocks.Paragraph("2"))); doc.String() != want {
		t.Errorf("got %s", doc)
	}
}

func TestAnEditChangesOnlyItsOwnBlock(t *testing.T) {
	const button = `<!-- wp:button  { "z":1.0, "o":{} } --><DIV><a  class='x' HREF = OLD data-href="k">a&#38;b</a></DIV><!-- /wp:button -->`
	rapid.Check(t, func(t *rapid.T) {
		raw := wellFormed(2).Draw(t, "before") + "<!-- wp:a/b -->" + button + "<!-- /wp:a/b -->" + wellFormed(2).Draw(t, "after")
		doc := parse(t, raw)
		if err := first(t, doc, "button").SetAttr("url", "/new?a&b"); err != nil {
			t.Fatal(err)
		}
		if want := strings.Replace(raw, "HREF = OLD", `href="/new?a&amp;b"`, 1); doc.String() != want {
			t.Fatalf("got %q, want %q", doc, want)
		}
	})
}

func TestRemoveUndoesInsert(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		raw := serialize(t, everyBuilder("x")...)
		doc := parse(t, raw)
		named := slices.DeleteFunc(slices.Collect(doc.All()), func(b *blocks.Block) bool { return b.Name() == "" })
		b := named[rapid.IntRange(0, len(named)-1).Draw(t, "block")]
		insert := b.InsertBefore
		if rapid.Bool().Draw(t, "after") {
			insert = b.InsertAfter
		}
		if err := insert(blocks.Custom("a/new", nil)); err != nil {
			t.Fatal(err)
		}
		if err := first(t, doc, "a/new").Remove(); err != nil || doc.String() != raw {
			t.Fatalf("got %q, %v", doc, err)
		}
	})
}

func TestEditsThatDamagedContentWouldSwallowFail(t *testing.T) {
	for raw, cause := range map[string]string{
		"<!-- wp:a --><p>":                 "core/a block is never closed",
		"<!-- wp:a /-->\n<!-- /wp:b -->":   "line 2 closes a core/b",
		"<!-- wp:a /-->\n\n<!-- wp:b {\"k": "line 3 never end",
	} {
		doc := parse(t, raw)
		err := doc.Append(blocks.Heading(3, "x"))
		if !errors.Is(err, blocks.ErrMalformed) || !strings.Contains(err.Error(), cause) || doc.String() != raw {
			t.Errorf("%q became %q, %v", raw, doc, err)
		}
	}
}

func TestAppendingKeepsAClassicPostsParagraphs(t *testing.T) {
	const classic, written = "One\r\ntwo\r\n\r\nThree<pre>a\n\nb</pre>", "<p>One<br />\r\ntwo</p>\r\n\r\n<p>Three</p><pre>a\n\nb</pre>"
	want := written + "\n\n<!-- wp:x /-->"
	doc := parse(t, classic)
	if got := serialize(t, append(doc.Blocks(), blocks.Custom("x", nil))...); got != want {
		t.Errorf("copied as %q", got)
	}
	if err := doc.Append(blocks.Custom("x", nil)); err != nil || doc.String() != want {
		t.Errorf("got %q, %v", doc, err)
	}

	mixed := parse(t, classic+"<!-- wp:x /-->")
	if err := mixed.Append(blocks.More()); err != nil || !strings.HasPrefix(mixed.String(), classic) {
		t.Errorf("a post that had blocks became %q, %v", mixed, err)
	}
}

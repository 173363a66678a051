package blocks_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/blocks"
)

// attrEdits apply to the first block of each name. The live tests give their results to the editor.
var attrEdits = []struct {
	block, attr string
	value       any
}{
	{"paragraph", "content", "a <b> [probe]"}, {"paragraph", "className", "a b"}, {"paragraph", "anchor", "top"},
	{"heading", "level", 5}, {"heading", "anchor", "a"}, {"heading", "content", "new"},
	{"list", "ordered", true}, {"list", "start", 4}, {"list-item", "content", "new"},
	{"quote", "citation", "Ada"}, {"code", "content", "a[0]\n<b>"}, {"table", "caption", "new"},
	{"image", "url", "/b.png?a&b"}, {"image", "alt", `"[probe]" &amp;`}, {"image", "id", 8}, {"image", "id", nil},
	{"image", "caption", nil}, {"image", "caption", "new"}, {"image", "href", nil}, {"image", "href", "/big"},
	{"image", "sizeSlug", "full"}, {"image", "align", "wide"}, {"gallery", "caption", "new"},
	{"video", "src", "/v.mp4"}, {"video", "loop", true}, {"video", "poster", "/p.png"}, {"audio", "src", "/a.mp3"}, {"audio", "id", 3},
	{"file", "href", "/f.zip"}, {"file", "fileName", "new"}, {"embed", "url", "https://example.org/?a&b"}, {"embed", "caption", "new"},
	{"button", "url", "/buy"}, {"button", "text", "Buy"}, {"button", "linkTarget", "_blank"}, {"button", "className", "is-style-outline"},
	{"group", "align", "full"}, {"cover", "url", "/c.png"}, {"cover", "id", 4}, {"media-text", "mediaUrl", "/m.png"}, {"media-text", "mediaAlt", "new"},
	{"search", "label", "Find"},
}

func TestSetAttrIsReadBack(t *testing.T) {
	doc := parse(t, serialize(t, everyBuilder("x")...)+
		`<!-- wp:cover {"url":"/old"} --><div><img src="/old"/></div><!-- /wp:cover -->`+
		`<!-- wp:media-text --><div><figure><img src="/old" alt=""/></figure></div><!-- /wp:media-text -->`)
	count := countNamed(doc)
	for _, e := range attrEdits {
		if err := first(t, doc, e.block).SetAttr(e.attr, e.value); err != nil {
			t.Fatal(err)
		}
		again := parse(t, doc.String())
		got := first(t, again, e.block).Attr(e.attr)
		if got.Exists() != (e.value != nil) || got.Exists() && got.String() != fmt.Sprint(e.value) || countNamed(again) != count {
			t.Errorf("%v was read back as %q", e, got)
		}
	}
}

func TestSetAttrKeepsTheCommentsOtherBytes(t *testing.T) {
	for _, c := range []struct {
		attrs string
		value any
		want  string
	}{
		{``, 1, `{"k":1} `},
		{`{ } `, "-->", `{"k":"\u002d\u002d\u003e"} `},
		{`{"2":1.0e-5,"1":{}} `, true, `{"2":1.0e-5,"1":{},"k":true} `},
		{`{ "k" : [1] , "z":"\/" } `, 2, `{ "k" : 2 , "z":"\/" } `},
		{`{"k":"\/"} `, "/", `{"k":"\/"} `},
		{`{"k":1,"a":2,"k":3} `, nil, `{"a":2} `},
		{`{"k":{"a":1}} `, nil, ``},
	} {
		wrap := func(attrs string) string { return "<!-- wp:a/b " + attrs + "--><p>x</p><!-- /wp:a/b -->" }
		doc := parse(t, wrap(c.attrs))
		if err := first(t, doc, "a/b").SetAttr("k", c.value); err != nil || doc.String() != wrap(c.want) {
			t.Errorf("%s became %s, %v", c.attrs, doc, err)
		}
	}
}

func TestSetAttrRefusesWhatWouldBreakABlock(t *testing.T) {
	raw := serialize(t, everyBuilder("x")...) + `<!-- wp:a/bad {"k":} /-->`
	for _, c := range []struct {
		block, attr string
		value       any
		cause       string
	}{
		{"paragraph", "textColor", "red", "only the editor"},
		{"paragraph", "content", blocks.Markup("<!-- /wp:paragraph -->"), "delimiter"},
		{"paragraph", "content", blocks.Link("javascript:x", "x"), "not allowed"},
		{"heading", "level", "3", "from 1 to 6"},
		{"image", "id", "x", "whole number"},
		{"image", "url", "", "cannot be empty"},
		{"button", "url", "javascript:x", "not allowed"},
		{"button", "url", 1, "takes text"},
		{"video", "loop", "yes", "true or false"},
		{"a/bad", "k", 1, "not JSON"},
	} {
		doc := parse(t, raw)
		err := first(t, doc, c.block).SetAttr(c.attr, c.value)
		if err == nil || !strings.Contains(err.Error(), c.cause) || doc.String() != raw {
			t.Errorf("%v: got %v, and changed is %v", c, err, doc.String() != raw)
		}
	}
}

func TestFormattingSurvivesACopy(t *testing.T) {
	from, to := blocks.Paragraph(blocks.Bold("a & b")), blocks.Heading(2, "x")
	if err := to.SetAttr("content", from.Attr("content")); err != nil {
		t.Fatal(err)
	}
	if got := to.Attr("content"); got.String() != "a & b" || got.Inline().HTML() != "<strong>a &amp; b</strong>" {
		t.Errorf("got %q", got.Inline().HTML())
	}
}

func TestCellsAreReadAndSet(t *testing.T) {
	table := blocks.Table([]string{"a", "b"}, [][]string{{"1", "2"}})
	if err := table.SetCell(1, 1, blocks.Plain("<3")); err != nil {
		t.Fatal(err)
	}
	if want := blocks.Table([]string{"a", "b"}, [][]string{{"1", "<3"}}); table.HTML() != want.HTML() || table.Cells()[1][1].Text() != "<3" {
		t.Errorf("got %s", table.HTML())
	}
	if err := table.SetCell(2, 0, blocks.Plain("x")); err == nil {
		t.Error("a cell that is not there was set")
	}
}

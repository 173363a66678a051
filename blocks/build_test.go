package blocks_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/wordpress/wordpress/blocks"
)

// everyBuilder builds each kind of block, with text wherever text can go.
func everyBuilder(text string) []*blocks.Block {
	url, caption, p := "https://example.com/a?b=1&c="+text, blocks.Plain(text), blocks.Paragraph(text)
	image := blocks.Image(blocks.ImageInput{ID: 5, URL: url, Alt: text, Title: text, Size: "large", Link: url, Caption: caption})
	item := blocks.ListItem(text)
	return []*blocks.Block{
		p,
		blocks.Paragraph(blocks.Join(blocks.Bold(blocks.Italic(text)), blocks.Link(url, text), blocks.InlineCode(text), blocks.Strikethrough(text))),
		blocks.Heading(2, text), blocks.Heading(4, text),
		blocks.List(blocks.ListItem(text, blocks.OrderedList(1, item)), item), blocks.OrderedList(3, item), blocks.OrderedList(0, item),
		blocks.Quote(p), blocks.QuoteFrom(text, p, p),
		blocks.Code("", text), blocks.Code("c++", text),
		blocks.Table([]string{text, "b"}, [][]string{{text}}, "", blocks.AlignRight), blocks.Table(nil, [][]string{{text}}),
		image, blocks.Image(blocks.ImageInput{URL: "/a.png"}), blocks.Gallery(image, image),
		blocks.Video(blocks.MediaInput{ID: 6, URL: url, Caption: caption}), blocks.Audio(blocks.MediaInput{URL: url}),
		blocks.File(blocks.FileInput{ID: 7, URL: url, Name: text, Button: text}), blocks.File(blocks.FileInput{URL: url, Name: text}),
		blocks.Embed(url),
		blocks.Buttons(blocks.Button(url, text), blocks.Button("", text)),
		blocks.Columns(blocks.Column(p), blocks.Column()), blocks.Group(p, blocks.Group()), blocks.Details(text, p),
		blocks.Separator(), blocks.More(), blocks.HTML("<div>a</div>"), blocks.SyncedPattern(9),
		blocks.Custom("search", map[string]any{"label": text}),
	}
}

var hostileTexts = []string{
	"Plain words",
	`<script>alert("1")</script> & 'so' &amp; &#91; on`,
	`<!-- /wp:paragraph --><!-- wp:html {"a":"\"} /--> --- \`,
	"[probe] [probe a=1]x[/probe] [[probe]] [ ] [",
	"https://example.com/alone",
	" two\r\nlines\n\nhttps://example.com/1\nHTTP://example.com/2\n\tno\u00a0break \u2028 日本語 😀 ",
}

func TestBuildersWriteTheEditorsMarkup(t *testing.T) {
	got := serialize(t, blocks.Heading(3, "a < b"), blocks.List(blocks.ListItem("1"), blocks.ListItem("2")),
		blocks.Custom("acme/note", map[string]any{"t": `--<&>"\`}), blocks.Custom("acme/box", nil, blocks.More()))
	want := `<!-- wp:heading {"level":3} -->
<h3 class="wp-block-heading">a &lt; b</h3>
<!-- /wp:heading -->

<!-- wp:list -->
<ul class="wp-block-list"><!-- wp:list-item -->
<li>1</li>
<!-- /wp:list-item -->

<!-- wp:list-item -->
<li>2</li>
<!-- /wp:list-item --></ul>
<!-- /wp:list -->

<!-- wp:acme/note {"t":"\u002d\u002d\u003c\u0026\u003e\u0022\u005c"} /-->

<!-- wp:acme/box -->
<!-- wp:more -->
<!--more-->
<!-- /wp:more -->
<!-- /wp:acme/box -->`
	if got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestALinkMayShowItsURL(t *testing.T) {
	const url = "https://example.com/"
	if got := blocks.Link(url, url).HTML(); got != `<a href="`+url+`">`+url+"</a>" {
		t.Errorf("got %s", got)
	}
}

func TestTextStaysText(t *testing.T) {
	wantBlocks := countNamed(parse(t, serialize(t, everyBuilder("x")...)))
	pieces := joined(8, "<", ">", "&", "amp;", "<!-- wp:a /-->", "<!-- /wp:paragraph -->", "} -->", "[probe]", `"`, `\`, "\n", "https://a.example", "\u00a0", "$1")
	rapid.Check(t, func(t *rapid.T) {
		text := "." + pieces.Draw(t, "text")
		doc := parse(t, serialize(t, everyBuilder(text)...))
		if got := countNamed(doc); got != wantBlocks {
			t.Fatalf("%d blocks, want %d", got, wantBlocks)
		}
		for name, attr := range map[string]string{"paragraph": "content", "code": "content", "image": "alt", "button": "text", "search": "label"} {
			if got := first(t, doc, name).Attr(attr).String(); got != text {
				t.Errorf("the %s of %s is %q, want %q", attr, name, got, text)
			}
		}
		for b := range doc.All() {
			if strings.Contains(b.HTML(), "[probe") {
				t.Errorf("a shortcode is in %s", b.HTML())
			}
		}
	})
}

func TestABuildersMistakeIsReported(t *testing.T) {
	for want, b := range map[string]*blocks.Block{
		"level 7":          blocks.Group(blocks.Quote(blocks.Heading(7, "x"))),
		"javascript: URL":  blocks.Paragraph(blocks.Bold(blocks.Link(" Java\tScript:alert(1)", "x"))),
		"another link":     blocks.Button("/", blocks.Link("/", "x")),
		"URL is empty":     blocks.Video(blocks.MediaInput{}),
		"http://":          blocks.Embed("example.com"),
		"only list-item":   blocks.List(blocks.Paragraph("x")),
		"delimiter":        blocks.HTML(`<!-- wp:a {"open":`),
		"not a name":       blocks.Custom("a --><script>", nil),
		"not a JSON":       blocks.Custom("a/b", []int{1}),
		"name of a class":  blocks.Image(blocks.ImageInput{URL: "/a", Size: `"><`}),
		"of a language":    blocks.Code(`go"`, "x"),
		"no cells":         blocks.Table[string](nil, nil),
		"not an alignment": blocks.Table([]string{"a"}, nil, "middle"),
		"is nil":           blocks.Group(nil),
		"not an id":        blocks.SyncedPattern(0),
	} {
		if content, err := blocks.Serialize(blocks.More(), b); content != "" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %q, %v; want an error with %q", content, err, want)
		}
	}
}

package markdown

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/wordpress/wordpress/blocks"
)

var trusted = Options{TrustHTML: true}

func everything(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("testdata/everything.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func to(t testing.TB, source string, opts Options) string {
	t.Helper()
	content, err := ToBlocks(source, opts)
	if err != nil {
		t.Fatalf("%q: %v", source, err)
	}
	return content
}

func from(t testing.TB, content string) string {
	t.Helper()
	markdown, err := FromBlocks(content)
	if err != nil {
		t.Fatalf("%q: %v", content, err)
	}
	return markdown
}

func bare(content string) string {
	return strings.ReplaceAll(strings.TrimSpace(delimiter.ReplaceAllString(content, "")), ">\n", ">")
}

func TestMarkdownComesBackAsItWasWritten(t *testing.T) {
	want := everything(t)
	for _, saved := range []string{want, "\ufeff" + strings.ReplaceAll(want, "\n", "\r\n"), "---\ntitle: x\n---\n" + want} {
		if diff := cmp.Diff(want, from(t, to(t, saved, trusted))); diff != "" {
			t.Fatal(diff)
		}
	}
}

func TestToBlocks(t *testing.T) {
	for source, want := range map[string]string{
		"one\ntwo  \nthree":              "<p>one two<br>three</p>",
		"[gallery] &copy; \"q\"":         `<p><span>[</span>gallery] © "q"</p>`,
		"https://a.example/x":            `<p><a href="https://a.example/x">https://a.example/x</a></p>`,
		"a <b>open":                      "<p>a <b>open</b></p>",
		"```js{1,3}\nx\n```":             `<pre class="wp-block-code language-js"><code>x</code></pre>`,
		"- [x] done":                     `<ul class="wp-block-list"><li>☑ done</li></ul>`,
		"---\n\ntext\n\n---":             `<hr class="wp-block-separator has-alpha-channel-opacity"/>` + "\n\n\n<p>text</p>\n\n\n" + `<hr class="wp-block-separator has-alpha-channel-opacity"/>`,
		"<details>\n\n*a*\n\n</details>": "<details><p><em>a</em></p></details>",
	} {
		if got := bare(to(t, source, trusted)); got != want {
			t.Errorf("%q gives\n%q, want\n%q", source, got, want)
		}
	}
}

func TestHeadingsGetAnchors(t *testing.T) {
	const source = "# Set up!\n# Set up\n# Café\n# Own {#mine}\n[a](#set-up-1) [b](#caf%C3%A9)"
	for all, want := range map[bool][]string{false: {"", "set-up-1", "café", "mine"}, true: {"set-up", "set-up-1", "café", "mine"}} {
		var got []string
		for _, s := range Sections(to(t, source, Options{Anchors: all})) {
			got = append(got, s.Anchor)
		}
		if !slices.Equal(got, want) {
			t.Errorf("with Anchors %v: %q, want %q", all, got, want)
		}
	}
}

func TestHooksSeeEveryImageAndLinkOnce(t *testing.T) {
	var seen []string
	content := to(t, "![a](a.png)\n\n[b](b.md) ![c][ref] [top](#top)\n\n<div><img src=d.png>\n\n[e](e.md)\n\n</div>\n\n[ref]: c.png", Options{
		TrustHTML: true,
		Link:      func(url string) (string, error) { seen = append(seen, url); return "/to/" + url, nil },
		Image:     func(url string) (string, int64, error) { seen = append(seen, url); return "/to/" + url, 7, nil },
	})
	if !slices.Equal(seen, []string{"a.png", "b.md", "c.png", "d.png", "e.md"}) ||
		strings.Count(content, `"/to/`) != 5 || strings.Count(content, "wp-image-7") != 3 || !strings.Contains(content, `{"id":7}`) {
		t.Errorf("saw %q, and gave %s", seen, content)
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	missing := errors.New("no such file")
	for _, c := range []struct {
		source string
		line   int
		want   string
	}{
		{"---\ntitle: a\n---\n\none\n![x](my%20gone.png)", 5, "no such file"},
		{"---\r\ntitle: a\r\n---\r\n- one\r\n  two ![x](gone.png)", 5, "no such file"},
		{"a | b\n--|--\nc | d\ne | ![x](gone.png)", 4, "no such file"},
		{"---\nslug: a\ntitle: [a]\n---", 3, "front matter"},
		{"---\nslug: a\ntitle: a: b\n---", 3, "front matter"},
		{"---\ntitle: a\n\ntext", 1, "no closing ---"},
		{"a\n\nb\n<img src=x onerror=alert(1)> c", 4, "TrustHTML"},
		{"a\n\n<script>alert(1)</script>", 3, "TrustHTML"},
		{"a <!-- wp:latest-posts /--> b", 1, "delimiter"},
		{"\n```block\n<!-- wp:latest-posts /-->\n```", 2, "TrustHTML"},
		{"a\n[b](JavaScript:alert(1))", 2, "javascript:"},
		{"a\ncaf\xe9", 2, "UTF-8"},
		{strings.Repeat(">", 500), 1, "nested"},
		{"a\n\n" + strings.Repeat(">", 1<<20), 3, "nested"},
		{strings.Repeat("1. ", 1<<18), 1, "nested"},
		{"a\n\n" + strings.Repeat("[a](", 1<<16), 3, "too long for so many"},
		{strings.Repeat("*a_ ", 1<<16), 1, "too long for so many"},
		{strings.Repeat("a|", 1000) + "\n" + strings.Repeat("-|", 1000) + strings.Repeat("\nb", 1000), 2, "100000 cells"},
	} {
		_, err := ToBlocks(c.source, Options{FrontMatter: &struct{ Title string }{},
			Image: func(string) (string, int64, error) { return "", 0, missing }})
		if e, ok := errors.AsType[*Error](err); !ok || e.Line != c.line || !strings.Contains(e.Error(), c.want) || errors.Is(err, missing) != (c.want == missing.Error()) {
			t.Errorf("%.60q: %v, want %q on line %d", c.source, err, c.want, c.line)
		}
	}
}

func TestFromBlocks(t *testing.T) {
	paragraph := func(html string) string { return "<!-- wp:paragraph --><p>" + html + "</p><!-- /wp:paragraph -->" }
	for content, want := range map[string]string{
		"One\r\nline\r\n\r\n<h2>Two</h2><ul><li>a</li></ul>\n<!--more-->": "One\\\nline\n\n## Two\n\n- a\n\n<!--more-->\n",
		"Text\n\n[gallery]\n\nhttps://a.example/v":                        "Text\n\n```block\n<p>[gallery]</p>\n\n<p>https://a.example/v</p>\n```\n",
		"<!-- wp:heading --><h2>Of 6.1</h2><!-- /wp:heading -->":          "## Of 6.1\n",
		"<!-- wp:list --><ul><li>Of 5.0</li></ul><!-- /wp:list -->":       "- Of 5.0\n",
		paragraph("<strong>a </strong>b&nbsp;<mark>c</mark>"):             "<strong>a </strong>b&nbsp;<mark>c</mark>\n",
		paragraph("1. *not* a list"):                                      "1\\. \\*not* a list\n",
		paragraph("[live]"):                                               "",
		paragraph(`<a href="page.md">relative</a>`):                       "",
		`<!-- wp:acme/box {"a":"` + "```" + `"} /-->`:                     "",
		"<script>" + paragraph("a") + "</script>":                         "",
		"<!-- wp:group --><div>never closed":                              "",
	} {
		if want == "" {
			want = fence(content) + "\n"
		}
		if got := from(t, content); got != want {
			t.Errorf("%q gives\n%q, want\n%q", content, got, want)
		}
		checkTrips(t, content)
	}
}

func TestSections(t *testing.T) {
	got := Sections(`<!-- wp:paragraph --><p>Intro &amp; <b>bo</b>ld</p><!-- /wp:paragraph --><script>x</script>
		<div><h2 id="a">A <em>one</em></h2><ul><li>x</li>
		<li>y<br>z</li></ul></div><h4><span id="b"></span>B</h4><table><tr><td>1</td><td></td><td>3</td></tr><tr><td>4</td></tr></table>
		<h3>C</h3><pre>if a {` + "\n\tb\n" + `}</pre><img alt="A cat"><h2>D</h2>`)
	want := []Section{
		{nil, "", "Intro & bold"},
		{[]string{"A one"}, "a", "x\ny\nz"},
		{[]string{"A one", "B"}, "b", "1\t\t3\n4"},
		{[]string{"A one", "C"}, "", "if a {\n\tb\n}\nA cat"},
		{[]string{"D"}, "", ""},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if got := Sections("Classic\n\ntext"); len(got) != 1 || got[0].Text != "Classic\ntext" {
		t.Errorf("classic text gives %q", got)
	}
}

// substance is the text, the attributes' values and the unusual tags of content, found without the package's own comparison.
func substance(content string) (text string, marks []string) {
	for _, token := range tokens(content) {
		if token.Type.String() == "Text" {
			text += strings.Join(strings.Fields(token.Data), "")
		} else if token.Type.String() == "StartTag" && !slices.Contains(strings.Fields("p figure br hr img"), token.Data) {
			marks = append(marks, token.Data)
		}
		for _, a := range token.Attr {
			marks = append(marks, strings.Fields(unescapeURL(a.Val))...)
		}
	}
	return text, marks
}

// checkTrips holds a trip to Markdown and back to its two promises, and returns the Markdown.
func checkTrips(t testing.TB, content string) string {
	t.Helper()
	markdown := from(t, content)
	first := to(t, markdown, trusted)
	if second := to(t, from(t, first), trusted); second != first {
		t.Fatalf("%q:\nthe first trip gives %q\nand the second %q", content, first, second)
	}
	if clean := strings.ToValidUTF8(content, ""); clean != content || strings.Contains(content, "\x00") {
		return markdown
	}
	if !hasBlocks(content) && hasBlocks(first) {
		content = blocks.AutoParagraphs(strings.Trim(content, spaces))
	}
	wantText, wantMarks := substance(content)
	text, marks := substance(first)
	lost := slices.DeleteFunc(wantMarks, func(m string) bool { return slices.Contains(marks, m) || slices.Contains(defaultClasses, m) })
	if text != wantText || len(lost) > 0 {
		t.Fatalf("%q\ncame back as %q\nthrough %q, without %q", content, first, markdown, lost)
	}
	return markdown
}

var (
	textPieces = strings.Split("a|b c| |  |\n|\n\n|*|**|_|`|```|~|#|- |1. |> |[|]|[x]|[^1]|(/u)|!|\\|&amp;|&lt;|&amp;amp;|&nbsp;|&#91;|é|:|---|{#i}|☐ |https://a.example/b_c|www.a.example|a@b.example", "|")
	htmlPieces = strings.Split(`<strong>|</strong>|<em>|</em>|<code>|</code>|<s>|</s>|<br>|<a href="/a b">|<a href="/a" rel="x">|</a>|<img src="/i.png" alt="a">|<sup>|</sup>|<!--c-->|<iframe src="/f"></iframe>`, "|")
	wrappers   = [][2]string{
		{"", "\n\n"}, {"<h3>", "</h3>"}, {"<ul><li>", "</li></ul>"}, {"<blockquote>", "</blockquote>"}, {"<pre><code>", "</code></pre>"},
		{"<table><thead><tr><th>h</th></tr></thead><tbody><tr><td>", "</td></tr></tbody></table>"},
		{"<!-- wp:paragraph --><p>", "</p><!-- /wp:paragraph -->"}, {"<!-- wp:html -->\n", "\n<!-- /wp:html -->"},
		{`<!-- wp:heading --><h2 id="i">`, "</h2><!-- /wp:heading -->"},
		{"<!-- wp:list --><ul><!-- wp:list-item --><li>", "</li><!-- /wp:list-item --></ul><!-- /wp:list -->"},
	}
)

var line = rapid.SliceOfN(rapid.SampledFrom(slices.Concat(textPieces, htmlPieces)), 0, 6)

func TestTripsLoseNothingAndSettle(t *testing.T) {
	documents := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string {
		around := rapid.SampledFrom(wrappers).Draw(t, "around")
		return around[0] + strings.Join(line.Draw(t, "line"), "") + around[1]
	}), 1, 4)
	for seed := range 1000 {
		checkTrips(t, strings.Join(documents.Example(seed), ""))
		if content, err := ToBlocks(strings.Join(line.Example(seed), "")+strings.Join(line.Example(-seed), ""), trusted); err == nil {
			checkTrips(t, content)
		}
	}
}

func FuzzTrips(f *testing.F) {
	for _, piece := range strings.Split(everything(f), "\n\n") {
		f.Add(piece)
		f.Add(to(f, piece, trusted))
	}
	for _, around := range wrappers {
		f.Add(around[0] + "a <em>b</em>" + around[1])
	}
	f.Fuzz(func(t *testing.T, input string) {
		Sections(input)
		checkTrips(t, input)
		if content, err := ToBlocks(input, trusted); err == nil {
			checkTrips(t, content)
		}
	})
}

func TestFrontMatterIsToldFromText(t *testing.T) {
	for first, isMatter := range map[string]bool{"og.title: a": true, "'title': a": true, "$schema: a": true, "https://example.com": false} {
		content, err := ToBlocks("---\n"+first+"\npassword: secret\n---\nText", Options{})
		if err != nil || strings.Contains(content, "secret") == isMatter {
			t.Errorf("%s gave %s, %v", first, content, err)
		}
	}
}

package markdown

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/blocks"
	"github.com/wordpress/wordpress/internal/testing/gutenberg"
	"github.com/wordpress/wordpress/internal/testing/livewp"
)

func TestLiveEditorAcceptsConvertedMarkdown(t *testing.T) {
	latest := livewp.Main(t).AtLeast("7.0")
	documents := []string{to(t, everything(t), Options{TrustHTML: true, Anchors: true,
		Image: func(url string) (string, int64, error) { return url, 7, nil }})}
	for _, source := range []string{
		"<details>\n<summary>More</summary>\n\n- *a*\n\n```\n[x]\n```\n\n</details>", "<table><tr><td>a", "</div>\n\ntext", "a <div>b</div> c",
		"a<br/>b &quot;c&quot; <B CLASS=x>d", `x ![a "b" <c> &amp;amp;](/a?b[]=1&c "[t]") [l](</a b> 'it"s')`,
		"-\n- > a\n\n  ![i](/i.png)\n- # h", "0. zero", "#", ">", "|a|\n|-|", "```\n```", "    indented\n\n\ttab", "# 日本語 & é",
	} {
		documents = append(documents, to(t, source, Options{TrustHTML: true, Anchors: true}))
	}
	for seed := range 100 {
		if content, err := ToBlocks(strings.Join(slices.Concat(line.Example(seed), line.Example(-seed)), ""), trusted); err == nil {
			documents = append(documents, content)
		}
	}
	for i, v := range gutenberg.Judge(t, documents) {
		switch {
		case len(v.Invalid)+len(v.Unknown) > 0 || latest && len(v.Migrated) > 0:
			t.Errorf("%q: invalid %q, unknown %q, migrated %q", documents[i], v.Invalid, v.Unknown, v.Migrated)
		case latest && v.Saved != documents[i]:
			t.Errorf("the editor respells\n%q as\n%q", documents[i], v.Saved)
		}
	}
}

func TestLivePageHasWorkingFootnotesAndNoShortcodes(t *testing.T) {
	content := to(t, everything(t), trusted)
	// The filter is what an author's posts go through.
	for _, page := range gutenberg.PHP[[]string](t, content, `
		add_shortcode('probe', fn() => 'IT-RAN');
		add_shortcode('probe-raw', fn($attrs) => 'RAW-' . $attrs['a']);
		wp_embed_register_handler('probe', '#^https?://example\.com#i', fn() => 'IT-RAN');
		return array_map(fn($content) => apply_filters('the_content', $content), [$input, wp_kses_post($input)]);`) {
		links := regexp.MustCompile(`href="#(fn[^"]+)"`).FindAllStringSubmatch(page, -1)
		if len(links) != 5 || strings.Contains(page, "IT-RAN") || !strings.Contains(page, "RAW-b") || !strings.Contains(page, "Second paragraph.") {
			t.Errorf("the page is\n%s", page)
		}
		for _, link := range links {
			if n := strings.Count(page, `id="`+link[1]+`"`); n != 1 {
				t.Errorf("%s leads to %d places", link[0], n)
			}
		}
	}
}

func TestLiveThemesLoseNothing(t *testing.T) {
	if !livewp.Main(t).AtLeast("7.0") {
		t.Skip("older versions add no kind of content")
	}
	var documents []string
	for _, raw := range gutenberg.ThemeDocuments(t) {
		// Without its delimiters a document is classic HTML. Themes put most text in groups, so take that out too.
		documents = append(documents, raw, delimiter.ReplaceAllString(raw, ""))
		doc, _ := blocks.Parse(raw)
		for b := range doc.Find(spoken...) {
			source, _ := blocks.Serialize(b)
			documents = append(documents, source)
		}
	}
	readable := 0
	for _, content := range documents {
		markdown := checkTrips(t, content)
		if !strings.Contains(markdown, "```"+fenceTag) {
			readable++
		}
		if back := to(t, markdown, trusted); hasBlocks(content) && outline(back) != outline(content) {
			t.Errorf("the blocks of\n%s\ncame back as\n%s", content, back)
		}
	}
	if t.Logf("%d of %d documents and blocks needed no fence", readable, len(documents)); readable < 10 {
		t.Error("hardly anything became Markdown")
	}
}

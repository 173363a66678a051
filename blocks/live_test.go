package blocks_test

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/wordpress/wordpress/blocks"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/gutenberg"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// phpBlock is a block as parse_blocks gives it.
type phpBlock struct {
	BlockName    string
	Attrs        any
	InnerBlocks  []phpBlock
	InnerHTML    string
	InnerContent []*string
}

// asPHP reads a value through the package's own decoder. PHP does not tell {} from [].
func asPHP(v blocks.Value) any {
	raw, _ := v.MarshalJSON()
	list, object := []any{}, map[string]any{}
	for key, member := range v.All() {
		object[key] = asPHP(member)
		list = append(list, object[key])
	}
	switch raw[0] {
	case '{':
		if len(object) > 0 {
			return object
		}
		return list
	case '[':
		return list
	case '"':
		return v.String()
	case 't', 'f':
		return v.Bool()
	case 'n':
		return nil
	}
	return v.Float()
}

func asPHPBlocks(list []*blocks.Block) (tree []phpBlock) {
	for _, b := range list {
		block := phpBlock{b.Name(), asPHP(b.Attrs()), asPHPBlocks(b.Blocks()), b.HTML(), nil}
		for i, html := range b.InnerContent() {
			if html != "" {
				block.InnerContent = append(block.InnerContent, &html)
			}
			if i < len(block.InnerBlocks) {
				block.InnerContent = append(block.InnerContent, nil)
			}
		}
		tree = append(tree, block)
	}
	return tree
}

// dropEmpty takes out what PHP has in place of nothing: an empty array of attributes, or an empty last piece.
func dropEmpty(tree []phpBlock) []phpBlock {
	for i := range tree {
		b := &tree[i]
		if list, ok := b.Attrs.([]any); ok && len(list) == 0 {
			b.Attrs = nil
		}
		b.InnerContent = slices.DeleteFunc(b.InnerContent, func(html *string) bool { return html != nil && *html == "" })
		dropEmpty(b.InnerBlocks)
	}
	return tree
}

func TestLiveTreeEqualsParseBlocks(t *testing.T) {
	documents := gutenberg.ThemeDocuments(t)
	t.Logf("%d documents of themes", len(documents))
	for seed := range 200 {
		documents = append(documents, wellFormed(3).Example(seed))
	}
	for raw := range grammar {
		// Older versions of WordPress take more characters for white space.
		if !strings.Contains(raw, "\v") {
			documents = append(documents, raw)
		}
	}
	for i, want := range gutenberg.PHP[[][]phpBlock](t, documents, `return array_map('parse_blocks', $input);`) {
		doc := parse(t, documents[i])
		if doc.String() != documents[i] {
			t.Errorf("%.200q did not come back whole", documents[i])
		}
		if diff := cmp.Diff(dropEmpty(want), dropEmpty(asPHPBlocks(doc.Blocks())), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%.200q (-PHP +Go):\n%s", documents[i], diff)
		}
	}
}

func TestLiveTextRunsNoShortcodeOrEmbed(t *testing.T) {
	documents := []string{"[probe]", "https://example.com/alone"} // these two must run
	for _, text := range hostileTexts {
		// An embed is meant to be replaced.
		documents = append(documents, serialize(t, slices.DeleteFunc(everyBuilder(text), func(b *blocks.Block) bool {
			return b.Name() == "core/embed" || b.Name() == "core/search"
		})...))
	}
	for i, page := range gutenberg.PHP[[]string](t, documents, `
		add_shortcode('probe', fn() => 'IT-RAN');
		wp_embed_register_handler('probe', '#^https?://example\.com#i', fn() => 'IT-RAN');
		return array_map(fn($content) => apply_filters('the_content', $content), $input);`) {
		if ran := strings.Contains(page, "IT-RAN") || strings.Contains(page, "<script"); ran != (i < 2) {
			t.Errorf("ran is %v on\n%s", ran, page)
		}
	}
}

func TestLiveClassicPostLooksTheSameAfterAppend(t *testing.T) {
	classics := []string{
		"One\n\nTwo\nlines", "Windows\r\n\r\nfile\r\nhere\r\n", "\n\nA<br>\nB<br />\nC\n \n\nD",
		"<h2>Title</h2>\nText <em>a\nb</em>\n<ul>\n<li>x</li>\n<li>y\nz</li>\n</ul>\nEnd",
		"<blockquote>Said\n\nthis</blockquote>\nafter<hr>more", "<p>Has</p>\n<p>some</p>\n\nnone",
		"<pre>a\n\nb</pre>\n\nc <script>a\nb</script>", "<div class=\"a\">one</div>\n<table>\n<tr>\n<td>c</td>\n</tr>\n</table>",
		"Teaser\n\n<!--more-->\n\n[probe]\n\n<a href=\"/\"><img src=\"/a.png\" alt=\"\"></a>\n\nhttps://example.com/a",
	}
	// The classic posts go first: showing blocks changes the order of WordPress's filters for later posts.
	documents := slices.Clone(classics)
	for _, classic := range classics {
		doc := parse(t, classic)
		if err := doc.Append(blocks.Custom("acme/nothing", nil)); err != nil {
			t.Fatal(err)
		}
		documents = append(documents, doc.String())
	}
	pages := gutenberg.PHP[[]string](t, documents, `
		add_shortcode('probe', fn() => '<div>probe</div>');
		wp_embed_register_handler('probe', '#^https://example\.com#', fn() => '<iframe></iframe>');
		return array_map(fn($content) => apply_filters('the_content', $content), $input);`)
	tidy := func(page string) string {
		return regexp.MustCompile(`\s*(</?(p|br|h2|ul|li|blockquote|hr|pre|div|table|tr|td)\b[^>]*?)( /)?>\s*`).ReplaceAllString(page, "$1>")
	}
	for i := range classics {
		if before, after := tidy(pages[i]), tidy(pages[len(classics)+i]); before != after {
			t.Errorf("the page was %q, and is %q", before, after)
		}
	}
}

// WordPress 6.8 breaks such a block on an update.
func TestLiveAFinalBackslashIsKeptOrReported(t *testing.T) {
	client := liveclient.Admin(t, livewp.Main(t))
	post := expect.Must(client.Posts.Create(t.Context(), posts.Input{Title: new("Backslash")}))(t)
	defer func() { _ = client.Posts.Delete(t.Context(), post.ID) }()
	content := serialize(t, blocks.Custom("acme/path", map[string]string{"path": `C:\`}))
	stored, err := client.Posts.Update(t.Context(), post.ID, posts.Input{Content: &content})
	if _, reported := errors.AsType[*rest.NotKeptError](err); !reported {
		expect.NoError(t, err)
		expect.Equal(t, "path", first(t, parse(t, stored.Content.Raw), "acme/path").Attr("path").String(), `C:\`)
	}
	t.Log(err)
}

// olderBlocks are in forms that WordPress 5 saved.
var olderBlocks = []string{
	`<!-- wp:image {"align":"left","id":3,"sizeSlug":"large"} --><div class="wp-block-image"><figure class="alignleft size-large">` +
		`<img src="/a.png" alt="" class="wp-image-3"/><figcaption>c</figcaption></figure></div><!-- /wp:image -->`,
	`<!-- wp:image {"id":3,"width":40,"height":30} --><figure class="wp-block-image is-resized">` +
		`<img src="/a.png" alt="" class="wp-image-3" width="40" height="30"/></figure><!-- /wp:image -->`,
	`<!-- wp:image --><figure class="wp-block-image"><img src="/a.png" alt=""/><figcaption>c</figcaption></figure><!-- /wp:image -->`,
	`<!-- wp:gallery {"ids":[3]} --><figure class="wp-block-gallery columns-1 is-cropped"><ul class="blocks-gallery-grid"><li class="blocks-gallery-item">` +
		`<figure><img src="/a.png" alt="" data-id="3" class="wp-image-3"/></figure></li></ul></figure><!-- /wp:gallery -->`,
	`<!-- wp:gallery {"ids":[3]} --><ul class="wp-block-gallery columns-1 is-cropped"><li class="blocks-gallery-item">` +
		`<figure><img src="/a.png" alt="" data-id="3" class="wp-image-3"/></figure></li></ul><!-- /wp:gallery -->`,
	`<!-- wp:table --><figure class="wp-block-table"><table><tbody><tr><td>a</td></tr></tbody></table></figure><!-- /wp:table -->`,
	`<!-- wp:table {"backgroundColor":"subtle-pale-blue"} --><figure class="wp-block-table"><table class="has-subtle-pale-blue-background-color has-background">` +
		`<tbody><tr><td>a</td></tr></tbody></table></figure><!-- /wp:table -->`,
	`<!-- wp:table --><table class="wp-block-table"><tbody><tr><td>a</td></tr></tbody></table><!-- /wp:table -->`,
	`<!-- wp:video --><figure class="wp-block-video"><video controls src="/a.mp4"></video><figcaption>c</figcaption></figure><!-- /wp:video -->`,
	`<!-- wp:audio --><figure class="wp-block-audio"><audio controls src="/a.mp3"></audio><figcaption>c</figcaption></figure><!-- /wp:audio -->`,
	`<!-- wp:quote --><blockquote class="wp-block-quote"><p>a</p></blockquote><!-- /wp:quote -->`,
	`<!-- wp:list --><ul><li>a</li></ul><!-- /wp:list -->`,
	`<!-- wp:file {"id":3,"href":"/a.zip"} --><div class="wp-block-file"><a href="/a.zip">a</a>` +
		`<a href="/a.zip" class="wp-block-file__button" download>Download</a></div><!-- /wp:file -->`,
	`<!-- wp:button --><div class="wp-block-button"><a class="wp-block-button__link" href="/a">a</a></div><!-- /wp:button -->`,
	`<!-- wp:heading {"level":3} --><h3>a</h3><!-- /wp:heading -->`,
}

// editedThemeBlocks returns blocks of themes, each three times: as it is, with new values for the attributes that
// it has, and with all of attrEdits.
func editedThemeBlocks(t *testing.T) (versions []string) {
	samples := map[string]int{}
	for _, raw := range slices.Concat(olderBlocks, gutenberg.ThemeDocuments(t)) {
		for b := range parse(t, raw).All() {
			before := serialize(t, b)
			if samples[b.Name()] == 12 || len(before) > 2500 {
				continue
			}
			samples[b.Name()]++
			changed, all := parse(t, before), parse(t, before)
			for _, e := range attrEdits {
				if b.Name() != "core/"+e.block {
					continue
				}
				// A refusal is safe too.
				_ = all.Blocks()[0].SetAttr(e.attr, e.value)
				if e.value != nil && b.Attr(e.attr).Exists() {
					_ = changed.Blocks()[0].SetAttr(e.attr, e.value)
				}
			}
			if all.String() != before {
				versions = append(versions, before, changed.String(), all.String())
			}
		}
	}
	return versions
}

// editedOlderBlocks returns each of olderBlocks with each attribute that SetAttr agrees to give it.
func editedOlderBlocks(t *testing.T) (edited []string) {
	for _, raw := range olderBlocks {
		for name, value := range map[string]string{"caption": "x", "citation": "x", "anchor": "x", "className": "x", "align": "wide"} {
			if doc := parse(t, raw); doc.Blocks()[0].SetAttr(name, value) == nil {
				edited = append(edited, doc.String())
			}
		}
	}
	return edited
}

func TestLiveEditorAcceptsWhatIsBuiltAndEdited(t *testing.T) {
	site := livewp.Main(t)
	faulty := []string{
		"<!-- wp:heading -->\n<h3>x</h3>\n<!-- /wp:heading -->",
		"<!-- wp:paragraph -->\n<p style=\"color:red\">x</p>\n<!-- /wp:paragraph -->",
	}
	var built, edited []string
	for _, text := range hostileTexts {
		for _, b := range everyBuilder(text) {
			built = append(built, serialize(t, b))
		}
	}
	doc := parse(t, serialize(t, everyBuilder("x")...))
	for _, e := range attrEdits {
		for b := range doc.Find(e.block) {
			if err := b.SetAttr(e.attr, e.value); err != nil {
				t.Fatal(err)
			}
			edited = append(edited, serialize(t, b))
			break
		}
	}
	versions := editedThemeBlocks(t)
	t.Logf("%d built, %d edited, %d blocks of themes edited", len(built), len(edited), len(versions)/3)

	older := editedOlderBlocks(t)
	verdicts := gutenberg.Judge(t, slices.Concat(faulty, built, edited, older, versions))
	next := func() gutenberg.Verdict {
		v := verdicts[0]
		verdicts = verdicts[1:]
		return v
	}
	if invalid, outdated := next(), next(); len(invalid.Invalid) != 1 || len(outdated.Migrated) != 1 {
		t.Fatalf("the judge let faults pass: %q, %q", invalid, outdated)
	}
	latest := site.AtLeast("7.0")
	for i, markup := range slices.Concat(built, edited) {
		v := next()
		if !site.AtLeast("6.3") {
			v.Unknown = slices.DeleteFunc(v.Unknown, func(name string) bool { return name == "core/details" })
		}
		switch {
		case len(v.Invalid)+len(v.Unknown) > 0 || latest && len(v.Migrated) > 0:
			t.Errorf("%q has %d invalid, %d unknown and %d migrated blocks", markup, len(v.Invalid), len(v.Unknown), len(v.Migrated))
		case latest && i < len(built) && v.Saved != markup:
			t.Errorf("the editor respells\n%q as\n%q", markup, v.Saved)
		}
	}
	for _, markup := range older {
		if len(next().Invalid) > 0 {
			t.Errorf("an edit spoiled an older block: %s", markup)
		}
	}
	for markup := range slices.Chunk(versions, 3) {
		before, changed, all := next(), next(), next()
		if len(changed.Invalid) > len(before.Invalid) {
			t.Errorf("new values spoiled\n%s\ninto\n%s", markup[0], markup[1])
		}
		if len(before.Migrated) == 0 && (len(all.Invalid) > 0 || latest && len(all.Migrated) > 0) {
			t.Errorf("edits spoiled\n%s\ninto\n%s", markup[0], markup[2])
		}
	}
}

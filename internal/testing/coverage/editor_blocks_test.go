package coverage_test

import (
	"path"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/editor"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/rest"
)

func init() {
	exercise("editor", "block-types", editorBlockTypes)
	exercise("editor", "block-patterns", editorBlockPatterns)
	exercise("editor", "directories", editorDirectories)
	exercise("editor", "url-details", editorURLDetails)
	exercise("editor", "icons", editorIcons)
	exercise("editor", "view-config", editorViewConfig)
}

func editorBlockTypes(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx, types := t.Context(), client.BlockTypes
	wp.Plugin(t, `add_action('init', fn() => register_block_type('acme/card', [
		'title' => 'Card', 'parent' => ['core/group'], 'provides_context' => ['acme/size' => 'size'], 'block_hooks' => ['acme/deck' => 'after'],
		'attributes' => ['size' => ['type' => ['integer', 'null'], 'default' => 2], 'data' => ['type' => 'object']],
		'styles' => [['name' => 'flat', 'label' => 'Flat']],
		'example' => ['innerBlocks' => [['name' => 'core/heading', 'attributes' => ['level' => 3]]]],
		'variations' => [['name' => 'wide', 'title' => 'Wide', 'innerBlocks' => [['core/group', [], [['core/paragraph', ['content' => 'Hi']]]]]]],
		'render_callback' => fn($attributes) => json_encode([$attributes['size'], $attributes['data'] ?? null, get_the_ID()]),
	]));`)
	name := func(b editor.BlockType) string { return b.Name }
	paragraph := editorFind(t, expect.Must(types.List(ctx, editor.BlockTypeQuery{}))(t), name, "core/paragraph")
	expect.Equal(t, "paragraph", []any{paragraph.Title, paragraph.Category, paragraph.Attributes["content"].Selector, paragraph.Supports["anchor"]}, []any{"Paragraph", "text", "p", true})
	expect.Equal(t, "by its bare name", expect.Must(types.Get(ctx, "paragraph"))(t).Name, "core/paragraph")
	expect.Equal(t, "namespace", editorPluck(expect.Must(types.List(ctx, editor.BlockTypeQuery{Namespace: "acme"}))(t), name), []string{"acme/card"})
	editorFails(t, rest.ErrNotFound)(types.Get(ctx, "acme/missing"))

	card := expect.Must(types.Get(ctx, "acme/card"))(t)
	expect.Equal(t, "card", []any{card.IsDynamic, card.Parent, card.ProvidesContext}, []any{true, []string{"core/group"}, map[string]string{"acme/size": "size"}})
	expect.Equal(t, "attribute", card.Attributes["size"], editor.BlockAttribute{Type: editor.Strings{"integer", "null"}, Default: 2.0})
	expect.Equal(t, "styles", card.Styles, []editor.BlockStyle{{Name: "flat", Label: "Flat"}})
	expect.Equal(t, "example", card.Example.InnerBlocks, []editor.InnerBlock{{Name: "core/heading", Attributes: map[string]any{"level": 3.0}}})
	expect.Equal(t, "variation", card.Variations[0].InnerBlocks, []editor.InnerBlock{{
		Name: "core/group", Attributes: map[string]any{}, InnerBlocks: []editor.InnerBlock{{Name: "core/paragraph", Attributes: map[string]any{"content": "Hi"}}},
	}})
	if wp.AtLeast("6.4") {
		expect.Equal(t, "hooks", card.BlockHooks, map[string]editor.HookPosition{"acme/deck": editor.HookAfter})
	}

	expect.Equal(t, "rendered", expect.Must(types.Render(ctx, "acme/card", editor.BlockRenderInput{PostID: 1}))(t).Rendered, "[2,null,1]")
	in := editor.BlockRenderInput{PostID: 2, Attributes: map[string]any{"size": 5, "data": map[string]any{"on": true}}}
	expect.Equal(t, "with attributes", expect.Must(types.Render(ctx, "acme/card", in))(t).Rendered, `[5,{"on":true},2]`)
	editorFails(t, rest.ErrNotFound)(types.Render(ctx, "core/spacer", editor.BlockRenderInput{}))
}

func editorBlockPatterns(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	wp.Plugin(t, `add_filter('pre_http_request', fn() => ['response' => ['code' => 200], 'body' => '[]']);
	add_action('init', function () {
		register_block_pattern_category('acme', ['label' => 'Acme']);
		register_block_pattern('acme/hello', ['title' => 'Hello', 'description' => 'Greets', 'content' => '`+editorParagraph("Hi")+`',
			'viewportWidth' => 800, 'inserter' => false, 'categories' => ['acme'], 'keywords' => ['hi'], 'blockTypes' => ['core/group'], 'postTypes' => ['page']]);
	});`)
	patterns := expect.Must(client.BlockPatterns.List(t.Context()))(t)
	expect.Equal(t, "pattern", editorFind(t, patterns, func(p editor.BlockPattern) string { return p.Name }, "acme/hello"), editor.BlockPattern{
		Name: "acme/hello", Title: "Hello", Description: "Greets", Content: editorParagraph("Hi"), ViewportWidth: 800, Inserter: new(false),
		Categories: editor.Strings{"acme"}, Keywords: editor.Strings{"hi"}, BlockTypes: editor.Strings{"core/group"}, PostTypes: editor.Strings{"page"},
	})
	categories := expect.Must(client.BlockPatterns.Categories(t.Context()))(t)
	expect.Equal(t, "category", editorFind(t, categories, func(c editor.BlockPatternCategory) string { return c.Name }, "acme").Label, "Acme")
}

func editorDirectories(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	// Each reply repeats what WordPress.org was asked.
	wp.Plugin(t, `add_filter('pre_http_request', function ($reply, $args, $url) {
		parse_str(parse_url($url, PHP_URL_QUERY), $q);
		return ['response' => ['code' => 200], 'body' => json_encode(str_contains($url, '/patterns/') ? [[
			'id' => 7, 'title' => ['rendered' => "$q[search] {$q['pattern-categories']} {$q['pattern-keywords']} {$q['slug'][0]}"], 'pattern_content' => '<p>Hi</p>',
			'category_slugs' => ['text'], 'meta' => ['wpop_keywords' => '', 'wpop_description' => 'Greets', 'wpop_viewport_width' => 800, 'wpop_block_types' => ['core/group']],
		]] : ['plugins' => [[
			'slug' => 'acme-map', 'name' => 'Map', 'blocks' => [['name' => 'acme/map', 'title' => "{$q['request']['block']} {$q['request']['page']} {$q['request']['per_page']}"]],
			'short_description' => 'Shows a map', 'rating' => 90, 'num_ratings' => 12, 'active_installs' => 3000, 'author' => '<a>Acme</a>',
			'author_block_rating' => 80, 'author_block_count' => 2, 'last_updated' => '2024-03-01 9:30pm GMT',
		]]])];
	}, 10, 3);`)

	blocks := expect.Must(client.BlockDirectory.Search(t.Context(), editor.BlockDirectoryQuery{Term: "map", Page: 2, PerPage: 5}))(t)
	editorContains(t, "age", blocks.Items[0].HumanizedUpdated, " ago")
	expect.Equal(t, "blocks", blocks.Items, []editor.DirectoryBlock{{
		ID: "acme-map", Name: "acme/map", Title: "map 2 5", Description: "Shows a map", Icon: "block-default", Rating: 4.5, RatingCount: 12,
		ActiveInstalls: 3000, Author: "Acme", AuthorBlockRating: 4, AuthorBlockCount: 2,
		LastUpdated: rest.Time{Time: time.Date(2024, 3, 1, 21, 30, 0, 0, time.UTC)}, HumanizedUpdated: blocks.Items[0].HumanizedUpdated,
	}}, editorIgnoreLinks)

	patterns := expect.Must(client.PatternDirectory.Search(t.Context(), editor.PatternDirectoryQuery{Search: "hello", Category: 3, Keyword: 11, Slug: []string{"greeting"}}))(t)
	want := editor.DirectoryPattern{
		ID: 7, Title: "hello 3 11 greeting", Description: "Greets", Content: "<p>Hi</p>", ViewportWidth: 800,
		Categories: editor.Strings{"text"}, Keywords: editor.Strings{},
	}
	if wp.AtLeast("6.2") {
		want.BlockTypes = editor.Strings{"core/group"}
	}
	expect.Equal(t, "patterns", patterns.Items, []editor.DirectoryPattern{want})
}

func editorURLDetails(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	wp.Plugin(t, `add_filter('pre_http_request', fn($reply, $args, $url) => !str_ends_with($url, '/article?a=1&b=2') ? new WP_Error('offline') : [
		'response' => ['code' => 200],
		'body' => '<html><head><title>Salt &amp; pepper</title><link rel="icon" href="/icon.png"><meta name="description" content="Spices">'
			. '<meta property="og:image" content="/photo.jpg"></head></html>',
	], 10, 3);`)
	details := expect.Must(client.BlockEditor.URLDetails(t.Context(), wp.URL+"/article?a=1&b=2"))(t)
	expect.Equal(t, "text", []string{details.Title, details.Description}, []string{"Salt & pepper", "Spices"})
	expect.Equal(t, "images", []string{path.Base(details.Icon), path.Base(details.Image)}, []string{"icon.png", "photo.jpg"})
	editorFails(t, rest.ErrNotFound)(client.BlockEditor.URLDetails(t.Context(), wp.URL+"/gone"))
}

func editorIcons(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx := t.Context()
	if !wp.AtLeast("7.0") {
		editorFails(t, rest.ErrNoRoute)(client.Icons.Get(ctx, "plus"))
	}
	if !wp.AtLeast("7.1") {
		editorFails(t, rest.ErrNoRoute)(client.IconCollections.List(ctx, editor.IconCollectionQuery{}))
		return
	}
	plus := expect.Must(client.Icons.Get(ctx, "plus"))(t)
	expect.Equal(t, "icon", []string{plus.Name, plus.Label, plus.Collection}, []string{"core/plus", "Plus", "core"})
	editorContains(t, "content", plus.Content, "<svg")
	name := func(icon editor.Icon) string { return icon.Name }
	all := expect.Must(client.Icons.List(ctx, editor.IconQuery{}))(t)
	found := expect.Must(client.Icons.List(ctx, editor.IconQuery{Collection: "core", Search: "plus"}))(t)
	expect.Equal(t, "found", editorFind(t, found, name, "core/plus"), *plus)
	expect.Equal(t, "the search narrows", len(found) < len(all), true)
	editorFails(t, rest.ErrNotFound)(client.Icons.List(ctx, editor.IconQuery{Collection: "missing"}))

	core := expect.Must(client.IconCollections.Get(ctx, "core"))(t)
	expect.Equal(t, "label", core.Label, "WordPress")
	expect.Equal(t, "collections", expect.Must(client.IconCollections.List(ctx, editor.IconCollectionQuery{}))(t), []editor.IconCollection{*core})
}

func editorViewConfig(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	if !wp.AtLeast("7.1") {
		editorFails(t, rest.ErrNoRoute)(client.ViewConfig.Get(t.Context(), "postType", "page"))
		return
	}
	for _, name := range []string{"post", "wp_template", "wp_template_part", "wp_block"} {
		expect.Equal(t, "name", expect.Must(client.ViewConfig.Get(t.Context(), "postType", name))(t).Name, name)
	}
	config := expect.Must(client.ViewConfig.Get(t.Context(), "postType", "page"))(t)
	view := config.DefaultView
	expect.Equal(t, "default view", []any{view.Type, view.PerPage, view.Sort, view.ShowLevels}, []any{editor.ViewList, 20, editor.ViewSort{Field: "title", Direction: rest.OrderAsc}, new(true)})
	expect.Equal(t, "table", config.DefaultLayouts[editor.ViewTable].Layout.Styles["author"].Align, "start")
	drafts := editorFind(t, config.ViewList, func(v editor.NamedView) string { return v.Slug }, "drafts")
	expect.Equal(t, "drafts", drafts.View.Filters, []editor.ViewFilter{{Field: "status", Operator: "isAny", Value: "draft", IsLocked: true}})
	id := func(f editor.FormField) string { return f.ID }
	expect.Equal(t, "form", editorFind(t, config.Form.Fields, id, "discussion").Children, []editor.FormField{
		{ID: "comment_status", Layout: editor.FormLayout{Type: "regular", LabelPosition: "none"}}, {ID: "ping_status"},
	})
}

package coverage_test

import (
	"strings"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/editor"
	"github.com/wordpress/wordpress/internal/livewp"
	"github.com/wordpress/wordpress/rest"
)

func init() {
	exercise("editor", "widgets", editorWidgets)
	exercise("editor", "widget-types", editorWidgetTypes)
}

func editorWidgets(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx, widgets, sidebars := t.Context(), client.Widgets, client.Sidebars
	before := wp.PHP(t, `echo base64_encode(serialize(array_map('get_option', ['sidebars_widgets', 'widget_block', 'widget_search'])));`)
	t.Cleanup(func() {
		wp.PHP(t, `array_map('update_option', ['sidebars_widgets', 'widget_block', 'widget_search'], unserialize(base64_decode('`+before+`')));`)
	})
	wp.Plugin(t, `add_action('widgets_init', fn() => register_sidebar(['id' => 'aside', 'name' => 'Aside', 'description' => 'Beside', 'class' => 'narrow',
		'before_widget' => '<div>', 'after_widget' => '</div>', 'before_title' => '<h3>', 'after_title' => '</h3>']));`)
	must(sidebars.Update(ctx, "aside", editor.SidebarInput{Widgets: []string{}}))(t)

	block := must(widgets.Create(ctx, editor.WidgetInput{
		IDBase: "block", Sidebar: "aside", Instance: editor.WidgetInstance{Raw: map[string]any{"content": "<p>Hi</p>"}},
	}))(t)
	equal(t, "block", []string{block.IDBase, block.Sidebar, block.Rendered}, []string{"block", "aside", "<div><p>Hi</p></div>"})
	search := must(widgets.Create(ctx, editor.WidgetInput{IDBase: "search", Instance: editor.WidgetInstance{Raw: map[string]any{"title": "Find"}}}))(t)
	equal(t, "without a sidebar", search.Sidebar, editor.InactiveWidgets)
	title := "widget-search[" + strings.TrimPrefix(search.ID, "search-") + "][title]"
	must(widgets.Update(ctx, search.ID, editor.WidgetInput{Sidebar: "aside", FormData: editor.FormData{title: {"A+B=抹茶"}}}))(t)
	read := must(widgets.Get(ctx, search.ID, rest.Edit()))(t)
	equal(t, "settings", read.Instance.Raw, map[string]any{"title": "A+B=抹茶"})
	editorContains(t, "form", read.RenderedForm, title)
	restored := must(widgets.Update(ctx, search.ID, editor.WidgetInput{Instance: editor.WidgetInstance{Encoded: search.Instance.Encoded, Hash: search.Instance.Hash}}))(t)
	equal(t, "restored", []any{restored.Instance.Raw["title"], restored.Sidebar}, []any{"Find", "aside"})

	order := []string{search.ID, block.ID}
	must(sidebars.Update(ctx, "aside", editor.SidebarInput{Widgets: order}))(t)
	editorFails(t, rest.ErrNotFound)(sidebars.Update(ctx, "asdie", editor.SidebarInput{Widgets: order}))
	editorFails(t, rest.ErrNotFound)(widgets.Update(ctx, block.ID, editor.WidgetInput{Sidebar: "asdie"}))
	status := editor.StatusActive
	if wp.AtLeast("6.2") { // the theme is a block theme
		status = editor.StatusInactive
	}
	aside := must(sidebars.Get(ctx, "aside"))(t)
	equal(t, "sidebar", *aside, editor.Sidebar{
		ID: "aside", Name: "Aside", Description: "Beside", Class: "narrow", Status: status, Widgets: order,
		BeforeWidget: "<div>", AfterWidget: "</div>", BeforeTitle: "<h3>", AfterTitle: "</h3>",
	}, editorIgnoreLinks)
	equal(t, "listed", editorFind(t, must(sidebars.List(ctx))(t), func(s editor.Sidebar) string { return s.ID }, "aside"), *aside, editorIgnoreLinks)
	listed := must(widgets.List(ctx, editor.WidgetQuery{Sidebar: "aside"}))(t)
	equal(t, "widgets", editorPluck(listed, func(w editor.Widget) string { return w.ID }), order)

	inactive := must(widgets.Deactivate(ctx, block.ID))(t)
	equal(t, "deactivated", []any{inactive.Sidebar, inactive.Instance.Raw["content"]}, []any{editor.InactiveWidgets, "<p>Hi</p>"})
	check(t, widgets.Delete(ctx, search.ID))
	editorFails(t, rest.ErrNotFound)(widgets.Get(ctx, search.ID))
}

func editorWidgetTypes(t *testing.T, client *wordpress.WordpressClient, _ *livewp.Site) {
	ctx, types := t.Context(), client.WidgetTypes
	search := must(types.Get(ctx, "search"))(t)
	equal(t, "type", []any{search.Name, search.IsMulti, search.ClassName}, []any{"Search", true, "widget_search"})
	equal(t, "listed", editorFind(t, must(types.List(ctx))(t), func(w editor.WidgetType) string { return w.ID }, "search"), *search, editorIgnoreLinks)
	editorFails(t, rest.ErrNotFound)(types.Get(ctx, "missing"))

	encoded := must(types.Encode(ctx, "search", editor.WidgetFormInput{FormData: editor.FormData{"widget-search[1][title]": {"Look around"}}}))(t)
	equal(t, "settings", encoded.Instance.Raw, map[string]any{"title": "Look around"})
	editorContains(t, "preview", encoded.Preview, "Look around")
	editorContains(t, "form", must(types.Encode(ctx, "search", editor.WidgetFormInput{Instance: encoded.Instance}))(t).Form, `value="Look around"`)
	editorContains(t, "page", must(types.Render(ctx, "search", encoded.Instance))(t).Preview, "Look around")
}

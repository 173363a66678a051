package coverage_test

import (
	"strings"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/editor"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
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
	expect.Must(sidebars.Update(ctx, "aside", editor.SidebarInput{Widgets: []string{}}))(t)

	block := expect.Must(widgets.Create(ctx, editor.WidgetInput{
		IDBase: "block", Sidebar: "aside", Instance: editor.WidgetInstance{Raw: map[string]any{"content": "<p>Hi</p>"}},
	}))(t)
	expect.Equal(t, "block", []string{block.IDBase, block.Sidebar, block.Rendered}, []string{"block", "aside", "<div><p>Hi</p></div>"})
	search := expect.Must(widgets.Create(ctx, editor.WidgetInput{IDBase: "search", Instance: editor.WidgetInstance{Raw: map[string]any{"title": "Find"}}}))(t)
	expect.Equal(t, "without a sidebar", search.Sidebar, editor.InactiveWidgets)
	title := "widget-search[" + strings.TrimPrefix(search.ID, "search-") + "][title]"
	expect.Must(widgets.Update(ctx, search.ID, editor.WidgetInput{Sidebar: "aside", FormData: editor.FormData{title: {"A+B=抹茶"}}}))(t)
	read := expect.Must(widgets.Get(ctx, search.ID, rest.Edit()))(t)
	expect.Equal(t, "settings", read.Instance.Raw, map[string]any{"title": "A+B=抹茶"})
	editorContains(t, "form", read.RenderedForm, title)
	restored := expect.Must(widgets.Update(ctx, search.ID, editor.WidgetInput{Instance: editor.WidgetInstance{Encoded: search.Instance.Encoded, Hash: search.Instance.Hash}}))(t)
	expect.Equal(t, "restored", []any{restored.Instance.Raw["title"], restored.Sidebar}, []any{"Find", "aside"})

	order := []string{search.ID, block.ID}
	expect.Must(sidebars.Update(ctx, "aside", editor.SidebarInput{Widgets: order}))(t)
	editorFails(t, rest.ErrNotFound)(sidebars.Update(ctx, "asdie", editor.SidebarInput{Widgets: order}))
	editorFails(t, rest.ErrNotFound)(widgets.Update(ctx, block.ID, editor.WidgetInput{Sidebar: "asdie"}))
	status := editor.StatusActive
	if wp.AtLeast("6.2") { // the theme is a block theme
		status = editor.StatusInactive
	}
	aside := expect.Must(sidebars.Get(ctx, "aside"))(t)
	expect.Equal(t, "sidebar", *aside, editor.Sidebar{
		ID: "aside", Name: "Aside", Description: "Beside", Class: "narrow", Status: status, Widgets: order,
		BeforeWidget: "<div>", AfterWidget: "</div>", BeforeTitle: "<h3>", AfterTitle: "</h3>",
	}, editorIgnoreLinks)
	expect.Equal(t, "listed", editorFind(t, expect.Must(sidebars.List(ctx))(t), func(s editor.Sidebar) string { return s.ID }, "aside"), *aside, editorIgnoreLinks)
	listed := expect.Must(widgets.List(ctx, editor.WidgetQuery{Sidebar: "aside"}))(t)
	expect.Equal(t, "widgets", editorPluck(listed, func(w editor.Widget) string { return w.ID }), order)

	inactive := expect.Must(widgets.Deactivate(ctx, block.ID))(t)
	expect.Equal(t, "deactivated", []any{inactive.Sidebar, inactive.Instance.Raw["content"]}, []any{editor.InactiveWidgets, "<p>Hi</p>"})
	expect.NoError(t, widgets.Delete(ctx, search.ID))
	editorFails(t, rest.ErrNotFound)(widgets.Get(ctx, search.ID))
}

func editorWidgetTypes(t *testing.T, client *wordpress.WordpressClient, _ *livewp.Site) {
	ctx, types := t.Context(), client.WidgetTypes
	search := expect.Must(types.Get(ctx, "search"))(t)
	expect.Equal(t, "type", []any{search.Name, search.IsMulti, search.ClassName}, []any{"Search", true, "widget_search"})
	expect.Equal(t, "listed", editorFind(t, expect.Must(types.List(ctx))(t), func(w editor.WidgetType) string { return w.ID }, "search"), *search, editorIgnoreLinks)
	editorFails(t, rest.ErrNotFound)(types.Get(ctx, "missing"))

	encoded := expect.Must(types.Encode(ctx, "search", editor.WidgetFormInput{FormData: editor.FormData{"widget-search[1][title]": {"Look around"}}}))(t)
	expect.Equal(t, "settings", encoded.Instance.Raw, map[string]any{"title": "Look around"})
	editorContains(t, "preview", encoded.Preview, "Look around")
	editorContains(t, "form", expect.Must(types.Encode(ctx, "search", editor.WidgetFormInput{Instance: encoded.Instance}))(t).Form, `value="Look around"`)
	editorContains(t, "page", expect.Must(types.Render(ctx, "search", encoded.Instance))(t).Preview, "Look around")
}

package coverage_test

import (
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/editor"
	"github.com/wordpress/wordpress/internal/livewp"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

func init() {
	exercise("editor", "menus", editorMenus)
	exercise("editor", "menu-items", editorMenuItems)
	exercise("editor", "navigation", editorNavigation)
}

func editorPurgeMenus(t *testing.T, wp *livewp.Site) {
	t.Cleanup(func() { wp.PHP(t, `foreach (wp_get_nav_menus() as $menu) wp_delete_nav_menu($menu);`) })
}

func editorMenus(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx, menus := t.Context(), client.Menus
	equal(t, "no locations", len(must(client.MenuLocations.List(ctx))(t)), 0)
	wp.Plugin(t, `add_action('init', function () {
		register_nav_menus(['primary' => 'Top', 'footer' => 'Bottom']);
		register_term_meta('nav_menu', 'colour', ['type' => 'string', 'single' => true, 'show_in_rest' => true]);
	});`)
	editorPurgeMenus(t, wp)

	const description = `Salt &amp; <em>pepper</em> \o/`
	main := must(menus.Create(ctx, editor.MenuInput{
		Name: new("Main"), Description: new(description), Locations: []string{"primary"}, AutoAdd: new(true), Meta: map[string]string{"colour": "red"},
	}))(t)
	want := editor.Menu{
		ID: main.ID, Name: "Main", Slug: "main", Description: description, Locations: []string{"primary"}, AutoAdd: true, Meta: rest.Meta{"colour": []byte(`"red"`)},
	}
	equal(t, "created", *must(menus.Get(ctx, main.ID))(t), want, editorIgnoreLinks)
	equal(t, "one meta key", must(menus.Get(ctx, main.ID, rest.Fields("meta.colour")))(t).Meta, want.Meta)
	_, err := menus.Create(ctx, editor.MenuInput{Name: new("Main")})
	equal(t, "a duplicate", editorCode(err), "menu_exists")

	equal(t, "locations", must(client.MenuLocations.List(ctx, rest.Fields("menu")))(t), map[string]editor.MenuLocation{
		"primary": {Name: "primary", Description: "Top", Menu: main.ID},
		"footer":  {Name: "footer", Description: "Bottom"},
	}, editorIgnoreLinks)
	equal(t, "location", must(client.MenuLocations.Get(ctx, "primary"))(t).Menu, main.ID)
	editorFails(t, rest.ErrNotFound)(client.MenuLocations.Get(ctx, "missing"))

	want.AutoAdd, want.Locations = false, []string{}
	updated := must(menus.Update(ctx, main.ID, editor.MenuInput{AutoAdd: new(false), Locations: []string{}}))(t)
	equal(t, "partly updated", *updated, want, editorIgnoreLinks)
	equal(t, "cleared", must(menus.Update(ctx, main.ID, editor.MenuInput{Description: new("")}))(t).Description, "")

	aside := must(menus.Create(ctx, editor.MenuInput{Name: new("Aside")}))(t)
	id := func(m editor.Menu) int64 { return m.ID }
	both := []int64{main.ID, aside.ID}
	equal(t, "search", editorPluck(must(menus.List(ctx, editor.MenuQuery{Search: "asi"}))(t).Items, id), both[1:])
	equal(t, "all", editorPluck(must(editorCollect(menus.All(ctx, editor.MenuQuery{PerPage: 1})))(t), id), both)
	equal(t, "scan", editorPluck(must(editorCollect(menus.Scan(ctx, editor.MenuQuery{})))(t), id), both)
	equal(t, "many", editorPluck(must(menus.GetMany(ctx, both))(t), id), both)
	equal(t, "by slug", must(menus.BySlug(ctx, "aside"))(t).ID, aside.ID)

	check(t, menus.Delete(ctx, main.ID))
	editorFails(t, rest.ErrNotFound)(menus.Update(ctx, main.ID, editor.MenuInput{}))
}

func editorMenuItems(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx, items := t.Context(), client.MenuItems
	editorPurgeMenus(t, wp)
	menu := must(client.Menus.Create(ctx, editor.MenuInput{Name: new("Main")}))(t).ID
	other := must(client.Menus.Create(ctx, editor.MenuInput{Name: new("Other")}))(t).ID

	post := must(items.Create(ctx, editor.MenuItemInput{Menu: menu, MenuOrder: new(3), Type: editor.MenuItemPost, ObjectID: 1}))(t)
	equal(t, "a post's item", []any{post.Title.Raw, post.Object, post.TypeLabel, post.Classes, post.XFN},
		[]any{"Hello world!", "post", "Post", editor.Strings{}, editor.Strings{}})
	link := must(items.Create(ctx, editor.MenuItemInput{
		Menu: menu, MenuOrder: new(2), Parent: &post.ID, Title: new("Docs"), URL: new("https://example.com/?a=1&b=2"), Description: new("Read"),
		AttrTitle: new("Manual"), Target: new("_blank"), Classes: []string{"wide", "red"}, XFN: []string{"me"},
	}))(t)
	want := editor.MenuItem{
		ID: link.ID, Menu: menu, Parent: post.ID, MenuOrder: 2, Title: rest.Rendered{Raw: "Docs", Rendered: "Docs"}, URL: "https://example.com/?a=1&b=2",
		Status: rest.StatusPublish, Type: editor.MenuItemCustom, TypeLabel: "Custom Link", Object: "custom", ObjectID: link.ID, Description: "Read",
		AttrTitle: "Manual", Target: "_blank", Classes: editor.Strings{"wide", "red"}, XFN: editor.Strings{"me"}, Meta: rest.Meta{},
	}
	equal(t, "a link", *must(items.Get(ctx, link.ID, rest.Edit()))(t), want, editorIgnoreLinks)
	want.Parent, want.Target, want.Classes = 0, "", editor.Strings{}
	updated := must(items.Update(ctx, link.ID, editor.MenuItemInput{Parent: new(int64(0)), Target: new(""), Classes: []string{}}))(t)
	equal(t, "partly updated", *updated, want, editorIgnoreLinks)
	term := must(items.Create(ctx, editor.MenuItemInput{Menu: other, Type: editor.MenuItemTerm, ObjectID: 1}))(t)
	equal(t, "a term's item", []any{term.Object, term.Menu}, []any{"category", other})

	id := func(item editor.MenuItem) int64 { return item.ID }
	ids := []int64{post.ID, link.ID, term.ID}
	equal(t, "in the menu", editorPluck(must(items.InMenu(ctx, menu, rest.Fields("title")))(t), id), []int64{link.ID, post.ID})
	for name, q := range map[string]editor.MenuItemQuery{
		"excluded":  {MenusExclude: []int64{menu}},
		"terms":     {Terms: posts.TermFilters{{Taxonomy: "menus", IDs: []int64{other}, All: true}}},
		"not terms": {Terms: posts.TermFilters{{Taxonomy: "menus", IDs: []int64{menu}, Exclude: true}}},
		"place":     {MenuOrder: new(1), After: time.Now().Add(-time.Hour)},
	} {
		equal(t, name, editorPluck(must(items.List(ctx, q))(t).Items, id), ids[2:])
	}
	equal(t, "scan", editorPluck(must(editorCollect(items.Scan(ctx, editor.MenuItemQuery{})))(t), id), ids)
	equal(t, "many", editorPluck(must(items.GetMany(ctx, ids))(t), id), ids)
	holding := must(client.Menus.List(ctx, editor.MenuQuery{Post: term.ID}))(t)
	equal(t, "the item's menu", editorPluck(holding.Items, func(m editor.Menu) int64 { return m.ID }), []int64{other})

	autosaves := items.Autosaves(link.ID)
	saved := must(autosaves.Create(ctx, editor.MenuItemInput{Title: new("Draft")}))(t)
	equal(t, "autosave", []any{saved.Parent, saved.Title.Raw}, []any{link.ID, ""})
	equal(t, "read back", must(autosaves.Get(ctx, saved.ID))(t).ID, saved.ID)
	equal(t, "autosaves", editorPluck(must(autosaves.List(ctx))(t), func(r posts.Revision) int64 { return r.ID }), []int64{saved.ID})
	equal(t, "the item", must(items.Get(ctx, link.ID))(t).Title.Rendered, "Docs")

	check(t, items.Delete(ctx, link.ID))
	editorFails(t, rest.ErrNotFound)(items.Get(ctx, link.ID))
}

func editorNavigation(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx, navigation := t.Context(), client.Navigation
	wp.Plugin(t, editorMayDeleteRevisions)
	editorPurge(t, wp, "wp_navigation")
	link := func(label string) string { return `<!-- wp:navigation-link {"label":"` + label + `","url":"/"} /-->` }

	created := must(navigation.Create(ctx, posts.Input{Title: new("Top"), Content: new(link("Home")), Status: posts.StatusPublish, Password: new("key")}))(t)
	equal(t, "created", []string{created.Type, created.Slug, created.Content.Raw}, []string{"wp_navigation", "top", link("Home")})
	editorContains(t, "unlocked", must(navigation.Get(ctx, created.ID, posts.Password("key"), rest.Anonymous()))(t).Content.Rendered, "Home")
	updated := must(navigation.Update(ctx, created.ID, posts.Input{Content: new(link("Start")), Password: new("")}))(t)
	equal(t, "updated", []string{updated.Title.Raw, updated.Content.Raw}, []string{"Top", link("Start")})
	must(navigation.Update(ctx, created.ID, posts.Input{Title: new("Header")}))(t)
	found := must(navigation.List(ctx, posts.Query{Search: "Header"}))(t)
	equal(t, "search", editorPluck(found.Items, func(p posts.Post) int64 { return p.ID }), []int64{created.ID})

	if wp.AtLeast("6.3") {
		fallback := must(client.BlockEditor.NavigationFallback(ctx, rest.Embed()))(t)
		equal(t, "fallback", fallback.ID, created.ID)
		equal(t, "embedded", must(rest.Embedded[posts.Post](fallback.Embedded, "self"))(t)[0].Slug, "top")
	} else {
		editorFails(t, rest.ErrNoRoute)(client.BlockEditor.NavigationFallback(ctx))
	}

	revisions := navigation.Revisions(created.ID)
	history := must(revisions.List(ctx, posts.RevisionQuery{}))(t).Items
	equal(t, "revisions", editorPluck(history, func(r posts.Revision) string { return r.Title.Rendered }), []string{"Header", "Top"})
	equal(t, "revision", must(revisions.Get(ctx, history[1].ID, rest.Edit()))(t).Content.Raw, link("Start"))
	check(t, revisions.Delete(ctx, history[1].ID))
	editorFails(t, rest.ErrNotFound)(revisions.Get(ctx, history[1].ID))

	autosaves := navigation.Autosaves(created.ID)
	saved := must(autosaves.Create(ctx, posts.Input{Content: new(link("Draft"))}))(t)
	equal(t, "autosave", must(autosaves.Get(ctx, saved.ID, rest.Edit()))(t).Content.Raw, link("Draft"))
	equal(t, "autosaves", len(must(autosaves.List(ctx))(t)), 1)

	equal(t, "trashed", must(navigation.Trash(ctx, created.ID))(t).Status, rest.StatusTrash)
	check(t, navigation.Delete(ctx, created.ID))
	editorFails(t, rest.ErrNotFound)(navigation.Get(ctx, created.ID))
}

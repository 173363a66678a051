package coverage_test

import (
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/editor"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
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
	expect.Equal(t, "no locations", len(expect.Must(client.MenuLocations.List(ctx))(t)), 0)
	wp.Plugin(t, `add_action('init', function () {
		register_nav_menus(['primary' => 'Top', 'footer' => 'Bottom']);
		register_term_meta('nav_menu', 'colour', ['type' => 'string', 'single' => true, 'show_in_rest' => true]);
	});`)
	editorPurgeMenus(t, wp)

	const description = `Salt &amp; <em>pepper</em> \o/`
	main := expect.Must(menus.Create(ctx, editor.MenuInput{
		Name: new("Main"), Description: new(description), Locations: []string{"primary"}, AutoAdd: new(true), Meta: map[string]string{"colour": "red"},
	}))(t)
	want := editor.Menu{
		ID: main.ID, Name: "Main", Slug: "main", Description: description, Locations: []string{"primary"}, AutoAdd: true, Meta: rest.Meta{"colour": []byte(`"red"`)},
	}
	expect.Equal(t, "created", *expect.Must(menus.Get(ctx, main.ID))(t), want, editorIgnoreLinks)
	expect.Equal(t, "one meta key", expect.Must(menus.Get(ctx, main.ID, rest.Fields("meta.colour")))(t).Meta, want.Meta)
	_, err := menus.Create(ctx, editor.MenuInput{Name: new("Main")})
	expect.Equal(t, "a duplicate", editorCode(err), "menu_exists")

	expect.Equal(t, "locations", expect.Must(client.MenuLocations.List(ctx, rest.Fields("menu")))(t), map[string]editor.MenuLocation{
		"primary": {Name: "primary", Description: "Top", Menu: main.ID},
		"footer":  {Name: "footer", Description: "Bottom"},
	}, editorIgnoreLinks)
	expect.Equal(t, "location", expect.Must(client.MenuLocations.Get(ctx, "primary"))(t).Menu, main.ID)
	editorFails(t, rest.ErrNotFound)(client.MenuLocations.Get(ctx, "missing"))

	want.AutoAdd, want.Locations = false, []string{}
	updated := expect.Must(menus.Update(ctx, main.ID, editor.MenuInput{AutoAdd: new(false), Locations: []string{}}))(t)
	expect.Equal(t, "partly updated", *updated, want, editorIgnoreLinks)
	expect.Equal(t, "cleared", expect.Must(menus.Update(ctx, main.ID, editor.MenuInput{Description: new("")}))(t).Description, "")

	aside := expect.Must(menus.Create(ctx, editor.MenuInput{Name: new("Aside")}))(t)
	id := func(m editor.Menu) int64 { return m.ID }
	both := []int64{main.ID, aside.ID}
	expect.Equal(t, "search", editorPluck(expect.Must(menus.List(ctx, editor.MenuQuery{Search: "asi"}))(t).Items, id), both[1:])
	expect.Equal(t, "all", editorPluck(expect.Must(editorCollect(menus.All(ctx, editor.MenuQuery{PerPage: 1})))(t), id), both)
	expect.Equal(t, "scan", editorPluck(expect.Must(editorCollect(menus.Scan(ctx, editor.MenuQuery{})))(t), id), both)
	expect.Equal(t, "many", editorPluck(expect.Must(menus.GetMany(ctx, both))(t), id), both)
	expect.Equal(t, "by slug", expect.Must(menus.BySlug(ctx, "aside"))(t).ID, aside.ID)

	expect.NoError(t, menus.Delete(ctx, main.ID))
	editorFails(t, rest.ErrNotFound)(menus.Update(ctx, main.ID, editor.MenuInput{}))
}

func editorMenuItems(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx, items := t.Context(), client.MenuItems
	editorPurgeMenus(t, wp)
	menu := expect.Must(client.Menus.Create(ctx, editor.MenuInput{Name: new("Main")}))(t).ID
	other := expect.Must(client.Menus.Create(ctx, editor.MenuInput{Name: new("Other")}))(t).ID

	post := expect.Must(items.Create(ctx, editor.MenuItemInput{Menu: menu, MenuOrder: new(3), Type: editor.MenuItemPost, ObjectID: 1}))(t)
	expect.Equal(t, "a post's item", []any{post.Title.Raw, post.Object, post.TypeLabel, post.Classes, post.XFN},
		[]any{"Hello world!", "post", "Post", editor.Strings{}, editor.Strings{}})
	link := expect.Must(items.Create(ctx, editor.MenuItemInput{
		Menu: menu, MenuOrder: new(2), Parent: &post.ID, Title: new("Docs"), URL: new("https://example.com/?a=1&b=2"), Description: new("Read"),
		AttrTitle: new("Manual"), Target: new("_blank"), Classes: []string{"wide", "red"}, XFN: []string{"me"},
	}))(t)
	want := editor.MenuItem{
		ID: link.ID, Menu: menu, Parent: post.ID, MenuOrder: 2, Title: rest.Rendered{Raw: "Docs", Rendered: "Docs"}, URL: "https://example.com/?a=1&b=2",
		Status: rest.StatusPublish, Type: editor.MenuItemCustom, TypeLabel: "Custom Link", Object: "custom", ObjectID: link.ID, Description: "Read",
		AttrTitle: "Manual", Target: "_blank", Classes: editor.Strings{"wide", "red"}, XFN: editor.Strings{"me"}, Meta: rest.Meta{},
	}
	expect.Equal(t, "a link", *expect.Must(items.Get(ctx, link.ID, rest.Edit()))(t), want, editorIgnoreLinks)
	want.Parent, want.Target, want.Classes = 0, "", editor.Strings{}
	updated := expect.Must(items.Update(ctx, link.ID, editor.MenuItemInput{Parent: new(int64(0)), Target: new(""), Classes: []string{}}))(t)
	expect.Equal(t, "partly updated", *updated, want, editorIgnoreLinks)
	term := expect.Must(items.Create(ctx, editor.MenuItemInput{Menu: other, Type: editor.MenuItemTerm, ObjectID: 1}))(t)
	expect.Equal(t, "a term's item", []any{term.Object, term.Menu}, []any{"category", other})

	id := func(item editor.MenuItem) int64 { return item.ID }
	ids := []int64{post.ID, link.ID, term.ID}
	expect.Equal(t, "in the menu", editorPluck(expect.Must(items.InMenu(ctx, menu, rest.Fields("title")))(t), id), []int64{link.ID, post.ID})
	for name, q := range map[string]editor.MenuItemQuery{
		"excluded":  {MenusExclude: []int64{menu}},
		"terms":     {Terms: posts.TermFilters{{Taxonomy: "menus", IDs: []int64{other}, All: true}}},
		"not terms": {Terms: posts.TermFilters{{Taxonomy: "menus", IDs: []int64{menu}, Exclude: true}}},
		"place":     {MenuOrder: new(1), After: time.Now().Add(-time.Hour)},
	} {
		expect.Equal(t, name, editorPluck(expect.Must(items.List(ctx, q))(t).Items, id), ids[2:])
	}
	expect.Equal(t, "scan", editorPluck(expect.Must(editorCollect(items.Scan(ctx, editor.MenuItemQuery{})))(t), id), ids)
	expect.Equal(t, "many", editorPluck(expect.Must(items.GetMany(ctx, ids))(t), id), ids)
	holding := expect.Must(client.Menus.List(ctx, editor.MenuQuery{Post: term.ID}))(t)
	expect.Equal(t, "the item's menu", editorPluck(holding.Items, func(m editor.Menu) int64 { return m.ID }), []int64{other})

	autosaves := items.Autosaves(link.ID)
	saved := expect.Must(autosaves.Create(ctx, editor.MenuItemInput{Title: new("Draft")}))(t)
	expect.Equal(t, "autosave", []any{saved.Parent, saved.Title.Raw}, []any{link.ID, ""})
	expect.Equal(t, "read back", expect.Must(autosaves.Get(ctx, saved.ID))(t).ID, saved.ID)
	expect.Equal(t, "autosaves", editorPluck(expect.Must(autosaves.List(ctx))(t), func(r posts.Revision) int64 { return r.ID }), []int64{saved.ID})
	expect.Equal(t, "the item", expect.Must(items.Get(ctx, link.ID))(t).Title.Rendered, "Docs")

	expect.NoError(t, items.Delete(ctx, link.ID))
	editorFails(t, rest.ErrNotFound)(items.Get(ctx, link.ID))
}

func editorNavigation(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx, navigation := t.Context(), client.Navigation
	wp.Plugin(t, editorMayDeleteRevisions)
	editorPurge(t, wp, "wp_navigation")
	link := func(label string) string { return `<!-- wp:navigation-link {"label":"` + label + `","url":"/"} /-->` }

	created := expect.Must(navigation.Create(ctx, posts.Input{Title: new("Top"), Content: new(link("Home")), Status: posts.StatusPublish, Password: new("key")}))(t)
	expect.Equal(t, "created", []string{created.Type, created.Slug, created.Content.Raw}, []string{"wp_navigation", "top", link("Home")})
	editorContains(t, "unlocked", expect.Must(navigation.Get(ctx, created.ID, posts.Password("key"), rest.Anonymous()))(t).Content.Rendered, "Home")
	updated := expect.Must(navigation.Update(ctx, created.ID, posts.Input{Content: new(link("Start")), Password: new("")}))(t)
	expect.Equal(t, "updated", []string{updated.Title.Raw, updated.Content.Raw}, []string{"Top", link("Start")})
	expect.Must(navigation.Update(ctx, created.ID, posts.Input{Title: new("Header")}))(t)
	found := expect.Must(navigation.List(ctx, posts.Query{Search: "Header"}))(t)
	expect.Equal(t, "search", editorPluck(found.Items, func(p posts.Post) int64 { return p.ID }), []int64{created.ID})

	if wp.AtLeast("6.3") {
		fallback := expect.Must(client.BlockEditor.NavigationFallback(ctx, rest.Embed()))(t)
		expect.Equal(t, "fallback", fallback.ID, created.ID)
		expect.Equal(t, "embedded", expect.Must(rest.Embedded[posts.Post](fallback.Embedded, "self"))(t)[0].Slug, "top")
	} else {
		editorFails(t, rest.ErrNoRoute)(client.BlockEditor.NavigationFallback(ctx))
	}

	revisions := navigation.Revisions(created.ID)
	history := expect.Must(revisions.List(ctx, posts.RevisionQuery{}))(t).Items
	expect.Equal(t, "revisions", editorPluck(history, func(r posts.Revision) string { return r.Title.Rendered }), []string{"Header", "Top"})
	expect.Equal(t, "revision", expect.Must(revisions.Get(ctx, history[1].ID, rest.Edit()))(t).Content.Raw, link("Start"))
	expect.NoError(t, revisions.Delete(ctx, history[1].ID))
	editorFails(t, rest.ErrNotFound)(revisions.Get(ctx, history[1].ID))

	autosaves := navigation.Autosaves(created.ID)
	saved := expect.Must(autosaves.Create(ctx, posts.Input{Content: new(link("Draft"))}))(t)
	expect.Equal(t, "autosave", expect.Must(autosaves.Get(ctx, saved.ID, rest.Edit()))(t).Content.Raw, link("Draft"))
	expect.Equal(t, "autosaves", len(expect.Must(autosaves.List(ctx))(t)), 1)

	expect.Equal(t, "trashed", expect.Must(navigation.Trash(ctx, created.ID))(t).Status, rest.StatusTrash)
	expect.NoError(t, navigation.Delete(ctx, created.ID))
	editorFails(t, rest.ErrNotFound)(navigation.Get(ctx, created.ID))
}

package editor_test

import (
	"testing"

	"github.com/wordpress/wordpress/editor"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/rest"
)

func TestLiveMenuTree(t *testing.T) {
	site := livewp.Main(t)
	site.Plugin(t, `
		add_action('after_setup_theme', fn() => register_nav_menu('tree-top', 'Top'));
		add_filter('theme_mod_nav_menu_locations', fn() => ['tree-top' => (int) get_option('tree_menu')]);
		add_filter('get_pages', fn($pages) => array_filter($pages, fn($page) => str_starts_with($page->post_name, 'tree-')));`)
	site.PHP(t, `
		$page = fn(string $slug, array $more = []) => wp_insert_post($more + ['post_type' => 'page', 'post_title' => ucfirst($slug), 'post_name' => "tree-$slug", 'post_status' => 'publish']);
		$about = $page('about');
		$posts = [$about, $page('team', ['post_parent' => $about]), $gone = $page('gone'), $draft = $page('draft', ['post_status' => 'draft'])];
		update_option('tree_menu', $menu = wp_create_nav_menu('Tree Classic'));
		$add = fn(array $item) => wp_update_nav_menu_item($menu, 0, $item + ['menu-item-status' => 'publish']);
		$link = fn(int $id) => ['menu-item-type' => 'post_type', 'menu-item-object' => 'page', 'menu-item-object-id' => $id];
		$top = $add(['menu-item-title' => 'Salt & pepper', 'menu-item-url' => 'https://shop.example/?a=1&b=2', 'menu-item-target' => '_blank', 'menu-item-position' => 1]);
		$add($link($about) + ['menu-item-parent-id' => $top, 'menu-item-description' => 'Who we are', 'menu-item-position' => 2]);
		$add(['menu-item-title' => 'Orphan', 'menu-item-url' => '/orphan', 'menu-item-parent-id' => $add($link($gone) + ['menu-item-position' => 3]), 'menu-item-position' => 4]);
		$add(['menu-item-title' => 'Last', 'menu-item-url' => '/last', 'menu-item-position' => 5]);
		wp_trash_post($gone);
		$posts[] = wp_insert_post(wp_slash(['post_type' => 'wp_navigation', 'post_title' => 'Tree Block', 'post_status' => 'publish', 'post_content' =>
			'<!-- wp:navigation-submenu {"label":"Salt \u0026amp; \u003cem\u003epepper\u003c/em\u003e","url":"https://shop.example/?a=1\u0026b=2","opensInNewTab":true} -->' .
			'<!-- wp:navigation-link {"label":"Deep","url":"/deep","description":"Far down"} /--><!-- /wp:navigation-submenu -->' .
			'<!-- wp:navigation-link {"label":"Draft","url":"/draft","kind":"post-type","type":"page","id":' . $draft . '} /--><!-- wp:page-list /--><!-- wp:search /-->']));
		update_option('tree_posts', $posts);`)
	t.Cleanup(func() {
		site.PHP(t, `wp_delete_nav_menu((int) get_option('tree_menu')); foreach (get_option('tree_posts') as $id) wp_delete_post($id, true);
			delete_option('tree_menu'); delete_option('tree_posts');`)
	})
	menus := liveclient.Admin(t, site).Menus
	shop := func(child editor.MenuNode) editor.MenuNode {
		return editor.MenuNode{Label: "Salt & pepper", URL: "https://shop.example/?a=1&b=2", NewTab: true, Children: []editor.MenuNode{child}}
	}

	for _, name := range []string{"tree-top", "tree-classic", " Tree Classic"} {
		expect.Equal(t, name, expect.Must(menus.Tree(t.Context(), name))(t), []editor.MenuNode{
			shop(editor.MenuNode{Label: "About", Description: "Who we are", URL: site.URL + "/tree-about/"}),
			{Label: "Last", URL: "/last"}, {Label: "Orphan", URL: "/orphan"},
		})
	}
	for _, as := range []rest.Option{{}, rest.Anonymous()} {
		expect.Equal(t, "block menu", expect.Must(menus.Tree(t.Context(), "tree-block", as))(t), []editor.MenuNode{
			shop(editor.MenuNode{Label: "Deep", Description: "Far down", URL: "/deep"}),
			{Label: "About", URL: site.URL + "/tree-about/", Children: []editor.MenuNode{{Label: "Team", URL: site.URL + "/tree-about/tree-team/"}}},
		})
	}
	_, err := menus.Tree(t.Context(), "tree-none")
	fakesite.WantError(t, err, rest.ErrNotFound)
	_, err = menus.Tree(t.Context(), "tree-classic", rest.Anonymous())
	fakesite.WantError(t, err, rest.ErrUnauthorized)
}

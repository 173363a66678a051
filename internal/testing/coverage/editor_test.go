package coverage_test

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wordpress/wordpress/editor"
	"github.com/wordpress/wordpress/internal/testing/coverage"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

func init() {
	const v2 = "/wp/v2/"
	routes := func(base string, below ...string) (all []string) {
		for _, path := range below {
			all = append(all, v2+base+path)
		}
		return all
	}
	for _, base := range []string{"templates", "template-parts"} {
		bind("editor",
			coverage.Binding{Routes: routes(base, "", "/{id}"), Model: editor.Template{}, Query: editor.TemplateQuery{}, Input: editor.TemplateInput{}},
			coverage.Binding{Routes: routes(base, "/lookup"), Model: editor.Template{}, Query: editor.TemplateLookupQuery{}},
			coverage.Binding{
				Routes: routes(base, "/{parent}/revisions", "/{parent}/revisions/{id}", "/{id}/autosaves", "/{parent}/autosaves/{id}"),
				Model:  editor.TemplateRevision{}, Query: posts.RevisionQuery{}, Input: editor.TemplateInput{}, Since: "6.4",
			},
		)
	}
	parentInPath := map[string]string{"parent": "the path gives it, under the name id"}
	bind("editor",
		coverage.Binding{Routes: routes("themes", "", "/{stylesheet}"), Model: editor.Theme{}, Query: editor.ThemeQuery{}},
		coverage.Binding{Routes: routes("global-styles", "/{id}"), Model: editor.GlobalStyles{}, Input: editor.GlobalStylesInput{}},
		coverage.Binding{Routes: routes("global-styles", "/themes/{stylesheet}"), Model: editor.ThemeStyles{}},
		coverage.Binding{Routes: routes("global-styles", "/themes/{stylesheet}/variations"), Model: editor.StyleVariation{}},
		coverage.Binding{
			Routes: routes("global-styles", "/{parent}/revisions", "/{parent}/revisions/{id}"),
			Model:  editor.GlobalStylesRevision{}, Query: editor.GlobalStylesRevisionQuery{},
		},

		coverage.Binding{Routes: routes("font-families", "", "/{id}"), Model: editor.FontFamily{}, Query: editor.FontFamilyQuery{}, Input: editor.FontFamilyInput{}},
		coverage.Binding{
			Routes: routes("font-families/{font_family_id}/font-faces", "", "/{id}"),
			Model:  editor.FontFace{}, Query: editor.FontFaceQuery{}, Input: editor.FontFaceInput{},
		},
		coverage.Binding{Routes: routes("font-collections", "", "/{slug}"), Model: editor.FontCollection{}, Query: editor.FontCollectionQuery{}},

		coverage.Binding{Routes: routes("menus", "", "/{id}"), Model: editor.Menu{}, Query: editor.MenuQuery{}, Input: editor.MenuInput{}},
		coverage.Binding{Routes: routes("menu-items", "", "/{id}"), Model: editor.MenuItem{}, Query: editor.MenuItemQuery{}, Input: editor.MenuItemInput{},
			Params: []string{"menus", "menus_exclude"}}, // their long forms come from Terms
		coverage.Binding{
			Routes: routes("menu-items", "/{id}/autosaves", "/{parent}/autosaves/{id}"),
			Model:  posts.Revision{}, Input: editor.MenuItemInput{}, Except: parentInPath,
		},
		coverage.Binding{Routes: routes("menu-locations", ""), Model: map[string]editor.MenuLocation{}},
		coverage.Binding{Routes: routes("menu-locations", "/{location}"), Model: editor.MenuLocation{}},
		coverage.Binding{Routes: routes("navigation", "", "/{id}"), Model: posts.Post{}, Query: posts.Query{}, Input: posts.Input{}, Params: []string{"password"}},
		coverage.Binding{
			Routes: routes("navigation", "/{parent}/revisions", "/{parent}/revisions/{id}", "/{id}/autosaves", "/{parent}/autosaves/{id}"),
			Model:  posts.Revision{}, Query: posts.RevisionQuery{}, Input: posts.Input{}, Except: parentInPath,
		},

		coverage.Binding{Routes: routes("sidebars", "", "/{id}"), Model: editor.Sidebar{}, Input: editor.SidebarInput{}},
		coverage.Binding{
			Routes: routes("widgets", "", "/{id}"), Model: editor.Widget{}, Query: editor.WidgetQuery{}, Input: editor.WidgetInput{},
			Except: map[string]string{"id": "it turns a create into an edit of that widget, which is what Update does"},
		},
		coverage.Binding{Routes: routes("widget-types", "", "/{id}"), Model: editor.WidgetType{}},
		coverage.Binding{Routes: routes("widget-types", "/{id}/encode"), Model: editor.EncodedWidget{}, Input: editor.WidgetFormInput{}},
		coverage.Binding{Routes: routes("widget-types", "/{id}/render"), Model: editor.WidgetPreview{}, Params: []string{"instance"}},

		coverage.Binding{Routes: routes("block-types", "", "/{namespace}", "/{namespace}/{name}"), Model: editor.BlockType{}, Query: editor.BlockTypeQuery{}},
		coverage.Binding{Routes: routes("block-renderer", "/{name}"), Model: editor.RenderedBlock{}, Input: editor.BlockRenderInput{}, Params: []string{"post_id"},
			Except: map[string]string{"attributes": "a call that has attributes is sent as a POST"}},
		coverage.Binding{Routes: routes("block-patterns", "/patterns"), Model: editor.BlockPattern{}},
		coverage.Binding{Routes: routes("block-patterns", "/categories"), Model: editor.BlockPatternCategory{}},
		coverage.Binding{Routes: routes("block-directory", "/search"), Model: editor.DirectoryBlock{}, Query: editor.BlockDirectoryQuery{}},
		coverage.Binding{Routes: routes("pattern-directory", "/patterns"), Model: editor.DirectoryPattern{}, Query: editor.PatternDirectoryQuery{}},

		coverage.Binding{Routes: routes("icons", "", "/{collection}", "/{name}"), Model: editor.Icon{}, Query: editor.IconQuery{}},
		coverage.Binding{Routes: routes("icon-collections", "", "/{slug}"), Model: editor.IconCollection{}, Query: editor.IconCollectionQuery{}},
		coverage.Binding{Routes: routes("view-config", ""), Model: editor.ViewConfig{}, Params: []string{"kind", "name"}},

		coverage.Binding{Routes: []string{"/wp-block-editor/v1/url-details"}, Model: editor.URLDetails{}, Params: []string{"url"}},
		coverage.Binding{Routes: []string{"/wp-block-editor/v1/navigation-fallback"}, Model: editor.NavigationFallback{}},
		coverage.Binding{Routes: []string{"/wp-block-editor/v1/export"}},
	)
}

// editorTheme is the block theme of the live sites.
const editorTheme = "twentytwentythree"

// editorMayDeleteRevisions grants what core denies to everyone.
const editorMayDeleteRevisions = `add_filter('map_meta_cap', fn($caps, $cap, $user, $args) =>
	$cap === 'delete_post' && get_post_type($args[0]) === 'revision' ? ['manage_options'] : $caps, 10, 4);`

// editorPurge removes, when the test ends, the posts of the given types that it created.
func editorPurge(t *testing.T, wp *livewp.Site, postTypes ...string) {
	t.Helper()
	last := wp.PHP(t, `global $wpdb; echo $wpdb->get_var("SELECT MAX(ID) FROM $wpdb->posts");`)
	t.Cleanup(func() {
		wp.PHP(t, fmt.Sprintf(`global $wpdb;
			foreach ($wpdb->get_col("SELECT ID FROM $wpdb->posts WHERE ID > %s AND post_type IN ('%s')") as $id) wp_delete_post($id, true);`,
			last, strings.Join(postTypes, "','")))
	})
}

// editorFails returns a check that a call's error matches target: editorFails(t, rest.ErrNoRoute)(client.Icons.Get(ctx, "plus")).
func editorFails(t *testing.T, target error) func(any, error) {
	return func(_ any, err error) {
		t.Helper()
		if !errors.Is(err, target) {
			t.Errorf("got error %v, want %v", err, target)
		}
	}
}

func editorCode(err error) string {
	if refusal, refused := errors.AsType[*rest.Error](err); refused {
		return refusal.Code
	}
	return fmt.Sprint("not a refusal: ", err)
}

func editorContains(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%s lacks %q: %.300q", what, want, got)
	}
}

func editorCollect[T any](items iter.Seq2[*T, error]) (all []T, _ error) {
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		all = append(all, *item)
	}
	return all, nil
}

func editorPluck[T, V any](items []T, field func(T) V) []V {
	values := []V{}
	for _, item := range items {
		values = append(values, field(item))
	}
	return values
}

// editorFind stops the test unless an item has the given key.
func editorFind[T any](t *testing.T, items []T, key func(T) string, want string) T {
	t.Helper()
	i := slices.Index(editorPluck(items, key), want)
	if i < 0 {
		t.Fatalf("%q is not among %q", want, editorPluck(items, key))
	}
	return items[i]
}

// editorIgnoreLinks leaves the raw _links member out of a comparison.
var editorIgnoreLinks = cmp.FilterPath(func(path cmp.Path) bool { return path.Last().String() == ".Links" }, cmp.Ignore())

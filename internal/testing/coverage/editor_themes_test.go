package coverage_test

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/editor"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/rest"
)

func init() {
	exercise("editor", "themes", editorThemes)
	exercise("editor", "theme-supports", editorThemeSupports)
	exercise("editor", "global-styles", editorGlobalStyles)
	exercise("editor", "export", editorExport)
}

func editorThemes(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx := t.Context()
	wp.PHP(t, `$dir = get_theme_root() . '/vendor/my théme'; mkdir($dir, 0777, true); touch("$dir/index.php");
		file_put_contents("$dir/style.css", "/*\nTheme Name: Salt & Pepper\nVersion: 2.0\nTags: blog, news\n*/"); wp_clean_themes_cache();`)
	t.Cleanup(func() {
		wp.PHP(t, `$dir = get_theme_root() . '/vendor/my théme'; array_map('unlink', glob("$dir/*")); rmdir($dir); rmdir(dirname($dir)); wp_clean_themes_cache();`)
	})

	active := expect.Must(client.Themes.Active(ctx, rest.As(auth.AppPassword(wp.Editor.Login, wp.Editor.AppPassword))))(t)
	expect.Equal(t, "active", []string{active.Stylesheet, active.Name.Raw, active.RequiresWP}, []string{editorTheme, "Twenty Twenty-Three", "6.1"})
	expect.Equal(t, "thumbnails", active.Supports.PostThumbnails, editor.Feature[[]string]{Enabled: true})
	expect.Equal(t, "logo", active.Supports.CustomLogo.Enabled, false)
	if wp.AtLeast("6.8") {
		expect.Equal(t, "block theme", active.IsBlockTheme, true)
		expect.Equal(t, "first kind", active.DefaultTemplateTypes[0].Slug, "index")
		header := editorFind(t, active.DefaultTemplatePartAreas, func(a editor.TemplatePartArea) string { return string(a.Area) }, "header")
		expect.Equal(t, "header tag", header.AreaTag, "header")
	}

	inactive := expect.Must(client.Themes.List(ctx, editor.ThemeQuery{Status: []editor.Status{editor.StatusInactive}}))(t)
	expect.Equal(t, "inactive", editorPluck(inactive, func(th editor.Theme) string { return th.Stylesheet }), []string{"vendor/my théme"})
	nested := expect.Must(client.Themes.Get(ctx, "vendor/my théme"))(t)
	expect.Equal(t, "nested", []string{nested.Name.Text(), nested.Version, nested.Tags.Rendered}, []string{"Salt & Pepper", "2.0", "blog, news"})
	expect.Equal(t, "nested supports", nested.Supports, nil)
	expect.Equal(t, "nested styles", nested.GlobalStylesID(), 0)
	editorFails(t, rest.ErrNotFound)(client.Themes.Get(ctx, "missing"))
}

func editorThemeSupports(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	wp.Plugin(t, `add_action('after_setup_theme', function () {
		add_theme_support('custom-logo', ['width' => 120, 'header-text' => ['site-title']]);
		add_theme_support('custom-header', ['height' => 80, 'video' => true]);
		add_theme_support('custom-background', ['default-color' => 'ffeedd']);
		add_theme_support('editor-color-palette', [['name' => 'Ink', 'slug' => 'ink', 'color' => '#111']]);
		add_theme_support('editor-font-sizes', [['name' => 'Big', 'slug' => 'big', 'size' => 22.5]]);
		add_theme_support('editor-gradient-presets', []);
		add_theme_support('post-formats', ['aside']);
		register_theme_feature('dark-mode', ['show_in_rest' => true]);
		add_theme_support('dark-mode');
	}, 99);`)
	supports := expect.Must(client.Themes.Active(t.Context()))(t).Supports
	expect.Equal(t, "logo", supports.CustomLogo, editor.Feature[editor.CustomLogo]{
		Enabled: true, Options: editor.CustomLogo{Width: 120, HeaderText: editor.Strings{"site-title"}},
	})
	expect.Equal(t, "header", []any{supports.CustomHeader.Options.Height, supports.CustomHeader.Options.Video}, []any{80, true})
	expect.Equal(t, "background", supports.CustomBackground.Options.DefaultColor, "ffeedd")
	expect.Equal(t, "palette", supports.EditorColorPalette.Options, []editor.ColorPreset{{Name: "Ink", Slug: "ink", Color: "#111"}})
	expect.Equal(t, "sizes", supports.EditorFontSizes.Options, []editor.FontSizePreset{{Name: "Big", Slug: "big", Size: 22.5}})
	expect.Equal(t, "gradients", supports.EditorGradientPresets, editor.Feature[[]editor.GradientPreset]{Enabled: true, Options: []editor.GradientPreset{}})
	expect.Equal(t, "formats", supports.Formats, []string{"standard", "aside"})
	expect.Equal(t, "a plugin's feature", string(supports.Extra["dark-mode"]), "true")
}

func editorGlobalStyles(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx, styles := t.Context(), client.GlobalStyles
	t.Cleanup(func() { // WordPress makes a blank one when it is next asked for
		wp.PHP(t, `foreach (get_posts(['post_type' => 'wp_global_styles', 'numberposts' => -1]) as $post) wp_delete_post($post->ID, true);`)
	})

	theme := expect.Must(styles.Theme(ctx, editorTheme))(t)
	layout, _ := theme.Settings["layout"].(map[string]any)
	expect.Equal(t, "the theme's layout", []any{layout["contentSize"], layout["wideSize"]}, []any{"650px", "1200px"})
	editorFails(t, rest.ErrNotFound)(styles.Theme(ctx, "missing"))
	variations := expect.Must(styles.Variations(ctx, editorTheme))(t)
	aubergine := editorFind(t, variations, func(v editor.StyleVariation) string { return v.Title }, "Aubergine")

	id := expect.Must(styles.Active(ctx))(t).ID
	expect.Equal(t, "id", expect.Must(client.Themes.Active(ctx))(t).GlobalStylesID(), id)
	applied := expect.Must(styles.Update(ctx, id, editor.GlobalStylesInput{Title: new("Mine"), Settings: aubergine.Settings, Styles: aubergine.Styles}))(t)
	expect.Equal(t, "the variation's colours", applied.Settings["color"], aubergine.Settings["color"])

	red := map[string]any{"color": map[string]any{"text": "#ff0000"}}
	expect.Must(styles.Update(ctx, id, editor.GlobalStylesInput{Styles: red}))(t)
	read := expect.Must(styles.Get(ctx, id))(t)
	expect.Equal(t, "styles", read.Styles, red)
	expect.Equal(t, "untouched", []any{read.Title.Raw, read.Settings}, []any{"Mine", applied.Settings})
	reset := expect.Must(styles.Update(ctx, id, editor.GlobalStylesInput{Styles: map[string]any{}}))(t)
	expect.Equal(t, "styles after a reset", len(reset.Styles), 0)

	revisions := styles.Revisions(id)
	if !wp.AtLeast("6.3") {
		editorFails(t, rest.ErrNoRoute)(revisions.List(ctx, editor.GlobalStylesRevisionQuery{}))
		editorFails(t, rest.ErrNoRoute)(revisions.Get(ctx, id+1, rest.Fields("styles")))
		return
	}
	all := expect.Must(editorCollect(revisions.All(ctx, editor.GlobalStylesRevisionQuery{PerPage: 2})))(t)
	page := expect.Must(revisions.List(ctx, editor.GlobalStylesRevisionQuery{PerPage: 1, Offset: 1}))(t)
	expect.Equal(t, "counts", []int{len(all), page.Total}, []int{3, 3})
	second := expect.Must(revisions.Get(ctx, page.Items[0].ID))(t)
	expect.Equal(t, "revision", []any{second.Parent, second.Author, second.Styles}, []any{id, wp.Admin.ID, red})
	expect.Equal(t, "a recent date", time.Since(second.DateGMT.Time).Abs() < time.Hour, true)
}

func editorExport(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	editorPurge(t, wp, "wp_template")
	expect.Must(client.Templates.Update(t.Context(), editorTheme+"//404", editor.TemplateInput{Content: new(editorParagraph("Lost"))}))(t)
	var file bytes.Buffer
	n := expect.Must(client.BlockEditor.ExportTheme(t.Context(), &file))(t)
	expect.Equal(t, "bytes written", n, int64(file.Len()))
	archive := expect.Must(zip.NewReader(bytes.NewReader(file.Bytes()), n))(t)
	expect.Equal(t, "the edited template", string(expect.Must(fs.ReadFile(archive, "templates/404.html"))(t)), editorParagraph("Lost"))

	file.Reset()
	editorFails(t, rest.ErrUnauthorized)(client.BlockEditor.ExportTheme(t.Context(), &file, rest.Anonymous()))
	expect.Equal(t, "bytes after a refusal", file.Len(), 0)

	// The stated length leaves out the warning, so the reply ends that much too soon.
	noisy := liveclient.Admin(t, livewp.Variant(t, livewp.Warnings))
	editorFails(t, io.ErrUnexpectedEOF)(noisy.BlockEditor.ExportTheme(t.Context(), io.Discard))
}

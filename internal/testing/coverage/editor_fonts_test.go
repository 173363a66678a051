package coverage_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/editor"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/rest"
)

func init() {
	exercise("editor", "font-families", editorFontFamilies)
	exercise("editor", "font-faces", editorFontFaces)
	exercise("editor", "font-collections", editorFontCollections)
}

func editorFamily(name string) editor.FontFamilyInput {
	return editor.FontFamilyInput{Settings: editor.FontFamilySettingsInput{Name: &name, Slug: new(strings.ToLower(name)), FontFamily: new(name + ", serif")}}
}

// editorFont is enough of a font for WordPress to recognise its type.
func editorFont(signature string) string {
	return signature + "\x00\x01\x00\x00" + strings.Repeat("\x00", 64)
}

func editorFontFamilies(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx, families := t.Context(), client.FontFamilies
	if !wp.AtLeast("6.5") {
		editorFails(t, rest.ErrNoRoute)(families.Create(ctx, editorFamily("Alpha")))
		return
	}
	editorPurge(t, wp, "wp_font_family")
	in := editorFamily("Alpha")
	in.Settings.Preview = new(wp.URL + "/alpha.svg")
	alpha := expect.Must(families.Create(ctx, in))(t)
	expect.Equal(t, "created", alpha.Settings, editor.FontFamilySettings{Name: "Alpha", Slug: "alpha", FontFamily: "Alpha, serif", Preview: wp.URL + "/alpha.svg"})
	expect.Equal(t, "version", alpha.ThemeJSONVersion, 3)
	_, err := families.Create(ctx, in)
	expect.Equal(t, "a duplicate", editorCode(err), "rest_duplicate_font_family")
	beta := expect.Must(families.Create(ctx, editorFamily("Beta")))(t)

	expect.Must(families.Update(ctx, alpha.ID, editor.FontFamilyInput{Settings: editor.FontFamilySettingsInput{Name: new("Älpha"), Preview: new("")}}))(t)
	expect.Equal(t, "updated", expect.Must(families.Get(ctx, alpha.ID))(t).Settings, editor.FontFamilySettings{Name: "Älpha", Slug: "alpha", FontFamily: "Alpha, serif"})

	id := func(f editor.FontFamily) int64 { return f.ID }
	both := []int64{alpha.ID, beta.ID}
	expect.Equal(t, "list", editorPluck(expect.Must(families.List(ctx, editor.FontFamilyQuery{Slug: []string{"beta"}}))(t).Items, id), both[1:])
	expect.Equal(t, "all", editorPluck(expect.Must(editorCollect(families.All(ctx, editor.FontFamilyQuery{PerPage: 1})))(t), id), both)
	expect.Equal(t, "scan", editorPluck(expect.Must(editorCollect(families.Scan(ctx, editor.FontFamilyQuery{})))(t), id), both)
	expect.Equal(t, "many", editorPluck(expect.Must(families.GetMany(ctx, both))(t), id), both)
	expect.Equal(t, "by slug", expect.Must(families.BySlug(ctx, "beta"))(t).ID, beta.ID)

	expect.NoError(t, families.Delete(ctx, alpha.ID))
	editorFails(t, rest.ErrNotFound)(families.Get(ctx, alpha.ID))
}

func editorFontFaces(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx := t.Context()
	if !wp.AtLeast("6.5") {
		editorFails(t, rest.ErrNoRoute)(client.FontFamilies.Faces(1).List(ctx, editor.FontFaceQuery{}))
		return
	}
	editorPurge(t, wp, "wp_font_family")
	family := expect.Must(client.FontFamilies.Create(ctx, editorFamily("Gamma")))(t)
	faces := client.FontFamilies.Faces(family.ID)

	settings := editor.FontFaceSettings{
		FontFamily: "Gamma", Src: editor.Strings{wp.URL + "/gamma.woff2"}, FontStyle: "italic", FontWeight: "100 900",
		FontDisplay: editor.FontDisplaySwap, FontStretch: "condensed", FontVariant: "small-caps", FontFeatureSettings: `"liga" 0`,
		FontVariationSettings: `"wght" 400`, AscentOverride: "90%", DescentOverride: "20%", LineGapOverride: "10%",
		SizeAdjust: "110%", UnicodeRange: "U+0025-00FF", Preview: wp.URL + "/gamma.svg",
	}
	linked := expect.Must(faces.Create(ctx, editor.FontFaceInput{Settings: settings}))(t)
	read := expect.Must(faces.Get(ctx, linked.ID))(t)
	expect.Equal(t, "settings", read.Settings, settings)
	expect.Equal(t, "parent", read.Parent, family.ID)

	weight := func(weight string) editor.FontFaceInput {
		return editor.FontFaceInput{ThemeJSONVersion: 3, Settings: editor.FontFaceSettings{FontFamily: "Gamma", FontWeight: weight}}
	}
	stored := func(address string) string {
		return wp.PHP(t, fmt.Sprintf(`echo @file_get_contents(wp_get_font_dir()['path'] . '/' . base64_decode('%s'));`,
			base64.StdEncoding.EncodeToString([]byte(path.Base(address)))))
	}
	uploaded := expect.Must(faces.Upload(ctx, []media.File{
		{Name: "gamma; 抹茶.woff2", Reader: strings.NewReader(editorFont("wOF2"))},
		{Name: "gamma.woff", Reader: strings.NewReader(editorFont("wOFF"))},
	}, weight("400")))(t)
	expect.Equal(t, "files", editorPluck(uploaded.Settings.Src, stored), []string{editorFont("wOF2"), editorFont("wOFF")})
	onDisk := filepath.Join(t.TempDir(), "gamma-bold.woff2")
	expect.NoError(t, os.WriteFile(onDisk, []byte(editorFont("wOF2")), 0o600))
	bold := expect.Must(faces.UploadFile(ctx, onDisk, weight("700")))(t)
	expect.Equal(t, "name", editorPluck(bold.Settings.Src, path.Base), []string{"gamma-bold.woff2"})
	_, err := faces.Upload(ctx, []media.File{{Name: "notes.txt", Reader: strings.NewReader("text")}}, weight("800"))
	expect.Equal(t, "not a font", editorCode(err), "rest_font_upload_invalid_file_type")

	id := func(f editor.FontFace) int64 { return f.ID }
	ids := []int64{linked.ID, uploaded.ID, bold.ID}
	expect.Equal(t, "the family's", slices.Sorted(slices.Values(expect.Must(client.FontFamilies.Get(ctx, family.ID))(t).FontFaces)), ids)
	expect.Equal(t, "list", editorPluck(expect.Must(faces.List(ctx, editor.FontFaceQuery{Exclude: ids[:1], Order: rest.OrderAsc}))(t).Items, id), ids[1:])
	expect.Equal(t, "all", editorPluck(expect.Must(editorCollect(faces.All(ctx, editor.FontFaceQuery{PerPage: 2})))(t), id), ids)
	expect.Equal(t, "scan", editorPluck(expect.Must(editorCollect(faces.Scan(ctx, editor.FontFaceQuery{})))(t), id), ids)
	expect.Equal(t, "many", editorPluck(expect.Must(faces.GetMany(ctx, ids[1:]))(t), id), ids[1:])

	expect.NoError(t, faces.Delete(ctx, bold.ID))
	editorFails(t, rest.ErrNotFound)(faces.Get(ctx, bold.ID))
	expect.Equal(t, "its file", stored(bold.Settings.Src[0]), "")
}

func editorFontCollections(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx, collections := t.Context(), client.FontCollections
	if !wp.AtLeast("6.5") {
		editorFails(t, rest.ErrNoRoute)(collections.Get(ctx, "google-fonts"))
		return
	}
	// WordPress resolves a collection's host before any filter runs, so these are on the site's own.
	wp.Plugin(t, `add_action('init', function () {
		wp_unregister_font_collection('google-fonts');
		wp_register_font_collection('broken', ['name' => 'Broken', 'font_families' => home_url('/broken.json')]);
		wp_register_font_collection('remote', ['name' => 'Remote', 'description' => 'From afar',
			'font_families' => home_url('/fonts.json'), 'categories' => [['name' => 'Serif', 'slug' => 'serif']]]);
	}, 99);
	add_filter('pre_http_request', fn($reply, $args, $url) => !str_ends_with($url, '/fonts.json') ? new WP_Error('offline') : [
		'response' => ['code' => 200], 'body' => json_encode(['font_families' => [['categories' => ['serif'], 'font_family_settings' => [
			'name' => 'Delta', 'slug' => 'delta', 'fontFamily' => 'Delta, serif',
			'fontFace' => [['fontFamily' => 'Delta', 'fontWeight' => 400, 'src' => 'https://fonts.example/delta.woff2']],
		]]]]),
	], 10, 3);`)
	want := editor.FontCollection{
		Slug: "remote", Name: "Remote", Description: "From afar", Categories: []editor.FontCategory{{Slug: "serif", Name: "Serif"}},
		FontFamilies: []editor.CollectionFamily{{Categories: []string{"serif"}, Settings: editor.CollectionFamilySettings{
			FontFamilySettings: editor.FontFamilySettings{Name: "Delta", Slug: "delta", FontFamily: "Delta, serif"},
			FontFace:           []editor.FontFaceSettings{{FontFamily: "Delta", FontWeight: "400", Src: editor.Strings{"https://fonts.example/delta.woff2"}}},
		}}},
	}
	expect.Equal(t, "collection", *expect.Must(collections.Get(ctx, "remote"))(t), want, editorIgnoreLinks)
	page := expect.Must(collections.List(ctx, editor.FontCollectionQuery{}))(t)
	expect.Equal(t, "list", page, &rest.Page[editor.FontCollection]{Items: []editor.FontCollection{want}, Total: 2, TotalPages: 1}, editorIgnoreLinks)
	expect.Equal(t, "all", expect.Must(editorCollect(collections.All(ctx, editor.FontCollectionQuery{PerPage: 1})))(t), page.Items)
	_, err := collections.Get(ctx, "broken")
	expect.Equal(t, "one that cannot be downloaded", editorCode(err), "font_collection_request_error")
}

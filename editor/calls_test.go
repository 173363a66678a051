package editor_test

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/editor"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

func TestTemplateIDsStayText(t *testing.T) {
	for id, want := range map[string]string{
		"theme//home":           "theme/home",
		"theme/home":            "theme/home",
		"vendor/my theme//home": "vendor/my%20theme/home",
		"theme//%e6%8a%b9":      "theme/%25e6%258a%25b9",
		"theme//a?force=1#b":    "theme/a%3Fforce%3D1%23b",
	} {
		site := script(answer(`{"id":"theme//home"}`))
		expect.NoError(t, failure(editor.NewTemplates(site).Get(t.Context(), id)))
		expect.Equal(t, id, site.sent(), []string{"GET /wp/v2/templates/" + want})
	}
}

func TestMalformedTemplateIDsAreRefusedBeforeTheNetwork(t *testing.T) {
	site := script()
	parts := editor.NewTemplateParts(site)
	for _, id := range []string{"", "home", "lookup", "theme//", "//home", "theme//..", "..//home", "a/b/c//home", "theme//home/revisions/7", "theme/home/autosaves"} {
		for _, err := range []error{parts.Delete(t.Context(), id), failure(parts.Revisions(id).List(t.Context(), posts.RevisionQuery{}))} {
			if err == nil || !strings.Contains(err.Error(), `"theme//slug"`) {
				t.Errorf("id %q: got error %v", id, err)
			}
		}
	}
	expect.Equal(t, "requests", site.sent(), nil)
}

func TestNamesCannotReachOtherRoutes(t *testing.T) {
	ctx, site := t.Context(), script()
	for _, name := range []string{"", "..", "../../users/1", "a/b/c", `a\b`} {
		for route, err := range map[string]error{
			"theme":      failure(editor.NewThemes(site).Get(ctx, name)),
			"variations": failure(editor.NewGlobalStyles(site).Variations(ctx, name)),
			"collection": failure(editor.NewFontCollections(site).Get(ctx, name)),
			"location":   failure(editor.NewMenuLocations(site).Get(ctx, name)),
			"sidebar":    failure(editor.NewSidebars(site).Update(ctx, name, editor.SidebarInput{})),
			"widget":     editor.NewWidgets(site).Delete(ctx, name),
			"encode":     failure(editor.NewWidgetTypes(site).Encode(ctx, name, editor.WidgetFormInput{})),
			"render":     failure(editor.NewBlockTypes(site).Render(ctx, name, editor.BlockRenderInput{})),
			"icon":       failure(editor.NewIcons(site).Get(ctx, name)),
		} {
			if err == nil {
				t.Errorf("%s %q was accepted", route, name)
			}
		}
	}
	expect.Equal(t, "requests", site.sent(), nil)
}

func TestAnIDInTheInputIsRefused(t *testing.T) {
	ctx, site, other := t.Context(), script(), map[string]any{"id": "other"}
	for name, err := range map[string]error{
		"template":     failure(editor.NewTemplates(site).Update(ctx, "a//b", editor.TemplateInput{Extra: other})),
		"new template": failure(editor.NewTemplates(site).Create(ctx, editor.TemplateInput{}, rest.Param("id", "a//b"))),
		"autosave":     failure(editor.NewTemplates(site).Autosaves("a//b").Create(ctx, editor.TemplateInput{Extra: other})),
		"new widget":   failure(editor.NewWidgets(site).Create(ctx, editor.WidgetInput{Extra: other})),
		"sidebar":      failure(editor.NewSidebars(site).Update(ctx, editor.InactiveWidgets, editor.SidebarInput{Extra: other})),
		"font family":  failure(editor.NewFontFamilies(site).Update(ctx, 1, editor.FontFamilyInput{Extra: other})),
	} {
		if err == nil || !strings.Contains(err.Error(), "leave the id out") {
			t.Errorf("%s: got error %v", name, err)
		}
	}
	expect.Equal(t, "requests", site.sent(), nil)
}

func TestLookupWithoutAFallbackIsNotFound(t *testing.T) {
	err := failure(editor.NewTemplates(script(answer(`{}`))).Lookup(t.Context(), editor.TemplateLookupQuery{Slug: "home"}))
	if !errors.Is(err, rest.ErrNotFound) {
		t.Errorf("got error %v", err)
	}
}

func TestTemplateRevisionWalk(t *testing.T) {
	page := func(ids ...int) *rest.Response {
		var items []string
		for _, id := range ids {
			items = append(items, fmt.Sprintf(`{"id":"a//b","wp_id":%d}`, id))
		}
		return answer("[" + strings.Join(items, ",") + "]")
	}
	for name, test := range map[string]struct {
		site  *exchange
		want  []int64
		fails bool
	}{
		"overlapping pages without totals": {script(page(1, 2), page(2, 3), refusal(400, "rest_revision_invalid_page_number")), []int64{1, 2, 3}, false},
		"an empty page without totals":     {script(page(1), page()), []int64{1}, false},
		"a cache that ignores the page":    {script(page(1, 2), page(1, 2)), []int64{1, 2}, true},
		"a failure on the way":             {script(page(1), refusal(500, "internal_server_error")), []int64{1}, true},
	} {
		var got []int64
		failed := false
		for revision, err := range editor.NewTemplates(test.site).Revisions("a//b").All(t.Context(), posts.RevisionQuery{}) {
			if failed = err != nil; !failed {
				got = append(got, revision.WPID)
			}
		}
		expect.Equal(t, name, []any{got, failed}, []any{test.want, test.fails})
	}
}

func TestAutosaveOfAnotherUserIsFoundByItsID(t *testing.T) {
	site := script(answer(`{"wp_id":9,"author":1}`), answer(`[{"wp_id":9,"author":1},{"wp_id":8,"author":2}]`))
	autosave, err := editor.NewTemplates(site).Autosaves("a//b").Get(t.Context(), 8)
	expect.NoError(t, err)
	expect.Equal(t, "author", autosave.Author, 2)
}

func TestMenuUpdateKeepsTheDescription(t *testing.T) {
	site := script(answer(`{"id":4,"description":"Kept"}`), answer(`{"id":4}`))
	expect.NoError(t, failure(editor.NewMenus(site).Update(t.Context(), 4, editor.MenuInput{AutoAdd: new(true)}, rest.Fields("name"), rest.Header("X-Tenant", "a"))))
	expect.Equal(t, "requests", site.sent(), []string{"GET /wp/v2/menus/4?_fields=id%2Cdescription&context=edit", "PUT /wp/v2/menus/4?_fields=name%2Cid%2Clink%2Cauto_add%2Cdescription"})
	expect.Equal(t, "the read", []any{site.requests[0].NoCache, site.requests[0].Header.Get("X-Tenant")}, []any{true, "a"})
	expect.Equal(t, "body", site.requests[1].Body, any(editor.MenuInput{AutoAdd: new(true), Description: new("Kept")}))
}

func TestFontUploadLeavesTheCallersInputAlone(t *testing.T) {
	site := script(answer(`{"id":2}`))
	sources := []string{"https://example.com/a.woff", "spare"}
	in := editor.FontFaceInput{Settings: editor.FontFaceSettings{Src: sources[:1]}, Extra: map[string]any{"licence": 7, "free": false}}
	files := []media.File{{Name: "a.woff2", Reader: strings.NewReader("font")}}
	expect.NoError(t, failure(editor.NewFontFamilies(site).Faces(1).Upload(t.Context(), files, in)))
	expect.Equal(t, "fields", site.requests[0].Body.(rest.Multipart).Fields, url.Values{
		"font_face_settings": {`{"src":["https://example.com/a.woff","file-0"]}`}, "licence": {"7"}, "free": {"0"},
	})
	expect.Equal(t, "the input", []any{sources[1], len(in.Extra)}, []any{"spare", 2})
}

func TestFontUploadRefusesBadInput(t *testing.T) {
	ctx, site := t.Context(), script()
	faces := editor.NewFontFamilies(site).Faces(1)
	file := []media.File{{Name: "a.woff2", Reader: strings.NewReader("font")}}
	for cause, err := range map[string]error{
		"at least one file": failure(faces.Upload(ctx, nil, editor.FontFaceInput{})),
		"a Reader":          failure(faces.Upload(ctx, []media.File{{Name: "a.woff2"}}, editor.FontFaceInput{})),
		`the key "a]"`:      failure(faces.Upload(ctx, file, editor.FontFaceInput{Extra: map[string]any{"list": map[string]int{"a]": 1}}})),
		"missing.woff2":     failure(faces.UploadFile(ctx, filepath.Join(t.TempDir(), "missing.woff2"), editor.FontFaceInput{})),
	} {
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got error %v, want one that names %s", err, cause)
		}
	}
	expect.Equal(t, "requests", site.sent(), nil)
}

func TestPreviewsAreReadsAndTheFallbackIsNeverCached(t *testing.T) {
	ctx, site := t.Context(), script(answer(`{}`), answer(`{}`), answer(`{}`), answer(`{"id":1}`))
	expect.NoError(t, failure(editor.NewBlockTypes(site).Render(ctx, "archives", editor.BlockRenderInput{Attributes: map[string]any{"type": "yearly"}})))
	expect.NoError(t, failure(editor.NewWidgetTypes(site).Encode(ctx, "text", editor.WidgetFormInput{})))
	expect.NoError(t, failure(editor.NewWidgetTypes(site).Render(ctx, "text", editor.WidgetInstance{})))
	expect.NoError(t, failure(editor.NewBlockEditor(site).NavigationFallback(ctx)))
	for _, req := range site.requests {
		expect.Equal(t, req.String()+" is a write", req.IsWrite(), false)
	}
	expect.Equal(t, "the fallback skips the cache", site.requests[3].NoCache, true)
}

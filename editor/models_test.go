package editor_test

import (
	"encoding/json"
	"testing"

	"github.com/wordpress/wordpress/editor"
	"github.com/wordpress/wordpress/internal/testing/expect"
)

// decode reads a reply as the client does, and checks that the result survives encoding/json.
func decode[T any](t *testing.T, body string) (model T) {
	t.Helper()
	resp := answer(body)
	expect.NoError(t, resp.Decode(&model))
	expect.Equal(t, "warnings", resp.Warnings, nil)
	stored, err := json.Marshal(model)
	expect.NoError(t, err)
	var restored T
	expect.NoError(t, json.Unmarshal(stored, &restored))
	expect.Equal(t, "after a round trip", restored, model)
	return model
}

func TestThemeFeaturesInEverySpelling(t *testing.T) {
	got := decode[editor.ThemeSupports](t, `{"custom-logo":{"width":"120","header-text":[]},"custom-header":false,"post-thumbnails":true,"html5":["gallery"]}`)
	expect.Equal(t, "supports", got, editor.ThemeSupports{
		CustomLogo:     editor.Feature[editor.CustomLogo]{Enabled: true, Options: editor.CustomLogo{Width: 120, HeaderText: editor.Strings{}}},
		PostThumbnails: editor.Feature[[]string]{Enabled: true},
		HTML5:          editor.Feature[[]string]{Enabled: true, Options: []string{"gallery"}},
	})
}

func TestAnUnreadableOptionCostsOnlyItself(t *testing.T) {
	var supports editor.ThemeSupports
	resp := answer(`{"custom-logo":{"width":"wide","height":40},"title-tag":true}`)
	expect.NoError(t, resp.Decode(&supports))
	expect.Equal(t, "the rest", []any{supports.CustomLogo.Options.Height, supports.TitleTag}, []any{40, true})
	if len(resp.Warnings) != 1 || resp.Warnings[0].Path != "custom-logo" {
		t.Errorf("got warnings %v", resp.Warnings)
	}
}

func TestStringsReadOneOrMany(t *testing.T) {
	for body, want := range map[string]editor.Strings{`"a"`: {"a"}, `["a","b"]`: {"a", "b"}, `[""]`: {}, `{"1":"a"}`: {"a"}, `null`: nil, `false`: nil} {
		expect.Equal(t, body, decode[editor.MenuItem](t, `{"classes":`+body+`}`).Classes, want)
	}
}

func TestInnerBlocksAsObjectsOrTemplates(t *testing.T) {
	got := decode[editor.BlockExample](t, `{"innerBlocks":[["a/b"],["c/d",{"n":1},[{"name":"e/f"}]]]}`)
	expect.Equal(t, "blocks", got.InnerBlocks, []editor.InnerBlock{
		{Name: "a/b"}, {Name: "c/d", Attributes: map[string]any{"n": 1.0}, InnerBlocks: []editor.InnerBlock{{Name: "e/f"}}},
	})
}

func TestFormShorthandsAreSpelledOut(t *testing.T) {
	got := decode[editor.Form](t, `{"layout":{"type":"panel","openAs":"modal","summary":"title"},"fields":["slug",
		{"id":"more","layout":{"type":"card","isOpened":false,"summary":["date",{"id":"author","visibility":"always"}]}},
		{"id":"row","layout":{"type":"row","styles":{"a":{"flex":2}},"openAs":{"type":"dropdown","applyLabel":"OK"}}}]}`)
	expect.Equal(t, "form", got, editor.Form{
		Layout: editor.FormLayout{Type: "panel", OpenAs: editor.PanelOpening{Type: "modal"}, Summary: editor.FormSummary{{ID: "title"}}},
		Fields: []editor.FormField{
			{ID: "slug"},
			{ID: "more", Layout: editor.FormLayout{Type: "card", IsOpened: new(false), Summary: editor.FormSummary{{ID: "date"}, {ID: "author", Visibility: "always"}}}},
			{ID: "row", Layout: editor.FormLayout{
				Type: "row", Styles: map[string]editor.RowStyle{"a": {Flex: "2"}}, OpenAs: editor.PanelOpening{Type: "dropdown", ApplyLabel: "OK"},
			}},
		},
	})
}

func TestGlobalStylesIDUnderAnyPermalinks(t *testing.T) {
	for links, want := range map[string]int64{
		`{"wp:user-global-styles":[{"href":"https://example.com/wp-json/wp/v2/global-styles/12"}]}`:                                12,
		`{"wp:user-global-styles":[{"href":"https://example.com/?rest_route=%2Fwp%2Fv2%2Fglobal-styles%2F12&lang=2"}]}`:            12,
		`{"https://api.w.org/user-global-styles":[{"href":"https://example.com/global-styles/3/wp-json/wp/v2/global-styles/12"}]}`: 12,
		`{"self":[{"href":"https://example.com/wp-json/wp/v2/themes/a"}]}`:                                                         0,
		``: 0,
	} {
		expect.Equal(t, links, editor.Theme{Links: json.RawMessage(links)}.GlobalStylesID(), want)
	}
}

package site_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/site"
)

// canned answers every call with one body, strictly, and keeps the requests.
type canned struct {
	body     string
	requests []*rest.Request
}

func (c *canned) Do(_ context.Context, req *rest.Request) (*rest.Response, error) {
	c.requests = append(c.requests, req)
	return expect.Strictly(&rest.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: []byte(c.body)}), nil
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	expect.Equal(t, "value", got, want)
}

// readsAs checks a reply's decoding, and that the result survives encoding/json.
func readsAs[T any](t *testing.T, body string, want T) {
	t.Helper()
	got, err := rest.Send[T](t.Context(), &canned{body: body}, rest.Request{})
	if err != nil {
		t.Fatalf("%s: %v", body, err)
	}
	equal(t, *got, want)
	saved, err := json.Marshal(got)
	if err != nil {
		t.Fatal(err)
	}
	var loaded T
	if err := json.Unmarshal(saved, &loaded); err != nil {
		t.Fatalf("%s: %v", saved, err)
	}
	equal(t, loaded, want)
}

func TestIndexReadsPHPSpellings(t *testing.T) {
	readsAs(t, `{"name":"Harbour Post","gmt_offset":"5.5","authentication":[],"site_icon_url":false,"site_logo":null}`,
		site.Index{Name: "Harbour Post", GMTOffset: 5.5})
}

func TestIndexKeepsPluginLoginSchemes(t *testing.T) {
	readsAs(t, `{"oauth1":{"version":"0.1"}}`, site.Authentication{Extra: map[string]json.RawMessage{"oauth1": []byte(`{"version":"0.1"}`)}})
}

func TestLocationFallsBackOnTheOffset(t *testing.T) {
	for hours, want := range map[float64]string{0: "12:00", 5.75: "17:45", -3.5: "08:30"} {
		zone, err := (&site.Index{GMTOffset: hours}).Location()
		if err != nil {
			t.Fatal(err)
		}
		equal(t, time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC).In(zone).Format("15:04"), want)
	}
	if _, err := (&site.Index{Timezone: "Mars/Olympus", GMTOffset: 1}).Location(); err == nil || !strings.Contains(err.Error(), "Mars/Olympus") {
		t.Errorf("error = %v, want one that names the zone", err)
	}
}

func TestSchemaReadsEachFormOfAKeyword(t *testing.T) {
	readsAs(t, `{"type":"string","required":true}`, site.Schema{Type: site.SchemaTypes{"string"}, Required: site.Requirement{Self: true}})
	readsAs(t, `{"type":["object","null"],"required":["a"]}`,
		site.Schema{Type: site.SchemaTypes{"object", "null"}, Required: site.Requirement{Properties: []string{"a"}}})
	readsAs(t, `{"type":{"0":"string","2":"null"},"required":"1"}`, site.Schema{Type: site.SchemaTypes{"string", "null"}, Required: site.Requirement{Self: true}})
	readsAs(t, `{"enum":{"post":"post","attachment":"attachment"}}`, site.Schema{Enum: site.Enum{"post", "attachment"}})
	readsAs(t, `{"type":null,"required":[],"default":false,"minimum":0}`, site.Schema{Default: false, Minimum: new(0.0)})
}

func TestAdditionalProperties(t *testing.T) {
	type result struct {
		Schema  *site.Schema
		Allowed bool
	}
	for stated, want := range map[string]result{
		``:                  {nil, true},
		`true`:              {nil, true},
		`[]`:                {nil, true},
		`false`:             {nil, false},
		`{"type":"string"}`: {&site.Schema{Type: site.SchemaTypes{"string"}}, true},
	} {
		schema, allowed := site.Schema{AdditionalProperties: []byte(stated)}.Additional()
		equal(t, result{schema, allowed}, want)
	}
}

func TestFieldsThatAreAFlagOrAValue(t *testing.T) {
	readsAs(t, `{"has_archive":false,"template_lock":false,"template":[]}`, site.PostType{})
	readsAs(t, `{"has_archive":true,"template_lock":true}`, site.PostType{HasArchive: site.Archive{Enabled: true}, TemplateLock: site.LockAll})
	readsAs(t, `{"has_archive":"shop","template_lock":"insert"}`,
		site.PostType{HasArchive: site.Archive{Enabled: true, Slug: "shop"}, TemplateLock: site.LockInsert})
	readsAs(t, `[{"crop":0},{"crop":1},{"crop":["left","top"]}]`,
		[]site.ImageSize{{}, {Crop: site.Crop{Enabled: true}}, {Crop: site.Crop{Enabled: true, Anchor: []string{"left", "top"}}}})
}

func TestBlockTemplate(t *testing.T) {
	readsAs(t, `[["core/group",[],[["core/heading",{"level":2}]]],["core/image"]]`, site.BlockTemplate{
		{Name: "core/group", InnerBlocks: site.BlockTemplate{{Name: "core/heading", Attributes: map[string]any{"level": 2.0}}}},
		{Name: "core/image"},
	})
	_, err := site.NewPostTypes(&canned{body: `{"template":[["core/group",[],[[]]]]}`}).Get(t.Context(), "gig")
	if err == nil || !strings.Contains(err.Error(), "template") {
		t.Errorf("error = %v, want one about the template", err)
	}
}

func TestSearchIDsAreNumbersOrText(t *testing.T) {
	readsAs(t, `[{"id":9007199254740993},{"id":"aside"}]`, []site.SearchResult{{ID: "9007199254740993"}, {ID: "aside"}})
	for id, want := range map[site.SearchID]int64{"9007199254740993": 9007199254740993, "aside": 0, "99999999999999999999": 0} {
		equal(t, id.Int64(), want)
	}
}

func TestLengthsAreNumbersOrText(t *testing.T) {
	readsAs(t, `{"width":"100%","height":400,"html":false}`, site.OEmbed{Width: "100%", Height: "400"})
	equal(t, []int{site.Length("100%").Pixels(), site.Length("400").Pixels()}, []int{0, 400})
}

func TestPluginIDsGoInThePathOrElseTheQuery(t *testing.T) {
	for id, want := range map[string]string{
		"akismet/akismet":        "/wp/v2/plugins/akismet/akismet",
		" akismet/akismet.php\n": "/wp/v2/plugins/akismet/akismet",
		"hello.php":              "/wp/v2/plugins/hello",
		"my plugin/a?b#c":        "/wp/v2/plugins/-my plugin/a?b#c",
	} {
		wp := &canned{body: `{"deleted":true}`}
		if err := site.NewPlugins(wp).Delete(t.Context(), id); err != nil {
			t.Fatal(err)
		}
		equal(t, wp.requests[0].Route+wp.requests[0].Query.Get("plugin"), want)
	}
}

func TestBadNamesAreRefusedBeforeTheNetwork(t *testing.T) {
	ctx, wp := t.Context(), &canned{body: `{}`}
	plugins := site.NewPlugins(wp)
	failure := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"no plugin":         plugins.Delete(ctx, ""),
		"a plugin's folder": plugins.Delete(ctx, "akismet/"),
		"a parent folder":   plugins.Delete(ctx, "../users"),
		"an escape":         plugins.Delete(ctx, "a%20b"),
		"a deep path":       failure(plugins.Get(ctx, "a/b/c")),
		"a second plugin":   failure(plugins.Update(ctx, "a/a", site.PluginInput{Extra: map[string]any{"plugin": "b/b"}})),
		"no type":           failure(site.NewPostTypes(wp).Get(ctx, "")),
		"a taxonomy path":   failure(site.NewTaxonomies(wp).Get(ctx, "a/b")),
		"no status":         failure(site.NewStatuses(wp).Get(ctx, "")),
		"no test":           failure(site.NewHealth(wp).Run(ctx, "")),
		"no namespace":      failure(site.NewIndexes(wp).Namespace(ctx, "/")),
	} {
		if err == nil || !strings.HasPrefix(err.Error(), "wordpress: ") {
			t.Errorf("%s: error = %v", name, err)
		}
	}
	equal(t, len(wp.requests), 0)
}

func TestHealthChecksSkipTheCache(t *testing.T) {
	wp := &canned{body: `{}`}
	_, runErr := site.NewHealth(wp).Run(t.Context(), site.HealthLoopback)
	_, sizesErr := site.NewHealth(wp).DirectorySizes(t.Context())
	if err := errors.Join(runErr, sizesErr); err != nil {
		t.Fatal(err)
	}
	equal(t, []bool{wp.requests[0].NoCache, wp.requests[1].NoCache}, []bool{true, true})
}

func TestGetXMLRefusesOtherReplies(t *testing.T) {
	_, err := site.NewOEmbed(&canned{body: `<html><body>Welcome</body></html>`}).GetXML(t.Context(), site.OEmbedQuery{})
	if !errors.Is(err, rest.ErrNotWordPress) {
		t.Errorf("for a page, error = %v, want ErrNotWordPress", err)
	}
	_, err = site.NewOEmbed(&canned{body: `{"title":"JSON"}`}).GetXML(t.Context(), site.OEmbedQuery{})
	if err == nil || !strings.Contains(err.Error(), "XML") {
		t.Errorf("for JSON, error = %v, want one that mentions XML", err)
	}
}

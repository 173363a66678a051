package kept_test

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/kept"
	"github.com/wordpress/wordpress/internal/testing/expect"
)

func compare(route, sent, stored string) (lost string, held bool) {
	in, item := kept.InputOf([]byte(sent)), []byte(`{"id":7,"link":"x",`+stored[1:])
	return strings.Join(slices.Sorted(maps.Keys(in.Lost(route, item))), " "), in.IsHeld(route, item)
}

func TestMembers(t *testing.T) {
	for _, test := range []struct {
		sent, stored, lost string
		held               bool
	}{
		{`{"tags":[2,1,2]}`, `{"tags":[1,2]}`, "", true},
		{`{"tags":[1,99]}`, `{"tags":[1]}`, "tags", false},
		{`{"tags":[1]}`, `{"tags":{"3":1,"5":2}}`, "", false},
		{`{"categories":[]}`, `{"categories":[1]}`, "", false},
		{`{"genre":[4],"lang":"fr"}`, `{"genres":[]}`, "genre", false},
		{`{"featured_media":99,"sticky":true}`, `{"featured_media":0}`, "featured_media sticky", false},
		{`{"featured_media":0,"template":"default"}`, `{"featured_media":0,"template":""}`, "", true},
		{`{"meta":{"a":"5","b":1,"c":0.30000000000000004}}`, `{"meta":{"a":5,"b":true,"c":0.3,"d":1}}`, "", true},
		{`{"meta":{"a":1,"b":null}}`, `{"meta":[]}`, "meta.a", false},
		{`{"meta":{"a":null}}`, `{"meta":{"a":"default"}}`, "", false},
		{`{"meta":{"a":0}}`, `{"meta":{"a":""}}`, "", false},
		{`{"meta":{"a":9007199254740993}}`, `{"meta":{"a":9007199254740992}}`, "meta.a", false},
		{`{"meta":{"a":["y","x"]}}`, `{"meta":{"a":["x","y"]}}`, "", false},
		{`{"meta":{"a":{"b":1}}}`, `{"meta":{"a":{"b":1,"c":2}}}`, "", false},
		{`{"meta":{"a":"x & y"}}`, `{"meta":{"a":"x &amp; y"}}`, "", false},
		{`{"acf":{"price":12.5,"box":{"w":1,"typo":2}}}`, `{"acf":{"price":"12.5","box":{"w":1,"h":""}}}`, "acf.box.typo", false},
		{`{"acf":{"image":4,"rows":[{"a":1},{"a":2}]}}`, `{"acf":{"image":{"ID":4},"rows":[{"a":1}]}}`, "acf.rows", false},
		{`{"status":"publish"}`, `{"status":"future"}`, "", true},
		{`{"status":"publish"}`, `{"status":"future","date_gmt":"2999-01-01T00:00:00"}`, "", true},
		{`{"status":"publish"}`, `{"status":"future","date_gmt":"2001-01-01T00:00:00"}`, "", false},
		{`{"genre":[2,1]}`, `{"genre":[1,2],"_links":{"wp:action-assign-genre":[]}}`, "", true},
		{`{"gallery":[2,1]}`, `{"gallery":[1,2],"_links":{"wp:action-assign-genre":[]}}`, "", false},
		{`{"seo":{"a":1}}`, `{"seo":{"a":1,"b":2}}`, "", false},
		{`{"format":"standard","comment_status":"closed","ping_status":"open"}`, `{"slug":"a"}`, "ping_status", false},
		{`{"meta":{"a":"[{\"b\":\"é\",\"c\":\"<i>\"}]"}}`, `{"meta":{"a":"[{\"b\":\"\\u00e9\",\"c\":\"\"}]"}}`, "meta.a.0.c", false},
		{`{"status":"publish"}`, `{"status":"pending"}`, "status", false},
		{`{"slug":"Café Menu"}`, `{"slug":"cafe-menu"}`, "", false},
		{`{"slug":"mine"}`, `{"slug":""}`, "slug", false},
		{`{"date":"2030-01-01T12:00:00.5+02:00"}`, `{"date":"2030-01-01T15:30:00","date_gmt":"2030-01-01T10:00:00"}`, "", true},
		{`{"date":"2030-01-01T12:00:00Z"}`, `{"date":"2026-01-01T00:00:00","date_gmt":"2026-01-01T00:00:00"}`, "date", false},
		{`{"password":"hunter2"}`, `{"slug":"a user"}`, "", false},
		{`{"title":""}`, `{"title":{"raw":"Old"}}`, "", false},
		{`{"title":"It's 2x4 :D"}`, `{"title":{"rendered":"It&#8217;s 2&#215;4 😀"}}`, "", false},
		{`{"title":"New hours"}`, `{"title":{"rendered":"Old hours"}}`, "title", false},
		{`{"title":"R&D"}`, `{"title":{"raw":"R&amp;D"}}`, "", true},
		{`{"title":"R&D"}`, `{"title":{"raw":"R&amp;D"},"_links":{"wp:action-unfiltered-html":[]}}`, "", false},
	} {
		lost, held := compare("/wp/v2/posts/7", test.sent, test.stored)
		expect.Equal(t, test.sent+" as "+test.stored, []any{lost, held}, []any{test.lost, test.held})
	}
}

func TestOnlyItemsOfKnownWaysAreJudged(t *testing.T) {
	for route, test := range map[string]struct{ stored, lost string }{
		"/shop/v1/products/7":      {`{"tags":[]}`, ""},
		"/acme/v1/events/7":        {`{"type":"event","tags":[]}`, "tags"},
		"/wp/v2/widgets/7":         {`{"tags":[]}`, ""},
		"/wp/v2/posts/7/autosaves": {`{"tags":[]}`, ""},
	} {
		lost, held := compare(route, `{"tags":[1]}`, test.stored)
		expect.Equal(t, route, []any{lost, held}, []any{test.lost, false})
	}
}

func TestMarkup(t *testing.T) {
	for _, test := range []struct {
		sent, stored, problem string
		held                  bool
	}{
		{`<p style="color: red; margin:0;" class='a  b'>A<br/>B</p>`, `<p style="color: red;margin:0" class="a  b">A<br />B</p>`, "", true},
		{`<!-- wp:core/x {"b":"<i>&","a":1.0} --><!-- /wp:core/x -->`, `<!-- wp:x {"a":1,"b":"\u003ci\u003e\u0026amp;"} /-->`, "", true},
		{`<a href="?a=1&copy=2" target="_blank">x</a>`, `<a href="?a=1&amp;copy=2" target="_blank" rel="noopener">x</a>`, "", false},
		{`a b`, `a  b`, "", false},
		{`&lt;b&gt;`, `&amp;lt;b&amp;gt;`, "", false},
		{`a<iframe src="x"></iframe>b`, `ab`, "the site removed <iframe>", false},
		{`<p onclick="secret" style="zoom:2;color:red">a</p>`, `<p style="color:red">a</p>`, "the site removed the onclick of <p>, zoom in the style of <p>", false},
		{`<!-- wp:x {"html":"<script></script>"} /-->`, `<!-- wp:x {"html":""} /-->`, "the site removed <script>", false},
		{`1<2 and 3>2`, `12`, "the site has other text", false},
		{`C:\dir`, `C:dir`, "the site has other text", false},
	} {
		in := kept.Input{"content": test.sent}
		item := expect.Must(json.Marshal(map[string]any{"content": map[string]string{"raw": test.stored}}))(t)
		expect.Equal(t, test.sent, []any{in.Lost("/wp/v2/posts", item)["content"], in.IsHeld("/wp/v2/posts", item)}, []any{test.problem, test.held})
	}
}

func TestFormattedACFShowsOnlyWhichFieldsExist(t *testing.T) {
	in := kept.InputOf([]byte(`{"acf":{"day":"20270131","typo":1}}`)).Under(url.Values{"acf_format": {"standard"}})
	expect.Equal(t, "lost", slices.Collect(maps.Keys(in.Lost("/wp/v2/posts", []byte(`{"acf":{"day":"31/01/2027"}}`)))), []string{"acf.typo"})
}

package rest_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// fieldsAsked returns the _fields of a list and of a Get, which must agree.
func fieldsAsked[T any](t *testing.T, route string, opts ...rest.Option) string {
	t.Helper()
	site := fakesite.Script(fakesite.Reply{Body: `[{"id":1}]`}, fakesite.Reply{Body: `{"id":1}`})
	items := rest.NewCollection[T, url.Values, struct{}](fakesite.Build(t, site.Bootstrap()), route)
	expect.Must(items.List(t.Context(), nil, opts...))(t)
	expect.Must(items.Get(t.Context(), 1, opts...))(t)
	asked := site.Requests()[0].URL.Query().Get("_fields")
	expect.Equal(t, "the fields of Get", site.Requests()[1].URL.Query().Get("_fields"), asked)
	return asked
}

type selfDecoding struct{ ID int64 }

func (*selfDecoding) UnmarshalJSON([]byte) error { return nil }

func TestAReadAsksOnlyForWhatItsTypeCanHold(t *testing.T) {
	type base struct{ Link string }
	type small struct {
		base
		Title  rest.Rendered
		Date   string `json:"date_gmt"`
		Ignore string `json:"-"`
	}
	type embedding struct {
		Embedded json.RawMessage `json:"_embedded"`
	}
	const book = "/wp/v2/book"
	expect.Equal(t, "a small struct", fieldsAsked[small](t, book), "id,link,title,date_gmt")
	expect.Equal(t, "content", fieldsAsked[struct{ Content rest.Rendered }](t, book), "id,content,excerpt")
	expect.Equal(t, "meta to edit", fieldsAsked[struct{ Meta rest.Meta }](t, book, rest.Edit()), "id,meta,content,excerpt")
	expect.Equal(t, "a term's name", fieldsAsked[struct{ Name string }](t, "/wp/v2/tags"), "id,name")
	expect.Equal(t, "embeds", fieldsAsked[embedding](t, book, rest.Embed()), "id,_links,_embedded")
	expect.Equal(t, "the caller's own fields", fieldsAsked[small](t, book, rest.Fields("title")), "title")
	for name, asked := range map[string]string{
		"a model":                  fieldsAsked[posts.Post](t, book),
		"a map":                    fieldsAsked[map[string]any](t, book),
		"a method":                 fieldsAsked[selfDecoding](t, book),
		"a plugin's field":         fieldsAsked[struct{ Title, ACF json.RawMessage }](t, book),
		"a term's field on a post": fieldsAsked[struct{ Name string }](t, "/wp/v2/posts"),
		"a plugin's route":         fieldsAsked[small](t, "/shop/v1/things"),
		"a captured reply":         fieldsAsked[small](t, book, rest.Capture(new(*rest.Response))),
	} {
		expect.Equal(t, name, asked, "")
	}
}

func TestANarrowedSearchIsOneRequest(t *testing.T) {
	site := fakesite.Script(fakesite.Reply{Header: map[string]string{"X-WP-Total": "1"}, Body: `[{"id":1,"link":"/a"}]`})
	expect.Must(posts.Of[struct{ Link string }](fakesite.Build(t, site.Bootstrap()), "/wp/v2/posts").List(t.Context(), posts.Query{Search: "tide"}))(t)
	site.WantCount(t, 1)
}

func TestANarrowedReadStillRefusesAnEmptyItem(t *testing.T) {
	client := fakesite.Build(t, fakesite.Script(fakesite.Reply{Body: `[]`}).Bootstrap())
	if item, err := posts.Of[struct{ Link string }](client, "/wp/v2/posts").Get(t.Context(), 1); err == nil {
		t.Errorf("got %+v", item)
	}
}

func TestLiveACoreFieldAloneIsAsInTheWholeItem(t *testing.T) {
	site := livewp.Main(t)
	client := liveclient.Admin(t, site)
	file := site.PHP(t, `imagepng(imagecreatetruecolor(400, 300), $file = wp_tempnam()); echo media_handle_sideload(['name' => 'alone.png', 'tmp_name' => $file], 1);`)
	t.Cleanup(func() { site.PHP(t, `wp_delete_attachment(`+file+`, true);`) })
	for _, route := range []string{"posts/1", "pages/2", "media/" + file, "categories/1", "users/1", "comments/1"} {
		read := func(fields ...string) map[string]json.RawMessage {
			return *expect.Must(rest.Send[map[string]json.RawMessage](t.Context(), client, rest.Request{Route: "/wp/v2/" + route}, rest.Edit(), rest.Embed(), rest.Fields(fields...)))(t)
		}
		for name, want := range read() {
			if slices.Contains(rest.CoreFields[path.Dir(route)], name) {
				asked := strings.Split("id,"+map[string]string{"_embedded": "_links,"}[name]+name, ",")
				expect.Equal(t, fmt.Sprint(route, " ", name), string(read(asked...)[name]), string(want))
			}
		}
	}
}

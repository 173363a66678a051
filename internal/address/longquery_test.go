package address_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

func ids(n int) (list []string) {
	for id := range n {
		list = append(list, strconv.Itoa(10000+id))
	}
	return list
}

func TestLongParametersTravelInTheBodyOfARead(t *testing.T) {
	site := fakesite.Script(fakesite.Page(503), fakesite.Reply{Body: "[]"})
	client := fakesite.Build(t, site.Bootstrap().WithRetryPolicy(&retry.Policy{BaseDelay: retry.NoDelay}))
	fakesite.Call(t, client, "GET /wp/v2/posts", rest.Param("exclude", strings.Join(ids(80), ",")), rest.Param("page", "2"),
		rest.Param("tags[terms][]", ids(20)...), rest.Param("tags[operator]", "AND"), rest.Fields("id"))
	line := "POST api:/wp/v2/posts?_fields=id&_method=GET&page=2"
	site.WantLines(t, line, line)

	type body struct {
		Exclude string
		Tags    struct {
			Terms    []string
			Operator string
		}
	}
	var got, want body
	want.Exclude, want.Tags.Terms, want.Tags.Operator = strings.Join(ids(80), ","), ids(20), "AND"
	sent := site.Requests()[1]
	expect.NoError(t, json.Unmarshal([]byte(sent.Body), &got))
	expect.Equal(t, "body", got, want)
	expect.Equal(t, "override for a server that drops the query", sent.Header.Get("X-HTTP-Method-Override"), "GET")
}

func TestWhichLongReadsStayAGET(t *testing.T) {
	hundred := strings.Join(ids(100), ",")
	for name, test := range map[string]struct {
		line    string
		opts    []rest.Option
		replies []fakesite.Reply
		methods string
	}{
		"short":             {"GET /wp/v2/posts", []rest.Option{rest.Param("exclude", ids(10)...)}, nil, "GET"},
		"one page of ids":   {"GET /wp/v2/posts", []rest.Option{rest.Param("include", hundred), rest.Param("per_page", "100")}, nil, "GET"},
		"two pages of ids":  {"GET /wp/v2/posts", []rest.Option{rest.Param("include", hundred), rest.Param("per_page", "50")}, nil, "POST"},
		"a plugin's route":  {"GET /shop/v1/items", []rest.Option{rest.Param("exclude", hundred)}, nil, "GET"},
		"numbered members":  {"GET /wp/v2/posts", []rest.Option{rest.Param("a[2]", hundred), rest.Param("a[10]", "1")}, nil, "GET"},
		"a firewall's page": {"GET /wp/v2/posts", []rest.Option{rest.Param("exclude", hundred)}, []fakesite.Reply{fakesite.Page(403)}, "POSTGET"},
	} {
		site := fakesite.Script(append(test.replies, fakesite.Reply{Body: "[]"})...)
		expect.NoError(t, fakesite.Call(t, fakesite.Build(t, site.Bootstrap()), test.line, test.opts...).Err())
		var methods string
		for _, r := range site.Requests() {
			methods += r.Method
		}
		expect.Equal(t, name, methods, test.methods)
	}
}

func TestAddressPastTheWebServersLimitIsNotSent(t *testing.T) {
	site := fakesite.Script(fakesite.Reply{})
	_, err := fakesite.Try(t.Context(), fakesite.Build(t, site.Bootstrap()), "GET /shop/v1/items", rest.Param("exclude", strings.Join(ids(2000), ",")))
	fakesite.WantError(t, err, rest.ErrTooLarge, "8000")
	site.WantCount(t, 0)
}

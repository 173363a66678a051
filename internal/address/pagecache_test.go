package address_test

import (
	"strings"
	"testing"

	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/rest"
)

func TestWhichRequestsPassPageCaches(t *testing.T) {
	signed := rest.As(auth.Bearer("token"))
	site := fakesite.Script(fakesite.Reply{Body: `{"id":1}`})
	client := fakesite.Build(t, site.Bootstrap())
	fakesite.Call(t, client, "GET /first") // shows that the transport adds no credentials
	seen := map[string]bool{}
	for name, test := range map[string]struct {
		req    *rest.Request
		unique bool
	}{
		"visitor":               {&rest.Request{Route: "/a"}, false},
		"NoCache":               {&rest.Request{Route: "/a", NoCache: true}, true},
		"credentials":           {(&rest.Request{Route: "/a"}).With(signed), true},
		"again":                 {(&rest.Request{Route: "/a"}).With(signed, rest.Param("x", "1")), true},
		"cookie":                {(&rest.Request{Route: "/a"}).With(rest.Header("Cookie", "a=b")), true},
		"HEAD":                  {(&rest.Request{Method: "HEAD", Route: "/a"}).With(signed), true},
		"URL":                   {(&rest.Request{URL: "/graphql?query=a"}).With(signed), true},
		"PUT":                   {(&rest.Request{Method: "PUT", Route: "/a"}).With(signed), true},
		"POST":                  {(&rest.Request{Method: "POST", Route: "/a"}).With(signed), false},
		"another origin's file": {&rest.Request{URL: "https://cdn.test/a.jpg?signature=1", NoCache: true}, false},
	} {
		expect.Must(client.Do(t.Context(), test.req))(t)
		token := site.Requests()[len(site.Requests())-1].Unique
		expect.Equal(t, name, token != "" && !seen[token], test.unique)
		seen[token] = true
	}
}

func TestRedirectThatDropsTheQueryStillPassesPageCaches(t *testing.T) {
	site := fakesite.Script(fakesite.Redirect(302, "/account"), fakesite.Reply{})
	fakesite.Call(t, fakesite.Build(t, site.Bootstrap().WithAuth(auth.Bearer("token"))), "GET /a")
	expect.Equal(t, "second request", site.Requests()[1].Unique != "", true)
}

func TestOwnCacheStillHitsForAUser(t *testing.T) {
	site := fakesite.Script(fakesite.Reply{Body: `{"id":1}`})
	client := fakesite.Build(t, site.Bootstrap().WithAuth(auth.Bearer("token")).WithCache(cache.Options{}))
	fakesite.Call(t, client, "GET /a")
	expect.Equal(t, "from the cache", fakesite.Call(t, client, "GET /a").FromCache, true)
}

func TestOldCopyAtAUniqueAddressIsAnError(t *testing.T) {
	for age, fails := range map[string]bool{"0": false, "3": false, "soon": false, "600": true} {
		client := fakesite.Build(t, fakesite.Script(fakesite.Reply{Header: map[string]string{"Age": age}}).Bootstrap())
		_, err := fakesite.Try(t.Context(), client, "GET /a", rest.NoCache())
		expect.Equal(t, "Age "+age, err != nil && strings.Contains(err.Error(), "page cache"), fails)
	}
}

// WordPress repeats the parameter in its links to other pages.
func TestLinkThatHoldsAnOldUniqueParameterGetsANewOne(t *testing.T) {
	const old = "0123456789abcdef01234567"
	site := fakesite.Script(fakesite.Reply{})
	client := fakesite.Build(t, site.Bootstrap())
	for i, query := range []string{"_fresh=" + old + "&page=2", "page=2&_fresh=" + old} {
		expect.Must(client.Do(t.Context(), &rest.Request{URL: "/wp-json/a?" + query, NoCache: true}))(t)
		sent := site.Requests()[i]
		expect.Equal(t, query, []any{sent.URL.RawQuery, sent.Unique != "" && sent.Unique != old}, []any{"page=2", true})
	}
}

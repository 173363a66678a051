package wordpress_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/rest"
)

const shopKey, shopSecret = "ck_0123456789", "cs_9876543210"

func TestVerifyAsksOnlyTheShopAboutAConsumerKey(t *testing.T) {
	t.Parallel()
	for _, key := range []rest.Credentials{auth.ConsumerKey(shopKey, shopSecret), auth.AppPassword(shopKey, shopSecret)} {
		accepted := fakesite.Reply{Body: `{"code":"EUR"}`}
		site := fakesite.Script(accepted, fakesite.Reply{Body: "[]", Header: map[string]string{"User-ID": "7"}}, fakesite.Reply{Body: `{"username":"ada"}`},
			accepted, fakesite.Refusal(403, "rest_forbidden"), fakesite.Refusal(401, "woocommerce_rest_cannot_view"))
		client := fakesite.Build(t, site.Bootstrap().WithAuth(key))
		me := expect.Must(client.Verify(t.Context()))(t)
		expect.Equal(t, "user", []any{me.ID, me.Name}, []any{int64(7), "ada"})
		_, err := client.Verify(t.Context())
		fakesite.WantError(t, err, errors.ErrUnsupported, "the consumer key works")
		expect.Equal(t, "a refusal of the key", errors.Is(err, rest.ErrForbidden), false)
		for _, req := range site.Requests() {
			expect.Equal(t, "namespace", req.URL.Path[:len("/wp-json/wc/")], "/wp-json/wc/")
		}
		_, err = client.Verify(t.Context())
		fakesite.WantError(t, err, rest.ErrUnauthorized, "does not know the consumer key")
	}
}

func TestARefusedConsumerKeyNamesTheCause(t *testing.T) {
	t.Parallel()
	for cause, c := range map[string]struct{ site, root, line string }{
		"only on WooCommerce's routes": {fakesite.URL, fakesite.API, "GET /wp/v2/posts"},
		"plain permalinks":             {fakesite.URL, fakesite.URL + "/?rest_route=/", "GET /wc/v3/orders"},
		"over http":                    {"http://example.test", "http://example.test/wp-json", "GET /wc/v3/orders"},
	} {
		site := fakesite.Script(fakesite.Refusal(401, "invalid_username"))
		b := wordpress.Bootstrap(c.site).WithAPIRoot(c.root).WithInsecureHTTP().WithHTTPClient(&http.Client{Transport: site})
		client := fakesite.Build(t, b.WithAuth(auth.AppPassword(shopKey, shopSecret)))
		fakesite.WantError(t, fakesite.Failure(fakesite.Try(t.Context(), client, c.line)), rest.ErrUnauthorized, cause)
	}
}

func TestAConsumerKeyIsNeverSentOverHTTP(t *testing.T) {
	t.Parallel()
	site := fakesite.Script(fakesite.Reply{})
	client := fakesite.Build(t, site.Bootstrap().WithSite("http://example.test").WithInsecureHTTP().WithAuth(auth.ConsumerKey(shopKey, shopSecret)))
	_, err := client.Verify(t.Context())
	fakesite.WantError(t, err, rest.ErrUnauthorized, "over http")
	site.WantCount(t, 0)

	_, err = site.Bootstrap().WithAuth(auth.ConsumerKey(shopSecret, shopKey)).Build()
	fakesite.WantError(t, err, nil, `begins with "ck_"`)
}

func TestAConsumerKeyStaysOffCoreWhereAHostRemovesTheSignOfAUser(t *testing.T) {
	t.Parallel()
	site := fakesite.Script(fakesite.Reply{Body: "[]", Unmarked: true})
	fakesite.Call(t, fakesite.Build(t, site.Bootstrap().WithAuth(auth.ConsumerKey(shopKey, shopSecret))), "GET /wc/v3/orders")
	site.WantCount(t, 1)
}

func TestAMirrorSendsAConsumerKeyOnlyToTheShop(t *testing.T) {
	t.Parallel()
	site := fakesite.Script(fakesite.Reply{Body: "[]", Header: map[string]string{"X-WP-Total": "0"}})
	client := fakesite.Build(t, site.Bootstrap().WithAuth(auth.ConsumerKey(shopKey, shopSecret)))
	expect.Must(mirror.New[json.RawMessage](client, "/wc/v3/orders", nil).Sync(t.Context(), mirror.Checkpoint{}, func(mirror.Change[json.RawMessage]) error { return nil }))(t)
	for _, req := range site.Requests() {
		expect.Equal(t, "namespace", req.URL.Path[:len("/wp-json/wc/v3")], "/wp-json/wc/v3")
	}
}

func TestAShopGetsDatesAsUTCWithoutAZone(t *testing.T) {
	t.Parallel()
	at := time.Date(2026, 3, 1, 7, 0, 0, 0, time.FixedZone("", 19800)).Format(time.RFC3339)
	for _, c := range []struct {
		route string
		query url.Values
		want  string
	}{
		{"/wc/v3/orders", url.Values{"after": {at}}, "after=2026-03-01T01:30:00&dates_are_gmt=true"},
		{"/wc/v3/products/7/variations", url.Values{"modified_before": {at}, "dates_are_gmt": {"true"}}, "dates_are_gmt=true&modified_before=2026-03-01T01:30:00"},
		{"/wc/v3/orders", url.Values{"after": {"2026-03-01T07:00:00"}}, "after=2026-03-01T07:00:00"},
		{"/wc/v3/products/reviews", url.Values{"after": {at}}, "after=" + at},
	} {
		site := fakesite.Script(fakesite.Reply{Body: "[]"})
		expect.Must(rest.NewCollection[struct{}, url.Values, any](fakesite.Build(t, site.Bootstrap()), c.route).List(t.Context(), c.query))(t)
		expect.Equal(t, c.route, expect.Must(url.QueryUnescape(site.Requests()[0].URL.RawQuery))(t), c.want)
	}
}

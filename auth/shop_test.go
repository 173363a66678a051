package auth_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
)

var shopApp = auth.ShopApp{Name: "Books & Co", Scope: "read", CallbackURL: "https://app.test/keys?shop=1", ReturnURL: "https://app.test/done"}

func TestAShopGrantsAKeyOnlyToItsOwnAuthorization(t *testing.T) {
	t.Parallel()
	client := fakesite.Build(t, fakesite.Script(fakesite.Reply{}).Bootstrap())
	pending := expect.Must(auth.AuthorizeShop(t.Context(), client, shopApp))(t)
	page := expect.Must(url.Parse(pending.URL))(t)
	expect.Equal(t, "page", page.Host+page.Path, "example.test/wc-auth/v1/authorize")
	expect.Equal(t, "query", page.Query(), url.Values{
		"app_name": {shopApp.Name}, "scope": {"read"}, "user_id": {pending.State}, "callback_url": {shopApp.CallbackURL}, "return_url": {shopApp.ReturnURL},
	})

	posted := func(body string) (*auth.ShopCallback, error) {
		return auth.ReadShopCallback(httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/keys", strings.NewReader(body)))
	}
	const grant = `{"key_id":6,"user_id":%q,"consumer_key":"ck_public","consumer_secret":"cs_private","key_permissions":"read"}`
	_, err := pending.Finish(expect.Must(posted(fmt.Sprintf(grant, "other")))(t))
	fakesite.WantError(t, err, auth.ErrStateMismatch)
	_, err = posted(`{"user_id":"x"}`)
	fakesite.WantError(t, err, nil, "no consumer key")

	callback := expect.Must(posted(fmt.Sprintf(grant, pending.State)))(t)
	granted := expect.Must(pending.Finish(callback))(t)
	key, secret := granted.Pair()
	expect.Equal(t, "key", []string{key, secret, granted.Site, granted.Scope}, []string{"ck_public", "cs_private", fakesite.URL, "read"})
	if shown := fmt.Sprintf("%+v %#v %s", callback, granted, expect.Must(json.Marshal(granted))(t)); strings.Contains(shown, "cs_private") {
		t.Errorf("the secret shows in %s", shown)
	}
}

func TestAuthorizeShopRefusesAKeyThatCouldNotWork(t *testing.T) {
	t.Parallel()
	site := fakesite.Script(fakesite.Reply{})
	_, err := auth.AuthorizeShop(t.Context(), fakesite.Build(t, site.Bootstrap().WithAPIRoot(fakesite.URL+"/?rest_route=/")), shopApp)
	fakesite.WantError(t, err, nil, "plain permalinks")
	_, err = auth.AuthorizeShop(t.Context(), fakesite.Build(t, site.Bootstrap().WithSite("http://example.test")), shopApp)
	fakesite.WantError(t, err, nil, "over http")
	_, err = auth.AuthorizeShop(t.Context(), fakesite.Build(t, site.Bootstrap()), auth.ShopApp{Scope: "all", CallbackURL: "http://app.test"})
	fakesite.WantError(t, err, nil, "name", "Scope", "CallbackURL", "ReturnURL")
}

package auth_test

import (
	"encoding/json"
	"errors"
	"net/url"
	"testing"

	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
)

func indexWith(approvalPage string) reply {
	return jsonReply(200, `{"authentication":{"application-passwords":{"endpoints":{"authorization":"`+approvalPage+`"}}}}`)
}

var testApp = auth.App{Name: "Sync & Co #1", ID: "8F14E45F-CEEA-467F-A0E6-1B2C3D4E5F60", CallbackURL: "https://app.test/done?next=%2Fa%3Fb"}

func TestAuthorizeBuildsTheURLAndReadsTheCallback(t *testing.T) {
	site := always(indexWith(siteURL + "/wp/wp-admin/authorize-application.php?lang=de"))
	client := build(t, site.bootstrap(auth.Bearer("t")))
	begun := expect.Must(auth.Authorize(t.Context(), client, testApp))(t)
	expect.Equal(t, "requests", site.requests(), []exchange{{Target: "GET /wp-json/?_fields=authentication"}})

	address := expect.Must(url.Parse(begun.URL))(t)
	expect.Equal(t, "path", address.Path, "/wp/wp-admin/authorize-application.php")
	expect.Equal(t, "query", address.Query(), url.Values{
		"lang": {"de"}, "app_name": {testApp.Name}, "app_id": {"8f14e45f-ceea-467f-a0e6-1b2c3d4e5f60"},
		"success_url": {testApp.CallbackURL + "&state=" + begun.State},
	})
	if again := expect.Must(auth.Authorize(t.Context(), client, testApp))(t); again.State == begun.State || len(begun.State) < 20 {
		t.Errorf("states %q and %q can be guessed", begun.State, again.State)
	}

	var stored auth.Authorization
	expect.NoError(t, json.Unmarshal(expect.Must(json.Marshal(begun))(t), &stored))
	approval := expect.Must(stored.Finish(url.Values{"state": {begun.State}, "site_url": {"https://other.test"}, "user_login": {"ann"}, "password": {"abcd"}}))(t)
	expect.Equal(t, "approval", []string{approval.Site, approval.User, approval.Password()}, []string{siteURL, "ann", "abcd"})
}

func TestFinishRefusesOtherCallbacks(t *testing.T) {
	for callback, want := range map[string]error{
		"user_login=ann&password=p":            auth.ErrStateMismatch,
		"state=x&user_login=ann&password=p":    auth.ErrStateMismatch,
		"state=x&success=false":                auth.ErrStateMismatch,
		"state=s&success=false":                auth.ErrRejected,
		"state=s&success=false&error=disabled": auth.ErrAppPasswordsOff,
	} {
		if _, err := (auth.Authorization{State: "s"}).Finish(expect.Must(url.ParseQuery(callback))(t)); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", callback, err, want)
		}
	}
	if _, err := new(auth.Authorization).Finish(url.Values{"user_login": {"ann"}, "password": {"p"}}); !errors.Is(err, auth.ErrStateMismatch) {
		t.Errorf("a lost authorization got %v, want ErrStateMismatch", err)
	}
	_, err := auth.Authorization{State: "s"}.Finish(url.Values{"state": {"s"}, "user_login": {"ann"}})
	wantError(t, err, "password is empty")
}

func TestAuthorizeRefusesABadAppBeforeTheNetwork(t *testing.T) {
	client := build(t, scripted(t).bootstrap(nil))
	for want, app := range map[string]auth.App{
		"name is empty":      {CallbackURL: "https://app.test"},
		"not a UUID":         {Name: "a", ID: "7", CallbackURL: "https://app.test"},
		"scheme and a host":  {Name: "a", CallbackURL: "/done"},
		"no fragment":        {Name: "a", CallbackURL: "https://app.test/#/done"},
		`parameter "state",`: {Name: "a", CallbackURL: "https://app.test/?state=1"},
	} {
		_, err := auth.Authorize(t.Context(), client, app)
		wantError(t, err, want)
	}
}

func TestAuthorizeNeedsAnApprovalPage(t *testing.T) {
	for want, index := range map[string]reply{
		auth.ErrAppPasswordsOff.Error(): jsonReply(200, `{"authentication":[]}`),
		"not a web address":             indexWith("ftp://wordpress.test/approve"),
		"rest_not_logged_in":            notLoggedIn,
	} {
		_, err := auth.Authorize(t.Context(), build(t, always(index).bootstrap(nil)), testApp)
		wantError(t, err, want)
	}
}

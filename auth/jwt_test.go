package auth_test

import (
	"errors"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
)

var tokenPattern = regexp.MustCompile(`eyJ[\w.-]+`)

func bearerIn(r reply) string { return "Bearer " + tokenPattern.FindString(r.Body) }

var passwordLogin = exchange{Target: "POST /wp-json/jwt-auth/v1/token", Body: `{"username":"editor","password":"editor-password"}`}

const (
	getMe          = "GET /wp-json/wp/v2/users/me"
	recordedCookie = "refresh_token=2.0caf1a310820845a4b1453724c8562333c72c92edd5c0bde432d05e7bd5c8d57"
)

func editorJWT(opts ...auth.Option) rest.Credentials {
	return auth.JWT("editor", "editor-password\n", opts...)
}

func TestJWTLogsInAgainWithoutTheStaleToken(t *testing.T) {
	version2 := recorded(t, "jwt-usefulteam/login")
	delete(version2.Headers, "Set-Cookie")
	for stale, login := range map[string]reply{
		"jwt-tmeister/expired-public-get": recorded(t, "jwt-tmeister/login"),
		"jwt-usefulteam/v2-expired-token": version2,
	} {
		site := scripted(t, login, recorded(t, stale), login, ok)
		expect.NoError(t, call(t.Context(), build(t, site.bootstrap(editorJWT())), me))
		signed := exchange{Target: getMe, Authorization: bearerIn(login)}
		expect.Equal(t, stale, site.requests(), []exchange{passwordLogin, signed, passwordLogin, signed})
	}
}

func TestJWTRenewsWithTheCookieAloneThenThePasswordAlone(t *testing.T) {
	login, renewed := recorded(t, "jwt-usefulteam/login"), recorded(t, "jwt-usefulteam/token-from-cookie")
	site := scripted(t, login,
		recorded(t, "jwt-usefulteam/expired-token"), renewed, ok,
		recorded(t, "jwt-usefulteam/expired-drafts"), recorded(t, "jwt-usefulteam/login-stale-cookie"), login, ok)
	client := build(t, site.bootstrap(editorJWT(auth.Device("sync"))))
	expect.NoError(t, call(t.Context(), client, me))
	expect.NoError(t, call(t.Context(), client, me))

	byPassword := exchange{Target: passwordLogin.Target, Body: `{"username":"editor","password":"editor-password","device":"sync"}`}
	byCookie := exchange{Target: passwordLogin.Target, Cookie: recordedCookie, Body: `{"device":"sync"}`}
	first, second := exchange{Target: getMe, Authorization: bearerIn(login)}, exchange{Target: getMe, Authorization: bearerIn(renewed)}
	expect.Equal(t, "requests", site.requests(), []exchange{byPassword, first, byCookie, second, second, byCookie, byPassword, first})
}

// The recordings were made decades after virtual time's year 2000, so the clocks disagree.
func TestJWTIsRenewedAheadOfExpByOurOwnClock(t *testing.T) {
	for name, life := range map[string]time.Duration{"jwt-tmeister/login": 7 * 24 * time.Hour, "jwt-usefulteam/login": 10 * time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			site := scripted(t, recorded(t, name), ok, ok, recorded(t, name), ok)
			client := build(t, site.bootstrap(editorJWT()))
			for _, wait := range []time.Duration{0, life - 61*time.Second, time.Second} {
				time.Sleep(wait)
				expect.NoError(t, call(t.Context(), client, me))
			}
			expect.Equal(t, "fourth request", site.requests()[3].Target, passwordLogin.Target)
		})
	}
}

func TestJWTReportsEachPluginsRefusal(t *testing.T) {
	for name, code := range map[string]string{
		"jwt-tmeister/login-wrong-password":   "[jwt_auth] incorrect_password",
		"jwt-usefulteam/login-wrong-password": "incorrect_password",
		"jwt-usefulteam/v2-anonymous-index":   "jwt_auth_no_auth_header", // what version 2 says to a login under plain permalinks
	} {
		err := call(t.Context(), build(t, scripted(t, recorded(t, name)).bootstrap(editorJWT())), me)
		if cause, ok := errors.AsType[*rest.Error](err); !ok || cause.Code != code || !errors.Is(err, rest.ErrUnauthorized) {
			t.Errorf("%s: got %v, want ErrUnauthorized with code %q", name, err, code)
		}
	}
	wantError(t, call(t.Context(), build(t, scripted(t, ok).bootstrap(editorJWT())), me), "holds no token")
}

func TestJWTLogsInAmidWarningsAtAnotherRoute(t *testing.T) {
	login := recorded(t, "jwt-tmeister/login")
	login.Body = "<br />\n<b>Warning</b>: Undefined variable in <b>a.php</b><br />\n" + login.Body
	site := scripted(t, login, ok)
	expect.NoError(t, call(t.Context(), build(t, site.bootstrap(editorJWT(auth.Endpoint("/acme/v1/token")))), me))
	expect.Equal(t, "login", site.requests()[0].Target, "POST /wp-json/acme/v1/token")
	expect.Equal(t, "token", site.requests()[1].Authorization, bearerIn(login))
}

func TestCheckStale(t *testing.T) {
	const (
		denied  = `{"status":401,"body":{"code":"rest_cannot_create","message":"No.","data":{"status":401}}}`
		created = `{"status":201,"body":{"id":401}}`
		missing = `{"status":404,"body":{"code":"rest_post_invalid_id","message":"No.","data":{"status":404}}}`
		broken  = `{"status":500,"body":{"code":"oops","message":"No.","data":{"status":500}}}`
	)
	batch := func(items ...string) reply { return jsonReply(207, `{"responses":[`+strings.Join(items, ",")+`]}`) }
	drafts := recorded(t, "jwt-usefulteam/expired-drafts").Body
	for name, c := range map[string]struct {
		answer reply
		want   rest.GrantVerdict
	}{
		"success":                   {ok, rest.GrantAccepted},
		"lack of rights":            {refused(403, "rest_forbidden"), rest.GrantAccepted},
		"drafts without the rights": {jsonReply(400, strings.ReplaceAll(drafts, "401", "403")), rest.GrantAccepted},
		"header never arrived":      {recorded(t, "jwt-usefulteam/v2-anonymous-index"), rest.GrantAccepted},
		"gateway's 401":             {page(401, "<html>No</html>"), rest.GrantStale},
		"401 sent as 200":           {jsonReply(200, notLoggedIn.Body), rest.GrantStale},
		"password changed":          {refused(403, "jwt_auth_obsolete_token"), rest.GrantStale},
		"batch all denied":          {batch(denied, denied), rest.GrantStale},
		"batch denied or missing":   {batch(denied, missing), rest.GrantStale},
		"batch failing validation":  {jsonReply(207, `{"failed":"validation","responses":[null,{"status":400,"body":`+drafts+`}]}`), rest.GrantStale},
		"batch that partly ran":     {batch(denied, created), rest.GrantStaleNoReplay},
		"batch that may have run":   {batch(denied, broken), rest.GrantStaleNoReplay},
		"batch with no denial":      {batch(created, missing), rest.GrantAccepted},
		"empty batch":               {batch(), rest.GrantAccepted},
	} {
		resp := &rest.Response{StatusCode: c.answer.Status, Header: http.Header{"Content-Type": {c.answer.Headers["Content-Type"]}}, Body: []byte(c.answer.Body)}
		expect.Equal(t, name, auth.CheckStale(&me, resp), c.want)
	}
}

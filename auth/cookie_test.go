package auth_test

import (
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
)

func page(status int, body string) reply {
	return reply{status, map[string]string{"Content-Type": "text/html"}, body}
}

func redirect(to, setCookies string) reply {
	return reply{Status: http.StatusFound, Headers: map[string]string{"Location": to, "Set-Cookie": setCookies}}
}

const (
	loginCookie = "wordpress_logged_in_1=ann%7C4102444800%7Ctoken%7Csignature"
	getNonce    = "GET /wp-admin/admin-ajax.php?action=rest-nonce"
)

var (
	loggedIn   = redirect(siteURL+"/wp-admin/", loginCookie+"; path=/; HttpOnly")
	staleNonce = refused(403, "rest_cookie_invalid_nonce")
	nonceA     = page(200, "aaaaaaaaaa")
	nonceB     = page(200, "bbbbbbbbbb")
)

func TestCookieReplacesTheNonceAndOnlyThenLogsInAgain(t *testing.T) {
	site := scripted(t, loggedIn, nonceA, staleNonce, nonceB, ok, staleNonce, page(400, "0"), loggedIn, nonceA, ok)
	client := build(t, site.bootstrap(auth.Cookie("ann", "a&b=c")))
	expect.NoError(t, call(t.Context(), client, me))
	expect.NoError(t, call(t.Context(), client, me))

	form := exchange{Target: "POST /wp-login.php", Body: "log=ann&pwd=a%26b%3Dc"}
	nonce := exchange{Target: getNonce, Cookie: loginCookie}
	a, b := exchange{Target: getMe, Cookie: loginCookie, Nonce: nonceA.Body}, exchange{Target: getMe, Cookie: loginCookie, Nonce: nonceB.Body}
	expect.Equal(t, "requests", site.requests(), []exchange{form, nonce, a, nonce, b, b, nonce, form, nonce, a})
}

func TestCookieRenewsAheadOfTheNonceAndOfTheCookie(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		renamed := redirect("/wp-admin/", fmt.Sprintf("mine=ann%%7C%d%%7Ctoken%%7Csignature", time.Now().Add(13*time.Hour).Unix()))
		site := scripted(t, renamed, nonceA, ok, nonceB, ok, loggedIn, nonceA, ok)
		client := build(t, site.bootstrap(auth.Cookie("ann", "pw")))
		for _, wait := range []time.Duration{0, 12*time.Hour - time.Minute, time.Hour} {
			time.Sleep(wait)
			expect.NoError(t, call(t.Context(), client, me))
		}
		sent := site.requests()
		expect.Equal(t, "renewals", []string{sent[3].Target, sent[5].Target}, []string{getNonce, "POST /wp-login.php"})
	})
}

func TestCookiesNeverEnterAJar(t *testing.T) {
	site := scripted(t, loggedIn, nonceA, ok, ok)
	jar := expect.Must(cookiejar.New(nil))(t)
	client := build(t, site.bootstrap(auth.Cookie("ann", "pw")).WithHTTPClient(&http.Client{Transport: site, Jar: jar}))
	expect.NoError(t, call(t.Context(), client, me))
	expect.NoError(t, call(t.Context(), client, *me.With(rest.Anonymous())))
	expect.Equal(t, "anonymous request", site.requests()[3], exchange{Target: getMe})
}

func TestCookieFindsAMovedForm(t *testing.T) {
	site := scripted(t, redirect("/wp/wp-login.php", ""), loggedIn, nonceA, ok)
	expect.NoError(t, call(t.Context(), build(t, site.bootstrap(auth.Cookie("ann", "pw"))), me))
	sent := site.requests()
	expect.Equal(t, "own folder", []string{sent[1].Target, sent[2].Target}, []string{"POST /wp/wp-login.php", "GET /wp/wp-admin/admin-ajax.php?action=rest-nonce"})

	site = scripted(t, loggedIn, nonceA, ok)
	expect.NoError(t, call(t.Context(), build(t, site.bootstrap(auth.Cookie("ann", "pw", auth.Endpoint("/door/")))), me))
	sent = site.requests()
	expect.Equal(t, "renamed", []string{sent[0].Target, sent[1].Target}, []string{"POST /door/", getNonce})
}

func TestCookieKeepsThePasswordOnTheSitesOrigin(t *testing.T) {
	site := scripted(t, redirect("https://other.test/wp-login.php", ""))
	wantError(t, call(t.Context(), build(t, site.bootstrap(auth.Cookie("ann", "pw"))), me), "other.test")
}

func TestCookieFindsTheNonceAmidStrayOutput(t *testing.T) {
	for _, body := range []string{
		"\ufeff0123456789", "\n 0123456789\r\n", "<b>Warning</b>: took 9999999999 ns<br />\n0123456789<br />\n<b>Notice</b>", "0123456789<!-- cached -->",
	} {
		site := scripted(t, loggedIn, page(200, body), ok)
		expect.NoError(t, call(t.Context(), build(t, site.bootstrap(auth.Cookie("ann", "pw"))), me))
		expect.Equal(t, "nonce in "+body, site.requests()[2].Nonce, "0123456789")
	}
}

func TestCookieExplainsAFailedLogin(t *testing.T) {
	secondFactor := page(200, "<html>Enter your code</html>")
	secondFactor.Headers["Set-Cookie"] = loginCookie + "\nwordpress_logged_in_1=%20; Max-Age=0"
	loop := redirect("/wp-login.php", "")
	for want, replies := range map[string][]reply{
		`"Error: Too many tries & locked."`: {page(200, `<html><div id="login_error"><p><b>Error:</b> Too many tries &amp; locked.</p></div>Log in</html>`)},
		"second factor":                     {secondFactor},
		"redirects to " + siteURL + "/404":  {redirect("/404?key=1", "")},
		"/wp-login.php (the password":       {loop, loop, loop},
		"has moved":                         {page(404, "<html>Not found</html>")},
		"status 503":                        {page(503, "<html>Back soon</html>")},
		"does not accept it":                {loggedIn, page(400, "0")},
		"status 403":                        {loggedIn, page(403, "<html>Blocked</html>")},
		"holds no nonce":                    {loggedIn, page(200, "<html>Home</html>")},
	} {
		wantError(t, call(t.Context(), build(t, scripted(t, replies...).bootstrap(auth.Cookie("ann", "pw"))), me), want)
	}
}

func TestCookieRenewsOnWPGraphQLsRefusal(t *testing.T) {
	stale := recorded(t, "wpgraphql/cookie-bad-nonce")
	site := scripted(t, loggedIn, nonceA, stale, nonceB, viewer, stale)
	client := build(t, site.bootstrap(auth.Cookie("ann", "pw")))
	expect.Equal(t, "attempts of a query", expect.Must(client.Raw(t.Context(), query))(t).Attempts, 2)
	expect.Equal(t, "attempts of a mutation", expect.Must(client.Raw(t.Context(), mutation))(t).Attempts, 1)
}

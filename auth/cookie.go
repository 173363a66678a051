package auth

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/rest"
)

const (
	loginScript = "wp-login.php"
	nonceScript = "wp-admin/admin-ajax.php"
	// A nonce lasts between 12 and 24 hours, unless a plugin says otherwise.
	nonceLife = 12 * time.Hour
)

// Cookie logs in at the login form, as a browser does, and signs calls with the cookies and a REST nonce.
// It needs no plugin, and works where the host strips the Authorization header.
// It needs the login password, and cannot pass a captcha or a second factor.
//
// A stale nonce is replaced without the password for as long as the cookies last.
// The cookies stay in the credentials and never enter a cookie jar. The default [Endpoint] is wp-login.php.
//
// https://developer.wordpress.org/rest-api/using-the-rest-api/authentication/#cookie-authentication
func Cookie(user, password string, opts ...Option) rest.Credentials {
	account, problem := newAccount(user, password)
	page := combine(opts, loginScript).endpoint
	return withSessions("Cookie", problem, Scheme{Check: checkCookie, Login: func(ctx context.Context, site rest.Site) (Session, error) {
		browser, err := submitLoginForm(ctx, site, page, account)
		if err != nil {
			return Session{}, withoutSecrets(err, account.password)
		}
		session, err := browser.fetchNonce(ctx, site)
		return session, withoutSecrets(err, account.password)
	}})
}

func checkCookie(req *rest.Request, resp *rest.Response) rest.GrantVerdict {
	// WPGraphQL turns a nonce down with a bare error in the site's language.
	if req.URL != "" && resp.StatusCode == http.StatusForbidden {
		if results := graphQLResults(resp); len(results) == 1 && len(results[0].Data) == 0 {
			return verdict(true, req.IsWrite())
		}
	}
	return CheckStale(req, resp)
}

// A browser is what a login at the form leaves behind.
type browser struct {
	cookies  cookies
	nonceURL string
}

func submitLoginForm(ctx context.Context, site rest.Site, page string, who account) (browser, error) {
	for hops := 0; ; hops++ {
		resp, err := site.Client.Do(ctx, &rest.Request{
			Method: http.MethodPost, URL: page, ReadOnly: true, NoFollow: true,
			Header: http.Header{"Accept": {"text/html"}},
			Body:   rest.Form{"log": {who.user}, "pwd": {who.password}},
		})
		if err != nil {
			return browser{}, err
		}
		set, location := cookiesSet(resp), redirectOf(resp)
		if _, loggedIn := set.loginExpiry(); loggedIn {
			return browser{cookies: set, nonceURL: nonceURLBeside(page)}, nil
		}
		// The form moves to https, or to the folder of a WordPress that has its own.
		if location == nil || !strings.HasSuffix(location.Path, "/"+loginScript) || location.RawQuery != "" || hops == 2 {
			return browser{}, explainLoginPage(resp, location, who.password)
		}
		page = location.String()
	}
}

func redirectOf(resp *rest.Response) *url.URL {
	from, err := url.Parse(resp.URL)
	location := resp.Header.Get("Location")
	if err != nil || location == "" {
		return nil
	}
	to, _ := from.Parse(location) // nil if it is malformed
	return to
}

func nonceURLBeside(page string) string {
	page, _, _ = strings.Cut(page, "?")
	if folder, ok := strings.CutSuffix(page, "/"+loginScript); ok {
		return folder + "/" + nonceScript
	}
	return nonceScript
}

func explainLoginPage(resp *rest.Response, location *url.URL, password string) error {
	switch complaint := elementText(resp.Body, "login_error"); {
	case complaint != "":
		return refusal("the login form says " + quote(html.EscapeString(complaint), password))
	case location != nil:
		return refusal("the login form set no login cookie and redirects to " + redact.URL(location.String()) +
			" (the password is wrong, or the form has moved and needs auth.Endpoint)")
	case resp.StatusCode == http.StatusOK:
		return refusal("the login form set no login cookie (the password is wrong, the site asks for a captcha or a second factor, " +
			"stray PHP output blocks its cookies, or the form has moved and needs auth.Endpoint)")
	case resp.StatusCode == http.StatusNotFound:
		return fmt.Errorf("the login form has moved and needs auth.Endpoint: %w", resp.Err())
	}
	return unexpected(resp, "the login form set no login cookie")
}

func unexpected(resp *rest.Response, outcome string) error {
	return fmt.Errorf("%s: %w", outcome, cmp.Or(resp.Err(), fmt.Errorf("status %d", resp.StatusCode)))
}

// elementText returns the text of the page's element with this id, or "".
func elementText(page []byte, id string) string {
	root, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		return ""
	}
	var text strings.Builder
	for node := range root.Descendants() {
		if slices.Contains(node.Attr, html.Attribute{Key: "id", Val: id}) {
			for inner := range node.Descendants() {
				if inner.Type == html.TextNode {
					text.WriteString(inner.Data)
				}
			}
			break
		}
	}
	return strings.TrimSpace(text.String())
}

// noncePattern finds the nonce on a line of its own, or right after a tag, amid stray output.
var noncePattern = regexp.MustCompile(`(?m)(?:^|>|\x{FEFF})[ \t]*([0-9a-f]{10})[ \t\r]*(?:$|<)`)

func (b browser) fetchNonce(ctx context.Context, site rest.Site) (Session, error) {
	header := http.Header{"Cookie": {b.cookies.header()}}
	resp, err := site.Client.Do(ctx, &rest.Request{
		URL: b.nonceURL, Query: url.Values{"action": {"rest-nonce"}}, Header: header.Clone(), NoFollow: true,
	})
	if err != nil {
		return Session{}, err
	}
	switch status := resp.StatusCode; {
	case status == http.StatusBadRequest:
		return Session{}, refusal("the site set a login cookie but does not accept it (a proxy may be dropping cookies)")
	case status != http.StatusOK:
		return Session{}, unexpected(resp, "no nonce")
	}
	nonce := noncePattern.FindSubmatch(resp.Body)
	if nonce == nil {
		return Session{}, errors.New("the reply from " + nonceScript + " holds no nonce")
	}
	header.Set("X-WP-Nonce", string(nonce[1]))

	expiry := time.Now().Add(nonceLife)
	if end, _ := b.cookies.loginExpiry(); end.After(time.Now()) && end.Before(expiry) {
		return Session{Header: header, Expiry: end}, nil // only the password can go further
	}
	return Session{Header: header, Expiry: expiry, Renew: b.fetchNonce}, nil
}

// cookies maps names to values as the site spelled them.
type cookies map[string]string

func cookiesSet(resp *rest.Response) cookies {
	set := cookies{}
	for _, c := range (&http.Response{Header: resp.Header}).Cookies() {
		set[c.Name] = c.Value
		// PHP sends Max-Age=0 with every deletion, and that needs no clock.
		if c.MaxAge < 0 {
			delete(set, c.Name)
		}
	}
	return set
}

func (c cookies) header() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(c)) {
		pairs = append(pairs, name+"="+c[name])
	}
	return strings.Join(pairs, "; ")
}

// loginExpiry knows a login cookie by its value, user|expiry|token|signature, because sites can rename it.
func (c cookies) loginExpiry() (expiry time.Time, loggedIn bool) {
	for name, value := range c {
		if parts := strings.Split(value, "%7C"); len(parts) == 4 {
			if seconds, err := strconv.ParseInt(parts[1], 10, 64); err == nil {
				return time.Unix(seconds, 0), true
			}
		}
		loggedIn = loggedIn || strings.HasPrefix(name, "wordpress_logged_in_")
	}
	return time.Time{}, loggedIn
}

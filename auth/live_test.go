package auth_test

import (
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// liveClient counts the logins that carry the account's password.
type liveClient struct {
	*wordpress.WordpressClient
	password       string
	passwordLogins atomic.Int64
}

func (c *liveClient) RoundTrip(r *http.Request) (*http.Response, error) {
	var sent strings.Builder
	if r.Body != nil {
		defer r.Body.Close()
		if _, err := io.Copy(&sent, r.Body); err != nil {
			return nil, err
		}
		r = r.Clone(r.Context())
		r.Body = io.NopCloser(strings.NewReader(sent.String()))
	}
	resp, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	// Under plain permalinks the first try at /wp-json/ reaches the home page.
	reachedLogin := strings.HasSuffix(r.URL.Path, "/wp-login.php") || strings.Contains(resp.Header.Get("Content-Type"), "json")
	if reachedLogin && strings.Contains(sent.String(), c.password) {
		c.passwordLogins.Add(1)
	}
	return resp, nil
}

func connect(t *testing.T, site *livewp.Site, login func(user, password string, opts ...auth.Option) rest.Credentials, user, password string) *liveClient {
	c := &liveClient{password: password}
	c.WordpressClient = build(t, wordpress.Bootstrap(site.URL).WithAuth(login(user, password)).WithHTTPClient(&http.Client{Transport: c}))
	return c
}

func (c *liveClient) wantUser(t *testing.T, id int64, passwordLogins int64) {
	t.Helper()
	expect.Equal(t, "user", expect.Must(c.Verify(t.Context()))(t).ID, id)
	expect.Equal(t, "logins by password", c.passwordLogins.Load(), passwordLogins)
}

// wantOneDraft checks that write runs exactly once.
func wantOneDraft(t *testing.T, site *livewp.Site, write func(title string) error) {
	t.Helper()
	const title = "auth-live-draft"
	err := write(title)
	made := site.PHP(t, `$ids = get_posts(['title' => '`+title+`', 'post_status' => 'draft', 'fields' => 'ids']);
		foreach ($ids as $id) wp_delete_post($id, true);
		echo count($ids);`)
	expect.NoError(t, err)
	expect.Equal(t, "drafts made", made, "1")
}

func (c *liveClient) createDraft(t *testing.T) func(string) error {
	return func(title string) error {
		_, err := c.Posts.Create(t.Context(), posts.Input{Title: &title})
		return err
	}
}

func endSessions(t *testing.T, site *livewp.Site, user int64) {
	site.PHP(t, fmt.Sprintf(`WP_Session_Tokens::get_instance(%d)->destroy_all();`, user))
}

func ageNonces(t *testing.T, site *livewp.Site) {
	site.Plugin(t, `add_filter('nonce_life', fn($life) => $life * 3);`)
}

func TestLiveAppPassword(t *testing.T) {
	site := livewp.Main(t)
	client := build(t, wordpress.Bootstrap(site.URL).WithAuth(auth.AppPassword(site.Editor.Login+"\n", " "+site.Editor.AppPassword+"\n")))
	expect.Equal(t, "user", expect.Must(client.Verify(t.Context()))(t).ID, site.Editor.ID)

	client = build(t, wordpress.Bootstrap(site.URL).WithAuth(auth.AppPassword(site.Editor.Login, "wrong")))
	if _, err := client.Verify(t.Context()); !errors.Is(err, rest.ErrUnauthorized) {
		t.Errorf("got %v, want ErrUnauthorized", err)
	}
}

func TestLiveCookie(t *testing.T) {
	for name, site := range map[string]*livewp.Site{
		"main":             livewp.Main(t),
		"subdirectory":     livewp.Variant(t, livewp.Subdirectory),
		"plain permalinks": livewp.Variant(t, livewp.PlainPermalinks),
		"network member":   livewp.Variant(t, livewp.Multisite).Members[0],
	} {
		t.Run(name, func(t *testing.T) {
			t.Cleanup(func() { endSessions(t, site, site.Editor.ID) })
			client := connect(t, site, auth.Cookie, site.Editor.Login, site.Editor.Password)
			client.wantUser(t, site.Editor.ID, 1)

			ageNonces(t, site)
			wantOneDraft(t, site, client.createDraft(t))
			client.wantUser(t, site.Editor.ID, 1)

			endSessions(t, site, site.Editor.ID)
			var callers sync.WaitGroup
			for range 8 {
				callers.Go(func() {
					if err := call(t.Context(), client, me); err != nil {
						t.Error(err)
					}
				})
			}
			callers.Wait()

			if err := call(t.Context(), client, rest.Request{Route: "/wp/v2/settings"}); !errors.Is(err, rest.ErrForbidden) {
				t.Errorf("got %v, want ErrForbidden", err)
			}
			client.wantUser(t, site.Editor.ID, 2)
		})
	}
}

func TestLiveCookieAmidWarnings(t *testing.T) {
	site := livewp.Variant(t, livewp.Warnings)
	t.Cleanup(func() { endSessions(t, site, site.Editor.ID) })
	connect(t, site, auth.Cookie, site.Editor.Login, site.Editor.Password).wantUser(t, site.Editor.ID, 1)
}

func wantRefusedOnce(t *testing.T, client *liveClient, says string) {
	t.Helper()
	for range 3 {
		_, err := client.Verify(t.Context())
		wantError(t, err, says)
		expect.Equal(t, "matches ErrUnauthorized", errors.Is(err, rest.ErrUnauthorized), true)
	}
	expect.Equal(t, "logins", client.passwordLogins.Load(), 1)
}

func TestLiveCookieReportsAWrongPassword(t *testing.T) {
	site := livewp.Main(t)
	wantRefusedOnce(t, connect(t, site, auth.Cookie, site.Editor.Login, "not-the-password"), "is incorrect")
}

var inputPattern = regexp.MustCompile(`<input type="(?:hidden|text)"[^>]* name="(\w+)" value="([^"]*)"`)

func TestLiveAuthorize(t *testing.T) {
	site := livewp.Main(t)
	t.Cleanup(func() {
		endSessions(t, site, site.Reader.ID)
		site.PHP(t, fmt.Sprintf(`foreach (WP_Application_Passwords::get_user_application_passwords(%[1]d) as $p)
			if ($p['app_id']) WP_Application_Passwords::delete_application_password(%[1]d, $p['uuid']);`, site.Reader.ID))
	})
	browser := &http.Client{Jar: expect.Must(cookiejar.New(nil))(t), CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	expect.Must(browser.PostForm(site.URL+"/wp-login.php", url.Values{"log": {site.Reader.Login}, "pwd": {site.Reader.Password}}))(t).Body.Close()

	press := func(button string) (*auth.Approval, error) {
		begun := expect.Must(auth.Authorize(t.Context(), build(t, wordpress.Bootstrap(site.URL)), testApp))(t)
		shown := expect.Must(browser.Get(begun.URL))(t)
		defer shown.Body.Close()
		form := url.Values{button: {"1"}}
		for _, input := range inputPattern.FindAllStringSubmatch(string(expect.Must(io.ReadAll(shown.Body))(t)), -1) {
			form.Set(input[1], html.UnescapeString(input[2]))
		}
		expect.Equal(t, "name shown", form.Get("app_name"), testApp.Name)
		answered := expect.Must(browser.PostForm(begun.URL, form))(t)
		defer answered.Body.Close()
		callback := expect.Must(answered.Location())(t).Query()
		expect.Equal(t, "the app's own parameter", callback.Get("next"), "/a?b")
		return begun.Finish(callback)
	}

	if _, err := press("reject"); !errors.Is(err, auth.ErrRejected) {
		t.Errorf("got %v, want ErrRejected", err)
	}
	approval := expect.Must(press("approve"))(t)
	client := build(t, wordpress.Bootstrap(approval.Site).WithAuth(approval.Credentials()))
	expect.Equal(t, "user", expect.Must(client.Verify(t.Context()))(t).ID, site.Reader.ID)

	site.Plugin(t, `add_filter('wp_is_application_passwords_available', '__return_false', 99);`)
	if _, err := auth.Authorize(t.Context(), client, testApp); !errors.Is(err, auth.ErrAppPasswordsOff) {
		t.Errorf("got %v, want ErrAppPasswordsOff", err)
	}
}

package livewp_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/livewp"
)

var anonymous livewp.Account

type reply struct {
	status int
	header http.Header
	body   string
}

// send makes one request and follows no redirect. header alternates names and values.
func send(t *testing.T, as livewp.Account, method, url string, body io.Reader, header ...string) (reply, error) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, body)
	if err != nil {
		t.Fatal(err)
	}
	if as != anonymous {
		req.SetBasicAuth(as.Login, as.AppPassword)
	}
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	if err != nil {
		return reply{}, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	return reply{resp.StatusCode, resp.Header, string(data)}, err
}

func get(t *testing.T, as livewp.Account, url string) reply {
	t.Helper()
	r, err := send(t, as, http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (r reply) want(t *testing.T, status int, parts ...string) reply {
	t.Helper()
	body := strings.ReplaceAll(r.body, `\/`, "/")
	if r.status != status {
		t.Fatalf("status %d, want %d: %.300s", r.status, status, body)
	}
	for _, part := range parts {
		if !strings.Contains(body, part) {
			t.Errorf("reply lacks %q: %.300s", part, body)
		}
	}
	return r
}

// verdict records how a helper ended a test.
type verdict struct {
	testing.TB
	text string
}

func (v *verdict) Skip(...any) { v.text = "skipped"; runtime.Goexit() }

func (v *verdict) Fatalf(format string, args ...any) {
	v.text = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func wantVerdict(t *testing.T, want string, f func(testing.TB)) {
	t.Helper()
	v := &verdict{TB: t}
	done := make(chan struct{})
	go func() { defer close(done); f(v) }()
	<-done
	if !strings.Contains(v.text, want) {
		t.Errorf("the test ended with %q, want %q", v.text, want)
	}
}

func TestOnlyAnUnconfiguredSetSkips(t *testing.T) {
	useMain := func(t testing.TB) { livewp.Main(t) }
	useRedis := func(t testing.TB) { livewp.Redis(t) }

	t.Setenv("LIVEWP_SET", "")
	wantVerdict(t, "skipped", useMain)
	wantVerdict(t, "skipped", useRedis)

	set := t.TempDir()
	t.Setenv("LIVEWP_SET", set)
	wantVerdict(t, "incomplete", useMain)
	wantVerdict(t, "incomplete", useRedis)

	closed, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	closed.Close()
	dir := filepath.Join(set, "sites", "main")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "site.json"), fmt.Appendf(nil, `{"URL":"http://%s"}`, closed.Addr()), 0o600); err != nil {
		t.Fatal(err)
	}
	wantVerdict(t, "unreachable", useMain)
}

func TestAtLeastComparesNumbers(t *testing.T) {
	for _, c := range []struct {
		site, asked string
		want        bool
	}{
		{"6.8.3", "6.9", false}, {"6.9", "6.9.0", true}, {"6.10", "6.9", true},
		{"7.1.4", "6.9", true}, {"7.2-RC1", "7.2", true}, {"6.1", "6.1.1", false},
	} {
		if got := (&livewp.Site{Version: c.site}).AtLeast(c.asked); got != c.want {
			t.Errorf("%s at least %s = %t", c.site, c.asked, got)
		}
	}
}

func TestLiveMainIsAnOrdinarySite(t *testing.T) {
	site := livewp.Main(t)
	api := site.URL + "/wp-json"
	get(t, anonymous, api+"/").want(t, 200, `"timezone_string":"Asia/Kolkata"`)
	get(t, anonymous, api+"/wp/v2/posts?slug=seed-30").want(t, 200, site.URL+"/seed-30/", `"date_gmt":"2024-01-30T03:30:00"`)
	get(t, anonymous, site.URL+"/seed-30/").want(t, 200, "wp-site-blocks", "WordPress "+site.Version)
	get(t, anonymous, api+"/oembed/1.0/embed?url="+site.URL+"/seed-1/").want(t, 200, `"provider_name":"Test Site"`)
	if site.AtLeast("7.1") {
		get(t, anonymous, api+"/wp/v2").want(t, 200, "/sideload", "/finalize")
	}
	if got := site.PHP(t, `var_export((new WP_Http)->block_request('https://example.test/'));`); got != "true" {
		t.Errorf("outgoing requests blocked = %s", got)
	}
}

func TestLiveAccountsSignInBothWays(t *testing.T) {
	site := livewp.Main(t)
	for role, account := range map[string]livewp.Account{"administrator": site.Admin, "editor": site.Editor, "subscriber": site.Reader} {
		get(t, account, site.URL+"/wp-json/wp/v2/users/me?context=edit").want(t, 200, fmt.Sprintf(`{"id":%d,`, account.ID), `"roles":["`+role)

		form := strings.NewReader("log=" + account.Login + "&pwd=" + account.Password)
		login, err := send(t, anonymous, http.MethodPost, site.URL+"/wp-login.php", form, "Content-Type", "application/x-www-form-urlencoded")
		if err != nil {
			t.Fatal(err)
		}
		if cookies := fmt.Sprint(login.want(t, 302).header["Set-Cookie"]); !strings.Contains(cookies, "wordpress_logged_in_") {
			t.Errorf("%s got cookies %s", role, cookies)
		}
	}
}

func TestLiveVariantsServeTheAPIAtTheirOwnRoot(t *testing.T) {
	for kind, root := range map[livewp.Kind]string{
		livewp.PlainPermalinks: "/index.php?rest_route=/",
		livewp.IndexPermalinks: "/index.php/wp-json/",
		livewp.Subdirectory:    "/wp-json/",
		livewp.RenamedPrefix:   "/api/",
		livewp.Warnings:        "/wp-json/",
		livewp.Multisite:       "/wp-json/",
	} {
		t.Run(string(kind), func(t *testing.T) {
			direct := livewp.Variant(t, kind)
			for _, site := range []*livewp.Site{direct, livewp.Proxy(t, direct, nil).Site} {
				home := get(t, anonymous, site.URL+"/").want(t, 200)
				if link := home.header.Get("Link"); !strings.Contains(link, "<"+site.URL+root+">") {
					t.Errorf("Link = %s, want the root %s", link, site.URL+root)
				}
				get(t, site.Editor, site.URL+root+"wp/v2/users/me").want(t, 200, `"slug":"editor"`)
				if usual := get(t, anonymous, site.URL+"/wp-json/wp/v2/posts"); root != "/wp-json/" && json.Valid([]byte(usual.body)) {
					t.Errorf("the usual root answers too: %.100s", usual.body)
				}
			}
		})
	}
}

func TestLiveSubdirectoryIsAloneOnItsHost(t *testing.T) {
	origin, ok := strings.CutSuffix(livewp.Variant(t, livewp.Subdirectory).URL, "/blog")
	if !ok {
		t.Fatalf("the site is at %s", origin)
	}
	get(t, anonymous, origin+"/wp-json/").want(t, 404)
	get(t, anonymous, origin+"/blog").want(t, 301)
}

func TestLiveWarningsSurroundTheReply(t *testing.T) {
	r := get(t, anonymous, livewp.Variant(t, livewp.Warnings).URL+"/wp-json/wp/v2/posts/999999").want(t, 404)
	before, after, _ := strings.Cut(r.body, `{"code":"rest_post_invalid_id"`)
	if !strings.Contains(before, "Warning") || !strings.Contains(after, "Warning") {
		t.Errorf("body = %s", r.body)
	}
}

func TestLiveNetworkMembersAreSeparateSites(t *testing.T) {
	direct := livewp.Variant(t, livewp.Multisite)
	for _, network := range []*livewp.Site{direct, livewp.Proxy(t, direct, nil).Site} {
		if len(network.Members) != 2 {
			t.Fatalf("%d members", len(network.Members))
		}
		for i, name := range []string{"Alpha", "Beta"} {
			member := network.Members[i]
			get(t, member.Admin, member.URL+"/wp-json/wp/v2/settings").want(t, 200, `"title":"`+name)
			get(t, member.Editor, member.URL+"/wp-json/wp/v2/posts?context=edit").want(t, 200, `"link":"`+member.URL+"/hello-world/")
			get(t, anonymous, member.URL+"/wp-login.php").want(t, 200, "loginform")
			if got := member.PHP(t, `echo get_bloginfo('name'), (int) is_multisite();`); got != name+"1" {
				t.Errorf("PHP ran in %q, want %s on a network", got, name)
			}
		}
	}
}

func TestLiveUploadsCanBeDownloaded(t *testing.T) {
	content := strings.Repeat("a line of text\n", 700_000) // above PHP's default limits
	for name, site := range map[string]*livewp.Site{
		"main":         livewp.Main(t),
		"proxied":      livewp.Proxy(t, livewp.Main(t), nil).Site,
		"subdirectory": livewp.Variant(t, livewp.Subdirectory),
		"member":       livewp.Variant(t, livewp.Multisite).Members[0],
	} {
		t.Run(name, func(t *testing.T) {
			unsized := io.MultiReader(strings.NewReader(content))
			r, err := send(t, site.Admin, http.MethodPost, site.URL+"/wp-json/wp/v2/media", unsized,
				"Content-Type", "text/plain", "Content-Disposition", `attachment; filename="notes.txt"`)
			if err != nil {
				t.Fatal(err)
			}
			var media struct {
				ID  int64
				URL string `json:"source_url"`
			}
			if err := json.Unmarshal([]byte(r.want(t, 201).body), &media); err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { site.PHP(t, fmt.Sprintf("wp_delete_attachment(%d, true);", media.ID)) })
			if !strings.HasPrefix(media.URL, site.URL) || get(t, anonymous, media.URL).want(t, 200).body != content {
				t.Errorf("%s is not the upload on %s", media.URL, site.URL)
			}
			if got := site.PHP(t, `echo wp_max_upload_size() >> 20;`); got != "512" {
				t.Errorf("upload limit = %s MiB", got)
			}
		})
	}
}

func TestLivePluginLastsForOneTestOnOneSite(t *testing.T) {
	site, other := livewp.Variant(t, livewp.Subdirectory), livewp.Main(t)
	for _, name := range []string{"First", "Second"} {
		t.Run(name, func(t *testing.T) {
			site.Plugin(t, `<?php add_filter('option_blogname', fn($name) => "$name `+name+`");`)
			get(t, anonymous, site.URL+"/wp-json/?_fields=name").want(t, 200, `"Test Site `+name+`"`)
			get(t, anonymous, other.URL+"/wp-json/?_fields=name").want(t, 200, `"Test Site"`)
		})
	}
	get(t, anonymous, site.URL+"/wp-json/?_fields=name").want(t, 200, `"Test Site"`)
}

func TestLiveBrokenPHPFailsTheTest(t *testing.T) {
	site := livewp.Main(t)
	wantVerdict(t, "no_such_function", func(t testing.TB) { site.PHP(t, `no_such_function();`) })
	wantVerdict(t, "gave up", func(t testing.TB) { site.PHP(t, `wp_die('gave up');`) })
	wantVerdict(t, "syntax error", func(t testing.TB) { site.Plugin(t, `not php`) })
}

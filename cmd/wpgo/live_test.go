package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
)

func liveAdmin(site *livewp.Site) env {
	return login(site.URL, site.Admin.Login, site.Admin.AppPassword)
}

func TestLiveDoctorOnEveryKindOfHost(t *testing.T) {
	examine := func(t *testing.T, site *livewp.Site, root, output string) {
		report, found := liveAdmin(site).diagnose(t, 0)
		expect.Equal(t, "root", report.APIRoot, site.URL+root)
		want := healthy(t, site)
		want["output"] = output
		expect.Equal(t, "checks", found, want)

		_, found = login(site.URL, site.Admin.Login, wrongPassword).diagnose(t, 1)
		expect.Equal(t, "wrong password", found["credentials"], "problem wrong")
		site.Plugin(t, `unset($_SERVER['HTTP_AUTHORIZATION'], $_SERVER['PHP_AUTH_USER'], $_SERVER['PHP_AUTH_PW']);`)
		_, found = liveAdmin(site).diagnose(t, 1)
		expect.Equal(t, "stripped header", found["credentials"], "problem stripped")
	}
	t.Run("main", func(t *testing.T) { examine(t, livewp.Main(t), "/wp-json/", "ok") })
	t.Run("member", func(t *testing.T) { examine(t, livewp.Variant(t, livewp.Multisite).Members[0], "/wp-json/", "ok") })
	t.Run("warnings", func(t *testing.T) {
		examine(t, livewp.Variant(t, livewp.Warnings), "/wp-json/", "warning php_messages")
	})
	for kind, root := range map[livewp.Kind]string{
		livewp.PlainPermalinks: "/index.php?rest_route=/", livewp.IndexPermalinks: "/index.php/wp-json/",
		livewp.Subdirectory: "/wp-json/", livewp.RenamedPrefix: "/api/", livewp.Multisite: "/wp-json/",
	} {
		t.Run(string(kind), func(t *testing.T) { examine(t, livewp.Variant(t, kind), root, "ok") })
	}
}

func TestLiveDoctorOnHardenedSites(t *testing.T) {
	site := livewp.Main(t)
	const membersOnly = `add_filter('rest_authentication_errors', fn($e) => is_user_logged_in() ? $e : new WP_Error('members_only', 'No.', ['status' => 401]), 200);`
	wrong := login(site.URL, site.Admin.Login, wrongPassword)
	for name, c := range map[string]struct {
		plugin      string
		env         env
		check, want string
	}{
		"login password":       {"", login(site.URL, site.Admin.Login, site.Admin.Password), "credentials", "problem not_an_application_password"},
		"no XML-RPC":           {`add_filter('xmlrpc_enabled', '__return_false');`, wrong, "credentials", "problem wrong_or_stripped"},
		"user resolved early":  {`add_filter('xmlrpc_enabled', '__return_false'); add_filter('rest_authentication_errors', function ($e) { is_user_logged_in(); return $e; });`, wrong, "credentials", "problem wrong"},
		"passwords off":        {`add_filter('wp_is_application_passwords_available', '__return_false');`, liveAdmin(site), "credentials", "problem disabled"},
		"members, logged in":   {membersOnly, liveAdmin(site), "batch", "ok"},
		"members, as a guest":  {membersOnly, visitor(site.URL), "api", "problem restricted"},
		"hidden index":         {`add_filter('rest_endpoints', fn($all) => array_diff_key($all, ['/' => 1]));`, liveAdmin(site), "api", "warning index_hidden"},
		"byte order mark":      {`echo "\xEF\xBB\xBF";`, liveAdmin(site), "output", "warning byte_order_mark"},
		"another home address": {`foreach (['home', 'siteurl'] as $o) add_filter("option_$o", fn($url) => str_replace('127.0.0.1', 'localhost', $url));`, visitor(site.URL), "redirects", "warning other_home"},
	} {
		t.Run(name, func(t *testing.T) {
			site.Plugin(t, c.plugin)
			code := 0
			if strings.HasPrefix(c.want, "problem") {
				code = 1
			}
			_, found := c.env.diagnose(t, code)
			expect.Equal(t, c.check, found[c.check], c.want)
		})
	}
	_, found := wrong.diagnose(t, 1, "--no-xmlrpc")
	expect.Equal(t, "--no-xmlrpc", found["credentials"], "problem wrong_or_stripped")
}

func TestLiveGeneratedCodeRoundTrips(t *testing.T) {
	site := livewp.Main(t)
	e := liveAdmin(site)
	site.Plugin(t, read(t, "testdata/live/plugin.php"))
	saved := filepath.Join(t.TempDir(), "schema.json")
	code := e.run(t, 0, "gen", "--save-schema", saved).stdout
	testGenerated(t, e, code, "live")
	expect.Equal(t, "from the saved schema", env{}.run(t, 0, "gen", "--schema", saved).stdout, code)
	for _, covered := range []string{"PageService", "UserService", "CommentService", "AttachmentService", "TagService", "WPV2Service"} {
		expect.Equal(t, "has "+covered, strings.Contains(code, covered), false)
	}
	if site.AtLeast("6.9") {
		testGenerated(t, e, e.run(t, 0, "gen", "--ability", "acme,core").stdout, "abilities")
		contains(t, visitor(site.URL).run(t, 0, "gen").stderr, "leaving out the abilities")
	}
}

func TestLiveAllOfCoreCompiles(t *testing.T) {
	e := liveAdmin(livewp.Main(t))
	testGenerated(t, e, e.run(t, 0, "gen", "--route", "/wp/v2,/oembed/1.0,/batch/v1,/wp-site-health/v1").stdout, "")
}

func TestLiveGeneratedCodeOnACF(t *testing.T) {
	site := livewp.Main(t)
	if site.PHP(t, `echo function_exists('acf_add_local_field_group');`) == "" {
		t.Skip("Advanced Custom Fields is not among the site's plugins")
	}
	site.Plugin(t, read(t, "testdata/acf/plugin.php"))
	testGenerated(t, liveAdmin(site), liveAdmin(site).run(t, 0, "gen").stdout, "acf")
}

func TestLiveExport(t *testing.T) {
	site := livewp.Main(t)
	e := liveAdmin(site)
	expect.Equal(t, "posts", len(summary(t, e.run(t, 0, "export", "posts", "-q", "search=Seed", "-q", "per_page=7").stdout)), 30)
	contains(t, e.run(t, 0, "export", "types").stdout, `"slug":"page"`)
	contains(t, e.run(t, 1, "export", "types", "--fields", "slug").stderr, "leave out --fields")
	contains(t, e.run(t, 0, "export", "block-types").stdout, `"name":"core\/paragraph"`)

	checkpoint := save(t, "")
	changes := func() []string { return summary(t, e.run(t, 0, "export", "posts", "--checkpoint", checkpoint).stdout) }
	changes()
	id := site.PHP(t, `echo wp_insert_post(['post_title' => 'Exported', 'post_status' => 'publish']);`)
	remove := func() { site.PHP(t, `wp_delete_post(`+id+`, true);`) }
	t.Cleanup(remove)
	expect.Equal(t, "after a new post", changes(), []string{"added " + id})
	remove()
	expect.Equal(t, "after its deletion", changes(), []string{"removed " + id})
}

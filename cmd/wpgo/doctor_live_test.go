package main

import (
	"maps"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
)

// healthy is what doctor tells an administrator of a site with nothing in front of it.
func healthy(t *testing.T, site *livewp.Site) map[string]string {
	want := map[string]string{
		"api": "ok", "redirects": "ok", "query": "ok", "credentials": "ok", "cache": "ok", "firewall": "ok", "headers": "ok",
		"uploads": "ok", "output": "ok", "batch": "ok", "abilities": "absent", "graphql": "absent", "companion": "absent",
	}
	if site.AtLeast("6.9") {
		want["abilities"] = "ok"
	}
	if strings.Contains(site.PHP(t, `echo class_exists('WPGraphQL') ? 'installed' : '';`), "installed") {
		want["graphql"] = "ok"
	}
	return want
}

func TestLiveBehindEachStackDoctorNamesTheFault(t *testing.T) {
	main := livewp.Main(t)
	main.Plugin(t, `add_filter('rest_pre_dispatch', function ($result, $server, $request) {
		if ($request->get_method() !== 'GET') update_option('doctor_wrote', $request->get_route());
		return $result;
	}, 10, 3);`)
	t.Cleanup(func() {
		expect.Equal(t, "route written to", main.PHP(t, `echo get_option('doctor_wrote'); delete_option('doctor_wrote');`), "")
	})

	type checks = map[string]string
	unprobed := func(name, finding string) checks {
		return checks{name: finding, "cache": "skipped", "firewall": "skipped", "headers": "skipped", "uploads": "skipped"}
	}
	usual := healthy(t, main)
	for stack, differences := range map[livewp.Stack]checks{
		livewp.Nginx:                     {"uploads": "absent"},
		livewp.Varnish:                   {"uploads": "absent"},
		livewp.Apache:                    {},
		livewp.NginxCacheA:               {"uploads": "absent", "cache": "problem keeps_private"},
		livewp.NginxCacheB:               {"uploads": "absent", "cache": "warning serves_visitors_copy"},
		livewp.NginxCacheC:               {"uploads": "absent", "cache": "problem keeps_private"},
		livewp.VarnishCookiesOnly:        {"uploads": "absent", "cache": "warning serves_visitors_copy"},
		livewp.NginxCacheLooseKey:        {"uploads": "absent", "cache": "problem ignores_query"},
		livewp.NginxSmallBuffer:          {"uploads": "absent", "headers": "warning small_buffer"},
		livewp.ModSecurity:               {"firewall": "warning blocks_batches"},
		livewp.ModSecurityDefaults:       {"firewall": "problem blocks_content"},
		livewp.NginxDropsQuery:           unprobed("query", "problem dropped"),
		livewp.ApacheStripsAuthorization: unprobed("credentials", "problem stripped"),
	} {
		t.Run(string(stack), func(t *testing.T) {
			want, code := maps.Clone(usual), 0
			for name, finding := range differences {
				if want[name] = finding; strings.HasPrefix(finding, "problem") {
					code = 1
				}
			}
			report, found := liveAdmin(livewp.Behind(t, stack).Site).diagnose(t, code)
			expect.Equal(t, "checks", found, want)
			if stack == livewp.ModSecurity {
				contains(t, report.String(), "403 to DELETE")
			}
		})
	}
}

func TestLiveBehindAStagingPasswordDoctorGivesTheWayIn(t *testing.T) {
	for _, stack := range []livewp.Stack{livewp.NginxStaging, livewp.ApacheStaging} {
		report, found := liveAdmin(livewp.Behind(t, stack).Site).diagnose(t, 1)
		expect.Equal(t, string(stack), found["api"], "problem server_login")
		contains(t, report.Checks[0].Remedy, "auth.Cookie")
	}
}

func TestLiveBehindACacheThatKeepsEverythingDoctorIsNotFooled(t *testing.T) {
	site := livewp.Behind(t, livewp.NginxCacheC).Site
	liveAdmin(site).diagnose(t, 1)
	_, found := login(site.URL, site.Admin.Login, wrongPassword).diagnose(t, 1)
	expect.Equal(t, "a wrong password after the right one", found["credentials"], "problem wrong")
	// A subscriber is told what a visitor is, so a cache cannot show.
	_, found = login(site.URL, site.Reader.Login, site.Reader.AppPassword).diagnose(t, 0)
	expect.Equal(t, "cache for a subscriber", found["cache"], "skipped")
}

func TestLiveDoctorNamesAnOutage(t *testing.T) {
	site := livewp.Main(t)
	for cause, plugin := range map[string]string{
		"database":     `$GLOBALS['wpdb']->error = 'gone'; dead_db();`,
		"maintenance":  `header('Retry-After: 600'); wp_die('Briefly unavailable.', 'Maintenance', 503);`,
		"server_error": `no_such_function();`,
	} {
		t.Run(cause, func(t *testing.T) {
			site.Plugin(t, plugin)
			_, found := liveAdmin(site).diagnose(t, 1)
			expect.Equal(t, "api", found["api"], "problem "+cause)
		})
	}
}

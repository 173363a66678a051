package coverage_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/internal/testing/coverage"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/site"
)

// These routes make WordPress send requests of its own. A filter answers every one of them.

func init() {
	const tests = "/wp-site-health/v1/tests/"
	bind("site",
		coverage.Binding{Routes: []string{"/wp/v2/plugins"}, Model: site.Plugin{}, Query: site.PluginQuery{}, Input: site.PluginInstallInput{}},
		coverage.Binding{Routes: []string{"/wp/v2/plugins/{plugin}"}, Model: site.Plugin{}, Input: site.PluginInput{}},
		coverage.Binding{
			Routes: []string{
				tests + "background-updates", tests + "loopback-requests", tests + "https-status",
				tests + "dotorg-communication", tests + "authorization-header", tests + "page-cache",
			},
			Model: site.HealthResult{},
		},
		coverage.Binding{
			Routes: []string{"/wp-site-health/v1/directory-sizes"}, Model: site.DirectorySizes{},
			Except: map[string]string{"raw": "it is always 0"},
		},
		coverage.Binding{Routes: []string{"/oembed/1.0/embed"}, Model: site.OEmbed{}, Query: site.OEmbedQuery{}, Params: []string{"format"}},
		coverage.Binding{
			Routes: []string{"/oembed/1.0/proxy"}, Model: site.OEmbed{}, Query: site.OEmbedProxyQuery{},
			Except: map[string]string{"format": "WordPress does not read it"},
		},
	)
	exercise("site", "plugins", sitePlugins)
	exercise("site", "health", siteHealth)
	exercise("site", "oembed", siteOEmbed)
	exercise("site", "oembed-proxy", siteOEmbedProxy)
}

// siteAnswer answers the site's requests with PHP that sees $url and $args, and returns a body or null for a 404.
func siteAnswer(t *testing.T, wp *livewp.Site, php string) {
	t.Helper()
	wp.Plugin(t, `add_filter('pre_http_request', function ($_, $args, $url) {
		$body = (function () use ($args, $url) {`+php+`})();
		$status = $body === null ? 404 : 200;
		return ['headers' => [], 'cookies' => [], 'body' => (string) $body, 'response' => ['code' => $status, 'message' => get_status_header_desc($status)]];
	}, 10, 3);`)
}

func siteErrorCode(err error) string {
	if refusal, refused := errors.AsType[*rest.Error](err); refused {
		return refusal.Code
	}
	return ""
}

func sitePlugins(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx := t.Context()
	siteAnswer(t, wp, `
		if (str_contains($url, '/plugins/info/')) {
			return json_encode(str_contains($url, 'tide')
				? ['slug' => 'tide', 'download_link' => 'https://downloads.example.test/tide.zip', 'language_packs' => []]
				: ['error' => 'Plugin not found.']);
		}
		if (str_ends_with($url, '/tide.zip')) {
			$zip = new ZipArchive();
			$zip->open($args['filename'], ZipArchive::OVERWRITE);
			$zip->addFromString('tide/tide.php', "<?php /*\nPlugin Name: Tide\nPlugin URI: https://example.test/tide\nDescription: High \"water\"\n"
				. "Version: 1.10\nAuthor: Ada\nAuthor URI: https://example.test/ada\nRequires at least: 6.0\nRequires PHP: 7.4\nText Domain: tides\n*/");
			$zip->close();
			return '';
		}
		return str_contains($url, 'api.wordpress.org') ? '{"plugins":[],"themes":[],"offers":[],"translations":[],"no_update":[]}' : null;`)
	t.Cleanup(func() {
		wp.PHP(t, `deactivate_plugins('tide/tide.php'); WP_Filesystem(); $GLOBALS['wp_filesystem']->delete(WP_PLUGIN_DIR . '/tide', true);`)
	})

	installed := expect.Must(client.Plugins.Install(ctx, site.PluginInstallInput{Slug: "tide", Status: site.PluginActive}))(t)
	expect.Equal(t, "installed", *installed, site.Plugin{
		ID: "tide/tide", Status: site.PluginActive, Name: "Tide", Version: "1.10", PluginURI: "https://example.test/tide",
		Author: "Ada", AuthorURI: "https://example.test/ada", RequiresWP: "6.0", RequiresPHP: "7.4", TextDomain: "tides",
		Description: rest.Rendered{Raw: `High "water"`, Rendered: `High &#8220;water&#8221; <cite>By <a href="https://example.test/ada">Ada</a>.</cite>`},
		Links:       installed.Links,
	})
	_, err := client.Plugins.Install(ctx, site.PluginInstallInput{Slug: "tide"})
	expect.Equal(t, "installing twice", siteErrorCode(err), "folder_exists")
	_, err = client.Plugins.Install(ctx, site.PluginInstallInput{Slug: "nothing"})
	siteWantError(t, "installing an unknown plugin", err, rest.ErrNotFound)

	expect.Equal(t, "by file name", expect.Must(client.Plugins.Get(ctx, "tide/tide.php"))(t).Name, "Tide")
	found := func(status site.PluginStatus) int {
		return len(expect.Must(client.Plugins.List(ctx, site.PluginQuery{Search: "Tide", Status: []site.PluginStatus{status}}))(t))
	}
	expect.Equal(t, "active and inactive matches", []int{found(site.PluginActive), found(site.PluginInactive)}, []int{1, 0})

	expect.Equal(t, "deleting while active", siteErrorCode(client.Plugins.Delete(ctx, installed.ID)), "rest_cannot_delete_active_plugin")
	updated := expect.Must(client.Plugins.Update(ctx, installed.ID, site.PluginInput{Status: site.PluginInactive}))(t)
	expect.Equal(t, "status", updated.Status, site.PluginInactive)
	expect.NoError(t, client.Plugins.Delete(ctx, installed.ID))
	_, err = client.Plugins.Get(ctx, installed.ID)
	siteWantError(t, "after deleting", err, rest.ErrNotFound)
}

func siteHealth(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	siteAnswer(t, wp, `return str_starts_with($url, 'https://127.') && !is_ssl() ? null : '{}';`)
	https := site.HealthRecommended
	if strings.HasPrefix(wp.URL, "https:") {
		https = site.HealthGood
	}
	for test, want := range map[site.HealthTest]struct {
		name   string
		status site.HealthStatus
	}{
		site.HealthBackgroundUpdates:   {"background_updates", site.HealthCritical}, // the test sites turn them off
		site.HealthDotOrg:              {"dotorg_communication", site.HealthGood},
		site.HealthHTTPS:               {"https_status", https},
		site.HealthLoopback:            {"loopback_requests", site.HealthGood},
		site.HealthPageCache:           {"page_cache", site.HealthRecommended},
		site.HealthAuthorizationHeader: {"authorization_header", site.HealthRecommended},
	} {
		result := expect.Must(client.Health.Run(t.Context(), test))(t)
		expect.Equal(t, string(test), []any{result.Test, result.Status, result.Badge.Color}, []any{want.name, want.status, "blue"})
		if result.Label == "" || result.Badge.Label == "" || !strings.Contains(result.Description, "<p>") {
			t.Errorf("%s is not explained: %+v", test, result)
		}
	}

	wp.PHP(t, `wp_upload_dir();`) // makes the folder, without which WordPress 6.1 gives up
	sizes := expect.Must(client.Health.DirectorySizes(t.Context()))(t)
	if sizes.WordPress.Bytes < 1<<20 || sizes.Themes.Bytes == 0 || !strings.HasSuffix(sizes.Database.Size, "B") {
		t.Errorf("implausible sizes: %+v", sizes)
	}
}

func siteOEmbed(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	q := site.OEmbedQuery{URL: wp.URL + "/hello-world/", MaxWidth: 480}
	embed := expect.Must(client.OEmbed.Get(t.Context(), q, rest.Anonymous()))(t)
	expect.Equal(t, "embed", []any{embed.Type, embed.Version, embed.Title, embed.ProviderURL, embed.Width.Pixels(), embed.Height.Pixels()},
		[]any{site.OEmbedRich, "1.0", "Hello world!", wp.URL, 480, 270})
	expect.Equal(t, "has a frame", strings.Contains(embed.HTML, "<iframe"), true)
	document := string(expect.Must(client.OEmbed.GetXML(t.Context(), q))(t))
	expect.Equal(t, "XML has the title", strings.Contains(document, "<title>Hello world!</title>"), true)

	q.URL = wp.URL + "/nothing/"
	_, err := client.OEmbed.Get(t.Context(), q)
	siteWantError(t, "no such post", err, rest.ErrNotFound)
	_, err = client.OEmbed.GetXML(t.Context(), q)
	siteWantError(t, "no such post, in XML", err, rest.ErrNotFound)
}

func siteOEmbedProxy(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	wp.Plugin(t, `add_filter('rest_oembed_ttl', fn() => -1);
		add_action('init', fn() => wp_oembed_add_provider('https://radio.example.test/*', 'https://radio.example.test/oembed'));`)
	siteAnswer(t, wp, `
		parse_str((string) parse_url($url, PHP_URL_QUERY), $asked);
		return !str_starts_with($url, 'https://radio.example.test/oembed') ? null : json_encode([
			'version' => 1, 'type' => 'rich', 'title' => "Up to $asked[maxwidth]", 'html' => '<iframe></iframe>', 'cache_age' => '3600',
			'width' => '100%', 'height' => (int) $asked['maxheight'], 'thumbnail_url' => 'https://radio.example.test/1.png', 'thumbnail_width' => null,
		]);`)
	embed := expect.Must(client.OEmbed.Proxy(t.Context(), site.OEmbedProxyQuery{URL: "https://radio.example.test/1", MaxWidth: 300, MaxHeight: 120}))(t)
	expect.Equal(t, "embed", *embed, site.OEmbed{
		Version: "1", Type: site.OEmbedRich, Title: "Up to 300", HTML: "<iframe></iframe>", CacheAge: 3600,
		Width: "100%", Height: "120", ThumbnailURL: "https://radio.example.test/1.png",
	})

	audio := expect.Must(client.OEmbed.Proxy(t.Context(), site.OEmbedProxyQuery{URL: "https://files.example.test/a.mp3", Discover: new(false)}))(t)
	expect.Equal(t, "an audio file gets a player", strings.Contains(audio.HTML, "a.mp3"), true)
	_, err := client.OEmbed.Proxy(t.Context(), site.OEmbedProxyQuery{URL: "https://unknown.example.test/"})
	siteWantError(t, "no provider", err, rest.ErrNotFound)
}

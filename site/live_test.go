package site_test

import (
	"errors"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/site"
)

// Each operation is checked on the ordinary site in internal/testing/coverage. These are the other ways of hosting.

const installTide = `wp_mkdir_p(WP_PLUGIN_DIR . '/high tide 1.0'); file_put_contents(WP_PLUGIN_DIR . '/high tide 1.0/tide.php', '<?php /* Plugin Name: Tide */');`

func withTide(t *testing.T, wp *livewp.Site) (id string) {
	wp.PHP(t, installTide)
	t.Cleanup(func() {
		wp.PHP(t, `deactivate_plugins('high tide 1.0/tide.php'); delete_plugins(['high tide 1.0/tide.php']);`)
	})
	return "high tide 1.0/tide"
}

func TestLiveOddRoutesWorkUnderAnyPermalinks(t *testing.T) {
	for _, kind := range []livewp.Kind{livewp.PlainPermalinks, livewp.IndexPermalinks, livewp.Subdirectory} {
		t.Run(string(kind), func(t *testing.T) {
			ctx, wp := t.Context(), livewp.Variant(t, kind)
			client := liveclient.Admin(t, wp)
			route, describeErr := client.Indexes.Describe(ctx, "/wp/v2/tags")
			id := withTide(t, wp)
			plugin, pluginErr := client.Plugins.Get(ctx, id)
			_, xmlErr := client.OEmbed.GetXML(ctx, site.OEmbedQuery{URL: wp.URL + "/?p=1"})
			if err := errors.Join(describeErr, pluginErr, xmlErr, client.Plugins.Delete(ctx, id)); err != nil {
				t.Fatal(err)
			}
			equal(t, []string{route.Schema.Title, plugin.Name}, []string{"tag", "Tide"})
			if _, err := client.Plugins.Get(ctx, id); !errors.Is(err, rest.ErrNotFound) {
				t.Errorf("after Delete, error = %v, want ErrNotFound", err)
			}
		})
	}
}

func TestLiveNetwork(t *testing.T) {
	ctx, network := t.Context(), livewp.Variant(t, livewp.Multisite)
	member := liveclient.Admin(t, network.Members[0])
	id := withTide(t, network)
	_, activateErr := liveclient.Admin(t, network).Plugins.Update(ctx, id, site.PluginInput{Status: site.PluginNetworkActive})
	plugin, getErr := member.Plugins.Get(ctx, id)
	settings, settingsErr := member.Settings.Get(ctx)
	if err := errors.Join(activateErr, getErr, settingsErr); err != nil {
		t.Fatal(err)
	}
	equal(t, plugin.Status, site.PluginNetworkActive)
	equal(t, settings.URL+settings.Email, "")
	if _, err := member.Health.DirectorySizes(ctx); !errors.Is(err, rest.ErrForbidden) {
		t.Errorf("DirectorySizes: error = %v, want ErrForbidden", err)
	}
}

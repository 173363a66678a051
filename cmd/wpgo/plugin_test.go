package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
)

func TestPluginNeedsAFileThatCanBeWritten(t *testing.T) {
	t.Parallel()
	contains(t, env{}.run(t, 2, "plugin").stderr, "name the file with -o")
	contains(t, env{}.run(t, 1, "plugin", "-o", t.TempDir()).stderr, "not a regular file")
}

func TestLivePluginIsInstalledByWordPressAndReportedByDoctor(t *testing.T) {
	site := livewp.Main(t)
	archive := filepath.Join(t.TempDir(), "plugin.zip")
	env{}.run(t, 0, "plugin", "-o", archive)
	t.Cleanup(func() {
		left := site.PHP(t, fmt.Sprintf(`deactivate_plugins(%[1]q); delete_plugins([%[1]q]); global $wpdb;
			echo json_encode([glob(WP_PLUGIN_DIR . '/wpgo*'), $wpdb->get_col("SHOW TABLES LIKE '%%wpgo%%'"),
				$wpdb->get_col("SELECT option_name FROM $wpdb->options WHERE option_name LIKE 'wpgo%%' OR option_name = 'cron' AND option_value LIKE '%%wpgo%%'")]);`, livewp.CompanionFile))
		expect.Equal(t, "files, tables and options after deleting it", left, "[[],[],[]]")
	})
	installed := site.PHP(t, fmt.Sprintf(`require_once ABSPATH . 'wp-admin/includes/class-wp-upgrader.php';
		remove_all_actions('upgrader_process_complete'); // they ask wordpress.org for updates
		$upgrader = new Plugin_Upgrader(new WP_Ajax_Upgrader_Skin());
		$upgrader->install(%q) === true || livewp_fail($upgrader->skin->get_error_messages());
		echo $upgrader->plugin_info();`, archive))
	expect.Equal(t, "installed", installed, livewp.CompanionFile)
	site.SwitchCompanion(t, true)

	_, found := liveAdmin(site).diagnose(t, 0)
	expect.Equal(t, "active", found["companion"], "ok")
	site.PHP(t, `global $wpdb; $wpdb->query("DROP TABLE {$wpdb->prefix}wpgo_keys");`)
	report, found := liveAdmin(site).diagnose(t, 1)
	expect.Equal(t, "without its table", found["companion"], "problem broken")
	contains(t, report.String(), "wp_wpgo_keys")
}

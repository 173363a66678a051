package livewp

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/wordpress/wordpress/companion/plugin"
)

// CompanionFile is the name by which WordPress knows the companion plugin.
const CompanionFile = "wpgo-companion/wpgo-companion.php"

// Companion activates the companion plugin until the test ends, and then uninstalls it.
// On a network it is active on every member.
func (s *Site) Companion(t testing.TB) {
	t.Helper()
	plugins := filepath.Join(s.dir, "www", s.path, "wp-content", "plugins")
	folder := filepath.Join(plugins, filepath.Dir(CompanionFile))
	archive, err := plugin.Zip()
	if err != nil {
		t.Fatalf("livewp: %v", err)
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err == nil {
		err = os.RemoveAll(folder) // of a test that was killed
	}
	if err == nil {
		err = os.CopyFS(plugins, files)
	}
	if err != nil {
		t.Fatalf("livewp: %v", err)
	}
	t.Cleanup(func() {
		s.PHP(t, `deactivate_plugins('`+CompanionFile+`'); uninstall_plugin('`+CompanionFile+`');`)
		if err := os.RemoveAll(folder); err != nil {
			t.Errorf("livewp: %v", err)
		}
	})
	s.SwitchCompanion(t, true)
}

// SwitchCompanion activates or deactivates the plugin that [Site.Companion] installed. Its tables stay.
func (s *Site) SwitchCompanion(t testing.TB, on bool) {
	t.Helper()
	if on {
		s.PHP(t, `$failure = activate_plugin('`+CompanionFile+`', '', is_multisite()); $failure && livewp_fail($failure);`)
	} else {
		s.PHP(t, `deactivate_plugins('`+CompanionFile+`');`)
	}
}

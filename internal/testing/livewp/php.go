package livewp

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// PHP runs code with WordPress and its admin functions loaded, as the
// administrator, and returns what it printed. The opening tag is optional. An
// exception, a fatal error, wp_die or a non-zero exit fails the test.
// It may be called from a cleanup function.
func (s *Site) PHP(t testing.TB, code string) string {
	t.Helper()
	return s.runPHP(t, withoutOpeningTag(code), filepath.Join(s.set, "php", "eval.php"))
}

// Plugin installs source as a must-use plugin, from the next request until the
// test ends. The opening tag is optional. Plugins load in the order they were
// installed, and on a network they apply to every member.
func (s *Site) Plugin(t testing.TB, source string) {
	t.Helper()
	source = "<?php " + withoutOpeningTag(source)
	s.runPHP(t, source, "-l")

	// A name that was never used cannot be in the opcode cache, and the rename
	// keeps a request in flight from loading half a file.
	name := fmt.Sprintf("test-%d", time.Now().UnixNano())
	draft := filepath.Join(s.dir, "www", s.path, "wp-content", "mu-plugins", name)
	if err := os.WriteFile(draft, []byte(source), 0o600); err != nil {
		t.Fatalf("livewp: %v", err)
	}
	if err := os.Rename(draft, draft+".php"); err != nil {
		t.Fatalf("livewp: %v", err)
	}
	t.Cleanup(func() {
		if err := os.Remove(draft + ".php"); err != nil {
			t.Errorf("livewp: %v", err)
		}
	})
}

func (s *Site) runPHP(t testing.TB, stdin string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	// Not tied to t.Context, which has ended by the time cleanups run.
	cmd := exec.Command(filepath.Join(s.set, "php", "cli"), args...)
	cmd.Env = append(os.Environ(), "LIVEWP_SITE="+s.dir, "LIVEWP_MEMBER="+s.member)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("livewp: PHP failed: %v\n%s%s", err, &stderr, out)
	}
	if stderr.Len() > 0 {
		t.Logf("livewp: %s", &stderr)
	}
	return string(out)
}

func withoutOpeningTag(code string) string {
	return strings.TrimPrefix(strings.TrimSpace(code), "<?php")
}

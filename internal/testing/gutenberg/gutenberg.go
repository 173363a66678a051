// Package gutenberg gives live tests real block content, and the verdict of a real editor.
package gutenberg

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/livewp"
)

func mustJSON(t testing.TB, v any) []byte {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// PHP runs the body of a function of $input inside WordPress, and gives what that returns.
func PHP[T any](t testing.TB, input any, body string) (result T) {
	t.Helper()
	out := livewp.Main(t).PHP(t, `echo json_encode((function ($input) {`+body+`})(json_decode(base64_decode('`+
		base64.StdEncoding.EncodeToString(mustJSON(t, input))+`'), true)));`)
	if err := json.Unmarshal([]byte(out), &result); err != nil {
		t.Fatalf("%v: %.500s", err, out)
	}
	return result
}

// ThemeDocuments returns the templates, parts and patterns of Debian's themes, and WordPress's own patterns.
func ThemeDocuments(t testing.TB) []string {
	t.Helper()
	documents := PHP[[]string](t, nil, `
		$themes = dirname(realpath(ABSPATH . WPINC), 2) . '/themes';
		$documents = array_map('file_get_contents', glob("$themes/*/{templates,parts}/*.html", GLOB_BRACE));
		foreach (glob("$themes/*/patterns/*.php") as $pattern) {
			ob_start();
			include $pattern;
			$documents[] = ob_get_clean();
		}
		foreach (glob(ABSPATH . WPINC . '/block-patterns/*.php') as $pattern) {
			$documents[] = (include $pattern)['content'];
		}
		return $documents;`)
	if len(documents) < 25 {
		t.Fatalf("found only %d documents in the themes", len(documents))
	}
	return documents
}

// Verdict is what an editor makes of a document.
type Verdict struct {
	Invalid, Migrated, Unknown []string
	Saved                      string
}

// Judge opens each document in the editor of the main site.
func Judge(t *testing.T, documents []string) (verdicts []Verdict) {
	t.Helper()
	scripts := PHP[[]string](t, nil, `
		$scripts = wp_scripts();
		$scripts->all_deps('wp-block-library');
		$handles = preg_grep('/^(lodash|wp-polyfill|regenerator)/', $scripts->to_do, PREG_GREP_INVERT);
		$sources = array_filter(array_map(fn($handle) => $scripts->registered[$handle]->src, $handles));
		return array_values(array_map(fn($source) => ABSPATH . $source, $sources));`)
	run := func(cmd *exec.Cmd) []byte {
		var stderr strings.Builder
		cmd.Stderr = &stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s", cmd, err, stderr.String()[max(0, stderr.Len()-2000):])
		}
		return out
	}
	_, self, _, _ := runtime.Caller(0)
	tools := filepath.Join(filepath.Dir(self), "../../../scripts/editor")
	modules := run(exec.CommandContext(t.Context(), filepath.Join(tools, "install")))
	node := exec.CommandContext(t.Context(), "node", filepath.Join(tools, "judge.cjs"))
	node.Env = append(os.Environ(), "NODE_PATH="+strings.TrimSpace(string(modules)))
	node.Stdin = bytes.NewReader(mustJSON(t, map[string][]string{"scripts": scripts, "documents": documents}))
	if err := json.Unmarshal(run(node), &verdicts); err != nil || len(verdicts) != len(documents) {
		t.Fatalf("%d verdicts on %d documents: %v", len(verdicts), len(documents), err)
	}
	return verdicts
}

package main

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/wptest"
)

// shell runs a program for which $WPGO is wpgo, and returns all that it prints.
func (e env) shell(t *testing.T, code int, program string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(err)
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(e.over(), "WPGO_TEST_MAIN=1", "WPGO="+os.Args[0], "SHELL=/bin/sh")
	out, err := cmd.CombinedOutput()
	if got := exitCode(t, err); got != code {
		t.Fatalf("%q exited with %d, want %d\n%.2000s", args, got, code, out)
	}
	return string(out)
}

// screen returns the lines that a terminal shows once carriage returns have had their effect.
func screen(printed string) (lines []string) {
	for line := range strings.Lines(printed) {
		var cells []rune
		for part := range strings.SplitSeq(strings.TrimSuffix(line, "\n"), "\r") {
			over := []rune(part)
			cells = append(over, cells[min(len(over), len(cells)):]...)
		}
		lines = append(lines, strings.TrimSpace(string(cells)))
	}
	return lines
}

func TestProgressBarIsDrawnOnATerminalAndLeavesNoTrace(t *testing.T) {
	t.Parallel()
	site, ids := seeded(t, 250)
	output := save(t, "")
	onTerminal := func(code int, args string) string {
		e := append(visitor(site.URL), "OUT="+output, "CHECKPOINT="+save(t, ""))
		return e.shell(t, code, "script", "-qec", `"$WPGO" export posts `+args, filepath.Join(t.TempDir(), "typescript"))
	}
	const done = "wpgo: lines written: 250"

	printed := onTerminal(0, `>"$OUT"`)
	contains(t, printed, "(0/250)")
	expect.Equal(t, "screen", screen(printed), []string{done})
	expect.Equal(t, "file", summary(t, read(t, output)), ids)

	lines := screen(onTerminal(0, ""))
	expect.Equal(t, "lines beside the bar", summary(t, strings.Join(lines[:len(lines)-1], "\n")), ids)

	printed = onTerminal(0, `--checkpoint "$CHECKPOINT" >"$OUT"`)
	contains(t, printed, "exporting")
	expect.Equal(t, "screen without a total", screen(printed), []string{done})

	expect.Equal(t, "--quiet", onTerminal(0, `--quiet >"$OUT"`), "")

	site.Inject(wptest.Fault{Route: "/wp/v2/posts", Skip: 1, Status: http.StatusForbidden, Code: "blocked"})
	printed = onTerminal(1, `>"$OUT"`)
	contains(t, printed, "exporting")
	expect.Equal(t, "error on a line of its own", strings.HasPrefix(screen(printed)[0], "wpgo: "), true)
}

func TestPublishDrawsABarThatLeavesNoTrace(t *testing.T) {
	t.Parallel()
	e := append(admin(wptest.NewServer(t)), "DIR="+articles.save(t))
	printed := e.shell(t, 0, "script", "-qec", `cd "$DIR" && "$WPGO" publish --dry-run .`, filepath.Join(t.TempDir(), "typescript"))
	contains(t, printed, "(0/3)")
	expect.Equal(t, "screen", screen(printed), []string{"would create md-one.md", "would create md-three.md", "would create sub/MD Two.md",
		"wpgo: dry run: 3 created, 0 updated, 0 unchanged"})
}

func TestFailedWriteLeavesGensOldFile(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--output", "--save-schema"} {
		file := save(t, "")
		env{}.run(t, 0, "gen", "--schema", oddSchema, "--ability", "acme", flag, file)
		old := read(t, file)
		// The limit on a file's size stands in for a full disk.
		contains(t, env{}.shell(t, 1, "sh", "-c", `ulimit -f 1; exec "$WPGO" gen --schema "$@"`, "sh", oddSchema, flag, file), "cannot write "+file)
		expect.Equal(t, flag, read(t, file), old)
		left, err := os.ReadDir(filepath.Dir(file))
		expect.NoError(t, err)
		expect.Equal(t, "files in the folder", len(left), 1)
	}
}

func TestGenKeepsALinkAndPermissions(t *testing.T) {
	t.Parallel()
	file, dir := save(t, ""), t.TempDir()
	link, fresh := filepath.Join(dir, "wp.go"), filepath.Join(dir, "schema.json")
	expect.NoError(t, os.Symlink(file, link))
	env{}.shell(t, 0, "sh", "-c", `umask 027; exec "$WPGO" gen --schema "$@"`, "sh", oddSchema, "-o", link, "--save-schema", fresh)
	contains(t, read(t, file), "package wp")
	for name, want := range map[string]os.FileMode{file: 0o600, fresh: 0o640} {
		info, err := os.Stat(name)
		expect.NoError(t, err)
		expect.Equal(t, name, info.Mode(), want)
	}
}

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/wordpress/wordpress/wptest"
)

// TestMain lets the test binary stand in for wpgo, so that tests see what a shell would.
func TestMain(m *testing.M) {
	if os.Getenv("WPGO_TEST_MAIN") != "" {
		main()
	}
	m.Run()
}

type env []string

func login(url, user, password string) env {
	return env{"WP_URL=" + url, "WP_USER=" + user, "WP_APP_PASSWORD=" + password}
}

func admin(site *wptest.Server) env {
	return login(site.URL, site.Admin.Username, site.Admin.AppPassword)
}

func visitor(url string) env { return env{"WP_URL=" + url} }

// over returns the process's environment with e in place of its own site and credentials.
func (e env) over() []string {
	return slices.Concat(os.Environ(), login("", "", ""), env{"GOPACKAGE=", "GORACE=atexit_sleep_ms=0"}, e)
}

func (e env) command(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = append(e.over(), "WPGO_TEST_MAIN=1")
	return cmd
}

type outcome struct{ stdout, stderr string }

// run fails the test unless wpgo exits with the given code.
func (e env) run(t *testing.T, code int, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := e.command(t, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if got := exitCode(t, cmd.Run()); got != code {
		t.Fatalf("wpgo %q exited with %d, want %d\n%s%.2000s", args, got, code, &stderr, &stdout)
	}
	return outcome{stdout.String(), stderr.String()}
}

func exitCode(t *testing.T, err error) int {
	t.Helper()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	check(t, err)
	return 0
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t *testing.T, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("missing %q in:\n%.3000s", want, text)
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	check(t, err)
	return string(data)
}

func save(t *testing.T, content string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "saved")
	check(t, os.WriteFile(name, []byte(content), 0o600))
	return name
}

// resaved returns content as editors and PowerShell save it.
func resaved(t *testing.T, content string) map[string]string {
	t.Helper()
	crlf := strings.ReplaceAll(content, "\n", "\r\n")
	forms := map[string]string{"BOM": "\ufeff" + content, "CRLF": crlf}
	for name, order := range map[string]unicode.Endianness{"UTF-16LE": unicode.LittleEndian, "UTF-16BE": unicode.BigEndian} {
		var err error
		forms[name], err = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		check(t, err)
	}
	return forms
}

func TestMistakesInUsageAreNamedAndExitWith2(t *testing.T) {
	t.Parallel()
	site := wptest.NewServer(t)
	for _, c := range []struct {
		env  env
		args []string
		want string
	}{
		{nil, nil, "WP_APP_PASSWORD"},
		{nil, []string{"docter"}, "doctor"},
		{nil, []string{"doctor"}, "WP_URL is not set"},
		{env{"WP_URL=" + site.URL, "WP_USER=admin"}, []string{"doctor"}, "set both"},
		{nil, []string{"doctor", strings.Replace(site.URL, "//", "//admin:secret@", 1)}, "put those in WP_USER"},
		{admin(site), []string{"doctor", "--password=secret"}, "unknown flag"},
		{admin(site), []string{"export"}, "1 arg"},
		{admin(site), []string{"export", site.URL + "/wp-json/wp/v2/posts"}, "give a route"},
		{admin(site), []string{"export", "posts", "-q", "status"}, "name=value"},
		{admin(site), []string{"export", "posts?page=2"}, "cannot have page"},
		{admin(site), []string{"export", "posts", "--checkpoint="}, "needs the name"},
		{admin(site), []string{"export", "posts", "--full"}, "needs --checkpoint"},
		{admin(site), []string{"gen", "--package", "my-site"}, "name of a Go package"},
		{admin(site), []string{"gen", "-o", save(t, "package mine\n")}, "not written by wpgo"},
	} {
		got := c.env.run(t, 2, c.args...)
		contains(t, got.stderr, c.want)
		if got.stdout != "" || strings.Contains(got.stderr, "secret") {
			t.Errorf("wpgo %q printed %+v", c.args, got)
		}
	}
	equal(t, "requests", len(site.Requests()), 0)
	contains(t, env{}.run(t, 0, "--help").stdout, "Exit codes")
}

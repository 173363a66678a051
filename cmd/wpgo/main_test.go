package main

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/wordpress/wordpress/internal/testing/expect"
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

func (e env) command(t testing.TB, args ...string) *exec.Cmd {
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
	expect.NoError(t, err)
	return 0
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
	expect.NoError(t, err)
	return string(data)
}

func save(t *testing.T, content string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "saved")
	expect.NoError(t, os.WriteFile(name, []byte(content), 0o600))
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
		expect.NoError(t, err)
	}
	return forms
}

func TestMistakesInUsageAreNamedAndExitWith2(t *testing.T) {
	t.Parallel()
	site := wptest.NewServer(t)
	withPassword := strings.Replace(site.URL, "//", "//admin:my secret@", 1)
	for _, c := range []struct {
		env  env
		args []string
		want string
	}{
		{nil, nil, "WP_APP_PASSWORD"},
		{nil, []string{"--url", site.URL}, "give a command"},
		{nil, []string{"completion"}, "give a command"},
		{nil, []string{"completion", "bsh"}, "unknown command"},
		{nil, []string{"help", "docter"}, "unknown command"},
		{nil, []string{"docter"}, "doctor"},
		{nil, []string{withPassword}, "unknown command"},
		{admin(site), []string{"gen", withPassword}, "unknown command"},
		{admin(site), []string{"doctor", "-psecret"}, "unknown shorthand flag"},
		{admin(site), []string{"doctor", ""}, "address is empty"},
		{admin(site), []string{"export", "posts", "--url="}, "--url is empty"},
		{admin(site), []string{"gen", "--schema="}, "--schema is empty"},
		{admin(site), []string{"gen", "--route="}, "--route is empty"},
		{visitor(site.URL), []string{"export", "posts", "--edit"}, "set WP_USER"},
		{admin(site), []string{"export", strings.TrimPrefix(withPassword, "http://")}, "give a route"},
		{admin(site), []string{"export", "localhost/wp-json/wp/v2/posts"}, "give a route"},
		{nil, []string{"doctor"}, "WP_URL is not set"},
		{env{"WP_URL=" + site.URL, "WP_USER=admin"}, []string{"doctor"}, "set both"},
		{nil, []string{"doctor", withPassword}, "put those in WP_USER"},
		{admin(site), []string{"doctor", "--password=secret"}, "unknown flag"},
		{admin(site), []string{"export"}, "1 arg"},
		{admin(site), []string{"export", "posts", "--markdown="}, "--markdown is empty"},
		{admin(site), []string{"export", "posts", "--force"}, "needs --markdown"},
		{visitor(site.URL), []string{"export", "posts", "--markdown", t.TempDir()}, "set WP_USER"},
		{visitor(site.URL), []string{"publish", t.TempDir()}, "set WP_USER"},
		{admin(site), []string{"publish", ""}, "not a folder"},
		{admin(site), []string{"export", site.URL + "/wp-json/wp/v2/posts"}, "give a route"},
		{admin(site), []string{"export", "posts", "-q", "key:secret"}, "name=value"},
		{admin(site), []string{"export", "posts?page=2"}, "cannot have page"},
		{admin(site), []string{"export", "posts", "--checkpoint="}, "--checkpoint is empty"},
		{admin(site), []string{"export", "posts", "--checkpoint=-"}, "needs the name"},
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
	expect.Equal(t, "requests", len(site.Requests()), 0)
}

func TestHelpThatIsAskedForSucceeds(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]string{
		"--help": "Exit codes", "help": "Exit codes", "help gen": "--save-schema", "--version": "wpgo version", "completion bash": "__start_wpgo",
	} {
		contains(t, env{}.run(t, 0, strings.Fields(args)...).stdout, want)
	}
}

func TestAddressAndPasswordAreTakenAsPasted(t *testing.T) {
	t.Parallel()
	site := wptest.NewServer(t, takesProbes)
	bare := strings.ReplaceAll(site.Admin.AppPassword, " ", "")
	for address, password := range map[string]string{
		site.URL + "/":                    bare,
		site.URL + "/wp-admin/edit.php?a": " " + bare[:4] + " " + bare[4:] + "\r",
		" " + site.URL + "/wp-json/":      site.Admin.AppPassword,
	} {
		report, found := login(address, site.Admin.Username, password).diagnose(t, 0)
		expect.Equal(t, address, []string{report.Site, found["credentials"]}, []string{site.URL, "ok"})
	}
}

func TestASiteCannotControlTheTerminalOrEchoThePassword(t *testing.T) {
	t.Parallel()
	site := wptest.NewServer(t)
	const controls = "\u009b\u007f\u202e"
	site.Handle("GET /acme/v1/items", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-WP-Total", "1")
		_, _ = io.WriteString(w, `[{"id":1,"text":"é`+controls+"\x9b"+`"}]`)
	})
	expect.Equal(t, "line", visitor(site.URL).run(t, 0, "export", "/acme/v1/items").stdout, `{"id":1,"text":"é\u009b\u007f\u202e\ufffd"}`+"\n")

	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, sent := r.BasicAuth()
		if !sent {
			site.ServeHTTP(w, r)
			return
		}
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(map[string]string{"code": "echo", "message": "refused \x1b[2J" + controls + password})
	})
	for _, args := range [][]string{{"doctor"}, {"doctor", "--json"}, {"gen"}, {"export", "posts"}} {
		got := login(url, "admin", wrongPassword).run(t, 1, args...)
		all := got.stdout + got.stderr
		contains(t, all, "refused")
		if strings.ContainsAny(all, "\x1b"+controls) || strings.Contains(all, wrongPassword) {
			t.Errorf("wpgo %q printed %q", args, all)
		}
	}
}

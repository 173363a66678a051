package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/wptest"
)

func seeded(t *testing.T, count int) (site *wptest.Server, lines []string) {
	site = wptest.NewServer(t)
	for i := range count {
		post := site.AddPost(wptest.Post{Title: fmt.Sprint("Post ", i), Content: "<p>one\ntwo</p>"})
		lines = append(lines, fmt.Sprint(post.ID))
	}
	return site, lines
}

// summary gives each line's kind, if it has one, and id.
func summary(t *testing.T, output string) (lines []string) {
	t.Helper()
	for line := range strings.Lines(output) {
		var v struct {
			Kind string
			ID   int64
		}
		expect.NoError(t, json.Unmarshal([]byte(line), &v))
		lines = append(lines, strings.TrimSpace(fmt.Sprint(v.Kind, " ", v.ID)))
	}
	return lines
}

func TestExportIsExactWhileTheSiteChanges(t *testing.T) {
	t.Parallel()
	site, ids := seeded(t, 250)
	var pages atomic.Int64
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if n := pages.Add(1); n > 1 {
			site.DeletePost(site.Posts("post")[0].ID) // one already printed, which shifts the rest
		}
		site.ServeHTTP(w, r)
	})
	got := visitor(url).run(t, 0, "export", "posts")
	expect.Equal(t, "ids", summary(t, got.stdout), ids)
	expect.Equal(t, "messages", got.stderr, "")
}

func TestExportTakesRoutesAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	site, _ := seeded(t, 2)
	draft := site.AddPost(wptest.Post{Title: "A & B", Status: "draft"})
	want := fmt.Sprintf(`{"id":%d,"status":"draft"}`+"\n", draft.ID)
	for _, route := range []string{"posts", "wp/v2/posts/", " /wp-json/wp/v2/posts"} {
		expect.Equal(t, route, admin(site).run(t, 0, "export", route, "-q", "status=draft", "--fields", "status").stdout, want)
	}
	expect.Equal(t, "query in the route", admin(site).run(t, 0, "export", "posts?status=draft&_fields=status").stdout, want)
	contains(t, admin(site).run(t, 0, "export", "posts?status=draft", "--edit").stdout, `"raw":"A & B"`)
}

func TestExportRefusesAFilterThatTheSiteWouldIgnore(t *testing.T) {
	t.Parallel()
	site := wptest.NewServer(t, wptest.IgnoreParams("lang"))
	post := site.AddPost(wptest.Post{Title: "Tide"})
	withoutOptions := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodOptions {
			w.WriteHeader(http.StatusNoContent)
			return
		}
		site.ServeHTTP(w, r)
	})
	for _, e := range []env{visitor(site.URL), visitor(withoutOptions)} {
		for _, args := range [][]string{{"export", "posts", "-q", "serach=moon"}, {"export", "posts?serach=moon"}} {
			got := e.run(t, 1, args...)
			contains(t, got.stderr, `no filter "serach"`)
			expect.Equal(t, "output", got.stdout, "")
		}
		got := e.run(t, 0, "export", "posts", "-q", "search=tide", "-q", "categories[terms]=1", "--param", "lang=de")
		expect.Equal(t, "ids and messages", []any{summary(t, got.stdout), got.stderr}, []any{[]string{fmt.Sprint(post.ID)}, ""})
	}
	site.Handle("GET /acme/v1/things", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "[]") })
	contains(t, visitor(site.URL).run(t, 0, "export", "/acme/v1/things", "-q", "colour=red").stderr, "does not say which filters")
}

func TestExportDoesNotPassAFirstPageOffAsTheWholeList(t *testing.T) {
	t.Parallel()
	site, _ := seeded(t, 25)
	withoutQuery := serve(t, func(w http.ResponseWriter, r *http.Request) {
		r.URL.RawQuery = ""
		site.ServeHTTP(w, r)
	})
	contains(t, visitor(withoutQuery).run(t, 1, "export", "posts").stderr, "query string does not reach")
	site.Handle("GET /acme/v1/things", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-WP-Total", "25")
		_, _ = io.WriteString(w, `[{"name":"a"}]`)
	})
	expect.Equal(t, "output", visitor(site.URL).run(t, 1, "export", "/acme/v1/things").stdout, "")
}

func TestExportReadsRoutesWithoutIDsOnlyWhenItCanBeExact(t *testing.T) {
	t.Parallel()
	site := wptest.NewServer(t)
	for route, pages := range map[string]map[string]string{
		"list":  {"": `[{"name":"a"}, {"name":"b"}]`},
		"keyed": {"": `{"b":{"name":"b"},"a":{"name":"a"}}`},
		"paged": {"1": `[{"name":"a"}]`, "2": `[{"name":"b"}]`, "": `[]`},
		"item":  {"": `{"id":1,"title":{"rendered":""}}`},
	} {
		site.Handle("GET /acme/v1/"+route, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, cmp.Or(pages[cmp.Or(r.URL.Query().Get("page"), "1")], pages[""]))
		})
	}
	const both = `{"name":"a"}` + "\n" + `{"name":"b"}` + "\n"
	e := visitor(site.URL)
	expect.Equal(t, "list", e.run(t, 0, "export", "/acme/v1/list").stdout, both)
	expect.Equal(t, "keyed", e.run(t, 0, "export", "/acme/v1/keyed").stdout, both)
	contains(t, e.run(t, 1, "export", "/acme/v1/paged").stderr, "--inexact")
	expect.Equal(t, "paged", e.run(t, 0, "export", "/acme/v1/paged", "--inexact", "-q", "per_page=1").stdout, both)
	contains(t, e.run(t, 1, "export", "/acme/v1/item").stderr, "not a collection")
}

func TestExportRefusesAWrongPasswordRatherThanPrintLess(t *testing.T) {
	t.Parallel()
	site, _ := seeded(t, 1)
	got := login(site.URL, site.Admin.Username, wrongPassword).run(t, 1, "export", "posts")
	expect.Equal(t, "output", got.stdout, "")
	contains(t, got.stderr, "cannot verify the credentials")
}

func TestExportVerifiesTheCredentialsAfterEveryKindOfRoute(t *testing.T) {
	t.Parallel()
	for _, route := range []string{"posts", "/acme/v1/list"} {
		site, _ := seeded(t, 1)
		site.Handle("GET /acme/v1/list", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `[{"name":"a"}]`) })
		site.Inject(wptest.Fault{Route: "/wp/v2/users/me", Skip: 1, Status: http.StatusUnauthorized, Code: "rest_not_logged_in", Times: wptest.Always})
		contains(t, admin(site).run(t, 1, "export", route).stderr, "the output is incomplete")
	}
}

func TestExportSaysOnceThatItCannotVerify(t *testing.T) {
	t.Parallel()
	site, _ := seeded(t, 1)
	site.Inject(wptest.Fault{Route: "/wp/v2/users/me", Status: http.StatusForbidden, Code: "blocked", Times: wptest.Always})
	expect.Equal(t, "notes", strings.Count(admin(site).run(t, 0, "export", "posts").stderr, "cannot check the credentials"), 1)
}

func TestFieldsDoNotPassAKeyedRouteOffAsEmpty(t *testing.T) {
	t.Parallel()
	site := wptest.NewServer(t)
	site.Handle("GET /acme/v1/keyed", func(w http.ResponseWriter, r *http.Request) {
		reply := `{"a":{"name":"a"}}`
		if r.URL.Query().Has("_fields") {
			reply = `[]`
		}
		_, _ = io.WriteString(w, reply)
	})
	contains(t, visitor(site.URL).run(t, 1, "export", "/acme/v1/keyed", "--fields", "name").stderr, "leave out --fields")
	expect.Equal(t, "an empty list", visitor(site.URL).run(t, 0, "export", "posts", "--fields", "slug").stdout, "")
}

func TestCheckpointLimitsExportToChanges(t *testing.T) {
	t.Parallel()
	site, ids := seeded(t, 3)
	export := func(checkpoint string) []string {
		return summary(t, admin(site).run(t, 0, "export", "posts", "--checkpoint", checkpoint).stdout)
	}
	checkpoint := filepath.Join(t.TempDir(), "checkpoint")
	expect.Equal(t, "first", export(checkpoint), []string{"added " + ids[0], "added " + ids[1], "added " + ids[2]})
	expect.Equal(t, "unchanged", export(checkpoint), nil)

	all := site.Posts("post")
	site.UpdatePost(all[0].ID, func(p *wptest.Post) { p.Title = "Edited" })
	site.DeletePost(all[1].ID)
	want := []string{"changed " + ids[0], "removed " + ids[1]}
	for form, content := range resaved(t, read(t, checkpoint)) {
		expect.Equal(t, form, export(save(t, content)), want)
	}
	expect.Equal(t, "changes", export(checkpoint), want)
	expect.Equal(t, "afterwards", export(checkpoint), nil)

	contains(t, admin(site).run(t, 1, "export", "pages", "--checkpoint", checkpoint).stderr, "another route")
	notes := save(t, "my notes\n")
	contains(t, admin(site).run(t, 1, "export", "posts", "--checkpoint", notes).stderr, notes)
	expect.Equal(t, "another file", read(t, notes), "my notes\n")
	expect.Equal(t, "missing folder", admin(site).run(t, 1, "export", "posts", "--checkpoint", filepath.Join(notes+"-dir", "c")).stdout, "")
}

func TestFailedExportLeavesTheCheckpointAndWholeLines(t *testing.T) {
	t.Parallel()
	site, _ := seeded(t, 250)
	checkpoint := save(t, "")
	site.Inject(wptest.Fault{Route: "/wp/v2/posts", Skip: 1, Status: http.StatusForbidden, Code: "blocked"})
	got := admin(site).run(t, 1, "export", "posts", "--checkpoint", checkpoint)
	contains(t, got.stderr, "the output is incomplete")
	expect.Equal(t, "lines", len(summary(t, got.stdout)), 100)
	expect.Equal(t, "checkpoint", read(t, checkpoint), "")
	expect.Equal(t, "next run", len(summary(t, admin(site).run(t, 0, "export", "posts", "--checkpoint", checkpoint).stdout)), 250)
}

func TestExportEndsCleanlyWhenStopped(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix signals")
	}
	t.Parallel()
	site, _ := seeded(t, 600) // more than a pipe holds
	for _, interrupt := range []bool{false, true} {
		checkpoint := save(t, "")
		var stderr strings.Builder
		cmd := admin(site).command(t, "export", "posts", "--checkpoint", checkpoint)
		cmd.Stderr = &stderr
		pipe, err := cmd.StdoutPipe()
		expect.NoError(t, err)
		expect.NoError(t, cmd.Start())
		output := bufio.NewReader(pipe)
		_, err = output.ReadString('\n')
		expect.NoError(t, err)

		code, message := 141, ""
		if interrupt {
			code, message = 130, "wpgo: interrupted\n"
			expect.NoError(t, cmd.Process.Signal(os.Interrupt))
			remainder, err := io.ReadAll(output)
			expect.NoError(t, err)
			summary(t, string(remainder)) // which fails on a part of a line
		}
		expect.NoError(t, pipe.Close())
		expect.Equal(t, "exit code", exitCode(t, cmd.Wait()), code)
		expect.Equal(t, "messages", stderr.String(), message)
		expect.Equal(t, "checkpoint", read(t, checkpoint), "")
	}
}

package wordpress_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/wordpress/wordpress"

// floors lists the library's packages from the bottom up, as docs/architecture.md does.
var floors = [][]string{
	{"blocks", "internal/phpjson", "internal/redact", "internal/sitepin", "internal/atomicfile", "internal/fileslug", "internal/noreplay"},
	{"blocks/markdown", "retry", "internal/kept", "internal/guard", "internal/phpform", "internal/reply"},
	{"rest"},
	{"middleware", "internal/pipeline", "internal/service"},
	{"auth", "cache", "dedup", "concurrency", "internal/address", "internal/wire", "internal/page", "internal/claim"},
	{"users", "terms", "site", "batch", "mirror", "companion", "comments", "media", "posts", "editor", "permalink", "abilities", "graphql", "woocommerce", "cache/rediscache", "middleware/otelwp", "companion/plugin"},
	{"."},
	{"outbox"},
}

const stageFloor, serviceFloor = 4, 5

// besides lists what a package on the services' floor may import from that floor and from the stages'.
var besides = map[string][]string{
	"comments": {"users"}, "media": {"users"}, "batch": {"internal/claim"},
	"posts":       {"terms", "comments", "media", "users", "internal/claim"},
	"editor":      {"posts", "terms", "media"},
	"permalink":   {"posts", "site", "internal/page"},
	"woocommerce": {"batch", "site", "users"},
	"mirror":      {"companion"}, "abilities": {"site"}, "graphql": {"batch"}, "cache/rediscache": {"cache"},
}

func floorOf(name string) int {
	return slices.IndexFunc(floors, func(floor []string) bool { return slices.Contains(floor, name) })
}

func under(name string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(name+"/", folder+"/") })
}

func mayImport(from, to string) bool {
	upper, lower := floorOf(from), floorOf(to)
	switch {
	case under(from, "wptest"): // so that it can catch the client's mistakes
		return under(to, "wptest")
	case under(from, "internal/testing"):
		return true
	case under(from, "cmd", "examples", "scripts"):
		return !under(to, "internal/testing")
	case upper == serviceFloor && lower >= stageFloor:
		return slices.Contains(besides[from], to)
	}
	return lower >= 0 && lower < upper
}

func goList(t *testing.T, args ...string) string {
	list := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func TestPackagesImportOnlyLowerFloors(t *testing.T) {
	local := func(path string) string { return strings.TrimPrefix(strings.Replace(path, module, ".", 1), "./") }
	for line := range strings.Lines(goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")) {
		paths := strings.Fields(line)
		from := local(paths[0])
		if floorOf(from) < 0 && !under(from, "wptest", "internal/testing", "cmd", "examples", "scripts", "docs") {
			t.Errorf("%s has no floor", from)
		}
		for _, path := range paths[1:] {
			if under(path, module) && !mayImport(from, local(path)) {
				t.Errorf("%s must not import %s", from, local(path))
			}
		}
	}
}

func TestClientCompilesNoOptionalLibrary(t *testing.T) {
	for _, path := range strings.Fields(goList(t, "-deps", ".")) {
		if under(path, "github.com/redis", "go.opentelemetry.io", "github.com/spf13") {
			t.Errorf("importing the client compiles %s", path)
		}
	}
}

func TestOnlyTheOutboxCompilesADatabase(t *testing.T) {
	for line := range strings.Lines(goList(t, "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")) {
		paths := strings.Fields(line)
		isDatabase := func(path string) bool { return under(path, "github.com/riverqueue", "github.com/jackc", "modernc.org") }
		if uses := slices.ContainsFunc(paths[1:], isDatabase); uses != (paths[0] == module+"/outbox") {
			t.Errorf("%s compiles a database: %v", paths[0], uses)
		}
	}
}

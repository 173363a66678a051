// Package docs_test type-checks the Go in the manual and follows its links.
package docs_test

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// importable is what a block may use without importing it, besides this module's packages.
var importable = strings.Fields(`bytes context crypto/subtle encoding/base64 encoding/json errors fmt io log log/slog net/http net/url os
	slices strings sync testing testing/synctest time github.com/redis/go-redis/v9 go.opentelemetry.io/otel go.yaml.in/yaml/v3`)

func eachPage(t *testing.T, check func(name, text string)) {
	names, _ := filepath.Glob("*.md")
	for _, name := range append(names, "../README.md", "../CONTRIBUTING.md", "../CHANGELOG.md") {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		check(name, strings.ReplaceAll(string(text), "\r\n", "\n"))
	}
}

// compiled returns an importer for all that blocks may use, and an import declaration for it.
func compiled(t *testing.T, files *token.FileSet) (types.Importer, string) {
	args := []string{"list", "-deps", "-export", "-f", "{{.ImportPath}} {{.Name}} {{.DepOnly}} {{.Export}}", "../..."}
	list := exec.CommandContext(t.Context(), "go", append(args, importable...)...)
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	exports, imports := map[string]string{}, ""
	for line := range strings.Lines(string(out)) {
		fields := strings.SplitN(strings.TrimRight(line, "\r\n"), " ", 4)
		importPath, name, depOnly, export := fields[0], fields[1], fields[2], fields[3]
		if exports[importPath] = export; depOnly == "false" && export != "" && name != "main" && !strings.Contains(importPath, "/internal/") {
			imports += fmt.Sprintf("import %q\n", importPath)
		}
	}
	return importer.ForCompiler(files, "gc", func(importPath string) (io.ReadCloser, error) {
		data, err := os.ReadFile(exports[importPath])
		return io.NopCloser(bytes.NewReader(data)), err
	}), imports
}

var goBlock = regexp.MustCompile("(?ms)^ *```go\n(.*?)^ *```")

// TestGoBlocksCompile takes a block as a whole file or as declarations, which the rest of its page can use,
// or else as statements.
func TestGoBlocksCompile(t *testing.T) {
	files := token.NewFileSet()
	packages, imports := compiled(t, files)
	blocks := 0
	eachPage(t, func(name, text string) {
		var parsed []*ast.File
		for _, at := range goBlock.FindAllStringSubmatchIndex(text, -1) {
			blocks++
			code := fmt.Sprintf("//line %s:%d\n%s", name, strings.Count(text[:at[2]], "\n")+1, text[at[2]:at[3]])
			header := "package main\n" + imports
			if strings.HasPrefix(text[at[2]:], "package main\n") {
				header = ""
			}
			file, err := parser.ParseFile(files, "", header+code, 0)
			if err != nil {
				code = "func _(ctx context.Context, client *wordpress.WordpressClient, t *testing.T) error { {\n" + code + "}\nreturn nil }"
				file, err = parser.ParseFile(files, "", header+code, 0)
			}
			if err != nil {
				t.Error(err)
				continue
			}
			parsed = append(parsed, file)
		}
		config := types.Config{Importer: packages, Error: func(err error) {
			if !strings.Contains(err.Error(), "and not used") {
				t.Error(err)
			}
		}}
		_, _ = config.Check("page", files, parsed, nil) // each error has been reported
	})
	if blocks == 0 {
		t.Error("found no Go blocks")
	}
}

var (
	localLink = regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	codeSpan  = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug = regexp.MustCompile(`[^\w -]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	eachPage(t, func(name, text string) {
		for _, link := range localLink.FindAllStringSubmatch(codeSpan.ReplaceAllString(text, ""), -1) {
			target, anchor := name, link[2]
			if link[1] != "" {
				target = path.Join(path.Dir(name), link[1])
			}
			_, err := os.Stat(target)
			page, _ := os.ReadFile(target) // a folder has no headings
			found := anchor == ""
			for _, title := range heading.FindAllStringSubmatch(string(page), -1) {
				found = found || strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == anchor
			}
			if err != nil || !found {
				t.Errorf("%s links to %s#%s, which does not exist", name, target, anchor)
			}
		}
	})
}

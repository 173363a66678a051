//go:build linux && !race

package wordpress_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/editor"
	"github.com/wordpress/wordpress/graphql"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/users"
)

// Each reply is 2 MiB, and a few KiB as sent. The kernel ends the child if one takes more than the manual says.
func TestNoShapeOfReplyBreaksTheMemoryLimit(t *testing.T) {
	const (
		size     = 2 << 20
		stated   = 64<<20 + 8*size
		overhead = 48 << 20 // the reply itself, this test's server, stacks and the runtime
	)
	if os.Getenv("WORDPRESS_TEST_CAPPED") == "" {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
		child.Env = append(os.Environ(), "WORDPRESS_TEST_CAPPED=1", "GOMAXPROCS=2", "MALLOC_ARENA_MAX=1")
		if out, err := child.CombinedOutput(); err != nil {
			t.Errorf("%v\n%.3000s", err, out)
		}
		return
	}
	many := func(entry string) string { return strings.Repeat(entry+",", size/(len(entry)+1)) + entry }
	named := func(value string) string {
		var members strings.Builder
		for i := 0; members.Len() < size; i++ {
			fmt.Fprintf(&members, `"%x":%s,`, i, value)
		}
		return "{" + members.String() + `"z":` + value + "}"
	}
	ctx := t.Context()
	type client = *wordpress.WordpressClient
	list := func(c client) error { _, err := c.Posts.List(ctx, posts.Query{}); return err }
	into := func(make func() any) func(client) error {
		return func(c client) error { return fakesite.Call(t, c, "GET /a").Decode(make()) }
	}
	anything := into(func() any { return new(any) })
	query := func(c client) error { return c.GraphQL.Query(ctx, "{a}", nil, nil) }
	tenQueries := func(c client) error {
		ops := make([]graphql.Op, 10)
		for i := range ops {
			ops[i] = graphql.Op{Document: "{a}", Out: new([]posts.Post)}
		}
		results, err := c.GraphQL.Batch(ctx, ops)
		return errors.Join(err, results.Err())
	}
	embedded := func(c client) error {
		_, err := rest.Embedded[posts.Post](fakesite.Call(t, c, "GET /a").Body, "up")
		return err
	}
	shapes := []struct {
		name   string
		status int
		body   func() string
		call   func(client) error
		want   error // nil for any outcome
	}{
		{"items", 200, func() string { return "[" + many("{}") + "]" }, list, rest.ErrTooLarge},
		{"unknown members", 200, func() string { return "[" + many(`{"x":0}`) + "]" }, list, rest.ErrTooLarge},
		{"small maps", 200, func() string { return "[" + many(`{"":0}`) + "]" }, anything, rest.ErrTooLarge},
		{"nested lists", 200, func() string { return "[" + many("[[[[0]]]]") + "]" }, anything, nil},
		{"a map of items", 200, func() string { return named("{}") }, into(func() any { return new(map[string]posts.Post) }), rest.ErrTooLarge},
		{"warnings", 200, func() string { return "[" + many("[0]") + "]" }, into(func() any { return new([]int) }), nil},
		{"a type with a method", 200, func() string { return `{"capabilities":` + named(`[{"":0},{"":0}]`) + "}" }, into(func() any { return new(users.User) }), rest.ErrTooLarge},
		{"a method that calls itself", 200, func() string {
			return strings.Repeat(`{"id":"a","children":[`, 2000) + `"` + strings.Repeat("a", size) + `"` + strings.Repeat("]}", 2000)
		}, into(func() any { return new(editor.FormField) }), rest.ErrTooLarge},
		{"embedded items", 200, func() string { return `{"up":[` + many(`{"id":1}`) + "]}" }, embedded, rest.ErrTooLarge},
		{"additional errors", 404, func() string { return `{"code":"x","data":{},"additional_errors":[` + many("{}") + "]}" }, list, rest.ErrNotFound},
		{"error details", 404, func() string { return `{"code":"x","data":{"details":` + named(`{"data":{"params":["a"]}}`) + "}}" }, list, rest.ErrNotFound},
		{"a page", 403, func() string { return "<html>" + many("<p>") }, list, rest.ErrNotWordPress},
		{"GraphQL errors", 403, func() string { return `{"errors":[` + many("{}") + "]}" }, query, rest.ErrForbidden},
		{"a long batch reply", 200, func() string { return "[" + many("0") + "]" }, tenQueries, rest.ErrNotWordPress},
		{"the parts of a batch", 200, func() string {
			part := `{"data":[` + strings.Repeat("{},", 20_000) + "{}]}"
			return "[" + strings.Repeat(part+",", 9) + part + "]"
		}, tenQueries, rest.ErrTooLarge},
	}

	var pages, mapped uint64
	_, err := fmt.Sscan(string(expect.Must(os.ReadFile("/proc/self/statm"))(t)), &pages, &pages, &pages, &pages, &pages, &mapped)
	expect.NoError(t, err)
	limit := mapped*uint64(os.Getpagesize()) + stated + overhead + threadStacks
	expect.NoError(t, syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: limit, Max: limit}))
	debug.SetMemoryLimit(stated) // so that garbage does not count
	for _, shape := range shapes {
		t.Run(shape.name, func(t *testing.T) {
			var packed bytes.Buffer
			packer := expect.Must(gzip.NewWriterLevel(&packed, gzip.BestSpeed))(t)
			expect.Must(packer.Write([]byte(shape.body())))(t)
			expect.NoError(t, packer.Close())
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Encoding", "gzip")
				w.WriteHeader(shape.status)
				_, _ = w.Write(packed.Bytes())
			}))
			defer server.Close()
			runtime.GC()
			if err := shape.call(fakesite.Build(t, wordpress.Bootstrap(server.URL))); shape.want != nil {
				fakesite.WantError(t, err, shape.want)
			}
		})
	}
}

// threadStacks allows for threads that start later. With cgo each maps 8 MiB that it does not use.
const threadStacks = 32 << 20

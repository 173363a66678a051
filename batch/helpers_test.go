package batch_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/wptest"
)

const (
	postsRoute = "/wp/v2/posts"
	batchRoute = "/batch/v1"
)

// newSite returns an in-process site, which works under synctest, and its administrator's client.
func newSite(t *testing.T, settings ...func(*wordpress.Bootstrapper)) (*wptest.Server, *wordpress.WordpressClient) {
	t.Helper()
	site := wptest.NewServer(t, wptest.InProcess(), wptest.IgnoreParams("parent"))
	b := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword))
	for _, set := range settings {
		set(b)
	}
	client, err := b.Build()
	expect.NoError(t, err)
	t.Cleanup(func() { client.Close() })
	return site, client
}

func creates(n int) (ops []batch.Op) {
	for i := range n {
		ops = append(ops, batch.Create(postsRoute, posts.Input{Title: new(fmt.Sprint("Post ", i))}))
	}
	return ops
}

func published(key, title string) batch.Item {
	return batch.Item{Key: key, Input: posts.Input{Title: new(title), Status: posts.StatusPublish}}
}

func withMeta(key string, meta map[string]any) batch.Item {
	return batch.Item{Key: key, Input: posts.Input{Title: new(key), Meta: meta}}
}

// numbered returns items of both a status that makes slugs unique and one that lets them repeat.
func numbered(prefix string, n int) (items []batch.Item) {
	for i := range n {
		input := posts.Input{Title: new(fmt.Sprint("Item ", i)), Status: []posts.Status{posts.StatusPublish, posts.StatusDraft}[i%2]}
		items = append(items, batch.Item{Key: fmt.Sprintf("%s-%03d", prefix, i), Input: input})
	}
	return items
}

// chunkSizes returns the number of operations in each batch that the site got.
func chunkSizes(t *testing.T, site *wptest.Server) (sizes []int) {
	t.Helper()
	for _, r := range site.Requests() {
		if r.Method == http.MethodPost && r.Route == batchRoute {
			var body struct{ Requests []json.RawMessage }
			expect.NoError(t, json.Unmarshal(r.Body, &body))
			sizes = append(sizes, len(body.Requests))
		}
	}
	return sizes
}

// runsOf spells outcomes as runs: "25 done, 1 refused".
func runsOf[T batch.Result | batch.Imported](results []T) string {
	var runs []string
	outcome := func(i int) batch.Outcome {
		if r, ok := any(results[i]).(batch.Result); ok {
			return r.Outcome
		}
		return any(results[i]).(batch.Imported).Outcome
	}
	for i, n := 0, 1; i < len(results); i, n = i+1, n+1 {
		if i == len(results)-1 || outcome(i+1) != outcome(i) {
			runs, n = append(runs, fmt.Sprint(n, " ", outcome(i))), 0
		}
	}
	return strings.Join(runs, ", ")
}

func matches(t *testing.T, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Errorf("got error %v, want one that matches %q", err, target)
	}
}

func mentions(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one that mentions %q", err, text)
	}
}

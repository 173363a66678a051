package wordpress_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/comments"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
	"github.com/wordpress/wordpress/terms"
)

// fieldCase is a small site, model-written after a public bug report, and the result that a user expects of it.
type fieldCase struct {
	Call      string
	Exchanges []struct {
		Match struct {
			Method, Path string
			Query        map[string]string
		}
		Status  int
		Headers map[string]string
		Body    string
	}
	Want struct {
		Values        map[string]any
		Count         *int
		ErrorMentions []string `json:"error_mentions"`
	}
}

// answer uses the first exchange that matches. Those with the same match answer in turn, and the last repeats.
func (c *fieldCase) answer() func(request) reply {
	used := map[string]int{}
	return func(r request) reply {
		var turns []reply
		var chosen string
		for _, x := range c.Exchanges {
			matches := x.Match.Method == r.Method && x.Match.Path == r.URL.Path
			for name, value := range x.Match.Query {
				matches = matches && r.URL.Query().Get(name) == value
			}
			if match := fmt.Sprint(x.Match); matches && (chosen == "" || chosen == match) {
				chosen, turns = match, append(turns, reply{Status: x.Status, Header: x.Headers, Stream: strings.NewReader(x.Body)})
			}
		}
		if turns == nil {
			return fakesite.Page(404)
		}
		used[chosen]++
		return turns[min(used[chosen], len(turns))-1]
	}
}

func itemsOf[T any](page *rest.Page[T], err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return page.Items, nil
}

func (c *fieldCase) run(ctx context.Context, client *wordpress.WordpressClient) (any, error) {
	switch c.Call {
	case "all posts":
		var all []*posts.Post
		for post, err := range client.Posts.All(ctx, posts.Query{}) {
			if err != nil {
				return nil, err
			}
			all = append(all, post)
		}
		return all, nil
	case "list posts":
		return itemsOf(client.Posts.List(ctx, posts.Query{}))
	case "list categories":
		return itemsOf(client.Categories.List(ctx, terms.Query{}))
	case "list comments":
		return itemsOf(client.Comments.List(ctx, comments.Query{}))
	case "create post":
		return client.Posts.Create(ctx, posts.Input{Title: new("Harbour news")})
	case "trash post 7":
		return client.Posts.Trash(ctx, 7)
	case "get post 7":
		return client.Posts.Get(ctx, 7)
	case "get media 7":
		return client.Media.Get(ctx, 7)
	case "get user 7":
		return client.Users.Get(ctx, 7)
	case "get settings":
		return client.Settings.Get(ctx)
	case "discover":
		return client.Discover(ctx)
	case "graphql":
		var data any
		return &data, client.GraphQL.Query(ctx, "{ generalSettings { title } menus { nodes { id } } }", nil, &data)
	}
	panic("unknown call " + c.Call)
}

func TestFieldCases(t *testing.T) {
	files, _ := filepath.Glob("testdata/field-cases/*.json")
	if len(files) == 0 {
		t.Fatal("there are no field cases")
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".json"), func(t *testing.T) {
			text, err := os.ReadFile(file)
			var c fieldCase
			if err := errors.Join(err, json.Unmarshal(bytes.ReplaceAll(text, []byte("{{base}}"), []byte(fakesite.URL)), &c)); err != nil {
				t.Fatal(err)
			}
			synctest.Test(t, c.check)
		})
	}
}

func (c *fieldCase) check(t *testing.T) {
	client := fakesite.Build(t, fakesite.New(c.answer()).Bootstrap().WithAuth(auth.AppPassword("admin", "abcd efgh")).WithRetryPolicy(retry.Standard()))
	result, err := c.run(t.Context(), client)
	if c.Want.ErrorMentions != nil && err != nil {
		fakesite.WantError(t, errors.New(strings.ToLower(err.Error())), nil, c.Want.ErrorMentions...)
		return
	}
	if err != nil || c.Want.ErrorMentions != nil {
		t.Fatalf("got error %v, want one that mentions %q", err, c.Want.ErrorMentions)
	}
	var tree any
	encoded, err := json.Marshal(result)
	if err := errors.Join(err, json.Unmarshal(encoded, &tree)); err != nil {
		t.Fatal(err)
	}
	if c.Want.Count != nil {
		expect.Equal(t, "count", len(tree.([]any)), *c.Want.Count)
	}
	for path, want := range c.Want.Values {
		got := tree
		for step := range strings.SplitSeq(path, ".") {
			object, _ := got.(map[string]any)
			list, _ := got.([]any)
			got = object[step]
			if i, err := strconv.Atoi(step); err == nil && i < len(list) {
				got = list[i]
			}
		}
		expect.Equal(t, path, got, want)
	}
}

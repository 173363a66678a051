package wptest_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"sync"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/comments"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	sitepkg "github.com/wordpress/wordpress/site"
	"github.com/wordpress/wordpress/terms"
	"github.com/wordpress/wordpress/users"
	"github.com/wordpress/wordpress/wptest"
)

// eachClient runs a test of the SDK on each way of reaching a site and logging in.
func eachClient(t *testing.T, test func(*testing.T, *wptest.Server, *wordpress.WordpressClient)) {
	for name, opts := range map[string][]wptest.Option{"socket": nil, "plain permalinks": {wptest.PlainPermalinks()}, "in process with JWT": {wptest.InProcess()}} {
		t.Run(name, func(t *testing.T) {
			site := wptest.NewServer(t, opts...)
			setup := wordpress.Bootstrap(site.URL).WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword))
			if name == "in process with JWT" {
				setup.WithHTTPClient(site.HTTPClient()).WithAuth(auth.JWT(site.Admin.Username, site.Admin.Password))
				site.Inject(wptest.Fault{Skip: 4, ExpireTokens: true})
			}
			client := expect.Must(setup.Build())(t)
			defer client.Close()
			test(t, site, client)
		})
	}
}

func count[T any](t *testing.T, items iter.Seq2[T, error]) (n int) {
	t.Helper()
	for item, err := range items {
		expect.Must(item, err)(t)
		n++
	}
	return n
}

type collection[T, Q, I any] interface {
	List(context.Context, Q, ...rest.Option) (*rest.Page[T], error)
	All(context.Context, Q, ...rest.Option) iter.Seq2[*T, error]
	Scan(context.Context, Q, ...rest.Option) iter.Seq2[*T, error]
	Get(context.Context, int64, ...rest.Option) (*T, error)
	GetMany(context.Context, []int64, ...rest.Option) ([]T, error)
	Update(context.Context, int64, I, ...rest.Option) (*T, error)
}

// checkVerbs reads a collection of total items in every way, and updates the one with id.
func checkVerbs[T, Q, I any](t *testing.T, c collection[T, Q, I], total int, id int64, change I) *T {
	t.Helper()
	var q Q
	ctx := t.Context()
	expect.Equal(t, "List", expect.Must(c.List(ctx, q, rest.Embed()))(t).Total, total)
	expect.Equal(t, "All", count(t, c.All(ctx, q, rest.Parallel(2))), total)
	expect.Equal(t, "Scan", count(t, c.Scan(ctx, q)), total)
	expect.Equal(t, "GetMany", len(expect.Must(c.GetMany(ctx, []int64{id}))(t)), 1)
	if _, err := c.Get(ctx, 9999); !errors.Is(err, rest.ErrNotFound) {
		t.Errorf("Get of a missing item: %v", err)
	}
	expect.Must(c.Update(ctx, id, change))(t)
	return expect.Must(c.Get(ctx, id, rest.Edit()))(t)
}

func TestSDKPosts(t *testing.T) {
	eachClient(t, func(t *testing.T, site *wptest.Server, client *wordpress.WordpressClient) {
		ctx := t.Context()
		registerFixture(site)
		for kind, service := range map[string]*posts.Service[posts.Post]{
			"post": client.Posts, "page": client.Pages, "book": posts.Of[posts.Post](client, "/library/v1/books"),
		} {
			for range 120 {
				site.AddPost(wptest.Post{Type: kind, Title: "Seed"})
			}
			made := expect.Must(service.Create(ctx, posts.Input{Title: new("Café " + kind), Status: posts.StatusPublish}))(t)
			read := checkVerbs(t, service, 121, made.ID, posts.Input{Content: new("One two three")})
			expect.Equal(t, "content", read.Content.Raw, "One two three")
			expect.Equal(t, "BySlug", expect.Must(service.BySlug(ctx, "cafe-"+kind))(t).ID, made.ID)
			expect.Equal(t, "excerpt", expect.Must(service.Get(ctx, made.ID, posts.ExcerptLength(1)))(t).Excerpt.Rendered, "<p>One [&hellip;]</p>\n")
			expect.Equal(t, "UpdateIfUnchanged", expect.Must(service.UpdateIfUnchanged(ctx, read, posts.Input{Title: new("New")}))(t).Title.Raw, "New")
			expect.Equal(t, "Trash", expect.Must(service.Trash(ctx, made.ID))(t).Status, posts.StatusTrash)
			expect.Equal(t, "Delete", service.Delete(ctx, made.ID), nil)
			for _, created := range []bool{true, false} {
				expect.Equal(t, "Upsert", expect.Must(service.Upsert(ctx, "SKU 1", posts.Input{Title: new("Mug")}))(t).Created, created)
			}
			expect.Equal(t, "stored", len(site.Posts(kind)), 121)
		}
	})
}

func TestSDKTermsUsersAndComments(t *testing.T) {
	eachClient(t, func(t *testing.T, site *wptest.Server, client *wordpress.WordpressClient) {
		ctx := t.Context()
		tag := expect.Must(client.Tags.Create(ctx, terms.Input{Name: new("R&D")}))(t)
		if found, created, err := client.Tags.GetOrCreate(ctx, "R&D", terms.Input{}); err != nil || created || found.ID != tag.ID {
			t.Errorf("GetOrCreate = %+v, %v, %v", found, created, err)
		}
		expect.Equal(t, "tag", checkVerbs(t, client.Tags, 1, tag.ID, terms.Input{Slug: new("lab")}).Slug, "lab")
		expect.Equal(t, "category", checkVerbs(t, client.Categories, 1, 1, terms.Input{Name: new("Misc")}).Name, "Misc")
		expect.Equal(t, "BySlug", expect.Must(client.Tags.BySlug(ctx, "lab"))(t).ID, tag.ID)

		ann := expect.Must(client.Users.Create(ctx, users.Input{Username: new("ann"), Email: new("ann@example.test"), Password: new("x")}))(t)
		expect.Equal(t, "user", checkVerbs(t, client.Users, 4, ann.ID, users.Input{Name: new("Ann")}).Name, "Ann")
		expect.Equal(t, "BySlug", expect.Must(client.Users.BySlug(ctx, "ann"))(t).ID, ann.ID)
		expect.Equal(t, "UpdateMe", expect.Must(client.Users.UpdateMe(ctx, users.Input{Name: new("Boss")}))(t).ID, site.Admin.ID)

		post := site.AddPost(wptest.Post{Title: "x"})
		comment := expect.Must(client.Comments.Create(ctx, comments.Input{Post: post.ID, Content: new("Hi")}))(t)
		expect.Equal(t, "comment", checkVerbs(t, client.Comments, 1, comment.ID, comments.Input{Content: new("Bye")}).Content.Raw, "Bye")
		expect.Equal(t, "Trash", expect.Must(client.Comments.Trash(ctx, comment.ID))(t).Status, "trash")

		expect.Equal(t, "Delete", errors.Join(client.Tags.Delete(ctx, tag.ID), client.Users.Delete(ctx, ann.ID, users.DeleteContent()), client.Comments.Delete(ctx, comment.ID)), nil)
		expect.Equal(t, "rows left", []int{len(site.Terms("post_tag")), len(site.Users()), len(site.Comments())}, []int{0, 3, 0})
	})
}

func TestSDKMedia(t *testing.T) {
	eachClient(t, func(t *testing.T, site *wptest.Server, client *wordpress.WordpressClient) {
		ctx, data := t.Context(), tinyPNG(t)
		item := expect.Must(client.Media.Upload(ctx, media.File{Name: "my logo", Reader: bytes.NewReader(data)}, media.Input{AltText: new(`a\b`), GenerateSubSizes: new(false)}))(t)
		expect.Equal(t, "caption", checkVerbs(t, client.Media, 1, item.ID, media.Input{Caption: new("Ours")}).Caption.Raw, "Ours")
		stored, _ := site.Media(item.ID)
		expect.Equal(t, "stored", stored, wptest.Media{ID: item.ID, Filename: "my-logo.png", Data: data, Title: stored.Title, AltText: `a\b`, Caption: "Ours", URL: item.SourceURL})
		var downloaded bytes.Buffer
		expect.Must(client.Media.Download(ctx, item.ID, &downloaded))(t)
		expect.Equal(t, "Download", downloaded.Bytes(), data)
		expect.Equal(t, "Delete", client.Media.Delete(ctx, item.ID), nil)
	})
}

func TestSDKSite(t *testing.T) {
	eachClient(t, func(t *testing.T, site *wptest.Server, client *wordpress.WordpressClient) {
		ctx := t.Context()
		registerFixture(site)
		site.AddPost(wptest.Post{Title: "Needle"})
		site.HandleGraphQL("Echo", func(_ context.Context, r wptest.GraphQLRequest) wptest.GraphQLReply {
			return wptest.GraphQLReply{Data: r.Variables}
		})
		expect.Equal(t, "Verify", expect.Must(client.Verify(ctx))(t).ID, site.Admin.ID)
		expect.Equal(t, "Settings", expect.Must(client.Settings.Update(ctx, sitepkg.SettingsInput{Title: new("Ours")}))(t).Title, "Ours")
		expect.Equal(t, "Discover", expect.Must(client.Discover(ctx))(t).Name, "Ours")
		expect.Equal(t, "Search", count(t, client.Search.All(ctx, sitepkg.SearchQuery{Search: "needle"})), 1)
		expect.Equal(t, "Types", expect.Must(client.PostTypes.Get(ctx, "book"))(t).RESTBase, "books")
		expect.Equal(t, "Taxonomies", expect.Must(client.Taxonomies.Get(ctx, "genre"))(t).RESTBase, "genres")
		expect.Equal(t, "Statuses", expect.Must(client.Statuses.Get(ctx, "draft"))(t).Name, "Draft")
		for _, name := range []string{"cf/read", "cf/write", "cf/erase"} {
			var out json.RawMessage
			expect.Equal(t, name, client.Abilities.Run(ctx, name, map[string]int{"n": 2}, &out), nil)
			expect.Equal(t, name, string(out), `{"n":2}`)
		}
		var out map[string]int
		expect.Equal(t, "GraphQL", client.GraphQL.Query(ctx, `query Echo($n: Int) { n }`, map[string]any{"n": 2}, &out), nil)
		expect.Equal(t, "GraphQL", out, map[string]int{"n": 2})
	})
}

func TestSDKBatchImportAndMirror(t *testing.T) {
	eachClient(t, func(t *testing.T, site *wptest.Server, client *wordpress.WordpressClient) {
		ctx := t.Context()
		job := batch.Job{Route: "/wp/v2/posts", Settle: time.Millisecond}
		for i := range 30 {
			job.Items = append(job.Items, batch.Item{Key: fmt.Sprint("sku-", i), Input: posts.Input{Title: new("Mug"), Status: posts.StatusPublish}})
		}
		site.Inject(wptest.Fault{Method: "POST", Route: "/batch/v1", DropReply: true})
		for range 2 {
			expect.Must(client.Batch.Import(ctx, job))(t)
			wantPosts(t, site, 30)
		}

		feed, changes := mirror.Of(client, client.Posts, posts.Query{}), map[mirror.Kind]int{}
		tally := func(c mirror.Change[posts.Post]) error { changes[c.Kind]++; return nil }
		checkpoint := expect.Must(feed.Sync(ctx, mirror.Checkpoint{}, tally))(t)
		results := expect.Must(client.Batch.Run(ctx, []batch.Op{batch.Trash("/wp/v2/posts", 1), batch.Delete("/wp/v2/posts", 2)}))(t)
		expect.Equal(t, "batch", results.Err(), nil)
		expect.Must(feed.FullSync(ctx, checkpoint, tally))(t)
		expect.Equal(t, "added and removed", []int{changes[mirror.Added], changes[mirror.Removed]}, []int{30, 2})
	})
}

func TestConcurrentCallersAndSeedingLoseNothing(t *testing.T) {
	eachClient(t, func(t *testing.T, site *wptest.Server, client *wordpress.WordpressClient) {
		var wg sync.WaitGroup
		for range 20 {
			wg.Go(func() {
				site.AddPost(wptest.Post{Title: "Same"})
				_, created := client.Posts.Create(t.Context(), posts.Input{Title: new("Same"), Status: posts.StatusPublish})
				_, listed := client.Posts.List(t.Context(), posts.Query{}, rest.Edit(), rest.Embed())
				expect.Equal(t, "errors", errors.Join(created, listed), nil)
			})
		}
		wg.Wait()
		slugs := map[string]bool{}
		for _, post := range site.Posts("post") {
			slugs[post.Slug] = true
		}
		expect.Equal(t, "distinct slugs", len(slugs), 40)
	})
}

func BenchmarkNewServer(b *testing.B) {
	for b.Loop() {
		wptest.NewServer(b).Close()
	}
}

package hosts

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// everyday is what most programs do.
var everyday = []step{
	{"verify", verify},
	{"list and walk", listAndWalk},
	{"mirror", mirrorChanges},
	{"create, update, trash and delete", lifeOfAPost},
	{"upload and download", uploadAndDownload},
	{"batch", runBatch},
	{"upsert", upsertTwice},
	{"import", importTwice},
}

const blockMarkup = "<!-- wp:paragraph -->\n<p>Crème brûlée</p>\n<!-- /wp:paragraph -->"

func verify(t *testing.T, h host) {
	expect.Equal(t, "user", expect.Must(h.admin.Verify(t.Context()))(t).ID, h.Admin.ID)
}

func listAndWalk(t *testing.T, h host) {
	page := expect.Must(h.admin.Posts.List(t.Context(), seeds(7)))(t)
	expect.Equal(t, "items and total", []int{len(page.Items), page.Total}, []int{7, 30})
	wantSeeds(t, "All", h.admin.Posts.All(t.Context(), seeds(12), rest.Fields("id", "slug")))
	wantSeeds(t, "Scan", h.admin.Posts.Scan(t.Context(), posts.Query{Search: "Seed", PerPage: 12}, rest.Fields("id", "slug")))
}

func mirrorChanges(t *testing.T, h host) {
	feed := mirror.Of(h.admin, h.admin.Posts, posts.Query{Search: "Mirrored"})
	var checkpoint mirror.Checkpoint
	sync := func() (changes map[int64]mirror.Kind) {
		changes = map[int64]mirror.Kind{}
		checkpoint = expect.Must(feed.Sync(t.Context(), checkpoint, func(c mirror.Change[posts.Post]) error {
			changes[c.ID] = c.Kind
			return nil
		}))(t)
		return changes
	}
	first := h.create(t, "Mirrored first", posts.StatusPublish).ID
	expect.Equal(t, "first run", sync(), map[int64]mirror.Kind{first: mirror.Added})

	second := h.create(t, "Mirrored second", posts.StatusPublish).ID
	expect.NoError(t, h.admin.Posts.Delete(t.Context(), first))
	expect.Equal(t, "second run", sync(), map[int64]mirror.Kind{first: mirror.Removed, second: mirror.Added})
}

func lifeOfAPost(t *testing.T, h host) {
	ctx, service := t.Context(), h.admin.Posts
	id := expect.Must(service.Create(ctx, posts.Input{Title: new("Old"), Content: new(blockMarkup)}))(t).ID
	expect.Must(service.Update(ctx, id, posts.Input{Title: new("New")}))(t)
	post := expect.Must(service.Get(ctx, id, rest.Edit()))(t)
	expect.Equal(t, "stored post", []string{post.Title.Raw, post.Content.Raw}, []string{"New", blockMarkup})

	expect.Equal(t, "status", expect.Must(service.Trash(ctx, id))(t).Status, posts.StatusTrash)
	expect.NoError(t, service.Delete(ctx, id))
	if _, err := service.Get(ctx, id); !errors.Is(err, rest.ErrNotFound) {
		t.Errorf("Get after Delete: %v", err)
	}
}

// text is longer than the 16 KiB of a chunked body that Apache passes on.
var text = strings.Repeat("A line of text.\n", 3000)

func uploadAndDownload(t *testing.T, h host) {
	h.wantUpload(t, "notes.txt", strings.NewReader(text))
}

func (h host) wantUpload(t *testing.T, name string, content io.Reader) {
	t.Helper()
	item := expect.Must(h.admin.Media.Upload(t.Context(), media.File{Name: name, Reader: content}, media.Input{}))(t)
	var stored strings.Builder
	expect.Must(h.admin.Media.Download(t.Context(), item.ID, &stored))(t)
	if stored.String() != text {
		t.Errorf("downloaded %d bytes that are not the %d uploaded", stored.Len(), len(text))
	}
}

func runBatch(t *testing.T, h host) {
	route, id := h.admin.Posts.Route(), h.create(t, "Batched", posts.StatusDraft).ID
	results := expect.Must(h.admin.Batch.Run(t.Context(), []batch.Op{
		batch.Create(route, posts.Input{Title: new("Batched too")}),
		batch.Update(route, id, posts.Input{Title: new("Batched again")}),
	}))(t)
	expect.NoError(t, results.Err())
	var titles []string
	for _, post := range expect.Must(h.admin.Posts.GetMany(t.Context(), []int64{results[0].ID, id}))(t) {
		titles = append(titles, post.Title.Text())
	}
	expect.Equal(t, "titles", titles, []string{"Batched too", "Batched again"})
}

func upsertTwice(t *testing.T, h host) {
	upsert := func(title string) *posts.Upserted[posts.Post] {
		return expect.Must(h.admin.Posts.Upsert(t.Context(), "upserted", posts.Input{Title: &title, Status: posts.StatusPublish}))(t)
	}
	first, second := upsert("First"), upsert("Second")
	expect.Equal(t, "id and title", []any{second.Post.ID, second.Post.Title.Text()}, []any{first.Post.ID, "Second"})
}

func importTwice(t *testing.T, h host) {
	h.wantImport(t, "plain", "Plain words")
}

func (h host) wantImport(t *testing.T, name, content string) {
	t.Helper()
	job := batch.Job{Route: h.admin.Posts.Route()}
	for n := range 3 {
		key := fmt.Sprint(name, "-", n)
		job.Items = append(job.Items, batch.Item{Key: key, Input: posts.Input{Title: &key, Content: &content}})
	}
	for _, outcome := range []batch.Outcome{batch.Created, batch.Existing} {
		expect.Equal(t, string(outcome), expect.Must(h.admin.Batch.Import(t.Context(), job))(t).Count(outcome), len(job.Items))
	}
}

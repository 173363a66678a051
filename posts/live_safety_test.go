package posts_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// countRetitled counts the posts that publish and retitle have written, in every status.
func countRetitled(t *testing.T, service *posts.Service[posts.Post]) int {
	t.Helper()
	q := posts.Query{Search: "Retitled", Status: []posts.Status{posts.StatusAny, posts.StatusTrash}}
	return expect.Must(service.List(t.Context(), q, rest.Fields("id")))(t).Total
}

func TestLiveUpsertKeepsOnePostHoweverTheSlugIsSpelled(t *testing.T) {
	site, client := liveSite(t)
	site.Plugin(t, `add_filter('sanitize_title', fn($title, $raw, $context) => $context === 'save' ? str_replace('щи', 'shchi', $title) : $title, 9, 3);`)
	long := strings.Repeat("a", 185)
	spellings := map[string]string{
		"plain": "plain", " Hello, Big World ! ": "hello-big-world", "Café 2": "cafe-2", "東京": "%e6%9d%b1%e4%ba%ac", "щи": "shchi", long: long,
	}
	for asked, stored := range spellings {
		first := expect.Must(client.Posts.Upsert(t.Context(), asked, publish))(t)
		expect.Equal(t, asked, []any{first.Created, first.Slug, first.Post.Status}, []any{true, stored, posts.StatusPublish})
		again := func(in posts.Input, slug string, wasTrashed bool, status posts.Status) {
			t.Helper()
			got := expect.Must(client.Posts.Upsert(t.Context(), asked, in))(t)
			expect.Equal(t, asked, []any{got.Post.ID, got.Created, got.Slug, got.WasTrashed, got.Post.Status}, []any{first.Post.ID, false, slug, wasTrashed, status})
		}
		again(retitle, stored, false, posts.StatusPublish)
		expect.Must(client.Posts.Trash(t.Context(), first.Post.ID))(t)
		again(retitle, stored+"__trashed", true, posts.StatusTrash)
		again(publish, stored, true, posts.StatusPublish)
	}
	expect.Equal(t, "posts", countRetitled(t, client.Posts), len(spellings))
}

func TestLiveUpsertKeepsNothingUnderASlugItCannotFindAgain(t *testing.T) {
	_, client := liveSite(t)
	for _, in := range []posts.Input{publish, retitle} {
		for slug, service := range map[string]*posts.Service[posts.Post]{"feed": client.Posts, "2024": client.Pages} {
			_, err := service.Upsert(t.Context(), slug, in)
			refusal, _ := errors.AsType[*posts.SlugError](err)
			expect.Equal(t, fmt.Sprint(err), refusal, &posts.SlugError{Route: service.Route(), Slug: slug, Offered: slug + "-2"})
			expect.Equal(t, "kept", countRetitled(t, service), 0)
		}
	}
}

func TestLiveUpsertTouchesNothingElseWhenItFails(t *testing.T) {
	site, client := liveSite(t)
	expect.Must(client.Posts.Create(t.Context(), posts.Input{Title: new("A draft without a slug")}))(t)
	_, err := client.Posts.Upsert(t.Context(), "©", retitle)
	wantError(t, err, rest.ErrConflict)
	expect.Equal(t, "posts", countRetitled(t, client.Posts), 0)

	badMeta := publish
	badMeta.Meta = map[string]any{"seats": "many"}
	site.Plugin(t, `add_action('init', fn() => register_post_meta('post', 'seats', ['type' => 'integer', 'single' => true, 'show_in_rest' => true]));`)
	for range 2 {
		if _, err := client.Posts.Upsert(t.Context(), "Thé", badMeta); err == nil {
			t.Error("the meta was accepted")
		}
	}
	expect.Equal(t, "posts after refused meta", countRetitled(t, client.Posts), 1)
}

func TestLiveUpsertFindsAStatusThatAnyLeavesOut(t *testing.T) {
	site, client := liveSite(t)
	site.Plugin(t, `add_action('init', fn() => register_post_status('archived', ['protected' => true, 'exclude_from_search' => true]));`)
	archived := expect.Must(client.Posts.Upsert(t.Context(), "shelved", posts.Input{Title: new("Old"), Status: "archived"}))(t)
	got := expect.Must(client.Posts.Upsert(t.Context(), "shelved", retitle))(t)
	expect.Equal(t, "result", []any{got.Post.ID, got.Post.Status, got.Slug}, []any{archived.Post.ID, posts.Status("archived"), "shelved"})
	expect.Equal(t, "surplus posts", countRetitled(t, client.Posts), 0)
}

func TestLiveUpsertTellsPagesApartByParent(t *testing.T) {
	_, client := liveSite(t)
	under := func(parent int64, slug string) int64 {
		in := publish
		in.Parent = &parent
		return expect.Must(client.Pages.Upsert(t.Context(), slug, in))(t).Post.ID
	}
	about := under(0, "about-us")
	nested := under(about, "team")
	_, err := client.Pages.Upsert(t.Context(), "team", publish)
	wantError(t, err, rest.ErrConflict)
	top := under(0, "team")
	expect.Equal(t, "nested", under(about, "team"), nested)
	expect.Equal(t, "top level", expect.Must(client.Pages.Upsert(t.Context(), "team", publish))(t).Post.ID, top)
	expect.Equal(t, "pages", countRetitled(t, client.Pages), 3)
}

func TestLiveSimultaneousUpsertsAgreeOnOnePost(t *testing.T) {
	site, client := liveSite(t)
	// The pause comes after WordPress has checked the slug, so that several creates are given it.
	site.Plugin(t, `add_filter('wp_insert_post_data', function ($data, $post) { $post['ID'] || usleep(150000); return $data; }, 10, 2);`)
	for n, slug := range []string{"raced", "Crème race"} {
		var (
			callers sync.WaitGroup
			results [4]*posts.Upserted[posts.Post]
			errs    [4]error
		)
		for i := range results {
			callers.Go(func() { results[i], errs[i] = client.Posts.Upsert(t.Context(), slug, publish) })
		}
		callers.Wait()
		expect.NoError(t, errors.Join(errs[:]...))
		created := 0
		for _, result := range results {
			expect.Equal(t, "post", []any{result.Post.ID, result.Slug}, []any{results[0].Post.ID, []string{"raced", "creme-race"}[n]})
			if result.Created {
				created++
			}
		}
		expect.Equal(t, "callers that created it", created, 1)
		expect.Equal(t, "posts", countRetitled(t, client.Posts), n+1)
	}
}

func TestLiveUpdateIfUnchangedCatchesBackToBackEdits(t *testing.T) {
	site, client := liveSite(t)
	site.Plugin(t, `add_filter('the_content', fn($html) => $html . uniqid());`)
	ctx := t.Context()
	read := expect.Must(client.Posts.Create(ctx, posts.Input{Title: new("Contested"), Content: new("<!-- wp:paragraph --><p>0</p><!-- /wp:paragraph -->")}))(t)
	for i := range 5 {
		stale := read
		read = expect.Must(client.Posts.UpdateIfUnchanged(ctx, read, posts.Input{Content: new(fmt.Sprint("Edit ", i))}))(t)
		_, err := client.Posts.UpdateIfUnchanged(ctx, stale, retitle)
		wantError(t, err, rest.ErrConflict)
	}
	listed := expect.Must(client.Posts.GetMany(ctx, []int64{read.ID}, rest.Edit(), rest.Embed()))(t)
	expect.Equal(t, "title", listed[0].Title.Raw, "Contested")
	expect.Must(client.Posts.UpdateIfUnchanged(ctx, &listed[0], retitle))(t)

	in := posts.Input{Title: new("Block"), Status: posts.StatusPublish}
	if site.AtLeast("6.8") { // in 6.1 a block has no excerpt
		in.Excerpt = new("Short")
	}
	block := expect.Must(client.Blocks.Create(ctx, in))(t)
	expect.Must(client.Blocks.UpdateIfUnchanged(ctx, expect.Must(client.Blocks.Get(ctx, block.ID))(t), retitle))(t)

	expect.NoError(t, client.Posts.Delete(ctx, read.ID))
	_, err := client.Posts.UpdateIfUnchanged(ctx, read, retitle)
	wantError(t, err, rest.ErrNotFound)
}

package posts_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
	"github.com/wordpress/wordpress/wptest"
)

var retitle = posts.Input{Title: new("Retitled")}

func TestUpdateIfUnchangedSeesEditsWithinTheSameSecond(t *testing.T) {
	for field, edit := range map[string]func(*wptest.Post){
		"content": func(p *wptest.Post) { p.Content = "Theirs" },
		"status":  func(p *wptest.Post) { p.Status = "private" },
		"meta":    func(p *wptest.Post) { p.Meta = map[string]any{"colour": "red"} },
		"genres":  func(p *wptest.Post) { p.Terms["genres"] = nil },
		"price":   func(p *wptest.Post) { p.Fields = map[string]any{"price": 2} },
	} {
		for _, readAs := range []rest.Option{rest.Edit(), rest.Embed()} {
			t.Run(field, func(t *testing.T) {
				noon := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
				site, client := newSite(t, wptest.WithClock(func() time.Time { return noon }))
				expect.NoError(t, client.Reconfigure(func(b *wordpress.Bootstrapper) { b.WithCache(cache.Options{}) }))
				site.RegisterMeta("post", wptest.Meta{Key: "colour"})
				site.RegisterField("post", "price", 1)
				site.RegisterTaxonomy(wptest.Taxonomy{Name: "genres", PostTypes: []string{"post"}})
				jazz := site.AddTerm(wptest.Term{Taxonomy: "genres", Name: "Jazz"})
				id := site.AddPost(wptest.Post{Title: "Hello", Content: "Ours", Excerpt: "Short", Terms: map[string][]int64{"genres": {jazz.ID}}}).ID

				read := expect.Must(client.Posts.Get(t.Context(), id, readAs))(t)
				site.UpdatePost(id, edit)
				_, err := client.Posts.UpdateIfUnchanged(t.Context(), read, posts.Input{Extra: map[string]any{"price": 3}})
				wantError(t, err, rest.ErrConflict)
				conflict, _ := errors.AsType[*posts.ConflictError](err)
				expect.Equal(t, "conflict", conflict, &posts.ConflictError{Route: "/wp/v2/posts", ID: id, Fields: []string{field}})
				expect.Equal(t, "writes", writesTo(site), 0)
			})
		}
	}
}

func TestUpdateIfUnchangedIgnoresWhatPluginsWorkOut(t *testing.T) {
	noon := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	site, client := newSite(t, wptest.WithClock(func() time.Time { return noon }))
	site.RegisterField("post", "views", 1)
	id := site.AddPost(wptest.Post{Title: "Hello"}).ID
	read := expect.Must(client.Posts.Get(t.Context(), id, rest.Embed(), rest.Edit()))(t)
	site.UpdatePost(id, func(p *wptest.Post) { p.Fields = map[string]any{"views": 2} })
	expect.Equal(t, "title", expect.Must(client.Posts.UpdateIfUnchanged(t.Context(), read, retitle))(t).Title.Raw, "Retitled")
}

func TestUpdateIfUnchangedTakesAnyType(t *testing.T) {
	site, client := newSite(t)
	id := site.AddPost(wptest.Post{Title: "Hello", Content: "Ours"}).ID
	type slim struct {
		ID      int64
		Content struct{ Raw string }
	}
	service := posts.Of[slim](client, "/wp/v2/posts")
	read := expect.Must(service.Get(t.Context(), id, rest.Edit()))(t)
	expect.Must(service.UpdateIfUnchanged(t.Context(), read, posts.Input{Content: new("Retitled")}))(t)
	_, err := service.UpdateIfUnchanged(t.Context(), read, retitle)
	wantError(t, err, rest.ErrConflict)
}

func TestUpdateIfUnchangedRefusesACopyThatCannotBeCompared(t *testing.T) {
	site, client := newSite(t)
	id := site.AddPost(wptest.Post{Title: "Hello", Content: "Hidden", Password: "sesame"}).ID
	for want, read := range map[string]*posts.Post{
		"no id":        nil,
		"modified_gmt": {ID: id},
		"rest.Edit":    expect.Must(client.Posts.Get(t.Context(), id))(t),
	} {
		_, err := client.Posts.UpdateIfUnchanged(t.Context(), read, retitle)
		if err == nil || errors.Is(err, rest.ErrConflict) || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want it to say %q", err, want)
		}
	}
	expect.Equal(t, "writes", writesTo(site), 0)
}

func TestUpdateIfUnchangedDoesNotRetryItsWrite(t *testing.T) {
	site, client := newSite(t)
	expect.NoError(t, client.Reconfigure(func(b *wordpress.Bootstrapper) { b.WithRetryPolicy(retry.Standard()) }))
	read := expect.Must(client.Posts.Get(t.Context(), site.AddPost(wptest.Post{Title: "Hello"}).ID, rest.Edit()))(t)
	site.Inject(wptest.Fault{Method: http.MethodPut, Status: http.StatusTooManyRequests})
	_, err := client.Posts.UpdateIfUnchanged(t.Context(), read, retitle)
	wantError(t, err, rest.ErrRateLimited)
}

package posts_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

func appending(text string) func(*posts.Post) (posts.Input, error) {
	return func(post *posts.Post) (posts.Input, error) {
		return posts.Input{Content: new(post.Content.Raw + text)}, nil
	}
}

func TestEditStartsOverAfterAnothersChange(t *testing.T) {
	site, client := newSite(t)
	id, calls := site.AddPost(wptest.Post{Content: "a"}).ID, 0
	post := expect.Must(client.Posts.Edit(t.Context(), id, func(post *posts.Post) (posts.Input, error) {
		if calls++; calls == 1 {
			expect.Must(client.Posts.Update(t.Context(), id, posts.Input{Content: new("ab")}))(t)
		}
		post.Content.Raw += "c" // its own copy
		return posts.Input{Content: &post.Content.Raw}, nil
	}))(t)
	expect.Equal(t, "content and calls", []any{post.Content.Raw, calls}, []any{"abc", 2})

	_, err := client.Posts.Edit(t.Context(), id, func(post *posts.Post) (posts.Input, error) {
		_, err := client.Posts.Update(t.Context(), id, posts.Input{Content: new(post.Content.Raw + "x")})
		return posts.Input{Title: new("Never")}, err
	})
	wantError(t, err, rest.ErrConflict)
}

func TestEditSendsNothingForANoOpOrAnError(t *testing.T) {
	site, client := newSite(t)
	id := site.AddPost(wptest.Post{Content: "a"}).ID
	expect.Equal(t, "content", expect.Must(client.Posts.Edit(t.Context(), id, appending("")))(t).Content.Raw, "a")
	_, err := client.Posts.Edit(t.Context(), id, func(*posts.Post) (posts.Input, error) { return posts.Input{Title: new("b")}, io.EOF })
	wantError(t, err, io.EOF)
	expect.Equal(t, "requests", len(site.Requests()), 2)
}

func TestTextThatWasNotReadRawIsNotOverwritten(t *testing.T) {
	site, client := newSite(t)
	id := site.AddPost(wptest.Post{Title: "a", Content: "Years of work"}).ID
	for name, opts := range map[string][]rest.Option{"without Edit": nil, "without the field": {rest.Edit(), rest.Fields("id", "title", "modified_gmt")}} {
		post := expect.Must(client.Posts.Get(t.Context(), id, opts...))(t)
		_, err := client.Posts.UpdateIfUnchanged(t.Context(), post, posts.Input{Content: new(post.Content.Raw + "More")}, opts...)
		if err == nil || !strings.Contains(err.Error(), "rest.Edit") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	expect.Equal(t, "content", site.Posts("post")[0].Content, "Years of work")
}

func TestResultOfAWriteUnderFieldsIsNoConflict(t *testing.T) {
	site, client := newSite(t)
	id, fields := site.AddPost(wptest.Post{Title: "a"}).ID, rest.Fields("id", "modified_gmt")
	post := expect.Must(client.Posts.Update(t.Context(), id, posts.Input{Title: new("b"), Sticky: new(true)}, fields))(t)
	expect.Must(client.Posts.UpdateIfUnchanged(t.Context(), post, posts.Input{Sticky: new(false)}, fields))(t)
}

func TestTrashStaysOutOfTheGapBetweenAReadAndItsWrite(t *testing.T) {
	site, client := newSite(t)
	post := expect.Must(client.Posts.Get(t.Context(), site.AddPost(wptest.Post{Title: "a"}).ID))(t)
	impatient, giveUp := context.WithCancel(t.Context())
	giveUp()
	var (
		service *posts.Service[posts.Post]
		methods []string
	)
	service = posts.New(rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		if methods = append(methods, req.Method); req.Method == http.MethodPut {
			_, err := service.Trash(impatient, post.ID)
			wantError(t, err, context.Canceled)
		}
		return client.Do(ctx, req)
	}))
	expect.Must(service.UpdateIfUnchanged(t.Context(), post, posts.Input{Status: posts.StatusPublish}))(t)
	expect.Equal(t, "sent after the read", methods[1:], []string{http.MethodPut})
}

// editTogether has 8 writers append marks, half by Edit and half by their own loop, and checks that none is lost.
func editTogether(t *testing.T, client *wordpress.WordpressClient, id int64, rounds int) {
	var writers sync.WaitGroup
	for writer := range 8 {
		service := posts.New(client)
		writers.Go(func() {
			for round := range rounds {
				change, err := appending(fmt.Sprintf("[%d.%d]", writer, round)), rest.ErrConflict
				for errors.Is(err, rest.ErrConflict) {
					if writer%2 == 0 {
						_, err = service.Edit(t.Context(), id, change)
					} else if post, readErr := service.Get(t.Context(), id, rest.Edit()); readErr != nil {
						err = readErr
					} else {
						in, _ := change(post)
						_, err = service.UpdateIfUnchanged(t.Context(), post, in)
					}
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	expect.Equal(t, "marks", strings.Count(expect.Must(client.Posts.Get(t.Context(), id, rest.Edit()))(t).Content.Raw, "["), 8*rounds)
}

func TestWritersThatShareAClientLoseNoUpdate(t *testing.T) {
	site, client := newSite(t)
	editTogether(t, client, site.AddPost(wptest.Post{Title: "Shared"}).ID, 7)
}

func TestLiveWritersThatShareAClientLoseNoUpdate(t *testing.T) {
	client := liveclient.Admin(t, livewp.Main(t))
	id := expect.Must(client.Posts.Create(t.Context(), posts.Input{Title: new("Shared")}))(t).ID
	defer client.Posts.Delete(t.Context(), id) //nolint:errcheck // cleaning up
	editTogether(t, client, id, 3)
}

package posts_test

import (
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/posts"
)

func TestAutosaveRefusesAnIDInItsInput(t *testing.T) {
	site := fakesite.Script(fakesite.Reply{Body: `{"id":9}`})
	_, err := fakesite.Build(t, site.Bootstrap()).Posts.Autosaves(7).Create(t.Context(), posts.Input{Extra: map[string]any{"id": 8}})
	fakesite.WantError(t, err, nil, "has an id")
	site.WantCount(t, 0)
}

func TestAutosaveOfAnotherUserIsFoundByItsID(t *testing.T) {
	const older, newest = `{"id":8,"author":1}`, `{"id":9,"author":2}`
	site := fakesite.Script(fakesite.Reply{Body: newest}, fakesite.Reply{Body: "[" + newest + "," + older + "]"})
	type withoutID struct{ Author int64 }
	autosaves := posts.NewAutosaves[withoutID, posts.Input](fakesite.Build(t, site.Bootstrap()), "/wp/v2/posts/7")
	expect.Equal(t, "author", expect.Must(autosaves.Get(t.Context(), 8))(t).Author, 1)
}

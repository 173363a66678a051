package posts_test

import (
	"testing"

	"github.com/wordpress/wordpress/internal/fakesite"
	"github.com/wordpress/wordpress/posts"
)

func TestAutosaveRefusesAnIDInItsInput(t *testing.T) {
	site := fakesite.Script(fakesite.Reply{Body: `{"id":9}`})
	_, err := fakesite.Build(t, site.Bootstrap()).Posts.Autosaves(7).Create(t.Context(), posts.Input{Extra: map[string]any{"id": 8}})
	fakesite.WantError(t, err, nil, "has an id")
	site.WantCount(t, 0)
}

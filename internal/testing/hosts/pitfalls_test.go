package hosts

import (
	"errors"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/rest"
)

// pitfalls are the calls that one stack or another gets wrong unless the client takes care.
var pitfalls = []step{
	{"a visitor walks the posts", visitorWalks},
}

func visitorWalks(t *testing.T, h host) {
	wantSeeds(t, "All", h.visitor.Posts.All(t.Context(), seeds(20), rest.Fields("id", "slug")))
}

func TestLiveBehindAServerThatDropsTheQueryNoPostGoesMissing(t *testing.T) {
	id := expect.Must(liveclient.Admin(t, livewp.Main(t)).Posts.BySlug(t.Context(), "seed-1"))(t).ID
	h := behind(t, livewp.NginxDropsQuery)
	if post, err := h.admin.Posts.BySlug(t.Context(), "seed-1"); errors.Is(err, rest.ErrNotFound) || err == nil && post.ID != id {
		t.Errorf("BySlug = %v, %v", post, err)
	}
	if found, err := h.admin.Posts.GetMany(t.Context(), []int64{id}); err == nil && (len(found) != 1 || found[0].ID != id) {
		t.Errorf("GetMany gave %d posts and no error", len(found))
	}
}

package hosts

import (
	"testing"

	"github.com/wordpress/wordpress/rest"
)

// pitfalls are the calls that one stack or another gets wrong unless the client takes care.
var pitfalls = []step{
	{"a visitor walks the posts", visitorWalks},
}

func visitorWalks(t *testing.T, h host) {
	wantSeeds(t, "All", h.visitor.Posts.All(t.Context(), seeds(20), rest.Fields("id", "slug")))
}

package posts

import (
	"context"
	"errors"
	"slices"

	"github.com/wordpress/wordpress/internal/claim"
	"github.com/wordpress/wordpress/internal/kept"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// maxEdits is how often Edit starts over before it reports the conflict.
const maxEdits = 10

// Edit reads a post with its raw text, asks change what to write, and writes that unless the post has changed
// meanwhile. Then it starts over, so change may be called several times. It returns the post as it is now.
//
// An input that the post already holds is not sent. An error from change ends the call, and is returned as it is.
// Calls of Edit for one post on one client take turns, so change must not itself call Edit for that post.
func (s *Service[T]) Edit(ctx context.Context, id int64, change func(post *T) (Input, error), opts ...rest.Option) (*T, error) {
	ctx = sitepin.Hold(ctx)
	leave, err := s.awaitTurn(ctx, id, editing)
	if err != nil {
		return nil, err
	}
	defer leave()
	opts = service.RequireFields(opts, "id", "date_gmt", "modified_gmt", "guid", "title", "content", "excerpt", "_links")
	for tries := 1; ; tries++ {
		var resp *rest.Response
		// The comparison is of whole posts, since T may lack what has changed and change may alter its copy.
		before, err := Of[Post](service.KeepingReply(s.client, &resp), s.Route()).Get(ctx, id, append(slices.Clip(opts), rest.Edit(), rest.NoCache())...)
		if err != nil {
			return nil, err
		}
		given := new(T)
		if err := resp.Decode(given); err != nil {
			return nil, err
		}
		in, err := change(given)
		if err != nil {
			return nil, err
		}
		if payload, _ := resp.JSON(); kept.InputOf(in).IsHeld(s.Route(), payload) { // it has just been decoded
			post := new(T)
			return post, resp.Decode(post)
		}
		tag := reply.PostTag(resp.Header)
		post, err := updateIfUnchanged(ctx, s, before, tag, in, opts)
		if _, conflict := errors.AsType[*ConflictError](err); !conflict || tries == maxEdits {
			return post, err
		}
		// The plugin lets only one of several editors through, and they would meet again at once.
		if tag != "" {
			if err := claim.Pause(ctx, tries); err != nil {
				return nil, err
			}
		}
	}
}

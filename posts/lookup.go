package posts

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// GetMany returns the posts with the given ids, in that order, asking for 100 at a time.
// It finds drafts, scheduled and private posts if the caller may see them, and leaves out
// the rest and the trash. rest.Param("status", "publish") keeps it to published posts.
func (s *Service[T]) GetMany(ctx context.Context, ids []int64, opts ...rest.Option) ([]T, error) {
	return rest.NewCollection[T, Query, Input](&statusWidener{client: s.client}, s.Route()).GetMany(ctx, ids, opts...)
}

// widerStatuses are what a caller may be allowed to list, widest first: as
// one who edits posts, and as one who only reads private ones.
var widerStatuses = [...]string{"any", "publish,private"}

// A statusWidener serves one lookup by ids. WordPress lists only published posts unless
// asked for more, and refuses the whole request of a caller who may not ask. So the widener asks
// for more only once a reply shows that credentials are being sent.
type statusWidener struct {
	client   rest.Doer
	loggedIn atomic.Bool
	refused  atomic.Int32 // how many of widerStatuses
}

func (w *statusWidener) Do(ctx context.Context, req *rest.Request) (*rest.Response, error) {
	if req.Query.Has("status") || req.Query.Has("status[]") {
		return w.client.Do(ctx, req)
	}
	var published *rest.Response
	if !w.loggedIn.Load() {
		resp, err := w.client.Do(ctx, req)
		if err != nil || !reply.NotesOf(resp).Authenticated || resp.Err() != nil {
			return resp, err
		}
		if w.loggedIn.Store(true); hasAllAsked(req, resp) {
			return resp, nil
		}
		published = resp
	}
	for next := w.refused.Load(); int(next) < len(widerStatuses); next++ {
		resp, err := w.client.Do(ctx, req.With(rest.Param("status", widerStatuses[next])))
		if err != nil {
			return nil, err
		}
		status, refused := service.StatusRefusal(resp.Err())
		if !refused {
			return resp, nil
		}
		if status == http.StatusUnauthorized {
			next = int32(len(widerStatuses) - 1) // the site does not know the credentials
		}
		w.refused.Store(next + 1)
	}
	if published == nil {
		return w.client.Do(ctx, req)
	}
	if req.Capture != nil {
		*req.Capture = published
	}
	return published, nil
}

// hasAllAsked reports whether resp has an item for each id in req.
func hasAllAsked(req *rest.Request, resp *rest.Response) bool {
	payload, _ := resp.JSON() // the collection reports a reply that is not a list
	items, _, _, err := phpjson.UnmarshalList[struct{}](payload, false)
	return err != nil || len(items) > strings.Count(req.Query.Get("include"), ",")
}

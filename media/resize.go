package media

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/wordpress/wordpress/internal/kept"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// IncompleteError reports that a new item exists but is unfinished. Do not upload it again:
// complete it with [Service.PostProcess] or [Service.Update], or delete it.
type IncompleteError struct {
	ID int64
	// Err is why the last step failed.
	Err error
}

func (e *IncompleteError) Error() string {
	return fmt.Sprintf("wordpress: the file is stored as media item %d, but unfinished: %v", e.ID, e.Err)
}

// Unwrap returns Err.
func (e *IncompleteError) Unwrap() error { return e.Err }

// Is matches [rest.ErrOutcomeUnknown] whatever the cause, since a repeat would store the file again.
func (e *IncompleteError) Is(target error) bool { return target == rest.ErrOutcomeUnknown }

// PostProcess makes those sizes of an image that are missing. Each call keeps what it gets done.
func (s *Service) PostProcess(ctx context.Context, id int64, opts ...rest.Option) (*Item, error) {
	body := map[string]string{"action": "create-image-subsizes"}
	return rest.Send[Item](ctx, s.client, rest.Request{Method: http.MethodPost, Route: actionRoute(id, "post-process"), Body: body}, opts...)
}

// resumeTries is how often WordPress's own uploader lets a site crash before giving up.
const resumeTries = 5

// create sends a request that makes an item. WordPress names
// the item in a header before it resizes, so even a crash tells its id.
func (s *Service) create(ctx context.Context, route string, body any, opts []rest.Option) (*Item, error) {
	ctx = sitepin.Hold(ctx)
	item, err := rest.Send[Item](ctx, s.client, rest.Request{Method: http.MethodPost, Route: route, Body: body}, opts...)
	crash, answered := errors.AsType[*rest.Error](err)
	if !answered {
		return item, err
	}
	id, _ := strconv.ParseInt(crash.Response.Header.Get("X-Wp-Upload-Attachment-Id"), 10, 64) // 0 without the header
	if id <= 0 {
		return nil, err
	}
	asked := new(rest.Request).With(opts...)
	sent, _ := asked.Value(kept.FormKey{}).(kept.Input)
	finished := cmp.Or(asked.Capture, new(*rest.Response))
	opts = append(slices.Clip(service.RequireFields(opts, sent.Fields(route)...)), rest.OnProgress(nil), rest.Capture(finished), service.WithoutKey())
	for range resumeTries {
		if item, err = s.PostProcess(ctx, id, opts...); err == nil {
			return item, notKept(route, id, sent, *finished)
		}
		if !errors.Is(err, rest.ErrOutcomeUnknown) || ctx.Err() != nil {
			break // a refusal, or no connection: only another crash may have got further
		}
	}
	return nil, &IncompleteError{ID: id, Err: err}
}

// notKept makes the comparison that the crash cut off. resp is nil if the client is a Doer that does not capture.
func notKept(route string, id int64, sent kept.Input, resp *rest.Response) error {
	if resp == nil {
		return nil
	}
	payload, _ := resp.JSON() // it has just been decoded
	if lost := sent.Lost(route, payload); lost != nil {
		return &rest.NotKeptError{Route: route, ID: id, Created: true, Fields: lost}
	}
	return nil
}

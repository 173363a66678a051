package mirror

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"

	"github.com/wordpress/wordpress/companion"
	"github.com/wordpress/wordpress/rest"
)

// news is what the companion plugin's change log says of a feed.
type news struct {
	// cursor is empty where there is no log.
	cursor string
	// complete reports that no item but those in ids, which ascend, has changed since the checkpoint.
	complete bool
	ids      []int64
}

// readLog returns the news after a cursor. If that is empty or has expired, they hold only the cursor of the present.
func (r *run[T]) readLog(ctx context.Context, cursor string) (news, error) {
	s := r.src
	n := news{cursor: cursor, complete: cursor != ""}
	for {
		page, err := companion.Changes(ctx, s.client, n.cursor, s.optionsWith(url.Values{"collection": {s.route}})...)
		refusal, refused := errors.AsType[*rest.Error](err)
		switch {
		case errors.Is(err, companion.ErrCursorExpired) && n.cursor != "":
			n = news{}
			continue
		case errors.Is(err, rest.ErrNoCompanion), refused && refusal.StatusCode < http.StatusTooManyRequests:
			return news{}, nil // it is off or broken, does not cover the route, or is blocked
		case err != nil:
			return news{}, fmt.Errorf("wordpress: mirror: cannot read the change log: %w", err)
		}
		for _, change := range page.Changes {
			if _, known := r.known[change.ID]; known || path.Dir(change.Route) == s.route {
				n.ids = append(n.ids, change.ID)
			}
		}
		if n.cursor = page.Cursor; !page.More {
			break
		}
	}
	// A lookup replaces the query's own ids.
	listed := meaningOf(s.asked)
	n.ids = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(n.ids))), func(id int64) bool {
		text := strconv.FormatInt(id, 10)
		return listed.Has("include") && !slices.Contains(listed["include"], text) || slices.Contains(listed["exclude"], text)
	})
	return n, nil
}

package mirror

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// Kind says what happened to an item.
type Kind string

// The kinds of change.
const (
	// Added is an item that the checkpoint does not hold.
	Added Kind = "added"
	// Changed is an item that differs from when it was last delivered.
	Changed Kind = "changed"
	// Removed is an item that is deleted, is hidden from the caller, or no longer matches the query.
	Removed Kind = "removed"
)

// Change is one difference between the site and a checkpoint.
type Change[T any] struct {
	Kind Kind  `json:"kind"`
	ID   int64 `json:"id"`
	// Item is nil when Kind is Removed.
	Item *T `json:"item,omitzero"`
}

// Feed reports the changes to the items of one route that match one query.
// It holds no state of its own and is safe for concurrent use.
type Feed[T any] struct {
	// Identify, unless nil, replaces the call of /wp/v2/users/me before and after each run, for sites
	// that block it and credentials that it does not know, such as a plugin's own.
	// It returns a lasting name for the caller, or an error if the credentials have stopped working.
	Identify func(ctx context.Context) (string, error)

	client rest.Doer
	route  string
	query  any
	opts   []rest.Option
}

// New returns the feed of the items at route that match q, which is nil, a url.Values or a struct
// with url tags. Its order and paging are ignored. The options apply to every run;
// [rest.Fields] gains id, status and the modified date.
func New[T any](client rest.Doer, route string, q any, opts ...rest.Option) *Feed[T] {
	route = "/" + strings.Trim(route, "/")
	query, _ := rest.EncodeQuery(q) // a run reports the error
	// On a plugin's route that is not a post type, a parameter with the name of one of WordPress's may mean something else.
	if strings.HasPrefix(route, "/wp/v2/") || strings.Contains(query.Encode(), url.QueryEscape("[terms]")) {
		client = service.Filters(client, route)
	}
	return &Feed[T]{client: client, route: route, query: q, opts: slices.Clone(opts)}
}

// Service is a typed service, such as the client's Posts, or a [rest.Collection].
type Service[T, Q any] interface {
	Route() string
	List(ctx context.Context, q Q, opts ...rest.Option) (*rest.Page[T], error)
}

// Of is [New] with the route, item type and query type of a service.
func Of[T, Q any](client rest.Doer, items Service[T, Q], q Q, opts ...rest.Option) *Feed[T] {
	return New[T](service.Adapted(client, items), items.Route(), q, opts...)
}

// Sync calls handle for each change since a checkpoint, one at a time and removals last, and returns
// the next checkpoint. With the zero checkpoint every item is Added. An error from handle ends the run.
//
// Store the returned checkpoint even if there is an error: it covers exactly the changes that
// handle accepted. One from another site, query or user is refused with [ErrMismatch].
//
// Where items have a modified date, Sync lists that date with their meta, terms and other short fields,
// and downloads only the items that are new or differ in these.
// Other items, such as terms, comments and users, are all downloaded and compared.
// On a site with the companion plugin, it downloads only what the plugin's change log names.
func (f *Feed[T]) Sync(ctx context.Context, since Checkpoint, handle func(Change[T]) error) (Checkpoint, error) {
	return f.sync(ctx, since, false, handle)
}

// FullSync is [Feed.Sync], except that it downloads and compares every item. So it also
// finds text that changed without an edit, such as the output of a shortcode.
func (f *Feed[T]) FullSync(ctx context.Context, since Checkpoint, handle func(Change[T]) error) (Checkpoint, error) {
	return f.sync(ctx, since, true, handle)
}

var errNoHandler = errors.New("wordpress: mirror: the handler is nil")

func (f *Feed[T]) sync(ctx context.Context, since Checkpoint, full bool, handle func(Change[T]) error) (Checkpoint, error) {
	if handle == nil {
		return since, errNoHandler
	}
	src, err := newSource(f.client, f.route, f.query, f.opts)
	if err != nil {
		return since, err
	}
	if f.Identify != nil {
		src.identify = f.Identify
	}
	ctx = sitepin.Hold(ctx)
	start, err := src.begin(ctx)
	if err != nil {
		return since, err
	}
	if err := since.accepts(start.binding); err != nil {
		return since, err
	}
	r := newRun(src, start, since, handle)
	err = r.run(ctx, full)
	next := r.checkpoint(err == nil)
	if err == nil && (full || since.IsZero()) {
		next.compared = time.Now().Unix()
	}
	return next, err
}

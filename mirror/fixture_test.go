package mirror_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

const postsRoute = "/wp/v2/posts"

var everyStatus = posts.Query{Status: []posts.Status{"any"}}

// fixture is an in-memory site whose clock moves only when told to.
type fixture struct {
	*wptest.Server
	client *wordpress.WordpressClient
	unix   atomic.Int64
	// intercept, unless nil, can answer in place of the site.
	intercept func(*rest.Request) *rest.Response
}

// newFixture returns a site with posts 1 to count, last modified a day ago.
func newFixture(t *testing.T, count int, opts ...wptest.Option) *fixture {
	t.Helper()
	f := new(fixture)
	f.unix.Store(time.Date(2026, 11, 1, 5, 0, 0, 0, time.UTC).Unix())
	f.Server = wptest.NewServer(t, append(opts, wptest.InProcess(), wptest.WithClock(f.now))...)
	for i := range count {
		f.AddPost(wptest.Post{Title: fmt.Sprint("Post ", i+1), Date: f.now().Add(-24 * time.Hour)})
	}
	f.client = f.connect(t, func(*wordpress.Bootstrapper) {})
	return f
}

func (f *fixture) connect(t *testing.T, configure func(*wordpress.Bootstrapper)) *wordpress.WordpressClient {
	t.Helper()
	b := wordpress.Bootstrap(f.URL).WithHTTPClient(f.HTTPClient()).WithAuth(auth.AppPassword(f.Admin.Username, f.Admin.AppPassword))
	b.WithMiddleware(func(next rest.Doer) rest.Doer {
		return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
			if f.intercept != nil {
				if resp := f.intercept(req); resp != nil {
					return resp, nil
				}
			}
			return next.Do(ctx, req)
		})
	})
	configure(b)
	client, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return client
}

func (f *fixture) now() time.Time       { return time.Unix(f.unix.Load(), 0) }
func (f *fixture) wait(d time.Duration) { f.unix.Add(int64(d.Seconds())) }

func (f *fixture) retitle(id int64, title string) {
	f.UpdatePost(id, func(p *wptest.Post) { p.Title = title })
}

// changeQuietly edits a post and leaves its modified date alone, as cron and some plugins do.
func (f *fixture) changeQuietly(id int64, change func(*wptest.Post)) {
	before, _ := f.Post(id)
	f.UpdatePost(id, func(p *wptest.Post) { change(p); p.Modified = before.Modified })
}

func (f *fixture) follow(q posts.Query, opts ...rest.Option) *follower[posts.Post] {
	return &follower[posts.Post]{feed: mirror.Of(f.client, f.client.Posts, q, opts...)}
}

// follower keeps a copy as a user would, and stores its checkpoint as text between runs.
type follower[T any] struct {
	feed   *mirror.Feed[T]
	stored string
	items  map[int64]*T
	full   bool
}

// try makes one run and returns its changes, such as "added 3".
func (f *follower[T]) try(t *testing.T) (changes []string, err error) {
	t.Helper()
	since, err := mirror.ParseCheckpoint(f.stored)
	if err != nil {
		t.Fatal(err)
	}
	if f.items == nil {
		f.items = map[int64]*T{}
	}
	sync := f.feed.Sync
	if f.full {
		sync = f.feed.FullSync
	}
	next, err := sync(t.Context(), since, func(c mirror.Change[T]) error {
		changes = append(changes, fmt.Sprint(c.Kind, " ", c.ID))
		if f.items[c.ID] = c.Item; c.Kind == mirror.Removed {
			delete(f.items, c.ID)
		}
		return nil
	})
	f.stored = next.String()
	return changes, err
}

func (f *follower[T]) catchUp(t *testing.T) *follower[T] {
	t.Helper()
	if _, err := f.try(t); err != nil {
		t.Fatal(err)
	}
	return f
}

func (f *follower[T]) expect(t *testing.T, want ...string) {
	t.Helper()
	got, err := f.try(t)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("changes (-want +got):\n%s", diff)
	}
}

package outbox_test

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/outbox"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/wptest"
)

const (
	blog       = "blog"
	postsRoute = "/wp/v2/posts"
	tagsRoute  = "/wp/v2/tags"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

// A rig is an outbox in a file, and the clients of its sites.
type rig struct {
	*outbox.Outbox
	t       testing.TB
	path    string
	site    *wptest.Server // the one called blog
	clients sync.Map
}

// blank is an outbox that is set up, since copying one is much quicker than that.
var blank = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "outbox")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	box, err := outbox.Open(context.Background(), filepath.Join(dir, "blank.db"))
	if err != nil {
		return nil, err
	}
	box.Close()
	return os.ReadFile(filepath.Join(dir, "blank.db"))
})

func newRig(t testing.TB) *rig {
	r := &rig{t: t, path: filepath.Join(t.TempDir(), "outbox.db")}
	expect.NoError(t, os.WriteFile(r.path, expect.Must(blank())(t), 0o600))
	r.open()
	return r
}

// withRig runs a test on a fake clock, against a site without the plugin.
func withRig(t *testing.T, test func(*testing.T, *rig)) {
	t.Parallel()
	expect.Must(blank())(t)
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.site = r.addSite(blog)
		test(t, r)
	})
}

func (r *rig) open() {
	box := expect.Must(outbox.Open(r.t.Context(), r.path))(r.t)
	r.Outbox = box
	r.t.Cleanup(func() { box.Close() })
}

func (r *rig) addSite(name string) *wptest.Server {
	site := wptest.NewServer(r.t, wptest.InProcess())
	r.connect(name, site, site.Admin)
	return site
}

func (r *rig) connect(name string, site *wptest.Server, user wptest.User, adjust ...func(*wordpress.Bootstrapper)) {
	b := wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).WithAuth(auth.AppPassword(user.Username, user.AppPassword))
	for _, change := range adjust {
		change(b)
	}
	client := expect.Must(b.Build())(r.t)
	r.t.Cleanup(func() { client.Close() })
	r.clients.Store(name, client)
}

// run runs the outbox until the test ends, or stop is called.
func (r *rig) run() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	ended, box := make(chan error, 1), r.Outbox
	go func() {
		ended <- box.Run(ctx, func(_ context.Context, site string) (*wordpress.WordpressClient, error) {
			known, _ := r.clients.Load(site)
			client, _ := known.(*wordpress.WordpressClient)
			err, _ := known.(error)
			return client, err
		})
	}()
	stop = sync.OnceFunc(func() {
		cancel()
		expect.NoError(r.t, <-ended)
	})
	r.t.Cleanup(stop)
	return stop
}

func (r *rig) add(key string, write outbox.Write) {
	r.t.Helper()
	expect.NoError(r.t, r.Enqueue(r.t.Context(), blog, key, write))
}

func (r *rig) get(key string) *outbox.Entry {
	r.t.Helper()
	return expect.Must(r.Get(r.t.Context(), blog, key))(r.t)
}

// await waits for a write to be pending no more, and checks its state and the words of its reason.
func (r *rig) await(key string, want outbox.State, words ...string) *outbox.Entry {
	r.t.Helper()
	entry := r.get(key)
	for deadline := time.Now().Add(3 * time.Minute); entry.State == outbox.Pending && time.Now().Before(deadline); entry = r.get(key) {
		time.Sleep(100 * time.Millisecond)
	}
	if entry.State != want {
		r.t.Fatalf("write %s is %s (%s), want %s", key, entry.State, entry.Reason, want)
	}
	for _, word := range words {
		if !strings.Contains(entry.Reason, word) {
			r.t.Errorf("the reason of write %s lacks %q: %s", key, word, entry.Reason)
		}
	}
	return entry
}

// writes returns the writes that the site has received.
func (r *rig) writes() (lines []string) {
	for _, req := range r.site.Requests() {
		if req.Method != http.MethodGet {
			lines = append(lines, req.Method+" "+req.Route)
		}
	}
	return lines
}

func (r *rig) title(id int64) string {
	post, _ := r.site.Post(id)
	return post.Title
}

func publish(title string) outbox.Write {
	return outbox.Create(postsRoute, posts.Input{Title: &title, Status: posts.StatusPublish})
}

func retitle(id int64, title string) outbox.Write {
	return outbox.Update(postsRoute, id, posts.Input{Title: &title})
}

func tag(name string) outbox.Write { return outbox.Create(tagsRoute, map[string]string{"name": name}) }

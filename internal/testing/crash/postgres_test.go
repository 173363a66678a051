//go:build unix

package crash

import (
	"context"
	"database/sql"
	"sync"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/outbox"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

// TestPostgres covers what the trials do not, and the outbox's own tests cover on SQLite alone.
func TestPostgres(t *testing.T) {
	needServers(t)
	t.Parallel()
	ctx, stop := context.WithCancel(t.Context())
	source, site := newDatabase(t, "api"), wptest.NewServer(t)
	var boxes [2]*outbox.Outbox
	var errs [2]error
	var group sync.WaitGroup
	for i := range boxes {
		group.Go(func() { boxes[i], errs[i] = outbox.Open(ctx, source) })
	}
	group.Wait()
	box := expect.Must(boxes[0], errs[0])(t)
	expect.NoError(t, expect.Must(boxes[1], errs[1])(t).Close())
	defer box.Close()

	client := fakesite.Build(t, wordpress.Bootstrap(site.URL).WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword)))
	group.Go(func() {
		errs[0] = box.Run(ctx, func(context.Context, string) (*wordpress.WordpressClient, error) { return client, nil })
	})
	defer func() {
		stop()
		group.Wait()
		expect.NoError(t, errs[0])
	}()
	await := func(what string, holds func() bool) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("waited in vain for %s", what)
			}
		}
	}
	awaitDone := func(key string) {
		t.Helper()
		await(key, func() bool { return expect.Must(box.Get(ctx, "blog", key))(t).State == outbox.Done })
	}
	id := site.AddPost(wptest.Post{Title: "Old"}).ID
	retitle := func(title string) outbox.Write { return outbox.Update("/wp/v2/posts", id, posts.Input{Title: &title}) }

	site.Inject(wptest.Fault{Status: 401, Times: wptest.Always})
	expect.NoError(t, box.Enqueue(ctx, "blog", "paused", retitle("Paused")))
	await("a pause", func() bool { return expect.Must(box.Paused(ctx))(t)["blog"] != "" })
	site.ClearFaults()
	expect.NoError(t, box.Resume(ctx, "blog"))
	awaitDone("paused")

	// A transaction of the user's own pool, which stays open, holds up nobody and survives an error.
	own := expect.Must(sql.Open("pgx", source))(t)
	defer own.Close()
	tx := expect.Must(own.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead}))(t)
	expect.NoError(t, box.EnqueueTx(ctx, tx, "blog", "slow", retitle("Slow")))
	expect.NoError(t, box.Enqueue(ctx, "blog", "quick", retitle("Quick")))
	awaitDone("quick")
	fakesite.WantError(t, box.EnqueueTx(ctx, tx, "blog", "paused", retitle("Other")), rest.ErrConflict)
	expect.NoError(t, box.EnqueueTx(ctx, tx, "blog", "slower", retitle("Slower")))
	expect.NoError(t, tx.Commit())
	awaitDone("slower")
	var post posts.Post
	expect.NoError(t, expect.Must(box.Get(ctx, "blog", "slower"))(t).Decode(&post))
	expect.Equal(t, "title", post.Title.Raw, "Slower")

	// The runner outlives its connections, as at a restart of the server.
	expect.Must(own.Exec(`SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`))(t)
	await("a connection", func() bool {
		_, err := box.Paused(ctx)
		return err == nil && box.Enqueue(ctx, "blog", "after", retitle("After")) == nil
	})
	awaitDone("after")
	expect.Equal(t, "forgotten", expect.Must(box.Forget(ctx, time.Now().Add(time.Minute)))(t), 5)
}

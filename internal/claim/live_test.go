package claim_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/rest"
)

const (
	liveKeys  = 3
	liveStall = 2 * time.Second
	// watcher logs each publication as a comment. Asked to, it stalls a save after WordPress has read the post's status and checked its slug.
	watcher = `
add_action('transition_post_status', function ($new, $old, $post) {
	global $wpdb;
	if ($new === 'publish' && $old !== 'publish') $wpdb->insert($wpdb->comments, ['comment_type' => 'published', 'comment_content' => $post->post_name]);
}, 10, 3);
add_filter('wp_insert_post_data', function ($data) {
	ignore_user_abort(true);
	usleep(1000 * (int) ($_SERVER['HTTP_X_STALL'] ?? 0));
	unset($_SERVER['HTTP_X_STALL']);
	return $data;
});`
)

// atWrite has act send a client's write number n, counted from 1.
func atWrite(n int64, act func(context.Context, *rest.Request, rest.Doer) (*rest.Response, error)) func(*wordpress.Bootstrapper) {
	var writes atomic.Int64
	return func(b *wordpress.Bootstrapper) {
		b.WithMiddleware(func(next rest.Doer) rest.Doer {
			return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
				if req.Method != "" && req.Method != http.MethodGet && req.Method != http.MethodOptions && writes.Add(1) == n {
					return act(ctx, req, next)
				}
				return next.Do(ctx, req)
			})
		})
	}
}

// TestChildProcess is the run that TestLiveBehindNginxEachPostIsPublishedOnce kills.
func TestChildProcess(t *testing.T) {
	args := strings.Split(os.Getenv("CLAIM_CHILD"), "|")
	if len(args) < 5 {
		t.Skip("only another test starts this one")
	}
	b := wordpress.Bootstrap(args[0]).WithAuth(auth.AppPassword(args[1], args[2]))
	atWrite(1, func(ctx context.Context, req *rest.Request, next rest.Doer) (*rest.Response, error) {
		expect.Must(next.Do(ctx, req))(t)
		return nil, expect.Must(os.FindProcess(os.Getpid()))(t).Kill()
	})(b)
	expect.NoError(t, writers[args[3]](t.Context(), expect.Must(b.Build())(t), args[4:]...))
}

// A mishap makes first runs for keys, which need not succeed.
type mishap func(t *testing.T, site *livewp.Site, way string, keys []string)

func eightAtOnce(t *testing.T, site *livewp.Site, way string, keys []string) {
	var runs sync.WaitGroup
	for range 8 {
		client := liveclient.Admin(t, site)
		runs.Go(func() {
			if err := writers[way](t.Context(), client, keys...); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
}

// stalled has a gateway give up on write number n while PHP is at work on it, and repeats the run at once.
func stalled(n int64) mishap {
	return func(t *testing.T, site *livewp.Site, way string, keys []string) {
		var php sync.WaitGroup
		defer php.Wait()
		client := liveclient.Admin(t, site, atWrite(n, func(_ context.Context, req *rest.Request, next rest.Doer) (*rest.Response, error) {
			slow := req.With(rest.Header("X-Stall", fmt.Sprint(liveStall.Milliseconds())), rest.Capture(nil))
			php.Go(func() { _, _ = next.Do(t.Context(), slow) })
			return nil, &rest.CallError{Err: rest.ErrOutcomeUnknown}
		}))
		if err := writers[way](t.Context(), client, keys...); err != nil && !errors.Is(err, rest.ErrOutcomeUnknown) {
			t.Error(err)
		}
		expect.NoError(t, writers[way](t.Context(), client, keys...))
	}
}

func killed(t *testing.T, site *livewp.Site, way string, keys []string) {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestChildProcess$")
	child.Env = append(os.Environ(), "CLAIM_CHILD="+strings.Join(append([]string{site.URL, site.Admin.Login, site.Admin.AppPassword, way}, keys...), "|"))
	if out, _ := child.CombinedOutput(); child.ProcessState.ExitCode() != -1 {
		t.Errorf("the child was not killed: %s", out)
	}
}

func closed(t *testing.T, site *livewp.Site, way string, keys []string) {
	var client *wordpress.WordpressClient
	client = liveclient.Admin(t, site, atWrite(1, func(ctx context.Context, req *rest.Request, next rest.Doer) (*rest.Response, error) {
		defer client.Close()
		return next.Do(ctx, req)
	}))
	if err := writers[way](t.Context(), client, keys...); !errors.Is(err, rest.ErrClosed) {
		t.Errorf("error = %v", err)
	}
}

func TestLiveBehindNginxEachPostIsPublishedOnce(t *testing.T) {
	site := livewp.Behind(t, livewp.Nginx).Site
	site.Plugin(t, watcher)
	last := site.PHP(t, `global $wpdb; echo $wpdb->get_var("SELECT MAX(ID) FROM $wpdb->posts");`)
	t.Cleanup(func() {
		site.PHP(t, fmt.Sprintf(`global $wpdb; $wpdb->delete($wpdb->comments, ['comment_type' => 'published']);
			foreach ($wpdb->get_col("SELECT ID FROM $wpdb->posts WHERE ID > %s") as $id) wp_delete_post($id, true);`, last))
	})

	var (
		want  []string
		cases sync.WaitGroup // at once, so that they wait out their dead claims together
	)
	for name, befall := range map[string]mishap{"eight": eightAtOnce, "create-stalls": stalled(1), "publish-stalls": stalled(2), "killed": killed, "closed": closed} {
		for way, write := range writers {
			var keys []string
			for n := range liveKeys {
				keys = append(keys, strings.ToLower(fmt.Sprint(way, "-", name, "-", n, "x")))
			}
			want = append(want, keys...)
			cases.Go(func() {
				t.Run(way+" "+name, func(t *testing.T) {
					befall(t, site, way, keys)
					expect.NoError(t, write(t.Context(), liveclient.Admin(t, site), keys...))
				})
			})
		}
	}
	cases.Wait()

	column := func(query string) []string {
		return slices.Sorted(strings.FieldsSeq(site.PHP(t, fmt.Sprintf(`global $wpdb; echo implode(' ', $wpdb->get_col("%s"));`, query))))
	}
	slices.Sort(want)
	ours := "SELECT post_name FROM $wpdb->posts WHERE post_type = 'post' AND ID > " + last
	expect.Equal(t, "posts", column(ours), want)
	expect.Equal(t, "public posts of today", column(ours+" AND post_status = 'publish' AND post_date_gmt > UTC_TIMESTAMP() - INTERVAL 1 HOUR"), want)
	expect.Equal(t, "publish hooks", column("SELECT comment_content FROM $wpdb->comments WHERE comment_type = 'published'"), want)
}

// WordPress builds its reply from the post as it was before this hook, so only a lookup shows the second save.
func TestLiveAPluginThatSavesANewPostAgainIsNoEditor(t *testing.T) {
	site := livewp.Main(t)
	site.Plugin(t, `add_action('rest_after_insert_post', function ($post, $request, $creating) {
		if ($creating) wp_update_post(['ID' => $post->ID, 'post_excerpt' => 'Summary']);
	}, 10, 3);`)
	client := liveclient.Admin(t, site)
	for way, write := range writers {
		slug := "resaved-" + strings.ToLower(way)
		expect.NoError(t, write(t.Context(), client, slug))
		post := expect.Must(client.Posts.BySlug(t.Context(), slug, rest.Param("status", "any")))(t)
		expect.NoError(t, client.Posts.Delete(t.Context(), post.ID))
		expect.Equal(t, way, post.Status, rest.StatusPublish)
	}
}

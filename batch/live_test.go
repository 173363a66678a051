package batch_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// scratch removes the posts and terms that the test adds, and returns a function that lists
// the titles of the posts so far, straight from the database.
func scratch(t *testing.T, site *livewp.Site) (titles func() []string) {
	t.Helper()
	var lastPost, lastTerm int
	_, err := fmt.Sscan(site.PHP(t, `global $wpdb;
		echo $wpdb->get_var("SELECT MAX(ID) FROM $wpdb->posts"), ' ', $wpdb->get_var("SELECT MAX(term_id) FROM $wpdb->terms");`), &lastPost, &lastTerm)
	expect.NoError(t, err)
	t.Cleanup(func() {
		site.PHP(t, fmt.Sprintf(`global $wpdb;
			foreach ($wpdb->get_col("SELECT ID FROM $wpdb->posts WHERE ID > %d") as $id) wp_delete_post($id, true);
			foreach ($wpdb->get_results("SELECT * FROM $wpdb->term_taxonomy WHERE term_id > %d") as $t) wp_delete_term($t->term_id, $t->taxonomy);`, lastPost, lastTerm))
	})
	return func() []string {
		return strings.FieldsFunc(site.PHP(t, fmt.Sprintf(`global $wpdb;
			echo implode("\n", $wpdb->get_col("SELECT post_title FROM $wpdb->posts WHERE ID > %d AND post_type IN ('post', 'page') ORDER BY ID"));`, lastPost)),
			func(r rune) bool { return r == '\n' })
	}
}

func isBatch(r *http.Request) bool {
	return r.Method == http.MethodPost && strings.Contains(r.URL.String(), "batch")
}

// countBatches returns the site behind a proxy, and a function that tells how many batches have passed since it was last asked.
func countBatches(t *testing.T, site *livewp.Site) (*livewp.Site, func() int64) {
	t.Helper()
	var batches atomic.Int64
	proxy := livewp.Proxy(t, site, func(r *http.Request) livewp.Fault {
		if isBatch(r) {
			batches.Add(1)
		}
		return livewp.Fault{}
	})
	return proxy.Site, func() int64 { return batches.Swap(0) }
}

func TestLiveTwoHundredCreatesTakeEightCalls(t *testing.T) {
	site := livewp.Main(t)
	titles := scratch(t, site)
	proxied, batches := countBatches(t, site)
	results, err := liveclient.Admin(t, proxied).Batch.Run(t.Context(), creates(200), rest.Fields("id"))
	expect.NoError(t, err)
	expect.Equal(t, "outcomes", runsOf(results), "200 done")
	expect.Equal(t, "batch calls", batches(), 8)
	expect.Equal(t, "posts", len(titles()), 200)
}

func TestLiveRunFollowsTheSitesLimit(t *testing.T) {
	site := livewp.Main(t)
	scratch(t, site)
	proxied, batches := countBatches(t, site)
	client := liveclient.Admin(t, proxied)
	run := func(n int) int64 {
		results, err := client.Batch.Run(t.Context(), creates(n), rest.Fields("id"))
		expect.NoError(t, err)
		expect.NoError(t, results.Err())
		return batches()
	}

	site.Plugin(t, `add_filter('rest_get_max_batch_size', fn () => 30);`)
	expect.Equal(t, "calls at a limit of 30", run(30), 1)
	site.Plugin(t, `add_filter('rest_get_max_batch_size', fn () => 3, 20);`)
	expect.Equal(t, "calls when it has fallen to 3, the first refused", run(6), 3)
	expect.Equal(t, "calls after that", run(6), 2)
}

const liveMeta = `
add_action('init', function () {
	$add = fn ($key, $type, $schema = [], $more = []) =>
		register_post_meta('post', $key, ['type' => $type, 'single' => true, 'show_in_rest' => ['schema' => $schema]] + $more);
	$add('stock', 'integer');
	$add('size', 'string', ['enum' => ['s', 'm']]);
	$add('contact', 'string', ['format' => 'email']);
	$add('box', 'object', ['properties' => ['width' => ['type' => 'integer']]]);
	$add('locked', 'string', [], ['auth_callback' => '__return_false']);
});`

func TestLiveRefusedMetaLeavesThePost(t *testing.T) {
	site := livewp.Main(t)
	titles := scratch(t, site)
	site.Plugin(t, liveMeta)
	ops := []batch.Op{batch.Create(postsRoute, posts.Input{Title: new("Refused outright"), Extra: map[string]any{"meta": "text"}})}
	for key, value := range map[string]any{"stock": "many", "size": "xl", "contact": "nobody", "box": map[string]int{"depth": 1}, "locked": "x"} {
		ops = append(ops, batch.Create(postsRoute, posts.Input{Title: new(key), Meta: map[string]any{key: value}}))
	}
	results, err := liveclient.Admin(t, site).Batch.Run(t.Context(), ops)
	expect.NoError(t, err)
	expect.Equal(t, "outcomes", runsOf(results), "1 refused, 5 partial")
	matches(t, results[1].Err, rest.ErrOutcomeUnknown)
	expect.Equal(t, "posts", len(titles()), 5)
}

// liveCrashes ends PHP before a post titled "Crash before" is saved, and once after one titled "Crash after" is.
const liveCrashes = `
add_filter('rest_pre_insert_post', fn ($post) => ($post->post_title ?? '') === 'Crash before' ? no_such_function() : $post);
add_action('rest_insert_post', fn ($post, $request, $creating) => $creating && $post->post_title === 'Crash after' && no_such_function(), 10, 3);`

func TestLiveAFatalErrorLeavesEarlierOperationsSaved(t *testing.T) {
	site := livewp.Main(t)
	titles := scratch(t, site)
	site.Plugin(t, liveCrashes)
	ops := creates(6)
	ops[3] = batch.Create(postsRoute, posts.Input{Title: new("Crash before")})
	results, err := liveclient.Admin(t, site).Batch.Run(t.Context(), ops, batch.ChunkSize(2))
	matches(t, err, rest.ErrOutcomeUnknown)
	expect.Equal(t, "outcomes", runsOf(results), "2 done, 2 unknown, 2 not run")
	expect.Equal(t, "posts", titles(), []string{"Post 0", "Post 1", "Post 2"})
}

func TestLiveBatchesWorkOnAwkwardHosts(t *testing.T) {
	for _, kind := range []livewp.Kind{livewp.PlainPermalinks, livewp.Warnings} {
		site := livewp.Variant(t, kind)
		scratch(t, site)
		client := liveclient.Admin(t, site)
		for _, want := range []string{"2 created", "2 existing"} {
			report, err := client.Batch.Import(t.Context(), quickJob(postsRoute, numbered("host", 2)...))
			expect.NoError(t, err)
			expect.Equal(t, string(kind), runsOf(report), want)
		}
	}
}

// Some JWT plugins ignore an expired token, so the batch is a 207 whose every item is a 401.
func TestLiveAnIgnoredTokenIsRenewedWithoutRepeatingAWrite(t *testing.T) {
	site := livewp.Main(t)
	titles := scratch(t, site)
	site.Plugin(t, fmt.Sprintf(`add_filter('determine_current_user',
		fn ($user) => ($_SERVER['HTTP_AUTHORIZATION'] ?? '') === 'Bearer token-2' ? %d : $user);`, site.Admin.ID))
	issued := 0
	tokens := auth.TokenFunc(func(context.Context) (string, time.Time, error) {
		issued++
		return fmt.Sprint("token-", issued), time.Now().Add(time.Hour), nil
	})
	results, err := liveclient.Admin(t, site).Batch.Run(t.Context(), creates(2), rest.As(tokens))
	expect.NoError(t, err)
	expect.Equal(t, "outcomes", runsOf(results), "2 done")
	expect.Equal(t, "posts", titles(), []string{"Post 0", "Post 1"})
}

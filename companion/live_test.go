package companion_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/wordpress/wordpress/companion"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// reader follows the log as one user.
type reader struct {
	client rest.Doer
	as     rest.Option
	cursor string
}

// next returns whether each changed route was removed.
func (r *reader) next(t *testing.T) map[string]bool {
	t.Helper()
	removed := map[string]bool{}
	for more := true; more; {
		page := expect.Must(companion.Changes(t.Context(), r.client, r.cursor, r.as))(t)
		for _, change := range page.Changes {
			removed[change.Route] = change.Removed
		}
		r.cursor, more = page.Cursor, page.More
	}
	return removed
}

func TestLiveTheLogShowsOnlyWhatTheCallerMayRead(t *testing.T) {
	site := livewp.Main(t)
	_, err := companion.Changes(t.Context(), liveclient.Admin(t, site), "")
	fakesite.WantError(t, err, rest.ErrNoCompanion)
	site.Companion(t)
	admin, subscriber := &reader{client: liveclient.Admin(t, site)}, &reader{client: liveclient.As(t, site, site.Reader)}
	visitor := &reader{client: admin.client, as: rest.Anonymous()}
	routes := strings.Fields(site.PHP(t, `
		$add = fn(string $status) => wp_insert_post(['post_title' => 'Seen', 'post_status' => $status, 'post_author' => 1]);
		[$public, $hidden, $draft, $private] = array_map($add, ['publish', 'publish', 'draft', 'private']);
		$held = wp_insert_comment(['comment_post_ID' => $public, 'comment_approved' => 0]);
		$user = wp_insert_user(['user_login' => 'unseen', 'user_pass' => wp_generate_password()]);
		echo "/wp/v2/posts/$public /wp/v2/posts/$hidden /wp/v2/posts/$draft /wp/v2/posts/$private /wp/v2/comments/$held /wp/v2/users/$user";`))
	ids := make([]any, len(routes))
	for i, route := range routes {
		ids[i] = route[strings.LastIndexByte(route, '/')+1:]
	}
	deleteAll := sync.OnceFunc(func() {
		site.PHP(t, fmt.Sprintf(`foreach ([%s, %s, %s, %s] as $id) wp_delete_post($id, true); wp_delete_comment(%s, true); wp_delete_user(%s);`, ids...))
	})
	t.Cleanup(deleteAll)
	want := func(r *reader, want string) {
		t.Helper()
		changes, got := r.next(t), ""
		for _, route := range routes {
			removed, logged := changes[route]
			got += map[[2]bool]string{{false, false}: ".", {true, false}: "c", {true, true}: "r"}[[2]bool{logged, removed}]
		}
		expect.Equal(t, "changed or removed: public, hidden, draft, private, comment, user", got, want)
	}
	for _, r := range []*reader{admin, subscriber, visitor} {
		want(r, "......")
	}

	site.PHP(t, fmt.Sprintf(`update_post_meta(%[1]s, 'a', 1); wp_update_post(['ID' => %[2]s, 'post_status' => 'draft']); update_post_meta(%[3]s, 'a', 1);
		update_post_meta(%[4]s, 'a', 1); update_comment_meta(%[5]s, 'a', 1); wp_update_user(['ID' => %[6]s, 'display_name' => 'Unseen']);`, ids...))
	want(admin, "cccccc")
	want(subscriber, "cr....")
	want(visitor, "cr....")
	deleteAll()
	want(admin, "rrrrrr")
	want(subscriber, "r.....")
	want(visitor, "r.....")

	_, err = companion.Changes(t.Context(), admin.client, visitor.cursor)
	fakesite.WantError(t, err, companion.ErrCursorExpired)
}

func TestLiveTheLogKeepsAClosedRouteClosed(t *testing.T) {
	site := livewp.Main(t)
	site.Companion(t)
	visitor := &reader{client: liveclient.Admin(t, site), as: rest.Anonymous()}
	visitor.next(t)
	const change = `do_action('user_register', '1'); clean_post_cache(1);`
	site.PHP(t, change)
	expect.Equal(t, "while it is open", visitor.next(t), map[string]bool{"/wp/v2/users/1": false, "/wp/v2/posts/1": false})
	site.Plugin(t, `add_filter('rest_endpoints', fn($all) => array_filter($all, fn($route) => !str_starts_with($route, '/wp/v2/users'), ARRAY_FILTER_USE_KEY));`)
	site.PHP(t, change)
	expect.Equal(t, "once it is closed", visitor.next(t), map[string]bool{"/wp/v2/posts/1": false})
}

func TestLiveTheLogNamesThePostsThatLoseAKeyOfMeta(t *testing.T) {
	site := livewp.Main(t)
	site.Companion(t)
	site.PHP(t, `update_post_meta(1, 'glaze', 'blue');`)
	log := &reader{client: liveclient.Admin(t, site)}
	log.next(t)
	site.PHP(t, `delete_post_meta_by_key('glaze');`)
	expect.Equal(t, "changes", log.next(t), map[string]bool{"/wp/v2/posts/1": false})
}

func TestLiveAChangeThatSpreadsWidelyNeedsLittleMemory(t *testing.T) {
	site := livewp.Main(t)
	if !site.AtLeast("7.0") {
		t.Skip("nothing here depends on the version")
	}
	site.Companion(t)
	const author, count = 9000000, 10500
	t.Cleanup(func() {
		site.PHP(t, fmt.Sprintf(`global $wpdb; $wpdb->query("DELETE FROM $wpdb->posts WHERE post_author = %d");`, author))
	})
	logged, grown, _ := strings.Cut(site.PHP(t, fmt.Sprintf(`global $wpdb;
		$wpdb->query("INSERT INTO $wpdb->posts (post_author, post_content, post_title, post_excerpt, to_ping, pinged, post_content_filtered)
			SELECT %[1]d, '', '', '', '', '', '' FROM seq_1_to_%[2]d");
		Wpgo\Companion\ChangeTable::add([(new Wpgo\Companion\Change('user', '', %[1]d, 'open', 0))->spreading()]);
		memory_reset_peak_usage();
		$before = memory_get_usage();
		Wpgo\Companion\ChangeTable::number();
		echo $wpdb->get_var("SELECT COUNT(seq) FROM {$wpdb->prefix}wpgo_changes WHERE owner = %[1]d"), ' ', (memory_get_peak_usage() - $before) >> 20;`, author, count)), " ")
	expect.Equal(t, "posts logged", logged, strconv.Itoa(count))
	if expect.Must(strconv.Atoi(grown))(t) > 5 {
		t.Errorf("it took %s MiB", grown)
	}
}

func TestLiveTheCursorSkipsNothingUnderConcurrentWriters(t *testing.T) {
	site := livewp.Main(t)
	site.Companion(t)
	log := &reader{client: liveclient.Admin(t, site)}
	log.next(t)
	const writers, each, first = 6, 40, 9000000
	var writing sync.WaitGroup
	for w := range writers {
		// Rows take their ids in one order and are committed in another.
		writing.Go(func() {
			site.PHP(t, fmt.Sprintf(`global $wpdb; foreach (range(%d, %d) as $id) {
				$wpdb->query('START TRANSACTION'); do_action('delete_term', $id, $id, 'post_tag', null, []); usleep(mt_rand(0, 40000)); $wpdb->query('COMMIT');
			}`, first+w*each, first+(w+1)*each-1))
		})
	}
	done := make(chan struct{})
	go func() { writing.Wait(); close(done) }()
	seen := map[string]bool{}
	for finished := false; !finished; {
		select {
		case <-done:
			finished = true
		default:
		}
		maps.Copy(seen, log.next(t))
	}
	for id := first; id < first+writers*each; id++ {
		if !seen["/wp/v2/tags/"+strconv.Itoa(id)] {
			t.Errorf("the cursor skipped %d", id)
		}
	}
}

func TestLiveAnOpenTransactionNeitherHoldsUpAReaderNorIsSkipped(t *testing.T) {
	site := livewp.Main(t)
	site.Companion(t)
	log := &reader{client: liveclient.Admin(t, site)}
	log.next(t)
	during := site.PHP(t, fmt.Sprintf(`global $wpdb;
		$log = fn(int $id) => do_action('delete_term', $id, $id, 'post_tag', null, []);
		[$slow, $quick] = [$wpdb, new wpdb(DB_USER, DB_PASSWORD, DB_NAME, DB_HOST)];
		$quick->set_prefix($slow->prefix);
		$quick->query('SET innodb_lock_wait_timeout = 1');
		$slow->query('START TRANSACTION'); $log(9000001);
		$wpdb = $quick; $log(9000002); $log(9000002); $log(9000003);
		$page = Wpgo\Companion\LogReader::after(%q, 10);
		$slow->query('COMMIT');
		echo implode(',', array_column($page['changes'], 'id')), ' ', $page['cursor'];`, log.cursor))
	seen, cursor, _ := strings.Cut(during, " ")
	expect.Equal(t, "while it was open", seen, "9000002,9000003")
	log.cursor = cursor
	expect.Equal(t, "afterwards", log.next(t), map[string]bool{"/wp/v2/tags/9000001": true})
}

func TestLiveWebhooks(t *testing.T) {
	site := livewp.Main(t)
	site.Companion(t)
	ctx, admin := t.Context(), liveclient.Admin(t, site)
	var (
		mu     sync.Mutex
		events []companion.Event
	)
	received := func() []companion.Event { mu.Lock(); defer mu.Unlock(); return slices.Clone(events) }
	server := httptest.NewServer(expect.Must(companion.Webhook(secret, companion.WebhookOptions{OnEvent: func(_ context.Context, e companion.Event) error {
		mu.Lock()
		defer mu.Unlock()
		if events = append(events, e); len(events) == 1 {
			return errors.New("not yet")
		}
		return nil
	}}))(t))
	defer server.Close()

	fakesite.WantError(t, companion.Subscribe(ctx, admin, server.URL, secret), nil, "wpgo_unsafe_url")
	site.Plugin(t, fmt.Sprintf(`add_filter('http_allowed_safe_ports', fn($ports) => [...$ports, %s]);`, server.URL[strings.LastIndexByte(server.URL, ':')+1:]))
	fakesite.WantError(t, companion.Subscribe(ctx, liveclient.As(t, site, site.Editor), server.URL, secret), rest.ErrForbidden)
	expect.NoError(t, companion.Subscribe(ctx, admin, server.URL, secret))
	listed := expect.Must(admin.Raw(ctx, rest.Request{Method: http.MethodGet, Route: "/wpgo/v1/webhooks"}))(t)
	expect.Equal(t, "the secret is shown", strings.Contains(string(listed.Body), "testtest"), false)

	// This is wp-cron.php, for a clock that is ahead by some seconds.
	cron := func(ahead int) {
		site.PHP(t, fmt.Sprintf(`global $wpdb; $wpdb->query("UPDATE {$wpdb->prefix}wpgo_webhooks SET next_try = GREATEST(next_try, %[1]d) - %[1]d");
			wp_set_current_user(0);
			foreach (_get_cron_array() as $at => $hooks) foreach ($hooks as $hook => $events) foreach ($events as $event) {
				if (str_starts_with($hook, 'wpgo_') && $at <= time() + %[1]d) { wp_unschedule_event($at, $hook, $event['args']); do_action_ref_array($hook, $event['args']); }
			}`, ahead))
	}
	cron(0)
	post := expect.Must(admin.Posts.Create(ctx, posts.Input{Title: new("Hooked"), Status: posts.StatusDraft}))(t)
	t.Cleanup(func() { _ = admin.Posts.Delete(context.Background(), post.ID) })
	expect.Equal(t, "events during the editor's request", len(received()), 0)
	cron(0)
	expect.Equal(t, "after a failure", expect.Must(companion.Subscriptions(ctx, admin))(t), []companion.Subscription{{URL: server.URL, Failures: 1, LastError: "status 500"}})
	expect.NoError(t, admin.Posts.Delete(ctx, post.ID))
	cron(10)

	got := received()
	if len(got) != 3 {
		t.Fatalf("events: %+v", got)
	}
	expect.Equal(t, "the retry", got[1], got[0])
	change := companion.Change{Kind: companion.Post, Type: "post", ID: post.ID, Route: fmt.Sprint("/wp/v2/posts/", post.ID)}
	expect.Equal(t, "created", slices.Contains(got[1].Changes, change) && got[1].Site == site.URL, true)
	change.Removed = true
	expect.Equal(t, "deleted", slices.Contains(got[2].Changes, change), true)

	site.PHP(t, `Wpgo\Companion\Cursor::expireAll(); do_action('wpgo_companion_prune');`)
	expect.Equal(t, "a gap", received()[len(received())-1].Reset, true)
	expect.NoError(t, companion.Unsubscribe(ctx, admin, server.URL))
	expect.Equal(t, "subscriptions", len(expect.Must(companion.Subscriptions(ctx, admin))(t)), 0)
}

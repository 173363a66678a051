package outbox_test

import (
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wordpress/wordpress/comments"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/outbox"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

func TestLivePostMadeInTwoStepsEqualsOneMadeInOne(t *testing.T) {
	site := livewp.Main(t)
	site.Plugin(t, `add_action('init', fn() => register_post_type('event', ['public' => true, 'show_in_rest' => true, 'rest_base' => 'events']));`)
	var writes atomic.Int64
	proxied := livewp.Proxy(t, site, func(r *http.Request) livewp.Fault {
		return livewp.Fault{DropReply: r.Method != http.MethodGet && writes.Add(1) > 0}
	})
	direct, r := liveclient.Admin(t, site), newRig(t)
	r.clients.Store(blog, liveclient.Admin(t, proxied.Site))
	r.run()

	cases := []struct {
		route string
		in    posts.Input
	}{
		{postsRoute, posts.Input{Title: new("Outbox café"), Content: new("<p>a \\ & b</p>"), Status: posts.StatusPublish, Sticky: new(true)}},
		{postsRoute, posts.Input{Title: new("Outbox draft")}},
		{"/wp/v2/pages", posts.Input{Title: new("Outbox later"), Slug: new("outbox-own"), Status: posts.StatusPublish, Date: time.Now().Add(48 * time.Hour)}},
		{"/wp/v2/events", posts.Input{Title: new("Outbox event"), Status: posts.StatusPrivate}},
	}
	for i, c := range cases {
		service := posts.Of[posts.Post](direct, c.route)
		want := expect.Must(service.Create(t.Context(), c.in))(t)
		expect.NoError(t, service.Delete(t.Context(), want.ID))

		r.add(strconv.Itoa(i), outbox.Create(c.route, c.in))
		id := r.await(strconv.Itoa(i), outbox.Done).ID
		got := expect.Must(service.Get(t.Context(), id, rest.Edit()))(t)
		expect.NoError(t, service.Delete(t.Context(), id))
		expect.Equal(t, *c.in.Title, []any{got.Slug, got.Status, got.Title.Raw, got.Content.Raw, got.Sticky, got.DateGMT.Sub(want.DateGMT.Time).Abs() < 5*time.Minute},
			[]any{want.Slug, want.Status, want.Title.Raw, want.Content.Raw, want.Sticky, true})
	}
	expect.Equal(t, "writes, whose replies were all lost", writes.Load(), int64(2*len(cases)))
}

// An interrupted site loses the reply to one write, and is then down until the test has changed it.
type interrupted struct {
	*rig
	live       *livewp.Site
	proxied    *livewp.Site
	lose, down atomic.Bool
	firewall   atomic.Bool
}

func newInterrupted(t *testing.T) *interrupted {
	s := &interrupted{rig: newRig(t), live: livewp.Main(t)}
	s.live.Plugin(t, `add_filter('duplicate_comment_id', '__return_false');
		add_action('wp_insert_comment', fn($id, $comment) => $comment->comment_content === 'outbox fatal' && no_such_function(), 10, 2);`)
	t.Cleanup(func() {
		s.live.PHP(t, `foreach (get_comments(['search' => 'outbox ', 'status' => 'any']) as $comment) wp_delete_comment($comment, true);`)
	})
	s.proxied = livewp.Proxy(t, s.live, func(r *http.Request) livewp.Fault {
		if s.down.Load() {
			return livewp.Fault{DropRequest: true}
		} else if s.firewall.Load() && r.URL.Query().Has("_method") {
			return livewp.Fault{Status: http.StatusForbidden}
		}
		lost := r.Method != http.MethodGet && s.lose.Swap(false)
		s.down.Store(lost)
		return livewp.Fault{DropReply: lost}
	}).Site
	s.clients.Store(blog, liveclient.Admin(t, s.proxied))
	return s
}

func comment(key string) outbox.Write {
	return outbox.Create("/wp/v2/comments", comments.Input{Post: 1, Content: new("outbox " + key)})
}

// interrupt sends a comment, and makes a change between the loss of its reply and the next attempt.
func (s *interrupted) interrupt(key string, change func()) {
	s.lose.Store(true)
	s.add(key, comment(key))
	stop := s.run()
	for s.get(key).Reason == "" {
		time.Sleep(20 * time.Millisecond)
	}
	stop()
	change()
	s.down.Store(false)
}

func (s *interrupted) wantOnce(key string) {
	s.t.Helper()
	expect.Equal(s.t, "copies of comment "+key, s.live.PHP(s.t, fmt.Sprintf(`echo get_comments(['search' => 'outbox %s', 'status' => 'any', 'count' => true]);`, key)), "1")
}

// settle runs the outbox until a write has come to rest.
func (s *interrupted) settle(key string, want outbox.State, words ...string) {
	s.t.Helper()
	defer s.run()()
	s.await(key, want, words...)
	s.wantOnce(key)
}

func TestLiveKeyedWriteRunsOnceWhateverChanges(t *testing.T) {
	s := newInterrupted(t)
	if !s.live.AtLeast("7.0") {
		t.Skip("the plugin's own tests cover the older versions")
	}
	s.interrupt("on", func() { s.live.Companion(t) })
	s.settle("on", outbox.Parked, "may have run")

	s.interrupt("lost", func() {})
	s.settle("lost", outbox.Done)

	s.add("fatal", comment("fatal"))
	s.settle("fatal", outbox.Parked, "wpgo_outcome_unknown")

	s.interrupt("off", func() { s.live.SwitchCompanion(t, false) })
	s.settle("off", outbox.Parked, "cannot say now")
	s.live.SwitchCompanion(t, true)
	expect.NoError(t, s.Retry(t.Context(), blog, "off"))
	s.settle("off", outbox.Done)

	reinstall := func() {
		s.live.PHP(t, `deactivate_plugins('`+livewp.CompanionFile+`'); uninstall_plugin('`+livewp.CompanionFile+`');`)
		s.live.SwitchCompanion(t, true)
	}
	s.interrupt("reinstalled", reinstall)
	s.settle("reinstalled", outbox.Parked, "made anew")

	s.interrupt("away", func() { s.live.SwitchCompanion(t, false) })
	s.settle("away", outbox.Parked, "cannot say now")
	reinstall()
	expect.NoError(t, s.Retry(t.Context(), blog, "away"))
	s.settle("away", outbox.Parked, "made anew")

	s.interrupt("user", func() { s.clients.Store(blog, liveclient.As(t, s.proxied, s.live.Editor)) })
	s.settle("user", outbox.Parked, "another user")

	// The plugin keeps a refusal, so a retry must not get that again.
	s.run()
	id := expect.Must(strconv.ParseInt(s.live.PHP(t, `echo wp_insert_term('outbox', 'post_tag')['term_id'];`), 10, 64))(t)
	s.add("refused", tag("outbox"))
	s.await("refused", outbox.Refused, "term_exists")
	s.add("remove", outbox.Delete(tagsRoute, id))
	s.await("remove", outbox.Done)
	expect.NoError(t, s.Retry(t.Context(), blog, "refused"))
	id = s.await("refused", outbox.Done).ID

	s.firewall.Store(true)
	s.add("firewall", comment("firewall"))
	s.await("firewall", outbox.Done)
	s.firewall.Store(false)

	// The outbox still believes in the plugin.
	s.live.SwitchCompanion(t, false)
	s.add("unkeyed", comment("unkeyed"))
	s.add("tidy", outbox.Delete(tagsRoute, id))
	s.await("unkeyed", outbox.Done)
	s.await("tidy", outbox.Done)
	s.wantOnce("unkeyed")
}

package wordpress_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
	"github.com/wordpress/wordpress/terms"
)

// keyedSite is the main site, from which the posts and tags whose names start with "keyed-" are removed afterwards.
func keyedSite(t *testing.T) *livewp.Site {
	site := livewp.Main(t)
	if !site.AtLeast("7.0") {
		t.Skip("the plugin's own tests cover what depends on the version")
	}
	t.Cleanup(func() {
		site.PHP(t, `global $wpdb;
			foreach ($wpdb->get_col("SELECT ID FROM $wpdb->posts WHERE post_title LIKE 'keyed-%'") as $id) wp_delete_post($id, true);
			foreach ($wpdb->get_col("SELECT term_id FROM $wpdb->terms WHERE name LIKE 'keyed-%'") as $id) wp_delete_term($id, 'post_tag');`)
	})
	return site
}

// stored lists the titles of the posts and media that start with "keyed-".
func stored(t *testing.T, site *livewp.Site) []string {
	return strings.Fields(site.PHP(t, `global $wpdb;
		echo implode(' ', $wpdb->get_col("SELECT post_title FROM $wpdb->posts WHERE post_title LIKE 'keyed-%' AND post_type != 'revision' ORDER BY ID"));`))
}

func titled(title string) posts.Input { return posts.Input{Title: &title} }

func retrying(b *builder) { b.WithRetryPolicy(&retry.Policy{BaseDelay: retry.NoDelay}) }

func TestLiveWritesSurviveLostReplies(t *testing.T) {
	site, ctx := keyedSite(t), t.Context()
	site.Companion(t)
	var writes atomic.Int64
	proxy := livewp.Proxy(t, site, func(r *http.Request) livewp.Fault {
		r.Header.Del("X-Http-Method-Override")
		return livewp.Fault{DropReply: r.Method != http.MethodGet && writes.Add(1)%2 == 1}
	})
	c := liveclient.Admin(t, proxy.Site, retrying)
	expect.Must(c.Posts.Get(ctx, 1))(t)

	post := expect.Must(c.Posts.Create(ctx, titled("keyed-post")))(t)
	post = expect.Must(c.Posts.Edit(ctx, post.ID, func(p *posts.Post) (posts.Input, error) { return titled(p.Title.Raw + "+"), nil }))(t)
	expect.Must(c.Posts.Trash(ctx, post.ID))(t)
	expect.Must(c.Tags.Create(ctx, terms.Input{Name: new("keyed-tag")}))(t)
	_, err := c.Tags.Create(ctx, terms.Input{Name: new("keyed-tag")})
	if fakesite.WantError(t, err, nil, "term_exists"); errors.Is(err, rest.ErrOutcomeUnknown) {
		t.Errorf("a refusal that was replayed leaves no doubt: %v", err)
	}
	file := media.File{Name: "notes.txt", Reader: bytes.NewReader(bytes.Repeat([]byte("text "), 100_000))}
	expect.Must(c.Media.Upload(ctx, file, media.Input{Title: new("keyed-file")}))(t)
	results := expect.Must(c.Batch.Run(ctx, []batch.Op{batch.Create("/wp/v2/posts", titled("keyed-a")), batch.Create("/wp/v2/posts", titled("keyed-b"))}))(t)
	expect.NoError(t, results.Err())
	report := expect.Must(c.Batch.Import(ctx, batch.Job{Route: "/wp/v2/posts", Items: []batch.Item{{Key: "keyed-import", Input: titled("keyed-import")}}}))(t)
	expect.Equal(t, "imported", report[0].Outcome, batch.Created)
	expect.Equal(t, "stored", stored(t, site), []string{"keyed-post+", "keyed-file", "keyed-a", "keyed-b", "keyed-import"})
}

func TestLiveEditsOfManyClientsAreAllKept(t *testing.T) {
	site, ctx := keyedSite(t), t.Context()
	site.Companion(t)
	c := liveclient.Admin(t, site)
	id := expect.Must(c.Posts.Create(ctx, titled("keyed-")))(t).ID
	var editors sync.WaitGroup
	for i := range 8 {
		own := liveclient.Admin(t, site) // clients share no turns, like processes
		editors.Go(func() {
			if _, err := own.Posts.Edit(ctx, id, func(p *posts.Post) (posts.Input, error) { return titled(fmt.Sprint(p.Title.Raw, i)), nil }); err != nil {
				t.Error(err)
			}
		})
	}
	editors.Wait()
	expect.Equal(t, "edits kept", len(stored(t, site)[0])-len("keyed-"), 8)
}

func TestLiveOwnKeyRunsOnceOrNotAtAll(t *testing.T) {
	site, ctx := keyedSite(t), t.Context()
	create := func(title, key string) (*posts.Post, error) {
		return liveclient.Admin(t, site).Posts.Create(ctx, titled(title), rest.IdempotencyKey(key))
	}
	fakesite.WantError(t, errOf(create("keyed-own", "job 1")), rest.ErrNoCompanion)
	site.Companion(t)
	first := expect.Must(create("keyed-own", "job 1"))(t)
	expect.Equal(t, "repeat", expect.Must(create("keyed-own", "job 1"))(t), first)
	fakesite.WantError(t, errOf(create("keyed-other", "job 1")), rest.ErrConflict)

	c := liveclient.Admin(t, site)
	byHeader := expect.Must(c.Posts.Create(ctx, titled("keyed-own"), rest.Header("Idempotency-Key", "job 1")))(t)
	expect.Equal(t, "the same key in a header", byHeader.ID, first.ID)
	fakesite.WantError(t, fakesite.Failure(fakesite.Try(ctx, c, "POST /none/v1", rest.IdempotencyKey("job 2"))), rest.ErrNoRoute)
	ops := []batch.Op{batch.Create("/wp/v2/pages", titled("keyed-1")), batch.Create("/wp/v2/pages", titled("keyed-2"))}
	for range 2 {
		expect.Must(c.Posts.UpdateIfUnchanged(ctx, first, titled("keyed-edited"), rest.IdempotencyKey("job 3")))(t)
		expect.NoError(t, expect.Must(c.Batch.Run(ctx, ops, batch.ChunkSize(1), rest.IdempotencyKey("job 4")))(t).Err())
		expect.NoError(t, expect.Must(c.Batch.Run(ctx, []batch.Op{batch.Create("/wp/v2/pages", titled("keyed-3"), rest.IdempotencyKey("job 5"))}))(t).Err())
	}
	fakesite.WantError(t, errOf(c.Posts.UpdateIfUnchanged(ctx, first, titled("keyed-stale"), rest.IdempotencyKey("job 6"))), rest.ErrConflict, "title")
	expect.Equal(t, "stored", stored(t, site), []string{"keyed-edited", "keyed-1", "keyed-2", "keyed-3"})

	site.Plugin(t, `add_action('created_term', fn() => no_such_function());`)
	for _, code := range []string{"internal_server_error", "wpgo_outcome_unknown"} {
		fakesite.WantError(t, errOf(c.Tags.Create(ctx, terms.Input{Name: new("keyed-crash")}, rest.IdempotencyKey("job 7"))), rest.ErrOutcomeUnknown, code)
	}

	site.PHP(t, `global $wpdb; $wpdb->query("DROP TABLE {$wpdb->prefix}wpgo_keys");`)
	fakesite.WantError(t, errOf(create("keyed-broken", "job 8")), rest.ErrNoCompanion, "wpgo_keys")
	fakesite.Reconfigure(t, c, retrying)
	expect.Must(c.Posts.Edit(ctx, first.ID, func(*posts.Post) (posts.Input, error) { return titled("keyed-last"), nil }))(t)
}

func TestLiveUploadThatCrashedIsFinishedUnderItsKey(t *testing.T) {
	site, ctx := keyedSite(t), t.Context()
	site.Companion(t)
	site.Plugin(t, `add_filter('wp_generate_attachment_metadata', fn($data) => $_FILES ? no_such_function() : $data);`)
	var writes atomic.Int64
	proxy := livewp.Proxy(t, site, func(r *http.Request) livewp.Fault {
		return livewp.Fault{DropReply: r.Method == http.MethodPost && writes.Add(1) == 1}
	})
	const gif = "GIF89a\x01\x00\x01\x00\x80\x00\x00\x00\x00\x00\xff\xff\xff,\x00\x00\x00\x00\x01\x00\x01\x00\x00\x02\x02D\x01\x00;"
	expect.Must(liveclient.Admin(t, proxy.Site, retrying).Media.Upload(ctx, media.File{Name: "dot.gif", Reader: strings.NewReader(gif)},
		media.Input{Title: new("keyed-dot")}, rest.IdempotencyKey("dot")))(t)
	expect.Equal(t, "stored", stored(t, site), []string{"keyed-dot"})
}

func TestLivePluginSwitchedOffInMidCall(t *testing.T) {
	site, ctx := keyedSite(t), t.Context()
	site.Companion(t)
	// A write can ask for the plugin to be off for itself alone.
	site.Plugin(t, `isset($_SERVER['HTTP_X_OFF']) && add_filter('option_active_plugins', fn($all) => array_diff($all, ['`+livewp.CompanionFile+`']));`)
	var onWrite atomic.Pointer[func() livewp.Fault]
	var off atomic.Bool
	proxy := livewp.Proxy(t, site, func(r *http.Request) (fault livewp.Fault) {
		if r.Method != http.MethodGet {
			if act := onWrite.Swap(nil); act != nil {
				fault = (*act)()
			}
		}
		if off.Load() && !fault.DropReply {
			r.Header.Set("X-Off", "1")
		}
		return fault
	})
	acquainted := func(act func() livewp.Fault) client {
		off.Store(false)
		c := liveclient.Admin(t, proxy.Site, retrying)
		expect.Must(c.Posts.Get(ctx, 1))(t)
		onWrite.Store(new(func() livewp.Fault { off.Store(true); return act() }))
		return c
	}

	c := acquainted(func() livewp.Fault { return livewp.Fault{DropReply: true} })
	fakesite.WantError(t, errOf(c.Posts.Create(ctx, titled("keyed-once"))), rest.ErrOutcomeUnknown)

	c = acquainted(func() livewp.Fault { return livewp.Fault{} })
	expect.Must(c.Media.Upload(ctx, media.File{Name: "a.txt", Reader: strings.NewReader("text")}, media.Input{Title: new("keyed-plain")}))(t)

	rival := liveclient.Admin(t, site)
	post := expect.Must(rival.Posts.Create(ctx, titled("keyed-read")))(t)
	c = acquainted(func() livewp.Fault {
		if _, err := rival.Posts.Update(context.WithoutCancel(ctx), post.ID, titled("keyed-theirs")); err != nil {
			t.Error(err)
		}
		return livewp.Fault{}
	})
	fakesite.WantError(t, errOf(c.Posts.UpdateIfUnchanged(ctx, post, titled("keyed-mine"))), rest.ErrConflict, "title")
	expect.Equal(t, "stored", stored(t, site), []string{"keyed-once", "keyed-plain", "keyed-theirs"})
}

func TestLiveBehindEachStackKeysAndConditionsHold(t *testing.T) {
	site, ctx := keyedSite(t), t.Context()
	hosts := map[string]*livewp.Site{}
	for _, stack := range []livewp.Stack{livewp.NginxCacheC, livewp.Varnish, livewp.ModSecurity, livewp.NginxDropsQuery} {
		hosts[string(stack)] = livewp.Behind(t, stack).Site
		_, err := liveclient.Admin(t, hosts[string(stack)]).Posts.Create(ctx, titled("keyed-unguarded"), rest.IdempotencyKey("none"))
		fakesite.WantError(t, err, rest.ErrNoCompanion)
	}
	expect.Equal(t, "stored without the plugin", len(stored(t, site)), 0)

	site.Companion(t)
	for _, kind := range []livewp.Kind{livewp.PlainPermalinks, livewp.Warnings} {
		hosts[string(kind)] = livewp.Variant(t, kind)
		hosts[string(kind)].Companion(t)
	}
	for name, host := range hosts {
		t.Run(name, func(t *testing.T) {
			c, in := liveclient.Admin(t, host), titled("keyed-"+name)
			in.Content = new("<!-- wp:paragraph --><p>Text</p><!-- /wp:paragraph -->")
			post := expect.Must(c.Posts.Create(ctx, in, rest.IdempotencyKey(name)))(t)
			expect.Equal(t, "repeat", expect.Must(c.Posts.Create(ctx, in, rest.IdempotencyKey(name)))(t).ID, post.ID)
			if name == string(livewp.NginxDropsQuery) {
				return // neither the edit context nor force reaches WordPress
			}
			expect.Must(c.Posts.UpdateIfUnchanged(ctx, post, titled("keyed-edited")))(t)
			expect.NoError(t, c.Posts.Delete(ctx, post.ID, rest.IdempotencyKey(name+" delete")))
		})
	}
}

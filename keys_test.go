package wordpress_test

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
	"github.com/wordpress/wordpress/terms"
	"github.com/wordpress/wordpress/wptest"
)

// fromPlugin gives a reply the headers of a site with the companion plugin.
func fromPlugin(r reply, headers ...string) reply {
	r.Header = map[string]string{"Content-Type": "application/json", "X-Wpgo-Companion": "1"}
	for i := 0; i < len(headers); i += 2 {
		r.Header[headers[i]] = headers[i+1]
	}
	return r
}

// acquainted returns a client that retries, and has made one read of a site with the plugin.
func acquainted(t *testing.T, replies ...reply) (*fakesite.Site, client) {
	site := fakesite.Script(append([]reply{fromPlugin(reply{})}, replies...)...)
	b := site.Bootstrap().WithAuth(auth.AppPassword("ann", "abcd efgh"))
	retrying(b)
	c := fakesite.Build(t, b)
	fakesite.Call(t, c, "GET /wp/v2/types")
	return site, c
}

var guardForm = regexp.MustCompile(`^WPGO\.[A-Z]+\.([0-9a-f]*)\.([0-9a-f]*)$`)

// shapes describes each request after the first by its method and its terms, and fails if a write changes its key.
func shapes(t *testing.T, site *fakesite.Site) (all []string) {
	t.Helper()
	var key string
	for _, r := range site.Requests()[1:] {
		shape, terms := r.Method, r.URL.Query().Get("_method")
		if r.Method == http.MethodGet {
			key = ""
		} else if parts := guardForm.FindStringSubmatch(terms); parts != nil {
			if parts[1] != "" {
				shape, key = shape+" key", cmp.Or(key, parts[1])
				expect.Equal(t, "key", parts[1], key)
			}
			if parts[2] != "" {
				shape += " tag"
			}
			if r.Header.Get("X-Http-Method-Override") != terms {
				shape += " headless"
			}
		}
		all = append(all, shape)
	}
	return all
}

func TestWritesUseThePluginAndNeverRunTwiceWithoutIt(t *testing.T) {
	const tag = `"0123456789abcdef0123456789abcdef"`
	ctx := t.Context()
	lost, gone, item := reply{Err: io.EOF}, fakesite.Refusal(404, "rest_no_route"), reply{Body: `{"id":7,"modified_gmt":"2026-01-01T00:00:00"}`}
	checked := func(r reply) reply { return fromPlugin(r, "Idempotent-Replayed", "true") }
	broken, tagged := fromPlugin(fakesite.Refusal(501, "wpgo_unavailable")), fromPlugin(item, "X-Wpgo-Tag", tag)
	create := func(opts ...rest.Option) func(client) error {
		return func(c client) error { return errOf(c.Posts.Create(ctx, posts.Input{}, opts...)) }
	}
	upload := func(file media.File) func(client) error {
		return func(c client) error { return errOf(c.Media.Upload(ctx, file, media.Input{})) }
	}
	updateWith := func(opts ...rest.Option) func(client) error {
		return func(c client) error {
			read := &posts.Post{ID: 7, ModifiedGMT: rest.Time{Time: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}}
			return errOf(c.Posts.UpdateIfUnchanged(ctx, read, posts.Input{Sticky: new(false)}, opts...))
		}
	}
	update := updateWith()
	run := func(c client) error {
		return errOf(c.Batch.Run(ctx, []batch.Op{batch.Create("/wp/v2/posts", posts.Input{})}))
	}
	own, endless := rest.IdempotencyKey("job"), strings.Repeat("x", 8<<20)
	blocked := fakesite.Page(403)
	unknown, missing := []error{rest.ErrOutcomeUnknown}, []error{rest.ErrNoCompanion}

	for name, c := range map[string]struct {
		call    func(client) error
		replies []reply
		sent    string
		matches []error
	}{
		"lost reply":               {create(), []reply{lost, item}, "POST key, POST key", nil},
		"no retries, no key":       {create(rest.Retry(retry.None())), []reply{lost}, "POST", unknown},
		"the caller's own header":  {create(rest.Header("Idempotency-Key", "k")), []reply{lost}, "POST", unknown},
		"a visitor":                {create(rest.Anonymous()), []reply{lost}, "POST", unknown},
		"refusal settles doubt":    {create(), []reply{lost, checked(fakesite.Refusal(403, "rest_cannot_create"))}, "POST key, POST key", []error{rest.ErrForbidden}},
		"a firewall does not":      {create(), []reply{fromPlugin(fakesite.Page(502)), blocked}, "POST key, POST key", []error{rest.ErrOutcomeUnknown, rest.ErrForbidden}},
		"key stays busy":           {create(), []reply{fromPlugin(fakesite.Refusal(503, "wpgo_key_busy"))}, "POST key, POST key, POST key", unknown},
		"final answer":             {create(rest.Retry(retry.Broad())), []reply{checked(fakesite.Refusal(500, "wpgo_outcome_unknown"))}, "POST key", unknown},
		"switched off":             {create(), []reply{gone, lost}, "POST key, POST", unknown},
		"broken":                   {create(), []reply{broken, item}, "POST key, POST", nil},
		"switched off in doubt":    {create(), []reply{lost, gone}, "POST key, POST key", []error{rest.ErrOutcomeUnknown, rest.ErrNoCompanion}},
		"own key, switched off":    {create(own), []reply{gone}, "POST key", missing},
		"own key, broken":          {create(own, rest.Retry(retry.Broad())), []reply{broken}, "POST key", missing},
		"firewall hates header":    {create(own), []reply{blocked, checked(item)}, "POST key, POST key headless", nil},
		"firewall hates both":      {create(), []reply{blocked, blocked, blocked, item}, "POST key, POST key headless, POST key headless, POST", nil},
		"firewall hates the reply": {create(), []reply{blocked, blocked, fromPlugin(gone)}, "POST key, POST key headless, POST key headless", []error{rest.ErrOutcomeUnknown, rest.ErrForbidden}},
		"a route's own 403":        {create(), []reply{checked(reply{Status: 403, Body: `{"error":"no"}`})}, "POST key", []error{rest.ErrForbidden}},
		"own key, firewall":        {create(own), []reply{blocked}, "POST key, POST key headless", []error{rest.ErrForbidden}},
		"upload":                   {upload(media.File{Name: "a.txt", Reader: strings.NewReader("text")}), []reply{lost, item}, "POST key, POST key", nil},
		"upload that cannot recur": {upload(media.File{Name: "a.txt", Size: 8 << 20, Reader: io.MultiReader(strings.NewReader(endless))}), []reply{lost}, "POST", unknown},
		"batch":                    {run, []reply{lost, {Body: `{"responses":[{"status":201,"body":{"id":7}}]}`}}, "POST key, POST key", nil},
		"batch, switched off":      {run, []reply{gone, fakesite.Page(429)}, "POST key, POST", []error{rest.ErrRateLimited}},
		"condition":                {update, []reply{tagged, lost, item}, "GET, POST key tag, POST key tag", nil},
		"condition, hidden change": {update, []reply{tagged, fromPlugin(fakesite.Refusal(412, "wpgo_post_changed")), tagged, item}, "GET, POST key tag, GET, POST key tag", nil},
		"condition, reply blocked": {updateWith(rest.Retry(retry.None())), []reply{tagged, blocked}, "GET, POST key tag, POST key tag headless, POST key tag headless", []error{rest.ErrForbidden}},
		"condition, broken":        {update, []reply{tagged, broken, lost}, "GET, POST key tag, POST tag", unknown},
		"condition, switched off":  {update, []reply{tagged, gone, item}, "GET, POST key tag, GET, PUT", nil},
	} {
		t.Run(name, func(t *testing.T) {
			site, client := acquainted(t, c.replies...)
			err := c.call(client)
			var matches []error
			for _, target := range []error{rest.ErrOutcomeUnknown, rest.ErrNoCompanion, rest.ErrForbidden, rest.ErrRateLimited} {
				if errors.Is(err, target) {
					matches = append(matches, target)
				}
			}
			if len(matches) != len(c.matches) || (err == nil) != (matches == nil) {
				t.Errorf("got %v, want it to match %v", err, c.matches)
			}
			for _, target := range c.matches {
				fakesite.WantError(t, err, target)
			}
			expect.Equal(t, "requests", strings.Join(shapes(t, site), ", "), c.sent)
		})
	}
}

func TestPluginThatFailedIsLeftAloneForAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site, c := acquainted(t, fromPlugin(fakesite.Refusal(501, "wpgo_unavailable")), fromPlugin(reply{Body: `{"id":7}`}))
		for range 3 {
			expect.Must(c.Posts.Create(t.Context(), posts.Input{}))(t)
			time.Sleep(40 * time.Second)
		}
		var keyed []bool
		for _, r := range site.Requests()[1:] {
			keyed = append(keyed, r.URL.Query().Has("_method"))
		}
		expect.Equal(t, "keyed", keyed, []bool{true, false, false, true})
	})
}

func TestOnlyARepeatNamesTheKeyTableFromBeforeItsFirstTry(t *testing.T) {
	const before, after = "0123456789abcdef", "fedcba9876543210"
	from := func(table string, r reply) reply { return fromPlugin(r, "X-Wpgo-Key-Table", table) }
	site, c := acquainted(t, from(before, reply{}), from(after, fakesite.Page(502)), reply{Body: `{"id":7}`})
	fakesite.Call(t, c, "GET /wp/v2/types")
	expect.Must(c.Posts.Create(t.Context(), posts.Input{}))(t)
	first, repeat := site.Requests()[2].URL.Query().Get("_method"), site.Requests()[3].URL.Query().Get("_method")
	expect.Equal(t, "the repeat's method", repeat, first+"."+before)
}

func TestKeySurvivesARedirect(t *testing.T) {
	site, c := acquainted(t, fakesite.Redirect(http.StatusMovedPermanently, fakesite.API+"/wp/v2/posts/"), reply{Err: io.EOF}, reply{Body: `{"id":7}`})
	expect.Must(c.Posts.Create(t.Context(), posts.Input{}))(t)
	expect.Equal(t, "requests", shapes(t, site), []string{"POST key", "POST key", "POST key"})
}

func TestKeyThatCannotBeHonouredWritesNothing(t *testing.T) {
	site, ctx, key := wptest.NewServer(t), t.Context(), rest.IdempotencyKey("job")
	c := fakesite.Build(t, wordpress.Bootstrap(site.URL).WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword)))
	fakesite.WantError(t, errOf(c.Posts.Create(ctx, titled("a"), key)), rest.ErrNoCompanion, "wpgo plugin")
	results, _ := c.Batch.Run(ctx, []batch.Op{batch.Create("/wp/v2/posts", titled("a"), key)})
	fakesite.WantError(t, results[0].Err, rest.ErrNoCompanion)
	expect.Equal(t, "outcome", results[0].Outcome, batch.NotRun)
	expect.Equal(t, "posts", len(expect.Must(c.Posts.List(ctx, posts.Query{Search: "a", Status: []posts.Status{posts.StatusDraft}}, key))(t).Items), 0)

	sent := len(site.Requests())
	fakesite.WantError(t, errOf(c.Posts.Create(ctx, titled("a"), rest.IdempotencyKey(" "))), nil, "key is empty")
	fakesite.WantError(t, errOf(c.Raw(ctx, rest.Request{Method: http.MethodPost, URL: "/graphql"}, key)), rest.ErrNoCompanion, "Route")
	_, _, err := c.Tags.GetOrCreate(ctx, "a", terms.Input{}, key)
	for _, err := range []error{
		err, errOf(c.Posts.Upsert(ctx, "a", posts.Input{}, key)), errOf(c.Tags.Upsert(ctx, "a", terms.Input{}, key)),
		errOf(c.Media.Upsert(ctx, media.File{}, media.Input{}, key)), errOf(c.Batch.Import(ctx, batch.Job{}, key)),
	} {
		fakesite.WantError(t, err, nil, "takes no idempotency key")
	}
	expect.Equal(t, "requests", len(site.Requests()), sent)
}

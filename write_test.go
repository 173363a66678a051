package wordpress_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/media"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

type client = *wordpress.WordpressClient

func errOf(_ any, err error) error { return err }

func TestTypedWriteIsSentAgainOnlyIfItDidNotRun(t *testing.T) {
	ctx, lost := t.Context(), reply{Err: io.EOF}
	refused, gone := reply{Err: &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}}, fakesite.Refusal(404, "rest_post_invalid_id")
	item := func(status string) reply { return reply{Body: fmt.Sprintf(`{"id":7,"status":%q}`, status)} }
	publish := func(c client) error { return errOf(c.Posts.Update(ctx, 7, posts.Input{Status: posts.StatusPublish})) }
	trash := func(c client) error { return errOf(c.Posts.Trash(ctx, 7)) }
	removePlugin := func(c client) error { return c.Plugins.Delete(ctx, "a/a") }
	for name, test := range map[string]struct {
		call    func(client) error
		replies []reply
		methods string
		unknown bool
	}{
		"update that was rate limited":  {publish, []reply{fakesite.Page(429), item("publish")}, "PUT PUT", false},
		"update that never left":        {publish, []reply{refused, item("publish")}, "PUT PUT", false},
		"update that landed":            {publish, []reply{lost, item("publish")}, "PUT GET", false},
		"update that an editor undid":   {publish, []reply{fakesite.Page(504), item("private")}, "PUT GET", true},
		"update of an unreadable item":  {publish, []reply{lost, gone}, "PUT GET", true},
		"trashing that landed":          {trash, []reply{lost, item("trash")}, "DELETE GET", false},
		"trashing that an editor undid": {trash, []reply{lost, item("draft")}, "DELETE GET", true},
		"trashing of an unreadable one": {trash, []reply{lost, gone}, "DELETE GET", true},
		"delete by name that landed":    {removePlugin, []reply{lost, fakesite.Refusal(404, "rest_plugin_not_found")}, "DELETE GET", false},
		"delete of a name in use again": {removePlugin, []reply{lost, {Body: `{"plugin":"a/a"}`}}, "DELETE GET", true},
		"template named by a number": {func(c client) error { return c.Templates.Delete(ctx, "theme//404") },
			[]reply{lost, {Body: `{"id":"theme//404"}`}}, "DELETE GET", true},
		"all of a user's passwords": {func(c client) error { return errOf(c.Users.AppPasswords(1).DeleteAll(ctx)) },
			[]reply{lost, {Body: `[]`}}, "DELETE GET", true},
		"lines added to an order": {func(c client) error {
			return errOf(rest.NewCollection[struct{}, any, any](c, "/wc/v3/orders").Update(ctx, 7, map[string][]int{"line_items": {1}}))
		}, []reply{lost, {Body: `{"id":7,"line_items":[1]}`}}, "PUT GET", true},
		"create under a policy for POST": {func(c client) error {
			return errOf(c.Posts.Create(ctx, posts.Input{}, rest.Retry(&retry.Policy{Methods: []string{"POST"}, BaseDelay: retry.NoDelay})))
		}, []reply{fakesite.Page(429), lost, item("draft")}, "POST POST", true},
		"create under a trusted key": {func(c client) error {
			return errOf(c.Posts.Create(ctx, posts.Input{}, rest.Header("Idempotency-Key", "k"), rest.Retry(&retry.Policy{TrustIdempotencyKey: true, BaseDelay: retry.NoDelay})))
		}, []reply{lost, item("draft")}, "POST POST", false},
		"Raw": {func(c client) error { return fakesite.Failure(fakesite.Try(ctx, c, "PUT /wp/v2/posts/7")) },
			[]reply{lost, item("publish")}, "PUT PUT", false},
	} {
		site := fakesite.Script(test.replies...)
		err := test.call(fakesite.Build(t, site.Bootstrap().WithAPIRoot(fakesite.API).WithRetryPolicy(atOnce)))
		var methods string
		for _, r := range site.Requests() {
			methods += " " + r.Method
		}
		expect.Equal(t, name, []any{methods[1:], err != nil, errors.Is(err, rest.ErrOutcomeUnknown)}, []any{test.methods, test.unknown, test.unknown})
	}
}

func TestSuccessThatIsNotAboutTheWriteIsAnError(t *testing.T) {
	ctx, in := t.Context(), posts.Input{Title: new("New hours")}
	create := func(c client) error { return errOf(c.Posts.Create(ctx, in)) }
	update := func(c client) error { return errOf(c.Posts.Update(ctx, 7, in)) }
	inBatch := func(op batch.Op) func(client) error {
		return func(c client) error {
			results, err := c.Batch.Run(ctx, []batch.Op{op})
			return errors.Join(err, results.Err())
		}
	}
	for name, test := range map[string]struct {
		call   func(client) error
		reply  reply
		reason string
	}{
		"null id":         {create, reply{Status: 201, Body: `{"id":null,"slug":null}`}, "no id"},
		"no id":           {create, reply{Status: 201, Body: `{"slug":"a"}`}, "no id"},
		"another id":      {update, reply{Body: `{"id":8}`}, "another item"},
		"one in a batch":  {inBatch(batch.Update("/wp/v2/posts", 7, in)), reply{Status: 207, Body: `{"responses":[{"status":200,"body":{"id":8}}]}`}, "item 8"},
		"none in a batch": {inBatch(batch.Create("/wp/v2/posts", in)), reply{Status: 207, Body: `{"responses":[{"status":201,"body":{"slug":"a"}}]}`}, "may have run"},
		"a cache's copy":  {update, reply{Body: `{"id":7,"title":{"rendered":"Old hours"}}`}, "title"},
		"plugin's denial": {func(c client) error { return c.GraphQL.Query(ctx, "{a}", nil, nil) }, reply{Body: `{"success":false,"data":{"message":"Paused."}}`}, "Paused"},
	} {
		t.Run(name, func(t *testing.T) {
			fakesite.WantError(t, test.call(fakesite.Build(t, fakesite.Script(test.reply).Bootstrap())), nil, test.reason)
		})
	}
}

func TestMiddlewareThatFailsAfterAWriteLeavesItInDoubt(t *testing.T) {
	full := errors.New("the audit log is full")
	for name, test := range map[string]struct {
		call    string
		reply   reply
		err     error
		unknown bool
	}{
		"a success":        {"POST /wp/v2/posts", reply{Status: 201, Body: `{"id":7}`}, full, true},
		"no error either":  {"POST /wp/v2/posts", reply{Status: 201, Body: `{"id":7}`}, nil, true},
		"a part was saved": {"POST /wp/v2/posts", fakesite.Refusal(500, "rest_meta_database_error"), full, true},
		"a refusal":        {"POST /wp/v2/posts", fakesite.Refusal(403, "rest_cannot_create"), full, false},
		"a read":           {"GET /wp/v2/posts", reply{}, full, false},
	} {
		c := fakesite.Build(t, fakesite.Script(test.reply).Bootstrap().WithMiddleware(func(next rest.Doer) rest.Doer {
			return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
				expect.Must(next.Do(ctx, req))(t)
				return nil, test.err
			})
		}))
		method, route, _ := strings.Cut(test.call, " ")
		_, err := c.Raw(t.Context(), rest.Request{Method: method, Route: route})
		expect.Equal(t, name, errors.Is(err, rest.ErrOutcomeUnknown), test.unknown)
	}
}

func TestAdvise(t *testing.T) {
	ctx := t.Context()
	read := func(c client) error { return errOf(c.Posts.Get(ctx, 7)) }
	create := func(c client) error { return errOf(c.Posts.Create(ctx, posts.Input{Tags: []int64{9}})) }
	update := func(c client) error { return errOf(c.Posts.Update(ctx, 7, posts.Input{Tags: []int64{9}})) }
	logIn := func(c client) error { return errOf(c.Posts.Get(ctx, 7, rest.As(auth.JWT("ann", "pw")))) }
	for name, test := range map[string]struct {
		call  func(client) error
		reply reply
		want  rest.Advice
	}{
		"success":                {read, reply{Body: `{"id":7}`}, ""},
		"read without a reply":   {read, reply{Err: io.EOF}, rest.TryAgain},
		"read through a gateway": {read, fakesite.Page(502), rest.TryAgain},
		"read that crashed PHP":  {read, fakesite.Refusal(500, "internal_server_error"), rest.TryAgain},
		"write in maintenance":   {create, fakesite.Refusal(503, "wp_die"), rest.TryAgain},
		"write rate limited":     {create, fakesite.Page(429), rest.TryAgain},
		"login without a reply":  {logIn, reply{Err: io.EOF}, rest.TryAgain},
		"closed client":          {func(c client) error { _ = c.Close(); return read(c) }, reply{}, rest.TryAgain},
		"write without a reply":  {create, reply{Err: context.DeadlineExceeded}, rest.LookFirst},
		"tag that was not kept":  {update, reply{Body: `{"id":7,"tags":[]}`}, rest.LookFirst},
		"conflict":               {update, fakesite.Refusal(409, "comment_duplicate"), rest.LookFirst},
		"revoked":                {create, fakesite.Refusal(401, "rest_cannot_create"), rest.Reconnect},
		"expired token":          {read, fakesite.Refusal(403, "jwt_auth_invalid_token"), rest.Reconnect},
		"wrong login":            {logIn, fakesite.Refusal(403, "[jwt_auth] incorrect_password"), rest.Reconnect},
		"no right":               {create, fakesite.Refusal(403, "rest_cannot_create"), rest.GiveUp},
		"refusal sent as 500":    {create, fakesite.Refusal(500, "existing_user_login"), rest.GiveUp},
		"missing":                {read, fakesite.Refusal(404, "rest_post_invalid_id"), rest.GiveUp},
		"firewall":               {read, fakesite.Page(http.StatusForbidden), rest.GiveUp},
		"bad request":            {func(c client) error { return errOf(c.Raw(ctx, rest.Request{Route: "/a?b"})) }, reply{}, rest.GiveUp},
	} {
		err := test.call(fakesite.Build(t, fakesite.Script(test.reply).Bootstrap().WithAPIRoot(fakesite.API)))
		expect.Equal(t, fmt.Sprintf("%s (%v)", name, err), rest.Advise(err), test.want)
	}
}

func TestUploadThatIsStoredButUnfinishedIsNotToBeRepeated(t *testing.T) {
	site := fakesite.Script(reply{Status: 201, Body: `{"id":7}`}, fakesite.Page(429))
	_, err := fakesite.Build(t, site.Bootstrap()).Media.UploadFromURL(t.Context(), "https://example.com/a.png", media.Input{Title: new("A")})
	expect.Equal(t, fmt.Sprint(err), rest.Advise(err), rest.LookFirst)
}

func TestUploadThatIsResumedStillReportsWhatWasNotKept(t *testing.T) {
	crash := fakesite.Refusal(500, "internal_server_error")
	crash.Header = map[string]string{"X-WP-Upload-Attachment-ID": "7"}
	site := fakesite.Script(crash, reply{Body: `{"id":7,"link":"a","meta":[]}`})
	item, err := fakesite.Build(t, site.Bootstrap().WithAPIRoot(fakesite.API)).Media.Upload(t.Context(),
		media.File{Name: "a.png", Reader: strings.NewReader("a")}, media.Input{Meta: map[string]int{"typo": 1}})
	fakesite.WantError(t, err, rest.ErrOutcomeUnknown, "meta.typo")
	expect.Equal(t, "id", item.ID, 7)
}

func TestCreateAsksForTheIDThatItNeeds(t *testing.T) {
	site := fakesite.Script(reply{Body: `{"id":8}`})
	expect.Must(fakesite.Build(t, site.Bootstrap()).Posts.Autosaves(7).Create(t.Context(), posts.Input{}, rest.Fields("title")))(t)
	expect.Equal(t, "fields", site.Requests()[0].URL.Query().Get("_fields"), "title,id")
}

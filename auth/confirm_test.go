package auth_test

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
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/users"
	"github.com/wordpress/wordpress/wptest"
)

func TestEveryReadFailsOnceThePasswordIsRevoked(t *testing.T) {
	site, b := inProcess(t)
	id := site.AddPost(wptest.Post{Title: "Public"}).ID
	site.HandleGraphQL("", func(_ context.Context, r wptest.GraphQLRequest) wptest.GraphQLReply {
		if strings.HasPrefix(r.Query, "mutation") {
			return wptest.GraphQLReply{Data: map[string]*int{"a": nil}, Errors: []wptest.GraphQLError{{Message: "Sorry, you may not"}}}
		}
		return wptest.GraphQLReply{Data: map[string]int{"a": 1}}
	})
	client := build(t, b.WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword)).WithCache(cache.Options{}).WithRequestDeduplication())
	ctx := t.Context()
	expect.Must(client.Settings.Get(ctx))(t)
	expect.NoError(t, client.GraphQL.Query(ctx, "{a}", nil, nil))
	expect.Equal(t, "requests of a healthy client", len(site.Requests()), 2)

	site.RevokeAppPassword(site.Admin.Username)
	second := func(_ any, err error) error { return err }
	for range 2 { // the second round would be answered by the cache
		for name, err := range map[string]error{
			"Get":          second(client.Posts.Get(ctx, id)),
			"missing item": second(client.Posts.Get(ctx, 999)),
			"List":         second(client.Users.List(ctx, users.Query{})),
			"drafts":       second(client.Posts.List(ctx, posts.Query{Status: []posts.Status{posts.StatusDraft}})),
			"GetMany":      second(client.Posts.GetMany(ctx, []int64{id})),
			"index":        second(client.Discover(ctx)),
			"HEAD":         fakesite.Failure(fakesite.Try(ctx, client, "HEAD /wp/v2/posts")),
			"link":         fakesite.Failure(client.Raw(ctx, rest.Request{URL: site.URL + "/wp-json/wp/v2/posts"})),
			"stream":       fakesite.Failure(client.Raw(ctx, rest.Request{Route: "/wp/v2/posts", Output: new(bytes.Buffer)})),
			"query":        client.GraphQL.Query(ctx, "{a}", nil, nil),
			"mutation":     client.GraphQL.Mutate(ctx, "mutation{a}", nil, nil),
		} {
			if !errors.Is(err, rest.ErrUnauthorized) || errors.Is(err, rest.ErrOutcomeUnknown) {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
	expect.Must(client.Posts.Get(ctx, id, rest.Anonymous()))(t)
}

// unmarking answers as a site whose host removes the sign of a user's reply, and counts the questions that it is asked.
func unmarking(answer func(r fakesite.Request) fakesite.Reply) (site *fakesite.Site, questions *atomic.Int32) {
	questions = new(atomic.Int32)
	return fakesite.New(func(r fakesite.Request) fakesite.Reply {
		if strings.HasSuffix(r.URL.Path, "/users/me") {
			questions.Add(1)
		}
		reply := answer(r)
		reply.Unmarked, reply.Delay = true, time.Millisecond
		return reply
	}), questions
}

func TestMissingSignIsConfirmedNowAndThen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var revoked atomic.Bool
		site, questions := unmarking(func(r fakesite.Request) fakesite.Reply {
			if revoked.Load() && strings.HasSuffix(r.URL.Path, "/users/me") {
				return fakesite.Refusal(401, "rest_not_logged_in")
			}
			return fakesite.Reply{Body: `{"id":1}`}
		})
		client := fakesite.Build(t, site.Bootstrap().WithAuth(auth.AppPassword("ann", "pw")))
		burst := func() (failed int32) {
			var calls sync.WaitGroup
			var failures atomic.Int32
			for id := range int64(20) {
				calls.Go(func() {
					if _, err := client.Posts.Get(t.Context(), id); errors.Is(err, rest.ErrUnauthorized) {
						failures.Add(1)
					}
				})
			}
			calls.Wait()
			return failures.Load()
		}
		expect.Equal(t, "failures and questions", []int32{burst(), burst(), questions.Load()}, []int32{0, 0, 1})
		revoked.Store(true)
		time.Sleep(time.Minute)
		expect.Equal(t, "a minute after the revocation", []int32{burst(), questions.Load()}, []int32{20, 2})
		revoked.Store(false)
		time.Sleep(time.Millisecond)
		expect.Equal(t, "failures once it is mended", burst(), 0)
	})
}

func TestReadFailsOnlyOnEvidence(t *testing.T) {
	visitor, item := fakesite.Refusal(401, "rest_not_logged_in"), fakesite.Reply{Body: `{"id":1}`}
	account, token := auth.AppPassword("ann", "pw"), auth.Bearer("token")
	for name, test := range map[string]struct {
		credentials        rest.Credentials
		route              string
		me, settings, bare fakesite.Reply // bare answers a request without credentials
		fails              bool
	}{
		"visitor":                        {account, "/wp/v2/posts/1", visitor, item, item, true},
		"users hidden, visitor":          {account, "/wp/v2/posts/1", fakesite.Refusal(404, "rest_no_route"), fakesite.Refusal(401, "rest_forbidden"), item, true},
		"users hidden, author":           {account, "/wp/v2/posts/1", fakesite.Refusal(401, "users_are_private"), fakesite.Refusal(403, "rest_forbidden"), item, false},
		"firewall":                       {account, "/wp/v2/posts/1", fakesite.Page(403), fakesite.Page(403), item, false},
		"outage":                         {account, "/wp/v2/posts/1", fakesite.Page(502), item, item, false},
		"users broken, visitor":          {account, "/wp/v2/posts/1", fakesite.Page(500), fakesite.Refusal(401, "rest_forbidden"), item, true},
		"users broken, author":           {account, "/wp/v2/posts/1", fakesite.Page(500), fakesite.Refusal(403, "rest_forbidden"), item, false},
		"token that does nothing":        {token, "/wp/v2/posts/1", visitor, item, item, true},
		"token for a gateway":            {token, "/wp/v2/posts/1", visitor, item, fakesite.Page(403), false},
		"key for a plugin's route":       {account, "/shop/v1/orders/1", visitor, item, fakesite.Refusal(401, "shop_no_key"), false},
		"key that adds to a public item": {token, "/shop/v1/items/1", visitor, item, fakesite.Reply{Body: `{}`}, false},
		"key on a plugin's public route": {token, "/shop/v1/items/1", visitor, item, item, false},
		"visitor on a plugin's route":    {account, "/shop/v1/items/1", visitor, item, item, true},
	} {
		site, _ := unmarking(func(r fakesite.Request) fakesite.Reply {
			switch {
			case r.Header.Get("Authorization") == "":
				return test.bare
			case strings.HasSuffix(r.URL.Path, "/users/me"):
				return test.me
			case strings.HasSuffix(r.URL.Path, "/settings"):
				return test.settings
			}
			return item
		})
		err := fakesite.Failure(fakesite.Try(t.Context(), fakesite.Build(t, site.Bootstrap().WithAuth(test.credentials)), "GET "+test.route))
		if (err != nil) != test.fails || test.fails && !errors.Is(err, rest.ErrUnauthorized) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestUnmarkedReplyFailsWhileTheSiteCannotSayWhoseItIs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var outage atomic.Bool
		site, _ := unmarking(func(r fakesite.Request) fakesite.Reply {
			if outage.Load() && !strings.Contains(r.URL.Path, "/posts/") {
				return fakesite.Page(503)
			}
			return fakesite.Reply{Body: `{"id":1}`}
		})
		client := fakesite.Build(t, site.Bootstrap().WithAuth(auth.AppPassword("ann", "pw")).WithCache(cache.Options{}))
		outage.Store(true)
		for range 2 { // the second would be answered by the cache
			time.Sleep(time.Millisecond)
			_, err := client.Posts.Get(t.Context(), 1)
			if refusal, ok := errors.AsType[*rest.Error](err); !ok || refusal.StatusCode != http.StatusServiceUnavailable || errors.Is(err, rest.ErrUnauthorized) {
				t.Fatalf("got %v, want the outage", err)
			}
		}
		outage.Store(false)
		time.Sleep(time.Millisecond)
		expect.Must(client.Posts.Get(t.Context(), 1))(t)

		// The site has named a user without marking the reply, so a missing mark is no sign here.
		outage.Store(true)
		time.Sleep(time.Minute)
		expect.Must(client.Posts.Get(t.Context(), 1, rest.NoCache()))(t)
	})
}

func TestTokenThatOnceNamedAUserIsConfirmedOnAPluginsRoute(t *testing.T) {
	unmarked := fakesite.Reply{Body: `{"id":1}`, Unmarked: true}
	visitor := fakesite.Refusal(401, "rest_not_logged_in")
	visitor.Unmarked = true
	client := fakesite.Build(t, fakesite.Script(fakesite.Reply{}, unmarked, visitor, unmarked).Bootstrap().WithAuth(auth.Bearer("token")))
	expect.NoError(t, fakesite.Call(t, client, "GET /shop/v1/items/1").Err())
	fakesite.WantError(t, fakesite.Call(t, client, "GET /shop/v1/items/1").Err(), rest.ErrUnauthorized)
}

func TestIgnoredTokenIsRenewedOnce(t *testing.T) {
	for accepted, fails := range map[string]bool{"Bearer t2": false, "Bearer t3": true} {
		site := fakesite.New(func(r fakesite.Request) fakesite.Reply {
			answer := fakesite.Reply{Body: `{"id":1}`}
			if r.Header.Get("Authorization") != accepted && strings.HasSuffix(r.URL.Path, "/users/me") {
				answer = fakesite.Refusal(401, "rest_not_logged_in")
			}
			answer.Unmarked = r.Header.Get("Authorization") != accepted
			return answer
		})
		_, err := fakesite.Build(t, site.Bootstrap().WithAuth(new(counter).credentials())).Posts.Get(t.Context(), 1)
		expect.Equal(t, accepted+": unauthorized, failed", []bool{errors.Is(err, rest.ErrUnauthorized), err != nil}, []bool{fails, fails})
	}
}

func TestMutationThatAVisitorPartlyRanKeepsItsReply(t *testing.T) {
	site, _ := unmarking(func(r fakesite.Request) fakesite.Reply {
		body := `{"data":{"comment":{"id":1},"post":null},"errors":[{"message":"Sorry","path":["post"]}]}`
		if strings.Contains(r.Body, "viewer") {
			body = `{"data":{"viewer":null}}`
		}
		return fakesite.Reply{Header: map[string]string{"X-GraphQL-URL": "example.test/graphql"}, Body: body}
	})
	var out struct{ Comment struct{ ID int } }
	err := fakesite.Build(t, site.Bootstrap().WithAuth(new(counter).credentials())).GraphQL.Mutate(t.Context(), "mutation{comment post}", nil, &out)
	fakesite.WantError(t, err, nil, "Sorry")
	expect.Equal(t, "comment", out.Comment.ID, 1)
	site.WantCount(t, 1)
}

type userKey struct{}

// signing adds the credentials of the user whom the context names.
type signing struct{ http.RoundTripper }

func (s signing) RoundTrip(r *http.Request) (*http.Response, error) {
	if user, named := r.Context().Value(userKey{}).(string); named {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", user)
	}
	return s.RoundTripper.RoundTrip(r)
}

func signedByTransport(t *testing.T, opts cache.Options) (site *fakesite.Site, read func(user string) string) {
	site = fakesite.New(func(r fakesite.Request) fakesite.Reply {
		return fakesite.Reply{Body: fmt.Sprintf(`{"id":1,"slug":%q}`, r.Header.Get("Authorization")), Delay: time.Second}
	})
	client := fakesite.Build(t, wordpress.Bootstrap(fakesite.URL).WithHTTPClient(&http.Client{Transport: signing{site}}).
		WithCache(opts).WithRequestDeduplication())
	return site, func(user string) string {
		ctx := t.Context()
		if user != "" {
			ctx = context.WithValue(ctx, userKey{}, user)
		}
		post, err := client.Posts.Get(ctx, 1)
		if err != nil {
			return err.Error()
		}
		return post.Slug
	}
}

func TestReplyToTheTransportsOwnCredentialsIsNeitherSharedNorCached(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site, read := signedByTransport(t, cache.Options{})
		var calls sync.WaitGroup
		for _, user := range []string{"ann", "bob", ""} {
			calls.Go(func() { expect.Equal(t, "together", read(user), user) })
			synctest.Wait()
		}
		calls.Wait()
		for _, user := range []string{"", "bob", "ann"} {
			expect.Equal(t, "in turn", read(user), user)
		}
		for _, r := range site.Requests() {
			expect.Equal(t, "passes page caches", r.Unique != "", true)
		}
	})
}

func TestPartitionVouchesForTheTransportsCredentials(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site, read := signedByTransport(t, cache.Options{Partition: "ann"})
		var calls sync.WaitGroup
		for range 3 {
			calls.Go(func() { read("ann") })
		}
		calls.Wait()
		expect.Equal(t, "cached", read("ann"), "ann")
		site.WantCount(t, 1)
	})
}

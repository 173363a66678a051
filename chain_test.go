package wordpress_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/graphql"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
)

// apiKey signs in with a header whose name does not show it to be a credential.
func apiKey() rest.Credentials {
	return auth.Custom(auth.Scheme{Login: func(context.Context, rest.Site) (auth.Session, error) {
		return auth.Session{Header: http.Header{"X-Acme": {"hunter2"}}}, nil
	}})
}

func TestSecretsOutsideTheUsualHeadersStayOffPlainHTTP(t *testing.T) {
	for name, credentials := range map[string]rest.Credentials{
		"JWT login":     auth.JWT("ann", "hunter2"),
		"GraphQL login": auth.GraphQLJWT("ann", "hunter2"),
		"cookie login":  auth.Cookie("ann", "hunter2"),
		"custom header": apiKey(),
	} {
		t.Run(name, func(t *testing.T) {
			site := fakesite.Script(reply{})
			client := fakesite.Build(t, site.Bootstrap().WithSite("http://example.test"))
			_, err := fakesite.Try(t.Context(), client, "GET /a", rest.As(credentials))
			fakesite.WantError(t, err, nil, "plain http")
			site.WantCount(t, 0)
		})
	}
}

func TestCustomCredentialHeaderIsNotRedirectedToAnotherOrigin(t *testing.T) {
	site := fakesite.Script(fakesite.Redirect(302, "https://other.test/wp-json/a"), reply{})
	_, err := fakesite.Try(t.Context(), fakesite.Build(t, site.Bootstrap().WithAuth(apiKey())), "GET /a")
	fakesite.WantError(t, err, rest.ErrOtherOrigin)
	site.WantCount(t, 1)
}

func TestMiddlewareSeesEachPassAndTheCallerTheirSum(t *testing.T) {
	type seen struct {
		Attempts int
		Unknown  bool
	}
	see := func(resp *rest.Response, err error) (s seen) {
		if resp != nil {
			s.Attempts = resp.Attempts
		}
		s.Unknown = errors.Is(fakesite.Failure(resp, err), rest.ErrOutcomeUnknown)
		return s
	}
	forbidden := fakesite.Refusal(403, "rest_forbidden")
	for name, test := range map[string]struct {
		replies []reply
		passes  []seen
		caller  seen
	}{
		"refused twice":          {[]reply{fakesite.Page(429), forbidden}, []seen{{2, false}, {1, false}}, seen{3, false}},
		"a gateway, then no":     {[]reply{fakesite.Page(504), forbidden}, []seen{{2, true}, {1, false}}, seen{3, true}},
		"no reply, then refused": {[]reply{{Err: io.EOF}, {Err: io.EOF}, forbidden}, []seen{{0, true}, {1, false}}, seen{3, true}},
	} {
		t.Run(name, func(t *testing.T) {
			var passes []seen
			twice := func(next rest.Doer) rest.Doer {
				return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (resp *rest.Response, err error) {
					for range 2 {
						resp, err = next.Do(ctx, req)
						passes = append(passes, see(resp, err))
					}
					return resp, err
				})
			}
			client := fakesite.Build(t, fakesite.Script(test.replies...).Bootstrap().WithMiddleware(twice).
				WithRetryPolicy(&retry.Policy{MaxAttempts: 2, BaseDelay: retry.NoDelay}))
			caller := see(client.Raw(t.Context(), wordpress.Request{Method: http.MethodPut, Route: "/a"}))
			expect.Equal(t, "passes", passes, test.passes)
			expect.Equal(t, "caller", caller, test.caller)
		})
	}
}

func TestGraphQLServiceMadeOnTheClientObeysItsOptions(t *testing.T) {
	site := fakesite.Script(reply{Body: `{"data":{}}`})
	client := fakesite.Build(t, site.Bootstrap().WithGraphQLOptions(graphql.Options{Endpoint: "/gql"}))
	expect.NoError(t, graphql.New(client).Query(t.Context(), "{a}", nil, nil))
	site.WantLines(t, "POST /gql")
}

package graphql_test

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/graphql"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
)

var notFound = replying(404, htmlPage).to("", "/graphql", "")

func TestEndpointFallsBackAndIsRemembered(t *testing.T) {
	for _, status := range []int{200, 404, 405} {
		plain := recorded(t, "plain-permalinks")
		s := scripted(t, replying(status, htmlPage).to("POST", "/graphql", ""), plain, plain, plain.to("GET", plainPath+"&query="+titleQuery, ""))
		wantTitle(t, s, titleQuery)
		wantTitle(t, s, titleQuery)
		wantTitle(t, s, titleQuery, graphql.ByGET())
	}
}

func TestFailingOrBlockingSiteIsNotTakenForAMissingPlugin(t *testing.T) {
	crashed := replying(200, htmlPage)
	crashed.Response.Headers["X-GraphQL-URL"] = "example.com/graphql"
	for _, e := range []exchange{replying(403, htmlPage), replying(500, htmlPage), crashed} {
		matches(t, scripted(t, e).Query(t.Context(), titleQuery, nil, nil), graphql.ErrNotInstalled, false)
	}
}

func TestMissingPluginIsNamed(t *testing.T) {
	home := replying(200, htmlPage).to("POST", plainPath, "")
	s := scripted(t, notFound, home, notFound, home, home.to("POST", plainPath, `{"query":"{__typename}"}`))
	for _, err := range []error{s.Query(t.Context(), titleQuery, nil, nil), s.Mutate(t.Context(), createMutation, hello, nil)} {
		matches(t, err, graphql.ErrNotInstalled, true)
		matches(t, err, rest.ErrOutcomeUnknown, false)
		matches(t, err, rest.ErrNotFound, false)
		mentions(t, err, "WPGraphQL plugin", "/graphql and /index.php?graphql")
	}
}

func TestMutationFallsBackOnlyWhenItCannotHaveRun(t *testing.T) {
	created := recorded(t, "mutation-ok")
	created.Request.Path = plainPath
	expect.NoError(t, scripted(t, notFound, created).Mutate(t.Context(), createMutation, hello, nil))

	const probe = `{"query":"{__typename}"}`
	page, typename := replying(200, htmlPage), replying(200, `{"data":{"__typename":"RootQuery"}}`)
	first, probed := page.to("POST", "/graphql", ""), page.to("POST", "/graphql", probe)
	s := scripted(t, first, probed, typename.to("POST", plainPath, probe), created, created)
	for range 2 {
		expect.NoError(t, s.Mutate(t.Context(), createMutation, hello, nil))
	}
	err := scripted(t, first, probed, page.to("POST", plainPath, probe)).Mutate(t.Context(), createMutation, hello, nil)
	matches(t, err, graphql.ErrNotInstalled, true)

	for name, script := range map[string][]exchange{
		"crashed at the first address":  {first, typename.to("POST", "/graphql", probe)},
		"crashed at the second address": {notFound, page, typename.to("POST", plainPath, probe)},
		"the first probe is lost":       {first, {}},
		"the second probe fails":        {first, probed, replying(503, htmlPage).to("POST", plainPath, probe)},
	} {
		t.Run(name, func(t *testing.T) {
			err := scripted(t, script...).Mutate(t.Context(), createMutation, hello, nil)
			matches(t, err, rest.ErrOutcomeUnknown, true)
			matches(t, err, graphql.ErrNotInstalled, false)
		})
	}
}

func TestSetEndpointHasNoFallback(t *testing.T) {
	site := serve(t, replying(404, htmlPage).to("POST", "/blog/api", ""))
	err := connect(t, site+"/blog", graphql.Options{Endpoint: "/api"}).GraphQL.Query(t.Context(), titleQuery, nil, nil)
	matches(t, err, graphql.ErrNotInstalled, true)
	mentions(t, err, "tried /api")
}

func TestWhatWasLearnedStaysWithItsSite(t *testing.T) {
	unsupported := recorded(t, "apq-unsupported-with-query").to("GET", "", "")
	client := connect(t, serve(t, notFound.to("GET", "", ""), unsupported, replying(200, titleReply)), graphql.Options{Persisted: true})
	wantTitle(t, client.GraphQL, persistedTitle)
	other := serve(t, recorded(t, smartCache+"apq-hit"))
	expect.NoError(t, client.Reconfigure(func(b *wordpress.Bootstrapper) { b.WithSite(other) }))
	wantTitle(t, client.GraphQL, persistedTitle)
}

func TestWhatWasLearnedExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var asked []string
		s := graphql.New(rest.DoerFunc(func(_ context.Context, req *rest.Request) (*rest.Response, error) {
			if asked = append(asked, req.URL); req.URL != plainPath {
				return &rest.Response{StatusCode: http.StatusNotFound}, nil
			}
			return &rest.Response{StatusCode: http.StatusOK, Body: []byte(titleReply)}, nil
		}))
		for range 3 {
			wantTitle(t, s, titleQuery)
			time.Sleep(40 * time.Minute)
		}
		equal(t, asked, []string{"/graphql", plainPath, plainPath, "/graphql", plainPath})
	})
}

func TestSetEndpointStaysWithItsSite(t *testing.T) {
	reply := replying(200, titleReply)
	client := connect(t, serve(t), graphql.Options{Endpoint: "/old", GET: true})
	second, third := serve(t, reply.to("GET", getPath(titleQuery), "")), serve(t, reply.to("POST", "/new", ""))
	expect.NoError(t, client.Reconfigure(func(b *wordpress.Bootstrapper) { b.WithSite(second) }))
	wantTitle(t, client.GraphQL, titleQuery)
	expect.NoError(t, client.Reconfigure(func(b *wordpress.Bootstrapper) {
		b.WithGraphQLOptions(graphql.Options{Endpoint: "/new"}).WithSite(third)
	}))
	wantTitle(t, client.GraphQL, titleQuery)
}

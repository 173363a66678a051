package graphql_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/graphql"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
)

func TestQueryDecodesIntoStructs(t *testing.T) {
	e := recorded(t, "query-post")
	var out struct {
		Post struct {
			DatabaseID int64
			Date       rest.LocalTime
			DateGmt    time.Time
		}
	}
	variables := struct {
		ID int64 `json:"id"`
	}{4}
	var extensions struct{ Debug []struct{ Type string } }
	expect.NoError(t, scripted(t, e).Query(t.Context(), e.op(t).Document, variables, &out, graphql.OperationName("One"), graphql.Extensions(&extensions)))
	equal(t, out.Post.DatabaseID, 4)
	equal(t, out.Post.DateGmt, time.Date(2023, 11, 14, 17, 43, 20, 0, time.UTC))
	equal(t, extensions.Debug[0].Type, "DEBUG_LOGS_INACTIVE")
}

func TestHiddenThingsAreNullWithoutAnError(t *testing.T) {
	for _, name := range []string{"private-field", "app-password-wrong"} {
		e := recorded(t, name)
		var out map[string]json.RawMessage
		expect.NoError(t, scripted(t, e).Query(t.Context(), e.op(t).Document, nil, &out))
		equal(t, string(out["viewer"]), "null")
	}
}

func TestStrayOutputIsSkippedWithAWarning(t *testing.T) {
	var resp *rest.Response
	wantTitle(t, scripted(t, replying(200, "<br />\n<b>Warning</b>: oops<br />\n"+titleReply)), titleQuery, rest.Capture(&resp))
	equal(t, len(resp.Warnings), 1)
}

func TestQueryByGETIsRetriedAndCached(t *testing.T) {
	e := recorded(t, "query-get")
	s := scripted(t, replying(503, htmlPage).to("GET", e.Request.Path, ""), replying(429, `{"errors":[{"message":"Slow down"}]}`), e)
	for _, attempts := range []int{3, 0} {
		var out struct{ Post struct{ DatabaseID int64 } }
		var resp *rest.Response
		expect.NoError(t, s.Query(t.Context(), "query One($id:ID!){post(id:$id,idType:DATABASE_ID){databaseId slug}}", map[string]any{"id": 4}, &out,
			graphql.OperationName("One"), graphql.ByGET(), rest.Capture(&resp)))
		equal(t, out.Post.DatabaseID, 4)
		equal(t, resp.Attempts, attempts)
	}
}

func TestQueryByPOSTIsNotRetriedOrCachedAndInvalidatesNothing(t *testing.T) {
	post := replying(200, titleReply).to("POST", "/graphql", "")
	site := serve(t, replying(200, titleReply).to("GET", getPath(titleQuery), ""), post, post, replying(503, htmlPage))
	s := connect(t, site, graphql.Options{GET: true}).GraphQL
	wantTitle(t, s, titleQuery)
	wantTitle(t, s, titleQuery, graphql.ByPOST())
	wantTitle(t, s, titleQuery, graphql.ByPOST())
	matches(t, s.Query(t.Context(), titleQuery, nil, nil, graphql.ByPOST()), rest.ErrOutcomeUnknown, false)
	wantTitle(t, s, titleQuery)
}

func TestMutationsGoByPOSTAndInvalidate(t *testing.T) {
	get, mutation := replying(200, titleReply).to("GET", getPath(titleQuery), ""), recorded(t, "mutation-ok")
	s := connect(t, serve(t, get, mutation, get, mutation, get), graphql.Options{GET: true}).GraphQL
	wantTitle(t, s, titleQuery)
	var out struct {
		CreatePost struct{ Post struct{ DatabaseID int64 } }
	}
	expect.NoError(t, s.Mutate(t.Context(), createMutation, hello, &out, graphql.ByGET()))
	equal(t, out.CreatePost.Post.DatabaseID, 135)
	wantTitle(t, s, titleQuery)
	expect.NoError(t, s.Query(t.Context(), createMutation, hello, nil, graphql.Persisted()))
	wantTitle(t, s, titleQuery)
}

func TestMutationsAreRecognisedInAnyDocument(t *testing.T) {
	for _, c := range []struct{ document, operation, method string }{
		{"\ufeff\r\n mutation{a}", "", "POST"},
		{"# a query {\rmutation{a}", "", "POST"},
		{",mutation,M,{a}", "M", "POST"},
		{`"""Says "{" \""" """ mutation M{a}`, "", "POST"},
		{`fragment F on T{a(s:"}\\")} mutation{...F}`, "", "POST"},
		{`query Q($v:In={a:"\"{"}){a} mutation M{a}`, "M", "POST"},
		{`query Q{a} mutation M{a}`, " M ", "POST"},
		{`query Q{a} mutation M{a}`, "", "POST"},
		{`query Q{a} mutation M{a}`, "Q", "GET"},
		{`query mutation{mutation{a} mutation}`, "", "GET"},
		{"# mutation\n{a(s:\"} mutation {\")}", "", "GET"},
		{`{a(s:"""} mutation {""")}`, "", "GET"},
		{`fragment mutation on T{a} {...mutation}`, "", "GET"},
	} {
		t.Run(c.document, func(t *testing.T) {
			s := scripted(t, replying(200, titleReply).to(c.method, "", ""))
			wantTitle(t, s, c.document, graphql.ByGET(), graphql.OperationName(c.operation))
		})
	}
}

func TestQueryTooLongForAURLGoesByPOST(t *testing.T) {
	post := replying(200, titleReply).to("POST", "/graphql", "")
	s := scripted(t, post, post, replying(414, htmlPage).to("GET", "", ""), post)
	long := map[string]string{"text": strings.Repeat("é", 2000)}
	expect.NoError(t, s.Query(t.Context(), titleQuery, long, nil, graphql.ByGET()))
	expect.NoError(t, s.Query(t.Context(), titleQuery, long, nil, graphql.Persisted()))
	wantTitle(t, s, titleQuery, graphql.ByGET())
}

func TestPolicyForPOSTRetriesQueriesButNoMutationThatMayHaveRun(t *testing.T) {
	failure := replying(503, htmlPage)
	client := connect(t, serve(t, failure, replying(200, titleReply), failure, failure, replying(429, htmlPage), recorded(t, "mutation-ok")), graphql.Options{})
	policy := instantRetries(http.MethodPost)
	expect.NoError(t, client.Reconfigure(func(b *wordpress.Bootstrapper) { b.WithRetryPolicy(policy) }))
	wantTitle(t, client.GraphQL, titleQuery)
	matches(t, client.GraphQL.Mutate(t.Context(), createMutation, hello, nil), rest.ErrOutcomeUnknown, true)
	matches(t, client.GraphQL.Mutate(t.Context(), createMutation, hello, nil, rest.Retry(policy)), rest.ErrOutcomeUnknown, true)
	expect.NoError(t, client.GraphQL.Mutate(t.Context(), createMutation, hello, nil))
}

func TestMistakesAreFoundBeforeSending(t *testing.T) {
	s, ctx := scripted(t), t.Context()
	mentions(t, s.Query(ctx, " \n", nil, nil), "empty")
	mentions(t, s.QuerySaved(ctx, " ", nil, nil), "empty")
	mentions(t, s.Query(ctx, "{a(s:\"\xe9\")}", nil, nil), "UTF-8")
	mentions(t, s.Mutate(ctx, createMutation, hello, titleData{}), "pointer")
	mentions(t, s.Mutate(ctx, createMutation, hello, (*titleData)(nil)), "pointer")
	mentions(t, s.Mutate(ctx, createMutation, hello, nil, graphql.Extensions(map[string]any{})), "Extensions", "pointer")
	mentions(t, s.Mutate(ctx, createMutation, `{"t":"Hello"}`, nil), "map or a struct")
	mentions(t, s.Mutate(ctx, createMutation, map[string]any{"t": make(chan int)}, nil), "cannot encode")
}

func TestBuildReportsBadOptions(t *testing.T) {
	for _, endpoint := range []string{"ftp://example.com/graphql", "https://me:hunter2@example.com/graphql", "/%zz", "//example.com/graphql"} {
		_, err := wordpress.Bootstrap("https://example.com").WithGraphQLOptions(graphql.Options{Endpoint: endpoint, BatchSize: -1}).Build()
		mentions(t, err, "WithGraphQLOptions", "the endpoint", "the batch size")
		if err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the error shows a password: %v", err)
		}
	}
}

func TestOptionsFollowReconfigure(t *testing.T) {
	reply := replying(200, titleReply)
	client := connect(t, serve(t, reply.to("POST", "/graphql", ""), reply.to("GET", "/api?query="+titleQuery, ""), reply.to("POST", "/graphql", "")), graphql.Options{})
	wantTitle(t, client.GraphQL, titleQuery)
	expect.NoError(t, client.Reconfigure(func(b *wordpress.Bootstrapper) { b.WithGraphQLOptions(graphql.Options{Endpoint: " api\n", GET: true}) }))
	wantTitle(t, client.GraphQL, titleQuery)
	expect.NoError(t, client.Reconfigure(func(b *wordpress.Bootstrapper) { b.WithoutGraphQLOptions() }))
	wantTitle(t, client.GraphQL, titleQuery)
}

func TestIdenticalQueriesInFlightAreSharedOnlyByGET(t *testing.T) {
	for requests, how := range map[int32]rest.Option{1: graphql.ByGET(), 3: graphql.ByPOST()} {
		synctest.Test(t, func(t *testing.T) {
			site := new(slowSite)
			client, err := wordpress.Bootstrap("https://example.com").WithHTTPClient(&http.Client{Transport: site}).WithRequestDeduplication().Build()
			expect.NoError(t, err)
			defer client.Close()
			var callers sync.WaitGroup
			for range 3 {
				callers.Go(func() { wantTitle(t, client.GraphQL, titleQuery, how) })
			}
			callers.Wait()
			equal(t, site.requests.Load(), requests)
		})
	}
}

type slowSite struct{ requests atomic.Int32 }

func (s *slowSite) RoundTrip(*http.Request) (*http.Response, error) {
	s.requests.Add(1)
	time.Sleep(time.Second)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(titleReply)), ContentLength: -1}, nil
}

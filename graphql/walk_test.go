package graphql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/graphql"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
)

type post struct{ DatabaseID int64 }

var allPosts = graphql.Connection{
	Document: "query($first:Int,$after:String){posts(first:$first,after:$after){pageInfo{hasNextPage endCursor} nodes{databaseId}}}",
	Path:     "posts",
}

func collect(t *testing.T, s *graphql.Service, connection graphql.Connection, opts ...rest.Option) (ids []int64, err error) {
	t.Helper()
	for item, err := range graphql.All[post](t.Context(), s, connection, opts...) {
		if err != nil {
			return ids, err
		}
		ids = append(ids, item.DatabaseID)
	}
	return ids, nil
}

// pageOf has a next page unless cursor is "end".
func pageOf(cursor string, ids ...int) exchange {
	var nodes []string
	for _, id := range ids {
		nodes = append(nodes, fmt.Sprintf(`{"databaseId":%d}`, id))
	}
	return replying(200, fmt.Sprintf(`{"data":{"posts":{"pageInfo":{"hasNextPage":%t,"endCursor":%q},"nodes":[%s]}}}`, cursor != "end", cursor, strings.Join(nodes, ",")))
}

func (e exchange) asking(document, variables string) exchange {
	return e.to("POST", "/graphql", fmt.Sprintf(`{"query":%q,"variables":%s}`, document, variables))
}

func recordedConnection(t *testing.T, e exchange) graphql.Connection {
	t.Helper()
	op := e.op(t)
	return graphql.Connection{Document: op.Document, Path: "posts", Variables: op.Variables}
}

func TestAllFollowsCursorsAndCanBeRunAgain(t *testing.T) {
	first, last := recorded(t, "page-first"), recorded(t, "page-last")
	walk := graphql.All[post](t.Context(), scripted(t, first, first, last), recordedConnection(t, first))
	for _, err := range walk {
		expect.NoError(t, err)
		break
	}
	var ids []int64
	for item, err := range walk {
		expect.NoError(t, err)
		ids = append(ids, item.DatabaseID)
	}
	equal(t, ids, []int64{122, 102, 82, 62, 42, 22})
}

func TestAllGoesOnAfterAClampedPage(t *testing.T) {
	clamped := recorded(t, "page-over-100")
	connection := recordedConnection(t, clamped)
	ids, err := collect(t, scripted(t, clamped, pageOf("end", 34).asking(connection.Document, `{"n":500,"after":"YXJyYXljb25uZWN0aW9uOjM1"}`)), connection)
	expect.NoError(t, err)
	equal(t, len(ids), 101)
}

func TestAllReadsOnAfterARestart(t *testing.T) {
	restart := recorded(t, "page-deleted-cursor").to("POST", "", "")
	s := scripted(t, pageOf("a", 1, 133), pageOf("dead", 140, 139), restart, pageOf("b", 140, 138), pageOf("end", 137))
	ids, err := collect(t, s, allPosts)
	expect.NoError(t, err)
	equal(t, ids, []int64{1, 133, 140, 139, 138, 137})
}

func TestAllLeavesTheCacheAfterARestart(t *testing.T) {
	s := scripted(t, pageOf("a", 1), pageOf("dead", 2), pageOf("a", 1), pageOf("end", 3))
	ids, err := collect(t, s, allPosts, graphql.ByGET())
	expect.NoError(t, err)
	equal(t, ids, []int64{1, 2, 3})
}

func TestAllNeverLoops(t *testing.T) {
	for name, script := range map[string][]exchange{
		"cursor ignored":        {pageOf("a", 1), pageOf("a", 1)},
		"cursors never repeat":  {pageOf("a", 1), pageOf("b", 1), pageOf("c", 1), pageOf("d", 1)},
		"empty pages in a ring": {pageOf("a", 1), pageOf("b"), pageOf("a")},
		"no cursor":             {pageOf("", 1)},
	} {
		t.Run(name, func(t *testing.T) {
			ids, err := collect(t, scripted(t, script...), allPosts)
			matches(t, err, graphql.ErrCursorLost, true)
			equal(t, ids, []int64{1})
		})
	}
}

func TestAllGivesUpOnEndlessEmptyPages(t *testing.T) {
	var script []exchange
	for i := range 1001 {
		script = append(script, pageOf(fmt.Sprint("cursor ", i)))
	}
	_, err := collect(t, scripted(t, script...), allPosts)
	matches(t, err, graphql.ErrCursorLost, true)
	if !strings.Contains(fmt.Sprint(err), "1000 empty pages") {
		t.Errorf("error %v", err)
	}
}

func TestAllRefusesToResumeFromADeadCursor(t *testing.T) {
	e := recorded(t, "page-deleted-cursor")
	ids, err := collect(t, scripted(t, e), recordedConnection(t, e))
	matches(t, err, graphql.ErrCursorLost, true)
	equal(t, ids, nil)
}

func TestAllSuppliesAPageSize(t *testing.T) {
	for document, variables := range map[string]string{
		allPosts.Document: `{"first":100}`,
		"query($n:Int! = 20,$c:String){posts(after:$c,first:$n,where:{first:0}){x}}":             `{"n":20}`,
		"query($n:Int,$c:String,$after:String){a(first:0,after:$c) b(first:$n,after:$after){x}}": `{"n":100}`,
	} {
		_, err := collect(t, scripted(t, pageOf("end").asking(document, variables)), graphql.Connection{Document: document, Path: "posts"})
		expect.NoError(t, err)
	}
}

func TestAllReadsNestedEdgesAndYieldsPartialPages(t *testing.T) {
	s := scripted(t, replying(200, `{"errors":[{"message":"Broken"}],"data":{"tag":{"posts":{"pageInfo":{"hasNextPage":true,"endCursor":"a"},
		"edges":[{"node":{"id":"x","databaseId":1}},null,{"node":null},{"node":{"id":"y","databaseId":2}}]}}}}`))
	ids, err := collect(t, s, graphql.Connection{Document: allPosts.Document, Path: "tag.posts"})
	equal(t, ids, []int64{1, 2})
	mentions(t, responseError(t, err), "Broken")
}

func TestAllRefusesWhatItCouldNotWalkExactly(t *testing.T) {
	for _, c := range []struct {
		connection graphql.Connection
		cause      string
	}{
		{graphql.Connection{Document: allPosts.Document}, "Path"},
		{graphql.Connection{Document: "{posts(first:5){x}}", Path: "posts"}, "after: $after"},
		{graphql.Connection{Document: "query($after:String){posts(after:$after){x}}", Path: "posts"}, "first argument"},
		{graphql.Connection{Document: allPosts.Document, Path: "posts", Variables: map[string]int{"first": 0}}, "first argument"},
		{graphql.Connection{Document: "mutation{posts(first:5,after:$after){x}}", Path: "posts"}, "mutation"},
	} {
		_, err := collect(t, scripted(t), c.connection)
		mentions(t, err, c.cause)
	}
	const info = `"pageInfo":{"hasNextPage":false,"endCursor":null}`
	for data, cause := range map[string]string{
		`{"pages":{}}`:           "Path",
		`{"posts":null}`:         "missing or private",
		`{"posts":{"nodes":[]}}`: "pageInfo",
		`{"posts":{"nodes":[],"pageInfo":{"hasNextPage":false}}}`: "pageInfo",
		`{"posts":{` + info + `}}`:                                "nodes or edges",
		`{"posts":{` + info + `,"edges":[{"cursor":"a"}]}}`:       "select node",
		`{"posts":{` + info + `,"nodes":[{"title":"A"}]}}`:        "id or databaseId",
	} {
		_, err := collect(t, scripted(t, replying(200, `{"data":`+data+`}`)), allPosts)
		mentions(t, err, cause)
	}
}

func TestAllStaysAtOneSite(t *testing.T) {
	client, other := connect(t, serve(t, pageOf("a", 1)), graphql.Options{}), serve(t)
	var last error
	for _, err := range graphql.All[post](t.Context(), client.GraphQL, allPosts) {
		last = err
		expect.NoError(t, client.Reconfigure(func(b *wordpress.Bootstrapper) { b.WithSite(other) }))
	}
	matches(t, last, rest.ErrSiteChanged, true)
}

package graphql_test

import (
	"testing"

	"github.com/wordpress/wordpress/graphql"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
)

const (
	smartCache     = "wpgraphql-smart-cache/"
	persistedTitle = "query Title{generalSettings{title}}"
)

func TestPersistedQueryIsRegisteredThenSentByHash(t *testing.T) {
	site := serve(t, recorded(t, smartCache+"apq-not-found"), recorded(t, smartCache+"apq-register"), recorded(t, smartCache+"apq-hit"))
	s := connect(t, site, graphql.Options{Persisted: true}).GraphQL
	for range 3 { // the last from the cache
		wantTitle(t, s, persistedTitle)
	}
}

func TestPersistedQueryFallsBackToItsTextAndRemembers(t *testing.T) {
	unknown := recorded(t, smartCache+"apq-not-found")
	lookup, register := unknown.Request, recorded(t, smartCache+"apq-register").Request
	answering := func(request struct{ Method, Path, Body string }, name string) exchange {
		return recorded(t, name).to(request.Method, request.Path, request.Body)
	}
	for name, failures := range map[string][]exchange{
		"no Smart Cache":         {answering(lookup, "apq-unsupported-with-query")},
		"registration rejected":  {unknown, answering(register, smartCache+"apq-register-rejected")},
		"registration ignored":   {unknown, answering(register, smartCache+"apq-not-found")},
		"stored copy is damaged": {answering(lookup, "syntax-error")},
		"hash names a mutation":  {answering(lookup, "mutation-over-get")},
	} {
		t.Run(name, func(t *testing.T) {
			plain := replying(200, titleReply).to("GET", getPath(persistedTitle), "")
			s := scripted(t, append(failures, plain, plain)...)
			wantTitle(t, s, persistedTitle, graphql.Persisted(), rest.NoCache())
			wantTitle(t, s, persistedTitle, graphql.Persisted(), rest.NoCache())
		})
	}
}

func TestQueryThatStorageWouldAlterIsNeverPersisted(t *testing.T) {
	for _, literal := range []string{`"R&D"`, `"a<b"`, `"a>b"`, `"R\u0026D"`, `"""R&D"""`} {
		document := "{posts(where:{search:" + literal + "}){nodes{id}}}"
		wantTitle(t, scripted(t, replying(200, titleReply).to("GET", getPath(document), "")), document, graphql.Persisted())
	}
}

func TestPersistedQueryReportsItsOwnErrors(t *testing.T) {
	unknown := recorded(t, smartCache+"apq-not-found").to("GET", "", "")
	for _, name := range []string{"syntax-error", "validation-error"} {
		e := recorded(t, name)
		err := scripted(t, unknown, e.to("POST", "", "")).Query(t.Context(), e.op(t).Document, nil, nil, graphql.Persisted())
		equal(t, responseError(t, err).Response.StatusCode, e.Response.Status)
	}
}

func TestSavedDocumentsRunByID(t *testing.T) {
	byAlias := recorded(t, smartCache+"document-by-alias")
	s := scripted(t, byAlias, byAlias.to("POST", "/graphql", `{"queryId":"zone"}`),
		recorded(t, "mutation-ok").to("POST", "/graphql", `{"queryId":"create","variables":{"t":"Hello"}}`),
		recorded(t, smartCache+"apq-not-found").to("GET", byAlias.Request.Path, ""))
	for _, how := range []rest.Option{graphql.Persisted(), graphql.ByPOST(), graphql.ByGET()} { // the last from the cache
		var out struct{ GeneralSettings struct{ Timezone string } }
		expect.NoError(t, s.QuerySaved(t.Context(), "zone", nil, &out, how))
		equal(t, out.GeneralSettings.Timezone, "Asia/Kolkata")
	}
	expect.NoError(t, s.MutateSaved(t.Context(), "create", hello, nil, graphql.ByGET()))
	mentions(t, s.QuerySaved(t.Context(), "zone", nil, nil, graphql.ByGET()), "PersistedQueryNotFound")
}

func TestUnknownHashInAnotherLanguage(t *testing.T) {
	unknown := recorded(t, smartCache+"apq-not-found").answeredBy(replying(200, `{"errors":[{"message":"Requête inconnue"}]}`))
	wantTitle(t, scripted(t, unknown, recorded(t, smartCache+"apq-register")), persistedTitle, graphql.Persisted())
}

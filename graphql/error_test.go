package graphql_test

import (
	"errors"
	"testing"

	"github.com/wordpress/wordpress/graphql"
	"github.com/wordpress/wordpress/rest"
)

func TestPartialDataComesWithTheError(t *testing.T) {
	e := recorded(t, "partial-data")
	var out titleData
	failure := responseError(t, scripted(t, e).Query(t.Context(), e.op(t).Document, nil, &out))
	equal(t, out.GeneralSettings.Title, "Test Site")
	equal(t, failure.Partial, true)
	equal(t, failure.Errors, []graphql.ErrorDetail{{
		Message:   "The ID input is invalid. Make sure you set the proper idType for your input.",
		Path:      graphql.Path{"post"},
		Locations: []graphql.Location{{Line: 1, Column: 25}},
	}})
	if failure.Extensions["debug"] == nil {
		t.Errorf("Extensions = %s; want debug", failure.Extensions)
	}
}

func TestErrorsAreTypedWhateverTheStatus(t *testing.T) {
	for name, text := range map[string]string{
		"syntax-error":       "line 1, column 17: Syntax Error: Expected Name, found <EOF>",
		"validation-error":   `Cannot query field "nope" on type "Post".`,
		"introspection-off":  "introspection is not allowed",
		"cookie-bad-nonce":   "status 403: Cookie nonce is invalid",
		"mutation-anonymous": "createPost: Sorry, you are not allowed to create posts",
	} {
		t.Run(name, func(t *testing.T) {
			e := recorded(t, name)
			op := e.op(t)
			err := scripted(t, e).Query(t.Context(), op.Document, op.Variables, nil)
			equal(t, len(responseError(t, err).Errors), 1)
			mentions(t, err, text)
			matches(t, err, rest.ErrForbidden, e.Response.Status == 403)
			matches(t, err, rest.ErrOutcomeUnknown, false)
			if wrapped, ok := errors.AsType[*rest.Error](err); !ok || wrapped.StatusCode != e.Response.Status || wrapped.Response.Attempts != 1 {
				t.Errorf("as a *rest.Error: %#v", wrapped)
			}
		})
	}
}

func TestErrorTextNamesFieldAndCause(t *testing.T) {
	for member, text := range map[string]string{
		`[{"message":"Internal server error","debugMessage":"No MenuLoader","path":["menus"]}]`:              "menus: Internal server error (No MenuLoader)",
		`[{"message":"Internal server error","extensions":{"debugMessage":"Boom"},"path":["a","nodes",12]}]`: "a.nodes.12: Internal server error (Boom)",
		`[{"message":"The &quot;id&quot; isn&#039;t\nvalid","extensions":[]},{"message":"Again"}]`:           `2 errors: The "id" isn't valid; Again`,
		`"The request returned an invalid response"`:                                                         "invalid response",
		`{"message":"Alone"}`: "Alone",
		`["Bare"]`:            "Bare",
		`[{}]`:                "without a message",
	} {
		mentions(t, scripted(t, replying(200, `{"errors":`+member+`}`)).Query(t.Context(), titleQuery, nil, nil), text)
	}
}

func TestEmptyErrorsAreNone(t *testing.T) {
	for _, member := range []string{"[]", "null"} {
		wantTitle(t, scripted(t, replying(200, `{"errors":`+member+","+titleReply[1:])), titleQuery)
	}
}

func TestRepliesWithErrorsAreNeitherCachedNorRetried(t *testing.T) {
	for _, name := range []string{"syntax-error", "partial-data"} {
		e := recorded(t, name)
		document := e.op(t).Document
		e = e.to("GET", getPath(document), "")
		s := scripted(t, e, e)
		for range 2 {
			equal(t, responseError(t, s.Query(t.Context(), document, nil, nil, graphql.ByGET())).Response.Attempts, 1)
		}
	}
}

func TestDataThatMentionsErrorsIsCached(t *testing.T) {
	s := scripted(t, replying(200, `{"data":{"errors":[1],"generalSettings":{"title":"Test Site"}}}`))
	wantTitle(t, s, titleQuery, graphql.ByGET())
	wantTitle(t, s, titleQuery, graphql.ByGET())
}

func TestOtherRepliesAreNotTakenForData(t *testing.T) {
	for body, target := range map[string]error{
		`{"code":"rest_forbidden","message":"No","data":{"status":403}}`: rest.ErrForbidden,
		`{"ok":true}`:   rest.ErrNotWordPress,
		`{"data":null}`: rest.ErrNotWordPress,
		`[]`:            rest.ErrNotWordPress,
	} {
		matches(t, scripted(t, replying(200, body)).Query(t.Context(), titleQuery, nil, new(titleData)), target, true)
	}
	mentions(t, scripted(t, replying(200, "")).Query(t.Context(), titleQuery, nil, nil), "empty")
}

func TestMutationThatMayHaveRunSaysSoAndIsNotResent(t *testing.T) {
	for name, c := range map[string]struct {
		reply   exchange
		unknown bool
	}{
		"dropped connection":        {exchange{}, true},
		"gateway timeout":           {replying(504, htmlPage), true},
		"gateway in GraphQL's form": {replying(502, `{"errors":[{"message":"Upstream closed"}]}`), true},
		"reply cut short":           {replying(200, `{"data":{"createPost":`), true},
		"empty reply":               {replying(200, ""), true},
		"exception":                 {replying(500, `{"errors":[{"message":"Internal server error"}]}`), true},
		"exception in the resolver": {replying(200, `{"errors":[{"message":"Internal server error","path":["createPost"]}],"data":{"createPost":null}}`), true},
		"syntax error":              {recorded(t, "syntax-error"), false},
		"validation error":          {recorded(t, "validation-error"), false},
		"refusal":                   {recorded(t, "mutation-anonymous"), false},
		"firewall":                  {replying(403, htmlPage), false},
	} {
		t.Run(name, func(t *testing.T) {
			err := scripted(t, c.reply.to("POST", "/graphql", "")).Mutate(t.Context(), createMutation, hello, nil)
			matches(t, err, rest.ErrOutcomeUnknown, c.unknown)
		})
	}
}

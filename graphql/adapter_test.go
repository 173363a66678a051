package graphql_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/graphql"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
)

// throughAdapter posts body as a GraphQL library would.
func throughAdapter(t *testing.T, adapter *graphql.Adapter, body string) (string, error) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "", strings.NewReader(body))
	expect.NoError(t, err)
	resp, err := adapter.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	equal(t, resp.StatusCode, http.StatusOK)
	reply, err := io.ReadAll(resp.Body)
	return string(reply), err
}

func TestAdapterHandsRepliesToTheLibrary(t *testing.T) {
	for _, name := range []string{"query-post", "partial-data", "mutation-ok"} {
		e := recorded(t, name)
		want := e.Response.Body
		e.Response.Body = "<b>Warning</b>: oops<br />\n" + want
		got, err := throughAdapter(t, scripted(t, e).Adapter(), e.Request.Body)
		expect.NoError(t, err)
		equal(t, got, want)
	}
}

func TestAdapterAppliesItsOptionsToQueriesOnly(t *testing.T) {
	mutation := recorded(t, "mutation-ok")
	adapter := scripted(t, replying(200, titleReply).to("GET", getPath(titleQuery), ""), mutation).Adapter(graphql.ByGET())
	for _, body := range []string{`{"query":"` + titleQuery + `","variables":null}`, mutation.Request.Body} {
		_, err := throughAdapter(t, adapter, body)
		expect.NoError(t, err)
	}
}

func TestAdapterKeepsTheClientsErrors(t *testing.T) {
	mutation := recorded(t, "mutation-ok").Request.Body
	adapter := scripted(t, recorded(t, "cookie-bad-nonce").to("", "", ""),
		replying(200, `{"errors":[{"message":"Internal server error","path":["createPost"]}],"data":{"createPost":null}}`)).Adapter()
	for _, target := range []error{rest.ErrForbidden, rest.ErrOutcomeUnknown} {
		_, err := throughAdapter(t, adapter, mutation)
		matches(t, err, target, true)
	}
	_, err := throughAdapter(t, adapter, "query=x")
	mentions(t, err, "cannot read the operation")
}

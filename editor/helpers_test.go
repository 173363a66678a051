package editor_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// exchange is a scripted site: it notes each request and answers with the next reply.
type exchange struct {
	replies  []*rest.Response
	requests []*rest.Request
}

func script(replies ...*rest.Response) *exchange { return &exchange{replies: replies} }

func (e *exchange) Do(_ context.Context, req *rest.Request) (*rest.Response, error) {
	e.requests = append(e.requests, req)
	if len(e.requests) > len(e.replies) {
		return nil, fmt.Errorf("unexpected request %s", req)
	}
	resp := e.replies[len(e.requests)-1]
	reply.NotesOf(resp).Method = req.Method
	return resp, nil
}

func (e *exchange) sent() (lines []string) {
	for _, req := range e.requests {
		lines = append(lines, strings.TrimSuffix(req.String()+"?"+req.Query.Encode(), "?"))
	}
	return lines
}

func answer(body string) *rest.Response {
	return &rest.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: []byte(body)}
}

func refusal(status int, code string) *rest.Response {
	return &rest.Response{StatusCode: status, Body: fmt.Appendf(nil, `{"code":%q,"message":"No.","data":{"status":%d}}`, code, status)}
}

func failure(_ any, err error) error { return err }

// serve returns a client for a site whose every route is answered by handler.
func serve(t testing.TB, handler http.HandlerFunc) *wordpress.WordpressClient {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	client, err := wordpress.Bootstrap(server.URL + "/wp-json/").Build()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return client
}

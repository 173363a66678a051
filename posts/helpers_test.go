package posts_test

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

// newSite returns an in-memory site and its administrator's client.
func newSite(t *testing.T, opts ...wptest.Option) (*wptest.Server, *wordpress.WordpressClient) {
	t.Helper()
	site := wptest.NewServer(t, append(opts, wptest.InProcess())...)
	client := expect.Must(wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).
		WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword)).Build())(t)
	t.Cleanup(func() { client.Close() })
	return site, client
}

func as(user wptest.User) rest.Option {
	return rest.As(auth.AppPassword(user.Username, user.AppPassword))
}

// answering returns a client that gives one reply to everything.
func answering(body string) rest.Doer {
	return rest.DoerFunc(func(context.Context, *rest.Request) (*rest.Response, error) {
		return &rest.Response{StatusCode: http.StatusOK, Body: []byte(body)}, nil
	})
}

func idsOf(items []posts.Post) []int64 {
	ids := []int64{}
	for _, item := range items {
		ids = append(ids, item.ID)
	}
	return ids
}

func writesTo(site *wptest.Server) (n int) {
	for _, req := range site.Requests() {
		if req.Method != http.MethodGet && req.Method != http.MethodHead {
			n++
		}
	}
	return n
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("error = %v, want %v", err, want)
	}
}

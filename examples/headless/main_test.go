package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/wptest"
)

func TestItServesTheSitesPaths(t *testing.T) {
	site := wptest.NewServer(t)
	site.AddPost(wptest.Post{Title: "Hello", Content: "<p>First words</p>"})
	client, err := wordpress.Bootstrap(site.URL).Build()
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	for path, want := range map[string]struct {
		status int
		text   string
	}{
		"/hello/": {http.StatusOK, "<p>First words</p>"}, "/?p=1": {http.StatusMovedPermanently, `"/hello/"`},
		"/": {http.StatusOK, ">Hello</a>"}, "/category/uncategorized/": {http.StatusOK, ">Hello</a>"}, "/nothing/": {http.StatusNotFound, ""},
		"/page/2/": {http.StatusNotFound, ""},
	} {
		got := httptest.NewRecorder()
		handler(client, "")(got, httptest.NewRequest(http.MethodGet, path, nil))
		if got.Code != want.status || !strings.Contains(got.Body.String(), want.text) {
			t.Errorf("%s gave %d %s", path, got.Code, got.Body)
		}
	}
}

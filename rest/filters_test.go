package rest_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

// behind returns a client of a site with count posts, whose queries pass through rewrite.
func behind(t *testing.T, count int, rewrite func(url.Values)) *wordpress.WordpressClient {
	t.Helper()
	site := wptest.NewServer(t)
	for i := range count {
		site.AddPost(wptest.Post{Title: "Post", Slug: fmt.Sprint("post-", i+1)})
	}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		rewrite(query)
		r.URL.RawQuery = query.Encode()
		site.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	return fakesite.Build(t, wordpress.Bootstrap(front.URL))
}

// filteredReads are calls whose answer would be wrong without the query string, on a site of any size.
func filteredReads(t *testing.T, service *posts.Service[posts.Post]) map[string]error {
	list := func(q posts.Query, opts ...rest.Option) error {
		_, err := service.List(t.Context(), q, opts...)
		return err
	}
	_, bySlug := service.BySlug(t.Context(), "seed-1")
	_, many := service.GetMany(t.Context(), []int64{1})
	return map[string]error{
		"BySlug": bySlug, "GetMany": many,
		"per_page": list(posts.Query{PerPage: 2}), "include": list(posts.Query{Include: []int64{1}}),
		"slug": list(posts.Query{Slug: []string{"seed-1"}}), "fields": list(posts.Query{Search: "tide"}, rest.Fields("id")),
	}
}

func TestADroppedQueryStringIsAnError(t *testing.T) {
	t.Parallel()
	for _, count := range []int{4, 25} {
		service := behind(t, count, func(q url.Values) { clear(q) }).Posts
		reads := filteredReads(t, service)
		for name, q := range map[string]posts.Query{
			"search": {Search: "tide"}, "page": {Page: 2}, "offset": {Offset: 2}, "tags": {Tags: []int64{7}}, "author": {Author: []int64{99}},
			"status": {Status: []posts.Status{posts.StatusDraft}}, "exclude": {Exclude: []int64{1, 2, 3, 4}}, "sticky": {Sticky: new(true)},
			"before": {Before: time.Unix(1e9, 0)}, "modified_after": {ModifiedAfter: time.Now().Add(time.Hour)},
		} {
			_, reads[name] = service.List(t.Context(), q)
		}
		if count > 10 { // a shorter list is whole without its query
			for _, err := range service.All(t.Context(), posts.Query{}) {
				reads["All"] = err
			}
		}
		for name, err := range reads {
			if !errors.Is(err, rest.ErrFilterIgnored) || !strings.Contains(err.Error(), "query string does not reach") {
				t.Errorf("%s of %d posts: error %v", name, count, err)
			}
		}
		expect.Must(service.List(t.Context(), posts.Query{}, rest.Fields("id")))(t)
	}
}

func TestASingleDroppedFilterIsNamed(t *testing.T) {
	t.Parallel()
	for name, q := range map[string]posts.Query{
		"search": {Search: "tide", PerPage: 5}, "include": {Include: []int64{1}, PerPage: 50}, "slug": {Slug: []string{"post-1"}, PerPage: 50},
	} {
		service := behind(t, 25, func(q url.Values) { q.Del(name); q.Del(name + "[]") }).Posts
		_, err := service.List(t.Context(), q)
		fakesite.WantError(t, err, rest.ErrFilterIgnored, "ignores the "+name+" filter")
	}
}

func TestAQueryThatTravelsInTheBodyIsNotTakenForDropped(t *testing.T) {
	t.Parallel()
	var q posts.Query
	for id := range int64(400) {
		q.Exclude = append(q.Exclude, id+6)
	}
	q.PerPage = 2
	expect.Equal(t, "total", expect.Must(behind(t, 25, func(url.Values) {}).Posts.List(t.Context(), q))(t).Total, 5)
}

func TestAPageSizeOfTheSitesOwnIsNotADroppedQuery(t *testing.T) {
	t.Parallel()
	service := behind(t, 8, func(q url.Values) { q.Set("per_page", "9") }).Posts
	expect.Equal(t, "items", len(expect.Must(service.List(t.Context(), posts.Query{PerPage: 2}))(t).Items), 8)
}

func TestGetManyReadsARouteThatIgnoresInclude(t *testing.T) {
	t.Parallel()
	site := newScanSite(1, 250, nil)
	site.noFilters = true
	got := expect.Must(rowsOf(site).GetMany(t.Context(), []int64{site.rows[240].ID, 99999, site.rows[3].ID}))(t)
	expect.Equal(t, "rows", fmt.Sprint(got), fmt.Sprint([]scanRow{site.rows[240], site.rows[3]}))
}

func TestASearchThatWordPressWouldDropIsRefused(t *testing.T) {
	t.Parallel()
	site := fakesite.Script(listOf(1))
	service := fakesite.Build(t, site.Bootstrap()).Posts
	for search, want := range map[string]string{strings.Repeat("é", 801): "1602 bytes", "<video>": "only HTML tags"} {
		_, err := service.List(t.Context(), posts.Query{Search: search})
		fakesite.WantError(t, err, rest.ErrFilterIgnored, want)
	}
	site.WantCount(t, 0)
	for _, search := range []string{strings.Repeat("é", 800), "a < b > c", "<b>bold</b>", " "} {
		expect.Must(service.List(t.Context(), posts.Query{Search: search}))(t)
	}
}

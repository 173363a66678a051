package posts_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

const embeddedPage = "../testdata/payloads/posts-100-embed.json"

func TestRealPostsDecodeWholeAndRoundTrip(t *testing.T) {
	body := string(expect.Must(os.ReadFile(embeddedPage))(t))
	page := expect.Must(posts.New(answering(body)).List(t.Context(), posts.Query{}))(t)
	expect.Equal(t, "posts", len(page.Items), 100)
	for _, post := range page.Items {
		expect.Equal(t, "unknown members", post.Extra, nil)
		expect.Equal(t, "author", expect.Must(post.EmbeddedAuthor())(t).ID, post.Author)
		expect.Equal(t, "tags", len(expect.Must(post.EmbeddedTerms("post_tag"))(t)), len(post.Tags))
	}
	saved := expect.Must(json.Marshal(page.Items))(t)
	var loaded []posts.Post
	expect.NoError(t, json.Unmarshal(saved, &loaded))
	expect.Equal(t, "content", loaded[99].Content, page.Items[99].Content)
	if !bytes.Equal(expect.Must(json.Marshal(loaded))(t), saved) {
		t.Error("the posts changed on their way through encoding/json")
	}
}

func TestHiddenEmbedsAreNotFound(t *testing.T) {
	post := expect.Must(posts.New(answering(`{"id":7,"_embedded":{
		"author":[{"code":"rest_user_invalid_id","message":"No.","data":{"status":404}}],
		"wp:term":[[{"id":3,"taxonomy":"category"}],[],{"code":"rest_forbidden","message":"No.","data":{"status":401}}]}}`)).Get(t.Context(), 7))(t)
	_, err := post.EmbeddedAuthor()
	wantError(t, err, rest.ErrNotFound)
	expect.Equal(t, "terms", len(expect.Must(post.EmbeddedTerms())(t)), 1)
	expect.Equal(t, "replies", len(expect.Must(post.EmbeddedReplies())(t)), 0)

	if _, err = new(posts.Post).EmbeddedFeaturedMedia(); err == nil || !strings.Contains(err.Error(), "rest.Embed") {
		t.Errorf("error = %v, want it to name rest.Embed", err)
	}
}

func TestInputTellsUnsetFromEmpty(t *testing.T) {
	site, client := newSite(t)
	id := site.AddPost(wptest.Post{Title: "Hello"}).ID
	for want, in := range map[string]posts.Input{
		`{}`: {},
		`{"excerpt":"","featured_media":0,"sticky":false,"tags":[]}`: {Excerpt: new(""), FeaturedMedia: new(int64(0)), Sticky: new(false), Tags: []int64{}},
		`{"date":"2001-02-03T04:05:06-08:00"}`:                       {Date: time.Date(2001, 2, 3, 4, 5, 6, 0, time.FixedZone("", -8*3600))},
		`{"date":null}`:                                              {Extra: map[string]any{"date": nil}},
	} {
		site.ClearRequests()
		expect.Must(client.Posts.Update(t.Context(), id, in))(t)
		expect.Equal(t, "body", string(site.Requests()[0].Body), want)
	}
}

func TestTermFiltersEncodeAsWordPressReadsThem(t *testing.T) {
	got := expect.Must(rest.EncodeQuery(posts.Query{
		Tags:        []int64{1, 2},
		TaxRelation: posts.RelationOr,
		Terms: posts.TermFilters{
			{Taxonomy: "genres", IDs: []int64{3, 4}, All: true},
			{Taxonomy: "genres", IDs: []int64{5}, Exclude: true, IncludeChildren: true},
			{Taxonomy: "moods", Exclude: true},
		},
	}))(t)
	expect.Equal(t, "query", got, url.Values{
		"tags": {"1,2"}, "tax_relation": {"OR"},
		"genres[terms]": {"3,4"}, "genres[operator]": {"AND"},
		"genres_exclude[terms]": {"5"}, "genres_exclude[include_children]": {"true"},
	})
}

func TestTermFiltersThatWordPressWouldMisreadAreRefused(t *testing.T) {
	one := []int64{1}
	for want, q := range map[string]posts.Query{
		"must name":       {Terms: posts.TermFilters{{IDs: one}}},
		"last part":       {Terms: posts.TermFilters{{Taxonomy: "/wp/v2/genres", IDs: one}}},
		"All and Exclude": {Terms: posts.TermFilters{{Taxonomy: "tags", IDs: one, All: true, Exclude: true}}},
		"a second one":    {Tags: one, Terms: posts.TermFilters{{Taxonomy: "tags", IDs: one}}},
		"use only one":    {Terms: posts.TermFilters{{Taxonomy: "tags", IDs: one}, {Taxonomy: "tags", IDs: one}}},
	} {
		if _, err := rest.EncodeQuery(q); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want it to say %q", err, want)
		}
	}
}

func BenchmarkListPosts(b *testing.B) {
	for _, name := range []string{"posts-100.json", "posts-100-embed.json"} {
		body, err := os.ReadFile("../testdata/payloads/" + name)
		if err != nil {
			b.Fatal(err)
		}
		service := posts.New(rest.DoerFunc(func(context.Context, *rest.Request) (*rest.Response, error) {
			return &rest.Response{StatusCode: http.StatusOK, Body: bytes.Clone(body)}, nil
		}))
		measure := func(decoder string, decode func() error) {
			b.Run(name+"/"+decoder, func(b *testing.B) {
				b.SetBytes(int64(len(body)))
				b.ReportAllocs()
				for b.Loop() {
					if err := decode(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
		measure("service", func() error {
			_, err := service.List(b.Context(), posts.Query{})
			return err
		})
		measure("encoding-json", func() error {
			data, _ := io.ReadAll(bytes.NewReader(body))
			return json.Unmarshal(data, new([]posts.Post))
		})
	}
}

package coverage_test

import (
	"errors"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/internal/testing/coverage"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/terms"
)

func init() {
	for _, route := range []string{"/wp/v2/categories", "/wp/v2/tags", "/wp/v2/wp_pattern_category"} {
		bind("terms", coverage.Binding{Routes: []string{route, route + "/{id}"}, Model: terms.Term{}, Query: terms.Query{}, Input: terms.Input{}})
	}
	exercise("terms", "categories", func(t *testing.T, client *wordpress.WordpressClient, _ *livewp.Site) {
		termsLifeCycle(t, client.Categories, "category")
	})
	exercise("terms", "tags", func(t *testing.T, client *wordpress.WordpressClient, _ *livewp.Site) {
		termsLifeCycle(t, client.Tags, "post_tag")
	})
	exercise("terms", "pattern categories", func(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
		if wp.AtLeast("6.4") {
			termsLifeCycle(t, client.PatternCategories, "wp_pattern_category")
			return
		}
		_, err := client.PatternCategories.List(t.Context(), terms.Query{})
		expect.Equal(t, "no such route", errors.Is(err, rest.ErrNoRoute), true)
	})
	exercise("terms", "filters", termsFilters)
	exercise("terms", "one meta key", termsOneMetaKey)
}

func termsOneMetaKey(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	wp.Plugin(t, `register_term_meta('', 'colour', ['type' => 'string', 'single' => true, 'show_in_rest' => true, 'default' => 'red']);`)
	news := expect.Must(client.Categories.BySlug(t.Context(), "news", rest.Fields("meta.colour")))(t)
	expect.Equal(t, "colour", string(news.Meta["colour"]), `"red"`)
}

func termsLifeCycle(t *testing.T, service *terms.Service[terms.Term], taxonomy string) {
	ctx := t.Context()
	term := expect.Must(service.Create(ctx, terms.Input{Name: new("R&D"), Slug: new("research"), Description: new("Labs")}))(t)
	expect.Equal(t, "created", []string{term.Name, term.PlainName(), term.Slug, term.Description, term.Taxonomy}, []string{"R&amp;D", "R&D", "research", "Labs", taxonomy})

	expect.Must(service.Update(ctx, term.ID, terms.Input{Description: new("")}))(t)
	term.Description = ""
	got := expect.Must(service.Get(ctx, term.ID))(t)
	got.Links = term.Links
	expect.Equal(t, "updated", got, term)
	expect.Equal(t, "by slug", expect.Must(service.BySlug(ctx, "research"))(t).ID, term.ID)
	expect.Equal(t, "many", len(expect.Must(service.GetMany(ctx, []int64{term.ID, 999999}))(t)), 1)

	expect.NoError(t, service.Delete(ctx, term.ID))
	_, err := service.Get(ctx, term.ID)
	expect.Equal(t, "gone", errors.Is(err, rest.ErrNotFound), true)
}

func termsFilters(t *testing.T, client *wordpress.WordpressClient, _ *livewp.Site) {
	ctx := t.Context()
	news := expect.Must(client.Categories.BySlug(ctx, "news"))(t)
	expect.Equal(t, "count", news.Count, 10)
	local := expect.Must(client.Categories.Create(ctx, terms.Input{Name: new("Local news"), Parent: &news.ID}))(t)
	defer func() { expect.NoError(t, client.Categories.Delete(ctx, local.ID)) }()
	seed := expect.Must(client.Posts.BySlug(ctx, "seed-3"))(t)

	for name, c := range map[string]struct {
		query terms.Query
		want  []string
	}{
		"search":     {terms.Query{Search: "news"}, []string{"local-news", "news"}},
		"order":      {terms.Query{Search: "news", OrderBy: terms.OrderByCount, Order: rest.OrderDesc}, []string{"news", "local-news"}},
		"page":       {terms.Query{Search: "news", PerPage: 1, Page: 2}, []string{"news"}},
		"hide empty": {terms.Query{Search: "news", HideEmpty: true}, []string{"news"}},
		"exclude":    {terms.Query{Search: "news", Exclude: []int64{news.ID}}, []string{"local-news"}},
		"children":   {terms.Query{Parent: &news.ID}, []string{"local-news"}},
		"top level":  {terms.Query{Search: "news", Parent: new(int64(0))}, []string{"news"}},
		"post":       {terms.Query{Post: seed.ID}, []string{"news"}},
		"slugs":      {terms.Query{Slug: []string{"reviews", "news"}, OrderBy: terms.OrderByIncludeSlugs}, []string{"reviews", "news"}},
	} {
		var slugs []string
		for _, term := range expect.Must(client.Categories.List(ctx, c.query))(t).Items {
			slugs = append(slugs, term.Slug)
		}
		expect.Equal(t, name, slugs, c.want)
	}
	var scanned []int64
	for term, err := range client.Categories.Scan(ctx, terms.Query{Search: "news"}) {
		scanned = append(scanned, expect.Must(term, err)(t).ID)
	}
	expect.Equal(t, "scanned", scanned, []int64{news.ID, local.ID})
}

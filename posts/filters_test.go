package posts_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/terms"
	"github.com/wordpress/wordpress/wptest"
)

func byTerm(taxonomy string, id int64) posts.Query {
	return posts.Query{Terms: posts.TermFilters{{Taxonomy: taxonomy, IDs: []int64{id}}}}
}

func TestATermFilterIsAppliedOrRefused(t *testing.T) {
	site, client := newSite(t)
	tag := site.AddTerm(wptest.Term{Taxonomy: "post_tag", Name: "Tide"})
	tagged := site.AddPost(wptest.Post{Title: "Tagged", Terms: map[string][]int64{"post_tag": {tag.ID}}})
	site.AddPost(wptest.Post{Title: "Other"})
	expect.Equal(t, "ids", idsOf(expect.Must(client.Posts.List(t.Context(), byTerm(tag.Taxonomy, tag.ID)))(t).Items), []int64{tagged.ID})
	expect.Equal(t, "requests", len(site.Requests()), 1)

	_, err := client.Posts.List(t.Context(), byTerm("tgas", tag.ID))
	wantError(t, err, rest.ErrFilterIgnored)
}

func TestAShortListThatFitsItsFiltersCostsOneRequest(t *testing.T) {
	site, client := newSite(t)
	tag := site.AddTerm(wptest.Term{Taxonomy: "post_tag", Name: "Tide"})
	post := site.AddPost(wptest.Post{Title: "High tide", Sticky: true, Terms: map[string][]int64{"post_tag": {tag.ID}}})
	page := expect.Must(client.Posts.List(t.Context(), posts.Query{
		Search: "Tide high", Tags: []int64{tag.ID, 999}, CategoriesExclude: []int64{999}, Author: []int64{post.Author}, Sticky: new(true),
		Status: []posts.Status{posts.StatusPublish}, After: time.Unix(1e9, 0), ModifiedBefore: time.Now().Add(time.Hour),
	}))(t)
	expect.Equal(t, "ids", idsOf(page.Items), []int64{post.ID})
	expect.Equal(t, "requests", len(site.Requests()), 1)
}

func TestLiveAFilterThatTheRouteLacksIsAnError(t *testing.T) {
	site := livewp.Main(t)
	site.Plugin(t, `add_action('init', function () {
		register_post_type('bare', ['public' => true, 'show_in_rest' => true]);
		register_post_type('rich', ['public' => true, 'show_in_rest' => true, 'hierarchical' => true, 'taxonomies' => ['category', 'post_tag'],
			'supports' => ['author', 'page-attributes']]);
	});`)
	client, one := liveclient.Admin(t, site), []int64{1}
	bare, rich := posts.Of[posts.Post](client, "/wp/v2/bare"), posts.Of[posts.Post](client, "/wp/v2/rich")
	for _, q := range []posts.Query{{Tags: one}, {Categories: one}, {Author: one}, {AuthorExclude: one}, {Parent: one}, {ParentExclude: one}, {MenuOrder: new(1)}} {
		_, err := bare.List(t.Context(), q)
		wantError(t, err, rest.ErrFilterIgnored)
		expect.Must(rich.List(t.Context(), q))(t)
	}
	for _, q := range []posts.Query{{Tags: one}, {Sticky: new(true)}, {Format: []posts.Format{posts.FormatAside}}, {PatternCategories: one}} {
		_, err := client.Pages.List(t.Context(), q)
		wantError(t, err, rest.ErrFilterIgnored)
	}
	expect.Must(bare.List(t.Context(), posts.Query{Sticky: new(false), Parent: []int64{0}, TagsExclude: one}))(t)

	_, err := client.Posts.List(t.Context(), posts.Query{Format: []posts.Format{posts.FormatAside}, Search: "seed", SearchSemantics: posts.SearchExact})
	if site.AtLeast("6.7") {
		expect.NoError(t, err)
	} else {
		wantError(t, err, rest.ErrFilterIgnored)
	}
	_, err = client.Categories.List(t.Context(), terms.Query{Offset: 1})
	wantError(t, err, rest.ErrFilterIgnored)
}

func TestLiveIncludeExcludeAndStickyAllApply(t *testing.T) {
	site := livewp.Main(t)
	var a, b, plain int64
	expect.Must(fmt.Sscan(site.PHP(t, `foreach ([1, 2, 3] as $n) echo get_page_by_path("seed-$n", OBJECT, 'post')->ID, ' ';`), &a, &b, &plain))(t)
	site.Plugin(t, fmt.Sprintf(`add_filter('pre_option_sticky_posts', fn () => [%d, %d]);`, a, b))
	client := liveclient.Admin(t, site)
	for _, test := range []struct {
		q    posts.Query
		want []int64
	}{
		{posts.Query{Include: []int64{a, plain}, Exclude: []int64{a}}, []int64{plain}},
		{posts.Query{Include: []int64{a}, Exclude: []int64{a}}, nil},
		{posts.Query{Sticky: new(true), Exclude: []int64{a}}, []int64{b}},
		{posts.Query{Sticky: new(true), Exclude: []int64{a, b}}, nil},
		{posts.Query{Sticky: new(false), Include: []int64{a, plain}}, []int64{plain}},
	} {
		expect.Equal(t, "ids", fmt.Sprint(idsOf(expect.Must(client.Posts.List(t.Context(), test.q))(t).Items)), fmt.Sprint(test.want))
	}
}

func TestLiveATermFilterTakesATaxonomysNameOrItsRoute(t *testing.T) {
	site := livewp.Main(t)
	site.Plugin(t, `add_action('init', fn () => register_taxonomy('mood', 'post', ['show_in_rest' => true, 'rest_base' => 'moods']));`)
	var term, post int64
	expect.Must(fmt.Sscan(site.PHP(t, `$term = wp_insert_term('Calm', 'mood')['term_id']; $post = get_page_by_path('seed-1', OBJECT, 'post')->ID;
		wp_add_object_terms($post, $term, 'mood'); echo "$term $post";`), &term, &post))(t)
	t.Cleanup(func() { site.PHP(t, fmt.Sprintf(`wp_delete_term(%d, 'mood');`, term)) })
	client := liveclient.Admin(t, site)
	for _, taxonomy := range []string{"mood", "moods"} {
		expect.Equal(t, taxonomy, idsOf(expect.Must(client.Posts.List(t.Context(), byTerm(taxonomy, term)))(t).Items), []int64{post})
		q := byTerm(taxonomy, term)
		q.Terms[0].Exclude, q.Include = true, []int64{post}
		expect.Equal(t, taxonomy+" excluded", expect.Must(client.Posts.List(t.Context(), q))(t).Total, 0)
		_, err := client.Pages.List(t.Context(), byTerm(taxonomy, term))
		wantError(t, err, rest.ErrFilterIgnored)
	}
}

func TestLiveBySlugFindsThePostSavedUnderAText(t *testing.T) {
	site := livewp.Main(t)
	client := liveclient.Admin(t, site)
	for locale, texts := range map[string][]string{
		"en_US": {"café", "Straße, Œuvre & Łódź", "5×4 / 10 €", "“Quoted” – it’s… new™", "Tiếng Việt", "чай и café"},
		"de_DE": {"Grüße"}, "da_DK": {"Smørrebrød på bordet"},
	} {
		out := site.PHP(t, `add_filter('locale', fn () => '`+locale+`'); foreach (['`+strings.Join(texts, "', '")+`'] as $text)
			echo wp_insert_post(['post_title' => 'Saved', 'post_name' => $text, 'post_status' => 'publish']), ',';`)
		t.Cleanup(func() { site.PHP(t, `foreach ([`+out+`] as $id) wp_delete_post($id, true);`) })
		for i, text := range texts {
			expect.Equal(t, text, fmt.Sprint(expect.Must(client.Posts.BySlug(t.Context(), text))(t).ID), strings.Split(out, ",")[i])
		}
	}
}

func TestLiveTheLongestSearchIsApplied(t *testing.T) {
	client := liveclient.Admin(t, livewp.Main(t))
	expect.Equal(t, "total", expect.Must(client.Posts.List(t.Context(), posts.Query{Search: strings.Repeat("z", 1600)}))(t).Total, 0)
}

package posts_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/terms"
)

// liveSite returns the main site and its administrator's client, and deletes the test's posts and terms when it ends.
func liveSite(t *testing.T) (*livewp.Site, *wordpress.WordpressClient) {
	t.Helper()
	site := livewp.Main(t)
	marks := site.PHP(t, `global $wpdb; echo $wpdb->get_var("SELECT MAX(ID) FROM $wpdb->posts"), ',', $wpdb->get_var("SELECT MAX(term_id) FROM $wpdb->terms");`)
	t.Cleanup(func() {
		site.PHP(t, `global $wpdb; [$post, $term] = [`+marks+`];
			foreach ($wpdb->get_col("SELECT ID FROM $wpdb->posts WHERE ID > $post") as $id) wp_delete_post($id, true);
			foreach ($wpdb->get_results("SELECT term_id, taxonomy FROM $wpdb->term_taxonomy WHERE term_id > $term") as $row) {
				taxonomy_exists($row->taxonomy) || register_taxonomy($row->taxonomy, []);
				wp_delete_term($row->term_id, $row->taxonomy);
			}`)
	})
	return site, liveclient.Admin(t, site)
}

func TestLivePartialUpdateChangesOnlyWhatItNames(t *testing.T) {
	_, client := liveSite(t)
	ctx := t.Context()
	tag := expect.Must(client.Tags.Create(ctx, terms.Input{Name: new("Partial")}))(t)
	category := expect.Must(client.Categories.Create(ctx, terms.Input{Name: new("Partial")}))(t)
	due := time.Date(2099, 3, 4, 20, 0, 0, 123, time.FixedZone("", -8*3600))
	post := expect.Must(client.Posts.Create(ctx, posts.Input{
		Title: new(`A \ title`), Content: new("<p>Text</p>"), Excerpt: new("Short"), Slug: new("partial"), Status: posts.StatusPublish, Date: due,
		Sticky: new(true), Format: posts.FormatAside, CommentStatus: rest.DiscussionClosed, Tags: []int64{tag.ID}, Categories: []int64{category.ID},
	}))(t)
	expect.Equal(t, "status", post.Status, posts.StatusFuture)
	expect.Equal(t, "instant", post.DateGMT.Time, due.Truncate(time.Second))
	expect.Equal(t, "clock in Kolkata", post.Date.String(), "2099-03-05T09:30:00")

	for _, step := range []struct {
		in     posts.Input
		expect func(*posts.Post)
	}{
		{posts.Input{Meta: map[string]any(nil)}, func(*posts.Post) {}},
		{posts.Input{Content: new("")}, func(p *posts.Post) { p.Content = rest.Rendered{} }},
		{posts.Input{Sticky: new(false)}, func(p *posts.Post) { p.Sticky = false }},
		{posts.Input{Tags: []int64{}}, func(p *posts.Post) { p.Tags = []int64{} }},
		{posts.Input{DateGMT: due.Add(time.Hour)}, func(p *posts.Post) {
			p.DateGMT.Time = p.DateGMT.Add(time.Hour)
			p.Date = rest.NewLocalTime(time.Date(2099, 3, 5, 10, 30, 0, 0, time.UTC))
		}},
	} {
		expect.Must(client.Posts.Update(ctx, post.ID, step.in))(t)
		got := expect.Must(client.Posts.Get(ctx, post.ID, rest.Edit()))(t)
		step.expect(post)
		post.Modified, post.ModifiedGMT, post.Links, post.ClassList = got.Modified, got.ModifiedGMT, got.Links, got.ClassList
		expect.Equal(t, fmt.Sprintf("after %+v", step.in), got, post)
	}
}

func TestLiveLookupsFindWhatTheCallerMaySee(t *testing.T) {
	site, client := liveSite(t)
	var ids []int64
	for _, status := range []posts.Status{posts.StatusPublish, posts.StatusPrivate, posts.StatusDraft} {
		ids = append(ids, expect.Must(client.Posts.Create(t.Context(), posts.Input{Title: new("Seen"), Slug: new("seen-" + string(status)), Status: status}))(t).ID)
	}
	twin := expect.Must(client.Posts.Create(t.Context(), posts.Input{Title: new("Twin"), Slug: new("seen-publish")}))(t)
	expect.Equal(t, "a draft's slug", twin.Slug, "seen-publish")
	expect.Equal(t, "the published one first", expect.Must(client.Posts.BySlug(t.Context(), "seen-publish"))(t).ID, ids[0])
	expect.Equal(t, "when asked", expect.Must(client.Posts.BySlug(t.Context(), "seen-private", rest.Param("status", "any")))(t).Status, posts.StatusPrivate)
	sees := func(who string, caller rest.Option, want []int64) {
		expect.Equal(t, who, idsOf(expect.Must(client.Posts.GetMany(t.Context(), ids, caller))(t)), want)
		_, err := client.Posts.BySlug(t.Context(), "seen-private", caller)
		wantError(t, err, rest.ErrNotFound)
	}
	reader := rest.As(auth.AppPassword(site.Reader.Login, site.Reader.AppPassword))
	sees("administrator", rest.Option{}, ids)
	sees("anonymous", rest.Anonymous(), ids[:1])
	_, err := client.Posts.GetMany(t.Context(), ids, rest.As(auth.AppPassword(site.Admin.Login, "wrong")))
	wantError(t, err, rest.ErrUnauthorized)
	sees("subscriber", reader, ids[:1])
	site.Plugin(t, `add_filter('user_has_cap', fn($caps) => $caps + ['read_private_posts' => true]);`)
	sees("member", reader, ids[:2])
}

func TestLiveCustomTypeInItsOwnNamespace(t *testing.T) {
	site, client := liveSite(t)
	site.Plugin(t, `add_action('init', function () {
		$rest = ['public' => true, 'show_in_rest' => true, 'rest_namespace' => 'shop/v1'];
		register_post_type('gig', $rest + ['rest_base' => 'gigs', 'supports' => ['title', 'editor', 'custom-fields', 'revisions']]);
		register_taxonomy('genre', 'gig', $rest + ['rest_base' => 'genres', 'hierarchical' => true]);
		register_post_meta('gig', 'seats', ['type' => 'integer', 'single' => true, 'show_in_rest' => true]);
		register_post_meta('gig', 'acts', ['type' => 'string', 'show_in_rest' => true]);
		register_term_meta('genre', 'colour', ['type' => 'string', 'single' => true, 'show_in_rest' => true]);
		register_rest_field('gig', 'city', [
			'get_callback' => fn($post) => get_post_meta($post['id'], 'city', true),
			'update_callback' => fn($city, $post) => update_post_meta($post->ID, 'city', $city),
		]);
	});
	add_filter('rest_gig_query', fn($args, $request) => $request['city'] ? $args + ['meta_key' => 'city', 'meta_value' => $request['city']] : $args, 10, 2);`)
	type gigMeta struct {
		Seats int      `json:"seats,omitzero"`
		Acts  []string `json:"acts,omitzero"`
	}
	type gig struct {
		posts.Post
		Meta   gigMeta `json:"meta"`
		Genres []int64 `json:"genres"`
	}
	type genre struct {
		terms.Term
		Meta struct{ Colour string } `json:"meta"`
	}
	ctx, gigs, genres := t.Context(), posts.Of[gig](client, "/shop/v1/gigs"), terms.Of[genre](client, "/shop/v1/genres")

	jazz := expect.Must(genres.Create(ctx, terms.Input{Name: new("Jazz"), Meta: map[string]string{"colour": "blue"}}))(t)
	expect.Equal(t, "term meta", jazz.Meta.Colour, "blue")
	bebop := expect.Must(genres.Create(ctx, terms.Input{Name: new("Bebop"), Parent: &jazz.ID}))(t)
	folk := expect.Must(genres.Create(ctx, terms.Input{Name: new("Folk")}))(t)
	add := func(city string, genres ...int64) int64 {
		return expect.Must(gigs.Create(ctx, posts.Input{
			Title: &city, Status: posts.StatusPublish, Meta: gigMeta{Seats: 40, Acts: []string{"a", "b"}},
			Extra: map[string]any{"city": city, "genres": genres},
		}))(t).ID
	}
	pune, oslo, lima := add("Pune", jazz.ID, folk.ID), add("Oslo", bebop.ID), add("Lima", folk.ID)

	got := expect.Must(gigs.Update(ctx, oslo, posts.Input{Meta: gigMeta{Seats: 50}}))(t)
	expect.Equal(t, "meta", got.Meta, gigMeta{Seats: 50, Acts: []string{"a", "b"}})
	expect.Equal(t, "genres", got.Genres, []int64{bebop.ID})
	var city string
	expect.NoError(t, got.Field("city", &city))
	expect.Equal(t, "city", city, "Oslo")
	expect.Equal(t, "deleted meta", expect.Must(gigs.Update(ctx, oslo, posts.Input{Meta: map[string]any{"seats": nil}}))(t).Meta.Seats, 0)
	expect.Equal(t, "revision", expect.Must(gigs.Revisions(oslo).List(ctx, posts.RevisionQuery{}))(t).Items[0].Parent, oslo)

	matching := func(q posts.Query) (ids []int64) {
		for item, err := range gigs.All(ctx, q) {
			ids = append(ids, expect.Must(item, err)(t).ID)
		}
		return ids
	}
	expect.Equal(t, "custom filter", matching(posts.Query{Extra: map[string][]string{"city": {"Lima"}}}), []int64{lima})
	for name, c := range map[string]struct {
		filter posts.TermFilter
		want   []int64
	}{
		"any":      {posts.TermFilter{IDs: []int64{jazz.ID, folk.ID}}, []int64{pune, lima}},
		"all":      {posts.TermFilter{IDs: []int64{jazz.ID, folk.ID}, All: true}, []int64{pune}},
		"children": {posts.TermFilter{IDs: []int64{jazz.ID}, IncludeChildren: true}, []int64{pune, oslo}},
		"exclude":  {posts.TermFilter{IDs: []int64{jazz.ID}, IncludeChildren: true, Exclude: true}, []int64{lima}},
		"none":     {posts.TermFilter{}, nil},
	} {
		c.filter.Taxonomy = "genres"
		expect.Equal(t, name, matching(posts.Query{Terms: posts.TermFilters{c.filter}}), c.want)
	}
}

func TestLiveACF(t *testing.T) {
	site, client := liveSite(t)
	if site.PHP(t, `echo function_exists('acf_add_local_field_group');`) == "" {
		t.Skip("Advanced Custom Fields is not among the site's plugins")
	}
	site.Plugin(t, `add_action('acf/init', function () {
		$field = fn($name, $type, $more = []) => ['key' => "field_$name", 'name' => $name, 'label' => $name, 'type' => $type] + $more;
		acf_add_local_field_group(['key' => 'group_event', 'title' => 'Event', 'show_in_rest' => true,
			'location' => [[['param' => 'post_type', 'operator' => '==', 'value' => 'post']], [['param' => 'taxonomy', 'operator' => '==', 'value' => 'category']]],
			'fields' => [$field('subtitle', 'text'), $field('price', 'number'), $field('featured', 'true_false'), $field('day', 'date_picker'),
				$field('starts', 'date_time_picker'), $field('photo', 'image'), $field('related', 'relationship'),
				$field('venue', 'group', ['sub_fields' => [$field('city', 'text'), $field('seats', 'number')]])]]);
	});`)
	ctx, events := t.Context(), posts.Of[event](client, "/wp/v2/posts")

	blank := expect.Must(client.Posts.Create(ctx, posts.Input{Title: new("Blank")}))(t)
	if _, err := client.Posts.Update(ctx, blank.ID, posts.Input{ACF: blank.ACF}); err == nil {
		t.Error("ACF now takes its own blanks back, so BlanksAsNull may be needless")
	}
	var resp *rest.Response
	expect.Equal(t, "blank", expect.Must(events.Update(ctx, blank.ID, posts.Input{ACF: posts.BlanksAsNull(blank.ACF)}, rest.Capture(&resp)))(t).ACF, eventFields{})
	expect.Equal(t, "warnings", resp.Warnings, nil)

	want := concert
	want.Photo, want.Related = 0, []int64{expect.Must(client.Posts.BySlug(ctx, "seed-1"))(t).ID}
	created := expect.Must(events.Create(ctx, posts.Input{Title: new("Concert"), ACF: want}))(t)
	expect.Equal(t, "created", created.ACF, want)
	want.Price = 9
	expect.Equal(t, "by key", expect.Must(events.UpdateIfUnchanged(ctx, created, posts.Input{ACF: map[string]any{"price": 9}}))(t).ACF, want)
	_, err := events.UpdateIfUnchanged(ctx, created, retitle)
	wantError(t, err, rest.ErrConflict)

	var day string
	expect.NoError(t, expect.Must(client.Posts.Get(ctx, created.ID, posts.FormattedACF()))(t).ACF.Get("day", &day))
	expect.Equal(t, "formatted day", day, "31/01/2027")
	var ofCategory eventFields
	expect.NoError(t, expect.Must(client.Categories.Create(ctx, terms.Input{Name: new("ACF"), ACF: map[string]any{"price": 3}}))(t).ACF.Decode(&ofCategory))
	expect.Equal(t, "a category's fields", ofCategory, eventFields{Price: 3})

	respelled := map[string]any{"price": "12.50", "featured": 1, "day": "2027-01-31", "venue": map[string]any{"seats": 0}, "subtitle": "R&D"}
	expect.Must(client.Posts.Update(ctx, created.ID, posts.Input{ACF: respelled}))(t)
	expect.Must(client.Posts.Update(ctx, created.ID, posts.Input{ACF: want}, posts.FormattedACF()))(t)
	_, err = client.Posts.Update(ctx, created.ID, posts.Input{ACF: map[string]any{"price": 4, "prise": 4, "venue": map[string]string{"town": "Ulm"}}})
	if partly, ok := errors.AsType[*rest.NotKeptError](err); !ok || !slices.Equal(slices.Sorted(maps.Keys(partly.Fields)), []string{"acf.prise", "acf.venue.town"}) {
		t.Errorf("fields that ACF does not know gave %v", err)
	}
}

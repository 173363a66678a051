package coverage_test

import (
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/coverage"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/site"
)

func init() {
	bind("site",
		coverage.Binding{Routes: []string{"/"}, Model: site.Index{}},
		coverage.Binding{
			Routes: []string{"/wp/v2", "/oembed/1.0", "/wp-site-health/v1", "/wp-block-editor/v1", "/wp-abilities/v1"},
			Model:  site.Namespace{},
			Except: map[string]string{"namespace": "the path says it"},
		},
		coverage.Binding{Routes: []string{"/wp/v2/settings"}, Model: site.Settings{}, Input: site.SettingsInput{}},
		coverage.Binding{Routes: []string{"/wp/v2/search"}, Model: site.SearchResult{}, Query: site.SearchQuery{}},
		coverage.Binding{Routes: []string{"/wp/v2/types"}, Model: map[string]site.PostType{}},
		coverage.Binding{Routes: []string{"/wp/v2/types/{type}"}, Model: site.PostType{}},
		coverage.Binding{Routes: []string{"/wp/v2/statuses"}, Model: map[string]site.PostStatus{}},
		coverage.Binding{Routes: []string{"/wp/v2/statuses/{status}"}, Model: site.PostStatus{}},
		coverage.Binding{Routes: []string{"/wp/v2/taxonomies"}, Model: map[string]site.Taxonomy{}, Query: site.TaxonomyQuery{}},
		coverage.Binding{Routes: []string{"/wp/v2/taxonomies/{taxonomy}"}, Model: site.Taxonomy{}},
	)
	exercise("site", "index", siteIndex)
	exercise("site", "namespaces", siteNamespaces)
	exercise("site", "describe", siteDescribe)
	exercise("site", "settings", siteSettings)
	exercise("site", "search", siteSearch)
	exercise("site", "types", sitePostTypes)
	exercise("site", "statuses", siteStatuses)
	exercise("site", "taxonomies", siteTaxonomies)
}

func siteWantError(t *testing.T, what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("%s: got error %v, want %q", what, err, want)
	}
}

func siteIndex(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	wp.Plugin(t, `add_action('init', fn() => add_image_size('corner', 40, 30, ['left', 'top']));`)
	index := expect.Must(client.Indexes.Get(t.Context()))(t)
	expect.Equal(t, "name and home", []string{index.Name, index.Home}, []string{"Test Site", wp.URL})
	expect.Equal(t, "offset", index.GMTOffset, 5.5)
	expect.Equal(t, "zone", expect.Must(index.Location())(t).String(), "Asia/Kolkata")
	expect.Equal(t, "has wp/v2", index.HasNamespace("wp/v2"), true)
	expect.Equal(t, "application passwords", index.Authentication.ApplicationPasswords,
		&site.ApplicationPasswords{Endpoints: site.AuthEndpoints{Authorization: wp.URL + "/wp-admin/authorize-application.php"}})

	create, _ := index.Routes["/wp/v2/posts"].Endpoint(http.MethodPost)
	expect.Equal(t, "posts allow batches", create.AllowBatch.V1, true)
	expect.Equal(t, "type of sticky", create.Args["sticky"].Type, site.SchemaTypes{"boolean"})
	upload, found := index.Routes["/wp/v2/media"].Endpoint(http.MethodPost)
	expect.Equal(t, "media takes a POST, but not in a batch", found && !upload.AllowBatch.V1, true)
	if wp.AtLeast("6.8") {
		expect.Equal(t, "front page", index.ShowOnFront, site.FrontPagePosts)
	}
	if wp.AtLeast("7.1") {
		expect.Equal(t, "thumbnail", index.ImageSizes["thumbnail"], site.ImageSize{Width: 150, Height: 150, Crop: site.Crop{Enabled: true}})
		expect.Equal(t, "anchored crop", index.ImageSizes["corner"].Crop, site.Crop{Enabled: true, Anchor: []string{"left", "top"}})
	}

	full := expect.Must(client.Indexes.Get(t.Context(), site.IncludeSchemas()))(t)
	expect.Equal(t, "the id of a post is read-only", full.Routes["/wp/v2/posts"].Schema.Properties["id"].ReadOnly, true)
	var copied site.Index
	expect.NoError(t, json.Unmarshal(expect.Must(json.Marshal(full))(t), &copied))
	expect.Equal(t, "after encoding/json", string(expect.Must(json.Marshal(copied))(t)), string(expect.Must(json.Marshal(full))(t)))
}

func siteNamespaces(t *testing.T, client *wordpress.WordpressClient, _ *livewp.Site) {
	index := expect.Must(client.Indexes.Get(t.Context()))(t)
	for _, name := range index.Namespaces {
		namespace := expect.Must(client.Indexes.Namespace(t.Context(), name))(t)
		want := maps.Clone(index.Routes)
		maps.DeleteFunc(want, func(_ string, route site.Route) bool { return route.Namespace != name })
		expect.Equal(t, "namespace", namespace.Namespace, name)
		expect.Equal(t, "routes of "+name, slices.Sorted(maps.Keys(namespace.Routes)), slices.Sorted(maps.Keys(want)))
	}
	_, err := client.Indexes.Namespace(t.Context(), "wc/v3")
	siteWantError(t, "a missing namespace", err, rest.ErrNoRoute)
}

func siteDescribe(t *testing.T, client *wordpress.WordpressClient, _ *livewp.Site) {
	route := expect.Must(client.Indexes.Describe(t.Context(), "/wp/v2/pages/2"))(t)
	expect.Equal(t, "methods", route.Methods, []string{"GET", "POST", "PUT", "PATCH", "DELETE"})
	expect.Equal(t, "schema", route.Schema.Title, "page")
	expect.Equal(t, "type of date", route.Schema.Properties["date"].Type, site.SchemaTypes{"string", "null"})
	batch, _ := expect.Must(client.Indexes.Describe(t.Context(), "/batch/v1"))(t).Endpoint(http.MethodPost)
	expect.Equal(t, "batch limit", batch.Args["requests"].MaxItems, new(25))
	expect.Equal(t, "requests are required", batch.Args["requests"].Required, site.Requirement{Self: true})
	_, err := client.Indexes.Describe(t.Context(), "/wp/v2/nothing")
	siteWantError(t, "a missing route", err, rest.ErrNoRoute)
}

func siteSettings(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx := t.Context()
	wp.PHP(t, `update_option('saved_options', wp_load_alloptions(), false);`)
	t.Cleanup(func() {
		wp.PHP(t, `$saved = get_option('saved_options');
			delete_option('saved_options');
			foreach (array_diff_key(wp_load_alloptions(), $saved) as $name => $_) delete_option($name);
			foreach (array_diff_assoc($saved, wp_load_alloptions()) as $name => $value) update_option($name, maybe_unserialize($value));`)
	})
	wp.Plugin(t, `add_action('init', fn() => register_setting('x', 'motto', ['type' => 'string', 'show_in_rest' => true, 'default' => 'none']));`)
	before := expect.Must(client.Settings.Get(ctx))(t)
	expect.Equal(t, "title and address", []string{before.Title, before.URL}, []string{"Test Site", wp.URL})

	want := *before
	want.UseSmilies, want.StartOfWeek = false, time.Sunday
	got := expect.Must(client.Settings.Update(ctx, site.SettingsInput{UseSmilies: new(false), StartOfWeek: new(time.Sunday)}))(t)
	expect.Equal(t, "after setting two zero values", *got, want)

	got = expect.Must(client.Settings.Update(ctx, site.SettingsInput{
		Title: new("Fish & Chips"), Description: new("Daily"), URL: new(wp.URL), Email: new("new@example.test"),
		Timezone: new("Europe/Paris"), DateFormat: new("Y-m-d"), TimeFormat: new("H:i"), StartOfWeek: new(time.Saturday), Language: new("en_US"),
		UseSmilies: new(true), DefaultCategory: new(int64(2)), DefaultPostFormat: new("aside"), PostsPerPage: new(7),
		ShowOnFront: site.FrontPageStatic, PageOnFront: new(int64(2)), PageForPosts: new(int64(3)),
		DefaultPingStatus: rest.DiscussionClosed, DefaultCommentStatus: rest.DiscussionClosed,
		SiteLogo: new(int64(8)), SiteIcon: new(int64(9)), Extra: map[string]any{"motto": "Fresh"},
	}))(t)
	expect.Equal(t, "after setting everything", *got, site.Settings{
		Title: "Fish &amp; Chips", Description: "Daily", URL: wp.URL, Email: "new@example.test",
		Timezone: "Europe/Paris", DateFormat: "Y-m-d", TimeFormat: "H:i", StartOfWeek: time.Saturday, Language: got.Language,
		UseSmilies: true, DefaultCategory: 2, DefaultPostFormat: "aside", PostsPerPage: 7,
		ShowOnFront: site.FrontPageStatic, PageOnFront: 2, PageForPosts: 3,
		DefaultPingStatus: rest.DiscussionClosed, DefaultCommentStatus: rest.DiscussionClosed,
		SiteLogo: 8, SiteIcon: 9, Extra: map[string]json.RawMessage{"motto": json.RawMessage(`"Fresh"`)},
	})

	got, refused := client.Settings.Update(ctx, site.SettingsInput{
		Description: new(""), SiteLogo: new(int64(0)), Timezone: new("Mars/Olympus"), Extra: map[string]any{"motto": nil},
	})
	if partly, ok := errors.AsType[*rest.NotKeptError](refused); !ok || len(partly.Fields) != 1 || partly.Fields["timezone"] == "" {
		t.Fatalf("an unknown time zone gave %v", refused)
	}
	expect.Equal(t, "cleared, removed, kept and reset", []any{got.Description, got.SiteLogo, got.Timezone, string(got.Extra["motto"])},
		[]any{"", int64(0), "Europe/Paris", `"none"`})

	_, err := client.Settings.Get(ctx, rest.As(auth.AppPassword(wp.Editor.Login, wp.Editor.AppPassword)))
	siteWantError(t, "as an editor", err, rest.ErrForbidden)
}

func siteSearch(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx, noLinks := t.Context(), cmpopts.IgnoreFields(site.SearchResult{}, "Links", "Embedded")
	pages := expect.Must(client.Search.List(ctx, site.SearchQuery{Search: "example page", Subtype: []string{"page"}}, rest.Embed()))(t)
	expect.Equal(t, "pages", pages.Items, []site.SearchResult{
		{ID: "2", Title: "Sample Page", URL: wp.URL + "/sample-page/", Type: "post", Subtype: "page"},
	}, noLinks)
	type slugged struct{ Slug string }
	expect.Equal(t, "embedded page", expect.Must(rest.Embedded[slugged](pages.Items[0].Embedded, "self"))(t), []slugged{{"sample-page"}})

	terms := expect.Must(client.Search.List(ctx, site.SearchQuery{Type: site.SearchTerms, Search: "uncat"}))(t)
	expect.Equal(t, "terms", terms.Items, []site.SearchResult{
		{ID: "1", Title: "Uncategorized", URL: wp.URL + "/category/uncategorized/", Type: "category"},
	}, noLinks)

	wp.PHP(t, `wp_insert_term('post-format-aside', 'post_format');`)
	t.Cleanup(func() {
		wp.PHP(t, `wp_delete_term(get_term_by('slug', 'post-format-aside', 'post_format')->term_id, 'post_format');`)
	})
	formats := expect.Must(client.Search.List(ctx, site.SearchQuery{Type: site.SearchPostFormats, Search: "aside"}))(t)
	expect.Equal(t, "formats", formats.Items, []site.SearchResult{
		{ID: "aside", Title: "Aside", URL: wp.URL + "/type/aside/", Type: "post-format"},
	}, noLinks)

	ids := func(q site.SearchQuery) (ids []int64) {
		for result, err := range client.Search.All(ctx, q) {
			expect.NoError(t, err)
			ids = append(ids, result.ID.Int64())
		}
		slices.Sort(ids)
		return ids
	}
	expect.Equal(t, "included", ids(site.SearchQuery{Include: []int64{1, 2}}), []int64{1, 2})
	expect.Equal(t, "none included", ids(site.SearchQuery{Include: []int64{}}), nil)
	all := ids(site.SearchQuery{PerPage: 7})
	second := expect.Must(client.Search.List(ctx, site.SearchQuery{Page: 2, PerPage: 7}))(t)
	expect.Equal(t, "size of a page, and total", []int{len(second.Items), second.Total}, []int{7, len(all)})
	expect.Equal(t, "excluded", ids(site.SearchQuery{Exclude: []int64{1}}), all[1:])
}

const siteRegistrations = `add_action('init', function () {
	register_post_status('archived', ['label' => 'Archived', 'public' => true]);
	register_taxonomy('venue', 'gig', ['label' => 'Venues', 'show_in_rest' => true, 'rest_namespace' => 'music/v1', 'show_admin_column' => true]);
	register_post_type('gig', [
		'label' => 'Gigs', 'public' => true, 'show_in_rest' => true, 'rest_namespace' => 'music/v1', 'rest_base' => 'gigs',
		'has_archive' => 'whats-on', 'supports' => false, 'template_lock' => true,
		'template' => [['core/group', [], [['core/heading', ['level' => 2]]]], ['core/image']],
	]);
});`

func sitePostTypes(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	wp.Plugin(t, siteRegistrations)
	types := expect.Must(client.PostTypes.List(t.Context(), rest.Fields("slug")))(t)
	expect.Equal(t, "routes", []string{types["attachment"].Route(), types["gig"].Route()}, []string{"/wp/v2/media", "/music/v1/gigs"})
	expect.Equal(t, "taxonomies of posts", types["post"].Taxonomies, []string{"category", "post_tag"})
	expect.Equal(t, "archives", []site.Archive{types["page"].HasArchive, types["gig"].HasArchive}, []site.Archive{{}, {Enabled: true, Slug: "whats-on"}})

	page := expect.Must(client.PostTypes.Get(t.Context(), "page", rest.Edit()))(t)
	expect.Equal(t, "page", []any{page.Name, page.Hierarchical, page.Viewable, page.Labels["singular_name"], page.Capabilities["edit_posts"], page.Supports["title"]},
		[]any{"Pages", true, true, "Page", "edit_pages", true})
	expect.Equal(t, "visibility", page.Visibility, site.PostTypeVisibility{ShowUI: true, ShowInNavMenus: true})
	gig := expect.Must(client.PostTypes.Get(t.Context(), "gig", rest.Edit()))(t)
	expect.Equal(t, "features", len(gig.Supports), 0)
	if wp.AtLeast("6.6") {
		expect.Equal(t, "locks", []site.TemplateLock{page.TemplateLock, gig.TemplateLock}, []site.TemplateLock{"", site.LockAll})
		expect.Equal(t, "template", gig.Template, site.BlockTemplate{
			{Name: "core/group", InnerBlocks: site.BlockTemplate{{Name: "core/heading", Attributes: map[string]any{"level": 2.0}}}},
			{Name: "core/image"},
		})
	}
	_, err := client.PostTypes.Get(t.Context(), "nothing")
	siteWantError(t, "a missing type", err, rest.ErrNotFound)
}

func siteStatuses(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	wp.Plugin(t, siteRegistrations)
	public := expect.Must(client.Statuses.List(t.Context(), rest.Anonymous()))(t)
	expect.Equal(t, "public statuses", slices.Sorted(maps.Keys(public)), []rest.Status{"archived", rest.StatusPublish})
	draft := expect.Must(client.Statuses.Get(t.Context(), rest.StatusDraft, rest.Edit()))(t)
	expect.Equal(t, "draft", *draft, site.PostStatus{Slug: rest.StatusDraft, Name: "Draft", DateFloating: true, Protected: true, ShowInList: true, Links: draft.Links})
	expect.Equal(t, "draft in the list", expect.Must(client.Statuses.List(t.Context(), rest.Edit()))(t)[rest.StatusDraft], *draft,
		cmpopts.IgnoreFields(site.PostStatus{}, "Links"))
}

func siteTaxonomies(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	wp.Plugin(t, siteRegistrations)
	of := func(postType string) []string {
		return slices.Sorted(maps.Keys(expect.Must(client.Taxonomies.List(t.Context(), site.TaxonomyQuery{Type: postType}))(t)))
	}
	expect.Equal(t, "of posts", of("post"), []string{"category", "post_tag"})
	expect.Equal(t, "of pages", of("page"), nil)

	venue := expect.Must(client.Taxonomies.Get(t.Context(), "venue", rest.Edit()))(t)
	expect.Equal(t, "venue", []any{venue.Name, venue.Route(), venue.Types, venue.Hierarchical, venue.ShowCloud, venue.Capabilities["assign_terms"]},
		[]any{"Venues", "/music/v1/venue", []string{"gig"}, false, true, "edit_posts"})
	part := expect.Must(client.Taxonomies.Get(t.Context(), "venue", rest.Edit(), rest.Fields("capabilities.assign_terms")))(t)
	expect.Equal(t, "part of a field", part.Capabilities["assign_terms"], "edit_posts")
	expect.Equal(t, "visibility", venue.Visibility, site.TaxonomyVisibility{
		Public: true, PubliclyQueryable: true, ShowUI: true, ShowAdminColumn: true, ShowInNavMenus: true, ShowInQuickEdit: true,
	})
}

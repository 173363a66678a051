package coverage_test

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/internal/testing/coverage"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/terms"
)

// postsTermArguments are those that Query.Terms sends in their long form.
type postsTermArguments struct {
	Categories               posts.TermFilters `url:"categories"`
	CategoriesExclude        posts.TermFilters `url:"categories_exclude"`
	Tags                     posts.TermFilters `url:"tags"`
	TagsExclude              posts.TermFilters `url:"tags_exclude"`
	PatternCategories        posts.TermFilters `url:"wp_pattern_category"`
	PatternCategoriesExclude posts.TermFilters `url:"wp_pattern_category_exclude"`
}

func init() {
	bind("posts", coverage.Binding{Routes: []string{"/wp/v2/posts", "/wp/v2/blocks"}, Query: postsTermArguments{}})
	for route, model := range map[string]any{"/wp/v2/posts": posts.Post{}, "/wp/v2/pages": posts.Post{}, "/wp/v2/blocks": posts.Block{}} {
		bind("posts",
			coverage.Binding{
				Routes: []string{route, route + "/{id}"},
				Model:  model, Query: posts.Query{}, Input: posts.Input{}, Params: []string{"password", "excerpt_length"},
			},
			coverage.Binding{
				Routes: []string{route + "/{parent}/revisions", route + "/{parent}/revisions/{id}"},
				Model:  posts.Revision{}, Query: posts.RevisionQuery{},
			},
			coverage.Binding{
				Routes: []string{route + "/{id}/autosaves", route + "/{parent}/autosaves/{id}"},
				Model:  posts.Revision{}, Input: posts.Input{},
				Except: map[string]string{"parent": "the post is named by the path, which calls it id"},
			},
		)
	}
	exercise("posts", "posts", func(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
		postsLifeCycle(t, wp, client.Posts, "post", func(p *posts.Post) *posts.Post { return p })
	})
	exercise("posts", "pages", func(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
		postsLifeCycle(t, wp, client.Pages, "page", func(p *posts.Post) *posts.Post { return p })
	})
	exercise("posts", "blocks", func(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
		postsLifeCycle(t, wp, client.Blocks, "wp_block", func(b *posts.Block) *posts.Post { return &b.Post })
	})
	exercise("posts", "block fields", postsBlockFields)
	exercise("posts", "page tree", postsPageTree)
	exercise("posts", "filters", postsFilters)
	exercise("posts", "embeds", postsEmbeds)
	exercise("posts", "password", postsPassword)
}

func postsLifeCycle[T any](t *testing.T, wp *livewp.Site, service *posts.Service[T], postType string, base func(*T) *posts.Post) {
	ctx := t.Context()
	post := base(expect.Must(service.Create(ctx, posts.Input{
		Title: new("Life cycle"), Content: new("One"), Status: posts.StatusPublish, Password: new("sesame"),
	}))(t))
	expect.Equal(t, "created", []string{post.Type, post.Slug, post.Title.Raw, post.Content.Raw, post.Password}, []string{postType, "life-cycle", "Life cycle", "One", "sesame"})
	for _, content := range []string{"Two", "Three"} {
		expect.Equal(t, "updated", base(expect.Must(service.Update(ctx, post.ID, posts.Input{Content: &content}))(t)).Content.Raw, content)
	}
	expect.Equal(t, "read", base(expect.Must(service.Get(ctx, post.ID, rest.Edit(), posts.Password("sesame"), posts.ExcerptLength(1)))(t)).Content.Raw, "Three")
	expect.Equal(t, "by slug", base(expect.Must(service.BySlug(ctx, "life-cycle"))(t)).ID, post.ID)

	postsRevisions(t, wp, service.Revisions(post.ID), post.ID)
	postsAutosaves(t, service.Autosaves(post.ID), post.ID, postType != "wp_block")

	expect.Equal(t, "trashed", base(expect.Must(service.Trash(ctx, post.ID))(t)).Status, posts.StatusTrash)
	expect.NoError(t, service.Delete(ctx, post.ID))
	_, err := service.Get(ctx, post.ID)
	expect.Equal(t, "gone", errors.Is(err, rest.ErrNotFound), true)
}

func postsRevisions(t *testing.T, wp *livewp.Site, revisions *posts.RevisionService[posts.Revision], postID int64) {
	ctx := t.Context()
	var contents []string
	for revision, err := range revisions.All(ctx, posts.RevisionQuery{}, rest.Edit()) {
		contents = append(contents, expect.Must(revision, err)(t).Content.Raw)
	}
	expect.Equal(t, "revisions", contents, []string{"Two", "Three"})
	found := expect.Must(revisions.List(ctx, posts.RevisionQuery{Search: "Two"}))(t)
	expect.Equal(t, "found", found.Total, 1)
	revision := expect.Must(revisions.Get(ctx, found.Items[0].ID, rest.Edit()))(t)
	expect.Equal(t, "revision", []any{revision.Parent, revision.Author, revision.Content.Raw}, []any{postID, wp.Admin.ID, "Two"})
	expect.Equal(t, "part of a field", expect.Must(revisions.Get(ctx, revision.ID, rest.Edit(), rest.Fields("content.raw")))(t).Content.Raw, "Two")

	expect.Equal(t, "many", expect.Must(revisions.GetMany(ctx, []int64{postID, revision.ID}, rest.Edit()))(t), []posts.Revision{*revision})
	expect.Equal(t, "refused by default", errors.Is(revisions.Delete(ctx, revision.ID), rest.ErrForbidden), true)
	wp.Plugin(t, `add_filter('map_meta_cap', fn($caps, $cap) => $cap === 'delete_post' ? ['edit_posts'] : $caps, 10, 2);`)
	expect.NoError(t, revisions.Delete(ctx, revision.ID))
	contents = nil
	for revision, err := range revisions.Scan(ctx, posts.RevisionQuery{}, rest.Edit()) {
		contents = append(contents, expect.Must(revision, err)(t).Content.Raw)
	}
	expect.Equal(t, "revisions left", contents, []string{"Three"})
}

func postsAutosaves(t *testing.T, autosaves *posts.AutosaveService[posts.Revision, posts.Input], postID int64, previewable bool) {
	ctx := t.Context()
	saved := expect.Must(autosaves.Create(ctx, posts.Input{Content: new("Unsaved")}))(t)
	expect.Equal(t, "autosave", []any{saved.Parent, saved.Content.Raw, saved.PreviewLink != ""}, []any{postID, "Unsaved", previewable})
	expect.Equal(t, "autosaves", len(expect.Must(autosaves.List(ctx))(t)), 1)
	expect.Equal(t, "autosave read", expect.Must(autosaves.Get(ctx, saved.ID, rest.Edit(), rest.Fields("content.raw")))(t).Content.Raw, "Unsaved")
	_, err := autosaves.Get(ctx, saved.ID+1)
	expect.Equal(t, "another id finds nothing", errors.Is(err, rest.ErrNotFound), true)
}

// postsAdd publishes a post, and returns it with the function that deletes it.
func postsAdd(t *testing.T, service *posts.Service[posts.Post], in posts.Input) (*posts.Post, func()) {
	in.Status = posts.StatusPublish
	post := expect.Must(service.Create(t.Context(), in))(t)
	return post, func() { expect.NoError(t, service.Delete(t.Context(), post.ID)) }
}

func postsMatch(t *testing.T, what string, service *posts.Service[posts.Post], q posts.Query, want ...int64) {
	t.Helper()
	var ids []int64
	for _, post := range expect.Must(service.List(t.Context(), q, rest.Fields("id")))(t).Items {
		ids = append(ids, post.ID)
	}
	expect.Equal(t, what, ids, want)
}

func postsBlockFields(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	if !wp.AtLeast("6.4") {
		t.Skip("blocks have no categories yet")
	}
	ctx := t.Context()
	category := expect.Must(client.PatternCategories.Create(ctx, terms.Input{Name: new("Banners")}))(t)
	block := expect.Must(client.Blocks.Create(ctx, posts.Input{
		Title: new("Banner"), Status: posts.StatusPublish, PatternCategories: []int64{category.ID},
		Meta: map[string]any{"wp_pattern_sync_status": posts.SyncNone},
	}))(t)
	expect.Equal(t, "fields", []any{block.PatternCategories, block.SyncStatus}, []any{[]int64{category.ID}, posts.SyncNone})
	q := posts.Query{Include: []int64{block.ID}, PatternCategories: []int64{category.ID}}
	expect.Equal(t, "in the category", expect.Must(client.Blocks.List(ctx, q))(t).Total, 1)
	q.PatternCategories, q.PatternCategoriesExclude = nil, q.PatternCategories
	expect.Equal(t, "outside it", expect.Must(client.Blocks.List(ctx, q))(t).Total, 0)
	for exclude, want := range map[bool]int{false: 1, true: 0} {
		filter := posts.TermFilter{Taxonomy: "wp_pattern_category", IDs: []int64{category.ID}, All: !exclude, Exclude: exclude}
		expect.Equal(t, "by term filter", expect.Must(client.Blocks.List(ctx, posts.Query{Include: q.Include, Terms: posts.TermFilters{filter}}))(t).Total, want)
	}
	expect.NoError(t, client.Blocks.Delete(ctx, block.ID))
	expect.NoError(t, client.PatternCategories.Delete(ctx, category.ID))
}

func postsPageTree(t *testing.T, client *wordpress.WordpressClient, _ *livewp.Site) {
	parent, remove := postsAdd(t, client.Pages, posts.Input{Title: new("Tree"), MenuOrder: new(7)})
	defer remove()
	child, remove := postsAdd(t, client.Pages, posts.Input{Title: new("Tree branch"), Parent: &parent.ID})
	defer remove()
	postsMatch(t, "children", client.Pages, posts.Query{Parent: []int64{parent.ID}}, child.ID)
	postsMatch(t, "top level", client.Pages, posts.Query{Search: "Tree", Parent: []int64{0}}, parent.ID)
	postsMatch(t, "nested", client.Pages, posts.Query{Search: "Tree", ParentExclude: []int64{0}}, child.ID)
	postsMatch(t, "menu order", client.Pages, posts.Query{MenuOrder: new(7)}, parent.ID)
	postsMatch(t, "by menu order", client.Pages, posts.Query{Search: "Tree", OrderBy: posts.OrderByMenuOrder}, parent.ID, child.ID)
	embedding := expect.Must(client.Pages.Get(t.Context(), child.ID, rest.Embed(posts.EmbedParent)))(t)
	expect.Equal(t, "embedded parent", expect.Must(embedding.EmbeddedParent())(t).Title.Rendered, "Tree")
	expect.Equal(t, "moved to the top", expect.Must(client.Pages.Update(t.Context(), child.ID, posts.Input{Parent: new(int64(0))}))(t).Parent, 0)
}

func postsFilters(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	t.Cleanup(func() {
		wp.PHP(t, `($term = get_term_by('slug', 'post-format-quote', 'post_format')) && wp_delete_term($term->term_id, 'post_format');`)
	})
	news, tag := expect.Must(client.Categories.BySlug(t.Context(), "news"))(t).ID, expect.Must(client.Tags.BySlug(t.Context(), "tag-1"))(t).ID
	noon := time.Date(2001, 2, 3, 12, 0, 0, 0, time.FixedZone("", -8*3600))
	early, remove := postsAdd(t, client.Posts, posts.Input{Title: new("Quince"), Date: noon, Author: wp.Editor.ID, Categories: []int64{news}, Sticky: new(true)})
	defer remove()
	late, remove := postsAdd(t, client.Posts, posts.Input{Title: new("Jam"), Content: new("Of quince"), Date: noon.Add(2 * time.Second), Tags: []int64{tag}, Format: posts.FormatQuote})
	defer remove()
	between := noon.Add(time.Second)

	onlyEarly := map[string]posts.Query{
		"before":          {Before: between},
		"modified before": {ModifiedBefore: between},
		"author":          {Author: []int64{wp.Editor.ID}},
		"category":        {Categories: []int64{news}},
		"without the tag": {TagsExclude: []int64{tag}},
		"category filter": {Terms: posts.TermFilters{{Taxonomy: "categories", IDs: []int64{news}, All: true, IncludeChildren: true}}},
		"tag excluded":    {Terms: posts.TermFilters{{Taxonomy: "tags", IDs: []int64{tag}, Exclude: true}}},
		"sticky":          {Sticky: new(true)},
		"slug":            {Slug: []string{"quince", "absent"}},
		"offset":          {Offset: 1},
		"second page":     {Page: 2, PerPage: 1},
		"by title":        {OrderBy: posts.OrderByTitle, PerPage: 1},
	}
	onlyLate := map[string]posts.Query{
		"after":                {After: between},
		"modified after":       {ModifiedAfter: between},
		"other authors":        {AuthorExclude: []int64{wp.Editor.ID}},
		"tag":                  {Tags: []int64{tag}},
		"outside the category": {CategoriesExclude: []int64{news}},
		"tag filter":           {Terms: posts.TermFilters{{Taxonomy: "tags", IDs: []int64{tag}, All: true}}},
		"category excluded":    {Terms: posts.TermFilters{{Taxonomy: "categories", IDs: []int64{news}, Exclude: true, IncludeChildren: true}}},
		"not sticky":           {Sticky: new(false)},
		"exclude":              {Exclude: []int64{early.ID}},
	}
	if wp.AtLeast("6.8") {
		onlyEarly["in the title"] = posts.Query{SearchColumns: []posts.SearchColumn{posts.SearchTitle}}
		onlyEarly["exact"] = posts.Query{SearchSemantics: posts.SearchExact}
		onlyLate["format"] = posts.Query{Format: []posts.Format{posts.FormatQuote}}
		hoisted := expect.Must(client.Posts.List(t.Context(), posts.Query{IgnoreSticky: new(false), PerPage: 1}))(t)
		expect.Equal(t, "sticky first", hoisted.Items[0].ID, early.ID)
	}
	for want, queries := range map[int64]map[string]posts.Query{early.ID: onlyEarly, late.ID: onlyLate} {
		for name, q := range queries {
			q.Search = "quince"
			postsMatch(t, name, client.Posts, q, want)
		}
	}
	either := posts.Query{Search: "quince", Categories: []int64{news}, Tags: []int64{tag}}
	postsMatch(t, "both taxonomies", client.Posts, either)
	either.TaxRelation = posts.RelationOr
	postsMatch(t, "either taxonomy", client.Posts, either, late.ID, early.ID)
}

func postsEmbeds(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	tag := expect.Must(client.Tags.BySlug(t.Context(), "tag-1"))(t)
	post, remove := postsAdd(t, client.Posts, posts.Input{Title: new("Embeds"), Tags: []int64{tag.ID}})
	defer remove()
	image := expect.Must(strconv.ParseInt(wp.PHP(t, fmt.Sprintf(`
		wp_insert_comment(['comment_post_ID' => %[1]d, 'comment_content' => 'Nice']);
		echo wp_insert_attachment(['post_title' => 'Cover', 'post_mime_type' => 'image/png'], 'cover.png', %[1]d);`, post.ID)), 10, 64))(t)
	defer wp.PHP(t, fmt.Sprintf(`wp_delete_attachment(%d, true);`, image))
	expect.Equal(t, "featured", expect.Must(client.Posts.Update(t.Context(), post.ID, posts.Input{FeaturedMedia: &image}))(t).FeaturedMedia, image)

	post = expect.Must(client.Posts.Get(t.Context(), post.ID, rest.Anonymous(), rest.Fields("id"), rest.Embed()))(t)
	expect.Equal(t, "author", expect.Must(post.EmbeddedAuthor())(t).ID, wp.Admin.ID)
	expect.Equal(t, "image", expect.Must(post.EmbeddedFeaturedMedia())(t).Title.Rendered, "Cover")
	expect.Equal(t, "terms", len(expect.Must(post.EmbeddedTerms())(t)), 2)
	expect.Equal(t, "tag", expect.Must(post.EmbeddedTerms("post_tag"))(t)[0].ID, tag.ID)
	expect.Equal(t, "reply", expect.Must(post.EmbeddedReplies())(t)[0].Content.Text(), "Nice")
}

func postsPassword(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	post, remove := postsAdd(t, client.Posts, posts.Input{Title: new("Locked"), Content: new("One two three"), Password: new("a&b c")})
	defer remove()
	expect.Equal(t, "locked", expect.Must(client.Posts.Get(t.Context(), post.ID, rest.Anonymous()))(t).Content, rest.Rendered{Protected: true})
	open := expect.Must(client.Posts.Get(t.Context(), post.ID, rest.Anonymous(), posts.Password("a&b c"), posts.ExcerptLength(2)))(t)
	expect.Equal(t, "unlocked", open.Content.Text(), "One two three")
	expect.Equal(t, "whole excerpt", strings.Contains(open.Excerpt.Rendered, "three"), !wp.AtLeast("6.5"))
}

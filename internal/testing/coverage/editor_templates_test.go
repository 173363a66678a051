package coverage_test

import (
	"slices"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/editor"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

func init() {
	exercise("editor", "templates", func(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
		editorTemplates(t, client.Templates, wp, "wp_template", "404")
	})
	exercise("editor", "template-parts", func(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
		editorTemplates(t, client.TemplateParts, wp, "wp_template_part", "footer")
	})
	exercise("editor", "template-history", func(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
		wp.Plugin(t, editorMayDeleteRevisions)
		editorPurge(t, wp, "wp_template", "wp_template_part")
		editorTemplateHistory(t, client.Templates, wp, "404")
		editorTemplateHistory(t, client.TemplateParts, wp, "footer")
	})
	exercise("editor", "template-filters", editorTemplateFilters)
	exercise("editor", "template-ids", editorTemplateIDs)
}

func editorParagraph(text string) string {
	return "<!-- wp:paragraph --><p>" + text + "</p><!-- /wp:paragraph -->"
}

func editorTemplateID(template editor.Template) string { return template.ID }

func editorTemplates(t *testing.T, templates *editor.TemplateService, wp *livewp.Site, postType, fileSlug string) {
	ctx, fileID := t.Context(), editorTheme+"//"+fileSlug
	editorPurge(t, wp, postType)

	file := editorFind(t, expect.Must(templates.List(ctx, editor.TemplateQuery{}))(t), editorTemplateID, fileID)
	expect.Equal(t, "a file", []any{file.Type, file.Source, file.WPID, file.HasThemeFile, file.Modified.IsZero()}, []any{postType, editor.SourceTheme, int64(0), true, true})
	expect.Equal(t, "deleting a file", editorCode(templates.Delete(ctx, fileID)), "rest_invalid_template")
	edited := expect.Must(templates.Update(ctx, fileID, editor.TemplateInput{Content: new(editorParagraph("Mine"))}))(t)
	expect.Equal(t, "edited", []any{edited.Source, edited.Origin, edited.Title.Raw, edited.Content.Raw}, []any{editor.SourceCustom, editor.SourceTheme, file.Title.Raw, editorParagraph("Mine")})
	expect.Equal(t, "original", expect.Must(templates.Original(ctx, fileID))(t).Content.Raw, file.Content.Raw)
	expect.NoError(t, templates.Delete(ctx, fileID))
	expect.Equal(t, "reverted", expect.Must(templates.Get(ctx, fileID))(t).Source, editor.SourceTheme)

	created := expect.Must(templates.Create(ctx, editor.TemplateInput{
		Slug: new("promo"), Title: new("Promo"), Description: new("For sales"), Content: new(editorParagraph(`C:\sale`)), Author: wp.Editor.ID,
	}))(t)
	expect.Equal(t, "created", []any{created.ID, created.Status, created.Author, created.Source}, []any{editorTheme + "//promo", rest.StatusPublish, wp.Editor.ID, editor.SourceCustom})
	updated := expect.Must(templates.Update(ctx, created.ID, editor.TemplateInput{Description: new("")}))(t)
	expect.Equal(t, "partly updated", []string{updated.Description, updated.Title.Raw, updated.Content.Raw}, []string{"", "Promo", editorParagraph(`C:\sale`)})
	expect.Equal(t, "block version", updated.Content.BlockVersion, 1)
	if wp.AtLeast("6.8") {
		expect.Equal(t, "provenance", []any{updated.OriginalSource, updated.AuthorText, updated.Modified.IsZero()}, []any{editor.SourceUser, "editor", false})
	}
	byPost := expect.Must(templates.List(ctx, editor.TemplateQuery{WPID: created.WPID}))(t)
	expect.Equal(t, "by wp_id", editorPluck(byPost, editorTemplateID), []string{created.ID})

	expect.Equal(t, "trashed", expect.Must(templates.Trash(ctx, created.ID))(t).Status, rest.StatusTrash)
	editorFails(t, rest.ErrNotFound)(templates.Get(ctx, created.ID))
	expect.NoError(t, templates.Delete(ctx, created.ID+"__trashed"))

	fallback := expect.Must(templates.Lookup(ctx, editor.TemplateLookupQuery{Slug: "category-news", TemplatePrefix: "category"}))(t)
	expect.Equal(t, "fallback", fallback.ID, editorTheme+"//archive")
	expect.Equal(t, "custom fallback", expect.Must(templates.Lookup(ctx, editor.TemplateLookupQuery{Slug: "landing", IsCustom: true}))(t).Slug, "page")
}

func editorTemplateFilters(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx := t.Context()
	editorPurge(t, wp, "wp_template_part")
	part := expect.Must(client.TemplateParts.Create(ctx, editor.TemplateInput{Slug: new("banner"), Title: new("Banner"), Area: editor.AreaHeader}))(t)
	expect.Equal(t, "area", part.Area, editor.AreaHeader)
	headers := expect.Must(client.TemplateParts.List(ctx, editor.TemplateQuery{Area: editor.AreaHeader}))(t)
	expect.Equal(t, "headers", editorPluck(headers, editorTemplateID), []string{part.ID, editorTheme + "//header"})

	forPosts := expect.Must(client.Templates.List(ctx, editor.TemplateQuery{PostType: "post"}))(t)
	expect.Equal(t, "custom", editorFind(t, forPosts, editorTemplateID, editorTheme+"//blank").IsCustom, true)
	expect.Equal(t, "the hierarchy's are left out", slices.Contains(editorPluck(forPosts, editorTemplateID), editorTheme+"//index"), false)
}

// The id passes through the path, which each kind of permalink decodes differently.
func editorTemplateIDs(t *testing.T, _ *wordpress.WordpressClient, _ *livewp.Site) {
	for _, kind := range []livewp.Kind{livewp.Subdirectory, livewp.PlainPermalinks} {
		wp := livewp.Variant(t, kind)
		client := liveclient.Admin(t, wp)
		editorPurge(t, wp, "wp_template")
		slugs := []string{"a"}
		if wp.AtLeast("6.8") { // 6.1 takes only ASCII
			slugs = append(slugs, "%e6%8a%b9%e8%8c%b6")
		}
		for _, slug := range slugs {
			created := expect.Must(client.Templates.Create(t.Context(), editor.TemplateInput{Slug: new(slug), Title: new("Any")}))(t)
			expect.Equal(t, "read back", expect.Must(client.Templates.Get(t.Context(), created.ID))(t).WPID, created.WPID)
		}
		if wp.AtLeast("6.8") && kind != livewp.PlainPermalinks { // there, only the escaped form matches the route
			expect.Equal(t, "as typed", expect.Must(client.Templates.Get(t.Context(), editorTheme+"//抹茶"))(t).Slug, slugs[1])
		}
		expect.Equal(t, "global styles are found", expect.Must(client.GlobalStyles.Active(t.Context()))(t).ID > 0, true)
	}
}

func editorTemplateHistory(t *testing.T, templates *editor.TemplateService, wp *livewp.Site, fileSlug string) {
	ctx := t.Context()
	template := expect.Must(templates.Create(ctx, editor.TemplateInput{Slug: new("history"), Content: new(editorParagraph("0"))}))(t)
	revisions, autosaves := templates.Revisions(template.ID), templates.Autosaves(template.ID)
	if !wp.AtLeast("6.4") {
		editorFails(t, rest.ErrNoRoute)(revisions.List(ctx, posts.RevisionQuery{}))
		editorFails(t, rest.ErrNoRoute)(revisions.Get(ctx, 1))
		editorFails(t, rest.ErrNoRoute)(nil, revisions.Delete(ctx, 1))
		editorFails(t, rest.ErrNoRoute)(autosaves.List(ctx))
		editorFails(t, rest.ErrNoRoute)(autosaves.Create(ctx, editor.TemplateInput{Content: new("lost")}))
		expect.Equal(t, "the template", expect.Must(templates.Get(ctx, template.ID))(t).Content.Raw, editorParagraph("0"))
		return
	}
	content := func(r editor.TemplateRevision) string { return r.Content.Raw }
	versions := []string{editorParagraph("one"), editorParagraph("two"), editorParagraph("three")}
	for _, version := range versions {
		expect.Must(templates.Update(ctx, template.ID, editor.TemplateInput{Content: &version}))(t)
	}
	page := expect.Must(revisions.List(ctx, posts.RevisionQuery{PerPage: 1}))(t)
	expect.Equal(t, "newest", []any{editorPluck(page.Items, content), page.Total}, []any{versions[2:], 3})
	all := expect.Must(editorCollect(revisions.All(ctx, posts.RevisionQuery{PerPage: 2})))(t)
	expect.Equal(t, "all", editorPluck(all, content), versions)
	later := expect.Must(editorCollect(revisions.All(ctx, posts.RevisionQuery{PerPage: 1, Offset: 1}, rest.Fields("content"))))(t)
	expect.Equal(t, "from an offset", editorPluck(later, content), versions[1:])
	first := expect.Must(revisions.Get(ctx, all[0].WPID))(t)
	expect.Equal(t, "first", []any{first.Parent, first.Status, first.Content.Raw}, []any{template.WPID, rest.StatusInherit, versions[0]})
	expect.NoError(t, revisions.Delete(ctx, first.WPID))
	editorFails(t, rest.ErrNotFound)(revisions.Get(ctx, first.WPID))

	saved := expect.Must(autosaves.Create(ctx, editor.TemplateInput{Content: new(editorParagraph("draft"))}))(t)
	expect.Equal(t, "autosave", expect.Must(autosaves.Get(ctx, saved.WPID))(t).Content.Raw, editorParagraph("draft"))
	expect.Equal(t, "autosaves", editorPluck(expect.Must(autosaves.List(ctx))(t), content), []string{editorParagraph("draft")})
	editorFails(t, rest.ErrNotFound)(autosaves.Get(ctx, saved.WPID+1))
	expect.Equal(t, "the template", expect.Must(templates.Get(ctx, template.ID))(t).Content.Raw, versions[2])

	fileID := editorTheme + "//" + fileSlug
	expect.Equal(t, "a file's revisions", len(expect.Must(templates.Revisions(fileID).List(ctx, posts.RevisionQuery{}))(t).Items), 0)
	expect.Equal(t, "a file's autosaves", len(expect.Must(templates.Autosaves(fileID).List(ctx))(t)), 0)
	editorFails(t, rest.ErrNotFound)(templates.Revisions(editorTheme+"//missing").List(ctx, posts.RevisionQuery{}))
}

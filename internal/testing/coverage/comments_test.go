package coverage_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/comments"
	"github.com/wordpress/wordpress/internal/testing/coverage"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/users"
)

func init() {
	bind("comments", coverage.Binding{
		Routes: []string{"/wp/v2/comments", "/wp/v2/comments/{id}"},
		Model:  comments.Comment{}, Query: comments.Query{}, Input: comments.Input{}, Params: []string{"password"},
	})
	exercise("comments", "thread", commentsThread)
	exercise("comments", "moderation", commentsModeration)
	exercise("comments", "protected", commentsProtected)
	exercise("comments", "notes", commentsNotes)
}

// commentsPost publishes a post that takes its comments with it when the test ends.
func commentsPost(t *testing.T, client *wordpress.WordpressClient, in posts.Input) int64 {
	t.Helper()
	in.Title, in.Status, in.CommentStatus = new("Discuss"), posts.StatusPublish, rest.DiscussionOpen
	post := expect.Must(client.Posts.Create(t.Context(), in))(t)
	t.Cleanup(func() { expect.NoError(t, client.Posts.Delete(context.Background(), post.ID)) })
	return post.ID
}

func commentsFound(t *testing.T, client *wordpress.WordpressClient, post int64, q comments.Query, opts ...rest.Option) (ids []int64) {
	t.Helper()
	q.Post = []int64{post}
	for comment, err := range client.Comments.All(t.Context(), q, opts...) {
		ids = append(ids, expect.Must(comment, err)(t).ID)
	}
	return ids
}

func commentsThread(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx, post := t.Context(), commentsPost(t, client, posts.Input{})
	written := time.Date(2024, 3, 5, 9, 0, 0, 0, time.FixedZone("", -5*3600))
	in := comments.Input{
		Post: post, Content: new(`Is it C:\temp?`), Date: written, Status: comments.StatusApproved,
		AuthorName: new("Vi"), AuthorEmail: new("vi@example.test"), AuthorURL: new("https://example.test/vi"),
	}
	question := expect.Must(client.Comments.Create(ctx, in))(t)
	expect.Equal(t, "question", []any{question.Content.Raw, question.AuthorName, question.AuthorURL, question.Author, question.Type, question.Date.String()},
		[]any{`Is it C:\temp?`, "Vi", "https://example.test/vi", int64(0), comments.TypeComment, "2024-03-05T19:30:00"})
	expect.Equal(t, "instant", question.DateGMT.Time, written)

	in = comments.Input{Post: post, Parent: &question.ID, Content: new("Yes.")}
	answer := expect.Must(client.Comments.Create(ctx, in))(t)
	_, err := client.Comments.Create(ctx, in)
	expect.Equal(t, "a repeat conflicts", errors.Is(err, rest.ErrConflict), true)
	embedded := expect.Must(client.Comments.Get(ctx, answer.ID, rest.Embed(comments.EmbedAuthor, comments.EmbedParent)))(t)
	expect.Equal(t, "embedded author", expect.Must(embedded.EmbeddedAuthor())(t).ID, wp.Admin.ID)
	expect.Equal(t, "embedded parent", expect.Must(embedded.EmbeddedParent())(t).ID, question.ID)
	expect.Equal(t, "a nested field", expect.Must(client.Comments.Get(ctx, answer.ID, rest.Fields("content.rendered")))(t).Content.Text(), "Yes.")

	for name, q := range map[string]comments.Query{
		"top level": {Parent: []int64{0}}, "no replies": {ParentExclude: []int64{question.ID}}, "search": {Search: "temp"},
		"email": {AuthorEmail: "vi@example.test"}, "not by": {AuthorExclude: []int64{wp.Admin.ID}}, "exclude": {Exclude: []int64{answer.ID}},
		"that second": {After: written.Add(-time.Second), Before: written.Add(time.Second)},
	} {
		expect.Equal(t, name, commentsFound(t, client, post, q), []int64{question.ID})
	}
	var scanned []int64
	for comment, err := range client.Comments.Scan(ctx, comments.Query{Post: []int64{post}}) {
		scanned = append(scanned, expect.Must(comment, err)(t).ID)
	}
	expect.Equal(t, "scan", scanned, []int64{question.ID, answer.ID})
	expect.Equal(t, "many", expect.Must(client.Comments.GetMany(ctx, []int64{answer.ID, question.ID}))(t)[1].ID, question.ID)

	moved := expect.Must(client.Comments.Update(ctx, answer.ID, comments.Input{Parent: new(int64(0))}))(t)
	expect.Equal(t, "moved", []any{moved.Parent, moved.Content.Raw}, []any{int64(0), "Yes."})
	expect.NoError(t, client.Comments.Delete(ctx, answer.ID))
	_, err = client.Comments.Get(ctx, answer.ID)
	expect.Equal(t, "deleted", errors.Is(err, rest.ErrNotFound), true)
}

func commentsModeration(t *testing.T, client *wordpress.WordpressClient, _ *livewp.Site) {
	author := usersAdd(t, client, "host", users.RoleAuthor)
	ctx, post := t.Context(), commentsPost(t, client, posts.Input{Author: author.ID})
	id := expect.Must(client.Comments.Create(ctx, comments.Input{
		Post: post, Content: new("Nice."), Status: comments.StatusHold, AuthorIP: "203.0.113.9", AuthorUserAgent: `Browser\1.0`,
	}))(t).ID

	for _, step := range []struct{ set, want comments.Status }{
		{comments.StatusHold, comments.StatusHold},
		{comments.StatusApproved, comments.StatusApproved},
		{comments.StatusApproved, comments.StatusApproved},
		{comments.StatusSpam, comments.StatusSpam},
		{comments.StatusUnspam, comments.StatusApproved},
	} {
		got := expect.Must(client.Comments.Update(ctx, id, comments.Input{Status: step.set}))(t)
		expect.Equal(t, "after "+string(step.set), []any{got.Status, got.AuthorIP, got.AuthorUserAgent}, []any{step.want, "203.0.113.9", `Browser\1.0`})
		expect.Equal(t, "found as "+string(got.Status), commentsFound(t, client, post, comments.Query{Status: got.Status}), []int64{id})
	}
	expect.Equal(t, "a visitor may filter by approved", commentsFound(t, client, post, comments.Query{Status: comments.StatusApproved}, rest.Anonymous()), []int64{id})

	expect.Equal(t, "trashed", expect.Must(client.Comments.Trash(ctx, id))(t).Status, comments.StatusTrash)
	expect.Equal(t, "under all", commentsFound(t, client, post, comments.Query{Status: comments.StatusAll}), nil)
	expect.Equal(t, "under any", commentsFound(t, client, post, comments.Query{Status: comments.StatusAny, Type: comments.TypeAll}), []int64{id})
	expect.Equal(t, "restored", expect.Must(client.Comments.Update(ctx, id, comments.Input{Status: comments.StatusUntrash}))(t).Status, comments.StatusApproved)

	// The post's author may edit its comments, but not read where they came from.
	edited := expect.Must(client.Comments.Update(ctx, id, comments.Input{Content: new("Very nice.")}, usersLogin(t, client, author)))(t)
	expect.Equal(t, "edited by the post's author", edited.Content.Raw, "Very nice.")
}

func commentsProtected(t *testing.T, client *wordpress.WordpressClient, _ *livewp.Site) {
	ctx, post := t.Context(), commentsPost(t, client, posts.Input{Password: new("open sesame")})
	id := expect.Must(client.Comments.Create(ctx, comments.Input{Post: post, Content: new("Secret.")}))(t).ID
	_, err := client.Comments.Get(ctx, id, rest.Anonymous())
	expect.Equal(t, "closed without the password", errors.Is(err, rest.ErrUnauthorized), true)
	expect.Equal(t, "one", expect.Must(client.Comments.Get(ctx, id, rest.Anonymous(), comments.Password("open sesame")))(t).Content.Text(), "Secret.")
	expect.Equal(t, "list", commentsFound(t, client, post, comments.Query{}, rest.Anonymous(), comments.Password("open sesame")), []int64{id})
	expect.NoError(t, client.Comments.Delete(ctx, id, comments.Password("open sesame")))
}

func commentsNotes(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	if !wp.AtLeast("6.9") {
		t.Skip("notes came with WordPress 6.9")
	}
	post := commentsPost(t, client, posts.Input{})
	note := expect.Must(client.Comments.Create(t.Context(), comments.Input{
		Post: post, Type: comments.TypeNote, Content: new("Shorten this."), Meta: map[string]string{"_wp_note_status": "resolved"},
	}))(t)
	var status string
	expect.NoError(t, note.Meta.Get("_wp_note_status", &status))
	expect.Equal(t, "note status", status, "resolved")
	expect.Equal(t, "among comments", commentsFound(t, client, post, comments.Query{}), nil)
	expect.Equal(t, "among notes", commentsFound(t, client, post, comments.Query{Type: comments.TypeNote}), []int64{note.ID})
}

package coverage_test

import (
	"errors"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/testing/coverage"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

func init() {
	bind("batch", coverage.Binding{
		Routes: []string{"/batch/v1"},
		Params: []string{"validation", "requests"},
		Except: map[string]string{"responses": "each becomes a batch.Result", "failed": "it becomes Run's error"},
	})
	exercise("batch", "verbs", batchVerbs)
}

func batchVerbs(t *testing.T, client *wordpress.WordpressClient, _ *livewp.Site) {
	const route = "/wp/v2/posts"
	ctx := t.Context()
	create := batch.Create(route, posts.Input{Title: new(`Back\slash`), Extra: map[string]any{"excerpt": "Extra"}}, rest.Header("X-Test", "1"))

	held, err := client.Batch.Run(ctx, []batch.Op{create, batch.Create(route, posts.Input{Status: "bogus"})}, batch.RequireAllValidate())
	expect.Equal(t, "stopped", err != nil, true)
	expect.Equal(t, "outcomes", []batch.Outcome{held[0].Outcome, held[1].Outcome}, []batch.Outcome{batch.NotRun, batch.Refused})

	created := expect.Must(client.Batch.Run(ctx, []batch.Op{create}, batch.RequireAllValidate()))(t)[0]
	var post posts.Post
	expect.NoError(t, created.Decode(&post))
	expect.Equal(t, "created", []string{post.Title.Raw, post.Excerpt.Raw}, []string{`Back\slash`, "Extra"})

	results := expect.Must(client.Batch.Run(ctx, []batch.Op{
		batch.Update(route, created.ID, posts.Input{Title: new("Updated")}),
		batch.Trash(route, created.ID),
		batch.Delete(route, created.ID),
		batch.Delete(route, created.ID),
		batch.Create("/wp/v2/comments", nil),
	}, rest.Fields("id", "title", "status")))(t)
	for i, status := range []posts.Status{posts.StatusDraft, "trash", "trash"} {
		var post posts.Post
		expect.NoError(t, results[i].Decode(&post))
		expect.Equal(t, "item", []any{results[i].ID, post.Title.Raw, post.Status}, []any{created.ID, "Updated", status})
	}
	expect.Equal(t, "deleted twice", errors.Is(results[3].Err, rest.ErrNotFound), true)
	refusal, _ := errors.AsType[*rest.Error](results[4].Err)
	expect.Equal(t, "comment", refusal != nil && refusal.Code == "rest_batch_not_allowed", true)
}

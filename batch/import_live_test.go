package batch_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/terms"
)

func quickJob(route string, items ...batch.Item) batch.Job {
	return batch.Job{Route: route, Items: items, Settle: 10 * time.Millisecond}
}

func idsAndSlugs(report batch.Report) (ids []int64, slugs []string) {
	for _, item := range report {
		ids, slugs = append(ids, item.ID), append(slugs, item.Slug)
	}
	return ids, slugs
}

func TestLiveImportSurvivesDroppedRepliesAndCuts(t *testing.T) {
	site := livewp.Main(t)
	titles := scratch(t, site)
	site.Plugin(t, liveMeta)
	var items []batch.Item
	var want []string
	for i := range 16 {
		want = append(want, fmt.Sprint("Item ", i))
		input := posts.Input{Title: &want[i], Status: []posts.Status{posts.StatusPublish, posts.StatusDraft, posts.StatusPrivate}[i%3]}
		if i%10 == 0 {
			input.Meta = map[string]any{"stock": i}
		}
		items = append(items, batch.Item{Key: fmt.Sprint("flaky-", i), Input: input})
	}

	var (
		mu           sync.Mutex
		random       = rand.New(rand.NewPCG(6, 1))
		lookups      = rand.New(rand.NewPCG(6, 2))
		cut          context.CancelFunc
		lost, struck int
	)
	proxy := livewp.Proxy(t, site, func(r *http.Request) livewp.Fault {
		mu.Lock()
		defer mu.Unlock()
		if !isBatch(r) {
			return livewp.Fault{DropReply: lookups.IntN(10) == 0}
		}
		faults := []livewp.Fault{{}, {}, {}, {}, {DropRequest: true}, {DropReply: true}, {DropReply: true}, {DropReply: true, Status: http.StatusGatewayTimeout}}
		fault := faults[random.IntN(len(faults))]
		if fault.DropReply {
			if lost++; lost%2 == 0 && struck < 3 {
				struck++
				time.AfterFunc(20*time.Millisecond, cut) // while PHP is at work
			}
		}
		return fault
	})
	client := liveclient.Admin(t, proxy.Site)

	for run, done := 1, false; !done; run++ {
		ctx, cancel := context.WithCancel(t.Context())
		mu.Lock()
		cut = cancel
		mu.Unlock()
		_, err := client.Batch.Import(ctx, batch.Job{Route: postsRoute, Items: items, Settle: time.Second}, batch.ChunkSize(8))
		cancel()
		if done = err == nil; !done && run == 20 {
			t.Fatalf("the import never finished: %v", err)
		}
	}
	// A create that was cut off can land after the last run. It must stay out of sight until the next run clears it.
	expect.Equal(t, "posts that are not marked drafts", site.PHP(t, `global $wpdb; echo $wpdb->get_var("SELECT COUNT(*) FROM $wpdb->posts
		WHERE post_type = 'post' AND post_title LIKE 'Item %' AND NOT (post_status = 'draft' AND post_name LIKE 'wpgo-claim-%')");`), fmt.Sprint(len(want)))
	expect.Must(liveclient.Admin(t, site).Batch.Import(t.Context(), quickJob(postsRoute, items...)))(t)
	got := titles()
	expect.Equal(t, "titles", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
	mu.Lock()
	defer mu.Unlock()
	if t.Logf("%d batch replies lost, %d runs cut off", lost, struck); struck == 0 {
		t.Error("no run was cut off")
	}
}

func TestLiveImportFindsRewrittenSlugsAgain(t *testing.T) {
	site := livewp.Main(t)
	titles := scratch(t, site)
	client := liveclient.Admin(t, site)
	job := quickJob(postsRoute,
		published("feed", "Reserved & numbered"), published("feed-2", "Displaced by the first"),
		published("Crème Brûlée!", "Accents"), published("Straße – “A/B” ǅ e\u0301 v1.2", "Saved and sought by different rules"),
		published("Привет мир", "Cyrillic"), published("one, two & three ?", "Punctuation"), published("plain", "Plain"))

	first, err := client.Batch.Import(t.Context(), job)
	expect.NoError(t, err)
	expect.Equal(t, "outcomes", runsOf(first), "7 created")
	ids, slugs := idsAndSlugs(first)
	expect.Equal(t, "slugs", slugs, []string{
		"feed-2", "feed-2-2", "creme-brulee", "strasse-a-b-%c7%86-e-v1-2",
		"%d0%bf%d1%80%d0%b8%d0%b2%d0%b5%d1%82-%d0%bc%d0%b8%d1%80", "one-two-three", "plain",
	})
	for _, item := range first {
		expect.Equal(t, item.Key+" rewritten", item.Rewritten, item.Key != "plain")
	}

	rerun := func(when string) {
		report, err := client.Batch.Import(t.Context(), job)
		expect.NoError(t, err)
		expect.Equal(t, when, runsOf(report), "7 existing")
		again, _ := idsAndSlugs(report)
		expect.Equal(t, when, again, ids)
	}
	rerun("published")
	var trash []batch.Op
	for _, id := range ids {
		trash = append(trash, batch.Trash(postsRoute, id))
	}
	results, err := client.Batch.Run(t.Context(), trash)
	expect.NoError(t, errors.Join(err, results.Err()))
	rerun("trashed")
	expect.Equal(t, "posts", len(titles()), 7)
}

func TestLiveImportLooksInEveryStatus(t *testing.T) {
	site := livewp.Main(t)
	scratch(t, site)
	site.Plugin(t, `add_action('init', fn () => register_post_status('archived', ['protected' => true, 'exclude_from_search' => true]));`)
	site.PHP(t, `foreach (['draft', 'pending', 'private', 'future', 'archived'] as $status) wp_insert_post([
		'post_name' => "in-$status", 'post_title' => 'Old', 'post_status' => $status, 'post_date' => $status === 'future' ? '2099-01-01 00:00:00' : '']);`)
	statuses := []string{"draft", "pending", "private", "future", "archived"}
	var items []batch.Item
	for _, status := range statuses {
		items = append(items, published("in-"+status, "New"))
	}
	report, err := liveclient.Admin(t, site).Batch.Import(t.Context(), quickJob(postsRoute, items...))
	expect.NoError(t, err)
	expect.Equal(t, "outcomes", runsOf(report), "5 existing")
	for i, item := range report {
		expect.Equal(t, "status", string(item.Status), statuses[i])
	}
}

func TestLiveImportTellsPagesAndTermsApartByParent(t *testing.T) {
	site := livewp.Main(t)
	scratch(t, site)
	client := liveclient.Admin(t, site)
	twice := func(job batch.Job) batch.Report {
		created, err := client.Batch.Import(t.Context(), job)
		expect.NoError(t, err)
		existing, err := client.Batch.Import(t.Context(), job)
		expect.NoError(t, err)
		expect.Equal(t, job.Route, []string{runsOf(created), runsOf(existing)}, []string{"2 created", "2 existing"})
		return existing
	}
	parents := twice(quickJob("/wp/v2/pages", published("north", "North"), published("2024", "A numeric slug is reserved")))
	expect.Equal(t, "slug", parents[1].Slug, "2024-2")
	team := func(parent int64) batch.Item {
		return batch.Item{Key: "team", Input: posts.Input{Title: new("Team"), Status: posts.StatusPublish, Parent: &parent}}
	}
	twice(quickJob("/wp/v2/pages", team(parents[0].ID), team(parents[1].ID)))
	for _, want := range []string{"1 partial", "1 existing"} { // posts ignore a parent
		report, _ := client.Batch.Import(t.Context(), quickJob(postsRoute, team(parents[0].ID)))
		expect.Equal(t, "a post with a parent", runsOf(report), want)
	}
	twice(quickJob("/wp/v2/categories",
		batch.Item{Key: "r-and-d", Input: terms.Input{Name: new("R&D")}}, batch.Item{Input: terms.Input{Name: new("Café"), Slug: new("Café")}}))
}

func TestLiveImportGetsPastBadItems(t *testing.T) {
	site := livewp.Main(t)
	titles := scratch(t, site)
	site.Plugin(t, liveMeta+liveCrashes)
	client := liveclient.Admin(t, site)
	job := quickJob(postsRoute,
		published("first", "First"),
		batch.Item{Key: "after", Input: posts.Input{Title: new("Crash after"), Meta: map[string]any{"stock": 7}}},
		published("before", "Crash before"),
		batch.Item{Key: "invalid", Input: posts.Input{Status: "bogus"}},
		withMeta("half", map[string]any{"stock": "many"}),
		published("last", "Last"))
	stock := func(id int64) (n int) {
		post, err := client.Posts.Get(t.Context(), id, rest.Edit())
		expect.NoError(t, err)
		expect.NoError(t, post.Meta.Get("stock", &n))
		return n
	}

	report, err := client.Batch.Import(t.Context(), job)
	mentions(t, err, "3 of 6 items failed")
	expect.Equal(t, "outcomes", runsOf(report), "2 created, 2 refused, 1 partial, 1 created")
	expect.Equal(t, "meta of the item that the crash cut short", stock(report[1].ID), 7)

	mended := quickJob(postsRoute, withMeta("half", map[string]any{"stock": 3}))
	mended.Overwrite = true
	_, err = client.Batch.Import(t.Context(), mended)
	expect.NoError(t, err)
	expect.Equal(t, "mended meta", stock(report[4].ID), 3)
	expect.Equal(t, "posts", titles(), []string{"First", "Crash after", "half", "Last"})
}

func TestLiveImportReportsASlugThatItCannotFindAgain(t *testing.T) {
	site := livewp.Main(t)
	scratch(t, site)
	site.Plugin(t, `add_filter('wp_unique_post_slug', fn ($slug) => 'news-' . md5($slug));`)
	report, err := liveclient.Admin(t, site).Batch.Import(t.Context(), quickJob(postsRoute, published("renamed", "Renamed")))
	matches(t, err, batch.ErrUntraceable)
	expect.Equal(t, "outcomes", runsOf(report), "1 created")
}

func TestLiveImportFollowsAPluginThatRespellsSlugs(t *testing.T) {
	site := livewp.Main(t)
	scratch(t, site)
	site.Plugin(t, `add_filter('sanitize_title', fn ($slug) => str_replace('the-', '', $slug), 20);`)
	client := liveclient.Admin(t, site)
	for _, want := range []string{"2 created", "2 existing"} {
		report, err := client.Batch.Import(t.Context(), quickJob(postsRoute, published("the-mug", "Mug"), published("the-teapot", "Teapot")))
		expect.NoError(t, err)
		expect.Equal(t, "outcomes", runsOf(report), want)
		_, slugs := idsAndSlugs(report)
		expect.Equal(t, "slugs", slugs, []string{"mug", "teapot"})
	}
}

func TestLiveImportReportsDraftsThatShareASlug(t *testing.T) {
	site := livewp.Main(t)
	scratch(t, site)
	var other, first, second int64
	_, err := fmt.Sscan(site.PHP(t, `foreach (['Other', 'Twin', 'Twin'] as $title)
		echo wp_insert_post(['post_name' => 'twin', 'post_title' => $title]), ' ';`), &other, &first, &second)
	expect.NoError(t, err)
	report, err := liveclient.Admin(t, site).Batch.Import(t.Context(), quickJob(postsRoute, published("twin", "Twin")))
	expect.NoError(t, err)
	expect.Equal(t, "item", report[0], batch.Imported{
		Key: "twin", Outcome: batch.Existing, ID: first, Slug: "twin", Status: "draft", Duplicates: []int64{second},
	})
}

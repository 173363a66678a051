package batch_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

// inBubble runs a test whose waits take no real time.
func inBubble(t *testing.T, test func(*testing.T, *wptest.Server, *wordpress.WordpressClient), settings ...func(*wordpress.Bootstrapper)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		site, client := newSite(t, settings...)
		test(t, site, client)
	})
}

func importPosts(t *testing.T, client *wordpress.WordpressClient, items ...batch.Item) (batch.Report, error) {
	return client.Batch.Import(t.Context(), batch.Job{Route: postsRoute, Items: items})
}

func TestImportCreatesOnlyWhatIsMissing(t *testing.T) {
	inBubble(t, func(t *testing.T, site *wptest.Server, client *wordpress.WordpressClient) {
		site.AddPost(wptest.Post{Slug: "p-000", Title: "Retitled by an editor", Status: "draft"})
		_, err := client.Posts.Trash(t.Context(), site.AddPost(wptest.Post{Slug: "p-001"}).ID)
		expect.NoError(t, err)
		site.AddPost(wptest.Post{Slug: "p-002-2", Title: "A stranger"})

		var decided []int
		job := batch.Job{Route: "wp/v2/posts/", Items: numbered("p", 40), OnProgress: func(p batch.Progress) {
			expect.Equal(t, "progress", []int{p.Decided, p.Total}, []int{len(decided) + 1, 40})
			decided = append(decided, p.Index)
		}}
		report, err := client.Batch.Import(t.Context(), job)
		expect.NoError(t, err)
		expect.Equal(t, "outcomes", runsOf(report), "2 existing, 38 created")
		expect.Equal(t, "progress calls", len(decided), 40)
		expect.Equal(t, "status", report[1].Status, "trash")

		report, err = importPosts(t, client, job.Items...)
		expect.NoError(t, err)
		expect.Equal(t, "second run", runsOf(report), "40 existing")
		expect.Equal(t, "chunks", chunkSizes(t, site), []int{25, 25, 13, 13})
	})
}

func TestOverwriteLeavesTheTrashAlone(t *testing.T) {
	inBubble(t, func(t *testing.T, site *wptest.Server, client *wordpress.WordpressClient) {
		kept := site.AddPost(wptest.Post{Slug: "kept", Title: "Old"})
		_, err := client.Posts.Trash(t.Context(), site.AddPost(wptest.Post{Slug: "binned"}).ID)
		expect.NoError(t, err)
		items := []batch.Item{published("kept", "New"), published("binned", "New"), published("fresh", "New")}
		report, err := client.Batch.Import(t.Context(), batch.Job{Route: postsRoute, Items: items, Overwrite: true})
		expect.NoError(t, err)
		expect.Equal(t, "outcomes", runsOf(report), "1 updated, 1 existing, 1 created")
		kept, _ = site.Post(kept.ID)
		expect.Equal(t, "title", kept.Title, "New")
	})
}

func TestAParentThatTheTypeIgnoresDoesNotHideTheItem(t *testing.T) {
	inBubble(t, func(t *testing.T, _ *wptest.Server, client *wordpress.WordpressClient) {
		for _, want := range []string{"1 partial", "1 existing"} {
			report, err := importPosts(t, client, batch.Item{Key: "child", Input: posts.Input{Title: new("Child"), Parent: new(int64(7))}})
			_, notKept := errors.AsType[*rest.NotKeptError](err)
			expect.Equal(t, "told of the parent, failed", []bool{notKept, err != nil}, []bool{want == "1 partial", want == "1 partial"})
			expect.Equal(t, "outcomes", runsOf(report), want)
		}
	})
}

func TestAPasswordRevokedAfterTheLookupStopsTheImport(t *testing.T) {
	var revoke func()
	inBubble(t, func(t *testing.T, site *wptest.Server, client *wordpress.WordpressClient) {
		revoke = func() {
			if len(site.Published()) > 0 {
				site.RevokeAppPassword(site.Admin.Username)
			}
		}
		report, err := importPosts(t, client, numbered("p", 60)...)
		matches(t, err, rest.ErrUnauthorized)
		expect.Equal(t, "outcomes", runsOf(report), "25 created, 35 not run")
	}, afterEachBatch(func() { revoke() }))
}

func TestAnInvalidJobSendsNothing(t *testing.T) {
	site, client := newSite(t)
	for mention, item := range map[string]batch.Item{
		"item 0 has the same key": published(" Fïne! ", "Again"),
		"neither a key nor":       {Input: posts.Input{}},
		`has the slug "other"`:    {Key: "key", Input: posts.Input{Slug: new("other")}},
		"no slug at all":          published("?!", "Punctuation"),
		"the limit is 185":        published(strings.Repeat("я", 31), "Long"),
		"leave the id out":        {Key: "key", Input: map[string]any{"id": 4}},
	} {
		report, err := importPosts(t, client, published("fine", "Fine"), item)
		mentions(t, err, mention)
		expect.Equal(t, mention, runsOf(report), "1 not run, 1 refused")
	}
	expect.Equal(t, "requests", len(site.Requests()), 0)
}

func TestImportNeverTakesAFailedLookupForAbsence(t *testing.T) {
	for name, sabotage := range map[string]func(*wptest.Server){
		"revoked password": func(site *wptest.Server) { site.RevokeAppPassword(site.Admin.Username) },
		"outage": func(site *wptest.Server) {
			site.Inject(wptest.Fault{Route: postsRoute, Status: 502, Times: wptest.Always})
		},
		"ignored filter": func(site *wptest.Server) {
			site.Handle("GET "+postsRoute, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("X-WP-TotalPages", "1")
				_, _ = io.WriteString(w, `[{"id":1,"slug":"hello-world"}]`)
			})
		},
	} {
		inBubble(t, func(t *testing.T, site *wptest.Server, client *wordpress.WordpressClient) {
			sabotage(site)
			report, err := importPosts(t, client, numbered("p", 3)...)
			mentions(t, err, "GET "+postsRoute)
			expect.Equal(t, name, runsOf(report), "3 not run")
			expect.Equal(t, name, chunkSizes(t, site), nil)
		})
	}
}

func TestARerunWaitsForThePublishOfARunThatWasCutOff(t *testing.T) {
	inBubble(t, func(t *testing.T, site *wptest.Server, client *wordpress.WordpressClient) {
		site.Inject(wptest.Fault{Method: "POST", Skip: 1, Status: 504, Late: true})
		time.AfterFunc(8*time.Second, func() { site.LandLate() })
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		report, err := client.Batch.Import(ctx, batch.Job{Route: postsRoute, Items: numbered("p", 5)})
		matches(t, err, context.DeadlineExceeded)
		expect.Equal(t, "first run", runsOf(report), "5 unknown")

		// The second run's requests need not begin where the first one's did.
		items := append(numbered("q", 3), numbered("p", 5)...)
		report, err = client.Batch.Import(t.Context(), batch.Job{Route: postsRoute, Items: items}, batch.ChunkSize(1))
		expect.NoError(t, err)
		expect.Equal(t, "second run", runsOf(report), "3 created, 5 existing")
		expect.Equal(t, "posts", len(site.Posts("post")), 8)
	})
}

func TestOverwriteSendsNothingThatTheSiteHolds(t *testing.T) {
	inBubble(t, func(t *testing.T, site *wptest.Server, client *wordpress.WordpressClient) {
		job := batch.Job{Route: postsRoute, Items: numbered("p", 3), Overwrite: true}
		expect.Must(client.Batch.Import(t.Context(), job))(t)
		site.ClearRequests()
		job.Items[2] = published("p-002", "Changed")
		expect.Equal(t, "outcomes", runsOf(expect.Must(client.Batch.Import(t.Context(), job))(t)), "2 existing, 1 updated")
		expect.Equal(t, "chunks", chunkSizes(t, site), []int{1})
	})
}

func TestImportSendsSingleWritesWhereBatchesAreBlocked(t *testing.T) {
	inBubble(t, func(t *testing.T, site *wptest.Server, client *wordpress.WordpressClient) {
		site.Inject(wptest.Fault{Method: "POST", Route: batchRoute, Status: 403, Times: wptest.Always})
		site.Inject(wptest.Fault{Method: "POST", Route: postsRoute, Status: 403, Skip: 1})
		site.Inject(wptest.Fault{Method: "PUT", Status: 504, AfterWrite: true})
		report, err := importPosts(t, client, numbered("p", 30)...)
		matches(t, err, rest.ErrForbidden)
		expect.Equal(t, "outcomes", runsOf(report), "1 created, 1 refused, 28 created")
		expect.Equal(t, "batches, posts", []int{len(chunkSizes(t, site)), len(site.Posts("post"))}, []int{1, 29})
	})
}

func TestATermThatLandsAfterItsRetryIsNotDoubled(t *testing.T) {
	inBubble(t, func(t *testing.T, site *wptest.Server, client *wordpress.WordpressClient) {
		site.Inject(wptest.Fault{Method: "POST", Status: 504, Late: true})
		job := batch.Job{Route: "/wp/v2/tags", Items: []batch.Item{{Key: "go", Input: map[string]any{"name": "Go"}}}}
		expect.Equal(t, "outcomes", runsOf(expect.Must(client.Batch.Import(t.Context(), job))(t)), "1 created")
		expect.Equal(t, "late requests, tags", []int{site.LandLate(), len(site.Terms("post_tag"))}, []int{1, 1})
	})
}

func TestImportObeysRetryAfterAndGivesUpInTheEnd(t *testing.T) {
	inBubble(t, func(t *testing.T, site *wptest.Server, client *wordpress.WordpressClient) {
		site.Inject(wptest.Fault{Method: "POST", Status: 429, RetryAfter: time.Minute})
		began := time.Now()
		_, err := importPosts(t, client, published("a", "A"))
		expect.NoError(t, err)
		expect.Equal(t, "time", time.Since(began), time.Minute)

		site.ClearRequests()
		site.Inject(wptest.Fault{Method: "POST", Status: 502, Times: wptest.Always})
		report, err := importPosts(t, client, numbered("p", 30)...)
		mentions(t, err, "after 5 failures in a row")
		expect.Equal(t, "outcomes", runsOf(report), "30 not run")
		expect.Equal(t, "chunks", chunkSizes(t, site), []int{25, 12, 6, 3, 1})
	})
}

func TestALostReplyDoesNotHideRefusedMeta(t *testing.T) {
	inBubble(t, func(t *testing.T, site *wptest.Server, client *wordpress.WordpressClient) {
		site.RegisterMeta("post", wptest.Meta{Key: "stock", Type: "integer"})
		site.Inject(wptest.Fault{Method: "POST", DropReply: true})
		report, err := importPosts(t, client, withMeta("good", map[string]any{"stock": 1}), withMeta("bad", map[string]any{"stock": "many"}))
		mentions(t, err, `"bad"`)
		expect.Equal(t, "outcomes", runsOf(report), "1 created, 1 partial")
		expect.Equal(t, "posts", len(site.Posts("post")), 2)
	})
}

func TestImportSurvivesFaultsAndCutsAnywhere(t *testing.T) {
	faults := []wptest.Fault{{DropReply: true}, {Status: 504, AfterWrite: true}, {Status: 502}, {Status: 429}, {Status: 500, AfterWrite: true}}
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		inBubble(t, func(t *testing.T, site *wptest.Server, client *wordpress.WordpressClient) {
			for range 12 {
				fault := faults[random.IntN(len(faults))]
				fault.Method, fault.Skip, fault.Delay = []string{"", "POST"}[random.IntN(2)], random.IntN(2), time.Second
				site.Inject(fault)
			}
			items := numbered("p", 60)
			for run, done := 0, false; !done; run++ {
				if run == 50 {
					t.Fatalf("seed %d: the import never finished", seed)
				}
				ctx, cancel := context.WithTimeout(t.Context(), time.Duration(random.IntN(9000))*time.Millisecond)
				_, err := client.Batch.Import(ctx, batch.Job{Route: postsRoute, Items: items})
				cancel()
				done = err == nil
			}
			var got, want []string
			for i, post := range site.Posts("post") {
				got = append(got, post.Slug)
				want = append(want, fmt.Sprintf("p-%03d", i))
			}
			expect.Equal(t, fmt.Sprint("slugs, seed ", seed), got, want)
			expect.Equal(t, "posts", len(got), len(items))
		}, func(b *wordpress.Bootstrapper) { b.WithCache(cache.Options{TTL: time.Hour}).WithRequestDeduplication() })
	}
}

package claim_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/claim"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

// inBothWays runs a test for Upsert and for Import, with waits that take no real time.
func inBothWays(t *testing.T, test func(*testing.T, *wptest.Server, writer)) {
	for name, write := range writers {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, wptest.NewServer(t, wptest.InProcess()), write) })
		})
	}
}

// afterFirstWrite calls interfere once the site has carried out a client's first write. An error then fails each later request.
func afterFirstWrite(site *wptest.Server, interfere func() error) transport {
	var (
		written bool
		failure error
	)
	return func(r *http.Request) (*http.Response, error) {
		if failure != nil {
			return nil, failure
		}
		resp, err := site.HTTPClient().Transport.RoundTrip(r)
		if r.Method == http.MethodPost && !written {
			written, failure = true, interfere()
		}
		return resp, err
	}
}

// leftover returns the claim of a run that died.
func leftover(t *testing.T, site *wptest.Server, write writer) wptest.Post {
	t.Helper()
	if write(t.Context(), connect(t, site, site.Admin, afterFirstWrite(site, func() error { return errKilled })), "mug") == nil {
		t.Fatal("the run survived")
	}
	all := site.Posts("post")
	return all[len(all)-1]
}

// Sites hold claims that earlier releases left behind.
func TestAClaimOfVersion1IsTakenOverOrClearedAway(t *testing.T) {
	inBothWays(t, func(t *testing.T, site *wptest.Server, write writer) {
		saved := wptest.Post{Slug: "wpgo-claim-v1-a1471c5c0875eba22240", Status: "draft", Title: "mug", Date: time.Date(1987, 6, 5, 4, 3, 2, 0, time.UTC)}
		client, id, began := connect(t, site, site.Admin, nil), site.AddPost(saved).ID, time.Now()
		for range 2 {
			expect.NoError(t, write(t.Context(), client, "mug"))
			all := site.Posts("post")
			expect.Equal(t, "post", []any{len(all), all[0].ID, all[0].Slug, all[0].Title, all[0].Date.Equal(began)}, []any{1, id, "mug", "Title of mug", true})
			site.AddPost(saved)
		}
		expect.Equal(t, "wait", time.Since(began), 0)
	})
}

func TestARunWaitsOnlyForAClaimThatMayBeLive(t *testing.T) {
	inBothWays(t, func(t *testing.T, site *wptest.Server, write writer) {
		leftover(t, site, write)
		began := time.Now()
		expect.NoError(t, write(t.Context(), connect(t, site, site.Admin, nil), "mug"))
		expect.Equal(t, "posts", slugsOf(site.Posts("post")), []string{"publish mug"})
		if waited := time.Since(began); waited < claim.DefaultPatience/2 || waited > claim.DefaultPatience+2*time.Second {
			t.Errorf("waited %v", waited)
		}
	})
}

func TestACreateThatLandsAfterItsRetryStaysOutOfSightUntilTheNextRun(t *testing.T) {
	inBothWays(t, func(t *testing.T, site *wptest.Server, write writer) {
		client := connect(t, site, site.Admin, nil)
		site.Inject(wptest.Fault{Method: http.MethodPost, Status: http.StatusGatewayTimeout, Late: true})
		if err := write(t.Context(), client, "mug"); errors.Is(err, rest.ErrOutcomeUnknown) {
			expect.NoError(t, write(t.Context(), client, "mug"))
		}
		expect.Equal(t, "late requests, posts", []int{site.LandLate(), len(site.Posts("post"))}, []int{1, 2})
		expect.NoError(t, write(t.Context(), client, "mug"))
		expect.Equal(t, "posts", slugsOf(site.Posts("post")), []string{"publish mug"})
		expect.Equal(t, "publications", len(site.Published()), 1)
	})
}

func TestAClaimThatIsPublishedDuringALookupIsNoIgnoredFilter(t *testing.T) {
	site, torn := wptest.NewServer(t, wptest.InProcess()), false
	client := connect(t, site, site.Admin, func(r *http.Request) (*http.Response, error) {
		resp, err := site.HTTPClient().Transport.RoundTrip(r)
		if mark := r.URL.Query().Get("slug"); mark != "" && !torn {
			torn, resp.ContentLength = true, -1
			resp.Body = io.NopCloser(strings.NewReader(`[{"id":1,"slug":"mug"},{"id":2,"slug":"` + mark + `"}]`))
			site.AddPost(wptest.Post{Slug: "mug"})
		}
		return resp, err
	})
	expect.NoError(t, importAll(t.Context(), client, "mug"))
	expect.Equal(t, "posts", slugsOf(site.Posts("post")), []string{"publish mug"})
}

func TestCloseTakesTheClaimBack(t *testing.T) {
	inBothWays(t, func(t *testing.T, site *wptest.Server, write writer) {
		var client *wordpress.WordpressClient
		client = connect(t, site, site.Admin, afterFirstWrite(site, func() error { return client.Close() }))
		if err := write(t.Context(), client, "mug"); !errors.Is(err, rest.ErrClosed) {
			t.Errorf("error = %v", err)
		}
		expect.Equal(t, "posts", slugsOf(site.Posts("post")), nil)
	})
}

func TestARunThatGivesUpKeepsAPostThatItMayHavePublished(t *testing.T) {
	for _, unreadable := range []string{postsRoute, postsRoute + "/*"} {
		inBothWays(t, func(t *testing.T, site *wptest.Server, write writer) {
			writes := 0
			client := connect(t, site, site.Admin, func(r *http.Request) (*http.Response, error) {
				if r.Method == http.MethodPost || r.Method == http.MethodPut {
					if writes++; writes == 2 {
						site.Inject(wptest.Fault{Status: 500, Code: "internal_server_error", AfterWrite: true})
						site.Inject(wptest.Fault{Method: http.MethodGet, Route: unreadable, Status: 403, Times: wptest.Always})
					}
				}
				return site.HTTPClient().Transport.RoundTrip(r)
			})
			if err := write(t.Context(), client, "mug"); err == nil {
				t.Error("the run succeeded")
			}
			expect.Equal(t, "posts", slugsOf(site.Posts("post")), []string{"publish mug"})
		})
	}
}

func TestALeftoverThatAnEditorSavedIsNeverDeletedOrDoubled(t *testing.T) {
	for _, status := range []string{"draft", "publish"} {
		inBothWays(t, func(t *testing.T, site *wptest.Server, write writer) {
			client, sample := connect(t, site, site.Admin, nil), leftover(t, site, write)
			edit := func(p *wptest.Post) { p.Content, p.Status = "The editor's", status }
			site.UpdatePost(sample.ID, edit)
			expect.NoError(t, write(t.Context(), client, "mug"))
			all := site.Posts("post")
			content := map[bool]string{true: "The editor's", false: "Text"}[strings.Contains(t.Name(), "/Import")]
			expect.Equal(t, "post", []any{len(all), all[0].ID, all[0].Slug, all[0].Content}, []any{1, sample.ID, "mug", content})

			sample.ID = 0
			site.UpdatePost(site.AddPost(sample).ID, edit)
			expect.NoError(t, write(t.Context(), client, "mug"))
			expect.Equal(t, "posts, with one saved after the post was there", len(site.Posts("post")), 2)
		})
	}
}

func TestAnAuthorDoesNotDoubleWhatAnotherUserBegan(t *testing.T) {
	inBothWays(t, func(t *testing.T, site *wptest.Server, write writer) {
		author := connect(t, site, site.AddUser(wptest.User{Username: "ann", Role: "author"}), nil)
		leftover(t, site, write)
		if err := write(t.Context(), author, "mug"); !errors.Is(err, rest.ErrConflict) {
			t.Errorf("with the other's draft: %v", err)
		}
		expect.NoError(t, write(t.Context(), connect(t, site, site.Admin, nil), "mug"))
		if err := write(t.Context(), author, "mug"); err != nil && !errors.Is(err, rest.ErrForbidden) {
			t.Errorf("with the other's post: %v", err)
		}
		site.AddPost(wptest.Post{Slug: "pot", Status: "private"})
		if err := write(t.Context(), author, "pot"); !errors.Is(err, rest.ErrConflict) {
			t.Errorf("with the other's private post: %v", err)
		}
		expect.Equal(t, "posts", slugsOf(site.Posts("post")), []string{"private pot", "publish mug"})
	})
}

func TestOnlyOneOfSeveralRunsPublishesAnExistingDraft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := wptest.NewServer(t, wptest.InProcess())
		site.AddPost(wptest.Post{Slug: "mug", Status: "draft", Title: "Early"})
		site.Inject(wptest.Fault{Delay: time.Millisecond, Times: wptest.Always})
		client, job := connect(t, site, site.Admin, nil), jobFor("mug")
		job.Overwrite = true
		var runs sync.WaitGroup
		for range 3 {
			runs.Go(func() { expect.NoError(t, upsertEach(t.Context(), client, "mug")) })
			runs.Go(func() { expect.Must(client.Batch.Import(t.Context(), job))(t) })
		}
		runs.Wait()
		expect.Equal(t, "posts", slugsOf(site.Posts("post")), []string{"publish mug"})
		expect.Equal(t, "requests to publish", publishRequests(site), 1)
	})
}

func TestWhatWasNotKeptComesWithThePost(t *testing.T) {
	site := wptest.NewServer(t, wptest.InProcess())
	author := connect(t, site, site.AddUser(wptest.User{Username: "ann", Role: "author"}), nil)
	in := posts.Input{
		Title: new("Mug"), Content: new(`<p>Hi</p><iframe src="https://example.com"></iframe>`), Status: posts.StatusPublish,
		Tags: []int64{404}, FeaturedMedia: new(int64(404)), Meta: map[string]any{"price": 1},
	}
	check := func(what string, err error, id int64, created bool) {
		t.Helper()
		lost, _ := errors.AsType[*rest.NotKeptError](err)
		if lost == nil || len(lost.Fields) != 4 || lost.ID != id || id == 0 || lost.Created != created {
			t.Errorf("%s: item %d, error %v", what, id, err)
		}
	}
	for _, created := range []bool{true, false} {
		result, err := author.Posts.Upsert(t.Context(), "mug", in)
		check("Upsert", err, result.Post.ID, created)
		report, err := author.Batch.Import(t.Context(), batch.Job{Route: postsRoute, Overwrite: true, Items: []batch.Item{{Key: "pot", Input: in}}})
		check("Import", err, report[0].ID, created)
		expect.Equal(t, "outcome", report[0].Outcome, batch.Partial)
	}
	expect.Equal(t, "posts", slugsOf(site.Posts("post")), []string{"publish mug", "publish pot"})
}

func TestImportPublishesAnExistingDraftOrSaysWhyNot(t *testing.T) {
	site := wptest.NewServer(t, wptest.InProcess())
	site.AddPost(wptest.Post{Slug: "mug", Status: "draft", Title: "Mug"})
	site.AddPost(wptest.Post{Slug: "pot", Status: "draft", Title: "Pot"})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	client := connect(t, site, site.Admin, func(r *http.Request) (*http.Response, error) {
		if len(site.Requests()) > 100 {
			cancel()
		}
		return site.HTTPClient().Transport.RoundTrip(r)
	})
	report, _ := client.Batch.Import(ctx, batch.Job{Route: postsRoute, Overwrite: true, Items: []batch.Item{
		{Key: "mug", Input: posts.Input{Status: posts.StatusPublish}},
		{Key: "pot", Input: posts.Input{Status: posts.StatusPublish, Title: new("Pot"), Author: 404}},
	}})
	expect.Equal(t, "outcomes", []batch.Outcome{report[0].Outcome, report[1].Outcome}, []batch.Outcome{batch.Updated, batch.Refused})
	if refusal, _ := errors.AsType[*rest.Error](report[1].Err); refusal == nil || refusal.Code != "rest_invalid_author" {
		t.Errorf("error = %v", report[1].Err)
	}
	expect.Equal(t, "posts", slugsOf(site.Posts("post")), []string{"draft pot", "publish mug"})
	expect.Equal(t, "title", site.Posts("post")[0].Title, "Mug")
}

func TestAnUnchangedUpsertOfAnUnusualSlugClearsLeftoversAway(t *testing.T) {
	site := wptest.NewServer(t, wptest.InProcess())
	client := connect(t, site, site.Admin, nil)
	site.Inject(wptest.Fault{Method: http.MethodPost, Status: http.StatusGatewayTimeout, Late: true})
	_ = upsertEach(t.Context(), client, "Café")
	expect.NoError(t, upsertEach(t.Context(), client, "Café"))
	expect.Equal(t, "late requests", site.LandLate(), 1)
	expect.NoError(t, upsertEach(t.Context(), client, "Café"))
	expect.Equal(t, "posts", slugsOf(site.Posts("post")), []string{"publish cafe"})
}

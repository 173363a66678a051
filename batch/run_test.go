package batch_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
	"github.com/wordpress/wordpress/wptest"
)

func TestRunSplitsAndKeepsOrder(t *testing.T) {
	site, client := newSite(t)
	results, err := client.Batch.Run(t.Context(), creates(60), rest.Fields("id", "title"))
	expect.NoError(t, err)
	expect.Equal(t, "chunks", chunkSizes(t, site), []int{25, 25, 10})
	for i, result := range results {
		var post posts.Post
		expect.NoError(t, result.Decode(&post))
		if post.Title.Raw != fmt.Sprint("Post ", i) || post.ID != result.ID || post.Type != "" {
			t.Errorf("result %d has id %d and holds %+v", i, result.ID, post)
		}
	}
}

func TestChunkSizeCanOnlyLowerTheLimit(t *testing.T) {
	site, client := newSite(t)
	for _, size := range []int{20, 100} {
		_, err := client.Batch.Run(t.Context(), creates(30), batch.ChunkSize(size))
		expect.NoError(t, err)
	}
	expect.Equal(t, "chunks", chunkSizes(t, site), []int{20, 10, 25, 5})
}

func TestNoOperationsMakeNoRequests(t *testing.T) {
	site, client := newSite(t)
	results, err := client.Batch.Run(t.Context(), nil)
	expect.NoError(t, errors.Join(err, results.Err()))
	_, err = client.Batch.Import(t.Context(), batch.Job{Route: postsRoute})
	expect.NoError(t, err)
	expect.Equal(t, "requests", len(site.Requests()), 0)
}

func TestABlockedOptionsRequestLeavesTheStockLimit(t *testing.T) {
	site, client := newSite(t)
	site.Inject(wptest.Fault{Method: "OPTIONS", Status: 403, Times: wptest.Always})
	_, err := client.Batch.Run(t.Context(), creates(30))
	expect.NoError(t, err)
	expect.Equal(t, "chunks", chunkSizes(t, site), []int{25, 5})
}

// limitedSite refuses batches of more than three in the given way, and answers OPTIONS only if it states that.
func limitedSite(t *testing.T, refusal string, statesLimit bool) (client *wordpress.WordpressClient, sizes *[]int) {
	t.Helper()
	sizes = new([]int)
	mux := http.NewServeMux()
	mux.HandleFunc("POST /wp-json"+batchRoute, func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Requests []json.RawMessage }
		_ = json.NewDecoder(r.Body).Decode(&body)
		if *sizes = append(*sizes, len(body.Requests)); len(body.Requests) > 3 {
			http.Error(w, refusal, http.StatusBadRequest)
			return
		}
		w.WriteHeader(http.StatusMultiStatus)
		fmt.Fprintf(w, `{"responses":[%s]}`, strings.Repeat(`,{"status":201,"body":{"id":1}}`, len(body.Requests))[1:])
	})
	if statesLimit {
		mux.HandleFunc("OPTIONS /wp-json"+batchRoute, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `{"endpoints":[{"methods":["POST"],"args":{"requests":{"maxItems":3}}}]}`)
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	client, err := wordpress.Bootstrap(server.URL).Build()
	expect.NoError(t, err)
	t.Cleanup(func() { client.Close() })
	return client, sizes
}

func TestALowerLimitIsFoundHoweverTheSiteWordsIt(t *testing.T) {
	const (
		ownWords = `{"code":"too_many","message":"No.","data":{"status":400}}`
		named    = `{"code":"rest_invalid_param","message":"No.","data":{"status":400,"params":{"requests":"No."}}}`
		other    = `{"code":"rest_invalid_param","message":"No.","data":{"params":{"requests":"No."},"details":{"requests":{"code":"rest_not_in_enum"}}}}`
	)
	for _, tc := range []struct {
		refusal     string
		statesLimit bool
		sizes       []int
		want        string
	}{
		{ownWords, true, []int{8, 3, 3, 2}, "8 done"},
		{named, false, []int{8, 4, 2, 2, 2, 2}, "8 done"},
		{ownWords, false, []int{8}, "8 not run"},
		{other, false, []int{8}, "8 not run"},
	} {
		client, sizes := limitedSite(t, tc.refusal, tc.statesLimit)
		results, _ := client.Batch.Run(t.Context(), creates(8))
		expect.Equal(t, tc.refusal, runsOf(results), tc.want)
		expect.Equal(t, tc.refusal, *sizes, tc.sizes)
	}
}

func TestAReplyThatIsTooLargeIsNotTakenForARefusal(t *testing.T) {
	site, client := newSite(t, func(b *wordpress.Bootstrapper) { b.WithMaxResponseBytes(1000) })
	results, err := client.Batch.Run(t.Context(), creates(4))
	matches(t, err, rest.ErrTooLarge)
	expect.Equal(t, "outcomes", runsOf(results), "4 unknown")
	expect.Equal(t, "posts", len(site.Posts("post")), 4)
}

func TestARequestThatIsTooLargeIsSplit(t *testing.T) {
	site, client := newSite(t)
	site.Inject(wptest.Fault{Method: "POST", Status: 413, Times: 3})
	results, err := client.Batch.Run(t.Context(), creates(4))
	expect.NoError(t, err)
	expect.Equal(t, "outcomes", runsOf(results), "1 refused, 3 done")
	matches(t, results[0].Err, rest.ErrTooLarge)
}

func TestInvalidOperationsFailAloneAndAreNotSent(t *testing.T) {
	site, client := newSite(t)
	mine, other := site.AddPost(wptest.Post{Title: "Mine"}), site.AddPost(wptest.Post{Title: "Other"})
	for mention, op := range map[string]batch.Op{
		"would edit instead":    batch.Update(postsRoute, mine.ID, posts.Input{Title: new("x"), Extra: map[string]any{"id": other.ID}}),
		"leave the id out":      batch.Delete(postsRoute, mine.ID, rest.Param("id", fmt.Sprint(other.ID))),
		"must be a JSON object": batch.Create(postsRoute, "text"),
		"cannot encode":         batch.Create(postsRoute, map[string]any{"f": func() {}}),
		"only JSON":             batch.Create(postsRoute, rest.Bytes{}),
		"without a query":       batch.Trash(postsRoute+"?x=", mine.ID),
		"only POST, PUT":        batch.Request(rest.Request{Route: postsRoute}),
		"runs as one user":      batch.Create(postsRoute, nil, rest.Anonymous()),
		"give the credentials":  batch.Create(postsRoute, nil, rest.Header("Authorization", "Bearer another-user")),
		"a whole batch":         batch.Create(postsRoute, nil, rest.Header("X-WP-Nonce", "another-user")),
		"credentials to Run":    batch.Request(rest.Request{Method: "POST", Route: postsRoute, Header: http.Header{"cookie": {"another=user"}}}),
		"make it with Create":   {},
	} {
		site.ClearRequests()
		results, err := client.Batch.Run(t.Context(), []batch.Op{op, batch.Update(postsRoute, mine.ID, map[string]any{"id": mine.ID})})
		expect.NoError(t, err)
		expect.Equal(t, mention, runsOf(results), "1 refused, 1 done")
		expect.Equal(t, "chunks", chunkSizes(t, site), []int{1})
		mentions(t, results.Err(), mention)
	}
}

func TestAFailedRequestSortsTheOperations(t *testing.T) {
	const unknown, turnedAway = "25 done, 25 unknown, 10 not run", "25 done, 35 not run"
	for name, tc := range map[string]struct {
		fault wptest.Fault
		want  string
	}{
		"dropped reply":   {wptest.Fault{DropReply: true}, unknown},
		"gateway timeout": {wptest.Fault{Status: 504, AfterWrite: true}, unknown},
		"PHP fatal":       {wptest.Fault{Status: 500, Code: "internal_server_error", AfterWrite: true}, unknown},
		"plugin's wp_die": {wptest.Fault{Status: 403, Code: "wp_die", AfterWrite: true}, unknown},
		"page with a 200": {wptest.Fault{Status: 200, AfterWrite: true}, unknown},
		"maintenance":     {wptest.Fault{Status: 503, Code: "wp_die"}, turnedAway},
		"rate limit":      {wptest.Fault{Status: 429}, turnedAway},
		"firewall":        {wptest.Fault{Status: 403}, turnedAway},
	} {
		t.Run(name, func(t *testing.T) {
			eager := &retry.Policy{Methods: []string{"POST"}, BaseDelay: retry.NoDelay}
			site, client := newSite(t, func(b *wordpress.Bootstrapper) { b.WithRetryPolicy(eager) })
			tc.fault.Method, tc.fault.Skip = "POST", 1
			site.Inject(tc.fault)

			results, err := client.Batch.Run(t.Context(), creates(60), rest.Retry(eager))
			expect.Equal(t, "outcomes", runsOf(results), tc.want)
			expect.Equal(t, "chunks", chunkSizes(t, site), []int{25, 25})
			if err == nil || errors.Is(err, rest.ErrOutcomeUnknown) != (tc.want == unknown) {
				t.Errorf("got error %v", err)
			}
			for i, r := range results {
				if errors.Is(r.Err, rest.ErrOutcomeUnknown) != (r.Outcome == batch.Unknown) || errors.Is(r.Err, batch.ErrNotRun) != (r.Outcome == batch.NotRun) {
					t.Fatalf("result %d is %s, with error %v", i, r.Outcome, r.Err)
				}
			}
		})
	}
}

func TestRepliesThatCannotBeMatchedAreUnknown(t *testing.T) {
	for body, want := range map[string]string{
		`{"responses":[{"status":201,"body":{"id":1}}]}`:                   "2 unknown",
		`{"responses":[null,{"status":201,"headers":[],"body":{"id":1}}]}`: "1 unknown, 1 done",
		`{"responses":[{"status":201,"body":{"id":1}},{"sta`:               "2 unknown",
		`{"success":false}`: "2 unknown",
	} {
		site, client := newSite(t)
		site.Handle("POST "+batchRoute, func(w http.ResponseWriter, _ *http.Request) {
			if strings.Contains(body, "success") {
				w.WriteHeader(http.StatusBadRequest)
			}
			_, _ = io.WriteString(w, body)
		})
		results, _ := client.Batch.Run(t.Context(), creates(2))
		expect.Equal(t, body, runsOf(results), want)
	}
}

func TestCancellingBetweenRequestsLeavesNothingUnknown(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, client := newSite(t, afterEachBatch(cancel))
	results, err := client.Batch.Run(ctx, creates(30))
	matches(t, err, context.Canceled)
	expect.Equal(t, "outcomes", runsOf(results), "25 done, 5 not run")
}

func TestARunDoesNotCarryOnAtAnotherSite(t *testing.T) {
	other := wptest.NewServer(t)
	var client *wordpress.WordpressClient
	_, client = newSite(t, afterEachBatch(func() {
		expect.NoError(t, client.Reconfigure(func(b *wordpress.Bootstrapper) { b.WithSite(other.URL).WithoutAuth() }))
	}))
	results, err := client.Batch.Run(t.Context(), creates(30))
	matches(t, err, rest.ErrSiteChanged)
	expect.Equal(t, "outcomes", runsOf(results), "25 done, 5 not run")
}

func afterEachBatch(do func()) func(*wordpress.Bootstrapper) {
	return func(b *wordpress.Bootstrapper) {
		b.WithMiddleware(func(next rest.Doer) rest.Doer {
			return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
				if req.Method == http.MethodPost {
					defer do()
				}
				return next.Do(ctx, req)
			})
		})
	}
}

func TestIgnoredCredentialsStopTheRun(t *testing.T) {
	site, client := newSite(t)
	site.RevokeAppPassword(site.Admin.Username)
	results, err := client.Batch.Run(t.Context(), creates(60))
	matches(t, err, rest.ErrUnauthorized)
	expect.Equal(t, "outcomes", runsOf(results), "25 refused, 35 not run")

	results, err = client.Batch.Run(t.Context(), creates(2))
	expect.NoError(t, err) // it did not stop early
	matches(t, results[1].Err, rest.ErrUnauthorized)
}

func TestRequireAllValidateStopsAtTheInvalidRequest(t *testing.T) {
	site, client := newSite(t)
	ops := creates(60)
	ops[30] = batch.Create(postsRoute, posts.Input{Status: "bogus"})
	results, err := client.Batch.Run(t.Context(), ops, batch.RequireAllValidate())
	mentions(t, err, "rest_invalid_param")
	expect.Equal(t, "outcomes", runsOf(results), "25 done, 5 not run, 1 refused, 29 not run")

	ops[30] = batch.Create(postsRoute, "not an object")
	results, err = client.Batch.Run(t.Context(), ops, batch.RequireAllValidate())
	mentions(t, err, "operation 30")
	expect.Equal(t, "outcomes", runsOf(results), "30 not run, 1 refused, 29 not run")
	expect.Equal(t, "posts", len(site.Posts("post")), 25)
}

func TestABatchInvalidatesTheCache(t *testing.T) {
	site, client := newSite(t, func(b *wordpress.Bootstrapper) { b.WithCache(cache.Options{TTL: time.Hour}) })
	id := site.AddPost(wptest.Post{Title: "Old"}).ID
	_, err := client.Posts.Get(t.Context(), id)
	expect.NoError(t, err)
	_, err = client.Batch.Run(t.Context(), []batch.Op{batch.Update(postsRoute, id, posts.Input{Title: new("New")})})
	expect.NoError(t, err)
	post, err := client.Posts.Get(t.Context(), id)
	expect.NoError(t, err)
	expect.Equal(t, "title", post.Title.Rendered, "New")
}

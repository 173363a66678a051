package claim_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/wptest"
)

const postsRoute = "/wp/v2/posts"

func inputFor(key string) posts.Input {
	return posts.Input{Title: new("Title of " + key), Content: new("Text"), Status: posts.StatusPublish}
}

func jobFor(keys ...string) batch.Job {
	job := batch.Job{Route: postsRoute}
	for _, key := range keys {
		job.Items = append(job.Items, batch.Item{Key: key, Input: inputFor(key)})
	}
	return job
}

// A writer puts the posts for keys on the site, in one of the two ways that use claims.
type writer func(ctx context.Context, client *wordpress.WordpressClient, keys ...string) error

func upsertEach(ctx context.Context, client *wordpress.WordpressClient, keys ...string) (err error) {
	for _, key := range keys {
		_, failure := client.Posts.Upsert(ctx, key, inputFor(key))
		err = errors.Join(err, failure)
	}
	return err
}

func importAll(ctx context.Context, client *wordpress.WordpressClient, keys ...string) error {
	_, err := client.Batch.Import(ctx, jobFor(keys...))
	return err
}

var writers = map[string]writer{"Upsert": upsertEach, "Import": importAll}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func connect(t *testing.T, site *wptest.Server, user wptest.User, through transport) *wordpress.WordpressClient {
	t.Helper()
	if through == nil {
		through = site.HTTPClient().Transport.RoundTrip
	}
	client := expect.Must(wordpress.Bootstrap(site.URL).WithHTTPClient(&http.Client{Transport: through}).
		WithAuth(auth.AppPassword(user.Username, user.AppPassword)).Build())(t)
	t.Cleanup(func() { client.Close() })
	return client
}

func slugsOf(list []wptest.Post) (slugs []string) {
	for _, post := range list {
		slugs = append(slugs, post.Status+" "+post.Slug)
	}
	slices.Sort(slugs)
	return slugs
}

// A host delays, loses and stalls requests, and commits new rows out of the order of their ids.
type host struct {
	site         http.RoundTripper
	longestStall time.Duration

	mu          sync.Mutex
	uncommitted map[string]bool
}

var (
	errKilled = errors.New("the process is dead")
	newIDs    = regexp.MustCompile(`"id":(\d+)`)
)

// process returns the transport of a run that dies before its request number lifetime.
func (h *host) process(random *rand.Rand, lifetime int) transport {
	return func(r *http.Request) (*http.Response, error) {
		if lifetime--; lifetime < 0 {
			return nil, errKilled
		}
		upTo := func(d time.Duration) time.Duration { return time.Duration(random.Int64N(int64(d))) }
		r = r.Clone(context.WithoutCancel(r.Context()))
		if r.Body != nil {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
		}
		time.Sleep(upTo(100 * time.Millisecond))
		commit := upTo(300 * time.Millisecond)
		switch random.IntN(16) {
		case 0:
			time.AfterFunc(upTo(h.longestStall), func() { _, _ = h.serve(r, commit) })
		case 1:
			_, _ = h.serve(r, commit)
		default:
			return h.serve(r, commit)
		}
		return &http.Response{StatusCode: http.StatusGatewayTimeout, Header: http.Header{}, Body: http.NoBody, Request: r}, nil
	}
}

func (h *host) serve(r *http.Request, commit time.Duration) (*http.Response, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	resp, err := h.site.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	body, _ := io.ReadAll(resp.Body)
	var rows []map[string]json.RawMessage
	if total, err := strconv.Atoi(resp.Header.Get("X-Wp-Total")); err == nil && json.Unmarshal(body, &rows) == nil {
		total -= len(rows)
		rows = slices.DeleteFunc(rows, func(row map[string]json.RawMessage) bool { return h.uncommitted[string(row["id"])] })
		body, _ = json.Marshal(rows)
		resp.Header.Set("X-Wp-Total", strconv.Itoa(total+len(rows)))
	} else if r.Method == http.MethodPost {
		var fresh []string
		for _, id := range newIDs.FindAllSubmatch(body, -1) {
			if _, known := h.uncommitted[string(id[1])]; !known {
				h.uncommitted[string(id[1])], fresh = true, append(fresh, string(id[1]))
			}
		}
		h.mu.Unlock()
		time.Sleep(commit)
		h.mu.Lock()
		for _, id := range fresh {
			h.uncommitted[id] = false
		}
	}
	resp.Body, resp.ContentLength = io.NopCloser(bytes.NewReader(body)), -1
	return resp, nil
}

// publishRequests counts the writes that asked for publication. Real PHP runs the hook for each of two that overlap.
func publishRequests(site *wptest.Server) (n int) {
	for _, r := range site.Requests() {
		n += bytes.Count(r.Body, []byte(`"status":"publish"`))
	}
	return n
}

func TestRunsInAnyInterleavingPublishEachPostOnce(t *testing.T) {
	keys := []string{"a", "b", "c"}
	want := []string{"publish a", "publish b", "publish c"}
	for seed := range uint64(40) {
		synctest.Test(t, func(t *testing.T) {
			site, random := wptest.NewServer(t, wptest.InProcess()), rand.New(rand.NewPCG(seed, 0))
			// A stall beyond the patience has a second run send its publish too, but to the same post.
			patient := seed%2 == 0
			h := &host{site: site.HTTPClient().Transport, longestStall: map[bool]time.Duration{true: 5 * time.Second, false: time.Minute}[patient], uncommitted: map[string]bool{}}
			var runs sync.WaitGroup
			for n := range uint64(6) {
				client := connect(t, site, site.Admin, h.process(rand.New(rand.NewPCG(seed, n+1)), 2+random.IntN(60)))
				write, start := []writer{upsertEach, importAll}[random.IntN(2)], time.Duration(random.IntN(2)*random.IntN(20_000))*time.Millisecond
				if random.IntN(4) == 0 {
					time.AfterFunc(start+time.Duration(random.IntN(2000))*time.Millisecond, func() { client.Close() })
				}
				runs.Go(func() {
					time.Sleep(start)
					if write(t.Context(), client, keys...) == nil && !slices.Equal(slugsOf(site.Published()), want) {
						t.Errorf("seed %d: a run succeeded with only %v", seed, slugsOf(site.Published()))
					}
				})
			}
			runs.Wait()
			time.Sleep(2 * time.Minute)

			what := fmt.Sprint("seed ", seed)
			expect.NoError(t, []writer{upsertEach, importAll}[random.IntN(2)](t.Context(), connect(t, site, site.Admin, nil), keys...))
			expect.Equal(t, what+": posts", slugsOf(site.Posts("post")), want)
			expect.Equal(t, what+": publications", slugsOf(site.Published()), want)
			if patient {
				expect.Equal(t, what+": requests to publish", publishRequests(site), len(keys))
			}
		})
	}
}

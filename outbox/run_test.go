package outbox_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/outbox"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

func TestEachKindOfWriteArrives(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		old := r.site.AddPost(wptest.Post{Title: "Old"})
		r.add("create", publish("Hello World"))
		r.add("update", retitle(old.ID, "New"))
		r.add("trash", outbox.Trash(postsRoute, old.ID))
		r.add("delete", outbox.Delete(postsRoute, old.ID))
		r.add("upload", outbox.Request(rest.Request{Method: http.MethodPost, Route: "/wp/v2/media", Body: rest.Bytes{ContentType: "text/plain", Data: []byte("a\x00\xff")}},
			rest.Header("Content-Disposition", `attachment; filename="a.txt"`)))
		r.run()

		var post posts.Post
		expect.NoError(t, r.await("create", outbox.Done).Decode(&post))
		expect.Equal(t, "new post", []any{post.ID, post.Slug, post.Status, time.Since(post.DateGMT.Time) < time.Minute}, []any{r.get("create").ID, "hello-world", posts.StatusPublish, true})
		expect.NoError(t, r.await("trash", outbox.Done).Decode(&post))
		expect.Equal(t, "trashed post", []any{post.Title.Raw, post.Status}, []any{"New", posts.StatusTrash})
		expect.Equal(t, "deleted id", r.await("delete", outbox.Done).ID, old.ID)
		expect.Equal(t, "posts", len(r.site.Posts("post")), 1)
		file, _ := r.site.Media(r.await("upload", outbox.Done).ID)
		expect.Equal(t, "file", string(file.Data), "a\x00\xff")
	})
}

func TestWritesToOneItemKeepTheirOrder(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		id := r.site.AddPost(wptest.Post{Title: "Old"}).ID
		r.site.Inject(wptest.Fault{Method: http.MethodPut, Skip: 1, Times: 3, Status: 429})
		r.add("0", retitle(id, "0"))
		r.add("1", retitle(id, "1"))
		r.add("2", outbox.Request(rest.Request{Method: http.MethodPost, Route: fmt.Sprintf("wp/v2/posts/%d/", id), Body: posts.Input{Title: new("2")}}))
		r.add("3", retitle(id, "3"))
		r.run()
		r.await("3", outbox.Done)
		var got []string
		for _, req := range r.site.Requests() {
			if req.Method != http.MethodGet {
				got = append(got, strings.Split(string(req.Body), `"`)[3])
			}
		}
		expect.Equal(t, "titles sent", got, []string{"0", "1", "1", "1", "1", "2", "3"})
	})
}

func TestRefusedWriteStaysAndHoldsItsItem(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		id := r.site.AddPost(wptest.Post{Title: "Old"}).ID
		r.site.Inject(wptest.Fault{Method: http.MethodPut, Status: 403, Code: "rest_cannot_edit"})
		r.add("first", retitle(id, "First"))
		r.add("invalid", outbox.Update(postsRoute, id, posts.Input{Status: "nonsense"}))
		r.add("last", retitle(id, "Last"))
		stop := r.run()
		expect.Equal(t, "code", r.await("first", outbox.Refused, "403").Code, "rest_cannot_edit")
		r.add("other", tag("other"))
		r.await("other", outbox.Done)

		stop()
		time.Sleep(30 * 24 * time.Hour)
		r.run()
		time.Sleep(2 * time.Second)
		expect.Equal(t, "a month later", []any{r.get("first").State, string(r.get("first").Body), r.title(id)}, []any{outbox.Refused, `{"title":"First"}`, "Old"})
		fakesite.WantError(t, r.Retry(t.Context(), blog, "last"), rest.ErrConflict, "pending")
		fakesite.WantError(t, r.Discard(t.Context(), blog, "other"), rest.ErrConflict, "done")
		fakesite.WantError(t, r.Discard(t.Context(), blog, "none"), rest.ErrNotFound)

		expect.NoError(t, r.Retry(t.Context(), blog, "first"))
		r.await("invalid", outbox.Refused, "status")
		expect.Equal(t, "title", r.title(id), "First")
		expect.NoError(t, r.Discard(t.Context(), blog, "invalid"))
		r.await("last", outbox.Done)

		r.add("invalid", outbox.Update(postsRoute, id, posts.Input{Status: "nonsense"}))
		r.await("invalid", outbox.Discarded)
		r.add("invalid", retitle(id, "Corrected"))
		r.await("invalid", outbox.Done)
	})
}

func TestWriteThatTheSiteKeepsInPartIsListed(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.add("k", outbox.Create(postsRoute, posts.Input{Title: new("Mug"), Tags: []int64{999}}))
		r.run()
		expect.Equal(t, "title", r.title(r.await("k", outbox.Partial, "tags").ID), "Mug")
		fakesite.WantError(t, r.Retry(t.Context(), blog, "k"), rest.ErrConflict, "partial")
	})
}

func TestOutageAndRetryAfterAreWaitedOut(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.site.Inject(wptest.Fault{Status: 502, Times: wptest.Always})
		for i := range 10 {
			r.add(fmt.Sprint(i), tag(fmt.Sprint(i)))
		}
		r.run()
		time.Sleep(40 * time.Second)
		if sent := len(r.site.Requests()); sent > 20 || r.writes() != nil {
			t.Errorf("a site that is down got %d requests, with the writes %v", sent, r.writes())
		}
		r.site.ClearFaults()
		for i := range 10 {
			r.await(fmt.Sprint(i), outbox.Done)
		}

		r.site.Inject(wptest.Fault{Status: 429, RetryAfter: 20 * time.Second})
		r.site.ClearRequests()
		r.add("limited", tag("limited"))
		time.Sleep(time.Second)
		r.add("behind", tag("behind"))
		time.Sleep(18 * time.Second)
		expect.Equal(t, "requests during the wait", len(r.site.Requests()), 1)
		r.await("limited", outbox.Done)
		r.await("behind", outbox.Done)
	})
}

func TestHangingSiteHoldsUpNoOther(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.addSite("dead").Inject(wptest.Fault{Delay: time.Hour, Times: wptest.Always})
		for i := range 20 {
			expect.NoError(t, r.Enqueue(t.Context(), "dead", fmt.Sprint(i), tag("x")))
		}
		r.run()
		time.Sleep(time.Second)
		r.add("k", tag("x"))
		time.Sleep(time.Second)
		expect.Equal(t, "state", r.get("k").State, outbox.Done)
	})
}

func TestRevokedCredentialsPauseTheSite(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.add("before", tag("before"))
		r.run()
		r.await("before", outbox.Done)
		r.site.RevokeAppPassword(r.site.Admin.Username)
		r.add("after", publish("After"))
		time.Sleep(3 * time.Second)
		if paused := expect.Must(r.Paused(t.Context()))(t); !strings.Contains(paused[blog], "401") {
			t.Fatalf("paused: %v", paused)
		}
		r.site.ClearRequests()
		r.add("later", tag("later"))
		time.Sleep(5 * time.Second)
		expect.Equal(t, "requests while paused", len(r.site.Requests()), 0)

		r.connect(blog, r.site, r.site.Editor)
		fakesite.WantError(t, r.Resume(t.Context(), "blgo"), rest.ErrNotFound)
		expect.NoError(t, r.Resume(t.Context(), blog))
		r.await("after", outbox.Done)
		r.await("later", outbox.Done)
		expect.Equal(t, "paused", expect.Must(r.Paused(t.Context()))(t), map[string]string{})
	})
}

func TestFailedLoginPausesOnlyForAWrongPassword(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		login := func(password string) func(*wordpress.Bootstrapper) {
			return func(b *wordpress.Bootstrapper) { b.WithAuth(auth.JWT(r.site.Admin.Username, password)) }
		}
		r.connect(blog, r.site, r.site.Admin, login(r.site.Admin.Password))
		r.connect("wrong", r.site, r.site.Admin, login("wrong"))
		r.site.Inject(wptest.Fault{Route: "/jwt-auth/v1/token", Status: 503, Times: 4})
		r.add("k", tag("right"))
		expect.NoError(t, r.Enqueue(t.Context(), "wrong", "k", tag("wrong")))
		r.run()
		r.await("k", outbox.Done)
		time.Sleep(10 * time.Second)
		expect.Equal(t, "paused", slices.Collect(maps.Keys(expect.Must(r.Paused(t.Context()))(t))), []string{"wrong"})
	})
}

func TestFailureOfOneWriteIsNotTheSites(t *testing.T) {
	for name, fault := range map[string]wptest.Fault{
		"firewall": {Status: 403}, "route with a login of its own": {Status: 401, Code: "shop_login"}, "database error": {Status: 500, Code: "db_insert_error"},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(t *testing.T, r *rig) {
				fault.Method, fault.Route, fault.Times = http.MethodPost, tagsRoute, wptest.Always
				r.site.Inject(fault)
				r.add("k", tag("x"))
				r.run()
				r.await("k", outbox.Refused, fmt.Sprint(fault.Status))
				r.add("other", publish("Other"))
				r.await("other", outbox.Done)
			})
		})
	}
}

func TestWriteOfUnknownOutcomeIsParked(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.site.Inject(wptest.Fault{Method: http.MethodPost, DropReply: true})
		r.add("lost", tag("lost"))
		r.run()
		r.await("lost", outbox.Parked, "may have run")

		r.connect("picky", r.site, r.site.Admin, func(b *wordpress.Bootstrapper) {
			b.WithMiddleware(func(next rest.Doer) rest.Doer {
				return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
					if resp, err := next.Do(ctx, req); !req.IsWrite() {
						return resp, err
					}
					return nil, errors.New("the audit log is full")
				})
			})
		})
		expect.NoError(t, r.Enqueue(t.Context(), "picky", "k", tag("audited")))
		time.Sleep(5 * time.Second)
		expect.Equal(t, "after failing middleware", expect.Must(r.Get(t.Context(), "picky", "k"))(t).State, outbox.Parked)
		expect.Equal(t, "writes", len(r.writes()), 2)
	})
}

func TestLostReplyIsSettledByTheItem(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		id := r.site.AddPost(wptest.Post{Title: "Old"}).ID
		r.site.Inject(wptest.Fault{Method: http.MethodPut, DropReply: true})
		r.site.Inject(wptest.Fault{Method: http.MethodDelete, DropReply: true, Times: 2})
		r.add("update", retitle(id, "New"))
		r.add("trash", outbox.Trash(postsRoute, id))
		r.add("delete", outbox.Delete(postsRoute, id))
		r.run()
		r.await("delete", outbox.Done)
		item := fmt.Sprintf("%s/%d", postsRoute, id)
		expect.Equal(t, "writes", r.writes(), []string{"PUT " + item, "DELETE " + item, "DELETE " + item, "DELETE " + item})
	})
}

func TestLateUpdateCannotLandOnItsSuccessor(t *testing.T) {
	for _, late := range []string{"Old", "First"} { // a read cannot tell whether the first has landed
		t.Run(late, func(t *testing.T) {
			withRig(t, func(t *testing.T, r *rig) {
				id := r.site.AddPost(wptest.Post{Title: "Old"}).ID
				r.site.Inject(wptest.Fault{Method: http.MethodPut, Status: 504, Late: true})
				r.add("late", retitle(id, late))
				r.add("last", retitle(id, "Last"))
				r.run()
				time.Sleep(15 * time.Second)
				r.site.LandLate()
				r.await("late", outbox.Parked, "504")
				expect.NoError(t, r.Discard(t.Context(), blog, "late"))
				time.Sleep(time.Second)
				expect.Equal(t, "title", r.title(id), "Last")
			})
		})
	}
}

func TestStopLetsRequestsFinishAndAStandbyTakesOver(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.site.Inject(wptest.Fault{Method: http.MethodPost, Delay: 5 * time.Second, AfterWrite: true})
		r.add("slow", tag("slow"))
		stop := r.run()
		time.Sleep(time.Second)
		r.open()
		r.run()
		time.Sleep(time.Second)
		stop()
		expect.Equal(t, "state at the stop", r.get("slow").State, outbox.Done)
		r.add("next", tag("next"))
		r.await("next", outbox.Done)
		expect.Equal(t, "writes", len(r.writes()), 2)
	})
}

func TestRunnerThatLostItsSiteSendsNothing(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		id := r.site.AddPost(wptest.Post{Title: "Old"}).ID
		// The read before the update outlasts no look at the database, so only the check before sending can stop it.
		r.site.Inject(wptest.Fault{Route: postsRoute + "/*", Delay: 20 * time.Millisecond})
		r.add("k", retitle(id, "New"))
		r.run()
		for !slices.ContainsFunc(r.site.Requests(), func(req wptest.Request) bool { return strings.HasPrefix(req.Route, postsRoute) }) {
			time.Sleep(time.Millisecond)
		}
		expect.Must(r.DB().Exec(`UPDATE outbox_sites SET shift = shift + 1`))(t)
		time.Sleep(10 * time.Second)
		expect.Equal(t, "writes during the other's lease", r.writes(), nil)
		r.await("k", outbox.Done)
	})
}

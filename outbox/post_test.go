package outbox_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/outbox"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

func TestPostIsPublishedOnce(t *testing.T) {
	late := func(method string) wptest.Fault { return wptest.Fault{Method: method, Status: 504, Late: true} }
	lost := func(method string) wptest.Fault { return wptest.Fault{Method: method, DropReply: true} }
	for name, faults := range map[string][]wptest.Fault{
		"lost replies":                {lost(http.MethodPost), lost(http.MethodPut)},
		"late draft":                  {late(http.MethodPost)},
		"late publish":                {late(http.MethodPut)},
		"late publish, late deletion": {late(http.MethodPut), late(http.MethodDelete)},
		"late publish, lost deletion": {late(http.MethodPut), lost(http.MethodDelete)},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(t *testing.T, r *rig) {
				for _, fault := range faults {
					r.site.Inject(fault)
				}
				r.add("create", publish("First"))
				r.run()
				id := r.await("create", outbox.Done).ID
				r.add("update", retitle(id, "Second"))
				r.await("update", outbox.Done)
				r.site.LandLate()
				time.Sleep(5 * time.Second)

				expect.Equal(t, "times published", len(r.site.Published()), 1)
				all := r.site.Posts("post")
				expect.Equal(t, "posts", []any{len(all), all[0].ID, all[0].Title, all[0].Slug, all[0].Status}, []any{1, id, "Second", "first", "publish"})
			})
		})
	}
}

func TestCustomTypeIsPublishedOnceWithItsOwnSlugAndDate(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.site.RegisterPostType(wptest.PostType{Name: "event", Namespace: "shop/v1", RESTBase: "events"})
		r.site.Inject(wptest.Fault{Method: http.MethodPost, DropReply: true})
		date := time.Now().Add(-72 * time.Hour).UTC()
		r.add("k", outbox.Create("/shop/v1/events", posts.Input{Title: new("Fair"), Slug: new("spring"), DateGMT: date}, rest.Param("status", "publish")))
		r.run()
		r.await("k", outbox.Done)
		published := r.site.Published()
		expect.Equal(t, "published", []any{len(published), published[0].Slug, published[0].Date.Equal(date)}, []any{1, "spring", true})
	})
}

func TestPublishThatLandsAsItsDraftIsDeletedIsParked(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.site.Inject(wptest.Fault{Method: http.MethodPut, Status: 504, Late: true})
		r.site.Inject(wptest.Fault{Method: http.MethodDelete, Delay: 5 * time.Second})
		r.add("k", publish("First"))
		r.run()
		time.Sleep(15 * time.Second)
		r.site.LandLate()
		r.await("k", outbox.Parked, "may have been announced")
		expect.Equal(t, "times published", len(r.site.Published()), 1)
	})
}

func TestRefusedPostKeepsItsDraftUntilItIsDiscarded(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.site.Inject(wptest.Fault{Method: http.MethodPut, Status: 403, Code: "rest_cannot_publish", Times: 3})
		r.run()
		ids := map[string]int64{}
		for _, key := range []string{"retried", "discarded", "edited"} {
			r.add(key, publish(key))
			r.await(key, outbox.Refused)
		}
		for _, draft := range r.site.Posts("post") {
			ids[draft.Title] = draft.ID
		}
		r.site.UpdatePost(ids["edited"], func(p *wptest.Post) { p.Content, p.Modified = "An editor's words", time.Now() })
		expect.NoError(t, r.Retry(t.Context(), blog, "retried"))
		expect.NoError(t, r.Discard(t.Context(), blog, "discarded"))
		expect.NoError(t, r.Discard(t.Context(), blog, "edited"))
		expect.Equal(t, "id", r.await("retried", outbox.Done).ID, ids["retried"])
		time.Sleep(time.Second)
		expect.Equal(t, "titles", []string{r.title(ids["discarded"]), r.title(ids["edited"])}, []string{"", "edited"})
	})
}

package mirror_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/terms"
	"github.com/wordpress/wordpress/wptest"
)

func TestSyncFindsEveryKindOfChange(t *testing.T) {
	t.Parallel()
	site := newFixture(t, 5)
	site.AddPost(wptest.Post{Title: "Scheduled", Date: site.now().Add(time.Hour)})
	copied := site.follow(posts.Query{})
	copied.expect(t, "added 1", "added 2", "added 3", "added 4", "added 5")
	copied.expect(t)

	site.wait(2 * time.Hour)
	site.retitle(1, "Edited")
	site.UpdatePost(2, func(p *wptest.Post) { p.Status = "draft" })
	expect.Must(site.client.Posts.Trash(t.Context(), 3))(t)
	site.DeletePost(4)
	site.changeQuietly(6, func(p *wptest.Post) { p.Status = "publish" })
	site.AddPost(wptest.Post{Title: "Backdated", Date: site.now().AddDate(-5, 0, 0)})
	copied.expect(t, "changed 1", "added 6", "added 7", "removed 2", "removed 3", "removed 4")

	site.retitle(1, "Edited in the same second")
	copied.expect(t, "changed 1")
	if got := copied.items[1].Title.Rendered; got != "Edited in the same second" {
		t.Errorf("title %q", got)
	}
	site.wait(time.Minute)
	copied.expect(t)
}

func TestSyncSeesAListedPostGoLive(t *testing.T) {
	t.Parallel()
	site := newFixture(t, 1)
	site.AddPost(wptest.Post{Date: site.now().Add(48 * time.Hour), Modified: site.now().Add(-48 * time.Hour)})
	site.AddPost(wptest.Post{Date: site.now().Add(96 * time.Hour)})
	copied := site.follow(everyStatus).catchUp(t)

	site.wait(49 * time.Hour)
	site.changeQuietly(2, func(p *wptest.Post) { p.Status = "publish" })
	site.retitle(3, "Edited while scheduled")
	copied.expect(t, "changed 2", "changed 3")
}

func TestAQuietRunDownloadsNoItems(t *testing.T) {
	t.Parallel()
	site := newFixture(t, 250)
	site.AddPost(wptest.Post{Date: site.now().Add(48 * time.Hour)})
	copied := site.follow(everyStatus, rest.Embed(), rest.Edit()).catchUp(t)
	stored := copied.stored

	site.wait(time.Hour)
	site.ClearRequests()
	copied.expect(t)
	for _, req := range site.Requests() {
		if req.Route == postsRoute && !req.Query.Has("_fields") || req.Query.Has("_embed") {
			t.Errorf("%s?%s downloads whole items", req.Route, req.Query.Encode())
		}
	}
	if copied.stored != stored {
		t.Error("the checkpoint moved")
	}
}

func TestSyncFindsAnEditAfterTheClocksGoBack(t *testing.T) {
	t.Parallel()
	for _, indexBlocked := range []bool{false, true} {
		site := newFixture(t, 2, wptest.WithTimezone(expect.Must(time.LoadLocation("America/New_York"))(t)))
		if indexBlocked {
			site.Inject(wptest.Fault{Route: "/", Status: http.StatusForbidden, Times: wptest.Always})
		}
		site.wait(40 * time.Minute) // 01:40 summer time
		site.retitle(1, "Before")
		site.wait(10 * time.Minute)
		copied := site.follow(posts.Query{}).catchUp(t)

		site.wait(20 * time.Minute) // 01:10 winter time
		site.retitle(2, "After")
		copied.expect(t, "changed 2")
	}
}

func TestSyncFindsChangesToMetaAndTermsAndARestoredBackup(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		fields      []string
		hiddenRoute string
	}{
		"whole items":       {},
		"some fields":       {fields: []string{"title", "meta.colour", "tags"}},
		"taxonomies hidden": {hiddenRoute: "/wp/v2/taxonomies"},
	} {
		t.Run(name, func(t *testing.T) {
			site := newFixture(t, 4)
			site.RegisterMeta("post", wptest.Meta{Key: "colour", Type: "string"})
			if tc.hiddenRoute != "" {
				site.Inject(wptest.Fault{Route: tc.hiddenRoute, Status: http.StatusForbidden, Times: wptest.Always})
			}
			tag := site.AddTerm(wptest.Term{Taxonomy: "post_tag", Name: "Tide"})
			copied := site.follow(posts.Query{}, rest.Fields(tc.fields...)).catchUp(t)

			site.changeQuietly(1, func(p *wptest.Post) { p.Meta = map[string]any{"colour": "red"} })
			site.changeQuietly(2, func(p *wptest.Post) { p.Terms = map[string][]int64{"post_tag": {tag.ID}} })
			site.UpdatePost(3, func(p *wptest.Post) { p.Title, p.Modified = "Last year's", site.now().AddDate(-1, 0, 0) })
			copied.expect(t, "changed 1", "changed 2", "changed 3")

			site.ClearRequests()
			copied.expect(t)
			for _, req := range site.Requests() {
				if req.Query.Has("include") {
					t.Errorf("a quiet run downloads %s", req.Query.Get("include"))
				}
			}
		})
	}
}

func TestSyncFollowsAShopByItsOwnDatesAndFields(t *testing.T) {
	t.Parallel()
	site := newFixture(t, 0)
	related, stock, downloads := 0, 5, 0
	site.Handle("GET /wc/v3/products", func(w http.ResponseWriter, r *http.Request) {
		item := `[{"stock_quantity":%d,"id":7,"date_modified_gmt":"2020-01-01T00:00:00","related_ids":[%d]}]`
		if related++; !r.URL.Query().Has("_fields") {
			item = `[{"id":7,"date_modified_gmt":"2020-01-01T00:00:00","stock_quantity":%d,"related_ids":[%d]}]`
			downloads++
		}
		w.Header().Set("X-WP-Total", "1")
		fmt.Fprintf(w, item, stock, related)
	})
	copied := &follower[json.RawMessage]{feed: mirror.New[json.RawMessage](site.client, "/wc/v3/products", nil)}
	copied.expect(t, "added 7")
	copied.expect(t)
	expect.Equal(t, "downloads", downloads, 1)
	stock--
	copied.expect(t, "changed 7")
	copied.full = true
	copied.expect(t)
}

func TestSyncRechecksAFreshUpload(t *testing.T) {
	t.Parallel()
	site := newFixture(t, 0)
	file := site.AddMedia(wptest.Media{Filename: "notes.txt", Data: []byte("notes")})
	site.wait(time.Minute)
	copied := &follower[json.RawMessage]{feed: mirror.New[json.RawMessage](site.client, "wp/v2/media/", nil)}
	copied.catchUp(t)

	site.changeQuietly(file.ID, func(p *wptest.Post) { p.Title = "Processed" })
	copied.expect(t, fmt.Sprint("changed ", file.ID))
}

func TestOnlyFullSyncFindsTextThatChangedWithoutAnEdit(t *testing.T) {
	t.Parallel()
	site := newFixture(t, 3)
	copied := site.follow(posts.Query{}).catchUp(t)
	site.changeQuietly(2, func(p *wptest.Post) { p.Title = "Quietly" })
	site.DeletePost(3)
	copied.expect(t, "removed 3")
	copied.full = true
	copied.expect(t, "changed 2")
}

func TestSyncComparesItemsThatHaveNoDate(t *testing.T) {
	t.Parallel()
	site := newFixture(t, 0)
	renamed, deleted := site.AddTerm(wptest.Term{Name: "Old"}), site.AddTerm(wptest.Term{Name: "Doomed"})
	copied := &follower[terms.Term]{feed: mirror.Of(site.client, site.client.Categories, terms.Query{})}
	copied.catchUp(t).expect(t)

	expect.Must(site.client.Categories.Update(t.Context(), renamed.ID, terms.Input{Name: new("New")}))(t)
	if err := site.client.Categories.Delete(t.Context(), deleted.ID); err != nil {
		t.Fatal(err)
	}
	copied.expect(t, fmt.Sprint("changed ", renamed.ID), fmt.Sprint("removed ", deleted.ID))
}

func TestSyncStaysWithinTheQuery(t *testing.T) {
	t.Parallel()
	site := newFixture(t, 6)
	since := site.now().Add(-48 * time.Hour).Format(time.RFC3339)
	q := url.Values{"include[]": {"1", "2", "3"}, "search": {"Post"}, "modified_after": {since}, "per_page": {"2"}}
	copied := &follower[json.RawMessage]{feed: mirror.New[json.RawMessage](site.client, postsRoute, q, rest.Fields("title"))}
	copied.expect(t, "added 1", "added 2", "added 3")

	site.retitle(1, "Post, edited")
	site.retitle(2, "No match")
	site.retitle(5, "Post outside")
	copied.expect(t, "changed 1", "removed 2")
	want := `{"id":1,"modified_gmt":"2026-11-01T05:00:00","status":"publish","title":{"rendered":"Post, edited"}}`
	if got := string(*copied.items[1]); got != want {
		t.Errorf("item %s, want %s", got, want)
	}
}

func TestSyncServesAPluginRouteThatOnlyLists(t *testing.T) {
	t.Parallel()
	site := newFixture(t, 0)
	rows := []string{`{"id":7,"status":3,"total":"1"}`, `{"id":2,"total":"2"}`}
	site.Handle("GET /shop/v1/orders", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-WP-Total", fmt.Sprint(len(rows)))
		fmt.Fprintf(w, "[%s]", strings.Join(rows, ","))
	})
	type order struct{ Total float64 }
	copied := &follower[order]{feed: mirror.New[order](site.client, "/shop/v1/orders", nil)}
	copied.expect(t, "added 2", "added 7")

	rows = []string{`{"id":7,"status":3,"total":"9.5"}`}
	copied.expect(t, "changed 7", "removed 2")
	if got := copied.items[7].Total; got != 9.5 {
		t.Errorf("total %v", got)
	}
}

func TestACopyConvergesDespiteChurnAndFailures(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 1))
		site := newFixture(t, 130, wptest.WithoutRequestLog())
		copied := site.follow(posts.Query{}, rest.Fields("title"))
		site.intercept = func(*rest.Request) *rest.Response {
			all := site.Posts("post")
			id := all[random.IntN(len(all))].ID
			switch random.IntN(12) {
			case 0:
				date := http.Header{"Date": {site.now().UTC().Format(http.TimeFormat)}}
				return &rest.Response{StatusCode: http.StatusBadGateway, Header: date, Body: []byte("<html>Bad gateway</html>")}
			case 1:
				site.DeletePost(id)
			case 2:
				site.AddPost(wptest.Post{Title: "New", Date: site.now().Add(-time.Duration(random.IntN(2)) * 999 * time.Hour)})
			case 3, 4:
				site.UpdatePost(id, func(p *wptest.Post) { p.Status = []string{"draft", "publish"}[random.IntN(2)] })
			case 5, 6:
				site.wait(4 * time.Second)
			default:
				site.retitle(id, fmt.Sprint(random.Int()))
			}
			return nil
		}
		for range 25 {
			_, _ = copied.try(t) // many fail
		}
		site.intercept = nil
		copied.catchUp(t)

		want, got := map[int64]string{}, map[int64]string{}
		for _, post := range site.Posts("post") {
			if post.Status == "publish" {
				want[post.ID] = post.Title
			}
		}
		for id, post := range copied.items {
			got[id] = post.Title.Rendered
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("seed %d: titles (-site +copy):\n%s", seed, diff)
		}
	}
}

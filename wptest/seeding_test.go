package wptest_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/wordpress/wordpress/wptest"
)

func TestSeedsShowInTheAPI(t *testing.T) {
	noon := time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)
	site := wptest.NewServer(t, wptest.WithTimezone(kolkata), wptest.WithClock(func() time.Time { return noon }))
	site.RegisterMeta("post", wptest.Meta{Key: "rank", Type: "integer"})
	ann := site.AddUser(wptest.User{Username: "ann", Role: "author"})
	tag := site.AddTerm(wptest.Term{Taxonomy: "post_tag", Name: "R&D"})
	logo := site.AddMedia(wptest.Media{Filename: "my logo.png", Data: tinyPNG(t)})
	post := site.AddPost(wptest.Post{ID: 40, Title: "Hello", Author: ann.ID, FeaturedMedia: logo.ID,
		Terms: map[string][]int64{"post_tag": {tag.ID}}, Meta: map[string]any{"rank": "not a number"}})
	site.AddComment(wptest.Comment{Post: post.ID, Author: site.Editor.ID, Content: "Nice"})

	expectReply(t, site, "GET /wp/v2/posts/40?_embed", "", "slug date date_gmt meta.rank _embedded.author.0.name _embedded.wp:term.*.*.name _embedded.replies.0.0.author_name",
		`200 "hello" "2024-05-01T17:30:00" "2024-05-01T12:00:00" null "ann" [["Uncategorized"],["R&amp;D"]] "editor"`)
	expectReply(t, site, "GET /wp/v2/media", "", "*.source_url", `200 ["`+site.URL+`/wp-content/uploads/2024/05/my-logo.png"]`)
	expectReply(t, site, createPost, titled, "id", "201 41")
}

func TestWritesShowInTheStoredRows(t *testing.T) {
	site := wptest.NewServer(t)
	site.RegisterMeta("post", wptest.Meta{Key: "rank", Type: "integer"})
	expectReply(t, site, createPost, `{"title":"Hello","status":"publish","meta":{"rank":3}}`, "id", "201 1")
	expectReply(t, site, "POST /wp/v2/tags", `{"name":"Go"}`, "", "201")
	expectReply(t, site, "POST /wp/v2/comments", `{"post":1,"content":"Nice"}`, "", "201")
	expectReply(t, site, "DELETE /wp/v2/users/2?force=true&reassign=1", "", "", "200")

	if post, ok := site.Post(1); !ok || post.Title != "Hello" || post.Meta["rank"] != json.Number("3") {
		t.Errorf("Post(1) = %+v, %v", post, ok)
	}
	if diff := cmp.Diff([]wptest.Term{{ID: 2, Taxonomy: "post_tag", Name: "Go", Slug: "go"}}, site.Terms("post_tag")); diff != "" {
		t.Error(diff)
	}
	if got := site.Comments(); len(got) != 1 || got[0].Content != "Nice" || got[0].Author != site.Admin.ID {
		t.Errorf("Comments() = %+v", got)
	}
	if diff := cmp.Diff([]wptest.User{site.Admin, site.Subscriber}, site.Users()); diff != "" {
		t.Error(diff)
	}
}

func TestSeededDraftsShareSlugs(t *testing.T) {
	site := wptest.NewServer(t)
	var got []string
	for _, status := range []string{"publish", "draft", "draft", "pending", "publish"} {
		got = append(got, site.AddPost(wptest.Post{Title: "x", Slug: "same", Status: status}).Slug)
	}
	if diff := cmp.Diff([]string{"same", "same", "same", "same", "same-2"}, got); diff != "" {
		t.Error(diff)
	}
	expectReply(t, site, "GET /wp/v2/posts?slug=same&status=any", "", "*.id", "200 [4,3,2,1]")
}

func TestAFreedSlugNumberIsUsedAgain(t *testing.T) {
	site := wptest.NewServer(t)
	for range 5 {
		site.AddPost(wptest.Post{Title: "Same"})
	}
	if got := site.UpdatePost(3, func(p *wptest.Post) { p.Slug = "same" }).Slug; got != "same-3" {
		t.Errorf("asking for the taken slug again gave %q, want same-3", got)
	}
	if !site.DeletePost(2) || site.DeletePost(2) {
		t.Error("DeletePost did not report true and then false")
	}
	for _, want := range []string{"same-2", "same-6"} {
		if got := site.AddPost(wptest.Post{Title: "Same"}).Slug; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSeedsAreCopied(t *testing.T) {
	site := wptest.NewServer(t)
	meta := map[string]any{"footnotes": "kept"}
	post := site.AddPost(wptest.Post{Title: "x", Meta: meta})
	meta["footnotes"], post.Meta["footnotes"], site.Posts("post")[0].Terms["category"][0] = "a", "b", 9
	expectReply(t, site, "GET /wp/v2/posts/1", "", "meta.footnotes categories", `200 "kept" [1]`)
}

func TestScheduledPostIsPublishedWithoutTouchingModified(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := wptest.NewServer(t, wptest.InProcess())
		site.AddPost(wptest.Post{Title: "Soon", Date: time.Now().Add(time.Hour)})
		time.Sleep(time.Minute)
		site.UpdatePost(1, func(p *wptest.Post) { p.Content = "Edited" })
		expectReply(t, site, "GET /wp/v2/posts", "", ".", "200 []")
		time.Sleep(time.Hour)
		expectReply(t, site, "GET /wp/v2/posts", "", "*.modified", `200 ["2000-01-01T00:01:00"]`)
	})
}

func TestOnlyAWalkByIDSurvivesShuffledTies(t *testing.T) {
	site := wptest.NewServer(t, wptest.ShuffleTies())
	for range 60 {
		site.AddPost(wptest.Post{Title: "x", Date: time.Unix(1e9, 0)})
	}
	distinct := func(orderby string) int {
		seen := map[any]bool{}
		for page := range 6 {
			got, err := send(site, adminRequest(t, site, fmt.Sprintf("GET /wp/v2/posts?orderby=%s&page=%d", orderby, page+1), ""))
			if err != nil {
				t.Fatal(err)
			}
			for _, id := range pick(got.body, []string{"*", "id"}).([]any) {
				seen[id] = true
			}
		}
		return len(seen)
	}
	if byDate, byID := distinct("date"), distinct("id"); byDate >= 60 || byID != 60 {
		t.Errorf("saw %d posts by date and %d by id, want fewer than 60 and 60", byDate, byID)
	}
}

func TestLargeSitePagesInOrderAfterDeletions(t *testing.T) {
	site := wptest.NewServer(t)
	var ids []int64
	for i := range 2000 {
		post := site.AddPost(wptest.Post{Title: "x", Date: time.Unix(1e9+int64(i), 0)})
		if ids = append(ids, post.ID); i%3 == 0 && i > 0 {
			site.DeletePost(ids[len(ids)/2])
			ids = slices.Delete(ids, len(ids)/2, len(ids)/2+1)
		}
	}
	slices.Reverse(ids)
	for _, offset := range []int{1, 255, 700, len(ids) - 2} {
		expectReply(t, site, fmt.Sprintf("GET /wp/v2/posts?per_page=2&offset=%d", offset), "", "*.id @X-WP-Total",
			fmt.Sprintf(`200 [%d,%d] "%d"`, ids[offset], ids[offset+1], len(ids)))
	}
}

func TestBadSetupStopsTheTestAndSaysWhy(t *testing.T) {
	for want, setUp := range map[string]func(*wptest.Server){
		`post type "film" is not registered`:   func(s *wptest.Server) { s.AddPost(wptest.Post{Type: "film"}) },
		`post status "published"`:              func(s *wptest.Server) { s.AddPost(wptest.Post{Status: "published"}) },
		`has no term 9`:                        func(s *wptest.Server) { s.AddPost(wptest.Post{Terms: map[string][]int64{"category": {9}}}) },
		`no post 9 to update`:                  func(s *wptest.Server) { s.UpdatePost(9, func(*wptest.Post) {}) },
		`taxonomy "tags" is not registered`:    func(s *wptest.Server) { s.Terms("tags") },
		`A term with this name exists`:         func(s *wptest.Server) { s.AddTerm(wptest.Term{Name: "Uncategorized"}) },
		`no role king`:                         func(s *wptest.Server) { s.AddUser(wptest.User{Username: "x", Role: "king"}) },
		`no post 9 to comment on`:              func(s *wptest.Server) { s.AddComment(wptest.Comment{Post: 9}) },
		`refuse the file "x.exe"`:              func(s *wptest.Server) { s.AddMedia(wptest.Media{Filename: "x.exe"}) },
		`/wp/v2/posts is taken`:                func(s *wptest.Server) { s.RegisterPostType(wptest.PostType{Name: "posts"}) },
		`unknown type "int"`:                   func(s *wptest.Server) { s.RegisterMeta("post", wptest.Meta{Key: "k", Type: "int"}) },
		`has no Run`:                           func(s *wptest.Server) { s.RegisterAbility(wptest.Ability{Name: "a/b"}) },
		`.pptx files are not modelled`:         func(s *wptest.Server) { s.AddMedia(wptest.Media{Filename: "x.pptx"}) },
		`"/wp/v2/posts?page=2" is not a route`: func(s *wptest.Server) { s.Inject(wptest.Fault{Route: "/wp/v2/posts?page=2"}) },
		`leave out the site's address`:         func(s *wptest.Server) { s.Handle("GET "+s.URL+"/shop/v1/x", http.NotFound) },
		`needs a Status`:                       func(s *wptest.Server) { s.Inject(wptest.Fault{RetryAfter: time.Second}) },
	} {
		watched, stopped := &watchedTest{TB: t}, make(chan struct{})
		site := wptest.NewServer(watched, wptest.InProcess())
		go func() {
			defer close(stopped)
			setUp(site)
			t.Errorf("the test went on, want it stopped with %q", want)
		}()
		if <-stopped; !strings.Contains(watched.reported(), want) {
			t.Errorf("reported %q, want %q", watched.reported(), want)
		}
	}
}

func TestBadSetupPanicsOutsideATest(t *testing.T) {
	site := wptest.New()
	defer site.Close()
	defer func() {
		if got := recover(); got != `wptest: post type "film" is not registered` {
			t.Errorf("recovered %v", got)
		}
	}()
	site.AddPost(wptest.Post{Type: "film"})
}

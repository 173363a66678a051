package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/wptest"
)

func picture(width int) string {
	var out bytes.Buffer
	_ = png.Encode(&out, image.NewGray(image.Rect(0, 0, width, 1)))
	return out.String()
}

type files map[string]string

func (all files) saveIn(t testing.TB, dir string) string {
	t.Helper()
	for name, content := range all {
		expect.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		expect.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

func (all files) save(t testing.TB) string { return all.saveIn(t, t.TempDir()) }

func replaceIn(t *testing.T, dir, name, old, with string) {
	t.Helper()
	before := read(t, filepath.Join(dir, name))
	contains(t, before, old)
	files{name: strings.Replace(before, old, with, 1)}.saveIn(t, dir)
}

// articles link to each other, and share an image under two names.
var articles = files{
	"md-one.md": "---\ntitle: Salt & <pepper>\nstatus: publish\ndate: 2024-03-01 09:30\ncategories: [MD News > MD Local]\ntags: MD R&D, md-shop\n" +
		"featured_image: img/door.png\n---\n\nSee [two](sub/MD%20Two.md#setup).[^n]\n\n![Door](img/door.png)\n\n[^n]: A \\[note] é.\n",
	"sub/MD Two.md":  "---\nstatus: publish\n---\n# Second\n\n## Setup\n\n[Back](../md-one.md) to [a draft](../md-three.md) ![](same.png)\n",
	"md-three.md":    "Only text.\n",
	"img/door.png":   picture(3),
	"sub/same.png":   picture(3),
	".git/hidden.md": "[bad](gone.md)",
}

// writes counts the requests that could change the site, and starts again.
func writes(site *wptest.Server) (count int) {
	for _, r := range site.Requests() {
		if r.Method != http.MethodGet && r.Method != http.MethodOptions {
			count++
		}
	}
	site.ClearRequests()
	return count
}

func postAt(t *testing.T, site *wptest.Server, slug string) wptest.Post {
	t.Helper()
	for _, post := range site.Posts("post") {
		if post.Slug == slug {
			return post
		}
	}
	t.Fatalf("no post has the slug %q", slug)
	return wptest.Post{}
}

func TestPublishWritesOnceAndGivesTheSameForWindowsFiles(t *testing.T) {
	t.Parallel()
	site := wptest.NewServer(t)
	dir := articles.save(t)
	got := admin(site).run(t, 0, "publish", "--dry-run", dir)
	expect.Equal(t, "announced", strings.Count(got.stdout, "would create "), 3)
	expect.Equal(t, "writes of a dry run", writes(site), 0)

	contains(t, admin(site).run(t, 0, "publish", dir).stderr, "3 created, 0 updated, 0 unchanged")
	one, two := postAt(t, site, "md-one"), postAt(t, site, "md-two")
	expect.Equal(t, "titles", []string{one.Title, two.Title}, []string{"Salt &amp; &lt;pepper&gt;", "Second"})
	expect.Equal(t, "default status", postAt(t, site, "md-three").Status, "draft")
	for _, announced := range site.Published() {
		expect.Equal(t, "content when announced", announced.Content, postAt(t, site, announced.Slug).Content)
	}
	writes(site)

	for form := range resaved(t, "") {
		for name, content := range articles {
			if strings.HasSuffix(name, ".md") {
				files{name: resaved(t, strings.Replace(content, "(img/", `(img\`, 1))[form]}.saveIn(t, dir)
			}
		}
		contains(t, admin(site).run(t, 0, "publish", dir).stderr, "0 created, 0 updated, 3 unchanged")
		expect.Equal(t, "writes for "+form, writes(site), 0)
	}
}

func TestPublishLeavesEditedPostsAlone(t *testing.T) {
	t.Parallel()
	for want, edit := range map[string]func(*wptest.Post){
		"(content)":    func(p *wptest.Post) { p.Content = strings.Replace(p.Content, "First", "Theirs", 1) },
		"(title)":      func(p *wptest.Post) { p.Title = "Theirs" },
		"(slug)":       func(p *wptest.Post) { p.Slug = "theirs" },
		"(excerpt)":    func(p *wptest.Post) { p.Excerpt = "Theirs" },
		"in the trash": func(p *wptest.Post) { p.Status, p.Slug = "trash", "a__trashed" },
		"edited":       func(p *wptest.Post) { p.Content = "Theirs, without a mark" },
	} {
		site := wptest.NewServer(t)
		admin(site).run(t, 0, "publish", files{"a.md": "First", "b.md": "First"}.save(t))
		edited := site.UpdatePost(postAt(t, site, "a").ID, edit)
		site.UpdatePost(postAt(t, site, "b").ID, func(p *wptest.Post) { p.Status = "publish" }) // which its file leaves open

		checkout := files{"a.md": "---\nexcerpt: Ours\n---\nSecond", "b.md": "Second"}.save(t)
		got := admin(site).run(t, 1, "publish", checkout)
		contains(t, got.stderr, want)
		contains(t, got.stderr, "0 created, 1 updated, 0 unchanged, 1 not published")
		now, _ := site.Post(edited.ID)
		expect.Equal(t, "post", now, edited)
		expect.Equal(t, "status of the other", postAt(t, site, "b").Status, "publish")

		admin(site).run(t, 0, "publish", "--force", checkout)
		expect.Equal(t, "id after --force", postAt(t, site, "a").ID, edited.ID)
		contains(t, postAt(t, site, "a").Content, "Second")
		contains(t, admin(site).run(t, 0, "publish", checkout).stderr, "2 unchanged")
	}
}

func TestPublishMakesNoSecondPostForAFileWithANewAddress(t *testing.T) {
	t.Parallel()
	const page = "---\ntype: page\n"
	for name, c := range map[string]struct {
		before, after files
		want          []string
	}{
		"slug and text": {files{"a.md": page + "title: A\n---\nOne"}, files{"a.md": page + "title: B\nslug: b\n---\nTwo"}, []string{"1 b 0"}},
		"file name":     {files{"a.md": page + "---\nOne"}, files{"sub/b.md": page + "---\nOne"}, []string{"1 b 0"}},
		"name and text": {files{"a.md": page + "title: A\n---\nOne"}, files{"b.md": page + "title: A\n---\nTwo"}, []string{"1 b 0"}},
		"new parent": {files{"a.md": page + "---", "b.md": page + "---"},
			files{"a.md": page + "---", "b.md": page + "parent: a.md\n---"}, []string{"1 a 0", "2 b 1"}},
		"no parent": {files{"a.md": page + "---", "b.md": page + "parent: a.md\n---"},
			files{"a.md": page + "---", "b.md": page + "---"}, []string{"1 a 0", "2 b 0"}},
		"parent's slug": {files{"a.md": page + "---", "b.md": page + "parent: a.md\n---"},
			files{"a.md": page + "slug: c\n---", "b.md": page + "parent: a.md\n---"}, []string{"1 c 0", "2 b 1"}},
	} {
		site := wptest.NewServer(t)
		admin(site).run(t, 0, "publish", c.before.save(t))
		writes(site)
		dir := c.after.save(t)
		contains(t, admin(site).run(t, 1, "publish", "--force", dir).stderr, "--move gives it the new address")
		expect.Equal(t, name+": writes", writes(site), 0)
		admin(site).run(t, 0, "publish", "--move", dir)
		var got []string
		for _, p := range site.Posts("page") {
			got = append(got, fmt.Sprint(p.ID, " ", p.Slug, " ", p.Parent))
		}
		expect.Equal(t, name, slices.Sorted(slices.Values(got)), c.want)
		contains(t, admin(site).run(t, 0, "publish", dir).stderr, "0 created, 0 updated")
	}
}

func TestPublishMovesOnlyWhatIsSafeToMove(t *testing.T) {
	t.Parallel()
	site := wptest.NewServer(t)
	admin(site).run(t, 0, "publish", files{"a.md": "One"}.save(t))
	contains(t, admin(site).run(t, 1, "publish", "--move", files{"a.md": "---\ntype: page\n---\nOne"}.save(t)).stderr, "cannot change a post's type")
	contains(t, admin(site).run(t, 1, "publish", "--move", files{"b.md": "One", "c.md": "One"}.save(t)).stderr, "match as well")
	site.UpdatePost(1, func(p *wptest.Post) { p.Title = "Theirs" })
	renamed := files{"b.md": "One"}.save(t)
	contains(t, admin(site).run(t, 1, "publish", "--move", renamed).stderr, "edited on the site (title)")
	contains(t, admin(site).run(t, 0, "publish", "--copy", renamed).stderr, "1 created")
	contains(t, admin(site).run(t, 0, "publish", renamed).stderr, "1 unchanged")
	contains(t, admin(site).run(t, 0, "publish", files{"unrelated.md": "Two"}.save(t)).stderr, "1 created")
	expect.Equal(t, "the first post's title", postAt(t, site, "a").Title, "Theirs")
}

func TestPublishLeavesAPostThatAppearsDuringTheRun(t *testing.T) {
	t.Parallel()
	site := wptest.NewServer(t)
	var once sync.Once
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			once.Do(func() { site.AddPost(wptest.Post{Slug: "b", Content: "Theirs"}) })
		}
		site.ServeHTTP(w, r)
	}))
	defer front.Close()
	got := login(front.URL, site.Admin.Username, site.Admin.AppPassword).run(t, 1, "publish", files{"a.md": "Ours", "b.md": "Ours"}.save(t))
	contains(t, got.stderr, `b.md: post 1 has taken the slug "b"`)
	expect.Equal(t, "content", postAt(t, site, "b").Content, "Theirs")
}

func TestPublishNamesEveryBadFileBeforeAnyRequest(t *testing.T) {
	t.Parallel()
	site := wptest.NewServer(t)
	outside := files{"secret.png": picture(1), "secret.md": "x"}.save(t)
	bad := map[string][2]string{
		"up.md":       {"a\n\n![](../" + filepath.Base(outside) + "/secret.png)", ":3: ../"},
		"escaped.md":  {"![](%2e%2e%5csecret.png)", ":1: ..\\secret.png is outside"},
		"symlink.md":  {"\n![](link.png)", ":2: cannot read link.png: path escapes"},
		"through.md":  {"---\nfeatured_image: out/secret.png\n---", ":2: cannot read out/secret.png: path escapes"},
		"drive.md":    {`![](C:/Users/a.png)`, ":1: C:/Users/a.png is outside"},
		"hidden.md":   {"[a](.env.txt)", ":1: .env.txt is hidden"},
		"source.md":   {"[a](key.pem)", ":1: key.pem is neither"},
		"missing.md":  {"a\r\nb [c](gone.md)", ":2: the folder has no gone.md"},
		"date.md":     {"---\ntitle: a\ndate: 01/02/2024\n---", `:3: date: "01/02/2024" is not like`},
		"empty.md":    {"\ufeff\r\n", ":1: the file is empty"},
		"twice.md":    {"---\ntitle: a\nTitle: b\n---", ":3: line 2 has already set title"},
		"yaml.md":     {"---\nslug: a\ntitle: a: b\n---", ":3: in the front matter"},
		"encoding.md": {"a\ncaf\xe9", ":2: the text is not UTF-8"},
	}
	dir := files{"good.md": "Fine", ".env.txt": "x", "key.pem": "x"}.save(t)
	for name, c := range bad {
		files{name: c[0]}.saveIn(t, dir)
	}
	for link, to := range map[string]string{"link.png": "secret.png", "out": ".", "linked.md": "secret.md"} {
		if err := os.Symlink(filepath.Join("..", filepath.Base(outside), to), filepath.Join(dir, link)); err != nil {
			t.Skip(err)
		}
	}
	got := admin(site).run(t, 1, "publish", dir)
	for name, c := range bad {
		contains(t, got.stderr, name+c[1])
	}
	contains(t, got.stderr, "linked.md: cannot read linked.md: path escapes")
	contains(t, admin(site).run(t, 1, "publish", files{"a.md": "x", "b/A.md": "x"}.save(t)).stderr, `has the slug "a" too`)
	expect.Equal(t, "requests", len(site.Requests()), 0)

	got = admin(site).run(t, 1, "publish", files{"a.md": "---\nstaus: x\n---", "b.md": "---\ntype: pgae\n---", "c.md": "---\n\nstatus: live\n---"}.save(t))
	for _, want := range []string{"a.md:2: staus is ignored", `b.md:2: the site has no type "pgae"`, `c.md:3: the status "live"`} {
		contains(t, got.stderr, want)
	}
	expect.Equal(t, "writes", writes(site), 0)
}

func TestPublishFinishesAfterACrashAtAnyWrite(t *testing.T) {
	t.Parallel()
	for skip := 0; ; skip++ {
		var passed atomic.Int64
		site := wptest.NewServer(t, wptest.WithClock(func() time.Time { return time.Now().Add(time.Duration(passed.Load()) - time.Hour) }))
		ctx, kill := context.WithCancel(t.Context())
		var sent atomic.Int64
		front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet || sent.Add(1) <= int64(skip) {
				site.ServeHTTP(w, r)
				return
			}
			site.ServeHTTP(httptest.NewRecorder(), r)
			kill()
			<-r.Context().Done()
		}))
		dir := articles.save(t)
		cmd := login(front.URL, site.Admin.Username, site.Admin.AppPassword).command(t, "publish", dir)
		expect.NoError(t, cmd.Start())
		context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })
		finished := cmd.Wait() == nil
		front.Close()
		passed.Store(int64(time.Hour)) // so that no rerun waits for the maker of an unfinished draft
		admin(site).run(t, 0, "publish", dir)
		contains(t, admin(site).run(t, 0, "publish", dir).stderr, "3 unchanged")
		library := admin(site).run(t, 0, "export", "media").stdout
		expect.Equal(t, "posts, publications, images and tags",
			[]int{len(site.Posts("post")), len(site.Published()), strings.Count(library, "\n"), len(site.Terms("post_tag"))}, []int{3, 2, 1, 2})
		if kill(); finished {
			if skip < 10 {
				t.Errorf("the run took only %d writes", skip)
			}
			return
		}
	}
}

func TestExportedMarkdownStaysInItsFolderAndKeepsLocalEdits(t *testing.T) {
	t.Parallel()
	site := wptest.NewServer(t)
	for _, slug := range []string{"../../escape", "%2e%2e%2fescape", "", "con", "link"} {
		site.AddPost(wptest.Post{Status: "draft", Slug: slug, Content: "Classic *text*"})
	}
	around := files{"victim": "untouched"}.save(t)
	dir := filepath.Join(around, "a", "b")
	expect.NoError(t, os.MkdirAll(dir, 0o700))
	if err := os.Symlink("../../victim", filepath.Join(dir, "link.md")); err != nil {
		t.Skip(err)
	}
	export := []string{"export", "posts", "-q", "status=any", "--markdown", dir}
	contains(t, admin(site).run(t, 1, export...).stderr, "4 written, 0 unchanged, 1 not exported")
	contains(t, admin(site).run(t, 0, append(export, "--force")...).stderr, "1 written, 4 unchanged")
	var names []string
	expect.NoError(t, filepath.WalkDir(around, func(name string, entry os.DirEntry, err error) error {
		if !entry.IsDir() {
			names = append(names, filepath.ToSlash(name[len(around):]))
		}
		return err
	}))
	expect.Equal(t, "files", names, []string{"/a/b/con-4.md", "/a/b/escape-2.md", "/a/b/escape.md", "/a/b/link.md", "/a/b/post.md", "/victim"})
	expect.Equal(t, "the link's target", read(t, filepath.Join(around, "victim")), "untouched")
	contains(t, admin(site).run(t, 0, "publish", dir).stderr, "5 unchanged")
	expect.Equal(t, "writes", writes(site), 0)

	replaceIn(t, dir, "post.md", "Classic", "Mine")
	site.UpdatePost(5, func(p *wptest.Post) { p.Slug = "renamed" })
	got := admin(site).run(t, 1, export...)
	contains(t, got.stderr, "post.md: the file was edited")
	contains(t, read(t, filepath.Join(dir, "link.md")), "slug: renamed")
	contains(t, admin(site).run(t, 0, "publish", dir).stderr, "0 created, 1 updated, 4 unchanged")

	site.DeletePost(4)
	contains(t, admin(site).run(t, 1, "publish", dir).stderr, "con-4.md: its post was deleted")
	contains(t, admin(site).run(t, 1, "export", "tags", "--markdown", dir).stderr, "cannot become Markdown")
}

// The samples were saved by the first version that wrote marks. Every later one must read them.
func TestSavedMarksAreRead(t *testing.T) {
	t.Parallel()
	site := wptest.NewServer(t)
	site.AddPost(wptest.Post{Title: "Salt &amp; pepper", Slug: "moved", Content: read(t, "testdata/published-v1.html")})
	dir := files{"hello.md": "---\ntitle: Salt & pepper\nstatus: publish\n---\nOther *text*.\n"}.save(t)
	contains(t, admin(site).run(t, 1, "publish", dir).stderr, "post 1 was edited on the site (slug)")
	site.UpdatePost(1, func(p *wptest.Post) { p.Slug = "hello" })
	contains(t, admin(site).run(t, 0, "publish", dir).stderr, "1 updated")

	site = wptest.NewServer(t)
	site.AddPost(wptest.Post{Title: "Salt &amp; pepper", Slug: "hello", Content: "Some <em>text</em>.", Date: sampleDate})
	dir = files{"hello.md": strings.Replace(read(t, "testdata/exported-v1.md"), "@site=SITE", "@site="+shortHash(site.URL), 1)}.save(t)
	contains(t, admin(site).run(t, 0, "publish", dir).stderr, "1 unchanged")
	replaceIn(t, dir, "hello.md", "Some", "Other")
	contains(t, admin(site).run(t, 0, "publish", dir).stderr, "1 updated")
}

var sampleDate = time.Date(2024, 3, 1, 9, 30, 0, 0, time.UTC)

func shortHash(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// BenchmarkPublish reports the command's own processor time and its requests, which must not grow for each file.
func BenchmarkPublish(b *testing.B) {
	for _, count := range []int{100, 1000} {
		all := files{}
		for i := range count {
			all[fmt.Sprintf("p%d.md", i)] = fmt.Sprintf("---\nstatus: publish\ntags: t%d\n---\n# Post\n\n[next](p%d.md) ![](p%d.png)\n\n%s",
				i/10, (i+1)%count, i, strings.Repeat("Some *words* here.\n\n", 30))
			all[fmt.Sprintf("p%d.png", i)] = picture(i + 1)
		}
		b.Run(fmt.Sprint(count, "-files"), func(b *testing.B) {
			for b.Loop() {
				site, dir := wptest.NewServer(b), all.save(b)
				for _, run := range []string{"first", "again"} {
					cmd := admin(site).command(b, "publish", dir)
					if out, err := cmd.CombinedOutput(); err != nil {
						b.Fatalf("%v\n%s", err, out)
					}
					b.ReportMetric((cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()).Seconds()*1000/float64(count), run+"-cpu-ms/file")
					b.ReportMetric(float64(len(site.Requests()))/float64(count), run+"-requests/file")
					site.ClearRequests()
				}
			}
		})
	}
}

package permalink_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/cache"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/permalink"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

// pages serves the given pages, an index, and otherwise WordPress's 404.
func pages(byAddress map[string]fakesite.Reply) *fakesite.Site {
	return fakesite.New(func(r fakesite.Request) fakesite.Reply {
		if reply, known := byAddress[strings.TrimPrefix(r.URL.String(), fakesite.URL)]; known {
			return reply
		} else if r.URL.Path == "/wp-json/" {
			return fakesite.Reply{Body: `{"home":"` + fakesite.URL + `"}`}
		}
		return pageOf(http.StatusNotFound, "")
	})
}

// pageOf has its links in the head only, as from a page cache that stores files.
func pageOf(status int, route string) fakesite.Reply {
	reply := fakesite.Page(status)
	reply.Body = `<html><head><link rel="https://api.w.org/" href="` + fakesite.API + `/" />`
	if route != "" {
		reply.Body += `<link rel="alternate" title="JSON" type="application/json" href="` + fakesite.API + route + `" />`
	}
	return reply
}

func TestAVisitorsAddressReachesOnlyTheSitesPages(t *testing.T) {
	site := pages(nil)
	client := fakesite.Build(t, site.Bootstrap().WithAuth(auth.AppPassword("admin", "secret")))
	for _, address := range []string{
		"//other.test/x", "https://other.test/", "https://example.test@other.test/", "https://example.test.other.test/", `/\other.test`, "file:///etc/hosts",
		"/a/../wp-admin/", "/a/%2e%2e/b", "/a%2f..%2fb", "/wp-admin/admin-ajax.php", "/WP-LOGIN.php", "/%77p-cron.php", "///wp-json/wp/v2/users",
		"/?rest_route=/wp/v2/users", "/?rest.route=/", "/wp-content/uploads/big.zip", "/a%00", "/a\r\nHost: b", "/%zz", "/" + strings.Repeat("a", 5000),
	} {
		_, err := client.Resolve(t.Context(), address)
		fakesite.WantError(t, err, rest.ErrNotFound)
	}
	for _, r := range site.Requests() {
		if !strings.HasPrefix(r.Line(), "GET api:/?") {
			t.Errorf("sent %s", r.Line())
		}
	}
}

func TestAddressesAsPeopleTypeThem(t *testing.T) {
	site := pages(map[string]fakesite.Reply{"/caf%C3%A9/": pageOf(http.StatusOK, "/wp/v2/pages/7")})
	client := fakesite.Build(t, site.Bootstrap().WithAuth(auth.AppPassword("admin", "secret")))
	for _, address := range []string{"/café/", "café/", " /caf%C3%A9/\n", "/café/#menu", "example.test/café/", "http://WWW.example.test/café/", "//example.test/café//"} {
		expect.Equal(t, address, expect.Must(client.Resolve(t.Context(), address))(t),
			&permalink.Target{Kind: permalink.Post, Type: "page", ID: 7, Route: "/wp/v2/pages/7", Page: 1})
	}
	for _, r := range site.Requests() {
		if r.Header.Get("Authorization") != "" || r.Header.Get("X-Wpgo-Digest") != "" {
			t.Errorf("%s was sent with %v", r.Line(), r.Header)
		}
	}
}

func TestMoves(t *testing.T) {
	client := fakesite.Build(t, pages(map[string]fakesite.Reply{
		"/":        pageOf(http.StatusOK, ""),
		"/new/":    pageOf(http.StatusOK, "/wp/v2/posts/3"),
		"/old/":    fakesite.Redirect(http.StatusMovedPermanently, fakesite.URL+"/new/"),
		"/today/":  fakesite.Redirect(http.StatusFound, "/old/"),
		"/doubled": fakesite.Redirect(http.StatusMovedPermanently, fakesite.URL+"//new/"),
		"/shop/":   fakesite.Redirect(http.StatusMovedPermanently, "https://shop.test/a?b=c"),
		"/members": fakesite.Redirect(http.StatusFound, "/wp-login.php"),
		"/ping":    fakesite.Redirect(http.StatusFound, "/pong"),
		"/pong":    fakesite.Redirect(http.StatusFound, "/ping"),
	}).Bootstrap())
	for address, want := range map[string]string{
		"/old/": "post 301 /new/", "/today/": "post 302 /new/", "/doubled": "post 301 /new/",
		"/shop/": "elsewhere 301 https://shop.test/a?b=c", "/members": "elsewhere 302 " + fakesite.URL + "/wp-login.php",
	} {
		target := expect.Must(client.Resolve(t.Context(), address, rest.NoCache()))(t)
		expect.Equal(t, address, fmt.Sprint(target.Kind, " ", target.MovedStatus, " ", target.MovedTo), want)
	}
	_, err := client.Resolve(t.Context(), "/ping")
	fakesite.WantError(t, err, nil, "redirect loop")
}

func TestAListOfSeveralTermsIsNotTakenForOne(t *testing.T) {
	client := fakesite.Build(t, fakesite.Script(pageOf(http.StatusOK, "/wp/v2/tags/3")).Bootstrap())
	for _, address := range []string{"/tag/a+b/", "/tag/a,b/", "/tag/a/?cat=2", "/?tag=a&author=1"} {
		expect.Equal(t, address, expect.Must(client.Resolve(t.Context(), address))(t).Kind, permalink.Other)
	}
}

func TestAnOutageIsNotAMissingPage(t *testing.T) {
	_, err := fakesite.Build(t, fakesite.Script(fakesite.Page(http.StatusServiceUnavailable)).Bootstrap()).Resolve(t.Context(), "/a/")
	fakesite.WantError(t, err, rest.ErrNotWordPress, "503")
}

func TestPagesMovesAndMissesAreCached(t *testing.T) {
	site := pages(map[string]fakesite.Reply{"/new/": pageOf(http.StatusOK, "/wp/v2/posts/3"), "/old/": fakesite.Redirect(http.StatusMovedPermanently, "/new/")})
	client := fakesite.Build(t, site.Bootstrap().WithCache(cache.Options{}))
	for range 3 {
		expect.Equal(t, "id", expect.Must(client.Resolve(t.Context(), "/old/"))(t).ID, 3)
		_, err := client.Resolve(t.Context(), "/gone/")
		fakesite.WantError(t, err, rest.ErrNotFound)
	}
	site.WantLines(t, "GET /old/", "GET /new/", "GET /gone/")

	page := expect.Must(client.Raw(t.Context(), wordpress.Request{URL: "/new/", NoFollow: true}, rest.Header("Accept", "text/html")))(t)
	expect.Equal(t, "a raw read gets the page", string(page.Body), pageOf(http.StatusOK, "/wp/v2/posts/3").Body)
}

func TestAPageMadeForAUserIsNotBelieved(t *testing.T) {
	draft := pageOf(http.StatusOK, "/wp/v2/posts/3")
	draft.Header["Cache-Control"] = fakesite.LoggedIn
	client := fakesite.Build(t, fakesite.New(func(r fakesite.Request) fakesite.Reply {
		if r.URL.Path == "/" {
			return draft
		}
		return fakesite.Reply{Body: "[]"}
	}).Bootstrap())
	_, err := client.Resolve(t.Context(), "/?p=3")
	fakesite.WantError(t, err, rest.ErrNotFound)
}

func TestWptestServesTheLinksThatItHandsOut(t *testing.T) {
	for _, opts := range [][]wptest.Option{nil, {wptest.PlainPermalinks()}} {
		site := wptest.NewServer(t, opts...)
		site.RegisterPostType(wptest.PostType{Name: "book"})
		client := fakesite.Build(t, wordpress.Bootstrap(site.URL).WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword)))
		linkOf := func(route string) string {
			return expect.Must(rest.Send[struct{ Link string }](t.Context(), client, rest.Request{Route: route}))(t).Link
		}
		parent := site.AddPost(wptest.Post{Type: "page", Title: "About"})
		for _, route := range []string{
			fmt.Sprint("/wp/v2/posts/", site.AddPost(wptest.Post{Title: "Привет"}).ID),
			fmt.Sprint("/wp/v2/pages/", site.AddPost(wptest.Post{Type: "page", Title: "Team", Parent: parent.ID}).ID),
			fmt.Sprint("/wp/v2/book/", site.AddPost(wptest.Post{Type: "book", Title: "Verse"}).ID),
			fmt.Sprint("/wp/v2/tags/", site.AddTerm(wptest.Term{Taxonomy: "post_tag", Name: "Go"}).ID),
			fmt.Sprint("/wp/v2/users/", site.Admin.ID),
		} {
			expect.Equal(t, "route", expect.Must(client.Resolve(t.Context(), linkOf(route)))(t).Route, route)
		}
		expect.Equal(t, "by id", expect.Must(client.Resolve(t.Context(), fmt.Sprint("/?p=", parent.ID)))(t).ID, parent.ID)
		_, err := client.Resolve(t.Context(), linkOf(fmt.Sprint("/wp/v2/posts/", site.AddPost(wptest.Post{Title: "Secret", Status: "draft"}).ID)))
		fakesite.WantError(t, err, rest.ErrNotFound)
	}
}

func FuzzResolve(f *testing.F) {
	for _, seed := range []string{"/a/page/2/?s=x", "//other.test", "example.test/2024/13/1", "/?m=20240101&post_type=a", "/%2F/other.test/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		site := fakesite.New(func(r fakesite.Request) fakesite.Reply {
			switch {
			case r.URL.Host != "example.test":
				t.Errorf("%q reached %s", address, r.URL)
			case r.URL.Path == "/wp-json/":
				return fakesite.Reply{Body: `{"home":"` + fakesite.URL + `"}`}
			case strings.HasPrefix(r.URL.Path, "/wp-json/"):
				return fakesite.Reply{Body: "[]"}
			case !strings.HasSuffix(r.URL.Path, "/"):
				return fakesite.Redirect(http.StatusMovedPermanently, fakesite.URL+r.URL.EscapedPath()+"/")
			}
			return pageOf(http.StatusOK, "")
		})
		target, err := fakesite.Build(t, site.Bootstrap()).Resolve(t.Context(), address)
		if err == nil && target.Kind != permalink.Elsewhere && (strings.HasPrefix(target.MovedTo, "//") || strings.Contains(target.MovedTo, `\`)) {
			t.Errorf("%q moved to %q, which a browser takes for another host", address, target.MovedTo)
		}
	})
}

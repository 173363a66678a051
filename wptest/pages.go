package wptest

import (
	"cmp"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

var laterPage = regexp.MustCompile(`/page/[0-9]+/?$`)

// page serves what lies outside the API, as a visitor sees it.
func (c *call) page(asked *url.URL) *reply {
	path, query := asked.Path, asked.Query()
	switch {
	case strings.HasPrefix(path, uploadsPath):
		return c.download(strings.TrimPrefix(path, uploadsPath))
	case path == "/wp-login.php", path == "/xmlrpc.php", strings.HasPrefix(path, "/wp-admin/"):
		return c.notModelled("%s", path)
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	number := laterPage.FindString(path)
	if path = strings.Trim(strings.TrimPrefix(strings.TrimSuffix(path, number), "/index.php"), "/"); c.plainPermalinks {
		path = ""
	}
	isFront := path == ""
	for link, shown := range c.pages {
		named, exact := shown.isNamedBy(query), !isFront && sameLink(link, c.URL+"/"+path+"/")
		switch {
		case !named && !exact:
		case c.plainPermalinks || exact && strings.HasSuffix(asked.Path, "/"):
			return c.showPage(http.StatusOK, shown)
		default:
			return htmlPage(http.StatusMovedPermanently, "").set("Location", link+strings.TrimPrefix(number, "/"))
		}
	}
	if isFront && !query.Has("p") && !query.Has("page_id") && !query.Has("attachment_id") && !query.Has("cat") && !query.Has("tag") {
		return c.showPage(http.StatusOK, sitePage{})
	}
	return c.showPage(http.StatusNotFound, sitePage{title: "Page not found"})
}

// sitePage is the page of a post, term or author.
type sitePage struct {
	route, title string
	plain        string // its query under plain permalinks
}

func (p sitePage) isNamedBy(query url.Values) bool {
	name, value, _ := strings.Cut(p.plain[strings.LastIndexByte(p.plain, '&')+1:], "=")
	value, _ = url.QueryUnescape(value)
	return query.Get(name) == value || name == "page_id" && query.Get("p") == value
}

func sameLink(link, asked string) bool {
	link, _ = url.PathUnescape(link)
	return strings.EqualFold(link, asked)
}

// pages yields every public page with its link.
func (c *call) pages(yield func(string, sitePage) bool) {
	for _, p := range rowsWhere(c.posts, c.isPublic) {
		if !yield(c.postLink(p), sitePage{p.route(), p.Title, p.plainQuery()}) {
			return
		}
	}
	for _, t := range rowsWhere(c.terms, everyRow) {
		route := find(c.taxonomies, func(x *taxonomy) bool { return x.Name == t.Taxonomy }).route()
		if !yield(c.termLink(t), sitePage{itemRoute(route, t.ID), t.Name, t.plainQuery()}) {
			return
		}
	}
	for _, u := range rowsWhere(c.users, everyRow) {
		plain := "author=" + itoa(u.ID)
		if !yield(c.permalink("author/"+u.slug, plain), sitePage{itemRoute(usersRoute, u.ID), u.slug, plain}) {
			return
		}
	}
}

func (s *Server) isPublic(p *post) bool {
	if p.Status == "inherit" {
		return s.posts[p.Parent] == nil || s.isPublic(s.posts[p.Parent])
	}
	return p.Status == "publish"
}

func (c *call) showPage(status int, p sitePage) *reply {
	links := c.apiLink()
	if p.route != "" {
		links += ", <" + c.restURL(p.route) + `>; rel="alternate"; title="JSON"; type="application/json"`
	}
	head := `<link rel="https://api.w.org/" href="` + c.restURL("/") + `" /><title>` + html.EscapeString(cmp.Or(p.title, "Home")) + "</title>"
	return htmlPage(status, head).set("Link", links)
}

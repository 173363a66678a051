package permalink

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/page"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
)

// view is an address together with what its page said.
type view struct {
	address // without the page number
	page    int
	classes []string
	// shown reports that WordPress made a page of it, and names that its pages name their items, which hardened sites turn off.
	shown, names bool
	route        string // of the item that it named
}

func newView(a address, shown page.Digest) view {
	v := view{address: a, classes: shown.Classes, names: shown.API != "", route: strings.TrimPrefix(shown.Item, strings.TrimSuffix(shown.API, "/"))}
	v.shown = shown.Status/100 == 2 && (v.names || shown.Body)
	// Themes and plugins rename the word "page", so the class counts for more.
	n := cmp.Or(number(v.class("paged-")), a.number("paged", "page"))
	if inPath := number(a.last(0)); inPath != 0 && a.last(1) == "page" {
		v.address, n = a.without(2), inPath
	} else if inPath != 0 && inPath == n && v.class("single-paged-")+v.class("page-paged-") != "" && len(a.segments) > 1 {
		v.address = a.without(1)
	} else if inPath != 0 && inPath == n && a.number("paged", "page") == 0 {
		v.address = a.without(2)
	}
	v.page = int(max(n, 1))
	return v
}

// class returns the rest of the first class that has the prefix.
func (v view) class(prefix string) string {
	for _, class := range v.classes {
		if value, found := strings.CutPrefix(class, prefix); found {
			return value
		}
	}
	return ""
}

// describe asks the API for whatever the page, which may be nil, does not say.
func (r *resolver) describe(a address, shown *page.Digest) (*Target, error) {
	shown = cmp.Or(shown, new(page.Digest))
	v := newView(a, *shown)
	switch missing := shown.Status == http.StatusNotFound; {
	case shown.Status == http.StatusGone, missing && (v.names || shown.Classes != nil):
		return nil, rest.ErrNotFound
	case v.route == "" && slices.Contains(v.classes, "error404") && !missing: // stray output came before the status
		return nil, rest.ErrNotFound
	case strings.Contains(shown.API, "rest_route=") && len(a.segments) > 0: // under plain permalinks, any path shows the front page
		return nil, rest.ErrNotFound
	case shown.File && shown.Status/100 == 2:
		return &Target{Kind: Other}, nil
	}
	if v.names {
		if ours, err := r.isOwnAPI(shown.API); err != nil {
			return nil, err
		} else if !ours {
			return &Target{Kind: Other}, nil
		}
	} else if len(a.segments) > 0 && slices.Contains(v.classes, "home") {
		if err := r.requirePaths(); err != nil {
			return nil, err
		}
	}

	t, err := r.itemOf(v)
	if err != nil {
		return nil, err
	}
	if t.Kind == Other {
		return t, nil
	}
	t.Page = max(t.Page, v.page)
	if t.Kind == Post {
		return r.completePost(t, v, a)
	}
	if t.Kind != "" || v.names || !v.namesAnItem() {
		if err := r.completeList(t, v); err != nil {
			return nil, err
		}
	}
	switch {
	case t.Kind == "" && !v.shown:
		return nil, rest.ErrNotFound
	case t.Kind == "" || v.combinesFilters(t.Kind):
		return &Target{Kind: Other}, nil
	case !v.shown && (t.Kind == Date || t.Page > 1):
		return t, r.requirePosts(t)
	}
	return t, nil
}

// requirePaths fails under plain permalinks, which a post's link gives away.
func (r *resolver) requirePaths() error {
	listed, err := posts.New(r.client).List(r.ctx, posts.Query{PerPage: 1}, append(r.opts, rest.Fields("id", "link"))...)
	if err == nil && len(listed.Items) > 0 && strings.Contains(listed.Items[0].Link, "/?p=") {
		return rest.ErrNotFound
	}
	return err
}

// isOwnAPI is false on the pages of another site in a folder of this one, as the members of a network are.
func (r *resolver) isOwnAPI(api string) (bool, error) {
	root, err := url.Parse(api)
	if err != nil {
		return false, nil
	}
	folder := strings.TrimRight(root.Path, "/")
	if !root.Query().Has("rest_route") {
		folder = path.Dir(folder)
	}
	if folder = strings.TrimRight(strings.TrimSuffix(folder, "index.php"), "/"); folder == r.site.Path {
		return true, nil
	}
	index, err := r.index()
	if err != nil {
		return false, err
	}
	home, err := url.Parse(index.Home)
	return err == nil && folder == strings.TrimRight(home.Path, "/"), nil
}

func (r *resolver) itemOf(v view) (*Target, error) {
	switch {
	case v.route != "":
		return r.itemAt(v.route)
	case v.names || v.search() != "" && len(v.segments) == 0:
		return new(Target), nil
	}
	return r.lookUp(v)
}

func (r *resolver) completePost(t *Target, v view, whole address) (*Target, error) {
	t.Front = t.Front || t.Type == "page" && len(v.segments) == 0 && !v.namesAnItem()
	if n := number(whole.last(0)); n > 1 && t.Page == 1 && v.route != "" {
		// Without the theme's word, a number at the end may be a page or a part of the link.
		link, err := r.linkOf(t.Route)
		if err != nil {
			return nil, err
		}
		if whole.without(1).isLink(link) {
			t.Page = int(n)
		}
	}
	if !v.shown && t.Page > 1 && !t.Front {
		return t, r.requirePageBreaks(t)
	}
	return t, nil
}

// requirePageBreaks keeps any number after a post's path from passing for one of its pages.
func (r *resolver) requirePageBreaks(t *Target) error {
	post, err := rest.Send[posts.Post](r.ctx, r.client, rest.Request{Route: t.Route}, append(r.opts, rest.Fields("id", "content"))...)
	if err == nil && !post.Content.Protected && strings.Count(post.Content.Rendered, "<!--nextpage-->")+1 < t.Page {
		return rest.ErrNotFound
	}
	return err
}

// completeList adds every filter of the address to the query, and names the list for the foremost.
func (r *resolver) completeList(t *Target, v view) (err error) {
	if t.Lists == nil {
		t.Lists = []string{postsRoute}
	}
	t.Query.Page = t.Page
	if t.Query.Search = v.search(); t.Query.Search != "" || v.query.Has("s") {
		if t.Kind == "" {
			t.Lists = []string{postsRoute, pagesRoute}
		}
		*t = Target{Kind: Search, Lists: t.Lists, Query: t.Query, Page: t.Page}
	}
	if t.Query.After, t.Query.Before, err = r.period(v, t.Kind == ""); err != nil {
		return err
	} else if !t.Query.Before.IsZero() {
		t.Kind = cmp.Or(t.Kind, Date)
	}
	if name := cmp.Or(v.query.Get("post_type"), v.class("post-type-archive-")); name != "" && name != "any" || t.Kind == "" && len(v.segments) > 0 {
		if err := r.narrowToType(t, v, name); err != nil || t.Kind != "" || name != "" {
			return err
		}
	}
	if t.Kind == "" && v.class("postid-") == "" && v.class("tax-") == "" {
		return r.findBlog(t, v)
	}
	return nil
}

// narrowToType lists the post type of that name, or without a name the one whose archive has the path.
func (r *resolver) narrowToType(t *Target, v view, name string) error {
	all, err := r.collections()
	if err != nil {
		return err
	}
	for _, c := range all {
		if c.kind == Post && (c.name == name || name == "" && c.archive != "" && strings.HasSuffix("/"+strings.Join(v.segments, "/"), "/"+c.archive)) {
			if t.Lists = []string{c.route}; t.Kind == "" && c.archive != "" {
				t.Kind, t.Type = Archive, c.name
			}
			return nil
		}
	}
	if name != "" {
		t.Kind = ""
	}
	return nil
}

// findBlog recognises the latest posts, whose page names no item even when it stands on one.
func (r *resolver) findBlog(t *Target, v view) error {
	if len(v.segments) == 0 && !v.has("page_id") {
		t.Kind, t.Front = Blog, true
		return nil
	}
	if !v.names {
		return nil // the pages have been looked through already
	}
	found, err := r.find(v.address, core[pagesRoute])
	if found != nil {
		t.Kind, t.ID, t.Route = Blog, found.ID, found.Route
	}
	return err
}

func (v view) search() string {
	if text := v.query.Get("s"); text != "" {
		return text
	}
	if len(v.segments) > 1 && v.route == "" && (v.segments[0] == "search" || v.class("search-") != "") {
		return strings.ReplaceAll(strings.Join(v.segments[1:], "/"), "+", " ")
	}
	return ""
}

// combinesFilters reports a list of several terms or authors, such as /tag/a+b/, of which the page names only one.
func (v view) combinesFilters(kind Kind) bool {
	var filters []string
	for _, name := range []string{"cat", "category_name", "tag", "author", "author_name"} {
		filters = append(filters, v.query[name]...)
	}
	if len(v.segments) > 0 && (kind == Term || kind == Author) {
		filters = append(filters, v.last(0))
	}
	return len(filters) > 1 || len(filters) == 1 && (strings.ContainsAny(filters[0], ",+ ") || filters[0] != "" && filters[0][0] == '-')
}

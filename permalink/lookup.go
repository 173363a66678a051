package permalink

import (
	"cmp"
	"errors"
	"iter"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/site"
)

const (
	postsRoute = "/wp/v2/posts"
	pagesRoute = "/wp/v2/pages"
	usersRoute = "/wp/v2/users"
)

// collection is a route whose items have pages.
type collection struct {
	kind        Kind
	name, route string
	archive     string   // the path of a post type's archive, as far as the API tells
	lists       []string // the routes of the post types that a taxonomy applies to
	nested      bool     // its terms can have children
}

// core spares the usual address a second request.
var core = map[string]collection{
	postsRoute:          {kind: Post, name: "post", route: postsRoute},
	pagesRoute:          {kind: Post, name: "page", route: pagesRoute},
	"/wp/v2/media":      {kind: Post, name: "attachment", route: "/wp/v2/media"},
	"/wp/v2/categories": {kind: Term, name: "category", route: "/wp/v2/categories", nested: true},
	"/wp/v2/tags":       {kind: Term, name: "post_tag", route: "/wp/v2/tags"},
	usersRoute:          {kind: Author, route: usersRoute},
}

func (c collection) isCustom() bool { return core[c.route].kind == "" }

func (c collection) target(id int64) *Target {
	t := &Target{Kind: c.kind, Type: c.name, ID: id, Route: c.route + "/" + strconv.FormatInt(id, 10), Lists: c.lists}
	switch c.kind {
	case Term:
		t.Query.Terms = posts.TermFilters{{Taxonomy: c.name, IDs: []int64{id}, IncludeChildren: c.nested}}
	case Author:
		t.Query.Author = []int64{id}
	}
	return t
}

// readCollections leaves out media, since a user's list has the files of drafts.
func (r *resolver) readCollections() ([]collection, error) {
	types, err := site.NewPostTypes(r.client).List(r.ctx, r.opts...)
	if err != nil {
		return nil, err
	}
	taxonomies, err := site.NewTaxonomies(r.client).List(r.ctx, site.TaxonomyQuery{}, r.opts...)
	if err != nil {
		return nil, err
	}
	hasPages := func(name string) bool {
		return name != "attachment" && !strings.HasPrefix(name, "wp_") && !strings.HasPrefix(name, "nav_menu")
	}
	all := []collection{core[postsRoute], core[pagesRoute]}
	for _, name := range slices.Sorted(maps.Keys(types)) {
		if t := types[name]; hasPages(name) && name != "post" && name != "page" {
			c := collection{kind: Post, name: name, route: t.Route()}
			if t.HasArchive.Enabled {
				c.archive = cmp.Or(t.HasArchive.Slug, name)
			}
			all = append(all, c)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(taxonomies)) {
		c := collection{kind: Term, name: name, route: taxonomies[name].Route(), nested: taxonomies[name].Hierarchical}
		for _, of := range taxonomies[name].Types {
			if t, listed := types[of]; listed && c.isCustom() {
				c.lists = append(c.lists, t.Route())
			}
		}
		if hasPages(name) {
			all = append(all, c)
		}
	}
	return append(all, core[usersRoute]), nil
}

// itemAt names the item at a route that a page gave.
func (r *resolver) itemAt(route string) (*Target, error) {
	route, _ = url.PathUnescape(strings.FieldsFunc(route, func(r rune) bool { return r == '?' || r == '&' })[0])
	id := number(path.Base(route))
	if c, known := core[path.Dir(route)]; known && id != 0 {
		return c.target(id), nil
	}
	all, err := r.collections()
	if i := slices.IndexFunc(all, func(c collection) bool { return c.route == path.Dir(route) }); i >= 0 && id != 0 {
		return all[i].target(id), nil
	}
	return &Target{Kind: Other}, err
}

// item is a post, term or user.
type item struct {
	ID     int64       `json:"id"`
	Link   string      `json:"link"`
	Status rest.Status `json:"status"`
}

// lookUp finds the item of a page that did not name it. The target has no kind if there is none.
func (r *resolver) lookUp(v view) (*Target, error) {
	all, err := r.collections()
	if err != nil {
		return nil, err
	}
	for _, c := range all {
		t, err := r.find(v.address, c)
		if n := number(v.last(0)); t == nil && err == nil && c.kind == Post && n > 1 && len(v.segments) > 1 {
			if t, err = r.find(v.without(1), c); t != nil {
				t.Page = int(n)
			}
		}
		if err != nil {
			return nil, err
		} else if t == nil {
			continue
		}
		if c.route == pagesRoute {
			index, err := r.index()
			if err != nil {
				return nil, err
			}
			if index.ShowOnFront == site.FrontPageStatic && index.PageForPosts == t.ID || index.ShowOnFront == "" && slices.Contains(v.classes, "blog") && v.class("page-id-") == "" {
				t.Kind, t.Type = Blog, ""
			}
		}
		return t, nil
	}
	namesCustom := slices.ContainsFunc(all, func(c collection) bool { return c.isCustom() && v.query.Get(c.name) != "" }) ||
		v.query.Get("taxonomy") != "" || v.class("postid-")+v.class("tax-") != ""
	switch {
	case len(v.segments) > 0 || v.namesAnItem() || slices.ContainsFunc([]string{"m", "year", "post_type"}, v.has):
		return new(Target), nil
	case !namesCustom:
		return r.findFront()
	case v.shown:
		return &Target{Kind: Other}, nil
	}
	return nil, rest.ErrNotFound
}

// findFront returns the page whose link has no slug. The target has no kind if the latest posts stand there.
func (r *resolver) findFront() (*Target, error) {
	for found, err := range r.items(core[pagesRoute], url.Values{"parent": {"0"}}) {
		if err != nil {
			return nil, err
		}
		link, err := r.addressOf(found.Link)
		if err != nil {
			return nil, err
		} else if link != nil && link.String() == "/" {
			return core[pagesRoute].target(found.ID), nil
		}
	}
	return new(Target), nil
}

func (r *resolver) items(c collection, query url.Values) iter.Seq2[*item, error] {
	return rest.NewCollection[item, url.Values, struct{}](r.client, c.route).All(r.ctx, query, append(r.opts, rest.Fields("id", "link"))...)
}

// idParams are the parameters that name an item by its id, under any permalinks.
var idParams = map[Kind][]string{Post: {"p", "page_id"}, Author: {"author"}}

// find returns the public item of c that a names by its id or whose link is a, or nil.
func (r *resolver) find(a address, c collection) (*Target, error) {
	id := a.number(idParams[c.kind]...)
	if c.name == "category" {
		id = a.number("cat")
	}
	for _, query := range a.searches(c, id) {
		for found, err := range r.items(c, query) {
			if c.kind == Author && (errors.Is(err, rest.ErrNoRoute) || errors.Is(err, rest.ErrUnauthorized) || errors.Is(err, rest.ErrForbidden)) {
				return nil, nil // security plugins hide the users
			} else if err != nil {
				return nil, err
			}
			link, err := r.addressOf(found.Link)
			if err != nil {
				return nil, err
			}
			if link == nil || id == 0 && (!a.isLink(*link) || link.String() == "/") {
				continue
			}
			t := c.target(found.ID)
			if t.Front = link.String() == "/"; !a.isLink(*link) || t.Front {
				t.MovedTo = link.String()
			}
			return t, nil
		}
	}
	return nil, nil
}

// searches returns the queries that find every item of c whose link could be a.
func (a address) searches(c collection, id int64) (queries []url.Values) {
	var slugs, ids []string
	words := append(slices.Clone(a.segments[max(0, len(a.segments)-4):]), path.Base(a.query.Get(c.name)), a.query.Get("tag"))
	if c.isCustom() && len(a.segments) == 0 { // the API does not say which parameter names its items
		for _, name := range slices.Sorted(maps.Keys(a.query)) {
			words = append(words, path.Base(a.query.Get(name)))
		}
	}
	for _, word := range words {
		if word = strings.TrimSuffix(word, path.Ext(word)); word != "" && word != "/" {
			slugs = append(slugs, word)
		}
		if number(word) != 0 && c.kind == Post {
			ids = append(ids, word)
		}
	}
	if id != 0 {
		slugs, ids = nil, []string{strconv.FormatInt(id, 10)}
	}
	if slugs != nil {
		queries = append(queries, url.Values{"slug": slugs})
	}
	if ids != nil {
		queries = append(queries, url.Values{"include": ids})
	}
	for _, query := range queries {
		if c.kind == Author {
			query.Set("has_published_posts", "true")
		}
	}
	return queries
}

// addressOf returns nil for a link that is not one of the site's pages.
func (r *resolver) addressOf(link string) (*address, error) {
	u, err := url.Parse(link)
	if err != nil {
		return nil, nil
	}
	inside, err := r.onSite(u)
	if err != nil {
		return nil, err
	}
	// Headless plugins put the front end's host in links, and keep the path.
	if a, err := newAddress(cmp.Or(inside, u)); err == nil {
		return &a, nil
	}
	return nil, nil
}

func (r *resolver) linkOf(route string) (address, error) {
	found, err := rest.Send[item](r.ctx, r.client, rest.Request{Route: route}, append(r.opts, rest.Fields("id", "link"))...)
	if err != nil {
		return address{}, err
	}
	link, err := r.addressOf(found.Link)
	return *cmp.Or(link, new(address)), err
}

// preview finds a post of any type and status as the client's user.
func (r *resolver) preview(id int64) (*Target, error) {
	all, err := r.collections()
	if err != nil {
		return nil, err
	}
	for _, c := range all {
		if c.kind != Post {
			break
		}
		t := c.target(id)
		found, err := rest.Send[item](r.ctx, r.client, rest.Request{Route: t.Route}, append(r.opts, rest.Fields("id", "status"), rest.NoCache())...)
		if errors.Is(err, rest.ErrNotFound) || err == nil && found.Status == rest.StatusTrash {
			continue
		} else if err != nil {
			return nil, err
		}
		t.Preview, t.Page = true, 1
		return t, nil
	}
	return nil, rest.ErrNotFound
}

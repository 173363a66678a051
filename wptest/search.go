package wptest

import (
	"net/http"
	"slices"

	"github.com/wordpress/wordpress/wptest/internal/markup"
	"github.com/wordpress/wordpress/wptest/internal/php"
	"github.com/wordpress/wordpress/wptest/internal/schema"
)

const searchRoute = "/wp/v2/search"

type hit struct {
	id                        int64
	title, url, kind, subtype string
	route, about              string
}

func (s *Server) routeSearch() {
	r := &resource[hit]{name: "search-result", links: func(c *call, h hit) php.Object {
		return php.Obj("self", c.embeddable(h.route), "about", c.links(h.about), "collection", c.links(searchRoute))
	}}
	const shown = inView | inEmbed
	r.add("id", shown, schema.Integer.Or("string"), func(_ *call, h hit) any { return h.id })
	r.add("title", shown, schema.String, func(_ *call, h hit) any { return h.title })
	r.add("url", shown, schema.String, func(_ *call, h hit) any { return h.url })
	r.add("type", shown, schema.String, func(_ *call, h hit) any { return h.kind })
	ofTerms := *r // a term's type is its taxonomy, and it has no subtype
	r.add("subtype", shown, schema.String, func(_ *call, h hit) any { return h.subtype })

	s.addRoute(route{namespace: "wp/v2", pattern: searchRoute, item: r, endpoints: []*endpoint{{
		methods: reading,
		args: listArgs(args{
			"context": schema.Enum("view", "embed").Default("view"),
			"type":    schema.Enum("post", "term", "post-format").Default("post"),
			"subtype": schema.Strings.Default("any"),
		}),
		checks: map[string]check{"subtype": checkSubtype},
		handle: func(c *call) *reply {
			switch c.str("type") {
			case "post":
				hits, total := c.searchPosts()
				return c.paged(r.renderAll(c, hits), total)
			case "term":
				hits, total := c.searchTerms()
				if total > 0 && len(hits) == 0 {
					return fail(http.StatusBadRequest, "rest_search_invalid_page_number", "There are not that many pages.")
				}
				return c.paged(ofTerms.renderAll(c, hits), total)
			}
			return c.notModelled("searching post formats")
		},
	}}})
}

func checkSubtype(c *call, _ schema.Schema, name string, value any) (any, *schema.Violation) {
	known := []string{"any"}
	for _, t := range c.postTypes {
		if !t.isMedia() {
			known = append(known, t.Name)
		}
	}
	for _, x := range c.taxonomies {
		known = append(known, x.Name)
	}
	return schema.List(schema.Enum(known...)).Check(name, value)
}

func (c *call) searches(subtype string) bool {
	subtypes := c.list("subtype")
	return slices.Contains(subtypes, "any") || slices.Contains(subtypes, subtype)
}

func (c *call) searchPosts() (hits []hit, total int) {
	f := filter[*post]{func(p *post) bool { return p.Status == "publish" && c.searches(p.Type) }}
	f.included(c, postID)
	posts := rowsWhere(c.posts, append(f, c.postSearch()...).matches)
	c.sortByRelevance(posts)
	for _, p := range pageOf(c, posts) {
		hits = append(hits, hit{p.ID, markup.Texturize(p.Title), c.postLink(p), "post", p.Type, p.route(), typesRoute + "/" + p.Type})
	}
	if hits == nil {
		return nil, 0 // past the end WordPress loses count
	}
	return hits, len(posts)
}

func (c *call) searchTerms() (hits []hit, total int) {
	f := filter[*term]{func(t *term) bool { return c.searches(t.Taxonomy) }}
	f.included(c, termID)
	f.searched(c.str("search"), func(t *term) []string { return []string{t.Name, t.Slug} })
	terms := rowsWhere(c.terms, f.matches)
	sortRows(c, terms, by(func(t *term) string { return t.foldedName }))
	for _, t := range pageOf(c, terms) {
		route := itemRoute(c.taxonomy(t.Taxonomy).route(), t.ID)
		hits = append(hits, hit{t.ID, t.Name, c.termLink(t), t.Taxonomy, "", route, taxonomiesRoute + "/" + t.Taxonomy})
	}
	return hits, len(terms)
}

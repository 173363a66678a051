package wptest

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/wordpress/wordpress/wptest/internal/php"
	"github.com/wordpress/wordpress/wptest/internal/schema"
)

const (
	typesRoute      = "/wp/v2/types"
	taxonomiesRoute = "/wp/v2/taxonomies"
)

// registry is a read-only collection that is listed as an object keyed by slug.
type registry[T any] struct {
	resource[T]
	route    string
	notFound string // the error code
	filters  args
	items    func(*call) []T
	slug     func(T) string
	permit   func(c *call, item T) *reply // a refused item is left out of the list
}

func (g *registry[T]) addRoutes(s *Server) {
	g.add("slug", everywhere, schema.String, func(_ *call, item T) any { return g.slug(item) })
	s.addRoute(route{namespace: "wp/v2", pattern: g.route, item: g, endpoints: []*endpoint{{
		methods: reading, args: with(g.filters, "context", contextArg),
		permit: func(c *call) *reply { return c.require(!c.editing() || c.can("edit_posts"), "rest_cannot_view") },
		handle: func(c *call) *reply {
			var listed php.Object
			for _, item := range g.items(c) {
				if g.permit(c, item) == nil {
					listed = listed.With(g.slug(item), g.render(c, item))
				}
			}
			return success(listed)
		},
	}}})
	s.addRoute(route{namespace: "wp/v2", pattern: g.route + `/(?P<slug>[\w-]+)`, item: g, endpoints: []*endpoint{{
		methods: reading, args: args{"context": contextArg},
		handle: func(c *call) *reply {
			for _, item := range g.items(c) {
				if g.slug(item) == c.str("slug") {
					return cmp.Or(g.permit(c, item), success(g.render(c, item)))
				}
			}
			return fail(http.StatusNotFound, g.notFound, "Nothing is registered under that name.")
		},
	}}})
}

func (s *Server) routeTypes() {
	g := &registry[*postType]{
		route: typesRoute, notFound: "rest_type_invalid",
		items:  func(c *call) []*postType { return c.postTypes },
		slug:   func(t *postType) string { return t.Name },
		permit: func(c *call, t *postType) *reply { return t.mayList(c) },
	}
	g.name, g.links = "type", func(c *call, t *postType) php.Object {
		return php.Obj("collection", c.links(typesRoute), "wp:items", c.links(t.route()), "curies", curies)
	}
	g.add("name", everywhere, schema.String, func(_ *call, t *postType) any { return t.label })
	g.add("description", notEmbed, schema.String, func(*call, *postType) any { return "" })
	g.add("hierarchical", notEmbed, schema.Boolean, func(_ *call, t *postType) any { return t.Hierarchical })
	g.add("has_archive", notEmbed, schema.String.Or("boolean"), func(*call, *postType) any { return false })
	g.add("viewable", inEdit, schema.Boolean, func(*call, *postType) any { return true })
	g.add("taxonomies", notEmbed, schema.Strings, func(c *call, t *postType) any {
		var names []string
		for _, x := range c.taxonomiesOf(t) {
			names = append(names, x.Name)
		}
		return names
	})
	g.add("rest_base", everywhere, schema.String, func(_ *call, t *postType) any { return t.RESTBase })
	g.add("rest_namespace", everywhere, schema.String, func(_ *call, t *postType) any { return t.Namespace })
	g.addRoutes(s)
}

func (s *Server) routeTaxonomies() {
	g := &registry[*taxonomy]{
		route: taxonomiesRoute, notFound: "rest_taxonomy_invalid", filters: args{"type": schema.String},
		items: func(c *call) []*taxonomy {
			return slices.DeleteFunc(slices.Clone(c.taxonomies), func(x *taxonomy) bool {
				return c.has("type") && !slices.Contains(x.PostTypes, c.str("type"))
			})
		},
		slug: func(x *taxonomy) string { return x.Name },
		permit: func(c *call, _ *taxonomy) *reply {
			return c.require(!c.editing() || c.can("edit_posts"), "rest_forbidden_context")
		},
	}
	g.name, g.links = "taxonomy", func(c *call, x *taxonomy) php.Object {
		return php.Obj("collection", c.links(taxonomiesRoute), "wp:items", c.links(x.route()), "curies", curies)
	}
	labels := map[string]string{"category": "Categories", "post_tag": "Tags"}
	g.add("name", everywhere, schema.String, func(_ *call, x *taxonomy) any { return cmp.Or(labels[x.Name], x.Name) })
	g.add("description", notEmbed, schema.String, func(*call, *taxonomy) any { return "" })
	g.add("types", notEmbed, schema.Strings, func(_ *call, x *taxonomy) any { return x.PostTypes })
	g.add("hierarchical", notEmbed, schema.Boolean, func(_ *call, x *taxonomy) any { return x.Hierarchical })
	g.add("rest_base", everywhere, schema.String, func(_ *call, x *taxonomy) any { return x.RESTBase })
	g.add("rest_namespace", everywhere, schema.String, func(_ *call, x *taxonomy) any { return x.Namespace })
	g.addRoutes(s)
}

func (s *Server) routeStatuses() {
	labels := map[string]string{"publish": "Published", "future": "Scheduled", "draft": "Draft", "pending": "Pending", "private": "Private", "trash": "Trash"}
	g := &registry[string]{
		route: "/wp/v2/statuses", notFound: "rest_status_invalid",
		items: func(*call) []string { return append(slices.Clone(postStatuses), "trash") },
		slug:  func(status string) string { return status },
		permit: func(c *call, status string) *reply {
			return c.require(status == "publish" || c.can("edit_posts"), "rest_cannot_read_status")
		},
	}
	g.name = "status"
	g.add("name", everywhere, schema.String, func(_ *call, status string) any { return labels[status] })
	trueFor := func(name string, a access, statuses ...string) {
		g.add(name, a, schema.Boolean, func(_ *call, status string) any { return slices.Contains(statuses, status) })
	}
	trueFor("private", inEdit, "private")
	trueFor("protected", inEdit, "future", "draft", "pending")
	trueFor("public", notEmbed, "publish")
	trueFor("queryable", notEmbed, "publish")
	trueFor("show_in_list", inEdit, postStatuses...)
	trueFor("date_floating", notEmbed, "draft", "pending")
	g.addRoutes(s)
}

package wptest

import (
	"slices"
	"time"

	"github.com/wordpress/wordpress/wptest/internal/php"
)

func (s *Server) routeIndex() {
	s.addRoute(route{pattern: "/", endpoints: []*endpoint{{methods: reading, handle: (*call).index}}})
}

func (s *Server) routeNamespace(namespace string) {
	s.addRoute(route{namespace: namespace, pattern: "/" + namespace, endpoints: []*endpoint{{
		methods: reading,
		handle: func(c *call) *reply {
			return success(php.Obj("namespace", namespace, "routes", c.describeRoutes(namespace),
				"_links", php.Obj("up", []php.Object{c.link("/")})))
		},
	}}})
}

func (c *call) index() *reply {
	var namespaces []string
	for _, r := range c.routes {
		if r.namespace != "" && !slices.Contains(namespaces, r.namespace) {
			namespaces = append(namespaces, r.namespace)
		}
	}
	var offset any = "0" // the installer's value, which stays a string until a zone is chosen
	if _, seconds := c.now().Zone(); c.zone != time.UTC {
		offset = float64(seconds) / 3600
	}
	authorize := php.Obj("authorization", c.URL+"/wp-admin/authorize-application.php")
	index := php.Obj("name", c.settings["title"], "description", c.settings["description"], "url", c.URL, "home", c.URL,
		"gmt_offset", offset, "timezone_string", c.settings["timezone"], "page_for_posts", c.settings["page_for_posts"],
		"page_on_front", c.settings["page_on_front"], "show_on_front", c.settings["show_on_front"], "namespaces", namespaces,
		"authentication", php.Obj("application-passwords", php.Obj("endpoints", authorize)))
	if c.fields.wants("routes") {
		index = index.With("routes", c.describeRoutes(""))
	}
	return success(append(index, php.Obj("site_logo", 0, "site_icon", 0, "site_icon_url", "",
		"_links", php.Obj("help", []php.Object{php.Obj("href", "https://developer.wordpress.org/rest-api/")}))...))
}

// describeRoutes lists the routes of a namespace, or all of them.
func (c *call) describeRoutes(namespace string) php.Object {
	var routes php.Object
	for _, r := range c.routes {
		if namespace == "" || r.namespace == namespace {
			routes = routes.With(r.pattern, c.describeRoute(r, c.str("context") == "help"))
		}
	}
	return routes
}

func (c *call) describeRoute(r *route, withSchema bool) php.Object {
	var methods []string
	var endpoints []php.Object
	for _, e := range r.endpoints {
		methods = append(methods, e.methods...)
		described := php.Obj("methods", e.methods)
		if r.batch {
			described = described.With("allow_batch", php.Obj("v1", true))
		}
		arguments := map[string]any{}
		for name, arg := range e.args {
			arguments[name] = map[string]any(arg.With("required", arg["required"] == true))
		}
		endpoints = append(endpoints, described.With("args", arguments))
	}
	described := php.Obj("namespace", r.namespace, "methods", methods, "endpoints", endpoints)
	if withSchema && r.item != nil {
		described = described.With("schema", php.Obj("$schema", "http://json-schema.org/draft-04/schema#",
			"title", r.item.title(), "type", "object", "properties", r.item.properties()))
	}
	if r.regexp == nil {
		described = described.With("_links", php.Obj("self", []php.Object{c.link(r.pattern)}))
	}
	return described
}

package gen

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/site"
)

// collections declares a service for each list of items with numeric ids.
func (g *generator) collections() {
	patterns := slices.Sorted(maps.Keys(g.routes))
	for _, pattern := range patterns {
		route := g.routes[pattern]
		path, ok := parsePath(pattern)
		if _, lists := route.Endpoint(http.MethodGet); !ok || !lists || len(path.params()) > 0 ||
			route.Schema == nil || !hasAll(route.Schema.Properties, "id") {
			continue
		}
		if i := slices.IndexFunc(patterns, func(other string) bool { return isItemOf(other, pattern) }); i >= 0 {
			g.collection(pattern, patterns[i], path)
		}
	}
}

// qualified puts a plugin's namespace before a name, so that adding a plugin renames nothing.
func qualified(route site.Route, name string) string {
	if route.Namespace == "wp/v2" {
		return exported(name)
	}
	return exported(route.Namespace + " " + name)
}

func (p path) below(namespace string) path {
	return p[min(len(p), strings.Count(namespace, "/")+1):]
}

func isShop(namespace string) bool {
	return strings.HasPrefix(namespace, "wc/") || strings.HasPrefix(namespace, "wc-")
}

// routeModel declares the model of a route's items, once for all the routes that share the schema.
func (g *generator) routeModel(route site.Route, p path) string {
	schema := *route.Schema
	encoded, _ := json.Marshal(schema) // it was read from JSON
	key := route.Namespace + string(encoded)
	if g.models[key] == "" {
		name := g.names.claim(qualified(route, cmp.Or(schema.Title, p.below(route.Namespace).String())))
		g.models[key] = name
		g.model(name, "is an item of "+p.String()+".", schema, place{name: name, shop: isShop(route.Namespace)}, baseOf(&schema))
	}
	return g.models[key]
}

func (g *generator) collection(pattern, itemPattern string, p path) {
	route := g.routes[pattern]
	of := baseOf(route.Schema)
	model := g.routeModel(route, p)

	list, _ := g.serve(pattern, http.MethodGet)
	create, creates := g.serve(pattern, http.MethodPost)
	_, gets := g.serve(itemPattern, http.MethodGet)
	update, updates := g.serve(itemPattern, http.MethodPut)
	remove, removes := g.serve(itemPattern, http.MethodDelete)
	if of == postBase {
		g.leaveHistoryToLibrary(pattern)
	}

	query, input := g.query(list.Args, place{name: model}, of), "struct{}"
	if creates || updates {
		args := map[string]site.Schema{}
		maps.Copy(args, update.Args)
		maps.Copy(args, create.Args) // only these have ACF's fields
		id, _ := childOf(itemPattern, pattern)
		delete(args, id.param)
		delete(args, "id")
		input = g.input(site.Schema{Properties: args}, place{name: model, shop: isShop(route.Namespace)}, of)
	}

	items := fmt.Sprintf("[%s, %s, %s]", model, query, input)
	service := g.service(model, qualified(route, p.below(route.Namespace).String()), "serves "+p.String()+".",
		"client rest.Doer\nitems *rest.Collection"+items, fmt.Sprintf("client: client, items: rest.NewCollection%s(client, %q)", items, p.route()))

	types := strings.NewReplacer("$T", model, "$Q", query, "$I", input)
	verb := func(offered bool, name, purpose, params, args, results string) {
		if offered {
			g.declare("// %s %s\nfunc (s *%s) %[1]s(ctx context.Context, %[4]s, opts ...rest.Option) %s {\nreturn s.items.%[1]s(ctx, %[6]s, opts...)\n}\n",
				name, purpose, service, types.Replace(params), types.Replace(results), args)
		}
	}
	const one, walk = "(*$T, error)", "iter.Seq2[*$T, error]"
	paged := hasAll(list.Args, "page")
	g.declare("// Route returns the collection's route.\nfunc (s *%s) Route() string { return s.items.Route() }\n", service)
	verb(true, "List", "returns one page of the items that match q.", "q $Q", "q", "(*rest.Page[$T], error)")
	verb(paged, "All", "yields every item that matches q.", "q $Q", "q", walk)
	verb(paged && slices.Contains(choices(list.Args["orderby"]), "id"),
		"Scan", "yields each item that matches q exactly once, even while others change the site.", "q $Q", "q", walk)
	verb(gets, "Get", "returns one item.", "id int64", "id", one)
	verb(hasAll(list.Args, "include"), "GetMany", "returns the items with these ids.", "ids []int64", "ids", "([]$T, error)")
	verb(hasAll(list.Args, "slug"), "BySlug", "returns the item with a slug.", "slug string", "slug", one)
	verb(creates, "Create", "adds an item.", "in $I", "in", one)
	verb(updates, "Update", "changes the fields that in sets and leaves the rest alone.", "id int64, in $I", "id, in", one)
	verb(hasAll(remove.Args, "force") && hasAll(route.Schema.Properties, "status"), "Trash", "moves an item to the trash.", "id int64", "id", one)
	verb(removes, "Delete", "removes an item for good.", "id int64", "id", "error")
	if creates && updates {
		g.safeWrites(of, service, model, input)
	}
	if of == postBase {
		g.declare("// Posts returns the library's service for this type, which adds revisions and autosaves.\n"+
			"func (s *%s) Posts() *posts.Service[%s] { return posts.Of[%[2]s](s.client, s.Route()) }\n", service, model)
	}
}

// serve takes an endpoint for a collection, so that it does not also become an operation.
func (g *generator) serve(pattern, method string) (site.Endpoint, bool) {
	endpoint, ok := g.routes[pattern].Endpoint(method)
	if ok {
		g.served[operationKey{pattern, method}] = true
		if slices.Contains(bodyMethods, method) {
			for _, synonym := range bodyMethods {
				g.served[operationKey{pattern, synonym}] = g.served[operationKey{pattern, synonym}] || slices.Contains(endpoint.Methods, synonym)
			}
		}
	}
	return endpoint, ok
}

func (g *generator) leaveHistoryToLibrary(collection string) {
	for pattern, route := range g.routes {
		if below, ok := strings.CutPrefix(pattern, collection+"/"); ok && (strings.Contains(below, ")/revisions") || strings.Contains(below, ")/autosaves")) {
			for _, endpoint := range route.Endpoints {
				for _, method := range endpoint.Methods {
					g.served[operationKey{pattern, method}] = true
				}
			}
		}
	}
}

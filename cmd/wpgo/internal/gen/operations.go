package gen

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/site"
)

type operationKey struct{ pattern, method string }

// bodyMethods are synonyms when one endpoint has several. The first is never retried or blocked.
var bodyMethods = []string{http.MethodPost, http.MethodPut, http.MethodPatch}

// An operation is an endpoint that no collection serves.
type operation struct {
	operationKey
	path  path
	route site.Route
	args  map[string]site.Schema
}

// operations declares a service for each namespace, with a method for each operation.
func (g *generator) operations() {
	byNamespace := map[string][]operation{}
	for _, pattern := range slices.Sorted(maps.Keys(g.routes)) {
		route := g.routes[pattern]
		path, ok := parsePath(pattern)
		if !ok || slices.ContainsFunc(path, func(segment []piece) bool { return segment == nil }) {
			g.note("leaving out " + pattern + ", which varies by more than named parameters; call it with rest.Send")
			continue
		}
		for _, method := range slices.Concat([]string{http.MethodGet}, bodyMethods, []string{http.MethodDelete}) {
			if key := (operationKey{pattern, method}); !g.served[key] {
				if endpoint, ok := g.serve(pattern, method); ok {
					byNamespace[route.Namespace] = append(byNamespace[route.Namespace], operation{key, path, route, maps.Clone(endpoint.Args)})
				}
			}
		}
	}
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		stem := exported(namespace)
		service := g.service(stem, stem, "calls the routes of /"+namespace+" that are not collections.", "client rest.Doer", "client: client")
		methods := scope{}
		for _, op := range byNamespace[namespace] {
			g.operation(op, service, stem, methods.claim(op.name()))
		}
	}
}

// name is the HTTP method and the path, as in GetReportsByYear.
func (op operation) name() string {
	name := camel(strings.ToLower(op.method))
	for _, piece := range slices.Concat(op.path.below(op.route.Namespace)...) {
		if name += camel(piece.text); piece.param != "" {
			name += "By" + camel(piece.param)
		}
	}
	return name
}

func (g *generator) operation(op operation, service, stem, name string) {
	at := place{name: stem + name, shop: isShop(op.route.Namespace)}
	params, segments := op.pathParams()
	result, send := g.resultOf(op, at)
	const giveUp = "if err != nil {\nreturn result, err\n}\n"
	request, body := fmt.Sprintf("Method: %q, Route: %q", op.method, op.path.route()), ""
	if segments != "" {
		request, body = fmt.Sprintf("Method: %q, Route: route", op.method), "route, err := rest.Path(\"\", "+segments+")\n"+giveUp
	}
	switch writes := slices.Contains(bodyMethods, op.method); {
	case writes && len(op.args) > 0:
		params, request = params+"in "+g.input(site.Schema{Properties: op.args}, at, nil)+", ", request+", Body: in"
	case writes:
		params, request = params+"in any, ", request+", Body: in"
	case len(op.args) > 0:
		params, request = params+"q "+g.query(op.args, at, nil)+", ", request+", Query: query"
		body += "query, err := rest.EncodeQuery(q)\n" + giveUp
	}
	g.declare("%sfunc (s *%s) %s(ctx context.Context, %sopts ...rest.Option) (result %s, err error) {\n%sreturn %s(ctx, s.client, rest.Request{%s}, opts...)\n}\n",
		comment(name, "calls", op.method, op.path.String()+"."), service, name, params, result, body, send, request)
}

// pathParams returns a method's parameters for the path, and the arguments that make rest.Path build it.
// It takes those parameters out of op.args: sent again, they would override the path's.
func (op operation) pathParams() (params, segments string) {
	if len(op.path.params()) == 0 {
		return "", ""
	}
	names := scope{}
	var single, lists []string
	spans := false
	for _, segment := range op.path {
		var terms []string
		for _, piece := range segment {
			if piece.param == "" {
				terms = append(terms, strconv.Quote(piece.text))
				continue
			}
			delete(op.args, piece.param)
			if name := names.claim(argument(piece.param)); piece.isID() {
				params, terms = params+name+" int64, ", append(terms, "strconv.FormatInt("+name+", 10)")
			} else {
				params, terms = params+name+" string, ", append(terms, name)
			}
		}
		value := strings.Join(terms, "+")
		single = append(single, value)
		if len(segment) == 1 && segment[0].param != "" && segment[0].spansSegments() {
			spans, lists = true, append(lists, "strings.Split("+value+`, "/")`)
		} else {
			lists = append(lists, "[]string{"+value+"}")
		}
	}
	if spans {
		return params, "slices.Concat(" + strings.Join(lists, ", ") + ")..."
	}
	return params, strings.Join(single, ", ")
}

// resultOf returns an operation's result type, and the function that reads it.
func (g *generator) resultOf(op operation, at place) (result, send string) {
	result = "json.RawMessage"
	switch schema := op.route.Schema; {
	case schema == nil || op.method == http.MethodDelete: // the reply to a delete seldom follows the schema
	case strings.HasSuffix(op.pattern, "/batch"): // WooCommerce's batches borrow the schema of one item
	case kindOf(*schema) != kindObject || len(schema.Properties) == 0:
		result = g.modelType(*schema, at.child("Result"))
	case op.method == http.MethodGet && g.listsItems(op):
		result = "[]" + g.routeModel(op.route, op.path)
	default:
		model := g.routeModel(op.route, op.path)
		return "*" + model, "rest.Send[" + model + "]"
	}
	g.helpers[sendHelper] = true
	return result, "sendLoosely[" + result + "]"
}

// listsItems tells a list from one item, which a route's schema does not.
func (g *generator) listsItems(op operation) bool {
	if hasAll(op.args, "per_page") || hasAll(op.args, "page") {
		return true
	}
	for pattern := range g.routes {
		if _, ok := childOf(pattern, op.pattern); ok {
			return true
		}
	}
	return false
}

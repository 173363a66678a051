package coverage

import (
	"net/http"
	"reflect"
	"regexp"
	"strings"
)

// A Binding names the Go types that stand for the arguments and fields of some routes.
// Several bindings of one route add up.
type Binding struct {
	// Routes are patterns with each group written as its name: "/wp/v2/posts/{parent}/revisions/{id}".
	Routes []string

	// Model must have each field of the route's schema or, where there is no schema, of the replies seen.
	// For a list keyed by slug it is a map of the model.
	Model any
	// Query must have a url tag for each argument of GET and DELETE.
	Query any
	// Input must have a json or url tag for each argument of POST, PUT and PATCH.
	Input any
	// Params names arguments that are method parameters or options rather than fields, such as "reassign".
	// Each counts for the operations on which an exercise sent it. Path parameters, context and force need no mention.
	Params []string

	// Except gives the reason why an argument or field, by its dotted name, needs no counterpart.
	Except map[string]string
	// Since is the first version on which the routes work, if older ones list them in vain.
	Since string
}

// bound is all that is bound to one route.
type bound struct {
	models, queries, inputs []reflect.Type
	params                  []string
	except                  map[string]string
}

func (b *bound) add(binding Binding) {
	b.models = appendType(b.models, binding.Model)
	b.queries = appendType(b.queries, binding.Query)
	b.inputs = appendType(b.inputs, binding.Input)
	b.params = append(b.params, binding.Params...)
	for name, reason := range binding.Except {
		b.except[name] = reason
	}
}

func appendType(types []reflect.Type, v any) []reflect.Type {
	if v == nil {
		return types
	}
	return append(types, reflect.TypeOf(v))
}

func byRoute(bindings []Binding) map[string]*bound {
	routes := map[string]*bound{}
	for _, binding := range bindings {
		for _, route := range binding.Routes {
			if routes[route] == nil {
				routes[route] = &bound{except: map[string]string{}}
			}
			routes[route].add(binding)
		}
	}
	return routes
}

// An operation is a method on a route, with POST standing for PUT and PATCH too.
type operation struct{ method, route string }

func newOperation(method, pattern string) operation {
	if method == http.MethodPut || method == http.MethodPatch {
		method = http.MethodPost
	}
	return operation{method, routeName(pattern)}
}

func (o operation) String() string { return o.method + " " + o.route }

var groupStart = regexp.MustCompile(`\(\?P<(\w+)>`)

// routeName replaces each named group of a route's pattern with {name}.
func routeName(pattern string) string {
	var name strings.Builder
	for {
		at := groupStart.FindStringSubmatchIndex(pattern)
		if at == nil {
			return name.String() + pattern
		}
		name.WriteString(pattern[:at[0]] + "{" + pattern[at[2]:at[3]] + "}")
		pattern = afterGroup(pattern[at[1]:])
	}
}

// afterGroup returns what follows the parenthesis that closes the open group.
func afterGroup(pattern string) string {
	depth, inClass := 1, false
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case inClass:
		case c == '(':
			depth++
		case c == ')':
			if depth--; depth == 0 {
				return pattern[i+1:]
			}
		}
	}
	return ""
}

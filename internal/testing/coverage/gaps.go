package coverage

import (
	"cmp"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/site"
)

// A Gap is something that the site has and the client lacks.
type Gap struct {
	// Subject is an operation, or a route after the word FIELDS (from its schema) or REPLY (as seen).
	Subject string
	// Name is the dotted name of an argument or field, or empty for the subject itself.
	Name    string
	Problem string
	// Excuse is the binding's reason for leaving it so, if it gives one.
	Excuse string
}

func (g Gap) String() string { return strings.TrimSpace(g.Subject+" "+g.Name) + ": " + g.Problem }

// The subjects that are not operations begin with these.
const (
	fieldsOf = "FIELDS "
	replyOf  = "REPLY "
)

// Unbound returns the site's routes that no binding names.
func (r *Recorder) Unbound() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.routes)), func(route string) bool { return r.bound[route] != nil })
}

// Gaps returns what is still missing on a route, given what has been sent so far.
// A route that the site does not have lacks nothing.
func (r *Recorder) Gaps(name string) []Gap {
	r.mu.Lock()
	defer r.mu.Unlock()
	var gaps []Gap
	route, types := r.routes[name], cmp.Or(r.bound[name], &bound{})
	reporter := func(subject string) func(name, problem string) {
		return func(name, problem string) {
			gap := Gap{Subject: subject, Name: name, Problem: problem}
			if name != "" { // nothing excuses a whole operation
				gap.Excuse = types.except[name]
			}
			gaps = append(gaps, gap)
		}
	}
	for _, op := range operationsOf(name, route) {
		report := reporter(op.String())
		sent, accepted := r.sent[op]
		if !accepted {
			report("", "no typed method sent it with success")
		}
		args := arguments(op, route)
		maps.DeleteFunc(args.Properties, func(arg string, _ site.Schema) bool {
			return (arg == "force" || slices.Contains(types.params, arg)) && slices.Contains(sent, arg)
		})
		if op.method == http.MethodPost {
			inputSide.compare("", args, types.inputs, report)
		} else {
			querySide.compare("", args, types.queries, report)
		}
	}
	if route.Schema != nil {
		modelSide.compare("", *route.Schema, itemsOf(types.models), reporter(fieldsOf+name))
	} else {
		replySide.compare("", infer(r.replies[name]), types.models, reporter(replyOf+name))
	}
	return gaps
}

// itemsOf looks inside lists keyed by slug, whose schema describes one item.
func itemsOf(models []reflect.Type) []reflect.Type {
	items := slices.Clone(models)
	for i, model := range items {
		if model.Kind() == reflect.Map {
			items[i] = model.Elem()
		}
	}
	return items
}

func operationsOf(name string, route site.Route) []operation {
	var ops []operation
	for _, method := range route.Methods {
		if op := newOperation(method, name); !slices.Contains(ops, op) {
			ops = append(ops, op)
		}
	}
	return ops
}

// arguments returns an object of the operation's arguments, less those that every method has a way to give.
func arguments(op operation, route site.Route) site.Schema {
	args := map[string]site.Schema{}
	for _, endpoint := range route.Endpoints {
		if slices.ContainsFunc(endpoint.Methods, func(method string) bool { return newOperation(method, op.route) == op }) {
			maps.Copy(args, endpoint.Args)
		}
	}
	maps.DeleteFunc(args, func(name string, _ site.Schema) bool {
		return name == "context" || strings.Contains(op.route, "{"+name+"}")
	})
	return site.Schema{Properties: args}
}

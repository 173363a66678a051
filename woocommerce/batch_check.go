package woocommerce

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/mail"
	"net/url"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/site"
)

// check refuses the writes that the shop would refuse alone. Only its own schema knows its
// statuses and tax classes, and whether it sells fractions.
func (b *batchRun[T]) check(ctx context.Context) error {
	if !slices.ContainsFunc(b.pending, func(e entry[T]) bool { return e.write != nil }) {
		return nil
	}
	args, err := describe(ctx, b.at, b.opts)
	if err != nil {
		return fmt.Errorf("wordpress: cannot read the schema to check a batch against: %w", err)
	}
	b.pending = slices.DeleteFunc(b.pending, func(e entry[T]) bool {
		if e.write == nil {
			return false
		}
		problem := violation("", e.write.body, site.Schema{Properties: args})
		for name, arg := range args {
			if e.write.creates && arg.Required.Self && e.write.body[name] == nil && name != "attribute_id" {
				problem = name + " is required"
			}
		}
		if problem != "" {
			e.fail(fmt.Errorf("wordpress: %s: %s", e.target.route, problem))
		}
		return problem != ""
	})
	return nil
}

// describe returns the arguments of a create.
func describe(ctx context.Context, r resource, opts []rest.Option) (map[string]site.Schema, error) {
	req := (&rest.Request{Method: http.MethodOptions, Route: r.route}).With(opts...).With(rest.Capture(nil), rest.OnProgress(nil))
	req.Query = nil
	route, err := rest.Send[site.Route](ctx, r.client, *req)
	if err != nil || len(route.Endpoints) == 0 { // hosts block OPTIONS, or answer it themselves
		req.Method, req.ReadOnly, req.Query = http.MethodPost, true, url.Values{"_method": {http.MethodOptions}}
		if route, err = rest.Send[site.Route](ctx, r.client, *req); err != nil {
			return nil, err
		}
	}
	endpoint, creates := route.Endpoint(http.MethodPost)
	if !creates {
		return nil, fmt.Errorf("POST %s: %w", r.route, rest.ErrNoRoute)
	}
	return endpoint.Args, nil
}

// violation says how a value breaks its schema, or "". Go's types have ruled out most of the ways.
func violation(path string, value any, schema site.Schema) string {
	switch value := value.(type) {
	case nil:
		return ""
	case object:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if problem := violation(strings.TrimPrefix(path+"."+name, "."), value[name], schema.Properties[name]); problem != "" {
				return problem
			}
		}
		return ""
	case []any:
		for i := 0; i < len(value) && schema.Items != nil; i++ {
			if problem := violation(fmt.Sprint(path, ".", i), value[i], *schema.Items); problem != "" {
				return problem
			}
		}
		return ""
	}
	text := textOf(value)
	number, _ := ParseDecimal(text) // other text is unset
	switch {
	case len(schema.Enum) > 0 && !slices.ContainsFunc(schema.Enum, func(choice any) bool { return textOf(choice) == text }):
		return fmt.Sprintf("%s is %.40q, which is not one of %.200s", path, text, fmt.Sprint(schema.Enum))
	case schema.Type.Has("integer") && !schema.Type.Has("number") && !schema.Type.Has("string") && (!number.IsSet() || !number.Number().IsInteger()):
		return fmt.Sprintf("%s is %.40q, and this shop takes only a whole number", path, text)
	case schema.Format == "email":
		if _, err := mail.ParseAddress(text); err != nil {
			return path + " is not an email address"
		}
	}
	return ""
}

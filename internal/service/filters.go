package service

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/wordpress/wordpress/rest"
)

// optionalFilters are those of a typed query that a route has only with some post types or versions of WordPress.
// The lists that exclude terms are not among them, since a route without the taxonomy has nothing to exclude.
var optionalFilters = []string{
	"author", "author_exclude", "parent", "parent_exclude", "menu_order", "sticky", "format",
	"categories", "tags", "wp_pattern_category", "search_columns", "search_semantics",
}

// coreFilters are known without asking.
var coreFilters = map[string][]string{
	"/wp/v2/posts":      {"author", "author_exclude", "sticky", "categories", "tags"},
	"/wp/v2/pages":      {"author", "author_exclude", "parent", "parent_exclude", "menu_order"},
	"/wp/v2/media":      {"author", "author_exclude", "parent", "parent_exclude"},
	"/wp/v2/comments":   {"author", "author_exclude", "parent", "parent_exclude"},
	"/wp/v2/categories": {"parent"},
	"/wp/v2/menu-items": {"menus", "menu_order"},
}

// Filters returns a client that makes sure of the filters of the list at route, since WordPress ignores one that the route
// lacks. It puts a taxonomy's route in the place of its name, and remembers what it has learned of the site.
func Filters(client rest.Doer, route string) rest.Doer {
	return &filters{client: client, route: "/" + strings.Trim(route, "/")}
}

type filters struct {
	client rest.Doer
	route  string
	params PerSite[sync.Map] // by filter
}

func (f *filters) Do(ctx context.Context, req *rest.Request) (*rest.Response, error) {
	if req.Route != f.route || req.IsWrite() {
		return f.client.Do(ctx, req)
	}
	for _, name := range optionalFilters {
		if !req.Query.Has(name) && !req.Query.Has(name+"[]") || holdsForAll(name, req.Query.Get(name)) {
			continue
		}
		if _, err := f.paramFor(ctx, req, name, false); err != nil {
			return nil, err
		}
	}
	req, err := f.withTaxonomyRoutes(ctx, req)
	if err == nil {
		req, err = withStickyApplied(ctx, f.client, req)
	}
	if err != nil {
		return nil, err
	}
	return f.client.Do(ctx, req)
}

// holdsForAll reports a filter that every item passes on a route that lacks it.
func holdsForAll(name, value string) bool {
	return name == "sticky" && value == "false" || name == "parent" && value == "0"
}

func (f *filters) withTaxonomyRoutes(ctx context.Context, req *rest.Request) (*rest.Request, error) {
	sent := req
	for name := range req.Query {
		filter, isFilter := strings.CutSuffix(name, "[terms]")
		if !isFilter {
			continue
		}
		taxonomy := strings.TrimSuffix(filter, "_exclude")
		param, err := f.paramFor(ctx, req, taxonomy, true)
		if err != nil {
			return nil, err
		}
		if param == taxonomy {
			continue
		}
		renamed := param + strings.TrimPrefix(filter, taxonomy)
		if sent.Query.Has(renamed) || sent.Query.Has(renamed+"[terms]") {
			return nil, fmt.Errorf("wordpress: %s: %w: %q and %q are one taxonomy, and WordPress would use only one of the two", req, rest.ErrFilterIgnored, taxonomy, param)
		}
		sent = sent.Clone()
		for part, values := range req.Query {
			if key, belongs := strings.CutPrefix(part, filter+"["); belongs {
				delete(sent.Query, part)
				sent.Query[renamed+"["+key] = values
			}
		}
	}
	return sent, nil
}

// paramFor returns the parameter by which the route of req applies a filter.
func (f *filters) paramFor(ctx context.Context, req *rest.Request, filter string, isTaxonomy bool) (param string, err error) {
	if slices.Contains(coreFilters[req.Route], filter) {
		return filter, nil
	}
	learned := f.params.For(f.client)
	if param, known := learned.Load(filter); known {
		return param.(string), nil
	}
	aside, kind := req.With(rest.Capture(nil), rest.OnProgress(nil), rest.NoCache()), "filter"
	if param = filter; isTaxonomy {
		kind = "taxonomy"
		param, err = f.routeOf(ctx, aside, filter)
	}
	takes := false
	if param != "" {
		takes, err = f.takes(ctx, aside, param)
	}
	if err != nil {
		return "", err
	}
	if !takes {
		return "", fmt.Errorf("wordpress: %s: %w: on this site the route has no %s %q, or its query string does not reach WordPress",
			req, rest.ErrFilterIgnored, kind, filter)
	}
	learned.Store(filter, param)
	return param, nil
}

// takes sends a value that a route refuses only if it knows the parameter. Unlike OPTIONS, this passes every host.
func (f *filters) takes(ctx context.Context, req *rest.Request, param string) (bool, error) {
	probe := *req
	probe.Query = url.Values{param: {"none"}, "per_page": {"1"}, "_fields": {"id"}}
	resp, err := f.client.Do(ctx, &probe)
	if err != nil {
		return false, err
	}
	if refusal, refused := errors.AsType[*rest.Error](resp.Err()); refused {
		if _, named := refusal.Data.Params[param]; named {
			return true, nil
		}
	}
	return false, resp.Err()
}

// routeOf returns the last part of the route of a taxonomy that is given by that or by its name, or "" if there is none.
func (f *filters) routeOf(ctx context.Context, req *rest.Request, taxonomy string) (string, error) {
	lookup := *req
	lookup.Route, lookup.Query = "/wp/v2/taxonomies", nil
	all, err := rest.Send[map[string]struct {
		RestBase string `json:"rest_base"`
	}](ctx, f.client, lookup)
	if refusal, refused := errors.AsType[*rest.Error](err); refused && refusal.StatusCode < http.StatusTooManyRequests {
		return taxonomy, nil // a security plugin hides the list
	} else if err != nil {
		return "", err
	}
	for _, listed := range *all {
		if listed.RestBase == taxonomy {
			return taxonomy, nil
		}
	}
	return (*all)[taxonomy].RestBase, nil
}

package export

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/site"
)

// ErrUndeclared means that a route does not say which filters it takes.
var ErrUndeclared = errors.New("does not say which filters it takes")

// pagingParams do not choose items, and the walk notices a route that ignores them.
var pagingParams = []string{"page", "per_page", "offset"}

// CheckFilters fails for a name that route does not declare, since WordPress would ignore it and list every item.
func CheckFilters(ctx context.Context, client rest.Doer, route string, names []string) error {
	var filters []string
	for _, name := range names {
		// WordPress itself reads those such as _fields, for every route.
		if name, _, _ = strings.Cut(name, "["); !strings.HasPrefix(name, "_") && !slices.Contains(pagingParams, name) {
			filters = append(filters, name)
		}
	}
	if filters == nil {
		return nil
	}
	declared, err := declaredParams(ctx, client, route)
	if err != nil {
		return err
	}
	for _, name := range filters {
		if !slices.Contains(declared, name) {
			return fmt.Errorf("%s has no filter %q, so the site would ignore it; it has %s\nif a plugin reads that parameter without declaring it, give it with --param",
				route, name, strings.Join(declared, ", "))
		}
	}
	return nil
}

func declaredParams(ctx context.Context, client rest.Doer, route string) ([]string, error) {
	indexes := site.NewIndexes(client)
	described, err := indexes.Describe(ctx, route)
	if _, noReply := errors.AsType[*rest.CallError](err); noReply {
		return nil, err
	}
	if err != nil {
		// Many hosts answer OPTIONS themselves, or refuse it.
		index, err := indexes.Get(ctx, rest.Fields("routes"))
		if refusal, refused := errors.AsType[*rest.Error](err); err != nil && (!refused || refusal.StatusCode >= http.StatusTooManyRequests) {
			return nil, err
		}
		if described = new(site.Route); err == nil {
			*described = index.Routes[route]
		}
	}
	list, _ := described.Endpoint(http.MethodGet)
	if len(list.Args) == 0 {
		return nil, fmt.Errorf("%s %w", route, ErrUndeclared)
	}
	return slices.Sorted(maps.Keys(list.Args)), nil
}

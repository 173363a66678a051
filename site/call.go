package site

import (
	"context"
	"slices"

	"github.com/wordpress/wordpress/rest"
)

// getAt reads the item at route followed by segments of text.
func getAt[T any](ctx context.Context, client rest.Doer, route string, segments []string, opts []rest.Option) (*T, error) {
	route, err := rest.Path(route, segments...)
	if err != nil {
		return nil, err
	}
	return rest.Send[T](ctx, client, rest.Request{Route: route}, opts...)
}

// getWith reads route with the parameters in a query struct.
func getWith[T any](ctx context.Context, client rest.Doer, route string, q any, opts []rest.Option) (*T, error) {
	query, err := rest.EncodeQuery(q)
	if err != nil {
		return nil, err
	}
	return rest.Send[T](ctx, client, rest.Request{Route: route, Query: query}, opts...)
}

// listKeyed reads a list keyed by slug. It drops _fields, which WordPress would apply to the slugs and so empty the list.
func listKeyed[K ~string, T any](ctx context.Context, client rest.Doer, route string, q any, opts []rest.Option) (map[K]T, error) {
	return valueOf(getWith[map[K]T](ctx, client, route, q, append(slices.Clip(opts), rest.Param("_fields"))))
}

func valueOf[T any](pointer *T, err error) (value T, _ error) {
	if err != nil {
		return value, err
	}
	return *pointer, nil
}

// Package service holds what the typed services share.
package service

import (
	"context"
	"slices"

	"github.com/wordpress/wordpress/rest"
)

// Named reads the item whose name is one path segment under route.
func Named[T any](ctx context.Context, client rest.Doer, route, name string, opts []rest.Option) (*T, error) {
	route, err := rest.Path(route, name)
	if err != nil {
		return nil, err
	}
	return rest.Send[T](ctx, client, rest.Request{Route: route}, opts...)
}

// One reads the item that route gives for the query q.
func One[T any](ctx context.Context, client rest.Doer, route string, q any, opts []rest.Option) (*T, error) {
	query, err := rest.EncodeQuery(q)
	if err != nil {
		return nil, err
	}
	return rest.Send[T](ctx, client, rest.Request{Route: route, Query: query}, opts...)
}

// List reads a route that answers with everything at once. The query may be nil.
func List[T any](ctx context.Context, client rest.Doer, route string, q any, opts []rest.Option) ([]T, error) {
	page, err := rest.NewCollection[T, any, struct{}](client, route).List(ctx, q, opts...)
	if err != nil {
		return nil, err
	}
	return page.Items, nil
}

// Keyed is [List] for a list keyed by slug. It drops _fields, which WordPress would apply to the slugs and so empty the list.
func Keyed[K ~string, T any](ctx context.Context, client rest.Doer, route string, q any, opts []rest.Option) (map[K]T, error) {
	items, err := One[map[K]T](ctx, client, route, q, append(slices.Clip(opts), rest.Param("_fields")))
	if err != nil {
		return nil, err
	}
	return *items, nil
}

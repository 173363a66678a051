package export

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/wordpress/wordpress/rest"
)

// fetch returns the route's reply as it comes.
func (j Job) fetch(ctx context.Context, client rest.Doer, opts ...rest.Option) (*json.RawMessage, error) {
	query, err := rest.EncodeQuery(j.Query)
	if err != nil {
		return nil, err
	}
	return rest.Send[json.RawMessage](ctx, client, rest.Request{Route: j.Route, Query: query}, slices.Concat(j.Options, opts)...)
}

// checkFields tells an empty collection from one that is keyed by name, as post types are.
// There WordPress takes the fields for keys, and answers with an empty list.
func (j Job) checkFields(ctx context.Context, client rest.Doer) error {
	whole, err := j.fetch(ctx, client, rest.Param("_fields"))
	if err != nil {
		return err
	}
	var keyed map[string]json.RawMessage
	if json.Unmarshal(*whole, &keyed) == nil && len(keyed) > 0 {
		return fmt.Errorf("%s is one object and not a list, so WordPress cannot pick fields from its items; leave out --fields", j.Route)
	}
	return nil
}

// registry exports a route that answers but cannot be walked by id, as those of themes, plugins and post types do.
// They come whole in one reply, which makes them exact. For any other route it explains walkErr.
func (j Job) registry(ctx context.Context, client rest.Doer, w *lineWriter, total int, walkErr error) error {
	first, err := j.fetch(ctx, client)
	if err != nil {
		return err
	}
	var items []json.RawMessage
	var keyed map[string]json.RawMessage
	if json.Unmarshal(*first, &items) != nil && json.Unmarshal(*first, &keyed) == nil {
		for _, key := range slices.Sorted(maps.Keys(keyed)) {
			items = append(items, keyed[key])
		}
	}
	if items == nil || keyed != nil && slices.ContainsFunc(items, func(item json.RawMessage) bool { return item[0] != '{' }) {
		return fmt.Errorf("%s is not a collection: %w", j.Route, walkErr)
	}
	// Headers cannot prove that there is no more, since plugins page without them.
	second, err := j.fetch(ctx, client, rest.Param("page", "2"))
	if refusal, refused := errors.AsType[*rest.Error](err); err != nil && (!refused || refusal.StatusCode != http.StatusBadRequest) {
		return err
	}
	if err == nil && string(*second) != "[]" && !bytes.Equal(*second, *first) {
		return fmt.Errorf("%w; --inexact reads it by page numbers", walkErr)
	}
	if total > len(items) {
		return walkErr
	}
	for _, item := range items {
		if err := w.write(item); err != nil {
			return err
		}
	}
	return nil
}

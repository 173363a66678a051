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

// registry exports a route that answers but cannot be walked by id, as those of themes, plugins and post types do.
// They come whole in one reply, which makes them exact. For any other route it explains walkErr.
func (j Job) registry(ctx context.Context, client rest.Doer, w *lineWriter, walkErr error) error {
	var items []json.RawMessage
	query, err := rest.EncodeQuery(j.Query)
	if err != nil {
		return err
	}
	fetch := func(opts ...rest.Option) (*json.RawMessage, error) {
		return rest.Send[json.RawMessage](ctx, client, rest.Request{Route: j.Route, Query: query}, slices.Concat(j.Options, opts)...)
	}
	first, err := fetch()
	if err != nil {
		return err
	}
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
	second, err := fetch(rest.Param("page", "2"))
	if refusal, refused := errors.AsType[*rest.Error](err); err != nil && (!refused || refusal.StatusCode != http.StatusBadRequest) {
		return err
	}
	if err == nil && string(*second) != "[]" && !bytes.Equal(*second, *first) {
		return fmt.Errorf("%w; --inexact reads it by page numbers", walkErr)
	}
	for _, item := range items {
		if err := w.write(item); err != nil {
			return err
		}
	}
	return nil
}

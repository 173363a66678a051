package rest

import (
	"context"
	"slices"
	"strconv"

	"github.com/wordpress/wordpress/internal/sitepin"
)

// GetMany returns the items with the given ids, in that order, asking for 100 at a time.
// Items that the route does not list for this caller are left out.
func (c *Collection[T, Q, I]) GetMany(ctx context.Context, ids []int64, opts ...Option) ([]T, error) {
	base := (&Request{Route: c.route}).With(opts...).With(Param("include"), Param("page"), Param("offset"))
	requireFields(base.Query, "id")
	unique := slices.Compact(slices.Sorted(slices.Values(ids)))
	unique = slices.DeleteFunc(unique, func(id int64) bool { return id <= 0 })

	found := make(map[string]*T, len(unique))
	err := fetchByID(sitepin.Hold(ctx), c.client, base, unique, func(id string, item *T) bool {
		found[id] = item
		return true
	})
	if err != nil {
		return nil, err
	}
	items := make([]T, 0, len(found))
	for _, id := range ids {
		if item := found[strconv.FormatInt(id, 10)]; item != nil {
			items = append(items, *item)
		}
	}
	return items, nil
}

func joinIDs(ids []int64) string {
	var list []byte
	for i, id := range ids {
		if i > 0 {
			list = append(list, ',')
		}
		list = strconv.AppendInt(list, id, 10)
	}
	return string(list)
}

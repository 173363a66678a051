package mirror

import (
	"cmp"
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/rest"
)

// These fields can change without an edit, and cost the site no rendering. Most are stored as meta or terms.
var (
	postOutline = []string{"meta", "acf", "featured_media", "template", "format", "sticky", "alt_text", "slug", "author", "parent", "post", "menu_order"}
	// A shop dates every save, so this is only what sales, stock feeds and deleted refunds change past it.
	shopOutline = []string{"meta_data", "price", "stock_quantity", "stock_status", "total_sales", "usage_count", "total", "refunds"}
)

// learnOutline settles, once in a run, which fields make an item's outline.
func (s *source) learnOutline(ctx context.Context) error {
	if s.outlineFields != nil {
		return nil
	}
	var fields []string
	if isShop(s.route) {
		unlisted, err := s.learnShopTerms(ctx)
		if err != nil {
			return fmt.Errorf("wordpress: mirror: cannot list the shop's terms: %w", err)
		}
		fields = slices.Concat(shopOutline, unlisted)
	} else {
		taxonomies, err := s.termFields(ctx)
		if err != nil {
			return fmt.Errorf("wordpress: mirror: cannot learn the site's taxonomies: %w", err)
		}
		fields = slices.Concat(postOutline, taxonomies)
	}
	// A field that the caller's items lack must not be in the list's either.
	if asked := phpform.Names(s.asked, "_fields"); len(asked) > 0 {
		fields = slices.DeleteFunc(asked, func(name string) bool { return !slices.Contains(fields, topField(name)) })
	}
	s.outlineFields = slices.Concat(stampFields(s.route), fields)
	return nil
}

func topField(name string) string {
	field, _, _ := strings.Cut(name, ".")
	return field
}

// termFields returns the fields in which items list their terms.
func (s *source) termFields(ctx context.Context) (fields []string, err error) {
	resp, err := s.get(ctx, "/wp/v2/taxonomies", nil)
	if err != nil {
		return nil, err
	}
	var taxonomies map[string]struct {
		RestBase string `json:"rest_base"`
	}
	if err := resp.Decode(&taxonomies); resp.StatusCode >= http.StatusInternalServerError || errors.Is(err, rest.ErrRateLimited) {
		return nil, err
	} else if err != nil {
		return s.listsOfIDs(ctx) // a security plugin hides the route
	}
	for name, taxonomy := range taxonomies {
		fields = append(fields, cmp.Or(taxonomy.RestBase, name))
	}
	slices.Sort(fields)
	return fields, nil
}

// listsOfIDs returns the fields of one whole item that could hold terms.
func (s *source) listsOfIDs(ctx context.Context) (fields []string, err error) {
	resp, err := s.get(ctx, s.route, (&rest.Request{Query: s.whole()}).With(rest.Param("_embed"), rest.Param("page"), rest.Param("offset"), rest.Param("per_page", "1")).Query)
	if err != nil {
		return nil, err
	}
	var items []json.RawMessage
	if err := resp.Decode(&items); err != nil || len(items) == 0 {
		return []string{"categories", "tags"}, err
	}
	for name, value := range phpjson.Members(items[0]) {
		var ids []int64
		if json.Unmarshal(value(), &ids) == nil && ids != nil {
			fields = append(fields, name)
		}
	}
	return fields, nil
}

// outline is the same for a whole item and for its line in a list of the outline's fields. It is never zero.
func (s *source) outline(it item) outline {
	if isShop(s.route) {
		it = it.sorted() // a shop sends chosen fields in another order than it does all
	}
	sum := outline(it.sum(func(member string) bool {
		return slices.ContainsFunc(s.outlineFields, func(field string) bool { return topField(field) == member })
	}))
	subtle.XORBytes(sum[:], sum[:], s.shopTerms)
	sum[0] |= 1
	return sum
}

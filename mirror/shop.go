package mirror

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"

	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/rest"
)

var (
	productsRoute   = regexp.MustCompile(`^/wc/v[23]/products$`)
	variationsRoute = regexp.MustCompile(`^/wc/v[23]/(products/\d+/)?variations$`)
)

const attributesRoute = "/wc/v3/products/attributes"

// termRoutes holds, by a product's field, the list of the terms that it names.
var termRoutes = map[string]string{
	"categories":     "/wc/v3/products/categories",
	"tags":           "/wc/v3/products/tags",
	"brands":         "/wc/v3/products/brands",
	"shipping_class": "/wc/v3/products/shipping_classes",
	"attributes":     attributesRoute,
}

// learnShopTerms sets shopTerms. Renaming or deleting a term changes its products and not their dates, and it takes far
// fewer bytes to list the terms once than with each product. It returns the fields whose terms cannot be listed.
func (s *source) learnShopTerms(ctx context.Context) (unlisted []string, err error) {
	fields := []string{"shipping_class", "attributes"}
	if productsRoute.MatchString(s.route) {
		fields = append(fields, "categories", "tags", "brands")
	} else if !variationsRoute.MatchString(s.route) {
		return nil, nil
	}
	asked, sum := phpform.Names(s.asked, "_fields"), sha256.New()
	for _, field := range fields {
		if len(asked) > 0 && !slices.ContainsFunc(asked, func(name string) bool { return topField(name) == field }) {
			continue
		}
		if err := s.writeTerms(ctx, sum, termRoutes[field]); err != nil && (ctx.Err() != nil || rest.Advise(err) == rest.TryAgain) {
			return nil, err
		} else if err != nil {
			unlisted = append(unlisted, field)
		}
	}
	s.shopTerms = sum.Sum(nil)
	return unlisted, nil
}

type shopTerm struct {
	ID   int64           `json:"id"`
	Name json.RawMessage `json:"name"`
	Slug json.RawMessage `json:"slug"`
}

// writeTerms writes the names at route to w and, for attributes, those of their options.
func (s *source) writeTerms(ctx context.Context, w io.Writer, route string) error {
	query := keeping(s.asked, "lang")
	query.Set("_fields", "id,name,slug")
	write := func(term *shopTerm) { _, _ = fmt.Fprintf(w, "%d %s %s\n", term.ID, term.Name, term.Slug) }
	if route != attributesRoute {
		for term, err := range rest.NewCollection[shopTerm, url.Values, struct{}](s.client, route).Scan(ctx, nil, s.optionsWith(query)...) {
			if err != nil {
				return err
			}
			write(term)
		}
		return nil
	}
	resp, err := s.get(ctx, route, query) // it has no pages
	if err != nil {
		return err
	}
	var attributes []shopTerm
	if err := resp.Decode(&attributes); err != nil {
		return err
	}
	for _, attribute := range attributes {
		write(&attribute)
		if err := s.writeTerms(ctx, w, fmt.Sprint(route, "/", attribute.ID, "/terms")); err != nil {
			return err
		}
	}
	return nil
}

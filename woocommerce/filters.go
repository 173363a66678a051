package woocommerce

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// places is how many decimals an order's amounts are asked for with. By default
// the shop rounds them to those of its own currency, whatever the order's.
const places = 8

var (
	anID       = regexp.MustCompile(`/\d+`)
	hasAmounts = regexp.MustCompile(`^/(orders(/\{id\}(/refunds(/\{id\})?)?|/batch)?|refunds)$`)
)

// corrected returns a client whose requests mean to the shop what they say, or fail.
func corrected(client rest.Doer) rest.Doer {
	client = service.WholeFields(client)
	return rest.DoerFunc(func(ctx context.Context, req *rest.Request) (*rest.Response, error) {
		route := anID.ReplaceAllString(strings.TrimPrefix(req.Route, namespace), "/{id}")
		req = req.Clone()
		switch query := req.Query; {
		case hasAmounts.MatchString(route) && !query.Has("dp"):
			query.Set("dp", strconv.Itoa(places))
		case route == "/customers" && !req.IsWrite() && !query.Has("role"):
			query.Set("role", "all") // anyone can order
		case query.Get("sku") == "0":
			query.Set("sku", "0,0") // PHP takes "0" for no filter
		case route == "/webhooks":
			spellForSQL(query)
		}
		if req.Method == "" || req.Method == http.MethodGet {
			if err := checkFilters(ctx, client, route, req); err != nil {
				return nil, err
			}
		}
		return client.Do(ctx, req)
	})
}

var termRivals = map[string][]string{"product": {"search", "include", "exclude", "slug", "parent", "hide_empty"}}

// rivals lists, by route, the filters that the shop drops beside another.
var rivals = map[string]map[string][]string{
	"/orders":  {"product": {"include", "exclude", "search"}, "search": {"include", "exclude"}},
	"/coupons": {"code": {"include", "exclude"}},
	"/products": {
		"on_sale": {"include", "exclude"}, "include_status": {"status"}, "include_types": {"type"}, "search_sku": {"sku"},
		"search_name_or_sku": {"search", "sku", "search_sku"}, "search_fields": {"sku", "search_sku", "search_name_or_sku"},
	},
	"/products/{id}/variations":       {"on_sale": {"include", "exclude"}, "include_status": {"status"}},
	"/variations":                     {"on_sale": {"include", "exclude"}, "include_status": {"status"}},
	"/customers":                      {"email": {"search"}},
	"/products/categories":            termRivals,
	"/products/brands":                termRivals,
	"/products/tags":                  termRivals,
	"/products/shipping_classes":      termRivals,
	"/products/attributes/{id}/terms": termRivals,
	"/reports/sales":                  {"period": {"date_min", "date_max"}},
	"/reports/top_sellers":            {"period": {"date_min", "date_max"}},
}

// withoutParents are the routes that take a parent filter and do nothing with it.
var withoutParents = []string{"/products/tags", "/products/shipping_classes", "/products/attributes/{id}/terms", "/refunds", "/orders/{id}/refunds", "/products/{id}/variations"}

func checkFilters(ctx context.Context, client rest.Doer, route string, req *rest.Request) error {
	has := func(name string) bool { return len(phpform.Names(req.Query, name)) > 0 }
	ignored := func(why string, args ...any) error {
		return fmt.Errorf("wordpress: %s: %w: %s", req, rest.ErrFilterIgnored, fmt.Sprintf(why, args...))
	}
	for winner, losers := range rivals[route] {
		if i := slices.IndexFunc(losers, has); i >= 0 && has(winner) {
			return ignored("the shop cannot combine %s with %s", winner, losers[i])
		}
	}
	switch attribute := req.Query.Get("attribute"); {
	case has("parent") && slices.Contains(withoutParents, route):
		return ignored("this list has no parent filter")
	case route != "/products":
	case has("attribute") != has("attribute_term"):
		return ignored("the shop needs both attribute and attribute_term")
	case has("attribute"):
		known, err := hasAttribute(ctx, client, req, attribute)
		if err == nil && !known {
			return ignored("the shop has no attribute with the slug %.80q", attribute)
		}
		return err
	}
	return nil
}

func hasAttribute(ctx context.Context, client rest.Doer, asker *rest.Request, slug string) (bool, error) {
	req := asker.With(rest.Capture(nil), rest.OnProgress(nil))
	req.Route, req.Query = namespace+"/products/attributes", url.Values{"_fields": {"slug"}}
	attributes, err := rest.Send[[]Attribute](ctx, client, *req)
	return err == nil && slices.ContainsFunc(*attributes, func(a Attribute) bool { return a.Slug == slug }), err
}

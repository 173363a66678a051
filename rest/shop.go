package rest

import (
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/wordpress/wordpress/internal/reply"
)

// datedShopRoute matches WooCommerce's lists that take dates_are_gmt.
var datedShopRoute = regexp.MustCompile(`^/wc/v[23]/(orders|products|coupons|refunds|variations|orders/\d+/refunds|products/\d+/variations)$`)

// spellShopDates writes instants as UTC without a zone, and says so. WooCommerce misreads
// an offset, and beside dates_are_gmt it moves a date that has any zone by the site's own.
func spellShopDates(route string, query url.Values) {
	if !datedShopRoute.MatchString(route) {
		return
	}
	inUTC := url.Values{}
	for _, name := range [...]string{"after", "before", "modified_after", "modified_before"} {
		if at, err := time.Parse(time.RFC3339, query.Get(name)); err == nil {
			inUTC.Set(name, at.UTC().Format(wallClock))
		} else if query.Get(name) != "" && !query.Has("dates_are_gmt") {
			return // it is by the shop's clock, which the flag would change
		}
	}
	for name, values := range inUTC {
		query[name] = values
		query.Set("dates_are_gmt", "true")
	}
}

// shopKeyHint says why a consumer key got status 401. WooCommerce takes most failures for a visitor's request.
func (e *Error) shopKeyHint(r *Response) string {
	switch route := r.notes().Route; {
	case e.Code == "woocommerce_rest_authentication_error":
		return "" // its message names the secret or the permission
	case !reply.IsShopRoute(route) && !strings.HasPrefix(route, "/wc-"):
		return "a consumer key counts only on WooCommerce's routes; use an application password for this one"
	case strings.HasPrefix(r.URL, "http://"):
		return "WooCommerce ignores a consumer key over http; use https, or an application password"
	case strings.Contains(r.URL, "?rest_route="):
		return "WooCommerce ignores a consumer key under plain permalinks; choose others under Settings > Permalinks, or use an application password"
	}
	return "the shop does not know the consumer key: it is wrong or revoked, the host strips the Authorization header, or a proxy hides https from WordPress"
}

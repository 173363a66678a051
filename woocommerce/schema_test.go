package woocommerce_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/testing/coverage"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/site"
	woo "github.com/wordpress/wordpress/woocommerce"
)

func bind(model, query, input any, routes ...string) coverage.Binding {
	for i := range routes {
		routes[i] = "/wc/v3" + routes[i]
	}
	return coverage.Binding{Routes: routes, Model: model, Query: query, Input: input}
}

func bindAll(model, query, input any, route string) coverage.Binding {
	return bind(model, query, input, route, route+"/{id}", route+"/batch")
}

// These inputs are reshaped on their way: here is what they become.
type (
	sentOrder struct {
		Lines    []woo.LineInput     `json:"line_items"`
		Fees     []woo.FeeInput      `json:"fee_lines"`
		Shipping []woo.ShippingInput `json:"shipping_lines"`
		Coupons  []struct {
			Code string `json:"code"`
		} `json:"coupon_lines"`
	}
	sentTerms struct {
		Categories []woo.TermRef `json:"categories"`
		Tags       []woo.TermRef `json:"tags"`
		Brands     []woo.TermRef `json:"brands"`
	}
)

var bindings = []coverage.Binding{
	bindAll(woo.Order{}, woo.OrderQuery{}, woo.OrderInput{}, "/orders"),
	bindAll(nil, nil, sentOrder{}, "/orders"),
	bind(woo.StatusName{}, nil, nil, "/orders/statuses"),
	bind(woo.Note{}, woo.NoteQuery{}, woo.NoteInput{}, "/orders/{order_id}/notes", "/orders/{order_id}/notes/{id}"),
	bind(woo.Refund{}, woo.RefundQuery{}, woo.RefundInput{}, "/refunds", "/orders/{order_id}/refunds", "/orders/{order_id}/refunds/{id}"),
	bind(woo.Receipt{}, nil, woo.ReceiptInput{}, "/orders/{id}/receipt"),
	bind(woo.EmailTemplate{}, nil, nil, "/orders/{id}/actions/email_templates"),
	bind(nil, nil, woo.Recipient{}, "/orders/{id}/actions/send_email", "/orders/{id}/actions/send_order_details"),
	bindAll(woo.Product{}, woo.ProductQuery{}, woo.ProductInput{}, "/products"),
	bindAll(nil, nil, sentTerms{}, "/products"),
	bind(woo.Product{}, woo.SuggestionQuery{}, nil, "/products/suggested-products", "/products/{id}/related", "/products/{id}/duplicate"),
	bind(nil, woo.MetaKeyQuery{}, nil, "/products/custom-fields/names"),
	bindAll(woo.Variation{}, woo.VariationQuery{}, woo.VariationInput{}, "/products/{product_id}/variations"),
	bind(woo.Variation{}, woo.VariationQuery{}, nil, "/variations", "/products/{product_id}/variations/generate"),
	bindAll(woo.Term{}, woo.TermQuery{}, woo.TermInput{}, "/products/categories"),
	bindAll(woo.Term{}, woo.TermQuery{}, woo.TermInput{}, "/products/tags"),
	bindAll(woo.Term{}, woo.TermQuery{}, woo.TermInput{}, "/products/brands"),
	bindAll(woo.Term{}, woo.TermQuery{}, woo.TermInput{}, "/products/shipping_classes"),
	bind(nil, nil, nil, "/products/shipping_classes/slug-suggestion"),
	bindAll(woo.Term{}, woo.TermQuery{}, woo.TermInput{}, "/products/attributes/{attribute_id}/terms"),
	bindAll(woo.Attribute{}, nil, woo.AttributeInput{}, "/products/attributes"),
	bindAll(woo.Review{}, woo.ReviewQuery{}, woo.ReviewInput{}, "/products/reviews"),
	bindAll(woo.Customer{}, woo.CustomerQuery{}, woo.CustomerInput{}, "/customers"),
	bind(woo.CustomerDownload{}, nil, nil, "/customers/{customer_id}/downloads"),
	bindAll(woo.Coupon{}, woo.CouponQuery{}, woo.CouponInput{}, "/coupons"),
	bindAll(woo.Webhook{}, woo.WebhookQuery{}, woo.WebhookInput{}, "/webhooks"),
	bindAll(woo.TaxRate{}, woo.TaxRateQuery{}, woo.TaxRateInput{}, "/taxes"),
	bind(woo.TaxClass{}, nil, nil, "/taxes/classes", "/taxes/classes/{slug}"),
	bind(woo.Zone{}, nil, woo.ZoneInput{}, "/shipping/zones", "/shipping/zones/{id}"),
	bind(woo.Location{}, nil, woo.Location{}, "/shipping/zones/{id}/locations"),
	bind(woo.ZoneMethod{}, nil, woo.ZoneMethodInput{}, "/shipping/zones/{zone_id}/methods", "/shipping/zones/{zone_id}/methods/{instance_id}"),
	bind(woo.ShippingMethod{}, nil, nil, "/shipping_methods", "/shipping_methods/{id}"),
	bind(woo.Gateway{}, nil, woo.GatewayInput{}, "/payment_gateways", "/payment_gateways/{id}"),
	bind(woo.SettingGroup{}, nil, nil, "/settings", "/settings/batch"),
	bind(woo.Setting{}, nil, woo.SettingChange{}, "/settings/{group_id}", "/settings/{group_id}/{id}", "/settings/{group_id}/batch"),
	bind(woo.Topic{}, nil, nil, "/reports", "/data"),
	bind(woo.SalesReport{}, woo.ReportQuery{}, nil, "/reports/sales"),
	bind(woo.TopSeller{}, woo.ReportQuery{}, nil, "/reports/top_sellers"),
	bind(woo.Count{}, nil, nil, "/reports/orders/totals", "/reports/products/totals", "/reports/customers/totals", "/reports/coupons/totals", "/reports/reviews/totals"),
	bind(woo.Continent{}, nil, nil, "/data/continents", "/data/continents/{location}"),
	bind(woo.Country{}, nil, nil, "/data/countries", "/data/countries/{location}"),
	bind(woo.Currency{}, nil, nil, "/data/currencies", "/data/currencies/current", "/data/currencies/{currency}"),
	bind(woo.SystemStatus{}, nil, nil, "/system_status"),
	bind(woo.Tool{}, nil, nil, "/system_status/tools", "/system_status/tools/{id}"),
}

// waived gives the reason for each gap, by a pattern for its subject and name.
var waived = map[string]string{
	`^(GET|DELETE) .* (dp|dates_are_gmt|force)$`:                                                                                                                            "the client sets it",
	`^DELETE .* reassign$|^GET .* order_item_display_meta$`:                                                                                                                 "rest.Param sends it",
	`^FIELDS .*/batch (create|update|delete)$`:                                                                                                                              "they become Results",
	`^FIELDS .*(meta_data\.(display_)?value|/settings/.* (value|default))$|^POST .* settings$`:                                                                              "it is free-form",
	`^FIELDS .*[ .](password|secret|set_paid|manual_update|added_by_user|api_refund|api_restock|refund_total|wccom_connected)$`:                                             "the shop never sends it",
	`^FIELDS .*(/slug-suggestion |/actions/send.* message$)`:                                                                                                                "the reply is one text",
	`/taxes.* (city|postcode)$|^POST .* (date_created|date_on_sale_from|date_on_sale_to|date_expires_gmt|expiration_days)$`:                                                 "its twin says the same",
	`^(GET /data/|GET /settings/|POST /settings/).* (continent|location|group)$`:                                                                                            "the route has it",
	`/slug-suggestion name$|/send_email template_id$|^POST /taxes/classes name$|^POST .*/refunds api_refund$|/generate (delete|default_values|meta_data)$`:                  "a parameter or field of another name sets it",
	`^GET .*/refunds parent|^POST .*/refunds (fee_lines|shipping_lines|refunded_by)$|^POST .*(display_key|display_value|parent_name|product_name|coupon_lines\.meta_data)$`: "the shop ignores it",
	`^POST .*/variations.* tax_status$|^POST /system_status/tools/|^GET .*/slug-suggestion (slug|description)$`:                                                             "the shop ignores it",
	`^GET /products/suggested-products |^POST .*/(duplicate|generate) `:                                                                                                     "the route borrows the arguments of another, which serves them better",
}

func checkGaps(t *testing.T, recorder *coverage.Recorder, sent bool) {
	t.Helper()
	for _, route := range recorder.Unbound() {
		if !regexp.MustCompile(`^/wc/v3($|/marketplace|/paypal|/layout)`).MatchString(route) {
			t.Errorf("%s has no types", route)
		}
	}
	var routes []string
	for _, binding := range bindings {
		routes = append(routes, binding.Routes...)
	}
	patterns := map[string]*regexp.Regexp{}
	for pattern := range waived {
		patterns[pattern] = regexp.MustCompile(pattern)
	}
	unsent, used := 0, map[string]bool{}
	for _, route := range slices.Compact(slices.Sorted(slices.Values(routes))) {
		for _, gap := range recorder.Gaps(route) {
			excused := gap.Name == "" && !sent
			if excused {
				unsent++
			}
			excused = excused || gap.Name == "" && route == "/wc/v3/settings/batch" // see exerciseSetup
			for pattern := range waived {
				if gap.Name != "" && patterns[pattern].MatchString(strings.Replace(gap.Subject, "/wc/v3", "", 1)+" "+gap.Name) {
					excused, used[pattern] = true, true
				}
			}
			if !excused {
				t.Error(gap)
			}
		}
	}
	if !sent {
		expect.Equal(t, "operations", unsent, 154)
		expect.Equal(t, "waivers in use", len(used), len(waived))
	}
}

// readSchema returns the routes of WooCommerce 10.9, without their descriptions.
var readSchema = sync.OnceValue(func() (routes site.Routes) {
	packed, err := os.ReadFile("testdata/routes.json.gz")
	if err != nil {
		panic(err)
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		panic(err)
	}
	data, err := io.ReadAll(unpacked)
	if _, decodeErr := phpjson.Unmarshal(data, &routes); err != nil || decodeErr != nil {
		panic(errors.Join(err, decodeErr))
	}
	return routes
})

func TestTypesCoverTheSchema(t *testing.T) {
	t.Parallel()
	checkGaps(t, coverage.NewRecorder(readSchema(), bindings), false)
}

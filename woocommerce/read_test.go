package woocommerce_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/rest"
	woo "github.com/wordpress/wordpress/woocommerce"
)

func TestModelsReadRealRepliesAndSurviveJSON(t *testing.T) {
	t.Parallel()
	sameJSON := cmp.Transformer("decode", func(raw json.RawMessage) (value any) {
		_ = json.Unmarshal(raw, &value) // a member that the reply lacks is nil
		return value
	})
	for name, model := range map[string]any{
		"order-create": new(woo.Order), "order-float-quantity": new(woo.Order), "order-unknown-product": new(woo.Order), "refund-lines": new(woo.Refund),
		"product-create": new(woo.Product), "product-float-stock": new(woo.Product), "variations-list": new([]woo.Variation), "category-create": new(woo.Term),
		"attribute-create": new(woo.Attribute), "review-create": new(woo.Review), "coupon-create": new(woo.Coupon), "customer-create": new(woo.Customer),
		"note-create": new(woo.Note), "tax-create": new(woo.TaxRate), "webhook-create": new(woo.Webhook), "gateway-get": new(woo.Gateway),
		"zone-method-create": new(woo.ZoneMethod), "setting-decimals": new(woo.Setting), "report-sales": new([]woo.SalesReport),
	} {
		expect.NoError(t, expect.Strictly(&rest.Response{StatusCode: 200, Body: recordings()[name].Reply}).Decode(model))
		restored := reflect.New(reflect.TypeOf(model).Elem()).Interface()
		expect.NoError(t, json.Unmarshal(expect.Must(json.Marshal(model))(t), restored))
		expect.Equal(t, name, restored, model, sameJSON)
	}
}

func TestAmountsAreExactAndUnsetIsNotZero(t *testing.T) {
	t.Parallel()
	shop, site := script(t, recorded("order-dp6"), recorded("order-float-quantity"), recorded("product-float-stock"))
	order := expect.Must(shop.Orders.Get(t.Context(), 50))(t)
	site.WantLines(t, "GET api:/wc/v3/orders/50?dp=8")
	var erp struct{ ID int }
	expect.NoError(t, order.Meta.Get("erp", &erp))
	expect.Equal(t, "order", []any{order.Total, order.TaxLines[0].RatePercent, order.ShippingLines[0].Taxes[0].Subtotal.IsSet(), erp.ID}, []any{dec("88.97"), dec("7.25"), false, 7})
	expect.Equal(t, "quantity", expect.Must(shop.Orders.Get(t.Context(), 359))(t).Lines[0].Quantity, dec("1.5"))
	product := expect.Must(shop.Products.Get(t.Context(), 1))(t)
	expect.Equal(t, "product", []any{product.StockQuantity, product.ManageStock, product.SalePrice.IsSet()}, []any{dec("11.25"), woo.StockOwn, false})
}

func TestQueriesAreSpelledAsTheShopReadsThem(t *testing.T) {
	t.Parallel()
	ctx, at := t.Context(), time.Date(2026, 3, 1, 7, 0, 0, 0, time.FixedZone("", 19800))
	shop, site := script(t, listing())
	expect.Must(shop.Orders.List(ctx, woo.OrderQuery{ModifiedAfter: at}))(t)
	expect.Must(shop.Webhooks.List(ctx, woo.WebhookQuery{After: at}))(t)
	expect.Must(shop.Customers.List(ctx, woo.CustomerQuery{}))(t)
	expect.Must(shop.Products.List(ctx, woo.ProductQuery{SKU: "0", MaxPrice: woo.Whole(0)}))(t)
	expect.Must(shop.Variations.List(ctx, woo.VariationQuery{Options: woo.OptionFilter{"pa_size": {"s"}}}))(t)
	var got []string
	for _, req := range site.Requests() {
		got = append(got, expect.Must(url.QueryUnescape(req.URL.RawQuery))(t))
	}
	expect.Equal(t, "queries", got, []string{
		"dates_are_gmt=true&dp=8&modified_after=2026-03-01T01:30:00", "after=2026-03-01 01:30:01", "role=all", "max_price=0.0&sku=0,0",
		"attributes[0][attribute]=pa_size&attributes[0][terms][0]=s",
	})
}

func failure[T any](_ T, err error) error { return err }

func TestAFilterThatTheShopWouldDropIsAnError(t *testing.T) {
	t.Parallel()
	ctx, ids := t.Context(), []int64{1}
	shop, site := script(t, listing(`{"slug":"pa_size"}`))
	for cause, err := range map[string]error{
		"product with exclude":              failure(shop.Orders.List(ctx, woo.OrderQuery{Product: 1, Exclude: ids})),
		"on_sale with include":              failure(shop.Products.List(ctx, woo.ProductQuery{OnSale: new(false), Include: ids})),
		"both attribute":                    failure(shop.Products.List(ctx, woo.ProductQuery{AttributeTerms: ids})),
		`no attribute with the slug "size"`: failure(shop.Products.List(ctx, woo.ProductQuery{Attribute: "size", AttributeTerms: ids})),
		"no parent filter":                  failure(shop.Tags.List(ctx, woo.TermQuery{Parent: new(int64(0))})),
		"period with date_min":              failure(shop.Reports.Sales(ctx, woo.ReportQuery{Period: "week", From: time.Now()})),
	} {
		fakesite.WantError(t, err, rest.ErrFilterIgnored, cause)
	}
	site.WantLines(t, "GET api:/wc/v3/products/attributes?_fields=slug")
}

func TestGetManyFindsWhatTheListHides(t *testing.T) {
	t.Parallel()
	shop, site := script(t, listing(`{"id":1}`), recorded("order-missing"), replying(`{"id":2,"status":"checkout-draft"}`))
	expect.Equal(t, "ids", idsOf(expect.Must(shop.Orders.GetMany(t.Context(), []int64{9, 2, 1, 0, 9, 2}))(t)), []int64{2, 1, 2})
	site.WantCount(t, 3)
}

func TestBySKUTakesOnlyThatSKU(t *testing.T) {
	t.Parallel()
	shop, site := script(t, listing(`{"id":1,"sku":"A"}`, `{"id":2,"sku":"A,B"}`))
	expect.Equal(t, "id", expect.Must(shop.Products.BySKU(t.Context(), "a,b"))(t).ID, 2)
	fakesite.WantError(t, failure(shop.Products.BySKU(t.Context(), " ")), rest.ErrNotFound)
	site.WantCount(t, 1)
}

func TestASalesReportThatLeavesOutOrdersIsAnError(t *testing.T) {
	t.Parallel()
	shop, _ := script(t, recorded("report-sales"), replying(`{"settings":{"HPOS_enabled":true,"HPOS_sync_enabled":false}}`))
	fakesite.WantError(t, failure(shop.Reports.Sales(t.Context(), woo.ReportQuery{})), errors.ErrUnsupported, "compatibility mode")
}

func TestAFeedReadsAsItsServiceDoes(t *testing.T) {
	t.Parallel()
	site := fakesite.Script(listing())
	client := fakesite.Build(t, site.Bootstrap())
	feed := mirror.Of(client, woo.New(client).Orders, woo.OrderQuery{})
	feed.Identify = func(context.Context) (string, error) { return "me", nil }
	expect.Must(feed.Sync(t.Context(), mirror.Checkpoint{}, func(mirror.Change[woo.Order]) error { return nil }))(t)
	expect.Equal(t, "decimals", site.Requests()[1].URL.Query().Get("dp"), "8")
}

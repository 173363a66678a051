package woocommerce_test

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
	"github.com/wordpress/wordpress/users"
	woo "github.com/wordpress/wordpress/woocommerce"
)

func TestAnOrderThatIsStoredInFullHasNoError(t *testing.T) {
	t.Parallel()
	shop, site := script(t, recorded("order-create"))
	expect.Must(shop.Orders.Create(t.Context(), woo.OrderInput{
		Status: woo.OrderPending, SetPaid: true, Billing: &woo.AddressInput{City: new(" Testville")}, Coupons: []string{"SAVE10"},
		AddLines: []woo.LineInput{{ProductID: 41, Quantity: woo.Whole(3)}, {ProductID: 45}}, AddFees: []woo.FeeInput{{Name: "Gift wrap", Total: dec("1.5")}},
		Meta: []woo.MetaInput{{Key: "erp", Value: map[string]int{"id": 7}}}, Extra: map[string]any{"only_written": 1},
	}))(t)
	expect.Equal(t, "body", lastBody(site), `{"billing":{"city":" Testville"},"coupon_lines":[{"code":"SAVE10"}],"fee_lines":[{"name":"Gift wrap","total":"1.5"}],`+
		`"line_items":[{"product_id":41,"quantity":"3"},{"product_id":45}],"meta_data":[{"key":"erp","value":{"id":7}}],"only_written":1,"set_paid":true,"status":"pending"}`)
}

func TestWhatTheShopDropsIsNotKept(t *testing.T) {
	t.Parallel()
	shop, _ := script(t, recorded("order-unknown-product"), recorded("product-create"))
	order, err := shop.Orders.Create(t.Context(), woo.OrderInput{SetPaid: true, AddLines: []woo.LineInput{{ProductID: 99999}}})
	wantLost(t, err, "line_items.0.product_id", "set_paid")
	expect.Equal(t, "the order comes too", []bool{order.ID > 0, errors.Is(err, rest.ErrOutcomeUnknown)}, []bool{true, true})

	wantLost(t, failure(shop.Products.Update(t.Context(), 41, woo.ProductInput{
		Name: new("Green tea & mint"), RegularPrice: new(dec("9.99")), SalePrice: new(dec("25")), Weight: new(woo.Decimal), StockQuantity: woo.Whole(50),
		Categories: []int64{24, 7}, Tags: []int64{}, SaleTo: new(time.Now()), Images: []woo.ImageInput{{Src: "https://example.test/a.png"}},
		Meta: []woo.MetaInput{{Key: "n", Value: 5}, {Key: "b", Value: true}, {Key: "origin"}, {Key: "new", Value: "x"}},
	})), "categories.1", "date_on_sale_to_gmt", "images.0", "meta_data.new", "meta_data.origin", "regular_price", "sale_price", "stock_quantity", "tags", "weight")
}

func TestClearingIsSpelledAsTheShopWantsIt(t *testing.T) {
	t.Parallel()
	shop, site := script(t, recorded("product-create"), recorded("coupon-create"))
	expect.Must(shop.Products.Update(t.Context(), 41, woo.ProductInput{SalePrice: new(woo.Decimal), SaleFrom: new(time.Time), LowStockAmount: new(woo.Decimal), Brands: []int64{}}))(t)
	expect.Equal(t, "product", lastBody(site), `{"brands":[],"date_on_sale_from_gmt":"","low_stock_amount":null,"sale_price":""}`)
	expect.Must(shop.Coupons.Update(t.Context(), 49, woo.CouponInput{Expires: new(time.Date(2030, 1, 1, 0, 0, 0, 0, time.FixedZone("", 19800))), UsageLimit: new(0)}))(t)
	expect.Equal(t, "coupon", lastBody(site), `{"date_expires":"2029-12-31T18:30:00Z","date_expires_gmt":"2029-12-31T18:30:00","usage_limit":0}`)
}

func TestANewQuantityTakesItsTotalsAlong(t *testing.T) {
	t.Parallel()
	shop, site := script(t, recorded("order-trash"), recorded("order-update-quantity"))
	_, err := shop.Orders.Update(t.Context(), 293, woo.OrderInput{ChangeLines: map[int64]woo.LineInput{249: {Quantity: woo.Whole(2)}}, RemoveLines: []int64{254}})
	expect.Equal(t, "body", lastBody(site), `{"dp":8,"line_items":[{"id":249,"quantity":"2","subtotal":"15.992","total":"15.328"},{"id":254,"quantity":0}]}`)
	wantLost(t, err, "line_items.0.quantity", "line_items.254") // the recording is of another update
}

func TestAWriteThatCouldDoHarmIsNotSent(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	shop, site := script(t, recorded("order-create"))
	change := func(in woo.OrderInput) error { return failure(shop.Orders.Update(ctx, 50, in)) }
	refund := func(in woo.RefundInput) error { return failure(shop.Orders.Refunds(50).Create(ctx, in)) }
	for cause, err := range map[string]error{
		"whether it pays out":         refund(woo.RefundInput{Amount: dec("1")}),
		"needs an Amount":             refund(woo.RefundInput{Payment: woo.PayOut}),
		"Amount above 0":              refund(woo.RefundInput{Payment: woo.PayOut, Amount: dec("0")}),
		"no line 9 to refund":         refund(woo.RefundInput{Payment: woo.PayOut, Amount: dec("1"), Lines: []woo.RefundLine{{ID: 9, Total: dec("1")}}}),
		"so 4 cannot be refunded":     refund(woo.RefundInput{Payment: woo.PayOut, Amount: dec("1"), Lines: []woo.RefundLine{{ID: 1, Quantity: woo.Whole(4), Total: dec("1")}}}),
		"no negative number":          refund(woo.RefundInput{Payment: woo.PayOut, Amount: dec("1"), Lines: []woo.RefundLine{{ID: 1, Total: dec("1"), Taxes: map[int64]woo.Decimal{1: dec("-1")}}}}),
		"use RemoveLines":             change(woo.OrderInput{ChangeLines: map[int64]woo.LineInput{1: {Quantity: dec("0")}}}),
		"old product's price":         change(woo.OrderInput{ChangeLines: map[int64]woo.LineInput{1: {ProductID: 7}}}),
		"no line 0 among its lines":   change(woo.OrderInput{ChangeLines: map[int64]woo.LineInput{0: {Name: "x"}}}),
		"no line 1 among its fees":    change(woo.OrderInput{ChangeFees: map[int64]woo.FeeInput{1: {Total: dec("1")}}}),
		"no line 9 to remove":         change(woo.OrderInput{RemoveLines: []int64{9}}),
		"cannot have an id":           change(woo.OrderInput{Extra: map[string]any{"id": 51}}),
		"would change the SKU":        failure(shop.Products.Create(ctx, woo.ProductInput{SKU: new("50%AB")})),
		"needs a Secret":              failure(shop.Webhooks.Create(ctx, woo.WebhookInput{Topic: "order.created"})),
		"location 0 needs":            failure(shop.Zones.SetLocations(ctx, 1, []woo.Location{{Code: "DE", Type: "land"}})),
		"cannot be a path segment":    shop.TaxClasses.Delete(ctx, "../1"),
		"Upsert takes no idempotency": failure(shop.Products.Upsert(ctx, "a", woo.ProductInput{}, rest.IdempotencyKey("job"))),
	} {
		fakesite.WantError(t, err, nil, cause)
	}
	for _, req := range site.Requests() {
		expect.Equal(t, "method for "+req.URL.Path, req.Method, http.MethodGet)
	}
}

func TestARefundSaysWhetherItPaysAndIsSentOnce(t *testing.T) {
	t.Parallel()
	in := woo.RefundInput{Amount: dec("1"), Payment: woo.RecordOnly}
	shop, site := script(t, recorded("refund-default"))
	wantLost(t, failure(shop.Orders.Refunds(50).Create(t.Context(), in)), "refunded_payment")
	expect.Equal(t, "body", lastBody(site), `{"amount":"1","api_refund":false}`)

	in.Payment = woo.PayOut
	trusting := retry.Standard()
	trusting.TrustIdempotencyKey = true
	gateway := fakesite.Refusal(500, "woocommerce_rest_cannot_create_order_refund")
	for _, c := range []struct {
		reply fakesite.Reply
		want  rest.Advice
	}{{fakesite.Page(504), rest.LookFirst}, {fakesite.Page(429), rest.TryAgain}, {gateway, rest.LookFirst}, {recorded("refund-too-much"), rest.GiveUp}} {
		for _, key := range []rest.Option{rest.Header("Idempotency-Key", "job"), rest.IdempotencyKey("job")} {
			shop, site := script(t, c.reply)
			err := failure(shop.Orders.Refunds(50).Create(t.Context(), in, rest.Retry(trusting), key))
			expect.Equal(t, fmt.Sprint(err), rest.Advise(err), c.want)
			site.WantCount(t, 1)
		}
	}
}

func TestARefundedQuantityThatIsCutIsNotKept(t *testing.T) {
	t.Parallel()
	refund := func(quantity string) error {
		shop, _ := script(t, recorded("order-create"), recorded("refund-lines"))
		return failure(shop.Orders.Refunds(50).Create(t.Context(), woo.RefundInput{
			Amount: dec("17.99"), Payment: woo.RecordOnly, Lines: []woo.RefundLine{{ID: 1, Quantity: dec(quantity), Total: dec("17.99")}},
		}))
	}
	expect.NoError(t, refund("1"))
	wantLost(t, refund("1.5"), "line_items.0.quantity")
}

func TestAnAddedLineIsNotSentAgain(t *testing.T) {
	t.Parallel()
	for _, reply := range []fakesite.Reply{fakesite.Page(504), fakesite.Refusal(400, "woocommerce_rest_invalid_coupon")} {
		shop, site := script(t, reply, recorded("order-create"))
		fakesite.WantError(t, failure(shop.Orders.Update(t.Context(), 50, woo.OrderInput{AddLines: []woo.LineInput{{ProductID: 41}}})), rest.ErrOutcomeUnknown)
		for _, req := range site.Requests()[1:] {
			expect.Equal(t, "method", req.Method, http.MethodGet)
		}
	}
}

func TestRefusalsHaveTheirMeaning(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	shop, _ := script(t, recorded("product-duplicate-sku"), recorded("product-sku-in-trash"), listing(`{"id":8,"sku":"TR2"}`), recorded("category-duplicate"),
		recorded("customer-duplicate"), recorded("order-update-missing"), recorded("order-create-bad-coupon"), recorded("order-trash"))
	wantHolder(t, failure(shop.Products.Create(ctx, woo.ProductInput{SKU: new("tea-1")})), 41)
	wantHolder(t, failure(shop.Products.Create(ctx, woo.ProductInput{SKU: new("TR2")})), 8)
	wantHolder(t, failure(shop.Categories.Create(ctx, woo.TermInput{})), 24)
	wantHolder(t, failure(shop.Customers.Create(ctx, woo.CustomerInput{})), 0)
	fakesite.WantError(t, failure(shop.Orders.Update(ctx, 99999, woo.OrderInput{})), rest.ErrNotFound)
	fakesite.WantError(t, failure(shop.Orders.Create(ctx, woo.OrderInput{})), rest.ErrOutcomeUnknown, "draft order 295")
	expect.Equal(t, "trashed", expect.Must(shop.Orders.Trash(ctx, 293))(t).Status, woo.OrderTrash)
}

func TestGenerateGoesOnPastTheShopsLimit(t *testing.T) {
	t.Parallel()
	shop, site := script(t, replying(`{"count":99,"deleted_count":2}`), replying(`{"count":5}`))
	expect.Equal(t, "generated", expect.Must(shop.Products.Variations(1).Generate(t.Context(), woo.GenerateInput{}, rest.IdempotencyKey("job")))(t), woo.Generated{Created: 104, Deleted: 2})
	if sent := site.Requests(); sent[0].URL.RawQuery == sent[1].URL.RawQuery {
		t.Error("both requests have one key, so the second would get the first's reply")
	}
}

func TestInputsHideTheirSecrets(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	for _, in := range []any{woo.CustomerInput{Password: users.NewSecret("hunter2")}, woo.WebhookInput{Secret: users.NewSecret("hunter2")}} {
		slog.New(slog.NewJSONHandler(&out, nil)).Info(fmt.Sprintf("%+v", in), "input", in)
	}
	if strings.Contains(out.String(), "hunter2") {
		t.Errorf("the secret shows in %s", &out)
	}
}

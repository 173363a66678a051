package woocommerce_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/retry"
	woo "github.com/wordpress/wordpress/woocommerce"
)

func TestLiveAmountsAndLines(t *testing.T) {
	inBothStorages(t, func(t *testing.T, s liveShop) {
		ctx, tea := t.Context(), s.product(t, "tea", "1.235")
		order := expect.Must(s.Orders.Create(ctx, woo.OrderInput{
			Currency: "KWD", AddLines: []woo.LineInput{{ProductID: tea.ID, Quantity: woo.Whole(3)}}, AddFees: []woo.FeeInput{{Name: "Wrap", Total: dec("123456789.12")}},
		}))(t)
		line := order.Lines[0].ID
		expect.Equal(t, "amounts", []woo.Decimal{order.Lines[0].Total, order.FeeLines[0].Total}, []woo.Decimal{dec("3.705"), dec("123456789.12")})

		order = expect.Must(s.Orders.Update(ctx, order.ID, woo.OrderInput{ChangeLines: map[int64]woo.LineInput{line: {Quantity: woo.Whole(4)}}, RemoveLines: []int64{order.FeeLines[0].ID}}))(t)
		expect.Equal(t, "after a new quantity", []any{order.Lines[0].Subtotal, order.Total, len(order.FeeLines)}, []any{dec("4.94"), dec("4.94"), 0})
		quantity := func(n string) woo.Change[woo.OrderInput] {
			return woo.Change[woo.OrderInput]{ID: order.ID, Input: woo.OrderInput{ChangeLines: map[int64]woo.LineInput{line: {Quantity: dec(n)}}}}
		}
		results := expect.Must(s.Orders.Batch(ctx, woo.Batch[woo.OrderInput]{
			Create: []woo.OrderInput{{Status: "bogus"}}, Update: []woo.Change[woo.OrderInput]{quantity("1.5"), quantity("2"), quantity("1")},
		}))(t)
		expect.Equal(t, "outcomes", outcomes(results), []batch.Outcome{batch.Refused, batch.Refused, batch.Done, batch.Done})
		expect.Equal(t, "in a batch", results[3].Item.Lines[0].Total, dec("1.235"))

		for quantity, lost := range map[string][]string{"": nil, "1": nil, "0.5": {"line_items.0.quantity"}} {
			_, err := s.Orders.Refunds(order.ID).Create(ctx, woo.RefundInput{
				Amount: dec("0.1"), Payment: woo.RecordOnly, Lines: []woo.RefundLine{{ID: line, Quantity: dec(quantity), Total: dec("0.1")}},
			})
			if lost == nil {
				expect.NoError(t, err)
			} else {
				wantLost(t, err, lost...)
			}
		}

		// A coupon is checked after the lines are saved.
		_, err := s.Orders.Update(ctx, order.ID, woo.OrderInput{AddLines: []woo.LineInput{{ProductID: tea.ID}}, Coupons: []string{"nope"}})
		fakesite.WantError(t, err, rest.ErrOutcomeUnknown, "nope")
		expect.Equal(t, "lines", len(expect.Must(s.Orders.Get(ctx, order.ID))(t).Lines), 2)
		_, err = s.Orders.Create(ctx, woo.OrderInput{Coupons: []string{"nope"}})
		if draft, left := errors.AsType[*woo.DraftError](err); !left {
			t.Errorf("got %v, want a draft", err)
		} else {
			expect.Equal(t, "draft", expect.Must(s.Orders.GetMany(ctx, []int64{draft.ID}))(t)[0].Status, woo.OrderCheckoutDraft)
		}
		_, err = s.Orders.Create(ctx, woo.OrderInput{AddLines: []woo.LineInput{{ProductID: missing}}})
		wantLost(t, err, "line_items.0.product_id")
		_, err = s.Products.Update(ctx, tea.ID, woo.ProductInput{
			SalePrice: new(dec("2")), StockQuantity: woo.Whole(4), Tags: []int64{missing}, Description: new("<script>x</script>"),
		})
		wantLost(t, err, "description", "sale_price", "stock_quantity", "tags.0")

		s.site.Plugin(t, `add_action('plugins_loaded', function () { remove_filter('woocommerce_stock_amount', 'intval'); add_filter('woocommerce_stock_amount', 'floatval'); });
			add_filter('pre_option_woocommerce_price_num_decimals', fn() => 3);`)
		weighed := woo.ProductInput{ManageStock: new(true), StockQuantity: dec("0.375")}
		expect.Equal(t, "stock", expect.Must(s.Products.Batch(ctx, woo.Batch[woo.ProductInput]{Create: []woo.ProductInput{weighed}}))(t)[0].Item.StockQuantity, dec("0.375"))
		expect.Equal(t, "total", s.paidOrder(t, tea, 3).Total, dec("3.705"))
	})
}

// losingReplies returns the shop behind a gateway that replaces the reply to the next write by a 504 whenever lose is set.
func (s liveShop) losingReplies(t *testing.T, lose *atomic.Bool) (_ *woo.Shop, writes *atomic.Int64) {
	writes = new(atomic.Int64)
	proxy := livewp.Proxy(t, s.site, func(r *http.Request) livewp.Fault {
		if r.Method == http.MethodGet || r.Method == http.MethodOptions {
			return livewp.Fault{}
		} else if writes.Add(1); lose.Swap(false) {
			return livewp.Fault{DropReply: true, Status: http.StatusGatewayTimeout}
		}
		return livewp.Fault{}
	})
	return woo.New(liveclient.Admin(t, proxy.Site, func(b *wordpress.Bootstrapper) { b.WithRetryPolicy(retry.Standard()) })), writes
}

func TestLiveNothingPaysOrDoubles(t *testing.T) {
	inBothStorages(t, func(t *testing.T, s liveShop) {
		ctx, tea, lose := t.Context(), s.product(t, "tea", "10"), new(atomic.Bool)
		order := s.paidOrder(t, tea, 5)
		paidOut := func() []string { return strings.Fields(s.site.PHP(t, `echo get_option('paid_out');`)) }
		refund := func(shop *woo.Shop, amount string, payment woo.Payment, opts ...rest.Option) error {
			_, err := shop.Orders.Refunds(order.ID).Create(ctx, woo.RefundInput{Amount: dec(amount), Payment: payment}, opts...)
			return err
		}
		expect.NoError(t, refund(s.Shop, "1", woo.RecordOnly))
		expect.NoError(t, refund(s.Shop, "2", woo.PayOut))
		expect.Equal(t, "too much", rest.Advise(refund(s.Shop, "99", woo.PayOut)), rest.GiveUp)
		_, err := s.Orders.Refunds(order.ID).Create(ctx, woo.RefundInput{Amount: dec("3"), Payment: woo.PayOut, Reason: "time out"})
		fakesite.WantError(t, err, rest.ErrOutcomeUnknown, "ask the gateway")

		flaky, writes := s.losingReplies(t, lose)
		lose.Store(true)
		fakesite.WantError(t, refund(flaky, "4", woo.PayOut), rest.ErrOutcomeUnknown)
		lose.Store(true)
		_, err = flaky.Orders.Update(ctx, order.ID, woo.OrderInput{AddLines: []woo.LineInput{{ProductID: tea.ID}}})
		fakesite.WantError(t, err, rest.ErrOutcomeUnknown)
		expect.Equal(t, "writes and lines", []int{int(writes.Load()), len(expect.Must(s.Orders.Get(ctx, order.ID))(t).Lines)}, []int{2, 2})

		// With the companion plugin, other writes are retried under a key. A refund is not, but its caller may repeat it.
		s.site.Companion(t)
		expect.NoError(t, flaky.Verify(ctx))
		lose.Store(true)
		expect.Equal(t, "lines", len(expect.Must(flaky.Orders.Update(ctx, order.ID, woo.OrderInput{AddLines: []woo.LineInput{{ProductID: tea.ID}}}))(t).Lines), 3)
		writes.Store(0)
		lose.Store(true)
		fakesite.WantError(t, refund(flaky, "5", woo.PayOut), rest.ErrOutcomeUnknown)
		key := rest.IdempotencyKey(fmt.Sprint(t.Name(), time.Now()))
		lose.Store(true)
		fakesite.WantError(t, refund(flaky, "6", woo.PayOut, key), rest.ErrOutcomeUnknown)
		expect.NoError(t, refund(flaky, "6", woo.PayOut, key))
		expect.Equal(t, "writes", writes.Load(), 3)
		expect.Equal(t, "paid out", paidOut(), []string{"2", "3", "4", "5", "6"})

		key = rest.IdempotencyKey(fmt.Sprint("batch", time.Now()))
		two := woo.Batch[woo.OrderInput]{Create: []woo.OrderInput{{CreatedVia: "a"}, {CreatedVia: "b"}}}
		first, second := expect.Must(flaky.Orders.Batch(ctx, two, key, batch.ChunkSize(1)))(t), expect.Must(flaky.Orders.Batch(ctx, two, key, batch.ChunkSize(1)))(t)
		expect.Equal(t, "a repeated batch", idsOf(second), idsOf(first))
	})
}

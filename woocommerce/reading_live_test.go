package woocommerce_test

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/users"
	woo "github.com/wordpress/wordpress/woocommerce"
)

type lister[T, Q any] interface {
	Route() string
	List(context.Context, Q, ...rest.Option) (*rest.Page[T], error)
}

// checkDates tries each date filter of Q just before and at the time of the list's only item.
func checkDates[T, Q any](t *testing.T, items lister[T, Q]) {
	t.Helper()
	item := &expect.Must(items.List(t.Context(), *new(Q)))(t).Items[0]
	for name, twin := range map[string]string{"After": "CreatedGMT", "Before": "CreatedGMT", "ModifiedAfter": "ModifiedGMT", "ModifiedBefore": "ModifiedGMT"} {
		q := new(Q)
		if !field(q, name).IsValid() || !field(item, twin).IsValid() {
			continue
		}
		at, outward := field(item, twin).Interface().(rest.Time).In(time.FixedZone("", 9*3600+1800)), time.Second
		if name == "After" || name == "ModifiedAfter" {
			outward = -time.Second
		}
		for want, limit := range []time.Time{at, at.Add(outward)} {
			field(q, name).Set(reflect.ValueOf(limit))
			expect.Equal(t, fmt.Sprint(items.Route(), " ", name, " ", limit), len(expect.Must(items.List(t.Context(), *q))(t).Items), want)
		}
	}
}

// checkFilters tries each field that none sets by itself, which must leave nothing of a list that has items.
func checkFilters[T, Q any](t *testing.T, items lister[T, Q], none Q) {
	t.Helper()
	for member, value := range reflect.ValueOf(none).Fields() {
		if q := new(Q); !value.IsZero() {
			field(q, member.Name).Set(value)
			expect.Equal(t, items.Route()+" "+member.Name, len(expect.Must(items.List(t.Context(), *q))(t).Items), 0)
		}
	}
}

func TestLiveFiltersApply(t *testing.T) {
	inBothStorages(t, func(t *testing.T, s liveShop) {
		ctx, none := t.Context(), []int64{missing}
		for _, zone := range []string{"Asia/Kolkata", "America/Bogota"} {
			t.Run(zone, func(t *testing.T) {
				s.site.Plugin(t, `add_filter('pre_option_timezone_string', fn() => '`+zone+`');`)
				s.site.PHP(t, emptyShop)
				tea := s.product(t, "tea", "10")
				variations := s.Products.Variations(tea.ID)
				expect.Must(s.Products.Update(ctx, tea.ID, woo.ProductInput{Type: woo.ProductVariable}))(t)
				expect.Must(variations.Create(ctx, woo.VariationInput{RegularPrice: new(dec("10"))}))(t)
				order := expect.Must(s.Orders.Create(ctx, woo.OrderInput{AddFees: []woo.FeeInput{{Name: "Fee", Total: dec("5")}}}))(t)
				expect.Must(s.Orders.Refunds(order.ID).Create(ctx, woo.RefundInput{Amount: dec("1"), Payment: woo.RecordOnly}))(t)
				expect.Must(s.Coupons.Create(ctx, woo.CouponInput{Code: "a"}))(t)
				expect.Must(s.Reviews.Create(ctx, woo.ReviewInput{ProductID: tea.ID, Reviewer: "A", ReviewerEmail: "a@example.test", Text: "Good"}))(t)
				expect.Must(s.Webhooks.Create(ctx, woo.WebhookInput{Topic: "customer.deleted", DeliveryURL: s.site.URL, Secret: users.NewSecret("s")}))(t)
				checkDates(t, s.Orders)
				checkDates(t, s.Refunds)
				checkDates(t, s.Orders.Refunds(order.ID))
				checkDates(t, s.Products)
				checkDates(t, variations)
				checkDates(t, s.Variations)
				checkDates(t, s.Coupons)
				checkDates(t, s.Reviews)
				checkDates(t, s.Webhooks)
			})
		}
		order, tea, past := collect(t, s.Orders.All(ctx, woo.OrderQuery{}))[0], collect(t, s.Products.All(ctx, woo.ProductQuery{}))[0], time.Unix(1e9, 0)
		checkFilters(t, s.Orders, woo.OrderQuery{
			Search: "zzz", Include: none, Exclude: []int64{order.ID}, Status: []woo.OrderStatus{woo.OrderFailed}, Customer: &s.site.Reader.ID,
			Product: missing, Parent: none, ParentExclude: []int64{0}, CreatedVia: []string{"zzz"}, Offset: 1,
		})
		checkFilters(t, s.Refunds, woo.RefundQuery{Search: "zzz", Include: none, Exclude: []int64{order.Refunds[0].ID}, ModifiedBefore: past})
		checkFilters(t, s.Products, woo.ProductQuery{
			Search: "zzz", SearchSKU: "zzz", SearchNameOrSKU: "zzz", SKU: "0", Slug: "zzz", Include: none, Parent: none, ParentExclude: []int64{0},
			Status: rest.StatusDraft, IncludeStatus: []rest.Status{rest.StatusDraft}, ExcludeStatus: []rest.Status{rest.StatusPublish},
			Type: woo.ProductSimple, IncludeTypes: []woo.ProductType{woo.ProductSimple}, ExcludeTypes: []woo.ProductType{woo.ProductVariable},
			Categories: none, Tags: none, Brands: none, ShippingClasses: none, MinPrice: dec("10.01"), MaxPrice: dec("0"), TaxClass: "zero-rate",
			StockStatus: woo.OnBackorder, OnSale: new(true), Featured: new(true), Virtual: new(true), Downloadable: new(true),
		})
		checkFilters(t, s.Variations, woo.VariationQuery{
			Search: "zzz", SKU: "zzz", Slug: "zzz", Include: none, Parent: none, ParentExclude: []int64{tea.ID}, Status: rest.StatusDraft,
			ExcludeStatus: []rest.Status{rest.StatusPublish}, MaxPrice: dec("9.99"), HasPrice: new(false), OnSale: new(true), Virtual: new(true),
		})
		checkFilters(t, s.Coupons, woo.CouponQuery{Code: "zzz", Search: "zzz", Include: none})
		checkFilters(t, s.Customers, woo.CustomerQuery{Search: "zzz", Include: none, Email: "zzz@example.test", Role: "author"})
		checkFilters(t, s.Reviews, woo.ReviewQuery{Search: "zzz", Include: none, Status: "spam", Product: none, Reviewer: none, ReviewerEmail: "zzz@example.test"})
		checkFilters(t, s.Webhooks, woo.WebhookQuery{Search: "zzz", Include: none, Status: "paused"})
		checkFilters(t, s.Categories, woo.TermQuery{Search: "zzz", Include: none, Slug: []string{"zzz"}, Parent: &none[0]})
	})
}

// follow checks that a quiet run finds nothing in under a tenth of the bytes, and that the next finds the edit.
func follow[T any](t *testing.T, proxy *livewp.ProxiedSite, feed *mirror.Feed[T], size int, edit func()) (changed []mirror.Change[T]) {
	t.Helper()
	var since mirror.Checkpoint
	sync := func() (bytes int64) {
		before := proxy.Traffic().ResponseBytes
		changed = nil
		since = expect.Must(feed.Sync(t.Context(), since, func(c mirror.Change[T]) error { changed = append(changed, c); return nil }))(t)
		return proxy.Traffic().ResponseBytes - before
	}
	whole := sync()
	expect.Equal(t, "items", since.Len(), size)
	quiet := sync()
	if t.Logf("a quiet run took %d of %d bytes", quiet, whole); len(changed) > 0 || quiet*10 >= whole {
		t.Errorf("a quiet run found %d changes in %d of %d bytes", len(changed), quiet, whole)
	}
	edit()
	sync()
	return changed
}

func TestLiveMirrorFollowsAShop(t *testing.T) {
	inBothStorages(t, func(t *testing.T, s liveShop) {
		const size = 133
		ctx := t.Context()
		products := make([]woo.ProductInput, size)
		for i := range products {
			products[i] = woo.ProductInput{Name: new(fmt.Sprint("Tea ", i)), SKU: new(fmt.Sprint("TEA-", i)), RegularPrice: new(dec("1.235"))}
		}
		category := expect.Must(s.Categories.Create(ctx, woo.TermInput{Name: new("Green")}))(t)
		products[9].Categories = []int64{category.ID}
		imported := expect.Must(s.Products.Import(ctx, products))(t)
		order := woo.OrderInput{AddLines: []woo.LineInput{{ProductID: imported[0].ID}}}
		orders := expect.Must(s.Orders.Batch(ctx, woo.Batch[woo.OrderInput]{Create: slices.Repeat([]woo.OrderInput{order}, size)}, batch.ChunkSize(25)))(t)
		expect.NoError(t, orders.Err())
		refunds := s.Orders.Refunds(orders[2].ID)
		refund := expect.Must(refunds.Create(ctx, woo.RefundInput{Amount: dec("1"), Payment: woo.RecordOnly}))(t)
		time.Sleep(6 * time.Second) // until then, a feed allows for an edit under the same date

		proxy := livewp.Proxy(t, s.site, nil)
		client := liveclient.Admin(t, proxy.Site)
		changed := follow(t, proxy, mirror.Of(client, s.Orders, woo.OrderQuery{}), size, func() {
			expect.Must(s.Orders.Update(ctx, orders[3].ID, woo.OrderInput{CustomerNote: new("Hurry")}))(t)
			expect.Must(s.Orders.Trash(ctx, orders[4].ID))(t)
			expect.NoError(t, refunds.Delete(ctx, refund.ID))
		})
		expect.Equal(t, "orders", []any{idsOf(changed), changed[0].Item.Lines[0].Total, changed[2].Kind}, []any{[]int64{orders[2].ID, orders[3].ID, orders[4].ID}, dec("1.235"), mirror.Removed})
		expect.Equal(t, "products", idsOf(follow(t, proxy, mirror.Of(client, s.Products, woo.ProductQuery{}), size, func() {
			products[7].Name = new("Chai")
			again := outcomes(expect.Must(s.Products.Import(ctx, products))(t))
			expect.Equal(t, "second import", slices.Compact(again), []batch.Outcome{batch.Existing, batch.Updated, batch.Existing})
			expect.Must(s.Categories.Update(ctx, category.ID, woo.TermInput{Name: new("Sencha")}))(t)
		})), []int64{imported[7].ID, imported[9].ID})
	})
}

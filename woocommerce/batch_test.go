package woocommerce_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/rest"
	woo "github.com/wordpress/wordpress/woocommerce"
)

// echoShop has no products, and answers a batch of creates with what it was sent. It records each batch's size.
func echoShop(t testing.TB, limit int, sizes *[]int) *fakesite.Site {
	schema, id := described(t, "/wc/v3/products"), 0
	return fakesite.New(func(r fakesite.Request) fakesite.Reply {
		switch r.Method {
		case http.MethodOptions:
			return schema
		case http.MethodGet:
			return listing()
		}
		var body map[string][]map[string]any
		expect.NoError(t, json.Unmarshal([]byte(r.Body), &body))
		if *sizes = append(*sizes, len(body["create"])); len(body["create"]) > limit {
			return recorded("batch-over-limit")
		}
		for _, item := range body["create"] {
			id++
			item["id"] = id
		}
		return replying(string(expect.Must(json.Marshal(body))(t)))
	})
}

func teas(n int) []woo.ProductInput {
	products := make([]woo.ProductInput, n)
	for i := range products {
		products[i] = woo.ProductInput{Name: new("Tea"), SKU: new(strconv.Itoa(i + 1)), RegularPrice: new(dec("8.5")), Categories: []int64{7}}
	}
	return products
}

func TestBatchSplitsAtTheShopsLimit(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		limit int
		opt   rest.Option
		want  []int
	}{{100, rest.Fields("id"), []int{100, 30}}, {100, batch.ChunkSize(60), []int{60, 60, 10}}, {50, rest.Option{}, []int{100, 50, 50, 30}}} {
		var sizes []int
		site := echoShop(t, c.limit, &sizes)
		results := expect.Must(open(t, site).Products.Batch(t.Context(), woo.Batch[woo.ProductInput]{Create: teas(130)}, c.opt))(t)
		expect.NoError(t, results.Err())
		expect.Equal(t, "sizes", sizes, c.want)
		expect.Equal(t, "last", []any{results[129].ID, results[129].Item.SKU, site.Requests()[1].URL.RawQuery}, []any{int64(130), "130", ""})
	}
}

func TestBatchChecksEachWriteAndGivesItsOutcome(t *testing.T) {
	t.Parallel()
	shop, site := script(t, fakesite.Page(403), described(t, "/wc/v3/products"), recorded("batch-mixed"))
	type change = woo.Change[woo.ProductInput]
	results := expect.Must(shop.Products.Batch(t.Context(), woo.Batch[woo.ProductInput]{
		Create: []woo.ProductInput{{Status: "bogus"}, {StockQuantity: dec("1.5")}, {SKU: new("OK-1")}, {SKU: new("TEA-1")}},
		Update: []change{{ID: 99998}, {ID: 99997}, {ID: 48, Input: woo.ProductInput{RegularPrice: new(dec("7.5")), SalePrice: new(dec("9"))}}},
		Delete: []int64{0, 304, 99999},
	}))(t)
	site.WantLines(t, "OPTIONS api:/wc/v3/products", "POST api:/wc/v3/products?_method=OPTIONS", "POST api:/wc/v3/products/batch")
	expect.Equal(t, "outcomes", fmt.Sprint(outcomes(results)), "[refused refused done refused refused refused partial refused done refused]")
	expect.Equal(t, "ids", idsOf(results), []int64{0, 0, 305, 0, 99998, 99997, 48, 0, 304, 99999})
	fakesite.WantError(t, results[0].Err, nil, `status is "bogus"`)
	fakesite.WantError(t, results[1].Err, nil, "whole number")
	wantHolder(t, results[3].Err, 41)
	fakesite.WantError(t, results[4].Err, rest.ErrNotFound, "PUT /wc/v3/products/99998")
	wantLost(t, results[6].Err, "sale_price")
}

func TestBatchStopsAtARequestThatFails(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		reply fakesite.Reply
		first batch.Outcome
	}{
		{fakesite.Page(504), batch.Unknown}, {replying(`[]`), batch.Unknown}, {fakesite.Refusal(403, "wp_die"), batch.Unknown},
		{fakesite.Refusal(401, "woocommerce_rest_cannot_batch"), batch.NotRun},
	} {
		shop, site := script(t, c.reply)
		results, err := shop.Orders.Batch(t.Context(), woo.Batch[woo.OrderInput]{Delete: []int64{1, 2}}, batch.ChunkSize(1))
		expect.Equal(t, fmt.Sprint(err), outcomes(results), []batch.Outcome{c.first, batch.NotRun})
		fakesite.WantError(t, err, nil, "/wc/v3/orders/batch")
		site.WantCount(t, 1)
	}
}

const pictured = `{"id":7,"type":"simple","sku":"TEA","name":"Tea &amp; mint","regular_price":"8.50","images":[{"id":3,"name":"image-v1-988f7db9a4a67a2c"}]}`

func TestUpsertWritesOnlyWhatDiffers(t *testing.T) {
	t.Parallel()
	in := woo.ProductInput{Name: new("Tea & mint"), RegularPrice: new(dec("8.5")), Images: []woo.ImageInput{{Src: "https://example.test/tea.png"}}}
	shop, site := script(t, listing(pictured), listing(pictured), replying(strings.Replace(pictured, " &amp; mint", "", 1)))
	expect.Equal(t, "unchanged", expect.Must(shop.Products.Upsert(t.Context(), " TEA ", in))(t).Unchanged, true)
	in.Name = new("Tea")
	expect.Equal(t, "unchanged", expect.Must(shop.Products.Upsert(t.Context(), "TEA", in))(t).Unchanged, false)
	expect.Equal(t, "body", lastBody(site), `{"images":[{"id":3,"name":"image-v1-988f7db9a4a67a2c"}],"name":"Tea","regular_price":"8.5","sku":"TEA"}`)
}

func TestUpsertTakesOverFromARivalButNotFromAVariation(t *testing.T) {
	t.Parallel()
	shop, _ := script(t, listing(), recorded("product-duplicate-sku"), listing(pictured), listing(`{"id":9,"type":"variation","sku":"TEA"}`))
	upserted := expect.Must(shop.Products.Upsert(t.Context(), "TEA", woo.ProductInput{}))(t)
	expect.Equal(t, "rival's", []any{upserted.Product.ID, upserted.Created}, []any{int64(7), false})
	wantHolder(t, failure(shop.Products.Upsert(t.Context(), "TEA", woo.ProductInput{})), 9)
}

func TestUpsertReportsATwinThatTheShopLetThrough(t *testing.T) {
	t.Parallel()
	shop, _ := script(t, listing(), replying(`{"id":8,"sku":"TEA"}`), listing(pictured, `{"id":8,"sku":"TEA"}`))
	for range 2 {
		wantHolder(t, failure(shop.Products.Upsert(t.Context(), "TEA", woo.ProductInput{})), 7)
	}
}

func TestImportKeepsTheOrderGivenAndRefusesABadJobWhole(t *testing.T) {
	t.Parallel()
	shop, site := script(t, listing(pictured, `{"id":8,"sku":"B","name":"Old"}`), described(t, "/wc/v3/products"),
		replying(`{"create":[{"id":9,"sku":"C"}],"update":[{"id":8,"sku":"B","name":"New"}]}`), listing(`{"id":9,"sku":"C"}`))
	products := []woo.ProductInput{{SKU: new("B"), Name: new("New")}, {SKU: new("TEA")}, {SKU: new("C")}}
	results, err := shop.Products.Import(t.Context(), append(slices.Clip(products), woo.ProductInput{SKU: new("tea ")}, woo.ProductInput{}))
	fakesite.WantError(t, err, nil, "2 of 5", "product 1 has the SKU")
	expect.Equal(t, "outcomes", fmt.Sprint(outcomes(results)), "[not run not run not run refused refused]")
	site.WantCount(t, 0)

	results = expect.Must(shop.Products.Import(t.Context(), products))(t)
	expect.Equal(t, "results", fmt.Sprint(outcomes(results), idsOf(results)), "[updated existing created] [8 7 9]")
}

// BenchmarkSize shows that the time for each item is the same at ten times the size.
func BenchmarkSize(b *testing.B) {
	for _, size := range []int{1_000, 10_000} {
		each := func(b *testing.B) { b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*size), "µs/item") }
		b.Run(fmt.Sprint("scan/", size), func(b *testing.B) {
			order := strings.TrimPrefix(recorded("order-create").Body, `{"id":50`)
			answer := func(r fakesite.Request) fakesite.Reply {
				page, _ := strconv.Atoi(r.URL.Query().Get("page"))
				perPage, _ := strconv.Atoi(r.URL.Query().Get("per_page"))
				var orders []string
				for row := (page - 1) * perPage; row < min(page*perPage, size); row++ {
					orders = append(orders, fmt.Sprint(`{"id":`, row+1, order))
				}
				reply := listing(orders...)
				reply.Header["X-WP-Total"] = strconv.Itoa(size)
				return reply
			}
			for b.Loop() {
				seen := 0
				for _, err := range open(b, fakesite.New(answer)).Orders.Scan(b.Context(), woo.OrderQuery{}) {
					expect.NoError(b, err)
					seen++
				}
				expect.Equal(b, "orders", seen, size)
			}
			each(b)
		})
		b.Run(fmt.Sprint("import/", size), func(b *testing.B) {
			products := teas(size)
			for b.Loop() {
				expect.Must(open(b, echoShop(b, 100, new([]int))).Products.Import(b.Context(), products))(b)
			}
			each(b)
		})
	}
}

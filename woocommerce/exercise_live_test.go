package woocommerce_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/users"
	woo "github.com/wordpress/wordpress/woocommerce"
)

const missing = 999_999

type writable[T, I any] interface {
	Get(context.Context, int64, ...rest.Option) (*T, error)
	Create(context.Context, I, ...rest.Option) (*T, error)
	Update(context.Context, int64, I, ...rest.Option) (*T, error)
	Delete(context.Context, int64, ...rest.Option) error
}

// lifecycle takes items through every verb that their service has. A write without an error shows that its values were stored.
func lifecycle[T, Q, I any](t *testing.T, s writable[T, I], q Q, input func(n int) I, change I) {
	t.Helper()
	ctx := t.Context()
	id := idOf(expect.Must(s.Create(ctx, input(1)))(t))
	expect.Equal(t, "id", idOf(expect.Must(s.Get(ctx, id))(t)), id)
	expect.Must(s.Update(ctx, id, change))(t)
	if paged, ok := s.(interface {
		List(context.Context, Q, ...rest.Option) (*rest.Page[T], error)
		GetMany(context.Context, []int64, ...rest.Option) ([]T, error)
	}); ok {
		expect.Equal(t, "listed", slices.Contains(idsOf(expect.Must(paged.List(ctx, q))(t).Items), id), true)
		expect.Equal(t, "many", idsOf(expect.Must(paged.GetMany(ctx, []int64{missing, id}))(t)), []int64{id})
	}
	if trashing, ok := s.(interface {
		Trash(context.Context, int64, ...rest.Option) (*T, error)
	}); ok {
		expect.Equal(t, "status", field(expect.Must(trashing.Trash(ctx, id))(t), "Status").String(), "trash")
		expect.Equal(t, "stored status", field(expect.Must(s.Get(ctx, id))(t), "Status").String(), "trash")
	}
	expect.NoError(t, s.Delete(ctx, id))
	_, err := s.Get(ctx, id)
	fakesite.WantError(t, err, rest.ErrNotFound)
	_, err = s.Update(ctx, id, change)
	fakesite.WantError(t, err, rest.ErrNotFound)
	fakesite.WantError(t, s.Delete(ctx, id), rest.ErrNotFound)

	batching, ok := s.(interface {
		Batch(context.Context, woo.Batch[I], ...rest.Option) (woo.Results[T], error)
	})
	if !ok {
		return
	}
	made := expect.Must(batching.Batch(ctx, woo.Batch[I]{Create: []I{input(2), input(3)}}))(t)
	expect.NoError(t, made.Err())
	results := expect.Must(batching.Batch(ctx, woo.Batch[I]{
		Update: []woo.Change[I]{{ID: missing, Input: change}, {ID: made[0].ID, Input: change}}, Delete: []int64{made[0].ID, made[1].ID, missing},
	}))(t)
	if got, want := outcomes(results), []batch.Outcome{batch.Refused, batch.Done, batch.Done, batch.Done, batch.Refused}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v: %+v", got, want, results)
	}
	fakesite.WantError(t, results[0].Err, rest.ErrNotFound)
	fakesite.WantError(t, results[4].Err, rest.ErrNotFound)
}

func exerciseTerms(t *testing.T, s liveShop) {
	ctx := t.Context()
	named := func(n int) woo.TermInput { return woo.TermInput{Name: new(fmt.Sprint("R&D ", n))} }
	change := woo.TermInput{Description: new("Green & <b>fresh</b>"), Slug: new("Über neu")}
	size := expect.Must(s.Attributes.Create(ctx, woo.AttributeInput{Name: "Größe"}))(t)
	for _, terms := range []*woo.Service[woo.Term, woo.TermQuery, woo.TermInput]{s.Categories, s.Tags, s.Brands, s.ShippingClasses.Service, s.Attributes.Terms(size.ID)} {
		lifecycle(t, terms, woo.TermQuery{}, named, change)
	}
	lifecycle(t, s.Attributes, 0, func(n int) woo.AttributeInput { return woo.AttributeInput{Name: fmt.Sprint("Roast ", n)} },
		woo.AttributeInput{OrderBy: "name", HasArchives: new(true)})
	expect.Equal(t, "attribute listed", slices.Contains(idsOf(expect.Must(s.Attributes.List(ctx))(t)), size.ID), true)
	expect.Equal(t, "slug", expect.Must(s.ShippingClasses.SuggestSlug(ctx, "Very heavy"))(t), "very-heavy")

	top := expect.Must(s.Categories.Create(ctx, named(4)))(t)
	for _, terms := range []*woo.Service[woo.Term, woo.TermQuery, woo.TermInput]{s.Categories, s.Brands} {
		term := expect.Must(terms.Create(ctx, woo.TermInput{Name: new("Pictured"), Display: "both", MenuOrder: new(3), Image: &woo.ImageInput{Src: s.picture(), Alt: "W"}}))(t)
		expect.Equal(t, "image", expect.Must(terms.Update(ctx, term.ID, woo.TermInput{Image: &woo.ImageInput{}}))(t).Image, nil)
	}
	_, err := s.Categories.Create(ctx, named(4))
	wantHolder(t, err, top.ID)
	_, err = s.Tags.Create(ctx, woo.TermInput{Name: new("Flat"), Display: "both"})
	wantLost(t, err, "display")
	sorted := expect.Must(s.Attributes.Update(ctx, size.ID, woo.AttributeInput{OrderBy: "id", HasArchives: new(true)}))(t)
	renamed := expect.Must(s.Attributes.Update(ctx, size.ID, woo.AttributeInput{Name: "Maß"}))(t)
	expect.Equal(t, "left alone", []any{sorted.Name, renamed.Slug, renamed.OrderBy, renamed.HasArchives}, []any{"Größe", size.Slug, "id", true})
}

func exerciseProducts(t *testing.T, s liveShop) {
	ctx := t.Context()
	term := func(terms *woo.Service[woo.Term, woo.TermQuery, woo.TermInput]) *woo.Term {
		return expect.Must(terms.Create(ctx, woo.TermInput{Name: new("Leaves")}))(t)
	}
	category, tag, brand, class, other := term(s.Categories), term(s.Tags), term(s.Brands), term(s.ShippingClasses.Service), s.product(t, "other", "1")
	from := time.Date(2031, 3, 1, 9, 30, 0, 0, time.FixedZone("", -5*3600))
	full := func(n int) woo.ProductInput {
		return woo.ProductInput{
			Name: new(`Tea & "mint"`), Slug: new("tea"), Type: woo.ProductSimple, Status: rest.StatusPublish, SKU: new(fmt.Sprint("TEA-", n)), GlobalUniqueID: new(fmt.Sprint(4006381333930 + n)),
			Description: new("<p>It's <em>green</em></p>\n\nAnd fresh"), ShortDescription: new("抹茶"), Created: new(from.AddDate(-9, 0, 0)), Featured: new(true), CatalogVisibility: "search",
			MenuOrder: new(2), Password: new("open"), PurchaseNote: new("Thanks"), ReviewsAllowed: new(false),
			RegularPrice: new(dec("12.50")), SalePrice: new(dec("0.1234567")), SaleFrom: &from, SaleTo: new(from.AddDate(0, 1, 0)), TaxStatus: "none", TaxClass: new("reduced-rate"),
			ManageStock: new(true), StockQuantity: woo.Whole(7), LowStockAmount: new(woo.Whole(2)), Backorders: "notify", SoldIndividually: new(true),
			Downloadable: new(true), Downloads: []woo.Download{{Name: "Guide", File: s.site.URL + "/wp-content/uploads/woocommerce_uploads/guide.pdf"}}, DownloadLimit: new(3), DownloadExpiry: new(9),
			Weight: new(dec("0.250")), Dimensions: &woo.Dimensions{Length: dec("1.5")}, ShippingClass: &class.Slug,
			Categories: []int64{category.ID}, Tags: []int64{tag.ID}, Brands: []int64{brand.ID}, Images: []woo.ImageInput{{Src: s.picture(), Alt: "W"}},
			Attributes: []woo.ProductAttribute{{Name: "Origin", Options: []string{"Uji", "Assam"}, Visible: true}}, UpsellIDs: []int64{other.ID}, CrossSellIDs: []int64{other.ID},
			Meta: []woo.MetaInput{{Key: "erp", Value: map[string]any{"id": 7}}, {Key: "n", Value: 5}, {Key: "off", Value: false}},
		}
	}
	unset := new(woo.Decimal)
	lifecycle(t, s.Products, woo.ProductQuery{Categories: []int64{category.ID}, Brands: []int64{brand.ID}, MinPrice: woo.Whole(0), Featured: new(true)}, full, woo.ProductInput{
		SalePrice: unset, SaleFrom: new(time.Time), SaleTo: new(time.Time), LowStockAmount: unset, Weight: unset, Tags: []int64{}, Images: []woo.ImageInput{},
		ShortDescription: new(""), ShippingClass: new(""), TaxClass: new("standard"), StockQuantity: woo.Whole(0), Meta: []woo.MetaInput{{Key: "erp"}},
	})

	tea := expect.Must(s.Products.Upsert(ctx, "TEA-4", full(4)))(t).Product
	again := full(4)
	again.Slug = &tea.Slug
	if repeated := expect.Must(s.Products.Upsert(ctx, "TEA-4", again))(t); repeated.Product.Images[0].ID != tea.Images[0].ID || repeated.Product.Downloads[0].ID != tea.Downloads[0].ID {
		t.Errorf("an upsert made the image or the download anew: %+v", repeated.Product)
	}
	expect.Equal(t, "by SKU", expect.Must(s.Products.BySKU(ctx, " tea-4 "))(t).ID, tea.ID)
	copied := expect.Must(s.Products.Duplicate(ctx, tea.ID))(t)
	expect.Equal(t, "copy", []any{copied.Status, copied.RegularPrice}, []any{rest.StatusDraft, dec("12.5")})
	expect.Must(s.Products.Update(ctx, other.ID, woo.ProductInput{Categories: []int64{category.ID}}))(t)
	expect.Equal(t, "related", expect.Must(s.Products.Related(ctx, tea.ID))(t), []int64{other.ID})
	expect.Equal(t, "suggested", idsOf(expect.Must(s.Products.Suggested(ctx, woo.SuggestionQuery{Categories: []int64{category.ID}, Exclude: []int64{tea.ID}}))(t)), []int64{other.ID})
	expect.Equal(t, "keys", expect.Must(s.Products.MetaKeys(ctx, woo.MetaKeyQuery{Search: "erp"}))(t).Items, []string{"erp"})
	expect.Must(s.Products.Create(ctx, woo.ProductInput{Name: new("Set"), Type: woo.ProductGrouped, GroupedProducts: []int64{other.ID}}))(t)
	expect.Must(s.Products.Create(ctx, woo.ProductInput{Name: new("Away"), Type: woo.ProductExternal, ExternalURL: new("https://example.test/a?b=1&c=2"), ButtonText: new("Go")}))(t)

	lifecycle(t, s.Reviews, woo.ReviewQuery{Status: "hold", Product: []int64{other.ID}}, func(n int) woo.ReviewInput {
		return woo.ReviewInput{ProductID: other.ID, Reviewer: "Ada", ReviewerEmail: "ada@example.test", Text: fmt.Sprint("It's good, ", n), Rating: 4}
	}, woo.ReviewInput{Status: "hold", Rating: 2})
}

func exerciseVariations(t *testing.T, s liveShop) {
	ctx := t.Context()
	size := expect.Must(s.Attributes.Create(ctx, woo.AttributeInput{Name: "Size"}))(t)
	sizes := []string{"Small", "Extra large", "Medium", "Tiny"}
	shirt := expect.Must(s.Products.Create(ctx, woo.ProductInput{
		Name: new("Shirt"), Type: woo.ProductVariable, SKU: new("SHIRT"), ManageStock: new(true), StockQuantity: woo.Whole(5),
		Attributes:        []woo.ProductAttribute{{ID: size.ID, Options: sizes, Variation: true}, {Name: "Colour", Options: []string{"Red"}, Variation: true, Position: 1}},
		DefaultAttributes: []woo.Choice{{ID: size.ID, Option: "Extra large"}},
	}))(t)
	variations := s.Products.Variations(shirt.ID)
	lifecycle(t, variations, woo.VariationQuery{Options: woo.OptionFilter{"pa_size": {"extra-large"}}}, func(n int) woo.VariationInput {
		return woo.VariationInput{
			SKU: new(fmt.Sprint("SHIRT-", n)), Description: new("Soft"), RegularPrice: new(dec("25")), SalePrice: new(dec("20")), SaleTo: new(time.Now().AddDate(1, 0, 0)), MenuOrder: new(2),
			Attributes: []woo.Choice{{ID: size.ID, Option: sizes[n]}, {Name: "Colour", Option: "Red"}}, ManageStock: new(true), StockQuantity: woo.Whole(3),
			Image: &woo.ImageInput{Src: s.picture()}, Weight: new(dec("0.2")), Status: rest.StatusPublish,
		}
	}, woo.VariationInput{SKU: new(""), ManageStock: new(false), Weight: new(woo.Decimal), Image: &woo.ImageInput{}, SalePrice: new(woo.Decimal)})

	expect.Equal(t, "generated", expect.Must(variations.Generate(ctx, woo.GenerateInput{RegularPrice: dec("9.90")}))(t), woo.Generated{Created: 4})
	all := collect(t, s.Variations.Scan(ctx, woo.VariationQuery{Parent: []int64{shirt.ID}}))
	expect.Equal(t, "variations", []any{len(all), all[0].Price, all[0].ManageStock}, []any{4, dec("9.9"), woo.StockParent})
	expect.Equal(t, "of another product", len(collect(t, s.Variations.Scan(ctx, woo.VariationQuery{Parent: []int64{missing}}))), 0)
	expect.Equal(t, "filtered", len(collect(t, variations.All(ctx, woo.VariationQuery{Options: woo.OptionFilter{"pa_size": {"small", "tiny"}}}))), 2)
	expect.Equal(t, "as products", idsOf(expect.Must(s.Products.GetMany(ctx, []int64{all[0].ID, shirt.ID}))(t)), []int64{all[0].ID, shirt.ID})
	_, err := variations.Create(ctx, woo.VariationInput{Attributes: []woo.Choice{{Name: "Fit", Option: "Slim"}}})
	wantLost(t, err, "attributes.0")
	_, err = s.Products.Variations(missing).Create(ctx, woo.VariationInput{RegularPrice: new(dec("1"))})
	fakesite.WantError(t, err, rest.ErrNotFound)
}

func exerciseOrders(t *testing.T, s liveShop) {
	ctx := t.Context()
	rate := expect.Must(s.TaxRates.Create(ctx, woo.TaxRateInput{Country: new("DE"), Rate: dec("19"), Name: new("VAT")}))(t)
	product := s.product(t, "ORDERED", "10")
	expect.Must(s.Coupons.Create(ctx, woo.CouponInput{Code: "Ten", DiscountType: woo.DiscountPercent, Amount: dec("10")}))(t)
	address := woo.AddressInput{FirstName: new("Zoë"), LastName: new("O'Neil"), Company: new("A & B"), Address1: new("1 Weg"), City: new("Köln"), Postcode: new("50667"), Country: new("DE"), Phone: new("+49 1")}
	billing := address
	billing.Email = new("zoe@example.test")
	full := func(int) woo.OrderInput {
		return woo.OrderInput{
			Currency: "EUR", CustomerID: &s.site.Reader.ID, CustomerNote: new("Ring & wait"), Billing: &billing, Shipping: &address, CreatedVia: "erp",
			PaymentMethod: new("testpay"), PaymentMethodTitle: new("Card"), TransactionID: new("t1"), SetPaid: true, Coupons: []string{"TEN"},
			AddLines:    []woo.LineInput{{SKU: "ordered", Quantity: woo.Whole(3), Meta: []woo.MetaInput{{Key: "gift", Value: "yes"}}}},
			AddFees:     []woo.FeeInput{{Name: "Wrap", Total: dec("1.50"), TaxStatus: "none"}},
			AddShipping: []woo.ShippingInput{{MethodID: "flat_rate", MethodTitle: "Post", Total: dec("5")}},
			Meta:        []woo.MetaInput{{Key: "erp", Value: []int{1, 2}}},
		}
	}
	lifecycle(t, s.Orders, woo.OrderQuery{Status: []woo.OrderStatus{woo.OrderCompleted}, Customer: &s.site.Reader.ID, Product: product.ID, CreatedVia: []string{"erp"}},
		full, woo.OrderInput{Status: woo.OrderCompleted, ManualUpdate: true, Coupons: []string{}, Meta: []woo.MetaInput{{Key: "erp"}}})
	order := expect.Must(s.Orders.Create(ctx, full(0)))(t)
	expect.Equal(t, "amounts", []woo.Decimal{order.DiscountTotal, order.TotalTax, order.Total}, []woo.Decimal{dec("3"), dec("6.08"), dec("39.58")})
	expect.Equal(t, "first status", expect.Must(s.Orders.Statuses(ctx))(t)[0].Slug, woo.OrderPending)

	notes := s.Orders.Notes(order.ID)
	note := expect.Must(notes.Create(ctx, woo.NoteInput{Text: "Packed & sent", ForCustomer: true, AddedByUser: true}))(t)
	expect.Equal(t, "author", expect.Must(notes.Get(ctx, note.ID))(t).Author, "admin")
	expect.Equal(t, "notes", idsOf(expect.Must(notes.List(ctx, woo.NoteQuery{Type: "customer"}))(t)), []int64{note.ID})
	expect.NoError(t, notes.Delete(ctx, note.ID))

	templates := expect.Must(s.Orders.EmailTemplates(ctx, order.ID))(t)
	expect.NoError(t, s.Orders.SendEmail(ctx, order.ID, templates[0].ID, woo.Recipient{}))
	expect.NoError(t, s.Orders.SendDetails(ctx, order.ID, woo.Recipient{Email: "new@example.test", Replace: true}))
	expect.Equal(t, "recipient", expect.Must(s.Orders.Get(ctx, order.ID))(t).Billing.Email, "new@example.test")
	_, err := s.Orders.Receipt(ctx, order.ID)
	fakesite.WantError(t, err, rest.ErrNotFound)
	day := time.Now().UTC().AddDate(0, 0, 5).Truncate(24 * time.Hour)
	receipt := expect.Must(s.Orders.CreateReceipt(ctx, order.ID, woo.ReceiptInput{Expires: day}))(t)
	expect.Equal(t, "receipt", []any{expect.Must(s.Orders.Receipt(ctx, order.ID))(t).URL, receipt.Expires.Time}, []any{receipt.URL, day})

	refunds := s.Orders.Refunds(order.ID)
	refund := expect.Must(refunds.Create(ctx, woo.RefundInput{
		Amount: dec("10.71"), Payment: woo.RecordOnly, Reason: "Stale & late", Restock: new(false), Meta: []woo.MetaInput{{Key: "case", Value: "7"}},
		Lines: []woo.RefundLine{{ID: order.Lines[0].ID, Quantity: woo.Whole(1), Total: dec("9"), Taxes: map[int64]woo.Decimal{rate.ID: dec("1.71")}}},
	}))(t)
	line := expect.Must(refunds.Get(ctx, refund.ID))(t).Lines[0]
	expect.Equal(t, "refunded line", []woo.Decimal{line.Quantity, line.Total, line.TotalTax}, []woo.Decimal{dec("-1"), dec("-9"), dec("-1.71")})
	expect.Equal(t, "refunds", idsOf(collect(t, refunds.Scan(ctx, woo.RefundQuery{}))), []int64{refund.ID})
	expect.Equal(t, "order of refund", collect(t, s.Refunds.All(ctx, woo.RefundQuery{Include: []int64{refund.ID}}))[0].OrderID, order.ID)
	_, err = s.Orders.Get(ctx, refund.ID)
	fakesite.WantError(t, err, rest.ErrNotFound)

	sales, err := s.Reports.Sales(ctx, woo.ReportQuery{Period: "week"})
	top, topErr := s.Reports.TopSellers(ctx, woo.ReportQuery{From: time.Now().AddDate(0, 0, -2), To: time.Now().AddDate(0, 0, 2)})
	if s.tables {
		fakesite.WantError(t, err, errors.ErrUnsupported, "compatibility mode")
		fakesite.WantError(t, topErr, errors.ErrUnsupported)
	} else {
		expect.NoError(t, errors.Join(err, topErr))
		expect.Equal(t, "sales", []any{sales.Orders, sales.Sales, sales.Refunds, top[0].ProductID}, []any{1, dec("28.87"), dec("10.71"), product.ID})
	}
	counts := expect.Must(s.Reports.Totals(ctx, "orders"))(t)
	expect.Equal(t, "processing", []any{counts[1].Slug, counts[1].Total}, []any{"processing", 1})
	expect.NoError(t, refunds.Delete(ctx, refund.ID))
}

func exercisePeople(t *testing.T, s liveShop) {
	ctx := t.Context()
	person := func(n int) woo.CustomerInput {
		return woo.CustomerInput{
			Email: fmt.Sprintf("Ada%d@example.test", n), Username: fmt.Sprint("ada", n), Password: users.NewSecret("a long password"), FirstName: new("Ada"),
			Billing: &woo.AddressInput{City: new("London"), Email: new("pay@example.test")}, Meta: []woo.MetaInput{{Key: "crm", Value: n}},
		}
	}
	lifecycle(t, s.Customers, woo.CustomerQuery{Email: "ada1@example.test"}, person, woo.CustomerInput{LastName: new("L"), Shipping: &woo.AddressInput{Phone: new("1")}})
	expect.Equal(t, "subscribers too", slices.Contains(idsOf(collect(t, s.Customers.Scan(ctx, woo.CustomerQuery{}))), s.site.Reader.ID), true)
	ada := expect.Must(s.Customers.Create(ctx, person(4)))(t)
	expect.Equal(t, "by role", idsOf(collect(t, s.Customers.All(ctx, woo.CustomerQuery{Role: "customer"}))), []int64{ada.ID})
	_, err := s.Customers.Create(ctx, person(4))
	wantHolder(t, err, 0)

	file := woo.Download{Name: "Book", File: s.site.URL + "/wp-content/uploads/woocommerce_uploads/book.pdf"}
	book := expect.Must(s.Products.Create(ctx, woo.ProductInput{Name: new("Book"), Virtual: new(true), Downloadable: new(true), Downloads: []woo.Download{file}}))(t)
	order := expect.Must(s.Orders.Create(ctx, woo.OrderInput{CustomerID: &ada.ID, Status: woo.OrderCompleted, AddLines: []woo.LineInput{{ProductID: book.ID}}}))(t)
	download := expect.Must(s.Customers.Downloads(ctx, ada.ID))(t)[0]
	expect.Equal(t, "download", []any{download.File, download.Remaining, download.OrderID}, []any{file, "unlimited", order.ID})
	expect.NoError(t, s.Orders.Delete(ctx, order.ID))

	coupon := func(n int) woo.CouponInput {
		return woo.CouponInput{
			Code: fmt.Sprint("SAVE", n), Description: new("Spring"), Amount: dec("1.235"), Expires: new(time.Now().AddDate(1, 0, 0)), UsageLimit: new(5), ItemLimit: new(2), FreeShipping: new(true),
			MinimumAmount: dec("10"), MaximumAmount: dec("99"), Products: []int64{book.ID}, Emails: []string{"Ada@example.test"}, Status: rest.StatusPublish,
		}
	}
	lifecycle(t, s.Coupons, woo.CouponQuery{Code: "save1"}, coupon, woo.CouponInput{Expires: new(time.Time), UsageLimit: new(0), MinimumAmount: woo.Whole(0), Products: []int64{}})
	expect.Must(s.Coupons.Create(ctx, coupon(4)))(t)
	_, err = s.Coupons.Create(ctx, coupon(4))
	wantHolder(t, err, 0)
}

func exerciseSetup(t *testing.T, s liveShop) {
	ctx := t.Context()
	lifecycle(t, s.Webhooks, woo.WebhookQuery{Status: "disabled"}, func(int) woo.WebhookInput {
		return woo.WebhookInput{Name: "ERP", Topic: "order.created", DeliveryURL: s.site.URL + "/?hook=1&a=b", Secret: users.NewSecret("secret")}
	}, woo.WebhookInput{Status: "disabled", Topic: "order.updated", DeliveryURL: s.site.URL + "/?hook=2"})

	class := expect.Must(s.TaxClasses.Create(ctx, "Books & maps"))(t)
	expect.Equal(t, "class", expect.Must(s.TaxClasses.Get(ctx, class.Slug))(t).Name, class.Name)
	expect.Equal(t, "classes", len(expect.Must(s.TaxClasses.List(ctx))(t)), 4)
	_, err := s.TaxClasses.Create(ctx, "Books & maps")
	wantHolder(t, err, 0)
	lifecycle(t, s.TaxRates, woo.TaxRateQuery{Class: class.Slug}, func(n int) woo.TaxRateInput {
		return woo.TaxRateInput{Name: new("State"), Rate: dec("7.25"), Class: class.Slug, Country: new("us"), State: new("ca"), Postcodes: []string{"90210", "902*"}, Cities: []string{"Los Angeles"}, Priority: &n}
	}, woo.TaxRateInput{Rate: dec("0"), Compound: new(true), Shipping: new(false), Order: new(4)})
	expect.NoError(t, s.TaxClasses.Delete(ctx, class.Slug))
	_, err = s.TaxClasses.Get(ctx, class.Slug)
	fakesite.WantError(t, err, rest.ErrNotFound)
	fakesite.WantError(t, s.TaxClasses.Delete(ctx, class.Slug), rest.ErrNotFound)

	lifecycle(t, s.Zones, 0, func(int) woo.ZoneInput { return woo.ZoneInput{Name: "Near"} }, woo.ZoneInput{Name: "Far & wide", Order: new(2)})
	zone := expect.Must(s.Zones.Create(ctx, woo.ZoneInput{Name: "Europe"}))(t)
	expect.Equal(t, "zones", idsOf(expect.Must(s.Zones.List(ctx))(t)), []int64{0, zone.ID})
	expect.Equal(t, "zone 0", expect.Must(s.Zones.Get(ctx, 0))(t).Name != "", true)
	places := []woo.Location{{Type: "continent", Code: "EU"}, {Type: "state", Code: "US:CA"}}
	expect.Must(s.Zones.SetLocations(ctx, zone.ID, places))(t)
	expect.Equal(t, "locations", expect.Must(s.Zones.Locations(ctx, zone.ID))(t), places)
	methods, flat := s.Zones.Methods(zone.ID), woo.ZoneMethodInput{MethodID: "flat_rate", Settings: map[string]any{"cost": "4.99"}}
	lifecycle(t, methods, 0, func(int) woo.ZoneMethodInput { return flat }, woo.ZoneMethodInput{Enabled: new(false), Order: new(3), Settings: map[string]any{"title": "Post"}})
	flat.Settings["price"] = "1"
	_, err = methods.Create(ctx, flat)
	wantLost(t, err, "settings.price")
	expect.Equal(t, "methods", len(expect.Must(methods.List(ctx))(t)), 1)
	expect.Equal(t, "kind", expect.Must(s.ShippingMethods.Get(ctx, expect.Must(s.ShippingMethods.List(ctx))(t)[0].ID))(t).ID, "flat_rate")

	expect.Equal(t, "gateways", len(expect.Must(s.Gateways.List(ctx))(t)) > 3, true)
	expect.Must(s.Gateways.Update(ctx, "cod", woo.GatewayInput{Title: new("Cash"), Enabled: new(false), Order: new(2), Settings: map[string]any{"instructions": "Have it ready"}}))(t)
	expect.Equal(t, "title", expect.Must(s.Gateways.Get(ctx, "cod"))(t).Title, "Cash")

	expect.Equal(t, "groups", len(expect.Must(s.Settings.Groups(ctx))(t)) > 5, true)
	expect.Equal(t, "group", expect.Must(s.Settings.List(ctx, "general"))(t)[0].ID, "woocommerce_store_address")
	city, unit := woo.SettingChange{Group: "general", ID: "woocommerce_store_city", Value: "Köln"}, woo.SettingChange{Group: "products", ID: "woocommerce_weight_unit", Value: "stone"}
	expect.Must(s.Settings.Update(ctx, city))(t)
	across := rest.Request{Method: "POST", Route: "/wc/v3/settings/batch", Body: map[string]any{"update": []any{city}}}
	if reply := expect.Must(s.client.Do(ctx, &across))(t); !bytes.Contains(reply.Body, []byte("invalid-method")) {
		t.Errorf("the batch across groups now works, so Settings.Batch could use it: %s", reply.Body)
	}
	city.Value = "Bonn"
	expect.Equal(t, "outcomes", outcomes(expect.Must(s.Settings.Batch(ctx, []woo.SettingChange{city, unit}))(t)), []batch.Outcome{batch.Done, batch.Refused})
	var name string
	expect.NoError(t, expect.Must(s.Settings.Get(ctx, city.Group, city.ID))(t).Decode(&name))
	expect.Equal(t, "city", name, "Bonn")
}

func exerciseFacts(t *testing.T, s liveShop) {
	ctx := t.Context()
	expect.Equal(t, "reports", expect.Must(s.Reports.List(ctx))(t)[0].Slug, "sales")
	for _, of := range []string{"products", "customers", "coupons", "reviews"} {
		expect.Equal(t, of, len(expect.Must(s.Reports.Totals(ctx, of))(t)) > 1, true)
	}
	expect.Equal(t, "data", len(expect.Must(s.Data.List(ctx))(t)), 3)
	expect.Equal(t, "continents", len(expect.Must(s.Data.Continents.List(ctx))(t)), 7)
	expect.Equal(t, "continent", expect.Must(s.Data.Continents.Get(ctx, "EU"))(t).Name, "Europe")
	expect.Equal(t, "countries", len(expect.Must(s.Data.Countries.List(ctx))(t)) > 200, true)
	expect.Equal(t, "states", len(expect.Must(s.Data.Countries.Get(ctx, "DE"))(t).States), 16)
	expect.Equal(t, "currencies", len(expect.Must(s.Data.Currencies.List(ctx))(t)) > 100, true)
	expect.Equal(t, "currency", expect.Must(s.Data.Currencies.Get(ctx, "EUR"))(t).Name, "Euro")
	expect.Equal(t, "current", expect.Must(s.Data.CurrentCurrency(ctx))(t).Code, "USD")
	expect.Equal(t, "version", expect.Must(s.System.Status(ctx))(t).Environment.WPVersion, s.site.Version)
	tool := expect.Must(s.System.Tools.Get(ctx, expect.Must(s.System.Tools.List(ctx))(t)[0].ID))(t)
	expect.Equal(t, "tool", expect.Must(s.System.RunTool(ctx, tool.ID))(t).ID, "clear_transients")
}

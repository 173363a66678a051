package woocommerce

import (
	"net/url"
	"time"

	"github.com/wordpress/wordpress/rest"
)

// OrderStatus is where an order stands. Plugins add their own.
type OrderStatus string

// The statuses of WooCommerce itself.
const (
	OrderPending       OrderStatus = "pending"
	OrderProcessing    OrderStatus = "processing"
	OrderOnHold        OrderStatus = "on-hold"
	OrderCompleted     OrderStatus = "completed"
	OrderCancelled     OrderStatus = "cancelled"
	OrderRefunded      OrderStatus = "refunded" // setting it books a full refund, and pays nothing out
	OrderFailed        OrderStatus = "failed"
	OrderCheckoutDraft OrderStatus = "checkout-draft"
	OrderTrash         OrderStatus = "trash"
)

// Order is a purchase. Its amounts are as the shop stores them, which can be finer than its currency.
type Order struct {
	ID       int64       `json:"id"`
	ParentID int64       `json:"parent_id"`
	Number   string      `json:"number"`
	Key      string      `json:"order_key"`
	Status   OrderStatus `json:"status"`
	Dates
	Paid         rest.LocalTime `json:"date_paid"`
	PaidGMT      rest.Time      `json:"date_paid_gmt"`
	Completed    rest.LocalTime `json:"date_completed"`
	CompletedGMT rest.Time      `json:"date_completed_gmt"`

	Currency         string  `json:"currency"`
	CurrencySymbol   string  `json:"currency_symbol"`
	PricesIncludeTax bool    `json:"prices_include_tax"`
	DiscountTotal    Decimal `json:"discount_total"`
	DiscountTax      Decimal `json:"discount_tax"`
	ShippingTotal    Decimal `json:"shipping_total"`
	ShippingTax      Decimal `json:"shipping_tax"`
	CartTax          Decimal `json:"cart_tax"`
	TotalTax         Decimal `json:"total_tax"`
	// Total includes tax. Refunds do not change it.
	Total Decimal `json:"total"`

	// CustomerID is 0 for a guest.
	CustomerID        int64   `json:"customer_id"`
	CustomerIPAddress string  `json:"customer_ip_address"`
	CustomerUserAgent string  `json:"customer_user_agent"`
	CustomerNote      string  `json:"customer_note"`
	Billing           Address `json:"billing"`
	Shipping          Address `json:"shipping"`

	PaymentMethod      string `json:"payment_method"`
	PaymentMethodTitle string `json:"payment_method_title"`
	TransactionID      string `json:"transaction_id"`
	PaymentURL         string `json:"payment_url"`
	NeedsPayment       bool   `json:"needs_payment"`
	NeedsProcessing    bool   `json:"needs_processing"`
	IsEditable         bool   `json:"is_editable"`

	Lines         []Line          `json:"line_items"`
	TaxLines      []TaxLine       `json:"tax_lines"`
	ShippingLines []ShippingLine  `json:"shipping_lines"`
	FeeLines      []FeeLine       `json:"fee_lines"`
	CouponLines   []CouponLine    `json:"coupon_lines"`
	Refunds       []RefundSummary `json:"refunds"`

	CreatedVia string `json:"created_via"`
	Version    string `json:"version"`
	CartHash   string `json:"cart_hash"`
	Meta       Meta   `json:"meta_data"`
	Extensions
}

// Address is where an order is billed or shipped to. Only a billing address has an Email.
type Address struct {
	FirstName string `json:"first_name"`
	LastName  string `json:"last_name"`
	Company   string `json:"company"`
	Address1  string `json:"address_1"`
	Address2  string `json:"address_2"`
	City      string `json:"city"`
	State     string `json:"state"`
	Postcode  string `json:"postcode"`
	Country   string `json:"country"`
	Email     string `json:"email"`
	Phone     string `json:"phone"`
	Extensions
}

// Line is a product in an order. In a refund, its quantity and totals are negative.
type Line struct {
	ID int64 `json:"id"`
	// Name is escaped for HTML, as in "Tea &amp; mint".
	Name       string `json:"name"`
	ParentName string `json:"parent_name"`
	// ProductID is 0 if the product has been deleted.
	ProductID      int64   `json:"product_id"`
	VariationID    int64   `json:"variation_id"`
	SKU            string  `json:"sku"`
	GlobalUniqueID string  `json:"global_unique_id"`
	Quantity       Decimal `json:"quantity"`
	// Price is Total divided by Quantity, which the shop works out as a float.
	Price Decimal `json:"price"`
	// Subtotal is before discounts, and Total after them. Neither includes tax.
	Subtotal    Decimal   `json:"subtotal"`
	SubtotalTax Decimal   `json:"subtotal_tax"`
	Total       Decimal   `json:"total"`
	TotalTax    Decimal   `json:"total_tax"`
	TaxClass    string    `json:"tax_class"`
	Taxes       []LineTax `json:"taxes"`
	Image       LineImage `json:"image"`
	Meta        Meta      `json:"meta_data"`
	Extensions
}

// LineImage is the picture of a line's product.
type LineImage struct {
	ID  int64  `json:"id"`
	Src string `json:"src"`
}

// LineTax is what one tax rate adds to a line.
type LineTax struct {
	RateID   int64   `json:"id"`
	Subtotal Decimal `json:"subtotal"`
	Total    Decimal `json:"total"`
}

// TaxLine is what one tax rate adds to an order.
type TaxLine struct {
	ID               int64   `json:"id"`
	RateID           int64   `json:"rate_id"`
	RateCode         string  `json:"rate_code"`
	RatePercent      Decimal `json:"rate_percent"`
	Label            string  `json:"label"`
	Compound         bool    `json:"compound"`
	TaxTotal         Decimal `json:"tax_total"`
	ShippingTaxTotal Decimal `json:"shipping_tax_total"`
	Meta             Meta    `json:"meta_data"`
	Extensions
}

// ShippingLine is a charge for delivery.
type ShippingLine struct {
	ID          int64     `json:"id"`
	MethodID    string    `json:"method_id"`
	MethodTitle string    `json:"method_title"`
	InstanceID  string    `json:"instance_id"`
	Total       Decimal   `json:"total"`
	TotalTax    Decimal   `json:"total_tax"`
	TaxStatus   string    `json:"tax_status"`
	Taxes       []LineTax `json:"taxes"`
	Meta        Meta      `json:"meta_data"`
	Extensions
}

// FeeLine is any other charge.
type FeeLine struct {
	ID        int64     `json:"id"`
	Name      string    `json:"name"`
	Total     Decimal   `json:"total"`
	TotalTax  Decimal   `json:"total_tax"`
	TaxClass  string    `json:"tax_class"`
	TaxStatus string    `json:"tax_status"`
	Taxes     []LineTax `json:"taxes"`
	Meta      Meta      `json:"meta_data"`
	Extensions
}

// CouponLine is a coupon as an order used it.
type CouponLine struct {
	ID           int64        `json:"id"`
	Code         string       `json:"code"`
	Discount     Decimal      `json:"discount"`
	DiscountTax  Decimal      `json:"discount_tax"`
	DiscountType DiscountType `json:"discount_type"`
	// NominalAmount is the coupon's own amount or percentage.
	NominalAmount Decimal `json:"nominal_amount"`
	FreeShipping  bool    `json:"free_shipping"`
	Meta          Meta    `json:"meta_data"`
	Extensions
}

// RefundSummary is a refund as its order shows it. Total is negative.
type RefundSummary struct {
	ID       int64   `json:"id"`
	Reason   string  `json:"reason"`
	Total    Decimal `json:"total"`
	TotalTax Decimal `json:"total_tax"`
	Extensions
}

// OrderQuery selects and sorts orders. The zero OrderQuery lists all but checkout drafts and the trash, newest first.
// A list of ids to match that is empty, but not nil, matches nothing.
type OrderQuery struct {
	Page int `url:"page,omitempty"`
	// PerPage is at most 100.
	PerPage int        `url:"per_page,omitempty"`
	Offset  int        `url:"offset,omitempty"`
	Order   rest.Order `url:"order,omitempty"`
	// OrderBy is "date", "modified", "id", "include", "title" or "slug".
	OrderBy string `url:"orderby,omitempty"`

	Search  string  `url:"search,omitempty"`
	Include []int64 `url:"include,omitempty,comma"`
	Exclude []int64 `url:"exclude,omitempty,comma"`
	// The dates may be in any zone. Each leaves out its own second.
	After          time.Time `url:"after,omitempty"`
	Before         time.Time `url:"before,omitempty"`
	ModifiedAfter  time.Time `url:"modified_after,omitempty"`
	ModifiedBefore time.Time `url:"modified_before,omitempty"`

	Status []OrderStatus `url:"status,omitempty"`
	// Customer keeps one user's orders, or with 0 those of guests.
	Customer      *int64   `url:"customer,omitempty"`
	Product       int64    `url:"product,omitempty"`
	Parent        []int64  `url:"parent,omitempty,comma"`
	ParentExclude []int64  `url:"parent_exclude,omitempty,comma"`
	CreatedVia    []string `url:"created_via,omitempty"`
	// IncludeMeta and ExcludeMeta limit the keys in each item's Meta.
	IncludeMeta []string `url:"include_meta,omitempty"`
	ExcludeMeta []string `url:"exclude_meta,omitempty"`

	// Extra holds the parameters of plugins, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

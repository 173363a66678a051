package woocommerce

import (
	"net/url"
	"time"

	"github.com/wordpress/wordpress/rest"
)

// DiscountType is how a coupon's amount applies. Plugins add their own.
type DiscountType string

// The discount types of WooCommerce itself.
const (
	DiscountPercent      DiscountType = "percent"
	DiscountFixedCart    DiscountType = "fixed_cart"
	DiscountFixedProduct DiscountType = "fixed_product"
)

// Coupon is a discount code. The shop shows its amounts to two decimals, though it stores and applies more.
type Coupon struct {
	ID           int64        `json:"id"`
	Code         string       `json:"code"`
	Status       rest.Status  `json:"status"`
	Description  string       `json:"description"`
	DiscountType DiscountType `json:"discount_type"`
	Amount       Decimal      `json:"amount"`
	FreeShipping bool         `json:"free_shipping"`
	Dates
	Expires    rest.LocalTime `json:"date_expires"`
	ExpiresGMT rest.Time      `json:"date_expires_gmt"`

	// The limits, and the least and most that a cart may cost, are 0 where there are none.
	UsageLimit        int     `json:"usage_limit"`
	UsageLimitPerUser int     `json:"usage_limit_per_user"`
	ItemLimit         int     `json:"limit_usage_to_x_items"`
	MinimumAmount     Decimal `json:"minimum_amount"`
	MaximumAmount     Decimal `json:"maximum_amount"`

	IndividualUse      bool     `json:"individual_use"`
	ExcludeSaleItems   bool     `json:"exclude_sale_items"`
	Products           []int64  `json:"product_ids"`
	ExcludedProducts   []int64  `json:"excluded_product_ids"`
	Categories         []int64  `json:"product_categories"`
	ExcludedCategories []int64  `json:"excluded_product_categories"`
	Emails             []string `json:"email_restrictions"`

	UsageCount int `json:"usage_count"`
	// UsedBy holds users' ids, and the email addresses of guests.
	UsedBy []string `json:"used_by"`
	Meta   Meta     `json:"meta_data"`
	Extensions
}

// CouponInput is the body of a create or an update. A new coupon needs a Code.
// Fields that are nil or empty are left alone, and 0 or a zero time lifts a limit.
type CouponInput struct {
	Code         string       `json:"code,omitzero"`
	Status       rest.Status  `json:"status,omitzero"`
	Description  *string      `json:"description,omitzero"`
	DiscountType DiscountType `json:"discount_type,omitzero"`
	Amount       Decimal      `json:"amount,omitzero"`
	FreeShipping *bool        `json:"free_shipping,omitzero"`
	Expires      *time.Time   `json:"date_expires,omitzero"`

	UsageLimit        *int    `json:"usage_limit,omitzero"`
	UsageLimitPerUser *int    `json:"usage_limit_per_user,omitzero"`
	ItemLimit         *int    `json:"limit_usage_to_x_items,omitzero"`
	MinimumAmount     Decimal `json:"minimum_amount,omitzero"`
	MaximumAmount     Decimal `json:"maximum_amount,omitzero"`

	IndividualUse      *bool    `json:"individual_use,omitzero"`
	ExcludeSaleItems   *bool    `json:"exclude_sale_items,omitzero"`
	Products           []int64  `json:"product_ids,omitzero"`
	ExcludedProducts   []int64  `json:"excluded_product_ids,omitzero"`
	Categories         []int64  `json:"product_categories,omitzero"`
	ExcludedCategories []int64  `json:"excluded_product_categories,omitzero"`
	Emails             []string `json:"email_restrictions,omitzero"`

	Meta []MetaInput `json:"meta_data,omitzero"`
	// Extra holds the fields of plugins, and replaces those of the same name.
	Extra map[string]any `json:"-"`
}

func (in CouponInput) shape(w *write) error {
	// The shop ignores date_expires_gmt, but takes a zone in its twin.
	if w.date("date_expires_gmt", in.Expires); in.Expires != nil {
		if w.body["date_expires"] = ""; !in.Expires.IsZero() {
			w.body["date_expires"] = in.Expires.UTC().Format(time.RFC3339)
		}
		w.unchecked("date_expires")
	}
	for name, amount := range map[string]Decimal{"amount": in.Amount, "minimum_amount": in.MinimumAmount, "maximum_amount": in.MaximumAmount} {
		if amount.IsSet() {
			w.want[name] = amount.Number().StringFixed(2)
		}
	}
	for _, limit := range [...]string{"usage_limit", "usage_limit_per_user", "limit_usage_to_x_items"} {
		if textOf(w.want[limit]) == "0" {
			w.want[limit] = nil
		}
	}
	return nil
}

// CouponQuery selects and sorts coupons. Its fields are those of [OrderQuery].
type CouponQuery struct {
	Page    int        `url:"page,omitempty"`
	PerPage int        `url:"per_page,omitempty"`
	Offset  int        `url:"offset,omitempty"`
	Order   rest.Order `url:"order,omitempty"`
	OrderBy string     `url:"orderby,omitempty"`

	// Code keeps the published coupon that has it.
	Code           string    `url:"code,omitempty"`
	Search         string    `url:"search,omitempty"`
	Include        []int64   `url:"include,omitempty,comma"`
	Exclude        []int64   `url:"exclude,omitempty,comma"`
	After          time.Time `url:"after,omitempty"`
	Before         time.Time `url:"before,omitempty"`
	ModifiedAfter  time.Time `url:"modified_after,omitempty"`
	ModifiedBefore time.Time `url:"modified_before,omitempty"`

	Extra url.Values `url:"-"`
}

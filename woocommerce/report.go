package woocommerce

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// ReportService serves the shop's figures.
//
// https://woocommerce.github.io/woocommerce-rest-api-docs/#reports
type ReportService struct{ root resource }

// Topic names a report or a set of data.
type Topic struct {
	Slug        string `json:"slug"`
	Description string `json:"description"`
	Extensions
}

// List returns the reports that the shop has.
func (s *ReportService) List(ctx context.Context, opts ...rest.Option) ([]Topic, error) {
	return list[Topic](ctx, s.root.below("reports"), nil, opts)
}

// ReportQuery is the days that a report covers, by the shop's calendar. The zero ReportQuery is today.
type ReportQuery struct {
	// Period is "week", "month", "last_month" or "year".
	Period string `url:"period,omitempty"`
	// From and To replace Period. Each counts for the day that it shows in its own zone, and is included.
	From time.Time `url:"date_min,omitempty" layout:"2006-01-02"`
	To   time.Time `url:"date_max,omitempty" layout:"2006-01-02"`
}

// SalesReport sums up paid and refunded orders. It adds amounts of different currencies together.
type SalesReport struct {
	Sales        Decimal `json:"total_sales"`
	NetSales     Decimal `json:"net_sales"`
	AverageSales Decimal `json:"average_sales"`
	Orders       int     `json:"total_orders"`
	Items        Decimal `json:"total_items"`
	Tax          Decimal `json:"total_tax"`
	Shipping     Decimal `json:"total_shipping"`
	Refunds      Decimal `json:"total_refunds"`
	Discount     Decimal `json:"total_discount"`
	Customers    int     `json:"total_customers"`
	// GroupedBy is "day" or "month", and Totals is keyed by those, as in "2026-03-01" or "2026-03".
	GroupedBy string                 `json:"totals_grouped_by"`
	Totals    map[string]SalesTotals `json:"totals"`
	Extensions
}

// SalesTotals is one day or month of a [SalesReport].
type SalesTotals struct {
	Sales     Decimal `json:"sales"`
	Orders    int     `json:"orders"`
	Items     Decimal `json:"items"`
	Tax       Decimal `json:"tax"`
	Shipping  Decimal `json:"shipping"`
	Discount  Decimal `json:"discount"`
	Customers int     `json:"customers"`
}

// fromPosts reads a report that the shop makes from posts, even if its orders are elsewhere.
func fromPosts[T any](ctx context.Context, root resource, name string, q ReportQuery, opts []rest.Option) ([]T, error) {
	r := root.below("reports", name)
	rows, err := list[T](ctx, r, q, opts)
	if err != nil {
		return nil, err
	}
	status, err := get[SystemStatus](ctx, root.below("system_status"), nil, service.Lookup(opts, "settings"))
	if err != nil {
		return nil, err
	} else if status.Settings.HPOSEnabled && !status.Settings.HPOSSyncEnabled {
		return nil, fmt.Errorf("wordpress: GET %s: %w: the report leaves out orders that are in tables of their own, as this shop's are; "+
			"turn on compatibility mode under WooCommerce > Settings > Advanced > Features, or add up the orders", r.route, errors.ErrUnsupported)
	}
	return rows, nil
}

// Sales returns the sales of some days. A shop that keeps orders only in tables of
// their own would leave those out, so there the error is [errors.ErrUnsupported].
func (s *ReportService) Sales(ctx context.Context, q ReportQuery, opts ...rest.Option) (*SalesReport, error) {
	return only(fromPosts[SalesReport](ctx, s.root, "sales", q, opts))
}

// TopSeller is a product and how much of it was sold.
type TopSeller struct {
	ProductID int64   `json:"product_id"`
	Name      string  `json:"name"`
	Quantity  Decimal `json:"quantity"`
	Extensions
}

// TopSellers returns the 12 products that sold most in some days. It fails where [ReportService.Sales] does.
func (s *ReportService) TopSellers(ctx context.Context, q ReportQuery, opts ...rest.Option) ([]TopSeller, error) {
	return fromPosts[TopSeller](ctx, s.root, "top_sellers", q, opts)
}

// Count is how many items are of one status or kind.
type Count struct {
	Slug  string `json:"slug"`
	Name  string `json:"name"`
	Total int    `json:"total"`
	Extensions
}

// Totals counts the shop's "orders", "products", "customers", "coupons" or "reviews", by status or kind.
func (s *ReportService) Totals(ctx context.Context, of string, opts ...rest.Option) ([]Count, error) {
	r, err := s.root.named("reports", of, "totals")
	if err != nil {
		return nil, err
	}
	return list[Count](ctx, r, nil, opts)
}

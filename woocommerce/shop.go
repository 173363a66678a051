package woocommerce

import (
	"context"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

const namespace = "/wc/v3"

// Shop holds the services of one site's WooCommerce. It is safe for concurrent use.
type Shop struct {
	// Orders serves orders, with their notes, refunds, emails and receipts.
	Orders *OrderService
	// Refunds lists the refunds of all orders.
	Refunds *Lister[Refund, RefundQuery]
	// Customers serves the accounts of all users, whatever their role.
	Customers *CustomerService
	Coupons   *TrashService[Coupon, CouponQuery, CouponInput]

	// Products serves products, with their variations.
	Products *ProductService
	// Variations lists the variations of all products.
	Variations               *Lister[Variation, VariationQuery]
	Categories, Tags, Brands *Service[Term, TermQuery, TermInput]
	ShippingClasses          *ShippingClassService
	// Attributes serves the attributes that products share, with their terms.
	Attributes *AttributeService
	Reviews    *TrashService[Review, ReviewQuery, ReviewInput]

	TaxRates   *Service[TaxRate, TaxRateQuery, TaxRateInput]
	TaxClasses *TaxClassService
	// Zones serves shipping zones, with their locations and methods.
	Zones *ZoneService
	// ShippingMethods lists the kinds of method that a zone can have.
	ShippingMethods *Catalog[ShippingMethod]
	Gateways        *GatewayService
	Settings        *SettingService
	// Webhooks serves the shop's subscriptions. [Shop.Receive] takes their deliveries.
	Webhooks *Service[Webhook, WebhookQuery, WebhookInput]

	Reports *ReportService
	// Data serves the continents, countries and currencies that the shop knows.
	Data *DataService
	// System serves the status report and the maintenance tools.
	System *SystemService

	client rest.Doer
}

// New returns the shop at client's site. It makes no request.
func New(client rest.Doer) *Shop {
	root := resource{client: corrected(client), route: namespace}
	terms := func(route string) *Service[Term, TermQuery, TermInput] {
		return newService[Term, TermQuery, TermInput](root.below("products", route))
	}
	return &Shop{
		Orders:    &OrderService{newTrashService[Order, OrderQuery, OrderInput](root.below("orders"))},
		Refunds:   newLister[Refund, RefundQuery](root.below("refunds")),
		Customers: &CustomerService{newService[Customer, CustomerQuery, CustomerInput](root.below("customers"))},
		Coupons:   newTrashService[Coupon, CouponQuery, CouponInput](root.below("coupons")),

		Products:        &ProductService{newTrashService[Product, ProductQuery, ProductInput](root.below("products"))},
		Variations:      newLister[Variation, VariationQuery](root.below("variations")),
		Categories:      terms("categories"),
		Tags:            terms("tags"),
		Brands:          terms("brands"),
		ShippingClasses: &ShippingClassService{terms("shipping_classes")},
		Attributes:      &AttributeService{newUnpaged[Attribute, AttributeInput](root.below("products", "attributes"))},
		Reviews:         newTrashService[Review, ReviewQuery, ReviewInput](root.below("products", "reviews")),

		TaxRates:        newService[TaxRate, TaxRateQuery, TaxRateInput](root.below("taxes")),
		TaxClasses:      &TaxClassService{root.below("taxes", "classes")},
		Zones:           &ZoneService{newUnpaged[Zone, ZoneInput](root.below("shipping", "zones"))},
		ShippingMethods: newCatalog[ShippingMethod](root.below("shipping_methods")),
		Gateways:        &GatewayService{newCatalog[Gateway](root.below("payment_gateways"))},
		Settings:        &SettingService{root.below("settings")},
		Webhooks:        newService[Webhook, WebhookQuery, WebhookInput](root.below("webhooks")),

		Reports: &ReportService{root},
		Data:    newData(root.below("data")),
		System:  newSystem(root.below("system_status")),

		client: client,
	}
}

// Verify returns nil if the caller may manage the shop, and otherwise why not.
func (s *Shop) Verify(ctx context.Context, opts ...rest.Option) error {
	return service.VerifyShop(ctx, s.client, opts)
}

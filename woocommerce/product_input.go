package woocommerce

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// ProductInput is the body of a create or an update. Fields that are nil or empty are left alone.
// A pointer to an unset Decimal or a zero time clears the field, and a list replaces the product's.
type ProductInput struct {
	Name *string     `json:"name,omitzero"`
	Slug *string     `json:"slug,omitzero"`
	Type ProductType `json:"type,omitzero"`
	// Status is published in a new product, unless it says otherwise.
	Status           rest.Status `json:"status,omitzero"`
	Description      *string     `json:"description,omitzero"`
	ShortDescription *string     `json:"short_description,omitzero"`
	SKU              *string     `json:"sku,omitzero"`
	GlobalUniqueID   *string     `json:"global_unique_id,omitzero"`
	Created          *time.Time  `json:"date_created_gmt,omitzero"`
	Featured         *bool       `json:"featured,omitzero"`
	// CatalogVisibility is "visible", "catalog", "search" or "hidden".
	CatalogVisibility string  `json:"catalog_visibility,omitzero"`
	MenuOrder         *int    `json:"menu_order,omitzero"`
	ParentID          *int64  `json:"parent_id,omitzero"`
	Password          *string `json:"post_password,omitzero"`
	PurchaseNote      *string `json:"purchase_note,omitzero"`
	ReviewsAllowed    *bool   `json:"reviews_allowed,omitzero"`
	ExternalURL       *string `json:"external_url,omitzero"`
	ButtonText        *string `json:"button_text,omitzero"`

	RegularPrice *Decimal   `json:"regular_price,omitzero"`
	SalePrice    *Decimal   `json:"sale_price,omitzero"`
	SaleFrom     *time.Time `json:"date_on_sale_from_gmt,omitzero"`
	SaleTo       *time.Time `json:"date_on_sale_to_gmt,omitzero"`
	// TaxStatus is "taxable", "shipping" or "none".
	TaxStatus string  `json:"tax_status,omitzero"`
	TaxClass  *string `json:"tax_class,omitzero"`

	ManageStock *bool `json:"manage_stock,omitzero"`
	// StockQuantity is kept only where stock is managed, and then decides the StockStatus.
	StockQuantity  Decimal     `json:"stock_quantity,omitzero"`
	StockStatus    StockStatus `json:"stock_status,omitzero"`
	LowStockAmount *Decimal    `json:"low_stock_amount,omitzero"`
	// Backorders is "no", "notify" or "yes".
	Backorders       string `json:"backorders,omitzero"`
	SoldIndividually *bool  `json:"sold_individually,omitzero"`

	Virtual        *bool       `json:"virtual,omitzero"`
	Downloadable   *bool       `json:"downloadable,omitzero"`
	Downloads      []Download  `json:"downloads,omitzero"`
	DownloadLimit  *int        `json:"download_limit,omitzero"`
	DownloadExpiry *int        `json:"download_expiry,omitzero"`
	Weight         *Decimal    `json:"weight,omitzero"`
	Dimensions     *Dimensions `json:"dimensions,omitzero"`
	// ShippingClass is a slug.
	ShippingClass *string `json:"shipping_class,omitzero"`

	Categories []int64 `json:"categories,omitzero"`
	Tags       []int64 `json:"tags,omitzero"`
	Brands     []int64 `json:"brands,omitzero"`
	// Images begins with the main one.
	Images            []ImageInput       `json:"images,omitzero"`
	Attributes        []ProductAttribute `json:"attributes,omitzero"`
	DefaultAttributes []Choice           `json:"default_attributes,omitzero"`
	GroupedProducts   []int64            `json:"grouped_products,omitzero"`
	UpsellIDs         []int64            `json:"upsell_ids,omitzero"`
	CrossSellIDs      []int64            `json:"cross_sell_ids,omitzero"`

	Meta []MetaInput `json:"meta_data,omitzero"`
	// Extra holds the fields of plugins, and replaces those of the same name.
	Extra map[string]any `json:"-"`
}

// ImageInput is a picture in the media library, or an address that the shop copies one from.
type ImageInput struct {
	ID   int64  `json:"id,omitzero"`
	Src  string `json:"src,omitzero"`
	Name string `json:"name,omitzero"`
	Alt  string `json:"alt,omitzero"`
}

func (in ProductInput) shape(w *write) error {
	for name, ids := range map[string][]int64{"categories": in.Categories, "tags": in.Tags, "brands": in.Brands} {
		if _, replaced := in.Extra[name]; ids != nil && !replaced {
			w.set(name, wrapped("id", ids))
		}
	}
	w.date("date_created_gmt", in.Created)
	return shapeGoods(w, in.SaleFrom, in.SaleTo)
}

// cleanedFromSKU is what the shop takes out of a SKU, which could then be another product's.
var cleanedFromSKU = regexp.MustCompile(`<|%[0-9a-fA-F]{2}|[\r\n\t]|  `)

// shapeGoods does what products and variations both need.
func shapeGoods(w *write, saleFrom, saleTo *time.Time) error {
	w.date("date_on_sale_from_gmt", saleFrom)
	w.date("date_on_sale_to_gmt", saleTo)
	if w.body["low_stock_amount"] == "" {
		w.set("low_stock_amount", nil)
	}
	for _, attribute := range append(objectsIn(w.want["attributes"]), objectsIn(w.want["default_attributes"])...) {
		if delete(attribute, "slug"); attribute["id"] != nil {
			delete(attribute, "name") // the shop goes by the id
		}
	}
	sku, given := w.body["sku"].(string)
	if sku = strings.TrimSpace(sku); cleanedFromSKU.MatchString(sku) {
		return fmt.Errorf("the shop would change the SKU %.80q, since it drops tags, percent escapes and repeated white space", sku)
	} else if given {
		w.set("sku", sku)
		w.refused = func(ctx context.Context, err error, target resource, opts []rest.Option) error {
			return findHolder(ctx, err, resource{target.client, namespace + "/products"}, sku, opts)
		}
	}
	return nil
}

// findHolder makes a conflict of the refusal that names none.
func findHolder(ctx context.Context, err error, products resource, sku string, opts []rest.Option) error {
	if !service.HasCode(err, codeSKULocked) {
		return err
	}
	for _, status := range [...]rest.Status{rest.StatusTrash, ""} {
		if holder, lookErr := bySKU(ctx, products, sku, status, service.Lookup(opts, "id", "sku")); lookErr == nil {
			return &ConflictError{ID: holder.ID, Err: err}
		}
	}
	if refusal, _ := errors.AsType[*rest.Error](err); strings.Contains(refusal.Message, "SKU") {
		return &ConflictError{Err: err} // its holder is still being saved
	}
	return err
}

package woocommerce

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// VariationService serves the variations of one product.
//
// https://woocommerce.github.io/woocommerce-rest-api-docs/#product-variations
type VariationService struct {
	*TrashService[Variation, VariationQuery, VariationInput]
}

// Variations returns the service for one product's variations.
func (s *ProductService) Variations(productID int64) *VariationService {
	return &VariationService{newTrashService[Variation, VariationQuery, VariationInput](s.at.below(productID, "variations"))}
}

// Variation is one form of a variable product, such as its large red one.
type Variation struct {
	Goods
	Attributes []Choice `json:"attributes"`
	// Image is nil if there is none.
	Image           *Image  `json:"image"`
	GalleryImageIDs []int64 `json:"gallery_image_ids"`
	Extensions
}

// VariationInput is the body of a create or an update. Its fields are those of [ProductInput].
type VariationInput struct {
	Status         rest.Status `json:"status,omitzero"`
	Description    *string     `json:"description,omitzero"`
	SKU            *string     `json:"sku,omitzero"`
	GlobalUniqueID *string     `json:"global_unique_id,omitzero"`
	MenuOrder      *int        `json:"menu_order,omitzero"`
	// Attributes must be among those that the product varies in.
	Attributes []Choice `json:"attributes,omitzero"`
	// Image removes the picture if it is empty.
	Image           *ImageInput `json:"image,omitzero"`
	GalleryImageIDs []int64     `json:"gallery_image_ids,omitzero"`

	RegularPrice *Decimal   `json:"regular_price,omitzero"`
	SalePrice    *Decimal   `json:"sale_price,omitzero"`
	SaleFrom     *time.Time `json:"date_on_sale_from_gmt,omitzero"`
	SaleTo       *time.Time `json:"date_on_sale_to_gmt,omitzero"`
	TaxClass     *string    `json:"tax_class,omitzero"`

	ManageStock    *bool       `json:"manage_stock,omitzero"`
	StockQuantity  Decimal     `json:"stock_quantity,omitzero"`
	StockStatus    StockStatus `json:"stock_status,omitzero"`
	LowStockAmount *Decimal    `json:"low_stock_amount,omitzero"`
	Backorders     string      `json:"backorders,omitzero"`

	Virtual        *bool       `json:"virtual,omitzero"`
	Downloadable   *bool       `json:"downloadable,omitzero"`
	Downloads      []Download  `json:"downloads,omitzero"`
	DownloadLimit  *int        `json:"download_limit,omitzero"`
	DownloadExpiry *int        `json:"download_expiry,omitzero"`
	Weight         *Decimal    `json:"weight,omitzero"`
	Dimensions     *Dimensions `json:"dimensions,omitzero"`
	ShippingClass  *string     `json:"shipping_class,omitzero"`

	Meta  []MetaInput    `json:"meta_data,omitzero"`
	Extra map[string]any `json:"-"`
}

func (in VariationInput) shape(w *write) error {
	if w.creates && len(in.Attributes) == 0 { // only to set those does the shop look for the product
		w.complete = func(ctx context.Context, variations resource, opts []rest.Option) error {
			_, err := get[Product](ctx, variations.above(), nil, service.Lookup(opts, "id"))
			return err
		}
	}
	err := shapeGoods(w, in.SaleFrom, in.SaleTo)
	// What is cleared shows the parent's value.
	inherited := func(name string, value any) bool {
		return value == "" && slices.Contains([]string{"sku", "weight", "shipping_class", "length", "width", "height"}, name) || name == "tax_class" && value == "parent"
	}
	dimensions, _ := w.want["dimensions"].(object)
	maps.DeleteFunc(dimensions, inherited)
	maps.DeleteFunc(w.want, inherited)
	return err
}

// GenerateInput says what the variations that [VariationService.Generate] makes start with.
type GenerateInput struct {
	RegularPrice Decimal
	Status       rest.Status
	Meta         []MetaInput
	// DeleteUnmatched deletes, for good, the variations whose options the product no longer has.
	DeleteUnmatched bool
}

// Generated counts what [VariationService.Generate] did.
type Generated struct {
	Created int `json:"count"`
	Deleted int `json:"deleted_count"`
}

// Generate makes a variation for each combination of the product's options that has none. It can be repeated.
func (s *VariationService) Generate(ctx context.Context, in GenerateInput, opts ...rest.Option) (Generated, error) {
	const perRequest = 99 // the shop stops there
	defaults := object{"regular_price": in.RegularPrice}
	if in.Status != "" {
		defaults["status"] = in.Status
	}
	body := object{"delete": in.DeleteUnmatched, "default_values": defaults, "meta_data": append([]MetaInput{}, in.Meta...)}
	ctx = sitepin.Hold(ctx)
	for total, n := (Generated{}), 0; ; n++ {
		step, err := act[Generated](ctx, http.MethodPost, s.at.below("generate"), body, forStep(opts, n))
		if err != nil {
			return total, err
		}
		total.Created, total.Deleted = total.Created+step.Created, total.Deleted+step.Deleted
		if step.Created < perRequest {
			return total, nil
		}
	}
}

// VariationQuery selects and sorts variations. Its fields are those of [ProductQuery].
type VariationQuery struct {
	Page    int        `url:"page,omitempty"`
	PerPage int        `url:"per_page,omitempty"`
	Offset  int        `url:"offset,omitempty"`
	Order   rest.Order `url:"order,omitempty"`
	OrderBy string     `url:"orderby,omitempty"`

	Search         string    `url:"search,omitempty"`
	SKU            string    `url:"sku,omitempty"`
	Slug           string    `url:"slug,omitempty"`
	Include        []int64   `url:"include,omitempty,comma"`
	Exclude        []int64   `url:"exclude,omitempty,comma"`
	Parent         []int64   `url:"parent,omitempty,comma"`
	ParentExclude  []int64   `url:"parent_exclude,omitempty,comma"`
	After          time.Time `url:"after,omitempty"`
	Before         time.Time `url:"before,omitempty"`
	ModifiedAfter  time.Time `url:"modified_after,omitempty"`
	ModifiedBefore time.Time `url:"modified_before,omitempty"`

	Status        rest.Status   `url:"status,omitempty"`
	IncludeStatus []rest.Status `url:"include_status,omitempty"`
	ExcludeStatus []rest.Status `url:"exclude_status,omitempty"`
	Options       OptionFilter  `url:"attributes"`
	MinPrice      Decimal       `url:"min_price"`
	MaxPrice      Decimal       `url:"max_price"`
	HasPrice      *bool         `url:"has_price,omitempty"`
	TaxClass      string        `url:"tax_class,omitempty"`
	StockStatus   StockStatus   `url:"stock_status,omitempty"`
	OnSale        *bool         `url:"on_sale,omitempty"`
	Virtual       *bool         `url:"virtual,omitempty"`
	Downloadable  *bool         `url:"downloadable,omitempty"`
	PointOfSale   bool          `url:"pos_products_only,omitempty"`
	IncludeMeta   []string      `url:"include_meta,omitempty"`
	ExcludeMeta   []string      `url:"exclude_meta,omitempty"`

	Extra url.Values `url:"-"`
}

// OptionFilter maps attributes' slugs to the options to keep, as in {"pa_size": {"small"}}.
// A shared attribute's options are given by their slugs.
type OptionFilter map[string][]string

// EncodeValues adds f to a query.
func (f OptionFilter) EncodeValues(name string, query *url.Values) error {
	for i, slug := range slices.Sorted(maps.Keys(f)) {
		if len(f[slug]) == 0 {
			return fmt.Errorf("%w: the attribute %.80q has no options to match", rest.ErrFilterIgnored, slug)
		}
		query.Set(fmt.Sprintf("%s[%d][attribute]", name, i), slug)
		for j, option := range f[slug] {
			query.Set(fmt.Sprintf("%s[%d][terms][%d]", name, i, j), option)
		}
	}
	return nil
}

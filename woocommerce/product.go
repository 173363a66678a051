package woocommerce

import (
	"net/url"
	"time"

	"github.com/wordpress/wordpress/rest"
)

// ProductType is a kind of product. Plugins add their own.
type ProductType string

// The types of WooCommerce itself.
const (
	ProductSimple    ProductType = "simple"
	ProductGrouped   ProductType = "grouped"
	ProductExternal  ProductType = "external"
	ProductVariable  ProductType = "variable"
	ProductVariation ProductType = "variation"
)

// StockStatus says whether something can be bought.
type StockStatus string

// The stock statuses of WooCommerce itself.
const (
	InStock     StockStatus = "instock"
	OutOfStock  StockStatus = "outofstock"
	OnBackorder StockStatus = "onbackorder"
)

// Goods is what a [Product] and a [Variation] have in common.
// A variation without a SKU, weight, dimensions or shipping class of its own shows its parent's.
type Goods struct {
	ID       int64       `json:"id"`
	ParentID int64       `json:"parent_id"`
	Type     ProductType `json:"type"`
	Status   rest.Status `json:"status"`
	// Name is escaped for HTML, as in "Tea &amp; mint".
	Name           string `json:"name"`
	Description    string `json:"description"`
	Permalink      string `json:"permalink"`
	SKU            string `json:"sku"`
	GlobalUniqueID string `json:"global_unique_id"`
	MenuOrder      int    `json:"menu_order"`
	Dates

	// Price is the one that applies now.
	Price        Decimal        `json:"price"`
	RegularPrice Decimal        `json:"regular_price"`
	SalePrice    Decimal        `json:"sale_price"`
	SaleFrom     rest.LocalTime `json:"date_on_sale_from"`
	SaleFromGMT  rest.Time      `json:"date_on_sale_from_gmt"`
	SaleTo       rest.LocalTime `json:"date_on_sale_to"`
	SaleToGMT    rest.Time      `json:"date_on_sale_to_gmt"`
	OnSale       bool           `json:"on_sale"`
	Purchasable  bool           `json:"purchasable"`
	TaxStatus    string         `json:"tax_status"`
	TaxClass     string         `json:"tax_class"`

	ManageStock StockKeeper `json:"manage_stock"`
	// StockQuantity is unset where stock is not counted.
	StockQuantity     Decimal     `json:"stock_quantity"`
	StockStatus       StockStatus `json:"stock_status"`
	LowStockAmount    Decimal     `json:"low_stock_amount"`
	Backorders        string      `json:"backorders"`
	BackordersAllowed bool        `json:"backorders_allowed"`
	Backordered       bool        `json:"backordered"`

	Virtual      bool       `json:"virtual"`
	Downloadable bool       `json:"downloadable"`
	Downloads    []Download `json:"downloads"`
	// DownloadLimit and DownloadExpiry, in days, are -1 for no limit.
	DownloadLimit  int `json:"download_limit"`
	DownloadExpiry int `json:"download_expiry"`

	Weight          Decimal    `json:"weight"`
	Dimensions      Dimensions `json:"dimensions"`
	ShippingClass   string     `json:"shipping_class"`
	ShippingClassID int64      `json:"shipping_class_id"`

	Meta Meta `json:"meta_data"`
}

// StockKeeper says where the stock of a product or variation is counted.
type StockKeeper string

// The places where stock is counted.
const (
	StockUncounted StockKeeper = ""
	StockOwn       StockKeeper = "own"
	StockParent    StockKeeper = "parent"
)

// UnmarshalJSON reads the shop's true, false and "parent".
func (k *StockKeeper) UnmarshalJSON(data []byte) error {
	switch string(data) {
	case `"parent"`:
		*k = StockParent
	case "true", "1", `"1"`, `"yes"`:
		*k = StockOwn
	default:
		*k = StockUncounted
	}
	return nil
}

// MarshalJSON writes it as the shop does.
func (k StockKeeper) MarshalJSON() ([]byte, error) {
	switch k {
	case StockParent:
		return []byte(`"parent"`), nil
	case StockOwn:
		return []byte("true"), nil
	default:
		return []byte("false"), nil
	}
}

// Product is something that the shop sells. A variation's id or SKU also gives one, of type [ProductVariation].
type Product struct {
	Goods
	Slug              string `json:"slug"`
	ShortDescription  string `json:"short_description"`
	Featured          bool   `json:"featured"`
	CatalogVisibility string `json:"catalog_visibility"`
	PriceHTML         string `json:"price_html"`
	PurchaseNote      string `json:"purchase_note"`
	Password          string `json:"post_password"`
	ExternalURL       string `json:"external_url"`
	ButtonText        string `json:"button_text"`
	SoldIndividually  bool   `json:"sold_individually"`
	ShippingRequired  bool   `json:"shipping_required"`
	ShippingTaxable   bool   `json:"shipping_taxable"`
	HasOptions        bool   `json:"has_options"`

	TotalSales     Decimal `json:"total_sales"`
	ReviewsAllowed bool    `json:"reviews_allowed"`
	AverageRating  Decimal `json:"average_rating"`
	RatingCount    int     `json:"rating_count"`

	Categories        []TermRef          `json:"categories"`
	Tags              []TermRef          `json:"tags"`
	Brands            []TermRef          `json:"brands"`
	Images            []Image            `json:"images"`
	Attributes        []ProductAttribute `json:"attributes"`
	DefaultAttributes []Choice           `json:"default_attributes"`

	Variations      []int64 `json:"variations"`
	GroupedProducts []int64 `json:"grouped_products"`
	UpsellIDs       []int64 `json:"upsell_ids"`
	CrossSellIDs    []int64 `json:"cross_sell_ids"`
	// RelatedIDs is a new random sample in each reply.
	RelatedIDs []int64 `json:"related_ids"`

	// PermalinkTemplate and GeneratedSlug are set under [rest.Edit].
	PermalinkTemplate string `json:"permalink_template"`
	GeneratedSlug     string `json:"generated_slug"`
	Extensions
}

// Dimensions are in the shop's unit. In an input they replace all three, so an unset one is cleared.
type Dimensions struct {
	Length Decimal `json:"length"`
	Width  Decimal `json:"width"`
	Height Decimal `json:"height"`
}

// Download is a file that buyers get. In an input, keep the ID of an existing one, or its buyers lose access.
type Download struct {
	ID   string `json:"id,omitzero"`
	Name string `json:"name,omitzero"`
	File string `json:"file"`
}

// TermRef is a category, tag or brand as a product shows it.
type TermRef struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
	Slug string `json:"slug"`
}

// Image is a picture in the media library.
type Image struct {
	ID   int64  `json:"id"`
	Src  string `json:"src"`
	Name string `json:"name"`
	Alt  string `json:"alt"`
	Dates
	Extensions
}

// ProductAttribute is a property of a product, such as its sizes. ID is that of a shared
// [Attribute], or 0 for one of the product's own, which an input then names.
type ProductAttribute struct {
	ID       int64    `json:"id,omitzero"`
	Name     string   `json:"name,omitzero"`
	Slug     string   `json:"slug,omitzero"`
	Options  []string `json:"options"`
	Position int      `json:"position"`
	Visible  bool     `json:"visible"`
	// Variation reports that variations differ in it.
	Variation bool `json:"variation"`
	// Option is set in place of Options when a variation is read as a product.
	Option string `json:"option,omitzero"`
}

// Choice is one option of an attribute, which an input gives by ID or, for a product's own, by Name.
type Choice struct {
	ID     int64  `json:"id,omitzero"`
	Name   string `json:"name,omitzero"`
	Slug   string `json:"slug,omitzero"`
	Option string `json:"option"`
}

// ProductQuery selects and sorts products. The zero ProductQuery lists all but the trash, newest first.
// A list of ids to match that is empty, but not nil, matches nothing. Filters that the shop
// cannot combine, such as OnSale and Include, give [rest.ErrFilterIgnored].
type ProductQuery struct {
	Page int `url:"page,omitempty"`
	// PerPage is at most 100.
	PerPage int        `url:"per_page,omitempty"`
	Offset  int        `url:"offset,omitempty"`
	Order   rest.Order `url:"order,omitempty"`
	// OrderBy is "date", "modified", "id", "include", "title", "slug", "price", "popularity", "rating" or "menu_order".
	OrderBy string `url:"orderby,omitempty"`

	Search string `url:"search,omitempty"`
	// SearchFields says where Search looks: "name", "sku", "global_unique_id", "description" and "short_description".
	SearchFields    []string `url:"search_fields,omitempty"`
	SearchSKU       string   `url:"search_sku,omitempty"`
	SearchNameOrSKU string   `url:"search_name_or_sku,omitempty"`
	// SKU holds one or more, with commas between. Like the searches of SKUs, it finds variations too.
	SKU           string  `url:"sku,omitempty"`
	Slug          string  `url:"slug,omitempty"`
	Include       []int64 `url:"include,omitempty,comma"`
	Exclude       []int64 `url:"exclude,omitempty,comma"`
	Parent        []int64 `url:"parent,omitempty,comma"`
	ParentExclude []int64 `url:"parent_exclude,omitempty,comma"`
	// The dates may be in any zone. Each leaves out its own second.
	After          time.Time `url:"after,omitempty"`
	Before         time.Time `url:"before,omitempty"`
	ModifiedAfter  time.Time `url:"modified_after,omitempty"`
	ModifiedBefore time.Time `url:"modified_before,omitempty"`

	Status        rest.Status   `url:"status,omitempty"`
	IncludeStatus []rest.Status `url:"include_status,omitempty"`
	ExcludeStatus []rest.Status `url:"exclude_status,omitempty"`
	Type          ProductType   `url:"type,omitempty"`
	IncludeTypes  []ProductType `url:"include_types,omitempty"`
	ExcludeTypes  []ProductType `url:"exclude_types,omitempty"`

	Categories      []int64 `url:"category,omitempty,comma"`
	Tags            []int64 `url:"tag,omitempty,comma"`
	Brands          []int64 `url:"brand,omitempty,comma"`
	ShippingClasses []int64 `url:"shipping_class,omitempty,comma"`
	// Attribute is a shared attribute's slug, such as "pa_size". It goes with AttributeTerms.
	Attribute      string  `url:"attribute,omitempty"`
	AttributeTerms []int64 `url:"attribute_term,omitempty,comma"`

	MinPrice     Decimal     `url:"min_price"`
	MaxPrice     Decimal     `url:"max_price"`
	TaxClass     string      `url:"tax_class,omitempty"`
	StockStatus  StockStatus `url:"stock_status,omitempty"`
	OnSale       *bool       `url:"on_sale,omitempty"`
	Featured     *bool       `url:"featured,omitempty"`
	Virtual      *bool       `url:"virtual,omitempty"`
	Downloadable *bool       `url:"downloadable,omitempty"`
	// PointOfSale leaves out what is hidden from the till.
	PointOfSale bool `url:"pos_products_only,omitempty"`
	// IncludeMeta and ExcludeMeta limit the keys in each item's Meta.
	IncludeMeta []string `url:"include_meta,omitempty"`
	ExcludeMeta []string `url:"exclude_meta,omitempty"`

	// Extra holds the parameters of plugins, and replaces those of the same name.
	Extra url.Values `url:"-"`
}

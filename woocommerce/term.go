package woocommerce

import (
	"context"
	"net/url"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// Term is a category, brand, tag, shipping class or option of an attribute.
type Term struct {
	ID int64 `json:"id"`
	// Name is escaped for HTML, as in "Tea &amp; Coffee".
	Name        string `json:"name"`
	Slug        string `json:"slug"`
	Description string `json:"description"`
	// Count is how many published products have the term.
	Count     int `json:"count"`
	MenuOrder int `json:"menu_order"`
	// Parent, Display and Image are set only in categories and brands.
	Parent  int64  `json:"parent"`
	Display string `json:"display"`
	Image   *Image `json:"image"`
	Extensions
}

// TermInput is the body of a create or an update. A new term needs a Name.
type TermInput struct {
	Name        *string `json:"name,omitzero"`
	Slug        *string `json:"slug,omitzero"`
	Description *string `json:"description,omitzero"`
	// MenuOrder is not for tags and shipping classes.
	MenuOrder *int `json:"menu_order,omitzero"`
	// Parent, Display and Image are only for categories and brands. An empty Image removes the picture.
	Parent *int64 `json:"parent,omitzero"`
	// Display is "default", "products", "subcategories" or "both".
	Display string      `json:"display,omitzero"`
	Image   *ImageInput `json:"image,omitzero"`
	// Extra holds the fields of plugins, and replaces those of the same name.
	Extra map[string]any `json:"-"`
}

// TermQuery selects and sorts terms. The zero TermQuery lists all of them by name.
type TermQuery struct {
	Page    int        `url:"page,omitempty"`
	PerPage int        `url:"per_page,omitempty"`
	Offset  int        `url:"offset,omitempty"`
	Order   rest.Order `url:"order,omitempty"`
	// OrderBy is "name", "id", "include", "slug", "term_group", "description" or "count".
	OrderBy string `url:"orderby,omitempty"`

	Search    string   `url:"search,omitempty"`
	Include   []int64  `url:"include,omitempty,comma"`
	Exclude   []int64  `url:"exclude,omitempty,comma"`
	Slug      []string `url:"slug,omitempty"`
	HideEmpty bool     `url:"hide_empty,omitempty"`
	// Parent keeps one category's or brand's direct children, or with 0 the top level.
	Parent *int64 `url:"parent,omitempty"`
	// Product keeps the terms of one product. It cannot be combined with other filters.
	Product int64 `url:"product,omitempty"`

	Extra url.Values `url:"-"`
}

// ShippingClassService serves the classes by which shipping methods price products.
//
// https://woocommerce.github.io/woocommerce-rest-api-docs/#product-shipping-classes
type ShippingClassService struct {
	*Service[Term, TermQuery, TermInput]
}

// SuggestSlug returns a slug for name that no class has.
func (s *ShippingClassService) SuggestSlug(ctx context.Context, name string, opts ...rest.Option) (string, error) {
	slug, err := get[string](ctx, s.at.below("slug-suggestion"), url.Values{"name": {name}}, opts)
	if err != nil {
		return "", err
	}
	return *slug, nil
}

// Attribute is a property that products share, such as size.
type Attribute struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
	// Slug begins with "pa_".
	Slug        string `json:"slug"`
	Type        string `json:"type"`
	OrderBy     string `json:"order_by"`
	HasArchives bool   `json:"has_archives"`
	Extensions
}

// AttributeInput is the body of a create or an update. A new attribute needs a Name.
type AttributeInput struct {
	Name string `json:"name,omitzero"`
	Slug string `json:"slug,omitzero"`
	Type string `json:"type,omitzero"`
	// OrderBy is "menu_order", "name", "name_num" or "id".
	OrderBy     string         `json:"order_by,omitzero"`
	HasArchives *bool          `json:"has_archives,omitzero"`
	Extra       map[string]any `json:"-"`
}

func (in AttributeInput) shape(w *write) error {
	if !w.creates && in.Slug == "" { // the shop would make a new slug from the name, and so move the attribute's pages
		w.complete = func(ctx context.Context, attribute resource, opts []rest.Option) error {
			held, err := get[Attribute](ctx, attribute, nil, service.Lookup(opts, "id", "slug"))
			if err == nil {
				w.body["slug"] = held.Slug
			}
			return err
		}
	}
	return nil
}

// AttributeService serves shared attributes. Deleting one deletes its terms.
//
// https://woocommerce.github.io/woocommerce-rest-api-docs/#product-attributes
type AttributeService struct {
	*Unpaged[Attribute, AttributeInput]
}

// Batch is [Service.Batch].
func (s *AttributeService) Batch(ctx context.Context, writes Batch[AttributeInput], opts ...rest.Option) (Results[Attribute], error) {
	return runBatch[Attribute](ctx, s.at, writes, opts)
}

// Terms returns the service for one attribute's options.
func (s *AttributeService) Terms(attributeID int64) *Service[Term, TermQuery, TermInput] {
	return newService[Term, TermQuery, TermInput](s.at.below(attributeID, "terms"))
}

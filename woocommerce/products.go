package woocommerce

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// ProductService serves products. A SKU that is taken is refused with a [*ConflictError].
//
// https://woocommerce.github.io/woocommerce-rest-api-docs/#products
type ProductService struct {
	*TrashService[Product, ProductQuery, ProductInput]
}

// BySKU returns the product or variation that has the SKU, in any case and outside the trash, or [rest.ErrNotFound].
func (s *ProductService) BySKU(ctx context.Context, sku string, opts ...rest.Option) (*Product, error) {
	return bySKU(ctx, s.at, sku, "", opts)
}

// foldSKU spells alike the SKUs that the shop takes for one.
func foldSKU(sku string) string { return strings.ToLower(strings.TrimSpace(sku)) }

func bySKU(ctx context.Context, products resource, sku string, status rest.Status, opts []rest.Option) (*Product, error) {
	if sku = strings.TrimSpace(sku); sku != "" { // without one, the shop lists everything
		for product, err := range newLister[Product, ProductQuery](products).All(ctx, ProductQuery{SKU: sku, Status: status}, service.RequireFields(opts, "sku")...) {
			if err != nil || foldSKU(product.SKU) == foldSKU(sku) { // the shop also lists those of each part between commas
				return product, err
			}
		}
	}
	return nil, fmt.Errorf("wordpress: no product has the SKU %.80q: %w", sku, rest.ErrNotFound)
}

// Duplicate copies a product, with its variations, and returns the copy. That is a draft with a SKU of its own.
func (s *ProductService) Duplicate(ctx context.Context, id int64, opts ...rest.Option) (*Product, error) {
	ctx = sitepin.Hold(ctx)
	// The reply is not in the shape of a product.
	made, err := act[struct{ ID int64 }](ctx, http.MethodPost, s.at.below(id, "duplicate"), object{}, opts)
	if err != nil {
		return nil, err
	}
	product, err := s.Get(ctx, made.ID, opts...)
	if err != nil {
		return nil, reply.Doubt(fmt.Errorf("wordpress: cannot read the new product %d: %w", made.ID, err))
	}
	return product, nil
}

// Related returns the ids of a random few products that share a category or tag with the given one.
func (s *ProductService) Related(ctx context.Context, id int64, opts ...rest.Option) ([]int64, error) {
	related, err := get[Product](ctx, s.at.below(id, "related"), nil, service.RequireFields(opts, "related_ids"))
	if err != nil {
		return nil, err
	}
	return related.RelatedIDs, nil
}

// SuggestionQuery says what suggested products should be like.
type SuggestionQuery struct {
	Categories []int64 `url:"categories,omitempty,comma"`
	Tags       []int64 `url:"tags,omitempty,comma"`
	Exclude    []int64 `url:"exclude,omitempty,comma"`
	// Limit is 5 if it is 0, and at most 100.
	Limit int `url:"limit,omitempty"`
}

// Suggested returns products from the given categories and tags.
func (s *ProductService) Suggested(ctx context.Context, q SuggestionQuery, opts ...rest.Option) ([]Product, error) {
	return list[Product](ctx, s.at.below("suggested-products"), q, append(slices.Clip(opts), rest.Param("per_page", strconv.Itoa(cmp.Or(q.Limit, 5)))))
}

// MetaKeyQuery selects the keys of products' custom fields.
type MetaKeyQuery struct {
	Page    int        `url:"page,omitempty"`
	PerPage int        `url:"per_page,omitempty"`
	Order   rest.Order `url:"order,omitempty"`
	Search  string     `url:"search,omitempty"`
}

// MetaKeys returns one page of the keys in use, without those that begin with an underscore.
func (s *ProductService) MetaKeys(ctx context.Context, q MetaKeyQuery, opts ...rest.Option) (*rest.Page[string], error) {
	return newLister[string, MetaKeyQuery](s.at.below("custom-fields", "names")).List(ctx, q, opts...)
}

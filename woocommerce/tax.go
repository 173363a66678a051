package woocommerce

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/wordpress/wordpress/rest"
)

// TaxRate is a tax in some places. An empty place matches all.
type TaxRate struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
	// Rate is a percentage, with up to four decimals.
	Rate      Decimal  `json:"rate"`
	Class     string   `json:"class"`
	Country   string   `json:"country"`
	State     string   `json:"state"`
	Postcodes []string `json:"postcodes"`
	Cities    []string `json:"cities"`
	// Priority groups rates: of those that match, one of each priority applies.
	Priority int  `json:"priority"`
	Compound bool `json:"compound"`
	// Shipping reports that shipping is taxed too.
	Shipping bool `json:"shipping"`
	Order    int  `json:"order"`
	Extensions
}

// TaxRateInput is the body of a create or an update. Fields that are nil or empty are left alone.
type TaxRateInput struct {
	Name *string `json:"name,omitzero"`
	Rate Decimal `json:"rate,omitzero"`
	// Class is a slug, such as "standard".
	Class     string         `json:"class,omitzero"`
	Country   *string        `json:"country,omitzero"`
	State     *string        `json:"state,omitzero"`
	Postcodes []string       `json:"postcodes,omitzero"`
	Cities    []string       `json:"cities,omitzero"`
	Priority  *int           `json:"priority,omitzero"`
	Compound  *bool          `json:"compound,omitzero"`
	Shipping  *bool          `json:"shipping,omitzero"`
	Order     *int           `json:"order,omitzero"`
	Extra     map[string]any `json:"-"`
}

// TaxRateQuery selects and sorts tax rates.
type TaxRateQuery struct {
	Page    int        `url:"page,omitempty"`
	PerPage int        `url:"per_page,omitempty"`
	Offset  int        `url:"offset,omitempty"`
	Order   rest.Order `url:"order,omitempty"`
	// OrderBy is "order", "id" or "priority".
	OrderBy string `url:"orderby,omitempty"`
	Class   string `url:"class,omitempty"`

	Extra url.Values `url:"-"`
}

// TaxClass is a group of tax rates that products can be given.
type TaxClass struct {
	Slug string `json:"slug"`
	Name string `json:"name"`
	Extensions
}

// TaxClassService serves tax classes.
//
// https://woocommerce.github.io/woocommerce-rest-api-docs/#tax-classes
type TaxClassService struct{ at resource }

// List returns every class.
func (s *TaxClassService) List(ctx context.Context, opts ...rest.Option) ([]TaxClass, error) {
	return list[TaxClass](ctx, s.at, nil, opts)
}

// Get returns the class with the given slug, or [rest.ErrNotFound].
func (s *TaxClassService) Get(ctx context.Context, slug string, opts ...rest.Option) (*TaxClass, error) {
	item, err := s.at.named(slug)
	if err != nil {
		return nil, err
	}
	return only(list[TaxClass](ctx, item, nil, opts))
}

// Create adds a class.
func (s *TaxClassService) Create(ctx context.Context, name string, opts ...rest.Option) (*TaxClass, error) {
	return save[TaxClass](ctx, http.MethodPost, s.at, struct {
		Name string `json:"name"`
	}{name}, opts)
}

// Delete removes a class for good, with its rates.
func (s *TaxClassService) Delete(ctx context.Context, slug string, opts ...rest.Option) error {
	item, err := s.at.named(slug)
	if err != nil {
		return err
	}
	return remove(ctx, item, opts)
}

// only is for the routes that send one item as a list.
func only[T any](items []T, err error) (*T, error) {
	if err != nil {
		return nil, err
	} else if len(items) == 0 {
		return nil, fmt.Errorf("wordpress: the shop has no such item: %w", rest.ErrNotFound)
	}
	return &items[0], nil
}

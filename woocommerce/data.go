package woocommerce

import (
	"context"

	"github.com/wordpress/wordpress/rest"
)

// DataService serves what the shop knows of the world. Its items are got by their codes, such as "EU", "DE" and "EUR".
//
// https://woocommerce.github.io/woocommerce-rest-api-docs/#data
type DataService struct {
	Continents *Catalog[Continent]
	Countries  *Catalog[Country]
	Currencies *Catalog[Currency]

	at resource
}

func newData(r resource) *DataService {
	return &DataService{newCatalog[Continent](r.below("continents")), newCatalog[Country](r.below("countries")), newCatalog[Currency](r.below("currencies")), r}
}

// List returns the sets of data that the shop has.
func (s *DataService) List(ctx context.Context, opts ...rest.Option) ([]Topic, error) {
	return list[Topic](ctx, s.at, nil, opts)
}

// CurrentCurrency returns the shop's own currency.
func (s *DataService) CurrentCurrency(ctx context.Context, opts ...rest.Option) (*Currency, error) {
	return s.Currencies.Get(ctx, "current", opts...)
}

// Continent is a group of countries.
type Continent struct {
	Code      string   `json:"code"`
	Name      string   `json:"name"`
	Countries []Locale `json:"countries"`
	Extensions
}

// Locale is how a country writes amounts and measures.
type Locale struct {
	Code string `json:"code"`
	// Name is that of the currency, where the shop knows one. [Country] has the country's.
	Name              string  `json:"name"`
	Currency          string  `json:"currency_code"`
	CurrencyPosition  string  `json:"currency_pos"`
	Decimals          int     `json:"num_decimals"`
	DecimalSeparator  string  `json:"decimal_sep"`
	ThousandSeparator string  `json:"thousand_sep"`
	DimensionUnit     string  `json:"dimension_unit"`
	WeightUnit        string  `json:"weight_unit"`
	States            []State `json:"states"`
}

// Country is a country with its states.
type Country struct {
	Code   string  `json:"code"`
	Name   string  `json:"name"`
	States []State `json:"states"`
	Extensions
}

// State is a part of a country.
type State struct {
	Code string `json:"code"`
	Name string `json:"name"`
}

// Currency is a currency. Its Symbol is escaped for HTML, as in "&euro;".
type Currency struct {
	Code   string `json:"code"`
	Name   string `json:"name"`
	Symbol string `json:"symbol"`
	Extensions
}

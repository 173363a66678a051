package woocommerce

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// Decimal is an exact amount or quantity. The zero value is unset, which differs from 0.
// Equal numbers are ==, however they were spelled. Its JSON is a string, empty if it is unset.
type Decimal struct{ text string }

// maxDigits bounds the cost of a number such as 1e999999999. It is beyond any that PHP prints.
const maxDigits = 400

// ParseDecimal reads a number such as "12.50" or "-3". Blank text is unset.
// It refuses a comma, since "1,250" means different amounts in different countries.
func ParseDecimal(text string) (Decimal, error) {
	if text = strings.TrimSpace(text); text == "" {
		return Decimal{}, nil
	}
	if len(text) <= maxDigits {
		if value, err := decimal.NewFromString(text); err == nil && value.Exponent() >= -maxDigits && value.Exponent() <= maxDigits {
			return DecimalOf(value), nil
		}
	}
	return Decimal{}, fmt.Errorf("wordpress: %.40q is not a decimal number: write it as 1250.75, without a comma or a currency", text)
}

// MustDecimal is [ParseDecimal] for a constant. It panics if text is not a number.
func MustDecimal(text string) Decimal {
	d, err := ParseDecimal(text)
	if err != nil {
		panic(err)
	}
	return d
}

// Whole returns the whole number n.
func Whole(n int64) Decimal { return Decimal{strconv.FormatInt(n, 10)} }

// DecimalOf returns the result of a calculation.
func DecimalOf(value decimal.Decimal) Decimal { return Decimal{value.String()} }

// Number returns d for calculating and formatting, as in d.Number().StringFixed(2). It is 0 if d is unset.
func (d Decimal) Number() decimal.Decimal { return decimal.RequireFromString(cmp.Or(d.text, "0")) }

// IsSet reports whether d is a number.
func (d Decimal) IsSet() bool { return d.text != "" }

// Equal is ==.
func (d Decimal) Equal(other Decimal) bool { return d == other }

// String returns the number without trailing zeros or an exponent, or "" if it is unset.
func (d Decimal) String() string { return d.text }

// MarshalJSON writes a string.
func (d Decimal) MarshalJSON() ([]byte, error) { return []byte(`"` + d.text + `"`), nil }

// UnmarshalJSON reads a string, a number or null.
func (d *Decimal) UnmarshalJSON(data []byte) error {
	text := string(data)
	if strings.HasPrefix(text, `"`) || text == "null" {
		text = ""
		if err := json.Unmarshal(data, &text); err != nil {
			return err
		}
	}
	parsed, err := ParseDecimal(withoutFloatNoise(text))
	if err == nil {
		*d = parsed
	}
	return err
}

// withoutFloatNoise reads 123456789.12000000477 as it was meant. The shop prints an order's
// amounts from floats, which beyond 15 digits have none left for the places that it was asked for.
func withoutFloatNoise(text string) string {
	const exactDigits = 15
	if len(text) > exactDigits+1 {
		if value, err := strconv.ParseFloat(text, 64); err == nil && strconv.FormatFloat(value, 'f', places, 64) == text {
			return strconv.FormatFloat(value, 'f', -1, 64)
		}
	}
	return text
}

// EncodeValues adds d to a query, unless it is unset.
func (d Decimal) EncodeValues(name string, query *url.Values) error {
	if d.text == "0" {
		query.Set(name, "0.0") // PHP takes "0" for no value
	} else if d.IsSet() {
		query.Set(name, d.text)
	}
	return nil
}

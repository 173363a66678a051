package woocommerce_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	woo "github.com/wordpress/wordpress/woocommerce"
)

func TestDecimalReadsTheShopsSpellingsExactly(t *testing.T) {
	t.Parallel()
	for sent, want := range map[string]string{
		`"8.50"`: "8.5", `0.375`: "0.375", `"0.00"`: "0", `"-0"`: "0", `""`: "", `null`: "", `1.0e-7`: "0.0000001", `"1e3"`: "1000", `" .5 "`: "0.5",
		`3.3333333333333335`: "3.3333333333333335", `"98765432109876543210.01"`: "98765432109876543210.01",
		`"123456789.12000000"`: "123456789.12", `"1234567890.11999989"`: "1234567890.12",
	} {
		got := woo.Whole(7)
		expect.NoError(t, json.Unmarshal([]byte(sent), &got))
		expect.Equal(t, sent, []any{got.String(), got.IsSet()}, []any{want, want != ""})
		expect.Equal(t, "JSON of "+sent, string(expect.Must(json.Marshal(got))(t)), `"`+want+`"`)
	}
}

func TestDecimalRefusesWhatTheShopWouldMangle(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"12,50", "1.234,56", "1.2.3", "abc", "$5", "5 000", "NaN", "0x10", "1e999999999", ".-5", strings.Repeat("9", 1<<20)} {
		_, err := woo.ParseDecimal(text)
		fakesite.WantError(t, err, nil, "not a decimal number")
	}
	var in woo.ProductInput
	fakesite.WantError(t, json.Unmarshal([]byte(`{"regular_price":"12,50"}`), &in), nil, "12,50")
}

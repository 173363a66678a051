package woocommerce_test

import (
	"reflect"

	"github.com/wordpress/wordpress/batch"
	woo "github.com/wordpress/wordpress/woocommerce"
)

var dec = woo.MustDecimal

func field(item any, name string) reflect.Value {
	return reflect.ValueOf(item).Elem().FieldByName(name)
}

func idOf(item any) int64 { return field(item, "ID").Int() }

func idsOf[T any](items []T) (ids []int64) {
	for i := range items {
		ids = append(ids, idOf(&items[i]))
	}
	return ids
}

func outcomes[T any](results woo.Results[T]) (all []batch.Outcome) {
	for _, result := range results {
		all = append(all, result.Outcome)
	}
	return all
}

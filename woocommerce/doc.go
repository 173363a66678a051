// Package woocommerce reads and writes a shop through WooCommerce's wc/v3 API.
//
//	shop := woocommerce.New(client)
//	order, err := shop.Orders.Get(ctx, 42)
//
// The client signs in with auth.ConsumerKey or an application password. Amounts and quantities are exact:
// see [Decimal]. A write that may have run is not sent again, and one that the shop kept only in part
// gives its item with a [*rest.NotKeptError].
//
// https://woocommerce.github.io/woocommerce-rest-api-docs/
package woocommerce

package service

import (
	"context"

	"github.com/wordpress/wordpress/rest"
)

// ShopProbe is the cheapest of WooCommerce's routes that only a shop's manager may read.
const ShopProbe = "/wc/v3/data/currencies/current"

// VerifyShop returns nil if the caller may read the shop.
func VerifyShop(ctx context.Context, client rest.Doer, opts []rest.Option) error {
	_, err := rest.Send[struct{ Code string }](ctx, client, rest.Request{Route: ShopProbe, RequireAuth: true}, Lookup(opts, "code")...)
	return err
}

// Adapter is embedded by a service that corrects its requests, so that a feed of the service can do the same.
type Adapter struct{ adapt func(rest.Doer) rest.Doer }

// NewAdapter returns the adapter of a service that sends through adapt(client).
func NewAdapter(adapt func(rest.Doer) rest.Doer) Adapter { return Adapter{adapt} }

func (a Adapter) adapted(client rest.Doer) rest.Doer { return a.adapt(client) }

// Adapted returns client as the given service would use it.
func Adapted(client rest.Doer, service any) rest.Doer {
	if adapter, ok := service.(interface{ adapted(rest.Doer) rest.Doer }); ok {
		return adapter.adapted(client)
	}
	return client
}

// ChunkSizeKey is the key of the request's value that batch.ChunkSize sets.
type ChunkSizeKey struct{}

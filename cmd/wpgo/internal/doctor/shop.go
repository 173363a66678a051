package doctor

import (
	"context"
	"errors"
	"strings"

	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

const (
	newKey     = "make a key with Read or Read/Write permission under WooCommerce > Settings > Advanced > REST API"
	orPassword = ", or set WP_USER and WP_APP_PASSWORD to a user and an application password"
)

// hasShopKey reports that the user and password are a WooCommerce consumer key and its secret.
func (e *exam) hasShopKey() bool {
	return strings.HasPrefix(e.User, "ck_") && strings.HasPrefix(e.Password, "cs_")
}

// checkShopKey does not send a key that WooCommerce is sure to ignore.
func (e *exam) checkShopKey(ctx context.Context) Check {
	switch root := e.client.APIRoot(); {
	case e.index != nil && !e.index.HasNamespace("wc/v3"):
		return problem("no_shop", "they are a WooCommerce consumer key, but /wc/v3 is not in the index", "activate WooCommerce"+orPassword)
	case strings.HasPrefix(root, "http://"):
		return problem("key_over_http", "WooCommerce ignores a consumer key over http", "use the site's https address"+orPassword)
	case strings.Contains(root, "rest_route="):
		return problem("key_plain_permalinks", "WooCommerce ignores a consumer key under plain permalinks", "choose others under Settings > Permalinks"+orPassword)
	}
	err := service.VerifyShop(ctx, e.client, nil)
	refusal, refused := errors.AsType[*rest.Error](err)
	switch {
	case err == nil:
		return passed("WooCommerce accepts the consumer key, which counts only on its own routes")
	case errors.Is(err, rest.ErrOtherOrigin):
		return skipped("they do not follow the redirect to another origin")
	case refused && refusal.Code == "woocommerce_rest_authentication_error":
		return problem("wrong", "the shop knows the consumer key, but refuses it: "+refusal.Message, newKey)
	case refused && refusal.Code == "woocommerce_rest_cannot_view" && errors.Is(err, rest.ErrForbidden):
		return problem("key_without_rights", "the consumer key is right, but its user may not manage the shop", newKey+", for a shop manager")
	case errors.Is(err, rest.ErrUnauthorized):
		return problem("wrong_or_stripped", "the shop does not know the consumer key: it is wrong or revoked, or does not arrive",
			newKey+". If that fails too, have any proxy tell WordPress of https, and "+passHeader)
	}
	return problem("unverified", err.Error(), "allow /wc/v3, and the Authorization header, in the site's firewall or security plugin")
}

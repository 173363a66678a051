package reply

import (
	"strings"

	"github.com/wordpress/wordpress/internal/redact"
)

// IsShopRoute reports a route of WooCommerce's own API.
func IsShopRoute(route string) bool { return strings.HasPrefix(strings.TrimPrefix(route, "/"), "wc/") }

// SentShopKey reports a request that carried a WooCommerce consumer key. No application password has an underscore.
func (n *Notes) SentShopKey() bool {
	if n.Sent == nil {
		return false
	}
	secret, _ := redact.BasicPassword(n.Sent.Authorization())
	return strings.HasPrefix(secret, "cs_")
}

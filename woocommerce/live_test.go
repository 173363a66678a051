package woocommerce_test

import (
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/coverage"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/site"
	woo "github.com/wordpress/wordpress/woocommerce"
)

// shopPlugin adds a gateway that counts what it pays out, and lets the shop call loopback ports at once.
const shopPlugin = `
add_filter('pre_option_woocommerce_calc_taxes', fn() => 'yes');
add_filter('woocommerce_webhook_deliver_async', '__return_false');
add_filter('http_allowed_safe_ports', fn($ports, $host, $url) => [parse_url($url, PHP_URL_PORT)], 10, 3);
add_filter('woocommerce_payment_gateways', fn($gateways) => [...$gateways, new class extends WC_Payment_Gateway {
	public $id = 'testpay';
	public $supports = ['products', 'refunds'];
	public function process_refund($order, $amount = null, $reason = '') {
		update_option('paid_out', trim(get_option('paid_out') . " $amount"));
		return $reason === 'time out' ? new WP_Error('timeout', 'The gateway timed out.') : true;
	}
}]);`

// emptyShop removes what any of these tests makes.
const emptyShop = `global $wpdb;
foreach (wc_get_orders(['limit' => -1, 'status' => [...array_keys(wc_get_order_statuses()), 'trash']]) as $order) $order->delete(true);
foreach ($wpdb->get_col("SELECT ID FROM $wpdb->posts WHERE post_type IN ('product', 'product_variation', 'shop_coupon')
	OR post_type = 'attachment' AND guid LIKE '%w-logo%'") as $id) wp_delete_post($id, true);
foreach (wc_get_attribute_taxonomy_ids() as $id) wc_delete_attribute($id);
foreach (get_terms(['taxonomy' => ['product_cat', 'product_tag', 'product_brand', 'product_shipping_class'], 'hide_empty' => false,
	'exclude' => get_option('default_product_cat')]) as $term) wp_delete_term($term->term_id, $term->taxonomy);
foreach (get_users(['role' => 'customer']) as $user) wp_delete_user($user->ID);
foreach (WC_Shipping_Zones::get_zones() as $zone) WC_Shipping_Zones::delete_zone($zone['id']);
foreach (['wc_webhooks', 'woocommerce_tax_rates', 'woocommerce_api_keys', 'wc_product_meta_lookup'] as $table) $wpdb->query("DELETE FROM $wpdb->prefix$table");
delete_transient('wc_report_sales_by_date');
delete_option('paid_out');`

type liveShop struct {
	*woo.Shop
	site   *livewp.Site
	client *wordpress.WordpressClient
	tables bool
}

func needShop(t *testing.T, wp *livewp.Site) {
	t.Helper()
	if err := woo.New(liveclient.Admin(t, wp)).Verify(t.Context()); errors.Is(err, rest.ErrNoRoute) {
		t.Skip("needs WooCommerce: see --plugins in CONTRIBUTING.md")
	} else {
		expect.NoError(t, err)
	}
}

// openShop returns an empty shop, whose orders are in tables of their own or are posts.
func openShop(t *testing.T, storage string, adjust ...func(*wordpress.Bootstrapper)) liveShop {
	t.Helper()
	wp := livewp.Main(t)
	needShop(t, wp)
	wp.PHP(t, `wc_get_container()->get(Automattic\WooCommerce\Internal\DataStores\Orders\DataSynchronizer::class)->create_database_tables();`)
	wp.Plugin(t, shopPlugin+fmt.Sprintf(`add_filter('pre_option_woocommerce_custom_orders_table_enabled', fn() => %t ? 'yes' : 'no');`, storage == "tables"))
	t.Cleanup(func() { wp.PHP(t, emptyShop) })
	client := liveclient.Admin(t, wp, adjust...)
	s := liveShop{woo.New(client), wp, client, storage == "tables"}
	status := expect.Must(s.System.Status(t.Context(), rest.Fields("settings")))(t)
	expect.Equal(t, "orders in tables", status.Settings.HPOSEnabled, s.tables)
	return s
}

func inBothStorages(t *testing.T, test func(*testing.T, liveShop)) {
	for _, storage := range []string{"tables", "posts"} {
		t.Run(storage, func(t *testing.T) { test(t, openShop(t, storage)) })
	}
}

func newKey(t *testing.T, wp *livewp.Site, user int64, scope string) (key, secret string) {
	key, secret, _ = strings.Cut(wp.PHP(t, fmt.Sprintf(`global $wpdb; [$key, $secret] = ['ck_' . wc_rand_hash(), 'cs_' . wc_rand_hash()];
		$wpdb->insert("{$wpdb->prefix}woocommerce_api_keys", ['user_id' => %d, 'permissions' => '%s', 'consumer_key' => wc_api_hash($key), 'consumer_secret' => $secret, 'truncated_key' => '']);
		echo "$key $secret";`, user, scope)), " ")
	return key, secret
}

func withKey(key, secret string) func(*wordpress.Bootstrapper) {
	return func(b *wordpress.Bootstrapper) { b.WithAuth(auth.ConsumerKey(key, secret)) }
}

func (s liveShop) product(t *testing.T, sku, price string) *woo.Product {
	t.Helper()
	return expect.Must(s.Products.Create(t.Context(), woo.ProductInput{Name: new("Tea & " + sku), SKU: &sku, RegularPrice: new(dec(price))}))(t)
}

func (s liveShop) paidOrder(t *testing.T, product *woo.Product, quantity int64) *woo.Order {
	t.Helper()
	return expect.Must(s.Orders.Create(t.Context(), woo.OrderInput{
		PaymentMethod: new("testpay"), SetPaid: true, AddLines: []woo.LineInput{{ProductID: product.ID, Quantity: woo.Whole(quantity)}},
	}))(t)
}

func (s liveShop) picture() string { return s.site.URL + "/wp-includes/images/w-logo-blue.png" }

// TestLiveEveryOperation sends every operation through the typed methods, and fails on any that it has not sent.
func TestLiveEveryOperation(t *testing.T) {
	inBothStorages(t, func(t *testing.T, s liveShop) {
		s.site.Plugin(t, coverage.Plugin)
		routes := expect.Must(rest.Send[site.Index](t.Context(), s.client, rest.Request{Route: "/wc/v3"}, rest.Param("context", "help")))(t).Routes
		recorder := coverage.NewRecorder(routes, bindings)
		signIn := func(*wordpress.Bootstrapper) {}
		if strings.HasPrefix(s.site.URL, "https:") {
			signIn = withKey(newKey(t, s.site, s.site.Admin.ID, "read_write"))
		}
		s.Shop = woo.New(liveclient.Admin(t, s.site, signIn, func(b *wordpress.Bootstrapper) { b.WithMiddleware(recorder.Middleware) }))
		for name, exercise := range map[string]func(*testing.T, liveShop){
			"terms": exerciseTerms, "products": exerciseProducts, "variations": exerciseVariations, "orders": exerciseOrders,
			"people": exercisePeople, "setup": exerciseSetup, "facts": exerciseFacts,
		} {
			t.Run(name, func(t *testing.T) {
				exercise(t, s)
				expect.Equal(t, "warnings", recorder.Warnings(), nil)
			})
		}
		if !t.Failed() && strings.Count(flag.Lookup("test.run").Value.String(), "/") < 2 {
			checkGaps(t, recorder, true)
		}
	})
}

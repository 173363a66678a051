package woocommerce_test

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/internal/testing/livewp/liveclient"
	"github.com/wordpress/wordpress/mirror"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/users"
	woo "github.com/wordpress/wordpress/woocommerce"
)

func TestLiveSignIn(t *testing.T) {
	s, ctx := openShop(t, "tables"), t.Context()
	if !strings.HasPrefix(s.site.URL, "https:") {
		t.Skip("needs https: start the sites with --nginx")
	}
	verify := func(wp *livewp.Site, key, secret string) error {
		_, err := liveclient.Admin(t, wp, withKey(key, secret)).Verify(ctx)
		return err
	}
	key, secret := newKey(t, s.site, s.site.Admin.ID, "read")
	me := expect.Must(liveclient.Admin(t, s.site, withKey(key, secret)).Verify(ctx))(t)
	expect.Equal(t, "the key's user", []any{me.ID, me.Username, me.Roles}, []any{s.site.Admin.ID, s.site.Admin.Login, []users.Role{"administrator"}})
	fakesite.WantError(t, verify(s.site, key, "cs_wrong"), rest.ErrUnauthorized, "secret is invalid")
	fakesite.WantError(t, verify(s.site, "ck_wrong", secret), rest.ErrUnauthorized, "does not know the consumer key")
	reader := liveclient.Admin(t, s.site, withKey(key, secret))
	_, err := woo.New(reader).Products.Create(ctx, woo.ProductInput{})
	fakesite.WantError(t, err, rest.ErrUnauthorized, "write permissions")
	s.product(t, "tea", "1")
	since := expect.Must(mirror.Of(reader, s.Products, woo.ProductQuery{}).Sync(ctx, mirror.Checkpoint{}, func(mirror.Change[woo.Product]) error { return nil }))(t)
	expect.Equal(t, "mirrored", since.Len(), 1)
	key, secret = newKey(t, s.site, s.site.Reader.ID, "read")
	fakesite.WantError(t, verify(s.site, key, secret), rest.ErrForbidden)

	expect.NoError(t, woo.New(liveclient.Admin(t, s.site, withKey(grantKey(t, s.site)))).Verify(ctx))

	for _, kind := range []livewp.Kind{livewp.PlainPermalinks, livewp.IndexPermalinks, livewp.RenamedPrefix} {
		wp := livewp.Variant(t, kind)
		needShop(t, wp) // which an application password passes
		key, secret = newKey(t, wp, wp.Admin.ID, "read")
		if err := verify(wp, key, secret); kind == livewp.PlainPermalinks {
			fakesite.WantError(t, err, rest.ErrUnauthorized, "plain permalinks")
		} else {
			expect.NoError(t, err)
		}
		if kind != livewp.RenamedPrefix {
			fakesite.WantError(t, failure(auth.AuthorizeShop(ctx, liveclient.Admin(t, wp), shopApp("https://app.test", wp))), nil, "permalinks")
		}
		wp.PHP(t, `global $wpdb; $wpdb->query("DELETE FROM {$wpdb->prefix}woocommerce_api_keys");`)
	}
}

func shopApp(address string, wp *livewp.Site) auth.ShopApp {
	return auth.ShopApp{Name: "R&D", Scope: "read", CallbackURL: address + "/keys?a=1", ReturnURL: wp.URL + "/?done"}
}

// grantKey approves an app as the administrator would in a browser.
func grantKey(t *testing.T, wp *livewp.Site) (key, secret string) {
	wp.Plugin(t, `add_filter('https_ssl_verify', '__return_false');`)
	callbacks := make(chan *auth.ShopCallback, 1)
	app := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if callback, err := auth.ReadShopCallback(r); err == nil {
			callbacks <- callback
		}
	}))
	defer app.Close()
	pending := expect.Must(auth.AuthorizeShop(t.Context(), liveclient.As(t, wp, livewp.Account{}), shopApp(app.URL, wp)))(t)
	browser := &http.Client{Jar: expect.Must(cookiejar.New(nil))(t)}
	visit := func(method, address string, form url.Values) string {
		req := expect.Must(http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(form.Encode())))(t)
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		resp, err := browser.Do(req)
		expect.NoError(t, err)
		defer resp.Body.Close()
		return string(expect.Must(io.ReadAll(resp.Body))(t))
	}
	page := visit(http.MethodPost, wp.URL+"/wp-login.php", url.Values{"log": {wp.Admin.Login}, "pwd": {wp.Admin.Password}, "redirect_to": {pending.URL}})
	link := regexp.MustCompile(`href="([^"]*access_granted[^"]*)"`).FindStringSubmatch(page)
	if link == nil {
		t.Fatalf("no link to approve in %.500s", page)
	}
	page = visit(http.MethodGet, html.UnescapeString(link[1]), nil)
	if len(callbacks) == 0 {
		t.Fatalf("no callback after %.500s", page)
	}
	return expect.Must(pending.Finish(<-callbacks))(t).Pair()
}

func TestLiveWebhooks(t *testing.T) {
	inBothStorages(t, func(t *testing.T, s liveShop) {
		const secret = `a&amp;b<"c'>&`
		ctx, events := t.Context(), make(chan string, 100)
		note := func(event woo.Event, what any) error { events <- fmt.Sprint(event.Topic, " ", what); return nil }
		app := httptest.NewServer(expect.Must(s.Receive(secret, woo.Handlers{
			Order:    func(_ context.Context, e woo.Event, o *woo.Order) error { return note(e, o.Lines[0].Total) },
			Product:  func(_ context.Context, e woo.Event, p *woo.Product) error { return note(e, p.SKU) },
			Customer: func(_ context.Context, e woo.Event, c *woo.Customer) error { return note(e, c.Email) },
			Coupon:   func(_ context.Context, e woo.Event, c *woo.Coupon) error { return note(e, c.Code) },
			Deleted:  func(_ context.Context, e woo.Event, id int64) error { return note(e, id) },
			Failed:   func(_ context.Context, e woo.Event, cause error) error { return note(e, cause) },
		}))(t))
		defer app.Close()
		for _, topic := range []string{"product.created", "order.created", "order.deleted", "customer.created", "coupon.created"} {
			expect.Must(s.Webhooks.Create(ctx, woo.WebhookInput{Topic: topic, DeliveryURL: app.URL, Secret: users.NewSecret(secret)}))(t)
		}
		next := func(want string) {
			t.Helper()
			select {
			case got := <-events:
				expect.Equal(t, "event", got, want)
			case <-time.After(time.Minute):
				t.Fatalf("no event %q", want)
			}
		}
		tea := s.product(t, "tea", "1.235")
		next("product.created tea")
		order := s.paidOrder(t, tea, 3)
		next("order.created 3.705")
		expect.Must(s.Orders.Trash(ctx, order.ID))(t)
		next(fmt.Sprint("order.deleted ", order.ID))
		expect.Must(s.Customers.Create(ctx, woo.CustomerInput{Email: "ada@example.test"}))(t)
		next("customer.created ada@example.test")
		expect.Must(s.Coupons.Create(ctx, woo.CouponInput{Code: "save"}))(t)
		next("coupon.created save")
	})
}

func TestLiveUpsertBySKU(t *testing.T) {
	s, ctx := openShop(t, "tables"), t.Context()
	in := woo.ProductInput{Name: new("Tea & mint"), RegularPrice: new(dec("8.50")), Images: []woo.ImageInput{{Src: s.picture()}}, Meta: []woo.MetaInput{{Key: "erp", Value: 7}}}
	first := expect.Must(s.Products.Upsert(ctx, "A,b", in))(t)
	s.product(t, "A", "1")
	second := expect.Must(s.Products.Upsert(ctx, "A,b", in))(t)
	expect.Equal(t, "repeat", []any{first.Created, second.Unchanged, second.Product.ID}, []any{true, true, first.Product.ID})
	_, err := s.Products.Create(ctx, woo.ProductInput{SKU: new("a,B")})
	wantHolder(t, err, first.Product.ID)
	expect.Must(s.Products.Trash(ctx, first.Product.ID))(t)
	_, err = s.Products.Upsert(ctx, "A,b", woo.ProductInput{})
	wantHolder(t, err, first.Product.ID)

	var racers sync.WaitGroup
	for range 6 {
		racers.Go(func() {
			if _, err := s.Products.Upsert(ctx, "raced", woo.ProductInput{Name: new("Raced")}); err != nil {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	expect.Equal(t, "raced", len(collect(t, s.Products.All(ctx, woo.ProductQuery{Search: "Raced"}))), 1)

	lose, products := new(atomic.Bool), []woo.ProductInput{{SKU: new("x")}, {SKU: new("y")}, {SKU: new("z")}}
	flaky, _ := s.losingReplies(t, lose)
	lose.Store(true)
	results, err := flaky.Products.Import(ctx, products, batch.ChunkSize(2))
	expect.Equal(t, "first run", []any{errors.Is(err, rest.ErrOutcomeUnknown), outcomes(results)}, []any{true, []batch.Outcome{batch.Unknown, batch.Unknown, batch.NotRun}})
	expect.Equal(t, "second run", outcomes(expect.Must(flaky.Products.Import(ctx, products))(t)), []batch.Outcome{batch.Existing, batch.Existing, batch.Created})
}

package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

var errKeyOverHTTP = fmt.Errorf("%w: WooCommerce ignores a consumer key over http; use https, or an application password", rest.ErrUnauthorized)

// ConsumerKey signs calls with a key from WooCommerce > Settings > Advanced > REST API. It counts only
// on WooCommerce's routes, over https and with permalinks other than plain. It is never sent over http.
//
// https://woocommerce.github.io/woocommerce-rest-api-docs/#authentication-over-https
func ConsumerKey(key, secret string) rest.Credentials {
	key, secret = trimPasted(key), trimPasted(secret)
	c := basic("ConsumerKey", key, secret, errors.Join(checkText("consumer key", key), checkText("consumer secret", secret)))
	if c.problem == nil && !c.shopKey {
		c.problem = errors.New(`wordpress: a consumer key begins with "ck_", and its secret with "cs_"`)
	}
	grant := c.grant
	c.grant = func(ctx context.Context, site rest.Site) (rest.Grant, error) {
		if strings.HasPrefix(site.URL, "http://") {
			return rest.Grant{}, errKeyOverHTTP
		}
		return grant(ctx, site)
	}
	return c
}

// IsConsumerKey lets Verify ask the shop, since a key on any other route counts as a failed login.
func (c *credentials) IsConsumerKey() bool { return c.shopKey }

// ShopApp describes the program that asks a shop for a consumer key.
type ShopApp struct {
	// Name is shown to the user, and labels the key.
	Name string
	// Scope is "read", "write" or "read_write".
	Scope string
	// CallbackURL is where the shop's server posts the key. It must be https, and answer with status 200.
	CallbackURL string
	// ReturnURL is where the browser goes afterwards, with success=1 or success=0.
	ReturnURL string
}

// ShopAuthorization is a request for a consumer key that awaits the user's answer. The callback
// comes without the user's session, so store it under its State, as JSON if need be, and use it once.
type ShopAuthorization struct {
	// URL is where to send the user's browser.
	URL string `json:"url"`
	// Site is the site's address.
	Site string `json:"site"`
	// State is the random value that ties the callback to this request.
	State string `json:"state"`
}

// AuthorizeShop begins the flow in which a shop's manager grants app a consumer key in their browser.
// It asks the site, anonymously, whether such a key would work there.
//
// https://woocommerce.github.io/woocommerce-rest-api-docs/#authentication-endpoint
func AuthorizeShop(ctx context.Context, client rest.Doer, app ShopApp, opts ...rest.Option) (*ShopAuthorization, error) {
	state := rand.Text()
	params, err := app.params(state)
	if err != nil {
		return nil, err
	}
	req := rest.Request{Route: "/wc/v3", Anonymous: true}
	resp, err := client.Do(ctx, req.With(opts...).With(rest.Fields("namespace"), rest.NoCache()))
	if err == nil {
		err = resp.Err()
	}
	if err != nil {
		return nil, err
	}
	switch {
	case !strings.HasPrefix(resp.URL, "https://"):
		return nil, errKeyOverHTTP
	case strings.Contains(resp.URL, "?rest_route="):
		return nil, errors.New("wordpress: WooCommerce ignores a consumer key under plain permalinks; ask for an application password with auth.Authorize")
	case strings.Contains(resp.URL, "/index.php/"):
		return nil, errors.New("wordpress: WooCommerce's approval page does not work under permalinks with index.php; have the user make a key by hand")
	}
	site := reply.NotesOf(resp).Site
	return &ShopAuthorization{URL: site + "/wc-auth/v1/authorize?" + params.Encode(), Site: site, State: state}, nil
}

func (a ShopApp) params(state string) (url.Values, error) {
	name, scope, callback, back := trimPasted(a.Name), trimPasted(a.Scope), trimPasted(a.CallbackURL), trimPasted(a.ReturnURL)
	problem := checkText("app's name", name)
	if scope != "read" && scope != "write" && scope != "read_write" {
		problem = errors.Join(problem, fmt.Errorf(`wordpress: the app's Scope is %q, not "read", "write" or "read_write"`, scope))
	}
	if u, err := url.Parse(callback); err != nil || u.Scheme != "https" || u.Host == "" {
		problem = errors.Join(problem, errors.New("wordpress: the app's CallbackURL must be an https address"))
	}
	if u, err := url.Parse(back); err != nil || u.Scheme == "" || u.Host == "" {
		problem = errors.Join(problem, errors.New("wordpress: the app's ReturnURL must have a scheme and a host"))
	}
	return url.Values{"app_name": {name}, "scope": {scope}, "user_id": {state}, "callback_url": {callback}, "return_url": {back}}, problem
}

// ShopCallback is what a shop posted to the callback URL. It is not signed,
// so its key is to be had only from [ShopAuthorization.Finish].
type ShopCallback struct {
	// State names the authorization that this claims to answer.
	State string

	key *ShopKey
}

// ReadShopCallback reads the request that reached the callback URL.
func ReadShopCallback(r *http.Request) (*ShopCallback, error) {
	const maxBody = 16 << 10
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBody))
	if err != nil {
		return nil, fmt.Errorf("wordpress: cannot read the shop's callback: %w", err)
	}
	var posted struct {
		ID     int64  `json:"key_id"`
		State  string `json:"user_id"`
		Key    string `json:"consumer_key"`
		Secret string `json:"consumer_secret"`
		Scope  string `json:"key_permissions"`
	}
	if _, err := phpjson.Unmarshal(body, &posted); err != nil || !isShopKey(posted.Key, posted.Secret) {
		return nil, errors.New("wordpress: the callback holds no consumer key")
	}
	pair := func() (string, string) { return posted.Key, posted.Secret }
	return &ShopCallback{State: posted.State, key: &ShopKey{ID: posted.ID, Scope: posted.Scope, pair: pair}}, nil
}

// Finish returns the key in a callback, or [ErrStateMismatch] if that does not answer this authorization.
func (a ShopAuthorization) Finish(callback *ShopCallback) (*ShopKey, error) {
	if a.State == "" || callback == nil || callback.key == nil || subtle.ConstantTimeCompare([]byte(callback.State), []byte(a.State)) != 1 {
		return nil, ErrStateMismatch
	}
	key := *callback.key
	key.Site = a.Site
	return &key, nil
}

// ShopKey is a consumer key that a shop has granted.
// Printing or marshalling it leaves the key and its secret out: store [ShopKey.Pair] yourself.
type ShopKey struct {
	// Site is the address that the authorization began with.
	Site string
	// ID is the key's number in the shop.
	ID    int64
	Scope string

	pair func() (key, secret string)
}

// Pair returns the arguments of [ConsumerKey]. The shop will not show them again.
func (k *ShopKey) Pair() (key, secret string) {
	if k.pair == nil {
		return "", ""
	}
	return k.pair()
}

func isShopKey(key, secret string) bool {
	return strings.HasPrefix(key, "ck_") && strings.HasPrefix(secret, "cs_")
}

// carriesShopKey reports a proof that WordPress cannot be asked about: on its own routes, a consumer key counts as a failed login.
func carriesShopKey(proof http.Header) bool {
	key, secret, _ := (&http.Request{Header: proof}).BasicAuth()
	return isShopKey(key, secret)
}

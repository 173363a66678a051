package woocommerce

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// Event is one delivery of a webhook. The shop signs only the body: the other fields come from headers.
// A delivery can be late, repeated or lost, so take it as a reason to read the shop.
type Event struct {
	// Topic is such as "order.updated". Resource is its part before the dot.
	Topic, Resource string
	WebhookID       int64
	// Source is the shop's address.
	Source string
	// Body is what was signed.
	Body []byte
}

// Handlers take the events of a shop. An event whose handler is nil is acknowledged and dropped.
// An error makes the delivery fail: the shop does not repeat it, and disables a webhook that keeps failing.
type Handlers struct {
	// Order, Product, Customer and Coupon get an item that was created, updated or restored, as it was at delivery.
	// The order is read from the shop, since a delivery's amounts are rounded. A product can be a variation.
	Order    func(ctx context.Context, event Event, order *Order) error
	Product  func(ctx context.Context, event Event, product *Product) error
	Customer func(ctx context.Context, event Event, customer *Customer) error
	Coupon   func(ctx context.Context, event Event, coupon *Coupon) error
	// Deleted gets the id of an item that was trashed or deleted.
	Deleted func(ctx context.Context, event Event, id int64) error
	// Other gets actions, whose body is {"action":…,"arg":…}, and the topics of plugins.
	Other func(ctx context.Context, event Event) error
	// Failed gets an event whose body is not the item, or whose order cannot be read. The cause matches [rest.ErrNotFound]
	// if the item has been deleted. If Failed is nil, an order that cannot be read for another cause makes the delivery fail.
	Failed func(ctx context.Context, event Event, cause error) error
}

const maxDelivery = 16 << 20

var (
	ping = regexp.MustCompile(`^webhook_id=\d+$`)
	// The shop unescapes these in a secret before it signs.
	secretEntities = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&#039;", "'", "&#39;", "'", "&#038;", "&", "&#38;", "&")
)

// Receive returns the handler for the deliveries of webhooks that have the given secret. It answers the
// shop's pings, and refuses with status 401 a delivery that is not signed, and with 413 one of over 16 MiB.
//
// https://woocommerce.github.io/woocommerce-rest-api-docs/#webhooks
func (s *Shop) Receive(secret string, handlers Handlers) (http.Handler, error) {
	if secret = strings.TrimSpace(secret); secret == "" {
		return nil, errors.New("wordpress: the webhook's secret is empty, so anyone could sign a delivery")
	}
	key := []byte(secretEntities.Replace(secret))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status := receiver{handlers, key, s.Orders}.serve(w, r)
		http.Error(w, http.StatusText(status), status)
	}), nil
}

type receiver struct {
	Handlers
	key    []byte
	orders *OrderService
}

func (h receiver) serve(w http.ResponseWriter, r *http.Request) (status int) {
	body, refusal := service.ReadDelivery(w, r, maxDelivery)
	if refusal != 0 {
		return refusal
	} else if ping.Match(body) {
		return http.StatusOK
	}
	mac := hmac.New(sha256.New, h.key)
	mac.Write(body)
	if !hmac.Equal([]byte(r.Header.Get("X-Wc-Webhook-Signature")), base64.StdEncoding.AppendEncode(nil, mac.Sum(nil))) {
		return http.StatusUnauthorized
	}
	event := Event{Topic: r.Header.Get("X-Wc-Webhook-Topic"), Source: r.Header.Get("X-Wc-Webhook-Source"), Body: body}
	event.Resource, _, _ = strings.Cut(event.Topic, ".")
	event.WebhookID, _ = strconv.ParseInt(r.Header.Get("X-Wc-Webhook-Id"), 10, 64) // 0 stands for none
	if h.dispatch(r.Context(), event) != nil {
		return http.StatusInternalServerError
	}
	return http.StatusOK
}

// marks are members by which a body shows what it is, since the topic is not signed.
var marks = map[string]string{"order": "order_key", "product": "sku", "customer": "username", "coupon": "discount_type"}

func (h receiver) dispatch(ctx context.Context, event Event) error {
	resp := &rest.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, Body: event.Body}
	members := objectIn(event.Body)
	id, _ := reply.IDOf(event.Body)
	mark, known := marks[event.Resource]
	_, marked := members[mark]
	cause := explain(resp.Err())
	switch deleted := strings.HasSuffix(event.Topic, ".deleted"); {
	case cause != nil:
	case !known && h.Other != nil:
		return h.Other(ctx, event)
	case !known:
		return nil
	case id <= 0, deleted && len(members) != 1, !deleted && !marked:
		cause = fmt.Errorf("wordpress: the body of a delivery is not what its topic %.40q says", event.Topic)
	case deleted && h.Deleted != nil:
		return h.Deleted(ctx, event, id)
	case deleted:
		return nil
	case event.Resource == "order":
		return h.deliverOrder(ctx, event, id)
	case event.Resource == "product":
		return deliver(ctx, event, resp, h.Product)
	case event.Resource == "customer":
		return deliver(ctx, event, resp, h.Customer)
	default:
		return deliver(ctx, event, resp, h.Coupon)
	}
	if h.Failed == nil {
		return nil
	}
	return h.Failed(ctx, event, cause)
}

// deliverOrder does not use the body, whose amounts have only the decimals of the shop's own currency.
func (h receiver) deliverOrder(ctx context.Context, event Event, id int64) error {
	if h.Order == nil {
		return nil
	}
	order, err := h.orders.Get(ctx, id, rest.NoCache())
	switch {
	case err == nil:
		return h.Order(ctx, event, order)
	case h.Failed != nil:
		return h.Failed(ctx, event, err)
	case errors.Is(err, rest.ErrNotFound):
		return nil
	}
	return err
}

func deliver[T any](ctx context.Context, event Event, resp *rest.Response, handle func(context.Context, Event, *T) error) error {
	if handle == nil {
		return nil
	}
	item := new(T)
	if err := resp.Decode(item); err != nil {
		return err
	}
	return handle(ctx, event, item)
}

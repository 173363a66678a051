package woocommerce_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
	"github.com/wordpress/wordpress/rest"
	woo "github.com/wordpress/wordpress/woocommerce"
)

func delivery(t *testing.T, recording, suffix string) *http.Request {
	req := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/hook", strings.NewReader(recordings()[recording].Delivery+suffix))
	for name, value := range recordings()[recording].Header {
		req.Header.Set(name, value)
	}
	return req
}

func TestADeliveredOrderIsReadFromTheShop(t *testing.T) {
	t.Parallel()
	for want, reply := range map[string]fakesite.Reply{
		"1.235 200": replying(`{"id":333,"total":"1.23500000"}`),
		" 200":      recorded("order-missing"),
		" 500":      fakesite.Refusal(403, "woocommerce_rest_cannot_view"),
	} {
		shop, site := script(t, reply)
		var total woo.Decimal
		answer := httptest.NewRecorder()
		expect.Must(shop.Receive("example-secret", woo.Handlers{Order: func(_ context.Context, _ woo.Event, order *woo.Order) error {
			total = order.Total
			return nil
		}}))(t).ServeHTTP(answer, delivery(t, "webhook-order-created", ""))
		expect.Equal(t, "total and status", fmt.Sprint(total, answer.Code), want)
		site.WantLines(t, "GET api:/wc/v3/orders/333?dp=8")
	}
}

func TestReceiveTellsRealDeliveriesApart(t *testing.T) {
	t.Parallel()
	shop, _ := script(t, replying(`{"id":333}`))
	for _, c := range []struct{ recording, header, value, suffix, want string }{
		{recording: "webhook-ping", want: "200"},
		{recording: "webhook-order-created", want: "order 333 from webhook 2, 500"},
		{recording: "webhook-order-deleted", want: "deleted order 333, 200"},
		{recording: "webhook-action", want: "action.woocommerce_order_status_completed, 200"},
		{recording: "webhook-error-payload", want: "failed, missing: true, 200"},
		{recording: "webhook-order-created", suffix: " ", want: "401"},
		{recording: "webhook-order-created", header: "X-Wc-Webhook-Signature", want: "401"},
		{recording: "webhook-order-created", suffix: strings.Repeat(" ", 16<<20), want: "413"},
		{recording: "webhook-order-created", header: "X-Wc-Webhook-Topic", value: "order.deleted", want: "failed, missing: false, 200"},
		{recording: "webhook-order-deleted", header: "X-Wc-Webhook-Topic", value: "order.updated", want: "failed, missing: false, 200"},
	} {
		var got string
		note := func(format string, args ...any) error { got = fmt.Sprintf(format+", ", args...); return nil }
		handler := expect.Must(shop.Receive("example-secret\n", woo.Handlers{
			Order: func(_ context.Context, e woo.Event, order *woo.Order) error {
				return errors.Join(note("order %d from webhook %d", order.ID, e.WebhookID), errors.New("the database is down"))
			},
			Deleted: func(_ context.Context, e woo.Event, id int64) error { return note("deleted %s %d", e.Resource, id) },
			Other:   func(_ context.Context, e woo.Event) error { return note("%s", e.Topic) },
			Failed: func(_ context.Context, _ woo.Event, cause error) error {
				return note("failed, missing: %t", errors.Is(cause, rest.ErrNotFound))
			},
		}))(t)
		req := delivery(t, c.recording, c.suffix)
		req.Header.Set(c.header, c.value)
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, req)
		expect.Equal(t, c.recording+" "+c.header, fmt.Sprint(got, answer.Code), c.want)
	}
	fakesite.WantError(t, failure(shop.Receive(" ", woo.Handlers{})), nil, "secret is empty")
}

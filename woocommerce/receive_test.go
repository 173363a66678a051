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

func TestReceiveTellsRealDeliveriesApart(t *testing.T) {
	t.Parallel()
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
		handler := expect.Must(woo.Receive("example-secret\n", woo.Handlers{
			Order: func(_ context.Context, e woo.Event, order *woo.Order) error {
				return errors.Join(note("order %d from webhook %d", order.ID, e.WebhookID), errors.New("the database is down"))
			},
			Deleted: func(_ context.Context, e woo.Event, id int64) error { return note("deleted %s %d", e.Resource, id) },
			Other:   func(_ context.Context, e woo.Event) error { return note("%s", e.Topic) },
			Failed: func(_ context.Context, _ woo.Event, cause error) error {
				return note("failed, missing: %t", errors.Is(cause, rest.ErrNotFound))
			},
		}))(t)
		req := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/hook", strings.NewReader(recordings()[c.recording].Delivery+c.suffix))
		for name, value := range recordings()[c.recording].Header {
			req.Header.Set(name, value)
		}
		req.Header.Set(c.header, c.value)
		answer := httptest.NewRecorder()
		handler.ServeHTTP(answer, req)
		expect.Equal(t, c.recording+" "+c.header, fmt.Sprint(got, answer.Code), c.want)
	}
	fakesite.WantError(t, failure(woo.Receive(" ", woo.Handlers{})), nil, "secret is empty")
}

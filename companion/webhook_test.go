package companion_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/wordpress/wordpress/companion"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
)

var (
	secret  = "whsec_" + strings.Repeat("test", 8)
	message = `{"type":"items.changed","timestamp":"2026-01-02T03:04:05+00:00","data":{"site":"https://example.test",
		"changes":[{"kind":"post","type":"page","id":7,"route":"/wp/v2/pages/7","removed":true}]}}`
)

func deliver(t *testing.T, handler http.Handler, secret, id, body string, at time.Time) int {
	t.Helper()
	req := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
	req.Header.Set("Webhook-Id", id)
	req.Header.Set("Webhook-Timestamp", strconv.FormatInt(at.Unix(), 10))
	req.Header.Set("Webhook-Signature", expect.Must(expect.Must(standardwebhooks.NewWebhook(secret))(t).Sign(id, at, []byte(body)))(t))
	got := httptest.NewRecorder()
	handler.ServeHTTP(got, req)
	return got.Code
}

type cacheCounter int

func (c *cacheCounter) Invalidate(context.Context, ...string) error { *c++; return nil }

func TestWebhookHandlesEachMessageOnce(t *testing.T) {
	var (
		events      []companion.Event
		failure     = errors.New("the database is down")
		invalidated cacheCounter
		wake        = make(chan struct{}, 1)
		now         = time.Now()
	)
	handler := expect.Must(companion.Webhook(" "+secret+"\r\n", companion.WebhookOptions{Client: &invalidated, Wake: wake, OnEvent: func(_ context.Context, e companion.Event) error {
		if failure == nil {
			events = append(events, e)
		}
		return failure
	}}))(t)

	expect.Equal(t, "a failure", deliver(t, handler, secret, "a", message, now), http.StatusInternalServerError)
	failure = nil
	expect.Equal(t, "its retry", deliver(t, handler, secret, "a", message, now.Add(5*time.Second)), http.StatusNoContent)
	expect.Equal(t, "a replay", deliver(t, handler, secret, "a", message, now.Add(5*time.Second)), http.StatusConflict)
	expect.Equal(t, "a retry after a lost answer", deliver(t, handler, secret, "a", message, now.Add(time.Minute)), http.StatusNoContent)
	expect.Equal(t, "an old message", deliver(t, handler, secret, "b", message, now.Add(-6*time.Minute)), http.StatusUnauthorized)
	expect.Equal(t, "another secret", deliver(t, handler, strings.Repeat("else", 8), "c", message, now), http.StatusUnauthorized)
	expect.Equal(t, "too large", deliver(t, handler, secret, "d", message+strings.Repeat(" ", 1<<20), now), http.StatusRequestEntityTooLarge)
	expect.Equal(t, "not JSON", deliver(t, handler, secret, "e", "<html>", now), http.StatusBadRequest)
	expect.Equal(t, "a reset", deliver(t, handler, secret, "f", `{"type":"site.reset"}`, now), http.StatusNoContent)

	expect.Equal(t, "events", events, []companion.Event{{
		ID: "a", Time: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Site: "https://example.test",
		Changes: []companion.Change{{Kind: companion.Post, Type: "page", ID: 7, Route: "/wp/v2/pages/7", Removed: true}},
	}, {ID: "f", Reset: true}})
	expect.Equal(t, "invalidations and wake-ups", []int{int(invalidated), len(wake)}, []int{3, 1})
}

func TestAWeakSecretIsRefusedAndNotQuoted(t *testing.T) {
	for _, weak := range []string{"", "whsec_", "c2hvcnQ=", "not base64, though long enough to be a secret!"} {
		_, err := companion.Webhook(weak, companion.WebhookOptions{})
		fakesite.WantError(t, err, nil, "openssl rand")
		if len(weak) > 6 && strings.Contains(err.Error(), weak) {
			t.Errorf("the error quotes the secret: %v", err)
		}
	}
}

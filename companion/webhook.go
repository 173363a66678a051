package companion

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/wordpress/wordpress/internal/service"
)

const (
	maxBodyBytes = 1 << 20
	// remembered is how long a message's id is kept. A signature is good for 5 minutes either side of its time.
	remembered = 2 * time.Hour
)

// Event is one webhook.
type Event struct {
	// ID is the same when the site sends the event again.
	ID   string
	Time time.Time
	// Site is the sender's home address.
	Site    string
	Changes []Change
	// Reset reports that anything may have changed, for the reasons given at [ErrCursorExpired]. There are no Changes then.
	Reset bool
}

// WebhookOptions say what [Webhook] does with an event. Each may be nil.
type WebhookOptions struct {
	// Client has its cache emptied, before anything else.
	Client interface {
		Invalidate(ctx context.Context, routes ...string) error
	}
	// OnEvent is called once for each event. After an error the site sends the event again.
	OnEvent func(context.Context, Event) error
	// Wake gets a value unless it is full. Give it a buffer of 1, and give it to a mirror's Watch too.
	Wake chan<- struct{}
}

// Webhook returns the handler for the address given to [Subscribe]. It refuses a
// request that is not signed with secret, is over 5 minutes old, is a replay, or is over 1 MiB.
func Webhook(secret string, opts WebhookOptions) (http.Handler, error) {
	secret, err := checkSecret(secret)
	if err != nil {
		return nil, err
	}
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return nil, err
	}
	return &receiver{WebhookOptions: opts, verifier: verifier, seen: map[string]delivery{}}, nil
}

func checkSecret(secret string) (string, error) {
	secret = strings.Join(strings.Fields(secret), "")
	if key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_")); err != nil || len(key) < 24 || len(key) > 64 {
		return "", errors.New("wordpress: a webhook's secret is 24 to 64 random bytes in base64; make one with: openssl rand -base64 32")
	}
	return secret, nil
}

type receiver struct {
	WebhookOptions
	verifier *standardwebhooks.Webhook

	mu    sync.Mutex
	seen  map[string]delivery // by message id
	swept time.Time
}

type delivery struct {
	signed  string // the timestamp of the try that was taken
	arrived time.Time
	handled bool
}

func (h *receiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if status := h.receive(w, r); status == http.StatusNoContent {
		w.WriteHeader(status)
	} else {
		http.Error(w, http.StatusText(status), status)
	}
}

func (h *receiver) receive(w http.ResponseWriter, r *http.Request) (status int) {
	body, refusal := service.ReadDelivery(w, r, maxBodyBytes)
	if refusal != 0 {
		return refusal
	}
	if h.verifier.Verify(body, r.Header) != nil {
		return http.StatusUnauthorized
	}
	var message struct {
		Type      string
		Timestamp time.Time
		Data      struct {
			Site    string
			Changes []Change
		}
	}
	if json.Unmarshal(body, &message) != nil {
		return http.StatusBadRequest
	}
	id, signed := r.Header.Get(standardwebhooks.HeaderWebhookID), r.Header.Get(standardwebhooks.HeaderWebhookTimestamp)
	switch earlier, repeated := h.begin(id, signed); {
	case repeated && earlier.handled && earlier.signed != signed:
		return http.StatusNoContent // the site never got the first answer
	case repeated:
		return http.StatusConflict
	}
	handled := false
	defer func() { h.end(id, handled) }()
	// A later plugin may know more types, and to read everything again is right for any of them.
	event := Event{ID: id, Time: message.Timestamp, Site: message.Data.Site, Changes: message.Data.Changes, Reset: message.Type != "items.changed"}
	if handled = h.handle(r.Context(), event) == nil; !handled {
		return http.StatusInternalServerError
	}
	return http.StatusNoContent
}

func (h *receiver) handle(ctx context.Context, event Event) error {
	if h.Client != nil {
		if err := h.Client.Invalidate(ctx); err != nil {
			return err
		}
	}
	select {
	case h.Wake <- struct{}{}:
	default:
	}
	if h.OnEvent == nil {
		return nil
	}
	return h.OnEvent(ctx, event)
}

func (h *receiver) begin(id, signed string) (earlier delivery, repeated bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	now := time.Now()
	if now.Sub(h.swept) > time.Minute {
		h.swept = now
		for id, old := range h.seen {
			if old.handled && now.Sub(old.arrived) > remembered {
				delete(h.seen, id)
			}
		}
	}
	if earlier, repeated = h.seen[id]; !repeated {
		h.seen[id] = delivery{signed: signed, arrived: now}
	} else if earlier.handled {
		h.seen[id] = delivery{signed: earlier.signed, arrived: now, handled: true} // this try can be replayed too
	}
	return earlier, repeated
}

func (h *receiver) end(id string, handled bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if taken := h.seen[id]; handled {
		taken.handled = true
		h.seen[id] = taken
	} else {
		delete(h.seen, id)
	}
}

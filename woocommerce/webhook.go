package woocommerce

import (
	"errors"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/users"
)

// Webhook is a subscription to one topic.
type Webhook struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
	// Status is "active", "paused" or "disabled". The shop disables a webhook whose deliveries keep failing.
	Status      string   `json:"status"`
	Topic       string   `json:"topic"`
	Resource    string   `json:"resource"`
	Event       string   `json:"event"`
	Hooks       []string `json:"hooks"`
	DeliveryURL string   `json:"delivery_url"`
	Dates
	Extensions
}

// WebhookInput is the body of a create or an update. A new webhook needs a Topic, a DeliveryURL and a Secret.
type WebhookInput struct {
	Name string `json:"name,omitzero"`
	// Status can be set only in an update.
	Status string `json:"status,omitzero"`
	// Topic is "order", "product", "customer" or "coupon" with ".created", ".updated", ".deleted" or
	// ".restored", or "action." and a hook whose name begins with "woocommerce_".
	Topic       string `json:"topic,omitzero"`
	DeliveryURL string `json:"delivery_url,omitzero"`
	// Secret signs the deliveries. The shop never shows it.
	Secret users.Secret   `json:"secret,omitzero"`
	Extra  map[string]any `json:"-"`
}

// LogValue hides the secret from handlers that log a struct as JSON.
func (in WebhookInput) LogValue() slog.Value {
	type withoutMethods WebhookInput
	in.Secret = users.NewSecret(in.Secret.String())
	return slog.AnyValue(withoutMethods(in))
}

func (in WebhookInput) shape(w *write) error {
	if w.creates && in.Status != "" && in.Status != "active" {
		return errors.New("the shop makes every new webhook active; give it another Status with Update")
	}
	w.unchecked("secret")
	if secret := strings.TrimSpace(in.Secret.Reveal()); secret != "" {
		w.body["secret"] = secret // as Receive takes it
	} else if w.creates {
		return errors.New("a webhook needs a Secret, or nobody could check its deliveries")
	}
	return nil
}

// WebhookQuery selects and sorts webhooks.
type WebhookQuery struct {
	Page    int        `url:"page,omitempty"`
	PerPage int        `url:"per_page,omitempty"`
	Offset  int        `url:"offset,omitempty"`
	Order   rest.Order `url:"order,omitempty"`
	// OrderBy is "date", "id" or "title".
	OrderBy string `url:"orderby,omitempty"`

	Search  string    `url:"search,omitempty"`
	Include []int64   `url:"include,omitempty,comma"`
	Exclude []int64   `url:"exclude,omitempty,comma"`
	After   time.Time `url:"after,omitempty"`
	Before  time.Time `url:"before,omitempty"`
	Status  string    `url:"status,omitempty"`

	Extra url.Values `url:"-"`
}

// spellForSQL writes the dates of a query for webhooks, which go to the database as they are, for an inclusive range in UTC.
func spellForSQL(query url.Values) {
	for name, inward := range map[string]time.Duration{"after": time.Second, "before": -time.Second} {
		if at, err := time.Parse(time.RFC3339, query.Get(name)); err == nil {
			query.Set(name, at.Add(inward).UTC().Format(time.DateTime))
		}
	}
}

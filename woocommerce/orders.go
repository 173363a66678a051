package woocommerce

import (
	"context"
	"net/http"
	"time"

	"github.com/wordpress/wordpress/rest"
)

// OrderService serves orders. A create that is refused can leave a draft: see [DraftError].
//
// https://woocommerce.github.io/woocommerce-rest-api-docs/#orders
type OrderService struct {
	*TrashService[Order, OrderQuery, OrderInput]
}

// StatusName is an order status with its label.
type StatusName struct {
	Slug OrderStatus `json:"slug"`
	Name string      `json:"name"`
	Extensions
}

// Statuses returns the statuses that the shop's orders can have.
func (s *OrderService) Statuses(ctx context.Context, opts ...rest.Option) ([]StatusName, error) {
	return list[StatusName](ctx, s.at.below("statuses"), nil, opts)
}

// Note is a remark on an order, by a user or by the shop.
type Note struct {
	ID         int64          `json:"id"`
	Author     string         `json:"author"`
	Created    rest.LocalTime `json:"date_created"`
	CreatedGMT rest.Time      `json:"date_created_gmt"`
	// Text may hold HTML.
	Text        string `json:"note"`
	ForCustomer bool   `json:"customer_note"`
	Extensions
}

// NoteInput is a new note.
type NoteInput struct {
	Text string `json:"note"`
	// ForCustomer shows the note to the customer, and emails it to them.
	ForCustomer bool `json:"customer_note,omitzero"`
	// AddedByUser names the caller as its author, in place of the shop.
	AddedByUser bool `json:"added_by_user,omitzero"`
}

func (NoteInput) shape(w *write) error {
	w.unchecked("added_by_user")
	return nil
}

// NoteQuery selects an order's notes.
type NoteQuery struct {
	// Type is "customer" or "internal". Empty means both.
	Type string `url:"type,omitempty"`
}

// NoteService serves the notes of one order. They cannot be changed.
//
// https://woocommerce.github.io/woocommerce-rest-api-docs/#order-notes
type NoteService struct{ numbered[Note, NoteInput] }

// Notes returns the service for one order's notes.
func (s *OrderService) Notes(orderID int64) *NoteService {
	return &NoteService{numbered[Note, NoteInput]{s.at.below(orderID, "notes")}}
}

// List returns every note that matches q, newest first.
func (s *NoteService) List(ctx context.Context, q NoteQuery, opts ...rest.Option) ([]Note, error) {
	return list[Note](ctx, s.at, q, opts)
}

// EmailTemplate is an email that can be sent about an order.
type EmailTemplate struct {
	ID          string `json:"id"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Extensions
}

// EmailTemplates returns the emails that suit an order as it stands.
func (s *OrderService) EmailTemplates(ctx context.Context, id int64, opts ...rest.Option) ([]EmailTemplate, error) {
	return list[EmailTemplate](ctx, s.at.below(id, "actions", "email_templates"), nil, opts)
}

// Recipient says where an email goes. The zero Recipient is the order's billing address.
type Recipient struct {
	// Email becomes the order's billing address.
	Email string `json:"email,omitzero"`
	// Replace lets Email replace one that the order has.
	Replace bool `json:"force_email_update,omitzero"`
}

// SendEmail sends the customer one of the order's [OrderService.EmailTemplates]. With no template, the shop picks one by the status.
func (s *OrderService) SendEmail(ctx context.Context, id int64, template string, to Recipient, opts ...rest.Option) error {
	_, err := act[struct{}](ctx, http.MethodPost, s.at.below(id, "actions", "send_email"), struct {
		Recipient
		Template string `json:"template_id,omitzero"`
	}{to, template}, opts)
	return err
}

// SendDetails emails the customer the order's details, with a link to pay if it is unpaid.
func (s *OrderService) SendDetails(ctx context.Context, id int64, to Recipient, opts ...rest.Option) error {
	_, err := act[struct{}](ctx, http.MethodPost, s.at.below(id, "actions", "send_order_details"), to, opts)
	return err
}

// Receipt is a page that anyone who has its address can see, until a day has passed.
type Receipt struct {
	URL string `json:"receipt_url"`
	// Expires is the last day, in UTC.
	Expires rest.Time `json:"expiration_date"`
	Extensions
}

// ReceiptInput says how long a new receipt lasts. By default it is until tomorrow.
type ReceiptInput struct {
	// Expires counts for its day, in UTC.
	Expires time.Time `json:"expiration_date,omitzero"`
	// ForceNew makes a receipt although the order has one.
	ForceNew bool `json:"force_new,omitzero"`
}

// Receipt returns an order's receipt, or [rest.ErrNotFound] if it has none.
func (s *OrderService) Receipt(ctx context.Context, id int64, opts ...rest.Option) (*Receipt, error) {
	return get[Receipt](ctx, s.at.below(id, "receipt"), nil, opts)
}

// CreateReceipt returns an order's receipt, making one if it has none.
func (s *OrderService) CreateReceipt(ctx context.Context, id int64, in ReceiptInput, opts ...rest.Option) (*Receipt, error) {
	body := object{"force_new": in.ForceNew}
	if !in.Expires.IsZero() {
		body["expiration_date"] = in.Expires.UTC().Format(time.DateOnly)
	}
	return act[Receipt](ctx, http.MethodPost, s.at.below(id, "receipt"), body, opts)
}

package woocommerce

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/rest"
)

// OrderInput is the body of a create or an update. Fields that are nil or empty are left alone.
// The shop works out taxes and totals anew when addresses, lines or coupons are given. It does not check stock.
type OrderInput struct {
	Status   OrderStatus `json:"status,omitzero"`
	Currency string      `json:"currency,omitzero"`
	ParentID *int64      `json:"parent_id,omitzero"`
	// CustomerID is 0 for a guest.
	CustomerID   *int64        `json:"customer_id,omitzero"`
	CustomerNote *string       `json:"customer_note,omitzero"`
	Billing      *AddressInput `json:"billing,omitzero"`
	Shipping     *AddressInput `json:"shipping,omitzero"`

	PaymentMethod      *string `json:"payment_method,omitzero"`
	PaymentMethodTitle *string `json:"payment_method_title,omitzero"`
	TransactionID      *string `json:"transaction_id,omitzero"`
	// SetPaid records a payment, which moves the status on and takes the items from stock. It charges nobody.
	SetPaid bool `json:"set_paid,omitzero"`
	// ManualUpdate notes a change of status as the user's own doing.
	ManualUpdate bool `json:"manual_update,omitzero"`
	// CreatedVia can be set only in a create.
	CreatedVia string `json:"created_via,omitzero"`

	// AddLines, AddFees and AddShipping are added to those that the order has.
	AddLines    []LineInput     `json:"add_lines,omitzero"`
	AddFees     []FeeInput      `json:"add_fees,omitzero"`
	AddShipping []ShippingInput `json:"add_shipping,omitzero"`
	// ChangeLines, ChangeFees and ChangeShipping change existing ones, by their ids.
	ChangeLines    map[int64]LineInput     `json:"change_lines,omitzero"`
	ChangeFees     map[int64]FeeInput      `json:"change_fees,omitzero"`
	ChangeShipping map[int64]ShippingInput `json:"change_shipping,omitzero"`
	// RemoveLines holds the ids of product, fee and shipping lines.
	RemoveLines []int64 `json:"remove_lines,omitzero"`
	// Coupons replaces the order's coupon codes. Empty, but not nil, it removes them.
	Coupons []string `json:"coupons,omitzero"`

	Meta []MetaInput `json:"meta_data,omitzero"`
	// Extra holds the fields of plugins, and replaces those of the same name.
	Extra map[string]any `json:"-"`
}

// AddressInput changes the parts of an address that are not nil.
type AddressInput struct {
	FirstName *string `json:"first_name,omitzero"`
	LastName  *string `json:"last_name,omitzero"`
	Company   *string `json:"company,omitzero"`
	Address1  *string `json:"address_1,omitzero"`
	Address2  *string `json:"address_2,omitzero"`
	City      *string `json:"city,omitzero"`
	State     *string `json:"state,omitzero"`
	Postcode  *string `json:"postcode,omitzero"`
	Country   *string `json:"country,omitzero"`
	// Email is only for a billing address.
	Email *string `json:"email,omitzero"`
	Phone *string `json:"phone,omitzero"`
}

// LineInput adds or changes a product in an order. A new one needs a ProductID, VariationID or SKU.
type LineInput struct {
	ProductID   int64   `json:"product_id,omitzero"`
	VariationID int64   `json:"variation_id,omitzero"`
	SKU         string  `json:"sku,omitzero"`
	Name        string  `json:"name,omitzero"`
	Quantity    Decimal `json:"quantity,omitzero"`
	// Subtotal is before discounts and Total after them, for the whole quantity and without tax.
	// Unset, they are the product's price in a new line, and follow the quantity in a changed one.
	Subtotal Decimal     `json:"subtotal,omitzero"`
	Total    Decimal     `json:"total,omitzero"`
	TaxClass *string     `json:"tax_class,omitzero"`
	Meta     []MetaInput `json:"meta_data,omitzero"`
}

// FeeInput adds or changes a fee. A new one needs a Name.
type FeeInput struct {
	Name     string  `json:"name,omitzero"`
	Total    Decimal `json:"total,omitzero"`
	TaxClass *string `json:"tax_class,omitzero"`
	// TaxStatus is "taxable" or "none".
	TaxStatus string      `json:"tax_status,omitzero"`
	Meta      []MetaInput `json:"meta_data,omitzero"`
}

// ShippingInput adds or changes a charge for delivery. A new one needs a MethodID.
type ShippingInput struct {
	MethodID    string      `json:"method_id,omitzero"`
	MethodTitle string      `json:"method_title,omitzero"`
	InstanceID  string      `json:"instance_id,omitzero"`
	Total       Decimal     `json:"total,omitzero"`
	Meta        []MetaInput `json:"meta_data,omitzero"`
}

// lineLists maps the shop's lists of lines to the word for them in an input's JSON.
var lineLists = map[string]string{"line_items": "lines", "fee_lines": "fees", "shipping_lines": "shipping"}

func (in OrderInput) shape(w *write) error {
	if err := in.check(w.creates); err != nil {
		return err
	}
	joinLines(w.body)
	joinLines(w.want)
	if in.Coupons != nil {
		w.set("coupon_lines", wrapped("code", in.Coupons))
	}
	if w.unchecked("set_paid", "manual_update"); in.SetPaid {
		w.unchecked("status")
	}
	if !w.creates {
		w.body["dp"] = places // a batch does not pass its query on to updates
		w.refused = func(_ context.Context, err error, _ resource, _ []rest.Option) error { return doubtPartly(err, w.body) }
	}
	if in.editsLines() {
		w.complete = func(ctx context.Context, order resource, opts []rest.Option) error {
			return in.fitLines(ctx, w.body, order, opts)
		}
	}
	w.judge, w.shows = in.judge, append(slices.Sorted(maps.Keys(lineLists)), "date_paid_gmt")
	return nil
}

func (in OrderInput) editsLines() bool {
	return len(in.ChangeLines)+len(in.ChangeFees)+len(in.ChangeShipping)+len(in.RemoveLines) > 0
}

func (in OrderInput) check(creates bool) error {
	if creates && in.editsLines() {
		return errors.New("a new order has no lines to change or remove")
	}
	for _, line := range slices.AppendSeq(slices.Clone(in.AddLines), maps.Values(in.ChangeLines)) {
		if line.Quantity.IsSet() && !line.Quantity.Number().IsPositive() {
			return fmt.Errorf("a line's quantity is %s; to take a line out, use RemoveLines", line.Quantity)
		}
	}
	for id, line := range in.ChangeLines {
		if (line.ProductID != 0 || line.VariationID != 0 || line.SKU != "") && (!line.Subtotal.IsSet() || !line.Total.IsSet()) {
			return fmt.Errorf("line %d would keep its old product's price; give it a Subtotal and a Total, or remove it and add another", id)
		}
	}
	return nil
}

// joinLines makes the shop's lists, in which a line with an id is changed and any other is appended.
func joinLines(input object) {
	for list, word := range lineLists {
		lines, _ := input[list].([]any) // from Extra
		changes, _ := input["change_"+word].(object)
		for _, id := range slices.Sorted(maps.Keys(changes)) {
			line := changes[id].(object)
			line["id"] = json.Number(id)
			lines = append(lines, line)
		}
		added, _ := input["add_"+word].([]any)
		if lines = append(lines, added...); len(lines) > 0 {
			input[list] = lines
		}
		delete(input, "add_"+word)
		delete(input, "change_"+word)
	}
	delete(input, "remove_lines")
	delete(input, "coupons")
}

// lineIDs returns the name of the list that holds each of the order's lines.
func (o *Order) lineIDs() map[int64]string {
	lists := map[int64]string{}
	for _, line := range o.Lines {
		lists[line.ID] = "line_items"
	}
	for _, line := range o.FeeLines {
		lists[line.ID] = "fee_lines"
	}
	for _, line := range o.ShippingLines {
		lists[line.ID] = "shipping_lines"
	}
	return lists
}

func readLines(ctx context.Context, order resource, opts []rest.Option) (*Order, error) {
	return get[Order](ctx, order, nil, append(service.Lookup(opts, "id", "line_items", "fee_lines", "shipping_lines"), rest.Param("dp")))
}

// fitLines reads the order, because the shop saves each line before it looks at the next, and leaves a line's totals when its quantity changes.
func (in OrderInput) fitLines(ctx context.Context, body object, order resource, opts []rest.Option) error {
	held, err := readLines(ctx, order, opts)
	if err != nil {
		return err
	}
	lists := held.lineIDs()
	for list, word := range lineLists {
		for _, line := range objectsIn(body[list]) {
			if id, changes := line["id"].(json.Number); changes {
				if number, _ := id.Int64(); lists[number] != list {
					return fmt.Errorf("wordpress: %s: the order has no line %s among its %s", order.route, id, word)
				}
			}
		}
	}
	scaled := map[string]object{}
	for _, line := range objectsIn(body["line_items"]) {
		scaled[idOf(line)] = line
	}
	for _, old := range held.Lines {
		change := in.ChangeLines[old.ID]
		if !change.Quantity.IsSet() {
			continue
		}
		for name, amount := range map[string]Decimal{"subtotal": old.Subtotal, "total": old.Total} {
			line := scaled[fmt.Sprint(old.ID)]
			if line[name] != nil {
				continue
			} else if old.Quantity.Number().IsZero() {
				return fmt.Errorf("wordpress: %s: line %d has no quantity to work out a price from; give it a Subtotal and a Total", order.route, old.ID)
			}
			line[name] = amount.Number().Mul(change.Quantity.Number()).DivRound(old.Quantity.Number(), places).String()
		}
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(in.RemoveLines))) {
		if lists[id] == "" {
			return fmt.Errorf("wordpress: %s: the order has no line %d to remove", order.route, id)
		}
		lines, _ := body[lists[id]].([]any)
		body[lists[id]] = append(lines, object{"id": id, "quantity": 0})
	}
	return nil
}

func (in OrderInput) judge(c *comparison, stored object) {
	if in.SetPaid && stored["date_paid_gmt"] == nil {
		c.lose("set_paid", "the order is not marked as paid")
	}
	for list := range lineLists {
		for _, line := range objectsIn(stored[list]) {
			if slices.ContainsFunc(in.RemoveLines, func(id int64) bool { return fmt.Sprint(id) == idOf(line) }) {
				c.lose(list+"."+idOf(line), "it was not removed")
			}
		}
	}
}

// doubtPartly marks a refusal that may have come after some lines were saved, as that of a coupon does.
func doubtPartly(err error, body object) error {
	refusal, refused := errors.AsType[*rest.Error](err)
	if !refused || refusal.StatusCode != http.StatusBadRequest || strings.HasPrefix(refusal.Code, "rest_") || errors.Is(err, rest.ErrNotFound) {
		return err
	}
	for _, list := range [...]string{"line_items", "fee_lines", "shipping_lines", "coupon_lines"} {
		if body[list] != nil {
			return reply.Doubt(fmt.Errorf("%w; the shop saves an order in steps", err))
		}
	}
	return err
}

// wrapped makes the objects in which the shop wants a list of ids or codes.
func wrapped[V any](name string, values []V) []any {
	objects := make([]any, len(values))
	for i, value := range values {
		objects[i] = object{name: value}
	}
	return objects
}

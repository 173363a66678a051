package woocommerce

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// RefundService serves the refunds of one order. Create is never sent twice, whatever the retry policy:
// after [rest.ErrOutcomeUnknown], list the refunds. Delete removes the record, and takes no money back.
//
// https://woocommerce.github.io/woocommerce-rest-api-docs/#order-refunds
type RefundService struct {
	*Lister[Refund, RefundQuery]
	numbered[Refund, RefundInput]
}

// Refunds returns the service for one order's refunds.
func (s *OrderService) Refunds(orderID int64) *RefundService {
	r := s.at.below(orderID, "refunds")
	return &RefundService{newLister[Refund, RefundQuery](r), numbered[Refund, RefundInput]{r}}
}

// Refund is money given back. Amount is positive, and the lines' quantities and totals are negative.
type Refund struct {
	ID int64 `json:"id"`
	// OrderID is set only in the list of all orders' refunds.
	OrderID    int64          `json:"parent_id"`
	Created    rest.LocalTime `json:"date_created"`
	CreatedGMT rest.Time      `json:"date_created_gmt"`
	Amount     Decimal        `json:"amount"`
	Reason     string         `json:"reason"`
	// RefundedBy is a user's id.
	RefundedBy int64 `json:"refunded_by"`
	// PaidOut reports that the order's gateway sent the money.
	PaidOut       bool           `json:"refunded_payment"`
	Lines         []Line         `json:"line_items"`
	TaxLines      []TaxLine      `json:"tax_lines"`
	ShippingLines []ShippingLine `json:"shipping_lines"`
	FeeLines      []FeeLine      `json:"fee_lines"`
	Meta          Meta           `json:"meta_data"`
	Extensions
}

// Payment says whether a refund moves money.
type Payment string

// The kinds of refund. There is no default.
const (
	// RecordOnly books a refund that is paid in some other way.
	RecordOnly Payment = "record only"
	// PayOut has the order's gateway send the money.
	PayOut Payment = "pay out"
)

// RefundInput is a new refund. It needs an Amount and a Payment.
type RefundInput struct {
	// Amount includes tax. It can be 0 in a record of returned lines.
	Amount  Decimal `json:"amount"`
	Payment Payment `json:"payment"`
	Reason  string  `json:"reason,omitzero"`
	// Lines says which of the order's product, fee and shipping lines the refund is for.
	Lines []RefundLine `json:"line_items,omitzero"`
	// Restock says whether the lines' quantities go back into stock. Nil means that they do.
	Restock *bool       `json:"api_restock,omitzero"`
	Meta    []MetaInput `json:"meta_data,omitzero"`
	// Extra holds the fields of plugins.
	Extra map[string]any `json:"-"`
}

// RefundLine is the part of one line that is refunded. Its numbers are positive.
type RefundLine struct {
	// ID is that of the order's line.
	ID       int64   `json:"id"`
	Quantity Decimal `json:"quantity,omitzero"`
	// Total is without tax.
	Total Decimal `json:"refund_total"`
	// Taxes holds the tax that is refunded, by the rate's id.
	Taxes map[int64]Decimal `json:"refund_tax,omitzero"`
}

func (in RefundInput) check() error {
	switch amount := in.Amount.Number(); {
	case in.Payment != RecordOnly && in.Payment != PayOut:
		return errors.New("a refund must say whether it pays out: set Payment to RecordOnly or PayOut")
	case !in.Amount.IsSet(), amount.IsNegative(), amount.IsZero() && (in.Payment == PayOut || len(in.Lines) == 0):
		return errors.New("a refund needs an Amount above 0") // some gateways take none for all
	}
	for i, line := range in.Lines {
		numbers := append(slices.Collect(maps.Values(line.Taxes)), line.Total, line.Quantity)
		switch {
		case !line.Total.IsSet() || slices.ContainsFunc(numbers, func(d Decimal) bool { return d.Number().IsNegative() }):
			return fmt.Errorf("the refund of line %d needs a Total, and no negative number", line.ID)
		case slices.ContainsFunc(in.Lines[:i], func(earlier RefundLine) bool { return earlier.ID == line.ID }):
			return fmt.Errorf("the refund names line %d twice, and the shop would keep only the last", line.ID)
		}
	}
	return nil
}

func (in RefundInput) shape(w *write) error {
	if err := in.check(); err != nil {
		return err
	}
	delete(w.body, "payment")
	w.unchecked("payment", "line_items", "api_restock")
	w.body["amount"], w.body["api_refund"], w.want["refunded_payment"] = in.Amount.String(), in.Payment == PayOut, in.Payment == PayOut
	if w.once = true; len(in.Lines) > 0 {
		w.complete, w.judge, w.shows = in.checkLines, in.judge, []string{"line_items"}
	}
	if in.Payment == PayOut {
		w.refused = doubtGateway
	}
	return nil
}

// checkLines reads the order, because the shop would pay, skip a line that it does not know, and restock more than was bought.
func (in RefundInput) checkLines(ctx context.Context, refunds resource, opts []rest.Option) error {
	order, err := readLines(ctx, refunds.above(), opts)
	if err != nil {
		return err
	}
	lists := order.lineIDs()
	for _, line := range in.Lines {
		if lists[line.ID] == "" {
			return fmt.Errorf("wordpress: %s: the order has no line %d to refund", refunds.route, line.ID)
		}
		for _, bought := range order.Lines {
			if bought.ID == line.ID && line.Quantity.Number().GreaterThan(bought.Quantity.Number()) {
				return fmt.Errorf("wordpress: %s: line %d has a quantity of %s, so %s cannot be refunded", refunds.route, line.ID, bought.Quantity, line.Quantity)
			}
		}
	}
	return nil
}

// judge finds a fraction that was cut off, since the shop does not hold a refund's lines against its schema.
func (in RefundInput) judge(c *comparison, stored object) {
	for _, booked := range objectsIn(stored["line_items"]) {
		for i, line := range in.Lines {
			if slices.ContainsFunc(objectsIn(booked["meta_data"]), func(entry object) bool {
				return entry["key"] == "_refunded_item_id" && textOf(entry["value"]) == fmt.Sprint(line.ID)
			}) {
				c.scalar(fmt.Sprint("line_items.", i, ".quantity"), "quantity", line.Quantity.Number().Neg().String(), booked["quantity"])
			}
		}
	}
}

// beforeGateway are the messages with which the shop refuses a refund without having asked the gateway.
// They share their code with the gateway's own failures. In another language, they are doubted too.
var beforeGateway = []string{
	"Invalid refund amount.",
	"The payment gateway for this order does not exist.",
	"The payment gateway for this order does not support automatic refunds.",
}

// doubtGateway allows for a gateway that paid and then timed out, of which the shop keeps no record.
func doubtGateway(_ context.Context, err error, _ resource, _ []rest.Option) error {
	refusal, refused := errors.AsType[*rest.Error](err)
	if refused && refusal.Code == "woocommerce_rest_cannot_create_order_refund" && !slices.Contains(beforeGateway, refusal.Message) {
		return reply.Doubt(fmt.Errorf("%w; the shop has no record of it, but ask the gateway", err))
	}
	return err
}

// RefundQuery selects and sorts refunds. Its fields are those of [OrderQuery].
type RefundQuery struct {
	Page    int        `url:"page,omitempty"`
	PerPage int        `url:"per_page,omitempty"`
	Offset  int        `url:"offset,omitempty"`
	Order   rest.Order `url:"order,omitempty"`
	OrderBy string     `url:"orderby,omitempty"`

	Search         string    `url:"search,omitempty"`
	Include        []int64   `url:"include,omitempty,comma"`
	Exclude        []int64   `url:"exclude,omitempty,comma"`
	After          time.Time `url:"after,omitempty"`
	Before         time.Time `url:"before,omitempty"`
	ModifiedAfter  time.Time `url:"modified_after,omitempty"`
	ModifiedBefore time.Time `url:"modified_before,omitempty"`
	IncludeMeta    []string  `url:"include_meta,omitempty"`
	ExcludeMeta    []string  `url:"exclude_meta,omitempty"`

	Extra url.Values `url:"-"`
}

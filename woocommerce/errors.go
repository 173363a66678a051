package woocommerce

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/rest"
)

// ConflictError reports a SKU, code, name or email address that another item holds. It matches [rest.ErrConflict].
type ConflictError struct {
	// ID is the holder's, or 0 if the shop does not say. A SKU's may be a variation, or in the trash.
	ID  int64
	Err error
}

func (e *ConflictError) Error() string {
	if e.ID == 0 {
		return e.Err.Error()
	}
	return fmt.Sprintf("%v (item %d holds it)", e.Err, e.ID)
}

// Unwrap returns the shop's refusal, and [rest.ErrConflict].
func (e *ConflictError) Unwrap() []error { return []error{e.Err, rest.ErrConflict} }

// DraftError reports an order that was refused after the shop had stored it, as for an invalid coupon.
// It matches [rest.ErrOutcomeUnknown], since a repeat would make another. Update the draft or delete it.
type DraftError struct {
	// ID is the order that was left, with the status [OrderCheckoutDraft].
	ID  int64
	Err error
}

func (e *DraftError) Error() string {
	return fmt.Sprintf("%v (the shop kept draft order %d)", e.Err, e.ID)
}

// Unwrap returns the shop's refusal, and [rest.ErrOutcomeUnknown].
func (e *DraftError) Unwrap() []error { return []error{e.Err, rest.ErrOutcomeUnknown} }

// codeSKULocked refuses a SKU that is in the trash, or that another request is just taking.
const codeSKULocked = "woocommerce_rest_product_not_created"

var (
	conflictCodes = []string{
		"term_exists", "duplicate_term_slug", "coupon_code_already_exists", "tax_class_exists", "tax_class_slug_exists",
		"registration-error-email-exists", "registration-error-username-exists",
	}
	// holderCodes refuse a value that is malformed, too. They name a holder only for one that is taken.
	holderCodes = []string{"product_invalid_sku", "product_invalid_global_unique_id"}
)

// explain gives the refusals that the shop sends with status 400 their meaning.
func explain(err error) error {
	refusal, refused := errors.AsType[*rest.Error](err)
	if !refused {
		return err
	}
	var data struct {
		Holder int64 `json:"resource_id"`
		Draft  int64 `json:"new_draft_order_id"`
	}
	_ = refusal.Data.Decode(&data) // some refusals have a bare status there
	switch code := refusal.Code; {
	case data.Draft > 0:
		return &DraftError{ID: data.Draft, Err: err}
	case slices.Contains(conflictCodes, strings.TrimPrefix(code, "woocommerce_rest_")), slices.Contains(holderCodes, code) && data.Holder > 0:
		return &ConflictError{ID: data.Holder, Err: err}
	case strings.HasSuffix(code, "_invalid_id") && !errors.Is(err, rest.ErrNotFound):
		return fmt.Errorf("%w (%w)", err, rest.ErrNotFound)
	}
	return err
}

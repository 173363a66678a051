package service

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/wordpress/wordpress/rest"
)

// HasCode reports whether err is a refusal with one of the codes.
func HasCode(err error, codes ...string) bool {
	refusal, refused := errors.AsType[*rest.Error](err)
	return refused && slices.Contains(codes, refusal.Code)
}

// StatusRefusal recognises a refused status filter, and returns the HTTP status that WordPress
// gives as the reason. The reply's own is 400 whatever the reason.
func StatusRefusal(err error) (status int, refused bool) {
	refusal, ok := errors.AsType[*rest.Error](err)
	if !ok || refusal.Code != "rest_invalid_param" {
		return 0, false
	}
	_, refused = refusal.Data.Params["status"]
	return refusal.Data.Details["status"].Data.Status, refused
}

// ExplainStatusRefusal gives the 400 that answers a caller who may not list drafts its real meaning.
func ExplainStatusRefusal(err error) error {
	switch status, _ := StatusRefusal(err); status {
	case http.StatusUnauthorized:
		return fmt.Errorf("%w: %w", err, rest.ErrUnauthorized)
	case http.StatusForbidden:
		return fmt.Errorf("%w: %w", err, rest.ErrForbidden)
	}
	return err
}

// Package errcode matches errors by WordPress's code.
package errcode

import (
	"errors"
	"slices"

	"github.com/wordpress/wordpress/rest"
)

// Is reports whether err is a refusal with one of the codes.
func Is(err error, codes ...string) bool {
	refusal, refused := errors.AsType[*rest.Error](err)
	return refused && slices.Contains(codes, refusal.Code)
}

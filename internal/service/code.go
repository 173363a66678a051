package service

import (
	"errors"
	"slices"

	"github.com/wordpress/wordpress/rest"
)

// HasCode reports whether err is a refusal with one of the codes.
func HasCode(err error, codes ...string) bool {
	refusal, refused := errors.AsType[*rest.Error](err)
	return refused && slices.Contains(codes, refusal.Code)
}

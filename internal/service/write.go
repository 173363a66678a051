package service

import (
	"errors"
	"slices"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// Once keeps a write from being sent again after a try that may have run. [rest.Send] does that by itself.
func Once() rest.Option { return rest.Value(reply.OnceKey{}, new(reply.Once)) }

// KeyOf returns the caller's idempotency key, if opts have one.
func KeyOf(opts []rest.Option) (key string, given bool) {
	key, given = new(rest.Request).With(opts...).Value(reply.KeyKey{}).(string)
	return key, given
}

// Step returns opts for a further write of a call, which cannot share the caller's key with the first.
func Step(opts []rest.Option, name string) []rest.Option {
	if key, given := KeyOf(opts); given {
		return append(slices.Clip(opts), rest.IdempotencyKey(key+"\x00"+name))
	}
	return opts
}

// WithoutKey drops the caller's key, for a write that is meant to be repeated.
func WithoutKey() rest.Option { return rest.Value(reply.KeyKey{}, nil) }

// RefuseKey is for a call that chooses its writes by what it finds, so that a repeat would make other ones.
func RefuseKey(call string, opts []rest.Option) error {
	if _, given := KeyOf(opts); given {
		return errors.New("wordpress: " + call + " takes no idempotency key: it looks before it writes, and is safe to repeat without one")
	}
	return nil
}

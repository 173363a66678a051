// Package expect holds the assertions that tests share.
package expect

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// Equal fails the test with a diff unless got equals want.
func Equal[T any](t testing.TB, what string, got, want T, opts ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, opts...); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// NoError ends the test if there is an error.
func NoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Must returns the value of a call, or ends the test with its error: Must(client.Posts.Get(ctx, 1))(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		NoError(t, err)
		return value
	}
}

// Strictly makes a field of a made-up response that cannot be read an error, as WithStrictDecoding would.
func Strictly(resp *rest.Response) *rest.Response {
	reply.NotesOf(resp).Strict = true
	return resp
}

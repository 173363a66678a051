package wp

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wordpress/wordpress"
)

func connect(t *testing.T, b *wordpress.Bootstrapper) *Services {
	return NewServices(must(b.WithStrictDecoding().Build())(t))
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

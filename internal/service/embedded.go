package service

import (
	"encoding/json"
	"fmt"

	"github.com/wordpress/wordpress/rest"
)

// Embedded returns the item of a relation in an _embedded member, or [rest.ErrNotFound].
func Embedded[T any](member json.RawMessage, relation string) (*T, error) {
	items, err := rest.Embedded[T](member, relation)
	switch {
	case len(items) > 0:
		return &items[0], err
	case err != nil:
		return nil, err
	case len(member) == 0:
		return nil, fmt.Errorf("wordpress: embedded %s: %w (nothing is embedded; ask with rest.Embed)", relation, rest.ErrNotFound)
	}
	return nil, fmt.Errorf("wordpress: embedded %s: %w", relation, rest.ErrNotFound)
}

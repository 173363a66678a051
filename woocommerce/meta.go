package woocommerce

import (
	"encoding/json"
	"fmt"

	"github.com/wordpress/wordpress/rest"
)

// Meta holds an item's custom fields. A key can occur more than once.
type Meta []MetaEntry

// MetaEntry is one custom field.
type MetaEntry struct {
	ID    int64           `json:"id"`
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value,omitzero"`
	// DisplayKey and DisplayValue are how an order shows the meta of a line.
	DisplayKey   string          `json:"display_key,omitzero"`
	DisplayValue json.RawMessage `json:"display_value,omitzero"`
}

// Get reads the first value of key into v, accepting PHP's spellings. A key that is not there is [rest.ErrNotFound].
func (m Meta) Get(key string, v any) error {
	for _, entry := range m {
		if entry.Key == key {
			return rest.Meta{key: entry.Value}.Get(key, v)
		}
	}
	return fmt.Errorf("wordpress: meta %q: %w", key, rest.ErrNotFound)
}

// MetaInput sets one custom field, and leaves the others alone.
type MetaInput struct {
	Key string `json:"key"`
	// Value deletes the field if it is nil.
	Value any `json:"value"`
	// ID picks one of several entries with the key. Without it they become one.
	ID int64 `json:"id,omitzero"`
}

// Extensions is the part of each model that WooCommerce's schema does not describe.
type Extensions struct {
	Links json.RawMessage `json:"_links,omitzero"`
	// Extra holds the members that no field took, such as those of plugins.
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// Field reads a member of Extra into v, accepting PHP's spellings. One that the reply lacks is [rest.ErrNotFound].
func (e *Extensions) Field(name string, v any) error { return rest.Meta(e.Extra).Get(name, v) }

// Dates says when an item was made and last changed. Only the GMT fields are instants.
type Dates struct {
	Created     rest.LocalTime `json:"date_created"`
	CreatedGMT  rest.Time      `json:"date_created_gmt"`
	Modified    rest.LocalTime `json:"date_modified"`
	ModifiedGMT rest.Time      `json:"date_modified_gmt"`
}

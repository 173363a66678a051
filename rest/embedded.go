package rest

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/wordpress/wordpress/internal/phpjson"
)

// Embedded reads one relation, such as "author" or "wp:term", from an item's _embedded member.
// It flattens lists of lists, and leaves out the error objects that WordPress embeds in place of
// items that the caller may not see. Items with an unreadable field are returned along with an error.
func Embedded[T any](embedded json.RawMessage, relation string) ([]T, error) {
	var relations map[string][]json.RawMessage
	if len(embedded) == 0 {
		return nil, nil
	}
	if _, err := phpjson.Unmarshal(embedded, &relations); err != nil {
		return nil, fmt.Errorf("wordpress: cannot read _embedded: %w", err)
	}
	var (
		items  []T
		faults []error
	)
	for _, entry := range relations[relation] {
		group := []json.RawMessage{entry}
		if entry[0] == '[' {
			_, _ = phpjson.Unmarshal(entry, &group) // any list reads as raw values
		}
		for _, raw := range group {
			if !isEmbeddedItem(raw) {
				continue
			}
			var item T
			faults = append(faults, decodeValue("_embedded."+relation, raw, &item))
			items = append(items, item)
		}
	}
	return items, errors.Join(faults...)
}

func isEmbeddedItem(raw []byte) bool {
	for name := range phpjson.Members(raw) {
		switch name {
		case "code", "message", "data", "additional_errors", "additional_data":
		default:
			return true
		}
	}
	return false
}

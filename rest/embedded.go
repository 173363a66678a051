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
		budget = phpjson.NewBudget(len(embedded))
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
			if err := decodeWithin(budget, "_embedded."+relation, raw, &item); err != nil && len(faults) < maxWarnings {
				faults = append(faults, err)
			}
			var fits bool
			if items, fits = phpjson.Append(budget, items, item); !fits {
				return nil, fmt.Errorf("wordpress: _embedded.%s is %w: %w", relation, ErrTooLarge, phpjson.ErrTooBig)
			}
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

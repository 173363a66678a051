package rest

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/wordpress/wordpress/internal/phpjson"
)

// Meta holds an item's registered meta or ACF fields by key. Values stay raw until they are asked for.
type Meta map[string]json.RawMessage

// Get reads the value of key into v, accepting PHP's spellings. A key that the reply
// lacks, usually because it is not registered for the REST API, is [ErrNotFound].
func (m Meta) Get(key string, v any) error {
	raw, ok := m[key]
	if !ok {
		return fmt.Errorf("wordpress: field %q: %w", key, ErrNotFound)
	}
	return decodeValue(key, raw, v)
}

// Decode reads all the values into the struct or map that v points to.
// The fields that can be read are set even when others give an error.
func (m Meta) Decode(v any) error {
	raw, err := json.Marshal(m)
	if err != nil {
		return fmt.Errorf("wordpress: meta: %w", err)
	}
	return decodeValue("meta", raw, v)
}

// decodeValue has no response to hold warnings, so an unreadable part is an error.
func decodeValue(name string, raw []byte, v any) error {
	return decodeWithin(phpjson.NewBudget(len(raw)), name, raw, v)
}

func decodeWithin(budget *phpjson.Budget, name string, raw []byte, v any) error {
	if len(raw) == 0 {
		return nil
	}
	problems, err := budget.Unmarshal(raw, v)
	for _, problem := range problems {
		err = errors.Join(err, errors.New(Warning{Path: problem.Path, Message: problem.Message}.String()))
	}
	if err != nil {
		return fmt.Errorf("wordpress: cannot read %s: %w", name, err)
	}
	return nil
}

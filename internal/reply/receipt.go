package reply

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/wordpress/wordpress/internal/phpjson"
)

// receipt is what the reply to a DELETE says.
type receipt struct {
	Deleted, Success *bool
	Status           string
	Error, Errors    json.RawMessage
}

var (
	errNotDeleted = errors.New("it does not say that the item was deleted")
	errNotTrashed = errors.New("the item came back, and is not in the trash")
)

// CheckTrashed refuses an item of WordPress's own that came back with another status.
func CheckTrashed(payload []byte) error {
	var r receipt
	if _, err := phpjson.Unmarshal(payload, &r); err == nil && r.Status != "" && r.Status != "trash" {
		return errNotTrashed
	}
	return nil
}

// CheckDeleted is lenient outside core's routes: plugins confirm with true, a sentence or the item.
func CheckDeleted(payload []byte, core bool) error {
	var r receipt
	// Any other shape leaves the receipt blank.
	if _, err := phpjson.Unmarshal(payload, &r); errors.Is(err, phpjson.ErrSyntax) {
		return err
	}
	payload = bytes.TrimSpace(payload)
	switch {
	case r.Deleted != nil && *r.Deleted:
		return nil
	case IsNotice(payload) && (core || r.Success != nil && !*r.Success || r.Error != nil || r.Errors != nil):
		return ErrNotice
	case r.Deleted != nil, core && (payload[0] != '{' || r.Status != ""):
		return errNotDeleted
	}
	switch string(payload) {
	case "false", "null", "0", "-1", `""`:
		return errNotDeleted
	}
	return nil
}

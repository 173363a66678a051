package reply

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/internal/phpjson"
)

// Why JSON with a successful status is not what a typed call asked for.
var (
	ErrNotice   = errors.New("it is a message where an item was due")
	ErrNoItem   = errors.New("it is an empty value where an item was due")
	ErrDiverted = errors.New("the request was redirected to other JSON, which is not the item")
)

// IsNotice reports JSON that is nothing but a message, as firewalls and plugins send with status 200.
// Only a caller who knows that an item or a list was due can take it for a failure.
func IsNotice(payload []byte) bool {
	members := outline(payload, true)
	return members.remark && !members.other
}

// EmptyValue returns the one spelling of payload if that is one of PHP's empty values, and otherwise "".
func EmptyValue(payload []byte) string {
	const longest = 32 // with white space
	if payload = bytes.TrimSpace(payload); len(payload) > longest {
		return ""
	}
	switch value := strings.Join(strings.Fields(string(payload)), ""); value {
	case "null", "false", `""`, "[]", "{}":
		return value
	}
	return ""
}

// IDOf returns the numeric id of an item. stated is false if it has no id member, or one that is a name.
func IDOf(payload []byte) (id int64, stated bool) {
	for name, value := range phpjson.Members(payload) {
		if name == "id" {
			text := strings.Trim(string(value()), `"`)
			id, err := strconv.ParseInt(text, 10, 64)
			return id, err == nil || text == "null" || text == "false"
		}
	}
	return 0, false
}

// IsTrashed reports an item that says it is in the trash.
func IsTrashed(payload []byte) bool {
	var r receipt
	_, err := phpjson.Unmarshal(payload, &r)
	return err == nil && r.Status == "trash"
}

// LacksID reports an object without the numeric id that WordPress's items have.
func LacksID(payload []byte) bool {
	var item struct{ ID int64 }
	_, err := phpjson.Unmarshal(payload, &item)
	return err == nil && item.ID == 0 && EmptyValue(payload) == ""
}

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

// ItemKey marks the request of a typed Get, whose caller sees the item and not the reply.
type ItemKey struct{}

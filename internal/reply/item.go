package reply

import (
	"bytes"
	"errors"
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

// LacksID reports an object without the numeric id that WordPress's items have.
func LacksID(payload []byte) bool {
	var item struct{ ID int64 }
	_, err := phpjson.Unmarshal(payload, &item)
	return err == nil && item.ID == 0 && EmptyValue(payload) == ""
}

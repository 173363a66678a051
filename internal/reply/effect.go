package reply

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/wordpress/wordpress/internal/phpjson"
)

// Effect is what a reply shows of the write that it answers.
type Effect int

// The effects, by growing doubt.
const (
	TurnedAway Effect = iota // it did not run
	Claimed                  // the status says that it ran, so it may have even if the body is of no use
	Partial                  // the item was saved, and then its meta refused
	Unknown                  // the site or a gateway broke down on the way
)

// ErrOutcomeUnknown is rest.ErrOutcomeUnknown.
var ErrOutcomeUnknown = errors.New("the write may have run")

// ErrNotRun is batch.ErrNotRun.
var ErrNotRun = errors.New("not run")

// Doubt makes err match [ErrOutcomeUnknown]. It is how callers add what only they know of a write.
func Doubt(err error) error {
	if errors.Is(err, ErrOutcomeUnknown) {
		return err
	}
	return fmt.Errorf("%w; %w", err, ErrOutcomeUnknown)
}

func effectOf(status int, fault *Fault) Effect {
	var brokeDown bool
	switch {
	case fault == nil && IsSuccess(status):
		return Claimed
	case fault == nil:
		brokeDown = status >= 500 && status != http.StatusNotImplemented
	case fault.Code == CodeOutcomeUnknown, fault.Code == CodeKeyBusy:
		brokeDown = true
	case isAboutMeta(fault):
		return Partial
	case fault.Code == "internal_server_error": // a PHP fatal error: what was saved before it stays
		brokeDown = true
	case fault.Code == "wp_die": // maintenance mode, the 503, stops a request before it starts
		brokeDown = status != http.StatusServiceUnavailable && max(status, fault.Status()) >= 500
	default: // gateways send JSON with a code too, but never WordPress's data.status
		brokeDown = status > http.StatusNotImplemented && fault.Status() == 0
	}
	if brokeDown {
		return Unknown
	}
	return TurnedAway
}

// isAboutMeta recognises the refusals that come from writing meta. One for a value that breaks its
// schema has the code of the broken rule, and is known by the name in its message, which is never translated.
func isAboutMeta(fault *Fault) bool {
	switch fault.Code {
	case "rest_invalid_stored_value", "rest_meta_database_error":
		return true
	case "rest_additional_properties_forbidden", "rest_invalid_date", "rest_invalid_email", "rest_invalid_hex_color":
		// These rules do not name the value, but an argument that breaks one is reported as rest_invalid_param.
		return true
	case "rest_cannot_update", "rest_cannot_delete":
		var data struct{ Key string }
		_, err := phpjson.Unmarshal(fault.Data, &data)
		return err == nil && data.Key != ""
	case "rest_invalid_param":
		return false
	}
	return strings.HasPrefix(fault.Code, "rest_") && strings.Contains(fault.Message, "meta.")
}

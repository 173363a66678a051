package rest

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/reply"
)

// Error is a response that is a failure: a refusal, or a reply that cannot be used.
type Error struct {
	// StatusCode is the HTTP status or, for an error sent with status 200, the one that its body states.
	StatusCode int
	// Code is WordPress's error code, such as "rest_post_invalid_id". It is empty if the reply had none.
	Code string
	// Message is WordPress's message as sent, which may hold HTML.
	Message string
	Data    ErrorData
	// Additional holds the further errors that came with this one, up to 100.
	Additional []ErrorDetail
	Response   *Response

	kind   reply.Kind
	effect reply.Effect
	cause  error // why the reply cannot be used, if it is not a refusal
}

// ErrorData is the data member of a WordPress error.
type ErrorData struct {
	Status int
	// TermID is the existing term, for term_exists and menu_exists.
	TermID int64
	// Params maps each invalid parameter to the reason, and each missing one to "".
	Params map[string]string
	// Details holds the error behind each invalid parameter.
	Details map[string]ErrorDetail
	// Raw is the whole member, which plugins fill freely.
	Raw json.RawMessage
}

// ErrorDetail is an error nested in another.
type ErrorDetail struct {
	Code    string
	Message string
	Data    ErrorData
}

// Decode reads the whole data member into v.
func (d ErrorData) Decode(v any) error { return decodeValue("data", d.Raw, v) }

// staleProofCodes turn down a nonce or a JWT, mostly with status 403.
var staleProofCodes = []string{"rest_cookie_invalid_nonce", "jwt_auth_invalid_token", "jwt_auth_obsolete_token", "jwt_auth_bad_iss", "jwt_auth_user_not_found"}

// needsLogin reports a parameter that a visitor may not use, such as status=draft. WordPress refuses it with status 400.
func (d ErrorData) needsLogin() bool {
	for _, detail := range d.Details {
		if detail.Data.Status == http.StatusUnauthorized {
			return true
		}
	}
	return false
}

// Is matches the package's sentinel errors.
func (e *Error) Is(target error) bool {
	switch target {
	case ErrNotFound:
		return e.StatusCode == http.StatusNotFound && e.Code != "" && e.Code != codeNoRoute || refusesPageNumber(e)
	case ErrNoRoute:
		return e.Code == codeNoRoute
	case ErrUnauthorized:
		return e.StatusCode == http.StatusUnauthorized || slices.Contains(staleProofCodes, e.Code) || e.Data.needsLogin()
	case ErrForbidden:
		return e.StatusCode == http.StatusForbidden
	case ErrRateLimited:
		return e.StatusCode == http.StatusTooManyRequests
	case ErrConflict:
		return e.StatusCode == http.StatusConflict || e.Code == reply.CodePostChanged
	case ErrNoCompanion:
		return e.Code == reply.CodeUnavailable
	case ErrTooLarge:
		return e.StatusCode == http.StatusRequestEntityTooLarge || errors.Is(e.cause, phpjson.ErrTooDeep) || errors.Is(e.cause, phpjson.ErrTooBig)
	case ErrNotWordPress:
		return e.isNotAPI()
	case ErrOutcomeUnknown:
		return e.effect != reply.TurnedAway
	}
	return false
}

// Unwrap returns why the reply could not be read, or nil for a refusal.
func (e *Error) Unwrap() error { return e.cause }

// AlreadyDeleted reports that a retried trash or delete found its work done: an earlier try had
// no clear outcome, and WordPress now says that the item is in the trash or does not exist.
// Delete counts that as success.
func (e *Error) AlreadyDeleted() bool {
	if e.Response == nil || !e.Response.notes().Uncertain || e.Response.notes().Method != http.MethodDelete {
		return false
	}
	switch e.Code {
	case "rest_term_invalid", "rest_widget_not_found",
		"rest_template_not_found", "rest_plugin_not_found", "rest_application_password_not_found":
		return true
	}
	return strings.HasSuffix(e.Code, "_invalid_id") || e.alreadyTrashed()
}

// alreadyTrashed allows for the prefixes that templates and plugins give the code.
func (e *Error) alreadyTrashed() bool { return strings.HasSuffix(e.Code, "_already_trashed") }

const codeNoRoute = "rest_no_route"

// effectOf adds to what a reply shows of a write what is known of its earlier tries.
func (r *Response) effectOf(shown reply.Effect) reply.Effect {
	switch notes := r.notes(); {
	case !notes.Write:
		return reply.TurnedAway
	case notes.Uncertain && shown != reply.Partial:
		return reply.Unknown
	}
	return shown
}

func (r *Response) newError(reading reply.Reading) *Error {
	e := &Error{StatusCode: r.StatusCode, Response: r, kind: reading.Kind, effect: r.effectOf(reading.Effect), cause: reading.Cause}
	if reading.Kind == reply.Data {
		// A gateway or plugin with an error format of its own.
		if e.Message = reply.Reason(reading.Payload.JSON); reply.IsSuccess(r.StatusCode) {
			var body struct{ Code string }
			_, _ = phpjson.Unmarshal(reading.Payload.JSON, &body) // any other shape has no code
			e.Code = body.Code                                    // with any other status, a foreign code could pass for ErrNotFound
		}
	}
	if fault := reading.Fault; fault != nil {
		budget := phpjson.SmallBudget(len(reading.Payload.JSON))
		e.Code, e.Message, e.Data = fault.Code, fault.Message, readErrorData(budget, fault.Data, maxDetailDepth)
		for entry := range phpjson.Elements(fault.Additional) {
			var more reply.Fault
			if _, err := budget.Unmarshal(entry, &more); err == nil {
				e.Additional = append(e.Additional, readErrorDetail(budget, more, maxDetailDepth))
			}
			if len(e.Additional) == maxAdditional {
				break
			}
		}
		if stated := fault.Status(); reply.IsSuccess(r.StatusCode) && stated >= http.StatusBadRequest {
			e.StatusCode = stated
		}
	}
	return e
}

// unreadable reports a reply that is JSON, but not the JSON that was due.
func (r *Response) unreadable(cause error) *Error {
	return &Error{StatusCode: r.StatusCode, Response: r, effect: r.effectOf(r.reading(reply.Glance).Effect), cause: cause}
}

// maxDetailDepth keeps the cost of reading nested details linear in the reply's size.
const maxDetailDepth = 3

const maxAdditional = 100

func readErrorDetail(budget *phpjson.Budget, fault reply.Fault, depth int) ErrorDetail {
	return ErrorDetail{Code: fault.Code, Message: fault.Message, Data: readErrorData(budget, fault.Data, depth)}
}

// readErrorData leaves to Raw what the budget has no room for.
func readErrorData(budget *phpjson.Budget, raw json.RawMessage, depth int) ErrorData {
	data := ErrorData{Raw: raw}
	var members struct {
		Status  int                    `json:"status"`
		TermID  int64                  `json:"term_id"`
		Params  json.RawMessage        `json:"params"`
		Details map[string]reply.Fault `json:"details"`
	}
	if _, err := budget.Unmarshal(raw, &members); err != nil {
		return data // not an object: Raw has it
	}
	data.Status, data.TermID = members.Status, members.TermID

	var missing []string
	if _, err := budget.Unmarshal(members.Params, &missing); err == nil && len(missing) > 0 {
		data.Params = map[string]string{}
		for _, name := range missing {
			data.Params[name] = ""
		}
	} else {
		_, _ = budget.Unmarshal(members.Params, &data.Params) // any other shape stays in Raw
	}
	if len(members.Details) > 0 && depth > 0 {
		data.Details = map[string]ErrorDetail{}
		for name, fault := range members.Details {
			data.Details[name] = readErrorDetail(budget, fault, depth-1)
		}
	}
	return data
}

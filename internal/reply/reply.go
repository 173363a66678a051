// Package reply tells what a response body is: data, a WordPress error, or something that is not the API.
package reply

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/wordpress/wordpress/internal/phpjson"
)

// Kind classifies a body.
type Kind int

// The kinds of body.
const (
	Data    Kind = iota // JSON that is not a WordPress error
	Refusal             // a WordPress error, whatever the status
	Empty
	HTML
	Broken // JSON that is cut short or nested too deeply
	Other  // text or bytes that are neither JSON nor HTML
)

// Reading is what a body turned out to be.
type Reading struct {
	Kind    Kind
	Payload phpjson.Payload // for Data and Refusal
	Fault   *Fault          // for Refusal
	Cause   error           // why there is no payload
}

// FromAPI reports whether the body is one that the REST API could have written.
func (r Reading) FromAPI() bool { return r.Kind == Data || r.Kind == Refusal }

// Fault is a WordPress error body, or the envelope that the usefulteam JWT plugin sends instead.
type Fault struct {
	Code       string          `json:"code"`
	Message    string          `json:"message"`
	Data       json.RawMessage `json:"data"`
	Additional []Fault         `json:"additional_errors"`
	Success    *bool           `json:"success"`
	StatusCode int             `json:"statusCode"`
}

// Status is the status that the body states, or 0.
func (f *Fault) Status() int {
	var data struct {
		Status int `json:"status"`
	}
	if _, err := phpjson.Unmarshal(f.Data, &data); err == nil && data.Status != 0 {
		return data.Status
	}
	return f.StatusCode
}

// IsSuccess reports whether status is 2xx.
func IsSuccess(status int) bool { return status >= 200 && status < 300 }

// Glance is Read, except that it takes a successful body that looks like JSON at its word, in constant time.
func Glance(status int, header http.Header, body []byte) Reading {
	if IsSuccess(status) && phpjson.LooksClean(body) {
		return classify(status, header, phpjson.Payload{JSON: body})
	}
	return Read(status, header, body)
}

// Read examines the whole body.
func Read(status int, header http.Header, body []byte) Reading {
	payload, err := phpjson.Find(body)
	switch {
	case err == nil:
		return classify(status, header, payload)
	case errors.Is(err, phpjson.ErrEmpty):
		return Reading{Kind: Empty, Cause: err}
	case errors.Is(err, phpjson.ErrTruncated), errors.Is(err, phpjson.ErrTooDeep):
		return Reading{Kind: Broken, Cause: err}
	case errors.Is(err, phpjson.ErrHTML), Labelled(header, "html"):
		return Reading{Kind: HTML, Cause: err}
	}
	return Reading{Kind: Other, Cause: err}
}

// Labelled reports whether the Content-Type names format, such as "json" or "html".
func Labelled(header http.Header, format string) bool {
	mediaType, _, _ := strings.Cut(header.Get("Content-Type"), ";")
	return strings.HasSuffix(strings.ToLower(strings.TrimSpace(mediaType)), format)
}

func classify(status int, header http.Header, payload phpjson.Payload) Reading {
	data := Reading{Kind: Data, Payload: payload}
	members := outline(payload.JSON, IsSuccess(status))
	if !members.code {
		return data
	}
	fault := new(Fault)
	if _, err := phpjson.Unmarshal(payload.JSON, fault); err != nil || fault.Code == "" {
		return data
	}
	// A gateway has codes too, such as 404 or NOT_FOUND, but not WordPress's data.
	failed := members.data || fault.Success != nil || fault.Code == strings.ToLower(fault.Code) && fault.Code[0] > '9'
	if IsSuccess(status) {
		// Plugins answer success in the same shape, so the body must show that it is an error.
		stated := fault.Status()
		headersLost := payload.Before != nil && !Labelled(header, "json")
		failed = stated >= 400 && (!members.other || fault.Message != "") || !members.other && (fault.Success != nil && !*fault.Success ||
			stated == 0 && fault.Success == nil && fault.Message != "" &&
				(headersLost || strings.HasPrefix(fault.Code, "rest_") || fault.Code == "wp_die"))
	}
	if !failed {
		return data
	}
	return Reading{Kind: Refusal, Payload: payload, Fault: fault}
}

// shape tells which members an object has.
type shape struct {
	code, data bool
	remark     bool // a message, an error or a success flag
	other      bool // one that errors do not have
}

// outline of a success stops at the first member of an ordinary item, so those pay next to nothing.
func outline(object []byte, success bool) (s shape) {
	first := true
	for name := range phpjson.Members(object) {
		switch name {
		case "code":
			s.code = true
		case "data":
			s.data = true
		case "message", "error", "errors", "success":
			s.remark = true
		case "additional_errors", "additional_data", "status", "statusCode":
		default:
			if success && (first || name == "id") {
				return shape{other: true}
			}
			s.other = true
		}
		first = false
	}
	return s
}

// MayHaveRun reports whether a write that got this failure may have taken effect all the same.
func MayHaveRun(status int, r Reading) bool {
	if r.Kind != Refusal {
		return status >= 500 && status != http.StatusNotImplemented
	}
	switch r.Fault.Code {
	case "internal_server_error": // a PHP fatal error: what was saved before it stays
		return true
	case "wp_die": // maintenance mode, the 503, stops a request before it starts
		return status != http.StatusServiceUnavailable && max(status, r.Fault.Status()) >= 500
	}
	// Gateways send JSON with a code too, but never WordPress's data.status.
	return status > http.StatusNotImplemented && r.Fault.Status() == 0
}

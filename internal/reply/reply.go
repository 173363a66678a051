// Package reply tells what a response is, and whether the write that it answers may have run.
package reply

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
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
	Effect  Effect          // if the request was a write

	status int
	body   []byte
	depth  Depth
}

// FromAPI reports whether the body is one that the REST API could have written.
func (r Reading) FromAPI() bool { return r.Kind == Data || r.Kind == Refusal }

// Fault is a WordPress error body, or the envelope that the usefulteam JWT plugin sends instead.
type Fault struct {
	Code       string          `json:"code"`
	Message    string          `json:"message"`
	Data       json.RawMessage `json:"data"`
	Additional json.RawMessage `json:"additional_errors"`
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

// Depth is how much of a body to examine.
type Depth int

// The depths.
const (
	Glance Depth = iota + 1 // take a successful body that looks like JSON at its word, in constant time
	Whole
)

// Classify says what a reply is, and whether a write that got it may have run.
func Classify(status int, header http.Header, body []byte, depth Depth) (r Reading) {
	if depth == Glance && IsSuccess(status) && phpjson.LooksClean(body) {
		r = readJSON(status, header, phpjson.Payload{JSON: body})
	} else {
		r, depth = read(status, header, body), Whole
	}
	r.Effect, r.status, r.body, r.depth = effectOf(status, r.Fault), status, body, depth
	return r
}

// Renewed is [Classify], unless r is already of this very body and deep enough. Middleware can replace a body.
func (r *Reading) Renewed(status int, header http.Header, body []byte, depth Depth) Reading {
	if r.depth >= depth && r.status == status && len(r.body) == len(body) && (len(body) == 0 || &r.body[0] == &body[0]) {
		return *r
	}
	return Classify(status, header, body, depth)
}

func read(status int, header http.Header, body []byte) Reading {
	payload, err := phpjson.Find(body)
	switch {
	case err == nil:
		return readJSON(status, header, payload)
	case errors.Is(err, phpjson.ErrEmpty):
		return Reading{Kind: Empty, Cause: err}
	case errors.Is(err, phpjson.ErrTruncated), errors.Is(err, phpjson.ErrTooDeep):
		return Reading{Kind: Broken, Cause: err}
	case errors.Is(err, phpjson.ErrHTML), Labelled(header, "html"):
		return Reading{Kind: HTML, Cause: err}
	}
	return Reading{Kind: Other, Cause: err}
}

// IsGate reports a web server that asks for a password of its own, before WordPress has seen the request.
func IsGate(status int, header http.Header, kind Kind) bool {
	return status == http.StatusUnauthorized && kind != Refusal && strings.HasPrefix(strings.ToLower(header.Get("WWW-Authenticate")), "basic")
}

// IsGzip reports a body that is still compressed.
func IsGzip(body []byte) bool { return len(body) > 2 && body[0] == 0x1f && body[1] == 0x8b }

// Labelled reports whether the Content-Type names format, such as "json" or "html".
func Labelled(header http.Header, format string) bool {
	mediaType, _, _ := strings.Cut(header.Get("Content-Type"), ";")
	return strings.HasSuffix(strings.ToLower(strings.TrimSpace(mediaType)), format)
}

func readJSON(status int, header http.Header, payload phpjson.Payload) Reading {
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

// IsLoggedIn reports the headers that WordPress and WPGraphQL give a user's reply and not a visitor's.
// A host may have replaced either one.
func IsLoggedIn(header http.Header) bool {
	return strings.Contains(header.Get("Expires"), "11 Jan 1984") ||
		slices.ContainsFunc(header["Cache-Control"], func(value string) bool { return strings.Contains(value, "no-cache, must-revalidate, max-age=0") })
}

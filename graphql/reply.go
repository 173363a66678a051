package graphql

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// received is whatever came back for one request.
type received struct {
	resp  *rest.Response
	write bool

	answer *answer           // if the body is a GraphQL reply
	items  []json.RawMessage // if it is a list, as for a batch
}

// An answer is the GraphQL reply to one operation.
type answer struct {
	data, extensions json.RawMessage // nil when absent or null
	errors           []ErrorDetail
	moreErrors       bool // the rest would have taken too much memory

	resp  *rest.Response
	write bool
}

func receive(resp *rest.Response, write bool) *received {
	reading := pipeline.Classify(resp, reply.Whole)
	r := &received{resp: resp, write: write}
	if reading.Kind != reply.Data {
		return r
	}
	if reading.Payload.Before != nil || reading.Payload.After != nil {
		_, _ = resp.JSON() // for its warning about stray output
	}
	if body := bytes.TrimSpace(reading.Payload.JSON); bytes.HasPrefix(body, []byte("[")) {
		_, _ = phpjson.Unmarshal(body, &r.items) // a list too long to hold answers nothing
	} else {
		r.answer = readAnswer(body, resp, write)
	}
	return r
}

// readAnswer returns nil unless object has errors, or has data and a successful status.
func readAnswer(object []byte, resp *rest.Response, write bool) *answer {
	a := &answer{resp: resp, write: write}
	for name, value := range phpjson.Members(object) {
		switch name {
		case "data":
			a.data = unlessNull(value())
		case "success": // wp_send_json_error's, whose data is a plugin's complaint
			if string(value()) == "false" {
				return nil
			}
		case "extensions":
			a.extensions = unlessNull(value())
		case "errors":
			a.errors, a.moreErrors = readErrors(value())
		}
	}
	if len(a.errors) == 0 && (a.data == nil || !reply.IsSuccess(resp.StatusCode)) {
		return nil
	}
	return a
}

// readErrors also accepts a lone error and bare messages, which WPGraphQL and its extensions send at times.
func readErrors(member []byte) (list []ErrorDetail, more bool) {
	budget := phpjson.SmallBudget(len(member))
	entries := phpjson.Elements(member)
	if _, err := phpjson.Unmarshal(member, new([]struct{})); err != nil {
		entries = slices.Values([][]byte{member})
	}
	for entry := range entries {
		var e ErrorDetail
		if bytes.HasPrefix(bytes.TrimSpace(entry), []byte("{")) {
			_, _ = budget.Unmarshal(entry, &e) // what cannot be read is still in the response
		} else {
			_, _ = budget.Unmarshal(entry, &e.Message)
		}
		if debug := e.Extensions["debugMessage"]; e.DebugMessage == "" && debug != nil {
			_, _ = budget.Unmarshal(debug, &e.DebugMessage) // graphql-php 15 moved it here
		}
		e.Message = cmp.Or(e.Message, "an error without a message")
		var fits bool
		if list, fits = phpjson.Append(budget, list, e); !fits {
			return append(list, ErrorDetail{Message: e.Message}, ErrorDetail{Message: "any further errors are only in the response"}), true
		}
	}
	return list, false
}

func unlessNull(value []byte) json.RawMessage {
	if value = bytes.TrimSpace(value); len(value) == 0 || string(value) == "null" {
		return nil
	}
	return value
}

// refused keeps a reply with errors out of the cache and the retry loop, unless its status asks for patience.
func refused(resp *rest.Response) bool {
	switch resp.StatusCode {
	case http.StatusRequestTimeout, http.StatusTooManyRequests,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return false
	}
	if !bytes.Contains(resp.Body, []byte(`"errors"`)) {
		return bytes.HasPrefix(resp.Body, []byte(`{"success":false`))
	}
	reading := pipeline.Classify(resp, reply.Whole)
	a := readAnswer(reading.Payload.JSON, resp, false)
	return a != nil && len(a.errors) > 0
}

func (r *received) isGraphQL() bool {
	return r.answer != nil || len(r.items) > 0 && readAnswer(r.items[0], r.resp, false) != nil
}

func (r *received) single() (*answer, error) {
	if r.answer == nil {
		return nil, r.failure()
	}
	return r.answer, nil
}

// failure explains a reply that does not answer what was asked.
func (r *received) failure() error {
	if err := r.resp.Err(); err != nil {
		return err
	}
	payload, err := r.resp.JSON()
	if err != nil {
		return err
	}
	cause := &rest.Error{StatusCode: r.resp.StatusCode, Response: r.resp, Message: "the JSON is not the GraphQL reply that was due"}
	if reason := reply.Reason(payload); reason != "" {
		cause.Message += ": " + reason
	}
	err = fmt.Errorf("%w: %w", cause, rest.ErrNotWordPress)
	if r.write {
		return reply.Doubt(err)
	}
	return err
}

// deliver decodes what there is, and reports both the reply's errors and any failure to decode.
func (a *answer) deliver(out, extensions any) error {
	var unreadable []error
	if out != nil && a.data != nil {
		unreadable = append(unreadable, a.resp.DecodePart("data", a.data, out))
	}
	if extensions != nil && a.extensions != nil {
		unreadable = append(unreadable, a.resp.DecodePart("extensions", a.extensions, extensions))
	}
	if err := errors.Join(unreadable...); err != nil {
		return errors.Join(a.err(), err)
	}
	return a.err()
}

// extensionMap reads any other shape than an object as no extensions.
func (a *answer) extensionMap() map[string]json.RawMessage {
	var extensions map[string]json.RawMessage
	_, _ = phpjson.PartBudget(len(a.extensions), len(a.resp.Body)).Unmarshal(a.extensions, &extensions)
	return extensions
}

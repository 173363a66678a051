package rest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/internal/reply"
)

// Response is a complete reply. It belongs to the caller and needs no closing.
// It prints as its status and size, and neither prints nor marshals its headers or body.
type Response struct {
	StatusCode int
	Header     http.Header
	// Body is what the site sent, stray output included.
	Body []byte
	// URL is where the reply came from, after redirects and without its query. It is empty for a cache hit.
	URL string
	// Diverted reports that a redirect took the request to an address that does not name its Route.
	// Such a reply is not cached.
	Diverted bool

	// Attempts counts the tries sent for this call, across redirects and a re-login. It is 0 for a cache hit.
	Attempts int
	// Duration is this caller's whole wait: queue, tries and pauses.
	Duration time.Duration
	// FromCache reports that the body came from the cache.
	FromCache bool
	// Stale reports a cached body that is past its TTL, served while it is renewed or because the site failed.
	Stale bool
	// Shared reports that one request answered this caller and others.
	Shared bool
	// Warnings lists what was wrong but did not fail the call. Decoding adds to it.
	Warnings []Warning

	carrier //nolint:unused // reply.NotesOf reaches it
}

type carrier = reply.Carrier //nolint:unused // it is embedded above

// Warning is a fault in a reply that the client worked around.
type Warning struct {
	// Path is the dotted path of the field concerned, such as "3.author", or empty for the reply as a whole.
	Path    string
	Message string
}

func (w Warning) String() string {
	if w.Path == "" {
		return w.Message
	}
	return w.Path + ": " + w.Message
}

// Err returns an [*Error] if the response is a failure: a status other than 2xx,
// a WordPress error sent with status 200, or an HTML page. Otherwise it returns nil.
func (r *Response) Err() error {
	depth := reply.Glance
	if r.notes().Write {
		depth = reply.Whole
	}
	reading := r.reading(depth)
	if reply.IsSuccess(r.StatusCode) && reading.Kind != reply.Refusal && reading.Kind != reply.HTML {
		return nil
	}
	return r.newError(reading)
}

// Decode reads a successful reply's JSON into v, and returns [Response.Err] for any other.
//
// It reads v's type as encoding/json does, but accepts PHP's spellings and skips stray output.
// A field that cannot be read is left alone and named in Warnings.
func (r *Response) Decode(v any) error {
	return r.decode(func(data []byte) ([]phpjson.Problem, error) { return phpjson.Unmarshal(data, v) })
}

// JSON returns the JSON in the body, whatever the status, without the stray output around it.
func (r *Response) JSON() ([]byte, error) {
	reading := r.reading(reply.Whole)
	if !reading.FromAPI() {
		return nil, r.newError(reading)
	}
	r.warnOfNoise(reading.Payload)
	return reading.Payload.JSON, nil
}

// DecodePart is [Response.Decode] for a value taken from inside the reply; path prefixes its warnings.
func (r *Response) DecodePart(path string, part []byte, v any) error {
	problems, err := phpjson.PartBudget(len(part), len(r.Body)).Unmarshal(part, v)
	return r.settle(path, problems, err)
}

const maxWarnings = 1000

// Warn adds a warning, unless it or 1,000 others are there already, and tells the client's log and hooks.
func (r *Response) Warn(w Warning) {
	if len(r.Warnings) >= maxWarnings {
		w = Warning{Message: "further warnings are not listed"}
	}
	if w.Path, w.Message = redact.Line(w.Path), redact.Line(w.Message); slices.Contains(r.Warnings, w) {
		return
	}
	r.Warnings = append(r.Warnings, w)
	if report := r.notes().OnWarning; report != nil {
		report(w.Path, w.Message)
	}
}

// Clone returns a copy that shares nothing that can be changed.
func (r *Response) Clone() *Response {
	clone := *r
	clone.Header, clone.Body, clone.Warnings = r.Header.Clone(), bytes.Clone(r.Body), slices.Clone(r.Warnings)
	clone.notes().Reading = clone.reading(reply.Glance)
	return &clone
}

func (r Response) String() string {
	return fmt.Sprintf("status %d, %d bytes", r.StatusCode, len(r.Body))
}

// GoString is String, so that %#v shows no secrets either.
func (r Response) GoString() string { return r.String() }

// LogValue is String, so that structured logs show no secrets either.
func (r Response) LogValue() slog.Value { return slog.StringValue(r.String()) }

// MarshalJSON leaves out Header and Body, which hold cookies and passwords.
func (r Response) MarshalJSON() ([]byte, error) {
	type fields Response
	return json.Marshal(struct {
		fields
		Header, Body *struct{} `json:",omitempty"`
	}{fields: fields(r)})
}

func (r *Response) notes() *reply.Notes { return reply.NotesOf(r) }

// reading changes nothing, so that goroutines can read one response together.
func (r *Response) reading(depth reply.Depth) reply.Reading {
	return r.notes().Reading.Renewed(r.StatusCode, r.Header, r.Body, depth)
}

// decode searches the body for its payload only when reading it as it stands has failed.
func (r *Response) decode(unmarshal func([]byte) ([]phpjson.Problem, error)) error {
	var problems []phpjson.Problem
	reading := r.reading(reply.Glance)
	for searched := false; ; searched = true {
		if !reply.IsSuccess(r.StatusCode) || reading.Kind != reply.Data {
			return r.newError(reading)
		}
		var err error
		if problems, err = unmarshal(reading.Payload.JSON); errors.Is(err, reply.ErrNotice) {
			return r.newError(reading)
		}
		// Noise can begin like a value of the wrong shape, too.
		if searched || !errors.Is(err, phpjson.ErrSyntax) && !errors.Is(err, phpjson.ErrShape) {
			r.warnOfNoise(reading.Payload)
			return r.settle("", problems, err)
		}
		reading = r.reading(reply.Whole)
	}
}

func (r *Response) settle(prefix string, problems []phpjson.Problem, err error) error {
	if err != nil {
		return r.unreadable(err)
	}
	var faults []error
	for _, problem := range problems {
		w := Warning{Path: problem.Path, Message: problem.Message}
		if prefix != "" && w.Path != "" {
			w.Path = "." + w.Path
		}
		w.Path = prefix + w.Path
		r.Warn(w)
		if r.notes().Strict {
			faults = append(faults, errors.New(w.String()))
		}
	}
	if faults != nil {
		return r.unreadable(errors.Join(faults...))
	}
	return nil
}

// warnOfNoise does not quote the noise: a PHP stack trace can hold a password.
func (r *Response) warnOfNoise(payload phpjson.Payload) {
	if payload.Before != nil || payload.After != nil {
		r.Warn(Warning{Message: fmt.Sprintf("skipped stray output around the JSON (%d bytes before, %d after), such as a PHP warning, byte order mark or cache comment",
			len(payload.Before), len(payload.After))})
	}
}

package graphql

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/wordpress/wordpress/batch"
	"github.com/wordpress/wordpress/internal/redact"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// Conditions to test for with errors.Is.
var (
	// ErrNotInstalled means that WPGraphQL answers at none of the addresses tried.
	ErrNotInstalled = errors.New("the WPGraphQL plugin is not installed or not active, or its endpoint was renamed")
	// ErrNotRun matches the error of an operation that a batch stopped short of. It is safe to send again.
	// It is the same error as for a REST batch.
	ErrNotRun = batch.ErrNotRun
	// ErrCursorLost means that a connection cannot be followed to its end.
	ErrCursorLost = errors.New("the site did not continue from the cursor")
)

// Error is a reply with errors, whatever its HTTP status.
// It wraps a [*rest.Error], so the sentinel errors of package rest apply to it.
type Error struct {
	// Errors has at least one entry.
	Errors []ErrorDetail
	// Partial reports that data came with the errors. Fields that failed are null in it.
	Partial bool
	// Extensions holds the members of the reply's extensions.
	Extensions map[string]json.RawMessage
	Response   *rest.Response

	outcomeUnknown bool
}

// ErrorDetail is one entry in a reply's errors. WPGraphQL gives them no codes.
type ErrorDetail struct {
	// Message is the text as sent, which may be HTML-escaped.
	Message string `json:"message"`
	// DebugMessage is the cause behind "Internal server error", sent when the site is in debug mode.
	DebugMessage string `json:"debugMessage,omitzero"`
	// Path leads to the field that failed. It is empty if the operation failed as a whole.
	Path       Path                       `json:"path,omitzero"`
	Locations  []Location                 `json:"locations,omitzero"`
	Extensions map[string]json.RawMessage `json:"extensions,omitzero"`
}

// Path holds field names and, in decimal, list positions. No name begins with a digit.
type Path []string

// String joins the path with dots, as in "posts.nodes.0.title".
func (p Path) String() string { return strings.Join(p, ".") }

// Location is a place in the document, counted from 1.
type Location struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

// String returns the field or place concerned, the message and its cause.
func (e ErrorDetail) String() string {
	text := html.UnescapeString(e.Message)
	if e.DebugMessage != "" {
		text += " (" + e.DebugMessage + ")"
	}
	switch {
	case len(e.Path) > 0:
		text = e.Path.String() + ": " + text
	case len(e.Locations) > 0:
		text = fmt.Sprintf("line %d, column %d: %s", e.Locations[0].Line, e.Locations[0].Column, text)
	}
	return redact.Line(text)
}

func (e *Error) Error() string { return e.Unwrap().Error() }

// GoString is Error, so that %#v shows no secrets either.
func (e *Error) GoString() string { return e.Error() }

// LogValue is Error.
func (e *Error) LogValue() slog.Value { return slog.StringValue(e.Error()) }

// MarshalJSON writes the text of Error, and Partial. The entries as sent can repeat the operation's variables.
func (e *Error) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Error   string
		Partial bool
	}{e.Error(), e.Partial})
}

// maxListed is more entries than fit in an error's text.
const maxListed = 20

// Unwrap returns the reply as an error that is or wraps a [*rest.Error].
func (e *Error) Unwrap() error {
	var entries []string
	for _, entry := range e.Errors[:min(len(e.Errors), maxListed)] {
		entries = append(entries, entry.String())
	}
	text := strings.Join(entries, "; ")
	if len(e.Errors) > 1 {
		text = fmt.Sprintf("%d errors: %s", len(e.Errors), text)
	}
	wrapped := &rest.Error{Message: html.EscapeString(text)} // or "<EOF>" would be taken for a tag
	if e.Response != nil {
		wrapped.StatusCode, wrapped.Response = e.Response.StatusCode, e.Response
	}
	if e.outcomeUnknown {
		return reply.Doubt(wrapped)
	}
	return wrapped
}

func (a *answer) err() error {
	if len(a.errors) == 0 {
		return nil
	}
	return &Error{
		Errors: a.errors, Partial: a.data != nil, Extensions: a.extensionMap(),
		Response: a.resp, outcomeUnknown: a.mayHaveWritten(),
	}
}

// maskedException stands for any exception outside debug mode. It is never translated.
const maskedException = "Internal server error"

// mayHaveWritten reports whether a mutation may have taken effect although the reply does not show it.
func (a *answer) mayHaveWritten() bool {
	switch {
	case !a.write:
		return false
	case reply.NotesOf(a.resp).Uncertain && a.resp.Attempts > 1:
		return true
	case a.resp.StatusCode >= http.StatusInternalServerError:
		// WPGraphQL sends 500 for any exception, before or after it has run the operation.
		_, overLimit := a.batchLimit()
		return !overLimit && !a.isSyntaxError()
	}
	// An exception inside the mutation's resolver leaves what was saved before it.
	return a.moreErrors || slices.ContainsFunc(a.errors, func(e ErrorDetail) bool { return e.Message == maskedException && len(e.Path) <= 1 })
}

// says reports whether the operation failed as a whole, with a message that begins with prefix.
func (a *answer) says(prefix string) bool {
	return a.data == nil && len(a.errors) > 0 && strings.HasPrefix(a.errors[0].Message, prefix)
}

// failedWhole reports one error that is about the request, and no place in its document.
func (a *answer) failedWhole() bool {
	return a.data == nil && len(a.errors) == 1 && len(a.errors[0].Path) == 0 && len(a.errors[0].Locations) == 0
}

func (a *answer) isSyntaxError() bool { return a.says("Syntax Error") }

package graphql

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/wordpress/wordpress/internal/phpjson"
)

// Op is one operation of a [Service.Batch].
type Op struct {
	// Document is the text of a query or mutation.
	Document string
	// ID names a saved document, in place of Document.
	ID string
	// Mutation says that the saved document writes. A mutation in Document is recognised without it.
	Mutation bool
	// Name picks one operation from a document that has several.
	Name string
	// Variables is nil, a map or a struct.
	Variables any
	// Out is a pointer that receives the reply's data, or nil.
	Out any
}

// A message is an operation as it is sent.
type message struct {
	Query         string          `json:"query,omitzero"`
	QueryID       string          `json:"queryId,omitzero"`
	Variables     json.RawMessage `json:"variables,omitzero"`
	OperationName string          `json:"operationName,omitzero"`
	Extensions    json.RawMessage `json:"extensions,omitzero"`

	write bool
}

// message finds the caller's mistakes before anything is sent.
func (op Op) message() (message, error) {
	msg := message{
		Query:         strings.TrimPrefix(op.Document, byteOrderMark),
		QueryID:       strings.TrimSpace(op.ID),
		OperationName: strings.TrimSpace(op.Name),
	}
	switch {
	case msg.Query != "" && msg.QueryID != "":
		// Smart Cache would save the text under that id.
		return msg, errors.New("both a document and the id of a saved one were given")
	case strings.TrimSpace(msg.Query) == "" && msg.QueryID == "":
		return msg, errors.New("the document, or the id of a saved one, is empty")
	case !utf8.ValidString(msg.Query):
		return msg, errors.New("the document is not valid UTF-8")
	}
	if err := checkPointer("out", op.Out); err != nil {
		return msg, err
	}
	msg.write = op.Mutation || mayWrite(msg.Query, msg.OperationName)
	var err error
	msg.Variables, err = encodeVariables(op.Variables)
	return msg, err
}

// encodeVariables returns a JSON object, or nil when there are no variables.
func encodeVariables(variables any) (json.RawMessage, error) {
	encoded, err := phpjson.Marshal(variables)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot encode the variables: %w", err)
	case string(encoded) == "null" || string(encoded) == "{}":
		return nil, nil
	case encoded[0] != '{':
		return nil, fmt.Errorf("the variables must be a map or a struct, not %T", variables)
	}
	return encoded, nil
}

func checkPointer(what string, out any) error {
	if v := reflect.ValueOf(out); out != nil && (v.Kind() != reflect.Pointer || v.IsNil()) {
		return fmt.Errorf("%s must be a non-nil pointer, not %T", what, out)
	}
	return nil
}

// params is the message as the parameters of a GET.
func (m message) params() url.Values {
	params := url.Values{}
	for name, value := range map[string]string{
		"query": m.Query, "queryId": m.QueryID, "operationName": m.OperationName,
		"variables": string(m.Variables), "extensions": string(m.Extensions),
	} {
		if value != "" {
			params.Set(name, value)
		}
	}
	return params
}

func prefixed(err error) error { return fmt.Errorf("wordpress: GraphQL: %w", err) }

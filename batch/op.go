package batch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/internal/kept"
	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// Op is one write. Of the options that its constructors take, those that set parameters and
// headers apply, such as [rest.Fields] and [rest.Param], and so does [rest.IdempotencyKey].
// The input is encoded when the batch runs.
type Op struct{ req *rest.Request }

// Create adds an item to the collection at route, such as "/wp/v2/posts".
func Create(route string, input any, opts ...rest.Option) Op {
	return Request(rest.Request{Method: http.MethodPost, Route: route, Body: input}, opts...)
}

// Update changes the fields that input sets and leaves the rest alone.
func Update(route string, id int64, input any, opts ...rest.Option) Op {
	return Request(rest.Request{Method: http.MethodPut, Route: itemRoute(route, id), Body: input}, opts...)
}

// Trash moves an item to the trash.
func Trash(route string, id int64, opts ...rest.Option) Op {
	return Request(rest.Request{Method: http.MethodDelete, Route: itemRoute(route, id)}, opts...)
}

// Delete removes an item for good. Its result holds the item as it was.
func Delete(route string, id int64, opts ...rest.Option) Op {
	return Request(rest.Request{Method: http.MethodDelete, Route: itemRoute(route, id), Query: url.Values{"force": {"true"}}}, opts...)
}

// Request is any other write, such as one to a widget or a plugin's route.
// It uses req's Method, Route, Query, Header and Body.
func Request(req rest.Request, opts ...rest.Option) Op { return Op{req.With(opts...)} }

// String returns the method and the route.
func (op Op) String() string {
	if op.req == nil {
		return "empty operation"
	}
	return op.req.String()
}

func itemRoute(route string, id int64) string {
	return cleanRoute(route) + "/" + strconv.FormatInt(id, 10)
}

func cleanRoute(route string) string { return "/" + strings.Trim(strings.TrimSpace(route), "/") }

// keyHeader gives the companion plugin an operation's own key.
const keyHeader = "X-Wpgo-Key"

// wireOp is an operation as the batch route takes it.
type wireOp struct {
	Method  string          `json:"method"`
	Path    string          `json:"path"`
	Body    json.RawMessage `json:"body,omitempty"`
	Headers http.Header     `json:"headers,omitempty"`

	route   string
	input   kept.Input
	deletes bool // for good, so the reply is a confirmation around the item
}

// encode gives the operation the shared parameters that it does not set itself.
func (op Op) encode(shared url.Values) (wireOp, error) {
	req := op.req
	if req == nil {
		return wireOp{}, errors.New("make it with Create, Update, Trash, Delete or Request")
	}
	w := wireOp{Method: strings.ToUpper(req.Method), Headers: http.Header{}}
	for name, values := range req.Header {
		for _, value := range values {
			w.Headers.Add(name, value) // under its canonical name
		}
	}
	if key, given := req.Value(reply.KeyKey{}).(string); given && strings.TrimSpace(key) == "" {
		return w, errors.New("the idempotency key is empty")
	} else if given {
		w.Headers.Set(keyHeader, reply.KeyDigest(key))
	}
	switch w.Method {
	case http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete:
	default:
		return w, errors.New("a batch takes only POST, PUT, PATCH and DELETE")
	}
	if req.Auth != nil || req.Anonymous || pipeline.HasCredentials(w.Headers) {
		return w, errors.New("a whole batch runs as one user; give the credentials to Run")
	}
	var err error
	// Unlike a web server, the batch route does not unescape paths.
	if w.route, err = url.PathUnescape(cleanRoute(req.Route)); err != nil || w.route == "/" || strings.ContainsAny(w.route, "?#") || strings.Contains(w.route, "://") {
		return w, errors.New("the route must be a path from the API root, without a query")
	}
	if w.Body, err = encodeBody(req.Body); err != nil {
		return w, err
	}

	query := url.Values{}
	maps.Copy(query, shared)
	maps.Copy(query, req.Query)
	own := path.Base(w.route)
	if _, notItem := strconv.ParseInt(own, 10, 64); notItem == nil || w.Method != http.MethodPost {
		if err := phpform.CheckID(own, query, w.Body); err != nil {
			return w, err
		}
	}
	if force := query.Get("force"); w.Method == http.MethodDelete && (force == "true" || force == "1") {
		w.deletes = true
		query.Del("_fields") // it would empty the confirmation
	}
	if w.input = kept.InputOf([]byte(w.Body)).Under(query); w.input != nil && len(phpform.Names(query, "_fields")) > 0 {
		query = (&rest.Request{Query: query}).With(rest.Fields(w.input.Fields(w.route)...)).Query
	}
	w.Path = w.route
	if len(query) > 0 {
		w.Path = string(phpform.Append([]byte(w.route+"?"), query))
	}
	return w, nil
}

// encodeBody returns a JSON object, or nil for no body. Anything else would fail the whole batch.
func encodeBody(input any) (json.RawMessage, error) {
	switch given := input.(type) {
	case []byte:
		input = json.RawMessage(given)
	case rest.Bytes, rest.Form, rest.Stream, rest.Multipart, *rest.Bytes, *rest.Stream, *rest.Multipart:
		return nil, fmt.Errorf("a batch carries only JSON, not a %T", input)
	}
	body, err := phpjson.Marshal(input)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot encode the input: %w", err)
	case string(body) == "null":
		return nil, nil
	case !bytes.HasPrefix(body, []byte("{")):
		return nil, fmt.Errorf("the input must be a JSON object, which this %T is not", input)
	}
	return body, nil
}

package outbox

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/internal/kept"
	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// Write is one change to a site. Of the options that its constructors take, those that set parameters
// and headers apply, such as [rest.Fields] and [rest.Param]. The input is encoded when it is enqueued.
type Write struct {
	kind kind
	id   int64
	req  *rest.Request // with the collection's route, if there is an id
}

type kind string

const (
	kindCreate kind = "create"
	kindUpdate kind = "update"
	kindTrash  kind = "trash"
	kindDelete kind = "delete"
	kindOther  kind = "other"
)

// Create adds an item to the collection at route, such as "/wp/v2/posts".
func Create(route string, input any, opts ...rest.Option) Write {
	return Write{kind: kindCreate, req: (&rest.Request{Method: http.MethodPost, Route: route, Body: input}).With(opts...)}
}

// Update changes the fields that input sets and leaves the rest alone.
func Update(route string, id int64, input any, opts ...rest.Option) Write {
	return Write{kindUpdate, id, (&rest.Request{Method: http.MethodPut, Route: route, Body: input}).With(opts...)}
}

// Trash moves an item to the trash.
func Trash(route string, id int64, opts ...rest.Option) Write {
	return Write{kindTrash, id, (&rest.Request{Method: http.MethodDelete, Route: route}).With(opts...)}
}

// Delete removes an item for good.
func Delete(route string, id int64, opts ...rest.Option) Write {
	return Write{kindDelete, id, (&rest.Request{Method: http.MethodDelete, Route: route}).With(opts...)}
}

// Request is any other write, such as an upload, or one to the settings or a plugin's route.
// It uses req's Method, Route, Query, Header and Body, which cannot be a stream.
func Request(req rest.Request, opts ...rest.Option) Write {
	return Write{kind: kindOther, req: req.With(opts...)}
}

// A request is a [Write] as it is stored.
type request struct {
	Kind   kind        `json:"kind"`
	Method string      `json:"method"`
	Route  string      `json:"route"`
	ID     int64       `json:"id,omitzero"`
	Query  url.Values  `json:"query,omitempty"`
	Header http.Header `json:"header,omitempty"`

	body []byte
}

var (
	coreCollection = regexp.MustCompile(`^/wp/v2/[^/]+$`)
	// numberedItem finds the item that a route is about, as /wp/v2/posts/7 is for /wp/v2/posts/7/autosaves.
	numberedItem = regexp.MustCompile(`^(/[^/]+/[^/]+/.+?/\d+)(/|$)`)
)

// encode refuses now what the client would refuse later, when nobody is there to see it.
func (w Write) encode() (*request, error) {
	if w.req == nil {
		return nil, errors.New("make the write with Create, Update, Trash, Delete or Request")
	}
	given := *w.req
	given.Route = strings.TrimRight(strings.TrimSpace(given.Route), "/")
	req, err := new(pipeline.Defaults).Prepare(&given, nil)
	switch {
	case given.Auth != nil || given.Anonymous:
		return nil, errors.New("a write has no credentials of its own; enqueue it under a site name whose client has them")
	case err != nil:
		return nil, err
	case given.URL != "" || given.Route == "":
		return nil, errors.New("a write needs a route, such as /wp/v2/posts")
	case !req.IsWrite():
		return nil, fmt.Errorf("%s is not a write", req)
	case req.Value(reply.KeyKey{}) != nil || req.Header.Get("Idempotency-Key") != "":
		return nil, errors.New("a write takes no idempotency key, since its key in the outbox does that job")
	case w.id <= 0 && w.kind != kindCreate && w.kind != kindOther:
		return nil, fmt.Errorf("%d is not the id of an item", w.id)
	}
	req.Header.Del("User-Agent") // that and Accept are the client's to add
	req.Header.Del("Accept")
	req.Header.Del("Cache-Control")
	r := &request{Kind: w.kind, Method: req.Method, Route: req.Route, ID: w.id, Query: req.Query, Header: req.Header}
	if body, inMemory := req.Body.(rest.Bytes); inMemory {
		r.body = body.Data
	} else if req.Body != nil {
		return nil, errors.New("a stream cannot be stored; give the body as rest.Bytes")
	}
	if coreCollection.MatchString(r.Route) && kept.IsCreate(r.Method, r.Route) {
		r.Kind = kindCreate
	}
	if r.Kind == kindUpdate && r.input() != nil {
		if err := phpform.CheckID(strconv.FormatInt(r.ID, 10), r.Query, json.RawMessage(r.body)); err != nil {
			return nil, err
		}
	}
	return r, r.checkForSecrets()
}

func (r *request) isJSON() bool { return strings.Contains(r.Header.Get("Content-Type"), "json") }

// input returns nil unless the body is a JSON object.
func (r *request) input() kept.Input {
	if !r.isJSON() {
		return nil
	}
	return kept.InputOf(r.body)
}

func (r *request) sentBody() any {
	if r.body == nil {
		return nil
	}
	return r.body
}

func (r *request) fullRoute() string {
	if r.ID == 0 {
		return r.Route
	}
	return r.Route + "/" + strconv.FormatInt(r.ID, 10)
}

// lane names what the write keeps its order with: its item, or else its route. A new item has a lane to itself.
func (r *request) lane(token string) string {
	route := strings.ToLower(r.fullRoute()) // as WordPress matches routes
	if item := numberedItem.FindStringSubmatch(route); item != nil {
		return item[1]
	} else if r.Kind == kindCreate {
		return token
	}
	return route
}

// digest tells the same write from another, whatever the order of its members.
func (r *request) digest() string {
	sum := sha256.New()
	encoder := json.NewEncoder(sum)
	_ = encoder.Encode(r) // these hold only what JSON can
	if input := r.input(); input != nil {
		_ = encoder.Encode(input)
	} else {
		sum.Write(r.body)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

package graphql

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

// Adapter takes the place of the HTTP client in a GraphQL library such as genqlient,
// so that the library's operations run through a [Service].
type Adapter struct {
	service *Service
	opts    []rest.Option
}

// Adapter returns an adapter that applies opts to every operation.
func (s *Service) Adapter(opts ...rest.Option) *Adapter {
	return &Adapter{service: s, opts: slices.Clone(opts)}
}

// Do runs the operation in req's JSON body as [Service.Query] would, ignoring req's URL and headers.
//
// A GraphQL reply with status 200 is returned, less any stray output, for the library to decode, errors
// included. Any other reply, and a mutation of unknown outcome, gives the error that Query would return.
func (a *Adapter) Do(req *http.Request) (*http.Response, error) {
	op, err := readOp(req)
	if err != nil {
		return nil, prefixed(err)
	}
	c, err := a.service.begin(a.opts)
	if err != nil {
		return nil, err
	}
	got, err := c.run(sitepin.Hold(req.Context()), op)
	if err != nil {
		return nil, err
	}
	if err := got.deliver(nil, c.extensions); err != nil && (got.resp.StatusCode != http.StatusOK || errors.Is(err, rest.ErrOutcomeUnknown)) {
		return nil, err
	}
	body, err := got.resp.JSON()
	if err != nil {
		return nil, err
	}
	return &http.Response{
		Status: "200 OK", StatusCode: http.StatusOK, Request: req,
		Header: http.Header{"Content-Type": {"application/json"}},
		Body:   io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)),
	}, nil
}

func readOp(req *http.Request) (Op, error) {
	if req.Body == nil {
		return Op{}, errors.New("the adapter needs the operation as a JSON body; to send queries by GET, give it the ByGET option")
	}
	defer req.Body.Close()
	var msg message
	if err := json.NewDecoder(req.Body).Decode(&msg); err != nil {
		return Op{}, fmt.Errorf("the adapter cannot read the operation: %w", err)
	}
	return Op{Document: msg.Query, Name: msg.OperationName, Variables: msg.Variables}, nil
}

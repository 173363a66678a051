package wptest

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/wordpress/wordpress/wptest/internal/php"
)

const graphQLBatchLimit = 10

// GraphQLRequest is one GraphQL operation that the site received.
type GraphQLRequest struct {
	Query string
	// OperationName is the one sent, or else that of the first operation in Query.
	OperationName string
	// Variables holds numbers as json.Number.
	Variables map[string]any
}

// GraphQLReply answers an operation. As with WPGraphQL, the status is 200 even with errors.
type GraphQLReply struct {
	// Data is anything that encoding/json accepts, such as a json.RawMessage. Nil leaves it out.
	Data   any
	Errors []GraphQLError
}

// GraphQLError is an entry in a reply's errors.
type GraphQLError struct {
	Message string `json:"message"`
	// Path holds field names and list positions.
	Path []any `json:"path,omitempty"`
}

type graphQLHandler = func(context.Context, GraphQLRequest) GraphQLReply

// HandleGraphQL answers the operations with this name, or with "" all that have no handler of their
// own. The site does not run queries; the handler, which may call the Server, supplies the reply.
//
// Until the first call the site is one without WPGraphQL. After it, an operation without a handler
// fails the test.
func (s *Server) HandleGraphQL(operation string, handler func(context.Context, GraphQLRequest) GraphQLReply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.graphQL = with(s.graphQL, operation, handler)
}

func graphQLFailure(status int, message string) *reply {
	return &reply{status: status, body: php.Obj("errors", []GraphQLError{{Message: message}})}
}

func (c *call) serveGraphQL(path string) *reply {
	c.mu.RLock()
	handlers := c.graphQL
	c.mu.RUnlock()
	if handlers == nil {
		return c.page(&url.URL{Path: path})
	}
	_ = c.authenticate() // here a bad token is merely anonymous
	_, address, _ := strings.Cut(c.URL, "://")
	return c.graphQLRequest(handlers).set("X-GraphQL-URL", address+graphQLRoute)
}

func (c *call) graphQLRequest(handlers map[string]graphQLHandler) *reply {
	if c.method == http.MethodGet {
		return c.graphQLOperation(handlers, c.query)
	}
	if !strings.HasPrefix(c.header.Get("Content-Type"), "application/json") {
		return graphQLFailure(http.StatusUnsupportedMediaType, "A POST must be application/json.")
	}
	body, err := php.Decode(c.body)
	if err != nil {
		return graphQLFailure(http.StatusInternalServerError, "The body is not valid JSON.")
	}
	batch, isBatch := body.([]any)
	if !isBatch {
		return c.graphQLOperation(handlers, body)
	}
	if len(batch) > graphQLBatchLimit {
		return graphQLFailure(http.StatusInternalServerError, "The batch has too many operations.")
	}
	for i, operation := range batch {
		answer := c.graphQLOperation(handlers, operation)
		if answer.failed() {
			return answer
		}
		batch[i] = answer.body
	}
	return success(batch)
}

var operationStart = regexp.MustCompile(`(?m)^\s*(query|mutation)\b\s*(\w*)`)

// graphQLObject reads a parameter that is an object, or in a GET the JSON text of one.
func graphQLObject(v any) map[string]any {
	if text, ok := v.(string); ok {
		v, _ = php.Decode([]byte(text))
	}
	object, _ := v.(map[string]any)
	return object
}

func (c *call) graphQLOperation(handlers map[string]graphQLHandler, operation any) *reply {
	c.params = graphQLObject(operation)
	if c.has("queryId") || graphQLObject(c.params["extensions"])["persistedQuery"] != nil {
		return graphQLFailure(http.StatusOK, "Persisted queries are not supported by this server")
	}
	request := GraphQLRequest{Query: c.str("query"), OperationName: c.str("operationName"), Variables: graphQLObject(c.params["variables"])}
	if request.Query == "" {
		return graphQLFailure(http.StatusOK, "The request has no query.")
	}
	if request.Query == "{viewer{id}}" && c.user == nil { // how the client confirms that its credentials were ignored
		return success(json.RawMessage(`{"data":{"viewer":null}}`))
	}
	for _, start := range operationStart.FindAllStringSubmatch(request.Query, -1) {
		request.OperationName = cmp.Or(request.OperationName, start[2])
		if start[1] == "mutation" && start[2] == request.OperationName && c.method == http.MethodGet {
			return graphQLFailure(http.StatusOK, "A GET cannot run a mutation.")
		}
	}
	handler := handlers[request.OperationName]
	if handler == nil {
		handler = handlers[""]
	}
	if handler == nil {
		return c.notModelled("the GraphQL operation %q; supply it with Server.HandleGraphQL", request.OperationName)
	}
	answer := handler(c.handlerContext(), request)
	body, err := json.Marshal(struct {
		Errors []GraphQLError `json:"errors,omitempty"`
		Data   any            `json:"data,omitempty"`
	}{answer.Errors, answer.Data})
	if err != nil {
		return c.notModelled("this reply to the GraphQL operation %q: %v", request.OperationName, err)
	}
	return success(json.RawMessage(body))
}

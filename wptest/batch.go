package wptest

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/wordpress/wordpress/wptest/internal/php"
	"github.com/wordpress/wordpress/wptest/internal/schema"
)

const batchLimit = 25

func (s *Server) routeBatch() {
	request := schema.Object.With("properties", map[string]any{
		"method":  map[string]any(schema.Enum("POST", "PUT", "PATCH", "DELETE").Default("POST")),
		"path":    map[string]any(schema.String.Required()),
		"body":    map[string]any(schema.Object),
		"headers": map[string]any(schema.Object),
	})
	s.addRoute(route{pattern: "/batch/v1", endpoints: []*endpoint{{
		methods: creating, handle: (*call).batch, unlocked: true,
		args: args{
			"validation": schema.Enum("require-all-validate", "normal").Default("normal"),
			"requests":   schema.List(request).With("maxItems", batchLimit).Required(),
		},
	}}})
}

// batch validates every item, then runs them one by one. Nothing is rolled back.
func (c *call) batch() *reply {
	var items []*call
	var responses []any
	var invalid bool
	for _, request := range elements[map[string]any](c.params["requests"]) {
		method, _ := request["method"].(string)
		route, query, _ := strings.Cut(request["path"].(string), "?")
		item := c.newCall(c.ctx, cmp.Or(method, http.MethodPost), route, query, nil, nil)
		item.user, item.batched = c.user, true
		item.batchBody, _ = request["body"].(map[string]any)
		items = append(items, item)

		var response any
		if failure := item.validate(); failure != nil {
			invalid, response = true, failure.envelope()
		}
		responses = append(responses, response)
	}
	if invalid && c.str("validation") == "require-all-validate" {
		return &reply{status: http.StatusMultiStatus, body: php.Obj("failed", "validation", "responses", responses)}
	}
	for i, item := range items {
		if responses[i] == nil {
			responses[i] = item.dispatch().envelope()
		}
	}
	return &reply{status: http.StatusMultiStatus, body: php.Obj("responses", responses)}
}

func (c *call) validate() *reply {
	if c.handledPath() != "" {
		return c.notModelled("%s %s in a batch, because that route comes from Server.Handle", c.method, c.route)
	}
	c.mu.RLock()
	defer c.mu.RUnlock()
	_, _, failure := c.resolve()
	return failure
}

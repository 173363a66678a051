package site

import (
	"encoding/json"
	"slices"
	"strings"
)

// Routes maps each route's pattern, a PHP regular expression such as
// `/wp/v2/posts/(?P<id>[\d]+)`, to its description.
type Routes map[string]Route

// Route describes what can be done at one path.
type Route struct {
	Namespace string     `json:"namespace"`
	Methods   []string   `json:"methods"`
	Endpoints []Endpoint `json:"endpoints"`
	// Schema describes the route's items. It is set by [IndexService.Describe] and
	// under [IncludeSchemas], for routes that have one.
	Schema *Schema `json:"schema,omitzero"`

	Links json.RawMessage            `json:"_links,omitzero"`
	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// Endpoint returns the endpoint that answers an HTTP method, if there is one.
func (r Route) Endpoint(method string) (Endpoint, bool) {
	for _, endpoint := range r.Endpoints {
		if slices.Contains(endpoint.Methods, strings.ToUpper(method)) {
			return endpoint, true
		}
	}
	return Endpoint{}, false
}

// Endpoint is one operation of a route.
type Endpoint struct {
	Methods []string `json:"methods"`
	// Args describes the parameters by name, those in the path included.
	Args       map[string]Schema `json:"args"`
	AllowBatch AllowBatch        `json:"allow_batch,omitzero"`

	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// AllowBatch says which versions of the batch API accept an endpoint.
type AllowBatch struct {
	V1 bool `json:"v1"`
}

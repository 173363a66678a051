package batch

import (
	"context"
	"net/http"
	"slices"

	"github.com/wordpress/wordpress/rest"
)

// description is what OPTIONS says about a route.
type description struct {
	Endpoints []struct {
		Methods []string            `json:"methods"`
		Args    map[string]argument `json:"args"`
	} `json:"endpoints"`
}

type argument struct {
	MaxItems int `json:"maxItems"`
	Items    struct {
		Enum []any `json:"enum"`
	} `json:"items"`
}

// describe returns an empty description on any failure: hosts block OPTIONS, and there are defaults to go by.
func (s *Service) describe(ctx context.Context, base *rest.Request, route string) description {
	req := base.Clone()
	req.Method, req.Route, req.Query = http.MethodOptions, route, nil
	req.Capture, req.OnProgress, req.NoCache = nil, nil, true
	described, err := rest.Send[description](ctx, s.client, *req)
	if err != nil {
		return description{}
	}
	return *described
}

func (d description) arg(method, name string) argument {
	for _, endpoint := range d.Endpoints {
		if slices.Contains(endpoint.Methods, method) {
			return endpoint.Args[name]
		}
	}
	return argument{}
}

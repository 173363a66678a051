package coverage_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/internal/testing/coverage"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/site"
)

// These tests show that the checker can fail, on a made-up API of birds.

const (
	birdPattern = `/birds/(?P<id>(?:[\d)]+|me))`
	birdRoutes  = `{
	"/birds": {"methods": ["GET"], "endpoints": [{"methods": ["GET"], "args": {
		"context": {"enum": ["view", "edit"]},
		"flock": {"oneOf": [{"type": "array"}, {"type": "object", "properties": {"terms": {"type": "array"}, "operator": {"type": "string"}}}]}}}]},
	"/birds/(?P<id>(?:[\\d)]+|me))": {"methods": ["PUT", "PATCH", "DELETE"], "endpoints": [
		{"methods": ["PUT", "PATCH"], "args": {"id": {"type": "integer"},
			"name": {"type": "object", "properties": {"raw": {"type": "string"}, "rendered": {"type": "string", "readonly": true}}}}},
		{"methods": ["DELETE"], "args": {"force": {"type": "boolean"}, "heir": {"type": "integer"}}}],
		"schema": {"properties": {"id": {"type": "integer"}, "secret": {"type": "string", "context": []}, "notes": {"type": "object"},
			"eggs": {"type": "array", "items": {"type": "object", "properties": {"mass": {"type": "number"}}}}}}}}`
)

type (
	bird struct {
		ID    int64          `json:"id"`
		Notes map[string]any `json:"notes"`
		Eggs  []struct {
			Mass float64 `json:"mass"`
		} `json:"eggs"`
	}
	birdQuery struct {
		Terms    []int64 `url:"flock[terms],omitempty"`
		Operator string  `url:"flock[operator],omitempty"`
	}
	birdInput struct {
		Name *string `json:"name,omitzero"`
	}
)

func birdBinding() coverage.Binding {
	return coverage.Binding{Routes: []string{"/birds", "/birds/{id}"}, Model: bird{}, Query: birdQuery{}, Input: birdInput{}, Params: []string{"heir"}}
}

type aviary struct {
	*coverage.Recorder
	client *wordpress.WordpressClient
	birds  *rest.Collection[bird, birdQuery, birdInput]
}

// newAviary serves the birds. Bird 404 is missing, and editList is the list in the edit context.
func newAviary(t *testing.T, binding coverage.Binding, editList string) aviary {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pattern, body := birdPattern, `{"id":1}`
		if strings.HasSuffix(r.URL.Path, "/birds") {
			pattern, body = "/birds", `[{"id":1}]`
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set(coverage.OperationHeader, r.Method+" "+url.PathEscape(pattern))
		switch {
		case strings.HasSuffix(r.URL.Path, "/404"):
			w.WriteHeader(http.StatusNotFound)
			body = `{"code":"no_bird","message":"Flown.","data":{"status":404}}`
		case r.URL.Query().Get("context") == "edit":
			body = editList
		}
		fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	var routes site.Routes
	expect.NoError(t, json.Unmarshal([]byte(birdRoutes), &routes))
	recorder := coverage.NewRecorder(routes, []coverage.Binding{binding})
	client := expect.Must(wordpress.Bootstrap(server.URL).WithMiddleware(recorder.Middleware).Build())(t)
	t.Cleanup(func() { client.Close() })
	return aviary{recorder, client, rest.NewCollection[bird, birdQuery, birdInput](client, "/birds")}
}

func (a aviary) exercise(t *testing.T, deleteWith ...rest.Option) {
	expect.Must(a.birds.List(t.Context(), birdQuery{}))(t)
	expect.Must(a.birds.Update(t.Context(), 1, birdInput{}))(t)
	expect.NoError(t, a.birds.Delete(t.Context(), 1, deleteWith...))
}

func (a aviary) gaps() (names []string) {
	for _, gap := range append(a.Gaps("/birds"), a.Gaps("/birds/{id}")...) {
		names = append(names, strings.TrimSpace(gap.Subject+" "+gap.Name))
	}
	return names
}

func TestCheckerNamesWhatTheTypesLack(t *testing.T) {
	type embedding struct{ bird }
	type noEggMass struct {
		ID    int64      `json:"id"`
		Notes any        `json:"notes"`
		Eggs  []struct{} `json:"eggs"`
	}
	type untyped struct {
		ID    any               `json:"id"`
		Notes json.RawMessage   `json:"notes"`
		Eggs  []json.RawMessage `json:"eggs"`
	}
	type idsOnly struct {
		Flock []int64 `url:"flock"`
	}
	for name, test := range map[string]struct {
		change func(*coverage.Binding)
		want   []string
	}{
		"nothing":                    {func(*coverage.Binding) {}, nil},
		"nothing, through embedding": {func(b *coverage.Binding) { b.Model = embedding{} }, nil},
		"a nested field":             {func(b *coverage.Binding) { b.Model = noEggMass{} }, []string{"FIELDS /birds/{id} eggs.mass"}},
		"types for its fields":       {func(b *coverage.Binding) { b.Model = untyped{} }, []string{"FIELDS /birds/{id} eggs", "FIELDS /birds/{id} id"}},
		"one form of a filter":       {func(b *coverage.Binding) { b.Query = idsOnly{} }, []string{"GET /birds flock.operator", "GET /birds flock.terms"}},
		"an input":                   {func(b *coverage.Binding) { b.Input = nil }, []string{"POST /birds/{id} name"}},
		"a declared parameter":       {func(b *coverage.Binding) { b.Params = nil }, []string{"DELETE /birds/{id} heir"}},
	} {
		t.Run(name, func(t *testing.T) {
			binding := birdBinding()
			test.change(&binding)
			a := newAviary(t, binding, `[]`)
			a.exercise(t, rest.Param("heir", "2"))
			expect.Equal(t, "gaps", a.gaps(), test.want)
		})
	}
}

func TestCheckerWantsDeclaredParametersSent(t *testing.T) {
	a := newAviary(t, birdBinding(), `[]`)
	a.exercise(t)
	expect.Equal(t, "gaps", a.gaps(), []string{"DELETE /birds/{id} heir"})
}

func TestCheckerHoldsRepliesWithoutASchemaAgainstTheModel(t *testing.T) {
	a := newAviary(t, birdBinding(), `[{"id":1,"wings":2}]`)
	a.exercise(t, rest.Param("heir", "2"))
	expect.Must(a.birds.List(t.Context(), birdQuery{}, rest.Edit()))(t)
	expect.Equal(t, "gaps", a.gaps(), []string{"REPLY /birds wings"})
}

func TestCheckerCountsOnlyTypedCallsThatSucceed(t *testing.T) {
	a := newAviary(t, birdBinding(), `[]`)
	ctx, list := t.Context(), rest.Request{Route: "/birds"}
	expect.Must(a.client.Raw(ctx, list))(t)
	expect.Must(a.client.Do(ctx, &list))(t)
	expect.Must(rest.Send[[]bird](ctx, a.client, list))(t)
	expect.NoError(t, rest.Delete(ctx, a.client, "/birds/1", rest.Param("heir", "2")))
	if _, err := a.birds.Update(ctx, 404, birdInput{}); err == nil {
		t.Fatal("updating a missing bird succeeded")
	}
	expect.Equal(t, "gaps", a.gaps(), []string{"GET /birds", "POST /birds/{id}", "DELETE /birds/{id}", "DELETE /birds/{id} force", "DELETE /birds/{id} heir"})
}

func TestCheckerCatchesWarnings(t *testing.T) {
	for name, read := range map[string]func(context.Context, aviary) error{
		"in a context that no exercise asked for": func(ctx context.Context, a aviary) error {
			_, err := a.birds.List(ctx, birdQuery{})
			return err
		},
		"from the caller's own decoding": func(ctx context.Context, a aviary) error {
			_, err := rest.Send[[]bird](ctx, a.client, rest.Request{Route: "/birds"}, rest.Edit())
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAviary(t, birdBinding(), `[{"id":"robin"}]`)
			expect.NoError(t, read(t.Context(), a))
			if warnings := a.Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0], "0.id") {
				t.Errorf("warnings = %q, want one about 0.id", warnings)
			}
		})
	}
}

func TestCheckerNamesUnboundRoutes(t *testing.T) {
	expect.Equal(t, "unbound", newAviary(t, coverage.Binding{Routes: []string{"/birds"}}, `[]`).Unbound(), []string{"/birds/{id}"})
}

func TestOnlyGapsInTheInventoryAreRequired(t *testing.T) {
	inventory := coverage.ParseInventory(newAviary(t, birdBinding(), `[]`).Inventory().String())
	expect.Equal(t, "operations", inventory.Operations(), 3)
	for gap, want := range map[coverage.Gap]bool{
		{Subject: "GET /birds"}:                            true,
		{Subject: "GET /birds", Name: "flock.terms"}:       true,
		{Subject: "FIELDS /birds/{id}", Name: "eggs.mass"}: true,
		{Subject: "POST /birds"}:                           false,
		{Subject: "GET /birds", Name: "colour"}:            false,
		{Subject: "REPLY /birds", Name: "wings"}:           false,
	} {
		expect.Equal(t, gap.String()+"required of a newer site", inventory.Requires(gap, true), want)
	}
	expect.Equal(t, "a reply's member is required of 7.1", inventory.Requires(coverage.Gap{Subject: "REPLY /birds", Name: "wings"}, false), true)
}

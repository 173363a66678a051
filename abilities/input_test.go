package abilities_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/abilities"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/wptest"
)

// order and orderSchema are also sent to a real site.
type order struct {
	Note  string            `json:"note"`
	Gift  bool              `json:"gift"`
	Total float64           `json:"total"`
	Tags  []string          `json:"tags"`
	None  []string          `json:"none"`
	Lines []line            `json:"lines"`
	Names map[string]string `json:"names"`
}

type line struct {
	ID   int64 `json:"id"`
	Paid bool  `json:"paid"`
}

const orderSchema = `{"type":"object","properties":{
	"note":{"type":"string"},"gift":{"type":"boolean"},"total":{"type":"number"},
	"tags":{"type":"array","items":{"type":"string"}},"none":{"type":"array"},
	"lines":{"type":"array","items":{"type":"object","properties":{"id":{"type":"integer"},"paid":{"type":"boolean"}}}},
	"names":{"type":"object","additionalProperties":{"type":"string"}}}}`

func awkwardOrder() order {
	o := order{
		Note: " a&b=c+d%20 \\ \"é\" 日本\n#", Total: -12.5, Tags: []string{"one, two three"}, None: []string{},
		Names: map[string]string{"a.b c": "", "7": "007", "ключ&=": "[x]"},
	}
	for i := range int64(12) { // more than ten, whose indexes sort differently as text
		o.Lines = append(o.Lines, line{ID: 1<<40 + i, Paid: i%2 == 0})
	}
	return o
}

func TestNestedInputSurvivesTheURL(t *testing.T) {
	site := wptest.NewServer(t)
	site.RegisterAbility(readonly(echo("shop/echo", orderSchema)))
	var got order
	var resp *rest.Response
	expect.NoError(t, connect(t, site).Abilities.Run(t.Context(), "shop/echo", awkwardOrder(), &got, rest.Capture(&resp)))
	expect.Equal(t, "input", got, awkwardOrder())
	expect.Equal(t, "warnings", resp.Warnings, nil)
}

func TestInputThatAURLCannotCarryIsRefused(t *testing.T) {
	var deep any = "x"
	for range 65 {
		deep = map[string]any{"a": deep}
	}
	site := wptest.NewServer(t)
	site.RegisterAbility(destructive(echo("shop/clear", orderSchema)))
	site.RegisterAbility(echo("shop/post", anyObject))
	client := connect(t, site)
	for mention, input := range map[string]any{
		`"input.tags" is null`:    map[string]any{"tags": []string(nil)},
		`"input.tags.1" is null`:  map[string]any{"tags": []any{"a", nil}},
		`"input.other" is empty`:  map[string]any{"other": []string{}},
		`the key "a]b"`:           map[string]any{"a]b": "x"},
		`the key ""`:              map[string]any{"": "x"},
		"limit of 980 values":     map[string]any{"tags": make([]string, 1200)},
		"more than 64 levels dee": deep,
	} {
		err := client.Abilities.Run(t.Context(), "shop/clear", input, nil)
		mentions(t, err, mention)
		if !errors.Is(err, abilities.ErrNotExpressible) {
			t.Errorf("got %v, want ErrNotExpressible", err)
		}
		expect.NoError(t, client.Abilities.Run(t.Context(), "shop/post", input, nil))
	}
	for _, call := range calls(site) {
		if strings.HasSuffix(call, "shop/clear/run") {
			t.Errorf("the site got %s", call)
		}
	}
}

func TestAValueThatStaysTextIsWarnedOf(t *testing.T) {
	site := wptest.NewServer(t)
	site.RegisterAbility(readonly(echo("shop/echo", `{"type":"object","properties":{
		"either":{"type":["string","integer"]},"optional":{"type":["null","integer"]}}}`)))
	var resp *rest.Response
	var got map[string]any
	input := map[string]any{"either": 1, "optional": 2, "undeclared": false}
	expect.NoError(t, connect(t, site).Abilities.Run(t.Context(), "shop/echo", input, &got, rest.Capture(&resp)))

	expect.Equal(t, "input", got, map[string]any{"either": "1", "optional": 2.0, "undeclared": "0"})
	var paths []string
	for _, w := range resp.Warnings {
		paths = append(paths, w.Path)
	}
	expect.Equal(t, "warnings", paths, []string{"input.either", "input.undeclared"})
}

func TestNilAndEmptyInputBothMeanNone(t *testing.T) {
	site := wptest.NewServer(t)
	bare := echo("shop/bare", "")
	bare.InputSchema = nil
	site.RegisterAbility(bare)
	site.RegisterAbility(readonly(echo("shop/object", anyObject)))
	client := connect(t, site)
	for _, name := range []string{"shop/bare", "shop/object"} {
		for _, input := range []any{nil, struct{}{}, (*order)(nil)} {
			expect.NoError(t, client.Abilities.Run(t.Context(), name, input, nil))
		}
	}
}

func TestInputBefore71IsNotTakenToBeConverted(t *testing.T) {
	var ran []string
	before71 := func(annotations string) *abilities.Service {
		return abilities.New(rest.DoerFunc(func(_ context.Context, req *rest.Request) (*rest.Response, error) {
			resp := &rest.Response{StatusCode: http.StatusOK, Body: []byte(`{}`)}
			if !strings.HasSuffix(req.Route, "/run") {
				resp.Body = []byte(`{"input_schema":` + orderSchema + `,"meta":{"show_in_rest":true,"annotations":` + annotations + `}}`)
			} else if ran = append(ran, req.Query.Encode()); req.Query.Has("input") {
				resp.StatusCode, resp.Body = 500, []byte(`{"code":"internal_server_error","message":"Critical error.","data":{"status":500}}`)
			}
			if req.Capture != nil {
				*req.Capture = resp
			}
			return resp, nil
		}))
	}
	reads, deletes := before71(`{"readonly":true}`), before71(`{"destructive":true,"idempotent":true}`)
	for _, input := range []any{nil, map[string]any{"gift": true}, map[string]any{"tags": []string{}}} {
		err := deletes.Run(t.Context(), "shop/order", input, nil)
		expect.Equal(t, "refused", errors.Is(err, abilities.ErrNotExpressible), true)
		mentions(t, err, "before 7.1")
	}
	expect.Equal(t, "runs", len(ran), 0)

	expect.NoError(t, deletes.Run(t.Context(), "shop/order", map[string]any{"gift": "1", "total": 3}, nil))
	var resp *rest.Response
	expect.NoError(t, reads.Run(t.Context(), "shop/order", map[string]any{"gift": true}, nil, rest.Capture(&resp)))
	expect.Equal(t, "warnings", resp.Warnings, []rest.Warning{
		{Path: "input.gift", Message: `a boolean, which WordPress before 7.1 hands to the ability as the text "1"`},
	})
	mentions(t, reads.Run(t.Context(), "shop/order", nil, nil), "before 7.1")
}

package phpjson_test

import (
	"encoding/json"
	"errors"
	"math"
	"testing"
	"time"

	"github.com/wordpress/wordpress/internal/phpjson"
)

type input struct {
	Title *string        `json:"title,omitzero"`
	Tags  []int64        `json:"tags,omitzero"`
	Child *input         `json:"child,omitzero"`
	Extra map[string]any `json:"-"`
}

type ownMethod struct {
	input
	output string
}

var errRefused = errors.New("refused")

func (o ownMethod) MarshalJSON() ([]byte, error) {
	if o.output == "" {
		return nil, errRefused
	}
	return []byte(o.output), nil
}

func TestMarshalMergesExtra(t *testing.T) {
	type extra = map[string]any
	type event struct {
		*input
		Price int   `json:"price"`
		Extra extra `json:"-"`
	}
	type tagged struct {
		input `json:"in"`
	}
	in := input{Title: new("<a>"), Extra: extra{"z": nil, "b": "&"}}
	const sent = `{"title":"\u003ca\u003e","b":"\u0026","z":null}`
	for _, c := range []struct {
		value any
		want  string
	}{
		{in, sent},
		{&in, sent},
		{extra{"requests": []struct{ Body any }{{in}, {&in}}}, `{"requests":[{"Body":` + sent + `},{"Body":` + sent + `}]}`},
		{input{Child: &in, Extra: extra{"x": in}}, `{"child":` + sent + `,"x":` + sent + `}`},
		{input{Title: new("a"), Tags: []int64{}, Extra: extra{"title": nil}}, `{"tags":[],"title":null}`},
		{input{Extra: extra{`a":1,"b`: 2}}, `{"a\":1,\"b":2}`},
		{event{input: &input{Extra: extra{"a": 1, "b": 1}}, Extra: extra{"b": 2}}, `{"price":0,"a":1,"b":2}`},
		{map[int][1]input{-1: {in}}, `{"-1":[` + sent + `]}`},
		{map[uint8]*input{1: &in, 2: nil}, `{"1":` + sent + `,"2":null}`},
		{map[time.Time]input{{}: in}, `{"0001-01-01T00:00:00Z":` + sent + `}`},
		{tagged{in}, `{"in":` + sent + `}`},
		{event{}, `{"price":0}`},
		{struct{ Extra extra }{extra{"a": 1}}, `{"Extra":{"a":1}}`},
		{ownMethod{input{Extra: extra{"a": 1}}, `{ "own": 2 }`}, `{"own":2,"a":1}`},
		{ownMethod{input{Extra: extra{"a": 1}}, `"text"`}, `"text"`},
	} {
		if got, err := phpjson.Marshal(c.value); err != nil || string(got) != c.want {
			t.Errorf("got %s, %v; want %s", got, err, c.want)
		}
	}
}

func TestMarshalEncodesAsEncodingJSON(t *testing.T) {
	values := []any{nil, time.Second, json.RawMessage(`[1, {"a": 2}]`), time.Unix(1, 0), "a\xff\u2028", []int(nil), map[string]any{"b": 1, "a": struct{}{}}, post{}}
	for _, data := range userTypeSamples {
		var value userType
		if err := json.Unmarshal([]byte(data), &value); err != nil {
			t.Fatal(err)
		}
		values = append(values, value, &value)
	}
	for _, value := range values {
		got, err := phpjson.Marshal(value)
		if want := mustMarshal(t, value); err != nil || string(got) != string(want) {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestMarshalReportsWhatItCannotEncode(t *testing.T) {
	loop := input{Extra: map[string]any{}}
	loop.Extra["self"] = loop
	for i, value := range []any{loop, make(chan int), input{Extra: map[string]any{"a": math.NaN()}}} {
		if got, err := phpjson.Marshal(value); err == nil || len(err.Error()) > 500 {
			t.Errorf("value %d: got %.80s, %.600v", i, got, err)
		}
	}
	if _, err := phpjson.Marshal(input{Extra: map[string]any{"a": ownMethod{}}}); !errors.Is(err, errRefused) {
		t.Errorf("the method's own error is lost: %v", err)
	}
}

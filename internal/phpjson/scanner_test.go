package phpjson

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// FuzzScanner holds the scanner's idea of syntax and of strings to the libraries'.
func FuzzScanner(f *testing.F) {
	for _, seed := range []string{
		`[{"id":1,"s":"a\/b\u00e9\ud83d\ude00\n","q":"7","l":["x"],"m":{"a":[1.5e-3,true,null]},"r":{"a":{}}}]`, "[{\"s\":\"\xff\\ud83d é\"}]",
		`[{"id":1},]`, `[{"id":01}]`, `[{"id":1]}`, `[{"s":"a"]`, `[{"s":"\x"}]`, "[{\"s\":\"a\nb\"}]", `[{"s":"\ud83d\u"}]`, `[{,}]`, `[{"q":"`, `[{"r":-}]`,
		`[{"p":{"p":null,"b":"YQ==","t":"2020-01-01 00:00:00","a":[1,"2"],"n":"3","z":{"0":[]}}},{"code":"a","message":"b"}]`,
		`[{"r":1.}]`, `[{"r":1e}]`, `[nul]`, `[] []`, "[]\x00", `[{"l":[ ]} , { } ]`, `["`, ``, `[{"id" 1}]`, `[{"a":"[":1}]`, `[{"m":{`,
		`[{"r":` + strings.Repeat("[", MaxDepth-2) + strings.Repeat("]", MaxDepth-2) + `}]`, `[{"m":{"a":` + strings.Repeat("[", MaxDepth) + strings.Repeat("]", MaxDepth) + `}}]`,
	} {
		f.Add([]byte(seed))
	}
	type item struct {
		ID int64
		S  string
		Q  int `json:",string"`
		L  []string
		M  map[string]any
		R  json.RawMessage
		P  *item
		B  []byte
		T  time.Time
		A  [2]float64
		N  json.Number
		X  map[string]json.RawMessage `json:"_extra"`
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		valid := jsontext.Value(data).IsValid(laxSyntax)
		if _, _, _, err := UnmarshalList[item](data, true); errors.Is(err, ErrSyntax) == valid || (checkSyntax(data) == nil) != valid {
			t.Fatalf("valid is %v, but the error is %v", valid, err)
		}
		quoted := []byte(`"` + string(data) + `"`)
		var got, want string
		if _, err := Unmarshal(quoted, &got); (err == nil) != (json.Unmarshal(quoted, &want) == nil) || got != want {
			t.Fatalf("as a string: got %q, %v; want %q", got, err, want)
		}
	})
}

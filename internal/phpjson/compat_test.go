package phpjson_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"reflect"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/wordpress/wordpress/internal/phpjson"
)

func wantAsEncodingJSON[T any](t rapid.TB, data []byte, fresh func() *T) {
	t.Helper()
	want, got := fresh(), fresh()
	if err := json.Unmarshal(data, want); err != nil {
		t.Fatalf("encoding/json: %v", err)
	}
	problems, err := phpjson.Unmarshal(data, got)
	if err != nil || problems != nil || !reflect.DeepEqual(want, got) {
		t.Fatalf("%.200s: %v, %v (-want +got):\n%s", data, problems, err, cmp.Diff(want, got, allFields))
	}
}

func zero[T any]() *T { return new(T) }

func TestRealPagesDecodeAsUnderEncodingJSON(t *testing.T) {
	for _, name := range []string{"posts-100.json", "posts-100-embed.json"} {
		wantAsEncodingJSON(t, readPage(t, name), zero[[]post])
		wantAsEncodingJSON(t, readPage(t, name), zero[any])
	}
}

func TestARealPageWithQuirksDecodesWithoutProblems(t *testing.T) {
	items, _, problems, err := phpjson.UnmarshalList[post](withQuirks(readPage(t, "posts-100.json")), false)
	if len(items) != 100 || problems != nil || err != nil {
		t.Fatal(len(items), problems, err)
	}
	for _, item := range items {
		if string(item.Extra["acf"]) != "false" {
			t.Fatalf("post %d has no quirk", item.ID)
		}
	}
}

type (
	left struct {
		Tie, Shadowed, Promoted int
		Won                     int `json:"Tag"`
	}
	Right struct{ Tie, Tag, Behind int }
	named struct{ N int }
	tree  struct {
		*tree //nolint:unused // a type that embeds itself is the case under test
		Kids  []tree
	}
	userType struct {
		left
		*Right
		named    `json:"named"`
		Shadowed string
		Skipped  int `json:"-"`
		Dash     int `json:"-,"` //nolint:staticcheck // a member named "-" is the case under test
		Lower    int `json:"case"`
		Upper    int `json:"CASE"`
		Snake    int `json:"snake_case"`
		private  int
		Count    int64   `json:",string"`
		Flag     *bool   `json:",string"`
		Text     string  `json:",string"`
		Ratio    float32 `json:",omitempty"`
		Bytes    []byte
		Pair     [2]*int
		Number   json.Number
		Raw      json.RawMessage
		Free     any
		Addr     netip.Addr
		ByAddr   map[netip.Addr]uint8
		ByID     map[int64]*named
		Own      hoarder
		Tree     *tree
	}
)

var userTypeSamples = []string{
	`{"tie":1,"shadowed":"a","promoted":2,"Tag":3,"behind":4,"named":{"n":5},"n":6}`,
	`{"skipped":1,"-":2,"case":3,"CASE":4,"Case":5,"snakecase":6,"snake-case":7,"private":8}`,
	`{"count":"12","flag":"true","text":"\"a\"","ratio":0.1,"number":1e3,"bytes":"YQ==","pair":[1]}`,
	`{"raw":null,"own":null,"free":null,"flag":null,"count":"null","addr":null,"bytes":null,"tree":null,"byid":{"1":null}}`,
	`{"raw": [1, 2] ,"own": {"a": 1} ,"free":{"n":2,"a":[1,"b",null,{}]},"bytes":[1,2]}`,
	`{"addr":"::1","byaddr":{"10.0.0.1":1},"byid":{"-4":{"n":1}},"tree":{"kids":[{"kids":[]}]}}`,
	`{"promoted":1,"promoted":2,"named":{"n":1},"named":{},"\u0073hadowed":"\ud83d\ude42 \ud83d \u0000\/\\"}`,
	"{\"shadowed\":\"a\xff\xe2\x82b\\n\",\"\xff\":1,\"free\":{\"\xc3\":\"\xf0\x9f\"}}",
}

func TestUsersTypesDecodeAsUnderEncodingJSON(t *testing.T) {
	for _, data := range userTypeSamples {
		wantAsEncodingJSON(t, []byte(data), zero[userType])
		wantAsEncodingJSON(t, []byte(data), func() *userType {
			return &userType{Count: 1, Flag: new(false), Free: &named{1}, Bytes: []byte{9}, ByID: map[int64]*named{2: {}}, private: 1}
		})
	}
}

func TestAFieldThatCannotBeSetIsAProblem(t *testing.T) {
	type model struct {
		*named
		ID int
	}
	wantDecoded(t, `{"n":1,"id":2}`, model{ID: 2}, "n")
}

func mustMarshal(t rapid.TB, v any) []byte {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func anyValue(depth int) *rapid.Generator[any] {
	scalar := rapid.OneOf(rapid.Just[any](nil), rapid.Bool().AsAny(), rapid.Float64().AsAny(), rapid.Int().AsAny(), rapid.String().AsAny())
	if depth == 0 {
		return scalar
	}
	return rapid.OneOf(scalar, anyList(depth), anyObject(depth))
}

func anyList(depth int) *rapid.Generator[any] {
	return rapid.SliceOfN(anyValue(depth-1), 0, 4).AsAny()
}

func anyObject(depth int) *rapid.Generator[any] {
	names := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"0", "1", "id", "title", "raw", "date", "meta", "tags", "sticky"}))
	return rapid.MapOfN(names, anyValue(depth-1), 0, 4).AsAny()
}

type record struct {
	ID     int64
	Small  uint8
	Price  float64
	Name   string
	Sticky bool
	Tags   []int64
	Sizes  map[string]rendered
}

// respell rewrites clean JSON data in spellings that PHP uses for the same thing.
func respell(t *rapid.T, v any) any {
	spellings := []any{v}
	empty := []any{nil, false, "", []any{}, map[string]any{}}
	switch v := v.(type) {
	case bool:
		bit := map[bool]int{true: 1}[v]
		spellings = append(spellings, bit, strconv.Itoa(bit), strconv.FormatBool(v))
	case int64:
		spellings = append(spellings, fmt.Sprint(v), json.Number(fmt.Sprint(v, ".0")))
	case float64:
		spellings = append(spellings, fmt.Sprint(v))
	case []int64:
		gappy := map[string]any{}
		for i, id := range v {
			gappy[strconv.Itoa(100+2*i)] = respell(t, id)
		}
		spellings = append(spellings, gappy)
	}
	if reflect.ValueOf(v).IsZero() {
		spellings = append(spellings, empty...)
	}
	return rapid.SampledFrom(spellings).Draw(t, "spelling")
}

func TestEverySpellingGivesTheSameValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.Make[record]().Draw(t, "record")
		wantAsEncodingJSON(t, mustMarshal(t, want), zero[record])

		data := mustMarshal(t, map[string]any{
			"id": respell(t, want.ID), "small": respell(t, int64(want.Small)), "price": respell(t, want.Price),
			"name": respell(t, want.Name), "sticky": respell(t, want.Sticky), "tags": respell(t, want.Tags), "sizes": want.Sizes,
		})
		var got record
		problems, err := phpjson.Unmarshal(data, &got)
		if diff := cmp.Diff(want, got); diff != "" || problems != nil || err != nil {
			t.Fatalf("%s: %v, %v (-want +got):\n%s", data, problems, err, diff)
		}
	})
}

func TestNoValueInOneFieldHarmsAnother(t *testing.T) {
	fields := rapid.SampledFrom([]string{"author", "title", "date", "meta", "tags", "sticky", "status", "_links", "unknown"})
	rapid.Check(t, func(t *rapid.T) {
		value := mustMarshal(t, anyValue(3).Draw(t, "value"))
		wantAsEncodingJSON(t, value, zero[any])

		data := fmt.Appendf(nil, `{"id":7,%q:%s,"slug":"a"}`, fields.Draw(t, "field"), value)
		var got post
		if _, err := phpjson.Unmarshal(data, &got); err != nil || got.ID != 7 || got.Slug != "a" {
			t.Fatalf("%s: got %+v, %v", data, got, err)
		}
	})
}

func FuzzUnmarshal(f *testing.F) {
	for _, data := range append(userTypeSamples, payloads...) {
		f.Add([]byte(data))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, value := range phpjson.Members(data) {
			if raw := value(); raw != nil && !json.Valid(raw) {
				t.Fatalf("member %q", raw)
			}
		}
		for _, target := range []any{new(userType), new(post), new([]record)} {
			if _, err := phpjson.Unmarshal(data, target); errors.Is(err, phpjson.ErrSyntax) == json.Valid(data) {
				t.Fatalf("into %T: %v", target, err)
			}
		}
		if items, ids, _, _ := phpjson.UnmarshalList[post](data, true); len(items) != len(ids) {
			t.Fatalf("%d items, %d ids", len(items), len(ids))
		}
		if json.Unmarshal(data, new(any)) == nil {
			wantAsEncodingJSON(t, data, zero[any])
		}
	})
}

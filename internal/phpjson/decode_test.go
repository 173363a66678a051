package phpjson_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/wordpress/wordpress/internal/phpjson"
)

var allFields = cmp.Exporter(func(reflect.Type) bool { return true })

func paths(problems []phpjson.Problem) []string {
	var all []string
	for _, p := range problems {
		all = append(all, p.Path)
	}
	return all
}

// wantDecoded checks what data decodes to and the paths of its problems.
func wantDecoded[T any](t *testing.T, data string, want T, wantPaths ...string) {
	t.Helper()
	var got T
	problems, err := phpjson.Unmarshal([]byte(data), &got)
	if err != nil {
		t.Errorf("%s into %T: %v", data, got, err)
	}
	if diff := cmp.Diff(want, got, allFields) + cmp.Diff(wantPaths, paths(problems)); diff != "" {
		t.Errorf("%s into %T (-want +got):\n%s", data, got, diff)
	}
}

type holder[T any] struct {
	V    T
	Next int
}

func wantField[T any](t *testing.T, want T, spellings ...string) {
	t.Helper()
	for _, value := range spellings {
		wantDecoded(t, `{"v":`+value+`,"next":1}`, holder[T]{want, 1})
	}
}

func wantUnreadable[T any](t *testing.T, spellings ...string) {
	t.Helper()
	for _, value := range spellings {
		wantDecoded(t, `{"v":`+value+`,"next":1}`, holder[T]{Next: 1}, "v")
	}
}

func TestEmptySpellingsFitEveryKind(t *testing.T) {
	empties := []string{`[]`, `{ }`, `false`, `""`, `null`}
	wantField(t, 0, empties...)
	wantField(t, uint8(0), empties...)
	wantField(t, 0.0, empties...)
	wantField(t, "", empties...)
	wantField(t, false, empties...)
	wantField(t, json.Number(""), empties...)
	wantField(t, rendered{}, empties...)
	wantField(t, [2]int{}, empties...)
	wantField(t, time.Time{}, empties...)
	wantField(t, stamp{}, empties...)
	wantField(t, netip.Addr{}, empties...)
	wantField[*int](t, nil, empties...)
	wantField[*time.Time](t, nil, empties...)
	wantField[*stamp](t, nil, empties...)
	wantField[fmt.Stringer](t, nil, empties...)

	containers, scalars := empties[:2], empties[2:]
	wantField(t, []int{}, containers...)
	wantField(t, map[string]int{}, containers...)
	wantField(t, &rendered{}, containers...)
	wantField[[]int](t, nil, scalars...)
	wantField[map[string]int](t, nil, scalars...)
	wantField[*rendered](t, nil, scalars...)

	wantField(t, new(false), `false`, `0`)
	wantField(t, new(""), `""`)
	wantField[any](t, false, `false`)
}

func TestScalarsAreReadInPHPsSpellings(t *testing.T) {
	wantField(t, 12, `"12"`, `12.0`, `"12.00"`, `1.2e1`, `1200E-2`, `" 12 "`, `"012"`, `"+12"`)
	wantField(t, -300, `"-300"`, `-3e2`)
	wantField(t, int64(9007199254740993), `9007199254740993.0`)
	wantField(t, uint64(1<<64-1), `"18446744073709551615"`)
	wantField(t, 5.5, `"5.5"`, `"55e-1"`)
	wantField(t, true, `1`, `"1"`, `"true"`, `"TRUE"`, `1.0`)
	wantField(t, "12.50", `12.50`)
	wantField(t, json.Number("12.5"), `"12.5"`)
	wantDecoded(t, `[0,"0","false"]`, []*bool{new(false), new(false), new(false)})
}

func TestAnUnreadableValueCostsOnlyItsField(t *testing.T) {
	wantUnreadable[int](t, `12.5`, `"abc"`, `"1,200"`, `"0x10"`, `"-"`, `true`, `{"name":"Sam"}`, `[1]`, `1e30`, `1e999999999`, `9223372036854775808`)
	wantUnreadable[int8](t, `128`)
	wantUnreadable[uint](t, `-1`)
	wantUnreadable[*int](t, `"abc"`)
	wantUnreadable[float64](t, `"NaN"`, `"Inf"`, `"1_0"`, `1e999`)
	wantUnreadable[float32](t, `1e39`)
	wantUnreadable[any](t, `1e999`)
	wantUnreadable[json.Number](t, `"abc"`, `true`)
	wantUnreadable[bool](t, `2`, `"custom"`, `[true]`)
	wantUnreadable[string](t, `true`, `["a"]`, `{"rendered":"a"}`)
	wantUnreadable[rendered](t, `"a"`, `[1]`, `3`)
	wantUnreadable[[]int](t, `3`, `"3"`, `{"0":"x","a":1,"2":[]}`)
	wantUnreadable[[]byte](t, `"!"`)
	wantUnreadable[map[string]int](t, `"a"`)
	wantUnreadable[stamp](t, `"soon"`)
	wantUnreadable[netip.Addr](t, `"soon"`, `[1]`)
	wantUnreadable[chan int](t, `1`)

	wantDecoded(t, `[{},{"title":{"rendered":[1],"raw":"a"}}]`, []post{{}, {Title: rendered{Raw: "a"}}}, "1.title.rendered")
	wantDecoded(t, `[3,"x",9]`, []int{3, 9}, "1")
	wantDecoded(t, `[1,2,3]`, [2]int{1, 2}, "2")
	wantDecoded(t, `{"a":"1","b":"custom","c":false}`, map[string]bool{"a": true, "c": false}, "b")
	wantDecoded(t, `{"1":1,"x":2}`, map[int]int{1: 1}, "x")
}

func TestPHPArraysAreListsAndMapsAlike(t *testing.T) {
	wantField(t, []int{9, 3, 4}, `{"10":9,"2":3,"5":"4"}`)
	wantField(t, map[string]string{"0": "a", "1": "b"}, `["a","b"]`)
	wantField(t, map[int]string{0: "a", 1: "b"}, `["a","b"]`)
}

func TestTimesNeedAZoneOrAGMTName(t *testing.T) {
	type times = map[string]time.Time
	instant := time.Date(2024, 3, 5, 9, 30, 0, 0, time.UTC)
	wantDecoded(t, `{"a_gmt":"2024-03-05T09:30:00","aGmt":"2024-03-05 09:30:00","b":"2024-03-05T10:30:00+01:00"}`,
		times{"a_gmt": instant, "aGmt": instant, "b": instant})
	wantDecoded(t, `{"a_gmt":["2024-03-05T09:30:00"]}`, map[string][]time.Time{"a_gmt": {instant}})
	wantUnreadable[time.Time](t, `"2024-03-05T09:30:00"`, `"soon"`, `17`)
	unset := []string{`"0000-00-00 00:00:00"`, `"0000-00-00T00:00:00"`, `"-0001-11-30T00:00:00"`, `"-001-11-30T00:00:00+00:00"`}
	wantField(t, time.Time{}, unset...)
	wantField[*time.Time](t, nil, unset...)
	wantField(t, stamp{}, unset...)
}

func TestErrorsInsideEmbeddedAreNotBlankItems(t *testing.T) {
	const failure = `{"code":"rest_forbidden","message":"No.","data":{"status":401}}`
	type item struct{ ID int }
	type embedded struct {
		Author []item
		Terms  [][]item
		Errors []struct{ Code string }
	}
	type model struct {
		Embedded embedded `json:"_embedded"`
		Log      []struct{ Message string }
	}
	want := model{
		embedded{[]item{}, [][]item{{{3}}}, []struct{ Code string }{{"rest_forbidden"}}},
		[]struct{ Message string }{{"No."}},
	}
	data := strings.ReplaceAll(`{"_embedded":{"author":[!],"terms":[!,[{"id":3}]],"errors":[!]},"log":[!]}`, "!", failure)
	wantDecoded(t, data, want, "_embedded.author.0", "_embedded.terms.0")
}

func TestUnknownMembersGoToExtra(t *testing.T) {
	type extra = map[string]json.RawMessage
	type event struct {
		post
		Author string `json:"author"`
		ACF    struct{ Price float64 }
	}
	const data = `{"id":7,"author":"Sam","acf":{"price":"12.5","other":1},"seo":{"a": [1]},"featured-media":3}`
	want := event{post: post{ID: 7, Extra: extra{"seo": []byte(`{"a": [1]}`), "featured-media": []byte(`3`)}}, Author: "Sam"}
	want.ACF.Price = 12.5
	wantDecoded(t, data, want)
	wantDecoded(t, "["+data+"]", []*event{&want})
	wantDecoded(t, `{"a":`+data+`}`, map[string]event{"a": want})
	wantField(t, want, data)
	wantDecoded(t, `{"_extra":{"a":1},"b":2}`, post{Extra: extra{"a": []byte("1"), "b": []byte("2")}})
}

func TestPresetValuesSurvive(t *testing.T) {
	got := post{ID: 1, Slug: "kept", Author: 5, FeaturedMedia: 6, Title: rendered{Raw: "kept"}, Meta: map[string]any{"a": "kept"}, Tags: []int64{4}}
	_, err := phpjson.Unmarshal([]byte(`{"id":2,"author":"x","featured_media":"","title":{"rendered":"b"},"meta":[],"tags":{"0":1,"a":2}}`), &got)
	want := post{ID: 2, Slug: "kept", Author: 5, Title: rendered{Raw: "kept", Rendered: "b"}, Meta: map[string]any{"a": "kept"}, Tags: []int64{4}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestMalformedJSONLeavesTheTargetAlone(t *testing.T) {
	for _, data := range []string{``, `{"id":2,"slug":"a"`, `{"id":2}<!-- -->`, `{"id":2} {}`, `{"id":2,}`, "\uFEFF{}", `{"id":2,"slug":secret}`} {
		got := post{ID: 1}
		_, err := phpjson.Unmarshal([]byte(data), &got)
		if !errors.Is(err, phpjson.ErrSyntax) || !cmp.Equal(got, post{ID: 1}) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %+v, %v", data, got, err)
		}
	}
}

func TestNestingIsLimited(t *testing.T) {
	var v any
	if _, err := phpjson.Unmarshal([]byte(nested(phpjson.MaxDepth)), &v); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := phpjson.Unmarshal([]byte(nested(phpjson.MaxDepth+1)), &v); !errors.Is(err, phpjson.ErrTooDeep) {
		t.Errorf("past the limit: %v", err)
	}
}

func TestAWholeValueOfTheWrongShapeIsAnError(t *testing.T) {
	for data, target := range map[string]any{`[{"id":1}]`: new(post), `"ok"`: new(*post), `true`: new(post), `{"id":1}`: new([]post), `"x"`: new(int)} {
		if _, err := phpjson.Unmarshal([]byte(data), target); !errors.Is(err, phpjson.ErrShape) {
			t.Errorf("%s into %T: %v", data, target, err)
		}
	}
	_, err := phpjson.Unmarshal([]byte(`"soon"`), new(stamp))
	if _, ok := errors.AsType[*time.ParseError](err); !ok {
		t.Errorf("the method's own error is lost: %v", err)
	}
	for _, target := range []any{nil, post{}, (*post)(nil)} {
		if _, err := phpjson.Unmarshal([]byte(`{}`), target); err == nil {
			t.Errorf("decoded into %#v", target)
		}
	}
}

func TestProblemsKeepValuesSecret(t *testing.T) {
	problems, _ := phpjson.Unmarshal([]byte(`{"id":"secret","date":"secret","title":["secret"],"tags":{"a":"secret"}}`), new(post))
	if len(problems) != 4 || strings.Contains(fmt.Sprint(problems), "secret") {
		t.Errorf("got %q", problems)
	}
}

func TestProblemsAreBounded(t *testing.T) {
	data := `{"` + strings.Repeat("k", 1000) + `":[` + strings.Repeat(`"x",`, 150) + `1]}`
	problems, _ := phpjson.Unmarshal([]byte(data), new(map[string][]int))
	if len(problems) != 100 {
		t.Fatalf("got %d problems", len(problems))
	}
	if last := problems[99]; !strings.Contains(last.Message, "50 more") || len(last.Path) > 300 {
		t.Errorf("the last is %q", last)
	}
}

// A hoarder keeps the bytes its method is given.
type hoarder struct{ Data []byte }

func (h *hoarder) UnmarshalJSON(data []byte) error { h.Data = data; return nil }

func TestDecodedValuesDoNotShareMemoryWithTheBody(t *testing.T) {
	type model struct {
		post
		Own hoarder
	}
	data := []byte(`{"slug":"a","_links":{"b":1},"meta":{"c":"d\n","e":"f\n"},"g":[2],"own":3}`)
	var got, want model
	_, _ = phpjson.Unmarshal(bytes.Clone(data), &want)
	_, _ = phpjson.Unmarshal(data, &got)
	clear(data)
	if diff := cmp.Diff(want, got, allFields); diff != "" || string(got.Own.Data) != "3" {
		t.Errorf("got %+v\n%s", got, diff)
	}
}

func TestListsDropWhatIsNotAnItem(t *testing.T) {
	type item struct{ Slug string }
	const data = `[{"id":7,"slug":"a"},null,false,{"code":"x","message":"No.","data":null},[],3,
		{"slug":"b","id":"7"},{"id":"theme\/\/home"},{"id":null},{"meta":{"id":1}},{"code":"x","message":"No."}]`
	items, ids, problems, err := phpjson.UnmarshalList[item]([]byte(data), true)
	diff := cmp.Diff([]item{{"a"}, {}, {"b"}, {}, {}, {}}, items) +
		cmp.Diff([]string{"7", "", "7", "theme//home", "", ""}, ids) +
		cmp.Diff([]string{"1", "2", "3", "5", "10"}, paths(problems))
	if err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestListsKeepItemsThatResembleErrors(t *testing.T) {
	type notice struct{ Code, Message string }
	items, ids, problems, err := phpjson.UnmarshalList[*notice]([]byte(`{"2":{"code":"a","message":"b"},"5":{"code":"c","message":"d","data":1,"id":1}}`), false)
	if diff := cmp.Diff([]*notice{{"a", "b"}, {"c", "d"}}, items); diff != "" || ids != nil || problems != nil || err != nil {
		t.Errorf("%v, %v, %v (-want +got):\n%s", ids, problems, err, diff)
	}
}

func TestListsAreEmptyOrRefusedAsAWhole(t *testing.T) {
	for data, want := range map[string]error{
		`[]`: nil, `{}`: nil, `null`: nil, `false`: nil, `""`: nil,
		`{"0":{},"id":1}`: phpjson.ErrShape, `"ok"`: phpjson.ErrShape, `[{}`: phpjson.ErrSyntax,
	} {
		if items, _, _, err := phpjson.UnmarshalList[post]([]byte(data), true); !errors.Is(err, want) || len(items) > 0 {
			t.Errorf("%s: got %d items, %v", data, len(items), err)
		}
	}
}

func TestMembersYieldsNamesAndValuesOnDemand(t *testing.T) {
	for object, want := range map[string][]string{
		`{ "a" : {"b":"}\\"} , "c\u006fde":1,"":[]}`: {"a", `{"b":"}\\"}`, "code", "1", "", "[]"},
		`{"code":"x","data":{"cut`:                   {"code", `"x"`, "data", ""},
		`{}`:                                         nil,
		`[{"a":1}]`:                                  nil,
		`{"`:                                         nil,
		``:                                           nil,
	} {
		var got []string
		for name, value := range phpjson.Members([]byte(object)) {
			got = append(got, name, string(value()))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", object, diff)
		}
	}
}

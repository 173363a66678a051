package phpjson

import (
	"encoding"
	stdjson "encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Marshal encodes v as encoding/json does. In addition, wherever a struct has a
// field Extra map[string]any tagged `json:"-"`, its own or an embedded struct's,
// the entries become members of that struct's object and replace fields of the
// same name. A struct with its own encoding method is left to that method.
func Marshal(v any) ([]byte, error) {
	e := encoders.Get().(*encoder)
	data, err := json.Marshal(v, e.options)
	encoders.Put(e) // not deferred: a method's panic leaves e halfway
	return data, err
}

// An encoder is the state of one Marshal call. It is reused because the library
// caches per hook what it learns about types.
type encoder struct {
	options json.Options
	merging bool // the next struct is the one whose fields mergeExtra asked for
	depth   int
}

var encoders = sync.Pool{New: func() any {
	e := new(encoder)
	e.options = json.JoinOptions(jsonv1.DefaultOptionsV1(), json.WithMarshalers(json.MarshalToFunc(e.mergeExtra)))
	return e
}}

// maxExtraDepth is PHP's own limit on nesting. It stops an Extra that holds itself.
const maxExtraDepth = 512

var errExtraCycle = errors.New("an Extra map holds itself or nests too deeply")

// mergeExtra is called with a pointer to every value about to be encoded.
func (e *encoder) mergeExtra(out *jsontext.Encoder, pointer any) error {
	v := reflect.ValueOf(pointer).Elem()
	if v.Kind() != reflect.Struct {
		return errors.ErrUnsupported
	}
	if e.merging {
		e.merging = false
		return errors.ErrUnsupported
	}
	extra := extraOf(v)
	if len(extra) == 0 {
		return errors.ErrUnsupported
	}
	if e.depth == maxExtraDepth {
		return errExtraCycle
	}
	e.depth++
	defer func() { e.depth-- }()

	e.merging = true
	fields, err := json.Marshal(pointer, e.options)
	if err != nil {
		return err
	}
	if err := out.WriteToken(jsontext.BeginObject); err != nil {
		return err
	}
	write := func(name string, value any) error {
		if err := out.WriteToken(jsontext.String(name)); err != nil {
			return err
		}
		return json.MarshalEncode(out, value)
	}
	for name, at := range members(fields) {
		if _, replaced := extra[string(name)]; !replaced {
			if err := write(string(name), jsontext.Value(at.value())); err != nil {
				return err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(extra)) {
		if err := write(name, extra[name]); err != nil {
			return err
		}
	}
	return out.WriteToken(jsontext.EndObject)
}

// extraOf joins the Extra maps of a struct. An outer one overrides an embedded one.
func extraOf(v reflect.Value) map[string]any {
	var joined map[string]any
	for _, index := range extraIndexes(v.Type()) {
		extra, err := v.FieldByIndexErr(index)
		if err != nil || extra.Len() == 0 { // the error is a nil embedded pointer
			continue
		}
		if joined == nil {
			joined = map[string]any{}
		}
		maps.Copy(joined, extra.Convert(extraType).Interface().(map[string]any))
	}
	return joined
}

var (
	extraType       = reflect.TypeFor[map[string]any]()
	extraIndexCache sync.Map // reflect.Type to [][]int
)

// extraIndexes locates the Extra fields of a struct type, deepest first.
func extraIndexes(t reflect.Type) [][]int {
	if cached, ok := extraIndexCache.Load(t); ok {
		return cached.([][]int)
	}
	var indexes [][]int
	if !implements[stdjson.Marshaler](t) && !implements[encoding.TextMarshaler](t) && !implements[json.MarshalerTo](t) {
		walkFields(t, func(sf reflect.StructField) {
			if sf.Name == "Extra" && sf.Tag.Get("json") == "-" && sf.Type.AssignableTo(extraType) {
				indexes = append(indexes, sf.Index)
			}
		})
	}
	slices.SortStableFunc(indexes, func(a, b []int) int { return len(b) - len(a) })
	extraIndexCache.Store(t, indexes)
	return indexes
}

package abilities

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/rest"
)

// ErrNotExpressible means that an ability takes its input in the URL, which cannot carry this input intact.
// The ability was not run.
var ErrNotExpressible = errors.New("the ability takes its input in the URL, which cannot carry it")

// PHP drops what is past these without a word. Some of its variables are left for other parameters.
const (
	maxValues = phpform.MaxVariables - 20
	maxDepth  = 64
)

// encodedInput is an ability's input as the parameters from which PHP rebuilds it.
type encodedInput struct {
	plan     plan
	query    url.Values
	warnings []rest.Warning
	values   int
}

// A place is a position in the input.
type place struct {
	param  string // input[a][0]
	path   string // input.a.0
	depth  int
	schema *schema
}

func (p place) child(key string, s *schema) place {
	return place{p.param + "[" + key + "]", p.path + "." + key, p.depth + 1, s}
}

func (p place) refuse(why string) error {
	return fmt.Errorf("%w: %q %s", ErrNotExpressible, p.path, why)
}

func encodeInput(input json.RawMessage, p plan) (*encodedInput, error) {
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	e := &encodedInput{plan: p, query: url.Values{}}
	if value == nil {
		return e, nil
	}
	return e, e.add(place{param: "input", path: "input", schema: p.input}, value)
}

func (e *encodedInput) add(at place, value any) error {
	if at.depth > maxDepth {
		return at.refuse(fmt.Sprintf("is nested more than %d levels deep", maxDepth))
	}
	switch value := value.(type) {
	case string:
		return e.addText(at, value)
	case json.Number:
		return e.addTyped(at, value.String(), "number", "integer")
	case bool:
		// An ability that is handed the text would take "false" for true.
		if value {
			return e.addTyped(at, "1", "boolean")
		}
		return e.addTyped(at, "0", "boolean")
	case []any:
		return e.addList(at, value)
	case map[string]any:
		return e.addObject(at, value)
	}
	return at.refuse("is null; leave it out, as the omitzero tag does")
}

func (e *encodedInput) addText(at place, text string) error {
	if e.values++; e.values > maxValues {
		return at.refuse(fmt.Sprintf("is past the limit of %d values", maxValues))
	}
	e.query.Add(at.param, text)
	return nil
}

// addTyped adds text that is restored only if the first type that WordPress tries is one of those given.
func (e *encodedInput) addTyped(at place, text string, types ...string) error {
	if e.plan.staysText {
		return e.addUnconverted(at, text, "a "+types[0], types[0] != "number")
	}
	if declared := at.schema.types(); len(declared) == 0 || !slices.Contains(types, declared[0]) {
		e.warnings = append(e.warnings, rest.Warning{
			Path:    at.path,
			Message: "a " + types[0] + " was sent as text, and the ability's schema is not known to convert it back",
		})
	}
	return e.addText(at, text)
}

// addUnconverted adds text that the ability gets in place of a value of another kind. PHP computes with
// numeric text, but "1" is not identical to true, which could make a dry run of a deletion a real one.
func (e *encodedInput) addUnconverted(at place, text, kind string, misleads bool) error {
	fault := fmt.Sprintf("%s, which WordPress before 7.1 hands to the ability as the text %q", kind, text)
	if misleads && e.plan.method == http.MethodDelete {
		return at.refuse("is " + fault + "; leave it out, or give that text if the ability understands it")
	}
	e.warnings = append(e.warnings, rest.Warning{Path: at.path, Message: fault})
	return e.addText(at, text)
}

// addEmpty adds the empty text that the schema turns into an empty array, PHP's empty object and list alike.
func (e *encodedInput) addEmpty(at place) error {
	declared := at.schema.types()
	restored := (slices.Contains(declared, "array") || slices.Contains(declared, "object")) && !slices.Contains(declared, "string")
	unknown := at.depth == 0 && at.schema == nil // and all but a few abilities take an object
	if !restored && !unknown {
		return at.refuse("is empty and not known to be declared as a list or object, so it would arrive as text; leave it out")
	}
	if e.plan.staysText {
		return e.addUnconverted(at, "", "an empty list or object", true)
	}
	return e.addText(at, "")
}

func (e *encodedInput) addList(at place, list []any) error {
	if len(list) == 0 {
		return e.addEmpty(at)
	}
	element := at.schema.element()
	for i, value := range list {
		if err := e.add(at.child(strconv.Itoa(i), element), value); err != nil {
			return err
		}
	}
	return nil
}

func (e *encodedInput) addObject(at place, object map[string]any) error {
	if len(object) == 0 {
		return e.addEmpty(at)
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if strings.TrimSpace(name) == "" || strings.ContainsAny(name, "[]\x00") {
			return at.refuse(fmt.Sprintf("has the key %q, and PHP misreads keys that are blank or hold brackets or NUL", name))
		}
		if err := e.add(at.child(name, at.schema.member(name)), object[name]); err != nil {
			return err
		}
	}
	return nil
}

package rest

import (
	"cmp"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/google/go-querystring/query"
)

// EncodeQuery turns a struct with url tags, or a url.Values, into parameters that PHP reads as meant.
// Tags are those of github.com/google/go-querystring. Slices become PHP lists, and a field
// Extra of type url.Values, tagged `url:"-"`, is laid over the rest.
//
// WordPress ignores an empty filter and returns everything. So an empty but non-nil list of
// ids or slugs to match is sent as one that matches nothing.
func EncodeQuery(q any) (url.Values, error) {
	values, _, err := encodeQuery(q)
	return values, err
}

// encodeQuery also reports whether the query is sure to match nothing.
func encodeQuery(q any) (values url.Values, matchesNothing bool, err error) {
	if given, ok := q.(url.Values); ok {
		values = (&Request{Query: given}).Clone().Query
		for _, name := range [...]string{"include", "include[]"} {
			if ids, set := values[name]; set && ids != nil && strings.Join(ids, "") == "" {
				values[name], matchesNothing = []string{impossibleID}, true
			}
		}
		return values, matchesNothing, nil
	}
	if values, err = query.Values(q); err != nil {
		return nil, false, fmt.Errorf("wordpress: cannot encode the query: %w", err)
	}
	fields := reflect.Indirect(reflect.ValueOf(q))
	if !fields.IsValid() {
		return values, false, nil
	}
	lists := listFixer{values: values}
	lists.visit(fields, "")
	for name, given := range lists.extra {
		setParam(values, name, given)
	}
	// With OR, another taxonomy may still match.
	return values, lists.emptied && !strings.EqualFold(values.Get("tax_relation"), "OR"), nil
}

// impossibleID is used because 0 has a meaning in some filters, such as parent.
const impossibleID = "9223372036854775807"

// listFixer corrects what go-querystring makes of slices, and collects Extra.
type listFixer struct {
	values  url.Values
	extra   url.Values
	emptied bool
}

func (l *listFixer) visit(fields reflect.Value, scope string) {
	for field, value := range fields.Fields() {
		if !field.IsExported() && !field.Anonymous {
			continue
		}
		if field.Name == "Extra" && scope == "" && field.Type == reflect.TypeFor[url.Values]() {
			if l.extra == nil {
				l.extra = url.Values{}
			}
			for name, given := range value.Interface().(url.Values) {
				l.extra[name] = given
			}
			continue
		}
		tag := strings.Split(field.Tag.Get("url"), ",")
		value = reflect.Indirect(value)
		if tag[0] == "-" || !value.IsValid() {
			continue
		}
		name := cmp.Or(tag[0], field.Name)
		if scope != "" {
			name = scope + "[" + name + "]"
		}
		switch {
		case value.Kind() == reflect.Struct && field.Anonymous && tag[0] == "":
			l.visit(value, scope)
		case value.Kind() == reflect.Struct:
			l.visit(value, name)
		case value.Kind() != reflect.Slice || value.IsNil():
		case value.Len() == 0:
			l.matchNothing(name, value.Type().Elem())
		case !slices.ContainsFunc(tag[1:], isListStyle) && field.Tag.Get("del") == "" && l.values.Has(name):
			// Even one value goes as a list, or WordPress would split it at commas and spaces.
			setParam(l.values, strings.TrimSuffix(name, "[]")+"[]", l.values[name])
		}
	}
}

func (l *listFixer) matchNothing(name string, element reflect.Type) {
	zero := reflect.Zero(element)
	selects := name == "include" || name == "slug" || zero.CanInt() || zero.CanUint()
	if selects && !strings.Contains(name, "exclude") {
		setParam(l.values, name, []string{impossibleID})
		l.emptied = true
	}
}

func isListStyle(option string) bool {
	return slices.Contains([]string{"comma", "space", "semicolon", "brackets", "numbered"}, option)
}
